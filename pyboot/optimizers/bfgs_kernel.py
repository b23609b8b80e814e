# cython: boundscheck=False, wraparound=False, cdivision=True
# mypy: allow-untyped-decorators
"""The variable metric method of Broyden, Fletcher, Goldfarb and Shanno.

Nash (1990), *Compact Numerical Methods for Computers*, 2nd edition, algorithm 21.
"""

from typing import Any

import cython

from pyboot.optimizers.descent_kernel import Gradients, backtrack
from pyboot.optimizers.method import ITERATIVE_CONTROLS, Method, Task, require_square_matrix
from pyboot.optimizers.search import CONVERGED, ITERATION_LIMIT, Outcome, bad_start

if cython.compiled:
    from cython.cimports.pyboot.optimizers.algebra_kernel import along, cells_of, dot, new_table
else:
    from pyboot.optimizers.algebra_kernel import along, cells_of, dot, new_table


class BFGS(Method):
    """Learns the inverse Hessian from successive gradients."""

    name = "BFGS"
    controls = ITERATIVE_CONTROLS | {"ndeps", "abstol", "reltol", "REPORT"}
    uses_gradient = True
    runs_in_batches = True

    def search(self, task: Task) -> Any:
        require_square_matrix(len(task.start))
        return _search(task.start, task.control, Gradients(task))


def _search(start: list[float], control: Any, gradients: Any) -> Any:
    """Search from `start`, stopping when not even steepest descent makes progress."""
    value: cython.double = yield start
    if value - value != 0:
        raise bad_start(value, start)
    first: cython.double = value
    level: cython.double = value
    abstol: cython.double = control.abstol
    reltol: cython.double = control.reltol
    maxit: cython.longlong = control.maxit
    trace: cython.bint = control.trace != 0
    if trace:
        print(f"initial  value {value:f} ")
    point = start
    gradient = yield from gradients.at(point, value)
    metric: InverseHessian = InverseHessian(len(start))
    evaluations = 1
    iteration: cython.longlong = 1
    while True:
        direction = [-component for component in metric.times(gradient)]
        slope = dot(direction, gradient)
        progressed = False
        if slope < 0:
            point, seen, step, used, accepted = yield from backtrack(
                point, direction, 1.0, level, slope
            )
            evaluations += used
            value = value if seen is None else seen
            enough = value > abstol and abs(value - level) > reltol * (abs(level) + reltol)
            progressed = accepted and enough
            if accepted or not enough:
                level = value
        finished = not progressed and metric.updates == 0
        if progressed:
            previous = gradient
            gradient = yield from gradients.at(point, value)
            iteration += 1
            metric.update([step * d for d in direction], along(gradient, previous, -1.0))
        if trace and iteration % control.REPORT == 0:
            print(f"iter{iteration:4d} value {value:f}")
        if finished or iteration >= maxit:
            break
        if not progressed or metric.updates > 2 * len(start):
            metric.reset()

    code = CONVERGED if iteration < maxit else ITERATION_LIMIT
    if trace:
        print(f"final  value {level:f} ")
        print(f"stopped after {iteration} iterations" if code else "converged")
    forecasts = () if code or control.excuses(level) else gradients.forecasts(first)
    return Outcome(point, level, evaluations, iteration, code, None, forecasts)


@cython.final
@cython.cclass
class InverseHessian:
    """The running estimate, of which only the lower triangle is kept."""

    table: bytearray
    lower: cython.p_double
    n: cython.Py_ssize_t
    updates: cython.Py_ssize_t

    def __init__(self, n: int) -> None:
        self.n, self.table = n, new_table(n * n)
        self.lower = cells_of(self.table, 0)
        self.reset()

    @cython.cfunc
    def reset(self) -> None:
        i: cython.Py_ssize_t
        for i in range(self.n * self.n):
            self.lower[i] = 0.0
        for i in range(self.n):
            self.lower[i * self.n + i] = 1.0
        self.updates = 0

    @cython.cfunc
    def times(self, vector: list[float]) -> list[float]:
        i: cython.Py_ssize_t
        j: cython.Py_ssize_t
        total: cython.double
        component: cython.double
        product = vector[:]
        for i in range(self.n):
            total = 0.0
            for j in range(self.n):
                component = vector[j]
                total += self.lower[max(i, j) * self.n + min(i, j)] * component
            product[i] = total
        return product

    @cython.cfunc
    def update(self, move: list[float], change: list[float]) -> None:
        """Take in a `move` and the `change` of gradient over it; reset if it curved downwards."""
        i: cython.Py_ssize_t
        j: cython.Py_ssize_t
        move_i: cython.double
        move_j: cython.double
        image_i: cython.double
        image_j: cython.double
        curvature: cython.double = dot(move, change)
        if not curvature > 0:
            self.reset()
            return
        image = self.times(change)
        weight: cython.double = 1.0 + dot(image, change) / curvature
        for i in range(self.n):
            move_i, image_i = move[i], image[i]
            for j in range(i + 1):
                move_j, image_j = move[j], image[j]
                self.lower[i * self.n + j] += (
                    weight * move_i * move_j - image_i * move_j - move_i * image_j
                ) / curvature
        self.updates += 1
