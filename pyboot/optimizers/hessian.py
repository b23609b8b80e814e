"""The Hessian by better differences than R's (`hessian_kernel`), where its fixed step is wrong."""

from __future__ import annotations

import math

import numpy as np

from pyboot.core.errors import RDifferenceWarning, warn
from pyboot.core.materiality import STANDARD_ERROR_GAP
from pyboot.core.types import FloatArray, IntArray
from pyboot.optimizers.method import Task
from pyboot.optimizers.objective import show_point
from pyboot.optimizers.search import Asking
from pyboot.optimizers.terrain import Quadratic, Site, Terrain, first_guesses


def measured_hessian(task: Task) -> Asking[tuple[FloatArray, bool]]:
    """Search for the Hessian on steps that suit fn. A flag says if longer steps confirm it."""
    matrix, is_confirmed = yield from _measure(task, 0.0)
    if is_confirmed:
        return matrix, True
    # Steps are sized by the value of fn, so they are too short where that happens to be near zero.
    return (yield from _measure(task, 100 / abs(task.control.fnscale)))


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
    return matrix, _agree(check, block, STANDARD_ERROR_GAP / 5)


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
    variances, right_variances = inverse(matrix).diagonal(), inverse(right).diagonal()
    return bool((abs(np.sqrt(variances / right_variances) - 1) <= share).all())


def standard_errors(covariance: FloatArray) -> FloatArray:
    """The roots of the diagonal, with NaN for a negative variance."""
    variances = covariance.diagonal()
    return np.sqrt(np.where(variances >= 0, abs(variances), np.nan))


def inverse(matrix: FloatArray) -> FloatArray:
    """The inverse, or NaN throughout if there is none."""
    try:
        return np.asarray(np.linalg.inv(matrix), float)
    except np.linalg.LinAlgError:
        return np.full(matrix.shape, np.nan)
