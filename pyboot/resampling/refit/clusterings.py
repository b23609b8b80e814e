"""The ``cluster=`` of `vcovBS`: one or several ways to group the rows of a fit."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyboot.core.errors import bad_value
from pyboot.core.types import IntArray
from pyboot.formula.factors import as_factor
from pyboot.formula.frame import model_frame
from pyboot.formula.variables import Factor, Variable, as_variable
from pyboot.resampling.groups import members
from pyboot.resampling.refit.refitter import Refitter

_MOST_WAYS = 8


@dataclass(frozen=True, eq=False)
class Clustering:
    """`codes` number the clusters as R sorts them; `sign` is this term's in the total."""

    codes: IntArray
    sign: int = 1

    @property
    def count(self) -> int:
        return int(self.codes.max()) + 1

    @functools.cached_property
    def members(self) -> list[IntArray]:
        return members(self.codes)

    @functools.cached_property
    def by_appearance(self) -> IntArray:
        """The clusters, listed in the order in which their first rows come."""
        return np.argsort(np.unique(self.codes, return_index=True)[1])

    def stack(self, drawn: IntArray) -> tuple[IntArray, IntArray]:
        """The rows of the drawn clusters, and for each row the number of its copy."""
        blocks = [self.members[cluster] for cluster in drawn]
        return np.concatenate(blocks), np.repeat(np.arange(len(blocks)), list(map(len, blocks)))


def clusterings(refitter: Refitter, cluster: Any) -> list[Clustering]:
    """The terms of Cameron, Gelbach and Miller's (2011) sum: each way, less their intersections."""
    if cluster is None:
        return [Clustering(np.arange(refitter.frame.n))]
    factors = list(map(as_factor, _variables(refitter, cluster)))
    if not 1 <= len(factors) <= _MOST_WAYS:
        raise bad_value("cluster", f"give from 1 to {_MOST_WAYS} ways to group the rows", cluster)
    if any(len(factor.levels) < 2 for factor in factors):
        raise bad_value("cluster", "have at least two distinct values", cluster)
    return [
        Clustering(_intersection(chosen), sign=1 if size % 2 else -1)
        for size in range(1, len(factors) + 1)
        for chosen in itertools.combinations(factors, size)
    ]


def _variables(refitter: Refitter, cluster: Any) -> list[Variable]:
    """Each way to group, on the rows of the fit."""
    if isinstance(cluster, str) and cluster.lstrip().startswith("~"):
        frame = refitter.frame
        found = model_frame(cluster, frame.source.data, subset=frame.rows, na_action="na.fail")
        return list(found.variables.values())
    return [refitter.one_per_row("cluster", column) for column in _columns(refitter, cluster)]


def _columns(refitter: Refitter, cluster: Any) -> list[Any]:
    if isinstance(cluster, Mapping):
        return list(cluster.values())
    if hasattr(cluster, "columns"):
        return [cluster[name] for name in cluster.columns]
    if isinstance(cluster, np.ndarray) and cluster.ndim == 2:
        return list(cluster.T)
    lengths = (refitter.frame.n, refitter.frame.n_data)
    if isinstance(cluster, list | tuple) and len(cluster) not in lengths:
        is_list_of_ways = all(isinstance(way, str) or np.iterable(way) for way in cluster)
        return list(cluster) if is_list_of_ways else [cluster]
    return [cluster]


def _intersection(factors: tuple[Factor, ...]) -> IntArray:
    if len(factors) == 1:
        return factors[0].codes
    # R draws the intersections in the order of their labels, joined by underscores.
    labels = ["_".join(parts) for parts in zip(*(each.labels() for each in factors), strict=True)]
    order = as_factor(as_variable("cluster", labels)).codes
    cells = np.column_stack([order, *(each.codes for each in factors)])
    return np.unique(cells, axis=0, return_inverse=True)[1].ravel()
