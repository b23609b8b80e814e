"""The sums of `sums_kernel` where it is not compiled: the same bits, from NumPy's long double."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyboot.core.types import FloatArray

_LARGEST = sys.float_info.max


@np.errstate(all="ignore")
def row_totals(rows: NDArray[Any]) -> NDArray[np.longdouble]:
    """The sum of each row. `cumsum` adds from left to right, which `sum` does not."""
    if rows.shape[1] == 0:
        return np.zeros(len(rows), np.longdouble)
    running: NDArray[np.longdouble] = rows.cumsum(axis=1, dtype=np.longdouble)
    return running[:, -1] + 0  # a sum that starts at 0 is never -0


@np.errstate(all="ignore")
def row_means(rows: FloatArray) -> FloatArray:
    """The mean of each row, refined by the mean of the deviations from it."""
    n = rows.shape[1]
    totals = row_totals(rows)
    rough = totals / n
    means: FloatArray = (rough + row_totals(rows - rough[:, None]) / n).astype(np.float64)
    huge = ~(abs(totals) <= _LARGEST)
    if huge.any():
        rough = row_totals(rows[huge] / n)
        excess = row_totals((rows[huge] - rough[:, None]) / n)
        means[huge] = np.where(abs(rough) <= _LARGEST, rough + excess, rough)
    return means


@np.errstate(all="ignore")
def row_comoments(
    left: FloatArray, left_means: FloatArray, right: FloatArray, right_means: FloatArray
) -> NDArray[np.longdouble]:
    """Sums of products of deviations, row by row."""
    left_deviations = left - left_means.astype(np.longdouble)[:, None]
    return row_totals(left_deviations * (right - right_means.astype(np.longdouble)[:, None]))


@np.errstate(all="ignore")
def total(values: FloatArray) -> float:
    """The sum of a vector; infinite as soon as it passes the largest double."""
    result = row_totals(values[None])[0]
    return float(result if abs(result) <= _LARGEST else 2 * result)


def mean(values: FloatArray) -> float:
    """The refined mean of a vector."""
    return float(row_means(values[None])[0])


@np.errstate(all="ignore")
def variance(values: FloatArray) -> float:
    """The variance of a vector."""
    row = values[None]
    centre = row_means(row)
    return float(row_comoments(row, centre, row, centre)[0] / (len(values) - 1))


@np.errstate(all="ignore")
def pair_moments(first: FloatArray, second: FloatArray) -> tuple[float, float, float]:
    """The covariance of two vectors, and the sd of each."""
    left, right = np.array([first, first, second]), np.array([second, first, second])
    moments = row_comoments(left, row_means(left), right, row_means(right)) / (len(first) - 1)
    return float(moments[0]), float(np.sqrt(moments[1])), float(np.sqrt(moments[2]))
