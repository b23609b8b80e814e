"""A guard for pandas vectors that go with the rows of a table.

pyboot pairs rows by position, as R does, while pandas pairs them by label. Where both are possible
and they disagree, only the user knows which was meant.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.coerce import is_pandas
from pyboot.core.errors import PybootValueError, describe
from pyboot.core.renumbering import _replaced


def require_same_order(name: str, value: Any, index: Any, table: str = "data") -> None:
    """Refuse a Series or DataFrame whose labels would pair it with other rows than its positions.

    `index` is the pandas index of the `table`, or None if it has none. Refused are the table's
    labels in another order, and the labels of the table from which it was resampled. Where some
    row has no label in `value`, position is the only reading, so that passes. Lengths are left
    for the caller to check.
    """
    if index is None or not is_pandas(value):
        return
    labels = value.index
    if len(labels) != len(index) or labels.equals(index):
        return
    if (original := _replaced.get()) is not None and _are_positions(index, len(original)):
        # A running bootstrap has numbered the rows, but a Series in a closure has their old labels.
        if labels.equals(original[index]):
            return
        if labels.equals(original):
            index = original[index]
    # Equal labels get equal codes, also where they are missing or held in different dtypes.
    codes = labels.to_flat_index().append(index.to_flat_index()).factorize()[0]
    own, rows = codes[: len(index)], codes[len(index) :]
    has_every_row = len(np.unique(own)) == len(own) and np.isin(rows, own).all()
    is_reordering = np.array_equal(np.sort(own), np.sort(rows))
    if np.array_equal(own, rows) or not (has_every_row or is_reordering):
        return
    at = int(np.argmax(own != rows))
    raise PybootValueError(
        f"{name} must be in the order of the rows of {table}, but at position {at} its index "
        f"has {describe(labels[at])} where {table} has {describe(index[at])}. To pair them by "
        f"label, use .reindex({table}.index); to pair them by position, use .to_numpy()."
    )


def _are_positions(index: Any, n: int) -> bool:
    return bool(index.dtype.kind == "i" and index.min() >= 0 and index.max() < n)
