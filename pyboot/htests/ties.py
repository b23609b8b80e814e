"""Ranks of values that are tied but for rounding."""

from __future__ import annotations

import numpy as np

from pyboot.core.errors import RDifferenceWarning, warn
from pyboot.core.types import FloatArray
from pyboot.descriptive.sorting_kernel import rank_with_ties


def ranks_with_near_ties(values: FloatArray, repeated_only: bool) -> tuple[FloatArray, FloatArray]:
    """Ranks and the sizes of ties, with the values rounded to 15 digits if that joins any.

    R's variances count such values as tied, while its ranks tell them apart. In Kendall's test
    it does so only for values that are each repeated, which `repeated_only` asks for.
    """
    ranks, sizes, is_close = rank_with_ties(values)
    if is_close:
        distinct = np.unique(values[sizes > 1] if repeated_only else values)
        close = np.flatnonzero(np.isclose(distinct[:-1], distinct[1:], rtol=1e-13, atol=0))
        if (_rounded(distinct[close]) == _rounded(distinct[close + 1])).any():
            warn(
                "Some values differ only beyond the 15th digit, and count as ties. R ranks them "
                "apart but corrects for them as ties, so its statistic differs.",
                RDifferenceWarning,
            )
            ranks, sizes, _ = rank_with_ties(_rounded(values))
    return ranks, sizes


def _rounded(values: FloatArray) -> FloatArray:
    return np.array([float(f"{value:.14e}") for value in values.tolist()])
