"""Data as users hold them (lists, arrays, pandas, polars): their kind, and their numbers."""

from __future__ import annotations

import numbers
import sys
from collections.abc import Iterator, Mapping, ValuesView
from typing import Any

import numpy as np

from pyboot.core.checks import require_memory
from pyboot.core.errors import bad_type, bad_value
from pyboot.core.named_array import NamedArray
from pyboot.core.types import FloatArray

_DOUBLE = np.dtype(np.float64)


def is_instance(value: object, library: str, kind: str) -> bool:
    """Test for ``library.kind``, such as pandas' DataFrame, without importing the library."""
    cls = getattr(sys.modules.get(library), kind, None)
    return cls is not None and isinstance(value, cls)


def is_pandas(value: object) -> bool:
    """Whether `value` is a pandas DataFrame or Series."""
    return is_instance(value, "pandas", "DataFrame") or is_instance(value, "pandas", "Series")


def is_polars(value: object) -> bool:
    """Whether `value` is a polars DataFrame or Series."""
    return is_instance(value, "polars", "DataFrame") or is_instance(value, "polars", "Series")


def is_frame(value: object) -> bool:
    """Whether `value` is a DataFrame of either library."""
    if type(value) is np.ndarray:
        return False
    return is_instance(value, "pandas", "DataFrame") or is_instance(value, "polars", "DataFrame")


def is_categorical(value: object) -> bool:
    """Whether `value` is a pandas factor: a Categorical, or a Series or Index of one."""
    return is_instance(getattr(value, "dtype", None), "pandas", "CategoricalDtype")


def as_floats(name: str, value: Any) -> FloatArray:
    """An array of doubles of the same shape, with NaN for every kind of missing value.

    The result may share memory with `value`. Text, dates and factors are refused.
    """
    if type(value) is np.ndarray and value.dtype is _DOUBLE:
        return value
    if value is None:
        raise bad_type(name, "hold numbers", value)
    if isinstance(value, Mapping):
        value = list(value.values())
    elif isinstance(value, Iterator | ValuesView):
        value = list(value)
    elif isinstance(value, range):
        require_memory(name, 8.0 * ((value.stop - value.start) // value.step))
        return np.arange(value.start, value.stop, value.step, dtype=np.float64)
    elif is_instance(value, "numpy.ma", "MaskedArray"):
        return np.where(np.ma.getmaskarray(value), np.nan, as_floats(name, value.data))
    elif is_categorical(value):
        fix = "If its levels are numbers, convert it with .astype(float)."
        raise bad_type(name, "hold numbers, not a factor's levels", value, fix)
    try:
        array = np.asarray(value)
    except ValueError:
        raise bad_value(name, "have rows of equal length", value) from None
    if array.dtype.kind in "biuf" or array.size == 0:
        return array.astype(np.float64, copy=False)
    if array.dtype.kind != "O":
        array = np.asarray(value, dtype=object) if array.dtype.kind in "US" else array
    return np.array([_as_float(name, item) for item in array.flat]).reshape(array.shape)


def _as_float(name: str, item: Any) -> float:
    if item is None or item is getattr(sys.modules.get("pandas"), "NA", None):
        return np.nan
    is_real = isinstance(item, numbers.Real | np.bool_) and not isinstance(item, np.timedelta64)
    if is_real or is_instance(item, "decimal", "Decimal"):
        try:
            return float(item)
        except OverflowError:
            raise bad_value(name, "hold numbers that fit a double", item) from None
    fix = "Convert text first, as with pandas.to_numeric." if isinstance(item, str) else ""
    raise bad_type(name, "hold numbers", item, fix)


def as_vector(name: str, value: Any) -> FloatArray:
    """A one-dimensional array of doubles. A number, or a single row or column, counts as one."""
    array = as_floats(name, value)
    if array.ndim == 1:
        return array
    if sum(length != 1 for length in array.shape) > 1:
        raise bad_value(name, "be a vector", value, "Select one column.")
    return array.reshape(-1)


def names_of(value: Any) -> list[str] | None:
    """The labels of a NamedArray, dict or Series; None where there are only positions."""
    if isinstance(value, NamedArray):
        return value.names
    if isinstance(value, Mapping):
        return [str(key) for key in value]
    if is_instance(value, "pandas", "Series") and not is_instance(
        value.index, "pandas", "RangeIndex"
    ):
        return [".".join(map(str, k)) if isinstance(k, tuple) else str(k) for k in value.index]
    return None


def flatten(name: str, value: Any) -> tuple[FloatArray, list[str] | None]:
    """Join numbers, arrays, dicts, Series and sequences of them, as R's ``c()`` does.

    Returns a fresh vector, with matrices read by column, and its names: None if there are none,
    otherwise "" for each unnamed element.
    """
    if isinstance(value, float):
        return np.array([value]), None
    parts: list[tuple[FloatArray, list[str] | None]]
    if isinstance(value, Mapping):
        parts = [_flatten_entry(name, str(key), item) for key, item in value.items()]
    elif isinstance(value, list | tuple) and hasattr(value, "_asdict"):
        return flatten(name, value._asdict())
    elif isinstance(value, list | tuple):
        if all(isinstance(item, float) for item in value):
            return np.array(value, dtype=np.float64), None
        parts = [flatten(name, np.nan if item is None else item) for item in value]
    else:
        return as_floats(name, value).flatten(order="F"), names_of(value)
    values = np.concatenate([numbers for numbers, _ in parts] or [np.empty(0)])
    if all(labels is None for _, labels in parts):
        return values, None
    return values, [label for numbers, labels in parts for label in labels or [""] * len(numbers)]


def _flatten_entry(name: str, key: str, item: Any) -> tuple[FloatArray, list[str]]:
    """Name an entry's elements as R does: a, or a1 and a2, or a.x and a.y."""
    values, inner = flatten(name, np.nan if item is None else item)
    if len(values) == 1 and not (inner and inner[0]):
        return values, [key]
    labels = inner or [""] * len(values)
    return values, [f"{key}.{label}" if label else f"{key}{k}" for k, label in enumerate(labels, 1)]
