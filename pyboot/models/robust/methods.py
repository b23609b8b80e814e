"""The summary of a robust fit, and its other methods."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_flag
from pyboot.core.generics import confint, summary, tidy, vcov
from pyboot.core.lazy import pd
from pyboot.core.likelihood import logLik
from pyboot.core.printing import format_numbers, format_text_matrix, model_digits, round_decimals
from pyboot.core.types import FloatArray
from pyboot.models.generics import deviance, fitted, hatvalues, predict, residuals
from pyboot.models.intervals import tidy_coefficients, wald_intervals
from pyboot.models.least_squares import QR, decompose
from pyboot.models.linear.influence import by_row
from pyboot.models.linear.methods import fitted_values, normal_log_likelihood, typed_residuals
from pyboot.models.linear.prediction import LinearPredictor, predict_linear
from pyboot.models.robust.fit import RobustFit
from pyboot.models.summaries import CoefficientSummary, format_residuals, scale_lines
from pyboot.models.tables import labelled, with_aliased


class RobustSummary(CoefficientSummary):
    """MASS's ``summary.rlm``. The covariance is `stddev` squared times `unscaled`."""

    fit: RobustFit
    residuals: FloatArray
    sigma: float
    stddev: float
    df: tuple[int, float, int]
    unscaled: FloatArray

    @property
    def _unscaled(self) -> FloatArray:
        return self.unscaled

    @property
    def _columns(self) -> tuple[str, ...]:
        return "Value", "Std. Error", "t value"

    def _correlation_cells(self, values: FloatArray) -> list[str]:
        return format_numbers(round_decimals(values, model_digits()))

    @np.errstate(all="ignore")
    def table(self) -> FloatArray:
        errors = self.stddev * np.sqrt(self.unscaled.diagonal())
        return np.column_stack([self.fit.coefficients, errors, self.fit.coefficients / errors])

    def __str__(self) -> str:
        frame, names, digits = self.fit.frame, self.fit.design.names, model_digits()
        cells = np.reshape(format_numbers(round_decimals(self.table(), digits)), (-1, 3)).tolist()
        lines = ["", f"Call: {self.fit.call}"]
        lines += ["Residuals:", format_residuals(frame, self.residuals, self.df[1], zap=False)]
        lines += ["", "Coefficients:", format_text_matrix(cells, names, self._columns), ""]
        lines += scale_lines(frame, self.sigma, self.df[1])
        return "\n".join(lines + self._correlation_lines())


@summary.register(RobustFit)
@np.errstate(all="ignore")
def _summary(object: RobustFit, /, method: str = "XtX", correlation: bool = False) -> RobustSummary:
    """Huber's (1981, section 7.6) covariance, with his correction for small samples."""
    is_case = object.settings.wt_method == "case"
    counts = object.weights if is_case else np.ones(object.frame.n)
    n, p, psi = counts.sum(), len(object.coefficients), object.settings.psi
    standardised = object.wresid / object.s
    weights, slopes = psi.weights(standardised), psi.slopes(standardised)
    mean_slope = counts @ slopes / n
    slope_variance = counts @ np.square(slopes - mean_slope) / (n - 1)
    correction = 1 + p * slope_variance / (n * mean_slope**2)
    spread = np.sqrt(counts @ np.square(object.wresid * weights) / (n - p))
    row_weights = object.weights
    if as_choice("method", method, ("XtX", "XtWX")) == "XtWX" and object.s > 0:
        row_weights = row_weights * weights / np.average(weights, weights=row_weights)
    qr = _weighted_qr(object, row_weights)
    return RobustSummary(
        fit=object,
        residuals=object.residuals * (1.0 if is_case else np.sqrt(object.weights)),
        sigma=object.s,
        stddev=float(spread * correction / mean_slope),
        df=(p, float(n - p), p),
        unscaled=with_aliased(qr.unscaled_covariance(), qr.kept, p),
        shows_correlation=as_flag("correlation", correlation),
    )


def _weighted_qr(fit: RobustFit, weights: FloatArray) -> QR:
    return decompose((fit.x * np.sqrt(weights)[:, None])[weights > 0])


@vcov.register(RobustFit)
def _vcov(object: RobustFit, /) -> pd.DataFrame:
    found, names = _summary(object), object.design.names
    return labelled(found.stddev * found.stddev * found.unscaled, names, names)


@confint.register(RobustFit)
def _confint(object: RobustFit, /, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
    estimates, errors, _ = _summary(object).table().T
    return wald_intervals(object.design.names, estimates, errors, math.inf, parm, level)


@tidy.register(RobustSummary)
def _tidy_summary(
    x: RobustSummary, /, conf_int: bool = False, conf_level: float = 0.95
) -> pd.DataFrame:
    return tidy_coefficients(x.fit, x.table(), math.inf, conf_int, conf_level)


@tidy.register(RobustFit)
def _tidy(x: RobustFit, /, conf_int: bool = False, conf_level: float = 0.95) -> pd.DataFrame:
    return _tidy_summary(_summary(x), conf_int, conf_level)


@predict.register(RobustFit)
def _predict(object: RobustFit, /, newdata: Any = None, scale: Any = None, **kwargs: Any) -> Any:
    qr = _weighted_qr(object, object.weights)
    model = LinearPredictor(object, np.asarray(object.coefficients), qr, object.s, math.inf)
    return predict_linear(model, newdata, scale=scale, **kwargs)


@deviance.register(RobustFit)
def _deviance(object: RobustFit, /) -> float:
    return float(object.weights @ np.square(object.residuals))


@hatvalues.register(RobustFit)
def _hatvalues(model: RobustFit, /) -> FloatArray:
    """The leverages in the last weighted fit, in which a rejected row has none."""
    hat = np.zeros(model.frame.n)
    hat[model.w > 0] = model.qr.leverages()
    return by_row(model.frame, model.weights, hat[model.weights > 0], 0)


fitted.register(RobustFit, fitted_values)
residuals.register(RobustFit, typed_residuals)
logLik.register(RobustFit, normal_log_likelihood)
