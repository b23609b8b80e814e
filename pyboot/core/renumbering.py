"""Which pandas index a running bootstrap has replaced by 0..n-1.

A model fitted earlier still knows the old labels. Its tables, such as those of `simulate`, must
take the fresh index too, or pandas would align them with the wrong rows of the bootstrap's data.
"""

from __future__ import annotations

import functools
from collections.abc import Callable
from contextvars import ContextVar
from typing import Any

_replaced: ContextVar[Any] = ContextVar("replaced_index", default=None)

# pandas carries `attrs` through slicing, stacking, copying and pickling.
PANEL_INDEX_KEY = "panel_index"


def remember_index(table: Any, labels: Any) -> None:
    """Two named levels are a panel's index: never mistake the table's first columns for it."""
    if labels.nlevels == 2 and None not in labels.names:
        table.attrs.setdefault(PANEL_INDEX_KEY, tuple(labels.names))


def with_renumbering(function: Callable[..., Any], index: Any) -> Callable[..., Any]:
    """The user's function, with `index` known as replaced while it runs."""
    return function if index is None else functools.partial(_call, function, index)


def _call(function: Callable[..., Any], index: Any, /, *args: Any, **kwargs: Any) -> Any:
    token = _replaced.set(index)
    try:
        return function(*args, **kwargs)
    finally:
        _replaced.reset(token)


def is_renumbered(index: Any) -> bool:
    """Whether the running bootstrap's data came with this index."""
    replaced = _replaced.get()
    return replaced is not None and bool(replaced.equals(index))
