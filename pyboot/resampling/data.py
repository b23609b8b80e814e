"""Our own copy of the user's data, with a fresh index, and its rows and columns.

A path is the keys that lead to a part, such as ``("X", 0)`` for the first column of ``d["X"]``.
"""

from __future__ import annotations

import copy
import numbers
import sys
from collections import Counter
from collections.abc import Iterator, Mapping
from types import ModuleType
from typing import Any, TypeAlias

import numpy as np

from pyboot.core.alignment import require_same_order
from pyboot.core.arguments import snapshot
from pyboot.core.coerce import (
    as_floats,
    is_categorical,
    is_frame,
    is_instance,
    is_pandas,
    is_polars,
)
from pyboot.core.errors import PybootValueError, bad_type, bad_value
from pyboot.core.labels import remember_index
from pyboot.core.lazy import pd
from pyboot.core.types import IntArray

PartPath: TypeAlias = tuple[Any, ...]

_SEVERAL_SAMPLES = (
    "To resample several samples, join them and give each row's sample in strata=, as in "
    "boot(np.concatenate([x, y]), statistic, R, strata=[1] * len(x) + [2] * len(y)). "
    "To draw the items whole, join them and use cluster= likewise. If they are the rows of one "
    "table, pass np.array(data) or a DataFrame."
)
_MOST_ITEMS = 200  # a longer container holds data, so it is not searched for tables


def count_rows_of(data: Any) -> int:
    """The number of rows in data that `own_rows` has accepted."""
    return int((next(iter(data.values())) if type(data) is dict else data).shape[0])


def column_keys(data: Any) -> list[Any]:
    """The names of the columns of a table or dict; for a plain array, their positions."""
    if isinstance(data, np.ndarray):
        return list(data.dtype.names or range(data.shape[1] if data.ndim == 2 else 0))
    return list(data if isinstance(data, dict) else getattr(data, "columns", ()))


def index_of(data: Any) -> Any:
    """The index of pandas data, or of the first pandas column in a dict; else None."""
    parts = data.values() if isinstance(data, Mapping) else [data]
    return next((part.index for part in parts if is_pandas(part)), None)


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
    """Whether this is n lists of n, which could be either n samples or n rows."""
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
        fresh = data.copy()
        fresh.index = pd.RangeIndex(len(data))
        if data.ndim == 2:
            remember_index(fresh, data.index)
        return fresh
    if isinstance(data, range):
        return as_floats(name, data).astype(np.int64)
    if isinstance(data, list | tuple):
        return _as_array(name, data)
    return snapshot(data)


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
    return isinstance(cell, numbers.Real) or is_none_or_na(cell)


def is_none_or_na(value: Any) -> bool:
    """Whether this is None or ``pd.NA``, without importing pandas."""
    return value is None or value is getattr(sys.modules.get("pandas"), "NA", None)


def take_rows(data: Any, rows: IntArray) -> Any:
    """The given rows, in the type of `data`."""
    if type(data) is not np.ndarray and is_pandas(data):  # the first test is much the quicker
        table = data.take(rows)
        table.index = pd.RangeIndex(len(rows))  # reset_index would copy again
        return table
    if type(data) is dict:
        return {key: take_rows(column, rows) for key, column in data.items()}
    if isinstance(data, list | tuple | range):
        taken = [snapshot(data[row]) for row in rows]
        return tuple(taken) if isinstance(data, tuple) else taken
    return data[rows]


def columns_of(value: Any, path: PartPath = ()) -> Iterator[tuple[PartPath, Any]]:
    """Each uniquely named column of a table, a dict or a matrix. A vector is its own column."""
    keys = column_keys(value) if isinstance(value, dict | np.ndarray) or is_frame(value) else []
    if not keys and (isinstance(value, list | tuple) or len(getattr(value, "shape", ())) == 1):
        yield path, value
    for key in (key for key, count in Counter(keys).items() if count == 1):
        yield from columns_of(part_at(value, (key,)), (*path, key))


def part_at(value: Any, path: PartPath) -> Any:
    for key in path:
        is_matrix = isinstance(value, np.ndarray) and not value.dtype.names
        value = value[:, key] if is_matrix else value[key]
    return value


def with_part(value: Any, path: PartPath, part: Any) -> Any:
    """`value` with another part at `path`. Containers are copied; tables and arrays are not."""
    if not path:
        return part
    key = path[0]
    if len(path) > 1:
        part = with_part(part_at(value, (key,)), path[1:], part)
    if isinstance(value, dict):
        return value | {key: part}
    if isinstance(value, list | tuple):
        return type(value)(part if k == key else item for k, item in enumerate(value))
    if is_polars(value):
        return value.with_columns(**{key: part})
    is_matrix = isinstance(value, np.ndarray) and not value.dtype.names
    value[(slice(None), key) if is_matrix else key] = part
    return value


def require_order_within(name: str, value: Any, index: Any) -> None:
    """Refuse a Series or table in another order than `index`, also inside a list or dict."""
    require_same_order(name, value, index)
    if type(value) in (dict, list, tuple) and len(value) <= _MOST_ITEMS:
        for key, item in value.items() if type(value) is dict else enumerate(value):
            require_order_within(f"{name}[{key!r}]", item, index)


def is_fresh(index: Any) -> bool:
    return bool(index.equals(pd.RangeIndex(len(index))))


def renumbered(value: Any, labels: Any, partly: bool = False, seen: Any = None) -> Any:
    """`value`, or a copy in which each index of these `labels`, however deep it lies, is 0..n-1.

    With `partly`, so are the labels within an index of other rows too, as of the unfiltered data.
    """
    if is_instance(value, "pandas", "Index"):
        return _positions(value, labels, partly)
    if is_pandas(value):
        index = _positions(value.index, labels, partly)
        return value if index is value.index else value.set_axis(index)
    seen = {} if seen is None else seen
    if id(value) in seen:
        return seen[id(value)]
    seen[id(value)] = value
    is_container = type(value) in (dict, list, tuple)
    parts: Any = value if is_container else getattr(value, "__dict__", {})
    if len(parts) > _MOST_ITEMS or callable(value) or isinstance(value, ModuleType):
        return value
    items = list(enumerate(parts) if type(parts) in (list, tuple) else parts.items())
    new = {key: renumbered(part, labels, partly, seen) for key, part in items}
    if any(new[key] is not part for key, part in items):
        if is_container:
            seen[id(value)] = new if type(value) is dict else type(value)(new.values())
        else:
            seen[id(value)] = copy.copy(value)
            vars(seen[id(value)]).update(new)
    return seen[id(value)]


def _positions(index: Any, labels: Any, partly: bool) -> Any:
    """`index` with each of the data's labels replaced by its position, and others out of range."""
    if index.equals(labels):
        return pd.RangeIndex(len(index))
    if not partly or index.nlevels != labels.nlevels:
        return index
    is_found = labels.isin(index)
    if not (is_found.all() or (is_found.mean() > 0.5 and not is_fresh(index))):
        return index  # a look-up table, which has few of the labels
    places = {label: place for place, label in enumerate(labels)}
    beyond = len(labels) + np.arange(len(index))
    return pd.Index(list(map(places.get, index, beyond)))
