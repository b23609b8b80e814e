"""M-estimation by iteratively reweighted least squares.

Huber, Robust Statistics (1981), section 7.8; Venables and Ripley, Modern Applied Statistics with S
(2002), section 6.5.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from pyboot.core.errors import PybootValueError
from pyboot.core.scipy_routines import blas
from pyboot.core.types import FloatArray
from pyboot.models.least_squares import QR, solve_weighted
from pyboot.models.robust.psi import Psi
from pyboot.stored import keep_former_names

# Each is the other's inverse, rounded as MASS rounds it.
_NORMAL_QUARTILE, _MAD_CONSTANT = 0.6745, 1.4826


@dataclass(frozen=True, eq=False)
class ReweightingOptions:
    """The arguments of `rlm` that govern the iteration."""

    psi: Psi
    wt_method: str
    init: FloatArray | None
    scale_est: str
    k2: float
    maxit: int
    acc: float
    test_vec: str


@dataclass(frozen=True, eq=False)
class WeightedFit:
    """One weighted fit."""

    coefficients: FloatArray
    residuals: FloatArray
    weights: FloatArray
    qr: QR


def reweight(
    x: FloatArray,
    y: FloatArray,
    counts: FloatArray | None,
    start: FloatArray,
    settings: ReweightingOptions,
) -> tuple[WeightedFit, float, list[float], bool]:
    """The last step, the scale, the relative change at each step, and whether that got small.

    `counts` are case weights, and `start` the weights of the first fit.
    """
    step = _fit(x, y, start)
    if settings.init is not None:
        step = WeightedFit(settings.init, y - x @ settings.init, start, step.qr)
    # The first scale matters only to Huber's estimate, which refines the one before it.
    scale = _median_size(step.residuals, counts) * (
        _MAD_CONSTANT if counts is None else 1 / _NORMAL_QUARTILE
    )
    changes: list[float] = []
    for _ in range(settings.maxit):
        if settings.scale_est == "MAD":
            scale = _median_size(step.residuals, counts) / _NORMAL_QUARTILE
        else:
            scale = _huber_scale(step.residuals, counts, scale, settings.k2, x.shape[1])
        if scale == 0:
            return step, scale, changes, True
        weights = settings.psi.weights(step.residuals / scale)
        previous, step = step, _fit(x, y, weights if counts is None else weights * counts)
        changes.append(_relative_change(previous, step, settings.test_vec))
        if changes[-1] <= settings.acc:
            return step, scale, changes, True
    return step, scale, changes, False


def _fit(x: FloatArray, y: FloatArray, weights: FloatArray) -> WeightedFit:
    solution = solve_weighted(x, y, weights)
    if solution.qr.rank < x.shape[1]:
        raise PybootValueError(
            "So many rows have a weight of zero that rlm cannot estimate every coefficient. "
            'Check the weights, or use psi="psi.huber", which rejects no row.'
        )
    if weights.all():
        residuals = solution.residuals / np.sqrt(weights)
    else:
        residuals = y - x @ solution.coefficients
    return WeightedFit(solution.coefficients, residuals, weights, solution.qr)


def _median_size(residuals: FloatArray, counts: FloatArray | None) -> float:
    """The median absolute residual, with each counted `counts` times."""
    sizes = np.abs(residuals)
    if counts is None:
        sizes.sort()
        return float(sizes[len(sizes) // 2] + sizes[(len(sizes) - 1) // 2]) / 2
    order = np.argsort(sizes, kind="stable")
    order = order[counts[order] > 0]
    shares = np.cumsum(counts[order]) / counts.sum()
    middle = int((shares < 0.5).sum())
    return float(sizes[order[middle : middle + 1 + (shares[middle] == 0.5)]].mean())


def _huber_scale(
    residuals: FloatArray, counts: FloatArray | None, scale: float, k: float, columns: int
) -> float:
    """One step of Huber's proposal 2: the spread of the residuals clipped at k scales."""
    counts = np.ones(len(residuals)) if counts is None else counts
    inside = math.erf(k / math.sqrt(2))
    density = math.exp(-k * k / 2) / math.sqrt(2 * math.pi)
    expected_square = inside + k * k * (1 - inside) - 2 * k * density
    clipped = np.minimum(np.abs(residuals), k * scale)
    return float(
        np.sqrt(counts @ np.square(clipped) / ((counts.sum() - columns) * expected_square))
    )


def _relative_change(previous: WeightedFit, step: WeightedFit, test_vec: str) -> float:
    field = {"resid": "residuals", "coef": "coefficients", "w": "weights"}[test_vec]
    old, new = getattr(previous, field), getattr(step, field)
    return float(blas.dnrm2(old - new) / max(1e-10, blas.dnrm2(old)))


keep_former_names(__name__)
