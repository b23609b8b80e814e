"""Checks that a user's function stays the same function, during a run and after it.

R's functions assign into private copies. Python's assign into the variables around them, and look
those up anew at each call.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyboot.core.coerce import is_pandas
from pyboot.core.errors import PybootValueError
from pyboot.core.types import FloatArray
from pyboot.resampling.statistic.copies import snapshot
from pyboot.resampling.statistic.generators import Generators
from pyboot.resampling.statistic.reach import Reach, detached
from pyboot.resampling.statistic.trials import (
    SEARCH,
    Call,
    agree,
    numbers_in,
    trial,
    without_trace,
)
from pyboot.rng.state import STREAM

_CALLS_TO_CHECK = (3, 12)  # the first call is often on the original data, and changes nothing
_ROWS_TO_WATCH = 512  # spread evenly over a longer array


@dataclass(frozen=True, eq=False)
class Estimate:
    """What the statistic gave on the original data, to know it by when it is called again."""

    values: FloatArray
    seed: Any  # the state of the stream before, if the statistic drew from it
    replicates: FloatArray  # a few; a change that is nothing beside their spread is allowed

    def confirm(
        self, values: FloatArray, call: Call, function: Any, arguments: Mapping[str, Any]
    ) -> None:
        """Refuse a statistic that now gives other `values`, unless chance explains them."""
        if self._matches(values):
            return
        generators = Generators(function, arguments)
        repeats = []
        with without_trace(generators):
            copies = detached(function, arguments)
            own_generators = Generators(*copies)
            states = own_generators.states()
            for _ in range(2):
                if self.seed is not None:
                    STREAM.load(self.seed)
                repeats.append(call(*copies))
            is_random = own_generators.drawn_since(states) or not agree(*repeats)
        if not (is_random or self._matches(repeats[0])):
            raise PybootValueError(
                "The statistic has changed since the bootstrap ran: on the original data it gave "
                f"{_shown(self.values)}, and now it gives {_shown(repeats[0])}. A variable that "
                "it reads, such as that of a loop, has another value. Pass that variable as an "
                "extra argument, as in boot(data, lambda d, i, col: ..., R, col=col)."
            )

    def _matches(self, values: FloatArray) -> bool:
        if values.shape != self.values.shape:
            return False
        gaps = np.abs(self.replicates - np.nan_to_num(self.values, posinf=0, neginf=0))
        spread = gaps.max(axis=0, initial=0.0, where=np.isfinite(gaps))
        return bool(np.isclose(values, self.values, 1e-13, 1e-4 * spread, equal_nan=True).all())


def _shown(values: FloatArray) -> str:
    return ", ".join(f"{value:.7g}" for value in values[:4]) + ", ..." * (len(values) > 4)


def watched(role: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """`function`, but refused if its assignments to outer arrays carry over to later calls."""
    reach = Reach(function, {})
    if not reach.may_assign() or "shuffle" in reach.words:  # a shuffle of a shuffle is as good
        return function
    arrays = {
        name: value
        for name, value in reach.values.items()
        if is_pandas(value) or (isinstance(value, np.ndarray) and value.ndim)
    }
    return _Watch(role, function, arrays) if arrays else function


class _Watch:
    """Remembers the first call. Once an array has changed, that call must still give the same."""

    def __init__(self, role: str, function: Callable[..., Any], arrays: dict[str, Any]) -> None:
        self._role, self._function, self._arrays = role, function, arrays
        self._calls = 0

    def __reduce__(self) -> tuple[Any, ...]:
        return watched, (self._role, self._function)

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        if self._calls >= _CALLS_TO_CHECK[-1]:
            return self._function(*args, **kwargs)
        if self._calls == 0:
            return self._first_call(args, kwargs)
        self._calls += 1
        value = self._function(*args, **kwargs)
        if self._calls in _CALLS_TO_CHECK:
            self._check()
        return value

    def _first_call(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        self._contents = {name: _contents(array) for name, array in self._arrays.items()}
        self._args, self._kwargs, self._stream = snapshot(args), snapshot(kwargs), STREAM.copy()
        value = self._function(*args, **kwargs)
        self._value, self._calls = snapshot(value), 1
        return value

    def _check(self) -> None:
        changed = [k for k, array in self._arrays.items() if _contents(array) != self._contents[k]]
        if not changed:
            return
        drawn: list[bool] = []

        def first_call(function: Any, kwargs: dict[str, Any]) -> Any:
            generators = Generators(function, kwargs)
            states = generators.states()
            STREAM.restore(self._stream)
            value = function(*snapshot(self._args), **kwargs)
            drawn.append(generators.drawn_since(states))
            return value

        again, once_more = (trial(first_call, self._function, self._kwargs) for _ in range(2))
        is_repeatable = not any(drawn) and agree(again, once_more)
        if is_repeatable and not agree(again, numbers_in(self._value), SEARCH):
            name = changed[0].strip()
            raise PybootValueError(
                f"The {self._role} assigns into {name}, a variable outside it, so each call "
                f"changes the next. R would assign into a copy: work on {name}.copy()."
            )


def _contents(array: Any) -> bytes:
    step = -(-len(array) // _ROWS_TO_WATCH) or 1
    rows = array if step == 1 else array.iloc[::step] if is_pandas(array) else array[::step]
    cells = np.asarray(rows)
    return repr(cells.tolist()).encode() if cells.dtype == object else cells.tobytes()
