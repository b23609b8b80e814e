"""Importance resampling: rows drawn with unequal probabilities.

Davison and Hinkley (1997), Bootstrap Methods and Their Application, section 9.4.
Booth, Hall and Wood (1993), Balanced importance resampling for the bootstrap, Annals of Statistics
21, 286-298.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from pyboot.core.checks import require_memory
from pyboot.core.coerce import as_floats
from pyboot.core.errors import bad_value
from pyboot.core.types import FloatArray, IntArray
from pyboot.descriptive.sums_kernel import total
from pyboot.resampling.schemes.base import Indices, Take, by_column, empty_indices, in_turn
from pyboot.rng.sampling import sample_positions
from pyboot.rng.stream_kernel import Stream


def as_weights(weights: Any, sets: int, groups: list[IntArray]) -> FloatArray:
    """One row of probabilities for each of the `sets` of replicates, summing to 1 in each group."""
    units = sum(map(len, groups))
    given = as_floats("weights", weights)
    if given.shape != (sets, units) and not (sets == 1 and given.shape in ((units,), (units, 1))):
        rule = f"have one value for each of the {units} rows"
        if sets > 1:
            rule = f"be a {sets} by {units} matrix, with one row for each element of R"
        raise bad_value("weights", rule, weights)
    if not (np.isfinite(given) & (given >= 0)).all():
        raise bad_value("weights", "be finite and not negative", weights)
    shares = given.reshape(sets, units).copy()
    for row in shares:
        for group in groups:
            mass = total(row[group])
            if not 0 < mass < np.inf:
                raise bad_value("weights", "have a positive, finite sum in each stratum", weights)
            row[group] /= mass
    return shares


def shuffled(values: Indices, stream: Stream) -> Indices:
    """R's ``sample(values)``."""
    return values[sample_positions(len(values), len(values), stream=stream)]


def matrix_for(groups: Sequence[IntArray], count: int) -> Indices:
    """Room for all resamples, for a scheme that works on a whole group's draws at once."""
    units = sum(map(len, groups))
    what = f"Drawing {count:,} resamples of {units:,} rows by this scheme"
    require_memory(what, 28.0 * count * max(map(len, groups)), "Use a smaller R.")
    return empty_indices(count, units, units)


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
    """One weighted resample, as ``simple=True`` draws it."""
    return np.array(weighted(groups, [1], weights, False, stream)(1)[0], dtype=np.int64)


def _independent_draws(shares: FloatArray, size: int, stream: Stream) -> IntArray:
    return sample_positions(len(shares), size, True, shares, stream)


def _balanced_draws(shares: FloatArray, size: int, stream: Stream) -> IntArray:
    """Each position gets its expected count, rounded down. The rest are drawn by the fractions."""
    expected = size * (shares / total(shares))
    whole = np.floor(expected)
    pool = np.repeat(np.arange(len(shares)), whole.astype(np.int64))
    if len(pool) < size:
        rest = sample_positions(len(shares), size - len(pool), False, expected - whole, stream)
        pool = np.concatenate([pool, rest])
    return shuffled(pool, stream)
