"""DataFrames labelled by coefficient, cheap enough to build in every replicate."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from pyboot.core.labels import labelled_matrix, text_index
from pyboot.core.lazy import pd
from pyboot.core.types import FloatArray, IntArray


def labelled(values: FloatArray, rows: Iterable[str], columns: Iterable[str]) -> pd.DataFrame:
    """A copy of a matrix under row and column names."""
    return labelled_matrix(
        np.array(values, dtype=np.float64), text_index(rows), text_index(columns)
    )


def with_aliased(square: FloatArray, kept: IntArray, size: int) -> FloatArray:
    """Spread a matrix over the `kept` rows and columns of a larger one, NaN elsewhere."""
    if len(kept) == size:
        return square
    full = np.full((size, size), np.nan)
    full[np.ix_(kept, kept)] = square
    return full
