"""A likelihood from a formula in a bootstrap."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from pyboot.core.types import FloatArray, IntArray
from pyboot.models.likelihood.formulas import FormulaLikelihood
from pyboot.models.likelihood.methods import formula_of
from pyboot.models.likelihood.moments import drawn
from pyboot.models.likelihood.result import LikelihoodFit, maximise
from pyboot.models.parametric.variables import ParametricCases
from pyboot.models.refittable import refittable


@refittable.register(LikelihoodFit)
class LikelihoodCases(ParametricCases):
    fit: LikelihoodFit
    supports = ("case", "parametric")

    def __init__(self, fit: LikelihoodFit) -> None:
        self.model = formula_of(fit, "Resampling")
        super().__init__(fit, self.model.variables.frame)
        self.response = self.model.y

    def refit(self, rows: IntArray) -> LikelihoodFit:
        return self._fit(self.model.take(rows))

    def refit_response(self, response: FloatArray) -> LikelihoodFit:
        return self._fit(replace(self.model, new_response=np.array(response, float)))

    def simulate(self) -> FloatArray:
        return drawn(self.model, np.asarray(self.fit.fullcoef), 1)[:, 0]

    def _fit(self, model: FormulaLikelihood) -> LikelihoodFit:
        fit = self.fit
        start = np.array(fit.fullcoef)
        return maximise(model, start, fit.settings, fit.call, fit.arguments, measures_now=False)
