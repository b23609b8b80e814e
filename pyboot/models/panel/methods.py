"""The accessors of a panel model."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from pyboot.core.checks import as_choice
from pyboot.core.errors import bad_value
from pyboot.core.generics import confint, nobs, summary, tidy, vcov
from pyboot.core.labels import labelled_matrix
from pyboot.core.types import FloatArray
from pyboot.formula.parser import parse_formula
from pyboot.models.fit import ModelFit
from pyboot.models.generics import deviance, fitted, model_matrix, residuals, update
from pyboot.models.inference.conventions import default_test
from pyboot.models.intervals import wald_intervals, with_limits
from pyboot.models.panel.estimation import transformed_design
from pyboot.models.panel.fit import PanelFit
from pyboot.models.panel.instruments import instrument_terms, split_formula
from pyboot.models.panel.transforms import EFFECTS, MODELS, Transform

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


@vcov.register(PanelFit)
def _vcov(object: PanelFit, /) -> pd.DataFrame:
    return object.vcov


@nobs.register(PanelFit)
def _nobs(object: PanelFit, /) -> int:
    return len(object.residuals)


@deviance.register(PanelFit)
def _deviance(object: PanelFit, /) -> float:
    return object.rss


@confint.register(PanelFit)
def _confint(object: PanelFit, /, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
    """With normal quantiles, as in R."""
    errors = np.sqrt(object.covariance().diagonal())
    return wald_intervals(object.names, object.coefficients, errors, math.inf, parm, level)


@tidy.register(PanelFit)
def _tidy(x: PanelFit, /, conf_int: bool = False, conf_level: float = 0.95) -> pd.DataFrame:
    return with_limits(tidy(summary(x)), x, conf_int, conf_level)


@fitted.register(PanelFit)
def _fitted(object: PanelFit, /, model: Any = None, effect: Any = None) -> FloatArray:
    """On the scale of the transformed data, as in R; `predict` gives the scale of the response."""
    values = object.linear_part()
    if object.args.model == "within":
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
    values, names = transformed_design(object.design, transform), object.design.names
    rows = object.frame.row_labels()
    if transform.model == "between":
        rows = pd.Index(object.index.groups(transform.effect).labels)
    elif transform.model == "fd":
        rows = rows[transform.adjacent_rows[0]]
    first = int(transform.model == "within" and object.frame.terms.intercept)
    table = labelled_matrix(values[:, first:].copy(), rows, list(names[first:]))
    table.attrs["assign"] = list(object.design.assign[first:])
    return table


def _transform(fit: PanelFit, model: Any, effect: Any) -> Transform:
    """The fit's own transformation, or the one that `model` and `effect` ask for instead."""
    own = fit.transform
    model = own.model if model is None else as_choice("model", model, MODELS)
    effects = EFFECTS if model in ("within", "pooling") else EFFECTS[: 1 + (model != "fd")]
    effect = as_choice("effect", own.effect if effect is None else effect, effects)
    if (model, effect) == (own.model, own.effect):
        return own
    if model == "random":
        raise bad_value("model", "not be random, unless with the effect of a random fit", model)
    return Transform(own.index, model, effect).weighted(fit.frame.weights)
