"""Wilcoxon's two statistics as functions of the shift that is taken out of the data.

They give the Hodges-Lehmann estimate, and the shifts that a test does not reject (Bauer 1972).
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pyboot.core.errors import warn
from pyboot.core.printing import signif
from pyboot.core.types import BoolArray, FloatArray
from pyboot.descriptive.brent_kernel import find_root
from pyboot.descriptive.sorting_kernel import rank_with_ties
from pyboot.distributions import qnorm
from pyboot.htests.alternatives import quotient, sided_interval, tail_area
from pyboot.htests.rank_distributions import RankDistribution, rank_sum, signed_rank


class Score(NamedTuple):
    """A rank statistic with its mean and variance under the null hypothesis."""

    statistic: float
    mean: float
    variance: float
    has_ties: bool

    def z(self, alternative: str, correct: bool) -> float:
        """The normal deviate, with or without the continuity correction."""
        excess = self.statistic - self.mean
        direction = {"less": -1, "greater": 1}.get(alternative, (excess > 0) - (excess < 0))
        return quotient(excess - correct * direction / 2, math.sqrt(max(self.variance, 0)))


def _rank_sum(values: FloatArray, chosen: BoolArray, digits: float) -> tuple[float, float]:
    """The sum of the ranks of the chosen values, and that of t^3 - t over all ties."""
    if math.isfinite(digits):
        values = np.asarray(signif(values, min(max(round(digits), 1), 22)))
    ranks, sizes, _ = rank_with_ties(values)
    return float(ranks.dot(chosen)), float(sizes.dot(sizes)) - len(sizes)


@dataclass
class SignedRank:
    """One sample, thought to be symmetric about the shift."""

    x: FloatArray
    digits: float
    title = "Wilcoxon signed rank"
    symbol = "V"
    estimate_name = "(pseudo)median"
    adapts_level = True  # R rounds the level that it reaches, and lowers one that is out of reach

    @property
    def largest_sample(self) -> int:
        return len(self.x)

    def score(self, shift: float) -> Score:
        """The sum of the ranks, by distance from the shift, of the values above it."""
        distances = self.x[self.x != shift] - shift
        above, ties = _rank_sum(np.abs(distances), distances > 0, self.digits)
        n = len(distances)
        variance = n * (n + 1) * (2 * n + 1) / 24 - ties / 48
        return Score(above, n * (n + 1) / 4, variance, ties > 0)

    def distribution(self) -> RankDistribution:
        return signed_rank(len(self.x))

    def steps(self) -> FloatArray:
        """The shifts at which the score changes: Walsh's averages."""
        sums: FloatArray = np.add.outer(self.x, self.x)[np.triu_indices(len(self.x))]
        return np.sort(sums) / 2

    def shift_range(self) -> tuple[float, float]:
        return (float(self.x.min()), float(self.x.max())) if len(self.x) else (math.nan, math.nan)


@dataclass
class RankSum:
    """Two samples, thought to differ by the shift alone."""

    x: FloatArray
    y: FloatArray
    digits: float
    title = "Wilcoxon rank sum"
    symbol = "W"
    estimate_name = "difference in location"
    adapts_level = False

    @property
    def largest_sample(self) -> int:
        return max(len(self.x), len(self.y))

    def score(self, shift: float) -> Score:
        """The number of pairs in which x - shift exceeds y; a tie counts half."""
        m, n = len(self.x), len(self.y)
        pooled = np.concatenate([self.x - shift, self.y])
        first, ties = _rank_sum(pooled, np.arange(m + n) < m, self.digits)
        variance = m * n / 12 * (m + n + 1 - ties / ((m + n) * (m + n - 1)))
        return Score(first - m * (m + 1) / 2, m * n / 2, variance, ties > 0)

    def distribution(self) -> RankDistribution:
        return rank_sum(len(self.x), len(self.y))

    def steps(self) -> FloatArray:
        """The shifts at which the score changes: all differences between the samples."""
        return np.sort(np.subtract.outer(self.x, self.y), axis=None)

    def shift_range(self) -> tuple[float, float]:
        return float(self.x.min() - self.y.max()), float(self.x.max() - self.y.min())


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
        level = _lowered(1 - (float(signif(achieved, 2)) if problem.adapts_level else achieved))
    interval = sided_interval(alternative, steps[depth], steps[-1 - depth])
    return Shift(float(np.median(steps)), problem.estimate_name, interval, level)


def approximate_interval(
    problem: SignedRank | RankSum, alternative: str, level: float, correct: bool, tolerance: float
) -> Shift:
    """Find the shifts at which the normal deviate crosses its critical values, and 0."""
    low, high = problem.shift_range()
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
    if problem.adapts_level:
        alpha = _reachable(alpha, alternative, deviate(low), deviate(high))
        if alpha > 1 - level:
            level = _lowered(1 - alpha)
    if alpha < 1:
        critical = qnorm(alpha / 2 if alternative == "two.sided" else alpha, lower_tail=False)
        interval = sided_interval(alternative, crossing(critical), crossing(-critical))
    else:
        middle = float(np.median(problem.x))
        interval = sided_interval(alternative, middle, middle)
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
