# cython: language_level=3, boundscheck=False, wraparound=False, infer_types=True
# mypy: disable-error-code="index, name-defined, type-arg, valid-type"
"""What depends on the order of values: ranks, Kendall's concordance, and partial sorting."""

from __future__ import annotations

import math
from typing import Any

import cython
import numpy as np

from pyboot.core.types import FloatArray

if cython.compiled:
    from cython.cimports.pyboot.core.buffers import doubles_of, integers_of
else:
    from pyboot.core.buffers import doubles_of, integers_of

_MOST_PAIRED = 200  # beyond this length, sorting beats comparing every pair


def rank_with_ties(values: Any) -> tuple[Any, Any, bool]:
    """Mean ranks from 1, NaN for NaN, and for each value the size of the tie that it belongs to.

    The flag says that some values differ by so little that they may agree to 15 digits.
    """
    values = np.ascontiguousarray(values, np.float64)
    n: cython.Py_ssize_t = len(values)
    ordering, ranks, sizes = values.argsort().astype(np.int64, copy=False), np.empty(n), np.empty(n)
    order, x = integers_of(ordering), doubles_of(values)
    rank, size = doubles_of(ranks), doubles_of(sizes)
    is_close: cython.bint = False
    start: cython.Py_ssize_t = 0
    for stop in range(1, n + 1):
        tied: float = float(x[order[start]])
        if stop < n:
            following: float = float(x[order[stop]])
            if following == tied:
                continue
            is_close = is_close or following - tied < 1e-13 * abs(tied)
        for k in range(start, stop):
            rank[order[k]] = (start + stop + 1) / 2.0 if tied == tied else tied
            size[order[k]] = stop - start
        start = stop
    return ranks, sizes, is_close


def average_ranks(values: FloatArray) -> FloatArray:
    """Ranks from 1 of a vector; ties share their mean rank, and NaN stays NaN."""
    ranks: FloatArray = rank_with_ties(values)[0]
    return ranks


def ranks_among(ordered: FloatArray, values: FloatArray) -> FloatArray:
    """The mean rank of each value in a sorted vector. One that is not there falls between two."""
    return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right") + 1) / 2


def concordance(x: FloatArray, y: FloatArray) -> float:
    """Concordant minus discordant pairs of two vectors of ranks, each pair counted both ways."""
    if math.isnan(x @ y):
        return math.nan
    if len(x) <= _MOST_PAIRED:
        return float(np.vdot(np.sign(x[:, None] - x), np.sign(y[:, None] - y)))
    from scipy.stats import kendalltau

    scale = math.sqrt(_untied_pairs(x)) * math.sqrt(_untied_pairs(y))
    return float(np.rint(kendalltau(x, y).statistic * scale)) if scale else 0.0


def _untied_pairs(x: FloatArray) -> float:
    """The number of ordered pairs whose values differ: the concordance of `x` with itself."""
    ordered = np.sort(x)
    return 2.0 * float(ordered.searchsorted(ordered).sum())


def select(
    x: cython.double[::1],
    low: cython.Py_ssize_t,
    rank: cython.Py_ssize_t,
) -> None:
    """Rearrange ``x[low:]``, which holds no NaN, so that ``x[rank]`` is in its sorted place.

    The other values end in R's order, on which the last bit of their sum depends.
    Hoare (1961), Algorithm 65: Find. Communications of the ACM 4, 321-322.
    """
    high: cython.Py_ssize_t = len(x) - 1
    while low < high:
        pivot: cython.double = x[rank]
        up: cython.Py_ssize_t = low
        down: cython.Py_ssize_t = high
        while up <= down:
            while x[up] < pivot:
                up += 1
            while pivot < x[down]:
                down -= 1
            if up <= down:
                x[up], x[down] = x[down], x[up]
                up += 1
                down -= 1
        if down < rank:
            low = up
        if rank < up:
            high = down
