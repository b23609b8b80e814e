"""Where a plot goes: a new figure, or the axes that the user gives."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from pyboot.core.checks import as_flag
from pyboot.core.errors import PybootValueError, bad_type, bad_value, warn
from pyboot.core.types import BoolArray, FloatArray
from pyboot.plots.style import LARGEST, PLAIN, Style

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure


def one_panel(ax: Any) -> Axes:
    """The user's axes, or those of a new figure."""
    return panels(ax, [[0]], (5.6, 4.4))[0]


def panels(ax: Any, layout: list[list[int]], size: tuple[float, float] = (4.6, 3.9)) -> list[Axes]:
    """One Axes for each number in `layout`, a grid in which a number may fill adjacent cells.

    `ax` is None for a new figure with cells of `size` inches, or one Axes for each panel, or a
    single Axes whose place is then divided among them.
    """
    from matplotlib.axes import Axes

    grid = np.array(layout)
    count, (rows, columns) = grid.max() + 1, grid.shape
    if ax is None:
        from pyboot.plots.figure import new_figure

        figure = new_figure(size[0] * columns, size[1] * rows)
        cells = figure.add_gridspec(rows, columns)
        axes = [figure.add_subplot(cells[_span(grid, k)]) for k in range(count)]
        for panel in axes:
            panel.ticklabel_format(axis="x", scilimits=(-3, 5))  # longer ones would run together
        return axes
    given = _flattened(ax)
    if not given or not all(isinstance(item, Axes) for item in given):
        raise bad_type("ax", "be matplotlib Axes", ax, "Make them with pyplot.subplots().")
    if len(given) == count:
        return given
    first, place = given[0], given[0].get_subplotspec()
    if len(given) > 1 or place is None:
        raise bad_value("ax", f"be {count} Axes, or one subplot to divide", ax)
    cells = place.subgridspec(rows, columns)
    first.set_subplotspec(cells[_span(grid, 0)])
    return [first, *(first.figure.add_subplot(cells[_span(grid, k)]) for k in range(1, count))]


def square(side: int) -> list[list[int]]:
    """The layout of `side` by `side` panels."""
    return [list(range(row * side, (row + 1) * side)) for row in range(side)]


def _flattened(ax: Any) -> list[Any]:
    if isinstance(ax, list | tuple):
        return [item for part in ax for item in _flattened(part)]
    return list(ax.flat) if isinstance(ax, np.ndarray) else [ax]


def _span(grid: Any, number: int) -> tuple[slice, slice]:
    rows, columns = np.nonzero(grid == number)
    return slice(rows[0], rows[-1] + 1), slice(columns[0], columns[-1] + 1)


def finished(axes: list[Axes], style: Style) -> Figure:
    """The figure of several panels, under their common title."""
    if style.heading:
        axes[0].figure.suptitle(style.heading, **PLAIN)
    return axes[0].figure.figure  # the outermost, if the axes are in a subfigure


def drawable(name: str, values: FloatArray) -> BoolArray:
    """Mark the finite values. Infinite ones are reported, as the picture would hide them."""
    finite = np.isfinite(values)
    if not finite.any():
        raise bad_value(name, "have a finite value to draw", values)
    if (largest := abs(values[finite]).max()) > LARGEST:
        raise bad_value(name, f"lie within {LARGEST:g} of 0 to be drawn", largest, "Rescale it.")
    if count := np.isinf(values).sum():
        warn(f"{count} of the values of {name} are infinite and cannot be drawn.")
    return finite


def straight_line(ax: Axes, intercept: float, slope: float, **look: Any) -> None:
    """A line across the whole plot that leaves its limits alone. R: ``abline``."""
    slope = slope if abs(slope) > LARGEST**-2 else 0  # matplotlib divides by it
    limits = ax.dataLim.frozen()
    middle = float(np.mean(ax.get_xlim()))
    ax.axline((middle, intercept + slope * middle), slope=slope, **look)
    if np.isfinite(limits.get_points()).all():
        ax.dataLim.set(limits)
        ax.autoscale_view()


def spikes(x: FloatArray, heights: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The coordinates of one broken line that rises from zero to each height. R: ``type = "h"``."""
    ends = np.column_stack([np.zeros(len(x)), heights, np.full(len(x), np.nan)])
    return np.repeat(x, 3), ends.ravel()


def is_drawn(name: str, flag: Any, **options: Any) -> bool:
    """Read the flag that asks for a picture; without one, its options would be ignored."""
    if as_flag(name, flag):
        return True
    if given := [option for option, value in options.items() if value is not None]:
        raise PybootValueError(f"{', '.join(given)} can have no effect with {name}=False.")
    return False
