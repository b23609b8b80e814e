"""R's expression grammar, by precedence climbing. A formula is data: nothing here runs it."""

from __future__ import annotations

import functools
import math
import re
from typing import NamedTuple

from pyboot.core.errors import PybootValueError
from pyboot.formula.syntax import Apply, Chain, Constant, Formula, Group, Index, Name, Node, Prefix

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
MAX_NESTING = 50

_COMPARISON, _POWER = 4, 10
_PREFIX_PRECEDENCE = {"!": 3, "-": 9, "+": 9}
_PRECEDENCE = {
    "|": 1,
    "&": 2,
    **dict.fromkeys(["<", "<=", ">", ">=", "==", "!="], _COMPARISON),
    **dict.fromkeys(["+", "-"], 5),
    **dict.fromkeys(["*", "/"], 6),
    **dict.fromkeys(["%in%", "%%", "%/%"], 7),
    ":": 8,
    "^": _POWER,
}
_CONSTANTS = {
    "TRUE": True,
    "True": True,
    "FALSE": False,
    "False": False,
    "NULL": None,
    "NA": math.nan,
    "NaN": math.nan,
    "Inf": math.inf,
}
_BRACKETS = "brackets take a variable, as in e[i], or a column counted from 0, as in X[:, 0]"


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


@functools.lru_cache(maxsize=256)
def parse_formula(source: str) -> Formula:
    """The tree of ``left ~ right`` or ``~ right``."""
    parser = _Parser(source)
    left = None if parser.at("~") else parser.expression()
    parser.expect("~", 'a formula needs a tilde, as in "y ~ x"')
    right = parser.expression()
    parser.finish()
    return Formula(left, right)


@functools.lru_cache(maxsize=256)
def parse_expression(source: str) -> Node:
    """The tree of an expression without a tilde, such as ``Month > 5``."""
    parser = _Parser(source)
    node = parser.expression()
    parser.finish()
    return node


class _Parser:
    def __init__(self, source: str) -> None:
        self._source = source
        self._tokens = tokenize(source)[::-1]
        self._depth = 0

    @property
    def _next(self) -> Token:
        return self._tokens[-1]

    def at(self, sign: str, ahead: int = 0) -> bool:
        return len(self._tokens) > ahead and self._tokens[-1 - ahead][:2] == ("sign", sign)

    def _accept(self, sign: str) -> bool:
        return self.at(sign) and bool(self._tokens.pop())

    def expect(self, sign: str, complaint_at_end: str) -> None:
        if not self._accept(sign):
            raise self._error(complaint_at_end) if self._next.kind == "end" else self._unexpected()

    def finish(self) -> None:
        if self._next.kind != "end":
            raise self._unexpected()

    def _error(self, complaint: str, token: Token | None = None) -> PybootValueError:
        return syntax_error(self._source, (token or self._next).start, complaint)

    def _unexpected(self) -> PybootValueError:
        kind, value, _ = self._next
        if kind == "end":
            return self._error("it ends where a term should follow")
        if kind != "sign":
            return self._error(
                f"an operator is missing before {value[:40]!r}. "
                "A name with spaces, or one that starts with a digit, needs `backquotes`"
            )
        hints = {"=": ". To compare, write ==", "<-": ". To compare, write < -"}
        return self._error(f"{value!r} is out of place{hints.get(value, '')}")

    def _descend(self) -> None:
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise self._error(f"it is nested more than {MAX_NESTING} levels deep")

    def _precedence(self) -> int:
        return _PRECEDENCE.get(self._next.value, 0) if self._next.kind == "sign" else 0

    def expression(self, above: int = 0) -> Node:
        """Read on for as long as the operators bind tighter than `above`."""
        depth = self._depth
        self._descend()
        node = self._operand()
        while (level := self._precedence()) > above:
            rest: list[tuple[str, Node]] = []
            while self._precedence() == level:
                if level == _COMPARISON and rest:
                    raise self._error("comparisons do not chain. Write a < x & x < b")
                operator = self._tokens.pop().value
                # Powers group from the right: a^b^c is a^(b^c).
                rest.append((operator, self.expression(level - (level == _POWER))))
            node = Chain(node, tuple(rest))
        self._depth = depth
        return node

    def _operand(self) -> Node:
        token = self._next
        if token.kind == "sign" and token.value in _PREFIX_PRECEDENCE:
            self._tokens.pop()
            return Prefix(token.value, self.expression(_PREFIX_PRECEDENCE[token.value]))
        node = self._atom()
        while self._accept("["):
            self._descend()
            node = self._index(node)
        if self._accept("$"):
            column = self._next.value or "x"
            raise self._error(
                f"$ is not supported. Write {column} and pass data={node.text}, or pass "
                f'env={{"{column}": {node.text}["{column}"]}}',
                Token("sign", "$", self._source.rindex("$", 0, self._next.start)),
            )
        return node

    def _atom(self) -> Node:
        if self._accept("("):
            inner = self.expression()
            self.expect(")", "a parenthesis is never closed")
            return Group(inner)
        if self._next.kind in ("sign", "end"):
            raise self._unexpected()
        kind, value, _ = self._tokens.pop()
        if kind == "number":
            return Constant(float(value.removesuffix("L")))
        if kind == "text":
            return Constant(value)
        if kind == "name" and value in _CONSTANTS:
            return Constant(_CONSTANTS[value])
        if self.at("::"):
            return self._call_from(value)
        return Apply(value, self._arguments()) if self._accept("(") else Name(value)

    def _call_from(self, package: str) -> Apply:
        """Read ``::f(x)``. Another package's function may share only its name with ours."""
        if package not in ("base", "splines", "stats"):
            raise self._error("only base, splines and stats can stand before ::")
        if not self.at("(", ahead=2):
            raise self._error("a call must follow ::")
        _, function, _ = (self._tokens.pop().value for _ in range(3))
        if function == "offset":
            raise self._error("write offset() alone, since R takes stats::offset() for a regressor")
        return Apply(function, self._arguments(), package)

    def _arguments(self) -> tuple[tuple[str | None, Node], ...]:
        arguments: list[tuple[str | None, Node]] = []
        while not self._accept(")"):
            if arguments:
                self.expect(",", "a parenthesis is never closed")
            keyword = None
            if self._next.kind in ("name", "backquoted", "text") and self.at("=", ahead=1):
                keyword = self._next.value
                if any(keyword == earlier for earlier, _ in arguments):
                    raise self._error(f"the argument {keyword} is given twice")
                del self._tokens[-2:]
            arguments.append((keyword, self.expression()))
        return tuple(arguments)

    def _index(self, target: Node) -> Node:
        """Read what follows "[". R's forms are refused: they would be off by one, silently."""
        if self._accept(","):
            start, column = self._next, self.expression()
            port = f"{column.text} - 1"
            if isinstance(column, Constant) and isinstance(column.value, float):
                port = f"{column.value - 1:g}"
            complaint = f"columns count from 0, so R's {target.text}[, {column.text}] is"
            if isinstance(column, Constant) and port[0].isdigit():
                raise self._error(f"{complaint} {target.text}[:, {port}]", start)
            raise self._error(f"{complaint} {target.text}[:, k] with k = {port}", start)
        is_column = self.at(":") and self.at(",", ahead=1)
        if is_column:
            del self._tokens[-2:]
        start = self._next
        position = None if self.at(":") or self.at("[") else self.expression()
        is_number = isinstance(position, Constant) and isinstance(position.value, float)
        is_allowed = isinstance(position, Name) or (is_column and is_number)
        if position is None or not is_allowed or self.at(","):
            raise self._error(f"{_BRACKETS}. {_port(target, position)}", start)
        self.expect("]", "a bracket is never closed")
        return Index(target, position, is_column)


def _port(target: Node, position: Node | None) -> str:
    """How to write in Python what the brackets of a formula cannot hold."""
    x = target.text
    if isinstance(position, Prefix) and position.operator == "-":
        return (
            f"R's {x}[-1] drops the first element: compute {x}[1:] or np.delete({x}, 0) "
            "in Python and use its name"
        )
    if isinstance(position, Chain) and position.rest[0][0] == ":":
        first, last = position.first.text, position.rest[0][1].text
        start = str(int(first) - 1) if first.isdecimal() and first != "0" else f"{first} - 1"
        return (
            f"R's {x}[{position.text}] is {x}[{start}:{last}]: compute it in Python, or use subset="
        )
    if isinstance(position, Constant) and isinstance(position.value, str):
        return f"For a column, write {position.value} and pass data={x}"
    return f"Compute the selection in Python, where R's {x}[1] is {x}[0], and use its name"
