"""The cases of a panel model. Two copies of one firm must count as two firms."""

from __future__ import annotations

import dataclasses
import functools

import numpy as np

from pyboot.core.errors import PybootValueError, RDifferenceWarning, warn
from pyboot.core.types import FloatArray, IntArray
from pyboot.formula.variables import Factor
from pyboot.models.formula_cases import FormulaCases
from pyboot.models.least_squares import least_squares
from pyboot.models.panel.estimation import vanishes
from pyboot.models.panel.fit import PanelFit
from pyboot.models.panel.index import PanelIndex
from pyboot.models.panel.transforms import Transform
from pyboot.models.refittable import Refittable, Regression, Stack, is_nested, refittable


@refittable.register(PanelFit)
class PanelCases(FormulaCases):
    fit: PanelFit

    def __init__(self, fit: PanelFit) -> None:
        super().__init__(fit)
        self.data_order = np.argsort(self.used, kind="stable")  # plm sorts by individual and period
        self.has_quick_coefficients = fit.is_ordinary
        self.supports = ("case", "weights") if fit.is_ordinary else ("case",)

    def check_clusters(self, codes: IntArray, is_in_r: bool) -> None:
        index, model = self.fit.index, self.fit.transform
        keeps_individuals = is_nested(index.individuals.codes, codes)
        keeps_periods = is_nested(index.periods.codes, codes) and not model.needs_order_of_periods
        advice = f"To resample whole individuals, use cluster={index.names[0]!r}."
        if keeps_individuals or keeps_periods:
            if is_in_r and not model.is_ordinary:
                message = "Each copy of a cluster counts as a new one; R merges the copies."
                warn(message, RDifferenceWarning)
        elif model.is_ordinary:
            warn(
                f"These resamples split individuals and have duplicate couples (id-time). {advice}"
            )
        else:
            raise PybootValueError(
                f'model="{model.model}" cannot be fitted to resamples that split individuals and '
                f"repeat their rows. {advice}"
            )

    def refit_stack(self, stack: Stack) -> PanelFit:
        frame = dataclasses.replace(
            self.stacked_frame(stack),
            rows=np.arange(len(stack.rows)),
            n_data=len(stack.rows),
            source=dataclasses.replace(self.frame.source, index=None),
        )
        return PanelFit.of_frame(self.fit.call, frame, self._index(stack), self.fit.args)

    def weighted_coefficients(self, factors: FloatArray) -> FloatArray:
        return self._solved(self.fit.index, self._columns, self.frame.row_weights() * factors)

    def coefficients_on(self, stack: Stack) -> FloatArray:
        if not self.fit.is_ordinary:
            return Refittable.coefficients_on(self, stack)
        weights = None if self.frame.weights is None else self.frame.weights[stack.rows]
        return self._solved(self._index(stack), self._columns[stack.rows], weights)

    def _solved(
        self, index: PanelIndex, columns: FloatArray, weights: FloatArray | None
    ) -> FloatArray:
        args = self.fit.args
        table = Transform(index, args.model, args.effect).weighted(weights)(columns)
        table[:, vanishes(table, columns)] = 0
        table = table if weights is None else table * np.sqrt(weights)[:, None]
        x, y = table[:, :-1], table[:, -1]
        return self.without_altered(least_squares(x, y).coefficients, x)

    def regression(self) -> Regression | None:
        fit = self.fit
        residuals = fit.residuals if self.frame.weights is None else None
        return Regression(fit.estimate.x, fit.estimate.y, residuals) if fit.is_ordinary else None

    def keeps_regression(self, codes: IntArray) -> bool:
        """A group's mean changes unless the group is drawn, or weighted, as a whole."""
        return all(is_nested(groups.codes, codes) for groups in self.fit.transform.absorbed)

    @functools.cached_property
    def _columns(self) -> FloatArray:
        return np.column_stack([self.fit.x[:, self.fit.estimate.columns], self.fit.y])

    def _index(self, stack: Stack) -> PanelIndex:
        index = self.fit.index
        individual, period = _relabelled(index.individual, stack), _relabelled(index.period, stack)
        return PanelIndex(index.names, individual, period)


def _relabelled(factor: Factor, stack: Stack) -> Factor:
    """The factor on drawn clusters: a level within one cluster is a new level in each copy."""
    codes = stack.told_apart(factor.codes)
    if not is_nested(factor.codes, stack.codes):
        return Factor(codes, factor.levels, factor.kind)
    return Factor(codes, tuple(map(str, range(1, codes.max() + 2))))
