"""How the arguments of a d, p or q function are matched with each other."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyboot.core.checks import require_memory
from pyboot.core.errors import PybootValueError
from pyboot.core.types import FloatArray


def broadcast(
    operands: list[Any], variable: str, parameters: tuple[str, ...]
) -> tuple[FloatArray, list[FloatArray]]:
    """An empty result, and each operand as a flat array of that size or of one element.

    NumPy's rules apply, except that an n by 1 matrix pairs with a vector of length n. If there
    are no other matrices, the first of the two gives the result its shape, as in R.
    """
    arrays = [np.asarray(operand, dtype=np.float64) for operand in operands]
    shapes = [array.shape for array in arrays if array.ndim]
    n = shapes[0][0] if shapes else 0
    if set(shapes) <= {(n,), (n, 1)} or len(set(shapes)) == 1:
        return np.empty(shapes[0] if shapes else ()), [array.ravel() for array in arrays]
    paired = [
        array[:, None] if (*array.shape, 1) in shapes and array.ndim == 1 else array
        for array in arrays
    ]
    try:
        shape = np.broadcast_shapes(*(array.shape for array in paired))
    except ValueError:
        found = zip((variable, *parameters), arrays, strict=False)
        listed = ", ".join(f"{name} of shape {array.shape}" for name, array in found if array.ndim)
        raise PybootValueError(
            f"The arguments must have shapes that broadcast, got {listed}. "
            "To recycle a short vector as R does, use np.resize."
        ) from None
    require_memory("The result", 8.0 * (1 + len(shapes)) * math.prod(shape))
    flat = [
        (array if array.size == 1 else np.broadcast_to(array, shape)).ravel() for array in paired
    ]
    return np.empty(shape), flat
