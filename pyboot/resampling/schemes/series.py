"""The schemes of `tsboot`: simulation from a model, and blocks of consecutive rows.

Künsch (1989), The jackknife and the bootstrap for general stationary observations, Annals of
Statistics 17, 1217-1241.
Politis and Romano (1994), The stationary bootstrap, JASA 89, 1303-1313.
"""

from __future__ import annotations

import functools
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from pyboot.core.checks import require_memory
from pyboot.core.errors import bad_value
from pyboot.core.printing import format_number
from pyboot.core.types import IntArray
from pyboot.resampling.data import count_rows_of, take_rows
from pyboot.resampling.schemes.base import (
    Draws,
    IndexSampler,
    Indices,
    Resamples,
    Sampling,
    Simulation,
    Take,
    by_column,
    cells,
    in_turn,
)
from pyboot.rng.arguments import Signature
from pyboot.rng.discrete_kernel import Geometric
from pyboot.rng.state import STREAM
from pyboot.rng.stream_kernel import Stream


@dataclass(frozen=True)
class SeriesScheme(Simulation):
    """Its fields are the arguments of `tsboot`; those that it does not take keep their default."""

    n_sim: int
    l: Any = None  # noqa: E741
    endcorr: bool = True
    norm: bool = True

    why_no_bca = "It is not defined for a time-series bootstrap."
    title = "a time-series bootstrap"
    advice_if_not_random: ClassVar[str | None] = (
        'The default sim="model" needs a ran_gen(tseries, n_sim, ran_args) that draws a new '
        'series. For a block bootstrap use sim="fixed" or sim="geom", with the block length l.'
    )

    def check(self, series: Any) -> None:
        """Refuse a series that these settings do not suit."""

    def size(self, data: Any) -> int:
        return cells(data) // count_rows_of(data) * self.n_sim or 1


class ModelBased(SeriesScheme):
    name = "model"
    takes = frozenset({"n_sim", "ran_gen", "ran_args"})

    def heading(self, result: Any) -> str:
        return "MODEL BASED BOOTSTRAP FOR TIME SERIES\n"


class Blocks(SeriesScheme):
    """Joins runs of consecutive rows, and passes the series through `ran_gen` if there is one."""

    takes = frozenset({"l", "n_sim", "ran_gen", "ran_args"})
    advice_if_not_random = None
    _words: ClassVar[tuple[str, str]]  # in the heading

    def check(self, series: Any) -> None:
        if self.l is None:
            raise bad_value("l", f'give the block length for sim="{self.name}"', self.l)
        if not 1 <= self.l <= count_rows_of(series):
            raise bad_value("l", f"lie between 1 and {count_rows_of(series)}", self.l)

    def sampler(self, n: int, count: int) -> IndexSampler:
        raise NotImplementedError

    def begin(self, sampling: Sampling) -> Draws:
        series, n, simulate = sampling.data, count_rows_of(sampling.data), sampling.simulate
        has_drawn = not np.array_equal(STREAM.state(), sampling.seed)
        rows = sampling.drawn_ahead(self.sampler(n, sampling.count))
        assert rows.resamples is not None
        unlike_r = "When the statistic of tsboot draws" if has_drawn else None

        def take(count: int) -> list[Any]:
            blocks = (take_rows(series, each) for each in rows.take(count))
            return list(blocks if simulate is None else map(simulate, blocks))

        resamples = Resamples(n, self.n_sim, rows.resamples.runs, unlike_r)
        return Draws(take, self.size(series), simulate is not None, resamples)

    def heading(self, result: Any) -> str:
        blackened = "POST-BLACKENED " * (result.ran_gen is not None)
        return (
            f"{blackened}{self._words[0]} BOOTSTRAP FOR TIME SERIES\n\n"
            f"{self._words[1]} Block Length of {format_number(float(self.l), 15)}"
        )


class GeometricBlocks(Blocks):
    name = "geom"
    _words = ("STATIONARY", "Average")

    def sampler(self, n: int, count: int) -> IndexSampler:
        return functools.partial(geometric_blocks, n, self.n_sim, count, self.l)


class FixedBlocks(Blocks):
    name = "fixed"
    takes = Blocks.takes | {"endcorr"}
    _words = ("BLOCK", "Fixed")

    def check(self, series: Any) -> None:
        super().check(series)
        if self.l % 1:
            fix = f"R would repeat a value within each block. Use l={round(self.l)}."
            raise bad_value("l", 'be a whole number for sim="fixed"', self.l, fix)

    def sampler(self, n: int, count: int) -> IndexSampler:
        return functools.partial(fixed_blocks, n, self.n_sim, count, int(self.l), self.endcorr)


def fixed_blocks(n: int, width: int, count: int, length: int, wrap: bool, stream: Stream) -> Take:
    """Blocks of one length, the last cut short. With `wrap` they may pass the series' end."""
    whole, rest = divmod(width, length)
    _require_room(count, whole + 1)
    lengths = np.array([length] * whole + [rest] * (rest > 0))
    last_start = n if wrap else n - length + 1
    return _from_random_starts(
        n, last_start, np.broadcast_to(lengths, (count, len(lengths))), stream
    )


def geometric_blocks(n: int, width: int, count: int, mean_length: float, stream: Stream) -> Take:
    """Blocks of geometric lengths. All replicates draw a further one until the last is full."""
    _require_room(count, width / mean_length)
    geometric = Geometric().bind(stream, Signature("rgeom", "prob", "0 < prob <= 1", True))
    lacking = np.full(count, width)
    lengths = []
    while lacking.any():
        lengths.append(np.minimum(1 + geometric(count, 1 / mean_length), lacking))
        lacking = lacking - lengths[-1]
    return _from_random_starts(n, n, np.column_stack(lengths), stream)


def _require_room(count: int, blocks: float) -> None:
    what = f"{count:,} series of {blocks:,.0f} blocks"
    require_memory(what, 24.0 * count * blocks, "Use a smaller R or longer blocks.")


def _from_random_starts(n: int, last_start: int, lengths: IntArray, stream: Stream) -> Take:
    next_starts = in_turn(by_column(stream.indices(last_start, lengths.size), *lengths.shape))
    next_lengths = in_turn(lengths)

    def take(count: int) -> Indices:
        starts, sizes = next_starts(count).ravel(), next_lengths(count).ravel()
        shifts = np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
        rows: Indices = (np.arange(len(shifts)) + shifts) % n
        return rows.reshape(count, -1)

    return take
