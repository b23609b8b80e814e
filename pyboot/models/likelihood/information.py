"""The observed information at a minimum, and the covariance that it gives."""

from __future__ import annotations

import itertools
import sys
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pyboot.core.errors import RDifferenceWarning, listed, warn
from pyboot.core.materiality import STANDARD_ERROR_GAP
from pyboot.core.types import BoolArray, FloatArray
from pyboot.models.likelihood.search import LikelihoodSearch, Minimum
from pyboot.optimizers.hessian import inverse, measured_hessian
from pyboot.optimizers.review import probe

# numDeriv's steps: a share of each parameter, or a fixed length near zero, halved three times.
_SHARE, _STEP_AT_ZERO, _NEAR_ZERO, _LEVELS = 0.1, 1e-4, (sys.float_info.epsilon / 7e-7) ** 0.5, 4
_WEAK = 1e-4  # an eigenvalue of the scaled Hessian below this may be only the error of differences
_LEAST_RISE = 1e-3  # the likelihood is flat if it changes by less over one standard error
_LARGE = 5.0  # a logit or a logarithm of this size is near the end of its range
_INVOLVED = 1e-2  # a parameter with a larger share in a flat direction has no standard error


def by_optim(search: LikelihoodSearch, found: Minimum) -> FloatArray:
    """The Hessian of `optim`."""
    run = search.run(found.par)
    return run.checked_hessian(found.par.tolist(), found.value / run.problem.control.fnscale)


def by_extrapolation(search: LikelihoodSearch, found: Minimum) -> FloatArray:
    """The Hessian of numDeriv, unless it has no value or its standard errors are materially off."""
    try:
        hessian, error = _richardson(search, found)
    except (ArithmeticError, ValueError):  # its steps take no heed of bounds
        hessian = error = np.full((len(found.par),) * 2, np.nan)
    errors = _errors_from(hessian)
    if errors @ error @ errors < STANDARD_ERROR_GAP / 50:
        return hessian
    task = replace(search, control={}, method="L-BFGS-B").run(found.par).task
    measured, is_confirmed = probe(measured_hessian(task), lambda x: search.objective(np.array(x)))
    is_near = (abs(errors / _errors_from(measured) - 1) <= STANDARD_ERROR_GAP).all()
    if is_near or (not is_confirmed and np.isfinite(hessian).all()):
        return hessian
    if is_confirmed:
        warn(
            f"R's standard errors are {listed(errors)}, as the steps of its Hessian do not suit "
            "these parameters. Ours are from steps that do.",
            RDifferenceWarning,
        )
    return measured


def _richardson(search: LikelihoodSearch, found: Minimum) -> tuple[FloatArray, FloatArray]:
    """Second differences on halving steps, extrapolated to no step; and their likely error."""
    x, size = found.par, len(found.par)
    steps = _SHARE * abs(x) + _STEP_AT_ZERO * (abs(x) < _NEAR_ZERO)
    centre, shares = search.objective(x.copy()), 0.5 ** np.arange(_LEVELS)
    rounding = sys.float_info.epsilon * abs(centre) * 4**_LEVELS

    def bend(step: FloatArray) -> tuple[float, float]:
        ends = [search.objective(x + s * step) + search.objective(x - s * step) for s in shares]
        estimates = [(end - 2 * centre) / (s * s) for end, s in zip(ends, shares, strict=True)]
        for order in range(1, _LEVELS):
            previous, gain = estimates[-1], 4**order
            estimates = [(gain * b - a) / (gain - 1) for a, b in itertools.pairwise(estimates)]
        return estimates[0], 30 * abs(estimates[0] - previous) + rounding

    axes, bends, errors = np.diag(steps), np.empty((size, size)), np.empty((size, size))
    for i in range(size):
        bends[i, i], errors[i, i] = bend(axes[i])
    for i, j in itertools.combinations(range(size), 2):
        both, errors[i, j] = bend(axes[i] + axes[j])
        bends[i, j] = bends[j, i] = (both - bends[i, i] - bends[j, j]) / 2
        errors[j, i] = errors[i, j]
    areas = np.outer(steps, steps)
    return bends / areas, errors / areas


def _errors_from(hessian: FloatArray) -> FloatArray:
    """Standard errors from a Hessian, scaled before it is inverted. NaN where there are none."""
    sizes = np.sqrt(hessian.diagonal())
    return np.asarray(np.sqrt(inverse(hessian / np.outer(sizes, sizes)).diagonal()) / sizes)


class ScaledHessian(NamedTuple):
    """The eigenvalues and axes of a Hessian's `usable` part, scaled to a unit diagonal."""

    usable: BoolArray
    sizes: FloatArray
    bends: FloatArray
    axes: FloatArray

    @classmethod
    def of(cls, hessian: FloatArray, wanted: BoolArray | bool = True) -> ScaledHessian:
        usable = wanted & (hessian.diagonal() > 0) & np.isfinite(hessian.diagonal())
        usable &= np.isfinite(hessian[:, usable]).all(axis=1)
        sizes = np.sqrt(hessian.diagonal()[usable])
        scaled = hessian[usable][:, usable] / np.outer(sizes, sizes)
        return cls(usable, sizes, *np.linalg.eigh(scaled))

    @property
    def is_healthy(self) -> bool:
        return bool(self.usable.all() and (self.bends > _WEAK).all())


def covariance_at(search: LikelihoodSearch, found: Minimum, hessian: FloatArray) -> FloatArray:
    """The inverse information, with NaN for the parameters that the likelihood does not fix."""
    shape = ScaledHessian.of(hessian)
    if (shape.bends <= 0).any():  # at a bound, the curvature across it need not be upward
        shape = ScaledHessian.of(hessian, (search.lower < found.par) & (found.par < search.upper))
    is_flat = np.array([_is_flat(search, found, shape, k) for k in range(len(shape.bends))], bool)
    kept = shape.axes[:, ~is_flat] / shape.sizes[:, None]
    covariance = np.full(hessian.shape, np.nan)
    covariance[np.ix_(shape.usable, shape.usable)] = (kept / shape.bends[~is_flat]) @ kept.T
    lost = ~shape.usable
    lost[shape.usable] = (abs(shape.axes[:, is_flat]) > _INVOLVED).any(axis=1)
    for k in np.flatnonzero(~lost).tolist():
        lost |= _running_off(search, found, covariance, k)
    if lost.any():
        covariance[lost] = covariance[:, lost] = np.nan
        names = ", ".join(np.array(search.names)[lost])
        warn(
            f"There is no standard error for {names}: the likelihood is flat there, or has its "
            "maximum at a bound or at infinity. R fails, or prints one all the same. confint "
            "shows what the data say.",
            RDifferenceWarning,
        )
    return covariance


def _running_off(
    search: LikelihoodSearch, found: Minimum, covariance: FloatArray, k: int
) -> BoolArray:
    """Which parameters have their maximum at infinity, although the search stopped.

    A large, vague parameter `k` moves outward by its standard error: alone, along its ridge, or
    with all vague ones in proportion, as under separation. A true maximum would lose about a half.
    """
    par, errors = found.par, np.sqrt(covariance.diagonal())
    if _LARGE < abs(par[k]) < errors[k]:
        alone, ridge = np.arange(len(par)) == k, np.nan_to_num(covariance[k])
        for direction in (alone * 1.0, ridge, par * (abs(par) < errors)):
            step = direction * (np.copysign(errors[k], par[k]) / direction[k])
            if search.tried(par + step) - found.value < _LEAST_RISE:
                return np.asarray(abs(step) > errors / 2)
    return np.zeros(len(par), bool)


def _is_flat(search: LikelihoodSearch, found: Minimum, shape: ScaledHessian, axis: int) -> bool:
    """Whether a weak direction is a ridge: the profile of its main parameter does not rise."""
    bend = shape.bends[axis]
    if bend > _WEAK or bend <= 1e-15:
        return bool(bend <= 1e-15)
    step = np.zeros(len(found.par))
    step[shape.usable] = shape.axes[:, axis] / shape.sizes / np.sqrt(bend)
    others = np.arange(len(step)) != np.flatnonzero(shape.usable)[abs(shape.axes[:, axis]).argmax()]
    for point in (found.par + step, found.par - step):
        if ((search.lower <= point) & (point <= search.upper)).all():
            part = search.holding(point, others)
            starts = (point[others], found.par[others])
            if any(part.thorough(start).value - found.value < _LEAST_RISE for start in starts):
                return True
    return False
