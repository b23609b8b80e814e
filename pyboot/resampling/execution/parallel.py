"""Replicates on workers. The parent makes all of R's draws, so the results are the serial ones."""

from __future__ import annotations

import contextlib
import copy
import pickle
import sys
import tempfile
import time
import warnings
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, TypeAlias
from uuid import uuid4

import cloudpickle

from pyboot.core.errors import PybootTypeError, PybootValueError, RDifferenceWarning, warn
from pyboot.resampling.execution.worker import (
    OUR_STREAM,
    Chunk,
    ChunkReport,
    abandon,
    is_inside_chunk,
    run_chunk,
    run_sent_chunk,
)
from pyboot.resampling.replicates import Plan, Progress, ReplicateTable, ReplicateTask
from pyboot.resampling.schemes.base import Draws
from pyboot.resampling.statistic.reach import PYTHON_GLOBAL, Generators, Reach
from pyboot.rng.state import STREAM
from pyboot.rng.substreams import independent_states

_CHUNKS_PER_WORKER = 32  # enough to keep all busy to the end, and to lose little to Ctrl-C
_WAVE_CELLS = 2**24  # drawn ahead of the workers
_RESCUES_BEFORE_STAYING_ALONE = 3
# Runs chunks and passes on each report as it comes. Chunks that a worker's death cost give none.
Pool: TypeAlias = Callable[[list[Chunk], Callable[[ChunkReport], None]], None]

PATIENCE_SECONDS = 30.0  # with a cluster that has no workers


@dataclass(frozen=True)
class WorkerPlan(Plan):
    """Sends chunks of replicates to a pool of workers, which a subclass opens."""

    attempts: ClassVar[int]  # at any one replicate whose worker dies

    def count_workers(self) -> int:
        raise NotImplementedError

    def open_pool(self, pickled_task: bytes) -> AbstractContextManager[Pool]:
        raise NotImplementedError

    def _fill(
        self, table: ReplicateTable, task: ReplicateTask, draws: Draws, progress: Progress
    ) -> None:
        generators = Generators(task.user_call.function, task.user_call.kwargs)
        seeds, workers = generators.seeds(), self.count_workers()
        height = _chunk_height(task, draws, table.total, workers)
        wave = height * max(2 * workers, _WAVE_CELLS // (height * draws.width))
        is_nested = is_inside_chunk.get()
        with own_thread_pool(task) if is_nested else self.open_pool(_pickled(task)) as pool:
            dispatcher = _Dispatcher(task, draws, table, progress, pool, self.attempts, seeds)
            if table.layout is None:  # the first replicate decides it
                dispatcher.run_next(1, 1)
            while table.count < table.total:
                dispatcher.run_next(min(wave, table.total - table.count), height)
        generators.advance(dispatcher.drew)
        if OUR_STREAM in dispatcher.drew:
            STREAM.uniform()  # or the next run could start from the same streams
        if dispatcher.drew - {PYTHON_GLOBAL}:  # a worker's own threads draw from that one too
            warn(
                "The statistic draws random numbers, so each replicate got a stream of its own. "
                "The results repeat for any number of workers, but are not those of a serial run "
                "or of R.",
                RDifferenceWarning,
            )


@dataclass(frozen=True)
class JoblibPlan(WorkerPlan):
    workers: int = 1
    attempts = 3

    def count_workers(self) -> int:
        return self.workers

    @contextlib.contextmanager
    def open_pool(self, pickled_task: bytes) -> Iterator[Pool]:
        from joblib import Parallel, delayed

        with tempfile.TemporaryDirectory(prefix="pyboot-") as folder:
            path = Path(folder, "task.pickle")
            path.write_bytes(pickled_task)

            def run(chunks: list[Chunk], receive: Callable[[ChunkReport], None]) -> None:
                parallel = Parallel(
                    self.workers,
                    "loky",
                    return_as="generator_unordered",
                    batch_size=1,
                    max_nbytes=None,
                )
                with contextlib.suppress(BrokenExecutor):
                    reports = parallel(delayed(run_sent_chunk)(path, c) for c in chunks)
                    try:
                        for report in reports:
                            receive(report)
                    except BaseException as error:
                        reports.throw(error)  # stops the workers, and raises it again

            yield run


@dataclass(frozen=True)
class DaskPlan(WorkerPlan):
    client: Any = None
    attempts = 2  # within each, Dask makes several of its own

    @property
    def is_available(self) -> bool:
        return bool(self.client.status == "running")

    def count_workers(self) -> int:
        return max(2, len(self.client.nthreads()))

    @contextlib.contextmanager
    def open_pool(self, pickled_task: bytes) -> Iterator[Pool]:
        from distributed import KilledWorker

        client = self.client
        # Dask advises scattering large data, but remakes only a task's result if its worker dies.
        # The task stays pickled, since Dask's own pickling would lose a formula's globals.
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Sending large graph")
            task = client.submit(bytes, pickled_task, pure=False)

        def run(chunks: list[Chunk], receive: Callable[[ChunkReport], None]) -> None:
            pending = {client.submit(run_sent_chunk, task, chunk, pure=False) for chunk in chunks}
            try:
                while pending:
                    for future in _next_finished(client, pending):
                        pending.remove(future)
                        with contextlib.suppress(KilledWorker, CancelledError):
                            receive(future.result(timeout=PATIENCE_SECONDS))
            finally:
                client.cancel(list(pending))

        yield run


def _chunk_height(task: ReplicateTask, draws: Draws, total: int, workers: int) -> int:
    if task.takes_blocks and not task.vectorized:
        return draws.block_height  # as in a serial run: matrix products round by their shape
    # A block shares one stream, so its height must not depend on the number of workers.
    chunks = _CHUNKS_PER_WORKER * (2 if task.takes_blocks else workers)
    return max(1, min(total // chunks, draws.block_height))


def _pickled(task: ReplicateTask) -> bytes:
    try:
        return bytes(cloudpickle.dumps(_WithFormulaGlobals(task)))
    except Exception as error:
        raise PybootTypeError(
            f"The statistic and what it refers to must be sent to the workers, but: {error}. "
            "Open files and connections inside the statistic, or run it serially."
        ) from error


@dataclass(frozen=True)
class _WithFormulaGlobals:
    """Unpickles as the task, plus the globals that only formulas name, which cloudpickle omits."""

    task: ReplicateTask

    def __reduce__(self) -> tuple[Any, ...]:
        reach = Reach(self.task.user_call.function, self.task.user_call.kwargs, into_libraries=True)
        # Without the rest of its globals, a function cannot tell that these are R's constants.
        constants = {k: v for k, v in (("T", True), ("F", False)) if k in reach.formula_names}
        needs = [(each, constants | reach.formula_globals(each)) for each in reach.functions]
        return _add_globals, (self.task, [need for need in needs if need[1]])


def _add_globals(task: ReplicateTask, needs: list[tuple[Any, dict[str, Any]]]) -> ReplicateTask:
    for function, values in needs:
        module = sys.modules.get(function.__globals__.get("__name__"))
        if function.__globals__ is not getattr(module, "__dict__", None):  # it was not imported
            function.__globals__.update(values)
    return task


@dataclass
class _Dispatcher:
    """Hands out chunks, stores their reports, and hands out again those whose worker died."""

    _task: ReplicateTask
    _draws: Draws
    _table: ReplicateTable
    _progress: Progress
    _pool: Pool
    _attempts: int
    _seeds: dict[str, bytes]

    def __post_init__(self) -> None:
        self._run, self._states = uuid4(), independent_states(STREAM.state(), self._table.total)
        self._out: dict[int, Chunk] = {}  # the chunks that are with the workers
        self._rescues = 0  # chunks that failed beside others, and then finished alone
        self.drew: set[str] = set()

    def run_next(self, count: int, height: int) -> None:
        """Draw the next `count` replicates and see them finished, in chunks of `height`."""
        start, layout = self._table.count, self._table.layout
        chunks: list[Chunk] = []
        try:
            for first in range(start, start + count, height):
                stop = min(first + height, start + count)
                block = copy.copy(self._draws.take(stop - first))
                states = self._states[first:stop]
                chunks.append(Chunk(self._run, first, block, states, layout, self._seeds))
        except Exception:
            self._table.blame(first, stop - first)
            raise
        try:
            self._see_finished(chunks)
        except BaseException:
            abandon(self._run)
            raise

    def _see_finished(self, chunks: list[Chunk]) -> None:
        failures: Counter[int] = Counter()  # by the first replicate left unfinished
        while chunks:
            failed = failures[chunks[0].first]
            if failed == self._attempts:
                raise PybootValueError(
                    "A worker died in each attempt to finish the remaining replicates. The "
                    "statistic may crash or run out of memory; try fewer workers, or a serial run."
                )
            # A death ends the other workers' chunks too, so the last attempt is made alone.
            is_last = failed == self._attempts - 1
            is_alone = is_last or self._rescues >= _RESCUES_BEFORE_STAYING_ALONE
            count = 1 if is_alone else len(chunks)
            self._out = {chunk.first: chunk for chunk in chunks[:count]}
            self._pool(chunks[:count], self._receive)
            lost = list(self._out.values())
            if lost:
                failures[lost[0].first] += 1
            elif is_last:
                self._count_rescue()
            if not self._task.takes_blocks:  # split them, so that a death costs one replicate
                lost = [single for chunk in lost for single in chunk.singles()]
            chunks = lost + chunks[count:]

    def _count_rescue(self) -> None:
        self._rescues += 1
        if self._rescues == _RESCUES_BEFORE_STAYING_ALONE:
            warn(
                "Workers keep dying when several run at once, perhaps for lack of memory, so the "
                "remaining replicates run on one at a time. The results are the same."
            )

    def _receive(self, report: ChunkReport) -> None:
        chunk = self._out.pop(report.first)
        if report.layout is not None:
            self._table.adopt(report.layout)
            self._table.store(report.first, report.rows)
        self.drew |= report.drew
        for held in report.warnings:
            warn(held.message, held.category, held.count)
        if report.error is not None:
            count = len(chunk.block) if self._task.takes_blocks else 1
            self._table.blame(report.first + len(report.rows), count)
            raise pickle.loads(report.error)
        self._progress.report(self._table.count)


@contextlib.contextmanager
def own_thread_pool(task: ReplicateTask) -> Iterator[Pool]:
    """For a bootstrap inside a worker's statistic: other threads would wait for its stream."""

    def run(chunks: list[Chunk], receive: Callable[[ChunkReport], None]) -> None:
        for chunk in chunks:
            receive(run_chunk(task, chunk))

    yield run


def _next_finished(client: Any, pending: set[Any]) -> set[Any]:
    from distributed import wait

    last_seen = time.monotonic()
    while time.monotonic() - last_seen < PATIENCE_SECONDS:
        with contextlib.suppress(TimeoutError, CancelledError):
            wait(pending, timeout=1, return_when="FIRST_COMPLETED")
        if finished := {future for future in pending if future.done()}:
            return finished
        if client.nthreads():
            last_seen = time.monotonic()
    raise PybootValueError(
        f"The cluster of cl has had no workers for {PATIENCE_SECONDS:g} seconds. Either they died, "
        "or it is still starting: then call cl.wait_for_workers(1) first."
    )
