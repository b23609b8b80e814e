"""Leverages and standardised residuals (Belsley, Kuh and Welsch, 1980, chapter 2)."""

from __future__ import annotations

import numpy as np

from pyboot.core.checks import as_choice, as_number
from pyboot.core.errors import bad_value
from pyboot.core.types import FloatArray
from pyboot.formula.frame import ModelFrame
from pyboot.models.generics import hatvalues, rstandard
from pyboot.models.linear.fit import LeastSquaresFit, LinearFit


@hatvalues.register(LeastSquaresFit)
def _hatvalues(model: LeastSquaresFit, /) -> FloatArray:
    return padded(model.frame, model.qr.leverages(), 0)


@rstandard.register(LinearFit)
def _rstandard(model: LinearFit, /, *, sd: float | None = None, type: str = "sd.1") -> FloatArray:
    is_predictive = as_choice("type", type, ("sd.1", "predictive")) == "predictive"
    scale = model.sigma if sd is None else as_number("sd", sd)
    if sd is not None and (is_predictive or scale <= 0):
        raise bad_value("sd", 'be positive, and be left out with type="predictive"', sd)
    room = 1 - model.qr.leverages()
    with np.errstate(all="ignore"):
        values = model.solution.residuals / (room if is_predictive else scale * np.sqrt(room))
    return padded(model.frame, np.where(np.isinf(values), np.nan, values), np.nan)


def padded(frame: ModelFrame, values: FloatArray, fill: float) -> FloatArray:
    """Put back the rows that na.exclude dropped, but not those of weight zero."""
    if frame.weights is None:
        return frame.pad(values, fill)
    spread = np.zeros(frame.n)
    spread[frame.weights > 0] = values
    kept: FloatArray = frame.pad(spread, fill)[frame.pad(frame.weights) != 0]
    return kept
