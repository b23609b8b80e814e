"""A guard for pandas vectors that go with the rows of a table.

pyboot pairs rows by position, as R does, while pandas pairs them by label. Where both are possible
and they disagree, only the user knows which was meant.
"""

from __future__ import annotations

import inspect
import traceback
from collections.abc import Iterator
from types import FrameType
from typing import Any

import numpy as np

from pyboot.core.coerce import is_pandas
from pyboot.core.errors import PybootValueError, describe, warn
from pyboot.core.types import IntArray


def require_same_order(name: str, value: Any, index: Any, table: str = "data") -> None:
    """Refuse a Series or DataFrame whose labels would pair it with other rows than its positions.

    `index` is the pandas index of the `table`, or None if it has none. Refused are the table's
    labels in another order, and the labels of the table from which it was resampled. Where some
    row has no label in `value`, position is the only reading, so that passes, as does a column
    that a permutation bootstrap has shuffled. Lengths are left for the caller to check.
    """
    if index is None or not is_pandas(value):
        return
    labels = value.index
    if len(labels) != len(index) or labels.equals(index):
        return
    own, rows = _codes(labels, index)
    has_every_row = len(np.unique(own)) == len(own) and np.isin(rows, own).all()
    is_refused = _is_mispaired(own, rows) if _is_reordering(own, rows) else has_every_row
    if is_refused:
        raise PybootValueError(_other_order(name, labels, table, index, own != rows))


def warn_of_other_order(name: str, value: Any, first_name: str, first: Any) -> None:
    """Warn if two Series that pair up, as in a paired test, have their labels in different orders.

    This is no error, since shuffling one of them is how a permutation test is made.
    """
    if not (is_pandas(value) and is_pandas(first)) or value.index.equals(first.index):
        return
    own, rows = _codes(value.index, first.index)
    if _is_reordering(own, rows) and _is_mispaired(own, rows):
        message = _other_order(name, value.index, first_name, first.index, own != rows)
        warn(f"These figures pair the rows by position. {message}")


def resample_indices() -> Iterator[IntArray]:
    """The indices that a running bootstrap has given to the user's statistic, if there is one.

    They tell a draw from a mistake that looks the same, so only the last check needs them.
    """
    for frame, _ in traceback.walk_stack(inspect.currentframe()):
        if frame.f_back and _is_ours(frame.f_back) and not _is_ours(frame):
            arguments = inspect.getargvalues(frame)
            for value in map(arguments.locals.get, arguments.args[1:2]):
                if isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind == "i":
                    yield value


def _is_ours(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).startswith("pyboot.")


def _codes(labels: Any, index: Any) -> tuple[IntArray, IntArray]:
    """Equal labels get equal codes, also where they are missing or held in different dtypes."""
    codes = labels.to_flat_index().append(index.to_flat_index()).factorize()[0]
    return codes[: len(labels)], codes[len(labels) :]


def _is_reordering(own: IntArray, rows: IntArray) -> bool:
    return np.array_equal(np.sort(own), np.sort(rows))


def _is_mispaired(own: IntArray, rows: IntArray) -> bool:
    """Whether two orders differ, other than by the shuffle of a permutation bootstrap."""
    if np.array_equal(own, rows):
        return False
    shuffles = (i for i in resample_indices() if _is_reordering(i, np.arange(len(rows))))
    return not any((own == rows[i]).all() or (rows == own[i]).all() for i in shuffles)


def _other_order(name: str, labels: Any, table: str, index: Any, differs: Any) -> str:
    at = int(np.argmax(differs))
    return (
        f"{name} must be in the order of the rows of {table}, but at position {at} its index "
        f"has {describe(labels[at])} where {table} has {describe(index[at])}. To pair them by "
        f"label, use .reindex({table}.index); to pair them by position, use .to_numpy()."
    )
