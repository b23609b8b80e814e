"""Sampling with replacement within strata.

R fills its whole matrix of indices by column, so a replicate's draws lie far apart in the stream.
Where that matrix would be large we keep the generator's state at the top of each column instead,
and draw a band of rows at a time from those.
"""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np

from pyboot.core.checks import require_memory
from pyboot.core.errors import bad_value
from pyboot.core.types import IntArray
from pyboot.resampling.schemes.base import (
    DrawnOneByOne,
    Draws,
    Indices,
    Sampling,
    Scheme,
    Take,
    by_column,
    empty_indices,
    in_turn,
)
from pyboot.resampling.schemes.weighted import one_weighted_resample, weighted
from pyboot.rng.state import STREAM
from pyboot.rng.stream_kernel import Stream, fill_columns

LARGEST_MATRIX = 2**26  # cells
BAND_CELLS = 2**25
_STATE_BYTES = 2504
_FEWEST_BAND_ROWS = 256  # enough draws to be worth loading a column's state
_TILE_CELLS = 2**17  # drawn by column, then transposed while still in the processor's cache
_FEWEST_TILE_COLUMNS = 64
# Transposing takes a quarter of the time of a bootstrap of a mean. It is needless while a row that
# is spread over the columns still fits in the processor's cache.
_MOST_KEPT_BY_COLUMN = 2048


class Ordinary(Scheme):
    name = "ordinary"
    takes = frozenset({"stype", "strata", "weights", "m", "simple", "cluster"})

    def begin(self, sampling: Sampling) -> Draws:
        strata, counts, weights = sampling.strata, sampling.counts, sampling.weights
        if sampling.simple or sampling.clustered:
            return _one_by_one(sampling)
        if weights is not None:
            return sampling.drawn_ahead(functools.partial(weighted, strata, counts, weights, False))
        draws = sampling.drawn_ahead(functools.partial(ordinary, strata, sampling.count))
        return _with_predictions(draws, sampling) if any(sampling.predictions) else draws

    def heading(self, result: Any) -> str:
        kind = "STRATIFIED " * result.stratified + "WEIGHTED " * result.weighted
        kind += "CLUSTER " * (result.cluster is not None)
        return f"{kind or 'ORDINARY NONPARAMETRIC '}BOOTSTRAP\n"


def ordinary(groups: Sequence[IntArray], count: int, stream: Stream) -> Take:
    """`count` resamples, each position drawn from its own group."""
    units = sum(map(len, groups))
    if count * units > LARGEST_MATRIX and 4 * count > _STATE_BYTES:
        return _Bands(groups, count, stream).take
    matrix = empty_indices(count, units, units)
    if units <= _MOST_KEPT_BY_COLUMN:
        matrix = by_column(matrix, count, units)
    for group in groups:
        for start, tile in _tiles(len(group), count):
            if len(group) > 1:
                stream.fill_indices(tile.reshape(-1), len(group))
            _place(matrix, tile, group, start)
    return in_turn(matrix)


def one_resample(groups: Sequence[IntArray], stream: Stream) -> IntArray:
    """A resample drawn by itself, as ``sample(group, replace=TRUE)`` in each group."""
    if len(groups) == 1:
        return stream.indices(len(groups[0]), len(groups[0]))
    resample = np.empty(sum(map(len, groups)), dtype=np.int64)
    for group in groups:
        resample[group] = group[stream.indices(len(group), len(group))] if len(group) > 1 else group
    return resample


def _one_by_one(sampling: Sampling) -> Draws:
    draw = functools.partial(one_resample, sampling.strata)
    if sampling.weights is not None:
        draw = functools.partial(one_weighted_resample, sampling.strata, sampling.weights)
    record = DrawnOneByOne(draw, sampling.units)
    unlike_r = None if sampling.clustered else "After simple=TRUE"
    draws = sampling.draws(functools.partial(record.take, STREAM), record, unlike_r)
    return dataclasses.replace(draws, draws_as_it_goes=True)


def _with_predictions(draws: Draws, sampling: Sampling) -> Draws:
    """Add the further indices that `m` asks for: from each stratum, or for one count from all."""
    count, sizes, strata = sampling.count, sampling.predictions, sampling.strata
    if len(sizes) not in (1, len(strata)):
        raise bad_value("m", f"be one count, or one for each of {len(strata)} strata", sizes)
    require_memory(f"{count:,} times {sum(sizes):,} prediction indices", 24.0 * count * sum(sizes))
    pools = zip(strata if len(sizes) > 1 else [np.arange(sampling.units)], sizes, strict=True)
    predicted = np.hstack(
        [by_column(pool[STREAM.indices(len(pool), count * m)], count, m) for pool, m in pools]
    )
    further = in_turn(predicted)
    return dataclasses.replace(
        draws,
        take=lambda count: np.hstack([draws.take(count), further(count)]),
        width=sampling.units + sum(sizes),
        predicted=predicted,
    )


def _tiles(columns: int, count: int) -> Iterator[tuple[int, Indices]]:
    """Room for a few columns at a time, each laid out as a row, and the first one's number."""
    width = min(columns, max(_FEWEST_TILE_COLUMNS, _TILE_CELLS // max(count, 1)))
    width = max(1, min(width, BAND_CELLS // max(count, 1)))
    tile = np.zeros((width, count), dtype=np.int32)
    for start in range(0, columns, width):
        yield start, tile[: columns - start]


def _place(matrix: Indices, tile: Indices, group: IntArray, start: int) -> None:
    columns = slice(start, start + len(tile))
    if len(group) == matrix.shape[1]:
        matrix[:, columns] = tile.T
    else:
        matrix[:, group[columns]] = group[tile].T


class _Bands:
    """Gives the rows of R's matrix a band at a time, by drawing each column's part again."""

    def __init__(self, groups: Sequence[IntArray], count: int, stream: Stream) -> None:
        self._units = sum(map(len, groups))
        self._height = max(_FEWEST_BAND_ROWS, BAND_CELLS // self._units)
        require_memory(
            f"Resampling {self._units:,} rows {count:,} times",
            float(self._units) * (_STATE_BYTES + 4 * self._height),
        )
        self._groups = groups
        self._states = [
            stream.column_states(len(group), count, len(group)) if len(group) > 1 else None
            for group in groups
        ]
        self._undrawn = count
        self._band = empty_indices(min(self._height, count), self._units, self._units)
        self._waiting = self._band[:0]

    def take(self, count: int) -> Indices:
        parts = []
        while count > len(self._waiting):
            parts.append(self._waiting.copy())
            count -= len(self._waiting)
            self._draw_band()
        rows, self._waiting = self._waiting[:count], self._waiting[count:]
        return np.vstack([*parts, rows]) if parts else rows

    def _draw_band(self) -> None:
        self._waiting = self._band[: self._undrawn]
        self._undrawn -= len(self._waiting)
        for group, states in zip(self._groups, self._states, strict=True):
            for start, tile in _tiles(len(group), len(self._waiting)):
                if states is not None:
                    fill_columns(states[start : start + len(tile)], tile, len(group))
                _place(self._waiting, tile, group, start)
