"""``loess``: Cleveland, Grosse and Shyu (1992), chapter 8 of Statistical Models in S."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from pyboot.core.call import Call, capture_call
from pyboot.core.checks import as_choice, as_count, as_flag, as_positive
from pyboot.core.errors import PybootValueError, bad_type, bad_value, unwarned
from pyboot.core.printing import format_number, model_digits, round_decimals
from pyboot.core.result import Result
from pyboot.core.types import FloatArray
from pyboot.formula.frame import ModelFrame, model_frame
from pyboot.formula.variables import Factor, as_numbers
from pyboot.models.fit import FIT_FUNCTIONS, named_settings
from pyboot.models.smoothers.local_lines import middle
from pyboot.models.smoothers.loess_surface import LoessSettings, LoessSurface
from pyboot.models.smoothers.loops_kernel import bisquare_weights
from pyboot.models.smoothers.points import binary_unit


class LoessFit(Result):
    """What `loess` returns. `robust` holds the weights of the last iteration."""

    call: Call
    frame: ModelFrame
    pars: LoessSettings
    x: FloatArray
    y: FloatArray
    weights: FloatArray
    robust: FloatArray
    divisor: FloatArray
    fitted: FloatArray
    residuals: FloatArray
    n: int
    enp: float
    s: float
    one_delta: float
    two_delta: float
    trace_hat: float

    @cached_property
    def surface(self) -> LoessSurface:
        """The fitted surface. It is not stored, but computed again after unpickling."""
        return self.surface_of(self.y, self.robust)

    def surface_of(self, y: FloatArray, weights: FloatArray) -> LoessSurface:
        """The least-squares surface of another response, or under other weights."""
        with unwarned():
            return LoessSurface(self.x / self.divisor, y, weights, _without_statistics(self.pars))

    def refit_call(self, formula: str, **arguments: Any) -> LoessFit:
        """Call `loess` again; `arguments` win over this fit's own settings."""
        settings = asdict(self.pars)
        for name in ("parametric", "drop_square"):  # by name, since the formula may have changed
            settings[name] = list(compress(self.frame.predictors, settings[name]))
        settings["control"] = {name: settings.pop(name) for name in loess_control()}
        if "enp_target" in arguments:
            del settings["span"]
        return loess(formula, **(settings | arguments))

    def _stored_fields(self) -> dict[str, Any]:
        return {name: value for name, value in vars(self).items() if name != "surface"}

    def __str__(self) -> str:
        scale = "Standard Error" if self.pars.family == "gaussian" else "Scale Estimate"
        return (
            f"Call:\n{self.call}\n\nNumber of Observations: {self.n}\n"
            f"Equivalent Number of Parameters: {format_number(round_decimals(self.enp, 2))}\n"
            f"Residual {scale}: {format_number(self.s, model_digits())}"
        )


def loess_control(
    surface: str = "interpolate",
    statistics: str = "approximate",
    trace_hat: str = "exact",
    cell: float = 0.2,
    iterations: int = 4,
) -> dict[str, Any]:
    """The computational settings of `loess`. R: ``stats::loess.control``.

    Parameters
    ----------
    surface : {"interpolate", "direct"}
        Only a direct surface can predict outside the range of the data.
    statistics : {"approximate", "exact"}
    trace_hat : {"exact", "approximate"}
        The approximation is much quicker from about 1,000 rows on.
    cell : float, default 0.2
        A cell of the interpolation holds at most ``n * span * cell`` points.
    iterations : int, default 4
        The number of fits with ``family="symmetric"``.

    Examples
    --------
    >>> fit = pb.loess("dist ~ speed", pb.data("cars"), control=pb.loess_control("direct"))
    >>> pb.predict(fit, {"speed": [30]}).round(1)
    array([168.2])
    """
    return {
        "surface": as_choice("surface", surface, ("interpolate", "direct")),
        "statistics": as_choice("statistics", statistics, ("approximate", "exact")),
        "trace_hat": as_choice("trace_hat", trace_hat, ("exact", "approximate")),
        "cell": as_positive("cell", cell),
        "iterations": as_count("iterations", iterations, 1, 10_000),
    }


def loess(
    formula: str,
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: str = "na.omit",
    model: bool = False,
    span: float | None = None,
    enp_target: float | None = None,
    degree: int = 2,
    parametric: Any = False,
    drop_square: Any = False,
    normalize: bool = True,
    family: str = "gaussian",
    method: str = "loess",
    control: Mapping[str, Any] | None = None,
    *,
    env: Mapping[str, Any] | None = None,
    **settings: Any,
) -> LoessFit:
    """Fit a surface by local polynomial regression. R: ``stats::loess``.

    Parameters
    ----------
    formula : str
        With one to four numeric predictors.
    data, weights, subset, na_action, env : optional
        As in `lm`.
    model : bool
        The data are always kept.
    span : float, default 0.75
        The share of the points in each neighbourhood, at most 1.
    enp_target : float, optional
        Instead of `span`: roughly the equivalent number of parameters.
    degree : {0, 1, 2}
    parametric, drop_square : names, positions or a flag for each predictor
        The predictors to fit globally, and those whose square to leave out.
    normalize : bool, default True
        Divide each of several predictors by its 10% trimmed standard deviation.
    family : {"gaussian", "symmetric"}
        "symmetric" fits again with less weight on outliers.
    method : {"loess"}
    control, **settings
        See `loess_control`.

    Returns
    -------
    LoessFit
        With ``.fitted``, ``.residuals``, ``.enp``, ``.s`` and ``.trace_hat``.
        ``predict(fit, newdata, se=False)`` is NaN outside the range of the data.

    Examples
    --------
    >>> fit = pb.loess("dist ~ speed", pb.data("cars"))
    >>> pb.predict(fit, {"speed": [10, 20, 30]}).round(2)
    array([21.87, 56.46,   nan])
    """
    as_flag("model", model)
    as_choice("method", method, ("loess",))
    frame = model_frame(
        formula,
        data,
        env=env,
        subset=subset,
        weights=weights,
        na_action=na_action,
        functions=FIT_FUNCTIONS,
    )
    y, x = np.array(frame.numeric_response()), predictor_matrix(frame)
    if y.ndim > 1 or frame.offset is not None:
        raise bad_value("formula", "have one response and no offset", formula)
    if not np.abs(x).max() < 1e150:
        raise bad_value("The predictors", "be finite, and below 1e150 in size", np.abs(x).max())
    names, degree = list(frame.predictors), as_count("degree", degree, 0, 2)
    squares = _flags("drop_square", drop_square, names, x.shape[1])
    if any(squares) and (degree < 2 or x.shape[1] < 2):
        raise bad_value("drop_square", "go with degree=2 and several predictors", drop_square)
    terms = math.comb(x.shape[1] + degree, degree) - sum(squares)
    pars = LoessSettings(
        span=_span(span, enp_target, terms, frame.n),
        degree=degree,
        normalize=as_flag("normalize", normalize),
        parametric=_flags("parametric", parametric, names, x.shape[1]),
        drop_square=squares,
        family=as_choice("family", family, ("gaussian", "symmetric")),
        **_control(control, settings),
    )
    if all(pars.parametric):
        raise bad_value("parametric", "leave out at least one predictor", parametric)
    call = capture_call("loess", formula=formula, data=data, span=span)
    with np.errstate(all="ignore"):
        return _fit(call, frame, x, y, pars)


def predictor_matrix(frame: ModelFrame) -> FloatArray:
    """A column for each predictor."""
    columns = []
    for label, variable in frame.predictors.items():
        if isinstance(variable, Factor):
            raise bad_type(f"The predictor {label}", "hold numbers", variable.levels)
        columns.append(as_numbers(label, variable))
    x = np.column_stack(columns) if columns else np.empty((0, 0))
    if not 1 <= x.shape[1] <= 4:
        raise bad_value("formula", "have 1 to 4 predictors", frame.terms.formula)
    return x


def _flags(name: str, value: Any, names: list[str], count: int) -> tuple[bool, ...]:
    if isinstance(value, bool):
        return (value,) * count
    items = list(value) if isinstance(value, list | tuple) or np.ndim(value) else [value]
    if len(items) == count and all(isinstance(item, bool | np.bool_) for item in items):
        return tuple(map(bool, items))
    chosen = {
        names.index(as_choice(name, item, names))
        if isinstance(item, str)
        else as_count(name, item, 0, count - 1)
        for item in items
    }
    return tuple(k in chosen for k in range(count))


def _span(span: Any, enp_target: Any, terms: int, n: int) -> float:
    if enp_target is None:
        share = 0.75 if span is None else as_positive("span", span)
    elif span is None:
        share = 1.2 * terms / as_positive("enp_target", enp_target)
    else:
        raise bad_value("enp_target", "be left out when span is given", enp_target)
    if share > 1:  # scikit-misc refuses it
        raise bad_value("span", "be at most 1", share, "For a smoother fit, lower the degree.")
    if math.floor(n * share + 1e-5) <= terms:
        raise bad_value("span", f"take in more of the {n} rows than the {terms} local terms", share)
    return share


def _control(control: Any, settings: dict[str, Any]) -> dict[str, Any]:
    usual = loess_control()
    known = named_settings("control", control, list(usual))
    known |= {as_choice("A setting of loess", key, list(usual)): x for key, x in settings.items()}
    return loess_control(**known) if known else usual


def _without_statistics(pars: LoessSettings) -> LoessSettings:
    return replace(pars, statistics="approximate", trace_hat="approximate")


def _divisors(x: FloatArray, pars: LoessSettings, names: list[str]) -> FloatArray:
    spreads = np.ones(x.shape[1])
    if pars.normalize and x.shape[1] > 1:
        trim = math.ceil(0.1 * len(x))
        for k, column in enumerate(np.sort(x, axis=0)[trim:-trim].T):
            unit = binary_unit(column)
            spreads[k] = (column / unit).std(ddof=1) * unit
    if not (spreads.min() > 0 and np.ptp(x, axis=0).all()):
        raise PybootValueError(
            f"Each of the predictors {names} must vary; to be normalized, also without its lowest "
            "and highest tenth. Drop the one that does not, or use normalize=False."
        )
    return spreads


def _fit(
    call: Call, frame: ModelFrame, x: FloatArray, y: FloatArray, pars: LoessSettings
) -> LoessFit:
    divisor, weights = _divisors(x, pars, list(frame.predictors)), np.array(frame.row_weights())
    scaled, quick = x / divisor, _without_statistics(pars)
    first = surface = LoessSurface(scaled, y, weights, pars)
    robust, errors = weights, y - first.fitted
    # scikit-misc's own robust fit takes one step more than R's, so the steps are taken here.
    if pars.family == "symmetric" and pars.iterations > 1:
        for _ in range(pars.iterations - 1):
            robustness = _robustness(np.abs(y - surface.fitted))
            robust = weights * robustness
            surface = LoessSurface(scaled, y, robust, quick)
        pseudovalues = surface.fitted + _pseudo_residuals(y - surface.fitted, weights, robustness)
        if np.isfinite(pseudovalues).all():
            errors = pseudovalues - LoessSurface(scaled, pseudovalues, weights, quick).fitted
    unit = binary_unit(errors)
    fit = LoessFit(
        call=call,
        frame=frame,
        pars=pars,
        x=x,
        y=y,
        weights=weights,
        robust=robust,
        divisor=divisor,
        fitted=surface.fitted,
        residuals=y - surface.fitted,
        n=frame.n,
        enp=first.one_delta + 2 * first.trace_hat - frame.n,
        s=float(np.sqrt(weights @ (errors / unit) ** 2 / first.one_delta)) * unit,
        one_delta=first.one_delta,
        two_delta=first.two_delta,
        trace_hat=first.trace_hat,
    )
    vars(fit)["surface"] = surface
    return fit


def _robustness(misses: FloatArray) -> FloatArray:
    weights, cutoff = np.ones(len(misses)), 6 * middle(misses)
    if cutoff > 0:
        bisquare_weights(misses, cutoff, weights)
    return weights


def _pseudo_residuals(residuals: FloatArray, weights: FloatArray, robust: FloatArray) -> Any:
    """Residuals that give least squares the variance of the robust fit: psi over its mean slope."""
    sizes = np.abs(residuals) * np.sqrt(weights)
    slopes = np.sqrt(robust) * (1 - 5 * (sizes / (6 * middle(sizes))) ** 2)
    return robust * residuals / slopes.mean()
