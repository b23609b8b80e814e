"""Pictures of a density estimate and of an empirical distribution function."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from pyboot.core.checks import as_flag
from pyboot.descriptive.empirical import Ecdf
from pyboot.descriptive.smoothing import Density
from pyboot.plots.canvas import drawable, one_panel
from pyboot.plots.generic import plot
from pyboot.plots.style import CURVE, as_style

if TYPE_CHECKING:
    from matplotlib.axes import Axes


@plot.register(Density)
def _plot_density(
    x: Density,
    /,
    main: str | None = None,
    xlab: str | None = None,
    ylab: str | None = None,
    *,
    zero_line: bool = True,
    ax: Axes | None = None,
    **kwargs: Any,
) -> Axes:
    style = as_style({"main": main, "xlab": xlab, "ylab": ylab, **kwargs})
    has_zero_line = as_flag("zero_line", zero_line)
    drawable("x", np.append(x.x, x.y))
    ax = one_panel(ax)
    style.draw(ax, x.x, x.y, CURVE)
    if has_zero_line:
        ax.axhline(0, color="0.7", linewidth=0.5)
    style.label(ax, f"N = {x.n}   Bandwidth = {x.bw:.4g}", "Density", f"Density of {x.data_name}")
    return ax


@plot.register(Ecdf)
def _plot_ecdf(
    x: Ecdf,
    /,
    *,
    verticals: bool = False,
    do_points: bool | None = None,
    ax: Axes | None = None,
    **kwargs: Any,
) -> Axes:
    style = as_style(kwargs)
    knots = x.x[drawable("x", x.x)]
    is_joined = as_flag("verticals", verticals)
    has_points = len(knots) < 1000 if do_points is None else as_flag("do_points", do_points)
    margin = 0.08 * np.ptp(knots) or max(1, abs(knots[0]) / 10)
    edges = np.concatenate([[knots[0] - margin], knots, [knots[-1] + margin]])
    heights = x(edges[:-1])
    # Each step is its two ends and then either its right end again, or a break in the line.
    across = np.column_stack([edges[:-1], edges[1:], edges[1:]])
    up = np.column_stack([heights, heights, heights if is_joined else heights * np.nan])
    dots = {"marker": "o", "markersize": 3, "markevery": slice(3, None, 3)} if has_points else {}
    ax = one_panel(ax)
    style.draw(ax, across.ravel(), up.ravel(), {**CURVE, **dots})
    for limit in (0, 1):
        ax.axhline(limit, color="0.7", linestyle="dashed", linewidth=0.8, zorder=1)
    style.label(ax, "x", "Fn(x)", f"Empirical CDF of {x.call.argument('x', 0)}")
    return ax
