"""The methods of a panel model: accessors, ``update`` and ``predict``."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pyboot.core.checks import as_choice, as_flag
from pyboot.core.errors import PybootValueError, RDifferenceWarning, bad_value, warn
from pyboot.core.generics import confint, nobs, summary, tidy, vcov
from pyboot.core.labels import labelled_matrix
from pyboot.core.types import FloatArray
from pyboot.formula.design import design_matrix
from pyboot.formula.new_data import new_frame
from pyboot.formula.parser import parse_formula
from pyboot.formula.scope import Table
from pyboot.models.fit import ModelFit
from pyboot.models.generics import deviance, fitted, model_matrix, predict, residuals, update
from pyboot.models.inference.conventions import default_test
from pyboot.models.intervals import wald_intervals, with_limits
from pyboot.models.panel.data import as_panel, is_panel
from pyboot.models.panel.effects import row_effects
from pyboot.models.panel.fit import PanelFit
from pyboot.models.panel.index import PanelIndex
from pyboot.models.panel.instruments import instrument_terms, split_formula
from pyboot.models.panel.lags import Lags
from pyboot.models.panel.transforms import MODELS, Transform

vcov.register(PanelFit, lambda object: object.vcov)
nobs.register(PanelFit, lambda object: len(object.residuals))
deviance.register(PanelFit, lambda object: object.rss)
default_test.register(PanelFit, lambda fit: "Chisq")


@update.register(PanelFit)
def _update(object: PanelFit, /, formula: str | None = None, **changes: Any) -> PanelFit:
    """The instruments stay, unless the new formula has a bar. After it, a dot stands for them."""
    regression, instruments = (None, None) if formula is None else split_formula(formula)
    if instruments is not None:
        if object.args.instruments is not None:
            old = instrument_terms(object.frame.terms, object.args.instruments)
            instruments = parse_formula(instrument_terms(old, instruments).formula).right.text
        object = replace(object, args=object.args._replace(instruments=instruments))
    fit: PanelFit = update.dispatch(ModelFit)(object, regression, **changes)
    if fit.args.instruments is None:
        return fit
    shown = repr(fit.formula)
    text = fit.call.text.replace(fit.call.positional[0], shown, 1)
    return replace(fit, call=replace(fit.call, text=text, positional=(shown,)))


@confint.register(PanelFit)
def _confint(object: PanelFit, /, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
    """The intervals use normal quantiles, as in R."""
    errors = np.sqrt(object.covariance().diagonal())
    return wald_intervals(object.names, object.coefficients, errors, math.inf, parm, level)


@tidy.register(PanelFit)
def _tidy(x: PanelFit, /, conf_int: bool = False, conf_level: float = 0.95) -> pd.DataFrame:
    return with_limits(tidy(summary(x)), x, conf_int, conf_level)


@fitted.register(PanelFit)
def _fitted(object: PanelFit, /, model: Any = None, effect: Any = None) -> FloatArray:
    """The values are on the transformed scale, as in R; `predict` gives that of the response."""
    values = object.linear_part()
    if object.transform.has_fixed_effects:
        values += np.average(object.y - values, weights=object.transform.weights)
    return _transform(object, model, effect)(values)


@residuals.register(PanelFit)
def _residuals(object: PanelFit, /, model: Any = None, effect: Any = None) -> FloatArray:
    if model is None and effect is None:
        return object.residuals.copy()
    return _transform(object, model, effect)(object.y) - _fitted(object, model, effect)


@model_matrix.register(PanelFit)
def _model_matrix(object: PanelFit, /, model: Any = None, effect: Any = None) -> Any:
    transform = _transform(object, model, effect)
    values, names = transform.of_design(object.design), object.design.names
    rows = object.frame.row_labels()[transform.rows]
    if not transform.keeps_periods:
        rows = pd.Index(transform.groups.labels)
    first = int(transform.has_fixed_effects and object.frame.terms.intercept)
    table = labelled_matrix(values[:, first:].copy(), rows, list(names[first:]))
    table.attrs["assign"] = list(object.design.assign[first:])
    return table


def _transform(fit: PanelFit, model: Any, effect: Any) -> Transform:
    """The fit's own transformation, or the one that `model` and `effect` ask for instead."""
    own = fit.transform
    model = own.model if model is None else as_choice("model", model, list(MODELS))
    effect = as_choice("effect", own.effect if effect is None else effect, MODELS[model].effects)
    if (model, effect) == (own.model, own.effect):
        return own
    if MODELS[model].has_random_effects:
        raise bad_value("model", "not be random, unless with the effect of a random fit", model)
    return Transform(own.index, model, effect).weighted(fit.frame.weights)


@predict.register(PanelFit)
def _predict(object: PanelFit, /, newdata: Any = None, na_fill: bool | None = None) -> FloatArray:
    """A within model adds each row's fixed effect if `newdata` is a `pdata_frame`.

    Otherwise, and with `na_fill` also for a new individual, it adds the mean effect.
    """
    na_fill = not is_panel(newdata) if na_fill is None else as_flag("na_fill", na_fill)
    if newdata is None:
        return _for_fitted_rows(object)
    table, panel = newdata, None
    if set(object.panel.names) <= set(Table("newdata", newdata).names()):
        table, panel = as_panel("newdata", newdata, object.panel.names)
    functions = (
        dict.fromkeys(Lags.NAMES, _needs_index) if panel is None else Lags(panel).functions()
    )
    x = design_matrix(new_frame(object.frame, table, functions)).values
    values: FloatArray = x[:, object.estimate.columns] @ object.estimate.coefficients
    if not object.transform.has_fixed_effects:
        return values
    fill = row_effects(object).mean() if na_fill else np.nan
    if panel is None or not is_panel(newdata):
        warn(
            "newdata is not a pdata_frame, so its rows do not get their own fixed effects. "
            "For those, pass pb.pdata_frame(newdata, index=...)."
        )
        return values + float(fill)
    known = dict(zip(_keys(object.index, object.args.effect), row_effects(object), strict=True))
    effects = [known.get(key, fill) for key in _keys(panel, object.args.effect)]
    return values + np.array(effects, dtype=np.float64)


def _for_fitted_rows(fit: PanelFit) -> FloatArray:
    if fit.transform.combines_rows:
        return fit.estimate.y - fit.residuals
    if not fit.transform.has_fixed_effects:
        return fit.linear_part()
    if fit.frame.weights is not None:
        warn("R subtracts weighted residuals from the response, and we do not.", RDifferenceWarning)
    return fit.linear_part() + row_effects(fit)


def _keys(index: PanelIndex, effect: str) -> list[tuple[str, ...]]:
    """What identifies the fixed effect of each row."""
    factors = {"individual": [index.individual], "time": [index.period]}
    chosen = factors.get(effect, [index.individual, index.period])
    return list(zip(*(factor.labels() for factor in chosen), strict=True))


def _needs_index(*args: Any, **kwargs: Any) -> Any:
    raise PybootValueError("To take lags or differences, newdata must have the index columns.")
