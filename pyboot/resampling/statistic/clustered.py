"""What goes with the rows when whole clusters are drawn, and the check that nothing else does.

The statistic gets the drawn clusters stacked, with ``i = 0..m-1``. So whatever it selects by `i`
must be stacked too, and whatever tells the clusters apart must be labelled anew.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from pyboot.core.arguments import snapshot
from pyboot.core.coerce import is_pandas
from pyboot.core.errors import PybootValueError, warn
from pyboot.core.result import Result
from pyboot.core.types import FloatArray, IntArray
from pyboot.resampling.data import PartPath, columns_of, part_at, take_rows, with_part
from pyboot.resampling.groups import Clusters, labels_like, relabelled, stratum_codes
from pyboot.resampling.statistic.reach import Reach
from pyboot.resampling.statistic.trials import ROUNDING, SEARCH, agree, trial

# Calls a statistic, given it, the data, its extra arguments, the original position of each row of
# the data, and the positions in the data of the resample.
Evaluate: TypeAlias = Callable[[Any, Any, dict[str, Any], IntArray, IntArray], Any]

_DATA = "<data>"  # the key of the data, when they share a dict with the extra arguments
# By these names, code gets one value for each row from a fitted model, ours or another library's.
_ROWS_OF_A_FIT = ("resid", "fitted", "predict", "hatvalues", "model_", "endog", "exog", "simulate")


@dataclass(frozen=True)
class Stacking:
    """The paths to the inputs of a statistic that have rows, and that hold cluster labels."""

    with_rows: tuple[PartPath, ...] = ()  # among the extra arguments
    with_labels: tuple[PartPath, ...] = ()

    def take(self, data: Any, kwargs: dict[str, Any], rows: IntArray) -> dict[str, Any]:
        """These rows of the data and of the extra arguments that have rows, by name."""
        inputs = {_DATA: take_rows(data, rows)}
        for name, *keys in self.with_rows:
            whole = inputs[name] if name in inputs else snapshot(kwargs[name]) if keys else None
            part = take_rows(part_at(kwargs[name], tuple(keys)), rows)
            inputs[name] = with_part(whole, tuple(keys), part)
        return inputs

    def stacker(
        self, clusters: Clusters, data: Any, kwargs: dict[str, Any]
    ) -> Callable[[IntArray], tuple[Any, dict[str, Any]]]:
        """A function from the drawn clusters to the stacked data and extra arguments."""
        named: list[PartPath] = [] if clusters.column is None else [(_DATA, clusters.column)]
        paths = [*named, *self.with_labels]
        # A DataFrame is stacked twice as fast if its label columns start as blocks of their own.
        names = [path[1] for path in paths if path[0] == _DATA] if is_pandas(data) else []
        columns = {list(data.columns).index(name): data[name] for name in names}
        others = [path for path in paths if path[0] != _DATA or not names]
        template = data.copy() if names else data
        for place in columns:
            template.isetitem(place, np.zeros(len(data), np.int8))

        def stack(drawn: IntArray) -> tuple[Any, dict[str, Any]]:
            inputs = self.take(template, kwargs, clusters.rows_of(drawn))
            for place, column in columns.items():
                inputs[_DATA].isetitem(place, labels_like(column, clusters.labels_of_copies(drawn)))
            for path in others:
                inputs = relabelled(inputs, path, clusters.labels_of_copies(drawn))
            return inputs.pop(_DATA), inputs

        return stack


class StackingTrials:
    """Finds out by trial calls of a statistic how its inputs must be stacked."""

    def __init__(
        self, evaluate: Evaluate, statistic: Any, data: Any, kwargs: Any, clusters: Clusters
    ) -> None:
        self._evaluate, self._statistic, self._clusters = evaluate, statistic, clusters
        self._data, self._kwargs, self._n = data, kwargs, len(clusters.codes)
        count = len(clusters.sizes)
        self._everyone = np.arange(self._n)
        self._first_half_twice = clusters.rows_of(np.arange(count) // 2)
        self._reversed = clusters.rows_of(np.arange(count)[::-1])
        self._rows = Stacking()

    def stacking(self) -> Stacking:
        """What to stack and relabel; an error if no choice gives consistent rows and labels."""
        paths = _parts_with_rows(self._kwargs, self._n)
        self._rows = Stacking(tuple(path for path in paths if self._follows_rows(path)))
        self._check_outer_rows()
        return Stacking(self._rows.with_rows, tuple(self._columns_to_relabel()))

    def _trial(
        self, order: IntArray, resample: IntArray, alter: Any = None, replacing: Any = None
    ) -> FloatArray | None:
        """The statistic of the original rows `resample`, with the inputs held in this order."""

        def call(statistic: Any, kwargs: dict[str, Any]) -> Any:
            inputs = kwargs | self._rows.take(self._data, kwargs, order)
            inputs = alter(inputs) if alter else inputs
            data = inputs.pop(_DATA)
            return self._evaluate(statistic, data, inputs, order, np.argsort(order)[resample])

        return trial(call, self._statistic, self._kwargs, replacing)

    @functools.cached_property
    def _on_all(self) -> FloatArray | None:
        return self._trial(self._everyone, self._everyone)

    @functools.cached_property
    def _on_half(self) -> FloatArray | None:
        return self._trial(self._everyone, self._first_half_twice)

    @functools.cached_property
    def _is_repeatable(self) -> bool:
        """Whether two trials agree. They tell nothing if the statistic draws without a seed."""
        return agree(self._on_all, self._trial(self._everyone, self._everyone))

    def _follows_rows(self, path: PartPath) -> bool:
        """Whether `i` selects from this argument, unlike `fitted` in ``fitted + d[i]``."""
        part = part_at(self._kwargs, path)
        if getattr(part, "shape", ())[:2] == (self._n, self._n):
            raise PybootValueError(
                f"{path[0]} is {self._n} by {self._n}, so its columns may go with the rows of the "
                "data too, or not. Pass the positions instead, as in rows=np.arange(n), and "
                "select from the matrix in the statistic."
            )
        if self._on_half is None or agree(self._on_all, self._on_half, 0.0):
            return True  # the statistic ignores i, and counts on all that it gets being stacked
        # If i selects from it, then shuffling the rows that the resample lacks changes nothing.
        lacking = np.setdiff1d(self._everyone, self._first_half_twice)
        order = self._everyone.copy()
        order[lacking] = lacking[::-1]
        alter = functools.partial(with_part, path=path, part=take_rows(part, order))
        values = self._trial(self._everyone, self._first_half_twice, alter)
        return values is None or agree(self._on_half, values) or not self._is_repeatable

    def _check_outer_rows(self) -> None:
        """Refuse a statistic that selects by `i` from a closure, which cannot be stacked.

        Such a statistic changes when the data are held in another order.
        """
        others = snapshot(self._kwargs)
        for path in self._rows.with_rows:
            others = with_part(others, path, None)
        reach = Reach(self._statistic, others)
        outer = {name: each for name, each in reach.values.items() if _has_rows(each, self._n)}
        has_fit = any(map(_is_fit, reach.values.values()))
        of_fits = sorted(
            name for name in reach.names if has_fit and name.startswith(_ROWS_OF_A_FIT)
        )
        if not (outer or of_fits) or self._on_all is None:
            return
        # A statistic that ignores i sees its rows in another order, and may round otherwise.
        ignores_i = agree(self._on_all, self._on_half, 0.0)
        tolerance = SEARCH if ignores_i else ROUNDING
        pairs = [(self._everyone, self._on_all), (self._first_half_twice, self._on_half)]
        if all(
            values is None or agree(values, self._trial(self._reversed, resample), tolerance)
            for resample, values in pairs
        ):
            return
        if ignores_i and not of_fits:  # the order of the data may matter by itself, as to draws
            moved = {id(each): take_rows(each, self._reversed) for each in outer.values()}
            if all(agree(v, self._trial(self._everyone, i, None, moved)) for i, v in pairs):
                return
        if self._is_repeatable:
            names = ", ".join([*map(str.strip, outer), *of_fits][:3])
            raise PybootValueError(
                "With cluster=, the statistic gets the drawn clusters stacked, but it also takes "
                f"rows from {names}, which cannot be stacked with them. Put those values in the "
                "data, or pass them as an extra argument and select them by i, as in "
                "boot(x, lambda d, i, y: f(d[i], y[i]), R, cluster=firm, y=y). If they are to "
                "stay in place, as fitted values do, select from the data alone: fitted + d[i]."
            )

    def _columns_to_relabel(self) -> Iterator[PartPath]:
        """The columns that tell the clusters apart, and that the statistic uses for nothing else.

        A size or a year also differs from cluster to cluster, and must keep its values.
        """
        clusters, inputs = self._clusters, {_DATA: self._data} | self._kwargs
        for table in [(_DATA,), *self._rows.with_rows]:
            for path, column in columns_of(part_at(inputs, table), table):
                if path == (_DATA,) or not clusters.are_told_apart_by(column):
                    continue
                is_given = clusters.are_labelled_by(column)
                is_named = clusters.column is not None and path == (_DATA, clusters.column)
                if not is_named and self._is_unread(path):
                    continue
                if self._on_all is None or self._is_only_label(path, column, is_given):
                    if not is_named:  # the stacker relabels that one in any case
                        yield path
                elif is_named:
                    raise PybootValueError(_uses_values(path, "which become 1..G in a resample"))
                elif is_given and clusters.column is None and not self._is_only_key(path, column):
                    warn(_uses_values(path, "so two copies of a cluster keep one label there"))

    def _is_unread(self, path: PartPath) -> bool:
        """Whether the statistic does without a column of a DataFrame, which is slow to relabel."""
        if path[0] != _DATA or not is_pandas(self._data):
            return False
        alter = functools.partial(with_part, path=path[:1], part=self._data.drop(columns=[path[1]]))
        return agree(self._on_all, self._trial(self._everyone, self._everyone, alter), 0.0)

    def _is_only_label(self, path: PartPath, column: Any, is_given: bool) -> bool:
        """Whether the statistic is the same under other labels in this column."""
        assert self._on_all is not None
        ranks = stratum_codes(column, self._n)
        count = ranks.max() + 1
        # The order of the given labels may matter, as it does to a factor's first level.
        others = [(2 + (ranks if is_given else (1 - ranks) % count)) ** 2]
        if is_given and np.asarray(column).tolist() == (ranks + 1).tolist():
            others.append((ranks - 1) % count + 1)  # for a loop over 1..G
        for labels in others:
            alter = functools.partial(relabelled, path=path, labels=labels)
            values = self._trial(self._everyone, self._everyone, alter)
            if values is not None and agree(np.sort(self._on_all), np.sort(values)):
                return True
        return is_given and not self._is_repeatable

    def _is_only_key(self, path: PartPath, column: Any) -> bool:
        """Whether the labels only look values up in tables, so that copies may share a label.

        Then giving pairs of clusters one label does the same as giving them equal entries.
        """
        clusters = self._clusters
        partners = clusters.first_rows()[clusters.codes // 2 * 2]
        keys = dict(zip(clusters.labels.tolist(), clusters.labels[partners].tolist(), strict=True))
        paired: dict[int, Any] = {}
        for table in Reach(self._statistic, self._kwargs).values.values():
            if type(table) is dict and keys.keys() <= table.keys():
                paired[id(table)] = {key: table[keys.get(key, key)] for key in table}
            elif is_pandas(table) and table.index.is_unique and keys.keys() <= set(table.index):
                entries = table.loc[[keys.get(key, key) for key in table.index]]
                paired[id(table)] = entries.set_axis(table.index)
        merge = functools.partial(with_part, path=path, part=take_rows(column, partners))
        return bool(paired) and agree(
            self._trial(self._everyone, self._everyone, merge),
            self._trial(self._everyone, self._everyone, None, paired),
        )


def _is_fit(value: Any) -> bool:
    """Whether this is a result of ours, or a model of a library such as statsmodels."""
    return isinstance(value, Result) or hasattr(type(value), "predict") or hasattr(value, "resid")


def _has_rows(value: Any, n: int) -> bool:
    """Whether this is a vector, list, matrix or table of `n` rows."""
    shape = (len(value),) if isinstance(value, list | tuple | range) else getattr(value, "shape", 0)
    return isinstance(shape, tuple) and shape[:1] == (n,)


def _parts_with_rows(value: Any, n: int, path: PartPath = ()) -> Iterator[PartPath]:
    if _has_rows(value, n):
        yield path
    elif type(value) in (dict, list, tuple):
        for key in value if type(value) is dict else range(len(value)):
            yield from _parts_with_rows(value[key], n, (*path, key))


def _uses_values(path: PartPath, consequence: str) -> str:
    return (
        f"The statistic depends on the values of the cluster labels in column {path[-1]!r}, "
        f"{consequence}. Keep the two uses apart: copy the column under another name, give that "
        "name as cluster, and group by the copy."
    )
