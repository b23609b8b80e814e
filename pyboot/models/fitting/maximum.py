"""The true maximum of a likelihood, found in a way that does not depend on the data's units.

Newton's method with a modified Hessian: Nocedal and Wright (2006), *Numerical Optimization*,
section 3.4. Where kinks or edges stop it, a simplex search takes over.

Each parameter's step is sized so that its second difference, the *bend*, is a set amount. A
log-likelihood bends by 1 over one standard error, so the step is a fixed share of that.

`optimizers/refinement.py` has the same plan for any objective. This search stops once a gain is
negligible for a log-likelihood, whereas that one follows a likelihood that rises towards an
infinite parameter so far that `MaximumCheck` can no longer recognise the limit.
"""

from __future__ import annotations

import dataclasses
import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from pyboot.core.types import BoolArray, FloatArray
from pyboot.optimizers.run import minimise_as_in_r

NEGLIGIBLE = 1e-6  # a gain in log-likelihood that is not worth another step
_NEWTON_STEPS, _ROUNDS = 100, 4
_FINE_BEND = 1e-3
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


@dataclass(frozen=True)
class Summit:
    """Where a climb ended. It is a proper maximum if it has a covariance matrix."""

    par: FloatArray
    height: float
    curvature: Curvature
    covariance: FloatArray | None
    is_smooth: bool = True


def climb(surface: Landscape, start: FloatArray) -> Summit:
    """Maximise the likelihood from a `start` at which it is finite."""
    summit = _ascend(surface, start)
    is_inside = not at_bound(surface, summit.par).any() and summit.curvature.usable.all()
    if is_inside and all(surface.positive) and _is_narrow(summit.curvature):
        return _along_ridge(surface, summit)
    return summit


def _is_narrow(curvature: Curvature) -> bool:
    return abs(curvature.flatness(curvature.usable)) < 1e-5


def _along_ridge(surface: Landscape, summit: Summit) -> Summit:
    """Climb again along the Hessian's eigenvectors, as a gamma shape of millions needs.

    Along the parameters' axes, the slight curvature of so narrow a ridge is lost in rounding.
    """
    n, curvature = len(summit.par), summit.curvature
    axes = curvature.steps[:, np.newaxis] * np.linalg.eigh(curvature.hessian)[1]

    def height(offset: FloatArray) -> float:
        par = summit.par + axes @ offset
        return math.inf if at_bound(surface, par).any() else surface.height(par)

    unbounded = np.full(n, math.inf)
    top = _ascend(Landscape(height, -unbounded, unbounded, [False] * n), np.zeros(n))
    covariance = None if top.covariance is None else axes @ top.covariance @ axes.T
    return Summit(summit.par + axes @ top.par, top.height, curvature, covariance)


def _ascend(surface: Landscape, start: FloatArray) -> Summit:
    par, height = start, surface.height(start)
    for _ in range(_ROUNDS):
        par, height, curvature, is_level = _newton(surface, par, height)
        covariance = curvature.covariance(at_bound(surface, par))
        if is_level and covariance is not None:
            return Summit(par, height, curvature, covariance)
        reached, lower = _simplex(surface, par, height, curvature.steps)
        if height - lower < NEGLIGIBLE:
            return Summit(par, height, curvature, covariance)
        par, height = reached, lower
    return Summit(par, height, curvature, None)


def confirmed(surface: Landscape, summit: Summit) -> Summit:
    """Measure the curvature again on longer steps. Only a smooth peak gives the same answer.

    A kink, such as the Laplace density's, gets the curvature over a whole standard error. A ridge,
    on which the parameters are not identified, gets no covariance.
    """
    if summit.covariance is None:
        return summit
    pinned = at_bound(surface, summit.par)

    def covariance(bend: float) -> FloatArray | None:
        steps = summit.curvature.steps * math.sqrt(bend / _FINE_BEND)
        return _measure(surface, summit.par, summit.height, steps, bend).covariance(pinned)

    again = covariance(16 * _FINE_BEND)
    if again is not None and np.allclose(
        again.diagonal(), summit.covariance.diagonal(), rtol=0.05, atol=0, equal_nan=True
    ):
        return summit
    is_ridge = summit.curvature.flatness(~pinned) < 1e-3
    wide = None if is_ridge else covariance(1.0)
    return dataclasses.replace(summit, covariance=wide, is_smooth=False)


def at_bound(surface: Landscape, par: FloatArray) -> BoolArray:
    """Which parameters lie on one of their bounds."""
    return (par <= surface.lower) | (par >= surface.upper)


def _newton(
    surface: Landscape, par: FloatArray, height: float
) -> tuple[FloatArray, float, Curvature, bool]:
    """The last point, its height and curvature, and whether the surface is level there."""
    steps = None
    for _ in range(_NEWTON_STEPS):
        curvature = _measure(surface, par, height, steps, _FINE_BEND)
        steps = curvature.steps
        direction = _direction(surface, par, curvature)
        promised = -float(direction @ curvature.gradient) / 2
        reached, lower = _along(surface, par, height, direction * steps, promised >= NEGLIGIBLE)
        gain, par, height = height - lower, reached, lower
        if promised < NEGLIGIBLE or gain < NEGLIGIBLE / 100:
            return par, height, curvature, promised < NEGLIGIBLE
    return par, height, curvature, False


def _direction(surface: Landscape, par: FloatArray, curvature: Curvature) -> FloatArray:
    """Newton's step in units of `steps`. A parameter that it would push past a bound stays."""

    def is_blocked(move: FloatArray) -> BoolArray:
        return ((par <= surface.lower) & (move < 0)) | ((par >= surface.upper) & (move > 0))

    free = curvature.usable & ~is_blocked(-curvature.gradient)
    while True:
        bends, axes = np.linalg.eigh(curvature.hessian[np.ix_(free, free)])
        direction = np.zeros(len(par))
        direction[free] = -axes @ (curvature.gradient[free] @ axes / np.maximum(abs(bends), 1e-14))
        if not is_blocked(direction).any():
            return direction
        free &= ~is_blocked(direction)


def _along(
    surface: Landscape, par: FloatArray, height: float, move: FloatArray, search: bool
) -> tuple[FloatArray, float]:
    """Take `move` if it gains. To `search`, double it while it gains, or halve it until so."""

    def probe(length: float) -> tuple[FloatArray, float]:
        point = np.clip(par + length * move, surface.lower, surface.upper)
        return point, surface.height(point)

    best, tried = (par, height), probe(1.0)
    if not search:
        return tried if tried[1] < height else best
    if tried[1] < height:
        for doublings in range(1, 10):
            best, tried = tried, probe(2.0**doublings)
            if not tried[1] < best[1]:
                break
        return best
    halved = (probe(0.5**halvings) for halvings in range(1, 60))
    return next((tried for tried in halved if tried[1] < height), best)


def _simplex(
    surface: Landscape, par: FloatArray, height: float, steps: FloatArray
) -> tuple[FloatArray, float]:
    """Nelder-Mead, from a simplex with sides of about a standard error."""

    def place(offset: FloatArray) -> FloatArray:
        return np.clip(par + 300 * steps * offset, surface.lower, surface.upper)

    # Heights are shifted to 1 at the start, which makes the relative tolerance an absolute one.
    control = {"reltol": NEGLIGIBLE / 100, "maxit": 200 * len(par)}
    found = minimise_as_in_r(
        np.zeros(len(par)), lambda z: surface.height(place(z)) - height + 1, "Nelder-Mead", control
    )
    return place(found), surface.height(place(found))


def _measure(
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
