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
from pyboot.resampling.influence.jackknife import centre_within
from pyboot.resampling.result import BootResult
from pyboot.resampling.schemes.base import count_rows

_MOST_CELLS = 2**26  # the counts are held whole, at 4 bytes each
_CACHED_CELLS = 2**16
_BREAK_EVEN = 1700  # n log(R / n) at which the two solvers take the same time
_TOLERANCE = 3e-5  # of each round, well within the reach of single precision
_REFINEMENTS = 2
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

    units = len(strata)
    excess = _excess_counts(result, units)

    def normal_product(slopes: FloatArray) -> Any:
        fitted = excess @ slopes.astype(np.float32)
        # The counts say nothing of a stratum's mean slope; the last term holds it at 0.
        return (fitted - fitted.mean()) @ excess + len(t) * (slopes - centre_within(slopes, strata))

    equations = LinearOperator((units, units), normal_product, dtype=np.float64)
    means = np.ones(len(t), np.float32) @ excess / np.float64(len(t))
    scale = np.abs(t).max() or 1.0  # single precision has a narrow range
    y, slopes = t / scale, np.zeros(units)
    for is_refinement in [False] + [True] * _REFINEMENTS:
        if is_refinement:
            shortfall = _residual_products(excess, y + means @ slopes, slopes)
        else:
            shortfall = (y.astype(np.float32) @ excess).astype(np.float64)
        step, failed = cg(equations, shortfall, rtol=_TOLERANCE, maxiter=_MOST_STEPS)
        if failed:
            return None
        slopes += step
    return np.asarray(scale * slopes)


def _excess_counts(result: BootResult, units: int) -> Any:
    """How much more often than once each unit is in each resample."""
    excess, filled = np.empty((len(result.t), units), np.float32), 0
    for block in result.index_blocks():
        for rows in _in_cache(block):
            counts = count_rows(block[rows], units)
            excess[filled : filled + len(counts)] = counts
            filled += len(counts)
    excess -= 1
    return excess


def _residual_products(x: Any, y: FloatArray, slopes: FloatArray) -> FloatArray:
    """``x.T @ (y - x @ slopes)``, in double precision."""
    products = np.zeros(len(slopes))
    for rows in _in_cache(x):
        part = x[rows].astype(np.float64)
        products += (y[rows] - part @ slopes) @ part
    return products


def _in_cache(table: Any) -> list[slice]:
    height = max(1, _CACHED_CELLS // table.shape[1])
    return [slice(start, start + height) for start in range(0, len(table), height)]
