"""C's maths library for uncompiled kernels; compiled, they get the real one through libm.pxd.

`math` has the same bits as C, but raises where C returns an infinity or NaN. NumPy has C's
special values, but other bits. Results are NumPy scalars, so that dividing by them cannot raise.
"""

from __future__ import annotations

import ctypes
import math
import sys
from collections.abc import Callable

import numpy as np

INFINITY: float = np.float64(math.inf)
NAN: float = np.float64(math.nan)


def _like_c(exact: Callable[..., float], special: Callable[..., float]) -> Callable[..., float]:
    def function(*arguments: float) -> float:
        try:
            return np.float64(exact(*arguments))
        except (ValueError, OverflowError):
            return special(*arguments)

    return function


atan = _like_c(math.atan, np.arctan)
exp = _like_c(math.exp, np.exp)
expm1 = _like_c(math.expm1, np.expm1)
log = _like_c(math.log, np.log)
log1p = _like_c(math.log1p, np.log1p)
pow = _like_c(math.pow, np.power)
tan = _like_c(math.tan, np.tan)
# These are exact, so NumPy's have C's bits.
ceil: Callable[..., float] = np.ceil
fabs: Callable[..., float] = np.fabs
floor: Callable[..., float] = np.floor
ldexp: Callable[..., float] = np.ldexp
rint: Callable[..., float] = np.rint
sqrt: Callable[..., float] = np.sqrt
# math.lgamma is Python's own, with other bits.
lgamma: Callable[[float], float] = ctypes.CFUNCTYPE(ctypes.c_double, ctypes.c_double)(
    ("lgamma", ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None))
)
isfinite, isinf, isnan = math.isfinite, math.isinf, math.isnan


def logb(x: float) -> float:
    """The binary exponent of a positive, finite number."""
    return math.frexp(x)[1] - 1
