"""Permutation, balanced and antithetic resampling.

Davison and Hinkley (1997), Bootstrap Methods and Their Application, sections 4.3 and 9.2.
Hall (1989), Antithetic resampling for the bootstrap, Biometrika 76, 713-724.
"""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from pyboot.core.types import FloatArray, IntArray
from pyboot.resampling.groups import members
from pyboot.resampling.schemes.base import (
    Draws,
    Sampling,
    Scheme,
    Take,
    by_column,
    empty_indices,
    in_turn,
)
from pyboot.resampling.schemes.weighted import matrix_for, shuffled, weighted
from pyboot.rng.sampling_kernel import fill_permutations
from pyboot.rng.stream_kernel import Stream

_SHUFFLED_AT_ONCE = 2**16


class Permutation(Scheme):
    name = "permutation"
    counts_vary = False
    why_no_intervals = (
        'Replicates from sim="permutation" follow the null hypothesis and give no interval. '
        "They give a p-value: use boot_pval."
    )
    advice_if_constant = (
        "Permute one variable against the others, as in x[i] beside y, not whole rows d[i]."
    )

    def begin(self, sampling: Sampling) -> Draws:
        return sampling.drawn_ahead(partial(permutation, sampling.strata, sampling.count))

    def heading(self, result: Any) -> str:
        return f"{'STRATIFIED ' * result.stratified}DATA PERMUTATION\n"


def permutation(groups: Sequence[IntArray], count: int, stream: Stream) -> Take:
    """Each replicate shuffles each group."""
    units = sum(map(len, groups))
    matrix = empty_indices(count, units, units)
    for group in groups:
        height = max(1, _SHUFFLED_AT_ONCE // len(group))
        for first in range(0, count, height):
            positions = np.zeros((min(height, count - first), len(group)), np.int64)
            if len(group) > 1:
                fill_permutations(stream, positions)
            matrix[first : first + height, group] = group[positions]
    return in_turn(matrix)


class Balanced(Scheme):
    name = "balanced"
    takes = frozenset({"stype", "strata", "weights"})

    def begin(self, sampling: Sampling) -> Draws:
        strata, weights = sampling.strata, sampling.weights
        if weights is None:
            return sampling.drawn_ahead(partial(balanced, strata, sampling.count))
        return sampling.drawn_ahead(partial(weighted, strata, sampling.counts, weights, True))

    def heading(self, result: Any) -> str:
        if result.stratified:
            return super().heading(result)
        return f"BALANCED {'WEIGHTED ' * result.weighted}BOOTSTRAP\n"


def balanced(groups: Sequence[IntArray], count: int, stream: Stream) -> Take:
    """Deal out `count` shuffled copies of each group, so that all rows are used equally often."""
    matrix = matrix_for(groups, count)
    for group in groups:
        copies = np.tile(group.astype(matrix.dtype), count)
        dealt = shuffled(copies, stream) if len(group) > 1 else copies
        matrix[:, group] = dealt.reshape(count, len(group))
    return in_turn(matrix)


class Antithetic(Scheme):
    name = "antithetic"
    takes = frozenset({"stype", "strata", "L"})
    strata_unlike_r = (
        "Each stratum is mirrored within itself. R's mirrored replicates are missing or mix the "
        "strata."
    )

    def begin(self, sampling: Sampling) -> Draws:
        assert sampling.influence is not None
        sampler = partial(antithetic, sampling.strata, sampling.count, sampling.influence)
        return sampling.drawn_ahead(sampler)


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
