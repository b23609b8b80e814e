"""The user's data: our own copy of it, and a disposable copy for each call of their functions.

R passes arguments by value, so a statistic may assign into its data and the next call never knows.
"""

from __future__ import annotations

import copy
import numbers
import operator
import sys
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from pyboot.core.alignment import require_same_order
from pyboot.core.coerce import as_floats, is_categorical, is_instance, is_pandas, is_polars
from pyboot.core.errors import PybootValueError, bad_type, bad_value
from pyboot.core.renumbering import remember_index
from pyboot.core.types import IntArray
from pyboot.resampling.statistic.reach import Reach

_SEVERAL_SAMPLES = (
    "To resample several samples, join them and give each row's sample in strata=, as in "
    "boot(np.concatenate([x, y]), statistic, R, strata=[1] * len(x) + [2] * len(y)). "
    "To draw the items whole, join them and use cluster= likewise. If they are the rows of one "
    "table, pass np.array(data) or a DataFrame."
)
_FEW_CELLS = 2**13  # copying so many costs little beside making a DataFrame at all


def count_rows_of(data: Any) -> int:
    """The number of rows in data that `own_rows` has accepted."""
    return int((next(iter(data.values())) if type(data) is dict else data).shape[0])


def index_of(data: Any) -> Any:
    """The index of pandas data, or of the first pandas column in a dict; else None."""
    parts = data.values() if isinstance(data, Mapping) else [data]
    return next((part.index for part in parts if is_pandas(part)), None)


def row_labels_of(data: Any) -> Any:
    """The index that pandas data have before we give them a fresh one, if it is another."""
    if not is_pandas(data):
        return None
    import pandas as pd

    return None if data.index.equals(pd.RangeIndex(len(data))) else data.index


def own_rows(name: str, data: Any) -> Any:
    """A private copy of data whose rows will be resampled; anything without rows is refused."""
    if isinstance(data, Mapping):
        return _own_columns(name, data)
    if isinstance(data, list | tuple) and (_holds_samples(data) or _is_square(data)):
        raise PybootValueError(f"{name} is a list of {len(data)} samples. {_SEVERAL_SAMPLES}")
    owned = own(name, data)
    if not getattr(owned, "shape", ()):
        raise bad_type(name, "be a vector, an array or a data frame", data)
    if owned.shape[0] < 2:
        raise bad_value(name, "have at least two rows to resample", data)
    return owned


def _own_columns(name: str, data: Mapping[Any, Any]) -> dict[Any, Any]:
    """A dict of arrays with equal rows. A factor stays a Categorical, to keep its levels."""
    columns, index = {}, index_of(data)
    for key, value in data.items():
        column_name = f"{name}[{key!r}]"
        require_same_order(column_name, value, index, "the first column")
        if is_categorical(value):
            value = getattr(value, "array", value)
        elif is_pandas(value) or is_polars(value) or is_instance(value, "pandas", "Index"):
            value = value.to_numpy()
        elif isinstance(value, list | tuple) and len(set(map(np.shape, value))) == 1:
            value = value if np.ndim(value[0]) == 0 else np.array(value)
        columns[key] = own(column_name, value)
        if not getattr(columns[key], "shape", ()):
            fix = "Pass a constant as an extra argument of the statistic."
            raise bad_type(column_name, "be a vector or a matrix", value, fix)
    lengths = {key: column.shape[0] for key, column in columns.items()}
    if len(set(lengths.values())) > 1:
        raise PybootValueError(
            f"The columns of {name} must have one length, got {lengths}. {_SEVERAL_SAMPLES}"
        )
    if not columns or count_rows_of(columns) < 2:
        raise bad_value(name, "have at least two rows to resample", data)
    return columns


def _is_square(items: list[Any] | tuple[Any, ...]) -> bool:
    """Three lists of three could as well be samples as rows."""
    return bool(items) and _is_sequence(items[0]) and len(items[0]) == len(items)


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
    if data.ndim == 2:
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


def copier(owned: Any, function: Any = None) -> Callable[[Any], Any]:
    """The cheapest way to copy data like ours so that no assignment of `function` reaches them."""
    if type(owned) is np.ndarray:
        return np.ndarray.copy
    if is_pandas(owned):
        return operator.methodcaller("copy", not _can_share_cells(owned, function))
    if type(owned) is dict and all(type(column) is np.ndarray for column in owned.values()):
        return _copy_of_columns
    if type(owned) in (list, dict):
        items = owned.values() if type(owned) is dict else owned
        if all(map(np.isscalar, items)):
            return copy.copy
    return snapshot


def _copy_of_columns(columns: dict[Any, Any]) -> dict[Any, Any]:
    return {key: column.copy() for key, column in columns.items()}


def _can_share_cells(table: Any, function: Any) -> bool:
    """Whether pandas' copy-on-write is enough. It saves much on a large table of many columns.

    It is off by default before pandas 3. It never covers ``.array``, nor the arrays of categorical
    and nullable columns.
    """
    pd = sys.modules["pandas"]
    if function is None or table.size <= _FEW_CELLS:
        return False
    if int(pd.__version__.partition(".")[0]) < 3 and pd.options.mode.copy_on_write is not True:
        return False
    dtypes = table.dtypes if table.ndim == 2 else [table.dtype]
    reach = Reach(function, {})
    is_plain = all(isinstance(dtype, np.dtype) for dtype in dtypes)
    may_reach_cells = not is_plain and not reach.words.isdisjoint({"values", "asarray", "to_numpy"})
    return bool(reach.functions) and not may_reach_cells and "array" not in reach.attributes()


def take_rows(data: Any, rows: IntArray) -> Any:
    """The given rows, in the type of `data`."""
    if is_pandas(data):
        return data.take(rows).reset_index(drop=True)
    if type(data) is dict:
        return {key: take_rows(column, rows) for key, column in data.items()}
    if isinstance(data, list | tuple | range):
        taken = [snapshot(data[row]) for row in rows]
        return tuple(taken) if isinstance(data, tuple) else taken
    return data[rows]
