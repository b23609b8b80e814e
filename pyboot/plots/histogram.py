"""Histograms with R's bins."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING

import numpy as np

from pyboot.core.types import FloatArray
from pyboot.plots.style import BARS

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_BINS = 10_000

# Each round width, and the largest wanted width that it serves, as multiples of a power of ten.
_ROUND_STEPS = ((1, 1.4), (2, 2.8), (5, 7), (10, math.inf))


def round_breaks(values: FloatArray, count: int) -> FloatArray:
    """About `count` bins, whose width is 1, 2 or 5 times a power of ten. R: ``pretty``."""
    low, high = float(values.min()), float(values.max())
    wanted = max((high - low) / count or abs(low) or 1, abs(low) * 1e-14, 1e-300)
    power = 10.0 ** math.floor(math.log10(wanted))
    step = power * next(step for step, limit in _ROUND_STEPS if wanted <= limit * power)
    first, last = math.floor(low / step + 1e-10), math.ceil(high / step - 1e-10)
    return step * np.arange(min(first, last - 1), last + 1, dtype=np.float64)


def draw_histogram(ax: Axes, values: FloatArray, breaks: FloatArray, hidden: int = 0) -> float:
    """Draw densities and return the largest. A value on a break counts in the bin to its left.

    The sample may have `hidden` more values, beyond the breaks.
    """
    widths = np.diff(breaks)
    bins = np.searchsorted(breaks[1:-1] + 1e-7 * widths[0], values)  # forgive rounding
    densities = np.bincount(bins, minlength=len(widths)) / ((len(values) + hidden) * widths)
    ax.bar(breaks[:-1], densities, widths, align="edge", **BARS)
    return float(densities.max())
