# cython: boundscheck=False, wraparound=False, cdivision=True
# mypy: allow-untyped-decorators
"""R's differences for the Hessian, and whether their evaluations cast doubt on it."""

import sys
from typing import Any

import cython
import numpy as np

from pyboot.core.materiality import STANDARD_ERROR_GAP
from pyboot.optimizers.descent_kernel import Gradients
from pyboot.optimizers.hessian import inverse
from pyboot.optimizers.method import require_square_matrix

if cython.compiled:
    from cython.cimports.pyboot.core.buffers import doubles_of
    from cython.cimports.pyboot.optimizers.algebra_kernel import cells_of, eliminate, new_table
else:
    from pyboot.core.buffers import doubles_of
    from pyboot.optimizers.algebra_kernel import cells_of, eliminate, new_table

INF = float("inf")
_ROUNDING = 16 * sys.float_info.epsilon
# A log-likelihood's size is up to about this multiple of its number of terms.
_SIZE_PER_TERM = 15.0
_MOST_ELIMINATED = 20


def hessian_as_in_r(task: Any, value: float) -> Any:
    """A search for central differences of the gradient at the start of a `task` without bounds.

    It returns the matrix in the user's units, and whether the evaluations cast doubt on it.
    `value` is that of fn at the start, or NaN if it is not known.
    """
    start: list[float] = task.start
    control, has_gr = task.control, task.has_gr
    n: cython.Py_ssize_t = len(start)
    require_square_matrix(n)
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    fnscale: float = control.fnscale
    gradients = Gradients(task)
    point, parscale, sums, matrix = start[:], control.parscale, [], np.empty((n, n))
    cells: cython.p_double = doubles_of(matrix)
    for i in range(n):
        # Stepping there and back leaves R's rounding in the point for the later axes.
        scale: float = parscale[i]
        step: float = control.ndeps[i] / scale
        point[i] += step
        ahead = yield from gradients.at(point[:])
        sums.append(gradients.sums)
        point[i] -= 2 * step
        behind = yield from gradients.at(point[:])
        sums.append(gradients.sums)
        point[i] += step
        for j in range(n):
            change: float = ahead[j] - behind[j]
            cells[i * n + j] = fnscale * change
            cells[i * n + j] /= 2 * step * scale * cython.cast(cython.double, parscale[j])
    for i in range(n):
        for j in range(i + 1):
            mean: float = 0.5 * (cells[i * n + j] + cells[j * n + i])
            cells[i * n + j] = cells[j * n + i] = mean
    return matrix, _might_mislead(matrix, None if has_gr else sums, start, control, value)


@cython.cfunc
def _variances(hessian: Any) -> list[float]:
    """The diagonal of the inverse. On a small matrix, NumPy would take ten times as long."""
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    n: cython.Py_ssize_t = len(hessian)
    if n > _MOST_ELIMINATED:
        return [*inverse(hessian).diagonal().tolist()]
    matrix: cython.p_double = doubles_of(hessian)
    table = new_table(2 * n * n)
    system: cython.p_double = cells_of(table, 0)  # the matrix, and beside it the identity
    for i in range(n):
        system[2 * n * i + n + i] = 1.0
        for j in range(n):
            system[2 * n * i + j] = matrix[n * i + j]
    if not eliminate(system, n, 2 * n):
        return [INF] * n
    return [system[2 * n * k + n + k] for k in range(n)]


@cython.cfunc
def _might_mislead(matrix: Any, sums: Any, start: list[float], control: Any, value: float) -> bool:
    """Whether the error of the differences might move a standard error materially.

    For each gradient by differences, `sums` has the sum of its two values on each axis.
    """
    n: cython.Py_ssize_t = len(start)
    i: cython.Py_ssize_t
    cells: cython.p_double = doubles_of(matrix)
    variances = _variances(matrix)
    fnscale: float = control.fnscale
    outer = control.ndeps  # the steps in the user's units: between gradients, and within one
    inner = [0.0 if sums is None else h * abs(control.parscale[k]) for k, h in enumerate(outer)]
    size: float = _SIZE_PER_TERM if value != value else abs(value * fnscale)
    for i in range(n):
        curvature: float = cells[i * n + i]
        step: float = outer[i]
        reach: float = step + inner[i]
        bend: float = abs(curvature) * reach * reach
        if not 0 < bend < INF:
            return True
        misfit: float = INF
        if sums is not None:
            # On a quadratic, the mean of any four points around the centre gives its value.
            centres = [
                (sums[2 * i][j] + sums[2 * i + 1][j]) * fnscale / 4
                - (curvature * step * step + cells[j * n + j] * inner[j] * inner[j]) / 2
                for j in range(n)
            ]
            centre: float = centres.pop(i)
            size = abs(centre)
            if inner[i] == step:  # on unequal steps, the centres can agree however far off
                for other in centres:
                    misfit = min(misfit, abs(other - centre))
        likely: float = _likely_error(bend, size, reach, start[i] * control.parscale[i])
        error: float = min(likely, 20 * misfit / bend)
        rounding: float = 0.0 if sums is None else _ROUNDING * size / bend
        # Collinearity magnifies each error.
        inflation: float = abs(curvature * variances[i])
        if not (error + rounding) * max(inflation, 1.0) < STANDARD_ERROR_GAP:
            return True
    return False


@cython.cfunc
def _likely_error(bend: float, size: float, step: float, parameter: float) -> float:
    """The squared step, in units of the range over which fn is quadratic.

    A likelihood bends by about its own size over that range. Near zero, its size says nothing.
    """
    if bend < 1e3 * size:
        return _SIZE_PER_TERM * bend / size
    share: float = step / max(abs(parameter), step)
    return max(share * share, bend / _SIZE_PER_TERM)
