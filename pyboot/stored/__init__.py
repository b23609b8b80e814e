"""Pickles that every later release can open, wherever our code has moved by then.

A result pickles as a format number and its state, in which our classes and functions go by *stored
names* that never change. The pickle refers to this module and to no other of ours. The tables
beside this file, one for each area, hold:

- ``HOMES``: each stored name, and where its object is today, as "module:name" under ``pyboot``.
  Public names need no entry.
- ``FORMER``: format 1 (pyboot 0.1.0) pickled by path. Here is each such path that no longer exists,
  with today's "module:name", or None if nothing took its place: the object then opens as a
  `Retired`, for an upgrade to convert. A module that lost a name and still exists calls
  `keep_former_names`.
- ``UPGRADES``: for the stored name of a result and a format, the function that turns its fields,
  and all that they hold, into those of the next format. It serves the subclasses too.

So when you move a class that results hold, change its home and list its former path. When you
change its fields, give the new ones defaults; or retire its path and write an upgrade.
"""

from __future__ import annotations

import functools
import importlib
import pickle
import sys
from collections.abc import Callable
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

FORMAT = 2
_AREAS = ("general", "formula", "models", "resampling", "refit", "statistics")

Fields = dict[str, Any]


@functools.cache
def table(title: str) -> dict[Any, Any]:
    """``HOMES``, ``FORMER`` or ``UPGRADES``, of all areas together."""
    areas = [importlib.import_module(f"{__name__}.{area}") for area in _AREAS]
    return {key: entry for area in areas for key, entry in getattr(area, title, {}).items()}


def _at(home: str) -> Any:
    module, _, name = home.partition(":")
    return getattr(importlib.import_module(f"pyboot.{module}"), name)


@functools.cache
def _names_by_home() -> dict[str, str]:
    return {home: name for name, home in table("HOMES").items()}


def name_of(value: Any) -> str | None:
    """The stored name of one of our classes or functions; None for anything else."""
    package, _, module = (getattr(value, "__module__", None) or "").partition(".")
    if package != "pyboot":
        return None
    name: str = value.__qualname__
    if getattr(sys.modules["pyboot"], name, None) is value:
        return name
    return _names_by_home().get(f"{module}:{name}")


# Pickles call `find`, `call` and `load`, so these three keep their names and arguments for good.


def find(name: str) -> Any:
    """The class or function with this stored name."""
    homes = table("HOMES")
    return _at(homes[name]) if name in homes else getattr(sys.modules["pyboot"], name)


def call(format: int, name: str, *arguments: Any) -> Any:
    """Make a value again, as `made_by` stored it."""
    _check(format)
    return find(name)(*arguments)


def load(format: int, pickled: bytes) -> Any:
    """Open a result, as `pyboot.stored.writing.sealed` stored it."""
    _check(format)
    return pickle.loads(pickled)


def _check(format: int) -> None:
    if format > FORMAT:
        raise pickle.UnpicklingError(
            f"This result was stored in format {format}, and this pyboot reads formats up to "
            f"{FORMAT}. Upgrade pyboot to open it."
        )


def made_by(maker: Callable[..., Any], *arguments: Any) -> tuple[Any, ...]:
    """What ``__reduce__`` returns for a value that ``maker(*arguments)`` makes again."""
    name = name_of(maker)
    return (maker, arguments) if name is None else (call, (FORMAT, name, *arguments))


def blank(cls: Any) -> Any:
    """An instance with no state yet, so that its state may refer back to it."""
    return cls.__new__(cls)


def upgraded(cls: type, format: int, fields: Fields) -> Fields:
    """Today's fields for a result that was stored in this format."""
    for step in range(format, FORMAT):
        for base in reversed(cls.__mro__):
            if upgrade := table("UPGRADES").get((name_of(base), step)):
                fields = upgrade(fields)
    return fields


class Retired:
    """An object of format 1 whose class is gone, or a call of a function that is gone.

    Its fields are its attributes. `arguments` holds those of a call, or the items of a named tuple.
    """

    path: str
    arguments: tuple[Any, ...]

    def __new__(cls, *arguments: Any) -> Retired:
        self = super().__new__(cls)
        self.arguments = arguments
        return self


def _former(module: str, name: str) -> Any:
    path = f"{module.removeprefix('pyboot.')}:{name}"
    if path not in table("FORMER"):
        raise AttributeError(f"module {module!r} has no attribute {name!r}")
    home = table("FORMER")[path]
    return type(name, (Retired,), {"path": path}) if home is None else _at(home)


def _had_names(prefix: str) -> bool:
    return any(f"pyboot.{path}".startswith(prefix) for path in table("FORMER"))


def keep_former_names(module: str) -> None:
    """Let pickles of format 1 find the names, and the submodules, that this module had."""
    namespace = vars(sys.modules[module])
    namespace["__getattr__"] = functools.partial(_former, module)
    if _had_names(f"{module}."):
        namespace.setdefault("__path__", [])


class _FormerModules:
    """The last resort of an import: a stand-in for a module that pickles of format 1 name."""

    def find_spec(self: Any, module: str, *_: Any) -> ModuleSpec | None:
        if module.startswith("pyboot.") and (_had_names(f"{module}:") or _had_names(f"{module}.")):
            return ModuleSpec(module, self)
        return None

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        keep_former_names(module.__name__)


sys.meta_path.append(_FormerModules())
