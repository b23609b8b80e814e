"""From `boot`'s arguments to the scheme that they ask for."""

from __future__ import annotations

import functools
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyboot.core.checks import as_count
from pyboot.core.coerce import as_floats, as_vector
from pyboot.core.errors import RDifferenceWarning, bad_value, warn
from pyboot.core.types import FloatArray, IntArray
from pyboot.descriptive.sums_kernel import total
from pyboot.resampling.schemes import designed, ordinary, weighted
from pyboot.resampling.schemes.base import Scheme, Source, in_turn
from pyboot.resampling.schemes.record import DrawnAhead, DrawnOneByOne, Record
from pyboot.rng.state import STREAM


def as_counts(name: str, value: Any) -> list[int]:
    """One count or several, such as `R` or `m`."""
    is_sequence = isinstance(value, list | tuple) or bool(getattr(value, "shape", ()))
    counts = [as_count(name, count) for count in (value if is_sequence else [value])]
    if not counts:
        raise bad_value(name, "hold at least one count", value)
    return counts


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


def as_influence(L: Any, units: int) -> FloatArray:
    values = as_vector("L", L).copy()
    if len(values) != units or np.isnan(values).any():
        raise bad_value("L", f"have a value, not NaN, for each of the {units} rows", L)
    return values


@dataclass(frozen=True)
class Design:
    """How to draw the resamples of a nonparametric bootstrap."""

    sim: str
    groups: list[IntArray]
    counts: list[int]
    weights: FloatArray | None
    influence: FloatArray | None
    predictions: list[int]
    one_by_one: bool

    @property
    def units(self) -> int:
        return sum(map(len, self.groups))

    def begin(self) -> tuple[Source, Record, IntArray | None]:
        """Make the draws that precede the estimate. Gives any prediction indices last."""
        if self.one_by_one:
            draw = functools.partial(ordinary.one_resample, self.groups)
            if self.weights is not None:
                draw = functools.partial(weighted.one_weighted_resample, self.groups, self.weights)
            singly = DrawnOneByOne(draw, self.units)
            return Source(functools.partial(singly.take, STREAM), self.units, True), singly, None
        record = DrawnAhead(self.scheme(), STREAM.copy())
        take = record.scheme(STREAM)
        if not any(self.predictions):
            return Source(take, self.units, False), record, None
        predicted = ordinary.prediction_indices(
            self.groups, self.predictions, sum(self.counts), STREAM
        )
        take_predicted = in_turn(predicted)
        source = Source(
            lambda count: np.hstack([take(count), take_predicted(count)]),
            self.units + predicted.shape[1],
            False,
        )
        return source, record, predicted

    def scheme(self) -> Scheme:
        if self.weights is not None:
            balance = self.sim == "balanced"
            return functools.partial(
                weighted.weighted, self.groups, self.counts, self.weights, balance
            )
        (count,) = self.counts
        if self.influence is not None:
            return functools.partial(designed.antithetic, self.groups, count, self.influence)
        schemes = {
            "ordinary": ordinary.ordinary,
            "balanced": designed.balanced,
            "permutation": designed.permutation,
        }
        return functools.partial(schemes[self.sim], self.groups, count)

    def warn_where_r_errs(self, stype: str) -> None:
        if stype == "w" and len(set(map(len, self.groups))) > 1:
            warn(
                'With stype="w", the weights sum to 1 in each stratum. With strata of unequal '
                "sizes R divides by the wrong ones, so its replicates differ.",
                RDifferenceWarning,
            )
        if self.sim == "antithetic" and len(self.groups) > 1:
            warn(
                "Each stratum is mirrored within itself. R's mirrored replicates are missing or "
                "mix the strata.",
                RDifferenceWarning,
            )
