"""Pictures made of lines alone: a density, an ECDF, an envelope and Tukey's intervals."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from pyboot.core.checks import as_flag
from pyboot.core.coerce import as_vector
from pyboot.core.errors import bad_value
from pyboot.core.types import FloatArray
from pyboot.descriptive.empirical import Ecdf
from pyboot.descriptive.smoothing import Density
from pyboot.models.experiments.tukey import TukeyComparisons
from pyboot.plots.canvas import drawable, one_panel, panels
from pyboot.plots.generic import plot
from pyboot.plots.style import CURVE, GUIDE, PLAIN, as_style
from pyboot.resampling.intervals.bands import Envelope

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_INCHES_PER_PAIR, _MOST_INCHES = 0.2, 30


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


@plot.register(Envelope)
def _plot_envelope(
    x: Envelope, /, at: Any = None, t0: Any = None, *, ax: Axes | None = None, **kwargs: Any
) -> Axes:
    style = as_style(kwargs)
    count = x.point.shape[1]
    places = np.arange(count, dtype=float) if at is None else _one_for_each("at", at, count)
    estimate = None if t0 is None else _one_for_each("t0", t0, count)
    if not np.isfinite(places).all():
        raise bad_value("at", "be finite", at)
    drawable("the envelope", x.overall.ravel())
    order = np.argsort(places, kind="stable")

    ax = one_panel(ax)
    pointwise_level, overall_level = 100 * (1 - x.err_nom)
    for band, label, opacity in (
        (x.overall, f"{overall_level:g}% overall", 0.15),
        (x.point, f"{pointwise_level:g}% pointwise", 0.35),
    ):
        colour = {**CURVE, **style.marks}["color"]
        ax.fill_between(places[order], *band[:, order], color=colour, alpha=opacity, label=label)
        for limit in band:
            style.draw(ax, places[order], limit[order], {**CURVE, "linewidth": 0.5})
    if estimate is not None:
        style.draw(ax, places[order], estimate[order], {**CURVE, "label": "estimate"})
    ax.legend()
    style.label(ax, "Position" if at is None else "x", "t*")
    return ax


def _one_for_each(name: str, value: Any, count: int) -> FloatArray:
    values = as_vector(name, value)
    if len(values) != count:
        raise bad_value(name, f"have a value for each of the envelope's {count} points", value)
    drawable(name, values)
    return values


@plot.register(TukeyComparisons)
def _plot_comparisons(x: TukeyComparisons, /, *, ax: Any = None, **kwargs: Any) -> Axes | Figure:
    style = as_style(kwargs)
    height = np.clip(_INCHES_PER_PAIR * max(map(len, x.pairs.values())), 4.4, _MOST_INCHES)
    axes = panels(ax, [list(range(len(x.pairs)))], (5.6, height))
    title = f"{100 * x.conf_level:g}% family-wise confidence level"
    for panel, (term, pairs) in zip(axes, x.pairs.items(), strict=True):
        rows = np.arange(len(pairs), 0, -1)
        # One broken line runs through each pair's lower limit, difference and upper limit.
        across = np.column_stack([x.figures[term][:, [1, 0, 2]], np.full(len(pairs), np.nan)])
        style.draw(panel, across.ravel(), rows.repeat(4), CURVE | {"marker": "|"})
        panel.axvline(0, **GUIDE)
        panel.set_yticks(rows, pairs, **PLAIN)
        panel.set_ylim(0.5, len(pairs) + 0.5)
        style.label(panel, f"Differences in mean levels of {term}", "", title)
    return axes[0] if len(axes) == 1 else axes[0].figure.figure
