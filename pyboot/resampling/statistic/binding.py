"""A user's function with its extra arguments, and the pandas index under which it sees the data.

The data and the extra arguments get a fresh index, so that ``d["x"][i]`` selects by position, as in
R. A Series or a fitted model in a closure cannot get one, and pandas would pair it with other rows.
A function that depends on such an object gets the data's own labels instead.
"""

from __future__ import annotations

import copy
import dataclasses
import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import ModuleType
from typing import Any

import numpy as np

from pyboot.core.alignment import require_same_order
from pyboot.core.arguments import copier, is_log, snapshot, with_arguments
from pyboot.core.checks import as_function
from pyboot.core.coerce import is_instance, is_pandas
from pyboot.core.errors import PybootValueError
from pyboot.core.lazy import pd
from pyboot.resampling.data import own, take_rows
from pyboot.resampling.statistic.reach import Reach, is_library, only_selects
from pyboot.resampling.statistic.trials import agree, trial

_FEW_CELLS = 2**13  # copying so many costs little beside making a DataFrame at all
_MOST_ITEMS = 200  # a longer container holds data, not tables
# The attributes by which code reads an index. Selecting by a label that is gone fails by itself.
_READS_INDEX = {"index", "idxmax", "idxmin", "sort_index", "interpolate"}


@dataclass(frozen=True, eq=False)
class UserCall:
    """`bound` calls the function with private copies of its extra arguments."""

    role: str  # what messages call the function
    function: Callable[..., Any]
    kwargs: dict[str, Any]
    labels: Any = None  # the index that the data came with, unless it was 0..n-1
    logs: frozenset[str] = frozenset()  # the extra arguments that all calls share
    keeps_labels: bool = False

    @classmethod
    def of(cls, role: str, function: Any, kwargs: Mapping[str, Any], index: Any) -> UserCall:
        """Copy the extra arguments, which must follow the order of the data's `index`, if any."""
        for name, value in kwargs.items() if index is not None else ():
            _require_order(name, value, index)
        labels = None if index is None or _is_fresh(index) else index
        logs = frozenset(name for name, value in kwargs.items() if is_log(value))
        owned = {name: snapshot(value) for name, value in kwargs.items()}
        return cls(role, as_function(role, function), owned, labels, logs)

    def __reduce__(self) -> tuple[Any, ...]:
        return UserCall, tuple(getattr(self, field.name) for field in dataclasses.fields(self))

    @functools.cached_property
    def arguments(self) -> dict[str, Any]:
        """The extra arguments, under the index that the data will have."""
        if self.labels is None or self.keeps_labels:
            return self.kwargs
        return {name: _renumbered(value, self.labels) for name, value in self.kwargs.items()}

    @functools.cached_property
    def bound(self) -> Callable[..., Any]:
        may_share = functools.partial(_may_share_cells, self.function)
        function = with_arguments(self.function, self.arguments, self.logs, may_share)
        if not self.keeps_labels:
            return function

        def with_labels(data: Any, /, *others: Any, **replaced: Any) -> Any:
            if not is_pandas(data):
                return function(data, *others, **replaced)
            if len(data) != len(self.labels):
                raise self._misaligned("a table or a fitted model")
            return function(data.set_axis(self.labels), *others, **replaced)

        return with_labels

    def aligned(self, data: Any, examples: list[tuple[Any, ...]]) -> UserCall:
        """Settle the index, by trials if in doubt. Each example is what follows the data."""
        if self.labels is None or not is_pandas(data):
            return self
        reach = Reach(self.function, self.arguments)
        as_given = set(map(id, Reach(self.function, self.kwargs).values.values()))
        stale = {  # by name, each object that has the old labels, and a copy with the new ones
            name: (value, new)
            for name, value in reach.values.items()
            if id(value) in as_given and not isinstance(value, dict | list | tuple)
            if is_library(type(value).__module__)
            if (new := _renumbered(value, self.labels, partly=True)) is not value
        }
        reads_index = bool(_READS_INDEX & reach.attributes) or {"groupby", "level"} <= reach.words
        if not (stale or reads_index):
            return self
        rows, labelled = own("data", data), dataclasses.replace(self, keeps_labels=True)
        as_in_r = {id(value): new for value, new in stale.values()}
        meant = self._values(rows, examples, as_in_r)
        fresh = self._values(rows, examples) if stale else meant
        if agree(meant, fresh) and not reads_index:
            return self
        users = labelled._values(rows, examples)
        if agree(meant, users):
            return self if agree(meant, fresh) else labelled
        if fresh is not None and not agree(fresh, self._values(rows, examples)):
            return self  # it draws from a generator without a seed, so trials tell nothing
        # Both other calls fail if lm is given a Series in another order, which 0..n-1 hides.
        is_hidden = users is None and fresh is not None and self.labels.dtype.kind == "i"
        if is_hidden if meant is None else not agree(meant, fresh):
            raise self._misaligned(", ".join(name.strip() for name in list(stale)[:3]))
        differs = reads_index and not (users is None or fresh is None or agree(users, fresh))
        if differs and not self._matches_index_with_resample(rows, examples[-1]):
            raise PybootValueError(
                f"The {self.role} reads the index of the data, but it gets them with a fresh one, "
                "0..n-1, and computes something else. Make the index a column, with "
                "data.reset_index(), and read that; or, if it is to see positions, pass "
                "data.reset_index(drop=True)."
            )
        return self

    def _matches_index_with_resample(self, rows: Any, example: tuple[Any, ...]) -> bool:
        """Whether the index serves as positions, as in ``d.index.isin(i)``, and not as data.

        Then it must count from 0, but it does not matter in which order the rows are held.
        """
        if not example:
            return False
        value, n = self._values(rows, [example]), len(rows)
        negative = self._values(rows.set_axis(pd.RangeIndex(-n, 0)), [example])
        mirrored = tuple(n - 1 - positions for positions in example)
        backwards = self._values(take_rows(rows, np.arange(n)[::-1]), [mirrored])
        return agree(value, backwards) and not agree(value, negative)

    def _values(self, rows: Any, examples: Any, replacing: Any = None) -> Any:
        """The numbers that trials on the examples give, without those that fail."""

        def call(others: tuple[Any, ...], function: Any, kwargs: dict[str, Any]) -> Any:
            twin = dataclasses.replace(self, function=function, kwargs=kwargs)
            return twin.bound(rows.copy(), *snapshot(others))

        trials = (
            trial(functools.partial(call, others), self.function, self.arguments, replacing)
            for others in examples
        )
        succeeded = [values for values in trials if values is not None]
        return np.concatenate(succeeded) if succeeded else None

    def _misaligned(self, names: str) -> PybootValueError:
        return PybootValueError(
            f"The {self.role} gets the data with a fresh index, 0..n-1, but it also uses {names}, "
            "with the old labels, and pandas would pair the wrong rows. Make that a column of the "
            "data or an extra argument, or take it in the data's order as an array, as in "
            "w.reindex(data.index).to_numpy()."
        )


def _require_order(name: str, value: Any, index: Any) -> None:
    require_same_order(name, value, index)
    if type(value) in (dict, list, tuple) and len(value) <= _MOST_ITEMS:
        for key, item in value.items() if type(value) is dict else enumerate(value):
            _require_order(f"{name}[{key!r}]", item, index)


def _is_fresh(index: Any) -> bool:
    return bool(index.equals(pd.RangeIndex(len(index))))


def _renumbered(value: Any, labels: Any, partly: bool = False, seen: Any = None) -> Any:
    """`value`, or a copy in which each index of these `labels`, however deep it lies, is 0..n-1.

    With `partly`, so are the labels within an index of other rows too, as of the unfiltered data.
    """
    if is_instance(value, "pandas", "Index"):
        return _positions(value, labels, partly)
    if is_pandas(value):
        index = _positions(value.index, labels, partly)
        return value if index is value.index else value.set_axis(index)
    seen = {} if seen is None else seen
    if id(value) in seen:
        return seen[id(value)]
    seen[id(value)] = value
    is_container = type(value) in (dict, list, tuple)
    parts: Any = value if is_container else getattr(value, "__dict__", {})
    if len(parts) > _MOST_ITEMS or callable(value) or isinstance(value, ModuleType):
        return value
    items = list(enumerate(parts) if type(parts) in (list, tuple) else parts.items())
    new = {key: _renumbered(part, labels, partly, seen) for key, part in items}
    if any(new[key] is not part for key, part in items):
        if is_container:
            seen[id(value)] = new if type(value) is dict else type(value)(new.values())
        else:
            seen[id(value)] = copy.copy(value)
            vars(seen[id(value)]).update(new)
    return seen[id(value)]


def _positions(index: Any, labels: Any, partly: bool) -> Any:
    """`index` with each of the data's labels replaced by its position, and others out of range."""
    if index.equals(labels):
        return pd.RangeIndex(len(index))
    if not partly or index.nlevels != labels.nlevels:
        return index
    is_found = labels.isin(index)
    if not (is_found.all() or (is_found.mean() > 0.5 and not _is_fresh(index))):
        return index  # a look-up table, which has few of the labels
    places = {label: place for place, label in enumerate(labels)}
    beyond = len(labels) + np.arange(len(index))
    return pd.Index(list(map(places.get, index, beyond)))


def copier_for(data: Any, function: Any, kwargs: Any = ()) -> Callable[[], Any]:
    """The cheapest way to a copy of `data` through which `function` cannot change them."""
    if is_pandas(data) and only_selects(function, kwargs) and _copies_on_write(function, data):
        return lambda: data  # even a shallow copy takes a fifth of the time of a small statistic
    return copier(data, functools.partial(_may_share_cells, function)) or (lambda: data)


def _may_share_cells(function: Any, table: Any) -> bool:
    """Whether to copy a table without its cells, which saves much on a large one."""
    return table.size > _FEW_CELLS and _copies_on_write(function, table)


def _copies_on_write(function: Any, table: Any) -> bool:
    """Whether pandas' copy-on-write protects the cells of `table` from `function`.

    It is off by default before pandas 3. It never covers ``.array``, nor the ``.values`` of
    categorical and nullable columns.
    """
    if int(pd.__version__.partition(".")[0]) < 3 and pd.options.mode.copy_on_write is not True:
        return False
    reach = Reach(function, {})
    is_covered = all(
        isinstance(dtype, np.dtype) or getattr(dtype, "storage", None) == "pyarrow"
        for dtype in (table.dtypes if table.ndim == 2 else [table.dtype])
    )
    leaks = {"array"} if is_covered else {"array", "values", "to_numpy"}
    return bool(reach.functions) and not (reach.assigns and leaks & reach.attributes)
