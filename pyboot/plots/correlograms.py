"""`acf` and `pacf`, which draw their result unless told not to."""

from __future__ import annotations

import itertools
from typing import Any

import numpy as np

from pyboot.core.call import capture_call
from pyboot.core.checks import as_choice, as_level, as_number
from pyboot.core.errors import PybootValueError, bad_value
from pyboot.core.types import FloatArray
from pyboot.descriptive.autocorrelation import Autocorrelation, autocorrelation
from pyboot.distributions import qnorm
from pyboot.plots import generic
from pyboot.plots.canvas import drawable, finished, is_drawn, one_panel, panels, spikes, square
from pyboot.plots.style import CURVE, GUIDE, as_panel_style, as_style

_MOST_SERIES = 6
_TITLES = {"correlation": "ACF", "covariance": "ACF (cov)", "partial": "Partial ACF"}


def acf(
    x: Any,
    lag_max: int | None = None,
    type: str = "correlation",
    plot: bool = True,
    na_action: str = "na.fail",
    demean: bool = True,
    **kwargs: Any,
) -> Autocorrelation:
    """The autocorrelations of a series, drawn unless ``plot=False``. R: ``acf``.

    Parameters
    ----------
    x : array_like
        One series, or a matrix or DataFrame with one series in each column.
    lag_max : int, optional
        By default ``10 * log10(n / series)``, rounded down, and below n.
    type : {"correlation", "covariance", "partial"}
    plot : bool, default True
        Turn it off inside a statistic.
    na_action : {"na.fail", "na.pass"}
        Refuse missing values, or use the pairs that are present.
    demean : bool, default True
    **kwargs
        Passed to `plot`, ``ax`` included.

    Returns
    -------
    Autocorrelation
        For one series, ``.acf[k]`` is the value at lag k, counted in observations. For several,
        ``.acf[k, i, j]`` pairs series i at time t + k with series j at time t. Also ``.lag``,
        ``.type`` and ``.n_used``.

    Examples
    --------
    >>> pb.acf(pb.data("lynx"), lag_max=3, plot=False).acf.round(3)
    array([ 1.   ,  0.711,  0.214, -0.189])
    """
    name = capture_call("acf").argument("x", 0)
    return _drawn(autocorrelation(x, lag_max, type, na_action, demean, name), plot, kwargs)


def pacf(
    x: Any, lag_max: int | None = None, plot: bool = True, na_action: str = "na.fail", **kwargs: Any
) -> Autocorrelation:
    """The partial autocorrelations, from lag 1; parameters as in `acf`. R: ``pacf``.

    Examples
    --------
    >>> pb.pacf(pb.data("lynx"), lag_max=2, plot=False).acf.round(3)
    array([ 0.711, -0.588])
    """
    name = capture_call("pacf").argument("x", 0)
    return _drawn(autocorrelation(x, lag_max, "partial", na_action, True, name), plot, kwargs)


def _drawn(result: Autocorrelation, plot: Any, options: dict[str, Any]) -> Autocorrelation:
    if is_drawn("plot", plot, **options):
        generic.plot(result, **options)
    return result


@generic.plot.register(Autocorrelation)
def _plot_correlogram(
    x: Autocorrelation,
    /,
    ci: float = 0.95,
    *,
    ci_type: str = "white",
    ax: Any = None,
    **kwargs: Any,
) -> Any:
    names = x.snames or [f"Series {x.series}"]
    count = len(names)
    if count > _MOST_SERIES:
        raise PybootValueError(f"At most {_MOST_SERIES} series can be drawn. Use plot=False.")
    is_moving = as_choice("ci_type", ci_type, ("white", "ma")) == "ma"
    if is_moving and x.type != "correlation":
        raise bad_value("ci_type", 'be "white" unless type="correlation"', ci_type)
    has_limits = as_number("ci", ci) != 0 and x.type != "covariance"
    limit = qnorm((1 + as_level("ci", ci)) / 2) / np.sqrt(x.n_used) if has_limits else 0
    style = as_style(kwargs) if count == 1 else as_panel_style(kwargs)
    drawable("The autocorrelation of x", x.acf)

    axes = [one_panel(ax)] if count == 1 else panels(ax, square(count), (3.4, 2.6))
    for panel, (i, j) in zip(axes, itertools.product(range(count), repeat=2), strict=True):
        lags, values = (array.reshape(-1, count, count)[:, i, j] for array in (x.lag, x.acf))
        style.draw(panel, *spikes(lags, values), CURVE)
        panel.axhline(0, color="black", linewidth=0.8)
        for bound in (limit, -limit) if has_limits else ():
            if not is_moving:
                panel.axhline(bound, **GUIDE)
            elif i == j:
                panel.plot(lags[1:], bound * _bartlett_factors(values), **GUIDE)
        panel.locator_params(axis="x", integer=True)
        title = names[i] if i == j else f"{names[i]} & {names[j]}"
        style.label(panel, "Lag", _TITLES[x.type], title)
    return axes[0] if count == 1 else finished(axes, style)


def _bartlett_factors(correlations: FloatArray) -> FloatArray:
    """The widening of the limit at each lag k, for a moving average of order k - 1."""
    return np.sqrt(2 * np.cumsum(correlations[:-1] ** 2) - 1)
