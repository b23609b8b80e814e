"""What tests need to know of any model, beyond `coef` and `vcov`. A model may register its own."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyboot.core.coerce import names_of
from pyboot.core.errors import bad_type
from pyboot.core.generics import coef, generic, has_method, nobs
from pyboot.core.types import FloatArray
from pyboot.formula.wrapping import wrapped_formula
from pyboot.models.fit import ModelFit
from pyboot.models.generics import df_residual


def named_estimates(argument: str, estimates: Any) -> tuple[list[str], FloatArray]:
    """The names and values of a fit's coefficients; positions where they have no names."""
    if np.ndim(estimates) != 1:
        raise bad_type(argument, "be a fit with one vector of coefficients", estimates)
    names = names_of(estimates) or [str(k) for k in range(len(estimates))]
    return list(names), np.array(estimates, dtype=np.float64)


def own_df(fit: Any) -> float | None:
    """The residual degrees of freedom that a model states: NaN for `rlm`, None for `fitdistr`."""
    df = df_residual(fit) if has_method(df_residual, fit) else getattr(fit, "df_residual", None)
    return None if df is None else float(df)


def counted_df(fit: Any) -> float:
    """The model's own residual degrees of freedom, or else its cases less its coefficients."""
    df = own_df(fit)
    if df is not None and not math.isnan(df):
        return df
    if not has_method(nobs, fit):
        return math.nan
    return float(nobs(fit) - np.count_nonzero(~np.isnan(coef(fit))))


@generic
def default_df(fit: Any, /) -> float:
    """The degrees of freedom that `coeftest` uses unless told; Inf gives z tests."""
    df = own_df(fit)
    return math.inf if df is None else df


@generic
def default_test(fit: Any, /) -> str:
    """The reference distribution of a joint Wald test, unless told: "Chisq" or "F"."""
    return "Chisq"


default_test.register(ModelFit, lambda fit: "F")


@generic
def response_of(fit: Any, /) -> Any:
    """The values that a model explains; None if it does not say."""
    return None


response_of.register(ModelFit, lambda fit: fit.y)


def model_title(fit: Any, otherwise: str) -> str:
    """How a heading names a model: by its formula, if it has one."""
    if isinstance(fit, ModelFit):
        return wrapped_formula(fit.formula)
    formula = getattr(fit, "formula", None) or getattr(getattr(fit, "model", None), "formula", None)
    return formula if isinstance(formula, str) else otherwise
