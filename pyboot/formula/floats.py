"""Infinite and undefined results, which R's arithmetic gives without a word."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import ParamSpec, TypeVar

import numpy as np

from pyboot.core.types import BoolArray, FloatArray

_Arguments = ParamSpec("_Arguments")
_Value = TypeVar("_Value")


def quiet_floats(function: Callable[_Arguments, _Value]) -> Callable[_Arguments, _Value]:
    """Turn NumPy's floating-point warnings off inside a function.

    NumPy's own decorator would add a foreign frame, which would be taken for the user's.
    """

    @functools.wraps(function)
    def quiet(*args: _Arguments.args, **kwargs: _Arguments.kwargs) -> _Value:
        with np.errstate(all="ignore"):
            return function(*args, **kwargs)

    return quiet


def is_usable(values: FloatArray) -> BoolArray:
    """Which values are finite, and small enough for the length of their column to be so too."""
    return np.abs(values) < 1e300


def all_usable(values: FloatArray) -> bool:
    """Whether every value is usable. A finite sum of squares settles it in one quick pass."""
    flat = values.ravel("K")
    return math.isfinite(np.vdot(flat, flat)) or bool(is_usable(values).all())
