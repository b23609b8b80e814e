"""``anova`` and ``drop1`` for linear fits."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_flag, as_number
from pyboot.core.errors import PybootValueError, bad_type, bad_value, warn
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


def _sequential(fit: LinearFit) -> pd.DataFrame:
    _warn_if_perfect(fit)
    effects = effects_by_term(fit)
    effects.pop("(Intercept)", None)
    df = np.array([*map(len, effects.values()), fit.df_residual], dtype=np.float64)
    squares = np.array([*(part @ part for part in effects.values()), fit.rss])
    means = squares / df
    f = np.append(means[:-1] / means[-1], np.nan)
    columns = {"Df": df, "Sum Sq": squares, "Mean Sq": means, "F value": f}
    columns["Pr(>F)"] = upper_f(f, df, fit.df_residual)
    heading = f"Analysis of Variance Table\n\nResponse: {fit.frame.terms.response}"
    return anova_table(columns, [*effects, "Residuals"], heading)


def _compare(fits: list[Any], scale: float, test: str | None) -> pd.DataFrame:
    for fit in fits:
        if not isinstance(fit, LinearFit):
            raise bad_type("Each argument of anova", "be a fit from lm, like the first", fit)
    if len(responses := {fit.frame.terms.response for fit in fits}) > 1:
        raise bad_value("The fits", "have the same response", responses)
    if len(sizes := {fit.frame.n for fit in fits}) > 1:
        fix = "Drop the rows with missing values before fitting."
        raise bad_value("The fits", "use the same number of rows", sizes, fix)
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
