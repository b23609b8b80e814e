"""SciPy's trust-region least squares, for bounds and for wherever R's steps fail."""

from __future__ import annotations

import math

import numpy as np

from pyboot.core.types import FloatArray
from pyboot.models.nonlinear.gauss_newton import CONVERGED, NlsStop
from pyboot.models.nonlinear.problem import EPSILON, NlsProblem, Tangent, length

_MOST_EVALUATIONS = 1000
_ROUNDS = 3
_ACCEPTED_OFFSET = 1e-4  # ten times R's tolerance: rounding keeps hard problems from reaching that
_ON_BOUND = 1e-7  # a move to the bound that changes the fit by less, as a share of the residuals


def descend(problem: NlsProblem, start: FloatArray, rounds: int = _ROUNDS) -> NlsStop:
    """The minimum that `start` leads to. It has converged only if the relative offset says so."""
    stop, iterations = judged(problem, start, 0), 0
    for _ in range(rounds):
        if not stop.tangent.is_finite:
            break
        par, steps = _one_round(problem, stop)
        iterations += steps
        stop = judged(problem, par, iterations)
        if stop.has_converged or steps <= 1:
            break
    return stop


def _one_round(problem: NlsProblem, origin: NlsStop) -> tuple[FloatArray, int]:
    """SciPy's tolerances and its margin to a bound are absolute, so it gets unitless numbers."""
    from scipy.optimize import least_squares

    free = problem.lower < problem.upper
    unit = length(problem.y - origin.values)
    if unit == 0 or not free.any():
        return origin.par, 0
    slopes = np.linalg.norm(origin.tangent.jacobian, axis=0)
    scale = np.where(origin.par != 0, abs(origin.par), np.where(slopes > 0, unit / slopes, 1))[free]
    part = problem.holding(origin.par, free)

    def unscaled(x: FloatArray) -> FloatArray:
        return np.asarray((x * scale).clip(part.lower, part.upper))

    def jacobian(x: FloatArray) -> FloatArray:
        par = unscaled(x)
        return np.nan_to_num(
            part.careful_jacobian(par, part.values(par)) * scale / unit, posinf=0, neginf=0
        )

    found = least_squares(
        lambda x: (part.values(unscaled(x)) - part.y) / unit,
        origin.par[free] / scale,
        jacobian,
        (part.lower / scale, part.upper / scale),
        ftol=1e-15,
        xtol=1e-15,
        gtol=1e-15,
        max_nfev=_MOST_EVALUATIONS,
    )
    par = origin.par.copy()
    par[free] = unscaled(found.x)
    return _onto_bounds(problem, par), found.njev


def _onto_bounds(problem: NlsProblem, par: FloatArray) -> FloatArray:
    """Move parameters onto the bounds that they press on, since SciPy stays strictly inside."""
    values = problem.values(par)
    allowed = _ON_BOUND * length(problem.y - values)
    nearest = np.where(par - problem.lower < problem.upper - par, problem.lower, problem.upper)
    for k in np.flatnonzero(np.isfinite(nearest)):
        moved = np.where(np.arange(len(par)) == k, nearest, par)
        if length(problem.values(moved) - values) <= allowed:
            par = moved
    return par


def judged(problem: NlsProblem, par: FloatArray, iterations: int) -> NlsStop:
    """A point, with whether it is a minimum: only the parameters free to move downhill count."""
    values = problem.values(par)
    residuals = problem.y - values
    tangent = Tangent(problem.careful_jacobian(par, values), residuals)
    if not tangent.is_finite:
        return NlsStop(par, values, tangent, iterations, math.nan, "the model has no finite value")
    downhill = residuals @ tangent.jacobian
    is_held = ((par <= problem.lower) & (downhill <= 0)) | (
        (par >= problem.upper) & (downhill >= 0)
    )
    moving = Tangent(tangent.jacobian[:, ~is_held], residuals) if is_held.any() else tangent
    # Without noise in the data, the residuals are rounding errors and have no direction.
    offset = moving.offset(1e6 * EPSILON * length(values)) if moving.explained else 0.0
    message = CONVERGED if offset <= _ACCEPTED_OFFSET else "the sum of squares is still falling"
    if moving.aliased is not None:
        message = "singular gradient"
    return NlsStop(par, values, tangent, iterations, offset, message)
