"""The user's statistic, bound to its data and extra arguments."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyboot.core.alignment import require_same_order
from pyboot.core.arguments import with_arguments
from pyboot.core.checks import as_choice, as_flag
from pyboot.core.coerce import as_floats
from pyboot.core.errors import bad_value
from pyboot.core.types import FloatArray, IntArray
from pyboot.descriptive import moments, rowwise
from pyboot.descriptive.axes import is_logical
from pyboot.resampling.data import count_rows_of, index_of, own_rows, take_rows
from pyboot.resampling.groups import (
    Clusters,
    column_or_vector,
    find_clusters,
    members,
    normalised,
    stratum_codes,
    stratum_sizes,
)
from pyboot.resampling.replicates import Layout, Plan, ReplicateTask, only_row, read_value
from pyboot.resampling.schemes.base import count_rows
from pyboot.resampling.statistic.binding import UserCall, check_signature, copier_for
from pyboot.resampling.statistic.clustered import Stacking, StackingTrials
from pyboot.resampling.statistic.labels import with_index_settled
from pyboot.resampling.statistic.trials import RecordedEstimate

_OF_ROWS = {
    "mean": rowwise.row_means,
    "median": rowwise.row_medians,
    "sd": rowwise.row_sds,
    "var": rowwise.row_variances,
}


class ResampleForm:
    """How the statistic gets a resample, as `stype` says. This base class gives it as indices."""

    is_weights = False  # weights may be any fractions, so they count no rows and allow derivatives

    def of(self, indices: IntArray, sizes: FloatArray) -> Any:
        """One resample, or a matrix of them, in this form. `sizes` has each unit's stratum size."""
        return indices

    def indices(self, resample: Any) -> Any:
        """The inverse of `of` for one resample, unless it `is_weights`."""
        return resample

    def recounted(self, strata: IntArray, unit: int, count: int) -> Any:
        """The sample that holds one unit 0 or 2 times, and each other once."""
        everyone = np.arange(len(strata))
        return np.append(everyone, unit) if count else np.delete(everyone, unit)

    def for_r(self, resample: Any) -> Any:
        """The resample as a statistic written in R expects it."""
        return resample + 1


class AsFrequencies(ResampleForm):
    def of(self, indices: IntArray, sizes: FloatArray) -> Any:
        return count_rows(np.atleast_2d(indices), len(sizes)).reshape(*indices.shape[:-1], -1)

    def indices(self, resample: Any) -> Any:
        return np.repeat(np.arange(len(resample)), resample.astype(int))

    def recounted(self, strata: IntArray, unit: int, count: int) -> Any:
        counts = np.ones(len(strata), np.int64)
        counts[unit] = count
        return counts

    def for_r(self, resample: Any) -> Any:
        return resample


class AsWeights(AsFrequencies):
    is_weights = True

    def of(self, indices: IntArray, sizes: FloatArray) -> Any:
        return super().of(indices, sizes) / sizes

    def recounted(self, strata: IntArray, unit: int, count: int) -> Any:
        weights, peers = 1 / stratum_sizes(strata), strata == strata[unit]
        if peers.sum() > 1:
            weights[unit] *= count
            weights[peers] /= weights[peers].sum()
        return weights


FORMS = {"i": ResampleForm(), "f": AsFrequencies(), "w": AsWeights()}
STYPES = tuple(FORMS)


@dataclass(frozen=True, eq=False)
class Evaluator(ReplicateTask):
    """Computes the statistic on resamples of units: rows or, when clustered, clusters.

    A resample comes in the `form` that `stype` names: indices, frequencies or weights. A statistic
    may offer ``on_block(indices)``, which then stands in for it on whole blocks of replicates, and
    one written in R has ``index_origin = 1``.
    """

    data: Any
    user_call: UserCall
    stype: str
    strata: IntArray  # one code for each unit
    clusters: Clusters | None
    vectorized: bool
    predictions: int = 0  # how many further indices the statistic gets as its third argument
    layout: Layout | None = None  # known once the statistic has seen the original data
    stacking: Stacking = dataclasses.field(default=Stacking())  # what is stacked with the clusters
    estimate: RecordedEstimate | None = None  # what the statistic gave in the run
    plan: Plan = dataclasses.field(default=Plan())  # the run's, for the jackknife to use too

    def __getstate__(self) -> dict[str, Any]:
        """Leave out the cached properties, and the plan, whose workers belong to this process."""
        fields = (field.name for field in dataclasses.fields(self))
        return {name: getattr(self, name) for name in fields if name != "plan"}

    @functools.cached_property
    def jackknives(self) -> dict[Any, FloatArray]:
        """The values of each kind of jackknife so far computed, units by statistics."""
        return {}

    @property
    def statistic(self) -> Callable[..., Any]:
        return self.user_call.function

    @property
    def kwargs(self) -> dict[str, Any]:
        return self.user_call.kwargs

    @property
    def form(self) -> ResampleForm:
        return FORMS[self.stype]

    @property
    def units(self) -> int:
        return len(self.strata)

    @functools.cached_property
    def summary(self) -> str | None:
        """The name of the statistic, if it is one of our summaries on a plain vector."""
        is_vector = len(getattr(self.data, "shape", ())) == 1
        is_plain = is_vector and self.clusters is None and not self.kwargs
        return summary_name(self.statistic) if is_plain and self.stype == "i" else None

    @property
    def values(self) -> FloatArray:
        """The vector that `summary` summarises."""
        return as_floats("data", self.data)

    def replace(self, statistic: Any, stype: Any, kwargs: dict[str, Any]) -> Evaluator:
        """The same data under other settings. A new statistic gets only the new `kwargs`."""
        old = self.user_call
        stype = self.stype if stype is None else as_choice("stype", stype, STYPES)
        is_same = statistic is None or statistic is self.statistic
        if is_same and stype == self.stype and not kwargs:
            return self
        index = index_of(self.data) if old.labels is None else old.labels
        call = UserCall.of("statistic", old.function if is_same else statistic, kwargs, index)
        if is_same:
            logs = old.logs.difference(call.kwargs) | call.logs
            call = dataclasses.replace(call, kwargs=old.kwargs | call.kwargs, logs=logs)
        vectorized = self.vectorized and is_same
        other = Evaluator(self.data, call, stype, self.strata, self.clusters, vectorized)
        return dataclasses.replace(other, predictions=self.predictions, plan=self.plan).prepared()

    def prepared(self) -> Evaluator:
        """Check the statistic's signature, and settle which index and which rows it will get."""
        passed = ("data", self.stype, "predicted")[: 3 if self.predictions else 2]
        takes_data_alone = summary_name(self.statistic) and not self.predictions
        check_signature(self.statistic, passed[:1] if takes_data_alone else passed, self.kwargs)
        call, by_row = self.user_call, self._by_row
        if call.labels is not None:
            everyone, shifted = np.arange(by_row.units), np.arange(by_row.units)
            for stratum in members(by_row.strata):  # a resample with repeats, in another order
                shifted[stratum] = stratum[-1 - np.arange(len(stratum)) // 2]
            examples = [by_row._after_data(by_row._in_stype(i)) for i in (everyone, shifted)]
            call = with_index_settled(call, self.data, examples)
        if self.clusters is None:
            return self if call is self.user_call else dataclasses.replace(self, user_call=call)
        by_row = dataclasses.replace(by_row, user_call=call)
        trials = StackingTrials(
            by_row._on_rows, call.function, self.data, call.arguments, self.clusters
        )
        return dataclasses.replace(self, user_call=call, stacking=trials.stacking())

    @property
    def _by_row(self) -> Evaluator:
        """This evaluator as if it resampled single rows, and not clusters."""
        if self.clusters is None:
            return self
        return dataclasses.replace(self, strata=self.strata[self.clusters.codes], clusters=None)

    def _on_rows(
        self, statistic: Any, data: Any, kwargs: dict[str, Any], order: IntArray, rows: IntArray
    ) -> FloatArray:
        """For trials: `statistic` on the resample `rows` of `data`, our data put in `order`."""
        call = dataclasses.replace(self.user_call, function=statistic, kwargs=kwargs)
        other = dataclasses.replace(self, user_call=call, data=data, strata=self.strata[order])
        return other._read(other._in_stype(rows))[0]

    def _in_stype(self, indices: Any) -> Any:
        """One resample, or a matrix of them, as fresh indices, frequencies or weights."""
        return self.form.of(np.array(indices, dtype=np.int64, order="C"), self._stratum_sizes)

    def original(self) -> Any:
        """The resample that is the data themselves."""
        return self._in_stype(np.arange(self.units))

    def on_original(self) -> tuple[FloatArray, list[str] | None]:
        """The estimate and its names. Clusters keep their own order and labels here."""
        by_row = self._by_row
        values, names = by_row._read(by_row.original())
        if self.estimate is not None:
            everyone = np.arange(by_row.units)
            self.estimate.confirm(
                values,
                lambda f, kwargs: by_row._on_rows(f, self.data, kwargs, everyone, everyone),
                self.statistic,
                self.kwargs,
            )
        return values, names

    def __call__(self, resample: Any) -> FloatArray:
        """The statistic's values on one resample, in the order of those on the original data."""
        values, names = self._read(np.array(resample))
        return values if self.layout is None else self.layout.align(values, names)

    def _read(self, resample: Any) -> tuple[FloatArray, list[str] | None]:
        """The statistic's values on a resample of the units, and their names."""
        if self.clusters is None:
            value = self._call_once(self._copy(), resample)
        elif self.form.is_weights:  # each row gets its cluster's weight, and nothing is stacked
            codes = self.clusters.codes
            value = self._call_once(self._copy(), normalised(resample[codes], self.strata[codes]))
        else:
            value = self.call(self.form.indices(resample))
        return read_value(value)

    def _call_once(self, data: Any, resample: Any, /, **stacked: Any) -> Any:
        value = self._function(data, *self._after_data(resample), **stacked)
        return only_row(value) if self.vectorized else value

    def _after_data(self, resample: Any) -> tuple[Any, ...]:
        """The statistic's positional arguments after the data, for a single resample."""
        extra = [np.zeros(self.predictions, dtype=np.int64)] if self.predictions else []
        return tuple(x[None] if self.vectorized else x for x in (resample, *extra))

    def _call_stacked(self, clusters: Clusters, drawn: IntArray) -> Any:
        """The statistic of the drawn clusters, stacked, where each row then counts once."""
        data, kwargs = self._stack(drawn)
        n = count_rows_of(data)
        everyone = self.form.of(np.arange(n), np.ones(n))
        if self.form.is_weights:
            everyone = normalised(everyone, np.repeat(self.strata[drawn], clusters.sizes[drawn]))
        return self._call_once(data, everyone, **kwargs)

    # As a `ReplicateTask`, its blocks are matrices of indices.

    @functools.cached_property
    def takes_blocks(self) -> bool:
        is_whole_block = self.vectorized and self.clusters is None
        return is_whole_block or self.summary is not None or hasattr(self.statistic, "on_block")

    def items(self, block: Any) -> Iterable[Any]:
        if self.clusters is not None:
            return np.asarray(block, dtype=np.int64)
        arguments = self._arguments(block)
        items: Iterable[Any] = zip(*arguments, strict=True) if self.predictions else arguments[0]
        return items

    def call(self, item: Any) -> Any:
        if self.clusters is not None:
            return self._call_stacked(self.clusters, item)
        if self.predictions:
            return self._function(self._copy(), *item)
        return self._function(self._copy(), item)

    def call_block(self, block: Any) -> Any:
        if self.summary is not None:
            is_share = self.summary == "mean" and is_logical(self.data)  # R does not refine these
            of_rows = rowwise.row_plain_means if is_share else _OF_ROWS[self.summary]
            return rowwise.of_resamples(of_rows, self.values, block)
        if hasattr(self.statistic, "on_block"):
            return self.statistic.on_block(block)
        return self._function(self._copy(), *self._arguments(block))

    def _arguments(self, block: Any) -> list[Any]:
        """What follows the data in the statistic's calls, one row for each replicate."""
        resamples = self._in_stype(block[:, : self.units])
        if not self.predictions:
            return [resamples]
        return [resamples, np.array(block[:, self.units :], dtype=np.int64, order="C")]

    @functools.cached_property
    def _stratum_sizes(self) -> FloatArray:
        return stratum_sizes(self.strata)

    @functools.cached_property
    def _stack(self) -> Callable[[IntArray], tuple[Any, dict[str, Any]]]:
        assert self.clusters is not None
        return self.stacking.stacker(self.clusters, self.data, self.user_call.arguments)

    @functools.cached_property
    def _copy(self) -> Callable[[], Any]:
        return copier_for(self.data, self.statistic, self.kwargs)

    @functools.cached_property
    def _function(self) -> Callable[..., Any]:
        if summary_name(self.statistic):
            return with_arguments(SummaryStatistic(self.statistic, self.stype), self.kwargs)
        function = self.user_call.bound
        inner = getattr(self.statistic, "func", self.statistic)  # of a functools.partial
        if getattr(inner, "index_origin", 0) == 1:  # a function written in R
            return functools.partial(_counting_from_one, function, self.form)
        return function


def _counting_from_one(
    function: Any, form: ResampleForm, data: Any, i: Any, /, *predicted: Any, **kwargs: Any
) -> Any:
    return function(data, form.for_r(i), *(p + 1 for p in predicted), **kwargs)


def make_evaluator(
    data: Any,
    statistic: Any,
    stype: str = "i",
    strata: Any = None,
    cluster: Any = None,
    kwargs: Mapping[str, Any] | None = None,
    vectorized: bool = False,
    predictions: int = 0,
) -> Evaluator:
    """Check a user's arguments and bind the statistic to a private copy of the data."""
    rows, index, kwargs = own_rows("data", data), index_of(data), kwargs or {}
    require_same_order("strata", strata, index)
    require_same_order("cluster", cluster, index)
    clusters = None if cluster is None else find_clusters(cluster, rows)
    codes = stratum_codes(column_or_vector("strata", strata, rows), count_rows_of(rows))
    return Evaluator(
        data=rows,
        user_call=UserCall.of("statistic", statistic, kwargs, index),
        stype=as_choice("stype", stype, STYPES),
        strata=codes if clusters is None else clusters.strata_of_clusters(codes),
        clusters=clusters,
        vectorized=as_flag("vectorized", vectorized) and not summary_name(statistic),
        predictions=predictions,
    ).prepared()


def summary_name(statistic: object) -> str | None:
    """Which of our four summaries this is, if any."""
    return next((name for name in _OF_ROWS if statistic is getattr(moments, name)), None)


@dataclass(frozen=True)
class SummaryStatistic:
    """One of those summaries, which take no indices, with the usual signature of a statistic."""

    summary: Callable[..., Any]
    stype: str

    def __post_init__(self) -> None:
        if FORMS[self.stype].is_weights:
            fix = "For a mean with weights use pb.weighted_mean."
            raise bad_value("stype", f"be 'i' or 'f' for pb.{self.summary.__name__}", "w", fix)

    def __call__(self, data: Any, resample: Any, /, **kwargs: Any) -> Any:
        if type(data) is dict:
            fix = f'Write lambda d, i: pb.{self.summary.__name__}(d["x"][i]) for one column.'
            raise bad_value("statistic", "say which column of a dict it means", self.summary, fix)
        return self.summary(take_rows(data, FORMS[self.stype].indices(resample)), **kwargs)
