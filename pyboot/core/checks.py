"""Checks of scalar arguments. Each returns the clean value or raises a message with the fix."""

from __future__ import annotations

import math
import numbers
import os
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from pyboot.core.errors import PybootValueError, bad_type, bad_value


def is_plain_number(value: Any) -> bool:
    """Python's own numbers are the usual arguments, and can be read in a tenth of the time."""
    return type(value) is float or (type(value) is int and abs(value) < 2**53)


def as_number(name: str, value: Any, *, finite: bool = True) -> float:
    """One real number. An array or list of one counts, as R has no scalars."""
    if is_plain_number(value) and (not finite or math.isfinite(value)):
        return float(value)
    number = value
    if isinstance(value, list | tuple) and len(value) == 1:
        number = value[0]
    elif hasattr(value, "__array__") and np.size(value) == 1:
        number = np.asarray(value).item()
    if not isinstance(number, numbers.Real):
        raise bad_type(name, "be one number", value)
    try:
        result = float(number)
    except OverflowError:
        raise bad_value(name, "fit a double", value) from None
    if finite and not math.isfinite(result):
        raise bad_value(name, "be finite", value)
    return result


def as_positive(name: str, value: Any) -> float:
    """One finite number above 0."""
    number = as_number(name, value)
    if number <= 0:
        raise bad_value(name, "be positive", value)
    return number


def as_count(name: str, value: Any, minimum: int = 0, maximum: int = 2**53) -> int:
    """A whole number within limits. ``1e4`` is one."""
    if type(value) is int and minimum <= value <= maximum:
        return value
    if isinstance(value, bool | np.bool_):
        raise bad_type(name, "be a whole number", value)
    number = as_number(name, value)
    if not number.is_integer():
        raise bad_value(name, "be a whole number", value)
    if number < minimum and maximum == 2**53:
        raise bad_value(name, f"be at least {minimum}", value)
    if not minimum <= number <= maximum:
        raise bad_value(name, f"lie between {minimum} and {maximum}", value)
    return int(number)


def as_counts(name: str, value: Any) -> list[int]:
    """One count or several, such as `R` or `m`."""
    is_sequence = isinstance(value, list | tuple) or bool(getattr(value, "shape", ()))
    counts = [as_count(name, count) for count in (value if is_sequence else [value])]
    if not counts:
        raise bad_value(name, "hold at least one count", value)
    return counts


def as_level(name: str, value: Any) -> float:
    """A confidence level, strictly between 0 and 1."""
    level = as_number(name, value)
    if 0 < level < 1:
        return level
    fix = f"For a {level:g}% interval use {name}={level / 100:g}." if 1 < level < 100 else ""
    raise bad_value(name, "lie between 0 and 1", value, fix)


def as_flag(name: str, value: Any) -> bool:
    """True or False. Text is refused, since ``"FALSE"`` would count as true."""
    if value is True or value is False:
        return value
    if isinstance(value, np.bool_ | int | np.integer) and value in (0, 1):
        return bool(value)
    raise bad_type(name, "be True or False", value)


def as_choice(name: str, value: Any, choices: Sequence[str]) -> str:
    """One of `choices`, or the start of exactly one, as R's ``match.arg`` allows."""
    if isinstance(value, str):
        if value in choices:
            return value
        begun = [choice for choice in choices if value and choice.startswith(value)]
        if len(begun) == 1:
            return begun[0]
    rule = "be one of " + ", ".join(map(repr, choices))
    if isinstance(value, str):
        raise bad_value(name, rule, value, suggestion(value, choices))
    raise bad_type(name, rule, value)


def as_dotted_choice(name: str, value: Any, choices: Sequence[str]) -> str:
    """`as_choice`, with underscores welcome for R's dots."""
    return as_choice(name, value.replace("_", ".") if isinstance(value, str) else value, choices)


def as_function(name: str, value: Any) -> Callable[..., Any]:
    """Something that can be called."""
    if not callable(value):
        raise bad_type(name, "be a function", value)
    function: Callable[..., Any] = value
    return function


def suggestion(word: str, known: Iterable[object]) -> str:
    """ "Did you mean ...?" for the nearest known name, or nothing when none is near."""
    import difflib

    by_lower_case = {str(name).lower(): str(name) for name in known}
    nearest = difflib.get_close_matches(word.lower(), by_lower_case, n=1)
    return f"Did you mean {by_lower_case[nearest[0]]!r}?" if nearest else ""


def require_memory(what: str, size: float, fix: str = "") -> None:
    """Refuse at once a request of `size` bytes that this computer's memory cannot hold."""
    if size < 2**28:
        return
    # Windows has no sysconf; there, only absurd requests are refused before NumPy tries.
    has_sysconf = hasattr(os, "sysconf")
    memory = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES") if has_sysconf else 2**40
    if size > memory:
        raise PybootValueError(
            f"{what} would need {size / 1e9:,.1f} GB, more than this computer's "
            f"{memory / 1e9:,.1f} GB of memory. {fix}".rstrip()
        )
