"""A long formula broken into lines where R breaks it, for the headings of print-outs."""

from __future__ import annotations

from pyboot.formula.parser import MAX_LENGTH, parse_formula
from pyboot.formula.syntax import (
    WRITTEN_WITHOUT_SPACES,
    Apply,
    Chain,
    Group,
    Node,
    Prefix,
    quote_name,
)

_CUTOFF = 60
_FULL_INDENTS = 4


def wrapped_formula(source: str) -> str:
    """The formula, broken at the first operator or comma past byte 60 of each line."""
    if len(source) > MAX_LENGTH:  # a dot that was written out
        return source
    formula, page = parse_formula(source), _Page()
    if formula.left is None:
        page.write("~")
        page.add(formula.right, 0)
    else:
        page.add(Chain(formula.left, (("~", formula.right),)), 0)
    return "\n".join(line.rstrip() for line in page.lines)


class _Page:
    """Lines of text. What follows a break is one level deeper, to the end of its expression."""

    def __init__(self) -> None:
        self.lines = [""]

    def write(self, text: str) -> None:
        self.lines[-1] += text

    def add(self, node: Node, depth: int) -> None:
        if isinstance(node, Chain):
            self.add(node.first, depth)
            for operator, operand in node.rest:
                may_break = operator not in WRITTEN_WITHOUT_SPACES
                self.write(f" {operator} " if may_break else operator)
                self.add(operand, depth + (may_break and self._break_if_full(depth + 1)))
        elif isinstance(node, Apply):
            self.write(f"{node.head}(")
            self._add_arguments(node, depth)
            self.write(")")
        elif isinstance(node, Group):
            self.write("(")
            self.add(node.inner, depth)
            self.write(")")
        elif isinstance(node, Prefix):
            self.write(node.operator)
            self.add(node.operand, depth)
        else:
            self.write(node.text)

    def _add_arguments(self, call: Apply, depth: int) -> None:
        has_broken = False
        for position, (keyword, argument) in enumerate(call.arguments):
            if position:
                self.write(", ")
                has_broken |= self._break_if_full(depth + 1)
            self.write("" if keyword is None else f"{quote_name(keyword)} = ")
            self.add(argument, depth + has_broken)

    def _break_if_full(self, depth: int) -> bool:
        is_full = len(self.lines[-1].encode()) > _CUTOFF
        if is_full:
            self.lines.append("  " * (depth + min(depth, _FULL_INDENTS)))
        return is_full
