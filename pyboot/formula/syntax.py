"""The tree of a parsed formula. Each node knows the text that R would show for it."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from pyboot.core.printing import format_number

_PLAIN_NAME = re.compile(r"([^\W\d_]|\.(?!\d))[^\s`!-\-/:-@\[-^{-~]*")
_RESERVED = frozenset(
    "if else repeat while function for next break in TRUE FALSE NULL Inf NaN NA".split()  # noqa: SIM905
)
WRITTEN_WITHOUT_SPACES = frozenset(["/", "^", ":", "%%", "%/%"])


def quote_name(name: str) -> str:
    """A name as a formula must spell it: in backquotes unless it is a plain word."""
    if _PLAIN_NAME.fullmatch(name) and name not in _RESERVED:
        return name
    return _quoted(name, "`")


def _quoted(text: str, quote: str) -> str:
    escaped = text.replace("\\", "\\\\").replace(quote, "\\" + quote)
    return quote + escaped.replace("\n", "\\n").replace("\t", "\\t") + quote


class Node:
    """An expression. Two with the same `text` are the same variable."""

    @cached_property
    def text(self) -> str:
        """The expression as R deparses it."""
        return self._deparse()

    @property
    def children(self) -> tuple[Node, ...]:
        """The expressions directly inside this one."""
        return ()

    def names(self) -> Iterator[str]:
        """Every name used as a value, as R's ``all.vars``."""
        for child in self.children:
            yield from child.names()

    def _deparse(self) -> str:
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Name(Node):
    """A column or variable; or ".", which stands for all other columns."""

    name: str

    def names(self) -> Iterator[str]:
        yield self.name

    def _deparse(self) -> str:
        return quote_name(self.name)


@dataclass(frozen=True, eq=False)
class Constant(Node):
    """A number, text, TRUE, FALSE, NA (as NaN) or NULL (as None)."""

    value: float | str | bool | None

    def _deparse(self) -> str:
        if self.value is None:
            return "NULL"
        if isinstance(self.value, bool):
            return str(self.value).upper()
        if isinstance(self.value, str):
            return _quoted(self.value, '"')
        return format_number(self.value, 15)


@dataclass(frozen=True, eq=False)
class Prefix(Node):
    """A sign or a negation: ``-x``, ``!x``."""

    operator: str
    operand: Node

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.operand,)

    def _deparse(self) -> str:
        return self.operator + self.operand.text


@dataclass(frozen=True, eq=False)
class Chain(Node):
    """Operators of equal precedence, applied from the left: ``a + b - c``.

    Being flat, a sum of a thousand terms needs no deep recursion.
    """

    first: Node
    rest: tuple[tuple[str, Node], ...]

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.first, *(operand for _, operand in self.rest))

    def _deparse(self) -> str:
        return self.first.text + "".join(
            (operator if operator in WRITTEN_WITHOUT_SPACES else f" {operator} ") + operand.text
            for operator, operand in self.rest
        )


@dataclass(frozen=True, eq=False)
class Group(Node):
    """An expression in parentheses."""

    inner: Node

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.inner,)

    def _deparse(self) -> str:
        return f"({self.inner.text})"


@dataclass(frozen=True, eq=False)
class Apply(Node):
    """A function with its arguments, each with its keyword or None."""

    function: str
    arguments: tuple[tuple[str | None, Node], ...]
    package: str = ""  # as in splines::ns(x); it shows only in labels

    @property
    def head(self) -> str:
        """The text before the parenthesis."""
        return (f"{self.package}::" if self.package else "") + quote_name(self.function)

    @property
    def children(self) -> tuple[Node, ...]:
        return tuple(argument for _, argument in self.arguments)

    def _deparse(self) -> str:
        arguments = (
            argument.text if keyword is None else f"{quote_name(keyword)} = {argument.text}"
            for keyword, argument in self.arguments
        )
        return f"{self.head}({', '.join(arguments)})"


@dataclass(frozen=True, eq=False)
class Index(Node):
    """Rows picked by a variable, ``e[i]``, or one column, ``X[:, k]``."""

    target: Node
    position: Node
    is_column: bool

    @property
    def children(self) -> tuple[Node, ...]:
        return (self.target, self.position)

    def _deparse(self) -> str:
        return f"{self.target.text}[{':, ' if self.is_column else ''}{self.position.text}]"


@dataclass(frozen=True, eq=False)
class Formula:
    """The two sides of the tilde."""

    left: Node | None
    right: Node

    @property
    def text(self) -> str:
        """The formula as R deparses it."""
        return f"{self.left.text} ~ {self.right.text}" if self.left else f"~{self.right.text}"
