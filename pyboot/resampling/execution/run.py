"""The loop that evaluates a task on all its replicates, here or on workers."""

from __future__ import annotations

import contextlib

from pyboot.resampling.execution.replicates import Plan, Progress, ReplicateTable, ReplicateTask
from pyboot.resampling.schemes.base import Draws

_ROW_CELLS = 2**16  # indices made ready at once for a statistic that takes one replicate


def fill_table(
    task: ReplicateTask, draws: Draws, table: ReplicateTable, plan: Plan, title: str | None = None
) -> None:
    """Compute the statistic on each replicate, a block at a time. `title` is the progress bar's."""
    with contextlib.closing(Progress(table.total, plan.progress, title)) as progress:
        if plan.workers or plan.client:
            from pyboot.resampling.execution.parallel import run_on_workers

            return run_on_workers(task, draws, table, progress, plan)
        height = 1 if draws.draws_as_it_goes else max(1, _ROW_CELLS // draws.width)
        height = draws.block_height if task.takes_blocks else height
        for first in range(0, table.total, height):
            count = min(height, table.total - first)
            try:
                table.evaluate(task, draws.take(count), progress.report)
            except BaseException:
                table.blame(table.count, count if task.takes_blocks else 1)
                raise
