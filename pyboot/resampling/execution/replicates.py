"""The matrix of replicates as it fills, and what fills it."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, Protocol

import numpy as np

from pyboot.core.checks import require_memory
from pyboot.core.types import BoolArray, FloatArray
from pyboot.resampling.statistic.layout import Layout, read_value


class Task(Protocol):
    """A statistic, ready for blocks of replicates. A block can be measured and sliced."""

    @property
    def takes_blocks(self) -> bool:
        """Whether to use `call_block`, rather than `call` on each of `items`."""

    @property
    def vectorized(self) -> bool:
        """Whether blocks go to the user's own code, which may be slow, and not to ours."""

    @property
    def statistic(self) -> Callable[..., Any]:
        """The user's function."""

    @property
    def kwargs(self) -> dict[str, Any]:
        """Its extra arguments."""

    def items(self, block: Any) -> Iterable[Any]: ...

    def call(self, item: Any) -> Any: ...

    def call_block(self, block: Any) -> Any: ...


class Replicates:
    """The rows of ``t``, and which of them are finished.

    Without a layout, that of the first value is taken.
    """

    def __init__(self, total: int, layout: Layout | None = None) -> None:
        self.total = total
        self.layout = layout
        self.t: FloatArray = self._allocate(layout.size if layout else 1)
        self.finished: BoolArray = np.zeros(total, dtype=bool)
        self.count = 0
        self.blamed: str | None = None  # the replicates on which an error came, in words

    def _allocate(self, size: int) -> FloatArray:
        what = f"{self.total:,} replicates of {size:,} value(s)"
        require_memory(what, 16.0 * self.total * size, "Use a smaller R.")
        return np.empty((self.total, size))

    def adopt(self, layout: Layout) -> Layout:
        """Settle the layout, if it is still open."""
        if self.layout is None:
            self.layout, self.t = layout, self._allocate(layout.size)
        return self.layout

    def store(self, first: int, rows: FloatArray) -> None:
        self.t[first : first + len(rows)] = rows
        self.finished[first : first + len(rows)] = True
        self.count += len(rows)

    def finished_rows(self) -> FloatArray:
        return self.t if self.finished.all() else self.t[self.finished]

    def blame(self, first: int, count: int) -> None:
        """Remember which replicates were under way when an error came."""
        several = f"replicates {first + 1} to {first + count}"
        self.blamed = f"replicate {first + 1}" if count == 1 else several

    def evaluate(self, task: Task, block: Any, report: Callable[[int], None]) -> None:
        """Compute the next replicates in order, and `report` the count as it grows."""
        if task.takes_blocks and self.layout is not None:
            self._evaluate_at_once(task, block, self.layout)
            report(self.count)
            return
        call, layout = task.call, self.layout
        for item in task.items(block):
            value = call(item)
            if layout is None:
                layout = self.adopt(Layout.of(*read_value(value)))
            position = self.count
            self.t[position] = layout.fit(value)
            self.finished[position] = True
            self.count = position + 1
            report(position + 1)

    def _evaluate_at_once(self, task: Task, block: Any, layout: Layout) -> None:
        # In a square result, replicates in rows could not be told from replicates in columns.
        is_square = len(block) == layout.size > 1
        for part in (block[:-1], block[-1:]) if is_square else (block,):
            self.store(self.count, layout.fit_block(task.call_block(part), len(part)))
