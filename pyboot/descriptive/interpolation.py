"""R's default interpolating spline."""

from __future__ import annotations

import numpy as np

from pyboot.core.types import FloatArray


def spline_through(x: FloatArray, y: FloatArray, at: FloatArray) -> FloatArray:
    """The cubic spline of Forsythe, Malcolm and Moler (1977) on increasing knots `x`.

    At each end, its third derivative is that of the cubic through the four nearest points.
    """
    from scipy.interpolate import make_interp_spline

    # The equations mix values and derivatives, so they are solved on the unit interval.
    knots, points = (x - x[0]) / np.ptp(x), (at - x[0]) / np.ptp(x)
    if len(x) <= 4:
        return np.asarray(make_interp_spline(knots, y, k=len(x) - 1)(points))
    third = y
    for order in (1, 2, 3):
        third = order * np.diff(third) / (knots[order:] - knots[:-order])
    ends = [(3, third[0])], [(3, third[-1])]
    return np.asarray(make_interp_spline(knots, y, k=3, bc_type=ends)(points))
