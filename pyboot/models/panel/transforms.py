"""What each panel model does to a column before least squares (Baltagi 2021, chapters 2, 3, 9)."""

from __future__ import annotations

import functools
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from pyboot.core.types import FloatArray, IntArray
from pyboot.models.panel.index import PanelIndex

MODELS = ("within", "random", "between", "pooling", "fd")
EFFECTS = ("individual", "time", "twoways")


@dataclass(frozen=True, eq=False)
class Transform:
    """A model's transformation.

    `theta` is the share of each group's mean that "random" removes. `weights` are those of the
    means that "within" removes, and None where they would change nothing.
    """

    index: PanelIndex
    model: str
    effect: str
    theta: FloatArray | None = None
    weights: FloatArray | None = None

    @property
    def is_two_way(self) -> bool:
        """Whether it removes the fixed effects of both individuals and periods."""
        return self.model == "within" and self.effect == "twoways"

    def weighted(self, weights: FloatArray | None) -> Transform:
        """The transformation for rows with these positive weights."""
        if weights is None or self.model != "within":
            return replace(self, weights=None)
        groups = self.index.groups(self.effect)
        usual = weights.mean() if self.is_two_way else groups.means(weights)[groups.codes]
        are_equal = np.allclose(weights, usual, rtol=1e-12, atol=0)
        return replace(self, weights=None if are_equal else weights)

    def __call__(self, values: FloatArray) -> FloatArray:
        """Transform a vector, or each column of a matrix."""
        groups = self.index.groups(self.effect)
        if self.model == "pooling":
            return values.copy()
        if self.model == "between":
            return groups.means(values)
        if self.model == "fd":
            later, earlier = self.adjacent_rows
            return values[later] - values[earlier]
        if self.theta is not None:
            return values - np.transpose(groups.means(values).T * self.theta)[groups.codes]
        return self._remove_both(values) if self.is_two_way else groups.demean(values, self.weights)

    @functools.cached_property
    def adjacent_rows(self) -> tuple[IntArray, IntArray]:
        """The rows that have a first difference, and the rows one period before them."""
        before = self.index.rows_before(1, self.index.steps())
        later = np.flatnonzero(before >= 0)
        return later, before[later]

    @property
    def rows(self) -> IntArray:
        """The rows that still have a value: all, but for those without a first difference."""
        return self.adjacent_rows[0] if self.model == "fd" else np.arange(len(self.index))

    def effect_count(self) -> int:
        """The degrees of freedom that fixed effects take."""
        if self.model != "within":
            return 0
        if self.is_two_way:
            # In each cohort, one constant can move from the periods' effects to the individuals'.
            individuals, periods = self.index.cohorts
            return len(individuals) + len(periods) - int(periods.max() + 1)
        return len(self.index.groups(self.effect))

    def two_way_effects(self, values: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Least-squares effects of the individuals and of the periods, up to a cohort's constant.

        The more numerous effects are swept out, which leaves a small system for the others
        (Wansbeek and Kapteyn 1989).
        """
        index = self.index
        has_few_periods = len(index.periods) <= len(index.individuals)
        few, many = index.periods, index.individuals
        if not has_few_periods:
            few, many = many, few
        weights = np.ones(len(values)) if self.weights is None else self.weights
        overlap = sparse.csr_array((weights, (many.codes, few.codes)))
        links = (overlap.T @ (overlap / many.totals(weights)[:, None])).toarray()
        gram = csgraph.laplacian(links)
        totals = few.sums(np.transpose(many.demean(values, weights).T * weights))

        is_free = np.ones(len(few), dtype=bool)  # the first effect of each cohort stays 0
        is_free[np.unique(index.cohorts[has_few_periods], return_index=True)[1]] = False
        of_few = np.zeros(totals.shape)
        of_few[is_free] = np.linalg.solve(gram[np.ix_(is_free, is_free)], totals[is_free])
        of_many = many.means(values - of_few[few.codes], weights)
        return (of_many, of_few) if has_few_periods else (of_few, of_many)

    def _remove_both(self, values: FloatArray) -> FloatArray:
        """The residuals from both sets of dummies."""
        individuals, periods = self.index.individuals, self.index.periods
        if self.weights is None and self.index.is_balanced():
            few, many = sorted([periods, individuals], key=len)
            demeaned = many.demean(values)
            return np.asarray(demeaned - few.means(values)[few.codes] + values.mean(axis=0))
        of_individuals, of_periods = self.two_way_effects(values)
        return values - of_individuals[individuals.codes] - of_periods[periods.codes]
