"""What each panel model does to a column before least squares (Baltagi 2021, chapters 2, 3, 9)."""

from __future__ import annotations

import functools
from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse

from pyboot.core.types import FloatArray, IntArray
from pyboot.models.panel.index import PanelIndex

MODELS = ("within", "random", "between", "pooling", "fd")
EFFECTS = ("individual", "time", "twoways")


@dataclass(frozen=True, eq=False)
class Transform:
    """A model's transformation. `theta` is the share of each group's mean that "random" removes."""

    index: PanelIndex
    model: str
    effect: str
    theta: FloatArray | None = None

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
        return self._remove_both(values) if self.effect == "twoways" else groups.demean(values)

    @functools.cached_property
    def adjacent_rows(self) -> tuple[IntArray, IntArray]:
        """The rows that have a first difference, and the rows one period before them."""
        before = self.index.rows_before(1, self.index.steps())
        later = np.flatnonzero(before >= 0)
        return later, before[later]

    def effect_count(self) -> int:
        """The degrees of freedom that fixed effects take."""
        if self.model != "within":
            return 0
        if self.effect == "twoways":
            return len(self.index.individuals) + len(self.index.periods) - 1
        return len(self.index.groups(self.effect))

    def _remove_both(self, values: FloatArray) -> FloatArray:
        """Residuals from both sets of dummies, after Wansbeek and Kapteyn (1989)."""
        few, many = sorted([self.index.periods, self.index.individuals], key=len)
        demeaned = many.demean(values)
        if self.index.is_balanced():
            return np.asarray(demeaned - few.means(values)[few.codes] + values.mean(axis=0))
        overlap = sparse.csr_array((np.ones(len(values)), (many.codes, few.codes)))
        gram = np.diag(few.sizes) - (overlap.T @ (overlap / many.sizes[:, None])).toarray()
        effects = linalg.pinvh(gram, rtol=1e-10) @ few.sums(demeaned)
        return demeaned - many.demean(effects[few.codes])
