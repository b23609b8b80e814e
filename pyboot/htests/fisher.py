"""Fisher's exact test of independence."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from typing import Any, Unpack

import numpy as np

from pyboot.core.checks import as_count, as_flag, as_level, as_positive
from pyboot.core.errors import RDifferenceWarning, bad_value, warn, warn_unused
from pyboot.core.materiality import ODDS_RATIO_GAP
from pyboot.core.scipy_routines import special
from pyboot.core.types import FloatArray
from pyboot.descriptive.brent_kernel import find_root
from pyboot.distributions import dhyper
from pyboot.htests.alternatives import as_alternative, sided_interval, tail_area
from pyboot.htests.inputs import FormulaOptions, read_counts
from pyboot.htests.proportions import LOG_TIE
from pyboot.htests.result import CountTest
from pyboot.htests.simulation_kernel import (
    independent_tables,
    read_replicates,
    simulated_p_value,
    simulation_note,
)
from pyboot.htests.table_network import exact_p_value

_TITLE = "Fisher's Exact Test for Count Data"
_EPSILON = sys.float_info.epsilon
_ROOT_TOLERANCE = _EPSILON**0.25  # that of uniroot
_MOST_OUTCOMES = 10**7


def fisher_test(
    x: Any = None,
    y: Any = None,
    workspace: int = 200_000,
    hybrid: bool = False,
    *,
    or_: float = 1,
    alternative: str = "two.sided",
    conf_int: bool = True,
    conf_level: float = 0.95,
    simulate_p_value: bool = False,
    B: int = 2000,
    data: Any = None,
    **options: Unpack[FormulaOptions],
) -> CountTest:
    """Fisher's exact test of independence in a two-way table. R: ``stats::fisher.test``.

    Parameters
    ----------
    x, y, data, subset, na_action, env
        A table of counts, two vectors of labels, or a formula, as in `chisq_test`.
    workspace : int
        Raise it to allow a larger table than 2 by 2 more time and memory.
    hybrid : bool
        The p-value is exact either way.
    or_ : float, default 1
        The odds ratio under the null hypothesis.
    alternative : {"two.sided", "less", "greater"}
    conf_int : bool
    conf_level : float
        These four apply to a 2 by 2 table.
    simulate_p_value : bool
        For a larger table: find the p-value from `B` random tables, drawn as R draws them.
    B : int

    Returns
    -------
    HTest
        For a 2 by 2 table, `estimate` is the conditional maximum-likelihood odds ratio.

    Examples
    --------
    >>> test = pb.fisher_test([[3, 1], [1, 3]], alternative="greater")
    >>> round(test.p_value, 4), round(test.estimate, 3)
    (0.2429, 6.408)
    """
    alternative, level = as_alternative(alternative), as_level("conf_level", conf_level)
    replicates, null = read_replicates(simulate_p_value, B), as_positive("or_", or_)
    has_interval, room = as_flag("conf_int", conf_int), as_count("workspace", workspace, 1)
    warn_unused("here, where the p-value is exact", hybrid=as_flag("hybrid", hybrid))
    table = read_counts(x, y, data, options, "fisher_test")
    counts = np.rint(table.counts)
    if counts.ndim != 2 or counts.sum() > 2**31:
        raise bad_value("x", "have at least 2 rows and 2 columns, and a total below 2^31", x)
    if np.abs(counts - table.counts).max() > 1e-7:
        warn("x has been rounded to whole counts.")
    if counts.shape == (2, 2):
        warn_unused("on a 2 by 2 table", simulate_p_value=replicates > 0)
        return _two_by_two(counts, table.name, null, alternative, level if has_interval else None)

    unused = {"or_": null != 1, "alternative": alternative != "two.sided"}
    warn_unused("on a table larger than 2 by 2", **unused, conf_level=level != 0.95)
    counts, note = counts[counts.any(axis=1)][:, counts.any(axis=0)], ""
    if min(counts.shape) < 2:
        p_value = 1.0
    elif replicates:
        p_value, note = _simulate(counts, replicates), simulation_note(replicates)
    else:
        p_value = exact_p_value(counts.astype(np.int64), LOG_TIE, 25 * max(room, 200_000))
    return CountTest(
        method=_TITLE + note, data_name=table.name, p_value=p_value, alternative="two.sided"
    )


def _simulate(counts: FloatArray, replicates: int) -> float:
    if counts.sum() > 1e8:
        raise bad_value("x", "have at most 1e8 counts in all, to be simulated", counts.sum())
    rows, columns = counts.sum(axis=1), counts.sum(axis=0)
    log_factorials = special.gammaln(np.arange(min(rows.max(), columns.max()) + 1) + 1)
    threshold = special.gammaln(counts + 1).sum() * (1 - 64 * _EPSILON)  # equal but for rounding

    def extremes(count: int) -> Any:
        tables = independent_tables(rows, columns, count).astype(np.int64).reshape(count, -1)
        return log_factorials[tables].sum(axis=1) >= threshold

    return simulated_p_value(extremes, replicates, counts.size)


class _FirstCell:
    """The law of a 2 by 2 table's first cell given the margins: noncentral hypergeometric."""

    def __init__(self, counts: FloatArray) -> None:
        (a, b), (c, d) = counts.tolist()
        if min(a, d) + min(b, c) > _MOST_OUTCOMES:
            raise bad_value("x", "have smaller counts", counts, "Use chisq_test.")
        self.excess = np.arange(-min(a, d), min(b, c) + 1)  # each outcome less the observed one
        self.at = int(min(a, d))
        self._log_central = dhyper(a + self.excess, a + c, b + d, a + b, log=True)

    def log_weights(self, odds: float) -> FloatArray:
        """Log-probabilities under an odds ratio, but for a constant; the largest is 0."""
        logs: FloatArray = self._log_central + math.log(odds) * self.excess
        logs -= logs[logs.argmax()]
        return logs

    def mean_of(self, values: Any, odds: float) -> float:
        """The expectation of a figure for each outcome."""
        if not 0 < odds < math.inf:
            return float(values[-1 if odds else 0])
        weights = np.exp(self.log_weights(odds))
        return float(weights.dot(values) / np.add.reduce(weights))


def _two_by_two(
    counts: FloatArray, name: str, null: float, alternative: str, level: float | None
) -> CountTest:
    cell = _FirstCell(counts)
    is_lowest, is_highest = cell.at == 0, cell.at == len(cell.excess) - 1
    at_most, at_least = (cell.excess <= 0) * 1.0, (cell.excess >= 0) * 1.0
    logs = cell.log_weights(null)
    as_rare = (logs <= logs[cell.at] + LOG_TIE) * 1.0
    extreme = {"less": at_most, "greater": at_least, "two.sided": as_rare}[alternative]

    estimate = 0.0 if is_lowest else math.inf
    if not (is_lowest or is_highest):
        estimate = _odds_where("estimate", lambda odds: cell.mean_of(cell.excess, odds))
    interval = None
    if level is not None:
        area, lower, upper = tail_area(alternative, level), 0.0, math.inf
        if not is_lowest and alternative != "less":
            lower = _odds_where("lower limit", lambda odds: cell.mean_of(at_least, odds) - area)
        if not is_highest and alternative != "greater":
            upper = _odds_where("upper limit", lambda odds: area - cell.mean_of(at_most, odds))
        interval = sided_interval(alternative, lower, upper, (0, math.inf))
    return CountTest(
        method=_TITLE,
        data_name=name,
        p_value=min(cell.mean_of(extreme, null), 1.0),
        alternative=alternative,
        null_value=null,
        null_name="odds ratio",
        estimate=estimate,
        estimate_name="odds ratio",
        conf_int=interval,
        conf_level=level,
    )


def _odds_where(what: str, rising: Callable[[float], float]) -> float:
    """The root of a function that rises with the odds ratio.

    R searches for the ratio, or its inverse, to four decimals: too few for one in the thousands.
    """
    at_one = rising(1.0)
    if at_one >= 0:
        in_r = find_root(rising, 0.0, 1.0, rising(0), at_one, _ROOT_TOLERANCE).root
    else:
        inverse = find_root(
            lambda t: rising(1 / t), _EPSILON, 1, rising(1 / _EPSILON), at_one, _ROOT_TOLERANCE
        )
        in_r = 1 / inverse.root
    margin, finest = 1 + ODDS_RATIO_GAP, _ROOT_TOLERANCE / ODDS_RATIO_GAP
    if finest < in_r < 1 / finest or rising(in_r / margin) <= 0 <= rising(in_r * margin):
        return in_r
    ends = rising(math.exp(-100)), rising(math.exp(100))
    odds = math.exp(find_root(lambda t: rising(math.exp(t)), -100, 100, *ends, 1e-12).root)
    warn(
        f"R gives {in_r:.7g} as the odds ratio's {what}, as its search stops early. "
        f"The right figure is {odds:.7g}.",
        RDifferenceWarning,
    )
    return odds
