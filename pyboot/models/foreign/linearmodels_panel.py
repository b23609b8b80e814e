"""The generics and the cases for a panel result of linearmodels."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from linearmodels import panel
from linearmodels.panel.results import PanelResults
from linearmodels.panel.utility import AbsorbingEffectError

from pyboot.core.errors import PybootValueError
from pyboot.core.generics import coef, glance, nobs, one_row, vcov
from pyboot.core.likelihood import LogLik, logLik
from pyboot.core.named_array import NamedArray
from pyboot.core.types import FloatArray, IntArray
from pyboot.formula.variables import Factor
from pyboot.models.foreign.cases import (
    ForeignCases,
    Options,
    OrdinaryModel,
    library_at_work,
    still_meaningful,
    unfaithful,
)
from pyboot.models.generics import df_residual
from pyboot.models.inference.conventions import default_df, response_of
from pyboot.models.least_squares import least_squares
from pyboot.models.linear.methods import at_normal_maximum
from pyboot.models.panel.estimation import vanishes
from pyboot.models.panel.index import PanelIndex
from pyboot.models.panel.transforms import Transform
from pyboot.models.refittable import Refittable, Regression, Stack, is_nested, refittable
from pyboot.models.tables import labelled

# For each model, the options of its fit that change the coefficients.
_ESTIMATORS: dict[type, list[Options]] = {
    panel.PooledOLS: [{}],
    panel.PanelOLS: [{}],
    panel.RandomEffects: [{"small_sample": False}, {"small_sample": True}],
    panel.BetweenOLS: [{"reweight": False}, {"reweight": True}],
    panel.FirstDifferenceOLS: [{}],
    panel.FamaMacBeth: [{}],
}


@coef.register(PanelResults)
def _coef(fit: Any, /) -> NamedArray:
    estimates = fit.params
    return NamedArray(estimates.to_numpy(copy=True), list(map(str, estimates.index)))


@vcov.register(PanelResults)
def _vcov(fit: Any, /) -> pd.DataFrame:
    names = list(map(str, fit.params.index))
    return labelled(fit.cov.to_numpy(), names, names)


nobs.register(PanelResults, lambda fit: int(fit.nobs))
df_residual.register(PanelResults, lambda fit: int(fit.df_resid))
default_df.register(PanelResults, lambda fit: float(fit.df_resid) if fit._debiased else math.inf)
response_of.register(PanelResults, lambda fit: fit.model.dependent.values2d)


@logLik.register(PanelResults)
def _log_likelihood(fit: Any, /) -> LogLik:
    """That of `lm`, with dummies for any effects."""
    if type(fit.model) not in (panel.PooledOLS, panel.PanelOLS):
        raise PybootValueError(
            f"logLik needs a PooledOLS or PanelOLS result: {type(fit.model).__name__} does not "
            "maximise a likelihood of the data."
        )
    n = int(fit.nobs)
    value = at_normal_maximum(fit.resid_ss, n, fit.model.weights.values2d)
    return LogLik(value, n - int(fit.df_resid) + 1, n)


@glance.register(PanelResults)
def _glance(x: Any, /) -> pd.DataFrame:
    test = {"statistic": x.f_statistic.stat, "p.value": x.f_statistic.pval}
    counts = {"df.residual": df_residual(x), "nobs": nobs(x)}
    return one_row({"r.squared": x.rsquared} | test | {"deviance": x.resid_ss} | counts)


@refittable.register(PanelResults)
class LinearmodelsCases(ForeignCases):
    """As in `plm`, the cases are sorted by entity and period, and two copies of a firm are two."""

    def __init__(self, fit: Any) -> None:
        model = fit.model
        if type(model) not in _ESTIMATORS:
            raise unfaithful(fit, "it is not one of linearmodels' own", "Use boot.")
        labels, given = model.dependent.index, model._original_index
        if not given.is_unique:
            raise unfaithful(fit, "an entity has several rows in a period", "Use plm.")
        complete = given.get_indexer(labels)  # less missing rows and any singletons
        entities, periods = (pd.factorize(labels.get_level_values(k), sort=True)[0] for k in (0, 1))
        order = np.lexsort((periods, entities))
        super().__init__(fit, len(given), complete[order], given)
        self.data_order = np.argsort(order)
        self.entities, self.periods = entities[order], periods[order]
        self.times = labels.get_level_values(1)[order]
        self.columns = np.column_stack([model.exog.values2d, model.dependent.values2d])[order]
        self.root_weights = np.sqrt(model.weights.values2d[order, 0])
        has_others = getattr(model, "other_effects", False)
        self.others = model._other_effect_cats.values2d[order] if has_others else None
        is_ordinary = type(model) in (panel.PooledOLS, panel.PanelOLS)
        self.supports = ("case", "weights") if is_ordinary else ("case",)
        self.has_quick_coefficients = (
            is_ordinary and not has_others and len(fit.params) == self.columns.shape[1] - 1
        )
        self.choose_options(_ESTIMATORS[type(model)])

    def choose_options(self, candidates: Iterable[Options]) -> None:
        # The estimators have closed forms, and can differ by less than a search's tolerance.
        def gap(options: Options) -> float:
            return float(
                (self.fitted_to(self.as_stack(), options).params - self.fit.params).abs().max()
            )

        listed = list(candidates)
        super().choose_options(sorted(listed, key=gap) if len(listed) > 1 else listed)

    def covariance_options(self) -> Iterable[Options]:
        kinds: list[Options] = [{"cov_type": "unadjusted"}, {"cov_type": "robust"}]
        if type(self.fit.model) is not panel.FamaMacBeth:
            for entity, time in itertools.product([True, False], repeat=2):
                ways = {"cluster_entity": True} if entity else {}
                kinds.append(
                    {"cov_type": "clustered"} | ways | ({"cluster_time": True} if time else {})
                )
        return [kind | {"debiased": self.fit._debiased} for kind in kinds]

    def data(self) -> Any:
        return self.index.to_frame()

    def check_clusters(self, codes: IntArray, is_in_r: bool) -> None:
        is_differenced = type(self.fit.model) is panel.FirstDifferenceOLS
        if is_nested(self.entities, codes) or (
            is_nested(self.periods, codes) and not is_differenced
        ):
            return
        raise unfaithful(
            self.fit,
            "these resamples split entities",
            f"To resample whole entities, use cluster={self.index.names[0]!r}.",
        )

    def fitted_to(self, stack: Stack, options: Options, factors: FloatArray | None = None) -> Any:
        model, rows = self.fit.model, stack.rows
        if type(model) is panel.FirstDifferenceOLS:  # the jackknife would leave gaps
            self.check_clusters(stack.codes, is_in_r=False)
        # Periods keep their dates, which first differences need, unless they are what is drawn.
        are_drawn = stack.codes.any() and is_nested(self.periods, stack.codes)
        times = stack.told_apart(self.periods) if are_drawn else self.times[rows]
        index = pd.MultiIndex.from_arrays(
            [stack.told_apart(self.entities), times], names=self.index.names
        )
        x = pd.DataFrame(self.columns[rows, :-1], index, model.exog.vars)
        y = pd.DataFrame(self.columns[rows, -1:], index, model.dependent.vars)
        weights = self.root_weights[rows] ** 2 * (1 if factors is None else factors)
        arguments: Options = {} if (weights == 1).all() else {"weights": pd.Series(weights, index)}
        if type(model) is panel.PanelOLS:
            arguments |= {
                "entity_effects": model.entity_effects,
                "time_effects": model.time_effects,
                "drop_absorbed": model._drop_absorbed,
            }
        if self.others is not None:
            groups = [stack.told_apart(pd.factorize(each)[0]) for each in self.others.T]
            arguments["other_effects"] = pd.DataFrame(np.transpose(groups), index)
        with library_at_work():
            try:
                refit = type(model)(y, x, **arguments).fit(**options)
            except AbsorbingEffectError as error:
                raise PybootValueError("Its effects absorb a regressor.") from error
        if not refit.params.index.equals(self.fit.params.index):
            raise PybootValueError("It cannot estimate every coefficient.")
        return refit

    def coefficients_on(self, stack: Stack) -> FloatArray:
        if not self.has_quick_coefficients:
            return Refittable.coefficients_on(self, stack)
        return self._solved(stack, self.root_weights[stack.rows] ** 2)

    def weighted_coefficients(self, factors: FloatArray) -> FloatArray:
        if not self.has_quick_coefficients:
            return super().weighted_coefficients(factors)
        return self._solved(self.as_stack(), self.root_weights**2 * factors)

    def _solved(self, stack: Stack, weights: FloatArray) -> FloatArray:
        table = self._transformed(stack, weights)
        found = least_squares(table[:, :-1], table[:, -1]).coefficients
        return np.where(still_meaningful(table[:, :-1], ~np.isnan(found)), found, np.nan)

    def _transformed(self, stack: Stack, weights: FloatArray) -> FloatArray:
        """The weighted columns without the effects. A constant is that of the grand means."""
        table = columns = self.columns[stack.rows]
        if self._effect:
            table = Transform(self._panel(stack), "within", self._effect).weighted(weights)(columns)
            table[:, vanishes(table, columns)] = 0
            if self.fit.model.has_constant:
                table += np.average(columns, axis=0, weights=weights)
        return np.asarray(table * np.sqrt(weights)[:, None])

    def _panel(self, stack: Stack) -> PanelIndex:
        factors = (stack.told_apart(codes) for codes in (self.entities, self.periods))
        return PanelIndex(("entity", "time"), *map(_as_factor, factors))

    @property
    def _effect(self) -> str | None:
        by_entity = getattr(self.fit.model, "entity_effects", False)
        if getattr(self.fit.model, "time_effects", False):
            return "twoways" if by_entity else "time"
        return "individual" if by_entity else None

    def regression(self) -> Regression | None:
        if not self.has_quick_coefficients:
            return None
        table = self._transformed(self.as_stack(), self.root_weights**2)
        x, y = table[:, :-1], table[:, -1]
        is_weighted = np.ptp(self.root_weights) > 0
        return Regression(x, y, None if is_weighted else y - x @ np.asarray(coef(self.fit)))

    def ordinary_model(self) -> OrdinaryModel | None:
        if not self.has_quick_coefficients:
            return None
        panel = self._panel(self.as_stack())
        return OrdinaryModel(self.columns, self.root_weights**2, panel, self._effect)

    def keeps_regression(self, codes: IntArray) -> bool:
        groups = {"individual": self.entities, "time": self.periods}.get(self._effect or "")
        if groups is None or self.fit.model.has_constant:
            return self._effect is None
        return is_nested(groups, codes)


def _as_factor(codes: IntArray) -> Factor:
    return Factor(codes, tuple(map(str, range(codes.max() + 1))))
