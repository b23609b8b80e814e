"""The estimate and replicates that intervals are asked about, with their variances if any."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from pyboot.core.checks import as_number
from pyboot.core.errors import PybootValueError, RDifferenceWarning, bad_value, warn, warn_unused
from pyboot.core.types import FloatArray
from pyboot.resampling.intervals.arguments import as_variance
from pyboot.resampling.result import (
    BootResult,
    UndefinedError,
    columns_of,
    one_per_replicate,
    original_value,
    present_replicates,
)


@dataclass(frozen=True, eq=False)
class Replicates:
    """One statistic. `column` is its place in the result, or None for the user's own `t`."""

    t0: float
    t: FloatArray
    column: int | None
    var_t0: float | None = None
    var_t: FloatArray | None = None


def choose_replicates(
    result: BootResult, index: Any, t0: Any, t: Any, var_t0: Any, var_t: Any, studentize: bool
) -> Replicates:
    """Read `boot_ci`'s arguments. Only `studentize` makes the second statistic a variance."""
    if (t is None) != (t0 is None):
        raise PybootValueError("t and t0 go together: the replicates, and their original value.")
    variance = None if var_t0 is None else as_variance("var_t0", var_t0)
    variances = None if var_t is None else one_per_replicate("var_t", var_t, len(result.t))
    columns = _estimate_and_variance(result, index, studentize and t is None)

    if t is not None:
        warn_unused("when t and t0 give the statistic", index=index)
        own = one_per_replicate("t", t, len(result.t))
        return Replicates(as_number("t0", t0), own, None, variance, variances)

    if len(columns) == 1 and variances is not None and variance is None:
        columns += _columns_equal_to(result, variances)[:1]
    if len(columns) == 2:
        variance = original_value(result, columns[1]) if variance is None else variance
        variances = result.t[:, columns[1]] if variances is None else variances
    first = columns[0]
    return Replicates(original_value(result, first), result.t[:, first], first, variance, variances)


def _estimate_and_variance(result: BootResult, index: Any, studentize: bool) -> list[int]:
    if index is None:
        return [0, 1] if studentize and result.t.shape[1] > 1 else [0]
    columns = columns_of(result, index)
    if len(columns) > 2 or len(set(columns)) < len(columns):
        rule = "be one statistic, or a pair of an estimate and its variance"
        raise bad_value("index", rule, index, "confint(b) gives intervals for all at once.")
    return columns


def _columns_equal_to(result: BootResult, values: FloatArray) -> list[int]:
    columns = enumerate(result.t.T)
    return [k for k, column in columns if np.array_equal(column, values, equal_nan=True)]


def usable(t: FloatArray) -> FloatArray:
    """The replicates that are not NaN, if they can give an interval."""
    kept = t[present_replicates(t)]
    if len(kept) < 2:
        raise UndefinedError(f"Too few replicates for an interval: {len(kept)}. Use R=999 or more.")
    low, high = kept.min(), kept.max()
    if low == high and np.isinf(low):
        raise UndefinedError(
            f"All {len(kept)} replicates are {low}, so there is no interval. For a separated glm, "
            "confint of the fit gives the finite limit."
        )
    if low == high or (np.isfinite([low, high]).all() and high - low <= 4 * np.spacing(abs(high))):
        raise UndefinedError(
            f"All {len(kept)} replicates are equal to {low:.7g}, so there is no interval. Either "
            "the data are constant, or the statistic does not use its indices."
        )
    infinite = np.isinf(kept).sum()
    if infinite:
        warn(
            f"{infinite} of {len(kept)} replicates are infinite. They keep their place in the "
            "order statistics; R drops them, which makes intervals too short.",
            RDifferenceWarning,
        )
    return kept
