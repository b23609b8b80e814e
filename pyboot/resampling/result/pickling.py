"""Pickle results that hold the user's lambdas and closures."""

from __future__ import annotations

import io
import pickle
from typing import Any

import cloudpickle

from pyboot.core.result import Result


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        # By its fields, so that a statistic may refer to the very result that holds it.
        if isinstance(value, Result) and type(value).__reduce__ is not object.__reduce__:
            return _blank, (type(value),), vars(value)
        return super().reducer_override(value)


def _blank(cls: type[Result]) -> Result:
    return object.__new__(cls)


def reduce_with_functions(result: Result) -> tuple[Any, ...]:
    """A value for ``__reduce__`` that lets the standard pickler store any function."""
    stored = io.BytesIO()
    _Pickler(stored).dump(result)
    return pickle.loads, (stored.getvalue(),)
