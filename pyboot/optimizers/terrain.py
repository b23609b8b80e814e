"""Differences of the objective after R's search, on steps that do not depend on its units.

The *bend* over a step is the second difference. Each step is sized so that its bend is a set share
of the objective's value: well above rounding, and well within the range over which a smooth
function is quadratic. `fitdistr` knows that it has a log-likelihood, and so sizes its own steps in
standard errors (`models/fitting/maximum.py`).
"""

from __future__ import annotations

import itertools
import math
from typing import NamedTuple

import numpy as np

from pyboot.core.types import BoolArray, FloatArray
from pyboot.optimizers.search import Asking, Bounds, is_within, limits_of

_BEND = 1e-7
_SHORTEST = 1e-12  # of a step, relative to the coordinates that it changes
_LONGEST = 1e12  # of a step, relative to its first guess
_RESIZINGS = 30


class Site(NamedTuple):
    """A point and the objective there."""

    x: FloatArray
    value: float


class Quadratic(NamedTuple):
    """A local model in units of `steps`, which has one step in each row."""

    steps: FloatArray
    gradient: FloatArray
    hessian: FloatArray

    def principal_steps(self) -> FloatArray:
        """Steps along the Hessian's own axes, on which a narrow valley is no longer narrow."""
        steps: FloatArray = np.linalg.eigh(self.hessian)[1].T @ self.steps
        return steps


class Terrain:
    """The objective, taken as infinite outside its bounds. Methods are searches, as in `search`."""

    def __init__(self, n: int, bounds: Bounds | None, least_size: float = 0.0) -> None:
        self.lower, self.upper = limits_of(bounds, n)
        self.least_size = least_size  # steps are sized as if the value were at least this large
        self.bounds, self.evaluations = bounds, 0

    def height(self, x: FloatArray) -> Asking[float]:
        """The objective at `x`, or Inf where it is out of bounds or has no finite value."""
        point = x.tolist()
        is_inside = self.bounds is None or is_within(point, self.bounds)
        if not (is_inside and all(map(math.isfinite, point))):
            return math.inf
        self.evaluations += 1
        value: float = yield point
        return value if math.isfinite(value) else math.inf

    def visit(self, x: FloatArray) -> Asking[Site]:
        """Evaluate the nearest point within the bounds."""
        if self.bounds is not None:
            x = x.clip(self.lower, self.upper)
        return Site(x, (yield from self.height(x)))

    def on_bound(self, x: FloatArray) -> BoolArray:
        return np.asarray((x <= self.lower) | (x >= self.upper))

    def descend(self, here: Site, move: FloatArray, halvings: int = 40) -> Asking[Site]:
        """Double `move` for as long as that gains, or halve it until it does."""
        there = yield from self.visit(here.x + move)
        if there.value < here.value:
            for doublings in range(1, 40):
                further = yield from self.visit(here.x + move * 2.0**doublings)
                if not further.value < there.value:
                    break
                there = further
            return there
        for k in range(1, halvings + 1):
            there = yield from self.visit(here.x + move * 0.5**k)
            if there.value < here.value:
                return there
            if there.value == here.value:
                break
        return here

    def size_step(
        self, here: Site, step: FloatArray, one_sided: bool = False
    ) -> Asking[tuple[FloatArray, float, float]]:
        """Resize `step`. Returns it with its first and second differences, 0 if not finite."""
        wanted = _BEND * max(abs(here.value), self.least_size)
        moved = step != 0
        shortest = max(_SHORTEST * float(np.min(abs(here.x[moved] / step[moved]))), 1 / _LONGEST)
        length, too_short, too_long = max(1.0, shortest), 0.0, math.inf
        found = step, 0.0, 0.0
        for _ in range(_RESIZINGS):
            move = (here.x + length * step) - here.x  # rounded, so that adding it is exact
            ahead = (yield from self.height(here.x + move)) - here.value
            other = (yield from self.height(here.x + (2 if one_sided else -1) * move)) - here.value
            slope, bend = (
                (ahead, other - 2 * ahead) if one_sided else ((ahead - other) / 2, ahead + other)
            )
            if math.isfinite(bend) and move.any():
                found = move, slope, bend
            # A straight slope never bends, and a long step on it would leave the neighbourhood.
            change = max(abs(bend), 1e-5 * abs(slope)) if math.isfinite(bend) else math.inf
            if wanted / 8 <= change <= wanted * 8:
                break
            if change < wanted:
                too_short = length
            else:
                too_long = length
            if too_long <= max(shortest, 2 * too_short) or too_short >= _LONGEST:
                break
            length *= min(max(math.sqrt(wanted / change), 1e-2), 1e2) if change else 1e2
            if not too_short < length < too_long:
                length = math.sqrt(too_short * too_long)
            length = max(length, shortest)
        return found

    def measure(self, here: Site, guesses: FloatArray, resize: bool = True) -> Asking[Quadratic]:
        """The gradient and Hessian by central differences along the rows of `guesses`."""
        steps, gradient, bends = guesses.copy(), np.zeros(len(guesses)), np.zeros(len(guesses))
        for k, guess in enumerate(guesses):
            if resize:
                steps[k], gradient[k], bends[k] = yield from self.size_step(here, guess)
            else:
                bends[k] = yield from self._bend(here, guess)
        hessian = np.diag(bends)
        for i, j in itertools.combinations(range(len(steps)), 2):
            together = yield from self._bend(here, (steps[i] + steps[j]) / 2)
            apart = yield from self._bend(here, (steps[i] - steps[j]) / 2)
            hessian[i, j] = hessian[j, i] = together - apart
        if resize:
            hessian[~np.isfinite(hessian)] = 0.0
        return Quadratic(steps, gradient, hessian)

    def _bend(self, here: Site, step: FloatArray) -> Asking[float]:
        ahead = yield from self.height(here.x + step)
        behind = yield from self.height(here.x - step)
        return (ahead - here.value) + (behind - here.value)


def first_guesses(x: FloatArray) -> FloatArray:
    """A length to try first along each axis."""
    return np.where(abs(x) > 1e-8, 1e-4 * abs(x), 1e-8)
