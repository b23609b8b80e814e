"""Tests and intervals from estimates and their standard errors, and their ``tidy`` tables."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pyboot.core.checks import as_flag, as_level
from pyboot.core.errors import warn
from pyboot.core.generics import confint
from pyboot.core.labels import position_among
from pyboot.core.lazy import pd
from pyboot.core.types import FloatArray
from pyboot.distributions import pt, qt
from pyboot.models.tables import labelled


def chosen_positions(names: Sequence[str], parm: Any, argument: str = "parm") -> list[int]:
    """The positions that names or positions from 0 pick; all of them for None."""
    if parm is None:
        return list(range(len(names)))
    is_several = isinstance(parm, list | tuple | range) or np.ndim(parm) == 1
    return [position_among(argument, choice, names) for choice in (parm if is_several else [parm])]


def percent_labels(level: float) -> list[str]:
    """R's column names for the two limits, such as "2.5 %" and "97.5 %"."""
    percents = [50 * (1 - level), 50 * (1 + level)]
    needed = (np.format_float_positional(x, 3, fractional=False, trim=".") for x in percents)
    decimals = max(len(text.partition(".")[2]) for text in needed)
    return [f"{percent:.{decimals}f} %" for percent in percents]


def wald_intervals(
    names: Sequence[str],
    estimates: FloatArray,
    errors: FloatArray,
    df: float,
    parm: Any,
    level: Any,
) -> pd.DataFrame:
    """Estimates plus and minus a t quantile times their standard errors."""
    level, chosen = as_level("level", level), chosen_positions(names, parm)
    half = errors * (qt((1 - level) / 2, df, lower_tail=False) if df > 0 else np.nan)
    limits = np.column_stack([np.asarray(estimates) - half, np.asarray(estimates) + half])
    return labelled(limits[chosen], [names[k] for k in chosen], percent_labels(level))


def tidy_estimates(names: Sequence[str], values: FloatArray) -> pd.DataFrame:
    """The columns of `coefficient_tests`, or the first few of them, under broom's names."""
    headers = ["estimate", "std.error", "statistic", "p.value"]
    return pd.DataFrame({"term": list(names), **dict(zip(headers, values.T, strict=False))})


def tidy_coefficients(
    fit: Any, values: FloatArray, df: float, conf_int: bool, conf_level: float
) -> pd.DataFrame:
    """`tidy_estimates` of a regression, with Wald intervals if they are asked for."""
    names, level = fit.design.names, as_level("conf_level", conf_level)
    table = tidy_estimates(names, values)
    if as_flag("conf_int", conf_int):
        limits = wald_intervals(names, values[:, 0], values[:, 1], df, None, level)
        table[["conf.low", "conf.high"]] = limits.to_numpy()
    return table


def exponentiated(table: pd.DataFrame, exponentiate: Any) -> pd.DataFrame:
    """A tidy table, with its estimates and limits as ratios if that is asked for."""
    if not as_flag("exponentiate", exponentiate):
        return table
    scaled = table.columns.intersection(["estimate", "conf.low", "conf.high"])
    return table.assign(**{name: np.exp(table[name]) for name in scaled})


def with_limits(table: pd.DataFrame, fit: Any, conf_int: bool, conf_level: float) -> pd.DataFrame:
    """A tidy table, with the limits of `confint` if they are asked for."""
    level = as_level("conf_level", conf_level)
    if as_flag("conf_int", conf_int):
        table[["conf.low", "conf.high"]] = confint(fit, level=level).to_numpy()
    return table


def wald_table(estimates: Any, variances: FloatArray, df: float) -> FloatArray:
    """The `coefficient_tests` of estimates with these variances, which may be the user's."""
    if (variances < 0).any():
        warn("The covariance matrix has a negative variance, whose standard error is NaN.")
    with np.errstate(invalid="ignore"):
        return coefficient_tests(estimates, np.sqrt(variances), df)


@np.errstate(all="ignore")
def coefficient_tests(estimates: Any, errors: FloatArray, df: float) -> FloatArray:
    """Columns of estimates, standard errors, their ratios and two-sided p-values."""
    statistics = np.asarray(estimates) / errors
    p_values = 2 * pt(-np.abs(statistics), df if df > 0 else math.nan)
    return np.column_stack([estimates, errors, statistics, p_values])


def wald_columns(df: float, separator: str = " ") -> list[str]:
    """R's names for the columns of `wald_table`."""
    letter = "z" if math.isinf(df) else "t"
    return ["Estimate", "Std. Error", f"{letter}{separator}value", f"Pr(>|{letter}|)"]
