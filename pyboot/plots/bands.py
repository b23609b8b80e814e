"""The picture of an `envelope`: its two bands along the curve."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from pyboot.core.coerce import as_vector
from pyboot.core.errors import bad_value
from pyboot.core.types import FloatArray
from pyboot.plots.canvas import drawable, one_panel
from pyboot.plots.generic import plot
from pyboot.plots.style import CURVE, as_style
from pyboot.resampling.intervals.bands import Envelope

if TYPE_CHECKING:
    from matplotlib.axes import Axes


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
