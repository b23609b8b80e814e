"""Which estimates are infinite, decided from the data alone (Albert and Anderson 1984).

The likelihood rises for ever along a direction that moves some rows towards a response on the
edge of the range, such as a count of 0, and moves no other row. Such directions form a cone.
Each question about it is a linear feasibility problem, which by Farkas' lemma non-negative least
squares answers (Lawson and Hanson 1974, chapter 23).
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from pyboot.core.types import BoolArray, FloatArray
from pyboot.models.generalized.problem import (
    GlmProblem,
    Point,
    inverse_factor,
    row_blocks,
    weighted_triangle,
)

_ZERO = 1e-9  # among vectors of length 1
_NEAR_EDGE = 1e-6
_MOST_SIFTINGS = 8


def unbounded_sides(problem: GlmProblem, point: Point) -> BoolArray | None:
    """For each coefficient, whether it can run to -Inf and to +Inf; None without separation.

    The columns must be independent. `point`, a fit, only saves work.
    """
    (y, prior, _), x = problem.response, problem.x
    at_minus, at_plus = problem.family.means_at_infinity
    signs = ((y == at_plus).astype(np.float64) - (y == at_minus)) * (prior > 0)
    if not signs.any() or x.shape[1] == 0:
        return None
    # In a basis of orthonormal columns, no tolerance depends on units.
    basis = inverse_factor(weighted_triangle(x, (prior > 0).astype(np.float64), y))
    is_fixed = _surely_fixed(problem, point, signs, basis)
    free = _null_space(x, is_fixed, basis)
    if free.shape[1] == 0:
        return None
    is_open = ~is_fixed & (prior > 0)
    is_separated = np.zeros(len(y), dtype=bool)
    is_separated[is_open] = _separated(_unit_rows(x, signs, is_open, basis, free))
    if not is_separated.any():
        return None
    if (is_open & ~is_separated).any():
        free = _null_space(x, (prior > 0) & ~is_separated, basis)
    cone = _unit_rows(x, signs, is_separated, basis, free)
    axes = basis / np.abs(basis).max(axis=1, keepdims=True) @ free
    sides = np.array([[_can_grow(cone, -axis), _can_grow(cone, axis)] for axis in axes])
    return sides if sides.any() else None


def _surely_fixed(problem: GlmProblem, point: Point, signs: FloatArray, basis: FloatArray) -> Any:
    """Rows that no direction in the cone moves: those off the edge, and a set that overlaps.

    A set overlaps if a scoring step on it alone leaves each of its residuals its sign.
    """
    (y, prior, _), x = problem.response, problem.x
    is_inner = (signs == 0) & (prior > 0)
    is_weighty = point.weights > _NEAR_EDGE * point.weights.max()
    chosen = (signs != 0) & is_weighty & (np.abs(y - point.mu) > _NEAR_EDGE)
    chosen &= np.abs(point.residuals) < 1 / _NEAR_EDGE
    for _ in range(_MOST_SIFTINGS):
        if not chosen.any():
            break
        weights = np.where(chosen | (is_inner & is_weighty), point.weights, 0)
        triangle = np.triu(weighted_triangle(x, weights, point.residuals))
        step = basis @ np.linalg.lstsq(triangle[:, :-1] @ basis, triangle[:, -1], rcond=1e-12)[0]
        has_turned = chosen & ~(x.dot(step) / point.residuals < 0.5)
        if not has_turned.any():
            return is_inner | chosen
        chosen &= ~has_turned
    return is_inner


def _null_space(x: FloatArray, rows: BoolArray, basis: FloatArray) -> FloatArray:
    """Orthonormal directions, in terms of `basis`, that move none of these rows."""
    if not rows.any():
        return np.eye(len(basis))
    triangle = np.triu(weighted_triangle(x, rows.astype(np.float64), np.zeros(len(x))))
    _, sizes, directions = np.linalg.svd(triangle[:, :-1] @ basis)
    return np.asarray(directions[np.count_nonzero(sizes > _ZERO) :].T)


def _unit_rows(
    x: FloatArray, signs: FloatArray, rows: BoolArray, basis: FloatArray, free: FloatArray
) -> FloatArray:
    """For each chosen row, how each free direction moves it towards the edge of its range.

    The result has rows of length 1, or of zeros for a row that no direction moves.
    """
    parts = []
    for block in row_blocks(x):
        whole = x[block][rows[block]] @ basis
        moves = whole @ free * signs[block][rows[block], None]
        lengths = np.linalg.norm(moves, axis=1, keepdims=True)
        is_moved = lengths > _ZERO * np.linalg.norm(whole, axis=1, keepdims=True)
        parts.append(np.where(is_moved, moves / lengths, 0))
    return np.concatenate(parts)


def _separated(rows: FloatArray) -> BoolArray:
    """The rows that some direction moves forward while it moves none back."""
    found = np.zeros(len(rows), dtype=bool)
    while not found.all():
        rest = rows[~found]
        direction, noise = _nearest_in_cone(rest, rest.sum(axis=0))
        is_moved = rest @ direction > noise
        if not is_moved.any():
            break
        found[~found] = is_moved
    return found


def _can_grow(rows: FloatArray, axis: FloatArray) -> bool:
    """Does some direction that moves no row back have a positive part along `axis`?"""
    length = np.linalg.norm(axis)
    if length <= _ZERO:
        return False
    direction, noise = _nearest_in_cone(rows, axis / length)
    return bool(np.linalg.norm(direction) > noise)


def _nearest_in_cone(rows: FloatArray, target: FloatArray) -> tuple[FloatArray, float]:
    """The direction nearest to `target` that moves no row back, and a bound on its rounding."""
    if len(target) == 1:  # the usual case, which need not wait for the import
        return target * (rows @ target >= 0).all(), _ZERO
    from scipy.optimize import nnls

    shares = nnls(rows.T, -target, maxiter=30 * (len(rows) + len(target)))[0]
    noise = _ZERO * max(1, float(np.linalg.norm(target))) + 1e-13 * float(shares.sum())
    return target + shares @ rows, noise


def limits_along(sides: BoolArray, stopped: FloatArray) -> FloatArray:
    """Where the coefficients run to. One that can run either way goes the way that it went."""
    can_fall, can_rise = sides.T
    way = np.where(can_fall & can_rise, stopped, np.where(can_rise, 1, -1))
    return np.where(can_fall | can_rise, np.copysign(np.inf, way), stopped)


def describe_infinite(names: Sequence[str], sides: BoolArray) -> str:
    """Such as "x is -Inf, z is +Inf"."""
    words = {(True, False): "-Inf", (False, True): "+Inf", (True, True): "anywhere in (-Inf, Inf)"}
    pairs = zip(names, map(tuple, sides.tolist()), strict=True)
    return ", ".join(f"{name} is {words[side]}" for name, side in pairs if any(side))
