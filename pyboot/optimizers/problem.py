"""The methods by name, and one of them with its settings. `optim` and `optim_many` use this."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from pyboot.core.errors import PybootValueError, RDifferenceWarning, warn
from pyboot.core.named_array import named_if_any
from pyboot.core.types import FloatArray
from pyboot.optimizers.annealing import Annealing
from pyboot.optimizers.arguments import HESSIAN_CONTROLS, read_control
from pyboot.optimizers.bfgs_kernel import BFGS
from pyboot.optimizers.brent import Brent
from pyboot.optimizers.conjugate_gradients import ConjugateGradients
from pyboot.optimizers.lbfgsb_kernel import LBFGSB
from pyboot.optimizers.method import Method, Task
from pyboot.optimizers.nelder_mead_kernel import NelderMead
from pyboot.optimizers.objective import show_point
from pyboot.optimizers.search import (
    CONVERGED,
    Bounds,
    Outcome,
    Point,
    Search,
    SearchError,
    bad_start,
)

FOR_BOUNDS = LBFGSB()  # R turns to it when the chosen method takes no bounds
METHODS: dict[str, Method] = {
    method.name: method
    for method in (NelderMead(), BFGS(), ConjugateGradients(), FOR_BOUNDS, Annealing(), Brent())
}


class SearchFailedError(PybootValueError):
    """The arguments were in order, but the method met a value that it cannot go on from."""


class OptimProblem:
    """A method with its settings. It converts between the user's units and a search's."""

    def __init__(
        self,
        method: Method,
        control: Any,
        n: int,
        names: tuple[str, ...] | None,
        has_gr: bool,
        hessian: bool,
    ) -> None:
        used = method.controls | HESSIAN_CONTROLS if hessian else method.controls
        self.control = read_control(control, n, names, method.defaults, used, method.warn_unused)
        self.method, self.names = method, names
        self.has_gr = has_gr and not method.gr_proposes
        self.parscale = self.control.parscale if "parscale" in method.controls else [1.0] * n

    def scaled(self, par: Point) -> Point:
        return list(map(operator.truediv, par, self.parscale))

    def unscaled(self, point: Point) -> FloatArray:
        return np.array(list(map(operator.mul, point, self.parscale)))

    def show(self, point: Point) -> str:
        """A search's point for a message, in the user's units and with its names."""
        return show_point(named_if_any(self.unscaled(point), self.names))

    def task(self, par: Point, bounds: Bounds | None = None) -> Task:
        """A start and bounds in the user's units, as a search needs them."""
        if bounds is not None:
            low, high = map(self.scaled, bounds)  # a negative parscale swaps them
            bounds = list(map(min, low, high)), list(map(max, low, high))
        return Task(self.scaled(par), self.control, bounds, self.has_gr)

    def search(self, task: Task) -> Search:
        """Begin R's search."""
        if self.control.maxit == 0 and "maxit" in self.method.controls:
            return self._stay(task.start, task.bounds)
        return self.method.search(task)

    def failure(self, error: SearchError) -> SearchFailedError:
        """The error that the user sees."""
        return SearchFailedError(f"{error.what}, at par = {self.show(error.point)}. {error.fix}")

    def advise(self, start: Point, outcome: Outcome) -> None:
        """Warn if the search left R's steps, or claims convergence where it began."""
        if outcome.restarted:
            warn(
                "fn tied at every vertex of the first simplex, where R stops and reports "
                "convergence. The search was restarted with a simplex of half the size.",
                RDifferenceWarning,
            )
        if not (outcome.flat or _is_unmoved(start, outcome.point)):
            return
        if self.control.maxit != 0 and outcome.code == CONVERGED and self.method.takes_start:
            warn(
                "optim converged without moving from the start. Unless that is the optimum, fn "
                "looks flat at this scale: set control['parscale'] to the parameters' typical "
                "sizes, and control['fnscale'] to that of fn."
            )

    def warn_of_settings(self, hessian: bool) -> None:
        """The warnings that depend on the arguments alone."""
        method, control = self.method, self.control
        method.warn_of_settings(control)
        if self.has_gr and not hessian and not method.uses_gradient:
            warn(f"gr has no effect on {method.name}. To use it, choose method='BFGS'.")
        if control.maxit == 0 and (instead := method.r_without_iterations):
            warn(f"With maxit=0, par is the start; R {instead}.", RDifferenceWarning)

    def _stay(self, start: Point, bounds: Bounds | None) -> Search:
        """The search for ``maxit=0``, which only evaluates the start."""
        point = start if bounds is None else np.clip(start, *bounds).tolist()
        value = yield point
        if not math.isfinite(value):
            raise bad_start(value, point)
        gradients = 0 if self.method.uses_gradient else math.nan
        return Outcome(point, value, 0, gradients, CONVERGED)


def _is_unmoved(start: Point, end: Point) -> bool:
    for axis, before in enumerate(start):
        if not abs(end[axis] - before) <= 1e-10 * abs(before) + 1e-15:
            return False
    return True
