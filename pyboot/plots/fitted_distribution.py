"""Check a fitted distribution against its data."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from pyboot.core.checks import as_count
from pyboot.core.types import FloatArray
from pyboot.descriptive.quantiles import IQR, quantile
from pyboot.distributions import ppoints
from pyboot.models.fitting.result import FitdistrResult
from pyboot.plots.canvas import drawable, finished, panels, straight_line
from pyboot.plots.generic import plot
from pyboot.plots.histogram import MOST_BINS, draw_histogram, round_breaks
from pyboot.plots.style import BARS, CURVE, GUIDE, JOINED_POINTS, POINTS, Style, as_panel_style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_MOST_SINGLE_BARS = 100  # counts that range wider are grouped in bins


@plot.register(FitdistrResult)
def _plot_fit(
    x: FitdistrResult, /, *, nclass: int | None = None, ax: Any = None, **kwargs: Any
) -> Figure:
    style = as_panel_style(kwargs)
    sample = np.sort(x.data[drawable("The data", x.data)]).astype(np.float64)
    bins = None if nclass is None else as_count("nclass", nclass, 1, MOST_BINS)
    expected = x.quantile(ppoints(len(sample)))

    axes = panels(ax, [[0, 1]])
    if x.discrete and nclass is None and np.ptp(sample) < _MOST_SINGLE_BARS:
        _draw_shares(axes[0], x, sample, style)
    else:
        _draw_density(axes[0], x, sample, bins, style)
    style.draw(axes[1], expected, sample, POINTS)
    straight_line(axes[1], 0, 1, **GUIDE)
    style.label(axes[1], f"Quantiles of the fitted {x.distribution}", "Data", "Q-Q plot")
    return finished(axes, style)


def _draw_shares(ax: Axes, fit: FitdistrResult, sample: FloatArray, style: Style) -> None:
    seen, tallies = np.unique(sample, return_counts=True)
    counts = np.arange(max(sample[0] - 2, min(sample[0], 0)), sample[-1] + 3)
    ax.bar(seen, tallies / len(sample), **BARS)
    style.draw(ax, counts, fit.density(counts), JOINED_POINTS)
    ax.locator_params(axis="x", integer=True)
    style.label(ax, "Data", "Probability", f"Fitted {fit.distribution}")


def _draw_density(
    ax: Axes, fit: FitdistrResult, sample: FloatArray, bins: int | None, style: Style
) -> None:
    shown = _bulk(sample)
    hidden = len(sample) - len(shown)
    tallest = draw_histogram(ax, shown, round_breaks(shown, bins or _usual_bins(shown)), hidden)
    grid = np.linspace(shown[0], shown[-1], 400)  # a user's density may not exist beyond the data
    if fit.discrete:
        grid = np.unique(grid.round())
    heights = fit.density(grid)
    style.draw(ax, grid, heights, CURVE)
    # A pole, as of a gamma with shape below 1, would flatten the bars.
    if heights.max() > 2 * tallest:
        ax.set_ylim(0, 2 * tallest)
    xlab = f"Data ({hidden} far out, shown in the Q-Q plot only)" if hidden else "Data"
    style.label(ax, xlab, "Density", f"Fitted {fit.distribution}")


def _usual_bins(sample: FloatArray) -> int:
    """From 10 to 100, by the rule of Freedman and Diaconis (1981)."""
    width = 2 * IQR(sample) / len(sample) ** (1 / 3)
    return max(10, math.ceil(min(np.ptp(sample) / width, 100))) if width else 10


def _bulk(sample: FloatArray) -> FloatArray:
    """The sample without outliers that would squeeze the rest into one or two bins."""
    low, high = quantile(sample, [0.1, 0.9], names=False)
    reach = 3 * (high - low)
    return sample[(low - reach <= sample) & (sample <= high + reach)] if reach else sample
