"""Quantile-quantile plots."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from keyword import iskeyword
from typing import TYPE_CHECKING, Any

import numpy as np

from pyboot.core.call import capture_call
from pyboot.core.checks import as_flag, as_function
from pyboot.core.coerce import as_vector, flatten
from pyboot.core.errors import PybootValueError, bad_value, describe
from pyboot.core.generics import tidy
from pyboot.core.lazy import pd
from pyboot.core.result import Listing
from pyboot.core.types import FloatArray
from pyboot.descriptive.axes import all_values
from pyboot.descriptive.quantiles import quantile
from pyboot.distributions import ppoints, qnorm
from pyboot.plots.canvas import drawable, is_drawn, one_panel, straight_line
from pyboot.plots.style import GUIDE, POINTS, as_style

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Points(Listing):
    """The coordinates of a plot that was not drawn."""

    x: FloatArray
    y: FloatArray


@tidy.register(Points)
def _tidy_points(x: Points) -> pd.DataFrame:
    return pd.DataFrame({"x": x.x, "y": x.y})


def qqnorm(
    y: Any,
    ylim: Any = None,
    main: str = "Normal Q-Q Plot",
    xlab: str = "Theoretical Quantiles",
    ylab: str = "Sample Quantiles",
    plot_it: bool = True,
    datax: bool = False,
    *,
    ax: Axes | None = None,
    **kwargs: Any,
) -> Any:
    """Plot a sample against the quantiles of the standard normal. R: ``qqnorm``.

    Parameters
    ----------
    y : array_like
        Missing values are left out.
    ylim, main, xlab, ylab : optional
        `ylim` and `ylab` belong to the sample's axis.
    plot_it : bool, default True
        If false, return the coordinates instead, as ``.x`` and ``.y`` in the order of the data.
    datax : bool, default False
        Put the sample on the horizontal axis.
    ax, **kwargs
        As in `plot`.

    Returns
    -------
    Axes

    Examples
    --------
    >>> ax = pb.qqnorm(pb.data("galaxies"))
    >>> pb.qqnorm([3, 1, 2], plot_it=False).x.round(3)
    array([ 0.869, -0.869,  0.   ])
    """
    sample = _as_sample("y", y, keep_missing=True)
    points = Points(x=scores(sample, qnorm), y=sample.copy())
    options = {"main": main, "xlab": xlab, "ylab": ylab, "ylim": ylim}
    if as_flag("datax", datax):
        points = Points(x=points.y, y=points.x)
        if "xlim" in kwargs:
            raise bad_value("xlim", "be given as ylim when datax=True", kwargs["xlim"])
        options = {"main": main, "xlab": ylab, "ylab": xlab, "xlim": ylim}
    if not is_drawn("plot_it", plot_it, ax=ax, ylim=ylim, **kwargs):
        return points
    style = as_style(options | kwargs)
    drawable("y", sample)
    ax = one_panel(ax)
    style.draw(ax, points.x, points.y, POINTS)
    style.label(ax, "", "")
    return ax


def qqline(
    y: Any,
    datax: bool = False,
    distribution: Callable[..., Any] = qnorm,
    probs: Any = (0.25, 0.75),
    qtype: int = 7,
    *,
    ax: Axes | None = None,
    **kwargs: Any,
) -> Axes:
    """Add to a Q-Q plot the line through two of its quantiles. R: ``qqline``.

    Parameters
    ----------
    y : array_like
    datax : bool, default False
        As given to `qqnorm`.
    distribution : callable, default qnorm
        The theoretical quantile function.
    probs : pair of float, default (0.25, 0.75)
    qtype : int, default 7
        The `type` of `quantile`.
    ax : Axes, optional
        By default the current axes, which are those of the last new plot.
    **kwargs
        ``col``, ``lty``, ``lwd`` and the properties of a matplotlib line.

    Returns
    -------
    Axes

    Examples
    --------
    >>> galaxies = pb.data("galaxies")
    >>> ax = pb.qqnorm(galaxies)
    >>> pb.qqline(galaxies, col="red") is ax
    True
    """
    from matplotlib import pyplot

    style = as_style(kwargs, frame=())
    levels = as_vector("probs", probs)
    if len(levels) != 2:
        raise bad_value("probs", "be two probabilities", probs)
    observed = np.asarray(quantile(_as_sample("y", y), levels, type=qtype))
    expected = _quantiles("distribution", as_function("distribution", distribution), levels)
    across, up = (observed, expected) if as_flag("datax", datax) else (expected, observed)
    with np.errstate(all="ignore"):
        slope = (up[1] - up[0]) / (across[1] - across[0])
        intercept = up[0] - slope * across[0]
    if not np.isfinite(intercept):
        raise PybootValueError(
            f"No line of finite slope joins the quantiles {describe(across)} and {describe(up)}. "
            "Choose other probs."
        )
    ax = pyplot.gca() if ax is None else one_panel(ax)
    straight_line(ax, intercept, slope, **{**GUIDE, "linestyle": "solid", **style.marks})
    if not (ax.get_xlabel() or ax.get_ylabel()):
        titles = ["Theoretical Quantiles", "Sample Quantiles"][:: -1 if datax else 1]
        style.label(ax, titles[0], titles[1], ax.get_title())
    return ax


def qqplot(
    x: Any,
    y: Any,
    plot_it: bool = True,
    xlab: str | None = None,
    ylab: str | None = None,
    *,
    dparams: Any = None,
    ax: Axes | None = None,
    **kwargs: Any,
) -> Any:
    """Plot a sample's quantiles against another's, or against a distribution's. R: ``qqplot``.

    Parameters
    ----------
    x : array_like
        Missing values are left out.
    y : array_like or callable
        A second sample, for the vertical axis; the longer one is interpolated. Or a quantile
        function, whose values go on the horizontal axis, with the identity line.
    plot_it : bool, default True
        If false, return the coordinates instead, as ``.x`` and ``.y``.
    xlab, ylab : str, optional
    dparams : dict, NamedArray or sequence, optional
        The parameters of the quantile function, such as a fit's ``estimate``.
    ax, **kwargs
        As in `plot`. R's confidence band, ``conf.level``, is absent.

    Returns
    -------
    Axes

    Examples
    --------
    >>> hours = pb.data("aircondit7")["hours"]
    >>> pb.qqplot(hours, pb.qexp, dparams={"rate": 1 / 64}).get_xlabel()
    'Quantiles of qexp(rate=0.01562)'
    """
    call = capture_call("qqplot")
    sample = np.sort(_as_sample("x", x))
    if callable(y):
        function, title = _with_parameters(y, dparams)
        points = Points(x=_quantiles("y", function, ppoints(len(sample))), y=sample)
        titles, names = (f"Quantiles of {title}", call.argument("x", 0)), ("y's quantiles", "x")
    elif dparams is not None:
        raise bad_value("dparams", "be left out unless y is a quantile function", dparams)
    else:
        points = matched_quantiles(sample, np.sort(_as_sample("y", y)))
        titles, names = (call.argument("x", 0), call.argument("y", 1)), ("x", "y")
    if not is_drawn("plot_it", plot_it, ax=ax, xlab=xlab, ylab=ylab, **kwargs):
        return points
    style = as_style({"xlab": xlab, "ylab": ylab, **kwargs})
    drawable(names[0], points.x)
    drawable(names[1], points.y)
    ax = one_panel(ax)
    style.draw(ax, points.x, points.y, POINTS)
    if callable(y):
        straight_line(ax, 0, 1, **GUIDE)
    style.label(ax, *titles)
    return ax


def scores(sample: FloatArray, function: Callable[..., Any]) -> FloatArray:
    """The theoretical quantile that goes with each value, in the order of the data."""
    count = np.count_nonzero(~np.isnan(sample))
    result = np.full(len(sample), np.nan)
    result[np.argsort(sample, kind="stable")[:count]] = function(ppoints(count))
    return result


def matched_quantiles(x: FloatArray, y: FloatArray) -> Points:
    """Two sorted samples, the longer one interpolated to the length of the shorter."""
    count = min(len(x), len(y))
    x, y = (np.interp(np.linspace(0, len(v) - 1, count), np.arange(len(v)), v) for v in (x, y))
    return Points(x=x, y=y)


def _as_sample(name: str, value: Any, keep_missing: bool = False) -> FloatArray:
    sample = all_values(value, na_rm=not keep_missing, name=name)
    if np.isnan(sample).all():
        raise bad_value(name, "have a value that is not missing", value)
    return sample


def _quantiles(name: str, function: Callable[..., Any], levels: FloatArray) -> FloatArray:
    values = as_vector(f"The result of {name}", function(levels))
    if len(values) != len(levels):
        raise bad_value(name, f"return a quantile for each of {len(levels)} probabilities", values)
    return values.copy()


def _with_parameters(function: Callable[..., Any], dparams: Any) -> tuple[Callable[..., Any], str]:
    """The quantile function at the given parameters, and its name for an axis."""
    values, names = flatten("dparams", () if dparams is None else dparams)
    pairs = list(zip(names or [""] * len(values), values.tolist(), strict=True))
    positional = [value for name, value in pairs if not name]
    keywords = {name + "_" * iskeyword(name): value for name, value in pairs if name}
    shown = [f"{x:.4g}" for x in positional] + [f"{k}={x:.4g}" for k, x in keywords.items()]
    title = describe(function) + (f"({', '.join(shown)})" if shown else "")
    try:
        inspect.signature(function).bind(0.5, *positional, **keywords)
    except TypeError as error:
        reason = f"It says: {error}."
        raise bad_value("dparams", f"fit {describe(function)}", dparams, reason) from None
    except ValueError:  # a compiled function need not have a signature
        pass
    return lambda p: function(p, *positional, **keywords), title
