"""Upper tails of Kolmogorov's statistic."""

from __future__ import annotations

import itertools
import math

import numpy as np

from pyboot.distributions import dpois
from pyboot.htests.rank_distributions import require_feasible


def limiting_tail(z: float, two_sided: bool) -> float:
    """The limit of P(sqrt(n) D >= z), with the two-sided series cut off where R cuts them."""
    if z <= 0:
        return 1.0
    if not two_sided:
        return math.exp(-2 * z * z)
    if z < 1:
        return 1 - math.sqrt(2 * math.pi) / z * math.exp(-(math.pi**2) / 8 / z / z)
    tail = 0.0
    for k in itertools.count(1):
        term = 2 * math.exp(-2 * (k * z) ** 2)
        tail += term if k % 2 else -term
        if term <= 1e-6:
            break
    return tail


def exact_tail(d: float, n: int, two_sided: bool) -> float:
    """P(D >= d) for one sample of n."""
    from scipy.special import smirnov

    require_feasible(n <= 10_000, "at most 10,000 observations")
    if not two_sided:
        return float(smirnov(n, max(d, 0)))
    if d >= 0.5 or n * d * d > 4.5:  # crossing both bounds is then impossible, or too rare to show
        return 2 * float(smirnov(n, d))
    return 1 - _within_band(d, n)


def _within_band(d: float, n: int) -> float:
    """P(D < d) as a power of Durbin's matrix (Marsaglia, Tsang and Wang 2003).

    Each step is weighted by exp(-1), so that the entries are Poisson chances and cannot overflow.
    """
    k = int(n * d) + 1
    size, excess = 2 * k - 1, k - n * d
    jumps = np.subtract.outer(np.arange(size), np.arange(size)) + 1
    step = (jumps >= 0).astype(np.float64)
    cut = excess ** np.arange(1, size + 1)
    step[:, 0] -= cut
    step[-1] -= cut[::-1]
    step[-1, 0] += max(2 * excess - 1, 0) ** size
    step *= dpois(jumps, 1)
    return float(np.linalg.matrix_power(step, n)[k - 1, k - 1] / dpois(n, n))
