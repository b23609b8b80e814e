"""Python's values to R's. Needs no R, so that a replayed test can fingerprint its inputs."""

from __future__ import annotations

import dataclasses
import datetime
import numbers
import os
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.extensions import ExtensionArray

from pyboot.bridge.decoding import NAIVE_ZONE, decode, list_keys
from pyboot.bridge.objects import MATRIX_MARK, RList, RObject, RSequence
from pyboot.bridge.tree import NA_INTEGER, NULL, Tree, fingerprint, integers, is_data, text
from pyboot.core.checks import require_memory
from pyboot.core.coerce import is_instance, names_of
from pyboot.core.errors import bad_type, bad_value
from pyboot.formula.variables import arrow_categorical, is_arrow_dictionary, own_contrasts

_SCALARS = (numbers.Real, str, np.generic, datetime.date, datetime.timedelta, type(pd.NA))
_UNFIT_FOR_R = re.compile(r"[\0\ud800-\udfff]")
Fallback = Callable[[Any], Tree]


def refuse(value: Any) -> Tree:
    """The fallback of last resort."""
    rule = "be a number, text, date, array, list, dict, data frame, function or boot result"
    raise bad_type("A value for R", rule, value)


def encode(value: Any, other: Fallback = refuse) -> Tree:
    """The R form of a Python value. `other` converts the types that are not plain data."""
    if value is None:
        return NULL
    if isinstance(value, RObject):
        return value.tree
    if isinstance(value, os.PathLike):
        return text([os.fspath(value)])
    if isinstance(value, RList):
        return _returning_list(value, other)
    if isinstance(value, Mapping):
        items = [encode(item, other) for item in value.values()]
        return Tree("list", items, {"names": _labels(value)})
    if isinstance(value, range):
        require_memory("A range for R", 64.0 * ((value.stop - value.start) // value.step))
    if isinstance(value, list | tuple | range):
        return _sequence(value, other)
    if isinstance(value, _SCALARS):
        return _sequence([value], other)
    if is_instance(value, "polars", "DataFrame"):
        return _frame(pd.DataFrame({x.name: _from_polars(x) for x in value}), other)
    if isinstance(value, pd.DataFrame):
        return _frame(value, other)
    if is_instance(value, "polars", "Series"):
        value = _from_polars(value)
    is_array = isinstance(value, np.ndarray | pd.Series | pd.Index | ExtensionArray)
    return _array(value, other) if is_array and value.dtype.kind != "V" else other(value)


def _array(value: Any, other: Fallback) -> Tree:
    if value.ndim > 1:
        cells = np.asarray(value) if isinstance(value, np.matrix) else value
        return _vector(cells.ravel(order="F"), other).having({"dim": integers(value.shape)})
    names = names_of(value)
    vector = _vector(value.ravel() if value.ndim == 0 else value, other)
    return vector if names is None else vector.having({"names": _labels(names)})


def _from_polars(column: Any) -> pd.Series:
    """Without pyarrow, which polars' own conversion needs."""
    kind = column.dtype.base_type().__name__
    if kind in ("Enum", "Categorical"):
        levels = column.dtype.categories.to_list() if kind == "Enum" else None
        return pd.Series(pd.Categorical(column.to_list(), categories=levels))
    return pd.Series(column.to_numpy() if "Float" in kind else column.to_list(), dtype=object)


def _sequence(items: Any, other: Fallback) -> Tree:
    """A vector where R's ``c()`` would lose nothing, otherwise a list."""
    is_flat = all(item is None or isinstance(item, _SCALARS) for item in items)
    if is_flat and not isinstance(items, RSequence):
        return _objects(pd.Series(list(items), dtype=object), other)
    return Tree("list", [encode(item, other) for item in items])


def _vector(values: Any, other: Fallback) -> Tree:
    if isinstance(values, np.ma.MaskedArray):
        return _objects(pd.Series(values.tolist(), dtype=object), other, values.dtype.kind)
    if is_arrow_dictionary(values):
        return _factor(arrow_categorical(values))
    column = pd.Series(np.asarray(values) if isinstance(values, np.ndarray) else values)
    if isinstance(column.dtype, pd.CategoricalDtype):
        return _factor(column.array)
    if isinstance(column.dtype, pd.StringDtype) or values.dtype.kind == "U":
        return _typed(column, "U")
    if column.dtype.kind in "biufmM":
        return _typed(column, column.dtype.kind)
    return _objects(column, other)


_INFERRED = {
    "boolean": "b", "integer": "i", "floating": "f", "mixed-integer-float": "f", "decimal": "f",
    "string": "U", "date": "M", "datetime": "M", "datetime64": "M", "timedelta": "m",
    "timedelta64": "m",
}  # fmt: skip


def _objects(column: pd.Series, other: Fallback, kind: str | None = None) -> Tree:
    present = column[column.notna()]
    if kind is None and present.empty:
        is_double = column.empty or any(isinstance(item, float) for item in column)
        is_time = any(isinstance(item, datetime.date | np.datetime64) for item in column)
        kind = "f" if is_double else "M" if is_time else "b"
    kind = kind or _INFERRED.get(pd.api.types.infer_dtype(present))
    if kind == "i" and any(isinstance(item, float) for item in column):
        kind = "f"
    if kind is not None:
        return _typed(column, kind)
    if len(column) == 1 and isinstance(column.iloc[0], _SCALARS):
        return other(column.iloc[0])
    return Tree("list", [encode(item, other) for item in column])


def _typed(column: pd.Series, kind: str) -> Tree:
    missing = column.isna().to_numpy()
    if kind == "U":
        return text(None if gap else _text(x) for x, gap in zip(column, missing, strict=True))
    if kind in "mM":
        return _times(column, kind)
    if kind == "f":
        if column.dtype == object:  # keep the sign of a NaN, which tells it from NA
            column = pd.Series([np.nan if x is None or x is pd.NA else x for x in column])
        if isinstance(column.dtype, np.dtype):
            return Tree("double", np.array(column, dtype=np.float64))
        return Tree("double", column.to_numpy(dtype=np.float64, na_value=np.nan))
    present = column[~missing].tolist()
    largest = max(map(abs, map(int, present)), default=0)
    if largest > 2**53 and any(abs(x) >= 2**1023 or int(float(x)) != x for x in present):
        rule = "fit a double, as R has no 64-bit integers"
        raise bad_value("Integers for R", rule, largest, "Pass them as text or as floats.")
    is_double = largest >= 2**31
    data = np.full(len(column), np.nan) if is_double else np.full(len(column), NA_INTEGER, np.int32)
    data[~missing] = present
    return Tree("double" if is_double else "logical" if kind == "b" else "integer", data)


def _text(item: str) -> str:
    if _UNFIT_FOR_R.search(item):
        raise bad_value("Text for R", "hold no NUL character or lone surrogate", item)
    return str(item)


def _labels(labels: Iterable[object]) -> Tree:
    return text(_text(str(label)) for label in labels)


def _factor(values: pd.Categorical) -> Tree:
    codes = np.where(values.codes < 0, NA_INTEGER, values.codes.astype(np.int32) + 1)
    classes = ["ordered", "factor"] if values.ordered else ["factor"]
    levels = _labels(values.categories)
    if len(set(levels.data)) < len(levels.data):
        raise bad_value("A factor's levels", "differ as text", list(values.categories))
    return integers(codes).having({"levels": levels, "class": text(classes)})


def _times(column: pd.Series, kind: str) -> Tree:
    """A difftime; a Date if every time is a midnight without a zone; otherwise a POSIXct."""
    if kind == "m":
        seconds = _seconds(pd.to_timedelta(column).to_numpy())
        return Tree("double", seconds, {"class": text(["difftime"]), "units": text(["secs"])})
    try:
        moments = pd.DatetimeIndex(_in_microseconds(column))
    except ValueError:
        fix = "Convert them with pandas.to_datetime(..., utc=True)."
        raise bad_value("Times for R", "share one time zone", column.tolist(), fix) from None
    utc = moments if moments.tz is None else moments.tz_convert(None)
    seconds = _seconds(utc.to_numpy() - np.datetime64(0, "s"))
    if moments.tz is None and not np.any(seconds % 86400 > 0):
        return Tree("double", seconds / 86400, {"class": text(["Date"])})
    name = getattr(moments.tz, "key", None) or getattr(moments.tz, "zone", "UTC")  # or pytz's
    zone = NAIVE_ZONE if moments.tz is None else name
    return Tree("double", seconds, {"class": text(["POSIXct", "POSIXt"]), "tzone": text([zone])})


def _in_microseconds(column: pd.Series) -> Any:
    """pandas 2 would read Python's times as nanoseconds, which reach only from 1677 to 2262."""
    if column.dtype != object or any(getattr(item, "tzinfo", None) for item in column):
        return column
    return np.array([None if pd.isna(item) else item for item in column], "datetime64[us]")


def _seconds(spans: Any) -> Any:
    return np.where(np.isnat(spans), np.nan, spans / np.timedelta64(1, "s"))


def _frame(frame: pd.DataFrame, other: Fallback) -> Tree:
    columns = [frame.iloc[:, k] for k in range(frame.shape[1])]
    names = _labels(frame.columns)
    if MATRIX_MARK in frame.attrs and frame.dtypes.nunique() == 1:
        axes = zip((_labels(frame.index), names), frame.attrs[MATRIX_MARK], strict=True)
        dimnames = Tree("list", [labels if is_named else NULL for labels, is_named in axes])
        matrix = _vector(pd.concat(columns), other)
        return matrix.having({"dim": integers(frame.shape), "dimnames": dimnames})
    attributes = {"names": names, "class": text(["data.frame"]), "row.names": _rows(frame.index)}
    return Tree("list", [_column(column, other) for column in columns], attributes)


def _column(column: pd.Series, other: Fallback) -> Tree:
    """A column of a data frame; a factor takes back the contrasts that it came with."""
    vector = _vector(column, other)
    entry = own_contrasts(column, vector.attribute("levels") or ())
    if entry is None:
        return vector
    coding = encode(
        entry["coding"] if isinstance(entry["coding"], str) else np.array(entry["coding"])
    )
    if coding.kind != "character":
        axes = [text(entry["levels"]), text(entry["names"]) if entry["names"] else NULL]
        coding = coding.having({"dimnames": Tree("list", axes)})
    return dataclasses.replace(vector, contrasts=coding)


def _rows(index: pd.Index) -> Tree:
    """Row names. R allows no repeats, so an index with any, as in a resample, is renumbered."""
    if index.equals(pd.RangeIndex(len(index))) or not index.is_unique:
        return integers([NA_INTEGER, -len(index)] if len(index) else [])
    if index.dtype.kind == "i" and np.abs(index).max() < 2**31:
        return integers(index)
    return _labels(names_of(pd.Series(0, index=index)) or index)


def _returning_list(value: RList, other: Fallback) -> Tree:
    """Send each unchanged element back as it came, with the attributes that Python dropped."""
    origin = value.origin
    old_names = origin.attribute("names") or []
    came = dict(zip(list_keys(old_names), origin.data, strict=True))
    items = []
    for key, item in value.items():
        now = encode(item, other)
        is_plain = is_data(now) and not isinstance(item, RList) and not now.inherits("boot")
        unchanged = (
            key in came and is_plain and fingerprint(now) == fingerprint(encode(decode(came[key])))
        )
        items.append(came[key] if unchanged else now)
    names = text(old_names[key] if isinstance(key, int) else key for key in value)
    return Tree("list", items, {**origin.attributes, "names": names})
