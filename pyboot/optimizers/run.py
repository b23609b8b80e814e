"""Runs one problem on the user's functions."""

from __future__ import annotations

import copy
import math
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice
from pyboot.core.errors import bad_type, warn
from pyboot.core.named_array import named_if_any
from pyboot.core.types import FloatArray
from pyboot.optimizers.arguments import read_bounds, read_start
from pyboot.optimizers.driver_kernel import answer
from pyboot.optimizers.hessian import choose, measured_hessian
from pyboot.optimizers.hessian_kernel import hessian_as_in_r
from pyboot.optimizers.objective import UserFunction
from pyboot.optimizers.problem import FOR_BOUNDS, METHODS, OptimProblem, SearchFailedError
from pyboot.optimizers.review import is_suspect, probe, report, second_opinion
from pyboot.optimizers.search import Asking, Bounds, Outcome, Point, SearchError, T

_METHOD_NAMES = tuple(METHODS)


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
    names: tuple[str, ...] | None = None,
) -> OptimRun:
    """Check the arguments of `optim`.

    Our own callers give a plain `par` with its `names`, so that fn is spared a `NamedArray`.
    """
    chosen = METHODS[as_choice("method", method, _METHOD_NAMES)]
    start, own_names = read_start(par, finite=chosen.takes_start)
    names = names or own_names
    bounds = read_bounds(lower, upper, len(start), names)
    if bounds is not None and not chosen.takes_bounds:
        warn("bounds can only be used with method L-BFGS-B (or Brent)")
        chosen = FOR_BOUNDS
    problem = OptimProblem(chosen, control, len(start), names, gr is not None, hessian)
    return OptimRun(problem, start, bounds, fn, gr, extras, own_names)


def minimise_as_in_r(start: Any, fn: Any, method: str, control: Any = None) -> FloatArray:
    """Where R's steps end, unchecked, for callers that judge the result themselves."""
    with np.errstate(all="ignore"):
        return prepare(start, fn, None, method, None, None, control, False, {}).minimise()[0]


class OptimRun:
    """A problem joined to the user's functions, which get the parameters under `names`."""

    def __init__(
        self,
        problem: OptimProblem,
        start: Point,
        bounds: Bounds | None,
        fn: Any,
        gr: Any,
        extras: dict[str, Any],
        names: tuple[str, ...] | None,
    ) -> None:
        if gr is not None and not callable(gr):
            raise bad_type("gr", "be a function", gr, "Pass data by name, as in x=x.")
        self.problem, self.bounds, self.names = problem, bounds, names
        if bounds is not None and not problem.method.takes_start:
            start = bounds[1]  # Brent has no start, but the review measures the distance covered
        self.task = problem.task(start, bounds)
        self.fn = UserFunction("fn", fn, extras, "par", problem.names)
        self.gr = None if gr is None else UserFunction("gr", gr, extras, "par", problem.names)

    def minimise(self) -> tuple[FloatArray, Outcome]:
        """Take R's steps. Returns the estimate in the user's units, and how the search ended."""
        task = self.task if self.gr is None else self.task._replace(propose=self._candidate)
        outcome = self._answer(self.problem.search(task))
        return self.estimate(outcome), outcome

    def minimise_and_check(self) -> tuple[FloatArray, Outcome]:
        """R's estimate unless it is materially short of the optimum, which then takes its place."""
        estimate, stop = self.minimise()
        best = stop
        if is_suspect(self.task, stop):
            best = probe(second_opinion(self.problem.method, self.task, stop), self._value)
        report(self.problem, self.task, stop, best)
        return (estimate if best is stop else self.estimate(best)), best

    def estimate(self, outcome: Outcome) -> FloatArray:
        """Where a search ended, in the user's units. Its names come from the start."""
        par = self._par(outcome.point)
        return par if self.problem.method.takes_start else np.array(par)

    def judged_hessian(self, par: Point, value: float = math.nan) -> tuple[FloatArray, bool]:
        """R's Hessian at `par`, where the search found `value`, and whether it is in doubt."""
        run = self._with_parscale()
        search: Asking[tuple[FloatArray, bool]] = hessian_as_in_r(run.problem.task(par), value)
        return run._answer(search)

    def checked_hessian(self, par: Point, value: float = math.nan) -> FloatArray:
        """R's Hessian unless it is materially off, or its steps leave the domain of fn."""
        run = self._with_parscale()
        try:
            in_r, is_doubtful = run.judged_hessian(par, value)
        except Exception as error:
            # Beyond the bounds, fn is entitled to raise an error.
            if not (isinstance(error, SearchFailedError) or self._is_near_bound(par)):
                raise
            measured, is_confirmed = run._measured_hessian(par)
            if math.isnan(value) and np.isnan(measured).all():
                raise  # optimHess has no fit that a matrix of NaN would let the user keep
            return choose(None, measured, is_confirmed)
        return choose(in_r, *run._measured_hessian(par)) if is_doubtful else in_r

    def _measured_hessian(self, par: Point) -> tuple[FloatArray, bool]:
        return probe(measured_hessian(self.problem.task(par, self.bounds)), self._value)

    def _is_near_bound(self, par: Point) -> bool:
        if self.bounds is None:
            return False
        control = self.problem.control
        reach = np.multiply(control.ndeps, 1 + np.abs(control.parscale))
        return bool((abs(np.subtract(self.bounds, par)) <= reach).any())

    def _par(self, point: Point) -> FloatArray:
        return named_if_any(self.problem.unscaled(point), self.names)

    def _value(self, point: Point) -> float:
        return self.fn.number(self._par(point)) / self.problem.control.fnscale

    def _with_parscale(self) -> OptimRun:
        """The Hessian honours ``parscale`` even after a method that ignores it."""
        if self.problem.parscale is self.problem.control.parscale:
            return self
        run = copy.copy(self)
        run.problem = copy.copy(self.problem)
        run.problem.parscale = self.problem.control.parscale
        return run

    def _answer(self, search: Asking[T]) -> T:
        problem, control = self.problem, self.problem.control
        try:
            end: T = answer(
                search, self.fn, self._gradient, self.names, problem.parscale, control.fnscale
            )
        except SearchError as error:
            raise problem.failure(error) from None
        return end

    def _call_gr(self, point: Point) -> FloatArray:
        assert self.gr is not None
        return self.gr.vector(self._par(point))

    def _gradient(self, point: Point) -> Any:
        problem = self.problem
        return (self._call_gr(point) * problem.parscale / problem.control.fnscale).tolist()

    def _candidate(self, point: Point) -> Point:
        candidate: Point = self._call_gr(point).tolist()
        if not all(map(math.isfinite, candidate)):
            raise SearchError("gr proposed a point that is not finite", point, "Check gr.")
        return self.problem.scaled(candidate)
