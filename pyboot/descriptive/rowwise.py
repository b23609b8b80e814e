"""R's summaries of every row of a matrix of doubles at once, for blocks of replicates."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyboot.core.extended import IN_SOFTWARE
from pyboot.core.types import FloatArray
from pyboot.descriptive import sums_kernel
from pyboot.descriptive.sorting_kernel import select

_TILE_CELLS = 2**15  # resampled values held at once: few enough to stay in the processor's cache


def row_sums(rows: FloatArray) -> FloatArray:
    """R's ``sum`` of each row."""
    sums: FloatArray = sums_kernel.row_totals(rows)
    return sums


def row_plain_means(rows: FloatArray) -> FloatArray:
    """Each row's sum over its length: R's ``rowMeans``, and its ``mean`` of logicals."""
    means: FloatArray = sums_kernel.row_totals(rows, rows.shape[1])
    return means


def row_means(rows: FloatArray) -> FloatArray:
    """R's ``mean`` of each row."""
    means: FloatArray = sums_kernel.row_means(rows)
    return means


def row_variances(rows: FloatArray) -> FloatArray:
    """R's ``var`` of each row."""
    if rows.shape[1] < 2:
        return np.full(len(rows), np.nan)
    variances: FloatArray = sums_kernel.row_covariances(rows, rows)
    return variances


def row_sds(rows: FloatArray) -> FloatArray:
    """R's ``sd`` of each row."""
    return np.sqrt(row_variances(rows))


def row_medians(rows: FloatArray) -> FloatArray:
    """R's ``median`` of each row."""
    n = rows.shape[1]
    if n == 0:
        return np.full(len(rows), np.nan)
    ordered = np.sort(rows, axis=1)
    middle = ordered[:, n // 2] if n % 2 else row_means(ordered[:, n // 2 - 1 : n // 2 + 1])
    return np.where(np.isnan(ordered[:, -1]), np.nan, middle)


def trimmed_rows(rows: FloatArray, trim: float) -> FloatArray:
    """Each row without the share `trim`, below a half, at each end; NaN if it holds a NaN."""
    n = rows.shape[1]
    cut = math.floor(n * trim)
    rows = np.array(rows, order="C")
    missing = np.isnan(rows).any(axis=1)
    rows[missing] = np.nan
    for row in np.flatnonzero(~missing):
        select(rows[row], 0, cut)
        if n - 1 - cut > cut:
            select(rows[row], cut + 1, n - 1 - cut)
    return rows[:, cut : n - cut]


def of_resamples(
    of_rows: Callable[[FloatArray], FloatArray], x: NDArray[Any], indices: NDArray[Any]
) -> FloatArray:
    """``of_rows(x[indices])`` for a vector `x`, without ever holding all of ``x[indices]``."""
    x = np.ascontiguousarray(x, dtype=np.float64)
    if indices.dtype not in (np.uint16, np.int32):
        indices = indices.astype(np.int64, copy=False)
    if of_rows is row_means and not IN_SOFTWARE:
        means: FloatArray = sums_kernel.resample_means(x, indices)
        return means
    height = max(1, _TILE_CELLS // max(1, indices.shape[1]))
    result = np.empty(len(indices))
    for start in range(0, len(indices), height):
        result[start : start + height] = of_rows(x.take(indices[start : start + height]))
    return result
