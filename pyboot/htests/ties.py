"""Values that are tied but for rounding."""

from __future__ import annotations

import numpy as np

from pyboot.core.errors import RDifferenceWarning, warn
from pyboot.core.types import FloatArray


def has_near_ties(values: FloatArray) -> bool:
    """Whether some values differ, and yet agree to 15 digits."""
    ordered = np.sort(values)
    bits = ordered.view(np.int64)
    # Such neighbours are within 100 doubles of each other; as unsigned, 0 - 1 is not below 100.
    close = ((np.abs(bits[1:] - bits[:-1]) - 1).view(np.uint64) < 100).nonzero()[0]
    return any(f"{ordered[k]:.14e}" == f"{ordered[k + 1]:.14e}" for k in close)


def merge_near_ties(values: FloatArray) -> FloatArray:
    """Round to 15 digits, where R would count such values as tied and yet rank them apart."""
    warn(
        "Some values differ only beyond the 15th digit, and count as ties. R ranks them apart "
        "but corrects for them as ties, so its statistic differs.",
        RDifferenceWarning,
    )
    return np.array([float(f"{value:.14e}") for value in values])
