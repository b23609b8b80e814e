"""The resamples behind a result, as matrices."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.checks import as_flag, require_memory
from pyboot.core.coerce import as_floats
from pyboot.core.errors import bad_value
from pyboot.core.types import IntArray
from pyboot.resampling.result import BootResult, as_result
from pyboot.resampling.schemes.base import count_rows


def boot_array(boot_out: BootResult, indices: bool | None = None) -> IntArray:
    """How often each row is in each resample, or which rows are. R: ``boot::boot.array``.

    These are always the resamples that were used, and the random stream is left alone.

    Parameters
    ----------
    boot_out : result of `boot`, `tsboot` or `tilt_boot`
    indices : bool, optional
        Give positions from 0 instead of frequencies. As in R, that is the default for `tsboot`.

    Returns
    -------
    array of integers
        One row for each replicate. After ``cluster=`` it tells of clusters, in order of first
        appearance.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> b = pb.boot([1.5, 2.5, 4.0], pb.mean, R=2)
    >>> pb.boot_array(b, indices=True)
    array([[0, 0, 0],
           [2, 1, 2]])
    >>> pb.boot_array(b)
    array([[3, 0, 0],
           [0, 1, 2]])
    """
    is_series = not as_result(boot_out).scheme.gives_indices
    by_position = is_series if indices is None else as_flag("indices", indices)
    blocks = boot_out.index_blocks() if by_position else boot_out.count_blocks()
    assert boot_out.resamples is not None
    count = len(boot_out.t)
    width = boot_out.resamples.width if by_position else boot_out.resamples.units
    require_memory(f"An array of {count:,} by {width:,}", 8.0 * count * width)
    array, filled = np.empty((count, width), dtype=np.int64), 0
    for block in blocks:
        array[filled : filled + len(block)] = block
        filled += len(block)
    return array


def freq_array(i_array: Any) -> IntArray:
    """Turn a matrix of positions into one of frequencies. R: ``boot::freq.array``.

    Parameters
    ----------
    i_array : matrix, R by n
        Positions from 0 to n - 1, as from ``boot_array(b, indices=True)``.

    Examples
    --------
    >>> pb.freq_array([[0, 0, 2], [1, 2, 0]])
    array([[2, 0, 1],
           [1, 1, 1]])
    """
    positions = as_floats("i_array", i_array)
    if positions.ndim != 2 or positions.shape[1] == 0:
        raise bad_value("i_array", "be a matrix with one row for each resample", i_array)
    n = positions.shape[1]
    invalid = ~((positions >= 0) & (positions < n) & (positions == np.floor(positions)))
    if invalid.any():
        fix = "Positions count from 0: subtract 1 from R's." if positions.max() == n else ""
        raise bad_value("i_array", f"hold positions from 0 to {n - 1}", positions[invalid][0], fix)
    return count_rows(positions.astype(np.int64), n)
