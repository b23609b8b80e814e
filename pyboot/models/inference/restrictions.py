"""Linear restrictions as text, such as ``2*x = z + 1``: reading them, and writing them as car does.

The names of coefficients may hold any sign, as in ``I(a - b)``, so the longest name that fits is
taken before anything else. Blanks do not count.
"""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Sequence

import numpy as np

from pyboot.core.checks import suggestion
from pyboot.core.errors import PybootValueError
from pyboot.core.printing import format_number
from pyboot.core.types import FloatArray

_DECIMAL = re.compile(r"[0-9]+\.?[0-9]*|\.[0-9]+")
_NUMBER = re.compile(rf"(?:{_DECIMAL.pattern})(?:[eE][-+]?[0-9]+)?")
_SIGNS = "+-*/="

# A sign, a number, or the position of a coefficient.
_Token = str | float | int


def read_restriction(text: str, names: Sequence[str], has_rhs: bool) -> FloatArray:
    """The multiplier of each coefficient, and last the value of their sum.

    `has_rhs` says that the right side is given apart, so that the text must have none.
    """
    tokens = list(_tokens(text, names))
    if has_rhs and "=" in tokens:
        raise _unreadable(text, 'it has an "=", and rhs is given too. Use one or the other')
    if tokens.count("=") > 1:
        raise _unreadable(text, 'it has several "=". Give a list, with one equation in each entry')
    middle = tokens.index("=") if "=" in tokens else len(tokens)
    row = _sum(text, tokens[:middle], len(names))
    if middle < len(tokens):
        row -= _sum(text, tokens[middle + 1 :], len(names))
    row[-1] *= -1
    return row + 0.0  # which turns -0 into 0


def _tokens(text: str, names: Sequence[str]) -> Iterator[_Token]:
    source, at = _without_blanks(text), 0
    spellings = [_without_blanks(name) for name in names]

    def names_at(start: int) -> list[int]:
        """The longest names that begin here, and end before a sign."""
        ends = {k: start + len(x) for k, x in enumerate(spellings) if source.startswith(x, start)}
        ends = {
            k: end for k, end in ends.items() if source[end : end + 1] in _SIGNS and end > start
        }
        return [k for k, end in ends.items() if end == max(ends.values())]

    while at < len(source):
        if found := names_at(at):
            if len(found) > 1:  # such as "regionNew York" and "regionNewYork"
                found = [k for k in found if names[k] in text]
            if len(found) != 1:
                raise _unreadable(text, "it fits several coefficients. Give a matrix instead")
            yield found[0]
            at += len(spellings[found[0]])
        elif source[at] in _SIGNS:
            yield source[at]
            at += 2 if source.startswith("==", at) else 1
        elif (decimal := _DECIMAL.match(source, at)) and (number := _NUMBER.match(source, at)):
            number = decimal if names_at(decimal.end()) else number  # "2e1" may be twice e1
            yield float(number[0])
            at = number.end()
        else:
            word = re.split(r"[-+*/=]", source[at:])[0]
            hint = suggestion(word, names) or f"The coefficients are {list(names)}."
            raise PybootValueError(
                f"In the hypothesis {text!r}, {word!r} is no coefficient. {hint}"
            )


def _sum(text: str, tokens: list[_Token], size: int) -> FloatArray:
    """One side of the equation: the multiplier of each coefficient, and last the constant."""
    total, factor, column = np.zeros(size + 1), 1.0, size
    waiting = "*"  # the operator that the next number or name completes; "" right after one
    for token in [*tokens, "="]:
        if token in ("+", "-") and waiting:
            factor *= -1 if token == "-" else 1
        elif isinstance(token, str) and waiting:
            raise _unreadable(text, "a number or a coefficient is missing")
        elif token in ("*", "/"):
            waiting = str(token)
        elif isinstance(token, str):
            total[column] += factor
            factor, column, waiting = -1.0 if token == "-" else 1.0, size, "*"
        elif isinstance(token, int):
            if column < size or waiting == "/":
                raise _unreadable(text, "it is not linear in the coefficients")
            column, waiting = token, ""
        elif not waiting or not math.isfinite(token) or (waiting == "/" and token == 0):
            raise _unreadable(text, "one of its numbers is malformed, or not finite")
        else:
            factor, waiting = factor / token if waiting == "/" else factor * token, ""
    return total


def _without_blanks(text: str) -> str:
    return "".join(text.split())


def _unreadable(text: str, cause: str) -> PybootValueError:
    return PybootValueError(f"Cannot read the hypothesis {text!r}: {cause}.")


def written_sum(multipliers: FloatArray, names: Sequence[str]) -> str:
    """The left side of a restriction, as in "2 x - z"."""
    text = ""
    for multiplier, name in zip(multipliers.tolist(), names, strict=True):
        if multiplier:
            text += " - " if multiplier < 0 else "  + " * bool(text)
            text += name if abs(multiplier) == 1 else f"{written_number(abs(multiplier))} {name}"
    return text.lstrip()


def written_number(value: float) -> str:
    """A number with blanks around its signs."""
    return re.sub(r"([-+])", r" \1 ", format_number(value, 15)).lstrip()
