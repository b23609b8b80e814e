"""The counts of a chi-squared test: given, or tabulated from two vectors of labels."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyboot.core.checks import require_memory
from pyboot.core.coerce import as_floats, is_instance, names_of
from pyboot.core.errors import bad_value
from pyboot.core.labels import labelled_matrix
from pyboot.core.named_array import named_if_any
from pyboot.core.types import FloatArray
from pyboot.formula.factors import as_factor
from pyboot.formula.variables import as_variable, take_rows
from pyboot.htests.inputs import read_pair, same_length


@dataclass
class CountTable:
    """A vector or a matrix of counts, with the labels of its rows and columns if it has any."""

    counts: FloatArray
    name: str
    rows: Any = None
    columns: Any = None

    def labelled(self, values: FloatArray) -> Any:
        """Figures of the same shape, under the same labels."""
        if self.columns is None:
            return named_if_any(values, self.rows)
        return labelled_matrix(values.copy(), self.rows, self.columns)


def read_counts(
    x: Any, y: Any, data: Any, options: Mapping[str, Any], function: str = "chisq_test"
) -> CountTable:
    """The table that the first arguments of a test describe."""
    variables, name = read_pair(function, x, y, data, options)
    if isinstance(x, str) or "formula" in options:
        return _cross(variables, name)
    if y is not None:
        return _cross({"x": as_variable("x", x), "y": as_variable("y", y)}, name)
    counts = np.array(as_floats("x", x))
    if counts.ndim > 2 or counts.size < 2:
        raise bad_value("x", "be a vector or a two-way table of at least 2 counts", x)
    cells = counts.ravel()
    if not (cells[cells.argmin()] >= 0 and 0 < cells[cells.argmax()] < 1e100):  # both find a NaN
        raise bad_value("x", "hold counts: finite, not negative or missing, and not all 0", x)
    if is_instance(x, "pandas", "Series") and x.index.nlevels > 1:
        fix = "Use x.unstack(fill_value=0) to test independence, or x.to_numpy() to test fit."
        raise bad_value("x", "have one level of labels", x, fix)
    if counts.size in counts.shape:
        return CountTable(counts.ravel(), name, names_of(x))
    if is_instance(x, "pandas", "DataFrame"):
        return CountTable(counts, name, x.index, x.columns)
    return CountTable(counts, name)


def _cross(variables: Mapping[str, Any], name: str) -> CountTable:
    first, second = map(as_factor, variables.values())
    same_length(first, second)
    complete = (first.codes >= 0) & (second.codes >= 0)
    rows, columns = (as_factor(take_rows(factor, complete)) for factor in (first, second))
    for label, factor in zip(variables, (rows, columns), strict=True):
        if len(factor.levels) < 2:
            raise bad_value(label, "have at least 2 levels", factor.levels)
    shape = len(rows.levels), len(columns.levels)
    require_memory("The table", 80.0 * shape[0] * shape[1], "Are x and y really labels?")
    counts = np.zeros(shape)
    np.add.at(counts, (rows.codes, columns.codes), 1)
    return CountTable(counts, name, list(rows.levels), list(columns.levels))
