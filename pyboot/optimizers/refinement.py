"""Carries a search on from where R stops to the local optimum.

Newton's method with a modified Hessian: Nocedal and Wright (2006), *Numerical Optimization*,
section 3.4. Where kinks or the edge of the domain stop it, a simplex search takes over.
"""

from __future__ import annotations

import math

import numpy as np

from pyboot.core.types import FloatArray
from pyboot.optimizers.arguments import OptimControl
from pyboot.optimizers.nelder_mead_kernel import nelder_mead
from pyboot.optimizers.search import CONVERGED, ITERATION_LIMIT, Asking, Bounds, Outcome, Search
from pyboot.optimizers.terrain import Site, Terrain, first_guesses

_ROUNDS, _NEWTON_STEPS = 20, 100
_SETTLED = 1e-10  # a gain below this share of the value is not worth another step
_VANISHED = 1e-24  # a value below this share of the one that we began with is zero
_MOST_FOR_NEWTON = 30  # parameters; a Hessian takes 2 n^2 evaluations
_MOST_EVALUATIONS = 200_000


def refine(stop: Outcome, bounds: Bounds | None) -> Search:
    """Descend from `stop` until nothing gains. The code is 1 if it was still gaining at the end."""
    descent = _Descent(Site(np.array(stop.point), stop.value), bounds)
    code = ITERATION_LIMIT
    for _ in range(_ROUNDS):
        before = descent.here.value
        yield from descent.along_axes()
        if len(stop.point) > _MOST_FOR_NEWTON:
            yield from descent.by_conjugate_gradients()
        else:
            steps = yield from descent.by_newton()
            yield from descent.by_parabolas(steps / 10)
            yield from descent.by_simplex(steps)
        if descent.has_settled(before, 100 * _SETTLED):
            code = CONVERGED
            break
        if descent.terrain.evaluations > _MOST_EVALUATIONS:
            break
    # Along kinks, as in a sum of absolute values, tiny gains never cease, so they are accepted.
    if descent.has_settled(before, 1e-5):
        code = CONVERGED
    x, value = descent.here
    return Outcome(x.tolist(), value, descent.terrain.evaluations, 0, code)


class _Descent:
    """Holds the lowest point so far in `here`. Each method is a search that tries to lower it."""

    def __init__(self, here: Site, bounds: Bounds | None) -> None:
        self.here, self.terrain = here, Terrain(len(here.x), bounds)
        self.lengths = first_guesses(here.x)
        self.zero = _VANISHED * abs(here.value)

    def has_settled(self, before: float, share: float = _SETTLED) -> bool:
        size = abs(self.here.value)
        return before - self.here.value <= share * size or size <= self.zero

    def along_axes(self) -> Asking[None]:
        """Size a step for each parameter and follow it downhill, which may leave a bound."""
        terrain = self.terrain
        for axis in np.flatnonzero(terrain.lower < terrain.upper):
            x, guess = self.here.x, np.zeros(len(self.lengths))
            inwards = 1 if x[axis] - terrain.lower[axis] < terrain.upper[axis] - x[axis] else -1
            guess[axis] = inwards * self.lengths[axis]
            step, slope, _ = yield from terrain.size_step(
                self.here, guess, terrain.on_bound(x)[axis]
            )
            self.lengths[axis] = abs(step[axis])
            self.here = yield from terrain.descend(self.here, step if slope < 0 else -step, 2)

    def by_newton(self) -> Asking[FloatArray]:
        """Move the parameters that are off their bounds. Returns steps on the Hessian's axes."""
        terrain = self.terrain
        held = terrain.on_bound(self.here.x)
        steps = np.diag(self.lengths)[~held]
        for iteration in range(_NEWTON_STEPS if len(steps) else 0):
            before = self.here.value
            model = yield from terrain.measure(self.here, steps)
            bends, axes = np.linalg.eigh(model.hessian)
            slopes, steps = model.gradient @ axes, model.principal_steps()
            # Negative curvature is reversed, and a straight slope gets a step of finite length.
            bends = np.maximum(abs(bends), np.maximum(1e-6 * abs(slopes), 1e-300))
            self.here = yield from terrain.descend(self.here, -(slopes / bends) @ steps)
            if (terrain.on_bound(self.here.x) & ~held).any():
                held = terrain.on_bound(self.here.x)
                steps = np.diag(self.lengths)[~held]
            elif iteration > 0 and self.has_settled(before):
                break
            if not len(steps) or terrain.evaluations > _MOST_EVALUATIONS:
                break
        return steps

    def by_parabolas(self, steps: FloatArray) -> Asking[None]:
        """Fit a parabola along each short step, as longer differences bias the last digits."""
        for step in steps:
            x, value = self.here
            ahead = yield from self.terrain.height(x + step)
            behind = yield from self.terrain.height(x - step)
            if 0 < (bend := ahead + behind - 2 * value) < math.inf:
                move = (behind - ahead) / (2 * bend) * step
                self.here = yield from self.terrain.descend(self.here, move, 0)

    def by_simplex(self, steps: FloatArray) -> Asking[None]:
        """Nelder-Mead, from a simplex whose sides are 100 `steps`."""
        origin, size = self.here, abs(self.here.value)
        if not len(steps) or size <= self.zero:
            return
        control = OptimControl()
        control.reltol, control.maxit = _SETTLED, 300 * len(steps)
        search = nelder_mead([0.0] * len(steps), control)
        try:
            offset = next(search)
            while True:
                there = yield from self.terrain.visit(origin.x + 1000 * (offset @ steps))
                if there.value < self.here.value:
                    self.here = there
                offset = search.send(1 + (there.value - origin.value) / size)
        except StopIteration:
            return

    def by_conjugate_gradients(self) -> Asking[None]:
        """Polak-Ribiere steps in units of `lengths`, which need no matrix."""
        terrain, n = self.terrain, len(self.lengths)
        free = np.flatnonzero(~terrain.on_bound(self.here.x))
        direction = previous = np.zeros(n)
        while terrain.evaluations < _MOST_EVALUATIONS:
            before, gradient = self.here.value, np.zeros(n)
            for axis in free:
                step = np.zeros(n)
                step[axis] = self.lengths[axis]
                ahead = yield from terrain.height(self.here.x + step)
                slope = ahead - (yield from terrain.height(self.here.x - step))
                gradient[axis] = slope if math.isfinite(slope) else 0.0
            if not gradient.any():
                return
            share = gradient @ (gradient - previous) / (previous @ previous or math.inf)
            direction, previous = max(float(share), 0.0) * direction - gradient, gradient
            guess = direction / abs(direction).max() * self.lengths
            step, slope, bend = yield from terrain.size_step(self.here, guess)
            self.here = yield from terrain.descend(self.here, -slope / (abs(bend) or 1.0) * step)
            if self.has_settled(before):
                return
