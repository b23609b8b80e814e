"""Points in the plane, as the smoothers of one variable take and return them."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from pyboot.core.alignment import require_same_order
from pyboot.core.coerce import as_floats, as_vector, is_pandas
from pyboot.core.errors import PybootValueError, bad_value
from pyboot.core.result import Listing
from pyboot.core.types import FloatArray


class SmoothCurve(Listing):
    """The heights `y` of a curve at the points `x`."""

    x: FloatArray
    y: FloatArray


def read_points(x: Any, y: Any) -> tuple[FloatArray, FloatArray]:
    """Two finite vectors; without `y`, two columns, or a series against 1, 2, and so on."""
    if y is None:
        x, y = _split(x)
    require_same_order("y", y, x.index if is_pandas(x) else None, "x")
    across, up = as_vector("x", x), as_vector("y", y)
    if len(across) != len(up) or not len(up):
        raise PybootValueError(
            f"x and y must have the same length, at least 1, got {len(across)} and {len(up)}."
        )
    for name, values in (("x", across), ("y", up)):
        if not np.abs(values).max() < 1e150:
            rule = "be finite, and below 1e150 in size"
            raise bad_value(name, rule, np.abs(values).max(), "Drop rows with missing values.")
    return across, up


def _split(points: Any) -> tuple[Any, Any]:
    if isinstance(points, SmoothCurve):
        return points.x, points.y
    if isinstance(points, Mapping) and {"x", "y"} <= set(points):
        return points["x"], points["y"]
    table = as_floats("x", points)
    if table.ndim == 2 and table.shape[1] == 2:
        return table[:, 0], table[:, 1]
    if table.size not in table.shape:
        raise bad_value("x", "be a vector, or have two columns, when y is left out", points)
    return np.arange(1.0, table.size + 1), table.ravel()


def binary_unit(values: FloatArray) -> float:
    """A power of two near the largest size. Dividing by it changes no digit."""
    return math.ldexp(1.0, math.frexp(np.abs(values).max())[1] - 1)
