"""Find the first place where a Python value differs from R's."""

from __future__ import annotations

import keyword
import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from pyboot.bridge import sketch
from pyboot.bridge.causes import likely_cause
from pyboot.bridge.decoding import decode, list_keys
from pyboot.bridge.tree import Tree, digest
from pyboot.bridge.visible import ABSENT, CODE, as_shown, is_exempt
from pyboot.core.coerce import as_floats, names_of
from pyboot.core.errors import PybootError, describe
from pyboot.core.result import Result


@dataclass(frozen=True)
class Mismatch:
    """Where two values part, what each holds there, and the likely cause if there is one."""

    where: str
    python: str
    r: str
    cause: str = ""


@dataclass(frozen=True)
class Comparison:
    """Numbers agree when ``abs(python - r) <= atol + rtol * abs(r)``, or both are missing."""

    rtol: float
    atol: float
    code: str = ""  # R's, as evidence for the cause of a difference

    def differences(self, ours: Any, theirs: Tree, where: str = "value") -> Iterator[Mismatch]:
        """The differences, in R's order of fields."""
        if theirs.kind == "NULL" or ours is None:
            if ours is not None or theirs.kind != "NULL":
                yield Mismatch(where, describe(ours), describe(decode(theirs)))
        elif theirs.kind in CODE:
            yield Mismatch(where, describe(ours), "code or an object that cannot be compared")
        elif theirs.kind != "list":
            yield from self._arrays(ours, theirs, where)
        elif theirs.inherits("listof") and isinstance(ours, Result) and isinstance(ours, Iterable):
            yield from self.differences(list(ours), theirs, where)
        elif "names" in theirs.attributes and hasattr(ours, "_asdict"):
            is_object = "class" in theirs.attributes
            fields = SimpleNamespace(**ours._asdict()) if is_object else ours._asdict()
            yield from self._fields(fields, theirs, where)
        elif "names" in theirs.attributes and not isinstance(ours, list | tuple):
            yield from self._fields(ours, theirs, where)
        elif not isinstance(ours, list | tuple | np.ndarray) or len(ours) != len(theirs.data):
            yield Mismatch(where, describe(ours), f"a list of {len(theirs.data)}")
        else:
            for k, item in enumerate(theirs.data):
                yield from self.differences(ours[k], item, f"{where}[{k}]")

    def _fields(self, ours: Any, theirs: Tree, where: str) -> Iterator[Mismatch]:
        if isinstance(ours, pd.DataFrame):
            yield from _labels(list(ours.columns), theirs.attribute("names"), f"{where}.columns")
            rows = theirs.attributes.get("row.names")
            if rows is not None and rows.kind == "character":
                yield from _labels(_axis_labels(ours.index), rows.data, f"{where}.index")
            ours = _keyed([(str(name), column.array) for name, column in ours.items()])
        elif not isinstance(ours, Mapping) and (names := names_of(ours)) is not None:
            ours = _keyed(list(zip(names, ours, strict=True)))
        elif isinstance(ours, Mapping):
            ours = {str(key): item for key, item in ours.items()}
        elif not isinstance(ours, Result) and not hasattr(ours, "__dict__"):
            yield Mismatch(where, describe(ours), f"a list of {theirs.attribute('names')}")
            return
        unmatched = dict.fromkeys(ours) if isinstance(ours, Mapping) else {}
        compared = 0
        r_names = theirs.attribute("names") or []
        for name, key, item in zip(r_names, map(str, list_keys(r_names)), theirs.data, strict=True):
            spelling, value = _field(ours, key)
            unmatched.pop(spelling, None)
            if is_exempt(name, item, theirs, value, chosen=isinstance(ours, Mapping)):
                continue
            compared += 1
            if value is ABSENT:
                yield Mismatch(f"{where}.{key}", "no such field", describe(decode(item)))
            else:
                shown = as_shown(item, theirs) if getattr(value, "ndim", 0) == 1 else item
                yield from self.differences(value, shown, f"{where}.{key}")
        for key in unmatched:
            yield Mismatch(f"{where}.{key}", "present", "no such field")
        if not compared and not isinstance(ours, Mapping):
            yield Mismatch(where, describe(ours), "a list with nothing to compare")

    def _arrays(self, ours: Any, theirs: Tree, where: str) -> Iterator[Mismatch]:
        ours = getattr(ours, "matrix", ours) if isinstance(ours, Result) else ours
        is_digest = theirs.kind == "digest"
        expected = None if is_digest else _as_array(decode(theirs))
        actual = _as_array(_level_names(ours) if theirs.inherits("factor") else ours)
        shape = tuple(map(int, theirs.attribute("dim") or [len(theirs.data)]))
        if actual.shape != shape and not _hold_one_value_or_none(actual.shape, shape):
            cause = likely_cause(actual, expected, self.code)
            yield Mismatch(where, f"shape {actual.shape}", f"shape {shape}", cause)
            return
        if expected is not None:
            yield from self._elements(actual.reshape(expected.shape), expected, where)
        elif actual.dtype == object or not self._fits_digest(actual, theirs):
            cause = "the recording holds only a digest of these numbers; run with R to see where."
            yield Mismatch(where, describe(actual), "other numbers", cause)
        yield from _all_labels(ours, theirs, where)

    def _fits_digest(self, actual: Any, theirs: Tree) -> bool:
        if digest(actual) == theirs.data:
            return True
        summary = theirs.attribute("sketch")
        numbers = Tree("double", actual.ravel(order="F"))
        return self.rtol > 0 and summary is not None and sketch.fits(numbers, summary[0])

    def _elements(self, actual: Any, expected: Any, where: str) -> Iterator[Mismatch]:
        if actual.dtype == object or expected.dtype == object:
            agree = np.vectorize(_same_item, otypes=[bool])(actual, expected)
        else:
            with np.errstate(all="ignore"):
                agree = np.isclose(actual, expected, self.rtol, self.atol, equal_nan=True)
        if agree.all():
            return
        first = tuple(np.argwhere(~agree)[0].tolist())
        if agree.size > 1:
            where += f"{list(first)} (the first of {(~agree).sum()} in {agree.size})"
        python, r = (repr(array.item(first)) for array in (actual, expected))
        yield Mismatch(where, python, r, likely_cause(actual, expected, self.code))


def _keyed(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Key labelled values as R's are keyed, so that a repeated label hides none of them."""
    keys = list_keys(name for name, _ in pairs)
    return {str(key): value for key, (_, value) in zip(keys, pairs, strict=True)}


def _field(ours: Any, r_name: str) -> tuple[str, Any]:
    """Our spelling of one of R's fields, and its value."""
    name = r_name.rstrip(".").replace(".", "_")
    for spelling in (r_name, name + "_" * keyword.iskeyword(name)):
        is_mapping = isinstance(ours, Mapping)
        value = ours.get(spelling, ABSENT) if is_mapping else getattr(ours, spelling, ABSENT)
        if value is not ABSENT:
            return spelling, value
    return r_name, ABSENT


def _hold_one_value_or_none(ours: tuple[int, ...], theirs: tuple[int, ...]) -> bool:
    """Shapes need not agree for one value, nor between an empty vector and an empty matrix."""
    size = math.prod(ours)
    return size == math.prod(theirs) and (
        size == 1 or (size == 0 and 1 in map(len, (ours, theirs)))
    )


def _as_array(value: Any) -> Any:
    """Doubles if it holds numbers, otherwise objects; at least one-dimensional."""
    try:
        return np.atleast_1d(as_floats("value", value))
    except PybootError:
        if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "mM":
            times = pd.array(np.ravel(value).astype(f"{value.dtype.kind}8[us]"))
            value = np.array(times, dtype=object).reshape(np.shape(value))
        items = list(value.values()) if isinstance(value, Mapping) else value
        return np.atleast_1d(np.array(items, dtype=object))


def _level_names(value: Any) -> Any:
    """R's levels are text, whatever ours are."""
    is_factor = isinstance(getattr(value, "dtype", None), pd.CategoricalDtype)
    return pd.Categorical(value).rename_categories(str) if is_factor else value


def _same_item(ours: Any, theirs: Any) -> bool:
    if not pd.api.types.is_scalar(ours):
        return False
    if pd.isna(ours) or pd.isna(theirs):
        return bool(pd.isna(ours) and pd.isna(theirs))
    return bool(ours == theirs)


def _axis_labels(axis: pd.Index) -> list[str] | None:
    return None if axis.dtype.kind == "i" else names_of(pd.Series(0, index=axis))


def _all_labels(ours: Any, theirs: Tree, where: str) -> Iterator[Mismatch]:
    """Names and levels, wherever both sides have them."""
    axes = [axis.data or None for axis in theirs.attribute("dimnames") or ()]
    if isinstance(ours, pd.DataFrame) and len(axes) == 2:
        yield from _labels(_axis_labels(ours.index), axes[0], f"{where}.index")
        yield from _labels(_axis_labels(ours.columns), axes[1], f"{where}.columns")
    elif not isinstance(ours, pd.Series) or ours.index.dtype.kind != "i":
        names = axes[0] if len(axes) == 1 else theirs.attribute("names")
        yield from _labels(names_of(ours), names, f"{where}.names")
    if isinstance(getattr(ours, "dtype", None), pd.CategoricalDtype):
        levels = list(ours.dtype.categories)
        yield from _labels(levels, theirs.attribute("levels"), f"{where}.categories")
        if theirs.inherits("factor") and ours.dtype.ordered != theirs.inherits("ordered"):
            yield Mismatch(f"{where}.ordered", str(ours.dtype.ordered), str(not ours.dtype.ordered))


def _labels(ours: list[Any] | None, theirs: list[Any] | None, where: str) -> Iterator[Mismatch]:
    if ours is not None and theirs is not None and list(map(str, ours)) != theirs:
        yield Mismatch(where, repr(ours)[:300], repr(theirs)[:300])
