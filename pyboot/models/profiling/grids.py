"""Where a profile is computed. Limits are interpolated, so R's digits need R's points."""

from __future__ import annotations

import math
from dataclasses import dataclass

from pyboot.models.profiling.surface import Held, Surface

_SHARES_OF_LAST_STEP = (0.2, 0.4, 0.6, 0.8, 0.9)
_FEWEST_POINTS = 5
_FURTHEST = 10  # times the distance at which a quadratic would reach the target
_LEAST_RISE = 0.1


@dataclass(frozen=True)
class Grid:
    """Steps of `step` standard errors, at most `most` on a side, until the root is `target`."""

    target: float
    step: float
    most: int

    def trace(self, surface: Surface, k: int) -> list[Held]:
        """The profile of parameter `k`, from left to right."""
        points = [surface.centre]
        for side in (-1, 1):
            points += self._one_side(surface, k, side, len(points))
        distinct = {point.par[k]: point for point in reversed(points)}
        return [distinct[value] for value in sorted(distinct)]

    def _one_side(self, surface: Surface, k: int, side: int, known: int) -> list[Held]:
        raise NotImplementedError


@dataclass(frozen=True)
class EvenGrid(Grid):
    """Equal steps, as in stats4 and bbmle. Only the latter `visits_bounds`."""

    visits_bounds: bool = False

    def _one_side(self, surface: Surface, k: int, side: int, known: int) -> list[Held]:
        centre, bound = surface.estimate, surface.bound(k, side)
        points: list[Held] = []

        def position(steps: float) -> float:
            return float(centre[k] + side * steps * self.step * surface.scales[k])

        def extend(values: list[float], beyond: float = self.target) -> bool:
            """Add points until one is `beyond`, which is success, or until one cannot be had."""
            for value in values:
                held = surface.hold(k, value, centre) if side * (bound - value) >= 0 else None
                if held is None:
                    return False
                is_in_r = not points or abs(points[-1].root_in_r) < beyond
                points.append(held if is_in_r else held._replace(root_in_r=math.nan))
                if abs(held.root) >= beyond:
                    return True
            return False

        has_arrived = extend([position(steps) for steps in range(1, self.most)])
        taken = len(points)
        if not has_arrived:
            has_arrived = extend([position(taken + share) for share in _SHARES_OF_LAST_STEP])
            if self.visits_bounds and side * (position(taken + 1) - bound) > 0:
                extend([bound])
        elif known + taken < _FEWEST_POINTS:
            extend([position(steps + 0.5) for steps in range(1, taken)], math.inf)
        return points


@dataclass(frozen=True)
class SecantGrid(Grid):
    """Steps along the last secant, each sized to add `step` to the root, as for `nls`."""

    def _one_side(self, surface: Surface, k: int, side: int, known: int) -> list[Held]:
        last, scale = surface.centre, surface.scales[k]
        guess, points = last.par.copy(), list[Held]()
        guess[k] += side * self.step * scale
        guess = guess.clip(surface.lower, surface.upper)
        while len(points) < self.most and abs(last.root) <= self.target:
            distance = abs(guess[k] - surface.estimate[k]) / scale
            is_inside = surface.lower[k] <= guess[k] <= surface.upper[k]
            if not (is_inside and 0 < distance <= _FURTHEST * self.target):
                break
            held = surface.hold(k, guess[k], guess)
            if held is None or (rise := abs(held.root - last.root)) < _LEAST_RISE:
                break
            guess, last = held.par + (held.par - last.par) * self.step / rise, held
            points.append(held)
        return points
