# cython: language_level=3, cdivision=True, infer_types=True, boundscheck=False, wraparound=False
# mypy: disable-error-code="index,operator,assignment,call-overload,untyped-decorator,valid-type"
"""Sums as R forms them: from left to right, in the processor's long double.

A mean is refined by the mean of the deviations from it: the corrected two-pass method of Chan,
Golub and LeVeque (1983), The American Statistician 37, 242-247. Callers check the shapes.

All of this is built on three operations: `total_of`, `mean_of` and `covariance_of`. They come from
`software_sums_kernel` where the processor's long double is not R's, and else from `sums_numpy` if
this file is not compiled, since Python has no long double.
"""

from __future__ import annotations

from typing import Any

import cython
import numpy as np
from numpy import empty

from pyboot.core.extended import IN_SOFTWARE
from pyboot.descriptive import software_sums_kernel, sums_numpy

_ARITHMETIC: Any = software_sums_kernel if IN_SOFTWARE else sums_numpy

if cython.compiled:
    from cython.cimports.libc.float import DBL_MAX, LDBL_EPSILON
    from cython.cimports.libc.math import NAN, fabs, isnan, sqrtl
    from cython.cimports.pyboot.core.buffers import doubles_of
    from cython.cimports.pyboot.descriptive.software_sums_kernel import (
        covariance_of,
        mean_of,
        total_of,
    )
else:
    from pyboot.descriptive.software_sums_kernel import doubles_of

    if IN_SOFTWARE:
        from pyboot.descriptive.software_sums_kernel import covariance_of, mean_of, total_of
    else:
        from pyboot.descriptive.sums_numpy import covariance_of, mean_of, total_of

_IN_HARDWARE = cython.declare(cython.bint, cython.compiled and not IN_SOFTWARE)
_DOUBLE = cython.declare(object, np.dtype(np.float64))
_contiguous: Any = cython.declare(object, np.ascontiguousarray)
# On longer vectors, `_mean_if_certain` can seldom prove its result.
_LONGEST_IN_ONE_PASS = cython.declare(cython.Py_ssize_t, 600)
Position = cython.fused_type(cython.ushort, cython.int, cython.longlong)

# These are seldom in a loop, so NumPy is quick enough.
residual_products = _ARITHMETIC.residual_products
running_totals = _ARITHMETIC.running_totals
square_roots = _ARITHMETIC.square_roots
unrefined_moments = _ARITHMETIC.unrefined_moments


def total(values: Any) -> Any:
    """The sum of a vector, as a float; infinite as soon as it passes the largest double."""
    values = _as_doubles(values)
    return _rounded_total(doubles_of(values), values.size, 1, True)


def mean(values: Any) -> Any:
    """The refined mean of a vector, as a float."""
    values = _as_doubles(values)
    x: cython.p_double = doubles_of(values)
    if _IN_HARDWARE:
        result: cython.double = _mean_if_certain(x, len(values))
        if not isnan(result):
            return result
    return _mean(x, len(values))


def variance(values: Any) -> Any:
    """The variance of a vector of two or more values, as a float."""
    values = _as_doubles(values)
    x: cython.p_double = doubles_of(values)
    n: cython.Py_ssize_t = values.size
    centre: cython.double = _mean(x, n)
    return _covariance(x, centre, x, centre, n, False)


def pair_moments(first: Any, second: Any) -> Any:
    """The covariance of two vectors of equal length, at least two, and the sd of each."""
    first, second = _as_doubles(first), _as_doubles(second)
    x, y = doubles_of(first), doubles_of(second)
    n: cython.Py_ssize_t = min(first.size, second.size)
    x_mean, y_mean = _mean(x, n), _mean(y, n)
    return (
        _covariance(x, x_mean, y, y_mean, n, False),
        _covariance(x, x_mean, x, x_mean, n, True),
        _covariance(y, y_mean, y, y_mean, n, True),
    )


def row_totals(rows: Any, divisor: cython.double = 1) -> Any:
    """The sum of each row of a matrix, divided before it is rounded to a double."""
    rows = _as_doubles(rows)
    n: cython.Py_ssize_t = rows.shape[1]
    result = empty(len(rows))
    x, out = doubles_of(rows), doubles_of(result)
    for row in range(len(rows)):
        out[row] = _rounded_total(_row(x, row, n), n, divisor, False)
    return result


def row_means(rows: Any) -> Any:
    """The refined mean of each row of a matrix."""
    rows = _as_doubles(rows)
    count: cython.Py_ssize_t = rows.shape[0]
    n: cython.Py_ssize_t = rows.shape[1]
    result = empty(count)
    x: cython.p_double = doubles_of(rows)
    out: cython.p_double = doubles_of(result)
    row: cython.Py_ssize_t = 0
    if not _IN_HARDWARE:
        for row in range(count):
            out[row] = _mean(_row(x, row, n), n)
        return result
    is_long: cython.bint = n > _LONGEST_IN_ONE_PASS
    misses: cython.Py_ssize_t = 0
    while row < count:
        # One pass pays unless it fails on over a quarter of the rows. Two take three rows at once.
        if (is_long or misses > 2 + row // 4) and row + 3 <= count:
            _three_means(x + row * n, n, out + row)
            row, misses = row + 3, misses + 1
            continue
        out[row] = _mean_if_certain(x + row * n, n)
        if isnan(out[row]):
            out[row], misses = _mean(x + row * n, n), misses + 1
        row += 1
    return result


def resample_means(values: Any, indices: cython.const[Position][:, :]) -> Any:
    """``row_means(values[indices])``. The values are fetched while the additions are waited for."""
    if not _IN_HARDWARE:
        return row_means(values[np.asarray(indices)])
    values = _as_doubles(values)
    size: cython.size_t = values.size
    count, n = indices.shape[0], indices.shape[1]
    result, three_rows = empty(count + 2), empty(3 * n)
    x, out, held = doubles_of(values), doubles_of(result), doubles_of(three_rows)
    for row in range(0, count, 3):
        second_row, third_row = min(row + 1, count - 1), min(row + 2, count - 1)
        first: cython.longdouble = 0
        second: cython.longdouble = 0
        third: cython.longdouble = 0
        for k in range(n):
            a: cython.size_t = indices[row, k]
            b: cython.size_t = indices[second_row, k]
            c: cython.size_t = indices[third_row, k]
            if a >= size or b >= size or c >= size:
                raise IndexError("A resample points outside the data.")
            first, second, third = first + x[a], second + x[b], third + x[c]
            held[k], held[n + k], held[2 * n + k] = x[a], x[b], x[c]
        _refine_three(held, n, first, second, third, out + row)
    return result[:count]


def row_covariances(left: Any, right: Any, root: cython.bint = False) -> Any:
    """The covariance of each row of `left` with that row of `right`, or its square root."""
    left, left_means, right, right_means = _with_means(left, right)
    n: cython.Py_ssize_t = right.shape[1]
    result = empty(len(right))
    x, y, out = doubles_of(left), doubles_of(right), doubles_of(result)
    x_means, y_means = doubles_of(left_means), doubles_of(right_means)
    for i in range(len(right)):
        out[i] = _covariance(_row(x, i, n), x_means[i], _row(y, i, n), y_means[i], n, root)
    return result


def all_covariances(left: Any, right: Any) -> Any:
    """The covariance of every row of `left` with every row of `right`."""
    left, left_means, right, right_means = _with_means(left, right)
    width: cython.Py_ssize_t = len(right)
    n: cython.Py_ssize_t = right.shape[1]
    result = empty((len(left), width))
    x, y, out = doubles_of(left), doubles_of(right), doubles_of(result)
    x_means, y_means = doubles_of(left_means), doubles_of(right_means)
    for i in range(len(left)):
        for j in range(width):
            if left is right and j < i:
                out[i * width + j] = out[j * width + i]
            else:
                first, second = _row(x, i, n), _row(y, j, n)
                out[i * width + j] = _covariance(first, x_means[i], second, y_means[j], n, False)
    return result


@cython.cfunc
def _with_means(left: Any, right: Any) -> Any:
    """Each matrix, ready for `doubles_of`, and the means of its rows."""
    rows = _as_doubles(left)
    means = row_means(rows)
    if left is right:
        return rows, means, rows, means
    return rows, means, _as_doubles(right), row_means(right)


@cython.cfunc
def _as_doubles(values: Any) -> Any:
    """A C-contiguous array of doubles."""
    return _contiguous(values, _DOUBLE)


@cython.cfunc
@cython.exceptval(check=False)
def _row(x: cython.p_double, row: cython.Py_ssize_t, n: cython.Py_ssize_t) -> cython.p_double:
    """The cells of a matrix with `n` columns, from the start of a row on."""
    if cython.compiled:
        return x + row * n
    else:  # so that Cython leaves this line out
        return x[row * n :]


@cython.cfunc
@cython.exceptval(check=False)
def _rounded_total(
    x: cython.p_double, n: cython.Py_ssize_t, divisor: cython.double, is_strict: cython.bint
) -> cython.double:
    """If `is_strict`, a sum just past the largest double is infinite, and not rounded down."""
    if not _IN_HARDWARE:
        return total_of(x, n, divisor, is_strict)
    result: cython.longdouble = _total(x, n) if divisor == 1 else _total(x, n) / divisor
    if is_strict and not -DBL_MAX <= result <= DBL_MAX:
        result *= 2
    return cython.cast(cython.double, result)


@cython.cfunc
@cython.exceptval(check=False)
def _total(x: cython.p_double, n: cython.Py_ssize_t) -> cython.longdouble:
    result: cython.longdouble = 0
    for k in range(n):
        result += x[k]
    return result


@cython.cfunc
@cython.exceptval(check=False)
def _mean(x: cython.p_double, n: cython.Py_ssize_t) -> cython.double:
    if not _IN_HARDWARE:
        return mean_of(x, n)
    rough: cython.longdouble = _total(x, n)
    if not -DBL_MAX <= rough <= DBL_MAX:
        return _mean_of_huge(x, n)
    rough /= n
    excess: cython.longdouble = 0
    for k in range(n):
        excess += x[k] - rough
    return cython.cast(cython.double, rough + excess / n)


@cython.cfunc
@cython.exceptval(check=False)
def _mean_if_certain(x: cython.p_double, n: cython.Py_ssize_t) -> cython.double:
    """`_mean` from one pass where that provably gives its bits, and otherwise NaN.

    Four interleaved sums need not wait for each other. In units of the rounding error times the
    mean size, their mean is within n/4 + 6 of the exact one, and `_mean` within 3n/4 + 4 before
    its last rounding (by the bound for recursive sums in Higham (1993), SIAM J. Sci. Comput. 14).
    If all that lies so near rounds to one double, that double is the result: for 150 positive
    values, nine times in ten.
    """
    if n > _LONGEST_IN_ONE_PASS:
        return NAN
    a: cython.longdouble = _total(x, n % 4)
    b: cython.longdouble = 0
    c: cython.longdouble = 0
    d: cython.longdouble = 0
    size: cython.double = 0
    k: cython.Py_ssize_t
    for k in range(n % 4):
        size += fabs(x[k])
    for k in range(n % 4, n, 4):
        a, b, c, d = a + x[k], b + x[k + 1], c + x[k + 2], d + x[k + 3]
        size += (fabs(x[k]) + fabs(x[k + 1])) + (fabs(x[k + 2]) + fabs(x[k + 3]))
    rough: cython.longdouble = ((a + b) + (c + d)) / n
    doubt: cython.longdouble = LDBL_EPSILON / 2 * size * (n + 16) / n
    least: cython.double = cython.cast(cython.double, rough - doubt)
    most: cython.double = cython.cast(cython.double, rough + doubt)
    return most if least == most != 0 and size < DBL_MAX / 2 else NAN


@cython.cfunc
@cython.exceptval(check=False)
def _mean_of_huge(x: cython.p_double, n: cython.Py_ssize_t) -> cython.double:
    """The sum does not fit a double, so divide each term first."""
    rough: cython.longdouble = 0
    for k in range(n):
        rough += x[k] / n
    excess: cython.longdouble = 0
    if -DBL_MAX <= rough <= DBL_MAX:
        for k in range(n):
            excess += (x[k] - rough) / n
    return cython.cast(cython.double, rough + excess)


@cython.cfunc
@cython.exceptval(check=False)
def _three_means(x: cython.p_double, n: cython.Py_ssize_t, out: cython.p_double) -> cython.void:
    """`_mean` of three adjacent rows at once, since each addition must wait for its row's last."""
    first: cython.longdouble = 0
    second: cython.longdouble = 0
    third: cython.longdouble = 0
    for k in range(n):
        first, second, third = first + x[k], second + x[n + k], third + x[2 * n + k]
    _refine_three(x, n, first, second, third, out)


@cython.cfunc
@cython.exceptval(check=False)
def _refine_three(
    x: cython.p_double,
    n: cython.Py_ssize_t,
    x_total: cython.longdouble,
    y_total: cython.longdouble,
    z_total: cython.longdouble,
    out: cython.p_double,
) -> cython.void:
    """The means of three adjacent rows, from their sums."""
    y, z = x + n, x + 2 * n
    if not abs(x_total) + abs(y_total) + abs(z_total) <= DBL_MAX / 2:
        out[0], out[1], out[2] = _mean(x, n), _mean(y, n), _mean(z, n)
        return
    x_rough, y_rough, z_rough = x_total / n, y_total / n, z_total / n
    x_excess: cython.longdouble = 0
    y_excess: cython.longdouble = 0
    z_excess: cython.longdouble = 0
    for k in range(n):
        x_excess += x[k] - x_rough
        y_excess += y[k] - y_rough
        z_excess += z[k] - z_rough
    out[0] = cython.cast(cython.double, x_rough + x_excess / n)
    out[1] = cython.cast(cython.double, y_rough + y_excess / n)
    out[2] = cython.cast(cython.double, z_rough + z_excess / n)


@cython.cfunc
@cython.exceptval(check=False)
def _covariance(
    x: cython.p_double,
    x_mean: cython.double,
    y: cython.p_double,
    y_mean: cython.double,
    n: cython.Py_ssize_t,
    root: cython.bint,
) -> cython.double:
    """The covariance about the given means, or its square root."""
    if not _IN_HARDWARE:
        return covariance_of(x, x_mean, y, y_mean, n, root)
    x_centre: cython.longdouble = x_mean
    y_centre: cython.longdouble = y_mean
    result: cython.longdouble = 0
    for k in range(n):
        result += (x[k] - x_centre) * (y[k] - y_centre)
    return cython.cast(cython.double, sqrtl(result / (n - 1)) if root else result / (n - 1))
