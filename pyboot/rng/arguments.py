"""The arguments of the r functions: counts, parameters, and the messages about them."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyboot.core.checks import as_count, as_number, require_memory
from pyboot.core.coerce import as_floats
from pyboot.core.errors import bad_type, bad_value, warn
from pyboot.core.types import FloatArray

_UNUSED = np.zeros(1)
_MISSING = np.full(1, np.nan)


def as_size(name: str, value: Any) -> int:
    """A number of draws. As in R, a fraction is cut off: ``0.7 * n`` is a common size."""
    if type(value) is not int and not isinstance(value, bool | np.bool_):
        number = as_number(name, value)
        value = math.floor(number) if 0 <= number <= 2**53 else value
    return as_count(name, value)


def as_draw_count(n: Any) -> int:
    """The `n` of an r function: a count or, as in R, a vector whose length is the count."""
    if isinstance(n, tuple) and len(n) > 1:
        fix = "For a matrix, draw rows * columns values and reshape them with order='F'."
        raise bad_type("n", "be a count, not a shape", n, fix)
    if isinstance(n, np.ndarray):
        length = n.size
    elif isinstance(n, range):
        length = max(0, -((n.start - n.stop) // n.step))
    else:
        length = len(n) if hasattr(n, "__len__") and not isinstance(n, str | bytes) else 1
    count = as_size("n", n if length == 1 else length)
    require_memory(f"n={count:,} draws", 8.0 * count, "Draw them in smaller batches.")
    return count


def refuse_noncentral(ncp: Any) -> None:
    """Raise the error for R's `ncp` argument."""
    raise bad_value("ncp", "be left out", ncp, "Noncentral distributions are not supported.")


class Signature:
    """An r function's name, its parameters, and the `rule` that valid ones obey."""

    def __init__(self, function: str, parameters: str, rule: str, is_discrete: bool = False):
        self.function, self.parameters = function, parameters.split()
        self.rule, self.is_discrete = rule, is_discrete

    def as_vectors(self, values: tuple[Any, ...], one_draw: bool) -> list[FloatArray]:
        """Three vectors to recycle. Matrices are read by column, as in R."""
        vectors = [_UNUSED] * 3
        for place, name in enumerate(self.parameters):
            value = values[place]
            if value is None:
                raise bad_type(name, f"be given to {self.function}", value)
            vector = as_floats(name, value).ravel(order="F")
            if one_draw and len(vector) > 1:
                fix = f"For one draw from each, give n={len(vector)}."
                raise bad_value(name, "be one number when n is left out", value, fix)
            vectors[place] = vector if len(vector) else _MISSING
        return vectors

    def warn_invalid(self, values: tuple[float, ...]) -> None:
        """Say that these parameters gave NaN."""
        given = ", ".join(f"{k}={v:g}" for k, v in zip(self.parameters, values, strict=False))
        warn(f"NAs produced: {self.function} needs {self.rule}, got {given}.")
