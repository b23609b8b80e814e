"""The model matrix: a block of columns for each term."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from pyboot.core.checks import require_memory
from pyboot.core.errors import PybootValueError
from pyboot.core.types import FloatArray
from pyboot.formula.contrasts import coded, contrast_count, indicators
from pyboot.formula.frame import ModelFrame
from pyboot.formula.syntax import Apply
from pyboot.formula.text_columns import refuse_numbers_as_text
from pyboot.formula.variables import Factor, Matrix, all_usable, is_usable, not_numbers
from pyboot.stored import keep_former_names

MAX_COLUMNS = 20_000


@dataclass(eq=False)
class DesignMatrix:
    """A model matrix. `assign` gives each column's term, from 1; the intercept's is 0."""

    values: FloatArray
    names: tuple[str, ...]
    assign: tuple[int, ...]


def design_matrix(frame: ModelFrame) -> DesignMatrix:
    """Code a frame's terms as R's ``model.matrix`` does."""
    design = _of_plain_columns(frame) or _of_any_terms(frame)
    if not frame.is_new_data and not all_usable(design.values):
        column = int(is_usable(design.values).all(axis=0).argmin())
        raise frame.infinite_value(design.names[column], design.values[:, column])
    design.values.setflags(write=False)
    return design


def _of_plain_columns(frame: ModelFrame) -> DesignMatrix | None:
    """The commonest model in a bootstrap, a sum of numeric vectors, has nothing to code."""
    terms = frame.terms
    columns: list[Any] = [
        frame.variables[term[0]] if len(term) == 1 else None for term in terms.terms
    ]
    if set(map(type, columns)) != {np.ndarray}:
        return None
    values = np.empty((frame.n, terms.intercept + len(columns)), order="F")
    values[:, 0] = 1
    for position, column in enumerate(columns, terms.intercept):
        values[:, position] = column
    names = ("(Intercept)",) * terms.intercept + terms.labels
    return DesignMatrix(values, names, tuple(range(1 - terms.intercept, len(columns) + 1)))


def _of_any_terms(frame: ModelFrame) -> DesignMatrix:
    plan = _codings(frame)
    values = np.empty((frame.n, _count_columns(frame, plan)), order="F")
    names, assign = [], []
    if frame.terms.intercept:
        values[:, 0] = 1
        names, assign = ["(Intercept)"], [0]
    for number, term in enumerate(plan, 1):
        block, block_names = _block(frame, term)
        values[:, len(names) : len(names) + len(block_names)] = block
        names += block_names
        assign += [number] * len(block_names)
    return DesignMatrix(values, tuple(names), tuple(assign))


def _codings(frame: ModelFrame) -> list[dict[str, bool]]:
    """For each variable of each term, whether it is a factor coded by contrasts."""
    terms, plan = frame.terms, []
    has_constant = terms.intercept
    for position, term in enumerate(terms.terms):
        by_contrasts = dict.fromkeys(term, False)
        for label in term:
            if isinstance(frame.variables[label], Factor):
                # Without an intercept, the first factor keeps all its levels to make up for it.
                by_contrasts[label] = has_constant and terms.has_margin(position, label)
                has_constant = True
        plan.append(by_contrasts)
    return plan


def _count_columns(frame: ModelFrame, plan: list[dict[str, bool]]) -> int:
    count = int(frame.terms.intercept)
    for term in plan:
        width = 1
        for label, by_contrasts in term.items():
            width *= _width(frame, label, by_contrasts)
        count += width
        if count > MAX_COLUMNS:
            raise PybootValueError(
                f"The model matrix may have at most {MAX_COLUMNS:,} columns, and {':'.join(term)} "
                f"takes it to {count:,}. Is a column of numbers stored as text?"
            )
    require_memory("The model matrix", 24.0 * frame.n * count)
    return count


def _width(frame: ModelFrame, label: str, by_contrasts: bool) -> int:
    variable = frame.variables[label]
    if not isinstance(variable, Factor):
        return variable.values.shape[1] if isinstance(variable, Matrix) else 1
    if variable.kind == "date":
        raise not_numbers(label, variable)
    if variable.kind == "text":
        _check_text(frame, label)
    if len(variable.levels) < 2:
        raise PybootValueError(
            f"The factor {label} must have at least 2 levels in the rows used, got "
            f"{list(variable.levels)}. In a bootstrap, strata= keeps every level in each resample."
        )
    if by_contrasts:
        return contrast_count(variable, frame.source.contrasts.get(label))
    return len(variable.levels)


def _check_text(frame: ModelFrame, label: str) -> None:
    """Refuse numbers held as text, unless the formula made that text or it was given contrasts."""
    node = frame.terms.variables[label]
    if (isinstance(node, Apply) and node.function != "I") or label in frame.source.contrasts:
        return
    # The cell that made the column text may lie in a row that was dropped.
    column = frame.on_all_rows(label)
    if isinstance(column, Factor):
        refuse_numbers_as_text(label, column.levels, frame.n_data)


def _block(frame: ModelFrame, term: dict[str, bool]) -> tuple[FloatArray, list[str]]:
    """All products of one column from each variable, the first variable varying fastest."""
    (block, names), *others = [_columns(frame, *coding) for coding in term.items()]
    for columns, more in others:
        with np.errstate(all="ignore"):
            products = columns[:, :, None] * block[:, None, :]
        names = [f"{first}:{second}" for second in more for first in names]
        block = products.reshape(frame.n, len(names))
    return block, names


def _columns(frame: ModelFrame, label: str, by_contrasts: bool) -> tuple[FloatArray, list[str]]:
    variable = frame.variables[label]
    if isinstance(variable, np.ndarray):
        return variable.astype(np.float64, copy=False)[:, None], [label]
    if isinstance(variable, Matrix):
        columns, width = variable.values, variable.values.shape[1]
        endings = [""] if width == 1 else list(variable.names or map(str, range(1, width + 1)))
    elif by_contrasts:
        columns, endings = coded(label, variable, frame.source.contrasts.get(label))
    else:
        columns, endings = indicators(variable, range(len(variable.levels))), list(variable.levels)
    return columns, [label + ending for ending in endings]


keep_former_names(__name__)
