"""The strata of rsample: numbers are cut at quantiles, and rare classes are shared out."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.errors import bad_value, warn
from pyboot.core.types import FloatArray, IntArray
from pyboot.descriptive import quantile
from pyboot.formula.collation import collation_key
from pyboot.formula.factors import as_factor
from pyboot.formula.variables import as_variable
from pyboot.rng.sampling import sample_positions

_MOST_CLASSES = 5  # numbers with no more distinct values count as classes
_ROWS_PER_BIN = 20
_UNSTRATIFIED = "so the resampling is not stratified."


def stratum_codes(values: Any, breaks: int, pool: float) -> IntArray:
    """Each row's stratum. A row that has none, as its value is missing or rare, draws one."""
    variable = as_variable("strata", values)
    factor = as_factor(variable)
    if not factor.levels:
        raise bad_value("strata", "name a column that has values", values)
    if isinstance(variable, np.ndarray) and len(factor.levels) > _MOST_CLASSES:
        codes = _bins(variable.astype(np.float64), breaks)
        candidates = np.arange(codes.max() + 1)
    else:
        # Classes go in the order of their text, even numbers and the levels of a factor.
        rank = {level: k for k, level in enumerate(sorted(factor.levels, key=collation_key))}
        codes = np.array([*map(rank.get, factor.levels), -1])[factor.codes]
        candidates = np.flatnonzero(np.bincount(codes[codes >= 0]) / len(codes) >= pool)
        if not len(candidates):
            warn(f"Each class of strata has less than pool={pool:g} of the rows, {_UNSTRATIFIED}")
            return np.zeros_like(codes)
    homeless = np.flatnonzero(~np.isin(codes, candidates))
    codes[homeless] = candidates[sample_positions(len(candidates), len(homeless), replace=True)]
    return codes


def _bins(x: FloatArray, breaks: int) -> IntArray:
    """Bins between quantiles, closed on the right; -1 for a missing value."""
    count = min(breaks, len(x) // _ROWS_PER_BIN)
    if count < 2:
        warn(f"{len(x)} rows cannot fill two bins of strata, {_UNSTRATIFIED}")
        return np.zeros(len(x), np.int64)
    if count < breaks:
        warn(f"strata is cut into {count} bins, not {breaks}, to give each {_ROWS_PER_BIN} rows.")
    edges = np.unique(quantile(x, np.arange(count + 1) / count, na_rm=True, names=False))
    return np.where(np.isnan(x), -1, np.searchsorted(edges[1:-1], x))
