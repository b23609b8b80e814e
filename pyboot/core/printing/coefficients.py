"""Tables of estimates and tests, with p-values, stars and their legend."""

from __future__ import annotations

import math
import sys
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from pyboot.core.printing.layout import format_text_matrix
from pyboot.core.printing.numbers import format_number, format_numbers, model_digits
from pyboot.core.printing.rounding import round_decimals, zapsmall
from pyboot.core.types import FloatArray

_STARS = ((0.001, "***"), (0.01, "**"), (0.05, "*"), (0.1, "."))
_TEST_COLUMNS = ("F", "F value", "Cp", "Chisq")
_EPSILON = sys.float_info.epsilon
_LEGEND = "---\nSignif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1"


def format_pvalues(p: Any, digits: int | None = None) -> list[str]:
    """P-values, those below the machine epsilon as a bound. R: ``format.pval``."""
    digits = model_digits(2) if digits is None else digits
    values = np.asarray(p, dtype=np.float64).ravel()
    cells = np.full(len(values), "NA", dtype=object)
    shown = values >= _EPSILON
    # Small values get their own notation, so that they do not force it on the others.
    small = values < (1e-4 if digits > 1 else 1e-3)
    for group in (shown & small, shown & ~small):
        cells[group] = format_numbers(values[group], digits)
    cells[values < _EPSILON] = _bound(digits, max(map(len, cells[shown]), default=None))
    return list(cells)


def _bound(digits: int, room: int | None) -> str:
    """Write "< epsilon" with fewer digits, and fewer still beside p-values only `room` wide."""
    digits = max(1, digits - 2)
    if room is not None and digits + 6 > room:
        digits = max(1, room - 7)
    is_tight = digits == 1 and (room is None or room <= 6)
    return ("<" if is_tight else "< ") + format_number(_EPSILON, digits)


def format_coefficients(
    values: Any,
    row_names: Iterable[object],
    col_names: Iterable[object],
    digits: int | None = None,
    *,
    estimates: Sequence[int] | None = None,
    statistics: Sequence[int] | None = None,
    na: str = "NA",
) -> str:
    """A table of estimates, standard errors, statistics and p-values. R: ``printCoefmat``.

    `digits` defaults to two fewer than ``options(digits=)``. The last column holds p-values if it
    is named like ``Pr(>|t|)``. By default the one before it holds the `statistics`, and all earlier
    ones the `estimates` and standard errors, which share their decimals. A missing figure prints as
    `na`, or as NaN if its row has an estimate.
    """
    digits = model_digits(2) if digits is None else digits
    test_digits = max(1, min(5, digits - 1))
    headers = [str(name) for name in col_names]
    table = np.array(values, dtype=np.float64).reshape(-1, len(headers))
    n_figures = len(headers) - _is_pvalue(headers[-1])
    estimates = list(range(n_figures - 1) if estimates is None else estimates)
    statistics = list([n_figures - 1] if statistics is None else statistics)

    cells = np.empty(table.shape, dtype=object)
    for column in range(n_figures):
        cells[:, column] = format_numbers(table[:, column], digits)
    cells[:, estimates] = _format_block(_round_estimates(table[:, estimates], digits), digits)
    cells[:, statistics] = _format_block(round_decimals(table[:, statistics], test_digits), digits)

    p_values = table[:, n_figures:].ravel()
    cells[:, n_figures:] = np.reshape(
        format_pvalues(p_values, test_digits), (len(table), len(headers) - n_figures)
    )
    cells[np.isnan(table)] = na
    if estimates:
        cells[np.isnan(table) & ~np.isnan(table[:, estimates[:1]])] = "NaN"
    if not (p_values < 0.1).any():
        return format_text_matrix(cells, row_names, headers, right=True)
    marked = np.column_stack([cells, _stars(p_values)])
    return format_text_matrix(marked, row_names, [*headers, ""], right=True) + "\n" + _LEGEND


def format_anova(
    values: Any, row_names: Iterable[object], col_names: Iterable[object], digits: int | None = None
) -> str:
    """The body of an analysis of variance or deviance, with blanks for NaN. R: ``print.anova``."""
    digits = model_digits(2) if digits is None else digits
    headers = [str(name) for name in col_names]
    table = np.array(values, dtype=np.float64).reshape(-1, len(headers))
    statistics = [k for k, name in enumerate(headers) if name in _TEST_COLUMNS]
    for column, name in enumerate(headers):
        if not (column in statistics or name.endswith("Df") or _is_pvalue(name)):
            table[:, column] = zapsmall(table[:, column], digits)
    return format_coefficients(
        table, row_names, headers, digits, estimates=(), statistics=statistics, na=""
    )


def _is_pvalue(header: str) -> bool:
    return header.startswith(("Pr(", "P(", "p-value", "p value", "p.value"))


def _round_estimates(block: FloatArray, digits: int) -> Any:
    """Keep the decimals that give the smallest entry `digits` digits, and at least one."""
    sizes = np.abs(block[np.isfinite(block) & (block != 0)])
    exponent = math.floor(math.log10(sizes.min())) if sizes.size else 0
    return round_decimals(block, max(1, digits - 1 - exponent))


def _format_block(block: FloatArray, digits: int) -> Any:
    return np.array(format_numbers(block, digits), dtype=object).reshape(block.shape)


def _stars(p_values: FloatArray) -> list[str]:
    marks = [next((mark for limit, mark in _STARS if p <= limit), "") for p in p_values]
    width = max(map(len, marks))
    return [mark.ljust(width) for mark in marks]
