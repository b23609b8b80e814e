"""Derivatives of a log-likelihood by differences whose steps do not depend on the data's units.

Each parameter's step is sized so that its second difference, the *bend*, is a set amount. A
log-likelihood bends by 1 over one standard error, so the step is a fixed share of that.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pyboot.core.types import BoolArray, FloatArray

FINE_BEND = 1e-3
_ABOVE_ROUNDING = 1e-9  # the least bend, relative to the function's value
_SHARE_OF_POSITIVE = 0.02  # the longest step, relative to a parameter that cannot pass zero
_SINGULAR = 1e-10


@dataclass(frozen=True)
class Landscape:
    """Minus a log-likelihood, infinite where it is undefined, and the limits of its parameters."""

    height: Callable[[FloatArray], float]
    lower: FloatArray
    upper: FloatArray
    positive: list[bool]


@dataclass(frozen=True)
class Curvature:
    """The gradient and Hessian, per step. Where no step could be found, `usable` is False."""

    steps: FloatArray
    gradient: FloatArray
    hessian: FloatArray
    usable: BoolArray

    def flatness(self, axes: BoolArray) -> float:
        """The least eigenvalue of the Hessian scaled to a unit diagonal: 0 along a ridge."""
        block = self.hessian[np.ix_(axes, axes)]
        if not (self.usable[axes].all() and (block.diagonal() > 0).all()):
            return -math.inf
        roots = np.sqrt(block.diagonal())
        return float(np.linalg.eigvalsh(block / np.outer(roots, roots)).min(initial=1.0))

    def covariance(self, pinned: BoolArray) -> FloatArray | None:
        """The inverse Hessian, if need be with NaN for parameters `pinned` to a bound."""
        for axes in (np.ones_like(pinned), ~pinned):
            if self.flatness(axes) > _SINGULAR:
                inverse, block = np.full(self.hessian.shape, np.nan), np.ix_(axes, axes)
                inverse[block] = np.linalg.inv(self.hessian[block])
                inverse *= np.outer(self.steps, self.steps)
                return inverse
        return None


def measure(
    surface: Landscape, par: FloatArray, height: float, steps: FloatArray | None, bend: float
) -> Curvature:
    """The curvature at `par`, on steps that bend by about `bend`; `steps` is a first try."""
    n, bend = len(par), max(bend, _ABOVE_ROUNDING * abs(height))
    steps = np.where(par == 0, 1e-3, 1e-3 * abs(par)) if steps is None else steps.copy()
    gradient, hessian, usable = np.zeros(n), np.zeros((n, n)), np.zeros(n, bool)
    for axis in range(n):
        if found := _fit_step(surface, par, height, axis, steps[axis], bend):
            steps[axis], gradient[axis], hessian[axis, axis] = found
            usable[axis] = True
    moves = np.diag(steps)
    for i, j in itertools.combinations(np.flatnonzero(usable), 2):
        corners = itertools.product((1, -1), repeat=2)
        twist = sum(a * b * surface.height(par + a * moves[i] + b * moves[j]) for a, b in corners)
        if math.isfinite(twist):
            hessian[i, j] = hessian[j, i] = twist / 4
        else:
            usable[j] = False
    return Curvature(steps, gradient, hessian, usable)


def _fit_step(
    surface: Landscape, par: FloatArray, height: float, axis: int, step: float, wanted: float
) -> tuple[float, float, float] | None:
    """A step along one axis, with the first and second differences over it."""
    longest = _SHARE_OF_POSITIVE * par[axis] if surface.positive[axis] else math.inf
    too_short, too_long = 0.0, math.inf
    move = np.zeros(len(par))
    for _ in range(60):
        step = min(step, longest)
        move[axis] = exact = (par[axis] + step) - par[axis]
        if not 0 < exact < math.inf:
            return None
        ahead, behind = surface.height(par + move), surface.height(par - move)
        bend = (ahead - height) + (behind - height)
        if not math.isfinite(bend):
            longest = step / 20
            continue
        is_short = abs(bend) < wanted / 4
        if (is_short and step >= longest) or wanted / 4 <= abs(bend) <= wanted * 4:
            return exact, (ahead - behind) / 2, bend
        too_short, too_long = (step, too_long) if is_short else (too_short, step)
        step *= min(max(math.sqrt(wanted / (abs(bend) or 1e-300)), 1e-3), 1e3)
        if not too_short < step < too_long:
            step = math.sqrt(too_short) * math.sqrt(too_long)
    return None
