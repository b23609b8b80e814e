"""The steps of a bootstrap that simulates from a fitted model."""

from __future__ import annotations

from typing import Any

from pyboot.core.checks import as_flag, as_function
from pyboot.resampling.execution.replicates import Source
from pyboot.resampling.execution.run import Plan
from pyboot.resampling.result import BootResult
from pyboot.resampling.simulation import DataSetTask, Simulation, cells, generated
from pyboot.resampling.statistic.copies import copier, own, own_arguments, snapshot
from pyboot.resampling.statistic.mistakes import check_generator
from pyboot.resampling.statistic.summaries import summary_name


def simulate(
    data: Any,
    count: int,
    ran_gen: Any,
    mle: Any,
    kwargs: dict[str, Any],
    vectorized: Any,
    plan: Plan,
    fields: dict[str, Any],
) -> BootResult:
    """Compute the estimate, then simulate and evaluate in turn. `fields` go into the result."""
    statistic = as_function("statistic", fields["statistic"])
    takes_blocks = as_flag("vectorized", vectorized) and not summary_name(statistic)
    task = DataSetTask(statistic, own_arguments(kwargs), takes_blocks)
    if ran_gen is not None:
        check_generator(ran_gen, ("data", "mle"))
    data, mle = own("data", data), snapshot(mle)
    copy = copier(data)

    def one_data_set() -> Any:
        return copy(data) if ran_gen is None else generated(ran_gen(copy(data), snapshot(mle)))

    simulation = Simulation(task, data, count, plan)
    simulation.estimate()
    source = Source(lambda size: [one_data_set() for _ in range(size)], cells(data), True)
    return simulation.run(
        source,
        fields | {"ran_gen": ran_gen, "mle": snapshot(mle)},
        fix="Give a ran_gen(data, mle) that draws new data, such as "
        "ran_gen=lambda d, p: pb.rnorm(len(d), p[0], p[1]).",
    )
