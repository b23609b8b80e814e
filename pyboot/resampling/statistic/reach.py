"""What a user's function can reach besides its arguments: its closure, globals and helpers.

Nothing here decides a figure. It tells which trial calls are worth making, and what a worker needs.
"""

from __future__ import annotations

import contextlib
import copy
import dis
import functools
import itertools
import re
import sys
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from types import (
    BuiltinMethodType,
    CellType,
    CodeType,
    FunctionType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any

import numpy as np

from pyboot.core.coerce import is_pandas, is_polars
from pyboot.core.result import Result

_LIBRARIES = sys.stdlib_module_names | {
    *("linearmodels", "matplotlib", "numpy", "pandas", "polars", "pyboot"),
    *("rpy2", "scipy", "sklearn", "statsmodels"),
}
_SCALARS = (float, int, np.generic, type(None))
_MOST_ITEMS = 200  # of one container; a longer one holds data, and its first items stand for it
_MOST_VALUES = 20_000
_CHANGES_IN_PLACE = {
    *("at", "copyto", "fill", "fill_diagonal", "inplace", "out", "partition", "place", "pop"),
    *("put", "putmask", "sort", "update"),
}
_FORMULA_NAME = re.compile(r"[^\W\d]\w*")


class Reach:
    """Follows references from a function and its extra arguments, nearest first.

    `values` has each object under the name by which it was reached. `words` has the names and
    texts in the user's code. Objects of libraries are opened only if `into_libraries`.
    """

    def __init__(
        self, function: Any, arguments: Mapping[str, Any], into_libraries: bool = False
    ) -> None:
        self.values: dict[str, Any] = {}
        self.words: set[str] = set()
        self.functions: list[FunctionType] = []  # those that the user wrote
        self._texts: set[str] = set()
        self._seen: set[int] = set()
        self._into_libraries = into_libraries
        self._follow(deque([("self", function), *arguments.items()]))
        for user_function in list(self.functions):
            self._follow(deque(self.formula_globals(user_function).items()))

    def formula_globals(self, function: FunctionType) -> dict[str, Any]:
        """The global data of a function that a formula may name, though its code does not."""
        space = function.__globals__
        names = sorted(self.formula_names & space.keys())
        return {name: space[name] for name in names if _is_data(space[name])}

    @functools.cached_property
    def formula_names(self) -> set[str]:
        """Every name in every text, if one has a tilde: a formula may be built from pieces."""
        text = " ".join(self._texts)
        return set(_FORMULA_NAME.findall(text)) if "~" in text else set()

    def attributes(self) -> set[str]:
        """The attributes that the user's code reads: that of ``d.array``, not of ``np.array``."""
        return {name for each in self.functions for name in _uses_of(each.__code__)[0]}

    def may_assign(self) -> bool:
        """Whether the user's code could change any array or table in place."""
        has_operator = any(_uses_of(each.__code__)[1] for each in self.functions)
        return has_operator or not self.words.isdisjoint(_CHANGES_IN_PLACE)

    def _follow(self, waiting: deque[tuple[str, Any]]) -> None:
        while waiting and len(self.values) < _MOST_VALUES:
            name, value = waiting.popleft()
            if isinstance(value, str):
                self._texts.add(value)
            elif isinstance(value, ModuleType):
                waiting.extend(self._used_of_module(name, value))
            elif not isinstance(value, _SCALARS) and id(value) not in self._seen:
                self._seen.add(id(value))
                while name in self.values:  # two functions may each have a variable of this name
                    name += " "
                self.values[name] = value
                waiting.extend(self._parts(name.strip(), value))

    def _used_of_module(self, name: str, module: ModuleType) -> list[tuple[str, Any]]:
        if _is_library(module.__name__):
            return []
        used = {word: vars(module)[word] for word in sorted(self.words & vars(module).keys())}
        return [(f"{name}.{k}", v) for k, v in used.items() if not isinstance(v, ModuleType)]

    def _parts(self, name: str, value: Any) -> Iterator[tuple[str, Any]]:
        if isinstance(value, np.ndarray) or is_pandas(value):
            return
        if isinstance(value, FunctionType):
            yield from self._variables(value)
        elif isinstance(value, functools.partial):
            yield from [(name, value.func), (f"{name}.args", value.args), *value.keywords.items()]
        elif isinstance(value, MethodType | BuiltinMethodType):
            yield from [(name, value.__self__), (name, getattr(value, "__func__", None))]
        elif isinstance(value, dict | list | tuple):
            items = value.items() if isinstance(value, dict) else enumerate(value)
            for key, item in itertools.islice(items, _MOST_ITEMS):
                yield f"{name}[{key!r}]", item
        elif isinstance(value, type):
            if not _is_library(value.__module__):
                yield from ((name, base) for base in value.__bases__)
                yield from ((f"{name}.{k}", getattr(value, k, None)) for k in list(vars(value)))
        else:
            yield from self._fields(name, value)

    def _fields(self, name: str, value: Any) -> Iterator[tuple[str, Any]]:
        attributes = getattr(value, "__dict__", {})
        is_users = not _is_library(type(value).__module__)
        if is_users:
            yield name, type(value)
            slots = getattr(value, "__slots__", ())
            yield from ((f"{name}.{slot}", getattr(value, slot, None)) for slot in slots)
        if is_users or self._into_libraries or isinstance(value, SimpleNamespace):
            yield from ((f"{name}.{key}", item) for key, item in attributes.items())
        else:
            yield name, attributes.get("__wrapped__")

    def _variables(self, function: FunctionType) -> Iterator[tuple[str, Any]]:
        code = function.__code__
        for name, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # not assigned yet
                yield name, cell.cell_contents
        if _is_library(function.__globals__.get("__name__")):
            return
        self.functions.append(function)
        names, texts = _words_of(code)
        self.words.update(names, texts)
        self._texts.update(texts)
        parameters = code.co_varnames[: code.co_argcount]
        yield from zip(parameters[::-1], (function.__defaults__ or ())[::-1], strict=False)
        yield from (function.__kwdefaults__ or {}).items()
        space = function.__globals__
        yield from ((name, space[name]) for name in names if name in space)


def _is_library(module: Any) -> bool:
    return str(module).partition(".")[0] in _LIBRARIES


def _is_data(value: Any) -> bool:
    is_plain = isinstance(value, (*_SCALARS, str, list, tuple, range))
    return is_plain or hasattr(type(value), "__array__") or is_polars(value)


@functools.lru_cache(maxsize=256)
def _words_of(code: CodeType) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """The names and the texts in some code, and in the functions that it defines."""
    names = list(code.co_names)
    texts: list[str] = []
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            inner_names, inner_texts = _words_of(constant)
            names += inner_names
            texts += inner_texts
        else:
            items = constant if isinstance(constant, tuple) else (constant,)
            texts += [item for item in items if isinstance(item, str)]
    return tuple(dict.fromkeys(names)), tuple(texts)


@functools.lru_cache(maxsize=256)
def _uses_of(code: CodeType) -> tuple[frozenset[str], bool]:
    """The attributes read from other than globals, and whether ``x[i] =`` or ``+=`` occurs."""
    attributes, assigns = set(), False
    for before, step in itertools.pairwise(dis.get_instructions(code)):
        if step.opname in ("LOAD_ATTR", "LOAD_METHOD") and before.opname != "LOAD_GLOBAL":
            attributes.add(step.argval)
        assigns |= step.opname in ("STORE_SUBSCR", "STORE_SLICE", "STORE_ATTR")
        assigns |= step.opname == "BINARY_OP" and step.argrepr.endswith("=")
    inner = [_uses_of(each) for each in code.co_consts if isinstance(each, CodeType)]
    attributes.update(*(names for names, _ in inner))
    return frozenset(attributes), assigns or any(does for _, does in inner)


def detached(
    function: Any, arguments: Mapping[str, Any], relabel: Callable[[Any], Any] | None = None
) -> tuple[Any, dict[str, Any]]:
    """Copies of a function and its arguments that share no counter, log or buffer with them.

    Each pandas object in reach goes through `relabel`.
    """
    reach = Reach(function, arguments)
    copies: dict[int, Any] = {}  # what deepcopy is to put in the place of each object
    for value in reach.values.values():
        if isinstance(value, Result):
            copies[id(value)] = value
        elif relabel is not None and is_pandas(value):
            copies[id(value)] = relabel(value.copy())
    # deepcopy leaves functions as they are, so we make empty ones first and then fill them.
    spaces = {id(each.__globals__): dict(each.__globals__) for each in reach.functions}
    for each in reach.functions:
        cells = tuple(CellType() for _ in each.__closure__ or ())
        copies[id(each)] = FunctionType(each.__code__, spaces[id(each.__globals__)], closure=cells)

    def copied(value: Any) -> Any:
        try:
            return copy.deepcopy(value, copies)
        except Exception:  # such as a module, a lock or an open file
            return value

    for each in reach.functions:
        twin, space = copies[id(each)], each.__globals__
        twin.__defaults__ = copied(each.__defaults__)
        twin.__kwdefaults__ = copied(each.__kwdefaults__)
        vars(twin).update(vars(each))
        used = {*_words_of(each.__code__)[0], *reach.formula_globals(each)} & space.keys()
        twin.__globals__.update({name: copied(space[name]) for name in used})
        for cell, twin_cell in zip(each.__closure__ or (), twin.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):
                twin_cell.cell_contents = copied(cell.cell_contents)
    is_ours = _is_library(type(function).__module__) and not reach.functions
    return (
        function if is_ours else copied(function),
        {name: copied(value) for name, value in arguments.items()},
    )
