"""The iteration of a generalized linear model, run by statsmodels along R's path.

statsmodels does the reweighted least squares. It is handed a family that gives it R's starting
means, links and deviance, and that stops it when a step leaves the range of the means, so that
the step can be halved before it goes on.
"""

from __future__ import annotations

import math
import warnings
from typing import Any

import numpy as np
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.tools.sm_exceptions import PerfectSeparationWarning

from pyboot.core.errors import PybootValueError, warn
from pyboot.core.printing import format_numbers
from pyboot.core.types import FloatArray
from pyboot.models.generalized.control import Control
from pyboot.models.generalized.families import Family
from pyboot.models.generalized.laws import Response
from pyboot.models.least_squares import least_squares

_UNEQUAL_WEIGHTS = 1e-6


class _LeftTheRange(Exception):
    """A step proposed the linear predictor in ``args[0]``, whose means the family rules out."""


class Path(families.Family):  # type: ignore[misc]
    """The current point of the iteration, in the form of a statsmodels family and its link."""

    safe_links = (object,)

    def __init__(self, family: Family, response: Response, control: Control) -> None:
        super().__init__(self, family.law.variance, check_link=False)
        self.law, self.curves, self.response = family.law, family.curves, response
        self.family, self.control = family, control
        self.steps = 0
        self.current_deviance = math.nan

    def move_to(self, eta: FloatArray) -> bool:
        """Move there if the family admits it, and say whether it does."""
        mu = self.curves.mean(eta)
        low, high = self.law.mean_limits
        deviance = float(self.response.weights @ self.law.unit_deviance(self.response.y, mu))
        self.tried_deviance = deviance
        inside = low < mu.min() and mu.max() < high and self.curves.admits(eta).all()
        if not (inside and math.isfinite(deviance)):
            return False
        self.eta, self.mu, self.slope = eta, mu, self.curves.slope(eta)
        self.previous_deviance, self.current_deviance = self.current_deviance, deviance
        return True

    def halve_towards(self, eta: FloatArray) -> None:
        """Take the longest admissible step out of a half, a quarter and so on."""
        for _ in range(self.control.maxit):
            eta = (eta + self.eta) / 2
            if self.move_to(eta):
                self._trace("Step halved: new deviance = {}")
                return
        raise PybootValueError(
            "glm cannot shorten its step enough to keep the means in the family's range. "
            "Give other values in start=, or use the family's default link."
        )

    def has_converged(self) -> bool:
        change = abs(self.current_deviance - self.previous_deviance)
        return change < self.control.epsilon * (abs(self.current_deviance) + 0.1)

    def _trace(self, template: str) -> None:
        if self.control.trace:
            print(template.format(format_numbers([self.tried_deviance], na="NaN")[0], self.steps))

    # statsmodels calls the rest. Apart from `fitted`, it asks only about the current point.

    def fitted(self, lin_pred: FloatArray) -> Any:
        self.steps += 1
        has_moved = self.move_to(lin_pred)
        self._trace("Deviance = {} Iterations - {}")
        if not has_moved:
            raise _LeftTheRange(lin_pred)
        return self.mu

    def starting_mu(self, y: FloatArray) -> Any:
        return self.mu

    def predict(self, mu: FloatArray) -> FloatArray:
        return self.eta

    def deriv(self, mu: FloatArray) -> Any:
        return 1 / self.slope

    def weights(self, mu: FloatArray) -> Any:
        self.last_weights = self.response.weights * self.slope**2 / self.variance(mu)
        if not math.isfinite(self.last_weights.sum()) or self.last_weights.min() < 0:
            raise PybootValueError(
                "glm cannot weight the rows: a fitted variance is zero, negative or too large. "
                "Rescale the response, give start=, or use another link."
            )
        return self.last_weights

    def deviance(self, *_: Any) -> float:
        return self.current_deviance


def iterate(
    x: FloatArray, offset: FloatArray, path: Path, has_start: bool
) -> tuple[FloatArray, bool]:
    """The coefficients at the end of the path, and whether the last step had to be halved."""
    # SVD is statsmodels' quickest solver, but unlike QR it loses digits to columns of unequal
    # size. Units are easily removed; the weights of a separated fit are not.
    units, weights = np.abs(x).max(axis=0), path.last_weights
    solver = "qr" if weights.min() < _UNEQUAL_WEIGHTS * weights.max() else "lstsq"
    model = GLM(path.response.y, x / units, family=path, offset=offset, hasconst=False)
    while True:
        halved = False
        try:
            return _run(model, path, solver) / units, halved
        except _LeftTheRange as step:
            if path.steps == 1 and not has_start:
                raise needs_start("its first step", path.family) from None
            path.halve_towards(step.args[0])
            halved = True
            warn("glm: step size truncated, to keep the means in the family's range.")
        except np.linalg.LinAlgError:
            if solver != "qr":
                raise
            solver = "lstsq"  # for any steps that are left: it accepts a singular system
        if path.has_converged() or path.steps == path.control.maxit:
            return least_squares(x, path.eta - offset, tol=0).coefficients, halved


def _run(model: GLM, path: Path, solver: str) -> Any:
    """Let statsmodels take the remaining steps, under R's stopping rule."""
    epsilon, steps = path.control.epsilon, path.control.maxit - path.steps
    with warnings.catch_warnings(action="ignore", category=PerfectSeparationWarning):
        result = model.fit(
            maxiter=steps, scale=1.0, atol=0.1 * epsilon, rtol=epsilon, wls_method=solver
        )
    return result.fit_history["params"][-1]


def needs_start(where: str, family: Family) -> PybootValueError:
    return PybootValueError(
        f"glm found means at {where} that the {family.family} family with the {family.link} link "
        "rules out, or whose deviance overflows. Give valid coefficients in start=, use another "
        "link, or rescale the response."
    )
