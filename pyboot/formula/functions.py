"""The fixed list of R's functions that a formula may call.

Each takes variables, or Python scalars where the formula has a single value, under R's argument
names with underscores for dots.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyboot import descriptive
from pyboot.core.checks import as_flag
from pyboot.core.errors import bad_value
from pyboot.core.types import FloatArray
from pyboot.descriptive.sorting_kernel import average_ranks, ranks_among
from pyboot.formula import factors
from pyboot.formula.collation import collation_key
from pyboot.formula.maths import MATHS
from pyboot.formula.operators import as_operand, recycled, truth_values, vector
from pyboot.formula.polynomials import poly
from pyboot.formula.splines import SplineBasis, bs, ns
from pyboot.formula.variables import (
    Factor,
    Matrix,
    Variable,
    as_numbers,
    as_variable,
    logical,
    missing_rows,
    take_rows,
)

_DESCRIPTIVE = ("mean", "median", "sd", "var", "sum")
SUMMARIES = (*_DESCRIPTIVE, "min", "max", "length", "quantile")


@dataclass(frozen=True)
class Learned:
    """A value that depends on all rows, with the arguments that repeat it on new data.

    Without `arguments`, the value itself is what new data must use, as with a mean.
    """

    value: Variable
    arguments: dict[str, Any] | None = None


def _summary(function: Callable[..., Any]) -> Callable[..., Learned]:
    def summarise(x: Any, *, na_rm: Any = False) -> Learned:
        values = vector(*as_operand(x))
        if as_flag("na.rm", na_rm):
            values = values[~np.isnan(values)]
        return Learned(np.array([function(values) if len(values) else np.nan], dtype=np.float64))

    return summarise


def _quantile(x: Any, probs: Any = (0, 0.25, 0.5, 0.75, 1), na_rm: Any = False) -> Learned:
    values = descriptive.quantile(vector(*as_operand(x)), vector(*as_operand(probs)), na_rm=na_rm)
    return Learned(np.array(values, ndmin=1))


def _rank(x: Any, *, among: Any = None) -> Learned:
    """Ties share their mean rank, and missing values come last.

    New data is ranked `among` the fitted values: one that is not there falls between two ranks.
    """
    values = vector(*as_operand(x))
    missing = np.isnan(values)
    if among is None:
        ranks, among = average_ranks(values), values[~missing]
    else:
        among = np.sort(vector(*as_operand(among)))
        ranks = ranks_among(among, values)
    ranks[missing] = len(among) + 1 + np.arange(missing.sum())
    return Learned(ranks, {"among": among})


def _ifelse(test: Any, yes: Any, no: Any) -> Variable:
    condition, *choices = (x for _, x in recycled(*map(as_operand, (test, yes, no))))
    truth = truth_values("test", condition)
    kinds = {x.kind if isinstance(x, Factor) else "numbers" for x in choices}
    if kinds <= {"logical", "numbers"}:
        picked = np.where(truth == 1, vector("yes", choices[0]), vector("no", choices[1]))
        picked[np.isnan(truth)] = np.nan
        return logical(picked == 1, np.isnan(picked)) if kinds == {"logical"} else picked
    if kinds & {"factor", "ordered"}:
        raise bad_value("yes and no", "not be factors", kinds, "Use as.character().")
    labels = np.where(truth == 1, *(factors.as_factor(x).labels() for x in choices))
    return as_variable("ifelse", np.where(np.isnan(truth), np.array(None), labels))


def _as_numeric(x: Any) -> FloatArray:
    variable = as_variable("x", x)
    if isinstance(variable, Factor) and variable.kind in ("factor", "ordered"):
        return np.where(variable.codes < 0, np.nan, variable.codes + 1)
    if isinstance(variable, Factor) and variable.kind == "text":
        try:
            numbers = [math.nan if text == "NA" else float(text) for text in variable.levels]
        except ValueError:
            return as_numbers("x", variable)
        return np.array([*numbers, math.nan])[variable.codes]
    return vector("x", variable)


def _as_integer(x: Any) -> Variable:
    whole = np.trunc(_as_numeric(x))
    return whole.astype(np.int64) if (np.abs(whole) < 2**31).all() else whole


def _as_character(x: Any) -> Factor:
    factor = factors.as_factor(as_variable("x", x))
    return Factor(factor.codes, factor.levels, "text").with_levels(
        sorted(factor.levels, key=collation_key)
    )


def _as_logical(x: Any) -> Factor:
    truth = truth_values(*as_operand(x))
    return logical(truth == 1, np.isnan(truth))


def _combine(first: Any, *others: Any) -> Variable:
    parts = [as_variable("x", part) for part in (first, *others)]
    if any(map(factors.is_labelled, parts)):
        return as_variable("x", np.concatenate([factors.as_factor(x).labels() for x in parts]))
    values = np.concatenate([as_numbers("x", part).ravel(order="F") for part in parts])
    return _as_logical(values) if all(isinstance(part, Factor) for part in parts) else values


def cbind(names: list[str], parts: list[Any]) -> Matrix:
    """Join vectors and matrices side by side; `names` has "" for a part that has none."""
    if not parts:
        raise bad_value("cbind", "have an argument", parts)
    labels: list[str] = []
    blocks = []
    operands = [
        (name or "x", as_variable(name or "x", x)) for name, x in zip(names, parts, strict=True)
    ]
    for name, (label, variable) in zip(names, recycled(*operands), strict=True):
        if isinstance(variable, Matrix):
            labels += variable.names or [""] * variable.values.shape[1]
        else:
            labels.append(name)
        is_factor = isinstance(variable, Factor) and variable.kind in ("factor", "ordered")
        blocks.append(_as_numeric(variable) if is_factor else as_numbers(label, variable))
    return Matrix(np.column_stack(blocks), tuple(labels) if any(labels) else None)


def _poly(
    x: Any,
    *others: Any,
    degree: Any = None,
    raw: Any = False,
    coefs: Any = None,
    simple: Any = False,
) -> Learned:
    as_flag("simple", simple)  # it only strips attributes in R
    numbers = [
        value if type(value) is float else as_numbers(*as_operand(value)) for value in (x, *others)
    ]
    basis: Any = poly(*numbers, degree=degree, coefs=coefs, raw=raw)
    return Learned(Matrix(np.asarray(basis), basis.names), {"coefs": basis.coefs})


def _spline(make: Callable[..., SplineBasis]) -> Callable[..., Learned]:
    @functools.wraps(make)
    def term(x: Any, *args: Any, **kwargs: Any) -> Learned:
        basis = make(vector(*as_operand(x)), *args, **kwargs)
        names = tuple(str(k + 1) for k in range(basis.shape[1]))
        kept = {"df": None, "knots": basis.knots, "Boundary_knots": basis.Boundary_knots}
        return Learned(Matrix(np.asarray(basis), names), kept)

    return term


def _scale(x: Any, center: Any = True, scale: Any = True) -> Learned:
    variable = as_variable("x", x)
    values = as_numbers("x", variable)
    values = values[:, None] if values.ndim == 1 else values
    present = (~np.isnan(values)).sum(axis=0)
    center = _one_per_column("center", center, np.nansum(values, axis=0) / present, 0)
    centred = values - center
    spread = np.sqrt(np.nansum(centred**2, axis=0) / np.maximum(present - 1, 1))
    scale = _one_per_column("scale", scale, spread, 1)
    names = variable.names if isinstance(variable, Matrix) else None
    return Learned(Matrix(centred / scale, names), {"center": center, "scale": scale})


def _one_per_column(name: str, given: Any, if_true: FloatArray, if_false: float) -> FloatArray:
    if isinstance(given, bool):
        return if_true if given else np.full(len(if_true), float(if_false))
    values = vector(name, as_variable(name, given))
    if len(values) != len(if_true):
        raise bad_value(name, "have one value for each column", values)
    return values


@functools.wraps(factors.cut)
def _cut(x: Any, breaks: Any, *args: Any, **kwargs: Any) -> Learned:
    points = factors.cut_points(x, breaks)
    return Learned(factors.cut(x, points, *args, **kwargs), {"breaks": points})


def _with_fixed_levels(function: Callable[..., Factor]) -> Callable[..., Any]:
    """``labels=`` names the levels in their order, so new data must use the levels of the fit."""

    @functools.wraps(function)
    def make(x: Any, levels: Any = None, labels: Any = None, *args: Any, **kwargs: Any) -> Any:
        if levels is not None or labels is None:
            return function(x, levels, labels, *args, **kwargs)
        variable = as_variable("x", x)
        _, first_rows = np.unique(factors.as_factor(variable).codes, return_index=True)
        is_missing = missing_rows(variable)[first_rows]
        levels = take_rows(variable, first_rows[np.argsort(is_missing, kind="stable")])
        return Learned(function(x, None, labels, *args, **kwargs), {"levels": levels})

    return make


FUNCTIONS: dict[str, Callable[..., Any]] = {
    **MATHS,
    **{name: _summary(getattr(descriptive, name)) for name in _DESCRIPTIVE},
    "min": _summary(np.min),
    "max": _summary(np.max),
    "length": lambda x: Learned(np.array([float(len(as_variable("x", x)))])),
    "quantile": _quantile,
    "rank": _rank,
    "cumsum": lambda x: np.cumsum(vector(*as_operand(x))),
    "ifelse": _ifelse,
    "is.na": lambda x: logical(missing_rows(as_variable("x", x))),
    "I": lambda x: x,
    "offset": lambda object: vector(*as_operand(object)),
    "c": _combine,
    "cbind": cbind,
    "poly": _poly,
    "bs": _spline(bs),
    "ns": _spline(ns),
    "scale": _scale,
    "cut": _cut,
    "factor": _with_fixed_levels(factors.factor),
    "ordered": _with_fixed_levels(factors.ordered),
    "relevel": factors.relevel,
    "interaction": factors.interaction,
    "droplevels": lambda x: factors.as_factor(as_variable("x", x)),
    "as.factor": factors.keep_or_make_factor,
    "as.ordered": lambda x: factors.ordered(x),
    "as.numeric": _as_numeric,
    "as.double": _as_numeric,
    "as.integer": _as_integer,
    "as.character": _as_character,
    "as.logical": _as_logical,
}
