"""What all schemes share."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pyboot.core.checks import require_memory
from pyboot.core.types import IntArray
from pyboot.rng.stream_kernel import Stream

_BLOCK_CELLS = 2**18

# Positions, one row for each replicate, in any integer type.
Indices: TypeAlias = NDArray[Any]

# Gives the next so many replicates' rows. They are valid until the following call.
Take: TypeAlias = Callable[[int], Indices]

# Moves a stream past all the draws that R makes before the first replicate.
Scheme: TypeAlias = Callable[[Stream], Take]


def empty_indices(count: int, width: int, units: int) -> Indices:
    """Room for `count` resamples, in the narrowest type that holds positions below `units`."""
    dtype = np.min_scalar_type(units)
    what = f"The indices of {count:,} resamples of {width:,} rows"
    require_memory(what, float(count) * width * dtype.itemsize, "Use a smaller R.")
    return np.empty((count, width), dtype)


def in_turn(matrix: Indices) -> Take:
    """Hand out the rows of a finished matrix."""
    taken = 0

    def take(count: int) -> Indices:
        nonlocal taken
        taken += count
        return matrix[taken - count : taken]

    return take


def by_column(draws: Indices, count: int, width: int) -> Indices:
    """R's ``matrix(draws, count, width)``."""
    return draws.reshape(width, count).T


def count_rows(indices: Indices, units: int) -> IntArray:
    """How often each unit appears in each row."""
    cells = indices + np.arange(len(indices))[:, None] * units
    return np.bincount(cells.ravel(), minlength=len(indices) * units).reshape(-1, units)


@dataclass(frozen=True)
class Source:
    """Gives the next so many replicates as a block, each of about `width` cells.

    One that `draws_as_it_goes` shares the stream with the statistic, so the two must take turns.
    """

    take: Callable[[int], Any]
    width: int
    draws_as_it_goes: bool

    @property
    def block_height(self) -> int:
        """The most replicates to take as one block."""
        return max(1, _BLOCK_CELLS // self.width)
