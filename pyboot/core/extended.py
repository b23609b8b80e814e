"""R's long double in software, for uncompiled kernels. Compiled ones get extended.pxd.

R on x86-64 keeps its sums in the x87 format, whose mantissa has 64 bits. Windows and Apple silicon
offer 53, and Linux on Arm 113, so there we round each result to 64 bits ourselves, ties to even.
Sums, products and quotients of doubles come nowhere near the ends of the x87's range, so exponents
need no bounds. Zero has no sign, which no sum that starts at 0 would show.
"""

from __future__ import annotations

import math
import os
import sys

import numpy as np

# mantissa * 2**exponent. An infinity or NaN is held as a float in place of the mantissa.
Extended = tuple[int, int]
_NOT_FINITE = 1 << 20  # as an exponent


def _hardware_rounds_to_64_bits() -> bool:
    one = np.longdouble(1)
    return bool(one + 2.0**-63 != one and one + 2.0**-64 == one)


# Tests set the variable, to take the software's path on x86-64 too.
IN_SOFTWARE = os.environ.get("PYBOOT_SOFTWARE_SUMS") == "1" or not _hardware_rounds_to_64_bits()


def widen(x: float) -> Extended:
    """A double, exactly."""
    if not math.isfinite(x):
        return float(x), _NOT_FINITE  # type: ignore[return-value]
    fraction, exponent = math.frexp(x)
    return int(fraction * 2.0**53), exponent - 53


def narrow(a: Extended) -> float:
    """The nearest double. Python rounds both of these conversions correctly."""
    mantissa, exponent = a
    if exponent == _NOT_FINITE:
        return mantissa
    try:
        return float(mantissa << exponent) if exponent >= 0 else mantissa / (1 << -exponent)
    except OverflowError:
        return math.copysign(math.inf, mantissa)


def leading_power(x: float) -> float:
    """The greatest power of two within the size of a normal double; 0 for 0."""
    return math.ulp(x) * 2.0**52 if x else 0.0


def is_positive(a: Extended) -> bool:
    return a[0] > 0


def fits_double(a: Extended) -> bool:
    """Is it a number no larger than the largest double?"""
    beyond = subtract((abs(a[0]), a[1]), widen(sys.float_info.max))
    return beyond[0] <= 0


def add(a: Extended, b: Extended) -> Extended:
    if a[1] < b[1]:
        a, b = b, a
    if a[1] == _NOT_FINITE:
        return widen(_stand_in(a) + _stand_in(b))
    return _rounded((a[0] << (a[1] - b[1])) + b[0], b[1])


accumulate = add  # compiled, it is quicker for a total and a smaller term


def subtract(a: Extended, b: Extended) -> Extended:
    return add(a, (-b[0], b[1]))


def multiply(a: Extended, b: Extended) -> Extended:
    if _NOT_FINITE in (a[1], b[1]):
        return widen(_stand_in(a) * _stand_in(b))
    return _rounded(a[0] * b[0], a[1] + b[1])


def divide(a: Extended, b: Extended) -> Extended:
    if _NOT_FINITE in (a[1], b[1]) or b[0] == 0:
        with np.errstate(all="ignore"):
            return widen(np.divide(_stand_in(a), _stand_in(b)))
    quotient, rest = divmod(a[0] << 140, b[0])
    return _rounded(2 * quotient + (rest != 0), a[1] - b[1] - 141)  # the last bit breaks ties


def square_root(a: Extended) -> Extended:
    if a[1] == _NOT_FINITE or a[0] < 0:
        return widen(a[0] if a[0] > 0 else math.nan)
    shift = 140 + a[1] % 2
    square = a[0] << shift
    root = math.isqrt(square)
    return _rounded(2 * root + (root * root != square), (a[1] - shift) // 2 - 1)


def _stand_in(a: Extended) -> float:
    """Beside an infinity or NaN, only the sign of a number matters."""
    return a[0] if a[1] == _NOT_FINITE else float((a[0] > 0) - (a[0] < 0))


def _rounded(mantissa: int, exponent: int) -> Extended:
    excess = mantissa.bit_length() - 64
    if excess <= 0:
        return mantissa, exponent if mantissa else 0
    is_odd = mantissa >> excess & 1
    return (mantissa + (1 << excess - 1) - 1 + is_odd) >> excess, exponent + excess
