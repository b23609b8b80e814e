# cython: language_level=3, cdivision=True, infer_types=True, boundscheck=False, wraparound=False
# cython: annotation_typing=False
# mypy: no-warn-return-any
"""The arithmetic of `sums_kernel` where the processor lacks R's long double, with the same bits.

The C types are in the .pxd file. A vector is given as the first `n` cells of `x`.
"""

from __future__ import annotations

from typing import Any

import cython
import numpy as np
from numpy import ascontiguousarray, empty

from pyboot.core.types import FloatArray

if not cython.compiled:
    from math import fabs
    from math import nan as NAN

    from pyboot.core.extended import (
        Extended,
        accumulate,
        add,
        divide,
        fits_double,
        is_positive,
        leading_power,
        multiply,
        narrow,
        square_root,
        subtract,
        widen,
    )

    def doubles_of(array: Any) -> Any:
        """As Python's floats, which are quicker than NumPy's and overflow silently."""
        return memoryview(array.reshape(-1))


_DOUBLE = np.dtype(np.float64)
ZERO = widen(0)
LAST_PLACE = 2.0**-63  # of a long double, as a share of its first


def total_of(x: Any, n: int, divisor: float, is_strict: bool) -> float:
    """The sum, divided before it is rounded to a double."""
    result = _total(x, n) if divisor == 1 else divide(_total(x, n), widen(divisor))
    return narrow(add(result, result) if is_strict and not fits_double(result) else result)


def mean_of(x: Any, n: int) -> float:
    """The mean, refined by the mean of the deviations from it."""
    size = _size(x, n)
    rough = _excess(x, n, ZERO, size)
    if not fits_double(rough):
        return _mean_of_huge(x, n)
    rough = divide(rough, widen(n))
    return narrow(add(rough, divide(_excess(x, n, rough, size), widen(n))))


def covariance_of(x: Any, x_mean: float, y: Any, y_mean: float, n: int, root: bool) -> float:
    """The covariance about the given means, or its square root."""
    moment = _covariance(x, widen(x_mean), y, widen(y_mean), n)
    return narrow(square_root(moment) if root else moment)


def unrefined_moments(first: Any, second: Any) -> tuple[float, float, bool]:
    """The covariance and correlation of two vectors about unrefined means, and if an sd is zero."""
    first, second = ascontiguousarray(first, _DOUBLE), ascontiguousarray(second, _DOUBLE)
    x, y, n = doubles_of(first), doubles_of(second), min(len(first), len(second))
    x_mean, y_mean = divide(_total(x, n), widen(n)), divide(_total(y, n), widen(n))
    covariance = _covariance(x, x_mean, y, y_mean, n)
    scale = multiply(
        square_root(_covariance(x, x_mean, x, x_mean, n)),
        square_root(_covariance(y, y_mean, y, y_mean, n)),
    )
    is_flat = fits_double(scale) and not is_positive(scale)
    return narrow(covariance), narrow(divide(covariance, scale)), is_flat


def running_totals(values: Any) -> FloatArray:
    """The sum so far at each value."""
    result = np.array(values, _DOUBLE)
    x, so_far = doubles_of(result), ZERO
    for k in range(len(result)):
        so_far = add(so_far, widen(x[k]))
        x[k] = narrow(so_far)
    return result


def square_roots(values: Any) -> FloatArray:
    """Each root, rounded to a long double and then to a double."""
    result = np.array(values, _DOUBLE)
    x = doubles_of(result)
    for k in range(len(result)):
        x[k] = narrow(square_root(widen(x[k])))
    return result


def residual_products(design: Any, response: Any, coefficients: Any) -> FloatArray:
    """``design.T @ (response - design @ coefficients)`` for vectors, rounded only at the end."""
    design, response = ascontiguousarray(design, _DOUBLE), ascontiguousarray(response, _DOUBLE)
    coefficients = ascontiguousarray(coefficients, _DOUBLE)
    x, y, b = doubles_of(design), doubles_of(response), doubles_of(coefficients)
    width = len(coefficients)
    if cython.compiled:
        room = empty(2 * width)  # for as many Extended, at two doubles each
        sums = cython.cast(cython.pointer[Extended], doubles_of(room))
    else:
        sums = [ZERO] * width
    for j in range(width):
        sums[j] = ZERO
    for i in range(len(response)):
        fitted = ZERO
        for j in range(width):
            fitted = add(fitted, multiply(widen(x[i * width + j]), widen(b[j])))
        residual = subtract(widen(y[i]), fitted)
        for j in range(width):
            sums[j] = add(sums[j], multiply(widen(x[i * width + j]), residual))
    return np.array([narrow(sums[j]) for j in range(width)])


def _total(x: Any, n: int) -> Extended:
    return _excess(x, n, ZERO, _size(x, n))


def _mean_of_huge(x: Any, n: int) -> float:
    """The sum does not fit a double, so divide each term first."""
    rough = excess = ZERO
    for k in range(n):
        rough = add(rough, widen(x[k] / n))
    if fits_double(rough):
        for k in range(n):
            excess = add(excess, divide(subtract(widen(x[k]), rough), widen(n)))
    return narrow(add(rough, excess))


def _size(x: Any, n: int) -> float:
    size = 0.0
    for k in range(n):
        size += fabs(x[k])
    return size


def _excess(x: Any, n: int, centre: Extended, size: float) -> Extended:
    """The sum of the deviations from `centre`, which is 0 or their mean."""
    result = _excess_in_doubles(x, n, centre, size)
    if not fits_double(result):
        result = ZERO
        for k in range(n):
            result = accumulate(result, subtract(widen(x[k]), centre))
    return result


def _excess_in_doubles(x: Any, n: int, centre: Extended, size: float) -> Extended:
    """`_excess` several times as fast, or NaN if the values' bits span too many places.

    Each number is split into a coarse part, a multiple of `step`, and a fine part, a multiple of
    `finest`. Doubles add either kind exactly, and rounding to 64 bits changes the fine part alone.
    The split is that of Rump, Ogita and Oishi (2008), SIAM J. Sci. Comput. 31, 189-224.
    """
    if not 1e-200 < size < 1e280:
        return widen(NAN)
    step = leading_power(size) * 2.0**-49
    finest = step * 2.0**-43  # so a double holds fine parts of up to 1024 steps
    head = narrow(centre)
    tail = narrow(subtract(centre, widen(head)))
    coarse_centre = _nearest(head, step)
    fine_centre = head - coarse_centre
    if _nearest(fine_centre, finest) != fine_centre or _nearest(tail, finest) != tail:
        return widen(NAN)
    fine_centre += tail
    coarse_sum = fine_sum = 0.0
    for k in range(n):
        coarse = _nearest(x[k], step)
        fine = x[k] - coarse
        if _nearest(fine, finest) != fine:
            return widen(NAN)
        if head != 0:
            coarse -= coarse_centre
            fine = _rounded_fine(coarse, fine - fine_centre, finest)
        coarse_sum += coarse
        fine_sum = _rounded_fine(coarse_sum, fine_sum + fine, finest)
        if k & 63 == 63:  # keep the fine sum small
            carry = _nearest(fine_sum, step)
            coarse_sum, fine_sum = coarse_sum + carry, fine_sum - carry
    return add(widen(coarse_sum), widen(fine_sum))


def _rounded_fine(coarse: float, fine: float, finest: float) -> float:
    """The fine part of ``coarse + fine``, once that is rounded to 64 bits."""
    rough, power = coarse + fine, leading_power(coarse)
    if not power < fabs(rough) < 2 * power:  # seldom, so the processor need not wait for `fine`
        power = leading_power(rough)
        if power == fabs(rough) and (fine - (rough - coarse)) * (rough / finest) < 0:
            power /= 2  # the exact sum is just short of it
    return _nearest(fine, max(power * LAST_PLACE, finest))


def _nearest(x: float, unit: float) -> float:
    """The nearest multiple of a power of two, ties to even, for x of up to 2^51 units."""
    shift = 6755399441055744.0 * unit  # 1.5 * 2^52: beside it, a double's last place is one unit
    return (x + shift) - shift


def _covariance(x: Any, x_mean: Extended, y: Any, y_mean: Extended, n: int) -> Extended:
    result = ZERO
    for k in range(n):
        x_gap, y_gap = subtract(widen(x[k]), x_mean), subtract(widen(y[k]), y_mean)
        result = accumulate(result, multiply(x_gap, y_gap))
    return divide(result, widen(n - 1))
