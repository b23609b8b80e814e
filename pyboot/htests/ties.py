"""Ranks and ties."""

from __future__ import annotations

import numpy as np

from pyboot.core.errors import RDifferenceWarning, warn
from pyboot.core.types import FloatArray


def rank_with_ties(values: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Mean ranks from 1, and for each value the size of the tie that it belongs to."""
    ordered = np.sort(values)
    below, through = ordered.searchsorted(values, "left"), ordered.searchsorted(values, "right")
    return (below + through + 1) / 2, (through - below).astype(np.float64)


def cubed_ties(sizes: FloatArray) -> float:
    """The sum of t^3 - t over all ties, from the tie size t of each value."""
    return float(sizes @ sizes) - len(sizes)


def has_near_ties(values: FloatArray) -> bool:
    """Whether some values differ, and yet agree to 15 digits."""
    ordered = np.sort(values[np.isfinite(values)]) / 2
    gaps = ordered[1:] - ordered[:-1]
    close = np.flatnonzero((gaps > 0) & (gaps < 2e-14 * np.abs(ordered[1:])))
    return any(f"{2 * ordered[k]:.14e}" == f"{2 * ordered[k + 1]:.14e}" for k in close)


def merge_near_ties(values: FloatArray) -> FloatArray:
    """Round to 15 digits, where R would count such values as tied and yet rank them apart."""
    warn(
        "Some values differ only beyond the 15th digit, and count as ties. R ranks them apart "
        "but corrects for them as ties, so its statistic differs.",
        RDifferenceWarning,
    )
    return np.array([float(f"{value:.14e}") for value in values])
