"""Columns that R calls aliased although they are not, such as consecutive Unix times.

R drops a column when under 1e-7 of its length is new, and a far origin is nearly all of its length.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from pyboot.core.checks import as_number
from pyboot.core.errors import PybootValueError, RDifferenceWarning, bad_value, warn
from pyboot.core.types import FloatArray, IntArray
from pyboot.formula.design import DesignMatrix
from pyboot.models.least_squares import QR, LeastSquaresSolution, solve_weighted

DEFAULT_TOL = 1e-7
_ROUNDING = 1e-12  # a new part of a column that is smaller than this may be rounding error
_CLEARLY_NEW = 1e-3  # of a centred column; a rounded copy of another column has less that is new
_LEAST_RANGE = 1e-4  # shares or percentages that add up to a constant vary by less, from rounding


def as_tolerance(tol: Any) -> float:
    """Check ``tol=``, the share of a column that must be new."""
    number = tol if type(tol) is float else as_number("tol", tol)
    if not 0 <= number < 1:
        raise bad_value("tol", "lie between 0 and 1", number)
    return number


def with_aliased_columns(
    design: DesignMatrix,
    y: FloatArray,
    weights: FloatArray | None,
    solution: LeastSquaresSolution,
    tol: float,
    singular_ok: bool,
) -> tuple[LeastSquaresSolution, float]:
    """Restore wrongly aliased columns, and apply `singular_ok`. Returns the fit and its `tol`."""
    if tol == DEFAULT_TOL:
        solution, tol = _reconsidered(design, y, weights, solution)
    if not singular_ok and solution.qr.rank < len(design.names):
        aliased = [design.names[k] for k in solution.qr.pivot[solution.qr.rank :]]
        raise PybootValueError(f"The fit is singular: {aliased} depend on the earlier columns.")
    return solution, tol


def _reconsidered(
    design: DesignMatrix, y: FloatArray, weights: FloatArray | None, in_r: LeastSquaresSolution
) -> tuple[LeastSquaresSolution, float]:
    """Fit again with the columns that were aliased only for lying far from zero.

    The result is the solution to report and the `tol` that gives it.
    """
    x = design.values
    strict = solve_weighted(x, y, weights, _ROUNDING)
    doubtful = np.setdiff1d(strict.qr.kept, in_r.qr.kept)
    if strict.qr.rank > in_r.qr.rank and _are_clearly_new(x, weights, strict.qr, doubtful):
        warn(
            f"R gives NA for {_names(design, doubtful)}, whose values vary by under 1e-7 of their "
            "size. These figures include it. To have them in R too, subtract its mean or its first "
            "value.",
            RDifferenceWarning,
        )
        return strict, _ROUNDING
    far = [k for k in doubtful if _spread_share(x[:, k]) < 0.5]
    far += [k for k in strict.qr.pivot[strict.qr.rank :] if _hardly_varies(x[:, k])]
    if far:
        warn(
            f"The coefficient of {_names(design, far)} is NaN, as in R: under 1e-7 of this column "
            "is new. If that is because a variable lies far from zero, subtract its mean first."
        )
    return in_r, DEFAULT_TOL


def _are_clearly_new(x: FloatArray, weights: FloatArray | None, qr: QR, columns: IntArray) -> bool:
    """Whether these kept columns, measured from their means, are far from the earlier ones."""
    new_lengths = np.abs(qr.r.diagonal()[np.searchsorted(qr.kept, columns)])
    values = x[:, columns]
    squares = (values - np.average(values, axis=0, weights=weights)) ** 2
    lengths = np.sqrt(squares.sum(axis=0) if weights is None else weights @ squares)
    vary = np.ptp(values, axis=0) > _LEAST_RANGE
    return bool((vary & (new_lengths > _CLEARLY_NEW * lengths)).all())


def _spread_share(column: FloatArray) -> float:
    """The range of a column as a share of its size."""
    values = column[column != 0]  # an interaction is zero outside its own level
    return float(np.ptp(values) / np.abs(values).max())


def _hardly_varies(column: FloatArray) -> bool:
    return bool(_LEAST_RANGE < np.ptp(column) < DEFAULT_TOL * np.abs(column).max())


def _names(design: DesignMatrix, columns: Iterable[int]) -> str:
    return ", ".join(design.names[k] for k in columns)
