"""Parameters' names, starting values and bounds, as users write them."""

from __future__ import annotations

import keyword
import math
import operator
from collections.abc import Mapping
from typing import Any

from pyboot.core.checks import as_number
from pyboot.core.coerce import as_vector, flatten
from pyboot.core.errors import bad_value
from pyboot.optimizers.search import Bounds, Point

NO_LOWER, NO_UPPER = -math.inf, math.inf


def _is_plain(value: Any) -> bool:
    """Python's own numbers are the usual arguments, and can be read in a tenth of the time."""
    return type(value) is float or (type(value) is int and abs(value) < 2**53)


def as_keyword(name: str) -> str:
    """R's name for a parameter, as a Python function spells it."""
    return name + "_" if keyword.iskeyword(name) else name.replace(".", "_")


def read_number(name: str, value: Any, finite: bool = True) -> float:
    """One number, as `as_number` reads it."""
    if _is_plain(value) and (not finite or math.isfinite(value)):
        return float(value)
    return as_number(name, value, finite=finite)


def read_numbers(name: str, values: Any) -> Point:
    """A vector, as `as_vector` reads it."""
    if type(values) in (list, tuple) and all(map(_is_plain, values)):
        return list(map(float, values))
    return [*as_vector(name, values).tolist()]


def read_start(
    par: Any, finite: bool = True, name: str = "par"
) -> tuple[Point, tuple[str, ...] | None]:
    """The starting values and their names."""
    start: Point
    if type(par) is list and all(map(_is_plain, par)):
        start, names = list(map(float, par)), None
    elif sum(length > 1 for length in getattr(par, "shape", ())) > 1:
        raise bad_value(name, "be a vector", par, "Flatten it, and reshape it inside fn.")
    else:
        values, names = flatten(name, par)
        start = values.tolist()
    if not start:
        raise bad_value(name, "hold at least one starting value", par)
    if finite and not all(map(math.isfinite, start)):
        raise bad_value(name, "be finite", par)
    return start, None if names is None else tuple(names)


def read_bounds(lower: Any, upper: Any, n: int, names: tuple[str, ...] | None) -> Bounds | None:
    """One lower and one upper bound for each parameter; None if nothing is bounded."""
    lower, upper = NO_LOWER if lower is None else lower, NO_UPPER if upper is None else upper
    if lower is NO_LOWER and upper is NO_UPPER:
        return None
    low = _read_bound("lower", lower, NO_LOWER, n, names)
    high = _read_bound("upper", upper, NO_UPPER, n, names)
    if any(map(operator.gt, low, high)) or math.inf in low or -math.inf in high:
        raise bad_value("lower and upper", "leave room between them", (low, high))
    return (low, high) if any(map(math.isfinite, low + high)) else None


def read_by_parameter(
    name: str, given: Any, default: float, names: tuple[str, ...] | None
) -> Point:
    """Numbers in the order of the parameters. A dict goes by name, and may leave some out."""
    if isinstance(given, Mapping):
        if not set(given) <= set(names or ()):
            raise bad_value(name, f"name only parameters, which are {list(names or ())}", given)
        given = [given.get(key, default) for key in names or ()]
    return read_numbers(name, given)


def _read_bound(
    name: str, bound: Any, default: float, n: int, names: tuple[str, ...] | None
) -> Point:
    values = [float(bound)] if _is_plain(bound) else read_by_parameter(name, bound, default, names)
    if not 0 < len(values) <= n or n % len(values):
        raise bad_value(name, f"be one number, or one for each of the {n} parameters", bound)
    if any(map(math.isnan, values)):
        raise bad_value(name, "not be missing", bound, f"For no bound use {default}.")
    return values * (n // len(values))
