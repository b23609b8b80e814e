"""The Kruskal-Wallis test (Kruskal and Wallis 1952)."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any, Unpack

import numpy as np

from pyboot.core.alignment import warn_of_other_order
from pyboot.core.coerce import is_frame
from pyboot.core.errors import bad_type, bad_value, warn
from pyboot.core.types import FloatArray, IntArray
from pyboot.descriptive.axes import named_columns
from pyboot.descriptive.sums_kernel import total
from pyboot.distributions import pchisq
from pyboot.formula.factors import as_factor
from pyboot.formula.variables import Variable, as_variable
from pyboot.htests.inputs import (
    FormulaOptions,
    data_name,
    grouping,
    numbers,
    observed,
    read_frame,
    same_length,
)
from pyboot.htests.result import HTest
from pyboot.htests.ties import ranks_with_near_ties


def kruskal_test(
    x: Any = None, g: Any = None, *, data: Any = None, **options: Unpack[FormulaOptions]
) -> HTest:
    """Test by ranks whether several groups have the same location. R: ``stats::kruskal.test``.

    Missing values are dropped. Values that are equal to 15 digits count as ties.

    Parameters
    ----------
    x : array_like, samples or str
        The values; or a list, dict or data frame of samples; or a formula ``"y ~ group"``.
    g : array_like, optional
        The group of each value.
    data, subset, na_action, env : optional
        With a formula, as in `lm`. The data may also be the second argument.

    Returns
    -------
    HTest
        With `statistic`, `parameter` (the degrees of freedom) and `p_value`.

    Examples
    --------
    >>> test = pb.kruskal_test("Ozone ~ Month", data=pb.data("airquality"))
    >>> round(test.statistic, 3), test.parameter
    (29.267, 4.0)
    """
    frame = read_frame("kruskal_test", x, g, data, options)
    if frame is not None:
        groups, name = grouping(frame)
        values, codes = numbers(str(frame.terms.response), frame.response, True), _codes(groups)
    else:
        name = data_name("kruskal_test", x=x, g=g)
        warn_of_other_order("g", g, "x", x)
        values, codes = _stack(x) if g is None else _complete(x, g)
    sizes = np.bincount(codes)
    used = sizes.nonzero()[0]
    if len(used) < 2:
        raise bad_value("The observations", "fall in at least 2 groups", len(used))
    ranks, tie_sizes = ranks_with_near_ties(values, repeated_only=False)
    n, df = len(values), len(used) - 1.0
    between = total(np.square(np.bincount(codes, ranks)[used]) / sizes[used])
    # Each value has the size t of its tie, so the t squares of a tie add up to its cube.
    cubes, are_all_tied = float(tie_sizes.dot(tie_sizes)), tie_sizes[0] == n
    untied = 0.0 if are_all_tied else 1 - (cubes - n) / (float(n) * n * n - n)
    statistic = (12 * between / (n * (n + 1)) - 3 * (n + 1)) / untied if untied else math.nan
    if not untied:
        warn(f"All {n} values are equal, so they have no ranks to compare and the test is NaN.")
    return HTest(
        method="Kruskal-Wallis rank sum test",
        data_name=name,
        statistic=statistic,
        statistic_name="Kruskal-Wallis chi-squared",
        parameter=df,
        p_value=pchisq(statistic, df, lower_tail=False),
    )


def _codes(groups: Variable) -> IntArray:
    """Number each row's group. Small integers serve as they are, which is quicker in a loop."""
    if not isinstance(groups, np.ndarray) or groups.dtype != np.int64:
        return as_factor(groups).codes
    is_small = 0 <= np.bitwise_or.reduce(groups) < 1024  # only the lowest ten bits occur
    return groups if is_small else as_factor(groups).codes


def _complete(x: Any, g: Any) -> tuple[FloatArray, IntArray]:
    groups = as_factor(as_variable("g", g))
    values, codes = same_length(numbers("x", x, True), _codes(groups), names="x and g")
    complete = ~np.isnan(values) & (codes >= 0)
    return values[complete], codes[complete]


def _stack(x: Any) -> tuple[FloatArray, IntArray]:
    if is_frame(x) or isinstance(x, Mapping):
        samples = [sample for _, sample in (named_columns(x) if is_frame(x) else x.items())]
    elif isinstance(x, list | tuple) and not all(map(np.isscalar, x)):
        samples = list(x)
    else:
        raise bad_type("x", "be a formula or a list of samples, unless g gives the groups", x)
    kept = [observed("Each sample", numbers("Each sample", sample, True)) for sample in samples]
    codes = np.repeat(np.arange(len(kept)), [len(sample) for sample in kept] or 0)
    return np.concatenate([np.empty(0), *kept]), codes
