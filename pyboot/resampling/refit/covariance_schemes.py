"""The replicates of the coefficients under each type of `vcovBS`.

Pairs, residual and wild bootstraps of clusters: Cameron, Gelbach and Miller (2008), Bootstrap-based
improvements for inference with clustered errors, *Review of Economics and Statistics* 90.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot.core.coerce import as_vector
from pyboot.core.errors import PybootValueError, RDifferenceWarning, bad_value, warn
from pyboot.core.types import FloatArray, IntArray
from pyboot.models.least_squares import least_squares
from pyboot.models.linear.fit import LinearFit
from pyboot.resampling.refit.clusterings import Clustering
from pyboot.resampling.refit.infinite import at_infinity
from pyboot.resampling.refit.refitter import Refitter
from pyboot.resampling.schemes.base import count_rows
from pyboot.rng import rexp, rnorm, sample
from pyboot.rng.state import STREAM

_BLOCK_CELLS = 2**20
_ROOT_5 = math.sqrt(5)
_WEBB = [-math.sqrt(1.5), -1.0, -math.sqrt(0.5), math.sqrt(0.5), 1.0, math.sqrt(1.5)]
_MAMMEN = [-(_ROOT_5 - 1) / 2, (_ROOT_5 + 1) / 2]
_MAMMEN_PROBABILITIES = [(_ROOT_5 + 1) / (2 * _ROOT_5), (_ROOT_5 - 1) / (2 * _ROOT_5)]

WILD_MULTIPLIERS: dict[str, Callable[[int], Any]] = {
    "rademacher": lambda n: sample([-1.0, 1.0], n, replace=True),
    "mammen": lambda n: sample(_MAMMEN, n, replace=True, prob=_MAMMEN_PROBABILITIES),
    "webb": lambda n: sample(_WEBB, n, replace=True),
    "norm": rnorm,
}


class Schemes:
    """Each public method gives a row of coefficients for each replicate of one clustering."""

    def __init__(self, refitter: Refitter, clustering: Clustering) -> None:
        self.refitter, self.clustering, self.count = refitter, clustering, clustering.count
        self.original = np.array(refitter.fit.coefficients)
        self.shortcut = refitter.shortcut(clustering.codes)

    def in_blocks(self, R: int, draw: Callable[[int], FloatArray]) -> FloatArray:
        """`R` replicates from one of the methods below, in bounded memory."""
        height = max(1, _BLOCK_CELLS // self.refitter.frame.n)
        return np.concatenate([draw(min(height, R - done)) for done in range(0, R, height)])

    def pairs(self, size: int) -> FloatArray:
        drawn = self._draw(size)
        table = self._quickly(count_rows(drawn, self.count))
        return self._completed(table, lambda row: self._on_clusters(drawn[row]))

    def jackknife(self) -> FloatArray:
        everyone = np.arange(self.count)
        table = self._unknown(self.count) if self.shortcut is None else self.shortcut.without_each()
        return self._completed(table, lambda row: self._on_clusters(np.delete(everyone, row)))

    def fractional(self, size: int) -> FloatArray:
        weights = self._by_cluster(rexp(size * self.count))
        weights /= weights.mean(axis=1, keepdims=True)

        def refitted(row: int) -> FloatArray:
            fit = self.refitter.reweighted(weights[row, self.clustering.codes])
            return np.array(at_infinity(fit).coefficients)

        return self._completed(self._quickly(weights), refitted)

    def residual(self, size: int) -> FloatArray:
        clustering = self.clustering
        if len(set(map(len, clustering.members))) > 1:
            raise PybootValueError(
                'type="residual" swaps residuals between clusters, so they must be of one size. '
                'Use type="wild" or "xy".'
            )
        rows = np.array(clustering.members)
        places = rows[clustering.by_appearance].ravel()
        if (np.diff(places) != 1).any():
            warn(
                "The rows are not sorted by cluster. We give each cluster the residuals of one "
                "other; R spreads them over several.",
                RDifferenceWarning,
            )
        errors = np.empty((size, len(places)))
        errors[:, places] = self.refitter.fit.residuals[rows[self._draw(size)].reshape(size, -1)]
        return self._with_errors(errors)

    def wild(self, multipliers: Callable[[int], Any], size: int) -> FloatArray:
        if multipliers in WILD_MULTIPLIERS.values():
            drawn = multipliers(size * self.count)
        else:
            drawn = np.concatenate([self._own_multipliers(multipliers) for _ in range(size)])
        by_row = self._by_cluster(drawn)[:, self.clustering.codes]
        return self._with_errors(self.refitter.fit.residuals * by_row)

    def _own_multipliers(self, multipliers: Callable[[int], Any]) -> FloatArray:
        drawn = as_vector("The value of type", multipliers(self.count))
        if len(drawn) != self.count or not np.isfinite(drawn).all():
            raise bad_value("type", f"return {self.count} finite numbers, one a cluster", drawn)
        return drawn

    def _draw(self, size: int) -> IntArray:
        drawn: IntArray = STREAM.indices(self.count, size * self.count).reshape(size, self.count)
        return drawn

    def _by_cluster(self, draws: FloatArray) -> FloatArray:
        """Draws go to the clusters in order of appearance."""
        table = np.empty((len(draws) // self.count, self.count))
        table[:, self.clustering.by_appearance] = draws.reshape(table.shape)
        return table

    def _with_errors(self, errors: FloatArray) -> FloatArray:
        x, weighted = self.refitter.regressors_and_errors(errors)
        estimable = ~np.isnan(self.original)
        table = self._unknown(len(errors))
        steps = least_squares(x[:, estimable], weighted.T, tol=0).coefficients
        table[:, estimable] = self.original[estimable] + steps.T
        return table

    def _unknown(self, size: int) -> FloatArray:
        return np.full((size, len(self.original)), np.nan)

    def _quickly(self, counts: Any) -> FloatArray:
        return (
            self._unknown(len(counts))
            if self.shortcut is None
            else self.shortcut.for_counts(counts)
        )

    def _completed(self, table: FloatArray, refitted: Callable[[int], FloatArray]) -> FloatArray:
        for row in np.flatnonzero(np.isnan(table).all(axis=1)).tolist():
            try:
                table[row] = refitted(row)
            except PybootValueError as error:
                warn(f"A resample could not be fitted, and is left out. {error}")
        return table

    def _on_clusters(self, drawn: IntArray) -> FloatArray:
        resample = (*self.clustering.stack(drawn), self.clustering.codes)
        coefficients = self.refitter.coefficients_on(*resample)
        lost = np.isnan(coefficients) & ~np.isnan(self.original)
        if not lost.any():
            return coefficients
        altered = _absorbing(self.refitter.design_on(*resample), ~np.isnan(coefficients), lost)
        message = "A resample cannot estimate some coefficients, which are missing in it."
        if isinstance(self.refitter.fit, LinearFit):
            warn(
                f"{message} R puts zeros, and other coefficients, in their place.",
                RDifferenceWarning,
            )
        elif altered.any():
            warn(f"{message} R keeps those whose meaning has changed.", RDifferenceWarning)
        else:
            warn(message)
        return np.where(altered, np.nan, coefficients)


def _absorbing(x: FloatArray, kept: Any, lost: Any) -> Any:
    """The kept columns that now stand in for a lost one too, as after the loss of a baseline."""
    lengths = np.linalg.norm(x, axis=0)
    shares = least_squares(x[:, kept], x[:, lost], tol=0).coefficients * lengths[kept, None]
    absorbing = np.zeros(len(kept), dtype=bool)
    absorbing[kept] = (np.abs(shares) > 1e-6 * lengths[lost]).any(axis=1)
    return absorbing
