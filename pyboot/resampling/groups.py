"""Strata and clusters: labels as users hold them, to codes in R's order."""

from __future__ import annotations

import functools
import numbers
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyboot.core.alignment import require_same_order
from pyboot.core.checks import suggestion
from pyboot.core.coerce import is_categorical, is_instance, is_pandas, is_polars
from pyboot.core.errors import PybootError, PybootValueError, bad_type, bad_value
from pyboot.core.lazy import pd
from pyboot.core.types import FloatArray, IntArray
from pyboot.resampling.data import (
    PartPath,
    column_keys,
    columns_of,
    count_rows_of,
    index_of,
    is_none_or_na,
    own_rows,
    part_at,
    take_rows,
    with_part,
)
from pyboot.rng.state import STREAM


def column_or_vector(name: str, value: Any, data: Any) -> Any:
    """The column of `data` that `value` names; any other value as it is."""
    if not isinstance(value, str):
        return value
    columns = _column_names(data)
    if columns.count(value) == 1:
        return data[value]
    if not columns:
        raise bad_type(name, "be a vector, as the data have no named columns", value)
    fix = suggestion(value, columns) or "For a level of the index, use data.reset_index()."
    raise bad_value(name, "name one column of the data", value, fix)


def _column_names(data: Any) -> list[Any]:
    return [] if isinstance(data, np.ndarray) else column_keys(data)


def as_labels(name: str, value: Any, n: int) -> np.ndarray[Any, Any]:
    """A fresh vector of one label for each of `n` rows, none of them missing."""
    try:
        labels = np.array(value, dtype=object if isinstance(value, list | tuple) else None)
    except ValueError:
        raise bad_value(name, "be a vector", value) from None
    if labels.ndim == 0:
        raise bad_type(name, "be a vector or the name of a column", value)
    if labels.shape not in ((n,), (n, 1)):
        raise bad_value(name, f"have one value for each of the {n} rows", value)
    labels = labels.reshape(n)
    if labels.dtype == object and set(map(type, labels)) != {str}:
        missing = np.array([_is_missing(name, label) for label in labels], dtype=bool)
    else:
        missing = labels != labels
    if is_instance(value, "numpy.ma", "MaskedArray"):
        missing |= np.ma.getmaskarray(value).reshape(n)
    if missing.any():
        raise PybootValueError(
            f"{name} must have no missing values, got {missing.sum()}, the first at position "
            f"{missing.argmax()}. Drop those rows or give them a label of their own."
        )
    if labels.dtype == object and all(isinstance(label, numbers.Real) for label in labels):
        return np.array(labels.tolist())
    return labels


def _is_missing(name: str, label: Any) -> bool:
    if is_none_or_na(label) or is_instance(label, "numpy.ma.core", "MaskedConstant"):
        return True
    if type(label).__hash__ is None:
        raise bad_type(name, "hold numbers or text", label)
    return bool(label != label)


def stratum_codes(strata: Any, n: int) -> IntArray:
    """Number the strata from 0 in the order that R draws them: by level, or else by value."""
    if strata is None:
        return np.zeros(n, dtype=np.int64)
    labels = as_labels("strata", strata, n)
    dtype: Any = getattr(strata, "dtype", None)
    if is_categorical(strata):
        labels = dtype.categories.get_indexer(labels)
    elif is_instance(dtype, "polars", "Enum"):
        labels = strata.to_physical().to_numpy()
    elif labels.dtype.kind in "OUT":
        texts = [str(label) for label in labels]
        places = {text: place for place, text in enumerate(_sorted_texts(set(texts)))}
        labels = np.array([places[text] for text in texts])
    return np.unique(labels, return_inverse=True)[1].astype(np.int64)


def _sorted_texts(texts: set[str]) -> list[str]:
    """R reads text strata as numbers where it can. Other text is sorted as ``factor`` would."""
    from pyboot.formula.collation import collation_key

    in_words = sorted(texts, key=collation_key)
    try:
        return sorted(in_words, key=float)
    except ValueError:
        return in_words


def normalised(weights: FloatArray, strata: IntArray) -> FloatArray:
    """Weights scaled to sum to 1 in each stratum."""
    return weights / np.bincount(strata, weights)[strata]


def members(codes: IntArray) -> list[IntArray]:
    """The positions in each group, group by group."""
    if not codes.any():
        return [np.arange(len(codes))]
    return np.split(np.argsort(codes, kind="stable"), np.cumsum(np.bincount(codes))[:-1])


@dataclass(frozen=True, eq=False)
class Clusters:
    """Which rows make up each cluster. Clusters count from 0 in order of first appearance."""

    labels: np.ndarray[Any, Any]
    codes: IntArray
    column: Any  # the column of the data that holds the labels, if one does
    sizes: IntArray
    rows_by_cluster: IntArray

    @classmethod
    def of(cls, labels: Any, codes: IntArray, column: Any = None) -> Clusters:
        return cls(labels, codes, column, np.bincount(codes), np.argsort(codes, kind="stable"))

    def rows_of(self, drawn: IntArray) -> IntArray:
        """The rows of the drawn clusters, one cluster after the other."""
        sizes = self.sizes[drawn]
        shifts = np.cumsum(self.sizes)[drawn] - np.cumsum(sizes)
        return self.rows_by_cluster.take(np.arange(sizes.sum()) + np.repeat(shifts, sizes))

    def labels_of_copies(self, drawn: IntArray) -> IntArray:
        """For each of those rows, the number of its copy, from 1."""
        return np.repeat(np.arange(1, len(drawn) + 1), self.sizes[drawn])

    def first_rows(self) -> IntArray:
        return self.rows_by_cluster.take(np.cumsum(self.sizes) - self.sizes)

    def are_told_apart_by(self, column: Any) -> bool:
        """Whether a column has one label throughout each cluster, and another in each."""
        cells = np.asarray(column)
        try:
            firsts = cells[self.first_rows()]
            distinct = set(as_labels("cluster", firsts, len(firsts)).tolist())
            if len(distinct) < len(firsts) or not (firsts[self.codes] == cells).all():
                return False
        except (PybootError, TypeError):  # missing values, or cells that are no labels
            return False
        return cells.dtype.kind != "f" or self.are_labelled_by(cells) or not (cells % 1).any()

    def are_labelled_by(self, column: Any) -> bool:
        """Whether a column holds the very labels that were given."""
        return bool(np.asarray(column).tolist() == self.labels.tolist())

    def stack(self, data: Any, drawn: IntArray) -> Any:
        """The drawn clusters one below the other, relabelled wherever they hold their labels."""
        stacked = take_rows(data, self.rows_of(drawn))
        paths = [(self.column,)]
        if self.column is None:
            paths = [path for path, part in columns_of(data) if path and self.are_labelled_by(part)]
        for path in paths:
            stacked = relabelled(stacked, path, self.labels_of_copies(drawn))
        return stacked

    def strata_of_clusters(self, row_strata: IntArray) -> IntArray:
        """The stratum of each cluster, given that of each row."""
        strata = np.empty(len(self.sizes), dtype=np.int64)
        strata[self.codes] = row_strata
        astray = strata[self.codes] != row_strata
        if astray.any():
            raise PybootValueError(
                f"Each cluster must lie within one stratum, but {self.labels[astray.argmax()]} "
                "lies in several. If labels start again in each stratum, make them distinct."
            )
        return strata


def relabelled(value: Any, path: PartPath, labels: IntArray) -> Any:
    """`value` with these labels in the column at `path`."""
    holder = part_at(value, path[:-1])
    column = part_at(holder, path[-1:])
    new = labels_like(column, labels)
    if is_pandas(column) and not is_pandas(holder):
        new = type(column)(new, column.index, name=column.name)
    return with_part(value, path, new)


def labels_like(column: Any, labels: IntArray) -> Any:
    """New labels for a column. Text stays text or a factor, or a formula would fit it a slope."""
    if is_polars(column):
        return type(column)(
            column.name, labels if column.dtype.is_numeric() else labels.astype(str)
        )
    if isinstance(column, list | tuple):
        return type(column)(labels_like(np.array(column), labels).tolist())
    if getattr(column.dtype, "kind", "O") not in "OUST":  # that of a factor is "O" too
        return labels
    if isinstance(column, np.ndarray):
        return labels.astype(str)
    if labels.min() != 1 or not np.bincount(labels)[1:].all():  # they are not 1..G
        return pd.Categorical(labels)
    return pd.Categorical.from_codes(labels - 1, dtype=_levels_up_to(labels.max()), validate=False)


@functools.lru_cache(maxsize=4)  # finding the levels takes longer than stacking the clusters
def _levels_up_to(count: int) -> Any:
    return pd.CategoricalDtype(np.arange(1, count + 1))


def find_clusters(cluster: Any, data: Any) -> Clusters:
    """Read ``cluster=``: a column's name, a vector, or a Series that is one of the columns."""
    n = count_rows_of(data)
    labels = as_labels("cluster", column_or_vector("cluster", cluster, data), n)
    places: dict[Any, int] = {}
    codes = np.array([places.setdefault(label, len(places)) for label in labels.tolist()])
    if len(places) < 2:
        raise bad_value("cluster", "have at least two distinct values", cluster)
    column = cluster if isinstance(cluster, str) else _column_holding(cluster, labels, data)
    return Clusters.of(labels, codes, column)


def _column_holding(cluster: Any, labels: np.ndarray[Any, Any], data: Any) -> Any:
    name = getattr(cluster, "name", None)
    is_column = name is not None and _column_names(data).count(name) == 1
    return name if is_column and np.asarray(data[name]).tolist() == labels.tolist() else None


def stratum_sizes(strata: IntArray) -> FloatArray:
    """For each unit, the size of its stratum."""
    return np.bincount(strata).astype(np.float64)[strata]


def centre_within(values: FloatArray, strata: IntArray) -> FloatArray:
    """Subtract from each value the mean of its stratum."""
    return values - np.bincount(strata, weights=values)[strata] / stratum_sizes(strata)


def resample_clusters(data: Any, cluster: Any) -> Any:
    """Draw whole clusters with replacement, once. R: ``sample(unique(firm), replace = TRUE)``.

    Parameters
    ----------
    data : DataFrame, array or dict of columns
    cluster : column name or vector

    Returns
    -------
    The drawn clusters, stacked, in the type of `data`. The cluster column is relabelled 1..G, so
    that two copies of one firm count as two firms.

    Examples
    --------
    >>> d = pd.DataFrame({"firm": ["a", "a", "b", "c"], "y": [1, 2, 3, 4]})
    >>> pb.set_seed(1)
    >>> pb.resample_clusters(d, "firm")
       firm  y
    0     1  1
    1     1  2
    2     2  4
    3     3  1
    4     3  2
    """
    rows = own_rows("data", data)
    require_same_order("cluster", cluster, index_of(data))
    clusters = find_clusters(cluster, rows)
    return clusters.stack(rows, STREAM.indices(len(clusters.sizes), len(clusters.sizes)))
