"""R's ``...``: the extra arguments of a statistic, copied and matched as R does."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any

from pyboot.core.alignment import require_same_order
from pyboot.resampling.statistic.copies import copier, snapshot


def own_arguments(kwargs: Mapping[str, Any], index: Any) -> dict[str, Any]:
    """Our copies of extra arguments, given the `index` that the data came with, if any."""
    return {
        key: value if _is_log(value) else own_argument(key, value, index)
        for key, value in kwargs.items()
    }


def own_argument(name: str, value: Any, index: Any) -> Any:
    """A copy in which whatever has the data's `index` gets a fresh one, as the data do."""
    if index is not None:
        _check_order(name, value, index)
    return snapshot(value, index)


def _check_order(name: str, value: Any, index: Any) -> None:
    require_same_order(name, value, index)
    if type(value) in (dict, list, tuple):
        for key, item in value.items() if type(value) is dict else enumerate(value):
            _check_order(f"{name}[{key!r}]", item, index)


def _is_log(value: Any) -> bool:
    """An empty list or dict holds no input. It stays shared, for the statistic to fill."""
    return isinstance(value, list | dict) and not value


def logs_among(kwargs: Mapping[str, Any]) -> frozenset[str]:
    """The names of the extra arguments that stay shared."""
    return frozenset(key for key, value in kwargs.items() if _is_log(value))


def signature_of(function: Callable[..., Any]) -> inspect.Signature | None:
    """The function's signature; None for those compiled functions that do not tell."""
    try:
        return inspect.signature(function, follow_wrapped=False)
    except (TypeError, ValueError):
        return None


def open_parameters(function: Callable[..., Any], kwargs: Mapping[str, Any]) -> list[str]:
    """The parameters left for the data and the indices, if an extra argument stands before them.

    R matches names first, so ``function(formula, data, i)`` is a statistic once it gets `formula`.
    """
    signature = signature_of(function)
    parameters = signature.parameters.values() if signature else ()
    if any(p.kind in (p.POSITIONAL_ONLY, p.VAR_POSITIONAL) for p in parameters):
        return []
    names = [p.name for p in parameters if p.kind is p.POSITIONAL_OR_KEYWORD]
    still_open = [name for name in names if name not in kwargs]
    return [] if still_open == names[: len(still_open)] else still_open


def with_arguments(
    function: Callable[..., Any],
    kwargs: dict[str, Any],
    logs: frozenset[str] = frozenset(),
    wrapped: Callable[..., Any] | None = None,
) -> Callable[..., Any]:
    """Bind extra arguments, so that each call gets its own copy of all but the `logs`.

    A call may replace some by keyword. If `wrapped` is given, it is called in the function's place.
    """
    called = wrapped or function
    if not kwargs:
        return called
    copiers = {
        key: copier(value, function)
        for key, value in kwargs.items()
        if key not in logs and (hasattr(value, "shape") or type(value) in (dict, list, tuple))
    }
    return functools.partial(_call, called, kwargs, copiers, open_parameters(function, kwargs))


def _call(
    function: Callable[..., Any],
    kwargs: dict[str, Any],
    copiers: dict[str, Callable[[Any], Any]],
    parameters: list[str],
    /,
    *args: Any,
    **replaced: Any,
) -> Any:
    named = kwargs | replaced
    for key, duplicate in copiers.items():
        named[key] = (snapshot if key in replaced else duplicate)(named[key])
    if parameters:
        return function(**dict(zip(parameters, args, strict=False)), **named)
    return function(*args, **named)
