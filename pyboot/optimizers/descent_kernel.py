# mypy: allow-untyped-decorators
"""What the gradient methods share: gradients by differences, and a backtracking line search."""

import math
from typing import Any

import cython
import numpy as np

from pyboot.optimizers.forecast_kernel import from_gradients
from pyboot.optimizers.search import GradientRequest, SearchError

SUFFICIENT_DECREASE = 0.0001
STEP_REDUCTION = 0.2
_MOST_SITES = 100
_ROUNDING = 1e-12
_VANISHED = 1e-22  # a value below this share of the first is an exact fit


@cython.final
@cython.cclass
class Gradients:
    """Gets a search its gradients: by differences over `steps` or, without them, from the user."""

    steps: Any
    bounds: Any
    # The latest points, each with its value and gradient, in a ring of rows. Lists would keep the
    # garbage collector busy when `optim_many` has hundreds of searches alive.
    sites: cython.double[:, ::1]
    table: Any  # the same as an array
    oldest: cython.Py_ssize_t
    count: cython.Py_ssize_t
    sums = cython.declare(list, visibility="readonly")  # of the latest two values on each axis

    def __init__(self, steps: Any, bounds: Any) -> None:
        self.steps, self.bounds, self.sums = steps, bounds, []
        self.oldest = self.count = 0

    def once(self, point: list[float]) -> Any:
        """A generator that returns the gradient at `point`."""
        if self.steps is None:
            return _users_gradient(point)
        self.sums = []
        return _central_differences(self.steps, self.bounds, point, self.sums)

    def at(self, point: list[float], value: float = math.nan) -> Any:
        """The same along a search's path, where the objective has `value`."""
        gradient = yield from self.once(point)
        self._note(point, value, gradient)
        return gradient

    @cython.cfunc
    def _note(self, point: list[float], value: float, gradient: list[float]) -> None:
        n: cython.Py_ssize_t = len(point)
        axis: cython.Py_ssize_t
        if self.count == 0:
            self.sites = self.table = np.empty((min(10 + 3 * n, _MOST_SITES), 2 * n + 1))
        elif abs(value - self.sites[self._latest(), n]) <= _ROUNDING * abs(value):
            self.count -= 1  # steps lost in rounding must not crowd out the telling ones
        if self.count == self.sites.shape[0]:
            self.oldest += 1
        else:
            self.count += 1
        row: cython.Py_ssize_t = self._latest()
        self.sites[row, n] = value
        for axis in range(n):
            self.sites[row, axis], self.sites[row, n + 1 + axis] = point[axis], gradient[axis]

    @cython.cfunc
    def _latest(self) -> cython.Py_ssize_t:
        return (self.oldest + self.count - 1) % self.sites.shape[0]

    def forecasts(self, first: float) -> Any:
        """What is left to gain at the latest point, for a search that began at value `first`."""
        row: cython.Py_ssize_t = self._latest()
        n: cython.Py_ssize_t = self.sites.shape[1] // 2
        site: list[float] = self.table[row].tolist()
        point, value, gradient = site[:n], site[n], site[n + 1 :]
        if abs(value) <= _VANISHED * abs(first):
            return ()
        free = list(range(n))
        if self.bounds is not None:
            free = [k for k in free if not _is_held(point[k], gradient[k], self.bounds, k)]
        if self.steps is None and any(gradient):  # a zero from differences may be only rounding
            free = [k for k in free if gradient[k]]
        gap, optimum = from_gradients(self.sites, self.oldest, self.count, point, gradient, free)
        # Secants in one direction all add to its curvature, so the gap may be several times larger.
        found = (gap, optimum), (gap * self.count, point)
        return found if self.steps is None else (*found, self._bias(point, value))

    @cython.cfunc
    def _bias(self, point: list[float], value: float) -> Any:
        """Differences over too long a step vanish at the wrong place.

        A smooth objective bends by about its own size over the range in which it is quadratic. The
        bend over a step then bounds the third derivative, which biases central differences.
        """
        total: float
        gap: float = 0.0
        optimum = point.copy()
        for axis, total in enumerate(self.sums):
            bend: float = abs(total - 2 * value)
            if bend > 0:
                share: float = bend / max(abs(value), bend)
                gap += bend * share / 2
                optimum[axis] += self.steps[axis] * math.sqrt(share) / 2
        return gap, optimum


@cython.cfunc
def _is_held(x: float, slope: float, bounds: Any, axis: int) -> bool:
    """Whether a parameter lies on a bound, with the way downhill leading outside."""
    return bool((x <= bounds[0][axis] and slope >= 0) or (x >= bounds[1][axis] and slope <= 0))


def _users_gradient(point: list[float]) -> Any:
    gradient = yield GradientRequest(point)
    if not all(map(math.isfinite, gradient)):
        kind = "NaN" if any(map(math.isnan, gradient)) else "an infinite value"
        fix = "The gradient must be finite wherever fn is."
        raise SearchError(f"gr returned {kind}", point, fix)
    return gradient


def _central_differences(
    steps: list[float], bounds: Any, point: list[float], sums: list[float]
) -> Any:
    """Ask for two values on each axis and return the gradient. `bounds` may be None."""
    axis: cython.Py_ssize_t
    centre: cython.double
    ahead: cython.double
    behind: cython.double
    above: cython.double
    below: cython.double
    slope: cython.double
    gradient = []
    for axis in range(len(point)):
        centre, ahead, behind = point[axis], steps[axis], steps[axis]
        right, left = point.copy(), point.copy()
        right[axis], left[axis] = centre + ahead, centre - behind
        if bounds is not None:
            lower, upper = bounds[0][axis], bounds[1][axis]
            if lower == upper:
                gradient.append(0.0)
                sums.append(math.nan)
                continue
            if right[axis] > upper:
                right[axis], ahead = upper, upper - centre
            if left[axis] < lower:
                left[axis], behind = lower, centre - lower
        above = yield right
        below = yield left
        slope = (above - below) / (ahead + behind)
        # Where a bound cuts one step short, all the change over the other might be curvature.
        sums.append(above + below if ahead == behind else 2 * (above if ahead > behind else below))
        if slope - slope != 0:
            raise SearchError(
                f"fn is not finite within a step of parameter {axis}, so it has no gradient",
                point,
                "Give gr or bounds, or shorten the step with control['parscale'] or ['ndeps'].",
            )
        gradient.append(slope)
    return gradient


def backtrack(
    origin: list[float],
    direction: list[float],
    step: cython.double,
    level: cython.double,
    slope: cython.double,
) -> Any:
    """Shorten `step` until the value falls enough below `level`, or the point stops moving.

    Returns the last point, the last value seen (None if none), the step, the number of
    evaluations, and whether the point was accepted.
    """
    value: cython.double
    seen, evaluations = None, 0
    while True:
        point = along(origin, direction, step)
        if indistinguishable(origin, point):
            return point, seen, step, evaluations, False
        seen = yield point
        value = seen
        evaluations += 1
        if value - value == 0 and value <= level + slope * step * SUFFICIENT_DECREASE:
            return point, seen, step, evaluations, True
        step *= STEP_REDUCTION


@cython.ccall
def along(origin: list[float], direction: list[float], step: cython.double) -> list[float]:
    """The point origin + step * direction."""
    axis: cython.Py_ssize_t
    base: cython.double
    change: cython.double
    point = []
    for axis in range(len(origin)):
        base, change = origin[axis], direction[axis]
        point.append(base + step * change)
    return point


@cython.ccall
def indistinguishable(x: list[float], y: list[float]) -> cython.bint:
    """Nash's test that a step has vanished: the points are equal once 10 is added to each."""
    axis: cython.Py_ssize_t
    left: cython.double
    right: cython.double
    for axis in range(len(x)):
        left, right = x[axis], y[axis]
        if 10.0 + left != 10.0 + right:
            return False
    return True


def dot(x: list[float], y: list[float]) -> cython.double:
    """An inner product summed in order, as BLAS and Python's `sum` do not promise."""
    axis: cython.Py_ssize_t
    left: cython.double
    right: cython.double
    total: cython.double = 0.0
    for axis in range(len(x)):
        left, right = x[axis], y[axis]
        total += left * right
    return total
