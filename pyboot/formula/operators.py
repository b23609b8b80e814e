"""R's arithmetic, comparisons and logic on variables, with its rules for missing values."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyboot.core.checks import as_number
from pyboot.core.errors import PybootValueError, bad_value
from pyboot.core.types import BoolArray, FloatArray
from pyboot.formula.collation import collation_key
from pyboot.formula.factors import as_factor, is_labelled, labelled_like
from pyboot.formula.text_columns import lookalikes, warn_of_lookalikes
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

MAX_RANGE = 10**7

_ARITHMETIC: dict[str, np.ufunc] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "^": np.power,
    "%%": np.mod,
    "%/%": np.floor_divide,
}
_COMPARISONS: dict[str, np.ufunc] = {
    "<": np.less,
    "<=": np.less_equal,
    ">": np.greater,
    ">=": np.greater_equal,
    "==": np.equal,
    "!=": np.not_equal,
}

Operand = tuple[str, Variable]


def as_operand(x: Any) -> Operand:
    """A function's argument as a variable, under the label that errors give it."""
    return "x", as_variable("x", x)


def apply_operator(operator: str, left: Operand, right: Operand) -> Variable:
    """Apply a binary operator to two variables, each with the label that errors give it."""
    if operator in _ARITHMETIC:
        return elementwise(_ARITHMETIC[operator], left, right)
    if operator == ":":
        return _sequence(*(as_number(x[0], as_numbers(*x)) for x in (left, right)))
    if operator == "%in%":
        return logical(_is_among(left, right))
    left, right = recycled(left, right)
    if operator in _COMPARISONS:
        a, b = _comparable(operator, left, right)
        return logical(_COMPARISONS[operator](a, b), np.isnan(a) | np.isnan(b))
    a, b = truth_values(*left), truth_values(*right)
    # One known operand can settle the result: FALSE & NA is FALSE, and TRUE | NA is TRUE.
    settling = operator == "|"
    is_settled = (a == settling) | (b == settling)
    return logical(is_settled == settling, ~is_settled & np.isnan(a + b))


def apply_prefix(operator: str, operand: Operand) -> Variable:
    """Apply ``-``, ``+`` or ``!``."""
    if operator == "!":
        truth = truth_values(*operand)
        return logical(truth == 0, np.isnan(truth))
    return elementwise(np.negative if operator == "-" else np.positive, operand)


def elementwise(function: Callable[..., Any], *operands: Operand) -> Variable:
    """Apply a numerical function; a vector goes down each column of a matrix, as in R."""
    operands = recycled(*operands)
    values = [as_numbers(*operand) for operand in operands]
    matrices = [variable for _, variable in operands if isinstance(variable, Matrix)]
    if not matrices:
        return np.asarray(function(*values))
    if len({matrix.values.shape for matrix in matrices}) > 1:
        raise bad_value("Matrices", "have equal shapes", [m.values.shape for m in matrices])
    columns = [value if value.ndim == 2 else value[:, None] for value in values]
    return Matrix(function(*columns), matrices[0].names)


def recycled(*operands: Operand) -> tuple[Operand, ...]:
    """Repeat single values to the common length. Other unequal lengths are an error."""
    if len(operands) == 1:
        return operands
    lengths = {len(variable): label for label, variable in operands if len(variable) != 1}
    if len(lengths) > 1:
        raise unequal_lengths(lengths)
    first = np.zeros(next(iter(lengths), 1), dtype=np.int64)
    return tuple((label, take_rows(x, first) if len(x) == 1 else x) for label, x in operands)


def unequal_lengths(labels: dict[int, str]) -> PybootValueError:
    """The error for variables whose lengths differ, given a label for each length."""
    found = " and ".join(f"{label} has {length}" for length, label in labels.items())
    return PybootValueError(f"Variables must have the same number of rows, but {found}.")


def vector(label: str, variable: Variable) -> FloatArray:
    """The numbers of a vector, or of a matrix of one column."""
    values = as_numbers(label, variable)
    if values.ndim == 2 and values.shape[1] != 1:
        raise bad_value(label, "be a vector", values)
    return values.reshape(-1)


def truth_values(label: str, variable: Variable) -> FloatArray:
    """0, 1 or NaN for each row."""
    return np.abs(np.sign(vector(label, variable)))


def _is_among(left: Operand, right: Operand) -> BoolArray:
    """R's ``%in%``: numbers by value and anything else by label. Missing matches missing."""
    if not (is_labelled(left[1]) or is_labelled(right[1])):
        values, wanted = _exact_numbers(*left), _exact_numbers(*right)
        return np.asarray(np.isin(values, wanted) | (np.isnan(values) & np.isnan(wanted).any()))
    a, b = _as_labels(left, right)
    sought = set(b.labels())
    return np.array([level in sought for level in (*a.levels, None)])[a.codes]


def _exact_numbers(label: str, variable: Variable) -> NDArray[Any]:
    """Integers stay as they are, since long identifiers would merge as doubles."""
    return variable if isinstance(variable, np.ndarray) else as_numbers(label, variable).ravel("F")


def _as_labels(left: Operand, right: Operand) -> tuple[Factor, Factor]:
    """Two factors to match by label. Warns if one spelling of a label matches and another not."""
    a, b = as_factor(left[1]), labelled_like(right[1], left[1])
    for label, own, other in ((left[0], a, b), (right[0], b, a)):
        groups = (g for g in lookalikes(own.levels) if len({x in other.levels for x in g}) > 1)
        warn_of_lookalikes(label, groups)
    return a, b


def _comparable(operator: str, left: Operand, right: Operand) -> tuple[FloatArray, FloatArray]:
    """Numbers that compare as the operands do: text by its place in the sort order."""
    labelled = [x for _, x in (left, right) if isinstance(x, Factor) and x.kind != "logical"]
    if not labelled:
        return vector(*left), vector(*right)
    a, b = _as_labels(left, right)
    order = sorted({*a.levels, *b.levels}, key=collation_key)
    if operator not in ("==", "!="):
        if any(x.kind == "factor" for x in labelled):
            raise PybootValueError(f"{operator} has no meaning for a factor without an order.")
        if not isinstance(left[1], Factor) or not isinstance(right[1], Factor):
            raise PybootValueError(f"{left[0]} {operator} {right[0]} compares text with numbers.")
        known = next((list(x.levels) for x in labelled if x.kind == "ordered"), order)
        if unknown := set(order) - set(known):
            raise bad_value("An ordered factor", "be compared with its levels", min(unknown))
        order = known
    ranks = [np.where(missing_rows(x), np.nan, x.with_levels(order).codes) for x in (a, b)]
    return ranks[0], ranks[1]


def _sequence(start: float, stop: float) -> FloatArray:
    if abs(stop - start) >= MAX_RANGE:
        raise bad_value("A range", f"have at most {MAX_RANGE:,} elements", f"{start:g}:{stop:g}")
    steps = np.arange(int(abs(stop - start) + 1e-10) + 1, dtype=np.float64)
    return start + steps if stop >= start else start - steps
