# cython: boundscheck=False, wraparound=False
"""Small vectors and matrices for the searches, with every sum taken in order, as R takes it.

Vectors are lists. Matrices lie by rows in a *table*, a ``bytearray`` of doubles: an array with a
memoryview takes over a microsecond to make, as long as several steps of a search.
"""

import cython


def new_table(length: cython.Py_ssize_t) -> bytearray:
    """Room for `length` doubles, all zero."""
    return bytearray(8 * length)


def cells_of(table: bytearray, first: cython.Py_ssize_t) -> cython.p_double:
    """The doubles of a table from position `first` on, for as long as the table lives."""
    if cython.compiled:
        start: cython.p_char = table
        return cython.cast(cython.p_double, start) + first
    else:
        return memoryview(table).cast("d")[first:]


def along(origin: list[float], direction: list[float], step: cython.double) -> list[float]:
    """The point origin + step * direction."""
    axis: cython.Py_ssize_t
    base: cython.double
    change: cython.double
    point = origin[:]
    for axis in range(len(origin)):
        base, change = origin[axis], direction[axis]
        point[axis] = base + step * change
    return point


def dot(x: list[float], y: list[float]) -> cython.double:
    """An inner product in order, which BLAS and Python's `sum` do not promise."""
    axis: cython.Py_ssize_t
    left: cython.double
    right: cython.double
    total: cython.double = 0.0
    for axis in range(len(x)):
        left, right = x[axis], y[axis]
        total += left * right
    return total


def eliminate(
    system: cython.p_double, n: cython.Py_ssize_t, width: cython.Py_ssize_t
) -> cython.bint:
    """Solve n equations in place by Gauss-Jordan elimination, without pivoting.

    Each row of `width` cells holds n coefficients and then the right sides, which become the
    solutions. The pivots stay on the diagonal. Returns False if one of them is zero.
    """
    a: cython.Py_ssize_t
    b: cython.Py_ssize_t
    k: cython.Py_ssize_t
    for k in range(n):
        if system[k * width + k] == 0:
            return False
        for a in range(n):
            if a != k:
                factor: cython.double = system[a * width + k] / system[k * width + k]
                for b in range(k + 1, width):
                    system[a * width + b] -= factor * system[k * width + b]
    for k in range(n):
        for b in range(n, width):
            system[k * width + b] /= system[k * width + k]
    return True
