"""What the statistic returns, to rows of ``t``."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyboot.core.coerce import as_floats, flatten
from pyboot.core.errors import (
    PybootTypeError,
    PybootValueError,
    RDifferenceWarning,
    bad_value,
    describe,
    warn,
)
from pyboot.core.named_array import NamedArray
from pyboot.core.types import FloatArray

_VALUE = "The statistic's value"


def read_value(value: Any) -> tuple[FloatArray, list[str] | None]:
    """One value of the statistic as a fresh vector, and its names."""
    if value is None:
        raise PybootTypeError(
            "The statistic returned None. Unlike R, Python needs an explicit return; "
            "for a missing value return np.nan."
        )
    return flatten(_VALUE, value)


@dataclass(frozen=True)
class Layout:
    """The length and names of the statistic's first value, which all later ones must follow."""

    size: int
    names: tuple[str, ...] | None

    @classmethod
    def of(cls, values: FloatArray, names: list[str] | None) -> Layout:
        if len(values) == 0:
            raise bad_value(_VALUE, "hold at least one number", values)
        return cls(len(values), None if names is None else tuple(names))

    def fit(self, value: Any) -> Any:
        """Something to assign to a row of ``t``. It may still be the statistic's own buffer."""
        kind = type(value)
        if self.size == 1 and (kind is np.float64 or kind is float):
            return value
        is_in_order = kind is np.ndarray or (kind is NamedArray and value._names == self.names)
        if is_in_order and value.shape == (self.size,) and value.dtype.kind == "f":
            return value
        return self.align(*read_value(value))

    def align(self, values: FloatArray, names: list[str] | None) -> FloatArray:
        """Put values in the order of ours, or count the replicate as missing if it lost some."""
        ours = self.names or ()
        if len(values) == self.size:
            if names is None or tuple(names) == ours or not self._has_all(names):
                return values
            warn(
                "The statistic returned its labels in another order than on the original data. "
                "They were matched by name; R would go by position.",
                RDifferenceWarning,
            )
            places = {name: place for place, name in enumerate(names)}
            return values[[places[name] for name in ours]]
        if len(values) < self.size and names is not None and set(names) <= set(ours) - {""}:
            # By position, since warnings that differ only in their figures are counted as one.
            lost = next((k for k, name in enumerate(ours) if name not in names), len(names))
            warn(
                f"The statistic lost the value at index {lost} of {describe(list(ours))}, as "
                "happens when a group or a factor's level is missing from a resample. Such a "
                "replicate is missing as a whole; R would recycle the other values. To keep every "
                "group in each resample, use strata=.",
                RDifferenceWarning,
            )
            return np.full(self.size, np.nan)
        raise PybootValueError(
            f"The statistic must return {self.size} value(s) each time, as it did at first, got "
            f"{len(values)}. If a group can be absent from a resample, label the values or use "
            f"strata=. For a failed replicate return np.full({self.size}, np.nan)."
        )

    def _has_all(self, names: list[str]) -> bool:
        distinct = set(self.names or ()) - {""}
        return len(distinct) == self.size and set(names) == distinct

    def fit_block(self, value: Any, count: int) -> FloatArray:
        """The value of a vectorized statistic as `count` rows of ``t``."""
        rows, names = read_block(value, count)
        if rows.shape[1] == self.size and (names is None or tuple(names) == self.names):
            return rows
        return np.array([self.align(row, names) for row in rows])


def read_block(value: Any, count: int) -> tuple[FloatArray, list[str] | None]:
    """A vectorized statistic's value for `count` replicates: a fresh matrix, and its names."""
    if value is None or (count == 1 and np.isscalar(value)):
        return read_value(value)[0][None, :], None
    names = None
    if isinstance(value, Mapping):
        names, value = [str(key) for key in value], tuple(value.values())
    elif hasattr(value, "columns") and list(value.columns) != list(range(value.shape[1])):
        names = [str(column) for column in value.columns]
    if isinstance(value, list | tuple) and value:
        parts = [as_floats(_VALUE, part) for part in value]
        if all(part.shape[:1] == (count,) and part.ndim <= 2 for part in parts):
            value = np.column_stack(parts)
    rows = np.array(as_floats(_VALUE, value))
    if rows.shape[:1] != (count,) or rows.ndim > 2:
        raise bad_value(
            "With vectorized=True, the statistic",
            f"return one value or one row for each of its {count} replicates",
            rows,
            "Reduce along axis=1, as in d[i].mean(axis=1).",
        )
    rows = rows.reshape(count, -1)
    return rows, names if names and len(names) == rows.shape[1] else None
