"""Wilcoxon's two statistics, as functions of the shift that is taken out of the data."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pyboot.core.printing import signif
from pyboot.core.types import BoolArray, FloatArray
from pyboot.htests.alternatives import quotient
from pyboot.htests.loops_kernel import rank_sums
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
    sums, ties, _ = rank_sums(values, chosen.astype(np.int64), 2)
    return float(sums[1]), ties


@dataclass
class SignedRank:
    """One sample, thought to be symmetric about the shift."""

    x: FloatArray
    digits: float
    title = "Wilcoxon signed rank"
    symbol = "V"
    estimate_name = "(pseudo)median"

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


@dataclass
class RankSum:
    """Two samples, thought to differ by the shift alone."""

    x: FloatArray
    y: FloatArray
    digits: float
    title = "Wilcoxon rank sum"
    symbol = "W"
    estimate_name = "difference in location"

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
