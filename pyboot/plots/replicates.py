"""Pictures of a bootstrap's replicates. Davison and Hinkley (1997), sections 2.2 and 3.10.1."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from pyboot.core.checks import as_choice, as_count, as_flag, as_number
from pyboot.core.errors import PybootValueError, bad_value
from pyboot.core.types import FloatArray
from pyboot.descriptive.moments import mean, sd
from pyboot.distributions import qchisq, qnorm
from pyboot.plots.canvas import drawable, finished, is_drawn, one_panel, panels, straight_line
from pyboot.plots.generic import plot
from pyboot.plots.histogram import MOST_BINS, draw_histogram, round_breaks
from pyboot.plots.quantile_plots import matched_quantiles
from pyboot.plots.style import GUIDE, JOINED_POINTS, POINTS, Style, as_panel_style, as_style
from pyboot.resampling.influence.after_boot import JackAfterBoot, jack_after_boot_figures
from pyboot.resampling.result import (
    BootResult,
    column_of,
    present_replicates,
    replicates_of,
    statistic_labels,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_JACK_OPTIONS = ("L", "useJ", "stinf", "alpha")


@plot.register(BootResult)
def _plot_replicates(
    x: BootResult,
    /,
    index: Any = 0,
    t0: float | None = None,
    t: Any = None,
    jack: bool = False,
    qdist: str = "norm",
    nclass: int | None = None,
    df: float | None = None,
    *,
    ax: Any = None,
    **kwargs: Any,
) -> Figure:
    jack = as_flag("jack", jack)
    jack_options = {name: kwargs.pop(name) for name in _JACK_OPTIONS if jack and name in kwargs}
    style = as_panel_style(kwargs)
    column = column_of(x, index)
    values = _varying(replicates_of(x, index, t))
    if t0 is not None:
        t0 = as_number("t0", t0)
    elif t is None and x.t0 is not None and math.isfinite(x.t0[column]):
        t0 = float(x.t0[column])
    breaks = _breaks(values, t0, nclass)
    expected, reference = _reference_quantiles(qdist, df, len(x.t))
    figures = jack_after_boot_figures(x, index, t, **jack_options) if jack else None

    axes = panels(ax, [[0, 1], [2, 2]] if jack else [[0, 1]])
    is_named = t is None and (x.names or x.t.shape[1] > 1)
    name = statistic_labels(x)[column] if is_named else "t"
    draw_histogram(axes[0], values, breaks)
    if t0 is not None:
        axes[0].axvline(t0, **GUIDE)
    style.label(axes[0], "t*", "Density", f"Histogram of {name}")
    points = matched_quantiles(expected, np.sort(values))
    style.draw(axes[1], points.x, points.y, POINTS)
    intercept, slope = (mean(values), sd(values)) if df is None else (0, 1)
    straight_line(axes[1], intercept, slope, **GUIDE)
    style.label(axes[1], f"Quantiles of {reference}", "t*")
    if figures is not None:
        _draw_jack_after_boot(axes[2], figures, style)
    return finished(axes, style)


def _varying(replicates: FloatArray) -> FloatArray:
    present = replicates[present_replicates(replicates)]
    values = present[drawable("t", present)]
    if np.ptp(values) <= 1e-12 * abs(values).max() + 1e-300:
        raise PybootValueError(f"All replicates equal {values[0]:g}, so there is nothing to plot.")
    return values


def _breaks(values: FloatArray, t0: float | None, nclass: Any) -> FloatArray:
    """Bins of equal width that meet at the estimate, if there is one."""
    usual = min(max(math.ceil(len(values) / 25), 10), 100)
    count = usual if nclass is None else as_count("nclass", nclass, 3, MOST_BINS)
    if t0 is None:
        return round_breaks(values, count)
    drawable("t0", np.array([t0]))
    low, high = min(values.min(), t0), max(values.max(), t0)
    low, high = low - 0.05 * (high - low), high + 0.05 * (high - low)
    width = float(high - low) / (count - 2)
    below, above = math.ceil((t0 - low) / width), math.ceil((high - t0) / width)
    return t0 + width * np.arange(-below, above + 1)


def _reference_quantiles(qdist: Any, df: Any, count: int) -> tuple[FloatArray, str]:
    levels = np.arange(1, count + 1) / (count + 1)
    if as_choice("qdist", qdist, ("norm", "chisq")) == "norm":
        if df is not None:
            raise bad_value("df", 'be left out unless qdist="chisq"', df)
        return qnorm(levels), "Standard Normal"
    if not 0 < (degrees := as_number("df", df)) <= 1e15:
        raise bad_value("df", "be positive, and at most 1e15", df)
    return qchisq(levels, degrees), f"Chi-squared({degrees:g})"


def jack_after_boot(
    boot_out: BootResult,
    index: Any = 0,
    t: Any = None,
    L: Any = None,
    useJ: bool = True,
    stinf: bool = True,
    alpha: Any = None,
    main: str = "",
    ylab: str | None = None,
    *,
    plot_it: bool = True,
    ax: Axes | None = None,
    **kwargs: Any,
) -> Any:
    """Show how the bootstrap would change without each observation. R: ``boot::jack.after.boot``.

    For each observation, the centred quantiles of the replicates whose resample lacks it are drawn
    against its influence, above its position in the data. Dashed lines are those of all replicates.

    Parameters
    ----------
    boot_out : result of `boot`
        With clusters, each cluster is left out in turn.
    index : int or str, default 0
        The statistic's position or name.
    t : array_like, optional
        Replicates to use instead, such as transformed ones.
    L : array_like, optional
        Influence values, for ``useJ=False``; by default from `empinf`.
    useJ : bool, default True
        Estimate the influence from the replicates themselves.
    stinf : bool, default True
        Divide the influence values by their standard deviation.
    alpha : sequence of float, default (0.05, 0.1, 0.16, 0.5, 0.84, 0.9, 0.95)
    main, ylab : str, optional
    plot_it : bool, default True
        If false, return the figures instead: ``.influence``, one for each observation; ``.alpha``;
        ``.quantiles``, a row for each level; and ``.overall``.
    ax : Axes, optional
    **kwargs
        Passed to `empinf` with ``useJ=False``.

    Returns
    -------
    Axes

    Examples
    --------
    >>> pb.set_seed(1)
    >>> b = pb.boot(pb.data("aircondit")["hours"], pb.mean, R=999)
    >>> ax = pb.jack_after_boot(b)
    >>> int(pb.jack_after_boot(b, plot_it=False).influence.argmax())
    11
    """
    figures = jack_after_boot_figures(boot_out, index, t, L, useJ, stinf, alpha, **kwargs)
    if not is_drawn("plot_it", plot_it, ax=ax, main=None if str(main) == "" else main, ylab=ylab):
        return figures
    style = as_style({"main": main, "ylab": ylab})
    ax = one_panel(ax)
    _draw_jack_after_boot(ax, figures, style)
    return ax


def _draw_jack_after_boot(ax: Axes, figures: JackAfterBoot, style: Style) -> None:
    order = np.argsort(figures.influence, kind="stable")
    positions = figures.influence[order]
    style.draw(ax, positions, figures.quantiles[:, order].T, JOINED_POINTS | {"marker": "*"})
    for height in figures.overall:
        ax.axhline(height, **GUIDE)
    bottom, span = figures.quantiles.min(), np.ptp(figures.quantiles) or 1
    gap = 0.045 * np.ptp(positions)
    for row in range(5):  # staggered rows of unit numbers, which skip any that would overlap
        written: list[float] = []
        for unit in sorted(order[row::5], key=lambda unit: -abs(figures.influence[unit])):
            place = figures.influence[unit]
            if all(abs(place - other) > gap for other in written):
                written.append(place)
                height = bottom - span * (0.08 + 0.06 * row)
                ax.text(place, height, str(unit), ha="center", va="center", size="x-small")
    ax.set_ylim(bottom - 0.38 * span, bottom + 1.1 * span)
    style.label(ax, figures.xlabel, figures.ylabel)
