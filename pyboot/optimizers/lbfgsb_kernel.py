# cython: boundscheck=False, wraparound=False
# mypy: allow-untyped-decorators
"""Limited-memory BFGS with bounds, as Zhu, Byrd, Lu and Nocedal (1997) published it.

Algorithm 778, *ACM Transactions on Mathematical Software* 23, 550-560. SciPy has the revision of
2011, which takes other steps near a bound than R does.
"""

import math
import sys
from typing import Any

import cython

from pyboot.core.errors import warn
from pyboot.optimizers.limited_memory_kernel import QuadraticModel, room_along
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
    from cython.cimports.pyboot.optimizers.descent_kernel import along, dot
else:
    from pyboot.optimizers.descent_kernel import along, dot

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
        return _search(task.start, task.control, task.gradients(), task.bounds)

    def warn_unused(self, entry: str) -> None:
        if entry in ("reltol", "abstol"):
            warn("method L-BFGS-B uses 'factr' (and 'pgtol') instead of 'reltol' and 'abstol'")
        else:
            super().warn_unused(entry)


@cython.final
@cython.cclass
class _Site:
    x: list[float]
    value: cython.double
    gradient: list[float]

    def __init__(self, x: list[float], value: float, gradient: list[float]) -> None:
        self.x, self.value, self.gradient = x, value, gradient


def _search(start: list[float], control: Any, gradients: Any, bounds: Any) -> Any:
    """Search from the point of the box that is nearest to `start`."""
    region: _Region = _Region(gradients, bounds)
    model = QuadraticModel(len(start), min(control.lmm, control.maxit))
    here: _Site = yield from region.visit(start)
    first, iteration = here.value, 0
    end = _SMALL_GRADIENT if region.projected_gradient(here) <= control.pgtol else None
    while end is None:
        there: _Site = yield from region.step(here, model, is_first=iteration == 0)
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
        """A search that returns the site at `x`."""
        if self.box is not None:  # rounding must not carry a point over a bound
            x = _clipped(x, self.box[0], self.box[1])
        self.visits += 1
        value = yield x
        if not math.isfinite(value):
            fix = "Set lower and upper so that fn is finite between them, or use another method."
            raise SearchError(f"L-BFGS-B needs finite values of fn, got {value}", x, fix)
        return _Site(x, value, (yield from self.gradients.at(x, value)))

    @cython.cfunc
    def projected_gradient(self, site: _Site) -> float:
        gradient = site.gradient
        if self.box is not None:
            most, least = along(site.x, self.box[0], -1.0), along(site.x, self.box[1], -1.0)
            gradient = _clipped(gradient, least, most)
        return max(map(abs, gradient))

    def step(self, here: _Site, model: Any, is_first: bool) -> Any:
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
            there: _Site = yield from self.visit(point)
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
            longest = 1.0 if is_first else min(longest, min(room_along(x, direction, self.box)))
        if is_first and (self.box is None or any(map(math.isinf, self.box[0] + self.box[1]))):
            return min(1 / math.hypot(*direction), longest), longest
        return 1.0, max(longest, 1.0)


@cython.cfunc
def _clipped(x: list[float], lower: list[float], upper: list[float]) -> list[float]:
    return [min(max(x[axis], lower[axis]), upper[axis]) for axis in range(len(x))]
