"""Finds mass that adaptive quadrature stepped over, and integrates around it.

QUADPACK refines only where its first 15 or 21 points disagree by more than the absolute tolerance.
It therefore accepts next to nothing for a peak that lies between them, or for any small integrand.
"""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from typing import TypeAlias

import numpy as np

from pyboot.core.types import FloatArray
from pyboot.optimizers.objective import UserFunction
from pyboot.optimizers.quadpack_kernel import STEEP, Integral, Integrand

Vectorised: TypeAlias = Callable[[FloatArray], FloatArray]

_SURVEY_SPACINGS = (0.05, 0.002)  # relative to the distance from zero or from a limit
_NEAREST, _FARTHEST = 1e-12, 1e12  # those distances, on an infinite range
_MOST_PEAKS = 20
_MOST_JUMPS = 100
_ZOOMS = 12
_ACCURACY = 1e-9


def integrate_around_peaks(
    f: Vectorised, lower: float, upper: float, x: FloatArray, size: FloatArray
) -> tuple[Integral, float]:
    """The integral, and roughly that of the size of f, which is known to be `size` at `x`."""
    for spacing in _SURVEY_SPACINGS:
        grid = _survey_points(lower, upper, spacing)
        x, order = np.unique(np.concatenate([x, grid]), return_index=True)
        size = np.concatenate([size, abs(f(grid))])[order]
        if size.any() and len(x) > 1:
            break
    else:
        return Integral(0.0, 0.0, 1), 0.0
    cuts = sorted({*_around_peaks(f, lower, upper, x, size), *_jumps(f, x, size)})
    pieces = [_piece(f, a, b) for a, b in itertools.pairwise(cuts)]
    value = math.fsum(piece.value for piece in pieces)
    mass = sum(abs(piece.value) for piece in pieces)
    error = sum(p.error if p.has_sound_error else max(p.error, abs(p.value)) for p in pieces)
    return Integral(value, error, sum(piece.subdivisions for piece in pieces)), mass


def _survey_points(lower: float, upper: float, spacing: float) -> FloatArray:
    """Points that crowd towards zero and each finite limit, since a peak may be of any scale."""
    width = upper - lower
    anchors = {end for end in (lower, upper) if math.isfinite(end)} | {0.0}
    farthest = width if width < math.inf else min(_FARTHEST * max(1, *map(abs, anchors)), 1e300)
    nearest = max(_NEAREST * min(width, 1.0), math.ulp(0))
    distances = np.exp(np.arange(math.log(nearest), math.log(farthest), spacing))
    points = np.concatenate([a + sign * distances for a in anchors for sign in (-1, 1)])
    return np.unique(points[(lower < points) & (points < upper)])


def _around_peaks(
    f: Vectorised, lower: float, upper: float, x: FloatArray, size: FloatArray
) -> set[float]:
    """Ends of intervals that are as narrow as each peak beside it, and widen away from it."""
    padded = np.concatenate([[0.0], size, [0.0]])
    tops = np.flatnonzero((size > padded[:-2]) & (size >= padded[2:]))
    is_lone = size > STEEP * np.maximum(padded[:-2], padded[2:])
    shares = size * np.gradient(x)
    weights = np.where(is_lone, math.inf, shares)
    tops = tops[np.argsort(-weights[tops], kind="stable")[:_MOST_PEAKS]]
    massive = np.flatnonzero(shares >= 1e-16 * shares.max())
    first = x[max(int(min(massive[0], tops.min())) - 1, 0)]
    last = x[min(int(max(massive[-1], tops.max())) + 1, len(x) - 1)]
    around_tops = (x.take([k - 1, k, k + 1], mode="clip").tolist() for k in tops.tolist())
    peaks = sorted(_zoom(f, *three) for three in around_tops)
    borders = [first, *((a[0] + b[0]) / 2 for a, b in itertools.pairwise(peaks)), last]
    cuts = {lower, upper, *borders}
    for (centre, width), (left, right) in zip(peaks, itertools.pairwise(borders), strict=True):
        reaches = width * 4.0 ** np.arange(60)
        around = np.concatenate([centre - reaches, [centre], centre + reaches])
        cuts.update(around[(left < around) & (around < right)].tolist())
    return set(map(float, cuts))


def _jumps(f: Vectorised, x: FloatArray, size: FloatArray) -> list[float]:
    """Where f steps up or down. QUADPACK misses a step beyond an interval's outermost point."""
    changes, gaps = abs(np.diff(size)), np.diff(x)
    slopes = np.concatenate([[0.0], changes / gaps, [0.0]])
    is_abrupt = slopes[1:-1] > 3 * np.minimum(slopes[:-2], slopes[2:])
    stakes = changes * gaps * is_abrupt
    chosen = np.argsort(-stakes, kind="stable")[:_MOST_JUMPS]
    chosen = chosen[stakes[chosen] > _ACCURACY * (size[1:] @ gaps)]
    if not len(chosen):
        return []
    left, right, rows = x[chosen], x[chosen + 1], np.arange(len(chosen))
    for _ in range(_ZOOMS):
        grid = np.linspace(left, right, 17, axis=1)
        steps = abs(np.diff(abs(f(grid.ravel())).reshape(grid.shape)))
        k = steps.argmax(axis=1)
        left, right, heights = grid[rows, k], grid[rows, k + 1], steps[rows, k]
    # Where f is only steep, the step has shrunk with the interval.
    return [*left[heights > 1e-3 * changes[chosen]].tolist()]


def _zoom(f: Vectorised, left: float, centre: float, right: float) -> tuple[float, float]:
    """The top of the peak between `left` and `right`, and a width over which it is nearly level."""
    for _ in range(_ZOOMS):
        x = np.unique([*np.linspace(left, centre, 9), *np.linspace(centre, right, 9)])
        size = abs(f(x))
        k = int(size.argmax())
        before, after = max(k - 1, 0), min(k + 1, len(x) - 1)
        centre = float(x[k])
        if 2 * min(size[before], size[after]) >= size[k]:
            break
        left, right = x[before], x[after]
    return centre, float(right - left)


def _piece(f: Vectorised, start: float, end: float) -> Integral:
    """QUADPACK looks at a tail on the scale of 1, so a tail is stretched to that of its end."""
    scale = 1.0 if math.isfinite(end - start) else min(abs(start), abs(end)) or 1.0
    stretched = f if scale == 1 else lambda t: np.nan_to_num(scale * f(scale * t))
    integrand = Integrand(UserFunction("f", stretched, {}, "x"), start / scale, end / scale)
    return integrand.integral(_ACCURACY, 0.0, 50)
