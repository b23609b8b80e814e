"""The Hessian by R's differences, and by better ones where R's fixed step is wrong for it."""

from __future__ import annotations

import math
import sys
from typing import NamedTuple

import numpy as np

from pyboot.core.errors import RDifferenceWarning, warn
from pyboot.core.materiality import STANDARD_ERROR_GAP
from pyboot.core.types import FloatArray, IntArray
from pyboot.optimizers.descent_kernel import Gradients
from pyboot.optimizers.method import Task, require_square_matrix
from pyboot.optimizers.objective import show_point
from pyboot.optimizers.search import Asking
from pyboot.optimizers.terrain import Quadratic, Site, Terrain, first_guesses

# A log-likelihood's size is up to about this multiple of its number of terms.
_SIZE_PER_TERM = 15.0


class Hessian(NamedTuple):
    """A matrix in the user's units, and whether the evaluations behind it cast doubt on it."""

    matrix: FloatArray
    is_suspect: bool


def hessian_as_in_r(task: Task, value: float = math.nan) -> Asking[Hessian]:
    """Central differences of the gradient at the start of `task`, where fn has `value`."""
    n = len(task.start)
    require_square_matrix(n)
    control, gradients = task.control, Gradients(None if task.has_gr else task.control.ndeps, None)
    point, parscale, rows, spans, sums = task.start.copy(), control.parscale, [], [], []
    for axis, scale in enumerate(control.parscale):
        # Stepping there and back leaves R's rounding in the point for the later axes.
        step = control.ndeps[axis] / scale
        point[axis] += step
        ahead = yield from gradients.at(point.copy())
        sums.append(gradients.sums)
        point[axis] -= 2 * step
        behind = yield from gradients.at(point.copy())
        sums.append(gradients.sums)
        point[axis] += step
        rows.append([control.fnscale * (a - b) for a, b in zip(ahead, behind, strict=True)])
        spans.append([2 * step * scale * other for other in parscale])
    matrix = np.divide(rows, spans)
    matrix = 0.5 * (matrix + matrix.T)
    return Hessian(matrix, _is_suspect(task, matrix, value, None if task.has_gr else sums))


def _is_suspect(
    task: Task, matrix: FloatArray, value: float, sums: list[list[float]] | None
) -> bool:
    """Whether the error of the differences might move a standard error materially.

    `sums` holds, for each gradient, the sum of the two values on each axis.
    """
    control, diagonal = task.control, matrix.diagonal().tolist()
    outer = control.ndeps  # the steps in the user's units: between gradients, and within one
    inner = [
        0.0 if sums is None else h * abs(s) for h, s in zip(outer, control.parscale, strict=True)
    ]
    size = _SIZE_PER_TERM if math.isnan(value) else abs(value * control.fnscale)
    for i, variance in enumerate(_variances(matrix).tolist()):
        reach = outer[i] + inner[i]
        bend = abs(diagonal[i]) * reach * reach
        if not 0 < bend < math.inf:
            return True
        misfit = math.inf
        if sums is not None:
            # On a quadratic, the mean of any four points around the centre gives its value.
            centres = [
                (ahead + behind) * control.fnscale / 4
                - (diagonal[i] * outer[i] * outer[i] + d * h * h) / 2
                for ahead, behind, d, h in zip(
                    sums[2 * i], sums[2 * i + 1], diagonal, inner, strict=True
                )
            ]
            centre = centres.pop(i)
            size = abs(centre)
            if inner[i] == outer[i]:  # on unequal steps, the centres can agree however far off
                misfit = min((abs(c - centre) for c in centres), default=math.inf)
        error = min(
            _likely_error(bend, size, reach, task.start[i] * control.parscale[i]),
            20 * misfit / bend,
        )
        rounding = 0.0 if sums is None else 16 * sys.float_info.epsilon * size / bend
        inflation = abs(diagonal[i] * variance)  # collinearity magnifies each error
        if not (error + rounding) * max(inflation, 1.0) < STANDARD_ERROR_GAP:
            return True
    return False


def _likely_error(bend: float, size: float, step: float, parameter: float) -> float:
    """The squared step, in units of the range over which fn is quadratic.

    A likelihood bends by about its own size over that range. Near zero, its size says nothing.
    """
    if bend < 1e3 * size:
        return _SIZE_PER_TERM * bend / size
    return max((step / max(abs(parameter), step)) ** 2, bend / _SIZE_PER_TERM)


def measured_hessian(task: Task) -> Asking[tuple[FloatArray, bool]]:
    """The Hessian on steps sized to fn and kept within bounds; whether longer steps confirm it."""
    matrix, is_confirmed = yield from _measure(task, 0.0)
    if is_confirmed:
        return matrix, True
    return (yield from _measure(task, 100 / abs(task.control.fnscale)))  # fn may be near zero


def _measure(task: Task, least_size: float) -> Asking[tuple[FloatArray, bool]]:
    x, control = np.array(task.start), task.control
    terrain, n = Terrain(len(x), task.bounds, least_size), len(x)
    here = yield from terrain.visit(x)
    free = np.flatnonzero(terrain.lower < terrain.upper)
    matrix = np.full((n, n), np.nan)
    if not len(free) or not math.isfinite(here.value):
        return matrix, False
    steps = np.diag(first_guesses(here.x))[free]
    for k, axis in enumerate(free):
        is_lower = x[axis] - terrain.lower[axis] < terrain.upper[axis] - x[axis]
        guess = steps[k] if is_lower else -steps[k]
        step, _, _ = yield from terrain.size_step(here, guess, one_sided=True)
        steps[k] = np.minimum(abs(step), (terrain.upper - terrain.lower) / 10)
    room = 2.001 * steps.sum(axis=0)
    centre = here.x.clip(terrain.lower + room, terrain.upper - room)
    if (centre != here.x).any():  # central differences need room on both sides
        here = Site(centre, (yield from terrain.height(centre)))
    else:
        steps = (yield from terrain.measure(here, steps)).principal_steps()
        steps = (yield from terrain.measure(here, steps)).steps
    fine = yield from terrain.measure(here, steps, resize=False)
    coarse = yield from terrain.measure(here, 2 * steps, resize=False)
    block, check = _on_axes(fine, free), _on_axes(coarse, free)
    matrix[np.ix_(free, free)] = block
    matrix *= control.fnscale / np.outer(control.parscale, control.parscale)
    is_confirmed = _agree(check, block, STANDARD_ERROR_GAP / 5)
    return matrix, is_confirmed


def choose(in_r: FloatArray | None, measured: FloatArray, is_confirmed: bool) -> FloatArray:
    """R's Hessian unless it has none or is materially off, and then ours with a warning."""
    if in_r is None:
        quality = "" if is_confirmed else " It is unreliable: fn is flat or not smooth here."
        warn(
            "R fails here, as its steps for the Hessian reach points where fn has no finite value. "
            f"This Hessian is from steps that stay inside.{quality}",
            RDifferenceWarning,
        )
        return measured
    free = np.flatnonzero(~np.isnan(measured.diagonal()))
    block = np.ix_(free, free)
    if not is_confirmed or _agree(in_r[block], measured[block], STANDARD_ERROR_GAP):
        return in_r
    warn(
        f"R's Hessian, with diagonal {show_point(in_r.diagonal())}, gives standard errors that are "
        f"over {STANDARD_ERROR_GAP:.0%} off, as the step control['ndeps'] does not suit these "
        "parameters. This Hessian is from steps that do.",
        RDifferenceWarning,
    )
    return measured


def _on_axes(model: Quadratic, free: IntArray) -> FloatArray:
    """The Hessian of a model with respect to the `free` parameters."""
    to_steps = inverse(model.steps[:, free])
    matrix = to_steps @ model.hessian @ to_steps.T
    return (matrix + matrix.T) / 2


def _agree(matrix: FloatArray, right: FloatArray, share: float) -> bool:
    """Whether the standard errors from two Hessians differ by at most `share`."""
    return bool((abs(np.sqrt(_variances(matrix) / _variances(right)) - 1) <= share).all())


def _variances(hessian: FloatArray) -> FloatArray:
    return inverse(hessian).diagonal()


def inverse(matrix: FloatArray) -> FloatArray:
    """The inverse, or NaN throughout if there is none."""
    try:
        return np.asarray(np.linalg.inv(matrix), float)
    except np.linalg.LinAlgError:
        return np.full(matrix.shape, np.nan)
