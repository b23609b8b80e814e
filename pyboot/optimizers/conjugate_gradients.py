"""Conjugate gradients, with the three classical updates.

Nash (1990), *Compact Numerical Methods for Computers*, 2nd edition, algorithm 22.
"""

from __future__ import annotations

import math

from pyboot.core.errors import warn
from pyboot.optimizers.algebra_kernel import along, dot
from pyboot.optimizers.arguments import OptimControl
from pyboot.optimizers.descent_kernel import Gradients, backtrack
from pyboot.optimizers.method import ITERATIVE_CONTROLS, Method, Task
from pyboot.optimizers.search import (
    CONVERGED,
    ITERATION_LIMIT,
    Asking,
    Outcome,
    Point,
    Search,
    bad_start,
)

_UPDATES = {1: "Fletcher Reeves", 2: "Polak Ribiere", 3: "Beale Sorenson"}
_STEP_GROWTH = 1.7


class ConjugateGradients(Method):
    """A gradient method that needs no matrix, so it suits many parameters."""

    name = "CG"
    controls = ITERATIVE_CONTROLS | {"ndeps", "abstol", "reltol", "type"}
    uses_gradient = True
    r_without_iterations = "gives meaningless values"

    def search(self, task: Task) -> Search:
        return _search(task.start, task.control, Gradients(task))

    def warn_of_settings(self, control: OptimControl) -> None:
        if control.abstol > -math.inf and len(control.parscale) > 1:
            warn("control['abstol'] has no effect on CG with several parameters, as in R.")


def _search(start: Point, control: OptimControl, slopes: Gradients) -> Search:
    """Search in cycles of up to n steps, each begun downhill, until a first step gains nothing."""
    n = len(start)
    tolerance = control.reltol * n * math.sqrt(control.reltol)
    if control.trace:
        print(f"  Conjugate gradients function minimizer\nMethod: {_UPDATES[control.type]}")
        print(f"tolerance used in gradient test={tolerance:g}")
    value = yield start
    if not math.isfinite(value):
        raise bad_start(value, start)
    walk = _Walk(start, value, bool(control.trace))
    origin, gradients = start, 0
    while True:
        direction = previous = [0.0] * n
        walk.step = 1.0
        for steps_in_cycle in range(1, n + 1):  # noqa: B007
            if control.trace:
                walk.report(gradients)
            gradients += 1
            if gradients > control.maxit:
                # R gives the point before the last step, with the value after it.
                return Outcome(origin, walk.value, walk.evaluations, gradients, ITERATION_LIMIT)
            origin = walk.point
            gradient = yield from slopes.at(origin, walk.value)
            above, below = _conjugacy(control.type, gradient, previous, direction)
            moved = False
            if above > tolerance:
                share = above / below if below > 0 else 1.0
                direction = [d * share - g for d, g in zip(direction, gradient, strict=True)]
                moved = yield from walk.advance(direction, dot(direction, gradient))
            previous = gradient
            if not moved:
                break
        if steps_in_cycle == 1 and (not moved or walk.value <= control.abstol):
            break
    if control.trace:
        print("Exiting from conjugate gradients minimizer")
        print(f"    {walk.evaluations} function evaluations used")
        print(f"    {gradients} gradient evaluations used")
    forecasts = () if control.excuses(walk.value) else slopes.forecasts(value)
    return Outcome(origin, walk.value, walk.evaluations, gradients, CONVERGED, forecasts=forecasts)


def _conjugacy(
    update: int, gradient: Point, previous: Point, direction: Point
) -> tuple[float, float]:
    """The numerator and denominator of the old direction's share in the new one."""
    if update == 1:
        return dot(gradient, gradient), dot(previous, previous)
    change = along(gradient, previous, -1.0)
    below = dot(previous, previous) if update == 2 else dot(direction, change)
    return dot(gradient, change), below


class _Walk:
    """The current point, and the line searches that move it."""

    def __init__(self, point: Point, value: float, trace: bool) -> None:
        self.point, self.value, self.trace = point, value, trace
        self.step = 1.0
        self.evaluations = 1

    def advance(self, direction: Point, slope: float) -> Asking[bool]:
        """Backtrack to an acceptable point, then try one interpolated point."""
        origin = self.point
        self.point, value, step, used, accepted = yield from backtrack(
            origin, direction, self.step, self.value, slope
        )
        self.evaluations += used
        self._mark("*" * (used - accepted))
        if not accepted:
            self._mark(" .\n")
            return False
        self.value = value
        # R's parabola takes the values at both ends as equal, so it tries about half the step.
        bend = 2 * -(slope * step)
        if bend > 0:
            point = along(origin, direction, -(slope * step * step / bend))
            value = yield point
            self.evaluations += 1
            self._mark(" i< " if value < self.value else " i> ")
            if value < self.value:
                self.point, self.value = point, value
        self.step = min(_STEP_GROWTH * step, 1.0)
        return True

    def report(self, gradients: int) -> None:
        print(f"{gradients} {self.evaluations} {self.value:f}")
        cells = [f"{coordinate:10.5f} " for coordinate in self.point]
        rows = ("".join(cells[k : k + 7]) for k in range(0, len(cells), 7))
        print("parameters " + "\n".join(rows))

    def _mark(self, text: str) -> None:
        if self.trace:
            print(text, end="")
