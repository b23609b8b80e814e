# cython: language_level=3, boundscheck=False, wraparound=False, infer_types=True
# mypy: disable-error-code="index, name-defined, type-arg, valid-type"
"""Ranks, and partial sorting."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np

if cython.compiled:
    from cython.cimports.pyboot.core.buffers import doubles_of, integers_of
else:
    from pyboot.core.buffers import doubles_of, integers_of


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
