"""The accessors of a generalized linear model: residuals, diagnostics, likelihood, sandwich."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice
from pyboot.core.generics import nobs
from pyboot.core.lazy import pd
from pyboot.core.likelihood import LogLik, logLik
from pyboot.core.types import FloatArray
from pyboot.models.generalized.fit import GeneralizedFit
from pyboot.models.generics import deviance, fitted, hatvalues, predict, residuals, rstandard
from pyboot.models.inference.conventions import default_df
from pyboot.models.inference.sandwich import robust_covariance, vcovHC
from pyboot.models.linear.influence import padded

_RESIDUAL_TYPES = ("deviance", "pearson", "working", "response", "partial")


@fitted.register(GeneralizedFit)
def _fitted(object: GeneralizedFit, /) -> FloatArray:
    return object.frame.pad(object.fitted_values)


@residuals.register(GeneralizedFit)
def typed_residuals(object: GeneralizedFit, /, type: str = "deviance") -> Any:
    """The residuals of McCullagh and Nelder (1989), section 2.4."""
    kind = as_choice("type", type, _RESIDUAL_TYPES)
    values = object.frame.pad(_unpadded_residuals(object, kind))
    return predict(object, type="terms").add(values, axis=0) if kind == "partial" else values


def _unpadded_residuals(fit: GeneralizedFit, kind: str) -> Any:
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


@deviance.register(GeneralizedFit)
def _deviance(object: GeneralizedFit, /) -> float:
    return object.deviance


@nobs.register(GeneralizedFit)
def _nobs(object: GeneralizedFit, /) -> int:
    return object.df_residual + object.rank


@logLik.register(GeneralizedFit)
def _log_likelihood(object: GeneralizedFit, /) -> LogLik:
    return LogLik(object.parameter_count - object.aic / 2, object.parameter_count, object.frame.n)


@hatvalues.register(GeneralizedFit)
def _hatvalues(model: GeneralizedFit, /) -> FloatArray:
    return padded(replace(model.frame, weights=model.prior_weights), model.qr.leverages(), 0)


@rstandard.register(GeneralizedFit)
def _rstandard(model: GeneralizedFit, /, *, type: str = "deviance") -> FloatArray:
    raw = _unpadded_residuals(model, as_choice("type", type, _RESIDUAL_TYPES[:2]))
    with np.errstate(all="ignore"):
        spread = np.sqrt(model.dispersion * (1 - model.qr.leverages()))
        values = raw[model.prior_weights > 0] / spread
    values[np.isinf(values)] = np.nan
    return padded(replace(model.frame, weights=model.prior_weights), values, np.nan)


@vcovHC.register(GeneralizedFit)
def _vcov_hc(
    x: GeneralizedFit, /, type: str | None = None, omega: Any = None, sandwich: bool = True
) -> pd.DataFrame:
    scores = x.weights * x.residuals
    # sandwich's own dispersion, which cancels from every type but shows in the middle matrix.
    dispersion = scores @ scores / x.weights.sum() if x.family.law.has_dispersion else 1.0
    return robust_covariance(x, x.prior_weights, scores, dispersion, type, omega, sandwich)


default_df.register(GeneralizedFit, lambda fit: math.inf)
