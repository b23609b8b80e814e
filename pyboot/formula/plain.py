"""A short way to the variables of a formula such as ``log(y) ~ x + sqrt(z)`` on complete columns.

A bootstrap fits such a model thousands of times, and the evaluator would take a third of each fit.
"""

from __future__ import annotations

import functools

import numpy as np

from pyboot.formula.floats import all_usable
from pyboot.formula.maths import UFUNCS
from pyboot.formula.scope import Scope
from pyboot.formula.syntax import Apply, Name
from pyboot.formula.terms import Terms
from pyboot.formula.variables import Variable

_NUMBERS = (np.dtype(np.float64), np.dtype(np.int64))


def plain_variables(terms: Terms, scope: Scope) -> dict[str, Variable]:
    """Every variable, finite on every row; or none, if anything needs the evaluator's care."""
    variables: dict[str, Variable] = {}
    for label, name, function in _recipes(terms):
        column = scope.table.get(name)
        if type(column) is not np.ndarray or column.dtype not in _NUMBERS or column.ndim != 1:
            return {}
        values = column.copy() if function is None else function(column)
        if values.dtype.kind == "f" and not all_usable(values):
            return {}
        variables[label] = values
        scope.found.columns.add(name)
    return variables


@functools.lru_cache(maxsize=256)
def _recipes(terms: Terms) -> list[tuple[str, str, np.ufunc | None]]:
    """Each variable's label, column and function; nothing if one is of another form."""
    recipes: list[tuple[str, str, np.ufunc | None]] = []
    for label, node in terms.variables.items():
        match node:
            case Name(name):
                recipes.append((label, name, None))
            case Apply(function, [(None, Name(name))]) if function in UFUNCS:
                recipes.append((label, name, UFUNCS[function]))
            case _:
                return []
    return recipes
