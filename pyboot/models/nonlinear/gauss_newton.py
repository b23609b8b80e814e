"""Gauss-Newton steps with halving: Bates and Watts (1988), section 2.2."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pyboot.core.printing import format_number
from pyboot.core.scipy_routines import lapack
from pyboot.core.types import FloatArray
from pyboot.models.nonlinear.control import NlsControl
from pyboot.models.nonlinear.problem import Function, NlsProblem, Tangent, differences, length

CONVERGED, LEFT_BOUNDS = "converged", "a step left the bounds"
_NOT_FINITE = "missing value or an infinity produced when evaluating the model"
_UNSEEN_OFFSET = 1e-7  # a step gains its square, as a share of the sum of squares
_LENIENCE = 0.01  # of the usual relative offset, which covers every parameter


class NlsStop(NamedTuple):
    """Where a search ended, with the model's `values` there, and R's words for the reason."""

    par: FloatArray
    values: FloatArray
    tangent: Tangent
    iterations: int
    offset: float
    message: str

    @property
    def has_converged(self) -> bool:
        return self.message == CONVERGED


class GaussNewton:
    """The steps of R's default algorithm. A step beyond a bound ends them."""

    def __init__(self, problem: NlsProblem, control: NlsControl, trace: bool = False) -> None:
        self.problem, self.control, self.trace = problem, control, trace
        self._is_bounded = bool(
            np.isfinite(problem.lower).any() or np.isfinite(problem.upper).any()
        )

    def values(self, par: FloatArray) -> FloatArray:
        return self.problem.values(par)

    def linearise(self, par: FloatArray, values: FloatArray) -> Tangent:
        jacobian = self.problem.jacobian(par, values, self.control.nDcentral)
        return Tangent(jacobian, self.problem.y - values)

    def step(self, tangent: Tangent) -> FloatArray:
        return tangent.step()

    def offset(self, tangent: Tangent) -> float:
        """The figure that must fall below ``tol``."""
        rows, size = tangent.jacobian.shape
        return tangent.offset(self.control.scaleOffset * math.sqrt(max(rows - size, 0)))

    def shown(self, par: FloatArray) -> FloatArray:
        """The parameters as the trace lists them."""
        return par

    def run(self, par: FloatArray) -> NlsStop:
        control, y = self.control, self.problem.y
        values, factor, iteration = self.values(par), 1.0, 0
        rss, trials = _sum_of_squares(y - values), 0
        while True:
            tangent = self.linearise(par, values)
            offset = self.offset(tangent)
            if self.trace:
                listed = " ".join(format_number(x) for x in self.shown(par))
                print(f"{rss:<#11.7g} ({offset:.2e}): par = ({listed})")
            message = self._verdict(tangent, offset, iteration)
            if message is not None:
                return NlsStop(par, values, tangent, iteration, offset, message)
            step, earlier_trials = self.step(tangent), trials
            # So small a gain is lost in the rounding of the sum of squares. With exact derivatives
            # the step is still right, so a rise within rounding is allowed.
            is_trusted = offset < _UNSEEN_OFFSET and self.problem.gradient is not None
            ceiling = rss * (1 + 1e-12) if is_trusted else rss
            while message is None:
                trial = par + factor * step
                if self._is_bounded and self._is_outside(trial):
                    message = LEFT_BOUNDS
                    break
                trial_values = self.values(trial)
                trial_rss = _sum_of_squares(y - trial_values)
                if control.printEval:
                    trials += 1
                    print(
                        f"  It. {iteration + 1:3d}, fac= {factor:11.6g}, eval (no.,total): "
                        f"({trials - earlier_trials:2d},{trials:3d}): new dev = {trial_rss:g}"
                    )
                if trial_rss <= ceiling:
                    break
                factor /= 2
                if not math.isfinite(trial_rss):
                    message = _NOT_FINITE
                elif factor < control.minFactor:
                    message = (
                        f"step factor {factor:g} reduced below 'minFactor' of {control.minFactor:g}"
                    )
            if message is not None:
                return NlsStop(par, values, tangent, iteration, offset, message)
            par, values, rss = trial, trial_values, trial_rss
            factor, iteration = min(2 * factor, 1.0), iteration + 1

    def _is_outside(self, par: FloatArray) -> bool:
        return bool((par < self.problem.lower).any() or (par > self.problem.upper).any())

    def _verdict(self, tangent: Tangent, offset: float, iteration: int) -> str | None:
        """Why the steps end here; None if they go on."""
        if not tangent.is_finite:
            return _NOT_FINITE
        if tangent.aliased is not None:
            return "singular gradient"
        if iteration >= self.control.maxiter:
            return f"number of iterations exceeded maximum of {self.control.maxiter}"
        return CONVERGED if offset <= self.control.tol else None


def _sum_of_squares(residuals: FloatArray) -> float:
    return float(residuals.dot(residuals))


class VariableProjection(GaussNewton):
    """R's "plinear": each step solves for the `linear` coefficients, and moves only the others.

    `columns` gives the weighted matrix that they multiply. Golub and Pereyra (1973), SIAM J. Numer.
    Anal. 10.
    """

    def __init__(
        self, y: FloatArray, columns: Function, size: int, control: NlsControl, trace: bool = False
    ) -> None:
        free = np.full(size, np.inf)
        super().__init__(NlsProblem(y, columns, None, -free, free), control, trace)

    def values(self, par: FloatArray) -> FloatArray:
        self._matrix = self.problem.values(par)
        self._regression = Tangent(self._matrix, self.problem.y)
        is_solvable = self._regression.is_finite and self._regression.aliased is None
        size = self._matrix.shape[1]
        self.linear = self._regression.step() if is_solvable else np.full(size, np.nan)
        return self._matrix @ self.linear

    def shown(self, par: FloatArray) -> FloatArray:
        return np.concatenate([par, self.linear])

    def linearise(self, par: FloatArray, values: FloatArray) -> Tangent:
        """The tangent in all parameters; the steps use that of the projected residuals."""
        problem, matrix, residuals = self.problem, self._matrix, self.problem.y - values
        slopes = differences(problem.values, par, matrix, problem.upper, self.control.nDcentral)
        direct = (slopes @ self.linear).T
        through_linear = (residuals @ slopes).T - matrix.T @ direct
        correction = lapack.dposv(matrix.T @ matrix, through_linear)[1]
        self._projected = Tangent(direct + matrix @ correction, residuals)
        return Tangent(np.hstack([direct, matrix]), residuals)

    def step(self, tangent: Tangent) -> FloatArray:
        return self._projected.step()

    def offset(self, tangent: Tangent) -> float:
        """R's relative offset, or a lenient share of the usual one if that is larger.

        R's looks at only as many directions as there are linear parameters, and could stop before
        the others settle.
        """
        (rows, size), projected = tangent.jacobian.shape, self._projected
        heeded, others = np.split(projected.effects, [len(self.linear)])
        floor = self.control.scaleOffset * math.sqrt(max(rows - size, 0))
        scale = math.hypot(projected.unexplained, length(others), floor)
        if not scale or rows <= size:
            return math.inf
        in_r = math.sqrt((rows - size) / size) * length(heeded) / scale
        return max(in_r, _LENIENCE * super().offset(tangent))
