"""The cases of a linear model, whose coefficients need no refit."""

from pyboot.core.errors import RDifferenceWarning, warn
from pyboot.models.formula_cases import LOST, RegressionCases
from pyboot.models.linear.fit import LinearFit
from pyboot.models.refittable import Regression, refittable


@refittable.register(LinearFit)
class LinearCases(RegressionCases):
    def regression(self) -> Regression:
        fit, roots = self.fit, self.root_weights
        y = self.frame.less_offset(fit.y)
        return Regression(fit.x * roots[:, None], y * roots, fit.residuals, fit.tol)

    def warn_of_loss(self, alters_others: bool) -> None:
        warn(f"{LOST} R puts zeros, and other coefficients, in their place.", RDifferenceWarning)
