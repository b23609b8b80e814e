"""The stored names of formulas and model frames."""

import pickle
from typing import Any

from pyboot.stored import find

HOMES = {
    "formula.Design": "formula.design:DesignMatrix",
    "formula.Memory": "formula.evaluate:Memory",
    "formula.ModelFrame": "formula.frame:ModelFrame",
    "formula.Source": "formula.frame:FrameInputs",
    "formula.Learned": "formula.functions:Learned",
    "formula.Polynomials": "formula.polynomials:Polynomials",
    "formula.polynomials": "formula.polynomials:_polynomials",
    "formula.Found": "formula.scope:Found",
    "formula.Apply": "formula.syntax:Apply",
    "formula.Chain": "formula.syntax:Chain",
    "formula.Constant": "formula.syntax:Constant",
    "formula.Formula": "formula.syntax:Formula",
    "formula.Group": "formula.syntax:Group",
    "formula.Index": "formula.syntax:Index",
    "formula.Name": "formula.syntax:Name",
    "formula.Prefix": "formula.syntax:Prefix",
    "formula.Terms": "formula.terms:Terms",
    "formula.Factor": "formula.variables:Factor",
    "formula.Matrix": "formula.variables:Matrix",
}

FORMER = {
    "formula.design:Design": "formula.design:DesignMatrix",
    "formula.frame:Source": "formula.frame:FrameInputs",
    "formula.scope:_unpickle_found": "stored.formula:found_of_format_1",
}


def found_of_format_1(pickled: bytes) -> Any:
    """Format 1 held the names that a formula used as a pickle of their own."""
    return find("formula.Found")(**pickle.loads(pickled))
