"""Upper tails of Kolmogorov's statistic."""

from __future__ import annotations

import itertools
import math

import numpy as np

from pyboot.core.errors import RDifferenceWarning, warn
from pyboot.core.types import FloatArray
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
        return 1 - _within_band(d, n)
    from scipy.special import smirnov

    one_side = float(smirnov(n, max(d, 0)))
    if two_sided and one_side < 1e-11:
        warn(
            "R finds this p-value as 1 - p, and so prints rounding errors where these are digits.",
            RDifferenceWarning,
        )
    return 2 * one_side if two_sided else one_side


def _within_band(d: float, n: int) -> float:
    """P(D < d) as a power of Durbin's matrix (Marsaglia, Tsang and Wang 2003).

    The operations keep the paper's order, and so R's rounding, which shows in a small p-value.
    """
    matrix = _durbin_matrix(n * d)
    centre = len(matrix) // 2
    power, exponent = matrix, 0
    for bit in f"{n:b}"[1:]:
        power = _product(power, power)
        if bit == "1":
            power = _product(matrix, power)
        shift = math.frexp(power[centre, centre])[1]
        power, exponent = np.ldexp(power, -shift), 2 * exponent + shift
    chance = float(power[centre, centre])
    for k in range(1, n + 1):  # times n! / n^n
        chance, shift = math.frexp(chance * k / n)
        exponent += shift
    return math.ldexp(chance, exponent)


def _durbin_matrix(half_width: float) -> FloatArray:
    """The weights of the steps between the levels that lie within the band."""
    k = int(half_width) + 1
    size, excess = 2 * k - 1, k - half_width
    jumps = np.subtract.outer(np.arange(size), np.arange(size)) + 1
    matrix: FloatArray = (jumps >= 0).astype(np.float64)
    cut = np.array([_by_squaring(excess, jump) for jump in range(1, size + 1)])
    matrix[:, 0] -= cut
    matrix[-1] -= cut[::-1]
    matrix[-1, 0] += _by_squaring(max(2 * excess - 1, 0), size)
    for factor in range(2, size + 1):  # over the factorial of each jump
        np.divide(matrix, factor, out=matrix, where=jumps >= factor)
    return matrix


def _by_squaring(base: float, n: int) -> float:
    result = 1.0
    while n:
        result, base, n = result * base if n % 2 else result, base * base, n // 2
    return result


def _product(left: FloatArray, right: FloatArray) -> FloatArray:
    """Unlike ``@``, einsum adds the terms one after another."""
    return np.asarray(np.einsum("ik,kj->ij", left, right))
