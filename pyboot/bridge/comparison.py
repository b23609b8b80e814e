"""Find the first place where a Python value differs from R's."""

from __future__ import annotations

import keyword
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from pyboot.bridge.causes import likely_cause
from pyboot.bridge.decoding import decode, list_keys
from pyboot.bridge.tree import Tree, digest
from pyboot.core.coerce import as_floats, names_of
from pyboot.core.errors import PybootError, describe

# Fields that hold source text, which differs between the languages by design.
_SOURCE_FIELDS = ("call", "data.name")
_BOOT_FIELDS = ("t0", "t", "R")


@dataclass(frozen=True)
class Difference:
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

    def differences(self, ours: Any, theirs: Tree, where: str = "value") -> Iterator[Difference]:
        """The differences, in R's order of fields."""
        if theirs.kind == "NULL" or ours is None:
            if ours is not None or theirs.kind != "NULL":
                yield Difference(where, describe(ours), describe(decode(theirs)))
        elif theirs.kind in ("function", "opaque"):
            yield Difference(where, describe(ours), "code or an object that cannot be compared")
        elif theirs.kind != "list":
            yield from self._arrays(ours, theirs, where)
        elif "names" in theirs.attributes and not isinstance(ours, list | tuple):
            yield from self._fields(ours, theirs, where)
        elif not isinstance(ours, list | tuple | np.ndarray) or len(ours) != len(theirs.data):
            yield Difference(where, describe(ours), f"a list of {len(theirs.data)}")
        else:
            for k, item in enumerate(theirs.data):
                yield from self.differences(ours[k], item, f"{where}[{k}]")

    def _fields(self, ours: Any, theirs: Tree, where: str) -> Iterator[Difference]:
        fields = {
            str(key): item
            for key, item in zip(list_keys(theirs), theirs.data, strict=True)
            if item.kind not in ("function", "opaque")
            and not (key in _SOURCE_FIELDS and "class" in theirs.attributes)
            and (key in _BOOT_FIELDS or not theirs.inherits("boot"))
        }
        if isinstance(ours, pd.DataFrame):
            yield from _labels(list(ours.columns), theirs.attribute("names"), f"{where}.columns")
            rows = theirs.attributes.get("row.names")
            if rows is not None and rows.kind == "character":
                yield from _labels(_axis_labels(ours.index), rows.data, f"{where}.index")
            ours = {str(name): column.array for name, column in ours.items()}
        elif not isinstance(ours, Mapping) and (names := names_of(ours)) is not None:
            ours = dict(zip(names, ours, strict=True))
        for name, item in fields.items():
            found = [
                ours[spelling] if isinstance(ours, Mapping) else getattr(ours, spelling)
                for spelling in _spellings(name)
                if (spelling in ours if isinstance(ours, Mapping) else hasattr(ours, spelling))
            ]
            if found:
                yield from self.differences(found[0], item, f"{where}.{name}")
            else:
                yield Difference(f"{where}.{name}", "no such field", describe(decode(item)))
        if isinstance(ours, Mapping) or not fields:
            known = {x for name in theirs.attribute("names") or () for x in _spellings(name or "")}
            for name in ours if isinstance(ours, Mapping) else ["fields"]:
                if isinstance(name, str) and name not in known:
                    yield Difference(f"{where}.{name}", "present", "no such field")

    def _arrays(self, ours: Any, theirs: Tree, where: str) -> Iterator[Difference]:
        ours = ours if isinstance(ours, pd.DataFrame) else getattr(ours, "matrix", ours)
        is_digest = theirs.kind == "digest"
        expected = None if is_digest else _as_array(decode(theirs))
        actual = _as_array(ours)
        shape = tuple(map(int, theirs.attribute("dim") or [len(theirs.data)]))
        if actual.shape != shape and not actual.size == np.prod(shape) <= 1:
            cause = likely_cause(actual, expected)
            yield Difference(where, f"shape {actual.shape}", f"shape {shape}", cause)
            return
        if expected is not None:
            yield from self._elements(actual.reshape(expected.shape), expected, where)
        elif actual.dtype == object or digest(actual) != theirs.data:
            cause = "the recording holds only a digest of these numbers; run with R to see where."
            yield Difference(where, describe(actual), "other numbers", cause)
        yield from _all_labels(ours, theirs, where)

    def _elements(self, actual: Any, expected: Any, where: str) -> Iterator[Difference]:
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
        yield Difference(where, python, r, likely_cause(actual, expected))


def _spellings(r_name: str) -> list[str]:
    name = r_name.rstrip(".").replace(".", "_")
    return [r_name, name + "_" * keyword.iskeyword(name)]


def _as_array(value: Any) -> Any:
    """Doubles if it holds numbers, otherwise objects; at least one-dimensional."""
    try:
        return np.atleast_1d(as_floats("value", value))
    except PybootError:
        if isinstance(value, np.ndarray | np.generic) and value.dtype.kind in "mM":
            value = pd.array(np.ravel(value).astype(f"{value.dtype.kind}8[us]"))
        items = list(value.values()) if isinstance(value, Mapping) else value
        return np.atleast_1d(np.array(items, dtype=object))


def _same_item(ours: Any, theirs: Any) -> bool:
    if not pd.api.types.is_scalar(ours):
        return False
    if pd.isna(ours) or pd.isna(theirs):
        return bool(pd.isna(ours) and pd.isna(theirs))
    return bool(ours == theirs)


def _axis_labels(axis: pd.Index) -> list[str] | None:
    return None if axis.dtype.kind == "i" else names_of(pd.Series(0, index=axis))


def _all_labels(ours: Any, theirs: Tree, where: str) -> Iterator[Difference]:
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


def _labels(ours: list[Any] | None, theirs: list[Any] | None, where: str) -> Iterator[Difference]:
    if ours is not None and theirs is not None and list(map(str, ours)) != theirs:
        yield Difference(where, repr(ours)[:300], repr(theirs)[:300])
