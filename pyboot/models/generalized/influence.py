"""One-step deletion diagnostics of a glm: Williams (1987), Applied Statistics 36, 181-191."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np

from pyboot.core.types import FloatArray
from pyboot.models.generalized.fit import GeneralizedFit
from pyboot.models.generalized.methods import _unpadded_residuals
from pyboot.models.linear.influence import (
    cooks,
    cooks_distance,
    deleted_sigmas,
    finite_or_nan,
    padded,
    rstudent,
    sigma,
)


@sigma.register(GeneralizedFit)
def _sigma(object: GeneralizedFit, /) -> float:
    return math.sqrt(object.dispersion)


@rstudent.register(GeneralizedFit)
@np.errstate(all="ignore")
def _rstudent(model: GeneralizedFit, /) -> FloatArray:
    deviance, pearson = _residuals(model, "deviance"), _residuals(model, "pearson")
    leverages = model.qr.leverages()
    values = np.sign(deviance) * np.sqrt(deviance**2 + leverages * pearson**2 / (1 - leverages))
    if model.family.law.has_dispersion:
        values /= deleted_sigmas(deviance, 1 - leverages, model.df_residual)
    return _padded(model, finite_or_nan(values))


@cooks_distance.register(GeneralizedFit)
@np.errstate(all="ignore")
def _cooks_distance(model: GeneralizedFit, /) -> FloatArray:
    scaled = _residuals(model, "pearson") / np.sqrt(model.dispersion)
    return _padded(model, cooks(scaled, model.qr.leverages(), model.rank))


def _residuals(fit: GeneralizedFit, kind: str) -> FloatArray:
    return np.asarray(_unpadded_residuals(fit, kind)[fit.prior_weights > 0])


def _padded(fit: GeneralizedFit, values: FloatArray) -> FloatArray:
    return padded(replace(fit.frame, weights=fit.prior_weights), values, np.nan)
