"""The matrix of replicates as it fills, where it is filled, and the progress bar."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from time import monotonic
from typing import Any, Protocol

import numpy as np

from pyboot.core.checks import as_choice, as_count, as_flag, require_memory
from pyboot.core.coerce import is_instance
from pyboot.core.errors import bad_type, bad_value, warn
from pyboot.core.types import BoolArray, FloatArray
from pyboot.resampling.statistic.binding import UserCall
from pyboot.resampling.statistic.layout import Layout, read_value

DELAY_SECONDS = 2.0  # before a progress bar appears unasked
_REFRESH_SECONDS = 0.1
_MOST_WORKERS = 1024


@dataclass(frozen=True)
class Plan:
    """Where to run: here if `workers` and `client` are None."""

    workers: int | None
    client: Any
    progress: bool | None


def make_plan(parallel: Any, ncpus: Any, cl: Any, progress: Any) -> Plan:
    """Check the arguments that govern execution."""
    is_parallel = as_choice("parallel", parallel, ("no", "multicore", "snow")) != "no"
    workers = as_count("ncpus", ncpus, 1, _MOST_WORKERS)
    show = None if progress is None else as_flag("progress", progress)
    if cl is not None:
        if not is_instance(cl, "distributed", "Client"):
            raise bad_type("cl", "be a Dask client", cl, "Make one with dask.distributed.Client().")
        if cl.status != "running":
            raise bad_value("cl", "be a running Dask client", cl.status)
        if workers not in (1, len(cl.nthreads())):
            warn(f"ncpus={workers} has no effect with cl: all the cluster's workers are used.")
        return Plan(None, cl, show)
    if is_parallel:
        return Plan(workers, None, show)
    if workers > 1:
        warn(f'ncpus={workers} has no effect without parallel="multicore".')
    return Plan(None, None, show)


class ReplicateTask(Protocol):
    """A statistic, ready for blocks of replicates. A block can be measured and sliced."""

    @property
    def takes_blocks(self) -> bool:
        """Whether to use `call_block`, rather than `call` on each of `items`."""

    @property
    def vectorized(self) -> bool:
        """Whether blocks go to the user's own code, which may be slow, and not to ours."""

    @property
    def user_call(self) -> UserCall: ...

    def items(self, block: Any) -> Iterable[Any]: ...

    def call(self, item: Any) -> Any: ...

    def call_block(self, block: Any) -> Any: ...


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
            self._evaluate_at_once(task, block, self.layout)
            report(self.count)
            return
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

    def _evaluate_at_once(self, task: ReplicateTask, block: Any, layout: Layout) -> None:
        # In a square result, replicates in rows could not be told from replicates in columns.
        is_square = len(block) == layout.size > 1
        for part in (block[:-1], block[-1:]) if is_square else (block,):
            self.store(self.count, layout.fit_block(task.call_block(part), len(part)))


class Progress:
    """Shows a bar: always, never, or (None) once a run in a terminal or notebook proves long."""

    def __init__(self, total: int, show: bool | None, title: str | None = None) -> None:
        self._total, self._title = total, title
        self._bar: Any = None
        self._stays = bool(show)
        if show is None:
            self._due = monotonic() + DELAY_SECONDS if _is_watched(sys.stderr) else math.inf
        else:
            self._due = -math.inf if show else math.inf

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
