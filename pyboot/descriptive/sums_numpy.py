"""The sums of `sums_kernel` where it is not compiled: the same bits, from NumPy's long double."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyboot.core.types import FloatArray

_LARGEST = sys.float_info.max


@np.errstate(all="ignore")
def _long_totals(rows: NDArray[Any]) -> NDArray[np.longdouble]:
    """The sum of each row. `cumsum` adds from left to right, which `sum` does not."""
    if rows.shape[1] == 0:
        return np.zeros(len(rows), np.longdouble)
    running: NDArray[np.longdouble] = rows.cumsum(axis=1, dtype=np.longdouble)
    return running[:, -1] + 0  # a sum that starts at 0 is never -0


@np.errstate(all="ignore")
def row_means(rows: FloatArray) -> FloatArray:
    """The mean of each row, refined by the mean of the deviations from it."""
    n = rows.shape[1]
    totals = _long_totals(rows)
    rough = totals / n
    means: FloatArray = (rough + _long_totals(rows - rough[:, None]) / n).astype(np.float64)
    huge = ~(abs(totals) <= _LARGEST)
    if huge.any():
        rough = _long_totals(rows[huge] / n)
        excess = _long_totals((rows[huge] - rough[:, None]) / n)
        means[huge] = np.where(abs(rough) <= _LARGEST, rough + excess, rough)
    return means


@np.errstate(all="ignore")
def row_totals(rows: FloatArray, divisor: float) -> FloatArray:
    """The sum of each row, divided before it is rounded to a double."""
    return (_long_totals(rows) / divisor).astype(np.float64)


@np.errstate(all="ignore")
def row_covariances(left: FloatArray, right: FloatArray, root: bool = False) -> FloatArray:
    """The covariance of each row of `left` with that row of `right`, or its square root."""
    moments = _long_totals(_deviations(left) * _deviations(right)) / (right.shape[1] - 1)
    return np.asarray(np.sqrt(moments) if root else moments, np.float64)


@np.errstate(all="ignore")
def all_covariances(left: FloatArray, right: FloatArray) -> FloatArray:
    """The covariance of every row of `left` with every row of `right`."""
    columns = _deviations(right)
    moments = [_long_totals(row * columns) / (right.shape[1] - 1) for row in _deviations(left)]
    return np.array(moments, np.float64).reshape(len(left), len(right))


def _deviations(rows: FloatArray) -> NDArray[Any]:
    return rows - row_means(rows).astype(np.longdouble)[:, None]


@np.errstate(all="ignore")
def total(values: FloatArray) -> float:
    """The sum of a vector; infinite as soon as it passes the largest double."""
    result = _long_totals(values[None])[0]
    return float(result if abs(result) <= _LARGEST else 2 * result)


def mean(values: FloatArray) -> float:
    """The refined mean of a vector."""
    return float(row_means(values[None])[0])


def variance(values: FloatArray) -> float:
    """The variance of a vector."""
    return float(row_covariances(values[None], values[None])[0])


def pair_moments(first: FloatArray, second: FloatArray) -> tuple[float, float, float]:
    """The covariance of two vectors, and the sd of each."""
    both = np.array([first, second])
    x_sd, y_sd = row_covariances(both, both, root=True).tolist()
    return float(row_covariances(both[:1], both[1:])[0]), x_sd, y_sd


@np.errstate(all="ignore")
def unrefined_moments(pair: FloatArray) -> tuple[float, float, bool]:
    """The covariance and correlation of two rows about unrefined means, and if an sd is zero."""
    n = pair.shape[1]
    deviations = pair - (_long_totals(pair) / n)[:, None]
    moments = _long_totals(deviations[[0, 0, 1]] * deviations[[1, 0, 1]]) / (n - 1)
    scale = np.sqrt(moments[1]) * np.sqrt(moments[2])
    return float(moments[0]), float(moments[0] / scale), bool(scale == 0)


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
