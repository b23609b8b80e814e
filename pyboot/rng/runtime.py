"""What the kernels need from Python: a chance to be interrupted and, uncompiled, C's arithmetic.

The functions named after libm's call it through `math`, since NumPy's differ in the last bit. They
return NumPy scalars, which overflow and divide by zero as C's doubles do, where floats raise.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np


def allow_interrupt() -> None:
    """Do nothing, in Python: entering any Python function lets Ctrl-C and other threads in."""


def quietly(function: Callable[..., Any]) -> Callable[..., Any]:
    """Run `function` without NumPy's floating-point warnings."""

    def run(*arguments: Any) -> Any:
        with np.errstate(all="ignore"):
            return function(*arguments)

    return run


def _like_c(exact: Callable[..., float], total: Callable[..., float]) -> Callable[..., float]:
    def function(*arguments: float) -> float:
        try:
            return np.float64(exact(*arguments))
        except (OverflowError, ValueError):
            return total(*arguments)

    return function


exp = _like_c(math.exp, np.exp)
expm1 = _like_c(math.expm1, np.expm1)
floor = _like_c(math.floor, np.floor)
log = _like_c(math.log, np.log)
pow = _like_c(math.pow, np.power)
rint = _like_c(round, np.rint)
sqrt = _like_c(math.sqrt, np.sqrt)
trunc = _like_c(math.trunc, np.trunc)
