"""Rows with missing values, and the levels that go unused once rows are dropped."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from pyboot.core.checks import as_dotted_choice
from pyboot.core.errors import PybootValueError, warn
from pyboot.core.types import BoolArray
from pyboot.formula.factors import drop_unused
from pyboot.formula.variables import Factor, Matrix, Variable, missing_rows

NA_ACTIONS = ("na.omit", "na.exclude", "na.fail")


def as_na_action(na_action: Any) -> str:
    """Check ``na_action=``."""
    if type(na_action) is str and na_action in NA_ACTIONS:
        return na_action
    return as_dotted_choice("na_action", na_action, NA_ACTIONS)


def missing_by_label(columns: Iterable[tuple[str, Variable | None]]) -> dict[str, BoolArray]:
    """The missing rows of each column that has any."""
    return {label: missing_rows(x) for label, x in columns if x is not None and _has_missing(x)}


def _has_missing(variable: Variable) -> bool:
    if type(variable) is np.ndarray:
        # A dot product is the quickest pass over a vector.
        return variable.dtype.kind == "f" and math.isnan(variable.dot(variable))
    if isinstance(variable, Matrix):
        return _has_missing(variable.values.ravel("K"))
    return bool(missing_rows(variable).any())


def rows_to_omit(masks: Mapping[str, BoolArray], n: int, na_action: str) -> BoolArray:
    """The rows, of `n`, that are missing under any mask. Some row must remain."""
    if n == 0:
        raise PybootValueError("There are no rows to use in data and subset.")
    if na_action == "na.fail":
        raise PybootValueError(f"{', '.join(masks)} must have no missing values under na.fail.")
    missing: BoolArray = np.logical_or.reduce(list(masks.values()))
    if missing.all():
        causes = " or ".join([label for label, mask in masks.items() if mask.all()] or masks)
        raise PybootValueError(f"There are no rows to use: each has a missing value in {causes}.")
    return missing


def without_unused_levels(variables: dict[str, Variable], keep: bool) -> dict[str, Variable]:
    """Drop the levels that do not occur; with `keep`, only those of text, which has no others.

    A logical variable always keeps its two.
    """
    kinds = ("text",) if keep else ("text", "factor", "ordered", "date")
    result = dict(variables)
    for label, x in variables.items():
        if isinstance(x, Factor) and x.kind in kinds:
            result[label] = used = drop_unused(x)
            if x.contrasts is not None and used is not x:
                warn(f"The contrasts of {label} are dropped, as some of its levels do not occur.")
    return result
