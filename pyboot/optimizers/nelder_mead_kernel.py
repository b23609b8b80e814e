# cython: boundscheck=False, wraparound=False
# mypy: allow-untyped-decorators
"""The simplex method of Nelder and Mead (1965), in the variant that R uses.

Nash (1990), *Compact Numerical Methods for Computers*, 2nd edition, algorithm 19.
"""

from typing import Any

import cython

from pyboot.optimizers.search import (
    CONVERGED,
    DEGENERATE_SIMPLEX,
    ITERATION_LIMIT,
    NOT_FINITE,
    Outcome,
    bad_start,
)

NAN = float("nan")


def nelder_mead(start: list[float], control: Any) -> Any:
    """Search from `start`. If the first vertices all tie, try once more at half the size."""
    first: cython.double = yield start
    if first - first != 0:
        raise bad_start(first, start)
    step = 0.1 * max(map(abs, start)) or 0.1
    if control.trace:
        print("  Nelder-Mead direct search function minimizer")
        print(f"function value for initial parameters = {first:f}")
        print(f"  Scaled convergence tolerance is {_tolerance(first, control.reltol):g}")
        print(f"Stepsize computed as {step:f}")
    outcome = yield from _descend(start, first, step, 1, control)
    if outcome.flat:
        second = yield from _descend(start, first, step / 2, outcome.evaluations, control)
        outcome = outcome if second.flat else second._replace(restarted=True)
    if control.trace:
        if outcome.code == DEGENERATE_SIMPLEX:
            print("Polytope size measure not decreased in shrink")
        print("Exiting from Nelder Mead minimizer")
        print(f"    {outcome.evaluations} function evaluations used")
    return outcome


def _descend(
    start: list[float], first: float, step: float, spent: cython.longlong, control: Any
) -> Any:
    """Move a simplex with sides `step` downhill until the values at its vertices agree."""
    alpha: cython.double = control.alpha
    beta: cython.double = control.beta
    gamma: cython.double = control.gamma
    abstol: cython.double = control.abstol
    maxit: cython.longlong = control.maxit
    tolerance: cython.double = _tolerance(first, control.reltol)
    trace: cython.bint = control.trace != 0
    reflected_value: cython.double
    value: cython.double
    k: cython.Py_ssize_t

    simplex: Simplex = Simplex(start, first, step)
    action, code, flat = "BUILD", CONVERGED, False
    while True:
        if action == "BUILD" or action == "SHRINK":
            for k in range(len(simplex.vertices)):
                if k != simplex.best:
                    simplex.values[k] = _comparable((yield simplex.vertices[k]))
                    spent += 1
        simplex.rank()
        if simplex.highest <= simplex.lowest + tolerance or simplex.lowest <= abstol:
            flat = action == "BUILD" and simplex.lowest > abstol
            break
        if trace:
            print(f"{action:16}{spent:4d} {simplex.highest:f} {simplex.lowest:f}")

        centre = simplex.centre()
        reflected = _blend(1 + alpha, centre, -alpha, simplex.vertices[simplex.worst])
        reflected_value = _comparable((yield reflected))
        spent += 2
        if reflected_value < simplex.lowest:
            extended = _blend(gamma, reflected, 1 - gamma, centre)
            value = _comparable((yield extended))
            if value < reflected_value:
                action = "EXTENSION"
                simplex.replace_worst(extended, value)
            else:
                action = "REFLECTION"
                simplex.replace_worst(reflected, reflected_value)
        else:
            action = "HI-REDUCTION"
            if reflected_value < simplex.highest:
                action = "LO-REDUCTION"
                simplex.replace_worst(reflected, reflected_value)
            contracted = _blend(1 - beta, simplex.vertices[simplex.worst], beta, centre)
            value = _comparable((yield contracted))
            if value < simplex.values[simplex.worst]:
                simplex.replace_worst(contracted, value)
            elif reflected_value >= simplex.highest:
                action = "SHRINK"
                if not simplex.shrink(beta):
                    code = DEGENERATE_SIMPLEX
                    break
        if spent > maxit:
            break

    code = ITERATION_LIMIT if spent > maxit else code
    best = simplex.vertices[simplex.best]
    return Outcome(best, simplex.lowest, spent, NAN, code, None, False, flat)


@cython.final
@cython.cclass
class Simplex:
    """The n + 1 vertices and their values. `best` and `worst` date from the last `rank`."""

    vertices: list[list[float]]
    values: list[float]
    best: cython.Py_ssize_t
    worst: cython.Py_ssize_t
    lowest: cython.double
    highest: cython.double
    size: cython.double

    def __init__(self, start: list[float], value: float, step: float) -> None:
        self.vertices = [start]
        self.values = [value] * (len(start) + 1)
        self.best = 0
        self.size = 0.0
        for axis in range(len(start)):
            vertex = start.copy()
            vertex[axis] += step
            self.vertices.append(vertex)
            self.size += step * 10  # the first shrink is held to this generous size, as in R

    @cython.cfunc
    def rank(self) -> None:
        """Find the best and worst vertices. Ties go to the previous best, then to the first."""
        k: cython.Py_ssize_t
        value: cython.double
        self.lowest = self.values[self.best]
        self.highest = self.lowest
        self.worst = self.best
        for k in range(len(self.values)):
            value = self.values[k]
            if value < self.lowest:
                self.best, self.lowest = k, value
            if value > self.highest:
                self.worst, self.highest = k, value

    @cython.cfunc
    def centre(self) -> list[float]:
        """The mean of all vertices but the worst."""
        n: cython.Py_ssize_t = len(self.vertices) - 1
        axis: cython.Py_ssize_t
        total: cython.double
        coordinate: cython.double
        vertex: list[float]
        worst: list[float] = self.vertices[self.worst]
        centre = []
        for axis in range(n):
            coordinate = worst[axis]
            total = -coordinate
            for vertex in self.vertices:
                coordinate = vertex[axis]
                total += coordinate
            centre.append(total / n)
        return centre

    @cython.cfunc
    def replace_worst(self, vertex: list[float], value: cython.double) -> None:
        self.vertices[self.worst] = vertex
        self.values[self.worst] = value

    @cython.cfunc
    def shrink(self, factor: cython.double) -> cython.bint:
        """Pull every vertex towards the best. False if rounding left the simplex no smaller."""
        best = self.vertices[self.best]
        previous, self.size = self.size, 0.0
        for k in range(len(self.vertices)):
            if k != self.best:
                vertex = self.vertices[k].copy()
                for axis in range(len(best)):
                    vertex[axis] = factor * (vertex[axis] - best[axis]) + best[axis]
                    self.size += abs(vertex[axis] - best[axis])
                self.vertices[k] = vertex
        return self.size < previous


@cython.cfunc
def _blend(a: cython.double, x: list[float], b: cython.double, y: list[float]) -> list[float]:
    """The point a x + b y."""
    axis: cython.Py_ssize_t
    left: cython.double
    right: cython.double
    point = []
    for axis in range(len(x)):
        left, right = x[axis], y[axis]
        point.append(a * left + b * right)
    return point


@cython.cfunc
def _comparable(value: cython.double) -> cython.double:
    return value if value - value == 0 else NOT_FINITE


@cython.cfunc
def _tolerance(first: cython.double, reltol: cython.double) -> cython.double:
    return reltol * (abs(first) + reltol)
