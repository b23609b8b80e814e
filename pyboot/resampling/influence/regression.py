"""Influence values from regressing the replicates on the resample counts.

Davison and Hinkley (1997), section 2.7.4.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyboot.core.checks import require_memory
from pyboot.core.types import BoolArray, FloatArray, IntArray
from pyboot.resampling.groups import centre_within, stratum_sizes
from pyboot.resampling.influence.tally_kernel import excess_counts
from pyboot.resampling.result import BootResult, UndefinedError

# With fewer replicates a unit than this, the normal equations lose digits that we win back.
_WELL_DETERMINED = 4
_SMALLEST_PIVOT = 1e-10
_MOST_CELLS = 2**26  # the counts are held whole, at 4 bytes each
_CACHED_CELLS = 2**17
_BREAK_EVEN = 1700  # n log(R / n) at which the two solvers take the same time
_TOLERANCE = 3e-5  # of each round, well within the reach of single precision
_ROUNDS = (np.float32, np.float64, np.float64)  # the precision of the residuals in each
_MOST_STEPS = 40


def regression_values(result: BootResult, strata: IntArray, t: FloatArray) -> FloatArray:
    """The slopes of the finite replicates `t` on each unit's share of its stratum."""
    finite = np.isfinite(t)
    units, used = len(strata), int(finite.sum())
    needed = units - int(strata.max())
    if used < needed:
        raise UndefinedError(
            f"Influence values by regression need at least {needed} finite replicates, "
            f"and there are {used}. Raise R, or give L=."
        )
    centred = np.where(finite, t - t[finite].mean(), 0.0)
    slopes = None
    if finite.all() and _iteration_pays(result, units):
        slopes = _slopes_by_iteration(result, strata, centred)
    if slopes is None:
        slopes = _slopes_by_cholesky(result, strata, centred, finite)
    return centre_within(slopes, strata) * stratum_sizes(strata)


def _slopes_by_cholesky(
    result: BootResult, strata: IntArray, centred: FloatArray, finite: BoolArray
) -> FloatArray:
    """The slopes from the normal equations, whose sums need only a block of counts at a time."""
    from scipy.linalg import cho_solve

    units, used = len(strata), int(finite.sum())
    fix = 'Use the jackknife: L=empinf(b, type="jack").'
    require_memory(f"The regression on {units:,} resample counts", 32.0 * units**2, fix)
    gram, totals, products = np.zeros((units, units)), np.zeros(units), np.zeros(units)
    kept, start = [], 0
    for counts in result.count_blocks():
        rows, start = slice(start, start + len(counts)), start + len(counts)
        if not finite[rows].any():
            continue
        block = (counts if finite[rows].all() else counts[finite[rows]]).astype(np.float64)
        response = centred[rows][finite[rows]]
        # Single precision is twice as fast, and exact for whole numbers below 2**24.
        narrow = block.astype(np.float32) if len(block) * block.max() ** 2 < 2**24 else block
        gram += narrow.T @ narrow
        totals += block.sum(axis=0)
        products += response @ block
        if used < _WELL_DETERMINED * units:
            kept.append((block, response))

    factor = (_centred_cholesky(gram, totals, used, strata), True)
    products -= totals * (centred.sum() / used)
    slopes: FloatArray = cho_solve(factor, products, check_finite=False)
    if kept:  # one step of iterative refinement
        intercept = (centred.sum() - totals @ slopes) / used
        # Against uncentred counts, the intercept's rounding would pass for an error of the slopes.
        means = totals / used
        shortfall = sum((y - block @ slopes - intercept) @ (block - means) for block, y in kept)
        slopes += cho_solve(factor, shortfall, check_finite=False)
    return slopes


def _centred_cholesky(gram: FloatArray, totals: FloatArray, rows: int, strata: IntArray) -> Any:
    """Centre the cross-products of so many rows of counts, and factor them, in place."""
    from scipy.linalg import lapack

    gram *= rows
    gram -= np.outer(totals, totals)
    gram /= rows
    # A stratum's counts have a fixed total. Penalising the sum of its slopes settles that one free
    # direction and leaves the fit as it is.
    gram += (strata[:, None] == strata) * (rows / stratum_sizes(strata))
    factor, failed = lapack.dpotrf(gram.T, lower=True, clean=False, overwrite_a=True)
    if failed or factor.diagonal().min() ** 2 < _SMALLEST_PIVOT * rows:
        raise UndefinedError(
            "The resamples vary too little to tell the observations' influence apart by "
            "regression. Raise R, or give L=."
        )
    return factor


def _iteration_pays(result: BootResult, units: int) -> bool:
    """Is the regression so large, and so well determined, that iterating is quicker?"""
    count = len(result.t)
    if result.weighted or count < 4 * units or count * units > _MOST_CELLS:
        return False
    return units * math.log(count / units) > _BREAK_EVEN


def _slopes_by_iteration(result: BootResult, strata: IntArray, t: FloatArray) -> FloatArray | None:
    """The slopes of finite, centred `t` by conjugate gradients; None if they converge slowly.

    The counts of different units are nearly uncorrelated, so each step cuts the error by a factor
    of about sqrt(n / R), at a cost of R n where the cross-products cost R n². The steps run in
    single precision, and iterative refinement gives double precision (Björck, 1996, *Numerical
    Methods for Least Squares Problems*).
    """
    from scipy.sparse.linalg import LinearOperator, cg

    units, counts = len(strata), _CentredCounts(result, len(strata))

    def normal_product(slopes: FloatArray) -> FloatArray:
        # The counts say nothing of a stratum's mean slope; the last term holds it at 0.
        return counts.gram_times(slopes) + len(t) * (slopes - centre_within(slopes, strata))

    equations = LinearOperator((units, units), normal_product, dtype=np.float64)
    scale = np.abs(t).max() or 1.0  # single precision has a narrow range
    slopes = np.zeros(units)
    for precision in _ROUNDS:
        shortfall = counts.times_residuals(t / scale, slopes, precision)
        step, failed = cg(equations, shortfall, rtol=_TOLERANCE, maxiter=_MOST_STEPS)
        if failed:
            return None
        slopes += step
    return np.asarray(scale * slopes)


class _CentredCounts:
    """Products with the centred counts, which are held in parts that fit the processor's cache."""

    def __init__(self, result: BootResult, units: int) -> None:
        self.rows, height = len(result.t), max(1, _CACHED_CELLS // units)
        self.parts = [
            excess_counts(block[start : start + height], units)
            for block in result.index_blocks()
            for start in range(0, len(block), height)
        ]
        totals = [np.ones(len(part), np.float32) @ part for part in self.parts]
        self.means = np.sum(totals, axis=0, dtype=np.float64) / self.rows

    def gram_times(self, slopes: FloatArray) -> FloatArray:
        single = slopes.astype(np.float32)
        products = np.sum([(part @ single) @ part for part in self.parts], axis=0)
        return np.asarray(products - self.rows * (self.means @ slopes) * self.means)

    def times_residuals(self, y: FloatArray, slopes: FloatArray, precision: Any) -> FloatArray:
        """The products with the residuals of `y`, whose mean is 0."""
        y, slopes = (y + self.means @ slopes).astype(precision), slopes.astype(precision)
        products, start = np.zeros(len(slopes)), 0
        for part in self.parts:
            x = part.astype(precision, copy=False)
            products += (y[start : start + len(x)] - x @ slopes) @ x
            start += len(x)
        return products
