"""Where a profile is computed.

A profile is a curve of constrained minima, followed outward from the estimate by prediction and
correction: guess the next point, then fit the other parameters from that guess (Bates and Watts
1988, section 6.1). Grids differ in their guesses. Limits are interpolated, so R's digits need R's
points, and the constants here are R's.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass

from pyboot.core.types import FloatArray
from pyboot.models.profiling.surface import Held, ProfileSurface

_CLOSING_TENTHS = (2, 4, 6, 8, 9)  # where a whole step fails, these tenths of it are tried
_FEWEST_POINTS = 5  # for a spline
_FURTHEST = 10  # times the distance at which a quadratic would reach the target
_LEAST_RISE = 0.1


@dataclass(frozen=True)
class Ray:
    """One `side` of the estimate of parameter `k`, measured in steps of `step` standard errors."""

    surface: ProfileSurface
    k: int
    side: int
    step: float

    def at(self, steps: float) -> FloatArray:
        """The estimates, with this parameter moved outward."""
        par = self.surface.estimate.copy()
        par[self.k] += self.side * steps * self.step * self.surface.scales[self.k]
        return par

    def steps_to(self, par: FloatArray) -> float:
        distance = self.side * (par[self.k] - self.surface.estimate[self.k])
        return float(distance / (self.step * self.surface.scales[self.k]))

    def mark_of(self, point: Held) -> tuple[int, int]:
        """The distance to a point, in whole steps and tenths."""
        return divmod(round(10 * self.steps_to(point.par)), 10)

    def within_bounds(self, par: FloatArray) -> FloatArray:
        return par.clip(self.surface.lower, self.surface.upper)

    def corrected(self, guess: FloatArray, last: Held) -> Held | None:
        """The point of the profile at `guess`, if there is one between `last` and the bound."""
        value, bound = guess[self.k], self.surface.bound(self.k, self.side)
        is_ahead = self.side * last.par[self.k] < self.side * value <= self.side * bound
        return self.surface.hold(self.k, value, guess) if is_ahead else None


@dataclass(frozen=True)
class Grid:
    """Steps of `step` standard errors, at most `most` on a side, until the root is `target`."""

    target: float
    step: float
    most: int

    def guesses(self, ray: Ray, path: list[Held]) -> Iterator[FloatArray]:
        """Guesses at the next point of a `path` from the estimate, the preferred one first."""
        raise NotImplementedError

    def finished(self, ray: Ray, path: list[Held], known: int) -> list[Held]:
        """The points that a path adds to the profile, which has `known` points so far."""
        raise NotImplementedError

    def trace(self, surface: ProfileSurface, k: int) -> list[Held]:
        """The profile of parameter `k`, from left to right."""
        points = [surface.centre]
        for side in (-1, 1):
            ray = Ray(surface, k, side, self.step)
            points += self.finished(ray, self._followed(ray), len(points))
        return sorted(points, key=lambda point: point.par[k])

    def _followed(self, ray: Ray) -> list[Held]:
        path = [ray.surface.centre]
        while abs(path[-1].root) < self.target:
            fits = (ray.corrected(guess, path[-1]) for guess in self.guesses(ray, path))
            if (point := next(filter(None, fits), None)) is None:
                break
            path.append(point)
        return path


@dataclass(frozen=True)
class EvenGrid(Grid):
    """Equal steps, as in stats4 and bbmle. Only bbmle's grid `visits_bounds`."""

    visits_bounds: bool = False

    def guesses(self, ray: Ray, path: list[Held]) -> Iterator[FloatArray]:
        whole, tenths = ray.mark_of(path[-1])
        if tenths == 0 and whole + 1 < self.most:
            yield ray.at(whole + 1)
        if tenths < _CLOSING_TENTHS[-1]:
            yield ray.at(whole + min(mark for mark in _CLOSING_TENTHS if mark > tenths) / 10)

    def finished(self, ray: Ray, path: list[Held], known: int) -> list[Held]:
        """Add the bound to a side that it cut short, or half steps to one with few points."""
        points, last = _marked_past_r(path[1:], self.target), path[-1]
        whole, tenths = ray.mark_of(last)
        if tenths or abs(last.root) < self.target:
            beyond = ray.at(whole + 1)
            is_cut_short = self.visits_bounds and (ray.within_bounds(beyond) != beyond).any()
            more = [ray.within_bounds(beyond)] if is_cut_short else []
        else:
            is_sparse, last = known + whole < _FEWEST_POINTS, path[0]
            more = [ray.at(mark + 0.5) for mark in range(1, whole)] if is_sparse else []
        return [*points, *filter(None, (ray.corrected(guess, last) for guess in more))]


def _marked_past_r(points: list[Held], target: float) -> list[Held]:
    """Where R's fits stop short, its roots are too large, and its profile ends before ours."""
    count = next((n for n, x in enumerate(points, 1) if abs(x.root_in_r) >= target), len(points))
    return points[:count] + [point._replace(root_in_r=math.nan) for point in points[count:]]


@dataclass(frozen=True)
class SecantGrid(Grid):
    """Each guess extends the last secant so far as to add `step` to the root, as for `nls`."""

    def guesses(self, ray: Ray, path: list[Held]) -> Iterator[FloatArray]:
        if len(path) == 1:
            yield ray.within_bounds(ray.at(1))
        elif len(path) <= self.most and not _has_levelled_off(path):
            slope = (path[-1].par - path[-2].par) / abs(path[-1].root - path[-2].root)
            guess = path[-1].par + slope * self.step
            if ray.steps_to(guess) * self.step <= _FURTHEST * self.target:
                yield guess

    def finished(self, ray: Ray, path: list[Held], known: int) -> list[Held]:
        return path[1:-1] if _has_levelled_off(path) else path[1:]


def _has_levelled_off(path: list[Held]) -> bool:
    return len(path) > 1 and abs(path[-1].root - path[-2].root) < _LEAST_RISE
