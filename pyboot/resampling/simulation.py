"""The steps of a bootstrap whose replicates are simulated data sets: parametric or time series."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot.core.checks import as_flag, as_function
from pyboot.core.errors import PybootTypeError
from pyboot.core.named_array import named_if_any
from pyboot.core.renumbering import with_renumbering
from pyboot.core.types import BoolArray, FloatArray
from pyboot.resampling.execution.replicates import Replicates
from pyboot.resampling.execution.run import Plan, on_original_data, run
from pyboot.resampling.result import BootResult
from pyboot.resampling.schemes.base import Source
from pyboot.resampling.schemes.record import Resamples
from pyboot.resampling.statistic.arguments import own_argument
from pyboot.resampling.statistic.changes import watched
from pyboot.resampling.statistic.copies import copier, index_of, own, row_labels_of, snapshot
from pyboot.resampling.statistic.layout import Layout
from pyboot.resampling.statistic.mistakes import (
    all_equal,
    check_generator,
    nothing_random,
    warn_of_odd_replicates,
)
from pyboot.resampling.statistic.row_labels import check_fresh_index
from pyboot.resampling.statistic.simulated import DataSetTask
from pyboot.resampling.statistic.summaries import summary_name
from pyboot.rng.state import STREAM


def simulator(
    ran_gen: Any, data: Any, settings: dict[str, Any], first: str
) -> Callable[[Any], Any]:
    """Check `ran_gen` on the user's `data`, and bind it to the `settings` that follow them.

    The result takes disposable data, and gives a simulated data set that shares nothing with them.
    `first` is what the documentation calls the first argument.
    """
    check_generator(ran_gen, (first, *settings))
    owned = [own_argument(name, value, index_of(data)) for name, value in settings.items()]
    check_fresh_index("function ran_gen", ran_gen, data, tuple(settings.values()), {})
    generate = with_renumbering(watched("function ran_gen", ran_gen), row_labels_of(data))

    def simulate(disposable: Any) -> Any:
        simulated = generate(disposable, *map(snapshot, owned))
        if simulated is None:
            raise PybootTypeError("ran_gen returned None. It must return the simulated data.")
        return own("The value of ran_gen", simulated)

    return simulate


def cells(data: Any) -> int:
    """The size of a data set, as far as it tells."""
    if type(data) is dict:
        return max(1, sum(map(cells, data.values())))
    return max(1, math.prod(getattr(data, "shape", ())))


class Simulation:
    """A run in two steps, between which the caller may draw: `estimate`, then `run`."""

    def __init__(self, task: DataSetTask, data: Any, count: int, plan: Plan) -> None:
        self.task, self._data, self._plan = task, data, plan
        self._replicates = Replicates(count)
        self._t0: FloatArray | None = None

    def estimate(self) -> None:
        with on_original_data(self._data):
            values, names = self.task.on_original(self._data)
            self._replicates.adopt(Layout.of(values, names))
        self._t0 = named_if_any(values, names)

    def run(
        self,
        source: Source,
        fields: dict[str, Any],
        fix: str = "",
        resamples: Callable[[BoolArray], Resamples] | None = None,
    ) -> BootResult:
        """Compute the replicates. If nothing in them was random, fail with the advice `fix`."""

        def assemble(done: Replicates) -> BootResult:
            return BootResult(
                t0=self._t0,
                t=done.finished_rows(),
                R=int(done.finished.sum()),
                data=own("data", self._data),
                labels=done.layout.names if done.layout and self._t0 is None else None,
                resamples=resamples(done.finished) if resamples else None,
                **fields,
            )

        before = STREAM.fingerprint()
        result = run(self.task, source, self._replicates, self._plan, assemble)
        # The replicates may vary without our stream, if the user draws from NumPy's.
        can_tell = len(result.t) > 1 or np.array_equal(result.t[0], np.asarray(self._t0))
        if fix and STREAM.fingerprint() == before and can_tell and all_equal(result.t):
            raise nothing_random(fix)
        warn_of_odd_replicates(result.t, result.sim, result.data)
        return result


def parametric_run(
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
    task = DataSetTask.of(statistic, data, kwargs, takes_blocks)
    simulate = None if ran_gen is None else simulator(ran_gen, data, {"mle": mle}, "data")
    data, mle = own("data", data), snapshot(mle, task.row_labels)
    copy = copier(data, ran_gen or statistic)

    def one_data_set() -> Any:
        return copy(data) if simulate is None else simulate(copy(data))

    simulation = Simulation(task, data, count, plan)
    simulation.estimate()
    source = Source(lambda size: [one_data_set() for _ in range(size)], cells(data), True)
    return simulation.run(
        source,
        fields | {"ran_gen": ran_gen, "mle": mle},
        fix="Give a ran_gen(data, mle) that draws new data, such as "
        "ran_gen=lambda d, p: pb.rnorm(len(d), p[0], p[1]).",
    )
