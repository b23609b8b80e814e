"""Models that are linear in some parameters, which R calls "plinear".

Those are solved for at each step, and the steps move only the others: Golub and Pereyra (1973),
*SIAM J. Numer. Anal.* 10.
"""

from __future__ import annotations

import math

import numpy as np
from scipy.linalg import lapack

from pyboot.core.types import FloatArray
from pyboot.models.nonlinear.control import NlsControl
from pyboot.models.nonlinear.gauss_newton import GaussNewton
from pyboot.models.nonlinear.problem import Function, NlsProblem, Tangent, differences, length

_LENIENCE = 0.01  # of the usual relative offset, which covers every parameter


class VariableProjection(GaussNewton):
    """`columns` gives the weighted matrix that the `linear` coefficients multiply."""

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
        """R's figure heeds only as many parameters as are linear; the others must settle too."""
        (rows, size), projected = tangent.jacobian.shape, self._projected
        heeded, others = np.split(projected.effects, [len(self.linear)])
        floor = self.control.scaleOffset * math.sqrt(max(rows - size, 0))
        scale = math.hypot(projected.unexplained, length(others), floor)
        if not scale or rows <= size:
            return math.inf
        in_r = math.sqrt((rows - size) / size) * length(heeded) / scale
        return max(in_r, _LENIENCE * super().offset(tangent))
