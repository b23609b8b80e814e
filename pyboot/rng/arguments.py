"""The arguments of the r functions: counts, parameters, and the messages about them."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyboot.core.checks import as_count, as_number, require_memory
from pyboot.core.coerce import is_frame
from pyboot.core.errors import bad_type, bad_value, warn


def as_size(name: str, value: Any) -> int:
    """A number of draws. As in R, a fraction is cut off: ``0.7 * n`` is a common size."""
    if type(value) is int and 0 <= value <= 2**53:
        return value
    if not isinstance(value, bool | np.bool_):
        number = as_number(name, value)
        if number < 0:
            raise bad_value(name, "be at least 0", value)
        value = math.floor(number) if number <= 2**53 else value
    return as_count(name, value)


def as_draw_count(name: str, n: Any) -> int:
    """The `n` of an r function: a count or, as in R, a vector whose length is the count."""
    if isinstance(n, tuple) and len(n) > 1:
        fix = "For a matrix, draw rows * columns values and reshape them with order='F'."
        raise bad_type(name, "be a count, not a shape", n, fix)
    if is_frame(n):
        fix = f"For one draw a row, give len({name}). R would count the columns."
        raise bad_type(name, "be a count or a vector", n, fix)
    if isinstance(n, np.ndarray):
        length = n.size
    elif isinstance(n, range):
        length = max(0, -((n.start - n.stop) // n.step))
        n = n.start
    else:
        length = len(n) if hasattr(n, "__len__") and not isinstance(n, str | bytes) else 1
    count = as_size(name, n if length == 1 else length)
    require_memory(f"{name}={count:,} draws", 8.0 * count, "Draw them in smaller batches.")
    return count


def refuse_noncentral(ncp: Any) -> None:
    """Raise the error for R's `ncp` argument."""
    raise bad_value("ncp", "be left out", ncp, "Noncentral distributions are not supported.")


class Signature:
    """An r function's name, its parameters, and the `rule` that valid ones obey."""

    def __init__(self, function: str, parameters: str, rule: str, is_discrete: bool = False):
        self.function, self.parameters = function, parameters.split()
        self.rule, self.is_discrete = rule, is_discrete
        self.count = "nn" if "n" in self.parameters else "n"  # rhyper's n is its black balls

    def warn_invalid(self, values: tuple[float, ...]) -> None:
        """Say that these parameters gave NaN."""
        # Every digit, since a size of 3.0000000000000004 is not whole.
        shown = (repr(float(value)).removesuffix(".0") for value in values)
        given = ", ".join(f"{k}={v}" for k, v in zip(self.parameters, shown, strict=False))
        warn(f"NAs produced: {self.function} needs {self.rule}, got {given}.")
