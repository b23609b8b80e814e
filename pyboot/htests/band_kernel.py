# cython: cdivision=True, boundscheck=False, wraparound=False
# mypy: allow-untyped-decorators
"""Kolmogorov's exact distribution, as a power of Durbin's matrix.

Marsaglia, Tsang and Wang (2003), Evaluating Kolmogorov's distribution, Journal of Statistical
Software 8(18). The operations keep the paper's order, and so R's rounding, which shows in a small
p-value.
"""

from math import frexp, ldexp
from typing import Any

import cython
import numpy as np


def within_band(d: float, n: cython.int) -> float:
    """P(D < d) for one sample of n."""
    matrix = _durbin_matrix(n * d)
    centre = len(matrix) // 2
    power, exponent = matrix, 0
    for bit in f"{n:b}"[1:]:
        power = _product(power, power)
        if bit == "1":
            power = _product(matrix, power)
        exponent *= 2
        if not 2.0**-50 < power.item(centre, centre) < 2.0**50:
            shift = frexp(power.item(centre, centre))[1]
            power, exponent = np.ldexp(power, -shift), exponent + shift
    chance: float = power.item(centre, centre)
    k: cython.int
    for k in range(1, n + 1):  # times n! / n^n
        chance = chance * k / n
        if chance < 2.0**-500:
            chance, exponent = chance * 2.0**500, exponent - 500
    return ldexp(chance, exponent)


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
        weight = _over_factorial(1 - _by_squaring(excess, jump), jump)
        cells[jump - 1, 0] = cells[size - 1, size - jump] = weight
    cut: float = _by_squaring(excess, size)
    cut_twice: float = _by_squaring(max(2 * excess - 1, 0), size)
    cells[size - 1, 0] = _over_factorial(1 - cut - cut + cut_twice, size)
    return matrix


@cython.cfunc
def _over_factorial(value: float, n: cython.int) -> float:
    factor: cython.int
    for factor in range(2, n + 1):
        value /= factor
    return value


@cython.cfunc
def _by_squaring(base: float, n: cython.int) -> float:
    result: float = 1.0
    while n:
        result, base, n = result * base if n % 2 else result, base * base, n // 2
    return result


@cython.cfunc
def _product(left: Any, right: Any) -> Any:
    """Unlike ``@``, einsum adds the terms one after another."""
    return np.einsum("ik,kj->ij", left, right)
