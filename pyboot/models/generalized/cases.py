"""The cases of a generalized linear model, whose refits may be separated."""

from dataclasses import replace
from typing import Any

import numpy as np

from pyboot.core.errors import RDifferenceWarning, warn, warn_unused
from pyboot.core.types import IntArray
from pyboot.models.formula_cases import RegressionCases
from pyboot.models.generalized.fit import GeneralizedFit
from pyboot.models.refittable import Refittable, refittable, starting_values


@refittable.register(GeneralizedFit)
class GeneralizedCases(RegressionCases):
    supports = ("case", "weights", "cross-validation")

    def starting_at(self, start: Any) -> Refittable:
        fit, values = self.fit, starting_values(start, self.fit.coefficients)
        if fit.settings.etastart is not None:
            warn_unused("on a fit with etastart", start=start)
        return type(self)(replace(fit, settings=fit.settings._replace(start=values)))

    def vectors_at(self, positions: IntArray) -> dict[str, Any]:
        starts = {"etastart": self.fit.settings.etastart, "mustart": self.fit.settings.mustart}
        vectors = {name: x[positions] for name, x in starts.items() if isinstance(x, np.ndarray)}
        return super().vectors_at(positions) | vectors

    def at_infinity(self, fit: GeneralizedFit) -> GeneralizedFit:
        if fit.unbounded is not None:
            warn(
                "Separation makes some coefficients of a fit infinite, and they count as such. R "
                "takes the finite figures at which glm stopped, which understates their spread.",
                RDifferenceWarning,
            )
        return fit.at_infinity()
