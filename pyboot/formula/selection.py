"""The rows that a fit uses: those chosen by positions or a mask, less any with missing values."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyboot.core.alignment import resample_indices
from pyboot.core.checks import as_dotted_choice
from pyboot.core.errors import PybootValueError, bad_value, warn
from pyboot.core.types import BoolArray, IntArray
from pyboot.formula.factors import drop_unused
from pyboot.formula.operators import vector
from pyboot.formula.variables import Factor, Matrix, Variable, missing_rows

# From this many rows on, only one resample in ten million draws only rows 0 and 1.
_TOO_MANY_FOR_CHANCE = 10
NA_ACTIONS = ("na.omit", "na.exclude", "na.fail")


def is_mask(choice: Variable) -> bool:
    """Whether rows are chosen by True and False."""
    return isinstance(choice, Factor) and choice.kind == "logical"


def as_positions(name: str, choice: Variable, length: int) -> tuple[IntArray, BoolArray | None]:
    """Positions from 0 among `length` rows, and which of them are unknown, if any.

    As in R, a missing choice gives a row, all of whose values are missing. Its position is its
    own under a mask, and otherwise -1.
    """
    if isinstance(choice, Factor) and is_mask(choice):
        if len(choice) != length:
            raise bad_value(name, f"have {length} entries if it is a mask", len(choice))
        positions = np.flatnonzero(choice.codes)
        unknown = choice.codes[positions] < 0
        return positions, unknown if unknown.any() else None
    if len(choice) == length > 2 and not isinstance(choice, Factor):
        _refuse_numeric_mask(name, choice if isinstance(choice, np.ndarray) else choice.values)
    if isinstance(choice, np.ndarray) and choice.dtype.kind == "i":
        return _within(name, choice, length), None
    numbers = vector(name, choice)
    unknown = np.isnan(numbers)
    if (fractional := numbers[~unknown & (numbers != np.floor(numbers))]).size:
        raise bad_value(name, "hold whole numbers, or True and False", fractional[0])
    positions = np.full(len(numbers), -1)
    positions[~unknown] = _within(name, numbers[~unknown], length)
    return positions, unknown if unknown.any() else None


def _within(name: str, positions: NDArray[Any], length: int) -> IntArray:
    if positions.size and positions.min() < 0:
        fix = "R's x[-k] drops an element: in Python that is np.delete(x, k - 1)."
        raise bad_value(name, "hold no negative positions", positions.min(), fix)
    if positions.size and positions.max() >= length:
        fix = "Positions count from 0: subtract 1 from R's, or draw them with sample(range(n))."
        raise bad_value(name, f"hold positions below {length}", positions.max(), fix)
    return positions.astype(np.int64, copy=False)


def _refuse_numeric_mask(name: str, values: NDArray[Any]) -> None:
    """Refuse a 0 or a 1 for each row, unless a running bootstrap drew those positions."""
    if values.item(0) > 1 or values.item(-1) > 1:  # settles it at once for most resamples
        return
    if not ((values == 0) | (values == 1) | np.isnan(values)).all():
        return
    message = (
        f"{name} has a 0 or a 1 for each row. Numbers are positions, so that repeats the first "
        "two rows. To keep the rows marked 1, compare it: x == 1."
    )
    if len(values) < _TOO_MANY_FOR_CHANCE:
        if any(np.array_equal(values, i) for i in resample_indices()):
            return
        message += " If you drew these positions, take the rows in Python: data.iloc[i] or x[i]."
    raise PybootValueError(message)


def as_na_action(na_action: Any) -> str:
    """Check ``na_action=``."""
    if type(na_action) is str and na_action in NA_ACTIONS:
        return na_action
    return as_dotted_choice("na_action", na_action, NA_ACTIONS)


def missing_by_label(columns: Iterable[tuple[str, Variable | None]]) -> dict[str, BoolArray]:
    """The missing rows of each column that has any."""
    return {label: missing_rows(x) for label, x in columns if x is not None and _has_missing(x)}


def _has_missing(variable: Variable) -> bool:
    if type(variable) is np.ndarray:
        # A dot product is the quickest pass over a vector.
        return variable.dtype.kind == "f" and math.isnan(variable.dot(variable))
    if isinstance(variable, Matrix):
        return _has_missing(variable.values.ravel("K"))
    return bool(missing_rows(variable).any())


def rows_to_omit(masks: Mapping[str, BoolArray], n: int, na_action: str) -> BoolArray:
    """The rows, of `n`, that are missing under any mask. Some row must remain."""
    if n == 0:
        raise PybootValueError("There are no rows to use in data and subset.")
    if na_action == "na.fail":
        raise PybootValueError(f"{', '.join(masks)} must have no missing values under na.fail.")
    missing: BoolArray = np.logical_or.reduce(list(masks.values()))
    if missing.all():
        causes = " or ".join([label for label, mask in masks.items() if mask.all()] or masks)
        raise PybootValueError(f"There are no rows to use: each has a missing value in {causes}.")
    return missing


def without_unused_levels(variables: dict[str, Variable], keep: bool) -> dict[str, Variable]:
    """Drop the levels that do not occur; with `keep`, only those of text, which has no others.

    A logical variable always keeps its two.
    """
    kinds = ("text",) if keep else ("text", "factor", "ordered", "date")
    result = dict(variables)
    for label, x in variables.items():
        if isinstance(x, Factor) and x.kind in kinds:
            result[label] = used = drop_unused(x)
            if x.contrasts is not None and used is not x:
                warn(f"The contrasts of {label} are dropped, as some of its levels do not occur.")
    return result
