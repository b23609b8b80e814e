"""All that `Boot`, `vcovBS` and `cv_glm` know of a model: its cases, and how to fit them again.

A new kind of model registers methods for `coef` and `vcov`, and a subclass of `Refittable` with
``@refittable.register(ItsClass)``. Only `refit` is required.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from pyboot.core.coerce import as_vector
from pyboot.core.errors import PybootValueError, bad_type, bad_value
from pyboot.core.generics import coef, generic
from pyboot.core.types import BoolArray, FloatArray, IntArray
from pyboot.models.least_squares import least_squares


class Stack(NamedTuple):
    """Drawn clusters, one below the other."""

    rows: IntArray
    copies: IntArray  # for each of `rows`, the number of its draw, from 0
    codes: IntArray  # for each of the original cases, the number of its cluster

    def told_apart(self, groups: IntArray) -> IntArray:
        """The group of each of `rows`. Groups that lie within clusters are new in each copy."""
        if not is_nested(groups, self.codes):
            return groups[self.rows]
        pairs = self.copies * (groups.max() + 1) + groups[self.rows]
        return np.unique(pairs, return_inverse=True)[1]


def is_nested(inner: IntArray, outer: IntArray) -> bool:
    """Does each group of `inner` lie within one group of `outer`?"""
    home = np.zeros(inner.max() + 1, dtype=np.int64)
    home[inner] = outer
    return bool(np.array_equal(home[inner], outer))


def standing_in(x: FloatArray, kept: BoolArray, lost: BoolArray) -> BoolArray:
    """Which `kept` columns are needed to express the `lost` ones.

    Their coefficients have changed meaning, as when a resample lacks the baseline of a factor.
    """
    lengths, altered = np.linalg.norm(x, axis=0), np.zeros(len(kept), dtype=bool)
    shares = least_squares(x[:, kept], x[:, lost], tol=0).coefficients * lengths[kept, None]
    altered[kept] = (np.abs(shares) > 1e-6 * lengths[lost]).any(axis=1)
    return altered


def starting_values(start: Any, estimates: FloatArray) -> FloatArray:
    """A copy of the coefficients that ``start=`` gives; True stands for the `estimates`."""
    values = np.nan_to_num(estimates) if start is True else as_vector("start", start)
    if len(values) != len(estimates) or not np.isfinite(values).all():
        raise bad_value("start", f"be True, or {len(estimates)} finite numbers", start)
    return np.array(values)


class Regression(NamedTuple):
    """The least-squares problem that gives a model's coefficients, with `x` and `y` weighted."""

    x: FloatArray
    y: FloatArray
    residuals: FloatArray | None  # unweighted; None if they cannot be resampled on their own
    tol: float = 1e-7  # the model's threshold for an aliased column


class Refittable:
    """A fit and its `n` cases. The methods take *rows*: positions among the cases, from 0.

    Of `n_data` rows in the user's data, labelled by any pandas `index`, the fit `used` these.
    """

    # The methods of `Boot`, its default first; "weights"; and "cross-validation".
    supports: tuple[str, ...] = ("case",)
    # A fit of one sample has only a response, so `Boot` resamples that, not the rows.
    is_one_sample = False
    # Is `coefficients_on` so much quicker than a refit that `Boot` should use it too?
    has_quick_coefficients = False

    response: FloatArray  # for "parametric" and "cross-validation"
    fitted: FloatArray  # for "residual" and "cross-validation"

    def __init__(
        self, fit: Any, n_data: int, used: IntArray | None = None, index: Any = None
    ) -> None:
        self.fit, self.n_data, self.index = fit, n_data, index
        self.used = np.arange(n_data) if used is None else used
        self.n = len(self.used)
        self.data_order = np.arange(self.n)  # undoes any sorting of the cases by the model
        self.root_weights = np.ones(self.n)

    def refit(self, rows: IntArray) -> Any:
        """The fit on these rows, with any flag `converged`. If none, raise `PybootValueError`."""
        raise NotImplementedError

    def refit_response(self, response: FloatArray) -> Any:
        """For "residual" and "parametric": the fit of the same cases with a new response."""
        raise NotImplementedError

    def modified_residuals(self) -> FloatArray:
        """For "residual": the errors to draw, centred and scaled to a case of weight 1."""
        raise NotImplementedError

    def simulate(self) -> FloatArray:
        """For "parametric": a response drawn from the fitted model."""
        raise NotImplementedError

    def refit_weighted(self, factors: FloatArray) -> Any:
        """For "weights": the fit with each case's weight multiplied by a factor."""
        raise NotImplementedError

    def predictions(self, training: Any, positions: IntArray, newdata: Any) -> FloatArray:
        """For "cross-validation": fit to `training`, these positions of the data, and predict."""
        raise NotImplementedError

    # The rest have defaults that suit most models.

    def adjusted_for_leverage(self, pearson: FloatArray, leverages: FloatArray) -> FloatArray:
        """The `modified_residuals` of a regression. Davison and Hinkley (1997), algorithm 6.1."""
        room = 1 - leverages
        if (room <= 0).any():
            raise PybootValueError(
                f"The row at position {self.used[room.argmin()]} has leverage 1, so its residual "
                'says nothing about the errors. Drop it, or use method="case".'
            )
        modified = pearson / np.sqrt(room)
        return np.asarray(modified - modified.mean())

    def data(self) -> Any:
        """The table in which ``cluster=`` and ``strata=`` may name a column."""
        return None

    def refit_stack(self, stack: Stack) -> Any:
        """The fit on drawn clusters. A model with an effect for each must tell the copies apart."""
        return self.refit(stack.rows)

    def coefficients_on(self, stack: Stack) -> FloatArray:
        """For `vcovBS`: a value for each original coefficient, NaN if it is not estimated."""
        found, original = coef(self.at_infinity(self.refit_stack(stack))), coef(self.fit)
        if len(found) != len(original):
            raise PybootValueError("It cannot estimate every coefficient.")
        return np.array(found)

    def weighted_coefficients(self, factors: FloatArray) -> FloatArray:
        """For `vcovBS`: the coefficients of `refit_weighted`."""
        return coef(self.at_infinity(self.refit_weighted(factors)))

    def regression(self) -> Regression | None:
        """Any least-squares problem of the model, which gives replicates without refits."""
        return None

    def keeps_regression(self, codes: IntArray) -> bool:
        """Whether the rows of `regression` stay valid when these clusters are drawn or weighted."""
        return True

    def cluster_factors(self, codes: IntArray) -> list[str]:
        """The predictors whose levels are these clusters, and which `refit_stack` relabels."""
        return []

    def starting_at(self, start: Any) -> Refittable:
        """The model whose refits start from these coefficients, or for True from the fit's."""
        raise bad_value("start", "be False for a model other than glm", start)

    def without_idle_cases(self) -> Refittable:
        """The model without cases that have no part in the fit, such as those of weight 0."""
        return self

    def at_infinity(self, fit: Any) -> Any:
        """A refit with its infinite estimates as -Inf or Inf; the same object if it has none."""
        return fit

    def check_clusters(self, codes: IntArray, is_in_r: bool) -> None:
        """Warn or raise if these clusters may not be repeated. `is_in_r` if R has this call."""

    def for_any_statistic(self) -> Refittable:
        """The model whose refits also reproduce the fit's covariance, which a statistic may use."""
        return self

    def warn_of_r(self, function: str) -> None:
        """Say so if R's ``Boot`` or ``vcovBS``, as named, refits this model wrongly."""


@generic
def refittable(fit: Any, /) -> Refittable | None:
    """The cases of a fit; None if it is no model that can be fitted again."""
    return None


def as_refittable(name: str, fit: Any, start: Any = False) -> Refittable:
    """The cases to resample, from the arguments that give a model and its refits' start."""
    model = refittable(fit)
    if model is None:
        raise bad_type(name, "be a fitted model, as from lm, glm, rlm, plm or statsmodels", fit)
    if start is not False and start is not None:
        model = model.starting_at(start)
    return model.without_idle_cases()
