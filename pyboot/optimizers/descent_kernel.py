# cython: boundscheck=False, wraparound=False
# mypy: allow-untyped-decorators
"""What the gradient methods share: gradients by differences, and a backtracking line search."""

import math
from typing import Any

import cython

from pyboot.optimizers.forecast_kernel import from_gradients
from pyboot.optimizers.search import GradientRequest, SearchError

if cython.compiled:
    from cython.cimports.pyboot.optimizers.algebra_kernel import along, cells_of, new_table
else:
    from pyboot.optimizers.algebra_kernel import along, cells_of, new_table

_SUFFICIENT_DECREASE = cython.declare(cython.double, 0.0001)
_STEP_REDUCTION = cython.declare(cython.double, 0.2)
_MOST_SITES = 100
_ROUNDING = cython.declare(cython.double, 1e-12)
_VANISHED = 1e-22  # a value below this share of the first is an exact fit


@cython.final
@cython.cclass
class Gradients:
    """Gets a task its gradients: the user's if there are any, and otherwise central differences."""

    steps: Any
    bounds: Any
    # The latest points, each with its value and gradient, in rows of one table. Lists would keep
    # the garbage collector busy when `optim_many` has hundreds of searches alive.
    sites: bytearray
    n: cython.Py_ssize_t
    count: cython.Py_ssize_t
    sums = cython.declare(list, visibility="readonly")  # of the latest two values on each axis

    def __init__(self, task: Any) -> None:
        self.steps = None if task.has_gr else task.control.ndeps
        self.bounds, self.sums = task.bounds, []
        self.sites, self.n, self.count = new_table(0), len(task.start), 0

    def at(self, point: list[float], value: Any = None) -> Any:
        """A search that returns the gradient. Given the `value` there, it notes the point too."""
        axis: cython.Py_ssize_t
        centre: cython.double
        ahead: cython.double
        behind: cython.double
        above: cython.double
        below: cython.double
        if self.steps is None:
            gradient = _finite((yield GradientRequest(point)), point)
            return self._noted(point, value, gradient)
        gradient, self.sums = [0.0] * len(point), [math.nan] * len(point)
        for axis in range(len(point)):
            centre, ahead, behind = point[axis], self.steps[axis], self.steps[axis]
            right, left = centre + ahead, centre - behind
            if self.bounds is not None:
                lower: cython.double = self.bounds[0][axis]
                upper: cython.double = self.bounds[1][axis]
                if lower == upper:
                    continue
                if right > upper:
                    right, ahead = upper, upper - centre
                if left < lower:
                    left, behind = lower, centre - lower
            above = yield _moved(point, axis, right)
            below = yield _moved(point, axis, left)
            gradient[axis] = _slope(above - below, ahead + behind, point, axis)
            # Where a bound cuts one step short, all the change over the other might be curvature.
            longer: cython.double = above if ahead > behind else below
            self.sums[axis] = above + below if ahead == behind else 2 * longer
        return self._noted(point, value, gradient)

    @cython.cfunc
    def _noted(self, point: list[float], value: Any, gradient: list[float]) -> list[float]:
        if value is not None:
            self._note(point, value, gradient)
        return gradient

    @cython.cfunc
    def _note(self, point: list[float], value: float, gradient: list[float]) -> None:
        axis: cython.Py_ssize_t
        n: cython.Py_ssize_t = self.n
        # A step whose gain is lost in rounding replaces the last, lest it crowd out telling ones.
        if self.count == 0 or not abs(value - self._latest()[n]) <= _ROUNDING * abs(value):
            row = new_table(2 * n + 1)
            self.sites += row
            if self.count < min(10 + 3 * n, _MOST_SITES):
                self.count += 1
            else:
                del self.sites[: len(row)]
        site: cython.p_double = self._latest()
        site[n] = value
        for axis in range(n):
            site[axis], site[n + 1 + axis] = point[axis], gradient[axis]

    @cython.cfunc
    def _latest(self) -> cython.p_double:
        return cells_of(self.sites, (self.count - 1) * (2 * self.n + 1))

    def forecasts(self, first: float) -> Any:
        """What is left to gain at the latest point, for a search that began at value `first`."""
        n: cython.Py_ssize_t = self.n
        site: cython.p_double = self._latest()
        point, gradient = [site[k] for k in range(n)], [site[n + 1 + k] for k in range(n)]
        value: float = site[n]
        if abs(value) <= _VANISHED * abs(first):
            return ()
        free = list(range(n))
        if self.bounds is not None:
            free = [k for k in free if not _is_held(point[k], gradient[k], self.bounds, k)]
        if self.steps is None and any(gradient):  # a zero from differences may be only rounding
            free = [k for k in free if gradient[k]]
        gap, optimum = from_gradients(self.sites, self.count, point, free)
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


@cython.cfunc
def _finite(gradient: list[float], point: list[float]) -> list[float]:
    if not all(map(math.isfinite, gradient)):
        kind = "NaN" if any(map(math.isnan, gradient)) else "an infinite value"
        fix = "The gradient must be finite wherever fn is."
        raise SearchError(f"gr returned {kind}", point, fix)
    return gradient


@cython.cfunc
def _moved(point: list[float], axis: cython.Py_ssize_t, coordinate: float) -> list[float]:
    moved = point[:]
    moved[axis] = coordinate
    return moved


@cython.cfunc
def _slope(rise: float, run: float, point: list[float], axis: cython.Py_ssize_t) -> float:
    slope: float = rise / run
    if slope - slope != 0:
        raise SearchError(
            f"fn is not finite within a step of parameter {axis}, so it has no gradient",
            point,
            "Give gr or bounds, or shorten the step with control['parscale'] or ['ndeps'].",
        )
    return slope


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
    seen = None
    evaluations: cython.Py_ssize_t = 0
    while True:
        point = along(origin, direction, step)
        if _indistinguishable(origin, point):
            return point, seen, step, evaluations, False
        seen = yield point
        value = seen
        evaluations += 1
        if value - value == 0 and value <= level + slope * step * _SUFFICIENT_DECREASE:
            return point, seen, step, evaluations, True
        step *= _STEP_REDUCTION


@cython.cfunc
def _indistinguishable(x: list[float], y: list[float]) -> cython.bint:
    """Nash's test that a step has vanished: the points are equal once 10 is added to each."""
    axis: cython.Py_ssize_t
    left: cython.double
    right: cython.double
    for axis in range(len(x)):
        left, right = x[axis], y[axis]
        if 10.0 + left != 10.0 + right:
            return False
    return True
