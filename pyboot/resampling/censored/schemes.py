"""The schemes of `censboot`. Davison and Hinkley (1997), section 3.5."""

from __future__ import annotations

import dataclasses
import functools
import math
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from pyboot.core.checks import require_memory
from pyboot.core.errors import PybootValueError
from pyboot.core.types import BoolArray, FloatArray, IntArray
from pyboot.resampling.data import part_at, take_rows, with_part
from pyboot.resampling.schemes.base import (
    Draws,
    Indices,
    KeptWhole,
    Sampling,
    Scheme,
    Simulation,
    by_column,
    cells,
    empty_indices,
    in_turn,
)
from pyboot.rng import rbinom
from pyboot.rng.sampling import sample_positions

if TYPE_CHECKING:
    from pyboot.resampling.censored.curves import SurvivalCurve

_LEAST_ACCEPTANCE = 1e-4  # of a weird data set; R would go on drawing for ever


@dataclasses.dataclass(frozen=True, eq=False)
class Lifetimes:
    """The data, the keys of their columns of times and indicators, and those columns."""

    table: Any
    keys: tuple[Any, Any]
    times: FloatArray
    failed: BoolArray

    def rows_with(self, rows: IntArray, times: FloatArray, failed: BoolArray) -> Any:
        """These rows of the table with new times and indicators, of the old types if they fit."""
        table = take_rows(self.table, rows)
        for key, values, dtype in zip(self.keys, (times, failed), self.dtypes, strict=True):
            cast = values.astype(dtype)
            table = with_part(table, (key,), cast if (cast == values).all() else values)
        return table

    @functools.cached_property
    def dtypes(self) -> list[Any]:
        return [np.asarray(part_at(self.table, (key,))).dtype for key in self.keys]


class _Censored(Scheme):
    kind: ClassVar[str]

    def heading(self, result: Any) -> str:
        return (
            f"{'STRATIFIED ' * result.stratified}{self.kind.upper()} BOOTSTRAP FOR CENSORED DATA\n"
        )

    @property
    def title(self) -> str:
        return f"a {self.kind} bootstrap"


class CensoredCases(_Censored):
    """Rows with replacement. Unlike `boot`, R draws them after the estimate, and in any stratum."""

    name, kind = "ordinary", "case resampling"
    advice_if_constant = Simulation.advice_if_constant

    def begin(self, sampling: Sampling) -> Draws:
        count = sampling.count
        matrix = empty_indices(count, sampling.units, sampling.units)
        hand_out, undrawn = in_turn(matrix), list(sampling.strata)

        def take(height: int) -> Indices:
            while undrawn:
                rows = undrawn.pop(0)
                drawn = sample_positions(len(rows), len(rows) * count, replace=True)
                matrix[:, rows] = by_column(rows[drawn], count, len(rows))
            return hand_out(height)

        return sampling.draws(take, KeptWhole(matrix))


@dataclasses.dataclass(frozen=True, eq=False)
class CurveSampling(Sampling):
    """A run that draws from the failure curve of each of `strata`, and from censoring curves."""

    lifetimes: Lifetimes = dataclasses.field(kw_only=True)
    failure: Sequence[SurvivalCurve] = ()
    censoring: Sequence[tuple[SurvivalCurve, IntArray]] = ()  # each with the rows of its stratum
    labels: Any = None  # of each row's stratum, if the statistic takes them


class Conditional(_Censored, Simulation):
    """Algorithm 3.1: new failure times, and censoring times that agree with what was observed."""

    name, kind = "cond", "conditional"

    def begin(self, sampling: Any) -> Draws:
        count, lifetimes = sampling.count, sampling.lifetimes
        what = f"The times of {count:,} data sets of {sampling.units:,} rows"
        require_memory(what, 32.0 * count * sampling.units, "Use a smaller R.")
        failures, last_failure = np.empty((count, sampling.units)), np.empty(sampling.units)
        for curve, rows in zip(sampling.failure, sampling.strata, strict=True):
            times, masses = curve.masses()
            drawn = _draw(times, masses, count * len(rows))
            failures[:, rows] = by_column(drawn, count, len(rows))
            last_failure[rows] = (curve.event_times if len(curve.events) else curve.times)[-1]
        censorings = _censoring_times(lifetimes, sampling.censoring, count)

        def data_sets() -> Iterator[Any]:
            for failure, censoring in zip(failures, censorings, strict=True):
                times, failed = np.minimum(failure, censoring), failure <= censoring
                times = np.where(np.isinf(times), last_failure, times)  # both beyond their curves
                order = np.lexsort((~failed, times))
                yield lifetimes.rows_with(order, times[order], failed[order])

        remaining = data_sets()
        return Draws(lambda height: list(islice(remaining, height)), cells(lifetimes.table), False)


def _censoring_times(
    lifetimes: Lifetimes, curves: Sequence[tuple[SurvivalCurve, IntArray]], count: int
) -> FloatArray:
    """A censored row keeps its time. A failure gets one from the part of its curve after it."""
    drawn = np.tile(lifetimes.times, (count, 1))
    for curve, rows in curves:
        times, masses = curve.masses()
        for row in rows[lifetimes.failed[rows]]:
            is_later = times > lifetimes.times[row]
            if is_later.sum() == 1:
                drawn[:, row] = times[-1]
            elif masses[is_later].any():  # or else the curve ends at this very time
                drawn[:, row] = _draw(times[is_later], masses[is_later], count)
    return drawn


def _draw(times: FloatArray, masses: FloatArray, size: int) -> FloatArray:
    return times[sample_positions(len(times), size, replace=True, prob=masses)]


class Weird(_Censored, Simulation):
    """Binomial numbers of failures at the observed times (Andersen and others 1993, IV.1.4)."""

    name = kind = "weird"

    def simulator(self, sampling: Any) -> Callable[[], Any]:
        curves, lifetimes = sampling.failure, sampling.lifetimes
        _require_failures(curves)
        at_risk = np.concatenate([curve.at_risk for curve in curves])
        hazards = np.concatenate([curve.events for curve in curves]) / at_risk
        homes = np.repeat(np.arange(len(curves)), [len(curve.events) for curve in curves])

        # One entry for each failure time and each censored row, in the order of a data set.
        censored = [rows[~lifetimes.failed[rows]] for rows in sampling.strata]
        times = np.concatenate(
            [*(curve.event_times for curve in curves), lifetimes.times[np.concatenate(censored)]]
        )
        strata = np.append(homes, np.repeat(np.arange(len(curves)), list(map(len, censored))))
        order = np.lexsort((times, strata))
        first_rows, copies = np.array([rows[0] for rows in sampling.strata]), np.ones_like(order)

        def draw() -> Any:
            failures = np.zeros(len(homes))
            while not np.bincount(homes, failures).all():  # every stratum needs one
                failures = np.atleast_1d(rbinom(len(homes), at_risk, hazards))
            copies[: len(homes)] = failures
            entries = np.repeat(order, copies[order])
            rows = first_rows[strata[entries]]
            table = lifetimes.rows_with(rows, times[entries], entries < len(homes))
            return table if sampling.labels is None else (table, sampling.labels[rows])

        return draw


def _require_failures(curves: Sequence[SurvivalCurve]) -> None:
    none = (np.prod((1 - curve.events / curve.at_risk) ** curve.at_risk) for curve in curves)
    if (chance := math.prod(1 - each for each in none)) < _LEAST_ACCEPTANCE:
        raise PybootValueError(
            'With sim="weird", each data set needs a failure in every stratum, and the chance of '
            f'that is {chance:.2g}. Merge strata with few failures, or use sim="cond".'
        )
