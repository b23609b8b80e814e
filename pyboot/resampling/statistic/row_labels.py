"""The check that giving pandas data a fresh index does not change what a function computes.

The fresh index makes ``d["x"][i]`` select by position, as in R. Extra arguments get it too, but a
Series in a closure cannot, and pandas would pair it with other rows.
"""

from __future__ import annotations

import functools
from collections.abc import Mapping
from typing import Any

import numpy as np

from pyboot.core.coerce import is_pandas
from pyboot.core.errors import PybootValueError
from pyboot.core.renumbering import with_renumbering
from pyboot.resampling.statistic.arguments import with_arguments
from pyboot.resampling.statistic.copies import own, row_labels_of, snapshot
from pyboot.resampling.statistic.reach import Reach
from pyboot.resampling.statistic.trials import agree, trial

# The words by which code reads an index. Selecting by a label that is gone fails by itself.
_READS_INDEX = {"index", "idxmax", "idxmin", "level", "sort_index", "interpolate"}
_OTHERS = "<positional arguments>"


def check_fresh_index(
    role: str, function: Any, data: Any, others: tuple[Any, ...], kwargs: Mapping[str, Any]
) -> None:
    """Refuse if ``function(data, *others, **kwargs)``, as given, depends on the data's labels."""
    labels = row_labels_of(data)
    if labels is None:
        return
    given = {**kwargs, _OTHERS: others}
    renumbered = snapshot(given, labels)
    reach = Reach(function, renumbered)
    labelled = [name for name, value in reach.values.items() if _shares_labels(value, labels)]
    reads_index = not _READS_INDEX.isdisjoint(reach.words)
    if not (labelled or reads_index):
        return

    def call(rows: Any, replaced: Any, function: Any, arguments: dict[str, Any]) -> Any:
        others = arguments.pop(_OTHERS)
        bound = with_renumbering(with_arguments(function, arguments), replaced)
        return bound(rows.copy(), *others)

    on_fresh = functools.partial(call, own("data", data), labels)
    ours = trial(on_fresh, function, renumbered)
    users = trial(functools.partial(call, data, None), function, given)
    if ours is None or agree(ours, users):  # the real call will report a failure
        return
    # The user's own call may differ only because it takes positions for labels, as in d[i].
    if labelled:
        in_step = trial(on_fresh, function, renumbered, functools.partial(_renumbered, labels))
        # If both other calls fail, as lm does on a Series in another order, ours is misaligned.
        if (in_step is not None or users is None) and not agree(ours, in_step):
            raise _misaligned(role, labelled)
    if reads_index and users is not None:
        raise PybootValueError(
            f"The {role} reads the index of the data, but it gets them with a fresh one, 0..n-1, "
            "and computes something else. Make the index a column, with data.reset_index(), and "
            "read that; or, if it is to see positions, pass data.reset_index(drop=True)."
        )


def _shares_labels(value: Any, labels: Any) -> bool:
    """Whether a pandas object seems labelled by the same rows, and is not just a look-up table."""
    if not is_pandas(value) or value.index.nlevels != labels.nlevels:
        return False
    is_found = labels.isin(value.index)
    return bool(is_found.all() or (is_found.mean() > 0.5 and row_labels_of(value) is not None))


def _renumbered(labels: Any, value: Any) -> Any:
    """`value` with each of the data's labels replaced by its position, and others out of range."""
    if value.index.equals(labels):
        return value.reset_index(drop=True)
    if not _shares_labels(value, labels):
        return value
    places = {label: place for place, label in enumerate(labels)}
    beyond = len(labels) + np.arange(len(value))
    return value.set_axis(list(map(places.get, value.index, beyond)))


def _misaligned(role: str, names: list[str]) -> PybootValueError:
    shown = ", ".join(name.strip().replace(f"{_OTHERS}[0]", "its parameters") for name in names[:3])
    return PybootValueError(
        f"The {role} gets the data with a fresh index, 0..n-1, but it also uses {shown}, with the "
        "old labels, and pandas would pair the wrong rows. Make that a column of the data, or "
        "take it in the data's order as an array, as in w.reindex(data.index).to_numpy()."
    )
