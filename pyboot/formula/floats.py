"""Infinite and undefined results, which R's arithmetic gives without a word."""

from __future__ import annotations

import functools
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
    """Whether every value is usable; on short vectors, counting is quicker than ``.all()``."""
    return bool(np.count_nonzero(is_usable(values)) == values.size)
