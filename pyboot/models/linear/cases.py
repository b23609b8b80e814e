"""The cases of a linear model, whose coefficients need no refit."""

from pyboot.models.formula_cases import RegressionCases
from pyboot.models.linear.fit import LinearFit
from pyboot.models.refittable import Regression, refittable


@refittable.register(LinearFit)
class LinearCases(RegressionCases):
    r_on_loss = "R puts zeros, and other coefficients, in their place."

    def regression(self) -> Regression:
        fit, roots = self.fit, self.root_weights
        y = self.frame.less_offset(fit.y)
        return Regression(fit.x * roots[:, None], y * roots, fit.residuals, fit.tol)
