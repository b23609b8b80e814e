"""The user's data: our own copy of it, and a disposable copy for each call of their functions.

R passes arguments by value, so a statistic may assign into its data and the next call never knows.
"""

from __future__ import annotations

import copy
import numbers
import operator
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from pyboot.core.coerce import as_floats, is_pandas, is_polars
from pyboot.core.errors import PybootValueError, bad_type, bad_value
from pyboot.core.types import IntArray

_SEVERAL_SAMPLES = (
    "To resample several samples, join them and give each row's sample in strata=, as in "
    "boot(np.concatenate([x, y]), statistic, R, strata=[1] * len(x) + [2] * len(y)). "
    "To draw the items whole, join them and use cluster= likewise. If they are the rows of one "
    "table, pass np.array(data) or a DataFrame."
)


def has_cells(value: Any) -> bool:
    return isinstance(value, np.ndarray) or is_pandas(value) or is_polars(value)


def row_labels_of(data: Any) -> Any:
    """The index that pandas data have before we give them a fresh one, if it is another."""
    if not is_pandas(data):
        return None
    import pandas as pd

    return None if data.index.equals(pd.RangeIndex(len(data))) else data.index


def own_rows(name: str, data: Any) -> Any:
    """A private copy of data whose rows will be resampled; anything without rows is refused."""
    if isinstance(data, Mapping):
        fix = f"If its values are columns, pass pd.DataFrame({name}). {_SEVERAL_SAMPLES}"
        raise bad_type(name, "be a vector, an array or a data frame", data, fix)
    if isinstance(data, list | tuple) and _holds_samples(data):
        raise PybootValueError(f"{name} is a list of {len(data)} samples. {_SEVERAL_SAMPLES}")
    owned = own(name, data)
    if not getattr(owned, "shape", ()):
        raise bad_type(name, "be a vector, an array or a data frame", data)
    if owned.shape[0] < 2:
        raise bad_value(name, "have at least two rows to resample", data)
    return owned


def _holds_samples(items: list[Any] | tuple[Any, ...]) -> bool:
    """Whether a list looks like samples side by side, and not like the rows of one table."""
    lengths = {len(item) if _is_sequence(item) else None for item in items}
    if lengths <= {None}:
        return False
    are_tables = hasattr(items[0], "columns")
    return are_tables or len(lengths) > 1 or len(items) < max(3, len(items[0]))


def _is_sequence(value: Any) -> bool:
    return isinstance(value, list | tuple | range) or bool(getattr(value, "shape", ()))


def own(name: str, data: Any) -> Any:
    """A copy that shares nothing with `data`: a list as an array, pandas with a fresh index."""
    if isinstance(data, np.ndarray):
        return data.copy()
    if is_pandas(data):
        return _with_fresh_index(data)
    if isinstance(data, range):
        return as_floats(name, data).astype(np.int64)
    if isinstance(data, list | tuple):
        return _as_array(name, data)
    return snapshot(data)


def _with_fresh_index(data: Any) -> Any:
    fresh = data.reset_index(drop=True).copy()
    if data.ndim == 2 and data.index.nlevels == 2:
        from pyboot.models.panel.data import remember_index

        remember_index(fresh, data.index)
    return fresh


def _as_array(name: str, items: list[Any] | tuple[Any, ...]) -> Any:
    if any(map(_is_sequence, items)) and (_holds_samples(items) or is_pandas(items[0])):
        return snapshot(items)
    try:
        array = np.array(items)
    except ValueError:
        raise bad_value(name, "have rows of equal length", items) from None
    if array.dtype.kind not in "OU":
        return array
    cells = np.array(items, dtype=object)
    if all(isinstance(cell, str) for cell in cells.flat):
        return array
    if all(_is_number_or_missing(cell) for cell in cells.flat):
        return as_floats(name, cells)
    return cells  # NumPy would turn the numbers among text into text


def _is_number_or_missing(cell: Any) -> bool:
    return cell is None or isinstance(cell, numbers.Real) or type(cell).__name__ == "NAType"


def snapshot(value: Any, row_labels: Any = None) -> Any:
    """A copy of arrays and tables, and of the plain containers that hold them.

    Whatever has the data's `row_labels` gets a fresh index as they do, or the two would not align.
    """
    if row_labels is not None and is_pandas(value) and value.index.equals(row_labels):
        return value.reset_index(drop=True).copy()
    if isinstance(value, np.ndarray) or is_pandas(value):
        return value.copy()
    if is_polars(value):
        return value.clone()
    if type(value) in (list, tuple):
        return type(value)(snapshot(item, row_labels) for item in value)
    if type(value) is dict:
        return {key: snapshot(item, row_labels) for key, item in value.items()}
    if hasattr(value, "shape") and hasattr(value, "copy"):
        return copy.deepcopy(value)
    return value


def copier(owned: Any) -> Callable[[Any], Any]:
    """The cheapest way to copy data like ours so that assignments cannot reach the original."""
    if type(owned) is np.ndarray:
        return np.ndarray.copy
    if is_pandas(owned):
        return operator.methodcaller("copy", False)  # pandas copies on write
    return snapshot


def take_rows(data: Any, rows: IntArray) -> Any:
    """The given rows, in the type of `data`."""
    if is_pandas(data):
        return data.take(rows).reset_index(drop=True)
    return data[rows]
