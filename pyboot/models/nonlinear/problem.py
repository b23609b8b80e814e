"""A sum of squares to minimise, with its derivatives and its linear approximation."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from pyboot.core.scipy_routines import lapack
from pyboot.core.types import BoolArray, FloatArray
from pyboot.models.least_squares import is_narrow, narrow_coefficients

Function = Callable[[FloatArray], FloatArray]

EPSILON = sys.float_info.epsilon
RANK_TOLERANCE = 1e-7  # R's: the share of a column that the earlier ones must leave unexplained
_FORWARD_STEP, _CENTRAL_STEP = EPSILON ** (1 / 2), EPSILON ** (1 / 3)
_MOST_RESIZINGS = 16


def length(vector: FloatArray) -> float:
    """The Euclidean norm, in a quarter of NumPy's time."""
    return math.sqrt(vector.dot(vector))


@dataclass(frozen=True)
class NlsProblem:
    """Bring `values` close to `y`, both weighted. `gradient` is None without a formula for it."""

    y: FloatArray
    values: Function
    gradient: Function | None
    lower: FloatArray
    upper: FloatArray

    def holding(self, par: FloatArray, free: BoolArray) -> NlsProblem:
        """The problem in the `free` parameters, with the others as in `par`."""

        def whole(some: FloatArray) -> FloatArray:
            full = par.copy()
            full[free] = some
            return full

        known = self.gradient
        return replace(
            self,
            values=lambda some: self.values(whole(some)),
            gradient=None if known is None else lambda some: known(whole(some))[:, free],
            lower=self.lower[free],
            upper=self.upper[free],
        )

    def jacobian(self, par: FloatArray, at: FloatArray, central: bool = False) -> FloatArray:
        """R's derivatives, where the model has the values `at`."""
        if self.gradient is not None:
            return self.gradient(par)
        return differences(self.values, par, at, self.upper, central).T

    def has_doubtful_steps(self, par: FloatArray, at: FloatArray, jacobian: FloatArray) -> bool:
        """Whether one of R's steps is lost in rounding, or is long for the bend of the curve."""
        if self.gradient is not None:
            return False
        effects = np.sqrt(np.einsum("ij,ij->j", jacobian, jacobian)) * _FORWARD_STEP
        effects *= np.where(par == 0, 1, abs(par))
        spread = length(at - at.sum() / len(at)) or length(at)
        return bool(effects.min() < 1e4 * EPSILON * length(at) or effects.max() > 1e-4 * spread)

    def careful_jacobian(self, par: FloatArray, at: FloatArray) -> FloatArray:
        """Derivatives from steps that are sized to the curve, whatever the units."""
        if self.gradient is not None:
            return self.gradient(par)
        return np.column_stack([self._slope(par, at, k) for k in range(len(par))])

    def _slope(self, par: FloatArray, at: FloatArray, k: int) -> FloatArray:
        """The derivative by parameter `k`.

        The step grows until its effect is well above rounding error, or shrinks until the curve is
        straight over it.
        """
        step, has_shrunk = _CENTRAL_STEP * (abs(par[k]) or 1), False
        noise, slope = EPSILON * length(at), np.zeros(len(at))
        room = (par[k] - self.lower[k], self.upper[k] - par[k])
        for _ in range(_MOST_RESIZINGS):
            step = (par[k] + min(step, max(room) / 2)) - par[k]
            if step == 0:
                break
            is_central = step <= min(room)
            signed = step if is_central or room[1] > room[0] else -step
            near, other = (
                self.values(_moved(par, k, by * signed)) for by in (1, -1 if is_central else 2)
            )
            bend = near + other - 2 * at if is_central else other - 2 * near + at
            change = near - at - bend / 2
            if not length(bend) <= 1e-4 * length(change) + 100 * noise < math.inf:
                step, has_shrunk = step / 10, True
                continue
            slope = change / signed
            if has_shrunk or length(change) > 1e8 * noise:
                break
            step *= 100
        return slope


def _moved(par: FloatArray, k: int, step: float) -> FloatArray:
    moved = par.copy()
    moved[k] += step
    return moved


def differences(
    function: Function, par: FloatArray, at: FloatArray, upper: FloatArray, central: bool
) -> FloatArray:
    """The derivative by each parameter in turn, on R's steps, which are relative to its size."""
    slopes = np.empty((len(par), *at.shape))
    for k, value in enumerate(par.tolist()):
        step = (_CENTRAL_STEP if central else _FORWARD_STEP) * (abs(value) or 1)
        step = -step if value + step > upper[k] else step
        behind = function(_moved(par, k, -step)) if central else at
        slopes[k] = (function(_moved(par, k, step)) - behind) / (2 * step if central else step)
    return slopes


class Tangent:
    """The regression of the residuals on the derivatives, by one QR of both."""

    def __init__(self, jacobian: FloatArray, residuals: FloatArray) -> None:
        n, p = jacobian.shape
        both = np.zeros((max(n, p + 1), p + 1), order="F")
        both[:n, :p], both[:n, p] = jacobian, residuals
        sizes = np.einsum("ij,ij->j", both, both).tolist()
        factor = lapack.dgeqrf(both, overwrite_a=True)[0]
        diagonal = factor.diagonal().tolist()
        self.jacobian, self.is_finite = jacobian, math.isfinite(sum(sizes))
        self._residuals = residuals
        self._triangle, self.effects = factor[:p, :p], factor[:p, p]
        self.explained, self.unexplained = length(self.effects), abs(diagonal[p])
        # The first column that adds nothing to those before it.
        self.aliased = next(
            (k for k in range(p) if not abs(diagonal[k]) > RANK_TOLERANCE * math.sqrt(sizes[k])),
            None,
        )

    def offset(self, floor: float = 0.0) -> float:
        """The relative offset of Bates and Watts (1981), without their degrees of freedom."""
        scale = math.hypot(self.unexplained, floor)
        return self.explained / scale if scale else math.inf

    def step(self) -> FloatArray:
        """The Gauss-Newton step.

        Numerical derivatives magnify its last bit in later steps, so small problems are rounded as
        in R.
        """
        if is_narrow(*self.jacobian.shape):
            return narrow_coefficients(self.jacobian, self._residuals)
        step: FloatArray = lapack.dtrtrs(self._triangle, self.effects)[0]
        return step

    def unscaled_covariance(self) -> FloatArray:
        inverse = np.triu(lapack.dtrtri(self._triangle)[0])
        return np.asarray(inverse @ inverse.T)

    def singularity(self, names: tuple[str, ...]) -> str:
        """Which parameter the model cannot estimate, and why."""
        k = self.aliased
        assert k is not None
        sizes = np.linalg.norm(self.jacobian, axis=0)
        if not sizes[k] > 0:
            return f"a change in {names[k]} has no effect on the fitted values"
        scaled = self.jacobian[:, : k + 1] / sizes[: k + 1]
        shares = np.linalg.lstsq(scaled[:, :k], scaled[:, k], rcond=None)[0]
        others = " and ".join(names[j] for j in np.flatnonzero(abs(shares) > 1e-4))
        return f"a change in {names[k]} has the same effect as one in {others}"
