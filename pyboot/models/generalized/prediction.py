"""``predict`` for a generalized linear model: a linear prediction, then the delta method."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_flag
from pyboot.core.printing import format_list
from pyboot.core.types import BoolArray, FloatArray
from pyboot.models.generalized.fit import GeneralizedFit
from pyboot.models.generalized.summaries import as_dispersion
from pyboot.models.generics import predict
from pyboot.models.least_squares import solve_weighted
from pyboot.models.linear.prediction import LinearModel, Prediction, predict_linear


class GeneralizedPrediction(Prediction):
    """Predictions with their standard errors, which R gives no degrees of freedom."""

    def __str__(self) -> str:
        entries = {"fit": self._format(self.fit), "se.fit": self._format(self.se_fit)}
        return format_list({**entries, "residual.scale": self.residual_scale})


class _LinkScale(LinearModel):
    """The linear model of the last scoring step."""

    def is_not_estimable(self, x: FloatArray, tol: float) -> BoolArray:
        # What can be estimated does not depend on the working weights that `qr` carries.
        fit = self.fit
        qr = solve_weighted(fit.x, np.zeros(fit.frame.n), fit.frame.weights).qr
        return LinearModel.is_not_estimable(replace(self, qr=qr), x, tol)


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
