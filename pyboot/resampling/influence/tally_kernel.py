# cython: language_level=3, infer_types=True, boundscheck=False, wraparound=False
# mypy: disable-error-code="index,operator,assignment,valid-type"
"""Resample counts, written straight into the single-precision table that the regression uses."""

from __future__ import annotations

from typing import Any

import cython
import numpy as np

from pyboot.resampling.schemes.base import count_rows


def excess_counts(indices: Any, units: cython.Py_ssize_t) -> Any:
    """How much more often than once each unit is in each row of `indices`."""
    if not cython.compiled:
        return count_rows(indices, units).astype(np.float32) - 1
    result = np.full((len(indices), units), -1, np.float32)
    excess: cython.float[:, ::1] = result
    drawn: cython.const[cython.longlong][:, ::1] = np.ascontiguousarray(indices, np.longlong)
    for row in range(drawn.shape[0]):
        for k in range(drawn.shape[1]):
            unit: cython.longlong = drawn[row, k]
            if not 0 <= unit < units:
                raise IndexError("A resample points outside the data.")
            excess[row, unit] += 1
    return result
