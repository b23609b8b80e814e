"""Columns, groups and rows of a pandas or polars DataFrame, by dplyr's rules."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.typing import DataFrameGroupBy

from pyboot.core.checks import suggestion
from pyboot.core.coerce import is_frame, is_polars
from pyboot.core.errors import bad_type, bad_value
from pyboot.core.types import IntArray

_ROW_NUMBER = re.compile(r"\.\.\.\d+$")


def as_frame(name: str, data: Any) -> Any:
    """A DataFrame. A ``groupby`` gives its rows, without unnamed labels, as R's tibbles do."""
    if isinstance(data, DataFrameGroupBy):
        selected = data.head(0).columns  # as in groupby("g")[["x", "y"]]
        is_whole = selected.equals(data.obj.columns)
        return without_labels(data.obj if is_whole else data.obj[selected])
    if not is_frame(data):
        fix = "For a vector, use sample or boot; for groups of a polars DataFrame, by=."
        raise bad_type(name, "be a DataFrame, or a groupby of a pandas DataFrame", data, fix)
    return data


def ungrouped(name: str, data: Any) -> Any:
    """A DataFrame, for a function that in R passes over groups without a word."""
    if isinstance(data, DataFrameGroupBy):
        fix = "R ignores the groups here, so pass the DataFrame itself."
        raise bad_type(name, "be a DataFrame", data, fix)
    if not is_frame(data):
        raise bad_type(name, "be a DataFrame", data, "For a vector x, use DataFrame({'x': x}).")
    return data


def without_labels(frame: Any) -> Any:
    """Drop the row names. An index with a name holds data, and stays."""
    return frame.reset_index(drop=True) if _has_row_names(frame) else frame


def _has_row_names(frame: Any) -> bool:
    return not is_polars(frame) and frame.index.names == [None] and frame.index.dtype.kind in "iuO"


def column(name: str, label: Any, frame: Any) -> Any:
    """The one column of `frame` that the argument `name` names."""
    if not isinstance(label, Hashable):
        raise bad_type(name, "be the name of a column", label)
    if list(frame.columns).count(label) != 1:
        hint = "" if label in list(frame.columns) else suggestion(str(label), frame.columns)
        raise bad_value(name, "name exactly one column", label, hint)
    return frame[label]


def sorted_groups(grouped: DataFrameGroupBy) -> list[IntArray]:
    """Each group's rows in ``group_by``'s order: by level or code point, and missing keys last."""
    again = grouped.obj.groupby(grouped.keys, level=grouped.level, dropna=False, observed=True)
    # A Grouper keeps its own rules for order and for missing keys, so sort the keys here.
    keys = again.size().index
    levels = [pd.factorize(keys.get_level_values(k), sort=True)[0] for k in range(keys.nlevels)]
    order = np.lexsort([np.where(codes < 0, len(keys), codes) for codes in reversed(levels)])
    ranks = np.append(np.argsort(order), len(keys))
    return members(ranks[again.ngroup().fillna(-1).to_numpy(np.int64)])


def groups_by_appearance(frame: Any, by: Any) -> list[IntArray]:
    """Each group's rows, in the order in which the groups first appear."""
    codes = np.zeros(len(frame), np.int64)
    for label in by if isinstance(by, list) else [by]:
        values = column("by", label, frame)
        own, keys = pd.factorize(values.to_numpy(), use_na_sentinel=False)
        codes = pd.factorize(codes * len(keys) + own)[0]
    return members(codes)


def members(codes: IntArray) -> list[IntArray]:
    """The positions of each code that occurs, from the least code up."""
    order = np.argsort(codes, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(codes[order])) + 1) if len(codes) else []


def take(frame: Any, rows: IntArray) -> Any:
    """These rows, numbered anew. Row names stay, and those that repeat get their row's number."""
    if is_polars(frame):
        return frame[rows]
    taken = frame.take(rows)
    if _has_row_names(frame):
        if frame.index.dtype.kind in "iu":
            taken.index = pd.RangeIndex(len(rows))
        elif frame.index.inferred_type == "string":
            taken.index = _made_unique(taken.index.tolist())
    return taken


def _made_unique(labels: list[Any]) -> list[str]:
    bare = [_ROW_NUMBER.sub("", str(label)) for label in labels]
    counts = Counter(bare)
    return [f"{text}...{row}" if counts[text] > 1 else text for row, text in enumerate(bare, 1)]
