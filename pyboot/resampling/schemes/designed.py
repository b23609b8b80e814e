"""Permutation, balanced and antithetic resampling.

Davison and Hinkley (1997), Bootstrap Methods and Their Application, sections 4.3 and 9.2.
Hall (1989), Antithetic resampling for the bootstrap, Biometrika 76, 713-724.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from pyboot.core.checks import require_memory
from pyboot.core.types import FloatArray, IntArray
from pyboot.resampling.groups import members
from pyboot.resampling.schemes.base import Indices, Take, by_column, empty_indices, in_turn
from pyboot.rng.sampling import sample_positions
from pyboot.rng.stream_kernel import Stream


def shuffled(values: Indices, stream: Stream) -> Indices:
    """R's ``sample(values)``."""
    return values[sample_positions(len(values), len(values), stream=stream)]


def matrix_for(groups: Sequence[IntArray], count: int) -> Indices:
    """Room for all resamples, for a scheme that works on a whole group's draws at once."""
    units = sum(map(len, groups))
    what = f"Drawing {count:,} resamples of {units:,} rows by this scheme"
    require_memory(what, 28.0 * count * max(map(len, groups)), "Use a smaller R.")
    return empty_indices(count, units, units)


def permutation(groups: Sequence[IntArray], count: int, stream: Stream) -> Take:
    """Each replicate shuffles each group."""
    units = sum(map(len, groups))
    matrix = empty_indices(count, units, units)
    for group in groups:
        for row in matrix:
            row[group] = shuffled(group, stream) if len(group) > 1 else group
    return in_turn(matrix)


def balanced(groups: Sequence[IntArray], count: int, stream: Stream) -> Take:
    """Deal out `count` shuffled copies of each group, so that all rows are used equally often."""
    matrix = matrix_for(groups, count)
    for group in groups:
        copies = np.tile(group.astype(matrix.dtype), count)
        dealt = shuffled(copies, stream) if len(group) > 1 else copies
        matrix[:, group] = dealt.reshape(count, len(group))
    return in_turn(matrix)


def antithetic(
    groups: Sequence[IntArray], count: int, influence: FloatArray, stream: Stream
) -> Take:
    """Half the resamples are drawn; the others swap each row for that of the opposite rank."""
    matrix = matrix_for(groups, count)
    half = count // 2
    for group in groups:
        size = len(group)
        drawn = by_column(stream.indices(size, half * size), half, size)
        opposite = _opposites(influence[group], stream)
        matrix[:half, group] = group[drawn]
        matrix[half : 2 * half, group] = group[opposite[drawn]]
        if count % 2:
            matrix[-1, group] = group[stream.indices(size, size)]
    return in_turn(matrix)


def _opposites(influence: FloatArray, stream: Stream) -> IntArray:
    """For each value, the position of the one as far from the other end. Ties break at random."""
    ranks = np.empty(len(influence), dtype=np.int64)
    below = 0
    for tied in members(np.unique(influence, return_inverse=True)[1]):
        places = np.arange(below, below + len(tied))
        ranks[tied] = shuffled(places, stream) if len(tied) > 1 else places
        below += len(tied)
    return np.argsort(ranks)[::-1][ranks]
