"""Estimates over their standard errors, with a covariance that may be the user's."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pyboot.core.coerce import as_floats, is_instance
from pyboot.core.errors import bad_value, warn
from pyboot.core.types import FloatArray
from pyboot.distributions import pt


def wald_table(estimates: Any, variances: FloatArray, df: float) -> FloatArray:
    """Columns of estimates, standard errors, their ratios and two-sided p-values."""
    if (variances < 0).any():
        warn("The covariance matrix has a negative variance, whose standard error is NaN.")
    with np.errstate(all="ignore"):
        errors = np.sqrt(variances)
        statistics = np.asarray(estimates) / errors
    p_values = 2 * pt(-np.abs(statistics), df if df > 0 else math.nan)
    return np.column_stack([estimates, errors, statistics, p_values])


def wald_columns(df: float, separator: str = " ") -> list[str]:
    """R's names for the columns of `wald_table`."""
    letter = "z" if math.isinf(df) else "t"
    return ["Estimate", "Std. Error", f"{letter}{separator}value", f"Pr(>|{letter}|)"]


def covariance_for(names: Sequence[str], matrix: Any) -> tuple[list[int], FloatArray]:
    """The positions of the coefficients that a matrix covers, and its entries in their order.

    A table is matched by its labels, if they name any coefficient; anything else by position.
    """
    values = np.empty(0) if isinstance(matrix, str) else as_floats("vcov", matrix)
    if values.ndim != 2 or values.shape[0] != values.shape[1]:
        raise bad_value("vcov", "be a square matrix, or a function such as pb.vcovHC", matrix)
    if is_instance(matrix, "pandas", "DataFrame") and matrix.columns.dtype.kind != "i":
        labels = list(matrix.columns)
        if labels != list(names):
            covered = [k for k, name in enumerate(names) if name in labels]
            if not covered or (matrix.index.dtype.kind != "i" and list(matrix.index) != labels):
                rule = f"have rows and columns named alike, after the coefficients {list(names)}"
                raise bad_value("vcov", rule, labels)
            order = [labels.index(names[k]) for k in covered]
            return covered, values[np.ix_(order, order)]
    if len(values) != len(names):
        raise bad_value("vcov", f"have a row for each of the {len(names)} coefficients", matrix)
    return list(range(len(names))), values
