"""Least-squares coefficients of a small problem, rounded as R rounds them.

On discrete data, some bootstrap replicates equal the estimate but for rounding, and BCa counts
those below it. So the last bit shows in the interval, and the BLAS must get R's operations: those
of the QR in Dongarra, Bunch, Moler and Stewart (1979), *LINPACK Users' Guide*, chapter 9.
"""

from __future__ import annotations

import math

import numpy as np

from pyboot.core.scipy_routines import blas
from pyboot.core.types import FloatArray

# Each pair of columns costs two calls from Python, and in larger problems ties are rare.
_MOST_COLUMNS, _MOST_CELLS = 8, 20_000


def is_narrow(rows: int, columns: int) -> bool:
    """Whether `narrow_coefficients` suits a matrix of this shape."""
    return 0 < columns <= _MOST_COLUMNS and columns < rows <= _MOST_CELLS // columns


def narrow_coefficients(x: FloatArray, y: FloatArray) -> FloatArray:
    """Regress the vector `y` on the independent columns of `x`."""
    rows, count = x.shape
    columns = np.empty((count + 1, rows))  # contiguous, so that the BLAS works in place
    columns[:count], columns[count] = x.T, y

    # Reflect each column onto its axis, and the later ones and the response with it.
    diagonal = []
    for k in range(count):
        normal = columns[k, k:]
        length = math.copysign(blas.dnrm2(normal), normal.item(0) or 1)
        blas.dscal(1 / length, normal)
        normal[0] = lead = normal.item(0) + 1
        for later in range(k + 1, count + 1):
            column = columns[later, k:]
            blas.daxpy(normal, column, rows - k, -blas.ddot(normal, column) / lead)
        diagonal.append(-length)

    # Substitute back, a column at a time.
    solved = columns[count, :count].copy()
    for k in reversed(range(count)):
        solved[k] = coefficient = solved.item(k) / diagonal[k]
        if k:
            blas.daxpy(columns[k], solved, k, -coefficient)
    return solved
