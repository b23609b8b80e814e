"""New data for a function that may look at its whole column, as a spline looks for its knots.

Called on the new rows alone, such a function would give another basis than the one that the
coefficients belong to. So it gets the fitted rows as well. If its values there are the fit's, the
basis is the same, and its values on the new rows can be trusted.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pyboot.core.errors import PybootValueError
from pyboot.formula.factors import as_factor
from pyboot.formula.operators import recycled
from pyboot.formula.variables import (
    Factor,
    Matrix,
    Variable,
    as_numbers,
    as_variable,
    is_same,
    take_rows,
)

_ROUNDING = 1e-10  # a matrix product may round otherwise when it has more rows


def count_rows(value: Any) -> int:
    """The length of a variable, and 1 for a single value."""
    return len(value) if isinstance(value, np.ndarray | Factor | Matrix) else 1


def on_fitted_basis(
    label: str,
    call: Callable[[list[Any]], Any],
    arguments: list[Any],
    fitted_columns: dict[int, Variable],
    fitted: Variable,
) -> Variable:
    """The value of `call` on the new `arguments`, given the `fitted` value.

    `fitted_columns` holds, by position, what the arguments that come from new data were in the fit.
    """
    n = len(fitted)
    operands = recycled(*((label, as_variable(label, arguments[k])) for k in fitted_columns))
    new = {k: column for k, (_, column) in zip(fitted_columns, operands, strict=True)}
    m = len(operands[0][1])
    if any(len(column) != n for column in fitted_columns.values()):
        raise _depends_on_other_rows(label)

    if m >= n and all(is_same(take_rows(new[k], np.arange(n)), fitted_columns[k]) for k in new):
        columns, start, total = new, 0, m  # the new data begins with the fitted rows
    else:  # with new rows on both sides, any use of earlier or later rows changes the result
        columns = {k: _stacked(label, [new[k], fitted_columns[k], new[k]]) for k in new}
        start, total = m, m + n + m
    result = as_variable(label, call([columns.get(k, x) for k, x in enumerate(arguments)]))
    if len(result) != total or not is_same(
        take_rows(result, start + np.arange(n)), fitted, _ROUNDING
    ):
        raise _depends_on_other_rows(label)
    return take_rows(result, np.arange(m))


def _stacked(label: str, parts: Sequence[Variable]) -> Variable:
    """Variables one below another, of the kind of the fitted one in the middle."""
    old = parts[1]
    if isinstance(old, Factor) and (old.kind != "logical" or isinstance(parts[0], Factor)):
        factors = list(map(as_factor, parts))
        levels = tuple(dict.fromkeys(old.levels + factors[0].levels))
        codes = np.concatenate([factor.with_levels(levels).codes for factor in factors])
        return Factor(codes, levels, old.kind)
    blocks = [x if isinstance(x, np.ndarray) else as_numbers(label, x) for x in parts]
    if len({block.shape[1:] for block in blocks}) > 1:
        raise PybootValueError(f"The arguments of {label} must have as many columns as in the fit.")
    values = np.concatenate(blocks)
    return Matrix(values, old.names) if isinstance(old, Matrix) else values


def _depends_on_other_rows(label: str) -> PybootValueError:
    return PybootValueError(
        f"{label} gives a row a value that depends on the other rows, so on newdata it would not "
        "mean what it meant in the fit. Fix its knots, centre or scale, as by passing them as "
        "arguments, or compute it as a column of both data and newdata."
    )
