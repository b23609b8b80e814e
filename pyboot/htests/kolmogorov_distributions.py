"""Upper tails of Kolmogorov's statistic."""

from __future__ import annotations

import itertools
import math

from pyboot.core.errors import RDifferenceWarning, warn
from pyboot.htests.band_kernel import within_band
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
    require_feasible(n <= 10_000, "at most 10,000 observations")
    # Far out, the matrix grows large, while crossing both bounds becomes too rare to show.
    if two_sided and (n * d < 100 or n * d * d <= 4.5):
        return 1 - within_band(d, n)
    from scipy.special import smirnov

    one_side = float(smirnov(n, max(d, 0)))
    if two_sided and one_side < 1e-11:
        warn(
            "R finds this p-value as 1 - p, and so prints rounding errors where these are digits.",
            RDifferenceWarning,
        )
    return 2 * one_side if two_sided else one_side
