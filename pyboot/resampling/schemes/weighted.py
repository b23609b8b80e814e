"""Importance resampling: rows drawn with unequal probabilities.

Davison and Hinkley (1997), Bootstrap Methods and Their Application, section 9.4.
Booth, Hall and Wood (1993), Balanced importance resampling for the bootstrap, Annals of Statistics
21, 286-298.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pyboot.core.types import FloatArray, IntArray
from pyboot.descriptive.sums_kernel import total
from pyboot.resampling.schemes.base import Take, by_column, in_turn
from pyboot.resampling.schemes.designed import matrix_for, shuffled
from pyboot.rng.sampling import sample_positions
from pyboot.rng.stream_kernel import Stream


def weighted(
    groups: Sequence[IntArray],
    counts: Sequence[int],
    weights: FloatArray,
    balance: bool,
    stream: Stream,
) -> Take:
    """For each row of `weights`, as many resamples as `counts` says."""
    matrix = matrix_for(groups, sum(counts))
    draw = _balanced_draws if balance else _independent_draws
    for rows, shares in zip(np.split(matrix, np.cumsum(counts)[:-1]), weights, strict=True):
        for group in groups if len(rows) else ():
            drawn = draw(shares[group], len(rows) * len(group), stream)
            rows[:, group] = by_column(group[drawn], len(rows), len(group))
    return in_turn(matrix)


def one_weighted_resample(
    groups: Sequence[IntArray], weights: FloatArray, stream: Stream
) -> IntArray:
    """A resample drawn by itself."""
    return np.array(weighted(groups, [1], weights, False, stream)(1)[0], dtype=np.int64)


def _independent_draws(shares: FloatArray, size: int, stream: Stream) -> IntArray:
    return sample_positions(len(shares), size, True, shares, stream)


def _balanced_draws(shares: FloatArray, size: int, stream: Stream) -> IntArray:
    """Each position as often as expected, rounded down; the fractions compete for the rest."""
    expected = size * (shares / total(shares))
    whole = np.floor(expected)
    pool = np.repeat(np.arange(len(shares)), whole.astype(np.int64))
    if len(pool) < size:
        rest = sample_positions(len(shares), size - len(pool), False, expected - whole, stream)
        pool = np.concatenate([pool, rest])
    return shuffled(pool, stream)
