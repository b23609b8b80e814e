"""The rows and columns of a statistic's inputs, however they are nested in dicts and lists.

A path is the keys that lead to a part, such as ``("X", 0)`` for the first column of ``d["X"]``.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from pyboot.core.coerce import is_frame, is_pandas, is_polars
from pyboot.core.types import IntArray

Path: TypeAlias = tuple[Any, ...]


def has_rows(value: Any, n: int) -> bool:
    """Whether this is a vector, list, matrix or table of `n` rows."""
    if isinstance(value, list | tuple | range):
        return len(value) == n
    shape = getattr(value, "shape", None)
    return isinstance(shape, tuple) and shape[:1] == (n,)


def parts_with_rows(value: Any, n: int, path: Path = ()) -> Iterator[Path]:
    """The paths to all that has `n` rows."""
    if has_rows(value, n):
        yield path
    elif type(value) in (dict, list, tuple):
        for key in value if type(value) is dict else range(len(value)):
            yield from parts_with_rows(value[key], n, (*path, key))


def columns_of(value: Any, path: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Each column of a table, a dict or a matrix. A vector is its own only column."""
    keys: Any = ()
    if isinstance(value, dict):
        keys = value
    elif is_frame(value):
        names = list(value.columns)
        keys = names if len(set(names)) == len(names) else [k for k in names if names.count(k) == 1]
    elif isinstance(value, np.ndarray) and (value.dtype.names or value.ndim == 2):
        keys = value.dtype.names or range(value.shape[1])
    elif isinstance(value, list | tuple) or len(value.shape) == 1:
        yield path, value
    for key in keys:
        yield from columns_of(part_at(value, (key,)), (*path, key))


def part_at(value: Any, path: Path) -> Any:
    for key in path:
        is_matrix = isinstance(value, np.ndarray) and not value.dtype.names
        value = value[:, key] if is_matrix else value[key]
    return value


def with_part(value: Any, path: Path, part: Any) -> Any:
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


def relabelled(value: Any, path: Path, labels: IntArray) -> Any:
    """`value` with these labels in the column at `path`."""
    holder = part_at(value, path[:-1])
    column = part_at(holder, path[-1:])
    new = _labels_like(column, labels)
    if is_pandas(column) and not is_pandas(holder):
        new = type(column)(new, column.index, name=column.name)
    return with_part(value, path, new)


def _labels_like(column: Any, labels: IntArray) -> Any:
    """Text and factors must stay factors, or a formula would read the new labels as a slope."""
    if is_polars(column):
        return type(column)(
            column.name, labels if column.dtype.is_numeric() else labels.astype(str)
        )
    if isinstance(column, list | tuple):
        return type(column)(_labels_like(np.array(column), labels).tolist())
    if getattr(column.dtype, "kind", "O") not in "OUST":  # that of a factor is "O" too
        return labels
    if isinstance(column, np.ndarray):
        return labels.astype(str)
    import pandas as pd

    return pd.Categorical(labels)
