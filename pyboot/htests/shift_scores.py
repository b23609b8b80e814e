"""Wilcoxon's two statistics, as functions of the shift that is taken out of the data."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from pyboot.core.printing import signif
from pyboot.core.types import FloatArray
from pyboot.htests.alternatives import quotient
from pyboot.htests.rank_distributions import RankDistribution, rank_sum, signed_rank
from pyboot.htests.ties import cubed_ties, rank_with_ties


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


def _ranks(values: FloatArray, digits: float) -> tuple[FloatArray, float]:
    if math.isfinite(digits):
        values = np.asarray(signif(values, min(max(round(digits), 1), 22)))
    ranks, sizes = rank_with_ties(values)
    return ranks, cubed_ties(sizes)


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
        ranks, ties = _ranks(np.abs(distances), self.digits)
        n = len(ranks)
        variance = n * (n + 1) * (2 * n + 1) / 24 - ties / 48
        return Score(float(ranks[distances > 0].sum()), n * (n + 1) / 4, variance, ties > 0)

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
        ranks, ties = _ranks(np.concatenate([self.x - shift, self.y]), self.digits)
        m, n = len(self.x), len(self.y)
        variance = m * n / 12 * (m + n + 1 - ties / ((m + n) * (m + n - 1)))
        return Score(float(ranks[:m].sum()) - m * (m + 1) / 2, m * n / 2, variance, ties > 0)

    def distribution(self) -> RankDistribution:
        return rank_sum(len(self.x), len(self.y))

    def steps(self) -> FloatArray:
        """The shifts at which the score changes: all differences between the samples."""
        return np.sort(np.subtract.outer(self.x, self.y), axis=None)
