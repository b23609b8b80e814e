# cython: boundscheck=False, wraparound=False
# mypy: allow-untyped-decorators
"""Limited-memory BFGS with bounds, as Zhu, Byrd, Lu and Nocedal (1997) published it.

Algorithm 778, *ACM Transactions on Mathematical Software* 23, 550-560. SciPy has the revision of
2011, which takes other steps near a bound than R does. The quadratic model is that of Byrd, Lu,
Nocedal and Zhu (1995), *SIAM Journal on Scientific Computing* 16, 1190-1208: sections 3, 4 and 5.1.
"""

from __future__ import annotations

import math
import sys
from typing import Any

import cython

from pyboot.core.errors import warn
from pyboot.optimizers.descent_kernel import Gradients
from pyboot.optimizers.line_search import LineSearch, Probe, is_acceptable
from pyboot.optimizers.method import ITERATIVE_CONTROLS, Method, Task
from pyboot.optimizers.search import (
    CONVERGED,
    ITERATION_LIMIT,
    LINE_SEARCH_FAILED,
    Outcome,
    SearchError,
)

if cython.compiled:
    from cython.cimports.pyboot.optimizers.algebra_kernel import (
        along,
        cells_of,
        dot,
        eliminate,
        new_table,
    )
else:
    from pyboot.optimizers.algebra_kernel import along, cells_of, dot, eliminate, new_table

_EPSILON = cython.declare(cython.double, sys.float_info.epsilon)
_LONGEST_STEP = 1e10
_MOST_PROBES = 20
_SMALL_GRADIENT = CONVERGED, "CONVERGENCE: NORM OF PROJECTED GRADIENT <= PGTOL"
_SMALL_GAIN = CONVERGED, "CONVERGENCE: REL_REDUCTION_OF_F <= FACTR*EPSMCH"
_OUT_OF_ITERATIONS = ITERATION_LIMIT, "NEW_X"
_NO_STEP = LINE_SEARCH_FAILED, "ERROR: ABNORMAL_TERMINATION_IN_LNSRCH"


class LBFGSB(Method):
    """Keeps the latest few gradients in place of a matrix, and stays within bounds."""

    name = "L-BFGS-B"
    controls = ITERATIVE_CONTROLS | {"ndeps", "REPORT", "lmm", "factr", "pgtol"}
    takes_bounds = True
    uses_gradient = True
    r_without_iterations = "takes a step"

    def search(self, task: Task) -> Any:
        return _search(task.start, task.control, Gradients(task), task.bounds)

    def warn_unused(self, entry: str) -> None:
        if entry in ("reltol", "abstol"):
            warn("method L-BFGS-B uses 'factr' (and 'pgtol') instead of 'reltol' and 'abstol'")
        else:
            super().warn_unused(entry)


@cython.final
@cython.cclass
class _Iterate:
    x: list[float]
    value: cython.double
    gradient: list[float]

    def __init__(self, x: list[float], value: float, gradient: list[float]) -> None:
        self.x, self.value, self.gradient = x, value, gradient


def _search(start: list[float], control: Any, gradients: Any, bounds: Any) -> Any:
    """Search from the point of the box that is nearest to `start`."""
    region: _Region = _Region(gradients, bounds)
    model: QuadraticModel = QuadraticModel(len(start), min(control.lmm, control.maxit))
    here: _Iterate = yield from region.visit(start)
    first, iteration = here.value, 0
    end = _SMALL_GRADIENT if region.projected_gradient(here) <= control.pgtol else None
    while end is None:
        there: _Iterate = yield from region.step(here, model, is_first=iteration == 0)
        if there is None:
            end = None if model.size else _NO_STEP
            model.forget()
            continue
        iteration += 1
        if control.trace and iteration % control.REPORT == 0:
            print(f"iter {iteration:4d} value {there.value:f}")
        size = max(abs(here.value), abs(there.value), 1.0)
        if iteration > control.maxit:
            end = _OUT_OF_ITERATIONS
        elif region.projected_gradient(there) <= control.pgtol:
            end = _SMALL_GRADIENT
        elif here.value - there.value <= _EPSILON * control.factr * size:
            end = _SMALL_GAIN
        else:
            move, change = along(there.x, here.x, -1.0), along(there.gradient, here.gradient, -1.0)
            if (curvature := dot(move, change)) > _EPSILON * -dot(move, here.gradient):
                model.learn(move, change, curvature)
        here = there
    if control.trace:
        print(f"final  value {here.value:f} ")
        print(f"stopped after {iteration} iterations" if end[0] else "converged")
    forecasts: Any = ()
    if end == _NO_STEP:  # as at a kink, where the path hangs on rounding and R's may end lower
        forecasts = ((math.inf, here.x),)
    elif end != _OUT_OF_ITERATIONS and not control.excuses(here.value):
        forecasts = gradients.forecasts(first)
    code, message = end
    return Outcome(here.x, here.value, region.visits, region.visits, code, message, forecasts)


@cython.final
@cython.cclass
class _Region:
    """The objective within its box: the lower and the upper bounds, or None."""

    gradients: Any
    box: Any
    visits: cython.Py_ssize_t

    def __init__(self, gradients: Any, box: Any) -> None:
        self.gradients, self.box, self.visits = gradients, box, 0

    def visit(self, x: list[float]) -> Any:
        """A search that returns the iterate at `x`."""
        if self.box is not None:  # rounding must not carry a point over a bound
            x = _clipped(x, self.box[0], self.box[1])
        self.visits += 1
        value = yield x
        if not math.isfinite(value):
            fix = "Set lower and upper so that fn is finite between them, or use another method."
            raise SearchError(f"L-BFGS-B needs finite values of fn, got {value}", x, fix)
        return _Iterate(x, value, (yield from self.gradients.at(x, value)))

    @cython.cfunc
    def projected_gradient(self, here: _Iterate) -> float:
        gradient = here.gradient
        if self.box is not None:
            most, least = along(here.x, self.box[0], -1.0), along(here.x, self.box[1], -1.0)
            gradient = _clipped(gradient, least, most)
        return max(map(abs, gradient))

    def step(self, here: _Iterate, model: QuadraticModel, is_first: bool) -> Any:
        """Search the line towards the model's minimum. None if that leads nowhere."""
        try:
            target = model.target(here.x, here.gradient, self.box)
        except ZeroDivisionError:
            return None
        direction = along(target, here.x, -1.0)
        descent: float = dot(here.gradient, direction)
        if not descent < 0:
            return None
        step, longest = self._first_and_longest(here.x, direction, is_first)
        search = None
        for _ in range(_MOST_PROBES):
            point = target if step == 1 else along(here.x, direction, step)
            there: _Iterate = yield from self.visit(point)
            slope: float = dot(there.gradient, direction)
            if is_acceptable(here.value, descent, step, there.value, slope):
                return there
            search = search or LineSearch(Probe(0.0, here.value, descent), step, longest)
            following = search.next_step(Probe(step, there.value, slope))
            if following is None:
                return there
            if math.isnan(following):
                break
            step = following
        return None

    @cython.cfunc
    def _first_and_longest(self, x: list[float], direction: list[float], is_first: bool) -> Any:
        longest = _LONGEST_STEP
        if self.box is not None:
            longest = 1.0 if is_first else min(longest, min(_room_along(x, direction, self.box)))
        if is_first and (self.box is None or any(map(math.isinf, self.box[0] + self.box[1]))):
            return min(1 / math.hypot(*direction), longest), longest
        return 1.0, max(longest, 1.0)


@cython.cfunc
def _clipped(x: list[float], lower: list[float], upper: list[float]) -> list[float]:
    return [min(max(x[axis], lower[axis]), upper[axis]) for axis in range(len(x))]


@cython.cfunc
def _room_along(x: list[float], direction: list[float], box: Any) -> list[float]:
    """For each coordinate, the multiple of `direction` that takes it to its bound."""
    axis: cython.Py_ssize_t
    speed: cython.double
    gap: cython.double
    lower, upper = box
    room = []
    for axis in range(len(x)):
        speed = direction[axis]
        gap = (lower[axis] if speed < 0 else upper[axis]) - x[axis]
        room.append(max(gap / speed, 0.0) if speed != 0 else math.inf)
    return room


@cython.final
@cython.cclass
class QuadraticModel:
    """Curvature from the latest m moves, in the compact form ``theta I - W inv(K) W'``.

    The 2m columns of W are the changes of gradient, then theta times the moves. A singular model
    raises ZeroDivisionError.
    """

    memory: cython.Py_ssize_t
    moves: list[list[float]]
    changes: list[list[float]]
    theta: cython.double
    was_cornered: cython.bint
    size: cython.Py_ssize_t  # 2m
    n: cython.Py_ssize_t
    table: bytearray  # holds the three matrices below, by rows
    W: cython.p_double
    K: cython.p_double
    system: cython.p_double  # room for `solve`: a matrix with its right side

    def __init__(self, n: cython.Py_ssize_t, memory: cython.Py_ssize_t) -> None:
        self.n, self.memory = n, memory
        most: cython.Py_ssize_t = 2 * memory
        self.table = new_table(most * (n + 2 * most + 1))
        self.W = cells_of(self.table, 0)
        self.K = cells_of(self.table, most * n)
        self.system = cells_of(self.table, most * (n + most))
        self.forget()

    @cython.cfunc
    def forget(self) -> None:
        self.moves, self.changes = [], []
        self.theta, self.size, self.was_cornered = 1.0, 0, False

    @cython.cfunc
    def learn(self, move: list[float], change: list[float], curvature: float) -> None:
        """Take in a move, the change of gradient over it, and their inner product."""
        a: cython.Py_ssize_t
        b: cython.Py_ssize_t
        axis: cython.Py_ssize_t
        if len(self.moves) == self.memory:
            del self.moves[0], self.changes[0]
        self.moves.append(move)
        self.changes.append(change)
        m: cython.Py_ssize_t = len(self.moves)
        self.theta, self.size = dot(change, change) / curvature, 2 * m
        size: cython.Py_ssize_t = 2 * m
        for a in range(m):
            move, change = self.moves[a], self.changes[a]
            for axis in range(self.n):
                self.W[axis * size + a] = change[axis]
                self.W[axis * size + m + a] = self.theta * cython.cast(cython.double, move[axis])
            for b in range(m):
                product: cython.double = dot(move, self.changes[b]) if b <= a else 0.0
                self.K[a * size + b] = -product if b == a else 0.0
                self.K[(m + a) * size + b] = self.K[b * size + m + a] = product if b < a else 0.0
            for b in range(a + 1):
                product = self.theta * dot(move, self.moves[b])
                self.K[(m + a) * size + m + b] = self.K[(m + b) * size + m + a] = product

    @cython.cfunc
    def target(self, x: list[float], gradient: list[float], box: Any) -> Any:
        """The point at which the line search aims. `box` is None, or the lower and upper bounds."""
        if box is None:
            return along(x, self.newton_step(gradient, [True] * len(x)), 1.0)
        corner, free = self.cauchy_point(x, gradient, box)
        if not self.size or not any(free):
            self.was_cornered = self.size > 0
            return corner
        if self.was_cornered:  # R starts afresh after a step that left no coordinate free
            self.forget()
            return self.target(x, gradient, box)
        moved = along(corner, x, -1.0)
        correction = self.expand(self.solve(self.project(moved), []))
        slope = along(along(gradient, moved, self.theta), correction, -1.0)
        step = self.newton_step(slope, free)
        room = _room_along(corner, step, box)
        if not min(room) < 1:
            return along(corner, step, 1.0)
        target, first = along(corner, step, min(room)), room.index(min(room))
        target[first] = box[step[first] > 0][first]
        return target

    @cython.cfunc
    def newton_step(self, slope: list[float], free: list[bool]) -> list[float]:
        """Minimise over the `free` coordinates, by Woodbury's identity."""
        slope = [slope[axis] if free[axis] else 0.0 for axis in range(self.n)]
        step = along(slope, self.expand(self.solve(self.project(slope), free)), 1 / self.theta)
        return [-step[axis] / self.theta if free[axis] else 0.0 for axis in range(self.n)]

    @cython.cfunc
    def cauchy_point(self, x: list[float], gradient: list[float], box: Any) -> Any:
        """The first minimum on the path of steepest descent as the box bends it; what is free."""
        axis: cython.Py_ssize_t
        travelled: cython.double
        lower, upper = box
        direction = [-slope for slope in gradient]
        breaks, free = _room_along(x, direction, box), []
        for axis in range(len(x)):
            is_free = breaks[axis] > 0 if direction[axis] else lower[axis] < x[axis] < upper[axis]
            free.append(is_free)
            direction[axis] = direction[axis] if is_free else 0.0
        corner, travelled = x.copy(), 0.0
        heading, offset = self.project(direction), [0.0] * self.size
        moving = [axis for axis in range(len(x)) if direction[axis]]
        for axis in sorted(moving, key=breaks.__getitem__):
            length, bent = dot(direction, direction), self.solve(heading, [])
            slope = (self.theta * travelled - 1) * length - dot(bent, offset)
            to_minimum = -slope / (self.theta * length - dot(bent, heading))
            if not to_minimum >= breaks[axis] - travelled:
                travelled += max(0.0, to_minimum)
                break
            offset = along(offset, heading, breaks[axis] - travelled)
            row = [self.W[axis * self.size + a] for a in range(self.size)]
            heading = along(heading, row, -direction[axis])
            corner[axis] = box[direction[axis] > 0][axis]
            travelled, direction[axis], free[axis] = breaks[axis], 0.0, False
        return along(corner, direction, travelled), free

    @cython.cfunc
    def project(self, vector: list[float]) -> list[float]:
        """W' times a vector."""
        a: cython.Py_ssize_t
        axis: cython.Py_ssize_t
        total: cython.double
        product = []
        for a in range(self.size):
            total = 0.0
            for axis in range(len(vector)):
                total += self.W[axis * self.size + a] * cython.cast(cython.double, vector[axis])
            product.append(total)
        return product

    @cython.cfunc
    def expand(self, weights: list[float]) -> list[float]:
        """W times a vector."""
        a: cython.Py_ssize_t
        axis: cython.Py_ssize_t
        total: cython.double
        product = []
        for axis in range(self.n):
            total = 0.0
            for a in range(self.size):
                total += self.W[axis * self.size + a] * cython.cast(cython.double, weights[a])
            product.append(total)
        return product

    @cython.cfunc
    def solve(self, right: list[float], free: list[bool]) -> list[float]:
        """Solve (K - V'V / theta) y = right, where V holds the `free` rows of W.

        Both diagonal blocks are definite, so it needs no pivoting.
        """
        a: cython.Py_ssize_t
        b: cython.Py_ssize_t
        axis: cython.Py_ssize_t
        share: cython.double
        for a in range(self.size):
            for b in range(self.size):
                self.system[a * (self.size + 1) + b] = self.K[a * self.size + b]
            self.system[a * (self.size + 1) + self.size] = right[a]
        for axis in range(len(free)):
            if free[axis]:
                for a in range(self.size):
                    share = self.W[axis * self.size + a] / self.theta
                    for b in range(self.size):
                        self.system[a * (self.size + 1) + b] -= share * self.W[axis * self.size + b]
        if not eliminate(self.system, self.size, self.size + 1):
            raise ZeroDivisionError
        return [self.system[k * (self.size + 1) + self.size] for k in range(self.size)]
