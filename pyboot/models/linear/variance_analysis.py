"""``anova`` and ``drop1`` for linear fits."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_flag, as_number
from pyboot.core.errors import PybootValueError, warn
from pyboot.core.lazy import pd
from pyboot.core.types import FloatArray
from pyboot.distributions import pchisq
from pyboot.models.generics import anova, drop1
from pyboot.models.least_squares import solve_weighted
from pyboot.models.linear.fit import LeastSquaresFit, LinearFit
from pyboot.models.terms_tests import (
    anova_table,
    as_scale,
    comparison_table,
    deletion_table,
    droppable_terms,
    require_comparable,
    upper_f,
)


@anova.register(LinearFit)
@np.errstate(all="ignore")
def _anova(
    object: LinearFit, /, *others: Any, scale: float = 0, test: str | None = "F"
) -> pd.DataFrame:
    scale = as_scale(scale)
    test = None if test is None else as_choice("test", test, ("F", "Chisq", "LRT", "Cp"))
    if others:
        return _compare([object, *others], scale, test)
    if scale or test != "F":
        raise PybootValueError("scale and test apply only when anova compares several fits.")
    return _sequential(object)


def effects_by_term(fit: LeastSquaresFit) -> dict[str, FloatArray]:
    """The rotated responses that each term accounts for, after the terms before it."""
    labels = ["(Intercept)", *fit.frame.terms.labels]
    assign = np.array(fit.design.assign, dtype=np.int64)[fit.qr.kept]
    return {labels[k]: fit.solution.effects[: fit.rank][assign == k] for k in np.unique(assign)}


@np.errstate(all="ignore")
def variance_columns(effects: Iterable[FloatArray], is_tested: bool) -> dict[str, FloatArray]:
    """The sum of squares of each set of effects and, if `is_tested`, its F against the last."""
    df, squares = np.array([(len(part), part @ part) for part in effects]).reshape(-1, 2).T
    columns = {"Df": df, "Sum Sq": squares, "Mean Sq": squares / df}
    if is_tested:
        f = np.append(columns["Mean Sq"][:-1] / columns["Mean Sq"][-1], np.nan)
        columns |= {"F value": f, "Pr(>F)": upper_f(f, df, df[-1])}
    return columns


def _sequential(fit: LinearFit) -> pd.DataFrame:
    _warn_if_perfect(fit)
    effects = effects_by_term(fit) | {"Residuals": fit.solution.effects[fit.rank :]}
    effects.pop("(Intercept)", None)
    columns = variance_columns(effects.values(), is_tested=True)
    heading = f"Analysis of Variance Table\n\nResponse: {fit.frame.terms.response}"
    return anova_table(columns, effects, heading)


def _compare(fits: list[Any], scale: float, test: str | None) -> pd.DataFrame:
    require_comparable(fits, LinearFit, "lm")
    residual_df = np.array([fit.df_residual for fit in fits], dtype=np.float64)
    rss = np.array([fit.rss for fit in fits])
    df, gain = -np.diff(residual_df, prepend=np.nan), -np.diff(rss, prepend=np.nan)
    columns = {"Res.Df": residual_df, "RSS": rss, "Df": df + 0.0, "Sum of Sq": gain + 0.0}
    largest = residual_df.argmin()
    variance = scale or rss[largest] / residual_df[largest]
    per_df = gain / df / variance
    f = np.where((df == 0) | (per_df < 0), np.nan, per_df)
    if test == "F":
        columns |= {"F": f, "Pr(>F)": upper_f(f, np.abs(df), residual_df[largest])}
    elif test == "Cp":
        columns["Cp"] = rss + 2 * variance * (fits[largest].frame.n - residual_df)
    elif test is not None:
        columns["Pr(>Chi)"] = pchisq(f * np.abs(df), np.abs(df), lower_tail=False)
    return comparison_table(columns, fits, "Analysis of Variance Table")


@drop1.register(LinearFit)
@np.errstate(all="ignore")
def _drop1(
    object: LinearFit,
    /,
    scope: Any = None,
    scale: float = 0,
    all_cols: bool = True,
    test: str = "none",
    k: float = 2,
) -> pd.DataFrame:
    scale, k = as_scale(scale), as_number("k", k)
    test = as_choice("test", test, ("none", "Chisq", "F"))
    _warn_if_perfect(object)
    labels, n = droppable_terms(object, scope), object.frame.n
    reduced = [_without_term(object, label, as_flag("all_cols", all_cols)) for label in labels]
    ranks, rss = np.array([(object.rank, object.rss), *reduced]).T
    df, loss = ranks[0] - ranks, rss - rss[0]
    df[0] = loss[0] = np.nan
    loss[df == 0] = 0
    misfit = rss / scale - n if scale else n * np.log(rss / n)
    columns = {
        "Df": df,
        "Sum of Sq": loss,
        "RSS": rss,
        "Cp" if scale else "AIC": misfit + k * ranks,
    }
    tested_df = np.where(df > 0, df, np.nan)
    if test == "Chisq":
        columns["Pr(>Chi)"] = pchisq(misfit - misfit[0], tested_df, lower_tail=False)
    elif test == "F":
        f = loss / tested_df / np.square(object.sigma)
        columns |= {"F value": f, "Pr(>F)": upper_f(f, df, object.df_residual)}
    return deletion_table(columns, object, labels, scale)


def _without_term(fit: LinearFit, label: str, all_columns: bool) -> tuple[int, float]:
    """The rank and residual sum of squares without one term's columns."""
    frame = fit.frame
    keep = np.array(fit.design.assign) != frame.terms.labels.index(label) + 1
    if not all_columns:
        keep &= ~np.isnan(fit.solution.coefficients)
    response = frame.less_offset(fit.y)
    solution = solve_weighted(fit.design.values[:, keep], response, frame.weights, fit.tol)
    return solution.qr.rank, float(np.square(solution.effects[solution.qr.rank :]).sum())


def _warn_if_perfect(fit: LinearFit) -> None:
    if fit.rss < 1e-10 * np.square(fit.solution.effects[: fit.rank]).sum():
        warn("This is an essentially perfect fit: tests of its terms are unreliable.")
