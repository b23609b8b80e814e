"""An R value in plain Python: the one form that R, the converters and the recordings share."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

NA_INTEGER = -(2**31)  # also NA in a logical vector
# NumPy's nan marks missing data, so it stands for NA. R's NaN takes the sign bit, as 0/0 does.
NOT_A_NUMBER = -np.nan

_SPECIAL_DOUBLES = {"NA": np.nan, "NaN": NOT_A_NUMBER, "Inf": np.inf, "-Inf": -np.inf}


@dataclass(frozen=True, eq=False)
class Tree:
    """R's type, the elements in R's order, and the attributes.

    By kind, `data` is: "double", float64; "integer" and "logical", int32; "character", a list of
    str or None; "list", a list of trees; "function" and "opaque", a handle on R's object (None
    when replayed); "callback", a Python function; "call", the names of a function and its
    arguments; "digest", the `digest` of numbers not kept.

    `contrasts` is that attribute of a factor on its way from a DataFrame to R. It is held apart
    because the fingerprints in recordings of format 1 do not cover it.
    """

    kind: str
    data: Any = None
    attributes: Mapping[str, Tree] = field(default_factory=dict)
    contrasts: Tree | None = None

    def attribute(self, name: str) -> list[Any] | None:
        """The elements of one attribute."""
        return list(self.attributes[name].data) if name in self.attributes else None

    def inherits(self, r_class: str) -> bool:
        """R's ``inherits``."""
        return r_class in (self.attribute("class") or ())

    def entries(self) -> dict[str, Tree]:
        """The elements of a named list."""
        return dict(zip(self.attribute("names") or (), self.data, strict=True))

    def having(self, attributes: Mapping[str, Tree]) -> Tree:
        """A copy with further attributes."""
        return Tree(self.kind, self.data, {**self.attributes, **attributes}, self.contrasts)


NULL = Tree("NULL", [])


def text(values: Iterable[str | None]) -> Tree:
    """A character vector."""
    return Tree("character", list(values))


def integers(values: Any) -> Tree:
    """An integer vector."""
    return Tree("integer", np.array(values, dtype=np.int32, ndmin=1))


def named_list(entries: Mapping[str, Tree]) -> Tree:
    """A list with names."""
    return Tree("list", list(entries.values()), {"names": text(entries)})


def to_json(tree: Tree) -> dict[str, Any]:
    """A form for strict JSON that keeps every bit of a double."""
    data: Any = None
    if tree.kind == "list":
        data = [to_json(item) for item in tree.data]
    elif tree.kind == "double":
        data = tree.data.tolist()
        for k in np.flatnonzero(~np.isfinite(tree.data)):
            nan = "NaN" if np.signbit(data[k]) else "NA"
            data[k] = {np.inf: "Inf", -np.inf: "-Inf"}.get(data[k], nan)
    elif tree.kind in ("integer", "logical"):
        data = [None if value == NA_INTEGER else value for value in tree.data.tolist()]
    elif tree.kind in ("character", "call", "digest", "NULL"):
        data = tree.data
    return {tree.kind: data} | {"@" + name: to_json(x) for name, x in tree.attributes.items()}


def from_json(stored: Mapping[str, Any]) -> Tree:
    """The inverse of `to_json`."""
    kind = next(key for key in stored if not key.startswith("@"))
    data = stored[kind]
    if kind == "list":
        data = [from_json(item) for item in data]
    elif kind == "double":
        data = np.array([_SPECIAL_DOUBLES.get(value, value) for value in data], dtype=np.float64)
    elif kind in ("integer", "logical"):
        data = np.array([NA_INTEGER if value is None else value for value in data], dtype=np.int32)
    return Tree(kind, data, {key[1:]: from_json(x) for key, x in stored.items() if key != kind})


def fingerprint(tree: Tree) -> str:
    """A short hash that changes with any element or attribute."""
    return hashlib.sha256(json.dumps(to_json(tree), sort_keys=True).encode()).hexdigest()[:16]


def digest(values: Any) -> str:
    """A short hash that equal arrays of numbers share, whatever their dtype and kind of NaN."""
    doubles = np.asarray(values, dtype=np.float64).flatten(order="F")
    canonical = np.where(np.isnan(doubles), np.nan, doubles + 0.0).astype("<f8")
    return hashlib.sha256(canonical.tobytes()).hexdigest()[:24]


def is_data(tree: Tree) -> bool:
    """Whether `fingerprint` sees all of it. A bootstrap's replicates stand for its statistic."""
    if tree.kind == "list" and not tree.inherits("boot"):
        return all(map(is_data, tree.data))
    return tree.kind not in ("callback", "function", "opaque")
