"""The model that a specification test is about: a fit, or a formula to fit first."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.call import capture_call
from pyboot.core.coerce import is_frame
from pyboot.core.errors import PybootValueError, bad_type, bad_value
from pyboot.core.types import FloatArray
from pyboot.formula.frame import ModelFrame, model_frame
from pyboot.models.fit import FIT_FUNCTIONS
from pyboot.models.linear.fit import LinearFit, lm
from pyboot.models.panel.fit import PanelFit, plm

_ROUNDING = 1e-13  # residuals this small beside the response are not errors of the model


def regression_to_test(
    function: str, model: Any, data: Any, weights: Any = None
) -> tuple[Any, str]:
    """A least-squares fit with a residual for each row, and its name for the ``data:`` line."""
    if isinstance(model, str):
        model = lm(model, data, weights=weights)
        name = model.frame.terms.formula
    elif weights is not None:
        raise bad_value("weights", "be left out with a fit, which has its own", weights)
    else:
        name = capture_call(function).argument("formula", 0)
    if not (isinstance(model, LinearFit) or (isinstance(model, PanelFit) and model.is_ordinary)):
        rule = "be a formula, a fit from lm, or a within or pooled fit without instruments"
        fix = "For other fits R tests least squares instead; to do that, pass their formula."
        raise bad_type("formula", rule, model, fix)
    frame = model.frame.with_positive_weights()
    return model if frame is model.frame else model.refit(frame), name


def standard_residuals(fit: LinearFit | PanelFit) -> FloatArray:
    """The residuals of the weighted problem, which under the model share one variance."""
    roots = np.sqrt(fit.frame.row_weights())
    residuals = fit.residuals if isinstance(fit, PanelFit) else fit.residuals * roots
    if not np.abs(residuals).max() > _ROUNDING * np.abs(fit.y).max() * roots.max():
        raise PybootValueError("The model fits exactly, which leaves no residuals to test.")
    return residuals


def side_frame(argument: str, formula: Any, data: Any, frame: ModelFrame) -> tuple[ModelFrame, Any]:
    """The variables of a second formula where they are known, and those places in a fit's `frame`.

    They come from `data` or else the fit's, or have a value for each of its rows, as residuals do.
    """
    if not (isinstance(formula, str) and "~" in formula):
        raise bad_type(argument, 'be a formula such as "~ x"', formula)
    labels = frame.source.index
    if data is None:
        data = frame.source.data
    elif is_frame(data) and labels is not None and not data.index.equals(labels):
        labels = labels[frame.rows]
        if not (data.index.is_unique and labels.isin(data.index).all()):
            raise bad_value("data", "have each row of the fit once, under its label", data)
        return _matched(
            model_frame(formula, data.loc[labels], functions=FIT_FUNCTIONS), np.arange(frame.n)
        )
    side = model_frame(formula, data, functions=FIT_FUNCTIONS)
    if side.n_data not in (frame.n_data, frame.n):
        raise bad_value(argument, f"have variables with {frame.n_data} rows", side.n_data)
    return _matched(side, frame.rows if side.n_data == frame.n_data else np.arange(frame.n))


def _matched(side: ModelFrame, rows: Any) -> tuple[ModelFrame, Any]:
    places = np.flatnonzero(np.isin(rows, side.rows))
    if not len(places):
        raise PybootValueError(f"{side.terms.formula!r} is missing on every row of the fit.")
    return side.take(np.searchsorted(side.rows, rows[places])), places


def panel_to_test(x: Any, data: Any, model: str, arguments: dict[str, Any]) -> PanelFit:
    """A fit from `plm` as it is, or this `model` of a formula."""
    if isinstance(x, str):
        unknown = set(arguments) - set(plm.__annotations__) | {"model", "formula"} & set(arguments)
        if unknown:
            raise bad_type("Further arguments", "be for plm, and not model", sorted(unknown))
        return plm(x, data, model=model, **arguments)
    if not isinstance(x, PanelFit):
        raise bad_type("x", "be a fit from plm, or a formula", x)
    if given := [*arguments, *["data"] * (data is not None)]:
        raise PybootValueError(
            f"With a fit, leave out {', '.join(given)}: only a formula needs it."
        )
    return x


def refuse_instruments(function: str, fit: PanelFit) -> None:
    """The theory of most tests is that of least-squares residuals."""
    if fit.args.instruments is not None:
        raise bad_value(f"For {function}(), the model", "have no instruments", fit.formula)
