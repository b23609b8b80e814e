"""Errors and warnings, and the one template that their messages follow."""

from __future__ import annotations

import contextlib
import functools
import os
import re
import sys
import warnings
from collections.abc import Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from types import FrameType
from typing import Any

import numpy as np


class PybootError(Exception):
    """Base of every error that pyboot raises; each is also a ValueError or a TypeError.

    Examples
    --------
    >>> try:
    ...     pb.options(digits=99)
    ... except pb.PybootError as error:
    ...     print(error)
    digits must lie between 1 and 22, got 99.
    """


class PybootValueError(PybootError, ValueError):
    """An argument has the right type and a value that cannot be used."""


class PybootTypeError(PybootError, TypeError):
    """An argument has the wrong type."""


class PybootWarning(UserWarning):
    """Base of every warning that pyboot gives.

    Examples
    --------
    >>> import warnings
    >>> with warnings.catch_warnings(action="ignore", category=pb.PybootWarning):
    ...     pb.dnorm(0, sd=-1)
    nan
    """


class RDifferenceWarning(PybootWarning):
    """R would print something else here; the message says why.

    Examples
    --------
    >>> issubclass(pb.RDifferenceWarning, pb.PybootWarning)
    True
    """


def describe(value: Any) -> str:
    """Show a value in a message: small ones as they are, large ones by type and shape."""
    if isinstance(value, np.generic):
        value = value.item()
    shape = getattr(value, "shape", None)
    if isinstance(shape, tuple):
        if isinstance(value, np.ndarray) and value.size <= 6:
            return describe(value.tolist())
        return f"<{type(value).__name__} of shape {shape}>"
    if callable(value):
        return str(getattr(value, "__name__", f"<{type(value).__name__}>"))
    if isinstance(value, list | tuple | dict | set) and len(value) > 6:
        return f"<{type(value).__name__} of length {len(value)}>"
    if isinstance(value, int) and value.bit_length() > 190:
        return f"<integer of {value.bit_length()} bits>"
    text = repr(value)
    if "\n" in text:  # a print-out
        return f"<{type(value).__name__}>"
    return text if len(text) <= 60 else text[:57] + "..."


def bad_value(name: str, rule: str, value: Any, fix: str = "") -> PybootValueError:
    """Build the error "<name> must <rule>, got <value>. <fix>"."""
    return PybootValueError(_message(name, rule, value, fix))


def bad_type(name: str, rule: str, value: Any, fix: str = "") -> PybootTypeError:
    """Build the same message as `bad_value`, for a value of the wrong type."""
    return PybootTypeError(_message(name, rule, value, fix))


def _message(name: str, rule: str, value: Any, fix: str) -> str:
    return f"{name} must {rule}, got {describe(value)}. {fix}".rstrip()


# Generics, context managers and np.errstate put their own frames between the user's and ours.
_PACKAGE = os.path.dirname(os.path.dirname(__file__)) + os.sep
_OUR_FILES = (
    _PACKAGE,
    functools.__file__,
    contextlib.__file__,
    np.errstate.__call__.__code__.co_filename,
)


def user_frame() -> tuple[FrameType, int]:
    """Find the nearest frame outside pyboot, and how many calls above our caller it is."""
    frame, depth = sys._getframe(1), 0
    while frame.f_back and frame.f_code.co_filename.startswith(_OUR_FILES):
        frame, depth = frame.f_back, depth + 1
    return frame, depth


@dataclass
class HeldWarning:
    """The first warning of its kind inside a loop, and how often that kind came."""

    message: str
    category: type[PybootWarning]
    count: int = 0


_held: ContextVar[dict[str, HeldWarning] | None] = ContextVar("held_warnings", default=None)
_FIGURE = re.compile(r"-?\b\d[\d.]*(e[-+]?\d+)?")


def warn(message: str, category: type[PybootWarning] = PybootWarning, count: int = 1) -> None:
    """Warn at the user's line or, inside `WarningsOnce`, add to the count of this kind."""
    held = _held.get()
    if held is None:
        times = f" ({count} times)" if count > 1 else ""
        warnings.warn(message + times, category, stacklevel=user_frame()[1] + 1)
    else:
        kind = _FIGURE.sub("", message)  # messages that differ only in figures are one kind
        held.setdefault(kind, HeldWarning(message, category)).count += count


def warn_unused(where: str, /, **arguments: Any) -> None:
    """Name the arguments that R would pass over without a word. None or False means not given."""
    for name, value in arguments.items():
        if value is not None and value is not False:
            warn(f"{name} has no effect {where}. Leave it out.")


class WarningsOnce:
    """Hold back our warnings during a loop, then give each kind once with its count.

    Blocks nest. To sift the warnings, or to carry them out of a worker, call `take` inside.
    """

    def __enter__(self) -> WarningsOnce:
        self._kinds: dict[str, HeldWarning] = {}
        self._token = _held.set(self._kinds)
        return self

    def take(self) -> list[HeldWarning]:
        """Remove and return the warnings held so far."""
        taken = list(self._kinds.values())
        self._kinds.clear()
        return taken

    def __exit__(self, error_type: type[BaseException] | None, *_: object) -> None:
        _held.reset(self._token)
        for held in self._kinds.values():
            try:
                warn(held.message, held.category, held.count)
            except PybootWarning:
                if error_type is None:  # a warning made an error must not hide the real one
                    raise


@contextlib.contextmanager
def unwarned() -> Iterator[None]:
    """Drop our warnings about work that we chose to do, and the user did not ask for."""
    token = _held.set({})
    try:
        yield
    finally:
        _held.reset(token)


def listed(values: Any, most: int = 12) -> str:
    """The first few figures of a vector, for a message."""
    return ", ".join(f"{value:.7g}" for value in values[:most]) + ", ..." * (len(values) > most)
