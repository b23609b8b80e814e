"""From a formula's operators to its terms (Wilkinson and Rogers, 1973), in R's order.

While expanding, a term is a set of variables held as the bits of an integer.
"""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from pyboot.core.coerce import is_frame
from pyboot.core.errors import PybootValueError, bad_type
from pyboot.formula.parser import parse_formula
from pyboot.formula.syntax import Apply, Chain, Constant, Formula, Group, Name, Node, Prefix

MAX_TERMS = 5_000
MAX_EXPANSION_STEPS = 1_000_000

_TERM_OPERATORS = frozenset(["+", "-", "*", "/", ":", "^", "%in%"])


@dataclass(frozen=True, eq=False)
class Terms:
    """A formula expanded: R's ``terms``. Variables are known by their labels."""

    formula: str
    response: str | None
    variables: dict[str, Node]
    terms: tuple[tuple[str, ...], ...]
    offsets: tuple[str, ...]
    intercept: bool
    dropped_response: bool
    dot: tuple[str, ...]  # the columns that a dot stands for

    @cached_property
    def labels(self) -> tuple[str, ...]:
        """R's term labels, such as ``a:b``."""
        return tuple(":".join(term) for term in self.terms)

    def has_margin(self, position: int, variable: str) -> bool:
        """Whether what is left of a term without `variable` lies within an earlier term.

        If so, a factor is coded by contrasts there, and otherwise by a column for each level
        (Chambers and Hastie, Statistical Models in S, section 2.4.1).
        """
        sets = self._sets
        margin = frozenset(self.terms[position]) - {variable}
        return not margin or margin in sets or any(margin <= term for term in list(sets)[:position])

    @cached_property
    def _sets(self) -> dict[frozenset[str], None]:
        return dict.fromkeys(map(frozenset, self.terms))


def as_formula(formula: object) -> str:
    """Check that a formula is text."""
    if not isinstance(formula, str):
        fix = 'It comes before the data; in a chain, write .pipe((pb.lm, "data"), "y ~ x").'
        raise bad_type(
            "formula", 'be text such as "y ~ x"', formula, fix if is_frame(formula) else ""
        )
    return formula


@functools.lru_cache(maxsize=256)
def has_dot(source: str) -> bool:
    """Whether the terms of a formula depend on the columns of the data."""
    return "." in parse_formula(source).right.names()


@functools.lru_cache(maxsize=256)
def parse_terms(source: str, columns: tuple[str, ...] | None = None) -> Terms:
    """The terms of a formula. A dot stands for the `columns` that its left side does not use."""
    return expand(parse_formula(source), columns)


def expand(formula: Formula, columns: Sequence[str] | None = None) -> Terms:
    """The terms of a parsed formula: lower orders first, and otherwise as they were written."""
    if columns is not None and formula.left is not None:
        used = set(formula.left.names())
        columns = [name for name in columns if name not in used]
    expansion = _Expansion(columns)
    response_bit = 0 if formula.left is None else expansion.variable(formula.left)
    written = expansion.terms_of(formula.right)
    labels = list(expansion.nodes)
    offsets = [label for label, node in expansion.nodes.items() if _is_offset(node)]
    offset_bits = sum(expansion.bits[label] for label in offsets)
    kept = [term for term in written if term != response_bit and not term & offset_bits]
    return Terms(
        formula=formula.text,
        response=None if formula.left is None else formula.left.text,
        variables=expansion.nodes,
        terms=tuple(_members(term, labels) for term in sorted(kept, key=int.bit_count)),
        offsets=tuple(offsets),
        intercept=expansion.intercept,
        dropped_response=response_bit in written,
        dot=tuple(columns or ()),
    )


def _is_offset(node: Node) -> bool:
    return isinstance(node, Apply) and node.function == "offset"


def _members(term: int, labels: list[str]) -> tuple[str, ...]:
    members = []
    while term:
        lowest = term & -term
        members.append(labels[lowest.bit_length() - 1])
        term ^= lowest
    return tuple(members)


class _Expansion:
    def __init__(self, columns: Sequence[str] | None) -> None:
        self.nodes: dict[str, Node] = {}
        self.bits: dict[str, int] = {}
        self.intercept = True
        self._columns = columns
        self._adding = True
        self._steps = 0

    def variable(self, node: Node) -> int:
        self.nodes.setdefault(node.text, node)
        return self.bits.setdefault(node.text, 1 << len(self.bits))

    def terms_of(self, node: Node) -> list[int]:
        match node:
            case Group(inner) | Prefix("+", inner):
                return self.terms_of(inner)
            case Prefix("-", operand):
                self._negated(operand)
                return []
            case Constant():
                return self._set_intercept(node)
            case Name("."):
                return self._all_other_columns()
            case Chain(first, rest) if rest[0][0] in ("+", "-"):
                return self._sum(first, rest)
            case Chain(first, rest) if all(operator in _TERM_OPERATORS for operator, _ in rest):
                terms = self.terms_of(first)
                for operator, operand in rest:
                    terms = self._combine(terms, operator, operand)
                return terms
        return [self.variable(node)]

    def _set_intercept(self, node: Constant) -> list[int]:
        if node.value not in (0, 1, None):
            raise PybootValueError(
                f"{node.text} cannot be a term of a formula; only 0 and 1 can. Put arithmetic "
                "inside I(), as in I(2 * x), and an unusual name in `backquotes`."
            )
        if node.value is not None:
            self.intercept = bool(node.value) == self._adding
        return []

    def _all_other_columns(self) -> list[int]:
        if self._columns is None:
            raise PybootValueError('"." in a formula stands for the other columns: pass data=.')
        self._spend(len(self._columns), len(self._columns))
        return self._distinct(self.variable(Name(column)) for column in self._columns)

    def _sum(self, first: Node, rest: tuple[tuple[str, Node], ...]) -> list[int]:
        terms = dict.fromkeys(self.terms_of(first))
        for operator, operand in rest:
            if operator == "+":
                terms.update(dict.fromkeys(self.terms_of(operand)))
                self._spend(1, len(terms))
            else:
                for term in self._negated(operand):
                    terms.pop(term, None)
        return list(terms)

    def _negated(self, node: Node) -> list[int]:
        self._adding = not self._adding
        terms = self.terms_of(node)
        self._adding = not self._adding
        return terms

    def _combine(self, left: list[int], operator: str, operand: Node) -> list[int]:
        if operator == "^":
            return self._power(left, operand)
        right = self.terms_of(operand)
        if not left:  # as in R, 1 * x and 1 / x have no terms
            return []
        if operator == ":":
            return self._interactions(left, right)
        if operator == "*":
            return self._distinct([*left, *right, *self._interactions(left, right)])
        if operator == "/":
            return self._distinct([*left, *self._interactions([_union(left)], right)])
        return self._interactions(left, [_union(right)])

    def _power(self, base: list[int], exponent: Node) -> list[int]:
        power = exponent.value if isinstance(exponent, Constant) else None
        if not isinstance(power, float) or not power.is_integer() or power < 1:
            raise PybootValueError(
                f"In a formula, ^ crosses terms and takes a whole number, got {exponent.text}. "
                f"For a power write I(x^{exponent.text})."
            )
        terms = base
        for _ in range(int(power) - 1):
            terms, previous = self._interactions(base, terms), terms
            if terms == previous:
                break
        return terms

    def _interactions(self, left: list[int], right: list[int]) -> list[int]:
        terms: dict[int, None] = {}
        for one in left:
            terms.update(dict.fromkeys([one | other for other in right]))
            self._spend(len(right), len(terms))
        return list(terms)

    def _distinct(self, terms: Iterable[int]) -> list[int]:
        distinct = list(dict.fromkeys(terms))
        self._spend(len(distinct), len(distinct))
        return distinct

    def _spend(self, steps: int, terms: int) -> None:
        self._steps += steps
        if terms > MAX_TERMS or self._steps > MAX_EXPANSION_STEPS:
            raise PybootValueError(
                f"The formula expands too far: the limit is {MAX_TERMS:,} terms, reached within "
                f"{MAX_EXPANSION_STEPS:,} steps. Lower the power, or use a matrix as one term."
            )


def _union(terms: list[int]) -> int:
    return functools.reduce(int.__or__, terms, 0)
