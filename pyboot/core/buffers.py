"""The cells of a C-contiguous array, by one flat index. Compiled, buffers.pxd gives pointers.

Cython's memoryviews cost more than a short draw, and seconds of compiling in each kernel that
meets one in a .pxd file. The caller answers for the dtype, and keeps the array alive.
"""

from typing import Any

import numpy as np


def doubles_of(array: Any) -> Any:
    """The cells of an array of float64."""
    return array.reshape(-1)


def integers_of(array: Any) -> Any:
    """The cells of an array of int64."""
    return array.reshape(-1)


def words_of(array: Any) -> Any:
    """The cells of an array of int32, as Python integers without a sign."""
    return memoryview(array.reshape(-1).view(np.uint32))
