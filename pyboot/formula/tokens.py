"""The words and signs of a formula, and errors that point at one of them."""

from __future__ import annotations

import re
from typing import NamedTuple

from pyboot.core.errors import PybootValueError

MAX_LENGTH = 50_000

_LETTER = r"[^\W\d]"
_ACCENTS_AND_VOWEL_SIGNS = r"\u0300-\u036f\u0591-\u05c7\u064b-\u065f\u0900-\u0eff"
_TOKEN = re.compile(
    rf"""(?P<number>(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?L?)
    |(?P<name>(?:{_LETTER}|\.)[\w.{_ACCENTS_AND_VOWEL_SIGNS}]*)
    |(?P<backquoted>`(?:[^`\\]|\\.)+`)
    |(?P<text>"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')
    |(?P<sign>\*\*|::|<-|[<>=!]=|%(?:in|/)?%|[-+*/^:~<>!&|=,$()\[\]])
    |(?P<space>\s+)""",
    re.VERBOSE | re.DOTALL,
)
_ESCAPES = {"n": "\n", "t": "\t"}


class Token(NamedTuple):
    """One word or sign, without its quotes, and where it starts."""

    kind: str
    value: str
    start: int


def tokenize(source: str) -> list[Token]:
    """Split a formula into tokens, closed by one of the kind "end"."""
    if len(source) > MAX_LENGTH:
        raise PybootValueError(
            f"A formula must have at most {MAX_LENGTH:,} characters, got {len(source):,}. "
            'Use "." for all other columns, or a matrix as one term.'
        )
    tokens, position = [], 0
    while position < len(source):
        match = _TOKEN.match(source, position)
        if match is None:
            raise syntax_error(source, position, _complaint_about(source[position]))
        kind, value = str(match.lastgroup), match.group()
        if kind in ("text", "backquoted"):
            value = re.sub(r"\\(.)", lambda m: _ESCAPES.get(m[1], m[1]), value[1:-1], flags=re.S)
        if kind != "space":
            tokens.append(Token(kind, "^" if match.group() == "**" else value, position))
        position = match.end()
    return [*tokens, Token("end", "", position)]


def _complaint_about(character: str) -> str:
    if character in "`'\"":
        return "this quote is never closed, or holds no name"
    if character == "%":
        return "the only operators with % are %in%, %% and %/%"
    return f"{character!r} has no meaning here. A name that holds it needs `backquotes`"


def syntax_error(source: str, position: int, complaint: str) -> PybootValueError:
    """An error that shows the formula with a caret under `position`."""
    start = max(0, position - 60)
    excerpt = re.sub(r"\s", " ", source[start : position + 30])
    return PybootValueError(
        f"Cannot read the formula: {complaint}.\n    {excerpt}\n    {' ' * (position - start)}^"
    )
