"""The pandas index under which a user's function sees the data.

The data and the extra arguments get a fresh index, so that ``d["x"][i]`` selects by position, as in
R. A Series or a fitted model in a closure cannot get one, and pandas would pair it with other rows.
A function that depends on such an object gets the data's own labels instead.
"""

from __future__ import annotations

import dataclasses
import functools
from typing import Any

import numpy as np

from pyboot.core.arguments import snapshot
from pyboot.core.coerce import is_pandas
from pyboot.core.errors import PybootValueError
from pyboot.core.lazy import pd
from pyboot.resampling.data import own, renumbered, take_rows
from pyboot.resampling.statistic.binding import UserCall
from pyboot.resampling.statistic.reach import Reach, is_library
from pyboot.resampling.statistic.trials import agree, trial

# The attributes by which code reads an index. Selecting by a label that is gone fails by itself.
_READS_INDEX = {"index", "idxmax", "idxmin", "sort_index", "interpolate"}


def with_index_settled(call: UserCall, data: Any, examples: list[tuple[Any, ...]]) -> UserCall:
    """The call, under the index with which it computes what it would in R; or else an error.

    If in doubt, this makes trials. Each of `examples` is the arguments that follow the data.
    """
    if call.labels is None or not is_pandas(data):
        return call
    reach = Reach(call.function, call.arguments)
    stale = _with_old_labels(call, reach)
    reads_index = bool(_READS_INDEX & reach.attributes) or {"groupby", "level"} <= reach.words
    if not (stale or reads_index):
        return call

    # The function's values: if all it uses were renumbered, as in R; if only the data are; and if
    # nothing is.
    rows, labelled = own("data", data), dataclasses.replace(call, keeps_labels=True)
    as_in_r = _values(call, rows, examples, {id(old): new for old, new in stale.values()})
    fresh = _values(call, rows, examples) if stale else as_in_r
    if agree(as_in_r, fresh) and not reads_index:
        return call
    as_given = _values(labelled, rows, examples)
    if agree(as_in_r, as_given):
        return call if agree(as_in_r, fresh) else labelled
    if fresh is not None and not agree(fresh, _values(call, rows, examples)):
        return call  # it draws from a generator without a seed, so trials tell nothing

    # lm refuses a Series in another order, but cannot see it if the old labels were integers too.
    only_fresh_runs = as_given is None and fresh is not None and call.labels.dtype.kind == "i"
    if only_fresh_runs if as_in_r is None else not agree(as_in_r, fresh):
        raise call.misaligned(", ".join(name.strip() for name in list(stale)[:3]))
    differs = reads_index and not (as_given is None or fresh is None or agree(as_given, fresh))
    if differs and not _matches_index_with_resample(call, rows, examples[-1]):
        raise PybootValueError(
            f"The {call.role} reads the index of the data, but it gets them with a fresh one, "
            "0..n-1, and computes something else. Make the index a column, with "
            "data.reset_index(), and read that; or, if it is to see positions, pass "
            "data.reset_index(drop=True)."
        )
    return call


def _with_old_labels(call: UserCall, reach: Reach) -> dict[str, tuple[Any, Any]]:
    """By name, each table or fit in reach that still has the old labels, and a renumbered copy."""
    untouched = set(map(id, Reach(call.function, call.kwargs).values.values()))
    return {
        name: (value, new)
        for name, value in reach.values.items()
        if id(value) in untouched and not isinstance(value, dict | list | tuple)
        if is_library(type(value).__module__)
        if (new := renumbered(value, call.labels, partly=True)) is not value
    }


def _matches_index_with_resample(call: UserCall, rows: Any, example: tuple[Any, ...]) -> bool:
    """Whether the index serves as positions, as in ``d.index.isin(i)``, and not as data.

    Then it must count from 0, but it does not matter in which order the rows are held.
    """
    if not example:
        return False
    value, n = _values(call, rows, [example]), len(rows)
    negative = _values(call, rows.set_axis(pd.RangeIndex(-n, 0)), [example])
    mirrored = tuple(n - 1 - positions for positions in example)
    backwards = _values(call, take_rows(rows, np.arange(n)[::-1]), [mirrored])
    return agree(value, backwards) and not agree(value, negative)


def _values(call: UserCall, rows: Any, examples: Any, replacing: Any = None) -> Any:
    """The numbers that trials on the examples give, without those that fail."""

    def run(others: tuple[Any, ...], function: Any, kwargs: dict[str, Any]) -> Any:
        twin = dataclasses.replace(call, function=function, kwargs=kwargs)
        return twin.bound(rows.copy(), *snapshot(others))

    trials = (
        trial(functools.partial(run, others), call.function, call.arguments, replacing)
        for others in examples
    )
    succeeded = [values for values in trials if values is not None]
    return np.concatenate(succeeded) if succeeded else None
