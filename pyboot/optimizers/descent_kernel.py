# mypy: allow-untyped-decorators
"""What the gradient methods share: gradients by differences, and a backtracking line search."""

import math
from typing import Any

import cython

from pyboot.optimizers.search import GradientRequest, SearchError

SUFFICIENT_DECREASE = 0.0001
STEP_REDUCTION = 0.2


class Gradients:
    """Gets a search its gradients: by differences over `steps` or, without them, from the user."""

    def __init__(self, steps: list[float] | None, bounds: Any) -> None:
        self.steps, self.bounds = steps, bounds

    def at(self, point: list[float]) -> Any:
        """A generator that returns the gradient at `point`."""
        if self.steps is None:
            return _users_gradient(point)
        return _central_differences(self.steps, self.bounds, point)


def _users_gradient(point: list[float]) -> Any:
    gradient = yield GradientRequest(point)
    if not all(map(math.isfinite, gradient)):
        kind = "NaN" if any(map(math.isnan, gradient)) else "an infinite value"
        fix = "The gradient must be finite wherever fn is."
        raise SearchError(f"gr returned {kind}", point, fix)
    return gradient


def _central_differences(steps: list[float], bounds: Any, point: list[float]) -> Any:
    """Ask for two values on each axis and return the gradient. `bounds` may be None."""
    axis: cython.Py_ssize_t
    centre: cython.double
    ahead: cython.double
    behind: cython.double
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
                continue
            if right[axis] > upper:
                right[axis], ahead = upper, upper - centre
            if left[axis] < lower:
                left[axis], behind = lower, centre - lower
        slope = yield right
        slope = (slope - (yield left)) / (ahead + behind)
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
