"""Checks that the vectors of a formula belong to the same rows, in the same order."""

from __future__ import annotations

import contextlib
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyboot.core.alignment import require_same_order
from pyboot.core.coerce import is_pandas
from pyboot.core.errors import PybootError, unwarned
from pyboot.formula.evaluate import ExpressionEvaluator
from pyboot.formula.functions import SUMMARIES
from pyboot.formula.parser import parse_expression
from pyboot.formula.scope import Scope, Table
from pyboot.formula.syntax import Apply, Chain, Index, Name, Node
from pyboot.formula.variables import Factor, Matrix, Variable, as_numbers


def names_by_row(node: Node) -> Iterator[str]:
    """The names whose k-th value goes into the k-th row of an expression.

    That leaves out ``e`` in ``e[i]``, in ``x %in% e`` and in ``mean(e)``.
    """
    children = node.children
    if isinstance(node, Name):
        yield node.name
    elif isinstance(node, Index) and not node.is_column:
        children = (node.position,)
    elif isinstance(node, Chain):
        children = (node.first, *(x for operator, x in node.rest if operator != "%in%"))
    elif isinstance(node, Apply) and node.function in SUMMARIES:
        children = ()
    for child in children:
        yield from names_by_row(child)


def require_one_order(scope: Scope, nodes: Iterable[Node], arguments: Mapping[str, Any]) -> None:
    """Refuse a Series, among `arguments` or named in `nodes`, that is in another order.

    The order is that of the DataFrame or, without one, that of the first Series.
    """
    found, table = scope.found, scope.table
    named = found.in_caller | found.in_env
    if table.index is None:
        named |= {name: table.get(name) for name in found.columns}
    for value in (*named.values(), *arguments.values()):
        if hasattr(value, "iloc"):  # quicker than is_pandas, for a fit in a loop
            break
    else:
        return
    by_row: dict[str, Any] = {
        name: named.get(name) for node in nodes for name in names_by_row(node)
    }
    index, owner = table.index, table.argument
    for name, value in (*by_row.items(), *arguments.items()):
        require_same_order(name, value, index, owner)
        # Repeated labels may be resampled residuals, which say nothing about the rows' order.
        if index is None and is_pandas(value) and value.index.is_unique:
            index, owner = value.index, name


def were_reordered(fitted: Mapping[str, Variable], table: Table) -> bool:
    """Whether the table still gives the values of the `fitted` variables, but in other rows."""
    evaluator, moved = ExpressionEvaluator(Scope(table, None)), []
    for label, old in fitted.items():
        node = parse_expression(label)
        if isinstance(old, Matrix) or not set(node.names()) <= set(table.names()):
            continue
        # A variable that can no longer be computed from the table alone tells nothing.
        with contextlib.suppress(PybootError), unwarned(), np.errstate(all="ignore"):
            before, now = _sortable(old), _sortable(evaluator.variable(node))
            if np.array_equal(np.sort(before), np.sort(now), equal_nan=True):
                moved.append(not np.array_equal(before, now, equal_nan=True))
    # One column of several may have been shuffled on purpose, as for a permutation test.
    return sum(moved) >= (2 if len(moved) > 1 else 1)


def _sortable(variable: Variable) -> NDArray[Any]:
    return variable.codes if isinstance(variable, Factor) else as_numbers("", variable)
