"""The cases of a robust regression."""

from pyboot.core.errors import RDifferenceWarning, warn
from pyboot.models.formula_cases import RegressionCases
from pyboot.models.refittable import refittable
from pyboot.models.robust.fit import RobustFit


@refittable.register(RobustFit)
class RobustCases(RegressionCases):
    def warn_of_r(self, function: str) -> None:
        super().warn_of_r(function)
        if function == "vcovBS":
            warn("R refits an rlm model by least squares here; we use rlm.", RDifferenceWarning)
