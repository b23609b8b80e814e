"""Every variable against every other."""

from __future__ import annotations

import itertools
from typing import TYPE_CHECKING, Any

import numpy as np

from pyboot.core.coerce import is_categorical, is_frame
from pyboot.core.errors import bad_value
from pyboot.core.types import FloatArray
from pyboot.descriptive.axes import as_numbers, axis_labels, named_columns
from pyboot.descriptive.covariance import cor
from pyboot.plots.canvas import drawable, finished, panels, square
from pyboot.plots.histogram import draw_histogram, round_breaks
from pyboot.plots.style import GUIDE, LARGEST, PLAIN, POINTS, as_panel_style
from pyboot.resampling.result import BootResult, columns_of, present_replicates, statistic_labels

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_VARIABLES = 12
_DOTS = {**POINTS, "fillstyle": "full", "markersize": 3, "markeredgewidth": 0, "alpha": 0.5}
_BACKING = {"facecolor": "white", "alpha": 0.8, "edgecolor": "none", "pad": 2}


def pairs(
    x: Any, labels: Any = None, *, index: Any = None, ax: Any = None, **kwargs: Any
) -> Figure:
    """Plot replicates, or any variables, against each other with their correlations. R: ``pairs``.

    Replicates that lie along a ridge, with a correlation near 1 or -1, show that the data cannot
    tell those parameters apart. The diagonal holds each variable's histogram.

    Parameters
    ----------
    x : result of `boot` or `tsboot`, matrix or DataFrame
        From 2 to 12 columns. A factor is drawn by the number of its level. Dashed lines mark a
        result's original estimates.
    labels : sequence of str, optional
    index : sequence of int or str, optional
        The statistics of a result to draw; by default all.
    ax, **kwargs
        As in `plot`. R's panel functions and formulas are absent.

    Returns
    -------
    Figure

    Examples
    --------
    >>> figure = pb.pairs(pb.data("cars"))
    >>> figure.axes[1].texts[0].get_text()
    'r = 0.807'
    """
    style = as_panel_style(kwargs)
    values, names, estimates = _variables(x, index)
    count = len(names)
    if labels is not None:
        names = [str(label) for label in labels] if np.iterable(labels) else []
        if isinstance(labels, str) or len(names) != count:
            raise bad_value("labels", f"have one entry for each of {count} variables", labels)
    usable = [drawable(repr(name), column) for name, column in zip(names, values.T, strict=True)]

    side = min(2.8, 14 / count)
    axes = panels(ax, square(count), (side, side))
    for panel, (row, column) in zip(axes, itertools.product(range(count), repeat=2), strict=True):
        across, up = values[usable[row] & usable[column]][:, [column, row]].T
        if row == column:
            draw_histogram(panel, across, round_breaks(across, 20))
            panel.set_yticks([])
        else:
            style.draw(panel, across, up, _DOTS)
            text = _correlation(across, up)
            panel.text(0.04, 0.96, text, transform=panel.transAxes, va="top", bbox=_BACKING)
            if abs(estimates[row]) <= LARGEST:
                panel.axhline(estimates[row], **GUIDE)
        if abs(estimates[column]) <= LARGEST:
            panel.axvline(estimates[column], **GUIDE)
        panel.set_xlabel(names[column], **PLAIN)
        panel.set_ylabel("Density" if row == column else names[row], **PLAIN)
    return finished(axes, style)


def _variables(x: Any, index: Any) -> tuple[FloatArray, list[str], FloatArray]:
    """The columns to draw, their names, and their original estimates or NaN."""
    if isinstance(x, BootResult):
        chosen = list(range(x.t.shape[1])) if index is None else columns_of(x, index)
        values, names = _checked(x.t[:, chosen]), [statistic_labels(x)[k] for k in chosen]
        present_replicates(values.max(axis=1))
        estimates = np.full(len(chosen), np.nan) if x.t0 is None else np.asarray(x.t0)[chosen]
        return values, names, estimates
    if index is not None:
        raise bad_value("index", "be left out unless x is a bootstrap result", index)
    if is_frame(x):
        columns = [_level_numbers(label, column) for label, column in named_columns(x)]
        values = _checked(np.array(columns).T)
    else:
        values = _checked(as_numbers("x", x))
    names = axis_labels(x, 1) or [f"var {k + 1}" for k in range(values.shape[1])]
    return values, names, np.full(len(names), np.nan)


def _level_numbers(label: str, column: Any) -> FloatArray:
    if is_categorical(column):
        return np.where(column.isna(), np.nan, column.cat.codes + 1.0)
    return as_numbers(f"Column {label!r} of x", column)


def _checked(values: FloatArray) -> FloatArray:
    if values.ndim != 2 or not 2 <= values.shape[1] <= _MOST_VARIABLES:
        is_wide = values.ndim == 2 and values.shape[1] > max(len(values), _MOST_VARIABLES)
        fix = "replicate() gives one row for each statistic: pass its transpose, .T." * is_wide
        raise bad_value("x", f"have from 2 to {_MOST_VARIABLES} columns or statistics", values, fix)
    return values


def _correlation(x: FloatArray, y: FloatArray) -> str:
    is_defined = len(x) > 1 and np.ptp(x) > 0 and np.ptp(y) > 0
    return f"r = {cor(x / np.ptp(x), y / np.ptp(y)):.3f}" if is_defined else "r = NA"
