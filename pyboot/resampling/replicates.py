"""From the statistic's values to the rows of ``t``: the table, and the loop that fills it."""

from __future__ import annotations

import contextlib
import math
import sys
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from time import monotonic
from typing import Any

import numpy as np

from pyboot.core.checks import require_memory
from pyboot.core.coerce import as_floats, flatten, is_instance
from pyboot.core.errors import (
    PybootTypeError,
    PybootValueError,
    RDifferenceWarning,
    bad_value,
    describe,
    warn,
)
from pyboot.core.named_array import NamedArray, named_if_any
from pyboot.core.types import BoolArray, FloatArray
from pyboot.resampling.schemes.base import Draws

_VALUE = "The statistic's value"
DELAY_SECONDS = 2.0  # before a progress bar appears unasked
_REFRESH_SECONDS = 0.1
_ROW_CELLS = 2**16  # indices made ready at once for a statistic that takes one replicate
_FEWEST_TO_CALL_CONSTANT = 10
_ROUNDING = 1e-12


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
        """The value in a form to assign to a row of ``t``; it may be the statistic's own array."""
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


def only_row(value: Any) -> FloatArray:
    """What a vectorized statistic gave for a block of one replicate, as an ordinary value."""
    rows, names = read_block(value, 1)
    return named_if_any(rows[0], names)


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


class ReplicateTask:
    """A statistic, ready for blocks of replicates. A block has a length and can be sliced."""

    user_call: Any  # the user's function, with its extra arguments
    vectorized: bool  # whether blocks go to the user's own code, which may be slow

    @property
    def takes_blocks(self) -> bool:
        """Whether to use `call_block`, rather than `call` on each of `items`."""
        return self.vectorized

    def items(self, block: Any) -> Any:
        return block

    def call(self, item: Any) -> Any:
        raise NotImplementedError

    def call_block(self, block: Any) -> Any:
        raise NotImplementedError


@dataclass(frozen=True)
class Plan:
    """Computes replicates in this process. The plans in `execution` send them to workers."""

    progress: bool | None = None  # whether to show a bar

    @property
    def is_available(self) -> bool:
        return True

    def fill(
        self, table: ReplicateTable, task: ReplicateTask, draws: Draws, title: str = ""
    ) -> None:
        """Compute the statistic on each replicate. `title` is that of the progress bar."""
        with contextlib.closing(Progress(table.total, self.progress, title)) as progress:
            self._fill(table, task, draws, progress)

    def _fill(
        self, table: ReplicateTable, task: ReplicateTask, draws: Draws, progress: Progress
    ) -> None:
        height = 1 if draws.draws_as_it_goes else max(1, _ROW_CELLS // draws.width)
        height = draws.block_height if task.takes_blocks else height
        for first in range(0, table.total, height):
            count = min(height, table.total - first)
            try:
                table.evaluate(task, draws.take(count), progress.report)
            except BaseException:
                table.blame(table.count, count if task.takes_blocks else 1)
                raise


class ReplicateTable:
    """The rows of ``t``, and which of them are finished.

    Without a layout, that of the first value is taken.
    """

    def __init__(self, total: int, layout: Layout | None = None) -> None:
        self.total = total
        self.layout = layout
        self.t: FloatArray = self._allocate(layout.size if layout else 1)
        self.finished: BoolArray = np.zeros(total, dtype=bool)
        self.count = 0
        self._blamed = ""

    def _allocate(self, size: int) -> FloatArray:
        what = f"{self.total:,} replicates of {size:,} value(s)"
        require_memory(what, 16.0 * self.total * size, "Use a smaller R.")
        return np.empty((self.total, size))

    def adopt(self, layout: Layout) -> Layout:
        """Take this layout, unless the table has one already."""
        if self.layout is None:
            self.layout, self.t = layout, self._allocate(layout.size)
        return self.layout

    def store(self, first: int, rows: FloatArray) -> None:
        self.t[first : first + len(rows)] = rows
        self.finished[first : first + len(rows)] = True
        self.count += len(rows)

    def blame(self, first: int, count: int) -> None:
        """Remember which replicates were under way when an error came."""
        which = (
            f"replicate {first + 1}" if count == 1 else f"replicates {first + 1} to {first + count}"
        )
        self._blamed = f"This came in {which} of {self.total}. "

    def explain(self, error: BaseException) -> None:
        """Note on the error that ended a run where it came, and what is left."""
        left = (
            f"The finished replicates ({self.count}) are a usable result: this exception's "
            ".partial (at a prompt, sys.last_value.partial)."
        )
        error.add_note(self._blamed + (left if self.count else "No replicate was finished."))
        if isinstance(error, ZeroDivisionError):  # as by the spread of a constant resample
            error.add_note(
                "Where Python's a / b fails, np.divide(a, b) gives Inf or NaN as R does."
            )

    def evaluate(self, task: ReplicateTask, block: Any, report: Callable[[int], None]) -> None:
        """Compute the next replicates in order, and `report` the count as it grows."""
        if task.takes_blocks and self.layout is not None:
            # In a square result, replicates in rows could not be told from replicates in columns.
            is_square = len(block) == self.layout.size > 1
            for part in (block[:-1], block[-1:]) if is_square else (block,):
                self.store(self.count, self.layout.fit_block(task.call_block(part), len(part)))
            return report(self.count)
        call, layout, first = task.call, self.layout, self.count
        try:
            for item in task.items(block):
                value = call(item)
                if layout is None:
                    layout = self.adopt(Layout.of(*read_value(value)))
                self.t[self.count] = layout.fit(value)
                self.count += 1
                report(self.count)
        finally:
            self.finished[first : self.count] = True


class Progress:
    """Shows a bar: always, never, or (None) once a run in a terminal or notebook proves long."""

    def __init__(self, total: int, show: bool | None, title: str) -> None:
        self._total, self._title = total, title
        self._bar: Any = None
        self._stays = bool(show)
        self._due = -math.inf if show else math.inf
        if show is None and _is_watched(sys.stderr):
            self._due = monotonic() + DELAY_SECONDS

    def report(self, finished: int) -> None:
        if monotonic() < self._due and (self._bar is None or finished < self._total):
            return
        if self._bar is None:
            from tqdm import tqdm

            self._bar = tqdm(
                desc=self._title,
                total=self._total,
                initial=finished,
                unit=" replicates",
                leave=self._stays,
            )
        self._bar.update(finished - self._bar.n)
        self._due = monotonic() + _REFRESH_SECONDS

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def _is_watched(stream: Any) -> bool:
    in_notebook = is_instance(stream, "ipykernel.iostream", "OutStream")
    return in_notebook or (hasattr(stream, "isatty") and stream.isatty())


def _equal_but_for_rounding(t: FloatArray, data: Any) -> bool:
    """Whether each statistic varies only as sums do when their terms come in another order."""
    first, second = t[:2, 0].tolist()
    if abs(first - second) > 1e-6 * max(abs(first), _size_of(data)):  # the usual case, and quick
        return False
    low, high = t.min(axis=0), t.max(axis=0)
    with np.errstate(invalid="ignore"):
        is_constant = (low == high) | (high - low < _ROUNDING * np.minimum(abs(low), abs(high)))
    return all(_is_noise(t[:, k], data) for k in np.flatnonzero(~is_constant))


def _is_noise(values: FloatArray, data: Any) -> bool:
    """Whether these are only the rounding errors of a sum of `data` that should be 0."""
    noise = 8 * np.finfo(float).eps * _size_of(data)
    return bool(np.abs(values).max() < noise) and len(np.unique(values)) < len(values)


def _size_of(data: Any) -> float:
    """The sum of the absolute values of a vector of doubles; 0 for other data."""
    is_vector = len(getattr(data, "shape", ())) == 1 and getattr(data.dtype, "kind", None) == "f"
    return float(np.abs(as_floats("data", data)).sum()) if is_vector else 0.0


def warn_of_odd_replicates(t: FloatArray, data: Any, advice_if_constant: str) -> None:
    """Point out missing replicates, and replicates that do not vary at all."""
    missing = int(np.isnan(t).any(axis=1).sum())
    if missing:
        warn(
            f"{missing} of {len(t)} replicates have missing values (NaN), which bias, standard "
            "errors and intervals leave out."
        )
    elif len(t) >= _FEWEST_TO_CALL_CONSTANT and _equal_but_for_rounding(t, data):
        how = "" if (t == t[0]).all() else " but for rounding"
        warn(f"All {len(t)} replicates are equal{how}. {advice_if_constant}")
