"""The methods of a `loess` fit."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from pyboot.core.checks import as_flag
from pyboot.core.coerce import as_floats, is_frame
from pyboot.core.errors import PybootValueError, RDifferenceWarning, bad_value, warn
from pyboot.core.generics import glance, nobs, summary, tidy
from pyboot.core.lazy import pd
from pyboot.core.printing import format_number, round_decimals
from pyboot.core.result import Listing, Result
from pyboot.core.types import FloatArray
from pyboot.distributions import pf
from pyboot.formula.new_data import new_frame
from pyboot.models.fit import FIT_FUNCTIONS, ModelFit
from pyboot.models.generics import anova, fitted, predict, residuals, update
from pyboot.models.smoothers.loess_fit import LoessFit, predictor_matrix
from pyboot.models.smoothers.loess_surface import smoother_row
from pyboot.models.terms_tests import anova_table, require_same_kind


class LoessPrediction(Listing):
    """What ``predict(fit, se=True)`` returns."""

    fit: FloatArray
    se_fit: FloatArray
    residual_scale: float
    df: float


class LoessSummary(Result):
    """A `loess` fit with its settings."""

    fit: LoessFit

    def __str__(self) -> str:
        pars, trace = self.fit.pars, format_number(round_decimals(self.fit.trace_hat, 2))
        steps = f"\t    iterations = {pars.iterations}" if pars.family == "symmetric" else ""
        cell = f"\t  cell = {format_number(pars.cell)}" if pars.surface == "interpolate" else ""
        return (
            f"{self.fit}\nTrace of smoother matrix: {trace}  ({pars.trace_hat})\n\n"
            f"Control settings:\n  span     :  {format_number(pars.span)}\n"
            f"  degree   :  {pars.degree}\n  family   :  {pars.family}{steps}\n"
            f"  surface  :  {pars.surface}{cell}\n  normalize:  {_flags(pars.normalize)}\n"
            f" parametric:  {_flags(*pars.parametric)}\ndrop.square:  {_flags(*pars.drop_square)}"
        )


def _flags(*flags: bool) -> str:
    return " ".join(str(flag).upper() for flag in flags)


@predict.register(LoessFit)
def _predict(object: LoessFit, /, newdata: Any = None, se: bool = False) -> Any:
    wants_errors = as_flag("se", se)
    if newdata is None and not wants_errors:
        return object.frame.pad(object.fitted)
    x = object.x if newdata is None else _new_points(object, newdata)
    is_direct = object.pars.surface == "direct"
    known = np.abs(x) < 1e150 if is_direct else (x >= object.x.min(0)) & (x <= object.x.max(0))
    inside, values, errors = known.all(axis=1), *np.full((2, len(x)), np.nan)
    if inside.any():
        evaluate = _directly if is_direct else _by_interpolation
        values[inside], errors[inside] = evaluate(object, x[inside] / object.divisor, wants_errors)
    if not wants_errors:
        return values
    if newdata is None:
        values, errors = object.frame.pad(values), object.frame.pad(errors)
    df = object.one_delta**2 / object.two_delta if object.two_delta else np.nan
    return LoessPrediction(fit=values, se_fit=errors, residual_scale=object.s, df=df)


def _directly(fit: LoessFit, points: FloatArray, wants_errors: bool) -> tuple[Any, Any]:
    x, variances = fit.x / fit.divisor, _variances(fit)
    rows = (smoother_row(x, fit.robust, point, fit.pars) for point in points)
    values, squares = np.array([(row @ fit.y, row**2 @ variances) for row in rows]).T
    return values, fit.s * np.sqrt(squares)


def _by_interpolation(fit: LoessFit, points: FloatArray, wants_errors: bool) -> tuple[Any, Any]:
    values = fit.surface.heights(points)
    if not wants_errors:
        return values, np.nan
    if fit.frame.weights is None and fit.pars.degree:
        # The errors do not depend on the response, but scikit-misc needs one with residuals.
        rough = np.sin(np.arange(fit.n) ** 2.0)
        return values, fit.s * fit.surface_of(rough, fit.weights).unit_errors(points)
    # scikit-misc's errors are wrong with weights, and absent at degree 0. The fit is linear in the
    # response, so fitting each unit vector gives that row's share of a prediction.
    squares = np.zeros(len(points))
    for row, variance in enumerate(_variances(fit)):
        surface = fit.surface_of(np.eye(1, fit.n, row)[0], fit.weights)
        squares += variance * surface.heights(points) ** 2
    return values, fit.s * np.sqrt(squares)


def _variances(fit: LoessFit) -> FloatArray:
    """The variance of each response, for a residual scale of 1; 0 for a row of weight 0."""
    return 1 / np.where(fit.weights > 0, fit.weights, np.inf)


def _new_points(fit: LoessFit, newdata: Any) -> FloatArray:
    """The predictors at which to predict, from a table of variables or from their own values."""
    if is_frame(newdata) or isinstance(newdata, Mapping):
        return predictor_matrix(new_frame(fit.frame, newdata, FIT_FUNCTIONS))
    x = as_floats("newdata", newdata)
    x = x.reshape(-1, 1) if x.ndim < 2 else x
    if x.shape[1:] != fit.x.shape[1:]:
        raise bad_value("newdata", f"be a table, or have {fit.x.shape[1]} column(s)", newdata)
    return x


fitted.register(LoessFit, lambda object: object.frame.pad(object.fitted))
residuals.register(LoessFit, lambda object: object.frame.pad(object.residuals))
nobs.register(LoessFit, lambda object: object.n)
summary.register(LoessFit, lambda object: LoessSummary(fit=object))
tidy.register(LoessSummary, lambda x: tidy(x.fit))
update.register(LoessFit, update.dispatch(ModelFit))


@anova.register(LoessFit)
@np.errstate(all="ignore")
def _anova(object: LoessFit, /, *others: Any) -> pd.DataFrame:
    """The approximate F tests of Cleveland and Devlin (1988), each fit against the one before."""
    fits = (object, *others)
    require_same_kind(fits, LoessFit, "loess")
    if not all(np.array_equal(np.sort(fit.y), np.sort(object.y)) for fit in others):
        raise PybootValueError("anova needs loess fits of the same response, on the same rows.")
    enp, s, first, second = np.array([(f.enp, f.s, f.one_delta, f.two_delta) for f in fits]).T
    rss, largest = s**2 * first, enp.argmax()
    gains, first_gaps, second_gaps = np.abs(np.diff([rss, first, second], prepend=np.nan))
    f = gains / first_gaps / s[largest] ** 2
    df = first[largest] ** 2 / second[largest]
    p = pf(f, first_gaps**2 / second_gaps, df, lower_tail=False)
    if len(fits) > 2:
        warn(
            "With over two loess fits, R tests each F on the degrees of freedom of another pair. "
            "These p-values use each pair's own.",
            RDifferenceWarning,
        )
    models = "".join(f"Model {k}: {fit.call}\n" for k, fit in enumerate(fits, 1))
    heading = f"{models}\nAnalysis of Variance:   denominator df {format_number(round(df, 2))}\n"
    columns = {"ENP": enp.round(2), "RSS": rss, "F-value": f, "Pr(>F)": p}
    return anova_table(columns, range(1, len(fits) + 1), heading)


@glance.register(LoessFit)
@tidy.register(LoessFit)
def _tidy(x: LoessFit, /) -> pd.DataFrame:
    figures = {"span": x.pars.span, "enp": x.enp, "sigma": x.s, "trace.hat": x.trace_hat}
    return pd.DataFrame([figures | {"nobs": x.n}])


@tidy.register(LoessPrediction)
def _tidy_prediction(x: LoessPrediction, /) -> pd.DataFrame:
    return pd.DataFrame({"fit": x.fit, "se.fit": x.se_fit})
