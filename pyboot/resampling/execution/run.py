"""One run of a bootstrap: from the estimate to the last replicate, or to the error that ends it."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from pyboot.core.checks import as_choice, as_count, as_flag
from pyboot.core.coerce import is_instance
from pyboot.core.errors import bad_type, bad_value, warn
from pyboot.resampling.execution.progress import Progress
from pyboot.resampling.execution.replicates import Replicates, Task
from pyboot.resampling.schemes.base import Source
from pyboot.resampling.statistic.mistakes import add_division_hint, add_indexing_hint

ResultT = TypeVar("ResultT")

_ROW_CELLS = 2**16  # indices made ready at once for a statistic that takes one replicate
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


@contextlib.contextmanager
def on_original_data(data: Any) -> Iterator[None]:
    """Annotate an error that comes before the first replicate."""
    try:
        yield
    except BaseException as error:
        error.add_note("This came from the statistic on the original data, before any replicate.")
        add_indexing_hint(error, data)
        vars(error)["partial"] = None
        raise


def run(
    task: Task,
    source: Source,
    replicates: Replicates,
    plan: Plan,
    assemble: Callable[[Replicates], ResultT],
) -> ResultT:
    """Fill `replicates` and assemble the result. Any exception carries the finished part."""
    progress = Progress(replicates.total, plan.progress)
    try:
        with contextlib.closing(progress):
            if plan.workers is None and plan.client is None:
                _run_here(task, source, replicates, progress)
            else:
                from pyboot.resampling.execution.parallel import run_on_workers

                run_on_workers(task, source, replicates, progress, plan.workers, plan.client)
    except BaseException as error:
        error.add_note(_salvage_note(replicates))
        add_division_hint(error)
        vars(error)["partial"] = assemble(replicates)
        raise
    return assemble(replicates)


def _run_here(task: Task, source: Source, replicates: Replicates, progress: Progress) -> None:
    if task.takes_blocks:
        height = source.block_height
    else:
        height = 1 if source.draws_as_it_goes else max(1, _ROW_CELLS // source.width)
    for first in range(0, replicates.total, height):
        count = min(height, replicates.total - first)
        try:
            replicates.evaluate(task, source.take(count), progress.report)
        except BaseException:
            replicates.blame(replicates.count, count if task.takes_blocks else 1)
            raise


def _salvage_note(replicates: Replicates) -> str:
    where = f"This came in {replicates.blamed} of {replicates.total}. " if replicates.blamed else ""
    if not replicates.finished.any():
        return f"{where}No replicate was finished."
    return (
        f"{where}The finished replicates ({replicates.finished.sum()}) are a usable result: this "
        "exception's .partial (at a prompt, sys.last_value.partial)."
    )
