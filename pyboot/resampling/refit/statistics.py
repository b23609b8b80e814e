"""The statistics that `Boot` hands to `boot`. Each refits the model and applies the user's f."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from pyboot import stored
from pyboot.core.errors import PybootValueError, PybootWarning, bad_value, unwarned, warn
from pyboot.core.generics import coef
from pyboot.core.named_array import NamedArray
from pyboot.core.types import FloatArray, IntArray
from pyboot.models.refittable import Refittable, Stack
from pyboot.resampling.groups import Clusters
from pyboot.resampling.refit.shortcut import LinearShortcut, shortcut_for
from pyboot.resampling.replicates import Layout, read_value
from pyboot.resampling.result import UndefinedError
from pyboot.resampling.schemes.base import count_rows
from pyboot.rng.state import STREAM
from pyboot.stored.refit import statistic_fields

_TIE = 1e-12  # of a coefficient's size and range


class NotConverged(PybootWarning):
    """Carries the count of failed refits out of workers. `Boot` reports the total."""


class Figures:
    """The user's f, with the labels and values that it has on the original fit."""

    def __init__(self, f: Callable[[Any], Any], model: Refittable, labels: Any) -> None:
        values, names = _value_of(f, model.fit, model.at_infinity(model.fit))
        self.f, self.layout = f, Layout.of(values, names)
        if labels is None:
            labels = names or [f"V{k + 1}" for k in range(len(values))]
        elif np.size(np.asarray(labels, dtype=object)) != len(values):
            raise bad_value("labels", f"have one entry for each of {len(values)} values", labels)
        self.original = NamedArray(values, labels)


def _value_of(f: Callable[[Any], Any], fit: Any, at_infinity: Any) -> tuple[FloatArray, Any]:
    """The values of f and their names, with any infinite coefficients as such."""
    if at_infinity is fit or f is coef:
        return read_value(f(at_infinity))
    before, values = STREAM.copy(), np.array(np.nan)
    with contextlib.suppress(ValueError, ArithmeticError), np.errstate(all="ignore"):
        values, names = read_value(f(at_infinity))
        if not np.isnan(values).any():
            return values, names
    # f refused Inf, or met Inf - Inf or Inf / Inf. The figures at which the fit stopped show its
    # limit. If f draws, it gets the same numbers again, so that later draws stay R's.
    STREAM.restore(before)
    stopped, names = read_value(f(fit))
    return np.where(np.isnan(values), stopped, values), names


class ModelStatistic:
    """The base of these statistics. It turns one refit into one replicate."""

    def __init__(self, model: Refittable, figures: Figures) -> None:
        self.model, self.figures, self.rank = model, figures, _rank(model.fit)

    def __setstate__(self, fields: dict[str, Any]) -> None:
        vars(self).update(statistic_fields(fields))

    def _replicate(self, refit: Callable[[Any], Any], resample: Any) -> FloatArray:
        """A refit that fails or, as in car, has another rank gives a missing replicate."""
        layout = self.figures.layout
        try:
            fit = refit(resample)
        except PybootValueError as error:
            if self.model.is_one_sample:  # it has no columns to lose, so its search failed
                warn("A refit did not converge.", NotConverged)
            warn(f"A resample could not be fitted, and its replicate is missing. {error}")
            return np.full(layout.size, np.nan)
        if not self.model.is_one_sample and _rank(fit) != self.rank:
            warn(
                "A resample cannot estimate every coefficient, as when a factor's level is not "
                "drawn, and its replicate is missing. strata= keeps every level in each resample."
            )
            return np.full(layout.size, np.nan)
        if not getattr(fit, "converged", True):
            warn("A refit did not converge.", NotConverged)
        if self.model.is_one_sample and self.figures.f is coef:  # the same parameters, all finite
            return np.asarray(coef(fit))
        return layout.align(*_value_of(self.figures.f, fit, self.model.at_infinity(fit)))


def _rank(fit: Any) -> int:
    return int(np.count_nonzero(~np.isnan(np.asarray(coef(fit)))))


class Cases(ModelStatistic):
    """Resamples rows, or whole clusters. Its data are `rows`, the positions of the fit's cases."""

    def __init__(
        self, model: Refittable, figures: Figures, rows: IntArray, clusters: Clusters | None
    ) -> None:
        super().__init__(model, figures)
        self.rows, self.clusters = rows, clusters
        self.codes = np.empty(len(rows), dtype=np.int64)  # the unit of each case
        self.codes[rows] = np.arange(len(rows)) if clusters is None else clusters.codes
        self.is_first_of_unit = np.zeros(len(rows), dtype=bool)
        self.is_first_of_unit[rows if clusters is None else rows[clusters.first_rows()]] = True

    def __call__(self, data: IntArray, i: IntArray) -> FloatArray:
        return self._on_rows(data[i])

    def _on_rows(self, rows: IntArray) -> FloatArray:
        if np.array_equal(rows, self.rows):
            return self.figures.original
        if self.clusters is None:
            return self._replicate(self.model.refit, rows)
        return self._replicate(self.model.refit_stack, self._stack(rows))

    def _stack(self, rows: IntArray) -> Stack:
        return Stack(rows, np.cumsum(self.is_first_of_unit[rows]) - 1, self.codes)

    def _rows_of(self, units: IntArray) -> IntArray:
        return self.rows.take(units if self.clusters is None else self.clusters.rows_of(units))


class CaseCoefficients(Cases):
    """`Cases` for f = coef. That draws nothing, so one jackknife serves every coefficient."""

    @functools.cached_property
    def deletion_changes(self) -> FloatArray:
        units = np.arange(self.codes.max() + 1)
        table = self._known_deletions(units)
        with unwarned():  # they would speak of resamples, and BCa reports missing values itself
            for unit in np.flatnonzero(np.isnan(table).any(axis=1)):
                table[unit] = self._on_rows(self._rows_of(np.delete(units, unit)))
        with np.errstate(invalid="ignore"):  # an infinite coefficient
            table -= np.asarray(self.figures.original)
        return table

    def _known_deletions(self, units: IntArray) -> FloatArray:
        return np.full((len(units), self.figures.layout.size), np.nan)


class QuickCaseCoefficients(CaseCoefficients):
    """Solves whole blocks of resamples, by the `shortcut` or the model's `coefficients_on`."""

    @functools.cached_property
    def shortcut(self) -> LinearShortcut | None:
        return shortcut_for(self.model, self.codes)

    def on_block(self, indices: IntArray) -> FloatArray:
        if self.shortcut:
            table = self.shortcut.for_counts(count_rows(indices, self.shortcut.units))
        else:
            table = self._one_by_one(np.sort(indices))
        # BCa counts the replicates below the estimate, so a tie needs the full refit's last bit.
        original = np.asarray(self.figures.original)
        changes = np.abs(table - original)
        is_tied = changes <= _TIE * (np.abs(original) + np.fmax.reduce(changes))
        for replicate in np.flatnonzero((np.isnan(table) | is_tied).any(axis=1)):
            table[replicate] = self._on_rows(self._rows_of(indices[replicate]))
        return table

    def _known_deletions(self, units: IntArray) -> FloatArray:
        if self.shortcut:
            return self.shortcut.without_each()
        return self._one_by_one(np.delete(units, unit) for unit in units)

    def _one_by_one(self, resamples: Iterable[IntArray]) -> FloatArray:
        with unwarned():  # a replicate that lacks a value is refitted, which says why
            stacks = (self._stack(self._rows_of(units)) for units in resamples)
            return np.array([self.model.coefficients_on(stack) for stack in stacks])


def case_statistic(
    model: Refittable, figures: Figures, rows: IntArray, clusters: Clusters | None
) -> Cases:
    """The quickest statistic that gives the replicates of the full refit."""
    if figures.f is not coef:
        return Cases(model, figures, rows, clusters)
    quick = QuickCaseCoefficients(model, figures, rows, clusters)
    is_relabelled = clusters is not None and model.cluster_factors(quick.codes)
    if not is_relabelled and (quick.shortcut or model.has_quick_coefficients):
        return quick
    return CaseCoefficients(model, figures, rows, clusters)


class Residuals(ModelStatistic):
    """Adds resampled residuals to the fitted values."""

    def __init__(self, model: Refittable, figures: Figures) -> None:
        super().__init__(model, figures)
        self.errors = model.modified_residuals()

    def __call__(self, data: IntArray, i: IntArray) -> FloatArray:
        if len(i) != len(self.errors):
            raise UndefinedError(
                "Residuals cannot be left out one at a time, so influence values need R to be at "
                f"least the number of rows, {len(self.errors)}."
            )
        if np.array_equal(i, data):
            return self.figures.original
        response = self.model.fitted + self.errors[i] / self.model.root_weights
        return self._replicate(self.model.refit_response, response)


class QuickResidualCoefficients(Residuals):
    """The coefficients of a linear model, a block of resamples at a time."""

    def __init__(self, model: Refittable, figures: Figures, shortcut: LinearShortcut) -> None:
        super().__init__(model, figures)
        self.shortcut = shortcut

    def on_block(self, indices: IntArray) -> FloatArray:
        table = self.shortcut.for_residuals(self.errors.take(indices))
        table[(indices == np.arange(len(self.errors))).all(axis=1)] = self.figures.original
        return table


def residual_statistic(model: Refittable, figures: Figures) -> Residuals:
    """The quickest statistic that gives the replicates of the full refit."""
    if figures.f is coef and (shortcut := shortcut_for(model, np.arange(model.n))):
        return QuickResidualCoefficients(model, figures, shortcut)
    return Residuals(model, figures)


class Responses(ModelStatistic):
    """Refits a simulated response or, given `i`, the resampled values of one sample."""

    def __call__(self, data: FloatArray, i: IntArray | None = None) -> FloatArray:
        response = data if i is None else data[i]
        observed = self.model.response
        if response[0] == observed[0] and np.array_equal(response, observed):
            return self.figures.original
        return self._replicate(self.model.refit_response, response)

    def simulate(self, data: FloatArray, mle: Any) -> FloatArray:
        return self.model.simulate()


stored.keep_former_names(__name__)
