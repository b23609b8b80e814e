"""The arguments of the r functions: counts, parameters, and the messages about them."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyboot.core.checks import as_count, as_number, require_memory
from pyboot.core.coerce import as_floats
from pyboot.core.errors import bad_type, bad_value, warn
from pyboot.core.types import FloatArray

_PLAIN = frozenset([float, int])


def as_size(name: str, value: Any) -> int:
    """A number of draws. As in R, a fraction is cut off: ``0.7 * n`` is a common size."""
    if type(value) is int and 0 <= value <= 2**53:
        return value
    if not isinstance(value, bool | np.bool_):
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


def as_flat_copy(name: str, value: Any) -> FloatArray:
    """A fresh vector of doubles. A matrix is read by column, as in R."""
    if type(value) is list and _PLAIN.issuperset(map(type, value)):
        try:  # the general conversion would cost more than a short draw
            return np.array(value, np.float64)
        except OverflowError:
            raise bad_value(name, "hold numbers that fit a double", value) from None
    return as_floats(name, value).flatten("F")


def refuse_noncentral(ncp: Any) -> None:
    """Raise the error for R's `ncp` argument."""
    raise bad_value("ncp", "be left out", ncp, "Noncentral distributions are not supported.")


class Signature:
    """An r function's name, its parameters, and the `rule` that valid ones obey."""

    def __init__(self, function: str, parameters: str, rule: str, is_discrete: bool = False):
        self.function, self.parameters = function, parameters.split()
        self.rule, self.is_discrete = rule, is_discrete

    def as_vector(self, place: int, value: Any, is_n_given: bool) -> FloatArray:
        """One parameter as a vector to recycle. An empty one counts as missing, as in R."""
        name = self.parameters[place]
        if value is None:
            raise bad_type(name, f"be given to {self.function}", value)
        vector = as_flat_copy(name, value)
        if len(vector) > 1 and not is_n_given:
            fix = f"For one draw from each, give n={len(vector)}."
            raise bad_value(name, "be one number when n is left out", value, fix)
        return vector if len(vector) else np.full(1, np.nan)

    def warn_invalid(self, values: tuple[float, ...]) -> None:
        """Say that these parameters gave NaN."""
        given = ", ".join(f"{k}={v:g}" for k, v in zip(self.parameters, values, strict=False))
        warn(f"NAs produced: {self.function} needs {self.rule}, got {given}.")
