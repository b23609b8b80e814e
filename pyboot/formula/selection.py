"""Rows chosen by positions or by a mask."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyboot.core.alignment import resample_indices
from pyboot.core.errors import PybootValueError, bad_value
from pyboot.core.types import BoolArray, IntArray
from pyboot.formula.operators import vector
from pyboot.formula.variables import Factor, Variable

# From this many rows on, only one resample in ten million draws only rows 0 and 1.
_TOO_MANY_FOR_CHANCE = 10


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
