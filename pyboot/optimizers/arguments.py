"""Reads the arguments of an optimiser: the start, the bounds and ``control``."""

from __future__ import annotations

import functools
import keyword
import math
import operator
import sys
from collections.abc import Callable, Mapping
from typing import Any

from pyboot.core.checks import as_count, as_flag, as_number, is_plain_number, suggestion
from pyboot.core.coerce import as_vector, flatten
from pyboot.core.errors import bad_type, bad_value, warn
from pyboot.optimizers.search import Bounds, Point

NO_LOWER, NO_UPPER = -math.inf, math.inf


def as_keyword(name: str) -> str:
    """R's name for a parameter, as a Python function spells it."""
    return name + "_" if keyword.iskeyword(name) else name.replace(".", "_")


def read_numbers(name: str, values: Any) -> Point:
    """A vector, as `as_vector` reads it."""
    if type(values) in (list, tuple) and all(map(is_plain_number, values)):
        return list(map(float, values))
    return [*as_vector(name, values).tolist()]


def read_start(
    par: Any, finite: bool = True, name: str = "par"
) -> tuple[Point, tuple[str, ...] | None]:
    """The starting values and their names."""
    start: Point
    if type(par) is list and all(map(is_plain_number, par)):
        start, names = list(map(float, par)), None
    elif callable(par):
        raise bad_type(name, "hold starting values", par, "They come before the function, as in R.")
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
    values = (
        [float(bound)] if is_plain_number(bound) else read_by_parameter(name, bound, default, names)
    )
    if not 0 < len(values) <= n or n % len(values):
        raise bad_value(name, f"be one number, or one for each of the {n} parameters", bound)
    if any(map(math.isnan, values)):
        raise bad_value(name, "not be missing", bound, f"For no bound use {default}.")
    return values * (n // len(values))


class OptimControl:
    """The settings of one call. The class attributes are R's defaults."""

    parscale: list[float]
    ndeps: list[float]
    trace = 0
    fnscale = 1.0
    maxit = 100
    abstol = -math.inf
    reltol = math.sqrt(sys.float_info.epsilon)
    alpha = 1.0
    beta = 0.5
    gamma = 2.0
    REPORT = 10
    warn_1d_NelderMead = True
    type = 1
    lmm = 5
    factr = 1e7
    pgtol = 0.0
    tmax = 10
    temp = 10.0

    def excuses(self, value: float) -> bool:
        """Whether a stop at `value` may be early because the user loosened a tolerance."""
        is_loose = (
            self.reltol > OptimControl.reltol * 1.01
            or self.factr > OptimControl.factr
            or self.pgtol > 0
        )
        return is_loose or value <= self.abstol


def _number(rule: str, holds: Callable[[float], bool]) -> Callable[[str, Any], float]:
    def check(name: str, value: Any) -> float:
        number = as_number(name, value, finite=False)
        if not holds(number):
            raise bad_value(name, rule, value)
        return number

    return check


def _trace_level(name: str, value: Any) -> int:
    return int(value) if isinstance(value, bool) else as_count(name, value)


_NONZERO = _number("be finite and not zero", lambda x: 0 < abs(x) < math.inf)
_POSITIVE = _number("be finite and positive", lambda x: 0 < x < math.inf)
_NOT_NEGATIVE = _number("be finite and not negative", lambda x: 0 <= x < math.inf)
_AT_LEAST_ONE = functools.partial(as_count, minimum=1)
_CHECKS: dict[str, Callable[[str, Any], Any]] = {
    "trace": _trace_level,
    "fnscale": _NONZERO,
    "parscale": _NONZERO,
    "ndeps": _POSITIVE,
    "maxit": as_count,
    "abstol": _number("not be NaN", lambda x: not math.isnan(x)),
    "reltol": _NOT_NEGATIVE,
    "alpha": _POSITIVE,
    "beta": _POSITIVE,
    "gamma": _POSITIVE,
    "REPORT": _AT_LEAST_ONE,
    "warn_1d_NelderMead": as_flag,
    "type": functools.partial(as_count, minimum=1, maximum=3),
    "lmm": functools.partial(as_count, minimum=1, maximum=1000),
    "factr": _NOT_NEGATIVE,
    "pgtol": _NOT_NEGATIVE,
    "tmax": _AT_LEAST_ONE,
    "temp": _POSITIVE,
}
ENTRIES = frozenset(_CHECKS)

HESSIAN_CONTROLS = frozenset({"fnscale", "parscale", "ndeps"})


def read_control(
    given: Any,
    n: int,
    names: tuple[str, ...] | None,
    defaults: Mapping[str, Any],
    used: frozenset[str],
    warn_unused: Callable[[str], None],
) -> OptimControl:
    """Lay the user's entries over `defaults`, for `n` parameters. Only those in `used` matter."""
    control = OptimControl()
    control.parscale, control.ndeps = [1.0] * n, [1e-3] * n
    vars(control).update(defaults)
    if given is None:
        return control
    if not isinstance(given, (dict, Mapping)):
        raise bad_type("control", "be a dict", given, "Write control={'fnscale': -1}.")
    for key, value in given.items():
        entry = str(key).replace(".", "_")
        if entry not in _CHECKS:
            warn(f"unknown names in control: {key}. {suggestion(entry, _CHECKS)}".rstrip())
            continue
        name, check = f"control['{entry}']", _CHECKS[entry]
        if entry in ("parscale", "ndeps"):
            numbers = read_by_parameter(name, value, getattr(control, entry)[0], names)
            if len(numbers) != n:
                raise bad_value(name, f"have one entry for each of the {n} parameters", value)
            setattr(control, entry, [check(name, number) for number in numbers])
        else:
            setattr(control, entry, check(name, value))
        if entry not in used and entry != "warn_1d_NelderMead":
            warn_unused(entry)
    return control
