# cython: boundscheck=False, wraparound=False, cdivision=True
# mypy: allow-untyped-decorators
"""The simplex method of Nelder and Mead (1965), in the variant that R uses.

Nash (1990), *Compact Numerical Methods for Computers*, 2nd edition, algorithm 19.
"""

from typing import Any

import cython

from pyboot.core.errors import warn
from pyboot.optimizers.forecast_kernel import from_values
from pyboot.optimizers.method import ITERATIVE_CONTROLS, Method, Task, require_square_matrix
from pyboot.optimizers.search import (
    CONVERGED,
    DEGENERATE_SIMPLEX,
    ITERATION_LIMIT,
    NOT_FINITE,
    Outcome,
    bad_start,
)

if cython.compiled:
    from cython.cimports.pyboot.optimizers.algebra_kernel import cells_of, new_table
else:
    from pyboot.optimizers.algebra_kernel import cells_of, new_table

NAN = float("nan")
_MOST_MODELLED = 12  # parameters; fitting a quadratic to the trail takes n^6 operations


class NelderMead(Method):
    """Moves a simplex downhill, comparing values only."""

    name = "Nelder-Mead"
    controls = ITERATIVE_CONTROLS | {"abstol", "reltol", "alpha", "beta", "gamma"}
    defaults = {"maxit": 500}  # noqa: RUF012
    runs_in_batches = True
    r_without_iterations = "gives meaningless values"

    def search(self, task: Task) -> Any:
        require_square_matrix(len(task.start))
        return nelder_mead(task.start, task.control)

    def warn_of_settings(self, control: Any) -> None:
        if len(control.parscale) == 1 and control.warn_1d_NelderMead:
            warn(
                "one-dimensional optimization by Nelder-Mead is unreliable: "
                'use "Brent" or optimize() directly'
            )


def nelder_mead(start: list[float], control: Any) -> Any:
    """Move a simplex downhill until the values at its vertices agree.

    If those of the first simplex all tie, try once more at half the size.
    """
    first: cython.double = yield start
    if first - first != 0:
        raise bad_start(first, start)
    step: cython.double = 0.1 * max([abs(x) for x in start]) or 0.1
    reltol: cython.double = control.reltol
    alpha: cython.double = control.alpha
    beta: cython.double = control.beta
    gamma: cython.double = control.gamma
    abstol: cython.double = control.abstol
    maxit: cython.longlong = control.maxit
    tolerance: cython.double = reltol * (abs(first) + reltol)
    trace: cython.bint = control.trace != 0
    reflected_value: cython.double
    value: cython.double
    k: cython.Py_ssize_t
    _trace_start(first, tolerance, step, trace)

    simplex: Simplex = Simplex(start, first, step)
    centre: cython.Py_ssize_t = simplex.n + 1
    reflected: cython.Py_ssize_t = simplex.n + 2
    trial: cython.Py_ssize_t = simplex.n + 3
    is_new: cython.bint = True
    has_moved: cython.bint = False
    spent: cython.longlong = 1
    action, code, tied = "BUILD", CONVERGED, None
    while True:
        if is_new:
            for k in range(simplex.n):
                vertex: cython.Py_ssize_t = k + (k >= simplex.best)  # each but the best
                value = simplex.note(vertex, (yield simplex.point(vertex)))
                simplex.replace(vertex, vertex, value)
            spent += simplex.n
        simplex.rank()
        if simplex.highest <= simplex.lowest + tolerance or simplex.lowest <= abstol:
            if has_moved or simplex.lowest <= abstol or tied is not None:
                break
            tied = simplex.outcome(spent, code, control, False)._replace(flat=True)
            simplex = Simplex(start, first, step / 2)
            continue
        if trace:
            print(f"{action:16}{spent:4d} {simplex.highest:f} {simplex.lowest:f}")

        simplex.find_centre(centre)
        simplex.blend(reflected, 1 + alpha, centre, -alpha, simplex.worst)
        reflected_value = simplex.note(reflected, (yield simplex.point(reflected)))
        is_new, has_moved, spent = False, True, spent + 2
        if reflected_value < simplex.lowest:
            simplex.blend(trial, gamma, reflected, 1 - gamma, centre)
            value = simplex.note(trial, (yield simplex.point(trial)))
            action = "EXTENSION" if value < reflected_value else "REFLECTION"
            better: cython.Py_ssize_t = trial if value < reflected_value else reflected
            simplex.replace(simplex.worst, better, min(value, reflected_value))
        else:
            action = "HI-REDUCTION"
            if reflected_value < simplex.highest:
                action = "LO-REDUCTION"
                simplex.replace(simplex.worst, reflected, reflected_value)
            simplex.blend(trial, 1 - beta, simplex.worst, beta, centre)
            value = simplex.note(trial, (yield simplex.point(trial)))
            if value < simplex.value(simplex.worst):
                simplex.replace(simplex.worst, trial, value)
            elif reflected_value >= simplex.highest:
                action, is_new = "SHRINK", True
                if not simplex.shrink(beta):
                    code = DEGENERATE_SIMPLEX
                    break
        if spent > maxit:
            break

    is_flat = not has_moved and simplex.lowest > abstol
    outcome = tied if is_flat else simplex.outcome(spent, code, control, tied is not None)
    _trace_end(outcome, trace)
    return outcome


@cython.cfunc
def _trace_start(first: float, tolerance: float, step: float, trace: cython.bint) -> None:
    if trace:
        print("  Nelder-Mead direct search function minimizer")
        print(f"function value for initial parameters = {first:f}")
        print(f"  Scaled convergence tolerance is {tolerance:g}")
        print(f"Stepsize computed as {step:f}")


@cython.cfunc
def _trace_end(outcome: Any, trace: cython.bint) -> None:
    if trace:
        if outcome.code == DEGENERATE_SIMPLEX:
            print("Polytope size measure not decreased in shrink")
        print("Exiting from Nelder Mead minimizer")
        print(f"    {outcome.evaluations} function evaluations used")


@cython.final
@cython.cclass
class Simplex:
    """A table of points: the n + 1 vertices, three rows to work in, and the latest evaluations.

    Each row holds n coordinates and a value. They share one buffer because `optim_many` keeps
    hundreds of simplexes alive. `best` and `worst` date from the last `rank`.
    """

    asked: list[float]
    table: bytearray
    cells: cython.p_double
    n: cython.Py_ssize_t
    width: cython.Py_ssize_t
    best: cython.Py_ssize_t
    worst: cython.Py_ssize_t
    lowest: cython.double
    highest: cython.double
    size: cython.double
    trail: cython.Py_ssize_t  # the number of rows for evaluations
    noted: cython.Py_ssize_t
    next_note: cython.Py_ssize_t  # which of those rows is the next to be written

    def __init__(self, start: list[float], value: float, step: cython.double) -> None:
        vertex: cython.Py_ssize_t
        axis: cython.Py_ssize_t
        self.n, self.width = len(start), len(start) + 1
        self.trail = (self.n + 1) * (self.n + 2) if self.n <= _MOST_MODELLED else 1
        self.table = new_table((self.n + 4 + self.trail) * self.width)
        self.cells = cells_of(self.table, 0)
        for axis in range(self.n):
            self.cells[axis] = start[axis]
        self.asked, self.noted, self.next_note = start[:], 0, 0
        self.note(0, value)
        for vertex in range(self.n + 1):
            self.replace(vertex, 0, value)
        self.best, self.size = 0, 0.0
        for axis in range(self.n):
            self.cells[(axis + 1) * self.width + axis] += step
            self.size += step * 10  # the first shrink is held to this generous size, as in R

    @cython.cfunc
    def point(self, row: cython.Py_ssize_t) -> list[float]:
        """The point in `row`, until the next call: a new list for each costs a tenth more."""
        axis: cython.Py_ssize_t
        for axis in range(self.n):
            self.asked[axis] = self.cells[row * self.width + axis]
        return self.asked

    @cython.cfunc
    def value(self, row: cython.Py_ssize_t) -> cython.double:
        return self.cells[row * self.width + self.n]

    @cython.cfunc
    def note(self, row: cython.Py_ssize_t, value: cython.double) -> cython.double:
        """Keep the evaluation of the point in `row`, and return its value as R compares it."""
        if value - value != 0:
            value = NOT_FINITE
        self.replace(self.n + 4 + self.next_note, row, value)
        self.next_note = self.next_note + 1 if self.next_note + 1 < self.trail else 0
        self.noted += 1
        return value

    @cython.cfunc
    def outcome(self, spent: cython.longlong, code: Any, control: Any, restarted: bool) -> Any:
        """The end of the search, with what its latest evaluations say is left to gain."""
        k: cython.Py_ssize_t
        best = self.point(self.best)
        forecasts: Any = ()
        if spent > control.maxit:
            code = ITERATION_LIMIT
        if code == CONVERGED and not control.excuses(self.lowest):
            first: cython.Py_ssize_t = (self.n + 4) * self.width
            for k in range(self.trail):
                self.cells[first + k * self.width + self.n] -= self.lowest
            forecasts = (from_values(self.table, first, min(self.noted, self.trail), best),)
        return Outcome(best, self.lowest, spent, NAN, code, None, forecasts, restarted)

    @cython.cfunc
    def rank(self) -> None:
        """Find the best and worst vertices. Ties go to the previous best, then to the first."""
        k: cython.Py_ssize_t
        self.lowest = self.value(self.best)
        self.highest, self.worst = self.lowest, self.best
        for k in range(self.n + 1):
            value: cython.double = self.value(k)
            if value < self.lowest:
                self.best, self.lowest = k, value
            if value > self.highest:
                self.worst, self.highest = k, value

    @cython.cfunc
    def find_centre(self, row: cython.Py_ssize_t) -> None:
        """Put in `row` the mean of all vertices but the worst."""
        axis: cython.Py_ssize_t
        k: cython.Py_ssize_t
        for axis in range(self.n):
            total: cython.double = -self.cells[self.worst * self.width + axis]
            for k in range(self.n + 1):
                total += self.cells[k * self.width + axis]
            self.cells[row * self.width + axis] = total / self.n

    @cython.cfunc
    def blend(
        self,
        row: cython.Py_ssize_t,
        a: cython.double,
        x: cython.Py_ssize_t,
        b: cython.double,
        y: cython.Py_ssize_t,
    ) -> None:
        """Put in `row` the point a x + b y, where x and y are other rows."""
        axis: cython.Py_ssize_t
        for axis in range(self.n):
            self.cells[row * self.width + axis] = (
                a * self.cells[x * self.width + axis] + b * self.cells[y * self.width + axis]
            )

    @cython.cfunc
    def replace(
        self, vertex: cython.Py_ssize_t, row: cython.Py_ssize_t, value: cython.double
    ) -> None:
        """Move a vertex to the point in `row`, where the objective has `value`."""
        axis: cython.Py_ssize_t
        for axis in range(self.n):
            self.cells[vertex * self.width + axis] = self.cells[row * self.width + axis]
        self.cells[vertex * self.width + self.n] = value

    @cython.cfunc
    def shrink(self, factor: cython.double) -> cython.bint:
        """Pull every vertex towards the best. False if rounding left the simplex no smaller."""
        axis: cython.Py_ssize_t
        k: cython.Py_ssize_t
        previous, self.size = self.size, 0.0
        for k in range(self.n + 1):
            if k != self.best:
                for axis in range(self.n):
                    best: cython.double = self.cells[self.best * self.width + axis]
                    cell: cython.Py_ssize_t = k * self.width + axis
                    self.cells[cell] = factor * (self.cells[cell] - best) + best
                    self.size += abs(self.cells[cell] - best)
        return self.size < previous
