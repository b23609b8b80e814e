"""The probabilities at which a quantile plot compares a sample with a distribution."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.checks import as_number, require_memory
from pyboot.core.coerce import as_floats
from pyboot.core.types import FloatArray


def ppoints(n: Any, a: float | None = None) -> FloatArray:
    """The probabilities ``(k - a) / (n + 1 - 2 a)`` for k from 1 to n. R: ``stats::ppoints``.

    Parameters
    ----------
    n : int or array_like
        How many, or a sample of that many values.
    a : float, optional
        The offset: 3/8 for up to 10 points, and 1/2 for more.

    Examples
    --------
    >>> pb.ppoints(4, a=0.5)
    array([0.125, 0.375, 0.625, 0.875])
    """
    values = as_floats("n", n)
    count = as_number("n", values) if values.size == 1 else values.size
    offset = (3 / 8 if count <= 10 else 1 / 2) if a is None else as_number("a", a)
    require_memory("ppoints", 16.0 * count)
    with np.errstate(invalid="ignore", divide="ignore"):
        return (np.arange(1.0, max(int(count), 0) + 1) - offset) / (count + 1 - 2 * offset)
