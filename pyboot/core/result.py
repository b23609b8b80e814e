"""The base of every result: immutable, picklable, printed as in R, a table in notebooks."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self, dataclass_transform

import numpy as np

import pyboot
from pyboot import stored
from pyboot.core.errors import unwarned
from pyboot.core.generics import tidy
from pyboot.core.printing import format_list
from pyboot.core.printing.notebook import notebook_view
from pyboot.core.types import FloatArray


@dataclass_transform(eq_default=False, kw_only_default=True)
class Result:
    """Each subclass is a frozen, keyword-only dataclass whose arrays are read-only.

    A subclass lists its fields, writes R's print-out in ``__str__`` and registers with `tidy`. It
    must own its arrays: pass a copy of any that the user can still change.
    """

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True, eq=False, repr=False)(cls)

    def __post_init__(self) -> None:
        for value in self.__dict__.values():
            if isinstance(value, np.ndarray):
                value.setflags(write=False)

    def __reduce__(self) -> tuple[Any, ...]:
        from pyboot.stored.writing import sealed

        return sealed(self)

    def _stored_fields(self) -> stored.Fields:
        return vars(self)

    def __setstate__(self, state: tuple[int, stored.Fields] | stored.Fields) -> None:
        format, fields = state if isinstance(state, tuple) else (1, state)
        self.__dict__.update(stored.upgraded(type(self), format, fields))
        Result.__post_init__(self)

    def __copy__(self) -> Self:
        duplicate: Self = stored.blank(type(self))
        vars(duplicate).update(vars(self))
        return duplicate

    if not TYPE_CHECKING:  # or the type checker would accept any attribute

        def __getattr__(self, name: str) -> Any:
            # A property that failed has its own error, and libraries probe for private names.
            if name.startswith("_") or hasattr(type(self), name):
                return object.__getattribute__(self, name)
            raise no_field(self, name)

    def __str__(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        """The tidy table, then the print-out, which holds what has no column, such as R-squared."""
        with unwarned():
            return notebook_view(tidy(self), str(self))


class Listing(Result):
    """A result that in R is a plain list, and prints as one."""

    def entries(self) -> dict[str, Any]:
        """The fields under R's names."""
        return {name.rstrip("_").replace("_", "."): value for name, value in vars(self).items()}

    def __str__(self) -> str:
        return format_list(self.entries())


def no_field(result: Result, name: str) -> AttributeError:
    """The error for ``fit.summary()`` or ``fit.params``, as other libraries would have it."""
    advice = "dir(x) lists its fields, and pb.tidy(x) gives its figures as a table."
    if name in dir(pyboot):
        advice = f"It is a function: write pb.{name}(x)."
    return AttributeError(f"{type(result).__name__} has no field {name!r}. {advice}")


def read_only(array: FloatArray) -> FloatArray:
    """Lock an array that a result computes on first use."""
    array.setflags(write=False)
    return array
