"""What one fit is given, and the weighted least squares that each of its steps solves."""

from __future__ import annotations

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from pyboot.core.scipy_routines import blas, lapack
from pyboot.core.types import FloatArray, IntArray
from pyboot.models.generalized.families import GeneralizedFamily
from pyboot.models.generalized.laws import Response
from pyboot.models.least_squares import decompose

_BLOCK_CELLS = 2**17
_LEAST_RELATIVE_VARIANCE = 1e-10


class Point(NamedTuple):
    """A linear predictor, with the working weights and residuals of a step from it."""

    eta: FloatArray
    mu: FloatArray
    deviance: float
    weights: FloatArray
    residuals: FloatArray


class GlmProblem(NamedTuple):
    """A model to fit. Its methods expect NumPy's floating-point warnings to be off."""

    x: FloatArray
    response: Response
    family: GeneralizedFamily
    offset: FloatArray

    def with_columns(self, kept: IntArray) -> GlmProblem:
        """The model of these columns alone."""
        return self if len(kept) == self.x.shape[1] else self._replace(x=self.x[:, kept])

    def at(self, eta: FloatArray) -> Point:
        """The fit at a linear predictor, with R's margins on the means."""
        law, curves = self.family.law, self.family.curves
        y, prior, _ = self.response
        mu, slope = curves.mean(eta), curves.slope(eta)
        deviances, residuals = law.unit_deviance(y, mu), (y - mu) / slope
        deviance, weights = float(prior.dot(deviances)), prior * slope**2 / law.variance(mu)
        if math.isnan(deviance) and not self.family.is_always_in_range:
            # A row of weight 0 must not spoil the fit, even if its mean is outside the range.
            deviances[prior == 0] = weights[prior == 0] = residuals[prior == 0] = 0
            deviance = float(prior.dot(deviances))
        return Point(eta, mu, deviance, weights, residuals)

    def admits(self, point: Point) -> bool:
        """Is the deviance finite, and every mean in the family's range?"""
        if not math.isfinite(point.deviance):
            return False
        if self.family.is_always_in_range:
            return True
        low, high = self.family.law.mean_limits
        is_inside = low < point.mu.min() and point.mu.max() < high
        return bool(is_inside and self.family.curves.admits(point.eta).all())

    def typical_mean(self) -> float:
        """A mean of the response's size, inside the family's range."""
        y, prior, _ = self.response
        low, high = self.family.law.mean_limits
        mean = float(prior.dot(np.abs(y)) / prior.sum())
        return mean if max(low, 0) < mean < high else 0.5

    def count_unit(self) -> float:
        """The size of one count: 1, or less if counts are scaled, as by weights that sum to 1."""
        y, prior, _ = self.response
        return min(1.0, float((prior * y).max()) or float(prior.max()))

    def deviance_unit(self, point: Point) -> float:
        """The deviance that is worth half a unit of log-likelihood, in any units of the data."""
        if not self.family.law.has_dispersion:
            return self.count_unit()
        prior = self.response.weights
        df = np.count_nonzero(prior) - self.x.shape[1]
        pearson = float(point.weights.dot(point.residuals**2))
        estimate = min(point.deviance, pearson) / df if df > 0 else 0.0
        # In an exact fit the estimate is only rounding error, so it gets a floor from the size of
        # the response.
        mean = np.float64(self.typical_mean())
        size = prior.sum() / len(prior) * mean**2 / self.family.law.variance(np.asarray(mean))
        return float(max(estimate, _LEAST_RELATIVE_VARIANCE * size))


def row_blocks(x: FloatArray) -> Iterator[slice]:
    """Runs of rows, few enough that work on them needs little memory beside the matrix."""
    rows, columns = x.shape
    height = max(_BLOCK_CELLS // (columns + 1), 16 * columns)
    return (slice(start, start + height) for start in range(0, rows, height))


def weighted_triangle(x: FloatArray, weights: FloatArray, z: FloatArray) -> FloatArray:
    """R of the QR decomposition of the weighted [x, z]; below its diagonal lies scratch.

    Tall matrices go a block at a time (Demmel, Grigori, Hoemmen and Langou 2012).
    """
    roots, width = np.sqrt(weights), x.shape[1] + 1
    if x.size <= _BLOCK_CELLS:
        return _triangle(x, roots, z)
    triangle = np.zeros((width, width))
    for rows in row_blocks(x):
        both = np.vstack([triangle, np.triu(_triangle(x[rows], roots[rows], z[rows]))])
        triangle = np.triu(lapack.dgeqrf(both, 64 * width)[0][:width])
    return triangle


def _triangle(x: FloatArray, roots: FloatArray, z: FloatArray) -> FloatArray:
    width = x.shape[1] + 1
    columns = np.empty((width, len(x)))
    columns[:-1], columns[-1] = x.T, z
    columns *= roots
    compact: FloatArray = lapack.dgeqrf(columns.T, 64 * width, True)[0]
    return compact[:width]


def solve(triangle: FloatArray) -> FloatArray:
    """The coefficients of z on x, from their `weighted_triangle`; not finite if it is singular."""
    count = triangle.shape[1] - 1
    solved: FloatArray = blas.dtrsv(triangle[:count, :count], triangle[:count, count])
    return solved


def independent_columns(triangle: FloatArray, tolerance: float) -> IntArray:
    """The columns of x that are not aliased, from a `weighted_triangle`."""
    count = triangle.shape[1] - 1
    if len(triangle) >= count and all(
        abs(triangle[k, k]) > tolerance * blas.dnrm2(triangle[: k + 1, k]) for k in range(count)
    ):
        return np.arange(count)
    return decompose(np.triu(triangle[:count, :count]), tolerance).kept


def inverse_factor(triangle: FloatArray) -> FloatArray:
    """The matrix that makes the weighted columns of x orthonormal."""
    count = triangle.shape[1] - 1
    inverse: FloatArray = blas.dtrsm(1.0, triangle[:count, :count], np.eye(count))
    return inverse
