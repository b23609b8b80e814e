"""The user's call as text, for ``Call:`` and ``data:`` lines."""

from __future__ import annotations

import ast
import functools
import itertools
import linecache
from dataclasses import dataclass
from types import CodeType
from typing import Any

from pyboot.core.errors import describe, user_frame


@dataclass(frozen=True)
class Call:
    """A call as the user wrote it or, where the source is out of reach, as its values show it."""

    text: str
    positional: tuple[str, ...] = ()
    keywords: tuple[tuple[str, str], ...] = ()

    def __str__(self) -> str:
        return self.text

    def argument(self, name: str, position: int) -> str:
        """The source of one argument, like R's ``deparse(substitute(x))``; else its name."""
        if position < len(self.positional):
            return self.positional[position]
        return dict(self.keywords).get(name, name)


def capture_call(function: str, /, **arguments: Any) -> Call:
    """The user's call of `function`. The `arguments` that are not None stand in for lost source."""
    frame = user_frame()[0]
    code = frame.f_code
    written = _read_call(code, code.co_filename, frame.f_lasti, function)
    if written is not None:
        return written
    shown = (f"{name}={_shown(value)}" for name, value in arguments.items() if value is not None)
    return Call(f"{function}({', '.join(shown)})")


def _shown(value: Any) -> str:
    if isinstance(value, dict) and any(getattr(item, "shape", ()) for item in value.values()):
        return f"<dict of length {len(value)}>"  # printing its arrays takes longer than a fit
    return repr(value) if isinstance(value, str) else describe(value)


@functools.lru_cache(maxsize=512)
def _read_call(code: CodeType, filename: str, offset: int, function: str) -> Call | None:
    _, last, _, end = next(itertools.islice(code.co_positions(), offset // 2, None))
    if end is None:
        return None
    for node in ast.walk(_syntax_tree("".join(linecache.getlines(filename)))):
        if not isinstance(node, ast.Call):
            continue
        is_here = (node.end_lineno, node.end_col_offset) == (last, end)
        if is_here and ast.unparse(node.func).rpartition(".")[2] == function:
            plain = itertools.takewhile(lambda arg: not isinstance(arg, ast.Starred), node.args)
            keywords = tuple((k.arg, ast.unparse(k.value)) for k in node.keywords if k.arg)
            return Call(ast.unparse(node), tuple(map(ast.unparse, plain)), keywords)
    return None


@functools.lru_cache(maxsize=8)
def _syntax_tree(source: str) -> ast.Module:
    try:
        return ast.parse(source)
    except SyntaxError:  # the file was edited after it was loaded
        return ast.parse("")
