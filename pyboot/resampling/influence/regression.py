"""Influence values from regressing the replicates on the resample counts.

Davison and Hinkley (1997), section 2.7.4.
"""

from __future__ import annotations

import numpy as np

from pyboot.core.checks import require_memory
from pyboot.core.types import BoolArray, FloatArray, IntArray
from pyboot.resampling.groups import centre_within, stratum_sizes
from pyboot.resampling.influence import iterative
from pyboot.resampling.result import BootResult, UndefinedError

# With fewer replicates a unit than this, the normal equations lose digits that we win back.
_WELL_DETERMINED = 4
_SMALLEST_PIVOT = 1e-10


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
    if finite.all() and iterative.suits(result, units):
        slopes = iterative.slopes_by_iteration(result, strata, centred)
    if slopes is None:
        slopes = _slopes_by_cholesky(result, strata, centred, finite)
    return centre_within(slopes, strata) * stratum_sizes(strata)


def _slopes_by_cholesky(
    result: BootResult, strata: IntArray, centred: FloatArray, finite: BoolArray
) -> FloatArray:
    """The table of counts is never held whole: its cross-products are summed block by block, and
    are exact, because counts are small integers."""
    from scipy.linalg import cho_solve

    units = len(strata)
    require_memory(
        f"The regression on {units:,} resample counts",
        32.0 * units**2,
        'Use the jackknife: L=empinf(b, type="jack").',
    )
    sums = _CrossProducts(units, keep_blocks=int(finite.sum()) < _WELL_DETERMINED * units)
    start = 0
    for counts in result.count_blocks():
        rows = slice(start, start + len(counts))
        start = rows.stop
        if finite[rows].all():
            sums.add(counts, centred[rows])
        elif finite[rows].any():
            sums.add(counts[finite[rows]], centred[rows][finite[rows]])

    factor = (sums.cholesky(strata), True)
    slopes: FloatArray = cho_solve(factor, sums.with_response(), check_finite=False)
    if sums.blocks:
        slopes += cho_solve(factor, sums.with_residuals(slopes), check_finite=False)
    return slopes


class _CrossProducts:
    """Running sums for a least-squares fit with an intercept."""

    def __init__(self, units: int, keep_blocks: bool) -> None:
        self.keep_blocks = keep_blocks
        self.blocks: list[tuple[FloatArray, FloatArray]] = []
        self.rows = 0
        self.gram = np.zeros((units, units))
        self.totals = np.zeros(units)
        self.products = np.zeros(units)
        self.response_total = 0.0

    def add(self, counts: IntArray, response: FloatArray) -> None:
        block = counts.astype(np.float64)
        # Single precision is twice as fast, and exact for whole numbers below 2**24.
        narrow = block.astype(np.float32) if len(block) * block.max() ** 2 < 2**24 else block
        self.gram += narrow.T @ narrow
        self.rows += len(block)
        self.totals += block.sum(axis=0)
        self.products += response @ block
        self.response_total += response.sum()
        if self.keep_blocks:
            self.blocks.append((block, response))

    def with_response(self) -> FloatArray:
        return self.products - self.totals * (self.response_total / self.rows)

    def with_residuals(self, slopes: FloatArray) -> FloatArray:
        residuals = [response - block @ slopes for block, response in self.blocks]
        intercept = np.concatenate(residuals).mean()
        pairs = zip(residuals, self.blocks, strict=True)
        products: FloatArray = np.sum([(e - intercept) @ block for e, (block, _) in pairs], axis=0)
        return products

    def cholesky(self, strata: IntArray) -> FloatArray:
        """Factor the centred cross-products, in place."""
        from scipy.linalg import lapack

        gram = self.gram
        gram *= self.rows
        gram -= np.outer(self.totals, self.totals)
        gram /= self.rows
        # A stratum's counts have a fixed total. Penalising the sum of its slopes settles that
        # one free direction and leaves the fit as it is.
        gram += (strata[:, None] == strata) * (self.rows / stratum_sizes(strata))
        factor: FloatArray
        factor, failed = lapack.dpotrf(gram.T, lower=True, clean=False, overwrite_a=True)
        if failed or factor.diagonal().min() ** 2 < _SMALLEST_PIVOT * self.rows:
            raise UndefinedError(
                "The resamples vary too little to tell the observations' influence apart by "
                "regression. Raise R, or give L=."
            )
        return factor
