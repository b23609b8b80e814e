"""Replicates that are whole simulated data sets: parametric and time-series bootstraps."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyboot.core.errors import PybootTypeError, PybootValueError
from pyboot.core.named_array import named_if_any
from pyboot.core.types import BoolArray, FloatArray
from pyboot.resampling.execution.replicates import Replicates, Source
from pyboot.resampling.execution.run import Plan, on_original_data, run
from pyboot.resampling.result import BootResult
from pyboot.resampling.schemes.record import Resamples
from pyboot.resampling.statistic.copies import own, with_arguments
from pyboot.resampling.statistic.layout import Layout, read_block, read_value
from pyboot.resampling.statistic.mistakes import (
    all_equal,
    check_signature,
    nothing_random,
    warn_of_odd_replicates,
)
from pyboot.rng.state import STREAM


@dataclass(frozen=True, eq=False)
class DataSetTask:
    """The `Task` of a statistic that takes a data set alone. Its blocks are lists of data sets."""

    statistic: Callable[..., Any]
    kwargs: dict[str, Any]
    takes_blocks: bool = False

    def __post_init__(self) -> None:
        check_signature(self.statistic, ("data",), self.kwargs)

    def on_original(self, data: Any) -> tuple[FloatArray, list[str] | None]:
        """The estimate and its names."""
        if not self.takes_blocks:
            return read_value(self.call(own("data", data)))
        rows, names = read_block(self.call_block([data]), 1)
        return rows[0], names

    def items(self, block: list[Any]) -> Iterable[Any]:
        return block

    def call(self, item: Any) -> Any:
        return self._function(item)

    def call_block(self, block: list[Any]) -> Any:
        arrays = [np.asarray(data) for data in block]
        shapes = sorted({array.shape for array in arrays})
        if len(shapes) > 1:
            raise PybootValueError(
                "With vectorized=True, ran_gen must return data of one shape, so that they can be "
                f"stacked, got {shapes[0]} and {shapes[-1]}."
            )
        return self._function(np.stack(arrays))

    @functools.cached_property
    def _function(self) -> Callable[..., Any]:
        return with_arguments(self.statistic, self.kwargs)


def generated(data: Any) -> Any:
    """What ``ran_gen`` returned, as the statistic gets it. A buffer that it reuses does no harm."""
    if data is None:
        raise PybootTypeError("ran_gen returned None. It must return the simulated data.")
    return own("The value of ran_gen", data)


def cells(data: Any) -> int:
    """The size of a data set, as far as it tells."""
    return max(1, math.prod(getattr(data, "shape", ())))


class Simulation:
    """A run in two steps, between which the caller may draw: `estimate`, then `run`."""

    def __init__(self, task: DataSetTask, data: Any, count: int, plan: Plan) -> None:
        self._task, self._data, self._plan = task, data, plan
        self._replicates = Replicates(count, None)
        self._t0: FloatArray | None = None

    def estimate(self) -> None:
        with on_original_data(self._data):
            values, names = self._task.on_original(self._data)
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
        result = run(self._task, source, self._replicates, self._plan, assemble)
        # The replicates may vary without our stream, if the user draws from NumPy's.
        can_tell = len(result.t) > 1 or np.array_equal(result.t[0], np.asarray(self._t0))
        if fix and STREAM.fingerprint() == before and can_tell and all_equal(result.t):
            raise nothing_random(fix)
        warn_of_odd_replicates(result.t)
        return result
