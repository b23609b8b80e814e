"""A formula changed by another, in which a dot stands for what was there: R's ``update``."""

from __future__ import annotations

from collections.abc import Iterable

from pyboot.formula.parser import parse_formula
from pyboot.formula.syntax import Apply, Chain, Formula, Group, Index, Name, Node, Prefix
from pyboot.formula.terms import Terms, expand, has_dot


def updated_formula(old: Terms, change: str) -> str:
    """Apply a change such as ``. ~ . - x``, and write the result term by term."""
    before, template = _without_dot(old), parse_formula(change)
    left = template.left or before.left
    if template.left is not None and before.left is not None:
        left = _replace_dot(template.left, before.left, is_whole=True)
    return _written_out(expand(Formula(left, _replace_dot(template.right, before.right))))


def explicit_formula(terms: Terms) -> str:
    """The formula as it was written, but with the columns that a dot stood for."""
    return _without_dot(terms).text


def _without_dot(terms: Terms) -> Formula:
    formula = parse_formula(terms.formula)
    if not has_dot(terms.formula):
        return formula
    if not terms.dot:
        return parse_formula(_written_out(terms))
    first, *others = map(Name, terms.dot)
    columns = Chain(first, tuple(("+", name) for name in others)) if others else first
    return Formula(formula.left, _replace_dot(formula.right, columns, is_whole=True))


def _written_out(terms: Terms) -> str:
    """A formula that lists each term."""

    def product(labels: Iterable[str]) -> str:
        return ":".join(_as_operand(terms.variables[label]).text for label in labels)

    right = " + ".join([*map(product, terms.terms), *terms.offsets]) or "1"
    left = "" if terms.response is None else f"{terms.response} "
    return f"{left}~ {right}{'' if terms.intercept else ' - 1'}"


def _as_operand(node: Node) -> Node:
    return Group(node) if isinstance(node, Chain | Prefix) else node


def _replace_dot(node: Node, old: Node, is_whole: bool = False) -> Node:
    match node:
        case Name("."):
            return old if is_whole else _as_operand(old)
        case Prefix(operator, operand):
            return Prefix(operator, _replace_dot(operand, old))
        case Chain(first, rest):
            is_sum = isinstance(old, Chain) and all(operator == "+" for operator, _ in old.rest)
            replaced = tuple(
                (sign, _replace_dot(x, old, is_sum and sign == "+")) for sign, x in rest
            )
            return Chain(_replace_dot(first, old, is_sum and rest[0][0] == "+"), replaced)
        case Group(inner):
            return Group(_replace_dot(inner, old, is_whole=True))
        case Apply(function, arguments, package):
            updated = tuple((k, _replace_dot(a, old, True)) for k, a in arguments)
            return Apply(function, updated, package)
        case Index(target, position, is_column):
            return Index(_replace_dot(target, old), position, is_column)
    return node
