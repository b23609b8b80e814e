"""What `smooth_spline` returns, and its methods."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.call import Call
from pyboot.core.checks import as_choice, as_count
from pyboot.core.coerce import as_vector
from pyboot.core.generics import glance, tidy
from pyboot.core.lazy import pd
from pyboot.core.printing import format_number
from pyboot.core.result import Listing, Result
from pyboot.core.types import FloatArray, IntArray
from pyboot.formula.splines import natural_values
from pyboot.models.generics import fitted, hatvalues, predict, residuals
from pyboot.models.smoothers.points import SmoothCurve


class SplineData(Listing):
    """The points as they were given, with weights scaled to a mean of 1."""

    x: FloatArray
    y: FloatArray
    w: FloatArray


class SplineCoefficients(Listing):
    """A sum of `nk` cubic B-splines in ``(x - min) / range``."""

    knot: FloatArray
    nk: int
    min: float
    range: float
    coef: FloatArray


class SmoothSpline(Result):
    """R's ``smooth.spline``. `x`, `y`, `w`, `yin` and `lev` have an entry for each distinct x."""

    call: Call
    x: FloatArray
    y: FloatArray
    w: FloatArray
    yin: FloatArray
    lev: FloatArray
    data: SplineData
    groups: IntArray  # the position in x of each point of the data
    tol: float
    no_weights: bool
    n: int
    cv: bool | None
    cv_crit: float
    pen_crit: float
    crit: float
    df: float
    spar: float
    ratio: float
    lambda_: float
    iterations: int
    fit: SplineCoefficients

    def __str__(self) -> str:
        search = f" ({self.iterations} iterations)" if self.iterations else ""
        spar, lambda_ = format_number(self.spar), format_number(self.lambda_)
        squares = "RSS" if self.no_weights else "weighted RSS"
        lines = [
            f"Call:\n{self.call}\n",
            f"Smoothing Parameter  spar= {spar}  lambda= {lambda_}{search}",
            f"Equivalent Degrees of Freedom (Df): {format_number(self.df)}",
            f"Penalized Criterion ({squares}): {format_number(self.pen_crit)}",
        ]
        if self.cv is not None:
            score = "PRESS(l.o.o. CV)" if self.cv else "GCV"
            lines.append(f"{score}: {format_number(self.cv_crit)}")
        return "\n".join(lines)


@predict.register(SmoothSpline)
def _predict(object: SmoothSpline, /, x: Any = None, deriv: int = 0) -> SmoothCurve:
    order, spline = as_count("deriv", deriv, 0, 3), object.fit
    points = object.x if x is None else as_vector("x", x).copy()
    with np.errstate(all="ignore"):
        scaled = (points - spline.min) / spline.range
        values = natural_values(spline.knot, spline.coef[:, None], scaled, order)[:, 0]
        return SmoothCurve(x=points, y=values / np.float64(spline.range) ** order)


@fitted.register(SmoothSpline)
def _fitted(object: SmoothSpline, /) -> FloatArray:
    return object.y[object.groups]


@residuals.register(SmoothSpline)
def _residuals(object: SmoothSpline, /, type: str = "working") -> FloatArray:
    kind = as_choice("type", type, ("working", "response", "deviance", "pearson"))
    raw = object.data.y - object.y[object.groups]
    return raw * np.sqrt(object.data.w) if kind in ("deviance", "pearson") else raw


@hatvalues.register(SmoothSpline)
def _hatvalues(model: SmoothSpline, /) -> FloatArray:
    return model.lev[model.groups]


@glance.register(SmoothSpline)
@tidy.register(SmoothSpline)
def _tidy(x: SmoothSpline, /) -> pd.DataFrame:
    figures = {"df": x.df, "lambda": x.lambda_, "cv.crit": x.cv_crit, "pen.crit": x.pen_crit}
    return pd.DataFrame([figures | {"crit": x.crit, "spar": x.spar, "nobs": len(x.x)}])


@tidy.register(SmoothCurve)
@tidy.register(SplineData)
def _tidy_data(x: Listing, /) -> pd.DataFrame:
    return pd.DataFrame(x.entries())


@tidy.register(SplineCoefficients)
def _tidy_coefficients(x: SplineCoefficients, /) -> pd.DataFrame:
    return pd.DataFrame({"estimate": x.coef})
