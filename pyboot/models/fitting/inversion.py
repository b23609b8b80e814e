"""Quantiles of a user's density, accurate enough to draw."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from pyboot.core.types import FloatArray

Density = Callable[[FloatArray], FloatArray]
_MOST_INTEGERS = 10**6


def is_on_integers(density: Density, data: FloatArray) -> bool:
    """Whether the data are whole numbers, and the density has no mass between those."""
    if not np.array_equal(data, data.round()) or np.ptp(data) > _MOST_INTEGERS:
        return False
    return not density_or_zero(density, np.unique(data) + 0.5).any()


def invert(density: Density, data: FloatArray, p: FloatArray) -> FloatArray:
    """Add up the density on a grid that is fine among the data and reaches far into the tails."""
    low, high = data.min(), data.max()
    width = (high - low) or abs(low) or 1.0
    if is_on_integers(density, data):
        reach = min(10 * width + 100, _MOST_INTEGERS)
        points = np.arange(low - reach, high + reach)
        mass = density_or_zero(density, points).cumsum()
        return np.where(np.isnan(p), np.nan, points[mass[:-1].searchsorted(p * mass[-1])])
    among = np.quantile(data, np.linspace(0, 1, 4001))
    outwards = width * np.geomspace(1e-9, 1e6, 3000)
    to_zero = low * np.geomspace(1e-12, 1, 1000)  # where many densities have an edge or a pole
    grid = [among, np.linspace(low, high, 4001), low - outwards, high + outwards, to_zero]
    edges = np.unique(np.concatenate(grid))
    areas = density_or_zero(density, (edges[1:] + edges[:-1]) / 2) * np.diff(edges)
    mass = np.concatenate([[0.0], areas.cumsum()])
    return np.asarray(np.interp(p * mass[-1], mass, edges))


def density_or_zero(density: Density, points: FloatArray) -> FloatArray:
    """The density, taking as zero what a formula gives outside its range."""
    values = density(points)
    return np.where(np.isfinite(values) & (values > 0), values, 0.0)
