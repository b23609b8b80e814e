"""A fitted formula's variables on new data, with the levels and scales that the fit saw."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from pyboot.core.errors import (
    PybootError,
    PybootTypeError,
    PybootValueError,
    RDifferenceWarning,
    unwarned,
    warn,
)
from pyboot.formula.evaluate import ExpressionEvaluator, Functions, Memory
from pyboot.formula.factors import as_factor, respelled
from pyboot.formula.frame import ModelFrame, total_offset
from pyboot.formula.operators import recycled
from pyboot.formula.pairing import names_by_row, require_one_order
from pyboot.formula.parser import parse_expression
from pyboot.formula.scope import NewDataScope, Table
from pyboot.formula.syntax import Node
from pyboot.formula.variables import Factor, Matrix, Variable, as_numbers, is_same, missing_rows


def new_frame(frame: ModelFrame, newdata: Any, functions: Functions | None = None) -> ModelFrame:
    """The right side of a fit's frame on other data. Rows with missing values stay."""
    terms, source, table = frame.terms, frame.source, Table("newdata", newdata)
    offset, found, memory = source.arguments.get("offset"), source.found, source.memory
    if offset is not None and not isinstance(offset, str):
        raise PybootValueError(
            "The offset of this fit was a vector, so it is unknown for newdata. "
            'Fit with offset="column", or with offset(column) in the formula.'
        )
    used = {label for term in terms.terms for label in term} | set(terms.offsets)
    nodes = {label: node for label, node in terms.variables.items() if label in used}
    if offset is not None:
        nodes["offset="] = parse_expression(offset)
    scope = NewDataScope(table, found)
    evaluator = ExpressionEvaluator(scope, functions, memory)
    with np.errstate(all="ignore"):
        values = {label: evaluator.variable(node) for label, node in nodes.items()}
        for label, node in nodes.items():
            if _relearned_by_r(node, memory):
                _warn_if_r_differs(node, values[label], ExpressionEvaluator(scope, functions))
    require_one_order(scope, nodes.values(), {})
    outside = found.in_caller | found.in_env
    for label, node in nodes.items():
        if outside:
            names = [name for name in node.names() if name in outside]
            if names and scope.found.columns.isdisjoint(node.names()):
                raise scope.missing_column(names[0])
            if (old := frame.on_all_rows(label)) is not None:
                _refuse_fitted_vectors(node, scope, values[label], old)
        if label in frame.variables:
            values[label] = _like(label, values[label], frame.variables[label])
    values, n = _of_equal_length(values, table)
    offsets = {label: x for label, x in values.items() if label in (*terms.offsets, "offset=")}
    values.pop("offset=", None)
    source = replace(source, given=newdata, index=table.index, on_all_rows=None)
    offset = total_offset(offsets)
    return ModelFrame(terms, values, None, offset, np.arange(n), n, None, source, is_new_data=True)


def _refuse_fitted_vectors(node: Node, scope: NewDataScope, new: Variable, old: Variable) -> None:
    """Refuse a vector from outside the data: it belongs to the fitted rows, not to new ones."""
    for name in names_by_row(node):
        shape = np.shape(scope.found.in_env.get(name, 0))
        if shape[:1] == (len(old),) and len(new) == len(old) > 1 and not is_same(new, old):
            raise scope.missing_column(name)


def _of_equal_length(values: dict[str, Variable], table: Table) -> tuple[dict[str, Variable], int]:
    if not values:
        return values, table.count_rows()
    values = dict(recycled(*values.items()))
    label, first = next(iter(values.items()))
    if table.length not in (None, len(first)):
        raise PybootValueError(f"newdata has {table.length} rows, but {label} has {len(first)}.")
    return values, len(first)


def _like(label: str, new: Variable, old: Variable) -> Variable:
    """Check that a variable is of the kind that was fitted, and give it the fitted levels."""
    if isinstance(old, Factor):
        if not isinstance(new, Factor) and missing_rows(new).all():
            return replace(old, codes=np.full(len(new), -1))
        factor = respelled(as_factor(new), old.levels)
        if unknown := [level for level in factor.levels if level not in old.levels]:
            raise PybootValueError(
                f"{label} has new levels {unknown[:10]}; the fit knows {list(old.levels[:20])}."
            )
        return replace(old, codes=factor.with_levels(old.levels).codes)
    values = as_numbers(f"{label} in newdata", new)
    values = values[:, None] if values.ndim == 1 else values
    width = old.values.shape[1] if isinstance(old, Matrix) else 1
    if values.shape[1] != width:
        raise PybootTypeError(
            f"{label} must have {width} column(s) in newdata, got {values.shape[1]}."
        )
    return Matrix(values, old.names) if isinstance(old, Matrix) else values[:, 0]


def _relearned_by_r(node: Node, memory: Memory, is_outermost: bool = True) -> bool:
    """Whether R would compute part of this expression afresh from new data.

    It keeps what poly, scale, bs and ns learned, but only where they are the outermost call.
    """
    outermost = getattr(node, "function", "") if is_outermost else ""
    if node.text in memory.learned and outermost not in ("poly", "scale", "bs", "ns"):
        return True
    # The knots replace a spline's other arguments.
    children = node.children[:1] if outermost in ("bs", "ns") else node.children
    return any(_relearned_by_r(child, memory, False) for child in children)


def _warn_if_r_differs(node: Node, ours: Variable, afresh: ExpressionEvaluator) -> None:
    with unwarned():
        try:
            theirs = afresh.variable(node)
        except PybootError:  # R gives no figure at all
            return
    if not is_same(ours, theirs, rtol=1e-12):
        warn(
            f"{node.text} uses the centre, scale or limits of the fitted data. R would compute "
            "them again from newdata, which changes what the coefficient means.",
            RDifferenceWarning,
        )
