# cython: boundscheck=False, wraparound=False, initializedcheck=False, cdivision=True
# mypy: allow-untyped-decorators
"""R's differences for the Hessian, and whether their evaluations cast doubt on it."""

import sys
from typing import Any

import cython
import numpy as np

from pyboot.core.materiality import STANDARD_ERROR_GAP
from pyboot.optimizers.descent_kernel import Gradients

INF = float("inf")
_ROUNDING = 16 * sys.float_info.epsilon
# A log-likelihood's size is up to about this multiple of its number of terms.
_SIZE_PER_TERM = 15.0


def difference_gradients(start: list[float], control: Any, has_gr: bool) -> Any:
    """A search that returns the central differences of the gradient, in the user's units.

    With them come, for each gradient by differences, the sums of its two values on each axis.
    """
    n: cython.Py_ssize_t = len(start)
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    fnscale: float = control.fnscale
    gradients = Gradients(None if has_gr else control.ndeps, None)
    point, parscale, sums, matrix = start.copy(), control.parscale, [], np.empty((n, n))
    cells: cython.double[:, ::1] = matrix
    for i in range(n):
        # Stepping there and back leaves R's rounding in the point for the later axes.
        scale: float = parscale[i]
        step: float = control.ndeps[i] / scale
        point[i] += step
        ahead = yield from gradients.once(point.copy())
        sums.append(gradients.sums)
        point[i] -= 2 * step
        behind = yield from gradients.once(point.copy())
        sums.append(gradients.sums)
        point[i] += step
        for j in range(n):
            change: float = ahead[j] - behind[j]
            cells[i, j] = fnscale * change
            cells[i, j] /= 2 * step * scale * cython.cast(cython.double, parscale[j])
    for i in range(n):
        for j in range(i + 1):
            cells[i, j] = cells[j, i] = 0.5 * (cells[i, j] + cells[j, i])
    return matrix, None if has_gr else sums


def might_mislead(
    diagonal: list[float],
    variances: list[float],
    sums: Any,
    start: list[float],
    control: Any,
    value: float,
) -> bool:
    """Whether the error of the differences might move a standard error materially."""
    i: cython.Py_ssize_t
    fnscale: float = control.fnscale
    outer = control.ndeps  # the steps in the user's units: between gradients, and within one
    inner = [0.0 if sums is None else h * abs(control.parscale[k]) for k, h in enumerate(outer)]
    size: float = _SIZE_PER_TERM if value != value else abs(value * fnscale)
    for i in range(len(diagonal)):
        curvature: float = diagonal[i]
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
                - (curvature * step * step + diagonal[j] * inner[j] * inner[j]) / 2
                for j in range(len(diagonal))
            ]
            centre: float = centres.pop(i)
            size = abs(centre)
            if inner[i] == step:  # on unequal steps, the centres can agree however far off
                for other in centres:
                    misfit = min(misfit, abs(other - centre))
        likely: float = _likely_error(bend, size, reach, start[i] * control.parscale[i])
        error: float = min(likely, 20 * misfit / bend)
        rounding: float = 0.0 if sums is None else _ROUNDING * size / bend
        inflation: float = abs(curvature * variances[i])  # collinearity magnifies each error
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
