"""The statistics that `Boot` hands to `boot`. Each refits the model and applies the user's f."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot.core.errors import PybootValueError, bad_value, unwarned, warn
from pyboot.core.generics import coef
from pyboot.core.named_array import NamedArray
from pyboot.core.types import FloatArray, IntArray
from pyboot.models.generics import fitted, hatvalues, residuals
from pyboot.resampling.groups import Clusters
from pyboot.resampling.refit.infinite import at_infinity
from pyboot.resampling.refit.refitter import Refitter
from pyboot.resampling.refit.shortcut import LinearShortcut, Shortcut
from pyboot.resampling.result.selection import UndefinedError
from pyboot.resampling.schemes.base import count_rows
from pyboot.resampling.statistic.layout import Layout, read_value

NOT_CONVERGED = "A fit to a resample did not converge."
_TIE = 1e-12  # of a coefficient's size and range


class Figures:
    """The user's f, with its values in the order and under the labels of the original fit's."""

    def __init__(self, f: Callable[[Any], Any], fit: Any, labels: Any) -> None:
        values, names = _value_of(f, fit)
        self.f, self.layout = f, Layout.of(values, names)
        numbered = [f"V{k + 1}" for k in range(len(values))]
        if labels is None:
            labels = names or numbered
        elif np.size(np.asarray(labels, dtype=object)) != len(values):
            raise bad_value("labels", f"have one entry for each of {len(values)} values", labels)
        self.original = NamedArray(values, labels)

    def of(self, fit: Any) -> FloatArray:
        if not getattr(fit, "converged", True):
            warn(NOT_CONVERGED)
        return self.layout.align(*_value_of(self.f, fit))

    def missing(self) -> FloatArray:
        return np.full(self.layout.size, np.nan)


def _value_of(f: Callable[[Any], Any], fit: Any) -> tuple[FloatArray, Any]:
    """The values of f and their names, with any infinite coefficients as such."""
    limit = at_infinity(fit)
    if limit is fit or f is coef:
        return read_value(f(limit))
    try:
        with np.errstate(all="ignore"):
            values, names = read_value(f(limit))
    except (ValueError, ArithmeticError):  # f refuses an infinite number
        return read_value(f(fit))
    if np.isnan(values).any():
        # Inf - Inf or Inf / Inf: the figures on the way there show what it tends to.
        values = np.where(np.isnan(values), read_value(f(fit))[0], values)
    return values, names


class ModelStatistic:
    """What the statistics of formula models share."""

    def __init__(self, refitter: Refitter, figures: Figures) -> None:
        self.refitter, self.figures = refitter, figures
        self.rank = _rank(refitter.fit)

    def _of_refit(self, refit: Callable[[], Any]) -> FloatArray:
        """As in car, a refit of another rank gives a missing replicate: it is another model."""
        try:
            fit = refit()
        except PybootValueError as error:
            warn(f"A resample could not be fitted, and its replicate is missing. {error}")
            return self.figures.missing()
        if _rank(fit) != self.rank:
            warn(
                "A resample cannot estimate every coefficient, as when a factor's level is not "
                "drawn, and its replicate is missing. strata= keeps every level in each resample."
            )
            return self.figures.missing()
        return self.figures.of(fit)


def _rank(fit: Any) -> int:
    return int(np.count_nonzero(~np.isnan(np.asarray(fit.coefficients))))


class Cases(ModelStatistic):
    """Resamples rows, or whole clusters. Its data are `rows`, the positions of the fit's rows."""

    def __init__(
        self, refitter: Refitter, figures: Figures, rows: IntArray, clusters: Clusters | None
    ) -> None:
        super().__init__(refitter, figures)
        self.rows, self.clusters = rows, clusters
        self.codes = unit_codes(rows, clusters)
        self.is_first_of_unit = np.zeros(len(rows), dtype=bool)
        self.is_first_of_unit[rows[np.unique(self.codes[rows], return_index=True)[1]]] = True

    def __call__(self, data: IntArray, i: IntArray) -> FloatArray:
        rows = data[i]
        if np.array_equal(rows, self.rows):
            return self.figures.original
        if self.clusters is None:
            return self._of_refit(lambda: self.refitter.on_rows(rows))
        copies = np.cumsum(self.is_first_of_unit[rows]) - 1
        return self._of_refit(lambda: self.refitter.on_clusters(rows, copies, self.codes))

    def on_units(self, drawn: IntArray) -> FloatArray:
        """The replicate for these rows or clusters."""
        if self.clusters is None:
            return self(self.rows, drawn)
        stacked = self.clusters.stack(self.rows, drawn)
        return self(stacked, np.arange(len(stacked)))


def unit_codes(rows: IntArray, clusters: Clusters | None) -> IntArray:
    """The unit of each of the fit's rows, given the clusters of the rows in the order `rows`."""
    codes = np.empty(len(rows), dtype=np.int64)
    codes[rows] = np.arange(len(rows)) if clusters is None else clusters.codes
    return codes


class CaseCoefficients(Cases):
    """`Cases` for f = coef, which draws nothing: one jackknife serves every coefficient."""

    @functools.cached_property
    def deletion_changes(self) -> FloatArray:
        units = np.arange(self.codes.max() + 1)
        table = self._known_deletions(len(units))
        with unwarned():  # warnings speak of resamples; BCa says what a missing value means here
            for unit in np.flatnonzero(np.isnan(table).all(axis=1)):
                table[unit] = self.on_units(np.delete(units, unit))
        with np.errstate(invalid="ignore"):  # an infinite coefficient
            table -= np.asarray(self.figures.original)
        return table

    def _known_deletions(self, units: int) -> FloatArray:
        return np.full((units, self.figures.layout.size), np.nan)


class QuickCaseCoefficients(CaseCoefficients):
    """The coefficients of a linear or within model, a block of resamples at a time."""

    def __init__(self, *arguments: Any, shortcut: Shortcut) -> None:
        super().__init__(*arguments)
        self.shortcut = shortcut

    def on_block(self, indices: IntArray) -> FloatArray:
        table = self.shortcut.for_counts(count_rows(indices, self.shortcut.units))
        # BCa counts the replicates below the estimate, so a tie needs the full refit's last bit.
        original = np.asarray(self.figures.original)
        changes = np.abs(table - original)
        is_tied = changes <= _TIE * (np.abs(original) + np.fmax.reduce(changes))
        for replicate in np.flatnonzero(np.isnan(table[:, 0]) | is_tied.any(axis=1)):
            table[replicate] = self.on_units(indices[replicate])
        return table

    def _known_deletions(self, units: int) -> FloatArray:
        return self.shortcut.without_each()


def case_statistic(
    refitter: Refitter, figures: Figures, rows: IntArray, clusters: Clusters | None
) -> Cases:
    """The quickest statistic that gives the replicates of the full refit."""
    if figures.f is not coef:
        return Cases(refitter, figures, rows, clusters)
    codes = unit_codes(rows, clusters)
    is_relabelled = clusters is not None and refitter.cluster_factors(codes)
    shortcut = None if is_relabelled else refitter.shortcut(codes)
    if shortcut is None:
        return CaseCoefficients(refitter, figures, rows, clusters)
    return QuickCaseCoefficients(refitter, figures, rows, clusters, shortcut=shortcut)


class Residuals(ModelStatistic):
    """Resamples the modified residuals (Davison and Hinkley, 1997, algorithm 6.1)."""

    def __init__(self, refitter: Refitter, figures: Figures) -> None:
        super().__init__(refitter, figures)
        fit, frame = refitter.fit, refitter.frame
        used = ~np.isnan(frame.pad(np.zeros(frame.n)))  # na.exclude pads what the generics give
        room = 1 - hatvalues(fit)[used]
        if (room <= 0).any():
            raise PybootValueError(
                f"The row at position {frame.rows[room.argmin()]} has leverage 1, so its residual "
                'says nothing about the errors. Drop it, or use method="case".'
            )
        modified = residuals(fit, type="pearson")[used] / np.sqrt(room)
        self.errors, self.fitted = modified - modified.mean(), fitted(fit)[used]

    def __call__(self, data: IntArray, i: IntArray) -> FloatArray:
        if len(i) != len(self.errors):
            raise UndefinedError(
                "Residuals cannot be left out one at a time, so influence values need R to be at "
                f"least the number of rows, {len(self.errors)}."
            )
        if np.array_equal(i, data):
            return self.figures.original
        response = self.fitted + self.errors[i] / self.refitter.root_weights
        frame = self.refitter.frame.with_response(response)
        return self._of_refit(lambda: self.refitter.fit.refit(frame))


class QuickResidualCoefficients(Residuals):
    """The coefficients of a linear model, a block of resamples at a time."""

    def __init__(self, refitter: Refitter, figures: Figures, shortcut: LinearShortcut) -> None:
        super().__init__(refitter, figures)
        self.shortcut = shortcut

    def on_block(self, indices: IntArray) -> FloatArray:
        table = self.shortcut.for_residuals(self.errors[indices])
        table[(indices == np.arange(len(self.errors))).all(axis=1)] = self.figures.original
        return table


def residual_statistic(refitter: Refitter, figures: Figures) -> Residuals:
    """The quickest statistic that gives the replicates of the full refit."""
    shortcut = refitter.shortcut(np.arange(refitter.frame.n)) if figures.f is coef else None
    if not isinstance(shortcut, LinearShortcut):
        return Residuals(refitter, figures)
    return QuickResidualCoefficients(refitter, figures, shortcut)


class DistributionStatistic:
    """Refits a distribution to simulated data or, given `i`, to resampled ones."""

    def __init__(self, fit: Any, figures: Figures) -> None:
        self.fit, self.figures = fit, figures

    def __call__(self, data: FloatArray, i: IntArray | None = None) -> FloatArray:
        sample = data if i is None else data[i]
        if np.array_equal(sample, self.fit.data):
            return self.figures.original
        try:
            fit = self.fit.refit(sample)
        except PybootValueError as error:
            warn(NOT_CONVERGED)
            warn(f"A resample could not be fitted, and its replicate is missing. {error}")
            return self.figures.missing()
        return self.figures.of(fit)

    def simulate(self, data: FloatArray, mle: Any) -> FloatArray:
        sample: FloatArray = self.fit.simulate()
        return sample
