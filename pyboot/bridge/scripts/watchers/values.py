"""A Python value as flat arrays of numbers, each cut down to a bounded size."""

from __future__ import annotations

import dataclasses
import itertools
import numbers
import sys
from collections.abc import Iterator, Mapping
from types import SimpleNamespace
from typing import Any

import numpy as np

from pyboot.core.types import FloatArray

KEPT = 400  # values of one array. Of a longer one we keep so many, evenly spaced, and `_sums`.
PERIOD = 1009  # of the weights in the sum that depends on order
WIDEST = 12  # a matrix with no more columns, or rows, is also offered as each of them
MOST_PARTS = 80
MOST_LABELS = 2000
# What a user reads off a result. R's internal fields have no counterpart.
FIELDS = (
    *("t0", "t", "coefficients", "estimate", "sd", "loglik", "statistic", "p_value", "conf_int"),
    *("normal", "basic", "student", "percent", "bca", "par", "value", "hessian", "r_squared"),
    *("sigma", "deviance", "delta", "minimum", "maximum", "objective", "root"),
)
_LIBRARY_FIELDS = ("params", "bse", "x", "fun", "statistic", "pvalue")

PartFields = dict[str, Any]


def parts_of(value: Any) -> list[PartFields]:
    """The fields of each `trace.Part` of a value."""
    with np.errstate(all="ignore"):
        return list(itertools.islice(_parts(value, "", 0), 2 * MOST_PARTS))


def _parts(value: Any, path: str, depth: int) -> Iterator[PartFields]:
    pandas = sys.modules.get("pandas")
    if depth > 3 or isinstance(value, str | bytes | type):
        return
    if isinstance(value, numbers.Real | np.bool_):
        yield _part(np.array([float(value)]), path)
    elif isinstance(value, np.ndarray):
        yield from _array_parts(np.asarray(value), path)
    elif pandas and isinstance(value, pandas.DataFrame):
        yield from _frame_parts(value, path, depth)
    elif pandas and isinstance(
        value, pandas.Series | pandas.Index | pandas.api.extensions.ExtensionArray
    ):
        is_number = value.dtype.kind in "biuf"
        plain = value.to_numpy(float, na_value=np.nan) if is_number else np.asarray(value)
        yield from _array_parts(plain, path)
    elif isinstance(value, list | tuple | range) and not hasattr(value, "_fields"):
        yield from _sequence_parts(value, path, depth)
    else:
        for label, item in itertools.islice(_fields(value), MOST_PARTS):
            yield from _parts(item, path + label, depth + 1)


def _fields(value: Any) -> Iterator[tuple[str, Any]]:
    library = type(value).__module__.partition(".")[0]
    if library == "pyboot" and hasattr(value, "lower") and hasattr(value, "upper"):
        yield "", np.squeeze(np.column_stack([value.lower, value.upper]))
    elif library in ("pyboot", "scipy", "statsmodels") and not callable(value):
        names = FIELDS if library == "pyboot" else _LIBRARY_FIELDS
        yield from ((f".{name}", getattr(value, name, None)) for name in names)
    elif isinstance(value, Mapping):
        yield from ((f"[{key!r}]", item) for key, item in value.items())
    elif isinstance(value, tuple):
        yield from ((f".{name}", getattr(value, name)) for name in value._fields)  # type: ignore[attr-defined]
    elif library == "polars" and hasattr(value, "to_numpy"):
        columns = value.get_columns() if hasattr(value, "get_columns") else [value]
        yield from ((f"[{column.name!r}]", column.to_numpy()) for column in columns)
    elif isinstance(value, SimpleNamespace) or dataclasses.is_dataclass(value):
        yield from ((f".{name}", item) for name, item in vars(value).items())


def _frame_parts(frame: Any, path: str, depth: int) -> Iterator[PartFields]:
    is_matrix = all(dtype.kind in "biuf" for dtype in frame.dtypes) and 0 < frame.size <= 10**6
    if is_matrix:
        whole = frame.to_numpy(float, na_value=np.nan)
        views = _array_parts(whole, path)
        yield from ({"view": "whole", **v} for v in views if v.get("view") != "column")
    for name, column in itertools.islice(frame.items(), MOST_PARTS):
        yield from _parts(column, f"{path}[{name!r}]", depth + 1)


def _sequence_parts(items: Any, path: str, depth: int) -> Iterator[PartFields]:
    if not 0 < len(items) <= 10**7:
        return
    first = items[0]
    is_flat = isinstance(first, numbers.Real | np.bool_ | str)
    if is_flat or (isinstance(first, np.ndarray | list | tuple) and np.size(first[:1]) == 1):
        try:
            fits = is_flat or len(items) * len(first) <= 10**6
            array = (
                np.array(items, dtype=object if isinstance(first, str) else float) if fits else None
            )
        except (ValueError, TypeError):  # ragged, or of mixed kinds
            array = None
        if array is not None:
            yield from _array_parts(array, path)
            return
    for k, item in enumerate(items[:MOST_PARTS]):
        yield from _parts(item, f"{path}[{k}]", depth + 1)


def _array_parts(array: Any, path: str) -> Iterator[PartFields]:
    if array.dtype.kind in "OUT" and array.size > 1:
        yield from _text_part(array.ravel("F").tolist(), path)
    if array.dtype.kind not in "biuf" or array.size == 0:
        return
    yield _part(np.atleast_1d(array), path)
    if sum(length > 1 for length in array.shape) < 2:
        return
    yield _part(array.T, path, view="transpose")
    if array.ndim == 3:  # replicates of a matrix are stacked first in NumPy, and last in R
        yield _part(np.moveaxis(array, 0, -1), path, view="transpose")
    if array.ndim == 2 and array.size <= 10**6:
        for view, lines in (("column", array.T), ("row", array)):
            if len(lines) <= WIDEST:
                yield from (_part(line, path, view=view) for line in lines)


def _text_part(items: list[Any], path: str) -> Iterator[PartFields]:
    """Labels that read as numbers are those numbers; any other is a digest of its letters."""
    texts = [item if isinstance(item, str) else None for item in items]
    labels = {text for text in texts if text is not None}
    if not 0 < len(labels) <= MOST_LABELS:
        return
    codes: dict[str | None, float]
    try:
        codes = {label: float(label) for label in labels}
    except ValueError:
        codes = {
            label: sum(byte * k * k for k, byte in enumerate(label.encode(), 1)) + 0.5
            for label in labels
        }
    yield _part(np.array([codes.get(text, np.nan) for text in texts]), path, is_text=True)


def _part(array: Any, path: str, **marks: Any) -> PartFields:
    part = {"path": path, "shape": array.shape, **marks}
    by_column = array.T.flat
    if array.size <= KEPT:
        return {**part, "values": by_column[:].astype(float).tolist()}
    kept = np.arange(KEPT, dtype=np.int64) * (array.size - 1) // (KEPT - 1)
    sums = _sums(array.T.reshape(-1) if array.flags.f_contiguous else by_column, array.size)
    return {**part, "values": by_column[kept].astype(float).tolist(), "sums": sums.tolist()}


def _sums(flat: Any, size: int) -> FloatArray:
    """The count of values that are not finite, and three sums of the rest, block by block."""
    weights = np.resize(np.arange(1, PERIOD + 1) / PERIOD, min(size, PERIOD * 64))
    sums = np.zeros(4)
    for start in range(0, size, len(weights)):
        block = np.array(flat[start : start + len(weights)], dtype=float)
        lost = ~np.isfinite(block)
        block[lost] = 0
        sums += lost.sum(), block.sum(), block @ weights[: len(block)], np.abs(block).sum()
    return sums
