"""Replicates on workers. The parent makes all of R's draws, so the results are the serial ones."""

from __future__ import annotations

import copy
import pickle
import sys
from collections import Counter
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any
from uuid import uuid4

import cloudpickle

from pyboot.core.errors import PybootTypeError, PybootValueError, RDifferenceWarning, warn
from pyboot.resampling.execution.pools import Pool, dask_pool, joblib_pool, own_thread_pool
from pyboot.resampling.execution.replicates import Plan, Progress, ReplicateTable, ReplicateTask
from pyboot.resampling.execution.worker import (
    OUR_STREAM,
    Chunk,
    ChunkReport,
    abandon,
    is_inside_chunk,
)
from pyboot.resampling.schemes.base import Draws
from pyboot.resampling.statistic.generators import PYTHON_GLOBAL, Generators
from pyboot.resampling.statistic.reach import Reach
from pyboot.rng.state import STREAM
from pyboot.rng.substreams import independent_states

_CHUNKS_PER_WORKER = 32  # enough to keep all busy to the end, and to lose little to Ctrl-C
_WAVE_CELLS = 2**24  # drawn ahead of the workers
_JOBLIB_ATTEMPTS = 3  # at any one replicate
_DASK_ATTEMPTS = 2  # within each, Dask makes several of its own
_RESCUES_BEFORE_STAYING_ALONE = 3


def run_on_workers(
    task: ReplicateTask, draws: Draws, replicates: ReplicateTable, progress: Progress, plan: Plan
) -> None:
    """Fill `replicates` on joblib's workers, or through a Dask client."""
    workers, client = plan.workers, plan.client
    generators = Generators(task.user_call.function, task.user_call.kwargs)
    seeds = generators.seeds()
    with _open_pool(task, workers, client) as pool:
        workers = workers or max(2, len(client.nthreads()))
        height = _chunk_height(task, draws, replicates.total, workers)
        wave = height * max(2 * workers, _WAVE_CELLS // (height * draws.width))
        attempts = _JOBLIB_ATTEMPTS if client is None else _DASK_ATTEMPTS
        dispatcher = _Dispatcher(task, draws, replicates, progress, pool, attempts, seeds)
        if replicates.layout is None:  # the first replicate settles it
            dispatcher.run_next(1, 1)
        while replicates.count < replicates.total:
            dispatcher.run_next(min(wave, replicates.total - replicates.count), height)
    generators.advance(dispatcher.drew)
    if OUR_STREAM in dispatcher.drew:
        STREAM.uniform()  # or the next run could start from the same streams
    if dispatcher.drew - {PYTHON_GLOBAL}:  # from which a worker's own threads draw too
        warn(
            "The statistic draws random numbers, so each replicate got a stream of its own. The "
            "results repeat for any number of workers, but are not those of a serial run or of R.",
            RDifferenceWarning,
        )


def _open_pool(
    task: ReplicateTask, workers: int | None, client: Any
) -> AbstractContextManager[Pool]:
    if is_inside_chunk.get():
        return own_thread_pool(task)
    return joblib_pool(_pickled(task), workers) if workers else dask_pool(_pickled(task), client)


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
    """Unpickles as the task. cloudpickle sends only the globals that a function's code names."""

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


class _Dispatcher:
    """Hands out chunks, stores what comes back, and hands out again what does not."""

    def __init__(
        self,
        task: ReplicateTask,
        draws: Draws,
        replicates: ReplicateTable,
        progress: Progress,
        pool: Pool,
        attempts: int,
        seeds: dict[str, bytes],
    ) -> None:
        self._takes_blocks = task.takes_blocks
        self._source, self._replicates = draws, replicates
        self._progress, self._pool, self._attempts = progress, pool, attempts
        self._states = independent_states(STREAM.state(), replicates.total)
        self._run, self._seeds = uuid4(), seeds
        self._out: dict[int, Chunk] = {}
        self._rescues = 0  # chunks that failed beside others, and then finished alone
        self.drew: set[str] = set()

    def run_next(self, count: int, height: int) -> None:
        """Draw the next `count` replicates and see them finished, in chunks of `height`."""
        start, layout = self._replicates.count, self._replicates.layout
        chunks: list[Chunk] = []
        try:
            for first in range(start, start + count, height):
                stop = min(first + height, start + count)
                block = copy.copy(self._source.take(stop - first))
                states = self._states[first:stop]
                chunks.append(Chunk(self._run, first, block, states, layout, self._seeds))
        except Exception:
            self._replicates.blame(first, stop - first)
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
            if not self._takes_blocks:  # one at a time, so that another death takes none with it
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
            self._replicates.adopt(report.layout)
            self._replicates.store(report.first, report.rows)
        self.drew |= report.drew
        for held in report.warnings:
            warn(held.message, held.category, held.count)
        if report.error is not None:
            count = len(chunk.block) if self._takes_blocks else 1
            self._replicates.blame(report.first + len(report.rows), count)
            raise pickle.loads(report.error)
        self._progress.report(self._replicates.count)
