"""The arithmetic of `sums_kernel` in NumPy's long double, which has the same bits."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from pyboot.core.types import FloatArray

_LARGEST = sys.float_info.max


def _long_total(values: Any) -> Any:
    """`cumsum` adds from left to right, which `sum` does not. A sum from 0 is never -0."""
    return np.cumsum(values, dtype=np.longdouble)[-1] + 0 if len(values) else np.longdouble(0)


@np.errstate(all="ignore")
def total_of(x: Any, n: int, divisor: float, is_strict: bool) -> float:
    """The sum of the first `n` values, divided before it is rounded to a double."""
    result = _long_total(np.asarray(x[:n])) / divisor
    return float(2 * result if is_strict and abs(result) > _LARGEST else result)


@np.errstate(all="ignore")
def mean_of(x: Any, n: int) -> float:
    """The mean of the first `n` values, refined by the mean of the deviations from it."""
    values = np.asarray(x[:n])
    rough = _long_total(values)
    if abs(rough) <= _LARGEST:
        return float(rough / n + _long_total(_deviations(values, rough / n)) / n)
    rough = _long_total(values / n)  # the sum does not fit a double, so divide each term first
    excess = _long_total(_deviations(values, rough) / n)
    return float(rough + excess if abs(rough) <= _LARGEST else rough)


@np.errstate(all="ignore")
def covariance_of(x: Any, x_mean: float, y: Any, y_mean: float, n: int, root: bool) -> float:
    """The covariance of the first `n` pairs about the given means, or its square root."""
    moment = _long_total(_deviations(x[:n], x_mean) * _deviations(y[:n], y_mean)) / (n - 1)
    return float(np.sqrt(moment) if root else moment)


def _deviations(values: Any, centre: Any) -> Any:
    return np.asarray(values, np.longdouble) - centre


@np.errstate(all="ignore")
def unrefined_moments(first: FloatArray, second: FloatArray) -> tuple[float, float, bool]:
    """The covariance and correlation of two vectors about unrefined means, and if an sd is zero."""
    n = len(first)
    x, y = (_deviations(values, _long_total(values) / n) for values in (first, second))
    covariance, x_variance, y_variance = (_long_total(p) / (n - 1) for p in (x * y, x * x, y * y))
    scale = np.sqrt(x_variance) * np.sqrt(y_variance)
    return float(covariance), float(covariance / scale), bool(scale == 0)


@np.errstate(all="ignore")
def running_totals(values: FloatArray) -> FloatArray:
    """The sum so far at each value."""
    return (np.cumsum(values, dtype=np.longdouble) + 0).astype(np.float64)


@np.errstate(all="ignore")
def square_roots(values: FloatArray) -> FloatArray:
    """Each root, rounded to a long double and then to a double."""
    return np.asarray(np.sqrt(values, dtype=np.longdouble) + 0, np.float64)


@np.errstate(all="ignore")
def residual_products(
    design: FloatArray, response: FloatArray, coefficients: FloatArray
) -> FloatArray:
    """``design.T @ (response - design @ coefficients)`` for vectors, rounded only at the end."""
    precise = design.astype(np.longdouble)
    return np.asarray(precise.T @ (response - precise @ coefficients), np.float64)
