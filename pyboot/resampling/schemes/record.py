"""The resamples that a run really used, kept as what it takes to draw them again."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, Protocol

import numpy as np

from pyboot.core.types import BoolArray, IntArray
from pyboot.resampling.schemes.base import Indices, Scheme, Take
from pyboot.rng.stream_kernel import Stream

_BLOCK_CELLS = 2**20
_STATE_CELLS = 626


class Record(Protocol):
    def replay(self) -> Take:
        """The same rows again, leaving the user's stream alone."""


@dataclass(frozen=True)
class DrawnAhead:
    """Resamples that are all drawn before the statistic first runs."""

    scheme: Scheme
    start: Stream

    def replay(self) -> Take:
        return self.scheme(self.start.copy())


@dataclass(frozen=True)
class DrawnOneByOne:
    """Resamples drawn between calls of a statistic, which may itself move the stream.

    Each is remembered as itself or as the state that it was drawn from, whichever is smaller.
    """

    draw: Callable[[Stream], IntArray]
    width: int
    memory: list[Any] = field(default_factory=list)

    def take(self, stream: Stream, count: int) -> Indices:
        if self.width <= _STATE_CELLS:
            rows = np.array([self.draw(stream) for _ in range(count)], dtype=np.int16)
            self.memory.extend(rows)
            return rows
        drawn = []
        for _ in range(count):
            with stream.lock:
                self.memory.append(stream.state())
                drawn.append(self.draw(stream))
        return np.array(drawn)

    def replay(self) -> Take:
        remembered, stream = iter(self.memory), Stream()

        def recall(kept: Any) -> Any:
            if self.width <= _STATE_CELLS:
                return kept
            stream.load(kept)
            return self.draw(stream)

        return lambda count: np.array([recall(next(remembered)) for _ in range(count)])


@dataclass(frozen=True)
class Resamples:
    """The resamples behind the rows of ``t``.

    Each of `runs` is a record and which of its replicates were finished. `unlike_r` is why R's
    ``boot.array`` would rebuild other resamples than these, if it would.
    """

    units: int
    width: int
    runs: tuple[tuple[Record, BoolArray], ...]
    unlike_r: str | None = None

    def blocks(self) -> Iterator[IntArray]:
        """The rows of indices in order, a bounded number at a time."""
        height = max(1, _BLOCK_CELLS // max(self.width, self.units))
        for record, finished in self.runs:
            wanted = np.trim_zeros(finished, "b")
            take = record.replay()
            for start in range(0, len(wanted), height):
                kept = wanted[start : start + height]
                rows = take(len(kept))
                if kept.any():
                    yield np.array(rows if kept.all() else rows[kept], dtype=np.int64, order="C")

    def followed_by(self, other: Resamples) -> Resamples:
        return dataclasses.replace(self, runs=self.runs + other.runs)
