"""Lay out a summary's data as one vector, or as one row for each result along an axis."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from pyboot.core.checks import as_count, as_flag
from pyboot.core.coerce import as_floats, is_frame, is_instance
from pyboot.core.errors import bad_type, bad_value
from pyboot.core.named_array import NamedArray, named_if_any
from pyboot.core.types import FloatArray

DOUBLE = np.dtype(np.float64)


def is_logical(x: Any) -> bool:
    """Whether `x` holds booleans, whose mean R does not refine.

    Nor does R refine the mean of integers, but ``np.array([1, -2])`` stands for ``c(1, -2)``,
    which holds doubles. So integers count as doubles, and a dtype never changes a number's mean.
    """
    if type(x) is not np.ndarray:
        if isinstance(x, list | tuple):
            return all(isinstance(item, bool | np.bool_) for item in x)
        if is_instance(x, "polars", "Series"):
            return x.dtype.to_python() is bool
    return getattr(getattr(x, "dtype", None), "kind", None) == "b"


def unwrapped(x: Any) -> Any:
    """The array inside a Series or NamedArray, which is quicker to work on; else `x` itself."""
    if is_instance(x, "pandas", "Series"):
        return x.values
    return np.asarray(x) if type(x) is NamedArray else x


def as_numbers(name: str, x: Any) -> FloatArray:
    """`as_floats`, but quicker on pandas, and the error for a DataFrame names the column."""
    values = x if type(x) is np.ndarray else unwrapped(x)
    if type(values) is np.ndarray and values.dtype.kind in "biuf":
        return values.astype(DOUBLE, copy=False)
    if isinstance(x, Mapping) and any(map(np.iterable, x.values())):  # it would be read by row
        fix = f"For a dict of columns, use pandas.DataFrame({name})."
        raise bad_type(name, "hold numbers", x, fix)
    if not is_frame(x) or x.shape[1] == 0:
        return as_floats(name, x)
    if hasattr(x, "iloc") and all(map(_is_plain_number, _column_types(x))):
        return as_floats(name, x.to_numpy(DOUBLE))
    return np.array(
        [as_numbers(f"Column {label!r} of {name}", v) for label, v in named_columns(x)]
    ).T


def _column_types(frame: Any) -> Any:
    """Read each column's dtype by a private method if we can: ``dtypes`` is slower than `cor`."""
    columns = getattr(frame, "_iter_column_arrays", None)
    return [column.dtype for column in columns()] if columns else frame.dtypes.values


def _is_plain_number(dtype: Any) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "biuf"


def named_columns(frame: Any) -> list[tuple[str, Any]]:
    """Each column of a pandas or polars DataFrame, with its label."""
    if hasattr(frame, "iloc"):
        return [(str(label), column) for label, column in frame.items()]
    return [(column.name, column) for column in frame.get_columns()]


def axis_labels(x: Any, axis: int) -> list[str] | None:
    """A DataFrame's row labels (axis 0) or column labels (axis 1), if they are not positions."""
    if not is_frame(x):
        return None
    labels = x.columns if axis == 1 else getattr(x, "index", None)
    if labels is None or is_instance(labels, "pandas", "RangeIndex"):
        return None
    return list(map(str, labels if isinstance(labels, list) else labels.tolist()))


def all_values(x: Any, na_rm: Any = False, name: str = "x") -> FloatArray:
    """Every value in one vector, a matrix read by column. It may share memory with `x`."""
    values = as_numbers(name, x)
    if values.ndim == 2 and values.shape[1] > 1 and is_frame(x):
        fix = f'Select a column, as in {name}["name"], or pool all cells with {name}.to_numpy().'
        raise bad_type(name, "be one variable", x, fix)
    if values.ndim != 1:
        values = values.ravel(order="F")
    return without_missing(values) if as_flag("na_rm", na_rm) else values


def without_missing(values: FloatArray) -> FloatArray:
    """A vector without its NaNs."""
    return values[~np.isnan(values)]


def as_axis(axis: Any, ndim: int) -> int:
    """A valid axis, counted from 0."""
    if ndim == 0:
        raise bad_value("axis", "be None for a single number", axis)
    return as_count("axis", axis, -ndim, ndim - 1) % ndim


def as_rows(values: FloatArray, axis: int) -> tuple[FloatArray, tuple[int, ...]]:
    """A matrix whose rows run along `axis`, and the shape of the other axes."""
    if axis != values.ndim - 1:
        values = np.moveaxis(values, axis, -1)
    shape = values.shape[:-1]
    return values.reshape(math.prod(shape), values.shape[-1]), shape


def of_rows_present(
    of_rows: Callable[[FloatArray], FloatArray], rows: FloatArray, na_rm: Any
) -> FloatArray:
    """Apply `of_rows`; with `na_rm`, to each group of rows that keep equally many values."""
    if not as_flag("na_rm", na_rm) or len(rows) == 0:
        return of_rows(rows)
    present = ~np.isnan(rows)
    counts = present.sum(axis=1)
    groups = [np.flatnonzero(counts == count) for count in np.unique(counts)]
    results = [of_rows(rows[group][present[group]].reshape(len(group), -1)) for group in groups]
    return np.concatenate(results)[np.argsort(np.concatenate(groups))]


def along(axis: Any, of_rows: Callable[[FloatArray], FloatArray], x: Any, na_rm: Any) -> Any:
    """Reduce `x` along `axis` by a function that gives one value for each row of a matrix.

    With `axis` None, all values form one row.
    """
    if axis is None:
        return float(of_rows(all_values(x, na_rm)[None])[0])
    values = as_numbers("x", x)
    axis = as_axis(axis, values.ndim)
    rows, shape = as_rows(values, axis)
    result = of_rows_present(of_rows, rows, na_rm).reshape(shape)
    return named_if_any(result, reduced_labels(x, axis)) if shape else float(result)


def reduced_labels(x: Any, axis: Any) -> list[str] | None:
    """The labels that remain of a DataFrame once `axis` is summarised away."""
    return axis_labels(x, 1 - as_axis(axis, 2)) if is_frame(x) else None


def paired_along(
    axis: Any, x: FloatArray, other: FloatArray, name: str
) -> tuple[FloatArray, FloatArray]:
    """Two arrays in one shape, where either may be a vector that runs along `axis`."""
    if x.shape == other.shape:
        return x, other
    vector, array = (x, other) if x.ndim == 1 else (other, x)
    position = as_axis(axis, array.ndim)
    if vector.shape != (array.shape[position],):
        raise bad_value(name, f"have the shape of x, {x.shape}, or run along axis {axis}", other)
    spread = np.broadcast_to(vector.reshape(-1, *[1] * (array.ndim - 1 - position)), array.shape)
    return (spread, other) if vector is x else (x, spread)
