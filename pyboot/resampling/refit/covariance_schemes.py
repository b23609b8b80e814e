"""The replicates of the coefficients under each type of `vcovBS`.

Pairs, residual and wild bootstraps of clusters: Cameron, Gelbach and Miller (2008), Bootstrap-based
improvements for inference with clustered errors, *Review of Economics and Statistics* 90.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot.core.coerce import as_vector
from pyboot.core.errors import PybootValueError, RDifferenceWarning, bad_value, warn
from pyboot.core.generics import coef
from pyboot.core.types import FloatArray, IntArray
from pyboot.models.least_squares import least_squares
from pyboot.models.refittable import Refittable, Stack
from pyboot.resampling.groups import find_clusters
from pyboot.resampling.refit.shortcut import LinearShortcut, shortcut_for
from pyboot.resampling.schemes.base import count_rows
from pyboot.rng import rexp, rnorm, sample
from pyboot.rng.state import STREAM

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


class ClusterReplicates:
    """Each public method gives a row of coefficients for each replicate of one clustering."""

    def __init__(self, model: Refittable, sorted_codes: IntArray) -> None:
        self.model, self.original = model, np.array(coef(model.fit))
        self.clusters = find_clusters(sorted_codes, sorted_codes)
        self.codes, self.count = self.clusters.codes, len(self.clusters.sizes)
        # R hands out weights in order of appearance, as we number clusters, but draws them sorted.
        self.sorted = np.argsort(sorted_codes[self.clusters.first_rows()])

    def xy(self, size: int) -> FloatArray:
        drawn, shortcut = self._draw(size), self._resampling_shortcut
        known = shortcut.for_counts(count_rows(drawn, self.count)) if shortcut else None
        return self._completed(known, size, lambda k: self._on_clusters(drawn[k]))

    def jackknife(self) -> FloatArray:
        known = self._resampling_shortcut.without_each() if self._resampling_shortcut else None
        return self._completed(
            known, self.count, lambda k: self._on_clusters(self.sorted[self.sorted != k])
        )

    def fractional(self, size: int) -> FloatArray:
        weights = np.reshape(rexp(size * self.count), (size, self.count))
        weights /= weights.mean(axis=1, keepdims=True)

        def refitted(k: int) -> FloatArray:
            return coef(self.model.at_infinity(self.model.refit_weighted(weights[k, self.codes])))

        known = self._weighting_shortcut.for_counts(weights) if self._weighting_shortcut else None
        return self._completed(known, size, refitted)

    def residual(self, size: int) -> FloatArray:
        if np.ptp(self.clusters.sizes) > 0:
            raise PybootValueError(
                'type="residual" swaps residuals between clusters, so they must be of one size. '
                'Use type="wild" or "xy".'
            )
        places = self.clusters.rows_of(np.arange(self.count))
        if (np.diff(places) != 1).any():
            warn(
                "The rows are not sorted by cluster. We give each cluster the residuals of one "
                "other; R spreads them over several.",
                RDifferenceWarning,
            )
        by_cluster = self._regression.residuals[places].reshape(self.count, -1)
        errors = np.empty((size, len(places)))
        errors[:, places] = by_cluster[self._draw(size)].reshape(size, -1)
        return self._with_errors(errors)

    def wild(self, multipliers: Callable[[int], Any], size: int) -> FloatArray:
        if multipliers in WILD_MULTIPLIERS.values():
            drawn = multipliers(size * self.count).reshape(size, self.count)
        else:
            drawn = np.array([self._own_multipliers(multipliers) for _ in range(size)])
        return self._with_errors(self._regression.residuals * drawn[:, self.codes])

    @functools.cached_property
    def _resampling_shortcut(self) -> LinearShortcut | None:
        return shortcut_for(self.model, self.codes)

    @functools.cached_property
    def _weighting_shortcut(self) -> LinearShortcut | None:
        return shortcut_for(self.model, self.codes, by_weights=True)

    @functools.cached_property
    def _regression(self) -> Any:
        return self.model.regression()

    def _own_multipliers(self, multipliers: Callable[[int], Any]) -> FloatArray:
        drawn = as_vector("The value of type", multipliers(self.count))
        if len(drawn) != self.count or not np.isfinite(drawn).all():
            raise bad_value("type", f"return {self.count} finite numbers, one a cluster", drawn)
        return drawn.copy()

    def _draw(self, size: int) -> IntArray:
        return self.sorted.take(STREAM.indices(self.count, size * self.count)).reshape(size, -1)

    def _with_errors(self, errors: FloatArray) -> FloatArray:
        estimable, table = ~np.isnan(self.original), np.tile(self.original, (len(errors), 1))
        x, weighted = self._regression.x[:, estimable], errors * self.model.root_weights
        table[:, estimable] += least_squares(x, weighted.T, tol=0).coefficients.T
        return table

    def _on_clusters(self, drawn: IntArray) -> FloatArray:
        rows, copies = self.clusters.rows_of(drawn), self.clusters.labels_of_copies(drawn) - 1
        return self.model.coefficients_on(Stack(rows, copies, self.codes))

    def _completed(
        self, known: FloatArray | None, size: int, refitted: Callable[[int], FloatArray]
    ) -> FloatArray:
        """Refit the replicates that no shortcut gave."""
        table = np.full((size, len(self.original)), np.nan) if known is None else known
        for k in np.flatnonzero(np.isnan(table).all(axis=1)).tolist():
            try:
                table[k] = refitted(k)
            except PybootValueError as error:
                warn(f"A resample could not be fitted, and is left out. {error}")
        return table
