"""The kinds of workers, behind one interface. The task and its data reach each worker once."""

from __future__ import annotations

import contextlib
import tempfile
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import BrokenExecutor, CancelledError
from pathlib import Path
from typing import Any, TypeAlias

from pyboot.core.errors import PybootValueError
from pyboot.resampling.execution.replicates import ReplicateTask
from pyboot.resampling.execution.worker import (
    Chunk,
    ChunkReport,
    run_chunk,
    run_chunk_from_bytes,
    run_chunk_from_file,
)

# Runs chunks and passes on each report as it comes. Chunks that a worker's death cost give none.
Pool: TypeAlias = Callable[[list[Chunk], Callable[[ChunkReport], None]], None]

PATIENCE_SECONDS = 30.0  # with a cluster that has no workers


@contextlib.contextmanager
def own_thread_pool(task: ReplicateTask) -> Iterator[Pool]:
    """For a bootstrap inside a worker's statistic: other threads would wait for its stream."""

    def run(chunks: list[Chunk], receive: Callable[[ChunkReport], None]) -> None:
        for chunk in chunks:
            receive(run_chunk(task, chunk))

    yield run


@contextlib.contextmanager
def joblib_pool(pickled_task: bytes, workers: int) -> Iterator[Pool]:
    from joblib import Parallel, delayed

    with tempfile.TemporaryDirectory(prefix="pyboot-") as folder:
        path = Path(folder, "task.pickle")
        path.write_bytes(pickled_task)

        def run(chunks: list[Chunk], receive: Callable[[ChunkReport], None]) -> None:
            parallel = Parallel(
                workers, "loky", return_as="generator_unordered", batch_size=1, max_nbytes=None
            )
            with contextlib.suppress(BrokenExecutor):
                reports = parallel(delayed(run_chunk_from_file)(str(path), c) for c in chunks)
                try:
                    for report in reports:
                        receive(report)
                except BaseException as error:
                    reports.throw(error)  # stops the workers, and raises it again

        yield run


@contextlib.contextmanager
def dask_pool(pickled_task: bytes, client: Any) -> Iterator[Pool]:
    from distributed import KilledWorker

    # Dask advises scattering large data, but only a task's result is made again if its worker dies.
    # It stays pickled, since Dask's own pickling between workers would lose a formula's globals.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        task = client.submit(bytes, pickled_task, pure=False)

    def run(chunks: list[Chunk], receive: Callable[[ChunkReport], None]) -> None:
        pending = {client.submit(run_chunk_from_bytes, task, chunk, pure=False) for chunk in chunks}
        try:
            while pending:
                for future in _next_finished(client, pending):
                    pending.remove(future)
                    with contextlib.suppress(KilledWorker, CancelledError):
                        receive(future.result(timeout=PATIENCE_SECONDS))
        finally:
            client.cancel(list(pending))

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
