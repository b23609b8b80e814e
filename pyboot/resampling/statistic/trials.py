"""Trial calls of a user's function, which ask what its value depends on and leave no trace.

They run on a copy of the function, in silence, and put every random generator back.
"""

from __future__ import annotations

import contextlib
import io
import warnings
from collections.abc import Callable, Iterator, Mapping
from typing import Any, TypeAlias

import numpy as np

from pyboot.core.coerce import flatten, is_frame
from pyboot.core.errors import PybootError, unwarned
from pyboot.core.types import FloatArray
from pyboot.resampling.statistic.generators import Generators
from pyboot.resampling.statistic.reach import detached
from pyboot.rng.state import STREAM

# Calls the copy of a function, with the copies of its extra arguments.
Call: TypeAlias = Callable[[Any, dict[str, Any]], Any]

ROUNDING = 1e-9  # relative; what summing in another order can change
SEARCH = 1e-3  # relative; what an optimiser's other path can change


@contextlib.contextmanager
def without_trace(generators: Generators) -> Iterator[None]:
    """Hide what is printed or warned of, and put the random generators back afterwards."""
    stream, states = STREAM.copy(), generators.states()
    try:
        with (
            unwarned(),
            warnings.catch_warnings(action="ignore"),
            contextlib.redirect_stdout(io.StringIO()),
        ):
            yield
    finally:
        STREAM.restore(stream)
        generators.restore(states)


def trial(
    call: Call,
    function: Any,
    arguments: Mapping[str, Any],
    relabel: Callable[[Any], Any] | None = None,
) -> FloatArray | None:
    """The numbers that a call gives; None if it fails. `relabel` is that of `detached`."""
    with without_trace(Generators(function, arguments)):
        try:
            return numbers_in(call(*detached(function, arguments, relabel)))
        except Exception:
            return None


def numbers_in(value: Any) -> FloatArray:
    """A statistic's value or a data set as one vector. Text counts by its hash."""
    if is_frame(value):
        value = {name: value[name] for name in value.columns}
    if isinstance(value, Mapping):
        return np.concatenate([numbers_in(part) for part in value.values()] or [np.empty(0)])
    try:
        return flatten("value", value)[0]
    except PybootError:
        return np.array([hash(str(cell)) for cell in np.asarray(value, dtype=object).flat], float)


def agree(left: FloatArray | None, right: FloatArray | None, tolerance: float = ROUNDING) -> bool:
    """Whether two trials succeeded with the same numbers."""
    if left is None or right is None or left.shape != right.shape:
        return False
    # A value that should be 0 is noise of the size of the others' last digits.
    noise = 1e-13 * np.abs(left[np.isfinite(left)]).max(initial=0.0)
    return bool(np.allclose(left, right, rtol=tolerance, atol=noise, equal_nan=True))
