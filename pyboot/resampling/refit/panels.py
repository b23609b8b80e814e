"""Refitting a panel model. Two copies of one firm must count as two firms."""

from __future__ import annotations

import dataclasses
import functools

import numpy as np

from pyboot.core.errors import PybootValueError, RDifferenceWarning, warn
from pyboot.core.named_array import with_names
from pyboot.core.types import FloatArray, IntArray
from pyboot.formula.variables import Factor
from pyboot.models.least_squares import least_squares, solve_weighted
from pyboot.models.panel.estimation import vanishes
from pyboot.models.panel.fit import PanelFit
from pyboot.models.panel.index import PanelIndex
from pyboot.models.panel.transforms import Transform
from pyboot.resampling.refit.clusterings import Clustering
from pyboot.resampling.refit.refitter import Refitter, is_nested
from pyboot.resampling.refit.shortcut import LinearShortcut, Shortcut


class PanelRefitter(Refitter):
    """plm sorts its rows by individual and period, so they need not be in the data's order."""

    fit: PanelFit

    @functools.cached_property
    def data_order(self) -> IntArray:
        return np.argsort(self.frame.rows, kind="stable")

    @property
    def is_ordinary_least_squares(self) -> bool:
        return self.fit.args.model in ("within", "pooling")

    @property
    def has_additive_errors(self) -> bool:
        return self.is_ordinary_least_squares and self.frame.weights is None

    @property
    def takes_weights(self) -> bool:
        return self.is_ordinary_least_squares

    def check_units(self, codes: IntArray, as_in_r: bool) -> None:
        index, model = self.fit.index, self.fit.args.model
        keeps_individuals = is_nested(index.individuals.codes, codes)
        keeps_periods = is_nested(index.periods.codes, codes) and model != "fd"
        advice = f"To resample whole individuals, use cluster={index.names[0]!r}."
        if keeps_individuals or keeps_periods:
            if as_in_r and not self.is_ordinary_least_squares:
                message = "Each copy of a cluster counts as a new one; R merges the copies."
                warn(message, RDifferenceWarning)
        elif self.is_ordinary_least_squares:
            warn(
                f"These resamples split individuals and have duplicate couples (id-time). {advice}"
            )
        else:
            raise PybootValueError(
                f'model="{model}" cannot be fitted to resamples that split individuals and repeat '
                f"their rows. {advice}"
            )

    def on_clusters(self, rows: IntArray, copies: IntArray, codes: IntArray) -> PanelFit:
        frame = dataclasses.replace(
            self.stacked_frame(rows, copies, codes),
            rows=np.arange(len(rows)),
            n_data=len(rows),
            source=dataclasses.replace(self.frame.source, index=None),
        )
        return PanelFit.of_frame(
            self.fit.call, frame, self._index(rows, copies, codes), self.fit.args
        )

    def coefficients_on(self, rows: IntArray, copies: IntArray, codes: IntArray) -> FloatArray:
        if self.is_ordinary_least_squares:
            table = self._transformed(rows, copies, codes)
            return least_squares(table[:, :-1], table[:, -1]).coefficients
        found = self.on_clusters(rows, copies, codes).coefficients
        if found.names != self.fit.names:
            raise PybootValueError("It cannot estimate every coefficient.")
        return np.array(found)

    def reweighted(self, factors: FloatArray) -> PanelFit:
        """As in R, random weights apply to the transformed rows and leave the effects as fitted."""
        found = solve_weighted(self.fit.estimate.x, self.fit.estimate.y, factors).coefficients
        return dataclasses.replace(self.fit, coefficients=with_names(found, tuple(self.fit.names)))

    def design_on(self, rows: IntArray, copies: IntArray, codes: IntArray) -> FloatArray:
        return self._transformed(rows, copies, codes)[:, :-1]

    def shortcut(self, codes: IntArray) -> Shortcut | None:
        fit = self.fit
        if not self.is_ordinary_least_squares:
            return None
        groups = fit.index.groups(fit.args.effect).codes
        # While whole groups are drawn, their means stay as they are: transform once for all.
        if fit.args.model == "pooling" or (
            fit.args.effect != "twoways" and is_nested(groups, codes)
        ):
            return LinearShortcut(fit.estimate.x, fit.estimate.y, codes)
        return _Retransforming(self, Clustering(codes))

    def regressors_and_errors(self, errors: FloatArray) -> tuple[FloatArray, FloatArray]:
        return self.fit.estimate.x, errors  # the regressors are orthogonal to the effects

    @functools.cached_property
    def _columns(self) -> FloatArray:
        return np.column_stack([self.fit.x[:, self.fit.estimate.columns], self.fit.y])

    def _transformed(self, rows: IntArray, copies: IntArray, codes: IntArray) -> FloatArray:
        """The regressors and, last, the response of a resample, as least squares sees them."""
        args, columns = self.fit.args, self._columns[rows]
        transform = Transform(self._index(rows, copies, codes), args.model, args.effect)
        weights = self.fit.transform.weights
        table = transform.weighted(None if weights is None else weights[rows])(columns)
        table[:, vanishes(table, columns)] = 0
        weighted: FloatArray = table * self.root_weights[rows, None]
        return weighted

    def _index(self, rows: IntArray, copies: IntArray, codes: IntArray) -> PanelIndex:
        index = self.fit.index
        factors = (
            _relabelled(each, rows, copies, codes) for each in (index.individual, index.period)
        )
        return PanelIndex(index.names, *factors)


def _relabelled(factor: Factor, rows: IntArray, copies: IntArray, codes: IntArray) -> Factor:
    """Number afresh the levels that lie within clusters; those that cross them stay."""
    if not is_nested(factor.codes, codes):
        return Factor(factor.codes[rows], factor.levels, factor.kind)
    pairs, fresh = np.unique(copies * len(factor.levels) + factor.codes[rows], return_inverse=True)
    return Factor(fresh, tuple(map(str, range(1, len(pairs) + 1))))


class _Retransforming:
    """A within model whose means change with the resample. It still skips formula and library."""

    def __init__(self, refitter: PanelRefitter, clustering: Clustering) -> None:
        self.refitter, self.clustering, self.units = refitter, clustering, clustering.count

    def for_counts(self, counts: FloatArray | IntArray) -> FloatArray:
        if counts.dtype.kind == "f":  # weights, unlike copies, leave the means as they are
            estimate = self.refitter.fit.estimate
            return LinearShortcut(estimate.x, estimate.y, self.clustering.codes).for_counts(counts)
        units = np.arange(self.units)
        return np.array([self._on(np.repeat(units, row)) for row in counts])

    def without_each(self) -> FloatArray:
        units = np.arange(self.units)
        return np.array([self._on(np.delete(units, unit)) for unit in units])

    def _on(self, drawn: IntArray) -> FloatArray:
        found = self.refitter.coefficients_on(*self.clustering.stack(drawn), self.clustering.codes)
        return np.full(len(found), np.nan) if np.isnan(found).any() else found
