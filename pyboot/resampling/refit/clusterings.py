"""The ``cluster=`` and ``strata=`` of a model: from the user's labels to groups of its cases."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from pyboot import stored
from pyboot.core.alignment import require_same_order
from pyboot.core.checks import suggestion
from pyboot.core.errors import PybootValueError, bad_value
from pyboot.core.types import IntArray
from pyboot.formula.factors import as_factor
from pyboot.formula.frame import model_frame
from pyboot.formula.scope import Table
from pyboot.formula.text_columns import lookalikes, warn_of_lookalikes
from pyboot.formula.variables import Factor, Matrix, Variable, as_variable, missing_rows, take_rows
from pyboot.models.refittable import Refittable

_MOST_WAYS = 8


def one_per_case(model: Refittable, name: str, value: Any) -> Variable:
    """A column of the model's data or a vector, on the rows that the fit used."""
    if isinstance(value, str):
        table = Table("data", model.data())
        if (column := table.get(value)) is None:
            hint = suggestion(value, table.names())
            raise bad_value(name, "name a column of the fit's data", value, hint)
        value = column
    variable = as_variable(name, value)
    if isinstance(variable, Matrix) or len(variable) not in (model.n_data, model.n):
        raise bad_value(name, f"have one value for each of {model.n_data} rows", value)
    is_whole = len(variable) == model.n_data
    if model.index is not None:
        labels = model.index if is_whole else model.index[model.used[model.data_order]]
        require_same_order(name, value, labels)
    if isinstance(variable, Factor):
        warn_of_lookalikes(name, lookalikes(variable.levels))
    used = take_rows(variable, model.used if is_whole else np.argsort(model.data_order))
    if missing_rows(used).any():
        raise PybootValueError(f"{name} must have no missing values on the rows of the fit.")
    return used


def clusterings(model: Refittable, cluster: Any) -> Iterator[tuple[int, IntArray]]:
    """For each of `signed_terms`, its sign and each case's cluster, numbered as R sorts them."""
    if cluster is None:
        return iter([(1, np.arange(model.n))])
    factors = [as_factor(way) for way in cluster_variables(model, cluster)]
    if any(len(factor.levels) < 2 for factor in factors):
        raise bad_value("cluster", "have at least two distinct values", cluster)
    return ((sign, _intersection(chosen)) for sign, chosen in signed_terms(factors, cluster))


def signed_terms(ways: list[Any], cluster: Any) -> Iterator[tuple[int, tuple[Any, ...]]]:
    """The terms of a covariance that is clustered in several ways, each with its sign.

    It is the sum of those for each way, less those for each pair of ways, plus those for each
    triple, and so on (Cameron, Gelbach and Miller 2011).
    """
    if not 1 <= len(ways) <= _MOST_WAYS:
        raise bad_value("cluster", f"give from 1 to {_MOST_WAYS} ways to group the rows", cluster)
    for size in range(1, len(ways) + 1):
        for chosen in itertools.combinations(ways, size):
            yield (1 if size % 2 else -1), chosen


def cluster_variables(model: Refittable, cluster: Any, name: str = "cluster") -> list[Variable]:
    """The variables that `cluster` gives, one for each way to group the rows of the fit."""
    if isinstance(cluster, str) and cluster.lstrip().startswith("~"):
        found = model_frame(
            cluster, model.data(), subset=model.used, na_action="na.fail", keep_levels=True
        )
        return list(found.variables.values())
    columns = [cluster]
    if isinstance(cluster, Mapping) or hasattr(cluster, "columns"):
        columns = [cluster[key] for key in getattr(cluster, "columns", cluster)]
    elif isinstance(cluster, np.ndarray) and cluster.ndim == 2:
        columns = list(cluster.T)
    elif isinstance(cluster, list | tuple) and len(cluster) not in (model.n, model.n_data):
        columns = list(cluster) if all(map(np.iterable, cluster)) else columns
    return [one_per_case(model, name, column) for column in columns]


def _intersection(factors: tuple[Factor, ...]) -> IntArray:
    if len(factors) == 1:
        return factors[0].codes
    # R draws the intersections in the order of their labels, joined by underscores.
    labels = ["_".join(parts) for parts in zip(*(each.labels() for each in factors), strict=True)]
    order = as_factor(as_variable("cluster", labels)).codes
    cells = np.column_stack([order, *(each.codes for each in factors)])
    return np.unique(cells, axis=0, return_inverse=True)[1].ravel()


stored.keep_former_names(__name__)
