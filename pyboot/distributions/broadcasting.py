"""How the arguments of a d, p or q function are matched with each other."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyboot.core.checks import require_memory
from pyboot.core.errors import PybootValueError


def broadcast(operands: list[Any], names: tuple[str, ...]) -> list[Any]:
    """Bring x and the arrays among its parameters to one shape, each as a new C-contiguous array.

    NumPy's rules apply, except that an n by 1 matrix pairs with a vector of length n. If there
    are no other shapes, the first of the two wins, as in R.
    """
    shapes = [getattr(operand, "shape", ()) for operand in operands]
    distinct = [shape for shape in dict.fromkeys(shapes) if shape]
    shape = distinct[0]
    if len(distinct) > 1:
        only_pairs = set(distinct) == {(shape[0],), (shape[0], 1)}
        paired = [(*own, 1) if len(own) == 1 and (*own, 1) in distinct else own for own in shapes]
        if only_pairs:
            paired = [own and shape for own in shapes]
        try:
            shape = np.broadcast_shapes(*paired)
        except ValueError:
            raise _mismatch(names, shapes) from None
        operands = [x.reshape(own) if own else x for x, own in zip(operands, paired, strict=True)]
    require_memory("The result", 40.0 * math.prod(shape))
    x, *parameters = operands
    spread = (np.full(shape, each) if isinstance(each, np.ndarray) else each for each in parameters)
    return [np.full(shape, x, np.float64), *spread]


def _mismatch(names: tuple[str, ...], shapes: list[tuple[int, ...]]) -> PybootValueError:
    found = zip(names, shapes, strict=False)
    listed = ", ".join(f"{name} of shape {shape}" for name, shape in found if shape)
    return PybootValueError(
        f"The arguments must have shapes that broadcast, got {listed}. "
        "To recycle a short vector as R does, use np.resize."
    )
