"""The user's statistic, bound to its data and extra arguments."""

from __future__ import annotations

import dataclasses
import functools
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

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
from pyboot.resampling.statistic.arguments import own_arguments, with_arguments
from pyboot.resampling.statistic.copies import copier, own_rows, row_labels_of
from pyboot.resampling.statistic.layout import Layout, read_block, read_value
from pyboot.resampling.statistic.mistakes import check_signature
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

    def __post_init__(self) -> None:
        passed: tuple[str, ...] = (
            ("data",) if summary_name(self.statistic) else ("data", self.stype)
        )
        if self.predictions:
            passed = ("data", self.stype, "predicted")
        check_signature(self.statistic, passed, self.kwargs)

    @property
    def units(self) -> int:
        return len(self.strata)

    @functools.cached_property
    def summary(self) -> str | None:
        """The name of the statistic, if it is one of our summaries on a plain vector."""
        is_plain = len(self.data.shape) == 1 and self.clusters is None and not self.kwargs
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
        changes: dict[str, Any] = {"kwargs": self.kwargs}
        if statistic is not None and statistic is not self.statistic:
            function = as_function("statistic", statistic)
            changes = {"statistic": function, "kwargs": {}, "layout": None, "vectorized": False}
        if stype is not None:
            changes["stype"] = as_choice("stype", stype, STYPES)
        if strata is not None:
            changes["strata"] = _unit_strata(strata, self.data, self.clusters)
        if kwargs:
            added = own_arguments(kwargs, self.row_labels)
            changes.update(kwargs=changes["kwargs"] | added, layout=None)
        return dataclasses.replace(self, **changes)

    def original(self) -> Any:
        """The resample that is the data themselves."""
        if self.stype == "i":
            return np.arange(self.units)
        return np.ones(self.units, np.int64) if self.stype == "f" else 1 / self._stratum_sizes

    def on_original(self) -> tuple[FloatArray, list[str] | None]:
        """The estimate and its names. Clusters keep their own order and labels here."""
        by_row = self
        if self.clusters is not None:
            by_row = dataclasses.replace(
                self, strata=self.strata[self.clusters.codes], clusters=None
            )
        return by_row._read(by_row.original())

    def __call__(self, resample: Any) -> FloatArray:
        """The statistic's values on one resample, in the order of those on the original data."""
        values, names = self._read(np.array(resample))
        return values if self.layout is None else self.layout.align(values, names)

    def _read(self, resample: Any) -> tuple[FloatArray, list[str] | None]:
        data, resample = self._data_for(resample)
        extra = [np.zeros(self.predictions, dtype=np.int64)] if self.predictions else []
        if not self.vectorized:
            return read_value(self._function(data, resample, *extra))
        rows, names = read_block(self._function(data, *(x[None] for x in (resample, *extra))), 1)
        return rows[0], names

    def _data_for(self, resample: Any) -> tuple[Any, Any]:
        """Disposable data, and the resample in terms of their rows."""
        if self.clusters is None:
            return self._copy(self.data), resample
        drawn = resample
        if self.stype == "w":
            weights = resample[self.clusters.codes]
            return self._copy(self.data), normalised(weights, self.strata[self.clusters.codes])
        if self.stype == "f":
            drawn = np.repeat(np.arange(self.units), resample.astype(np.int64))
        return self._stacked(self.clusters, drawn)

    def _stacked(self, clusters: Clusters, drawn: IntArray) -> tuple[Any, Any]:
        data = clusters.stack(self.data, drawn)
        if self.stype == "i":
            return data, np.arange(data.shape[0])
        ones: Any = np.ones(data.shape[0], np.int64)
        if self.stype == "f":
            return data, ones
        return data, normalised(ones, np.repeat(self.strata[drawn], clusters.sizes[drawn]))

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
            data, resample = self._stacked(self.clusters, item)
            if not self.vectorized:
                return self._function(data, resample)
            rows, names = read_block(self._function(data, resample[None]), 1)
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
        return copier(self.data)

    @functools.cached_property
    def _function(self) -> Callable[..., Any]:
        if summary_name(self.statistic):
            return with_arguments(SummaryStatistic(self.statistic, self.stype), self.kwargs)
        function = with_renumbering(with_arguments(self.statistic, self.kwargs), self.row_labels)
        inner = getattr(self.statistic, "func", self.statistic)  # of a functools.partial
        if getattr(inner, "index_origin", 0) == 1:  # a function written in R
            return functools.partial(_counting_from_one, function, self.stype == "i")
        return function


def _counting_from_one(
    function: Callable[..., Any], has_indices: bool, data: Any, resample: Any, *predicted: Any
) -> Any:
    return function(data, resample + 1 if has_indices else resample, *(p + 1 for p in predicted))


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
    data, row_labels = own_rows("data", data), row_labels_of(data)
    clusters = None if cluster is None else find_clusters(cluster, data)
    return Evaluator(
        data=data,
        statistic=as_function("statistic", statistic),
        stype=as_choice("stype", stype, STYPES),
        strata=_unit_strata(strata, data, clusters),
        clusters=clusters,
        kwargs=own_arguments(kwargs or {}, row_labels),
        vectorized=as_flag("vectorized", vectorized) and not summary_name(statistic),
        predictions=predictions,
        row_labels=row_labels,
    )


def _unit_strata(strata: Any, data: Any, clusters: Clusters | None) -> IntArray:
    codes = stratum_codes(column_or_vector("strata", strata, data), data.shape[0])
    return codes if clusters is None else clusters.strata_of_clusters(codes)
