"""R's ``...``: the extra arguments of a user's function, matched and copied as R does.

R passes arguments by value, so a function may assign into one and its next call never knows. An
empty list or dict holds no input: it stays shared, and the function can fill it as a log.
"""

from __future__ import annotations

import copy
import functools
import inspect
import numbers
from collections.abc import Callable, Collection, Mapping
from types import FunctionType
from typing import Any

import numpy as np

from pyboot.core.coerce import is_pandas, is_polars

_CALLS_ON_PROBATION = 2  # in a bootstrap, the estimate and one replicate


def is_log(value: Any) -> bool:
    return type(value) in (list, dict) and not value


def copier(value: Any, may_share: Callable[[Any], bool] | None = None) -> Callable[[], Any] | None:
    """The cheapest way to a private copy of data; None for what is not data, or is a log.

    `may_share` tells whether pandas' copy-on-write is protection enough for a table.
    """
    if isinstance(value, np.ndarray):
        return value.copy if value.flags.c_contiguous else lambda: value.copy(order="K")
    if isinstance(value, numbers.Number | str):
        return None
    if is_pandas(value):
        if may_share and may_share(value):
            return after_probation(value, lambda table: table.copy(deep=False))
        return functools.partial(value.copy, deep=True)
    if is_polars(value):
        return lambda: value.clone()
    if type(value) not in (list, tuple, dict) or not value:
        is_array = isinstance(getattr(value, "shape", None), tuple) and hasattr(value, "copy")
        return functools.partial(copy.deepcopy, value) if is_array else None
    items = value.items() if type(value) is dict else enumerate(value)
    nested = [(key, make) for key, item in items if (make := copier(item, may_share))]

    def copy_container() -> Any:
        container = list(value) if type(value) is tuple else value.copy()
        for key, make in nested:
            container[key] = make()
        return tuple(container) if type(value) is tuple else container

    return copy_container


def after_probation(table: Any, share: Callable[[Any], Any]) -> Callable[[], Any]:
    """Apply `share` to full copies at first, and to `table` only if those come back unchanged.

    A library's function, whose code we do not read, may write into a read-only view of a column.
    """
    lent: list[Any] = []
    make: Callable[[], Any]

    def on_probation() -> Any:
        nonlocal make
        if len(lent) < _CALLS_ON_PROBATION:
            lent.append(table.copy())
            return share(lent[-1])
        make = functools.partial(share, table) if all(map(table.equals, lent)) else table.copy
        lent.clear()
        return make()

    make = on_probation
    return lambda: make()


def snapshot(value: Any) -> Any:
    """A copy of arrays and tables, and of the plain containers that hold them."""
    make = copier(value)
    return value if make is None else make()


def signature_of(function: Callable[..., Any]) -> inspect.Signature | None:
    """The function's signature; None for those compiled functions that do not tell."""
    try:
        return inspect.signature(function, follow_wrapped=False)
    except (TypeError, ValueError):
        return None


def open_parameters(
    function: Callable[..., Any], extras: Mapping[str, Any], passed: int
) -> list[str]:
    """The parameters left for `passed` positional arguments, if an extra one stands before any.

    R matches names first, so ``function(formula, data, i)`` is a statistic once it gets `formula`.
    """
    if type(function) is FunctionType and (code := function.__code__).co_argcount:
        names = code.co_varnames[: code.co_argcount]  # a signature takes as long as three calls
    else:
        signature = signature_of(getattr(function, "__wrapped__", function))
        parameters = signature.parameters.values() if signature else ()
        names = tuple(p.name for p in parameters if p.kind <= p.POSITIONAL_OR_KEYWORD)
    still_open = [name for name in names if name not in extras]
    first = tuple(still_open[:passed])
    return [] if first == names[: len(first)] else still_open


def names_first(
    function: Callable[..., Any], extras: Mapping[str, Any], passed: int
) -> Callable[..., Any]:
    """The function, with its positional arguments going to the parameters that `extras` leave."""
    free = open_parameters(function, extras, passed) if extras else []
    if not free:
        return function
    return lambda *args, **named: function(**dict(zip(free, args, strict=False)), **named)


def with_arguments(
    function: Callable[..., Any],
    extras: dict[str, Any],
    logs: Collection[str] = (),
    may_share: Callable[[Any], bool] | None = None,
) -> Callable[..., Any]:
    """Bind a statistic's extra arguments. Each call gets its own copies, or replaces some.

    `logs` names those that were empty when the user gave them, and may have been filled since.
    """
    if not extras:
        return function
    called = names_first(function, extras, 3)  # at most the data and two kinds of indices
    copiers = [
        (key, make)
        for key, value in extras.items()
        if key not in logs and (make := copier(value, may_share))
    ]

    def bound(*args: Any, **replaced: Any) -> Any:
        named = extras | replaced
        for key, make in copiers:
            if key not in replaced:
                named[key] = make()
        return called(*args, **named)

    return bound
