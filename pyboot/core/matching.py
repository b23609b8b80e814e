"""R's matching of arguments: names first, then the rest in order into the parameters left.

So ``glm(formula, d, family="binomial")`` gives `d` to `data`. R also completes a shortened name,
which we refuse with the full one. A call that Python accepts means the same in R, so all this
starts only when Python has refused one. ``pyboot/__init__.py`` applies it to each public name.
"""

from __future__ import annotations

import functools
import inspect
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from types import FunctionType
from typing import Any

from pyboot.core.checks import suggestion
from pyboot.core.errors import PybootError, PybootTypeError

Arguments = tuple[list[Any], dict[str, Any]]


def match_arguments_as_r(public: Any, name: str) -> None:
    """Make a function take its arguments as R does. A generic does so already, for each method.

    A wrapper would be a second object, and we know ``median`` or ``pgamma`` by identity when a user
    passes one. So the function itself gets the code of `_front`, which calls a copy of what it was.
    """
    if not isinstance(public, FunctionType) or hasattr(public, "dispatch"):
        return
    function: Any = inspect.unwrap(public, stop=lambda each: hasattr(each, "__signature__"))
    if hasattr(function, "__signature__"):  # done already, under another name
        return
    written = FunctionType(function.__code__, function.__globals__, None, function.__defaults__)
    written.__kwdefaults__ = function.__kwdefaults__
    written.__annotations__ = function.__annotations__
    entry = _Entry(written, f"{name}()")
    constants = tuple(entry if each == "entry" else each for each in _front.__code__.co_consts)
    function.__signature__, function.__wrapped__ = inspect.signature(written), written
    function.__code__ = _front.__code__.replace(co_name=name, co_consts=constants)


class _Entry:
    """What `_front` needs. It runs among another module's globals, so this is its one constant."""

    def __init__(self, written: Callable[..., Any], title: str) -> None:
        self.written = written
        self.rematched = functools.partial(rematched, written, title)


def _front(*args: Any, **kwargs: Any) -> Any:
    entry: Any = "entry"
    try:
        return entry.written(*args, **kwargs)
    except (TypeError, ValueError) as error:
        if (again := entry.rematched(args, kwargs, error)) is None:
            raise
    return entry.written(*again[0], **again[1])


def rematched(
    function: Callable[..., Any],
    title: str,
    args: Sequence[Any],
    kwargs: Mapping[str, Any],
    error: Exception,
) -> Arguments | None:
    """The arguments with which to repeat a call that raised `error`; None if the error stands.

    Arguments that R would not take either get a message of ours, which starts with `title`.
    """
    signature = inspect.signature(function)
    try:
        given = signature.bind(*args, **kwargs).arguments
    except TypeError:
        return _matched(signature, title, args, kwargs)
    # The function ran, but a shortened name may have gone into its ``**kwargs`` and failed there.
    names, message = _keywords(signature), str(error)
    for key in kwargs:
        full = [] if key in names else _completions(key, names, given)
        if full and isinstance(error, PybootError):
            if re.search(rf"\b{re.escape(key)}\b", message) and full[0] not in message:
                error.args = (f"{message} {_did_you_mean(full)}",)
        elif full and f"unexpected keyword argument {key!r}" in message:
            raise _shortened(title, key, full) from error
    return None


def _matched(
    signature: inspect.Signature, title: str, args: Sequence[Any], kwargs: Mapping[str, Any]
) -> Arguments:
    """Arguments that Python will bind as R does."""
    waiting, named, placed = list(args), dict(kwargs), []
    for name, parameter in signature.parameters.items():
        if not waiting or parameter.kind > parameter.POSITIONAL_OR_KEYWORD:
            break
        placed.append(named.pop(name) if name in named else waiting.pop(0))
    placed += waiting
    try:
        signature.bind(*placed, **named)
    except TypeError as cause:
        raise _mismatch(signature, title, kwargs, cause) from None
    return placed, named


def _keywords(signature: inspect.Signature) -> list[str]:
    parameters = signature.parameters.values()
    return [p.name for p in parameters if p.kind in (p.POSITIONAL_OR_KEYWORD, p.KEYWORD_ONLY)]


def _completions(key: str, names: Iterable[str], given: Mapping[str, Any]) -> list[str]:
    return [name for name in names if name.startswith(key.replace(".", "_")) and name not in given]


def _shortened(title: str, key: str, full: list[str]) -> PybootTypeError:
    rule = "takes the full names of its arguments"
    return PybootTypeError(f"{title} {rule}, got {key!r}. {_did_you_mean(full)}")


def _did_you_mean(names: list[str]) -> str:
    return f"Did you mean {' or '.join(map(repr, names))}?"


def _mismatch(
    signature: inspect.Signature, title: str, kwargs: Mapping[str, Any], cause: TypeError
) -> PybootTypeError:
    names = _keywords(signature)
    unknown = [key for key in kwargs if key not in names]
    takes_any = any(p.kind is p.VAR_KEYWORD for p in signature.parameters.values())
    for key in unknown:
        # Where other names are passed on, only one that shortens the missing argument is at fault.
        candidates = [name for name in names if not takes_any or repr(name) in str(cause)]
        if full := _completions(key, candidates, kwargs):
            return _shortened(title, key, full)
    fault, hint = str(cause), ""
    if unknown and not takes_any:
        fault = f"got an unexpected keyword argument {unknown[0]!r}"
        hint = suggestion(unknown[0], names)
    takes = ", ".join(names) or "no further arguments"
    return PybootTypeError(f"{title} takes {takes}: {fault}. {hint}".rstrip())
