"""The picture of Tukey's comparisons: a panel of intervals for each term."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from pyboot.models.experiments.tukey import TukeyComparisons
from pyboot.plots.canvas import panels
from pyboot.plots.generic import plot
from pyboot.plots.style import CURVE, GUIDE, PLAIN, as_style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_INCHES_PER_PAIR, _MOST_INCHES = 0.2, 30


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
