"""From checked arguments to a search, and from its outcome to advice. Both drivers use this."""

from __future__ import annotations

import functools
import math
import operator
from collections.abc import Callable

import numpy as np

from pyboot.core.checks import require_memory
from pyboot.core.errors import PybootValueError, RDifferenceWarning, warn
from pyboot.core.named_array import named_if_any
from pyboot.core.types import FloatArray
from pyboot.optimizers.bfgs_kernel import bfgs
from pyboot.optimizers.conjugate_gradients import conjugate_gradients
from pyboot.optimizers.control import Control
from pyboot.optimizers.descent_kernel import central_differences
from pyboot.optimizers.lbfgsb import lbfgsb
from pyboot.optimizers.nelder_mead_kernel import nelder_mead
from pyboot.optimizers.objective import show_point
from pyboot.optimizers.search import (
    CONVERGED,
    Asking,
    Bounds,
    Gradient,
    GradientRequest,
    Outcome,
    Point,
    Search,
    SearchError,
    bad_start,
)


class SearchFailedError(PybootValueError):
    """The arguments were in order, but the method met a value that it cannot go on from."""


class Problem:
    """A method with its settings, and the change between the user's units and a search's."""

    def __init__(
        self, method: str, control: Control, names: tuple[str, ...] | None, has_gr: bool
    ) -> None:
        self.method, self.control, self.names, self.has_gr = method, control, names, has_gr

    def scaled(self, par: Point) -> Point:
        return list(map(operator.truediv, par, self.control.parscale))

    def unscaled(self, point: Point) -> FloatArray:
        par = np.array(list(map(operator.mul, point, self.control.parscale)))
        return named_if_any(par, self.names)

    def search(
        self,
        start: Point,
        bounds: Bounds | None = None,
        propose: Callable[[Point], Point] | None = None,
    ) -> Search:
        """Begin a search. All arguments are in the search's units."""
        control = self.control
        search: Search
        if control.maxit == 0:
            search = self._stay(start, bounds)
        elif self.method == "Nelder-Mead":
            self._require_square_matrix()
            search = nelder_mead(start, control)
        elif self.method == "BFGS":
            self._require_square_matrix()
            search = bfgs(start, control, self._gradient(None))
        elif self.method == "CG":
            search = conjugate_gradients(start, control, self._gradient(None))
        elif self.method == "L-BFGS-B":
            search = lbfgsb(start, control, self._gradient(bounds), bounds)
        else:
            from pyboot.optimizers.annealing import anneal  # the other methods need no generator

            search = anneal(start, control, propose)
        return search

    def hessian(self, point: Point) -> Asking[FloatArray]:
        """Central differences of the gradient, made symmetric, in the user's units."""
        self._require_square_matrix()
        control, gradient_at = self.control, self._gradient(None)
        point, parscale, rows = point.copy(), np.array(control.parscale), []
        for axis, scale in enumerate(control.parscale):
            # Stepping there and back leaves R's rounding in the point for the later axes.
            step = control.ndeps[axis] / scale
            point[axis] += step
            ahead = yield from gradient_at(point.copy())
            point[axis] -= 2 * step
            behind = yield from gradient_at(point.copy())
            point[axis] += step
            rows.append(
                control.fnscale * np.subtract(ahead, behind) / (2 * step * scale * parscale)
            )
        matrix = np.array(rows)
        symmetric: FloatArray = 0.5 * (matrix + matrix.T)
        return symmetric

    def failure(self, error: SearchError) -> SearchFailedError:
        """The error that the user sees."""
        par = show_point(self.unscaled(error.point))
        return SearchFailedError(f"{error.what}, at par = {par}. {error.fix}")

    def advise(self, start: Point, outcome: Outcome) -> None:
        """Warn if the search left R's steps, or claims convergence where it began."""
        if outcome.restarted:
            warn(
                "fn tied at every vertex of the first simplex, where R stops and reports "
                "convergence. The search was restarted with a simplex of half the size.",
                RDifferenceWarning,
            )
        if self.control.maxit == 0 or outcome.code != CONVERGED or self.method == "Brent":
            return
        if outcome.flat or all(map(_is_unmoved, start, outcome.point)):
            warn(
                "optim converged without moving from the start. Unless that is the optimum, fn "
                "looks flat at this scale: set control['parscale'] to the parameters' typical "
                "sizes, and control['fnscale'] to that of fn."
            )

    def warn_of_settings(self, hessian: bool) -> None:
        """The warnings that depend on the arguments alone."""
        method, control = self.method, self.control
        if method == "Nelder-Mead" and len(control.parscale) == 1 and control.warn_1d_NelderMead:
            warn(
                "one-dimensional optimization by Nelder-Mead is unreliable: "
                'use "Brent" or optimize() directly'
            )
        if self.has_gr and not hessian and method in ("Nelder-Mead", "Brent"):
            warn(f"gr has no effect on {method}. To use it, choose method='BFGS'.")
        if method == "CG" and control.abstol > -math.inf and len(control.parscale) > 1:
            warn("control['abstol'] has no effect on CG with several parameters, as in R.")
        if control.maxit == 0 and method in ("Nelder-Mead", "CG", "L-BFGS-B"):
            instead = "takes a step" if method == "L-BFGS-B" else "gives meaningless values"
            warn(f"With maxit=0, par is the start; R {instead}.", RDifferenceWarning)

    def _stay(self, start: Point, bounds: Bounds | None) -> Search:
        point = start if bounds is None else np.clip(start, *bounds).tolist()
        value = yield point
        if not math.isfinite(value):
            raise bad_start(value, point)
        gradients = math.nan if self.method in ("Nelder-Mead", "SANN") else 0
        return Outcome(point, value, 0, gradients, CONVERGED)

    def _gradient(self, bounds: Bounds | None) -> Gradient:
        if self.has_gr:
            return _users_gradient
        return functools.partial(central_differences, self.control.ndeps, bounds)

    def _require_square_matrix(self) -> None:
        n = len(self.control.parscale)
        if n > 1000:
            fix = "L-BFGS-B and CG, without the Hessian, need no such matrix."
            require_memory(f"A matrix for {n} parameters", 8.0 * n * n, fix)


def _users_gradient(point: Point) -> Asking[Point]:
    gradient: Point = yield GradientRequest(point)
    if not all(map(math.isfinite, gradient)):
        kind = "NaN" if any(map(math.isnan, gradient)) else "an infinite value"
        fix = "The gradient must be finite wherever fn is."
        raise SearchError(f"gr returned {kind}", point, fix)
    return gradient


def _is_unmoved(before: float, after: float) -> bool:
    return abs(after - before) <= 1e-10 * abs(before) + 1e-15
