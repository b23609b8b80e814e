"""Tables of all the statistics of a result: car's `confint`, `summary` and `vcov`, and `tidy`."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from pyboot.core.checks import as_choice, as_dotted_choice, as_flag, as_level
from pyboot.core.errors import WarningsOnce, bad_value, unwarned, warn
from pyboot.core.labels import labelled_matrix
from pyboot.core.matching import match_arguments_as_r
from pyboot.core.printing import format_matrix, model_digits, round_decimals
from pyboot.core.printing.table import PrintedTable
from pyboot.core.types import FloatArray
from pyboot.descriptive import cov
from pyboot.resampling.intervals.arguments import as_interval_source, as_levels
from pyboot.resampling.intervals.bootstrap_ci import as_kinds, boot_ci
from pyboot.resampling.intervals.builder import usable
from pyboot.resampling.result import BootResult, UndefinedError, columns_of, statistic_labels

_INTERVAL_FIELDS = {"perc": "percent", "bca": "bca", "basic": "basic", "norm": "normal"}
_BROOM_TITLES = {
    "original": "statistic",
    "bias": "bias",
    "std. error": "std.error",
    "mean": "estimate",
    "mean(t*)": "estimate",
}


class IntervalTable(PrintedTable):
    """Confidence limits, a row for each statistic, under the name of their method."""

    def _format(self) -> str:
        return format_matrix(self.to_numpy(), self.index, self.columns)


class SummaryTable(PrintedTable):
    """The replicates of each statistic in a few figures."""

    def _format(self) -> str:
        shown = self.iloc[:, 1:] if self.heading else self
        return format_matrix(shown.to_numpy(), shown.index, shown.columns, model_digits(2))


def confint_table(
    result: BootResult,
    parm: Any = None,
    level: float | Sequence[float] = 0.95,
    type: str = "bca",
    **kwargs: Any,
) -> IntervalTable:
    """One kind of interval for each statistic. R: ``car:::confint.boot``."""
    as_interval_source(result)
    levels, (kind, *others) = as_levels("level", level), as_kinds(type)
    if others or kind in ("all", "student"):
        raise bad_value("type", "be one of 'bca', 'norm', 'basic' and 'perc'", type)
    columns = _estimated(result) if parm is None else columns_of(result, parm, "parm")
    with WarningsOnce() as held:
        try:
            limits = [_limits(result, column, levels, kind, kwargs) for column in columns]
        except UndefinedError as error:
            if kind != "bca":
                raise
            held.take()
            kind = "percent"
            limits = [_limits(result, column, levels, kind, kwargs) for column in columns]
            warn(f"BCa method fails for this problem.  Using 'perc' instead. {error}")
    tails = np.column_stack([(1 - levels) / 2, 1 - (1 - levels) / 2]).ravel()
    order = np.argsort(tails, kind="stable")
    titles = [f"{percent:g} %" for percent in round_decimals(100 * tails[order], 1)]
    heading = f"Bootstrap {kind} confidence intervals\n"
    return IntervalTable(np.array(limits)[:, order], _names(result, columns), titles, heading)


def _limits(
    result: BootResult, column: int, levels: FloatArray, kind: str, kwargs: dict[str, Any]
) -> FloatArray:
    """The limits of one statistic. One of several that is constant or missing gets NaN."""
    try:
        with unwarned():  # boot_ci gives the warnings
            usable(as_interval_source(result).t[:, column])
    except UndefinedError as error:
        if result.t.shape[1] == 1:
            raise
        warn(f"No interval for {_names(result, [column])[0]}. {error}")
        return np.full(2 * len(levels), np.nan)
    interval = getattr(boot_ci(result, levels.tolist(), kind, column, **kwargs), kind)
    return np.column_stack([interval.lower, interval.upper]).ravel()


def summary_table(
    result: BootResult, parm: Any = None, high_moments: bool = False, extremes: bool = False
) -> SummaryTable:
    """Bias, standard error and shape of each statistic. R: ``car:::summary.boot``."""
    columns = _estimated(result) if parm is None else columns_of(result, parm, "parm")
    titles = ["R", "original", "bootBias", "bootSE", "bootMed"]
    titles += ["bootMin", "bootMax", "bootRange"] * as_flag("extremes", extremes)
    titles += ["bootSkew", "bootKurtosis"] * as_flag("high_moments", high_moments)
    _refuse_weights(result, "summary")
    rows = [_figures(result, column) for column in columns]
    values = [[row.get(title, np.nan) for title in titles] for row in rows]
    counts = {row["R"] for row in rows}
    is_shared = len(rows) > 1 and len(counts) == 1
    heading = f"\nNumber of bootstrap replications R = {counts.pop()}" if is_shared else ""
    return SummaryTable(values, _names(result, columns), titles, heading)


def _figures(result: BootResult, column: int) -> dict[str, Any]:
    t = result.t[~np.isnan(result.t[:, column]), column]
    figures = {"R": len(t), "original": np.nan if result.t0 is None else result.t0[column]}
    if len(t) == 0:
        return figures
    with np.errstate(all="ignore"):
        scores = (t - t.mean()) / result.se[column]
        return figures | {
            "bootBias": result.bias[column],
            "bootSE": result.se[column],
            "bootMed": np.median(t),
            "bootMin": t.min(),
            "bootMax": t.max(),
            "bootRange": t.max() - t.min(),
            "bootSkew": np.mean(scores**3),
            "bootKurtosis": np.mean(scores**4) - 3,
        }


def vcov_table(result: BootResult, use: str = "complete.obs") -> pd.DataFrame:
    """The covariance of the replicates. R: ``car:::vcov.boot``."""
    _refuse_weights(result, "vcov")
    use = as_dotted_choice("use", use, ["complete.obs", "pairwise.complete.obs", "everything"])
    columns = _estimated(result)
    t = result.t[:, columns]
    incomplete = np.isnan(t).any(axis=1).sum()
    if incomplete and use == "complete.obs":
        warn(f"{incomplete} of {len(t)} replicates are missing (NaN) and left out.")
    values = np.full((result.t.shape[1],) * 2, np.nan)
    values[np.ix_(columns, columns)] = cov(t, use=use)
    names = _names(result, range(len(values)))
    return labelled_matrix(values, names, names)


def _refuse_weights(result: BootResult, function: str) -> None:
    if result.weighted:
        raise UndefinedError(
            f"{function}() would describe the weighted draws, not the statistic. "
            "Use imp_moments and imp_quantile."
        )


def _estimated(result: BootResult) -> list[int]:
    """The statistics that exist on the original data: not aliased coefficients, for one."""
    if result.t0 is None:
        return list(range(result.t.shape[1]))
    columns: list[int] = np.flatnonzero(~np.isnan(result.t0)).tolist()
    if not columns:
        raise UndefinedError("The statistic is missing (NaN) on the original data.")
    return columns


def _names(result: BootResult, columns: Sequence[int]) -> list[str]:
    labels = statistic_labels(result)
    return [labels[column] for column in columns]


def tidy_table(
    result: BootResult,
    conf_int: bool = False,
    conf_level: float = 0.95,
    conf_method: str = "perc",
    exponentiate: bool = False,
) -> pd.DataFrame:
    """R: ``broom:::tidy.boot``."""
    columns = {_BROOM_TITLES[k.strip()]: np.array(values) for k, values in result.table().items()}
    level = as_level("conf_level", conf_level)
    method = as_choice("conf_method", conf_method, list(_INTERVAL_FIELDS))
    if as_flag("conf_int", conf_int):
        each, kind = range(result.t.shape[1]), _INTERVAL_FIELDS[method]
        with WarningsOnce():
            limits = [_limits(result, column, np.array([level]), kind, {}) for column in each]
        columns["conf.low"], columns["conf.high"] = np.transpose(limits)
    elif (level, method) != (0.95, "perc"):
        warn("conf_level and conf_method have no effect without conf_int=True.")
    if as_flag("exponentiate", exponentiate):
        for title in columns.keys() & {"statistic", "conf.low", "conf.high"}:
            columns[title] = np.exp(columns[title])
    return pd.DataFrame(columns if result.names is None else {"term": result.names} | columns)


# The generics pass their arguments on to these.
match_arguments_as_r(confint_table, "confint")
match_arguments_as_r(summary_table, "summary")
match_arguments_as_r(tidy_table, "tidy")
match_arguments_as_r(vcov_table, "vcov")
