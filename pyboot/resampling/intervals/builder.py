"""The statistic that intervals are asked about, and each kind of interval for it."""

from __future__ import annotations

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyboot.core.checks import as_number
from pyboot.core.errors import PybootValueError, RDifferenceWarning, bad_value, warn, warn_unused
from pyboot.core.types import FloatArray
from pyboot.resampling.influence.values import empinf
from pyboot.resampling.intervals import methods
from pyboot.resampling.intervals.arguments import Scale, as_variance
from pyboot.resampling.intervals.methods import Limits, corrected_bca_limits
from pyboot.resampling.result import (
    BootResult,
    UndefinedError,
    as_influence,
    columns_of,
    one_per_replicate,
    original_value,
    present_replicates,
)


@dataclass(frozen=True, eq=False)
class ChosenStatistic:
    """One statistic. `column` is its place in the result, or None for the user's own `t`."""

    t0: float
    t: FloatArray
    column: int | None
    var_t0: float | None
    var_t: FloatArray | None
    given_variance: float | None  # `var_t0` if the user gave it; the normal interval then uses it


def choose_statistic(
    result: BootResult, index: Any, t0: Any, t: Any, var_t0: Any, var_t: Any, studentize: bool
) -> ChosenStatistic:
    """Read `boot_ci`'s arguments. Only `studentize` makes the second statistic a variance."""
    if (t is None) != (t0 is None):
        raise PybootValueError("t and t0 go together: the replicates, and their original value.")
    given = variance = None if var_t0 is None else as_variance("var_t0", var_t0)
    variances = None if var_t is None else one_per_replicate("var_t", var_t, len(result.t))
    columns = _estimate_and_variance(result, index, studentize and t is None)

    if t is not None:
        warn_unused("when t and t0 give the statistic", index=index)
        own = one_per_replicate("t", t, len(result.t))
        return ChosenStatistic(as_number("t0", t0), own, None, variance, variances, given)

    if len(columns) == 1 and variances is not None and variance is None:
        columns += _columns_equal_to(result, variances)[:1]
    if len(columns) == 2:
        variance = original_value(result, columns[1]) if variance is None else variance
        variances = result.t[:, columns[1]] if variances is None else variances
    t0, t = original_value(result, columns[0]), result.t[:, columns[0]]
    return ChosenStatistic(t0, t, columns[0], variance, variances, given)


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


class IntervalBuilder:
    """Has a method for each kind of interval, named as its field in the result.

    Each gives the limits at the levels `conf`, on the working scale, or raises `UndefinedError`.
    """

    def __init__(
        self, result: BootResult, chosen: ChosenStatistic, scale: Scale, L: Any, options: Any
    ) -> None:
        self.result, self.chosen, self.scale, self.empinf_options = result, chosen, scale, options
        units = None if result.evaluator is None else result.evaluator.units
        self.L = None if L is None else as_influence(L, units)
        self.raw = usable(chosen.t)
        self.t0 = float(scale.forward(chosen.t0))
        self.t = within_domain(scale.forward(self.raw))

    def normal(self, conf: FloatArray) -> Limits:
        bias, variance = methods.bias_and_variance(self._finite_t0(), self.t)
        if self.chosen.given_variance is not None:
            variance = float(self.scale.variance(self.chosen.given_variance, self.chosen.t0))
        return methods.normal_limits(self.t0 - bias, variance, conf)

    def basic(self, conf: FloatArray) -> Limits:
        return methods.basic_limits(self._finite_t0(), self.t, conf)

    def percent(self, conf: FloatArray) -> Limits:
        return methods.percentile_limits(self.t, conf)

    def student(self, conf: FloatArray) -> Limits:
        chosen, t0 = self.chosen, self._finite_t0()
        if chosen.var_t is None or chosen.var_t0 is None:
            raise UndefinedError(
                "It needs the statistic's variance in the data and in each replicate. Return it "
                "from the statistic and give index=(estimate, variance), or give var_t0 and var_t."
            )
        variance = float(self.scale.variance(chosen.var_t0, chosen.t0))
        if not 0 < variance < math.inf:
            raise UndefinedError(
                f"The variance of the original value is {variance:.7g}; it must be positive. "
                "Is the second statistic really the variance of the first?"
            )
        with np.errstate(all="ignore"):
            errors = np.sqrt(self.scale.variance(chosen.var_t, chosen.t))
            pivots = (self.scale.forward(chosen.t) - t0) / errors
        return methods.pivot_limits(t0, math.sqrt(variance), self._usable(pivots), conf)

    def bca(self, conf: FloatArray) -> Limits:
        if self.result.scheme.why_no_bca:
            raise UndefinedError(self.result.scheme.why_no_bca)
        if math.isnan(self.chosen.t0):
            self._finite_t0()
        t0, evaluator = self.chosen.t0, self.result.evaluator
        methods.median_bias(t0, self.raw)  # if this fails, the influence values are needless
        # The user's own influence values are taken as they are: they may be scaled already.
        strata = None if self.L is not None or evaluator is None else evaluator.strata
        limits = corrected_bca_limits(t0, self.raw, self._influence, strata, conf)
        return limits._replace(values=self.scale.forward(limits.values))

    def _finite_t0(self) -> float:
        if not math.isfinite(self.t0):
            raise UndefinedError(f"The statistic is {self.t0} on the original data.")
        return self.t0

    def _usable(self, pivots: FloatArray) -> FloatArray:
        kept = pivots[~np.isnan(pivots)]
        if len(kept) < 2:
            raise UndefinedError("The replicates of the variance are missing or negative.")
        if len(kept) < len(self.t):
            warn(
                f"{len(self.t) - len(kept)} of {len(self.t)} replicates have no usable variance "
                "and are left out of the studentized interval."
            )
        if np.isinf(kept).sum() > np.isinf(self.t).sum():
            warn(
                f"A variance of 0 makes {np.isinf(kept).sum()} studentized replicates infinite. "
                "They keep their place in the order statistics; R drops them.",
                RDifferenceWarning,
            )
        return kept

    @functools.cached_property
    def _influence(self) -> FloatArray:
        if self.L is not None:
            return self.L
        result, column = self.result, self.chosen.column
        if result.L is not None:
            if column == 0:
                return np.asarray(result.L)
            warn(
                "The influence values that ordered the antithetic resamples belong to the first "
                "statistic. R uses them for this one too; we find its own.",
                RDifferenceWarning,
            )
        if column is None:
            return empinf(result, t=self.chosen.t, **self.empinf_options)
        return empinf(result, index=column, **self.empinf_options)


def within_domain(transformed: FloatArray) -> FloatArray:
    """The transformed replicates, without those for which `h` is NaN."""
    kept = transformed[~np.isnan(transformed)]
    if len(kept) < 2:
        raise UndefinedError("h gives NaN for the replicates: they lie outside its domain.")
    if len(kept) < len(transformed):
        warn(
            f"h gives NaN for {len(transformed) - len(kept)} of {len(transformed)} replicates, "
            "which are left out on its scale."
        )
    return kept
