"""What a user's function can reach besides its arguments: its closure, globals and helpers.

It tells which trial calls are worth making, which copies of the data can be saved, what a worker
needs, and which of NumPy's and Python's random generators the function may draw from.
"""

from __future__ import annotations

import contextlib
import dis
import functools
import hashlib
import itertools
import pickle
import random
import re
import sys
from collections import deque
from collections.abc import Iterator, Mapping
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

from pyboot.core.coerce import is_pandas, is_polars
from pyboot.rng.state import STREAM

_SCALARS = (float, int, np.generic, type(None))
_MOST_ITEMS = 200  # a longer container holds data, so only its first items are looked at
_MOST_VALUES = 20_000
# The functions, methods and keywords of NumPy and pandas that write into an array.
_IN_PLACE = {"copyto", "fill", "out", "partition", "place", "put", "putmask", "shuffle", "sort"}
_IN_PLACE |= {"inplace", "overwrite_input"}
_BY_NAME = {"eval", "exec", "locals", "vars"}  # these can reach any variable
_FORMULA_NAME = re.compile(r"[^\W\d]\w*")
_NUMPY_GLOBAL, PYTHON_GLOBAL = "<numpy.random>", "<random>"


class Reach:
    """Follows references from a function and its extra arguments, nearest first.

    `values` has each object that was reached, by name. Objects of libraries are looked into only
    if `into_libraries`. Three sets describe the user's own code. `names` has the globals and
    attributes that it mentions, and `words` adds its strings. `attributes` has only the attributes,
    and leaves out those of ``np`` and ``pd``.
    """

    def __init__(
        self, function: Any, arguments: Mapping[str, Any], into_libraries: bool = False
    ) -> None:
        self.values: dict[str, Any] = {}
        self.names: set[str] = set()
        self.words: set[str] = set()
        self.attributes: set[str] = set()
        self.assigns = False  # whether the user's code may change an array in place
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
        """If any string has a tilde, the names in all strings: a formula may be built in pieces."""
        text = " ".join(self._texts)
        return set(_FORMULA_NAME.findall(text)) if "~" in text else set()

    def globals_of(self, function: FunctionType) -> dict[str, Any]:
        """The globals that a function's code or formulas name."""
        space, names = function.__globals__, _read_code(function.__code__)[0]
        return {k: space[k] for k in names if k in space} | self.formula_globals(function)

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
        if is_library(module.__name__):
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
            if not is_library(value.__module__):
                yield from ((name, base) for base in value.__bases__)
                yield from ((f"{name}.{k}", getattr(value, k, None)) for k in list(vars(value)))
        else:
            yield from self._fields(name, value)

    def _fields(self, name: str, value: Any) -> Iterator[tuple[str, Any]]:
        attributes = getattr(value, "__dict__", {})
        is_users = not is_library(type(value).__module__)
        if is_users:
            yield name, type(value)
            slots = getattr(type(value), "__slots__", ())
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
        if is_library(function.__globals__.get("__name__")):
            return
        self.functions.append(function)
        names, texts, attributes, assigns = _read_code(code)
        self.names.update(names)
        self.attributes.update(attributes)
        self.assigns |= assigns or not _IN_PLACE.isdisjoint(names + texts)
        self.words.update(names, texts)
        self._texts.update(texts)
        parameters = code.co_varnames[: code.co_argcount]
        yield from zip(parameters[::-1], (function.__defaults__ or ())[::-1], strict=False)
        yield from (function.__kwdefaults__ or {}).items()
        space = function.__globals__
        yield from ((name, space[name]) for name in names if name in space)


def is_library(module: Any) -> bool:
    """Whether a module, given by name, is Python's, ours or installed, and so not the user's."""
    package = str(module).partition(".")[0]
    if package == "pyboot" or package in sys.stdlib_module_names:
        return True
    file = getattr(sys.modules.get(package), "__file__", None) or ""
    return package != "__main__" and ("site-packages" in file or "dist-packages" in file)


def only_selects(function: Any, extras: Any) -> bool:
    """Whether a function uses its first argument only as in ``d["x"]`` and ``d.iloc[i]``.

    Then it never holds the table itself, but only new objects. Any other use, also one that a later
    Python compiles otherwise, gives False.
    """
    if type(function) is not FunctionType or not function.__code__.co_argcount:
        return False
    code, name = function.__code__, function.__code__.co_varnames[0]
    if name in extras or name in code.co_cellvars or _BY_NAME.intersection(code.co_names):
        return False
    steps = " ".join(_step_word(step, name) for step in dis.get_instructions(code))
    return "table" not in re.sub("table (indexer )?(key|key key pair) select", "", steps)


def _step_word(step: dis.Instruction, name: str) -> str:
    """One instruction as a word, so that ``d.iloc[i]`` reads "table indexer key select"."""
    kind, operand = step.opname, step.argval
    if "FAST" in kind:  # from Python 3.13 on, one instruction may load two variables
        variables = operand if isinstance(operand, tuple) else (operand,)
        other = "other" if "STORE" in kind else "key"
        return " ".join("table" if each == name else other for each in variables)
    if kind in ("LOAD_CONST", "LOAD_SMALL_INT"):
        return "key"
    if kind == "BINARY_SUBSCR" or (kind, step.argrepr) == ("BINARY_OP", "[]"):
        return "select"
    if kind == "LOAD_ATTR" and operand in ("iloc", "loc"):
        return "indexer"
    return "pair" if kind == "BUILD_TUPLE" and operand == 2 else "other"


def _is_data(value: Any) -> bool:
    is_plain = isinstance(value, (*_SCALARS, str, list, tuple, range))
    return is_plain or hasattr(type(value), "__array__") or is_polars(value)


@functools.lru_cache(maxsize=256)
def _read_code(code: CodeType) -> tuple[list[str], list[str], list[str], bool]:
    """The names, texts and attributes in some code, and whether ``x[i] =`` or ``+=`` occurs."""
    names, attributes, assigns = list(code.co_names), [], False
    texts: list[str] = []
    for before, step in itertools.pairwise(dis.get_instructions(code)):
        if step.opname in ("LOAD_ATTR", "LOAD_METHOD") and before.argval not in ("np", "pd"):
            attributes.append(step.argval)
        assigns |= step.opname in ("STORE_SUBSCR", "STORE_SLICE")
        assigns |= step.opname == "BINARY_OP" and step.argrepr.endswith("=")
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            inner = _read_code(constant)
            names, texts, attributes = names + inner[0], texts + inner[1], attributes + inner[2]
            assigns |= inner[3]
        else:
            items = constant if isinstance(constant, tuple) else (constant,)
            texts += [item for item in items if isinstance(item, str)]
    return names, texts, attributes, assigns


class Generators:
    """The two global generators and those in a function's reach, by name, and their states."""

    def __init__(self, function: Any, arguments: Mapping[str, Any]) -> None:
        self._generators: dict[str, Any] = {_NUMPY_GLOBAL: np.random, PYTHON_GLOBAL: random}
        kinds = np.random.BitGenerator | np.random.RandomState | random.Random
        for name, value in Reach(function, arguments, into_libraries=True).values.items():
            if isinstance(value, np.random.Generator):
                self._generators[name] = value.bit_generator
            elif isinstance(value, kinds) and not isinstance(value, random.SystemRandom):
                self._generators[name] = value

    @contextlib.contextmanager
    def put_back(self) -> Iterator[None]:
        """Undo, afterwards, all draws from these generators and from our own stream."""
        stream, states = STREAM.copy(), [(each, _state(each)) for each in self._generators.values()]
        try:
            yield
        finally:
            STREAM.restore(stream)
            for generator, state in states:
                _set_state(generator, state)

    def seeds(self) -> dict[str, bytes]:
        """A digest of each one's state, so that the user's seed decides the workers' draws."""
        states = {name: pickle.dumps(_state(each)) for name, each in self._generators.items()}
        return {name: hashlib.sha256(state).digest() for name, state in states.items()}

    def reseed(self, seeds: Mapping[str, bytes], replicate: int) -> None:
        """Give each a stream that depends only on its seed, its name and the replicate."""
        for name, generator in self._generators.items():
            key = seeds.get(name, seeds[_NUMPY_GLOBAL]) + f"{name} {replicate}".encode()
            _seed(generator, hashlib.sha256(key).digest())

    def drawn_since_reseed(self, seeds: Mapping[str, bytes], replicate: int) -> set[str]:
        """The names of those that have drawn. Seeding again is quicker than reading the states."""
        now = {name: _next_draw(generator) for name, generator in self._generators.items()}
        self.reseed(seeds, replicate)
        return {name for name, each in self._generators.items() if _next_draw(each) != now[name]}

    def advance(self, names: set[str]) -> None:
        """Draw once from each of these, or the next run would start from the same seeds."""
        for name in sorted(names & self._generators.keys()):
            _next_draw(self._generators[name])


def _state(generator: Any) -> Any:
    if isinstance(generator, np.random.BitGenerator):
        return generator.__getstate__()  # unlike .state, it covers spawn()
    return generator.getstate() if hasattr(generator, "getstate") else generator.get_state(False)


def _next_draw(generator: Any) -> Any:
    if isinstance(generator, np.random.BitGenerator):
        return generator.random_raw(), getattr(generator.seed_seq, "n_children_spawned", 0)
    return generator.random()


def _set_state(generator: Any, state: Any) -> None:
    if hasattr(generator, "setstate"):  # Python's
        generator.setstate(state)
    elif hasattr(generator, "set_state"):  # NumPy's old kind
        generator.set_state(state)
    else:
        generator.__setstate__(state)


def _seed(generator: Any, digest: bytes) -> None:
    words = np.frombuffer(digest, "<u4")
    if isinstance(generator, np.random.BitGenerator):
        _set_state(generator, _state(type(generator)(words)))
    else:
        generator.seed(digest if hasattr(generator, "getstate") else words)
