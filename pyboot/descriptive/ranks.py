"""Ranks, and the concordance count of Kendall's correlation."""

from __future__ import annotations

import math

import numpy as np

from pyboot.core.types import FloatArray
from pyboot.descriptive.sorting_kernel import rank_with_ties

_MOST_PAIRED = 200  # beyond this length, sorting beats comparing every pair


def average_ranks(values: FloatArray) -> FloatArray:
    """Ranks from 1 of a vector; ties share their mean rank, and NaN stays NaN."""
    ranks: FloatArray = rank_with_ties(values)[0]
    return ranks


def ranks_among(ordered: FloatArray, values: FloatArray) -> FloatArray:
    """The mean rank of each value in a sorted vector. One that is not there falls between two."""
    return (ordered.searchsorted(values, "left") + ordered.searchsorted(values, "right") + 1) / 2


def concordance(x: FloatArray, y: FloatArray) -> float:
    """Concordant minus discordant pairs of two vectors of ranks, each pair counted both ways."""
    if math.isnan(x @ y):
        return math.nan
    if len(x) <= _MOST_PAIRED:
        return float(np.vdot(np.sign(x[:, None] - x), np.sign(y[:, None] - y)))
    from scipy.stats import kendalltau

    scale = math.sqrt(_untied_pairs(x)) * math.sqrt(_untied_pairs(y))
    return float(np.rint(kendalltau(x, y).statistic * scale)) if scale else 0.0


def _untied_pairs(x: FloatArray) -> float:
    """The number of ordered pairs whose values differ: the concordance of `x` with itself."""
    ordered = np.sort(x)
    return 2.0 * float(ordered.searchsorted(ordered).sum())
