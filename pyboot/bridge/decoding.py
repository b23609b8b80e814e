"""R's values to NumPy's and pandas' types."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
import pandas as pd

from pyboot.bridge.objects import MATRIX_MARK, RList, RObject, RSequence
from pyboot.bridge.tree import NA_INTEGER, NULL, Tree
from pyboot.core.named_array import NamedArray
from pyboot.formula.variables import CONTRASTS_KEY

NAIVE_ZONE = "GMT"  # R has no times without a zone; ours travel under this one
_SECONDS = {"secs": 1, "mins": 60, "hours": 3600, "days": 86400, "weeks": 604800}
Special = Callable[[Tree], Any]
_ATOMIC = ("double", "integer", "logical", "character")
# Before pandas 3, "str" is NumPy's type, which would turn a missing value into "None".
TEXT_DTYPE = "string" if pd.api.types.pandas_dtype("str").kind == "U" else "str"


def decode(tree: Tree, special: Special | None = None) -> Any:
    """The Python form of an R value. `special` may claim any part, by not returning None."""
    if special is not None and (claimed := special(tree)) is not None:
        return claimed
    if tree.kind == "NULL":
        return None
    if tree.inherits("data.frame"):
        return _frame(tree, special)
    if tree.kind == "list":
        return _list(tree, special)
    if tree.kind not in _ATOMIC:
        return RObject(tree)
    values, names = _vector(tree), tree.attribute("names")
    shape = tree.attribute("dim") or ()
    if len(shape) > 1:
        return _array(tree, values, shape)
    if shape and "dimnames" in tree.attributes:  # a one-way table
        names = tree.attributes["dimnames"].data[0].data or None
    if names is not None:
        names = ["<NA>" if name is None else name for name in names]
        is_plain = isinstance(values, np.ndarray) and values.dtype.kind != "M"
        return NamedArray(values, names) if is_plain else pd.Series(values, index=names)
    return _scalar(values) if len(values) == 1 else values


def _scalar(values: Any) -> Any:
    """R has no scalars. A vector of one becomes one, unless that would lose its type."""
    if isinstance(values, pd.arrays.BooleanArray):
        return pd.NA
    if isinstance(values, np.ndarray):
        return values[0] if values.dtype.kind == "M" else values.item()
    return values if isinstance(values, pd.Categorical) or pd.isna(values[0]) else values[0]


def _vector(tree: Tree) -> Any:
    """A NumPy array or, for what NumPy cannot hold, a pandas array."""
    if tree.kind == "character":
        is_complete = None not in tree.data
        return np.array(tree.data, dtype=str) if is_complete else pd.array(tree.data, TEXT_DTYPE)
    if tree.inherits("factor"):
        return _factor(tree)
    if any(map(tree.inherits, ("Date", "POSIXct", "difftime"))):
        return _times(tree)
    if tree.kind == "double":
        return tree.data.copy()
    missing = tree.data == NA_INTEGER
    if tree.kind == "logical":
        flags = tree.data != 0
        return pd.arrays.BooleanArray(flags, missing) if missing.any() else flags
    whole = tree.data.astype(np.int64)
    return pd.arrays.IntegerArray(whole, missing) if missing.any() else whole


def _factor(tree: Tree) -> pd.Categorical:
    levels = pd.array(tree.attribute("levels") or [], dtype=TEXT_DTYPE)
    labels = levels.take(np.where(tree.data == NA_INTEGER, 0, tree.data) - 1, allow_fill=True)
    categories = pd.Index(list(levels.dropna()), dtype="str")
    return pd.Categorical(labels, categories, ordered=tree.inherits("ordered"))


def _times(tree: Tree) -> Any:
    counts = tree.data
    is_missing = counts == NA_INTEGER if tree.kind == "integer" else ~np.isfinite(counts)
    counts = np.where(is_missing, np.nan, counts)
    if tree.inherits("Date"):
        return np.floor(counts).astype("datetime64[D]")
    unit = _SECONDS[(tree.attribute("units") or ["secs"])[0]]
    spans = np.round(counts * (unit * 1e6)).astype("timedelta64[us]")
    if tree.inherits("difftime"):
        return pd.array(spans)
    moments = pd.array(np.datetime64(0, "us") + spans)
    zone = (tree.attribute("tzone") or [""])[0] or "UTC"
    if zone == NAIVE_ZONE:
        return moments
    try:
        return moments.tz_localize("UTC").tz_convert(zone)
    except KeyError:  # R takes any text as a zone; the instant is still right
        return moments.tz_localize("UTC")


def _array(tree: Tree, values: Any, shape: list[int]) -> Any:
    labels = [axis.data or None for axis in tree.attribute("dimnames") or ()]
    if len(shape) == 2 and any(labels):
        rows, columns = shape
        frame = pd.DataFrame({k: values[k * rows : (k + 1) * rows] for k in range(columns)})
        frame.index = pd.Index(labels[0] or range(rows))
        frame.columns = pd.Index(labels[1] or range(columns))
        frame.attrs[MATRIX_MARK] = [axis is not None for axis in labels]
        return frame
    if isinstance(values, pd.Categorical):
        values = np.array(values, dtype=object)
    elif not isinstance(values, np.ndarray):
        filler: Any = {"character": "", "logical": False}.get(tree.kind, 0)
        values = np.ma.array(np.array(values.fillna(filler).tolist()), mask=pd.isna(values))
    return values.reshape(shape, order="F")


def _frame(tree: Tree, special: Special | None) -> pd.DataFrame:
    rows = tree.attribute("row.names") or []
    is_automatic = not rows or rows[0] == NA_INTEGER
    index = pd.RangeIndex(abs(rows[1]) if rows else 0) if is_automatic else pd.Index(rows)
    columns = [
        pair
        for name, column in zip(tree.attribute("names") or (), tree.data, strict=True)
        for pair in _columns(name, column, special)
    ]
    frame = pd.DataFrame({k: x for k, (_, x) in enumerate(columns)}, index=range(len(index)))
    frame.index = index.astype(np.int64) if index.dtype == np.int32 else index
    frame.columns = pd.Index([name for name, _ in columns], dtype="str")
    named = zip(tree.attribute("names") or (), tree.data, strict=True)
    if contrasts := {name: entry for name, x in named if (entry := _contrasts(x))}:
        frame.attrs[CONTRASTS_KEY] = contrasts
    return frame


def _contrasts(column: Tree) -> dict[str, Any] | None:
    """A factor's own contrasts, in plain lists, which pandas can compare and store."""
    coding = column.attributes.get("contrasts")
    if coding is None or coding.kind not in _ATOMIC or not column.inherits("factor"):
        return None
    levels = column.attribute("levels") or []
    if coding.kind == "character":
        return {"levels": levels, "coding": coding.data[0], "names": []}
    rows = np.reshape(coding.data, (len(levels), -1), order="F").astype(np.float64).tolist()
    names = (coding.attribute("dimnames") or [NULL, NULL])[1].data
    return {"levels": levels, "coding": rows, "names": list(names)}


def _columns(name: str, column: Tree, special: Special | None) -> list[tuple[str, Any]]:
    """One column, or the several that a matrix in a data frame prints as."""
    if column.inherits("data.frame") or len(column.attribute("dim") or ()) == 2:
        inner = pd.DataFrame(decode(column, special))
        suffixes = [k + 1 if isinstance(k, int) else k for k in inner.columns]
        labels = [f"{name}.{suffix}" for suffix in suffixes] if len(suffixes) > 1 else [name]
        return [(label, inner.iloc[:, k].array) for k, label in enumerate(labels)]
    if column.kind in _ATOMIC:
        return [(name, _vector(column))]
    if column.kind != "list":
        return [(name, RObject(column))]
    return [(name, pd.Series([decode(item, special) for item in column.data], dtype=object))]


def list_keys(names: Iterable[str | None]) -> list[str | int]:
    """The keys of a named list's elements in an `RList`."""
    keys: dict[str | int, None] = {}
    for position, name in enumerate(names):
        keys[name if name and name not in keys else position] = None
    return list(keys)


def _list(tree: Tree, special: Special | None) -> RList | RSequence:
    items = [decode(item, special) for item in tree.data]
    if "names" not in tree.attributes:
        return RSequence(items)
    result = RList(zip(list_keys(tree.attributes["names"].data), items, strict=True))
    result.origin = tree
    return result
