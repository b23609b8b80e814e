"""Runs of consecutive rows, for time series.

Künsch (1989), The jackknife and the bootstrap for general stationary observations, Annals of
Statistics 17, 1217-1241.
Politis and Romano (1994), The stationary bootstrap, JASA 89, 1303-1313.
"""

from __future__ import annotations

import functools

import numpy as np

from pyboot.core.checks import require_memory
from pyboot.core.types import IntArray
from pyboot.resampling.schemes.base import Indices, Scheme, Take, by_column, in_turn
from pyboot.rng.arguments import Signature
from pyboot.rng.discrete_kernel import Geometric
from pyboot.rng.stream_kernel import Stream


def block_scheme(sim: str, n: int, width: int, count: int, length: float, wrap: bool) -> Scheme:
    """The scheme "fixed" or "geom", for `count` series of `width` rows out of `n`."""
    if sim == "fixed":
        return functools.partial(fixed_blocks, n, width, count, int(length), wrap)
    return functools.partial(geometric_blocks, n, width, count, length)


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
