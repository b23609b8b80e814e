"""Where a formula's names come from: the data, ``env=``, the caller's locals, then its globals."""

from __future__ import annotations

import copy
import inspect
import math
import sys
import traceback
from collections.abc import Mapping
from dataclasses import dataclass, field
from types import FrameType
from typing import Any

import numpy as np

from pyboot.core.checks import suggestion
from pyboot.core.coerce import is_instance
from pyboot.core.errors import PybootValueError, bad_type, describe, user_frame
from pyboot.formula.variables import CONTRASTS_KEY, as_variable
from pyboot.stored import keep_former_names

_R_CONSTANTS: dict[str, Any] = {"pi": math.pi, "T": True, "F": False}
# Before Python 3.12 these have frames of their own, called straight from the one they are part of.
_COMPREHENSIONS = ("<listcomp>", "<setcomp>", "<dictcomp>")
# Their functions only pass the user's call on, as ``DataFrame.pipe`` and ``apply`` do.
_GO_BETWEENS = ("pandas", "polars", "toolz")


class Table:
    """The named columns of a pandas or polars DataFrame, a dict or a structured array."""

    def __init__(self, argument: str, data: Any) -> None:
        self.index: Any = None
        self.length: int | None = None
        keys: Any
        if is_instance(data, "pandas", "DataFrame"):
            keys, self.index = data.columns, data.index
            self.length = len(self.index)
        elif data is None or isinstance(data, Mapping):
            keys = data or ()
        elif is_instance(data, "polars", "DataFrame"):
            keys, self.length = data.columns, len(data)
        elif isinstance(data, np.ndarray) and data.dtype.names and data.ndim == 1:
            keys, self.length = data.dtype.names, len(data)
        else:
            raise bad_type(argument, "be a DataFrame or a dict of columns", data, _table_fix(data))
        self.argument, self._data, self._keys = argument, data, keys

    def names(self) -> tuple[str, ...]:
        """The column names, as text."""
        return tuple(map(str, self._keys))

    def count_rows(self) -> int:
        """The number of rows; for a dict, that of its first column."""
        if self.length is not None or not len(self._keys):
            return self.length or 0
        return len(as_variable(self.argument, self._data[next(iter(self._keys))]))

    def get(self, name: str) -> Any:
        """A column, or None if there is none of that name."""
        key: Any = name
        if name not in self._keys:
            if not name.isdecimal() or name not in self.names():
                return None
            key = list(self._keys)[self.names().index(name)]
        if self.index is None:
            return self._data[key]
        position = self._keys.get_loc(key)
        if not isinstance(position, int):
            raise PybootValueError(f"{self.argument} has more than one column named {name!r}.")
        # This private method of pandas skips building a Series, which takes ten times as long: a
        # third of the time of a small fit. Only a Series carries a factor's contrasts, though.
        read = getattr(self._data, "_get_column_array", None)
        column = read(position) if read else None
        if type(column) is np.ndarray or (read and CONTRASTS_KEY not in self._data.attrs):
            return column
        return self._data[key]

    def reading_hint(self, name: str) -> str:
        """Advice if the column names show that a file was read with the wrong settings."""
        names = self.names()
        for separator in ";\t|":
            if any(separator in column and name in column for column in names):
                return f"A column's name has it: read the file with sep={separator!r}."
        is_unnamed = any(column.startswith("Unnamed: ") for column in names[1:])
        if self.length is not None and (len(names) == 1 or is_unnamed):
            cure = "If a file has lines above its header, read it with skiprows=."
            return f"The first column is {describe(names[0])}. {cure}"
        return ""


def _table_fix(data: Any) -> str:
    if is_instance(data, "pandas", "Series"):
        return "For one row write d.iloc[[k]], and for one column d[[name]]."
    if is_instance(data, "polars", "LazyFrame"):
        return "Call .collect() first."
    return "Name the columns of an array with pandas.DataFrame(x, columns=[...])."


@dataclass
class Found:
    """The names that a formula used, by where they came from; never a whole namespace."""

    columns: set[str] = field(default_factory=set)
    in_env: dict[str, Any] = field(default_factory=dict)
    in_caller: dict[str, Any] = field(default_factory=dict)
    caller: tuple[str, str, int] | None = None

    def for_refit(self) -> dict[str, Any]:
        """The ``env=`` for ``update``.

        It leaves out the caller's variables if the function that made the fit is calling again, so
        that their present values are used, as in R.
        """
        frames = _frames()
        spaces = _namespaces(frames) if self.caller == _identity(frames[-1]) else []
        return self.in_env | {
            name: value
            for name, value in self.in_caller.items()
            if not any(name in space for space in spaces)
        }


class Scope:
    """Looks names up, and notes in `found` which were used."""

    def __init__(self, table: Table, env: Mapping[str, Any] | None) -> None:
        if env is not None and not isinstance(env, Mapping):
            raise bad_type("env", "be a dict of variables and functions", env)
        self.table, self.env, self.found = table, env or {}, Found()

    def value(self, name: str, is_option: bool = False) -> Any:
        """What a name stands for; `is_option` if it follows a keyword, as T does in ``raw = T``."""
        column = self.table.get(name)
        if column is not None:
            self.found.columns.add(name)
            return column
        if name in self.env:
            self.found.in_env[name] = _own(self.env[name])
            return self.env[name]
        return self._outer_value(name, is_option)

    def function(self, name: str) -> Any:
        """A function given in ``env=``, or None."""
        if not callable(self.env.get(name)):
            return None
        self.found.in_env[name] = self.env[name]
        return self.env[name]

    def _outer_value(self, name: str, is_option: bool) -> Any:
        frames = _frames()
        caller = frames[-1]
        for space in _namespaces(frames):
            if name in space:
                self.found.in_caller[name] = _own(space[name])
                self.found.caller = _identity(caller)
                return space[name]
        if name in _R_CONSTANTS and not _may_be_users_own(name, caller, is_option):
            return _R_CONSTANTS[name]
        raise self._unknown_name(name, caller)

    def _unknown_name(self, name: str, caller: FrameType) -> PybootValueError:
        where = "a variable of the caller"
        if _is_nested(caller):
            where = "a local variable (a nested function does not look further out)"
        elif _has_partial_globals(caller):
            where += " (a worker gets only the globals that the function's own code uses)"
        hint = {"T": "For R's T write TRUE.", "F": "For R's F write FALSE."}.get(name)
        hint = hint or suggestion(name, [*self.table.names(), *self.env])
        sentences = (
            f"The formula uses {name!r}, which is neither a column of data nor {where}.",
            hint or suggestion(name, set(caller.f_locals) - {name}),
            self.table.reading_hint(name),
            f'To pass a variable, add env={{"{name}": ...}}.',
        )
        return PybootValueError(" ".join(filter(None, sentences)))


class NewDataScope(Scope):
    """The columns of `newdata`, then whatever else the fit itself used."""

    def __init__(self, table: Table, fitted: Found) -> None:
        super().__init__(table, fitted.in_caller | fitted.in_env)
        self._fitted = fitted

    def _outer_value(self, name: str, is_option: bool) -> Any:
        if name in _R_CONSTANTS and name not in self._fitted.columns:
            return _R_CONSTANTS[name]
        raise self.missing_column(name)

    def missing_column(self, name: str) -> PybootValueError:
        """The error for a column that the fit needs."""
        return PybootValueError(
            f"newdata must have a column {name!r}, got {list(self.table.names())[:20]}."
        )


def _frames() -> list[FrameType]:
    """The user's frame, preceded by any comprehensions inside it that are running."""
    frame = user_frame()[0]
    while frame.f_back and _package(frame) in _GO_BETWEENS:
        frame = frame.f_back
    frames = [frame]
    while frames[-1].f_code.co_name in _COMPREHENSIONS and frames[-1].f_back:
        frames.append(frames[-1].f_back)
    return frames


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


def _namespaces(frames: list[FrameType]) -> list[Mapping[str, Any]]:
    """The locals, then the globals.

    A nested function gets no globals. Python hides the variables of the function around it, so we
    could not tell whether one of those was meant rather than a global of the same name.
    """
    local: list[Mapping[str, Any]] = [frame.f_locals for frame in frames]
    return local if _is_nested(frames[-1]) else [*local, frames[-1].f_globals]


def _is_nested(frame: FrameType) -> bool:
    return bool(frame.f_code.co_flags & inspect.CO_NESTED)


def _has_partial_globals(frame: FrameType) -> bool:
    """Whether a function has a copy of only some globals, as after being sent to a worker."""
    module = sys.modules.get(frame.f_globals.get("__name__", ""))
    is_function = bool(frame.f_code.co_flags & inspect.CO_OPTIMIZED)
    return is_function and frame.f_globals is not getattr(module, "__dict__", None)


def _may_be_users_own(name: str, caller: FrameType, is_option: bool) -> bool:
    """Whether the name of one of R's constants could mean a variable that is out of sight."""
    if name != "pi":  # T is as likely to be a number of periods
        return not is_option and (_is_nested(caller) or _has_partial_globals(caller))
    if not _is_nested(caller):
        return False
    # The function around a nested one is usually still running, so look for a pi up the stack.
    spaces: list[Mapping[str, Any]] = [caller.f_globals]
    for frame, _ in traceback.walk_stack(caller):
        if name in frame.f_code.co_varnames + frame.f_code.co_cellvars:
            spaces.append(frame.f_locals)
    values = (space.get(name, math.pi) for space in spaces)
    return any(not isinstance(value, float) or value != math.pi for value in values)


def _identity(frame: FrameType) -> tuple[str, str, int]:
    """The module, name and line of a frame's function: plain values, so that a fit pickles."""
    code = frame.f_code
    line = 0 if code.co_name == "<module>" else code.co_firstlineno
    return str(frame.f_globals.get("__name__")), code.co_qualname, line


def _own(value: Any) -> Any:
    """A copy of a list, an array or a table, which the user may change after the fit."""
    if isinstance(value, list):
        return value.copy()
    return copy.deepcopy(value) if hasattr(type(value), "__array__") else value


keep_former_names(__name__)
