"""Monte Carlo p-values, with R's draws and in bounded memory."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot.core.errors import bad_value
from pyboot.core.types import FloatArray
from pyboot.htests.loops_kernel import random_tables
from pyboot.rng.sampling import sample_positions
from pyboot.rng.state import STREAM

_BLOCK = 10**6
_MOST_DRAWS = 2e9


def simulated_p_value(extremes: Callable[[int], Any], replicates: int, draws_each: int) -> float:
    """The share of extreme data sets, the observed one included.

    ``extremes(count)`` simulates that many, and marks those at least as extreme as the data.
    """
    if replicates * draws_each > _MOST_DRAWS:
        rule = f"be at most {_MOST_DRAWS // draws_each:.0f} for data of this size"
        raise bad_value("B", rule, replicates, "Or use simulate_p_value=False.")
    step = max(_BLOCK // draws_each, 1)
    blocks = (min(step, replicates - done) for done in range(0, replicates, step))
    return (1 + sum(int(extremes(count).sum()) for count in blocks)) / (replicates + 1)


def independent_tables(row_totals: Any, column_totals: Any, count: int) -> FloatArray:
    """`count` tables with these margins, as R's ``r2dtable`` draws them."""
    with STREAM.lock:
        tables: FloatArray = random_tables(row_totals, column_totals, count, STREAM)
    return tables


def class_counts(size: int, p: FloatArray, count: int) -> FloatArray:
    """`count` rows of class frequencies, each from `size` draws of R's ``sample.int``."""
    classes = sample_positions(len(p), size * count, True, p).reshape(count, size)
    cells = (classes + len(p) * np.arange(count)[:, None]).ravel()
    return np.bincount(cells, minlength=count * len(p)).reshape(count, -1).astype(np.float64)
