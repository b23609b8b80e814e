"""Least-squares coefficients on many resamples at once, without refitting each.

With X = QR and residuals e from the original fit, a resample with counts W has the coefficients
b + R⁻¹ (Q'WQ)⁻¹ Q'We. Q'WQ is near the identity however ill-conditioned X is, so its normal
equations lose no digits. Where it is not, the answer is NaN and the caller refits in full.
"""

from __future__ import annotations

import functools
from collections.abc import Callable

import numpy as np

from pyboot.core.generics import coef
from pyboot.core.types import FloatArray, IntArray
from pyboot.models.least_squares import least_squares
from pyboot.models.refittable import Refittable
from pyboot.resampling.groups import members

_MOST_CELLS = 2**22
_SMALLEST_EIGENVALUE_RATIO = 1e-4
_MARGIN_FROM_ALIASING = 4


def shortcut_for(model: Refittable, codes: IntArray) -> LinearShortcut | None:
    """The shortcut when these units are resampled or reweighted, if the model offers one."""
    return with_fixed_rows(model, codes) if model.keeps_regression(codes) else None


def with_fixed_rows(model: Refittable, codes: IntArray) -> LinearShortcut | None:
    """The shortcut that takes the rows of the model's regression as given."""
    problem, estimates = model.regression(), np.asarray(coef(model.fit))
    has_full_rank = len(estimates) > 0 and not np.isnan(estimates).any()
    if not (problem and has_full_rank):
        return None
    return LinearShortcut(problem.x, problem.y, codes, problem.tol)


class LinearShortcut:
    """The regression of `y` on `x`, whose rows belong to the units that `codes` number."""

    def __init__(self, x: FloatArray, y: FloatArray, codes: IntArray, tol: float) -> None:
        solution = least_squares(x, y, tol=0)
        self.qr, self.coefficients, self.codes = solution.qr, solution.coefficients, codes
        self.units = int(codes.max()) + 1
        self.columns = np.column_stack([self.qr.q(), solution.residuals])
        # A resample can shrink the new part of a column by the root of the eigenvalue ratio.
        triangle = self.qr.r / np.abs(self.qr.r).max(axis=0)
        new_part = (np.abs(triangle.diagonal()) / np.linalg.norm(triangle, axis=0)).min()
        self.safe_ratio = max(
            _SMALLEST_EIGENVALUE_RATIO, (_MARGIN_FROM_ALIASING * tol / new_part) ** 2
        )

    def for_counts(self, counts: FloatArray | IntArray) -> FloatArray:
        """A row of coefficients for each row of unit counts, which may be fractional."""
        return self._in_parts(len(counts), lambda part: self._weighted_sums(counts[part]))

    def without_each(self) -> FloatArray:
        """A row of coefficients for each unit left out."""
        total = self.columns[:, :-1].T @ self.columns
        return self._in_parts(self.units, lambda part: total - self._unit_sums(part))

    def for_residuals(self, residuals: FloatArray) -> FloatArray:
        """The coefficients when each row of `residuals` is added to the fitted values."""
        return self._from_steps(residuals @ self.columns[:, :-1])

    def _in_parts(self, count: int, sums: Callable[[slice], FloatArray]) -> FloatArray:
        height = max(1, _MOST_CELLS // self.columns.shape[1] ** 2)
        parts = (slice(start, start + height) for start in range(0, count, height))
        return np.concatenate([self._solve(sums(part)) for part in parts])

    def _solve(self, sums: FloatArray) -> FloatArray:
        gram, right = sums[:, :, :-1], sums[:, :, -1:]
        eigenvalues = np.linalg.eigvalsh(gram)
        safe = eigenvalues[:, 0] > self.safe_ratio * np.maximum(eigenvalues[:, -1], 1)
        coefficients = np.full(gram.shape[:2], np.nan)
        coefficients[safe] = self._from_steps(np.linalg.solve(gram[safe], right[safe])[:, :, 0])
        return coefficients

    def _from_steps(self, steps: FloatArray) -> FloatArray:
        return self.coefficients + self.qr.solve_triangle(steps.T).T

    def _weighted_sums(self, counts: FloatArray | IntArray) -> FloatArray:
        if self.units * self.columns.shape[1] ** 2 <= _MOST_CELLS:
            return np.tensordot(counts.astype(np.float64), self._all_unit_sums, 1)
        basis = self.columns[:, :-1].T
        return np.array([(basis * row[self.codes]) @ self.columns for row in counts])

    @functools.cached_property
    def _all_unit_sums(self) -> FloatArray:
        return self._unit_sums(slice(None))

    def _unit_sums(self, part: slice) -> FloatArray:
        """Q'[Q e] over the rows of each unit."""
        if self.units == len(self.codes):
            rows = self.columns[np.argsort(self.codes)[part]]
            return np.asarray(rows[:, :-1, None] * rows[:, None, :])
        blocks = (self.columns[rows] for rows in members(self.codes)[part])
        return np.array([block[:, :-1].T @ block for block in blocks])
