"""The user's functions that take a data set and no indices: such a statistic, and `ran_gen`."""

from __future__ import annotations

import functools
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyboot.core.arguments import signature_of, snapshot
from pyboot.core.checks import as_function
from pyboot.core.errors import PybootTypeError, PybootValueError, bad_type
from pyboot.core.types import FloatArray
from pyboot.resampling.data import index_of, own
from pyboot.resampling.replicates import ReplicateTask, only_row, read_value
from pyboot.resampling.statistic.binding import UserCall, check_signature, copier_for
from pyboot.resampling.statistic.labels import with_index_settled


@dataclass(frozen=True, eq=False)
class DataSetTask(ReplicateTask):
    """A statistic that takes a data set and no indices. Its blocks are lists of data sets."""

    data: Any
    user_call: UserCall
    vectorized: bool

    @classmethod
    def of(
        cls, statistic: Any, data: Any, kwargs: dict[str, Any], given: Any, vectorized: bool = False
    ) -> DataSetTask:
        """Check and bind a user's statistic. `data` are our copy of those that were `given`."""
        call = UserCall.of("statistic", statistic, kwargs, index_of(given))
        check_signature(statistic, ("data",), kwargs)
        return cls(data, call if vectorized else with_index_settled(call, data, [()]), vectorized)

    def __getstate__(self) -> dict[str, Any]:
        """Workers get the simulated data sets, and need not be sent the original."""
        return vars(self) | {"data": None}

    def on_original(self) -> tuple[FloatArray, list[str] | None]:
        """The estimate and its names."""
        if self.vectorized:
            return read_value(only_row(self.call_block([self.data])))
        return read_value(self.call(snapshot(self.data)))

    def call(self, item: Any) -> Any:
        return self.user_call.bound(item)

    def call_block(self, block: list[Any]) -> Any:
        if isinstance(block[0], dict):
            return self.call({key: np.stack([data[key] for data in block]) for key in block[0]})
        arrays = [np.asarray(data) for data in block]
        shapes = sorted({array.shape for array in arrays})
        if len(shapes) > 1:
            raise PybootValueError(
                "With vectorized=True, ran_gen must return data of one shape, so that they can be "
                f"stacked, got {shapes[0]} and {shapes[-1]}."
            )
        return self.call(np.stack(arrays))


def simulator(ran_gen: Any, data: Any, first: str, settings: dict[str, Any]) -> Callable[..., Any]:
    """Bind `ran_gen` to the `settings` that follow the user's `data`, which it calls `first`.

    The result simulates a data set from the one that it is given, or else from a copy of `data`.
    """
    require_call("ran_gen", as_function("ran_gen", ran_gen), (first, *settings), {})
    in_order = functools.partial(_by_position, ran_gen)
    call = UserCall.of("function ran_gen", in_order, settings, index_of(data))
    fresh = copier_for(own("data", data), ran_gen, {})
    generate = with_index_settled(call, data, [()]).bound

    def simulate(given: Any = None) -> Any:
        simulated = generate(fresh() if given is None else given)
        if simulated is None:
            raise PybootTypeError("ran_gen returned None. It must return the simulated data.")
        return own("The value of ran_gen", simulated)

    return simulate


def require_call(name: str, function: Any, args: Any, kwargs: Any, when: str = "") -> None:
    """Refuse a function that cannot take the positional arguments named in `args`."""
    try:
        if (signature := signature_of(function)) is not None:
            signature.bind(*args, **kwargs)
    except TypeError as mismatch:
        rule = f"take the arguments ({', '.join(args)}){when}"
        raise bad_type(name, rule, function, f"Here: {mismatch}.") from None


def _by_position(ran_gen: Callable[..., Any], data: Any, **settings: Any) -> Any:
    return ran_gen(data, *settings.values())
