"""R's ``...``: the extra arguments of a statistic, copied and matched as R does."""

from __future__ import annotations

import functools
import inspect
from collections.abc import Callable, Mapping
from typing import Any

from pyboot.resampling.statistic.copies import copier, has_cells, snapshot


def own_arguments(kwargs: Mapping[str, Any], row_labels: Any) -> dict[str, Any]:
    """Extra arguments, with arrays and tables copied. Lists stay shared, to serve as logs."""
    return {
        key: snapshot(value, row_labels) if has_cells(value) else value
        for key, value in kwargs.items()
    }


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


def with_arguments(function: Callable[..., Any], kwargs: dict[str, Any]) -> Callable[..., Any]:
    """Bind extra arguments, so that each call gets its own copy of the arrays among them."""
    if not kwargs:
        return function
    copiers = {key: copier(value) for key, value in kwargs.items() if has_cells(value)}
    return functools.partial(_call, function, kwargs, copiers, open_parameters(function, kwargs))


def _call(
    function: Callable[..., Any],
    kwargs: dict[str, Any],
    copiers: dict[str, Callable[[Any], Any]],
    parameters: list[str],
    *args: Any,
) -> Any:
    named = kwargs | {key: duplicate(kwargs[key]) for key, duplicate in copiers.items()}
    if parameters:
        return function(**dict(zip(parameters, args, strict=False)), **named)
    return function(*args, **named)
