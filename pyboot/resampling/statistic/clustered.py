"""What goes with the rows when whole clusters are drawn, and the checks that nothing else does.

The statistic gets the drawn clusters stacked, with ``i = 0..m-1``. So whatever has one value for
each row must be stacked too, and whatever tells the clusters apart must be labelled anew.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from pyboot.core.errors import PybootError, PybootValueError, warn
from pyboot.core.result import Result
from pyboot.core.types import FloatArray, IntArray
from pyboot.resampling.groups import Clusters, as_labels, stratum_codes
from pyboot.resampling.statistic.columns import (
    Path,
    columns_of,
    has_rows,
    part_at,
    parts_with_rows,
    relabelled,
    with_part,
)
from pyboot.resampling.statistic.copies import snapshot, take_rows
from pyboot.resampling.statistic.reach import Reach
from pyboot.resampling.statistic.trials import ROUNDING, SEARCH, agree, trial

# Calls a statistic, given it, the data, its extra arguments, the original position of each row of
# the data, and the positions in the data of the resample.
Evaluate: TypeAlias = Callable[[Any, Any, dict[str, Any], IntArray, IntArray], Any]

_DATA = "<data>"  # their key among the extra arguments


@dataclass(frozen=True)
class Stacking:
    """Where the inputs of a statistic have rows, and cluster labels, as paths."""

    with_rows: tuple[Path, ...] = ()  # among the extra arguments
    with_labels: tuple[Path, ...] = ()

    def take(self, data: Any, kwargs: dict[str, Any], rows: IntArray) -> dict[str, Any]:
        """These rows of the data and of the extra arguments that have rows, by name."""
        inputs = {_DATA: take_rows(data, rows)}
        inputs.update((path[0], kwargs[path[0]]) for path in self.with_rows)
        for path in self.with_rows:
            inputs = with_part(inputs, path, take_rows(part_at(kwargs, path), rows))
        return inputs

    def stack(
        self, clusters: Clusters, data: Any, kwargs: dict[str, Any], drawn: IntArray
    ) -> tuple[Any, dict[str, Any]]:
        """The data and the extra arguments that have rows, for the drawn clusters."""
        inputs = self.take(data, kwargs, clusters.rows_of(drawn))
        named = () if clusters.column is None else ((_DATA, clusters.column),)
        for path in named + self.with_labels:
            inputs = relabelled(inputs, path, clusters.labels_of_copies(drawn))
        return inputs.pop(_DATA), inputs


class ClusteredStatistic:
    """A statistic with its inputs, to find out by trial calls how they must be stacked."""

    def __init__(
        self,
        evaluate: Evaluate,
        statistic: Any,
        data: Any,
        kwargs: dict[str, Any],
        clusters: Clusters,
    ) -> None:
        self._evaluate, self._statistic, self._clusters = evaluate, statistic, clusters
        self._data, self._kwargs = data, kwargs
        self._n = len(clusters.codes)
        self._rows = Stacking(tuple(self._arguments_with_rows()))

    def stacking(self) -> Stacking:
        """Raises if the statistic cannot be given consistent rows and labels."""
        self._check_outer_rows()
        return Stacking(self._rows.with_rows, tuple(self._columns_to_relabel()))

    def _arguments_with_rows(self) -> Iterator[Path]:
        for name, value in self._kwargs.items():
            for path in parts_with_rows(value, self._n, (name,)):
                if getattr(part_at(self._kwargs, path), "shape", ())[:2] == (self._n, self._n):
                    raise PybootValueError(
                        f"{name} is {self._n} by {self._n}, so its columns may go with the rows "
                        "of the data too, or not. Pass the positions instead, as in "
                        "rows=np.arange(n), and select from the matrix in the statistic."
                    )
                yield path

    def _trial(
        self,
        order: IntArray,
        resample: IntArray,
        alter: Callable[[dict[str, Any]], Any] = lambda inputs: inputs,
    ) -> FloatArray | None:
        """The statistic of the original rows `resample`, with the inputs held in this order."""

        def call(statistic: Any, kwargs: dict[str, Any]) -> Any:
            inputs = kwargs | alter(self._rows.take(self._data, kwargs, order))
            data = inputs.pop(_DATA)
            return self._evaluate(statistic, data, inputs, order, np.argsort(order)[resample])

        return trial(call, self._statistic, self._kwargs)

    def _check_outer_rows(self) -> None:
        """Where the rows are held must not matter. It does if `i` also selects from a closure."""
        others = snapshot(self._kwargs)
        for path in self._rows.with_rows:
            others = with_part(others, path, None)
        outer = [
            name.strip()
            for name, value in Reach(self._statistic, others).values.items()
            if has_rows(value, self._n) or isinstance(value, Result)
        ]
        if not outer:
            return
        count = len(self._clusters.sizes)
        everyone, moved = np.arange(self._n), self._clusters.rows_of(np.arange(count)[::-1])
        first_half_twice = self._clusters.rows_of(np.arange(count) // 2)
        resamples = (everyone, first_half_twice)
        expected = [self._trial(everyone, resample) for resample in resamples]
        # A statistic that ignores i sees its rows in another order, and may round otherwise.
        tolerance = SEARCH if agree(expected[0], expected[1], 0.0) else ROUNDING
        for resample, values in zip(resamples, expected, strict=True):
            if values is not None and not agree(values, self._trial(moved, resample), tolerance):
                raise PybootValueError(
                    f"With cluster=, the statistic gets the drawn clusters stacked, but it also "
                    f"takes rows from {', '.join(outer[:3])}, which cannot be stacked with them. "
                    "Put those values in the data, or pass them as an extra argument, as in "
                    "boot(x, lambda d, i, y: ..., R, cluster=firm, y=y)."
                )

    def _columns_to_relabel(self) -> Iterator[Path]:
        """The columns that tell the clusters apart, and that the statistic uses for nothing else.

        A size or a year also differs from cluster to cluster, and must keep its values.
        """
        clusters, everyone = self._clusters, np.arange(self._n)
        inputs = {_DATA: self._data} | self._kwargs
        tables = [(_DATA,), *self._rows.with_rows]
        columns = [
            (path, column)
            for table in tables
            for path, column in columns_of(part_at(inputs, table), table)
            if path != (_DATA,) and _tells_apart(column, clusters)
        ]
        original = self._trial(everyone, everyone) if columns else None
        for path, column in columns:
            is_given = clusters.are_labelled_by(column)
            is_named = clusters.column is not None and path == (_DATA, clusters.column)
            if original is None or self._is_only_label(path, column, is_given, original):
                yield from () if is_named else (path,)
            elif is_named:
                raise PybootValueError(_uses_values(path, "which become 1..G in a resample"))
            elif is_given and clusters.column is None:
                warn(_uses_values(path, "so two copies of a cluster keep one label there"))

    def _is_only_label(self, path: Path, column: Any, is_given: bool, original: FloatArray) -> bool:
        """Whether the statistic is the same under other labels in this column."""
        ranks, everyone = stratum_codes(column, self._n), np.arange(self._n)
        turned = (1 - ranks) % (ranks.max() + 1)
        # The order of the given labels may matter, as it does to a factor's first level.
        others = [(2 + (ranks if is_given else turned)) ** 2]
        if is_given and np.asarray(column).tolist() == (ranks + 1).tolist():
            others.append(np.roll(np.arange(ranks.max() + 1), 1)[ranks] + 1)  # for a loop over 1..G
        for labels in others:
            alter = functools.partial(relabelled, path=path, labels=labels)
            values = self._trial(everyone, everyone, alter)
            if values is not None and agree(np.sort(original), np.sort(values)):
                return True
        return is_given and not agree(original, self._trial(everyone, everyone))  # it is random


def _tells_apart(column: Any, clusters: Clusters) -> bool:
    """Whether a column has one label throughout each cluster, and another in each."""
    if np.asarray(column[:1]).ndim != 1:
        return False
    cells = np.asarray(column)
    if cells.dtype.kind == "f" and not (clusters.are_labelled_by(cells) or (cells % 1 == 0).all()):
        return False
    try:
        firsts = as_labels("cluster", cells[clusters.first_rows()], len(clusters.sizes))
        is_distinct = len(set(firsts.tolist())) == len(firsts)
        return is_distinct and bool((firsts[clusters.codes] == cells).all())
    except (PybootError, TypeError):  # missing values, or cells that are no labels
        return False


def _uses_values(path: Path, consequence: str) -> str:
    keys = [key for key in path if key != _DATA]
    return (
        f"The statistic depends on the values of the cluster labels in column {keys[-1]!r}, "
        f"{consequence}. Keep the two uses apart: copy the column under another name, give that "
        "name as cluster, and group by the copy."
    )
