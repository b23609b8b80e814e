"""What a scheme is, what it draws, and how a result remembers that."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, Protocol, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pyboot.core.arguments import snapshot
from pyboot.core.checks import require_memory
from pyboot.core.errors import bad_value
from pyboot.core.types import BoolArray, FloatArray, IntArray
from pyboot.rng.state import STREAM
from pyboot.rng.stream_kernel import Stream

_BLOCK_CELLS, _REPLAY_CELLS = 2**18, 2**20
_STATE_CELLS = 626  # of the random generator

# Positions, one row for each replicate, in any integer type.
Indices: TypeAlias = NDArray[Any]

# Gives the next so many replicates' rows. They are valid until the following call.
Take: TypeAlias = Callable[[int], Indices]

# Makes, from a stream, all the draws that R makes before the first replicate, and hands them out.
IndexSampler: TypeAlias = Callable[[Stream], Take]


class Scheme:
    """A way to draw the replicates of a bootstrap; `boot` takes one as `sim`.

    The least that a new scheme needs is a `name` and `resample`. To draw otherwise than one
    resample after another, it replaces `begin`. The attributes say what it supports.
    """

    name: ClassVar[str] = "custom"  # the result's `sim`
    takes: ClassVar[frozenset[str]] = frozenset({"stype", "strata"})  # of the optional arguments
    gives_indices: ClassVar[bool] = True  # of the units, and not whole data sets
    counts_vary: ClassVar[bool] = True  # so that influence values can be found by regression
    why_no_intervals: ClassVar[str | None] = None
    why_no_bca: ClassVar[str | None] = None
    strata_unlike_r: ClassVar[str | None] = None  # why R draws other resamples within strata
    advice_if_not_random: ClassVar[str | None] = None  # for a scheme that the user's code drives
    advice_if_constant: ClassVar[str] = (
        "Unless the data are constant, the statistic ignores its resample: compute it from "
        "d[i], or d.iloc[i] for a DataFrame, not from d."
    )

    def resample(self, stratum: IntArray) -> Any:
        """Draw as many positions as `stratum` has, from among its own, as with `pb.sample`."""
        raise NotImplementedError

    def begin(self, sampling: Sampling) -> Draws:
        """Make the draws that precede the first replicate. Here that is all, and they are kept."""
        matrix = empty_indices(sampling.count, sampling.units, sampling.units)
        for row in matrix:
            for stratum in sampling.strata:
                drawn = np.asarray(self.resample(stratum.copy()))
                if drawn.shape != stratum.shape or not np.isin(drawn, stratum).all():
                    rule = f"return {len(stratum)} of the positions that it is given"
                    raise bad_value(f"{type(self).__name__}.resample", rule, drawn)
                row[stratum] = drawn
        return sampling.draws(in_turn(matrix), KeptWhole(matrix))

    def heading(self, result: Any) -> str:
        """The lines above the call in the print-out of a `BootResult`."""
        qualities = "STRATIFIED " * result.stratified + "WEIGHTED " * result.weighted
        return f"{qualities}{self.name.upper()} BOOTSTRAP\n"

    @property
    def title(self) -> str:
        """What messages call such a run."""
        return f"a {self.name} bootstrap"


@dataclass(frozen=True, eq=False)
class Sampling:
    """What a run asks of its scheme. The units are rows or, when `clustered`, clusters."""

    data: Any
    counts: Sequence[int]  # of replicates, for each row of `weights`
    seed: Any  # the state of the stream when the run began
    strata: Sequence[IntArray] = ()  # the units in each
    weights: FloatArray | None = None
    influence: FloatArray | None = None
    predictions: Sequence[int] = (0,)
    simple: bool = False
    clustered: bool = False
    simulate: Callable[..., Any] | None = None  # `ran_gen`, of a data set or else of the data

    @property
    def count(self) -> int:
        return sum(self.counts)

    @property
    def units(self) -> int:
        return sum(map(len, self.strata))

    def draws(self, take: Take, record: ResampleRecord, unlike_r: str | None = None) -> Draws:
        """Resamples that `take` hands out, and that `record` can give again."""
        runs = ((record, np.ones(self.count, bool)),)
        return Draws(take, self.units, False, Resamples(self.units, self.units, runs, unlike_r))

    def drawn_ahead(self, sampler: IndexSampler) -> Draws:
        """Resamples that `sampler` draws all at once. We keep the stream's state in their place."""
        with STREAM.lock:  # another thread's draws would put the record out of step
            record = DrawnAhead(sampler, STREAM.copy())
            return self.draws(sampler(STREAM), record)


def empty_indices(count: int, width: int, units: int) -> Indices:
    """Room for `count` resamples, in the narrowest type that holds positions below `units`."""
    dtype = np.min_scalar_type(units)
    what = f"The indices of {count:,} resamples of {width:,} rows"
    require_memory(what, float(count) * width * dtype.itemsize, "Use a smaller R.")
    return np.empty((count, width), dtype)


def in_turn(matrix: Indices) -> Take:
    """Hand out the rows of a finished matrix."""
    taken = 0

    def take(count: int) -> Indices:
        nonlocal taken
        taken += count
        return matrix[taken - count : taken]

    return take


def by_column(draws: Indices, count: int, width: int) -> Indices:
    """R's ``matrix(draws, count, width)``."""
    return draws.reshape(width, count).T


def count_rows(indices: Indices, units: int) -> IntArray:
    """How often each unit appears in each row."""
    cells = indices + np.arange(len(indices))[:, None] * units
    return np.bincount(cells.ravel("K"), minlength=len(indices) * units).reshape(-1, units)


@dataclass(frozen=True)
class Draws:
    """What a scheme hands the driver: ``take(k)`` gives the next k resamples or data sets.

    Each has about `width` cells. If `take` `draws_as_it_goes`, it shares the random stream with the
    statistic, so the two must take turns to give R's numbers.
    """

    take: Callable[[int], Any]
    width: int
    draws_as_it_goes: bool
    resamples: Resamples | None = None
    predicted: IntArray | None = None  # the further indices that `m` asks for

    @property
    def block_height(self) -> int:
        """The most replicates to take as one block."""
        return max(1, _BLOCK_CELLS // self.width)


class ResampleRecord(Protocol):
    def replay(self) -> Take:
        """Give the same resamples again, without moving the user's stream."""


@dataclass(frozen=True)
class KeptWhole:
    matrix: Indices

    def replay(self) -> Take:
        return in_turn(self.matrix)


@dataclass(frozen=True)
class DrawnAhead:
    """Resamples that are all drawn before the statistic first runs."""

    scheme: IndexSampler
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
    runs: tuple[tuple[ResampleRecord, BoolArray], ...]
    unlike_r: str | None = None

    def blocks(self) -> Iterator[IntArray]:
        """The rows of indices in order, a bounded number at a time."""
        height = max(1, _REPLAY_CELLS // max(self.width, self.units))
        for record, finished in self.runs:
            wanted = np.trim_zeros(finished, "b")
            take = record.replay()
            for start in range(0, len(wanted), height):
                kept = wanted[start : start + height]
                rows = take(len(kept))
                if kept.any():
                    yield np.array(rows if kept.all() else rows[kept], dtype=np.int64, order="C")

    def limited_to(self, finished: BoolArray) -> Resamples:
        """The resamples of a single run, without those whose replicates were not finished."""
        return Resamples(self.units, self.width, ((self.runs[0][0], finished),), self.unlike_r)


def cells(data: Any) -> int:
    """Roughly how many values a data set holds."""
    if type(data) is dict:
        return max(1, sum(map(cells, data.values())))
    return max(1, math.prod(getattr(data, "shape", ())))


class Simulation(Scheme):
    """A scheme that simulates each data set just before its use, by its `simulator`."""

    gives_indices = False
    advice_if_constant = (
        "Check that the statistic uses its argument, not the original data, and that set_seed is "
        "called before the run, not inside it."
    )

    def simulator(self, sampling: Sampling) -> Callable[[], Any]:
        """A function that draws one data set."""
        return sampling.simulate or (lambda: snapshot(sampling.data))

    def size(self, data: Any) -> int:
        """The cells in one data set."""
        return cells(data)

    def begin(self, sampling: Sampling) -> Draws:
        draw = self.simulator(sampling)
        return Draws(lambda count: [draw() for _ in range(count)], self.size(sampling.data), True)


class Parametric(Simulation):
    name = "parametric"
    takes = frozenset({"ran_gen", "mle"})
    advice_if_not_random = (
        "Give a ran_gen(data, mle) that draws new data, such as "
        "ran_gen=lambda d, p: pb.rnorm(len(d), p[0], p[1])."
    )
