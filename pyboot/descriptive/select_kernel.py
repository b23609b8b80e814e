# cython: language_level=3, boundscheck=False, wraparound=False
# mypy: disable-error-code="index, name-defined, type-arg, valid-type"
"""Partial sorting."""

from __future__ import annotations

import cython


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
