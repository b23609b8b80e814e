"""Columns that R calls aliased although they are not, such as consecutive Unix times.

R drops a column when under 1e-7 of its length is new, and a far origin is nearly all of its length.
"""

from __future__ import annotations

import numpy as np

from pyboot.core.errors import RDifferenceWarning, warn
from pyboot.core.types import FloatArray
from pyboot.formula.design import DesignMatrix
from pyboot.models.least_squares import LeastSquaresSolution, solve_weighted

DEFAULT_TOL = 1e-7
_ROUNDING = 1e-12  # a new part of a column that is smaller than this may be rounding error


def reconsidered(
    design: DesignMatrix, y: FloatArray, weights: FloatArray | None, in_r: LeastSquaresSolution
) -> tuple[LeastSquaresSolution, float]:
    """The solution with the columns that only their origin had aliased, and its `tol`."""
    x = design.values
    strict = solve_weighted(x, y, weights, _ROUNDING)
    if strict.qr.rank <= in_r.qr.rank:
        return in_r, DEFAULT_TOL
    doubtful = np.setdiff1d(strict.qr.kept, in_r.qr.kept)
    centred = x.copy()
    centred[:, doubtful] -= np.average(x[:, doubtful], axis=0, weights=weights)
    names = ", ".join(design.names[k] for k in doubtful)
    if np.array_equal(solve_weighted(centred, y, weights).qr.kept, strict.qr.kept):
        warn(
            f"R gives NA for {names}, whose values vary by under 1e-7 of their size. These "
            "figures include it. To have them in R too, subtract its mean or its first value.",
            RDifferenceWarning,
        )
        return strict, _ROUNDING
    if any(_is_far_from_zero(x[:, k]) for k in doubtful):
        warn(
            f"The coefficient of {names} is NaN, as in R: a variable lies so far from zero that "
            "under 1e-7 of this column is new. Subtract the variable's mean first."
        )
    return in_r, DEFAULT_TOL


def _is_far_from_zero(column: FloatArray) -> bool:
    values = column[column != 0]  # an interaction is zero outside its own level
    return bool(np.ptp(values) < np.abs(values).max() / 2)
