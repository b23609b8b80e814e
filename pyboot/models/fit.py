"""What every model fitted from a formula keeps, and the methods that need nothing more."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from pyboot.core.alignment import require_same_order
from pyboot.core.call import Call, capture_call
from pyboot.core.checks import as_choice, as_flag
from pyboot.core.errors import bad_type, describe
from pyboot.core.generics import coef, nobs
from pyboot.core.lazy import pd
from pyboot.core.result import Result
from pyboot.core.types import FloatArray
from pyboot.formula.design import DesignMatrix
from pyboot.formula.frame import ModelFrame
from pyboot.formula.rewrite import explicit_formula, updated_formula
from pyboot.formula.scope import Table
from pyboot.formula.selection import is_mask
from pyboot.formula.terms import as_formula, parse_terms
from pyboot.formula.variables import Matrix, as_python
from pyboot.models.generics import df_residual, fitted, residuals, update

# These let a formula rebuild a response, as in "fitted(fit) + e[i] ~ x".
FIT_FUNCTIONS = {
    "fitted": lambda object: np.asarray(fitted(object)),
    "residuals": lambda object: np.asarray(residuals(object)),
    "resid": lambda object: np.asarray(residuals(object)),
}

# The arguments that may follow the formula by position, to name them in an updated call.
_LEADING_ARGUMENTS = {
    "lm": ("data", "subset", "weights"),
    "glm": ("family", "data", "weights", "subset"),
    "rlm": ("data", "weights"),
}


class ModelFit(Result):
    """A fit with its model frame and model matrix.

    A subclass provides `coefficients` and `df_residual`, and the two ways to fit again.
    """

    call: Call
    frame: ModelFrame
    design: DesignMatrix

    def refit(self, frame: ModelFrame) -> Self:
        """The same model, with the same settings, on another frame."""
        raise NotImplementedError

    def refit_call(self, formula: str, **arguments: Any) -> ModelFit:
        """Call the public function again; `arguments` win over this fit's own settings."""
        raise NotImplementedError

    @property
    def formula(self) -> str:
        """The formula, with a dot written out."""
        return explicit_formula(self.frame.terms)

    @property
    def x(self) -> FloatArray:
        """The model matrix, as a read-only array."""
        self.design.values.setflags(write=False)  # pickling unlocks it
        return self.design.values

    @property
    def model(self) -> pd.DataFrame:
        """The variables on the rows used; a matrix gives one column for each of its own."""
        columns = {}
        for label, variable in self.frame.variables.items():
            if isinstance(variable, Matrix):
                endings = variable.names or [""] * variable.values.shape[1]
                for k, ending in enumerate(endings):
                    columns[f"{label}.{ending or k + 1}"] = variable.values[:, k]
            else:
                columns[label] = as_python(variable)
        return pd.DataFrame(columns, index=self.frame.row_labels())


@coef.register(ModelFit)
def _coef(object: ModelFit, /, complete: bool = True) -> Any:
    fit: Any = object
    estimates = fit.coefficients.copy()
    if complete is True or as_flag("complete", complete):
        return estimates
    return estimates.dropna() if estimates.ndim == 2 else estimates[~np.isnan(estimates)]


@df_residual.register(ModelFit)
def _df_residual(object: Any, /) -> Any:
    return object.df_residual


@nobs.register(ModelFit)
def _nobs(object: ModelFit, /) -> int:
    weights = object.frame.weights
    return object.frame.n if weights is None else int(np.count_nonzero(weights))


@update.register(ModelFit)
def _update(object: ModelFit, /, formula: str | None = None, **changes: Any) -> ModelFit:
    source, text = object.frame.source, object.frame.terms.formula
    if formula is not None:
        text = updated_formula(object.frame.terms, as_formula(formula))
    arguments: dict[str, Any] = {"data": source.given, **source.arguments}
    if "data" in changes and source.index is not None:
        labels = Table("data", changes["data"]).index
        for name, kept in source.arguments.items():
            if name in changes or isinstance(kept, str) or (name == "subset" and not is_mask(kept)):
                continue  # only a vector with a value for each row belongs to the old order
            require_same_order(f"The fit's {name}", source.index.to_series(), labels)
    if source.na_action != "na.omit":
        arguments["na_action"] = source.na_action
    remaining = object.frame.variables if formula is None else parse_terms(text).variables
    if contrasts := {name: x for name, x in source.contrasts.items() if name in remaining}:
        arguments["contrasts"] = contrasts
    env = changes.get("env") or {}
    if not isinstance(env, Mapping):
        raise bad_type("env", "be a dict of variables and functions", env)
    arguments |= changes | {"env": {**source.found.for_refit(), **env}}
    fit = object.refit_call(text, **arguments)
    return dataclasses.replace(fit, call=_changed_call(object, text, changes))


def _changed_call(fit: ModelFit, formula: str, changes: dict[str, Any]) -> Call:
    """The original call with the new formula and arguments, in the user's words where known."""
    call = fit.call
    function = call.text.partition("(")[0]
    order = _LEADING_ARGUMENTS.get(function.rpartition(".")[2], ("data",))
    keywords = dict(zip(order, call.positional[1:], strict=False)) | dict(call.keywords)
    keywords.pop("formula", None)
    written = dict(capture_call("update").keywords)
    keywords |= {name: written.get(name, describe(value)) for name, value in changes.items()}
    shown = [repr(formula), *(f"{name}={text}" for name, text in keywords.items())]
    return Call(f"{function}({', '.join(shown)})", (repr(formula),), tuple(keywords.items()))


def named_settings(argument: str, given: Any, known: Sequence[str]) -> dict[str, Any]:
    """The entries of a dict such as ``control=``, each under its full name among the `known`."""
    if not isinstance(given, Mapping | None):
        raise bad_type(argument, f"be a dict with some of the keys {', '.join(known)}", given)
    entries = (given or {}).items()
    return {as_choice(f"A name in {argument}", name, known): value for name, value in entries}
