"""The Hodges-Lehmann estimate, and the shifts that a Wilcoxon test does not reject (Bauer 1972)."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pyboot.core.errors import warn
from pyboot.core.printing import signif
from pyboot.core.types import FloatArray
from pyboot.descriptive.roots import find_root
from pyboot.distributions import qnorm
from pyboot.htests.alternatives import sided_interval, tail_area
from pyboot.htests.shift_scores import RankSum, SignedRank


class Shift(NamedTuple):
    """The fields that an interval adds to a test."""

    estimate: float
    estimate_name: str
    conf_int: FloatArray
    conf_level: float


def exact_interval(problem: SignedRank | RankSum, alternative: str, level: float) -> Shift:
    """Count in from both ends of the sorted steps, as far as the exact distribution allows."""
    distribution, steps = problem.distribution(), problem.steps()
    area = tail_area(alternative, level)
    depth = max(distribution.quantile(area), 1) - 1
    achieved = float(distribution.cdf[depth]) * (2 if alternative == "two.sided" else 1)
    if achieved - (1 - level) > (1 - level) / 2:
        level = _lowered(
            1 - (float(signif(achieved, 2)) if isinstance(problem, SignedRank) else achieved)
        )
    interval = sided_interval(alternative, steps[depth], steps[-1 - depth])
    return Shift(float(np.median(steps)), problem.estimate_name, interval, level)


def approximate_interval(
    problem: SignedRank | RankSum, alternative: str, level: float, correct: bool, tolerance: float
) -> Shift:
    """Find the shifts at which the normal deviate crosses its critical values, and 0."""
    x = problem.x
    if isinstance(problem, RankSum):
        low, high = float(x.min() - problem.y.max()), float(x.max() - problem.y.min())
    else:
        low, high = (float(x.min()), float(x.max())) if len(x) else (math.nan, math.nan)
    if not low < high:
        warn("cannot compute a confidence interval when all observations are zero or tied.")
        return Shift(low, "midrange", sided_interval(alternative, math.nan, math.nan), 0.0)

    def deviate(shift: float, corrected: bool = correct) -> float:
        return problem.score(shift).z(alternative, corrected)

    def crossing(z: float, corrected: bool = correct) -> float:
        at_low, at_high = deviate(low, corrected) - z, deviate(high, corrected) - z
        if at_low <= 0 or at_high >= 0:
            return low if at_low <= 0 else high
        return find_root(
            lambda shift: deviate(shift, corrected) - z, low, high, at_low, at_high, tolerance
        ).root

    alpha = 1 - level
    if isinstance(problem, SignedRank):
        alpha = _reachable(alpha, alternative, deviate(low), deviate(high))
        if alpha > 1 - level:
            level = _lowered(1 - alpha)
    if alpha < 1:
        critical = qnorm(alpha / 2 if alternative == "two.sided" else alpha, lower_tail=False)
        interval = sided_interval(alternative, crossing(critical), crossing(-critical))
    else:
        interval = sided_interval(alternative, float(np.median(x)), float(np.median(x)))
    return Shift(crossing(0, False), problem.estimate_name, interval, level)


def _reachable(alpha: float, alternative: str, highest: float, lowest: float) -> float:
    """Double alpha until the critical values lie within the deviates that the sample can give."""
    reach = {"greater": highest, "less": -lowest}.get(alternative, min(highest, -lowest))
    sides = 1 if alternative == "greater" else 2  # R halves alpha for "less" too
    while alpha < 1 and reach < qnorm(alpha / sides, lower_tail=False):
        alpha *= 2
    return min(alpha, 1.0)


def _lowered(level: float) -> float:
    warn(f"requested conf_level not achievable with so few observations: it is {level:.4g}.")
    return level
