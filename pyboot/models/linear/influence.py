"""How much each row matters to a fit (Cook and Weisberg, 1982, chapters 2 and 3)."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_flag, as_number
from pyboot.core.errors import bad_value
from pyboot.core.named_array import with_names
from pyboot.core.types import FloatArray
from pyboot.formula.frame import ModelFrame
from pyboot.models.generics import cooks_distance, hatvalues, rstandard, rstudent, sigma
from pyboot.models.least_squares import QR, decompose
from pyboot.models.linear.fit import LeastSquaresFit, LinearFit, MultivariateFit
from pyboot.models.linear.matrix_fit import finite_matrix


def hat(x: Any, intercept: bool = True) -> FloatArray:
    """The leverage of each row of a model matrix. R: ``stats::hat``.

    Parameters
    ----------
    x : vector or matrix
    intercept : bool, default True
        Add a column of ones.

    Examples
    --------
    >>> pb.hat([1, 2, 3, 10]).round(2)
    array([0.43, 0.33, 0.27, 0.97])
    """
    matrix = finite_matrix("x", x)
    if as_flag("intercept", intercept):  # centred, a column far from zero is not taken as aliased
        matrix = np.column_stack([np.ones(len(matrix)), matrix - matrix[0]])
    return decompose(matrix).leverages()


@sigma.register(LinearFit)
def _sigma(object: LinearFit, /) -> float:
    return object.sigma


@sigma.register(MultivariateFit)
@np.errstate(all="ignore")
def _sigmas(object: MultivariateFit, /) -> Any:
    squares = np.square(object.solution.residuals).sum(axis=0)
    return with_names(np.sqrt(squares / object.df_residual), tuple(object.response_labels))


@rstudent.register(LinearFit)
@np.errstate(all="ignore")
def _rstudent(model: LinearFit, /) -> FloatArray:
    errors, room = model.solution.residuals, 1 - model.qr.leverages()
    sigmas = deleted_sigmas(errors, room, model.df_residual)
    for row in np.flatnonzero(errors * errors > (1 - 1e-6) * model.rss * room):
        if room[row] and model.df_residual > 1:
            sigmas[row] = _sigma_without(model, int(row), room[row])
    values = errors / (sigmas * np.sqrt(room))
    return by_row(model.frame, model.frame.row_weights(), values)


def _sigma_without(fit: LinearFit, row: int, room: float) -> Any:
    """The residual standard deviation without one row, from the other rows' own residuals.

    This is for a gross outlier: subtracting its share from the sum of squares would leave no
    digits.
    """
    basis, errors = fit.qr.q(), fit.solution.residuals
    others = np.delete(errors + basis @ basis[row] * (errors[row] / room), row)
    return np.sqrt(others @ others / (fit.df_residual - 1))


@cooks_distance.register(LinearFit)
@np.errstate(all="ignore")
def _cooks_distance(model: LinearFit, /) -> FloatArray:
    scaled = model.solution.residuals / model.sigma
    return by_row(model.frame, model.frame.row_weights(), cooks(scaled, model.qr))


def deleted_sigmas(errors: FloatArray, room: FloatArray, df: int) -> FloatArray:
    """The residual standard deviation without each row; `room` is 1 less the leverage."""
    squares = errors @ errors - errors * errors / room
    return np.sqrt(squares / (df - 1)) if df > 1 else np.full(len(errors), np.nan)


def cooks(scaled: FloatArray, qr: QR) -> FloatArray:
    """Cook's distances, from Pearson residuals in units of the residual standard deviation."""
    leverages = qr.leverages()
    return (scaled / (1 - leverages)) ** 2 * leverages / qr.rank


@hatvalues.register(LeastSquaresFit)
def _hatvalues(model: LeastSquaresFit, /) -> FloatArray:
    return by_row(model.frame, model.frame.row_weights(), model.qr.leverages(), 0)


@rstandard.register(LinearFit)
def _rstandard(model: LinearFit, /, *, sd: float | None = None, type: str = "sd.1") -> FloatArray:
    is_predictive = as_choice("type", type, ("sd.1", "predictive")) == "predictive"
    scale = model.sigma if sd is None else as_number("sd", sd)
    if sd is not None and (is_predictive or scale <= 0):
        raise bad_value("sd", 'be positive, and be left out with type="predictive"', sd)
    room = 1 - model.qr.leverages()
    with np.errstate(all="ignore"):
        values = model.solution.residuals / (room if is_predictive else scale * np.sqrt(room))
    return by_row(model.frame, model.frame.row_weights(), values)


def by_row(
    frame: ModelFrame, weights: FloatArray, values: FloatArray, fill: float = np.nan
) -> FloatArray:
    """A diagnostic of the rows with a positive weight, and `fill` for any that na.exclude dropped.

    A row of leverage 1 has no diagnostic, so infinite values become NaN.
    """
    spread = np.zeros(frame.n)
    spread[weights > 0] = np.where(np.isinf(values), np.nan, values)
    kept: FloatArray = frame.pad(spread, fill)[frame.pad(weights) != 0]
    return kept
