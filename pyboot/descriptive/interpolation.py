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


def spline_crossings(
    values: FloatArray, roots: FloatArray, cutoffs: FloatArray, must_rise: bool = False
) -> FloatArray:
    """Where a spline through a profile meets the cutoffs; NaN if the profile stops short.

    If the spline `must_rise` and does not, straight lines join the points instead.
    """
    if len(values) < 2:
        return np.full(np.shape(cutoffs), np.nan)
    grid = np.linspace(values[0], values[-1], 3 * len(values))
    curve = spline_through(values, roots, grid)
    if must_rise and (np.diff(curve) < 0).any():
        grid, curve = values, roots
    heights, ties = np.unique(curve, return_inverse=True)
    positions = np.bincount(ties, grid) / np.bincount(ties)
    return np.asarray(np.interp(cutoffs, heights, positions, left=np.nan, right=np.nan))
