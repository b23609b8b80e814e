"""``boxcox``, and its picture."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from pyboot.core.checks import as_flag, as_number
from pyboot.core.coerce import as_vector, is_instance
from pyboot.core.errors import bad_type, bad_value
from pyboot.core.types import FloatArray
from pyboot.descriptive.interpolation import spline_through
from pyboot.distributions import qchisq
from pyboot.models.generics import update
from pyboot.models.linear.box_cox import BoxCox, profile_powers
from pyboot.models.linear.fit import LinearFit, lm
from pyboot.plots.canvas import is_drawn, one_panel
from pyboot.plots.generic import plot
from pyboot.plots.style import CURVE, as_style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_SMOOTH_POINTS = 100
_GUIDE: dict[str, Any] = {"color": "black", "linestyle": "dotted", "linewidth": 0.8}


def boxcox(
    object: Any,
    lambda_: Any = None,
    plotit: bool = True,
    interp: bool | None = None,
    eps: float = 1 / 50,
    xlab: str | None = None,
    ylab: str | None = None,
    *,
    ax: Axes | None = None,
    **kwargs: Any,
) -> BoxCox:
    """The likelihood of each power of a linear model's response. R: ``MASS::boxcox``.

    Parameters
    ----------
    object : a fit from `lm`, or a formula
        The response must be positive. It is first divided by its geometric mean, as in R.
    lambda_ : array_like, optional
        The powers; by default from -2 to 2 in steps of 0.1.
    plotit : bool, default True
        Draw the curve, with its maximum and 95% limits. `plot` of the result does so too.
    interp : bool, optional
        Give 100 points of a spline through the curve; by default, if fewer would be drawn.
    eps : float, default 0.02
        A power this near to 0 is computed by a series.
    xlab, ylab : str, optional
    ax : Axes, optional
    **kwargs
        Passed to `lm`, such as ``data``.

    Returns
    -------
    BoxCox
        The powers ``.x``, and their log-likelihoods ``.y``.

    Examples
    --------
    >>> curve = pb.boxcox("dist ~ speed", data=pb.data("cars"), plotit=False)
    >>> round(float(curve.x[curve.y.argmax()]), 1)
    0.4
    """
    if is_instance(lambda_, "pandas", "DataFrame"):
        raise bad_type("lambda_", "be the powers", lambda_, "Give the table by name, as data=.")
    powers = -2 + 0.1 * np.arange(41) if lambda_ is None else as_vector("lambda_", lambda_).copy()
    if len(powers) == 0 or not np.isfinite(powers).all():
        raise bad_value("lambda_", "hold one or more finite powers", lambda_)
    if not 0 <= as_number("eps", eps) <= 0.1:
        raise bad_value("eps", "lie between 0 and 0.1, where the series holds", eps)
    is_plotted = is_drawn("plotit", plotit, xlab=xlab, ylab=ylab, ax=ax)
    is_smoothed = is_plotted and len(powers) < _SMOOTH_POINTS
    is_smoothed = is_smoothed if interp is None else as_flag("interp", interp)

    values = profile_powers(_linear_fit(object, kwargs), powers, as_number("eps", eps))
    knots, firsts = np.unique(powers, return_index=True)
    if is_smoothed and len(knots) > 1:
        powers = np.linspace(knots[0], knots[-1], _SMOOTH_POINTS)
        values = spline_through(knots, values[firsts], powers)
    curve = BoxCox(x=powers, y=values)
    if is_plotted:
        plot(curve, xlab=xlab, ylab=ylab, ax=ax)
    return curve


def _linear_fit(object: Any, arguments: dict[str, Any]) -> LinearFit:
    fit = lm(object, **arguments) if isinstance(object, str) else object
    if not isinstance(fit, LinearFit):
        raise bad_type("object", "be a formula or an lm fit, with one response", object)
    return update(fit, **arguments) if arguments and fit is object else fit


@plot.register(BoxCox)
def _plot(x: BoxCox, /, *, ax: Axes | None = None, **kwargs: Any) -> Axes:
    style, order = as_style(kwargs), np.argsort(x.x)
    powers, values = x.x[order], x.y[order]
    cutoff = values.max() - qchisq(0.95, 1) / 2
    ax = one_panel(ax)
    style.draw(ax, powers, values, CURVE)
    ax.axhline(cutoff, **_GUIDE)
    ax.annotate("95%", (0.02, cutoff), xycoords=ax.get_yaxis_transform(), va="bottom")
    bottom = ax.get_ylim()[0]
    if 0 < (best := values.argmax()) < len(powers) - 1:
        ax.plot([powers[best]] * 2, [bottom, values[best]], **_GUIDE)
    for limit in _crossings(powers, values - cutoff):
        ax.plot([limit] * 2, [bottom, cutoff], **_GUIDE)
    ax.set_ylim(bottom=bottom)
    style.label(ax, "\N{GREEK SMALL LETTER LAMDA}", "log-Likelihood")
    return ax


def _crossings(x: FloatArray, y: FloatArray) -> FloatArray:
    """Where the broken line through the points passes zero."""
    k = np.flatnonzero(np.diff(y > 0))
    return np.asarray(x[k] - y[k] * (x[k + 1] - x[k]) / (y[k + 1] - y[k]))
