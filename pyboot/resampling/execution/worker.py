"""What runs on a worker: a chunk of replicates, each with a random stream of its own."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import pickle
import threading
import traceback
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from uuid import UUID

import cloudpickle

from pyboot.core.errors import HeldWarning, WarningsOnce
from pyboot.core.types import FloatArray
from pyboot.resampling.replicates import Layout, ReplicateTable, ReplicateTask
from pyboot.resampling.statistic.reach import Generators
from pyboot.rng.state import STREAM

# A process has one stream, so the threads of one Dask worker take turns with it.
_stream_in_use = threading.RLock()
_abandoned_runs: set[UUID] = set()
is_inside_chunk = ContextVar("is_inside_chunk", default=False)
OUR_STREAM = "<pyboot>"


@dataclass(frozen=True)
class Chunk:
    """Consecutive replicates of a run: the first one's position, their block and their streams."""

    run: UUID
    first: int
    block: Any
    states: Any
    layout: Layout | None
    seeds: dict[str, bytes]  # of the generators that are not ours

    def singles(self) -> list[Chunk]:
        rows = (slice(k, k + 1) for k in range(len(self.block)))
        return [
            dataclasses.replace(
                self, first=self.first + row.start, block=self.block[row], states=self.states[row]
            )
            for row in rows
        ]


@dataclass(frozen=True)
class ChunkReport:
    """The finished rows of a chunk; all of them, unless there is a pickled `error`."""

    first: int
    rows: FloatArray
    layout: Layout | None
    drew: set[str]  # the names of the generators that the statistic drew from
    warnings: list[HeldWarning]
    error: bytes | None


def run_chunk(task: ReplicateTask, chunk: Chunk) -> ChunkReport:
    replicates = ReplicateTable(len(chunk.block), chunk.layout)
    drew: set[str] = set()
    error = None
    generators = Generators(task.user_call.function, task.user_call.kwargs)
    with _stream_in_use, WarningsOnce() as held:
        if chunk.run in _abandoned_runs:
            return ChunkReport(chunk.first, replicates.t[:0], None, drew, [], None)
        entered = is_inside_chunk.set(True)
        try:
            with generators.put_back():
                for part in [chunk] if task.takes_blocks else chunk.singles():
                    STREAM.load(part.states[0])
                    generators.reseed(chunk.seeds, part.first)
                    before = STREAM.fingerprint()
                    replicates.evaluate(task, part.block, lambda _: None)
                    drew |= generators.drawn_since_reseed(chunk.seeds, part.first)
                    if STREAM.fingerprint() != before:
                        drew.add(OUR_STREAM)
        except BaseException as raised:
            error = _pickled_error(raised)
        finally:
            is_inside_chunk.reset(entered)
        rows = replicates.t[: replicates.count]
        return ChunkReport(chunk.first, rows, replicates.layout, drew, held.take(), error)


def abandon(run: UUID) -> None:
    """Wait until no worker that is a thread of this process will touch the user's stream again."""
    _abandoned_runs.add(run)
    with _stream_in_use:
        pass


def run_sent_chunk(sent: Path | bytes, chunk: Chunk) -> ChunkReport:
    """Run a chunk of a task that came as a file or as a pickle. A worker opens it once in a run."""
    with _stream_in_use:
        return run_chunk(_open(chunk.run, sent), chunk)


@functools.lru_cache(maxsize=1)
def _open(run: UUID, sent: Path | bytes) -> Any:
    return pickle.loads(sent.read_bytes() if isinstance(sent, Path) else sent)


def _pickled_error(error: BaseException) -> bytes:
    """The error with its traceback as a note or, if it cannot be pickled, a description of it."""
    error.add_note("On the worker:\n" + "".join(traceback.format_tb(error.__traceback__)).rstrip())
    vars(error).pop("partial", None)
    for form in (error, _ByFields(error)):
        with contextlib.suppress(Exception):
            pickled: bytes = cloudpickle.dumps(form)
            pickle.loads(pickled)
            return pickled
    return pickle.dumps(RuntimeError("".join(traceback.format_exception_only(error)).rstrip()))


@dataclass(frozen=True)
class _ByFields:
    """Unpickles as an exception whose ``__init__`` does not take its own ``args``."""

    error: BaseException

    def __reduce__(self) -> tuple[Any, ...]:
        return _without_init, (type(self.error), self.error.args), vars(self.error)


def _without_init(kind: type[BaseException], args: tuple[Any, ...]) -> BaseException:
    return kind.__new__(kind, *args)
