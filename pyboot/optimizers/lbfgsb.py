"""Limited-memory BFGS with bounds, as Zhu, Byrd, Lu and Nocedal (1997) published it.

Algorithm 778, *ACM Transactions on Mathematical Software* 23, 550-560. SciPy has the revision of
2011, which takes other steps near a bound than R does.
"""

from __future__ import annotations

import math
import sys
from typing import NamedTuple

from pyboot.core.errors import warn
from pyboot.optimizers.control import Control
from pyboot.optimizers.descent_kernel import Gradients, along, dot
from pyboot.optimizers.limited_memory_kernel import QuadraticModel, room_along
from pyboot.optimizers.line_search import LineSearch, Probe
from pyboot.optimizers.method import ITERATIVE_CONTROLS, Method, Task
from pyboot.optimizers.search import (
    CONVERGED,
    ITERATION_LIMIT,
    LINE_SEARCH_FAILED,
    Asking,
    Bounds,
    Forecast,
    Outcome,
    Point,
    Search,
    SearchError,
)

_EPSILON = sys.float_info.epsilon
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

    def search(self, task: Task) -> Search:
        return _search(task.start, task.control, task.gradients(), task.bounds)

    def warn_unused(self, entry: str) -> None:
        if entry in ("reltol", "abstol"):
            warn("method L-BFGS-B uses 'factr' (and 'pgtol') instead of 'reltol' and 'abstol'")
        else:
            super().warn_unused(entry)


class _Site(NamedTuple):
    x: Point
    value: float
    gradient: Point


def _search(start: Point, control: Control, gradients: Gradients, bounds: Bounds | None) -> Search:
    """Search from the point of the box that is nearest to `start`."""
    region = _Region(gradients, bounds)
    model = QuadraticModel(len(start), min(control.lmm, control.maxit))
    here = yield from region.visit(start)
    first, iteration = here.value, 0
    end = _SMALL_GRADIENT if region.projected_gradient(here) <= control.pgtol else None
    while end is None:
        there = yield from region.step(here, model, is_first=iteration == 0)
        if there is None:
            end = None if model else _NO_STEP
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
    forecasts: tuple[Forecast, ...] = ()
    if end == _NO_STEP:  # as at a kink, where the path hangs on rounding and R's may end lower
        forecasts = ((math.inf, here.x),)
    elif end != _OUT_OF_ITERATIONS and not control.excuses(here.value):
        forecasts = gradients.forecasts(first)
    return Outcome(here.x, here.value, region.visits, region.visits, *end, forecasts=forecasts)


class _Region:
    """The objective within its box, if it has one."""

    def __init__(self, gradients: Gradients, box: Bounds | None) -> None:
        self.gradients, self.box = gradients, box
        self.visits = 0

    def visit(self, x: Point) -> Asking[_Site]:
        if self.box is not None:  # rounding must not carry a point over a bound
            x = list(map(min, map(max, x, self.box[0]), self.box[1]))
        self.visits += 1
        value = yield x
        if not math.isfinite(value):
            fix = "Set lower and upper so that fn is finite between them, or use another method."
            raise SearchError(f"L-BFGS-B needs finite values of fn, got {value}", x, fix)
        return _Site(x, value, (yield from self.gradients.at(x, value)))

    def projected_gradient(self, site: _Site) -> float:
        gradient = site.gradient
        if self.box is not None:
            most, least = along(site.x, self.box[0], -1.0), along(site.x, self.box[1], -1.0)
            gradient = list(map(min, map(max, gradient, least), most))
        return max(map(abs, gradient))

    def step(self, here: _Site, model: QuadraticModel, is_first: bool) -> Asking[_Site | None]:
        """Search the line towards the model's minimum. None if that leads nowhere."""
        try:
            target = model.target(here.x, here.gradient, self.box)
        except ZeroDivisionError:
            return None
        direction = along(target, here.x, -1.0)
        origin = Probe(0.0, here.value, dot(here.gradient, direction))
        if not origin.slope < 0:
            return None
        step, longest = self._first_and_longest(here.x, direction, is_first)
        search = LineSearch(origin, step, longest)
        for _ in range(_MOST_PROBES):
            there = yield from self.visit(target if step == 1 else along(here.x, direction, step))
            following = search.next_step(Probe(step, there.value, dot(there.gradient, direction)))
            if following is None:
                return there
            if math.isnan(following):
                break
            step = following
        return None

    def _first_and_longest(self, x: Point, direction: Point, is_first: bool) -> tuple[float, float]:
        longest = _LONGEST_STEP
        if self.box is not None:
            longest = 1.0 if is_first else min(longest, *room_along(x, direction, self.box))
        if is_first and (self.box is None or any(map(math.isinf, self.box[0] + self.box[1]))):
            return min(1 / math.hypot(*direction), longest), longest
        return 1.0, max(longest, 1.0)
