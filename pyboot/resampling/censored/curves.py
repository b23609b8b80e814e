"""Product-limit curves (Kaplan and Meier 1958), as distributions to draw times from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from statsmodels.duration.survfunc import SurvfuncRight

from pyboot.core.errors import bad_type, bad_value
from pyboot.core.types import BoolArray, FloatArray, IntArray

_ROUNDING = 1e-12  # times this close, as a share of their size, are tied: 0.1 + 0.2 and 0.3


class SurvivalCurve(NamedTuple):
    """The numbers at risk and of events, at the times with an event, among all `times`."""

    times: FloatArray
    event_times: FloatArray
    at_risk: FloatArray
    events: FloatArray

    @classmethod
    def of(cls, estimate: SurvfuncRight) -> SurvivalCurve:
        counts = (estimate.surv_times, estimate.n_risk, estimate.n_events)
        return cls(np.unique(estimate.time), *(np.asarray(each, np.float64) for each in counts))

    def masses(self) -> tuple[FloatArray, FloatArray]:
        """Each time and its probability. Any that is left after the last time goes to Inf.

        R's draws depend on the times of probability 0, and on the last bits of equal
        probabilities. So we multiply the factors, where statsmodels adds their logarithms.
        """
        factors = np.ones(len(self.times))
        places = np.searchsorted(self.times, self.event_times)
        factors[places] = (self.at_risk - self.events) / self.at_risk
        times, survival = self.times, np.cumprod(factors)
        if survival[-1] > 0:
            times, survival = np.append(times, np.inf), np.append(survival, 0)
        return times, np.append(1, survival[:-1]) - survival


def with_exact_ties(times: FloatArray) -> FloatArray:
    """Times that differ by rounding error become the smallest among them."""
    distinct = np.unique(times)
    starts = distinct[np.append(True, np.diff(distinct) > _ROUNDING * np.abs(distinct[1:]))]
    return np.asarray(starts[np.searchsorted(starts, times, side="right") - 1])


def failure_curves(
    times: FloatArray, failed: BoolArray, strata: Sequence[IntArray]
) -> list[SurvivalCurve]:
    """The estimate of the time to failure in each stratum."""
    with np.errstate(all="ignore"):  # of its standard errors, where a curve reaches 0
        return [SurvivalCurve.of(SurvfuncRight(times[rows], failed[rows] * 1)) for rows in strata]


def censoring_curves(
    times: FloatArray, failed: BoolArray, strata: Sequence[IntArray]
) -> list[SurvivalCurve]:
    """The estimate of the time to censoring in each stratum. At a tie, the failure comes first."""
    return failure_curves(np.where(failed, np.nextafter(times, -np.inf), times), ~failed, strata)


def as_curves(name: str, given: Any, labels: list[Any]) -> list[SurvivalCurve]:
    """A user's estimates: one for each of the strata with these labels, in their order."""
    if isinstance(given, Mapping) or hasattr(given, "iloc"):
        if set(given.keys()) != set(labels):
            raise bad_value(
                name, f"have a curve for each of the strata {labels}", list(given.keys())
            )
        given = [given[label] for label in labels]
    estimates = list(given) if isinstance(given, list | tuple) else [given]
    if not all(isinstance(each, SurvfuncRight) for each in estimates):
        rule = "be statsmodels' SurvfuncRight, or a list or dict with one for each stratum"
        raise bad_type(name, rule, given, "Leave it out to estimate it from the data.")
    if len(estimates) != len(labels):
        rule = f"have one curve for each of its {len(labels)} strata"
        fix = "A vector of strata is for F_surv alone; those of G_surv are a second column."
        raise bad_value(name, rule, len(estimates), fix)
    return [SurvivalCurve.of(each) for each in estimates]
