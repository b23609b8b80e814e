"""The user's statistic, bound to its data and extra arguments."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyboot.core.alignment import require_same_order
from pyboot.core.checks import as_choice, as_flag, as_function
from pyboot.core.coerce import as_floats
from pyboot.core.renumbering import with_renumbering
from pyboot.core.types import FloatArray, IntArray
from pyboot.resampling.groups import (
    Clusters,
    column_or_vector,
    find_clusters,
    normalised,
    stratum_codes,
)
from pyboot.resampling.schemes.base import count_rows
from pyboot.resampling.statistic.arguments import logs_among, own_arguments, with_arguments
from pyboot.resampling.statistic.changes import Estimate, watched
from pyboot.resampling.statistic.clustered import ClusteredStatistic, Stacking
from pyboot.resampling.statistic.copies import (
    copier,
    count_rows_of,
    index_of,
    own_rows,
    row_labels_of,
)
from pyboot.resampling.statistic.layout import Layout, read_block, read_value
from pyboot.resampling.statistic.mistakes import check_signature
from pyboot.resampling.statistic.row_labels import check_fresh_index
from pyboot.resampling.statistic.summaries import (
    SummaryStatistic,
    summarise_resamples,
    summary_name,
)

STYPES = ("i", "f", "w")


@dataclass(frozen=True, eq=False)
class Evaluator:
    """Computes the statistic on resamples of units: rows or, when clustered, clusters.

    A resample comes in the form that `stype` names: indices, frequencies or weights. A statistic
    may offer ``on_block(indices)``, which then stands in for it on whole blocks of replicates, and
    one written in R has ``index_origin = 1``.
    """

    data: Any
    statistic: Callable[..., Any]
    stype: str
    strata: IntArray  # one code for each unit
    clusters: Clusters | None
    kwargs: dict[str, Any]
    vectorized: bool
    predictions: int = 0  # how many further indices the statistic gets as its third argument
    row_labels: Any = None  # the index that pandas data came with
    layout: Layout | None = None  # known once the statistic has seen the original data
    logs: frozenset[str] = frozenset()  # the extra arguments that all calls share
    stacking: Stacking = dataclasses.field(default=Stacking())  # what else follows the clusters
    estimate: Estimate | None = None  # that of the run, which the statistic must still give

    def checked(self) -> Evaluator:
        """Refuse a statistic that cannot take its arguments."""
        passed: tuple[str, ...] = (
            ("data",) if summary_name(self.statistic) else ("data", self.stype)
        )
        if self.predictions:
            passed = ("data", self.stype, "predicted")
        check_signature(self.statistic, passed, self.kwargs)
        return self

    def __getstate__(self) -> dict[str, Any]:
        """The fields alone: what is cached is made again, and need not be stored."""
        return {field.name: getattr(self, field.name) for field in dataclasses.fields(self)}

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

    def replace(
        self,
        statistic: Any = None,
        stype: str | None = None,
        strata: Any = None,
        kwargs: Mapping[str, Any] | None = None,
    ) -> Evaluator:
        """The same data under other settings. Extra arguments add to ours, unless outdated."""
        changes: dict[str, Any] = {"kwargs": self.kwargs, "logs": self.logs}
        if statistic is not None and statistic is not self.statistic:
            changes = {"kwargs": {}, "logs": frozenset(), "layout": None, "vectorized": False}
            changes["statistic"] = as_function("statistic", statistic)
        if stype is not None:
            changes["stype"] = as_choice("stype", stype, STYPES)
        if strata is not None:
            changes["strata"] = _unit_strata(strata, self.data, self.clusters)
        if kwargs:
            index = index_of(self.data) if self.row_labels is None else self.row_labels
            changes["kwargs"] = changes["kwargs"] | own_arguments(kwargs, index)
            changes["logs"] = changes["logs"].difference(kwargs) | logs_among(kwargs)
            changes["layout"] = None
        if (
            "statistic" in changes
            or kwargs
            or strata is not None
            or stype not in (None, self.stype)
        ):
            changes["estimate"] = None
        return dataclasses.replace(self, **changes).checked().with_stacking()

    def with_stacking(self) -> Evaluator:
        """Ready to stack all that goes with the rows of the clusters, if there are any."""
        if self.clusters is None:
            return self
        inputs = ClusteredStatistic(
            self._by_row._on_rows, self.statistic, self.data, self.kwargs, self.clusters
        )
        return dataclasses.replace(self, stacking=inputs.stacking())

    @property
    def _by_row(self) -> Evaluator:
        """The same with rows for units."""
        if self.clusters is None:
            return self
        return dataclasses.replace(self, strata=self.strata[self.clusters.codes], clusters=None)

    def _on_rows(
        self, statistic: Any, data: Any, kwargs: dict[str, Any], order: IntArray, rows: IntArray
    ) -> FloatArray:
        """A statistic of these `rows` of data that hold our rows in another `order`."""
        other = dataclasses.replace(
            self, statistic=statistic, data=data, kwargs=kwargs, strata=self.strata[order]
        )
        counts = np.bincount(rows, minlength=self.units)
        if self.stype == "i":
            return other._read(rows)[0]
        return other._read(counts if self.stype == "f" else counts / other._stratum_sizes)[0]

    def original(self) -> Any:
        """The resample that is the data themselves."""
        if self.stype == "i":
            return np.arange(self.units)
        return np.ones(self.units, np.int64) if self.stype == "f" else 1 / self._stratum_sizes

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
        data, resample, stacked = self._inputs_for(resample)
        value = self._function(data, *self._after_data(resample), **stacked)
        if not self.vectorized:
            return read_value(value)
        rows, names = read_block(value, 1)
        return rows[0], names

    def _after_data(self, resample: Any) -> tuple[Any, ...]:
        """What follows the data in a call for one resample alone."""
        extra = [np.zeros(self.predictions, dtype=np.int64)] if self.predictions else []
        return tuple(x[None] if self.vectorized else x for x in (resample, *extra))

    def _inputs_for(self, resample: Any) -> tuple[Any, Any, dict[str, Any]]:
        """Disposable data, the resample in terms of their rows, and any stacked extra arguments."""
        if self.clusters is None:
            return self._copy(self.data), resample, {}
        drawn = resample
        if self.stype == "w":
            codes = self.clusters.codes
            return self._copy(self.data), normalised(resample[codes], self.strata[codes]), {}
        if self.stype == "f":
            drawn = np.repeat(np.arange(self.units), resample.astype(np.int64))
        return self._stacked(self.clusters, drawn)

    def _stacked(self, clusters: Clusters, drawn: IntArray) -> tuple[Any, Any, dict[str, Any]]:
        data, kwargs = self.stacking.stack(clusters, self.data, self.kwargs, drawn)
        if self.stype == "i":
            return data, np.arange(count_rows_of(data)), kwargs
        ones: Any = np.ones(count_rows_of(data), np.int64)
        if self.stype == "f":
            return data, ones, kwargs
        return data, normalised(ones, np.repeat(self.strata[drawn], clusters.sizes[drawn])), kwargs

    # What follows makes this a `Task`, whose blocks are matrices of indices.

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
            data, resample, stacked = self._stacked(self.clusters, item)
            if not self.vectorized:
                return self._function(data, resample, **stacked)
            rows, names = read_block(self._function(data, resample[None], **stacked), 1)
            return rows[0] if names is None else dict(zip(names, rows[0], strict=True))
        if self.predictions:
            return self._function(self._copy(self.data), *item)
        return self._function(self._copy(self.data), item)

    def call_block(self, block: Any) -> Any:
        if self.summary is not None:
            return summarise_resamples(self.summary, self.data, block)
        if hasattr(self.statistic, "on_block"):
            return self.statistic.on_block(np.array(block, dtype=np.int64, order="C"))
        return self._function(self._copy(self.data), *self._arguments(block))

    def _arguments(self, block: Any) -> list[Any]:
        """What follows the data in the statistic's calls, one row for each replicate."""
        resamples: Any = np.array(block[:, : self.units], dtype=np.int64, order="C")
        if self.stype != "i":
            counts = count_rows(resamples, self.units)
            resamples = counts if self.stype == "f" else counts / self._stratum_sizes
        if not self.predictions:
            return [resamples]
        return [resamples, np.array(block[:, self.units :], dtype=np.int64, order="C")]

    @functools.cached_property
    def _stratum_sizes(self) -> IntArray:
        return np.bincount(self.strata)[self.strata]

    @functools.cached_property
    def _copy(self) -> Callable[[Any], Any]:
        return copier(self.data, self.statistic)

    @functools.cached_property
    def _function(self) -> Callable[..., Any]:
        if summary_name(self.statistic):
            return with_arguments(SummaryStatistic(self.statistic, self.stype), self.kwargs)
        statistic = watched("statistic", self.statistic)
        bound = with_arguments(self.statistic, self.kwargs, self.logs, statistic)
        function = with_renumbering(bound, self.row_labels)
        inner = getattr(self.statistic, "func", self.statistic)  # of a functools.partial
        if getattr(inner, "index_origin", 0) == 1:  # a function written in R
            return functools.partial(_counting_from_one, function, self.stype == "i")
        return function


def _counting_from_one(
    function: Callable[..., Any],
    has_indices: bool,
    data: Any,
    resample: Any,
    /,
    *predicted: Any,
    **kwargs: Any,
) -> Any:
    from_one = resample + 1 if has_indices else resample
    return function(data, from_one, *(p + 1 for p in predicted), **kwargs)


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
    evaluator = Evaluator(
        data=rows,
        statistic=as_function("statistic", statistic),
        stype=as_choice("stype", stype, STYPES),
        strata=_unit_strata(strata, rows, clusters),
        clusters=clusters,
        kwargs=own_arguments(kwargs, index),
        vectorized=as_flag("vectorized", vectorized) and not summary_name(statistic),
        predictions=predictions,
        row_labels=row_labels_of(data),
        logs=logs_among(kwargs),
    ).checked()
    if evaluator.row_labels is not None:
        by_row = evaluator._by_row
        others = by_row._after_data(by_row.original())
        check_fresh_index("statistic", statistic, data, others, kwargs)
    return evaluator.with_stacking()


def _unit_strata(strata: Any, data: Any, clusters: Clusters | None) -> IntArray:
    codes = stratum_codes(column_or_vector("strata", strata, data), count_rows_of(data))
    return codes if clusters is None else clusters.strata_of_clusters(codes)
