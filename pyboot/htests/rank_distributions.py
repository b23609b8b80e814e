"""Exact null distributions of rank statistics without ties. Each is symmetric, and starts at 0."""

from __future__ import annotations

import functools
import math
import sys
from dataclasses import dataclass

import numpy as np

from pyboot.core.errors import PybootValueError
from pyboot.core.types import FloatArray
from pyboot.htests.alternatives import sided_p_value


@dataclass(frozen=True)
class RankDistribution:
    """`cdf[k]` is the chance of a statistic of at most k."""

    cdf: FloatArray

    def p_value(self, alternative: str, statistic: float) -> float:
        """A small upper tail is read from its mirror image, so that no digits are lost."""
        k = round(statistic)
        above = 0.5 - self.cdf[k - 1] + 0.5 if 0 < 2 * k <= len(self.cdf) else self.cdf[-1 - k]
        return sided_p_value(alternative, float(self.cdf[k]), float(above))

    def quantile(self, p: float) -> int:
        """The least statistic whose chance reaches p, but for rounding."""
        return int(self.cdf.searchsorted(p - 10 * sys.float_info.epsilon))


def require_feasible(is_feasible: bool, limit: str) -> None:
    """Refuse an exact p-value that would take too long."""
    if not is_feasible:
        raise PybootValueError(
            f"An exact p-value needs {limit}. Use exact=False: the approximation is close here."
        )


def _from_masses(masses: FloatArray) -> RankDistribution:
    """Sum the lower half, and mirror it."""
    lower = np.cumsum(masses[: (len(masses) + 1) // 2])
    mirrored = 0.5 - lower[: len(masses) // 2 - 1][::-1] + 0.5
    return RankDistribution(np.concatenate([lower, mirrored, [1.0]]))


@functools.lru_cache(maxsize=64)
def signed_rank(n: int) -> RankDistribution:
    """The sum of a random subset of 1..n: coefficients of the product of all (1 + q^k)."""
    require_feasible(n <= 1000, "at most 1,000 observations")
    counts = np.zeros(n * (n + 1) // 2 + 1)
    counts[0] = 1
    for k in range(1, n + 1):
        reach = k * (k + 1) // 2 + 1
        counts[k:reach] += counts[: reach - k]
    # R's rounding of 2^-n decides whether a p-value of 0.015625 prints as 0.01562 or 0.01563.
    return _from_masses(counts * math.exp(-n * math.log(2)))


@functools.lru_cache(maxsize=64)
def rank_sum(m: int, n: int) -> RankDistribution:
    """Mann and Whitney's U: coefficients of the Gaussian binomial (Harding 1984).

    The recurrence subtracts, so it runs on Python's unlimited integers.
    """
    m, n = sorted((m, n))
    limit = "sample sizes m <= n with m n at most 1e6 and m^2 n at most 3e7"
    require_feasible(m * n <= 1e6 and m * m * n <= 3e7, limit)
    counts = np.zeros(m * n + 1, dtype=object)
    counts[0] = 1
    for k in range(1, m + 1):
        reached = counts[: k * n + 1]
        reached[n + k :] -= reached[: -(n + k)]  # times 1 - q^(n + k)
        for offset in range(k):  # over 1 - q^k
            reached[offset::k] = np.cumsum(reached[offset::k])
    return _from_masses((counts / math.comb(m + n, m)).astype(np.float64))


@functools.lru_cache(maxsize=64)
def concordant_pairs_cdf(n: int) -> FloatArray:
    """Kendall's T: the k-th value is concordant with 0 to k - 1 earlier ones, all equally often.

    The counts are added in R's order, since a small p-value is 1 less their rounded sum.
    """
    require_feasible(n <= 170, "at most 170 pairs")
    counts, orderings = np.ones(1), 1.0
    for k in range(2, n + 1):
        fewer, counts = counts, np.zeros(len(counts) + k - 1)
        for added in range(k):
            counts[added : added + len(fewer)] += fewer
        orderings *= k
    return np.asarray(np.minimum(counts.cumsum() / orderings, 1))


@functools.cache
def squared_rank_differences(n: int) -> RankDistribution:
    """Spearman's S for small n, counted over each set of ranks that the first places can take."""
    counts = np.zeros((2**n, 2 * math.comb(n + 1, 3) + 1))
    counts[0, 0] = 1
    for taken in range(2**n):
        for rank in range(n):
            if not taken >> rank & 1:
                counts[taken | 1 << rank] += np.roll(counts[taken], (rank - taken.bit_count()) ** 2)
    return _from_masses(counts[-1] / math.factorial(n))
