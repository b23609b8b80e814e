"""Run a Python script, and write down what each top-level statement did."""

from __future__ import annotations

import ast
import builtins
import io
import json
import linecache
import os
import re
import sys
import traceback
import warnings
from pathlib import Path
from types import FrameType, FunctionType, ModuleType
from typing import Any

import numpy as np

import pyboot
from pyboot.bridge.scripts.watchers import draws
from pyboot.bridge.scripts.watchers.statements import (
    CHECKPOINT,
    DISPLAY,
    Statement,
    names_affected,
    with_checkpoints,
)
from pyboot.bridge.scripts.watchers.values import parts_of
from pyboot.core.errors import RDifferenceWarning, unwarned


class Watcher:
    """Each checkpoint ends one statement and begins the next."""

    def __init__(self, folder: Path, filename: str) -> None:
        self.steps = folder / "steps.jsonl"
        self.filename = filename
        self.output = sys.stdout
        self.statements: list[Statement] = []
        self.running: Statement | None = None
        self.frame: FrameType | None = None
        self.known: dict[str, tuple[Any, int]] = {}  # each value, and a digest of its parts
        self.functions: dict[str, Statement] = {}
        self.other_streams: dict[str, Any] = {}
        self.warnings: list[str] = []  # the running statement's RDifferenceWarnings
        self.warned_lines: set[int] = set()
        self.log = draws.DrawLog.current = draws.DrawLog(filename)

    def write(self, **fields: Any) -> None:
        with open(self.steps, "a", encoding="utf-8") as file:
            file.write(json.dumps(fields) + "\n")

    def checkpoint(self, number: int) -> None:
        self.finish()
        self.running, self.frame = self.statements[number], sys._getframe(1)
        self.write(begin=self.running.lines)
        self.log.begin()
        self.log.follow(self.frame)

    def finish(self, **failure: Any) -> None:
        self.log.stop()
        if self.running is None or self.frame is None:
            return
        statement, self.running = self.running, None
        scope = {**self.frame.f_globals, **self.frame.f_locals}
        used = self._with_functions(statement)
        reads = {name for part in used for name in part.reads} & self.known.keys()
        written_into = {name for part in used for name in part.written_into} & self.known.keys()
        in_place = any(part.may_change_in_place for part in used)
        touched = reads | written_into if in_place else set()
        before, self.other_streams = self.other_streams, draws.other_streams(scope)
        variables = self._changed(scope, statement, touched)
        reads |= statement.reads & {variable["name"] for variable in variables}
        if not self.output.closed:
            self.output.flush()
        self.write(
            moves=self.log.moves,
            reads=sorted(reads),
            written_into=sorted(written_into),
            variables=variables,
            printed=os.fstat(1).st_size,
            draws_elsewhere=any(before.get(k, x) != x for k, x in self.other_streams.items()),
            aligned_at=self.log.aligned_at,
            **self._take_warnings(used),
            **failure,
        )

    def _take_warnings(self, used: list[Statement]) -> dict[str, Any]:
        messages, self.warnings = self.warnings, []
        lines, self.warned_lines = self.warned_lines, set()
        if not messages:
            return {}
        statement, *functions = used
        names = names_affected(statement, lines).union(*(x.written_into for x in functions))
        repeats = (re.search(r"\((\d+) times\)$", message) for message in messages)
        count = sum(int(times[1]) if times else 1 for times in repeats)
        return {"warning": messages[0], "warning_count": count, "warned": sorted(names)}

    def _with_functions(self, statement: Statement) -> list[Statement]:
        used = [statement]
        for part in used:
            called = [self.functions[name] for name in part.reads & self.functions.keys()]
            used += [function for function in called if function not in used]
        return used

    def _changed(
        self, scope: dict[str, Any], statement: Statement, touched: set[str]
    ) -> list[dict[str, Any]]:
        changed = []
        self.known = {name: entry for name, entry in self.known.items() if name in scope}
        for name, value in scope.items():
            if name.startswith("__") or name == "_" or isinstance(value, ModuleType):
                continue
            is_same = name in self.known and self.known[name][0] is value
            # The statement may read a variable, and change it through another name.
            others = statement.written_into if name in touched else touched
            twins = (other for other in others if _share_values(value, scope.get(other)))
            shares_with = next(twins, "") if is_same and name not in others else ""
            if is_same and name not in touched and not shares_with:
                continue
            parts = [] if name in statement.counters else _parts_if_any(value)
            digest = hash(json.dumps(parts))
            is_function = isinstance(value, FunctionType | type)
            # A write that changes nothing, as of 0.5 into integer zeros, may itself be the mistake.
            is_written = is_same and name in statement.written_into
            is_cut = is_written and _is_integer_array(value)
            is_undone = is_written and self.log.aligned_at
            if not is_same or self.known[name][1] != digest or is_cut or is_undone:
                marks = {"is_function": is_function, "shares_with": shares_with}
                marks["is_stored_as_integers"] = is_cut
                changed.append({"name": name, "parts": parts, **marks})
                self.functions.pop(name, None)
                if is_function:
                    self.functions[name] = statement
            self.known[name] = value, digest
        return changed

    def overhear_warnings(self) -> None:
        """Note each `RDifferenceWarning`, even one that the script silences."""
        warn = warnings.warn

        def overheard(
            message: Any, category: Any = None, stacklevel: int = 1, *rest: Any, **options: Any
        ) -> None:
            is_ours = isinstance(category, type) and issubclass(category, RDifferenceWarning)
            if is_ours and self.running and self.frame:
                self.warnings.append(str(message))
                self.warned_lines.add(self.frame.f_lineno)
            warn(message, category, max(stacklevel, 1) + 1, *rest, **options)

        warnings.warn = overheard

    def run(self, code: str, shown: list[int]) -> None:
        try:
            tree = ast.parse(code, self.filename)
            self.statements = with_checkpoints(tree, shown)
            compiled = compile(tree, self.filename, "exec", dont_inherit=True)
        except SyntaxError as error:
            self.write(begin=[error.lineno or 1] * 2)
            self.write(error=f"SyntaxError: {error.msg}")
            return
        module = sys.modules["__main__"] = ModuleType("__main__")
        module.__file__ = self.filename
        try:
            exec(compiled, vars(module))
        except SystemExit as error:
            self.finish(error=f"it exits with {error.code!r}" if error.code else "")
        except BaseException as error:
            self.log.stop()
            frames = traceback.extract_tb(error.__traceback__)
            lines = [frame.lineno for frame in frames if frame.filename == self.filename]
            own = isinstance(error, _InputWanted)
            message = "it waits for input" if own else f"{type(error).__name__}: {error}"
            self.finish(error=message, error_line=lines[-1] if lines else 0)
        else:
            self.finish()


def _parts_if_any(value: Any) -> list[dict[str, Any]]:
    try:
        with unwarned(), warnings.catch_warnings(action="ignore"):
            return parts_of(value)
    except Exception:  # skip an object that cannot be read, so that the script goes on
        return []


def _is_integer_array(value: Any) -> bool:
    return isinstance(value, np.ndarray) and value.dtype.kind in "iu"


def _share_values(value: Any, other: Any) -> bool:
    if isinstance(value, np.ndarray) and isinstance(other, np.ndarray):
        return bool(np.may_share_memory(value, other))
    return value is other and getattr(value, "__hash__", None) is None


class _InputWanted(BaseException):
    """Not an Exception, so that a loop that asks until it gets an answer ends."""


def _wait_for_input(*_: Any, **__: Any) -> str:
    raise _InputWanted


class _NoKeyboard(io.StringIO):
    read = readline = readlines = __next__ = _wait_for_input  # type: ignore[assignment]


def _display(*values: Any) -> None:
    for value in values:
        if value is not None and "matplotlib" not in (text := repr(value)):
            print(text)


def main() -> None:
    """The one argument is the work folder, which holds ``job.json``."""
    folder = Path(sys.argv[1])
    job = json.loads((folder / "job.json").read_bytes())
    code, filename = job["code"], job["path"]
    linecache.cache[filename] = len(code), None, code.splitlines(keepends=True), filename
    sys.argv[:] = [filename]
    sys.path.insert(0, os.path.dirname(filename))

    pyboot.set_seed(job["seed"])
    watcher = Watcher(folder, filename)
    watcher.overhear_warnings()
    watcher.other_streams = draws.other_streams({"": np.random})
    watcher.write(start=draws.position())
    vars(pyboot)["set_seed"] = draws.set_seed
    vars(builtins).update({CHECKPOINT: watcher.checkpoint, DISPLAY: _display})
    vars(builtins).update(input=_wait_for_input, breakpoint=_wait_for_input)
    sys.stdin = _NoKeyboard()
    if job["shown"]:
        vars(builtins).update(display=_display)
    watcher.run(code, job["shown"])
