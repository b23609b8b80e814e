"""The panel models, each with what it does to a column before least squares.

Baltagi (2021), Econometric Analysis of Panel Data, chapters 2, 3 and 9.
"""

from __future__ import annotations

import functools
from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph

from pyboot.core.errors import bad_value
from pyboot.core.types import FloatArray, IntArray
from pyboot.formula.design import DesignMatrix
from pyboot.models.panel.index import Groups, PanelIndex
from pyboot.stored import made_by

EFFECTS = ("individual", "time", "twoways")


@dataclass(frozen=True, eq=False)
class Transform:
    """A model on the rows of `index`. Calling this class gives the subclass that `model` names."""

    index: PanelIndex
    model: str
    effect: str
    theta: FloatArray | None = None  # for `Random`: the share of each group's mean to remove
    weights: FloatArray | None = None  # for `Within`: those of the means, if they change them

    title: ClassVar[str]  # with {} for the kind of effect
    effects: ClassVar[tuple[str, ...]] = EFFECTS
    # Least squares on the data's own rows allows weights, instruments and repeated rows.
    is_ordinary: ClassVar[bool] = False
    has_fixed_effects: ClassVar[bool] = False
    has_random_effects: ClassVar[bool] = False
    combines_rows: ClassVar[bool] = False  # and so has fewer residuals than the data have rows
    keeps_periods: ClassVar[bool] = True  # each residual belongs to one period
    needs_order_of_periods: ClassVar[bool] = False

    def __new__(cls, index: Any = None, model: str = "", *args: Any, **kwargs: Any) -> Transform:
        return super().__new__(MODELS.get(model, cls))

    def __reduce__(self) -> tuple[Any, ...]:
        return made_by(Transform, self.index, self.model, self.effect, self.theta, self.weights)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Open a result of 0.2.0 or earlier, which stored every model as this class."""
        vars(self).update(state)
        object.__setattr__(self, "__class__", MODELS[self.model])

    def __call__(self, values: FloatArray) -> FloatArray:
        """Transform a vector, or each column of a matrix."""
        raise NotImplementedError

    def of_design(self, design: DesignMatrix) -> FloatArray:
        """The transformed model matrix."""
        return self(design.values)

    def weighted(self, weights: FloatArray | None) -> Transform:
        """The transformation for rows with these positive weights."""
        return self

    @property
    def groups(self) -> Groups:
        """The rows that share a one-way effect."""
        return self.index.groups(self.effect)

    @property
    def absorbed(self) -> tuple[Groups, ...]:
        """Each grouping whose fixed effects are removed."""
        return ()

    @property
    def rows(self) -> IntArray:
        """The row of each residual, if the model `keeps_periods`."""
        return np.arange(len(self.index))

    def effect_count(self) -> int:
        """The degrees of freedom that fixed effects take."""
        return 0

    def differences_from_r(self) -> list[str]:
        """A sentence for each way in which R's transformation of these rows is another."""
        return []

    def as_in_r(self, columns: FloatArray, has_intercept: bool) -> tuple[FloatArray, int]:
        """R's transformed columns, and its `effect_count`."""
        return self(columns), 0


class Pooling(Transform):
    """The rows as they are."""

    title, is_ordinary = "Pooling Model", True

    def __call__(self, values: FloatArray) -> FloatArray:
        return values.copy()


class Between(Transform):
    """The mean of each group."""

    title, effects = "{} Between Model", EFFECTS[:2]
    combines_rows, keeps_periods = True, False

    def __call__(self, values: FloatArray) -> FloatArray:
        return self.groups.means(values)


class Random(Transform):
    """Each row less the share `theta` of its group's mean."""

    title, effects, has_random_effects = "{} Random Effect Model", EFFECTS[:2], True

    def __call__(self, values: FloatArray) -> FloatArray:
        groups, theta = self.groups, np.asarray(self.theta)
        return np.asarray(values - np.transpose(groups.means(values).T * theta)[groups.codes])


class FirstDifference(Transform):
    """Each row less the individual's row of the period before."""

    title, effects = "{} First-Difference Model", EFFECTS[:1]
    combines_rows = needs_order_of_periods = True

    def __call__(self, values: FloatArray) -> FloatArray:
        later, earlier = self.adjacent_rows
        return values[later] - values[earlier]

    def of_design(self, design: DesignMatrix) -> FloatArray:
        x = self(design.values)
        x[:, np.equal(design.assign, 0)] = 1  # the intercept stays, as a trend
        return x

    @functools.cached_property
    def adjacent_rows(self) -> tuple[IntArray, IntArray]:
        """The rows that have a first difference, and the rows one period before them."""
        before = self.index.rows_before(1, self.index.steps())
        if not len(later := np.flatnonzero(before >= 0)):
            rule = "have an individual in two adjacent periods"
            fix = "Drop from data the periods that are not to count."
            raise bad_value('With model="fd", data', rule, self.index.period.levels, fix)
        return later, before[later]

    @property
    def rows(self) -> IntArray:
        return self.adjacent_rows[0]

    def differences_from_r(self) -> list[str]:
        later, earlier = self.adjacent_rows
        if len(later) == len(self.index) - len(self.groups) and (later - earlier == 1).all():
            return []
        return [
            f"Only adjacent periods are differenced, which leaves {len(later)} rows. R "
            "differences in the order of the labels, and across gaps."
        ]

    def as_in_r(self, columns: FloatArray, has_intercept: bool) -> tuple[FloatArray, int]:
        table = np.diff(columns, axis=0)[np.diff(self.index.individual.codes) == 0]
        if has_intercept:
            table[:, 0] = 1
        return table, 0


class Within(Transform):
    """The residuals from dummies for the individuals, for the periods or for both."""

    title = "{} Within Model"
    is_ordinary = has_fixed_effects = True

    def __call__(self, values: FloatArray) -> FloatArray:
        if self.effect != "twoways":
            return self.groups.demean(values, self.weights)
        individuals, periods = self.absorbed
        if self.weights is None and self.index.is_balanced():
            few, many = sorted([periods, individuals], key=len)
            demeaned = many.demean(values)
            return np.asarray(demeaned - few.means(values)[few.codes] + values.mean(axis=0))
        of_individuals, of_periods = self.two_way_effects(values)
        return values - of_individuals[individuals.codes] - of_periods[periods.codes]

    def weighted(self, weights: FloatArray | None) -> Transform:
        if weights is not None:
            groups = self.groups
            usual = (
                groups.means(weights)[groups.codes] if self.effect != "twoways" else weights.mean()
            )
            weights = None if np.allclose(weights, usual, rtol=1e-12, atol=0) else weights
        return replace(self, weights=weights)

    @property
    def absorbed(self) -> tuple[Groups, ...]:
        return (self.groups, self.index.periods) if self.effect == "twoways" else (self.groups,)

    def effect_count(self) -> int:
        # In each cohort, one constant can move from the periods' effects to the individuals'.
        redundant = self.index.cohort_count if self.effect == "twoways" else 0
        return sum(map(len, self.absorbed)) - redundant

    def differences_from_r(self) -> list[str]:
        reasons = []
        if self.weights is not None:
            reasons.append(
                "The fixed effects are fitted with the weights, as in lm with dummies; R removes "
                "unweighted means."
            )
        if self.effect == "twoways" and self.index.cohort_count > 1:
            reasons.append(
                f"The panel falls into {self.index.cohort_count} sets of individuals with no "
                "period in common, and R charges too many degrees of freedom for their effects."
            )
        return reasons

    def as_in_r(self, columns: FloatArray, has_intercept: bool) -> tuple[FloatArray, int]:
        count = sum(map(len, self.absorbed)) - (self.effect == "twoways")
        return self.weighted(None)(columns), count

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


MODELS: dict[str, type[Transform]] = {
    "within": Within,
    "random": Random,
    "between": Between,
    "pooling": Pooling,
    "fd": FirstDifference,
}
