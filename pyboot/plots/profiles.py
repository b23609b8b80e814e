"""The picture of a profile: a panel for each parameter, with its confidence intervals."""

from __future__ import annotations

import math
from typing import TYPE_CHECKING, Any

import numpy as np

from pyboot.core.checks import as_flag, as_level, as_positive
from pyboot.core.coerce import as_vector
from pyboot.core.errors import bad_value
from pyboot.core.types import FloatArray
from pyboot.descriptive.interpolation import spline_through
from pyboot.models.intervals import chosen_positions
from pyboot.models.profiling.result import Profile, cutoff_for
from pyboot.plots.canvas import finished, panels
from pyboot.plots.generic import plot
from pyboot.plots.style import CURVE, GUIDE, PLAIN, POINTS, Style, as_panel_style, as_style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_PANELS_ACROSS = 3


@plot.register(Profile)
def _plot_profile(
    x: Profile,
    /,
    levels: Any = None,
    conf: Any = (0.99, 0.95, 0.9, 0.8, 0.5),
    absVal: bool = True,
    *,
    which: Any = None,
    show_points: bool = False,
    main: Any = None,
    xlab: Any = None,
    ylab: Any = None,
    ax: Any = None,
    **kwargs: Any,
) -> Figure:
    is_common = not np.ndim(main)  # one title goes over all the panels
    style = as_panel_style(kwargs | {"main": main if is_common else None})
    folded, show_points = as_flag("absVal", absVal), as_flag("show_points", show_points)
    names = [list(x)[k] for k in chosen_positions(list(x), which, "which")]
    if levels is None:
        shares = [as_level("conf", share) for share in as_vector("conf", conf)]
        cutoffs = {f"{100 * share:g}%": cutoff_for(share, x.df) for share in shares}
    else:
        cutoffs = {f"{z:g}": as_positive("levels", z) for z in as_vector("levels", levels)}

    titles = _for_each_panel(len(names), main=None if is_common else main, xlab=xlab, ylab=ylab)
    axes = panels(ax, _layout(len(names)))
    for panel, name, own in zip(axes, names, titles, strict=True):
        values, roots = _smoothed(*x.curve(name))
        style.draw(panel, values, abs(roots) if folded else roots, CURVE)
        for label, cutoff in cutoffs.items():
            _draw_interval(panel, values, roots, cutoff, label, folded)
        if show_points:
            values, roots = x.curve(name)
            style.draw(panel, values, abs(roots) if folded else roots, POINTS)
        top = 1.15 * max(cutoffs.values(), default=3)
        panel.set_ylim(0 if folded else -top, top)
        own.label(panel, name, f"|{x.root_name}|" if folded else x.root_name)
    return finished(axes, style)


def _for_each_panel(count: int, **texts: Any) -> list[Style]:
    """Each text is one for all panels, or a list with one for each."""
    lists = {name: list(x) if np.ndim(x) else [x] * count for name, x in texts.items()}
    for name, given in lists.items():
        if len(given) != count:
            raise bad_value(name, f"be one text, or one for each of {count} panels", given)
    return [as_style({name: given[k] for name, given in lists.items()}) for k in range(count)]


def _layout(count: int) -> list[list[int]]:
    """Rows of nearly equal length. The last panel takes any cells that are left over."""
    rows = math.ceil(count / _PANELS_ACROSS)
    across = math.ceil(count / rows)
    return [[min(row * across + k, count - 1) for k in range(across)] for row in range(rows)]


def _smoothed(values: FloatArray, roots: FloatArray) -> tuple[FloatArray, FloatArray]:
    """A spline through the points, unless it would swing where they only rise."""
    if len(values) < 3:
        return values, roots
    grid = np.union1d(np.linspace(values[0], values[-1], 200), values)
    heights = spline_through(values, roots, grid)
    return (grid, heights) if (np.diff(heights) >= 0).all() else (values, roots)


def _draw_interval(
    ax: Axes, values: FloatArray, roots: FloatArray, cutoff: float, label: str, folded: bool
) -> None:
    """Where the profile never reaches the cutoff, the line runs to its end and does not drop."""
    rising = np.maximum.accumulate(roots)
    low, high = np.interp([-cutoff, cutoff], rising, values)
    left, centre = cutoff if folded else -cutoff, np.interp(0, rising, values)
    feet = 0 if rising[0] <= -cutoff else left, 0 if rising[-1] >= cutoff else cutoff
    ax.plot(
        [low, low, centre, np.nan, centre, high, high],
        [feet[0], left, left, np.nan, cutoff, cutoff, feet[1]],
        **GUIDE,
    )
    ax.text(centre, cutoff, label, ha="center", va="bottom", fontsize="small", **PLAIN)
