"""Pearson's chi-squared tests of independence and of fit."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from typing import Any, NamedTuple, Unpack

import numpy as np

from pyboot.core.checks import as_flag
from pyboot.core.coerce import as_vector, names_of
from pyboot.core.errors import bad_value, warn, warn_unused
from pyboot.core.types import FloatArray
from pyboot.descriptive.sums_kernel import total
from pyboot.distributions import pchisq
from pyboot.htests.inputs import CountTable, FormulaOptions, read_counts
from pyboot.htests.result import HTest
from pyboot.htests.simulation_kernel import (
    class_counts,
    independent_moments,
    independent_tables,
    read_replicates,
    simulated_p_value,
    simulation_note,
)

_sum = np.add.reduce  # on a small table, ``sum`` spends a third of its time on the way here


class _Null(NamedTuple):
    """The counts under the null hypothesis. ``draw(k)`` simulates k sets, of `cost` draws each."""

    title: str
    expected: FloatArray
    variance: FloatArray
    df: float
    draw: Callable[[int], FloatArray]
    cost: int


def chisq_test(
    x: Any = None,
    y: Any = None,
    correct: bool = True,
    p: Any = None,
    rescale_p: bool = False,
    simulate_p_value: bool = False,
    B: int = 2000,
    *,
    data: Any = None,
    **options: Unpack[FormulaOptions],
) -> HTest:
    """Pearson's chi-squared test of independence or of fit. R: ``stats::chisq.test``.

    Parameters
    ----------
    x : array_like or str
        A table of counts, such as `pandas.crosstab` gives; a vector of counts to compare with
        `p`; labels to cross with `y`; or a formula ``"~ u + v"`` of two columns of labels.
    y : array_like, optional
    correct : bool
        Use Yates' continuity correction in a 2 by 2 table, unless the p-value is simulated.
    p : array_like, optional
        The probability of each class, in the order of `x`; equal by default.
    rescale_p : bool
        Scale `p` to sum to 1.
    simulate_p_value : bool
        Find the p-value from `B` random tables with the same margins, drawn as R draws them.
    B : int
    data, subset, na_action, env : optional
        With a formula, as in `lm`. The data may also be the second argument.

    Returns
    -------
    HTest
        With `statistic`, `parameter`, `p_value`, and the tables `observed`, `expected`,
        `residuals` and `stdres`, labelled as the data were.

    Examples
    --------
    >>> test = pb.chisq_test([[12, 5], [7, 16]])
    >>> round(test.statistic, 4), round(test.p_value, 4)
    (4.8123, 0.0283)
    """
    correct, rescale = as_flag("correct", correct), as_flag("rescale_p", rescale_p)
    replicates = read_replicates(simulate_p_value, B)
    warn_unused("without p", rescale_p=rescale and p is None)
    table = read_counts(x, y, data, options)
    counts = table.counts
    if counts.ndim == 2 and p is not None:
        raise bad_value("p", "be left out for a two-way table", p)
    null = (
        _independence(counts)
        if counts.ndim == 2
        else _fit(counts, _probabilities(p, table, rescale))
    )
    if replicates and counts.ndim == 2 and not null.expected.all():
        warn(
            "cannot compute simulated p-value with zero marginals. Drop the empty rows and columns."
        )
        replicates = 0
    errors = counts - null.expected
    sizes, yates = np.abs(errors), 0.0
    if correct and counts.shape == (2, 2) and not replicates:
        yates = min(0.5, *sizes.ravel().tolist())
    with np.errstate(all="ignore"):
        statistic = total(((sizes - yates) ** 2 / null.expected).ravel("F"))
        residuals, stdres = errors / np.sqrt(null.expected), errors / np.sqrt(null.variance)
    if replicates:
        note = simulation_note(replicates)
        df, p_value = math.nan, _simulate(counts, null, statistic, replicates)
    else:
        note = " with Yates' continuity correction" if yates else ""
        df, p_value = null.df, pchisq(statistic, null.df, lower_tail=False)
        if np.count_nonzero(null.expected < 5) and not math.isnan(p_value):
            warn(
                "Chi-squared approximation may be incorrect: an expected count is "
                f"{null.expected.min():.3g}, below 5. Consider simulate_p_value=True."
            )
    if math.isnan(p_value):
        empty = "empty rows and columns" if counts.ndim == 2 else "classes whose p is 0"
        warn(
            "Chi-squared approximation may be incorrect: an expected count is 0, so the p-value is "
            f"NaN. Drop the {empty}."
        )
    return HTest(
        method=null.title + note,
        data_name=table.name,
        statistic=statistic,
        statistic_name="X-squared",
        parameter=df,
        p_value=p_value,
        observed=table.labelled(counts),
        expected=table.labelled(null.expected),
        residuals=table.labelled(residuals),
        stdres=table.labelled(stdres),
    )


def _independence(counts: FloatArray) -> _Null:
    rows, columns, n = _sum(counts, 1), _sum(counts, 0), float(_sum(counts, None))
    expected, variance, largest = independent_moments(rows, columns, n)
    return _Null(
        "Pearson's Chi-squared test",
        expected,
        variance,
        (len(rows) - 1.0) * (len(columns) - 1),
        lambda count: independent_tables(rows, columns, count),
        counts.size * (1 + int(math.sqrt(largest) / 100)),
    )


def _fit(counts: FloatArray, p: FloatArray) -> _Null:
    n = counts.sum()
    return _Null(
        "Chi-squared test for given probabilities",
        n * p,
        n * p * (1 - p),
        len(p) - 1.0,
        lambda count: class_counts(int(n), p, count),
        int(n) + len(p),
    )


def _probabilities(p: Any, table: CountTable, rescale: bool) -> FloatArray:
    classes = len(table.counts)
    shares = np.full(classes, 1 / classes) if p is None else as_vector("p", p)
    if len(shares) != classes:
        raise bad_value("p", f"have one entry for each of the {classes} counts", p)
    names = names_of(p)
    if names and table.rows and names != table.rows and sorted(names) == sorted(table.rows):
        raise bad_value("p", f"list the classes in the order of x, {table.rows}", names)
    if not ((shares >= 0).all() and 0 < total(shares) < math.inf):
        raise bad_value("p", "hold probabilities", p)
    if abs(total(shares) - 1) <= math.sqrt(sys.float_info.epsilon):
        return shares
    if not rescale:
        raise bad_value("p", "sum to 1", p, "To have it scaled, use rescale_p=True.")
    return shares / float(total(shares))


def _simulate(counts: FloatArray, null: _Null, statistic: float, replicates: int) -> float:
    if (counts % 1).any() or counts.sum() > 1e8:
        raise bad_value("x", "hold whole counts, at most 1e8 in all, to be simulated", counts)
    threshold = statistic * (1 - 64 * sys.float_info.epsilon)  # equal but for rounding

    def extremes(count: int) -> Any:
        with np.errstate(all="ignore"):
            terms = (null.draw(count) - null.expected) ** 2 / null.expected
        return terms.reshape(count, -1) @ np.ones(counts.size) >= threshold

    p_value = simulated_p_value(extremes, replicates, null.cost)
    return p_value if null.expected.all() else math.nan
