"""A nonlinear regression in a bootstrap."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pyboot.core.errors import RDifferenceWarning, warn
from pyboot.core.materiality import INTERVAL_SHIFT
from pyboot.core.types import FloatArray, IntArray
from pyboot.models.nonlinear.curve import NlsCurve
from pyboot.models.nonlinear.fitting import solve
from pyboot.models.nonlinear.problem import Tangent
from pyboot.models.nonlinear.result import NonlinearFit, fit_at
from pyboot.models.parametric.variables import ParametricCases
from pyboot.models.refittable import Refittable, refittable

_WIDTH = 3.92  # of a 95% interval, in standard errors


@refittable.register(NonlinearFit)
class CurveCases(ParametricCases):
    fit: NonlinearFit
    supports = ("case", "residual")

    def __init__(self, fit: NonlinearFit) -> None:
        super().__init__(fit, fit.frame)
        self.response, self.fitted = fit.curve.y, fit.fitted_values
        self.root_weights = fit.curve.root_weights

    def without_idle_cases(self) -> Refittable:
        if self.root_weights.all():
            return self
        warn("Rows of weight 0 are not resampled. R keeps them.", RDifferenceWarning)
        return CurveCases(self.refit(np.flatnonzero(self.root_weights)))

    def refit(self, rows: IntArray) -> NonlinearFit:
        return self._fit(self.fit.curve.take(rows))

    def refit_response(self, response: FloatArray) -> NonlinearFit:
        return self._fit(replace(self.fit.curve, new_response=np.array(response)))

    def modified_residuals(self) -> FloatArray:
        """R's uncentred residuals, unless they would shift the replicates materially."""
        fit, settings = self.fit, self.fit.settings
        residuals = self.root_weights * (self.response - self.fitted)
        problem, par = fit.curve.problem(settings.lower, settings.upper), np.array(fit.coefficients)
        with np.errstate(all="ignore"):
            jacobian = problem.careful_jacobian(par, problem.values(par))
            shifts = Tangent(jacobian, np.full(self.n, residuals.mean())).step() / fit.errors
        if not abs(shifts).max() > INTERVAL_SHIFT * _WIDTH:
            return np.asarray(residuals)
        warn(
            f"The residuals are centred before they are resampled. R leaves their mean in, which "
            f"shifts its replicates by up to {abs(shifts).max():.2g} standard errors.",
            RDifferenceWarning,
        )
        return np.asarray(residuals - residuals.mean())

    @np.errstate(all="ignore")
    def _fit(self, curve: NlsCurve) -> NonlinearFit:
        fit = self.fit
        stop = solve(curve, np.array(fit.coefficients), fit.settings)
        return fit_at(stop, curve, fit.settings, fit.data_name, fit.arguments)
