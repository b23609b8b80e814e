"""Named parameters, each a number or a vector, lined up as one vector."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pyboot.core.checks import suggestion
from pyboot.core.coerce import as_vector, is_instance
from pyboot.core.errors import bad_type, bad_value
from pyboot.core.types import FloatArray
from pyboot.optimizers.arguments import read_bounds


@dataclass(frozen=True)
class ParameterLayout:
    """For each parameter, the names of its coefficients. One that is a number has a single name."""

    parts: dict[str, tuple[str, ...]]

    @classmethod
    def of(cls, start: Mapping[str, FloatArray]) -> ParameterLayout:
        """As in R, the elements of a vector b are b1, b2 and so on."""
        return cls({name: numbered(name, len(values)) for name, values in start.items()})

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(name for part in self.parts.values() for name in part)

    @cached_property
    def _places(self) -> list[int | list[int]]:
        places: list[int | list[int]] = []
        first = 0
        for part in self.parts.values():
            places.append(first if len(part) == 1 else list(range(first, first + len(part))))
            first += len(part)
        return places

    def unpack(self, par: FloatArray) -> list[Any]:
        """Each parameter's value. NumPy's scalars overflow to Inf, as R's do, and never raise."""
        return [par[place] for place in self._places]

    def spread(self, argument: str, given: Mapping[str, Any], default: float) -> FloatArray:
        """One number for each coefficient, from a dict by parameter or by coefficient."""
        values = dict.fromkeys(self.names, default)
        for key, value in given.items():
            name = key if key in values or key in self.parts else str(key).removesuffix("_")
            if name not in values and name not in self.parts:
                rule = f"name only parameters, which are {list(self.names)}"
                raise bad_value(argument, rule, key, suggestion(str(key), self.names))
            part, numbers = self.parts.get(name, (name,)), as_vector(f"{argument}[{key!r}]", value)
            if len(numbers) not in (1, len(part)):
                raise bad_value(f"{argument}[{key!r}]", f"have length {len(part)}", value)
            values.update(zip(part, np.resize(numbers, len(part)), strict=True))
        return np.array(list(values.values()))

    def bounds(self, lower: Any, upper: Any) -> tuple[FloatArray, FloatArray]:
        """The least and the greatest value of each coefficient."""
        sides = [
            bound if (named := by_name(bound)) is None else self.spread(argument, named, default)
            for argument, bound, default in (("lower", lower, -np.inf), ("upper", upper, np.inf))
        ]
        size = len(self.names)
        checked = read_bounds(sides[0], sides[1], size, self.names)
        low, high = checked or ([-math.inf] * size, [math.inf] * size)
        return np.array(low), np.array(high)


def numbered(name: str, size: int) -> tuple[str, ...]:
    """The names that R's ``unlist`` gives the elements of a vector."""
    return (name,) if size == 1 else tuple(f"{name}{k + 1}" for k in range(size))


def by_name(given: Any) -> Mapping[str, Any] | None:
    """A dict, a `NamedArray` or a Series with text labels as a dict; None if it has no names."""
    if isinstance(given, Mapping):
        return given
    if is_instance(given, "pandas", "Series"):
        return dict(given) if all(isinstance(label, str) for label in given.index) else None
    names = getattr(given, "names", None)
    return None if names is None else dict(zip(names, np.asarray(given), strict=True))


def read_named_start(start: Any) -> dict[str, FloatArray]:
    """Finite starting values, by parameter."""
    named = by_name(start)
    if named is None or not all(isinstance(name, str) for name in named):
        raise bad_type("start", "be a dict of parameters", start, "Write start={'a': 1, 'b': 0}.")
    values = {}
    for name, value in named.items():
        is_plain = type(value) is float or type(value) is int
        values[name] = np.array(
            [value] if is_plain else as_vector(f"start[{name!r}]", value), float
        )
        if not len(values[name]) or not all(map(math.isfinite, values[name].tolist())):
            raise bad_value(f"The start of {name}", "be finite", value)
    return values


def require_within(
    names: tuple[str, ...], start: FloatArray, lower: FloatArray, upper: FloatArray
) -> None:
    """Refuse a start that lies outside its bounds."""
    for k in np.flatnonzero((start < lower) | (start > upper)):
        rule = f"lie between its bounds, {lower[k]:g} and {upper[k]:g}"
        raise bad_value(f"The start of {names[k]}", rule, start[k])


def blamed_for_start(is_usable: Any, names: tuple[str, ...], start: FloatArray) -> str:
    """Advice on a start at which a model has no value: which parameter, changed alone, mends it."""
    from pyboot.optimizers.review import off_the_record

    def mends(k: int, value: float) -> bool:
        try:
            return bool(is_usable(np.where(np.arange(len(start)) == k, value, start)))
        except (ArithmeticError, ValueError):
            return False

    with off_the_record():
        culprits = [
            f"{names[k]} = {x:g}"
            for k, x in enumerate(start)
            if any(mends(k, value) for value in (-x, 0.5, 1, x / 1e3, x * 1e3, 1e3, 1e-3, 0))
        ]
    if not culprits:
        return "No single parameter is the cause: check the start, and that the data are possible."
    return f"Change the start of {' or '.join(culprits)}."
