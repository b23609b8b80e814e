"""Least squares by Householder's QR, with R's treatment of dependent columns.

Columns keep their order. One that is, to within `tol` of its own length, a combination of those
before it is aliased: it moves to the end and gets no coefficient (Chambers and Hastie, Statistical
Models in S, section 4.4).
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from pyboot.core.scipy_routines import blas, lapack
from pyboot.core.types import FloatArray, IntArray
from pyboot.descriptive.sums_kernel import residual_products
from pyboot.stored import keep_former_names

_NEARLY_DEPENDENT = 0.01
# Each pair of columns costs two calls from Python, and in larger problems ties are rare.
_MOST_COLUMNS, _MOST_CELLS = 8, 20_000


@dataclass(eq=False)
class QR:
    """The decomposition of the `kept` columns of a matrix, in LAPACK's compact form."""

    compact: FloatArray
    tau: FloatArray
    kept: IntArray
    columns: int
    is_nearly_dependent: bool = False

    @property
    def rank(self) -> int:
        """The number of columns that are not aliased."""
        return len(self.kept)

    @property
    def pivot(self) -> IntArray:
        """The kept columns, then the aliased ones."""
        return np.concatenate([self.kept, np.setdiff1d(np.arange(self.columns), self.kept)])

    @cached_property
    def r(self) -> FloatArray:
        """The triangular factor, rank by rank."""
        return np.triu(self.compact[: self.rank])

    def q(self) -> FloatArray:
        """An orthonormal basis of the columns, n by rank."""
        return self.rotate(np.eye(len(self.compact), self.rank, order="F"), back=True)

    def rotate(self, values: FloatArray, back: bool = False) -> FloatArray:
        """Q'y, or with `back` Qy, for a vector or for each column of a matrix."""
        if self.tau.size == 0:
            return values.copy()
        work = 1 if values.ndim == 1 else 64 * values.shape[1]
        rotated: FloatArray = lapack.dormqr(
            "L", "N" if back else "T", self.compact, self.tau, values, work
        )[0]
        return rotated

    def solve_triangle(self, values: FloatArray, transposed: bool = False) -> FloatArray:
        """Solve Rx = values, or R'x = values."""
        if values.size == 0:
            return values.copy()
        solved: FloatArray = lapack.dtrtrs(self.compact[: self.rank], values, 0, transposed)[0]
        return solved

    def unscaled_covariance(self) -> FloatArray:
        """The inverse of X'X for the kept columns."""
        inverse = self.solve_triangle(np.eye(self.rank))
        return inverse @ inverse.T

    def leverages(self) -> FloatArray:
        """The diagonal of the hat matrix, with rounding error near 1 removed."""
        hat: FloatArray = np.square(self.q()).sum(axis=1)
        hat[hat >= 1 - 10 * np.finfo(float).eps] = 1
        return hat


@dataclass(eq=False)
class LeastSquaresSolution:
    """`effects` is the response rotated by Q'; aliased `coefficients` are NaN."""

    qr: QR
    effects: FloatArray
    coefficients: FloatArray

    @cached_property
    def residuals(self) -> FloatArray:
        """The part of the response outside the columns; exactly zero for a square system."""
        outside = self.effects.copy()
        outside[: self.qr.rank] = 0
        return self.qr.rotate(outside, back=True)


def least_squares(x: FloatArray, y: FloatArray, tol: float = 1e-7) -> LeastSquaresSolution:
    """Regress a vector `y`, or each column of a matrix, on the columns of `x`. R: ``lm.fit``."""
    qr = decompose(x, tol)
    effects = qr.rotate(y)
    if qr.rank == qr.columns:
        coefficients = _coefficients(x, y, qr, effects)
    else:
        coefficients = np.full((qr.columns, *y.shape[1:]), np.nan)
        coefficients[qr.kept] = _coefficients(x[:, qr.kept], y, qr, effects)
    return LeastSquaresSolution(qr, effects, coefficients)


def _coefficients(x: FloatArray, y: FloatArray, qr: QR, effects: FloatArray) -> FloatArray:
    """The coefficients of the kept columns.

    Small problems are rounded as R rounds them, and nearly dependent columns get a step of
    refinement.
    """
    if y.ndim == 1 and is_narrow(*x.shape) and not qr.is_nearly_dependent:
        coefficients = narrow_coefficients(x, y)
        if math.isfinite(sum(coefficients.tolist())):  # LAPACK also copes with subnormal columns
            return coefficients
    coefficients = qr.solve_triangle(effects[: qr.rank])
    return _refined(coefficients, x, y, qr) if qr.is_nearly_dependent else coefficients


@np.errstate(all="ignore")
def _refined(coefficients: FloatArray, x: FloatArray, y: FloatArray, qr: QR) -> FloatArray:
    """One step of iterative refinement, with residuals in extended precision (Björck, 1987)."""
    fits = zip(np.atleast_2d(y.T), np.atleast_2d(coefficients.T), strict=True)
    gradient = np.transpose([residual_products(x, *fit) for fit in fits]).reshape(
        coefficients.shape
    )
    step = qr.solve_triangle(qr.solve_triangle(gradient, transposed=True))
    return coefficients + step if np.isfinite(step).all() else coefficients


def decompose(x: FloatArray, tol: float = 1e-7) -> QR:
    """Decompose a finite matrix, leaving out its aliased columns. R: ``qr``."""
    rows, columns = x.shape
    kept = np.arange(columns)
    compact, tau = _householder(x)
    # A column of R is as long as the column of x, and its diagonal entry is the part that earlier
    # columns lack. Their ratio is the share of the column that is new.
    least_new = float(rows >= columns)
    for k, new in enumerate(compact.diagonal().tolist()):
        length = blas.dnrm2(compact[:, k], k + 1)
        if abs(new) <= least_new * length:
            least_new = abs(new) / (length or 1)
    if least_new <= tol:
        kept = _independent_columns(np.triu(compact[:columns]), tol)
    if least_new <= max(tol, _NEARLY_DEPENDENT):
        compact, tau = _centred_householder(x[:, kept])
    return QR(compact, tau, kept, columns, least_new <= _NEARLY_DEPENDENT)


def _centred_householder(x: FloatArray) -> tuple[FloatArray, FloatArray]:
    """The same decomposition, with more digits where columns are near an intercept, as years are.

    Taking a constant from a column changes only its entry in the first row of R.
    """
    if x.size == 0 or not (x[:, 0] == 1).all():
        return _householder(x)
    shifts = np.append(0, x[:, 1:].mean(axis=0))
    compact, tau = _householder(x - shifts)
    compact[0] += compact[0, 0] * shifts
    return compact, tau


def _householder(x: FloatArray) -> tuple[FloatArray, FloatArray]:
    if x.size == 0:
        return np.zeros(x.shape), np.zeros(0)
    compact, tau, _, _ = lapack.dgeqrf(x, 64 * x.shape[1])
    return compact, tau


def _independent_columns(triangle: FloatArray, tol: float) -> IntArray:
    """Go through the columns, reflecting away each that adds a direction and skipping the rest."""
    kept: list[int] = []
    rest = np.asfortranarray(triangle)
    for column in range(triangle.shape[1]):
        if len(rest) and blas.dnrm2(rest[:, 0]) > tol * blas.dnrm2(triangle[:, column]):
            kept.append(column)
            reflection = QR(*_householder(rest[:, :1]), np.arange(1), 1)
            rest = reflection.rotate(rest)[1:]
        rest = rest[:, 1:]
    return np.array(kept, dtype=np.int64)


def solve_weighted(
    x: FloatArray, y: FloatArray, weights: FloatArray | None, tol: float = 1e-7
) -> LeastSquaresSolution:
    """Least squares on the rows with a positive weight, each scaled by its root. R: ``lm.wfit``."""
    if weights is None:
        return least_squares(x, y, tol)
    if not weights.all():
        x, y, weights = x[weights > 0], y[weights > 0], weights[weights > 0]
    roots = np.sqrt(weights)
    return least_squares(x * roots[:, None], (y.T * roots).T, tol)


def is_narrow(rows: int, columns: int) -> bool:
    """Whether `narrow_coefficients` suits a matrix of this shape."""
    return 0 < columns <= _MOST_COLUMNS and columns < rows <= _MOST_CELLS // columns


def narrow_coefficients(x: FloatArray, y: FloatArray) -> FloatArray:
    """Regress the vector `y` on the independent columns of `x`, with R's rounding.

    On discrete data, some bootstrap replicates equal the estimate but for rounding, and BCa counts
    those below it. So the last bit shows in the interval, and the BLAS must get R's operations:
    those of the QR in Dongarra, Bunch, Moler and Stewart (1979), LINPACK Users' Guide, chapter 9.
    """
    rows, count = x.shape
    columns = np.empty((count + 1, rows))  # contiguous, so that the BLAS works in place
    columns[:count], columns[count] = x.T, y

    # Reflect each column onto its axis, and the later ones and the response with it.
    diagonal = []
    for k in range(count):
        normal = columns[k, k:]
        length = math.copysign(blas.dnrm2(normal), normal.item(0) or 1)
        blas.dscal(1 / length, normal)
        normal[0] = lead = normal.item(0) + 1
        for later in range(k + 1, count + 1):
            column = columns[later, k:]
            blas.daxpy(normal, column, rows - k, -blas.ddot(normal, column) / lead)
        diagonal.append(-length)

    # Substitute back, a column at a time.
    solved = columns[count, :count].copy()
    for k in reversed(range(count)):
        solved[k] = coefficient = solved.item(k) / diagonal[k]
        if k:
            blas.daxpy(columns[k], solved, k, -coefficient)
    return solved


keep_former_names(__name__)
