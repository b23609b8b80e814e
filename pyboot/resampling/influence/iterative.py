"""A large regression on resample counts, by conjugate gradients.

The counts of different units are nearly uncorrelated, so each step cuts the error by a factor of
about sqrt(n / R), at a cost of R n where the cross-products cost R n². The steps run in single
precision, and iterative refinement gives double precision (Björck, 1996, *Numerical Methods for
Least Squares Problems*).
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyboot.core.types import FloatArray, IntArray
from pyboot.resampling.groups import centre_within
from pyboot.resampling.influence.tally_kernel import excess_counts
from pyboot.resampling.result import BootResult

_MOST_CELLS = 2**26  # the counts are held whole, at 4 bytes each
_CACHED_CELLS = 2**17
_BREAK_EVEN = 1700  # n log(R / n) at which the two solvers take the same time
_TOLERANCE = 3e-5  # of each round, well within the reach of single precision
_ROUNDS = (np.float32, np.float64, np.float64)  # the precision of the residuals in each
_MOST_STEPS = 40


def suits(result: BootResult, units: int) -> bool:
    """Is the regression so large, and so well determined, that iterating is quicker?"""
    count = len(result.t)
    if result.weighted or count < 4 * units or count * units > _MOST_CELLS:
        return False
    return units * math.log(count / units) > _BREAK_EVEN


def slopes_by_iteration(result: BootResult, strata: IntArray, t: FloatArray) -> FloatArray | None:
    """The least-squares slopes of finite, centred `t`; None if they are not reached quickly."""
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
    """Products with the counts less their means. Each takes a part twice while it is in cache."""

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
