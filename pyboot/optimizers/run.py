"""Runs one problem on the user's functions."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice
from pyboot.core.errors import bad_type, bad_value, warn
from pyboot.core.named_array import named_if_any
from pyboot.core.types import FloatArray
from pyboot.descriptive.minima import minimise_on_interval
from pyboot.optimizers.arguments import NO_LOWER, NO_UPPER, read_bounds, read_start
from pyboot.optimizers.control import read_control
from pyboot.optimizers.driver_kernel import answer
from pyboot.optimizers.objective import UserFunction
from pyboot.optimizers.problem import Problem
from pyboot.optimizers.search import CONVERGED, Asking, Bounds, Outcome, Point, SearchError, T

METHODS = ("Nelder-Mead", "BFGS", "CG", "L-BFGS-B", "SANN", "Brent")


def prepare(
    par: Any,
    fn: Any,
    gr: Any,
    method: Any,
    lower: Any,
    upper: Any,
    control: Any,
    hessian: bool,
    extras: dict[str, Any],
) -> Run:
    """Check the arguments of `optim`."""
    method = as_choice("method", method, METHODS)
    start, names = read_start(par, finite=method != "Brent")
    bounds = read_bounds(lower, upper, len(start), names)
    if bounds is not None and method not in ("L-BFGS-B", "Brent"):
        warn("bounds can only be used with method L-BFGS-B (or Brent)")
        method = "L-BFGS-B"
    settings = read_control(control, method, len(start), names, hessian)
    problem = Problem(method, settings, names, gr is not None and method != "SANN")
    return Run(problem, start, bounds, fn, gr, extras)


class Run:
    """A `Problem` joined to the user's functions."""

    def __init__(
        self,
        problem: Problem,
        start: Point,
        bounds: Bounds | None,
        fn: Any,
        gr: Any,
        extras: dict[str, Any],
    ) -> None:
        if gr is not None and not callable(gr):
            raise bad_type("gr", "be a function", gr, "Pass data by name, as in x=x.")
        self.problem, self.start, self.bounds = problem, problem.scaled(start), bounds
        self.fn = UserFunction("fn", fn, extras, "par")
        self.gr = None if gr is None else UserFunction("gr", gr, extras, "par")

    def minimise(self) -> tuple[FloatArray, Outcome]:
        """The estimate in the user's units, and the search's own account."""
        problem, bounds = self.problem, self.bounds
        if problem.method == "Brent":
            return self._on_interval()
        if bounds is not None:
            low, high = map(problem.scaled, bounds)  # a negative parscale swaps them
            bounds = list(map(min, low, high)), list(map(max, low, high))
        propose = None if self.gr is None else self._candidate
        outcome = self._answer(problem.search(self.start, bounds, propose))
        return problem.unscaled(outcome.point), outcome

    def _on_interval(self) -> tuple[FloatArray, Outcome]:
        control = self.problem.control
        if len(self.start) > 1:
            rule = "hold one value for method='Brent'"
            raise bad_value("par", rule, len(self.start), "Choose another method.")
        (lower,), (upper,) = self.bounds or ([NO_LOWER], [NO_UPPER])
        if not math.isfinite(upper - lower):
            raise bad_value("lower and upper", "be finite for method='Brent'", (lower, upper))

        def value_at(x: float) -> float:
            return self.fn.number(named_if_any(np.array([x]), self.problem.names)) / control.fnscale

        x = minimise_on_interval(value_at, lower, upper, control.reltol)
        return np.array([x]), Outcome([x], value_at(x), math.nan, math.nan, CONVERGED)

    def hessian(self, par: Point) -> FloatArray:
        return self._answer(self.problem.hessian(self.problem.scaled(par)))

    def _answer(self, search: Asking[T]) -> T:
        problem, control = self.problem, self.problem.control
        try:
            end: T = answer(
                search, self.fn, self._gradient, problem.names, control.parscale, control.fnscale
            )
        except SearchError as error:
            raise problem.failure(error) from None
        return end

    def _call_gr(self, point: Point) -> FloatArray:
        assert self.gr is not None
        return self.gr.vector(self.problem.unscaled(point))

    def _gradient(self, point: Point) -> Point:
        control = self.problem.control
        gradient: Point = (self._call_gr(point) * control.parscale / control.fnscale).tolist()
        return gradient

    def _candidate(self, point: Point) -> Point:
        candidate: Point = self._call_gr(point).tolist()
        if not all(map(math.isfinite, candidate)):
            raise SearchError("gr proposed a point that is not finite", point, "Check gr.")
        return self.problem.scaled(candidate)
