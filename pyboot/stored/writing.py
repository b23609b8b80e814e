"""Pickle a result by stored names, with the user's lambdas and closures in it."""

from __future__ import annotations

import io
from types import MethodType
from typing import Any

import cloudpickle

from pyboot import stored


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if hasattr(type(value), "_stored_fields"):  # a result: the outer one, or one that it holds
            return stored.blank, (type(value),), (stored.FORMAT, value._stored_fields())
        if isinstance(value, MethodType) and stored.name_of(type(value.__self__)):
            return getattr, (value.__self__, value.__name__)
        if callable(value) and hasattr(value, "__qualname__") and (name := stored.name_of(value)):
            return stored.find, (name,)
        return super().reducer_override(value)


def sealed(result: Any) -> tuple[Any, ...]:
    """What a result's ``__reduce__`` returns: a pickle within a pickle, fit for any pickler."""
    pickled = io.BytesIO()
    _Pickler(pickled).dump(result)
    return stored.load, (stored.FORMAT, pickled.getvalue())
