"""The last digits of a smooth maximum and of its standard errors.

The climb stops within a thousandth of a standard error, and its plain differences are good to about
five digits. Here the differences are extrapolated to a step of zero: Ridders (1982), "Accurate
computation of F'(x) and F'(x)F''(x)", *Advances in Engineering Software* 4.
"""

from __future__ import annotations

import dataclasses
import itertools
from collections.abc import Callable

import numpy as np

from pyboot.core.types import FloatArray
from pyboot.models.fitting.maximum import NEGLIGIBLE, Landscape, Summit, at_bound

# Lengths are in standard errors.
_LONGEST_STEP, _SHORTEST_STEP, _ARRIVED = 0.5, 1e-4, 1e-9
_HALVINGS, _NEWTON_STEPS = 5, 4


def polished(surface: Landscape, summit: Summit) -> Summit:
    """Take Newton's steps on exact derivatives. A summit that they do not suit stays as it is."""
    for _ in range(_NEWTON_STEPS):
        try:
            summit, length = _newton_step(surface, summit)
        except np.linalg.LinAlgError:
            break
        if length < _ARRIVED:
            break
    return summit


def _newton_step(surface: Landscape, summit: Summit) -> tuple[Summit, float]:
    """The next summit, and the length of the step to it."""
    assert summit.covariance is not None
    pinned = at_bound(surface, summit.par)
    measured = ~np.isnan(summit.covariance.diagonal())
    order = np.concatenate([np.flatnonzero(measured & side) for side in (~pinned, pinned)])
    block, free = np.ix_(order, order), int(np.sum(measured & ~pinned))

    # Along these axes the Hessian is near the identity. They form an upper triangle, so the first
    # of them move no parameter that is pinned to a bound.
    axes = np.zeros((len(summit.par), len(order)))
    axes[order] = np.flip(np.linalg.cholesky(np.flip(summit.covariance[block])))
    gradient, hessian = _derivatives(
        lambda offset: surface.height(summit.par + axes @ offset) - summit.height, len(order)
    )
    step = -np.linalg.solve(hessian[:free, :free], gradient[:free])
    par = np.clip(summit.par + axes[:, :free] @ step, surface.lower, surface.upper)
    height = surface.height(par)
    is_peak = np.isfinite(hessian).all() and (np.linalg.eigvalsh(hessian) > 0).all()
    if not (is_peak and height <= summit.height + NEGLIGIBLE):
        return summit, 0.0
    covariance = summit.covariance.copy()
    covariance[block] = axes[order] @ np.linalg.solve(hessian, axes[order].T)
    moved = dataclasses.replace(summit, par=par, height=height, covariance=covariance)
    return moved, float(np.linalg.norm(step))


def _derivatives(rise: Callable[[FloatArray], float], n: int) -> tuple[FloatArray, FloatArray]:
    """The gradient and Hessian at the origin, where `rise` is 0; NaN if no step stays in range."""
    step, estimates = _LONGEST_STEP, list[FloatArray]()
    while len(estimates) <= _HALVINGS and step > _SHORTEST_STEP:
        estimate = _differences(rise, n, step)
        estimates = [*estimates, estimate] if np.isfinite(estimate).all() else []
        step /= 2
    table = _extrapolated(np.array(estimates)) if estimates else np.full((n + 1, n), np.nan)
    return table[0], table[1:]


def _differences(rise: Callable[[FloatArray], float], n: int, step: float) -> FloatArray:
    """Central differences: the gradient in the first row, and the Hessian below it."""
    moves = step * np.eye(n)
    ahead, behind = (np.array([rise(sign * move) for move in moves]) for sign in (1, -1))
    bends = np.diag(ahead + behind)
    for i, j in itertools.combinations(range(n), 2):
        across = rise(moves[i] + moves[j]) + rise(-moves[i] - moves[j])
        bends[i, j] = bends[j, i] = (across - bends[i, i] - bends[j, j]) / 2
    return np.vstack([(ahead - behind) / (2 * step), bends / step**2])


def _extrapolated(estimates: FloatArray) -> FloatArray:
    """Cancel the even powers of a halving step, and keep the entry that changed least."""
    best, least_change = estimates[-1], np.inf
    for power in range(1, len(estimates)):
        coarse, fine = estimates[:-1], estimates[1:]
        estimates = fine + (fine - coarse) / (4**power - 1)
        changes = np.abs(estimates - coarse).max(axis=(1, 2), initial=0)
        if changes.min() < least_change:
            best, least_change = estimates[changes.argmin()], changes.min()
    return np.asarray(best)
