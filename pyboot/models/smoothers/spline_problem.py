"""Penalised least squares on cubic B-splines over [0, 1].

Hastie, Tibshirani and Friedman (2009), The Elements of Statistical Learning, appendix to chapter 5.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pyboot.core.errors import PybootValueError
from pyboot.core.types import FloatArray, IntArray
from pyboot.models.smoothers.loops_kernel import add_products, heights_and_variances, solve_band

_THIRD = 0.333  # R's value in the integral of the penalty, on which its digits depend
_FOUR, _IDENTITY = np.arange(4), np.eye(4)
_ROTATIONS = (_FOUR[:, None] + _FOUR) % 4


class Smooth(NamedTuple):
    """The spline for one weight of the penalty."""

    lambda_: float
    coefficients: FloatArray
    residuals: FloatArray
    leverages: FloatArray


class SplineProblem:
    """The sums that the fits for all weights of the penalty share."""

    def __init__(self, x: FloatArray, y: FloatArray, w: FloatArray, knots: FloatArray) -> None:
        size = len(knots) - 4
        self._w = w
        self._first = np.minimum(knots.searchsorted(x, "right"), size).astype(np.int64) - 4
        splines = _LocalSplines(knots)
        self._basis = splines.at(x, self._first)
        # A line is not penalised. Taking it out keeps the digits of data far from zero.
        centre, level = w @ x / w.sum(), w @ y / w.sum()
        slope = (w * (x - centre)) @ (y - level) / (w @ (x - centre) ** 2)
        self._y = y - level - slope * (x - centre)
        self._line = level + slope * ((knots[1:-3] + knots[2:-2] + knots[3:-1]) / 3 - centre)

        weighted = self._basis * w[:, None]
        self._normal = np.zeros((size, 4))
        add_products(weighted, self._basis, self._first, self._normal)
        columns = (self._first[:, None] + _FOUR).ravel()
        self._right = np.bincount(columns, (weighted * self._y[:, None]).ravel(), size)
        self._penalty = _penalty(knots, splines)
        inner = slice(2, size - 3) if size > 5 else slice(None)
        self.ratio = float(self._normal[inner, 0].sum() / self._penalty[inner, 0].sum())

    def solve(self, lambda_: float) -> Smooth:
        """Minimise the weighted sum of squares plus `lambda_` times the roughness."""
        band, coefficients = self._normal + lambda_ * self._penalty, self._right.astype(np.float64)
        if not solve_band(band, coefficients):
            raise PybootValueError(
                f"The spline cannot be computed at lambda = {lambda_:.3g}, which is too small or "
                "too large for these x. Give a milder spar or df, or fewer knots with nknots."
            )
        out = np.empty((2, len(self._y)))
        heights_and_variances(self._basis, self._first, coefficients, band, out)
        return Smooth(lambda_, coefficients + self._line, self._y - out[0], out[1] * self._w)


class _LocalSplines:
    """The four B-splines that are not zero at a point."""

    def __init__(self, knots: FloatArray) -> None:
        from scipy.interpolate import BSpline

        # Splines four apart never overlap, so four sums of them hold all the values.
        every_fourth = _IDENTITY.take(np.arange(len(knots) - 4) % 4, axis=0)
        self._sums = BSpline.construct_fast(knots, every_fourth, 3)

    def at(self, x: FloatArray, first: IntArray, deriv: int = 0) -> FloatArray:
        """At each x, the splines from number `first` on, or a derivative of them."""
        columns = _ROTATIONS.take(first % 4, axis=0)
        values: FloatArray = self._sums(x, deriv)[np.arange(len(x))[:, None], columns]
        return values


def _penalty(knots: FloatArray, splines: _LocalSplines) -> FloatArray:
    """The integrals of products of second derivatives, which are linear between knots."""
    starts, widths = knots[3:-4], (knots[4:-3] - knots[3:-4])[:, None]
    first = np.arange(len(starts), dtype=np.int64)
    level = splines.at(starts, first, 2)
    rise = splines.at(starts, first, 3) * widths
    band = np.zeros((len(knots) - 4, 4))
    add_products(level * widths, level + rise / 2, first, band)
    add_products(rise * widths, level / 2 + rise * _THIRD, first, band)
    return band
