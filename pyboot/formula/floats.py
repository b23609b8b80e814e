"""Which numbers a model can be fitted to."""

from __future__ import annotations

import math

import numpy as np

from pyboot.core.types import BoolArray, FloatArray


def is_usable(values: FloatArray) -> BoolArray:
    """Which values are finite, and small enough for the length of their column to be so too."""
    return np.abs(values) < 1e300


def all_usable(values: FloatArray) -> bool:
    """Whether every value is usable. A finite sum of squares settles it in one quick pass."""
    flat = values.ravel("K")
    return math.isfinite(np.vdot(flat, flat)) or bool(is_usable(values).all())
