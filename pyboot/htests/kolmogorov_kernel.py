# cython: cdivision=True, boundscheck=False, wraparound=False
# mypy: allow-untyped-decorators
"""Upper tails of the statistics of Kolmogorov and Smirnov."""

import itertools
import math
from typing import Any

import cython
import numpy as np

from pyboot.core.errors import RDifferenceWarning, warn
from pyboot.htests.rank_distributions import require_feasible

if cython.compiled:
    from cython.cimports.pyboot.core.buffers import doubles_of
    from cython.cimports.pyboot.distributions.saddle_kernel import integer_power
else:
    from pyboot.distributions.saddle_kernel import integer_power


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


def _within_band(d: float, n: cython.int) -> float:
    """P(D < d) for one sample of n, from a power of Durbin's matrix.

    Marsaglia, Tsang and Wang (2003), Journal of Statistical Software 8(18). The operations keep the
    paper's order, and so R's rounding, which shows in a small p-value.
    """
    matrix = _durbin_matrix(n * d)
    centre = len(matrix) // 2
    power, exponent = matrix, 0
    for bit in f"{n:b}"[1:]:
        power = _product(power, power)
        if bit == "1":
            power = _product(matrix, power)
        exponent *= 2
        if not 2.0**-50 < power.item(centre, centre) < 2.0**50:
            shift = math.frexp(power.item(centre, centre))[1]
            power, exponent = np.ldexp(power, -shift), exponent + shift
    chance: float = power.item(centre, centre)
    k: cython.int
    for k in range(1, n + 1):  # times n! / n^n
        chance = chance * k / n
        if chance < 2.0**-500:
            chance, exponent = chance * 2.0**500, exponent - 500
    return math.ldexp(chance, exponent)


@cython.cfunc
def _durbin_matrix(half_width: float) -> Any:
    """The weights of the steps between the levels that lie within the band."""
    k: cython.int = int(half_width) + 1
    size: cython.int = 2 * k - 1
    excess: float = k - half_width
    matrix = np.zeros((size, size))
    cells: cython.double[:, ::1] = matrix
    jump: cython.int
    row: cython.int
    for jump in range(size):
        weight: float = _over_factorial(1, jump)
        for row in range(max(jump - 1, 0), min(size, size + jump - 1)):
            cells[row, row + 1 - jump] = weight
    for jump in range(1, size):  # the band cuts short the steps from one edge, or to the other
        weight = _over_factorial(1 - integer_power(excess, jump), jump)
        cells[jump - 1, 0] = cells[size - 1, size - jump] = weight
    cut: float = integer_power(excess, size)
    cut_twice: float = integer_power(max(2 * excess - 1, 0), size)
    cells[size - 1, 0] = _over_factorial(1 - cut - cut + cut_twice, size)
    return matrix


@cython.cfunc
def _over_factorial(value: float, n: cython.int) -> float:
    factor: cython.int
    for factor in range(2, n + 1):
        value /= factor
    return value


@cython.cfunc
def _product(left: Any, right: Any) -> Any:
    """Multiply square matrices with R's rounding: unlike ``@``, this adds the terms in order."""
    if not cython.compiled:
        return np.einsum("ik,kj->ij", left, right)  # the same sums, but slow to start
    size: cython.Py_ssize_t = len(left)
    result = np.zeros((size, size))
    a: cython.p_double = doubles_of(left)
    b: cython.p_double = doubles_of(right)
    out: cython.p_double = doubles_of(result)
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    k: cython.Py_ssize_t
    for i in range(size):
        for k in range(size):
            factor: float = a[i * size + k]
            for j in range(size):
                out[i * size + j] += factor * b[k * size + j]
    return result


def smirnov_tail(
    m: cython.longlong,
    n: cython.longlong,
    gap: cython.longlong,
    tie_ends: Any,
    two_sided: cython.bint,
) -> float:
    """The chance that m n (F - G) reaches `gap` at the end of a tie (Schroeer and Trenkler 1995).

    The pooled sample is dealt out in order; `alive[i]` is the chance that i values have gone to
    the first sample without the gap being reached.
    """
    alive: cython.double[::1] = np.zeros(m + 1)
    is_end: cython.uchar[::1] = np.array(tie_ends, dtype=np.uint8)
    alive[0] = 1
    reached: float = 0
    dealt: cython.longlong
    i: cython.longlong
    for dealt in range(1, m + n + 1):
        for i in range(min(dealt, m), max(dealt - n, 0) - 1, -1):
            j: cython.longlong = dealt - i
            chance: float = alive[i] * (n - j + 1) + (alive[i - 1] * (m - i + 1) if i else 0.0)
            alive[i] = chance / (m + n - dealt + 1)
            lead: cython.longlong = i * n - j * m
            if is_end[dealt - 1] and (lead >= gap or (two_sided and -lead >= gap)):
                reached += alive[i]
                alive[i] = 0
    return float(reached)
