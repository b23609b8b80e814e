"""Each kind of interval for one statistic of a result, on the user's scale."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyboot.core.errors import RDifferenceWarning, warn
from pyboot.core.types import FloatArray
from pyboot.resampling.influence.values import empinf
from pyboot.resampling.intervals import methods
from pyboot.resampling.intervals.arguments import Scale
from pyboot.resampling.intervals.corrections import corrected_bca_limits
from pyboot.resampling.intervals.methods import Limits
from pyboot.resampling.intervals.replicates import Replicates, usable
from pyboot.resampling.result import BootResult, UndefinedError, as_influence


class IntervalBuilder:
    """Has a method for each field of the result. Each gives limits on the working scale, or
    raises `UndefinedError` with the reason."""

    def __init__(
        self,
        result: BootResult,
        chosen: Replicates,
        conf: FloatArray,
        scale: Scale,
        known_variance: float | None,
        L: Any,
        influence_options: dict[str, Any],
    ) -> None:
        self.result, self.chosen, self.conf, self.scale = result, chosen, conf, scale
        self.known_variance, self.influence_options = known_variance, influence_options
        units = None if result.evaluator is None else result.evaluator.units
        self.L = None if L is None else as_influence(L, units)
        self.raw = usable(chosen.t)
        self.t0 = float(scale.forward(chosen.t0))
        self.t = within_domain(scale.forward(self.raw))

    def normal(self) -> Limits:
        bias, variance = methods.bias_and_variance(self._finite_t0(), self.t)
        if self.known_variance is not None:
            variance = float(self.scale.variance(self.known_variance, self.chosen.t0))
        return methods.normal_limits(self.t0 - bias, variance, self.conf)

    def basic(self) -> Limits:
        return methods.basic_limits(self._finite_t0(), self.t, self.conf)

    def percent(self) -> Limits:
        return methods.percentile_limits(self.t, self.conf)

    def student(self) -> Limits:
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
        return methods.pivot_limits(t0, math.sqrt(variance), self._usable(pivots), self.conf)

    def bca(self) -> Limits:
        if self.result.scheme.why_no_bca:
            raise UndefinedError(self.result.scheme.why_no_bca)
        if math.isnan(self.chosen.t0):
            self._finite_t0()
        t0, evaluator = self.chosen.t0, self.result.evaluator
        methods.median_bias(t0, self.raw)  # if it is undefined, spare the influence values
        # The user's own influence values are taken as they are: they may be scaled already.
        strata = None if self.L is not None or evaluator is None else evaluator.strata
        limits = corrected_bca_limits(t0, self.raw, self._influence(), strata, self.conf)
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
            return empinf(result, t=self.chosen.t, **self.influence_options)
        return empinf(result, index=column, **self.influence_options)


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
