"""The individual and the period of each row, and which rows follow which in time."""

from __future__ import annotations

import functools
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.sparse import csgraph

from pyboot.core.errors import PybootValueError, RDifferenceWarning, warn
from pyboot.core.types import FloatArray, IntArray
from pyboot.formula.factors import drop_unused
from pyboot.formula.frame import ModelFrame
from pyboot.formula.variables import Factor

REPEATED_PAIRS = (
    "The panel has duplicate couples (id-time): copies of an individual are merged into one. "
    "To resample a panel, use resample_clusters or boot(cluster=), which relabel each copy."
)
_QUARTER = re.compile(r"(\d{4})[- ]?[Qq]([1-4])")
_YEARS = range(1700, 2200)
_PARTS_OF_A_YEAR = {  # by the number that the year is multiplied with
    10: range(1, 5),  # quarters or halves
    100: range(1, 54),  # months or weeks
    10_000: [100 * month + day for month in range(1, 13) for day in range(1, 32)],
}


class Groups:
    """Rows grouped by the levels of a factor that occur."""

    def __init__(self, factor: Factor) -> None:
        used = drop_unused(factor)
        self.codes, self.labels = used.codes, used.levels
        self.sizes = np.bincount(self.codes)

    def __len__(self) -> int:
        return len(self.sizes)

    def sums(self, values: FloatArray) -> FloatArray:
        """The sum of each column in each group."""
        totals = np.zeros((len(self), *values.shape[1:]))
        np.add.at(totals, self.codes, values)
        return totals

    def totals(self, weights: FloatArray | None) -> Any:
        """The weight of each group; without weights, its size."""
        return self.sizes if weights is None else np.bincount(self.codes, weights)

    def means(self, values: FloatArray, weights: FloatArray | None = None) -> FloatArray:
        """The mean of each column in each group."""
        weighted = values if weights is None else np.transpose(values.T * weights)
        return np.transpose(self.sums(weighted).T / self.totals(weights))

    def demean(self, values: FloatArray, weights: FloatArray | None = None) -> FloatArray:
        """Each value less its group's mean."""
        return values - self.means(values, weights)[self.codes]


@dataclass(frozen=True, eq=False)
class PanelIndex:
    """Two factors with an entry for each row, and the `names` of their columns."""

    names: tuple[str, str]
    individual: Factor
    period: Factor

    def __len__(self) -> int:
        return len(self.individual)

    def take(self, rows: IntArray) -> PanelIndex:
        """The index of some rows. Periods that they lack still count as gaps."""
        factors = (self.individual, self.period)
        return PanelIndex(self.names, *(Factor(f.codes[rows], f.levels, f.kind) for f in factors))

    @functools.cached_property
    def individuals(self) -> Groups:
        """The rows of each individual."""
        return Groups(self.individual)

    @functools.cached_property
    def periods(self) -> Groups:
        """The rows of each period."""
        return Groups(self.period)

    def groups(self, effect: str) -> Groups:
        """The periods for the effect "time", and otherwise the individuals."""
        return self.periods if effect == "time" else self.individuals

    @functools.cached_property
    def _pairs(self) -> IntArray:
        return self.individual.codes * len(self.period.levels) + self.period.codes

    def order(self) -> IntArray:
        """The positions that sort the rows by individual, then period."""
        return np.argsort(self._pairs, kind="stable")

    def pair_labels(self) -> list[str]:
        """A label such as "1-1935" for each row."""
        return list(self.individual.labels() + "-" + self.period.labels())

    def has_repeats(self) -> bool:
        """Whether an individual has two rows in one period."""
        return len(np.unique(self._pairs)) < len(self)

    def is_balanced(self) -> bool:
        """Whether every individual is seen in every period."""
        return len(np.unique(self._pairs)) == len(self.individuals) * len(self.periods)

    @functools.cached_property
    def cohorts(self) -> tuple[IntArray, IntArray]:
        """The cohort of each individual and of each period.

        Two individuals are in one cohort if a chain of shared periods connects them.
        """
        count, size = len(self.individuals), len(self.individuals) + len(self.periods)
        if self.is_balanced():
            labels = np.zeros(size, dtype=np.int64)
        else:
            ends = (self.individuals.codes, count + self.periods.codes)
            links = sparse.csr_array((np.ones(len(self)), ends), shape=(size, size))
            labels = csgraph.connected_components(links, directed=False)[1]
        return labels[:count], labels[count:]

    @property
    def cohort_count(self) -> int:
        """The number of cohorts; usually 1."""
        return int(self.cohorts[0].max()) + 1

    def sorted_frame(self, frame: ModelFrame) -> ModelFrame:
        """A frame of this panel's data, with its rows in the order of individual, then period."""
        order = self.take(frame.rows).order()
        return frame if (np.diff(order) == 1).all() else frame.take(order)

    def refuse_repeats(self, needed_by: str) -> None:
        """Raise if the rows of a period cannot be told apart."""
        if self.has_repeats():
            raise PybootValueError(
                f"{needed_by} needs one row for each {self.names[0]} and {self.names[1]}, and some "
                "pairs are repeated. To resample a panel, use resample_clusters or "
                "boot(cluster=), which relabel each copy."
            )

    def rows_before(self, steps: int, times: FloatArray) -> IntArray:
        """For each row, the individual's row `steps` earlier on the clock `times`, or -1."""
        rows = pd.MultiIndex.from_arrays([self.individual.codes, times])
        wanted = pd.MultiIndex.from_arrays([self.individual.codes, times - steps])
        return np.asarray(rows.get_indexer(wanted), dtype=np.int64)

    def lag_times(self) -> FloatArray:
        """The time of each row for R's ``lag``: its period if a number, or else its rank."""
        times = _as_numbers(self.period.levels)
        if times is None:
            times = self._level_steps()
        return times[self.period.codes]

    def coded_times(self) -> FloatArray | None:
        """The time of each row if periods are codes such as 20014 or 200112; otherwise None."""
        codes = _as_numbers(self.period.levels)
        times = None if codes is None else _decoded_times(codes)
        return None if times is None else times[self.period.codes]

    def period_places(self) -> IntArray:
        """The rank in time of each row's period, among those that these rows have."""
        places = np.unique(self.steps(), return_inverse=True)[1]
        if not np.array_equal(places, self.periods.codes):
            warn(
                "The periods are taken in order of time; R sorts them as text.", RDifferenceWarning
            )
        return places

    def steps(self) -> FloatArray:
        """The rank of each row's period: two are adjacent if no period lies between them."""
        return self._level_steps()[self.period.codes]

    def _level_steps(self) -> FloatArray:
        levels = self.period.levels
        if self.period.kind == "ordered":
            return np.arange(len(levels), dtype=np.float64)
        times = _as_numbers(levels)
        if times is None:
            times = _calendar_times(levels)
        if times is None or len(set(times)) < len(levels):
            raise PybootValueError(
                f"The periods in {self.names[1]!r}, such as {levels[0]!r}, are not distinct "
                "numbers or dates, so their order is unknown. Make the column an ordered "
                "categorical: pandas.Categorical(x, categories=[...], ordered=True)."
            )
        return np.argsort(np.argsort(times)).astype(np.float64)


def _as_numbers(levels: Any) -> FloatArray | None:
    numbers = np.asarray(pd.to_numeric(levels, errors="coerce"), dtype=np.float64)
    return numbers if np.isfinite(numbers).all() else None


def _decoded_times(codes: FloatArray) -> FloatArray | None:
    """Count the periods in codes of a year and a part of it: 2001.4, 20014, 200112 or 20011231.

    The parts that occur make up a year, so that a part which one year lacks is still a gap. Dates
    are ranked, as they are when held as dates.
    """
    if codes.max() < _YEARS.stop:
        codes = np.round(10 * codes, 6)
    if (codes % 1).any():
        return None
    for unit, allowed in _PARTS_OF_A_YEAR.items():
        years, parts = np.divmod(codes, unit)
        if np.isin(years, _YEARS).all() and np.isin(parts, allowed).all():
            seasons, season = np.unique(parts, return_inverse=True)
            if len(seasons) == 1:
                return None
            times = (
                np.argsort(np.argsort(codes)) if unit == 10_000 else years * len(seasons) + season
            )
            is_one_year = np.ptp(years) == 0 and unit < 10_000  # which may be any numbers at all
            return None if is_one_year else np.asarray(times, dtype=np.float64)
    return None


def _calendar_times(levels: tuple[str, ...]) -> FloatArray | None:
    """The ranks of dates, or of quarters such as "2001Q3"."""
    texts = [_QUARTER.sub(lambda m: f"{m[1]}-{3 * int(m[2]):02}", level) for level in levels]
    dates = pd.to_datetime(texts, format="ISO8601", errors="coerce", utc=True)
    return None if dates.hasnans else np.asarray(pd.Series(dates).rank(), dtype=np.float64)
