"""R's rounding. A number gives a float, and anything else an array of the same shape."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot.core.settings import print_digits

_LARGEST_POWER = 308
_RELIABLE_DIGITS = 15


def round_decimals(values: Any, decimals: int = 0) -> Any:
    """Round to the nearer of the two neighbouring decimals, as doubles. R: ``round``.

    The method is that of Maechler (2020), "Rounding to decimal digits in binary".
    """
    return _each(_round, values, decimals)


def signif(values: Any, digits: int = 6) -> Any:
    """Round to significant digits. R: ``signif``."""
    return _each(_signif, values, max(1, digits))


def zapsmall(values: Any, digits: int | None = None) -> Any:
    """Round so that numbers far smaller than the largest become zero. R: ``zapsmall``."""
    digits = print_digits() if digits is None else digits
    sizes = np.abs(np.asarray(values, dtype=np.float64))
    largest = sizes[~np.isnan(sizes)].max(initial=0.0)
    decimals = max(0.0, digits - math.log10(largest)) if largest > 0 else digits
    return round_decimals(values, math.floor(decimals + 0.5))


def _each(rule: Callable[[float, int], float], values: Any, digits: int) -> Any:
    array = np.asarray(values, dtype=np.float64)
    rounded = [
        math.copysign(rule(abs(x), int(digits)), x) if x and math.isfinite(x) else x
        for x in array.ravel().tolist()
    ]
    return np.reshape(rounded, array.shape) if array.ndim else rounded[0]


def _power_of_ten(exponent: int) -> float:
    """By repeated squaring, which past 1e22 differs from ``pow`` in the last bits, as R's does."""
    power, square = 1.0, 10.0
    for bit in reversed(f"{abs(exponent):b}"):
        if bit == "1":
            power *= square
        square *= square
    return power if exponent >= 0 else 1 / power


def _round(size: float, decimals: int) -> float:
    if decimals == 0:
        return float(round(size))
    if decimals + (math.frexp(size)[1] - 0.5) * math.log10(2) > _RELIABLE_DIGITS:
        return size
    if abs(decimals) > _LARGEST_POWER:
        return round(size, decimals)
    scale = _power_of_ten(decimals)
    steps = math.floor(size * scale)
    down, up = steps / scale, math.ceil(size * scale) / scale
    if size - down == up - size:
        return up if steps % 2 else down
    return down if size - down < up - size else up


def _signif(size: float, digits: int) -> float:
    decimals = digits - 1 - math.floor(math.log10(size))
    if abs(decimals) >= _LARGEST_POWER:
        return float(f"{size:.{digits - 1}e}")
    scale = _power_of_ten(abs(decimals))
    return round(size * scale) / scale if decimals > 0 else round(size / scale) * scale
