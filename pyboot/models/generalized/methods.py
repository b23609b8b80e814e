"""The methods of a glm: residuals, likelihood, robust covariance and prediction."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_flag, as_positive
from pyboot.core.generics import nobs
from pyboot.core.lazy import pd
from pyboot.core.likelihood import LogLik, logLik
from pyboot.core.printing import format_list
from pyboot.core.types import BoolArray, FloatArray
from pyboot.models.generalized.fit import GeneralizedFit
from pyboot.models.generics import deviance, fitted, predict, residuals
from pyboot.models.inference.conventions import default_df
from pyboot.models.inference.sandwich import robust_covariance, vcovHC
from pyboot.models.least_squares import solve_weighted
from pyboot.models.linear.methods import fitted_values
from pyboot.models.linear.prediction import LinearPredictor, Prediction, predict_linear

_RESIDUAL_TYPES = ("deviance", "pearson", "working", "response", "partial")


@residuals.register(GeneralizedFit)
def typed_residuals(object: GeneralizedFit, /, type: str = "deviance") -> Any:
    """The residuals of McCullagh and Nelder (1989), section 2.4."""
    kind = as_choice("type", type, _RESIDUAL_TYPES)
    values = object.frame.pad(unpadded_residuals(object, kind))
    return predict(object, type="terms").add(values, axis=0) if kind == "partial" else values


def unpadded_residuals(fit: GeneralizedFit, kind: str) -> Any:
    """The residuals of one type, for the rows that the fit used."""
    law, mu = fit.family.law, fit.valid_means
    if kind == "response":
        return fit.y - fit.fitted_values
    if kind == "pearson":
        return (fit.y - mu) * np.sqrt(fit.prior_weights / law.variance(mu))
    if kind != "deviance":
        return fit.residuals
    if fit.df_residual == 0:
        return np.zeros(len(mu))
    sizes = np.sqrt(np.maximum(fit.prior_weights * law.unit_deviance(fit.y, mu), 0))
    return np.where(fit.y > mu, sizes, -sizes)


@nobs.register(GeneralizedFit)
def _nobs(object: GeneralizedFit, /) -> int:
    return object.df_residual + object.rank


@logLik.register(GeneralizedFit)
def _log_likelihood(object: GeneralizedFit, /) -> LogLik:
    return LogLik(object.parameter_count - object.aic / 2, object.parameter_count, object.frame.n)


@vcovHC.register(GeneralizedFit)
def _vcov_hc(
    x: GeneralizedFit, /, type: str | None = None, omega: Any = None, sandwich: bool = True
) -> pd.DataFrame:
    scores = x.weights * x.residuals
    # sandwich's own dispersion, which cancels from every type but shows in the middle matrix.
    dispersion = scores @ scores / x.weights.sum() if x.family.law.has_dispersion else 1.0
    return robust_covariance(x, x.prior_weights, scores, dispersion, type, omega, sandwich)


deviance.register(GeneralizedFit, lambda object: object.deviance)
fitted.register(GeneralizedFit, fitted_values)
default_df.register(GeneralizedFit, lambda fit: math.inf)


def as_dispersion(fit: GeneralizedFit, dispersion: Any) -> float:
    """The dispersion that the user gave, or else the fit's."""
    return fit.dispersion if dispersion is None else as_positive("dispersion", dispersion)


class GeneralizedPrediction(Prediction):
    """Predictions with their standard errors, which R gives no degrees of freedom."""

    def __str__(self) -> str:
        entries = {"fit": self._format(self.fit), "se.fit": self._format(self.se_fit)}
        return format_list({**entries, "residual.scale": self.residual_scale})


class _LinkScale(LinearPredictor):
    """The weighted linear model of the last scoring step, which predicts on the link scale."""

    def is_not_estimable(self, x: FloatArray, tol: float) -> BoolArray:
        # What can be estimated does not depend on the working weights that `qr` carries.
        fit = self.fit
        qr = solve_weighted(fit.x, np.zeros(fit.frame.n), fit.frame.weights).qr
        return LinearPredictor.is_not_estimable(replace(self, qr=qr), x, tol)


@predict.register(GeneralizedFit)
@np.errstate(all="ignore")
def _predict(
    object: GeneralizedFit,
    /,
    newdata: Any = None,
    type: str = "link",
    se_fit: bool = False,
    dispersion: float | None = None,
    terms: Any = None,
    na_action: str = "na.pass",
) -> Any:
    kind = as_choice("type", type, ("link", "response", "terms"))
    scale, se_fit = math.sqrt(as_dispersion(object, dispersion)), as_flag("se_fit", se_fit)
    model = _LinkScale(object, np.asarray(object.coefficients), object.qr, scale, math.inf)
    linear_type = "terms" if kind == "terms" else "response"
    linear = predict_linear(
        model, newdata, se_fit, type=linear_type, terms=terms, na_action=na_action
    )
    curves = object.family.curves
    if not se_fit:
        return curves.mean(linear) if kind == "response" else linear
    fields = vars(linear)
    if kind == "response":
        errors = linear.se_fit * np.abs(curves.slope(linear.fit))
        fields = fields | {"fit": curves.mean(linear.fit), "se_fit": errors}
    return GeneralizedPrediction(**fields)
