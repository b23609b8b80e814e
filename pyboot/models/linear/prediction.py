"""``predict`` for fits that are linear in their model matrix."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyboot.core.alignment import require_same_order
from pyboot.core.checks import as_choice, as_dotted_choice, as_flag, as_level, as_number
from pyboot.core.coerce import as_vector
from pyboot.core.errors import PybootValueError, bad_value, warn
from pyboot.core.generics import tidy
from pyboot.core.labels import labelled_matrix
from pyboot.core.lazy import pd
from pyboot.core.matching import match_arguments_as_r
from pyboot.core.printing import format_list, format_matrix, format_vector
from pyboot.core.result import Result
from pyboot.core.types import BoolArray, FloatArray
from pyboot.distributions import qt
from pyboot.formula.design import design_matrix
from pyboot.formula.frame import ModelFrame
from pyboot.formula.new_data import new_frame
from pyboot.models.fit import FIT_FUNCTIONS, ModelFit
from pyboot.models.generics import predict
from pyboot.models.intervals import chosen_positions
from pyboot.models.least_squares import QR
from pyboot.models.linear.fit import LinearFit

_NA_ACTIONS = ("na.pass", "na.omit", "na.exclude", "na.fail")
_DEFICIENT_RANK = ("warnif", "simple", "non-estim", "NA", "NAwarn")


class Prediction(Result):
    """Predictions with their standard errors; `lwr` and `upr` are the limits of terms."""

    fit: Any
    se_fit: Any
    df: float
    residual_scale: float
    lwr: Any = None
    upr: Any = None
    row_names: tuple[str, ...]

    def __str__(self) -> str:
        parts = {"fit": self.fit, "se.fit": self.se_fit, "lwr": self.lwr, "upr": self.upr}
        entries = {name: self._format(x) for name, x in parts.items() if x is not None}
        return format_list({**entries, "df": self.df, "residual.scale": self.residual_scale})

    def _format(self, values: Any) -> str:
        if values.ndim == 1:
            return format_vector(values, self.row_names)
        return format_matrix(values.to_numpy(), self.row_names, list(values.columns))


@tidy.register(Prediction)
def _tidy(x: Prediction, /) -> pd.DataFrame:
    if x.se_fit.ndim == 2:
        parts = {"fit": x.fit, "se.fit": x.se_fit, "lwr": x.lwr, "upr": x.upr}
        columns = {name: np.ravel(part) for name, part in parts.items() if part is not None}
        return pd.DataFrame({"term": np.tile(x.fit.columns, len(x.fit)), **columns})
    table = (
        pd.DataFrame({"fit": x.fit})
        if x.fit.ndim == 1
        else pd.DataFrame(x.fit).reset_index(drop=True)
    )
    return table.assign(**{"se.fit": x.se_fit})


@dataclass(frozen=True)
class LinearPredictor:
    """What predicting needs: estimates whose covariance is `scale` squared times that of `qr`."""

    fit: ModelFit
    coefficients: FloatArray
    qr: QR
    scale: float
    df: float

    def values(self, x: FloatArray) -> FloatArray:
        """The linear predictor of each row, without an offset."""
        if self.qr.rank == self.qr.columns:
            return x @ self.coefficients
        return x[:, self.qr.kept] @ self.coefficients[self.qr.kept]

    def errors(self, x: FloatArray) -> FloatArray:
        """The standard errors of `values`."""
        solved = self.qr.solve_triangle(x[:, self.qr.kept].T, transposed=True)
        return np.asarray(self.scale * np.sqrt(np.square(solved).sum(axis=0)))

    def is_not_estimable(self, x: FloatArray, tol: float) -> BoolArray:
        """Which rows lie outside the span of the fitted rows.

        Their predictions depend on which of the dependent columns was dropped.
        """
        fitted, weights, aliased = self.fit.x, self.fit.frame.weights, self.qr.pivot[self.qr.rank :]
        if weights is not None:
            fitted = (fitted * np.sqrt(weights)[:, None])[weights > 0]
        null = np.zeros((x.shape[1], len(aliased)))
        null[self.qr.kept] = self.qr.solve_triangle(
            self.qr.rotate(fitted[:, aliased])[: self.qr.rank]
        )
        null[aliased] = -np.eye(len(aliased))
        outside = np.linalg.norm(x @ np.linalg.qr(null).Q, axis=1)
        return np.asarray(outside > tol * np.linalg.norm(x, axis=1))


@predict.register(LinearFit)
def _predict(object: LinearFit, /, *args: Any, **kwargs: Any) -> Any:
    estimates = object.solution.coefficients
    model = LinearPredictor(object, estimates, object.qr, object.sigma, object.df_residual)
    return predict_linear(model, *args, **kwargs)


@np.errstate(all="ignore")
def predict_linear(
    model: LinearPredictor,
    /,
    newdata: Any = None,
    se_fit: bool = False,
    scale: float | None = None,
    df: float = math.inf,
    interval: str = "none",
    level: float = 0.95,
    type: str = "response",
    terms: Any = None,
    na_action: str = "na.pass",
    pred_var: Any = None,
    weights: Any = None,
    rankdeficient: str = "warnif",
    tol: float = 1e-6,
) -> Any:
    """R's ``predict.lm``; see `predict` for the arguments."""
    interval = as_choice("interval", interval, ("none", "confidence", "prediction"))
    by_terms = as_choice("type", type, ("response", "terms")) == "terms"
    level, se_fit = as_level("level", level), as_flag("se_fit", se_fit)
    if terms is not None and not by_terms:
        raise bad_value("terms", 'be left out unless type="terms"', terms)
    if interval != "prediction" and (pred_var is not None or weights is not None):
        raise PybootValueError('pred_var and weights apply only to interval="prediction".')
    model = _with_scale(model, scale, df)
    frame, x = rows_to_predict(model, newdata, na_action, rankdeficient, tol)
    if by_terms:
        labels, values, errors = _by_terms(model, x, terms)
    else:
        values = model.values(x) + (0 if frame.offset is None else frame.offset)
        errors = model.errors(x) if se_fit or interval != "none" else values
    limits = []
    if interval != "none":
        future = (
            _future_variance(model, frame, pred_var, weights) if interval == "prediction" else 0
        )
        quantile = qt((1 - level) / 2, model.df, lower_tail=False) if model.df else math.nan
        half = quantile * np.sqrt(np.square(errors).T + future).T
        limits = [values - half, values + half]
    if by_terms:
        fit, errors, *limits = (_table(frame, part, labels) for part in (values, errors, *limits))
        fit.attrs["constant"] = float(model.values(_centre(model.fit))[0])
    else:
        fit = frame.pad(values)
        if limits:
            fit = _table(frame, np.column_stack([values, *limits]), ["fit", "lwr", "upr"])
        errors, limits = frame.pad(errors), []
    if not se_fit and not limits:
        return fit
    return Prediction(
        fit=fit,
        se_fit=errors,
        df=model.df,
        residual_scale=model.scale,
        row_names=tuple(frame.row_names(padded=True)),
        **dict(zip(("lwr", "upr"), limits, strict=False)),
    )


match_arguments_as_r(predict_linear, "predict")  # the methods pass their arguments on to it


def rows_to_predict(
    model: LinearPredictor, newdata: Any, na_action: str, rankdeficient: str, tol: float
) -> tuple[ModelFrame, FloatArray]:
    """The frame and model matrix of the rows to predict; a row that cannot be is all NaN."""
    na_action = as_dotted_choice("na_action", na_action, _NA_ACTIONS)
    policy = as_choice("rankdeficient", rankdeficient, _DEFICIENT_RANK)
    tol = as_number("tol", tol)
    if newdata is None:
        return model.fit.frame, model.fit.x
    frame = new_frame(model.fit.frame, newdata, FIT_FUNCTIONS)
    x = design_matrix(frame).values
    if na_action != "na.pass":
        missing = np.isnan(x).any(axis=1) | np.isnan(0 if frame.offset is None else frame.offset)
        if na_action == "na.fail" and missing.any():
            raise bad_value("newdata", "have no missing values under na.fail", newdata)
        frame, x = frame.take(np.flatnonzero(~missing), keep_levels=True), x[~missing]
    if model.qr.rank < x.shape[1]:
        doubtful = np.full(len(x), True) if policy == "simple" else model.is_not_estimable(x, tol)
        if doubtful.any() and policy not in ("non-estim", "NA"):
            warn(
                f"The fit has aliased coefficients, on which {doubtful.sum()} of these predictions "
                'may depend. rankdeficient="NA" gives NaN for those that do.'
            )
        if policy in ("NA", "NAwarn"):
            x = np.where(doubtful[:, None], np.nan, x)
    return frame, x


def _with_scale(model: LinearPredictor, scale: Any, df: Any) -> LinearPredictor:
    df = as_number("df", df, finite=False)
    if scale is None:
        if df != math.inf:
            raise bad_value("df", "come with scale, whose degrees of freedom it is", df)
        return model
    if not (as_number("scale", scale) > 0 and df > 0):
        raise bad_value("scale and df", "be positive", (scale, df))
    return LinearPredictor(model.fit, model.coefficients, model.qr, as_number("scale", scale), df)


def _centre(fit: ModelFit) -> FloatArray:
    """The row about which terms are measured: the means if there is an intercept."""
    return np.asarray(fit.x.mean(axis=0, keepdims=True) * fit.frame.terms.intercept)


def _by_terms(model: LinearPredictor, x: FloatArray, terms: Any) -> tuple[list[str], Any, Any]:
    labels, assign = model.fit.frame.terms.labels, np.array(model.fit.design.assign)
    chosen, centred = chosen_positions(labels, terms, "terms"), x - _centre(model.fit)
    values, errors = np.empty((2, len(x), len(chosen)))
    for column, term in enumerate(chosen):
        own = np.where(assign == term + 1, centred, 0)
        values[:, column], errors[:, column] = model.values(own), model.errors(own)
    return [labels[term] for term in chosen], values, errors


def _future_variance(model: LinearPredictor, frame: ModelFrame, pred_var: Any, weights: Any) -> Any:
    """The variance of a new response about its mean."""
    if pred_var is not None and weights is not None:
        raise PybootValueError("Give pred_var or weights, not both.")
    if not frame.is_new_data:
        warn("Prediction intervals on the fitted rows refer to future responses.")
    if pred_var is None and weights is None:
        if frame.is_new_data and model.fit.frame.weights is not None:
            warn("The fit is weighted, but these intervals assume a weight of 1. Pass weights=.")
        return np.square(model.scale) / (1 if frame.weights is None else frame.weights)
    name, given = ("weights", weights) if pred_var is None else ("pred_var", pred_var)
    if isinstance(given, str):
        given = frame.evaluate(given.lstrip("~ "))
    if (index := frame.source.index) is not None:
        require_same_order(
            name, given, index[frame.rows], "newdata" if frame.is_new_data else "data"
        )
    values = as_vector(name, given)
    if len(values) not in (1, frame.n) or (values < 0).any():
        raise bad_value(name, f"be 1 or {frame.n} numbers, none negative", given)
    return np.square(model.scale) / values if pred_var is None else values


def _table(frame: ModelFrame, values: FloatArray, columns: list[str]) -> Any:
    return labelled_matrix(np.array(frame.pad(values)), frame.padded_labels(), columns)
