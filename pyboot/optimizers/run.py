"""Runs one problem on the user's functions."""

from __future__ import annotations

import copy
import math
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice
from pyboot.core.errors import bad_type, warn
from pyboot.core.types import FloatArray
from pyboot.optimizers.arguments import read_bounds, read_start
from pyboot.optimizers.driver_kernel import answer
from pyboot.optimizers.hessian import hessian_as_in_r
from pyboot.optimizers.methods import FOR_BOUNDS, METHODS
from pyboot.optimizers.objective import UserFunction
from pyboot.optimizers.problem import Problem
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
) -> Run:
    """Check the arguments of `optim`."""
    chosen = METHODS[as_choice("method", method, _METHOD_NAMES)]
    start, names = read_start(par, finite=chosen.takes_start)
    bounds = read_bounds(lower, upper, len(start), names)
    if bounds is not None and not chosen.takes_bounds:
        warn("bounds can only be used with method L-BFGS-B (or Brent)")
        chosen = FOR_BOUNDS
    problem = Problem(chosen, control, len(start), names, gr is not None, hessian)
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
        self.problem, self.bounds = problem, bounds
        self.task = problem.task(
            start,
            bounds,
        )
        self.fn = UserFunction("fn", fn, extras, "par")
        self.gr = None if gr is None else UserFunction("gr", gr, extras, "par")

    def minimise(self) -> tuple[FloatArray, Outcome]:
        """R's estimate in the user's units, and the search's own account."""
        task = self.task if self.gr is None else self.task._replace(propose=self._candidate)
        outcome = self._answer(self.problem.search(task))
        return self.estimate(outcome), outcome

    def estimate(self, outcome: Outcome) -> FloatArray:
        """Where a search ended, in the user's units. Its names come from the start."""
        par = self.problem.unscaled(outcome.point)
        return par if self.problem.method.takes_start else np.array(par)

    def hessian(self, par: Point) -> FloatArray:
        """R's Hessian at `par`."""
        run = self._with_parscale()
        return run._answer(hessian_as_in_r(run.problem.task(par)))

    def _with_parscale(self) -> Run:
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
                search, self.fn, self._gradient, problem.names, problem.parscale, control.fnscale
            )
        except SearchError as error:
            raise problem.failure(error) from None
        return end

    def _call_gr(self, point: Point) -> FloatArray:
        assert self.gr is not None
        return self.gr.vector(self.problem.unscaled(point))

    def _gradient(self, point: Point) -> Point:
        problem = self.problem
        gradient: Point = (
            self._call_gr(point) * problem.parscale / problem.control.fnscale
        ).tolist()
        return gradient

    def _candidate(self, point: Point) -> Point:
        candidate: Point = self._call_gr(point).tolist()
        if not all(map(math.isfinite, candidate)):
            raise SearchError("gr proposed a point that is not finite", point, "Check gr.")
        return self.problem.scaled(candidate)
