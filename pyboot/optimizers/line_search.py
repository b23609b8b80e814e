"""A line search that satisfies the strong Wolfe conditions.

Moré and Thuente (1994), Line search algorithms with guaranteed sufficient decrease, *ACM
Transactions on Mathematical Software* 20, 286-307. The tolerances are those of L-BFGS-B.
"""

from __future__ import annotations

import math
from typing import NamedTuple

_DECREASE, _CURVATURE, _NARROWEST = 1e-3, 0.9, 0.1


def is_acceptable(level: float, descent: float, step: float, value: float, slope: float) -> bool:
    """Whether the conditions hold at `step`, on a line that starts at `level` with `descent`."""
    return value <= level + step * (_DECREASE * descent) and abs(slope) <= _CURVATURE * -descent


class Probe(NamedTuple):
    """The value and slope at one step along the line."""

    step: float
    value: float
    slope: float

    def tilted(self, slope: float) -> Probe:
        """The same probe of the function less a line of the given slope."""
        return Probe(self.step, self.value - self.step * slope, self.slope - slope)


class LineSearch:
    """Keeps an interval of uncertainty, from the `best` step so far to the `other` end."""

    def __init__(self, origin: Probe, first_step: float, longest: float) -> None:
        self.origin = self.best = self.other = origin
        self.longest = longest
        self.bracketed = self.has_turned = False
        self.low, self.high = 0.0, 5 * first_step
        self.width, self.earlier_width = longest, 2 * longest

    def next_step(self, probe: Probe) -> float | None:
        """The step to try after a `probe` that is not acceptable; None if it must do."""
        required = _DECREASE * self.origin.slope
        decreased = probe.value <= self.origin.value + probe.step * required
        self.has_turned |= decreased and probe.slope >= 0
        if (
            (probe.step == self.longest and decreased and probe.slope <= required)
            or (probe.step == 0 and (not decreased or probe.slope >= required))
            or self._is_exhausted(probe.step)
        ):
            return None

        use_auxiliary = not self.has_turned and probe.value <= self.best.value and not decreased
        step = self._narrow(probe, required if use_auxiliary else 0.0)
        best, other = self.best.step, self.other.step
        if self.bracketed:
            if abs(other - best) >= 0.66 * self.earlier_width:
                step = best + 0.5 * (other - best)
            self.earlier_width, self.width = self.width, abs(other - best)
            self.low, self.high = min(best, other), max(best, other)
        else:
            self.low, self.high = step + 1.1 * (step - best), step + 4 * (step - best)
        step = min(max(step, 0.0), self.longest)
        return best if self._is_exhausted(step) else step

    def _is_exhausted(self, step: float) -> bool:
        is_inside = self.low < step < self.high
        return self.bracketed and (not is_inside or self.high - self.low <= _NARROWEST * self.high)

    def _narrow(self, probe: Probe, tilt: float) -> float:
        """Choose a step by the paper's four cases, and move the ends of the interval."""
        new, best, other = probe.tilted(tilt), self.best.tilted(tilt), self.other.tilted(tilt)
        if new.value > best.value:
            self.bracketed, self.other = True, probe
            return _after_rise(best, new)
        if new.slope * math.copysign(1, best.slope) < 0:
            self.bracketed, self.other = True, self.best
            step = _farther(new.step, _cubic(new, best), _secant(new, best))
        elif abs(new.slope) < abs(best.slope):
            step = self._after_flattening(new, best, other)
        elif self.bracketed:
            step = _cubic(new, other)
        else:
            step = self.high if new.step > best.step else self.low
        self.best = probe
        return step

    def _after_flattening(self, new: Probe, best: Probe, other: Probe) -> float:
        forwards = new.step > best.step
        cubic, secant = _cubic(new, best), _secant(new, best)
        if not (cubic - new.step) * (new.step - best.step) > 0:  # no minimum lies ahead
            cubic = self.high if forwards else self.low
        if not self.bracketed:
            return max(self.low, min(self.high, _farther(new.step, cubic, secant)))
        step = cubic if abs(cubic - new.step) < abs(secant - new.step) else secant
        limit = new.step + 0.66 * (other.step - new.step)
        return min(limit, step) if forwards else max(limit, step)


def _after_rise(best: Probe, new: Probe) -> float:
    span = new.step - best.step
    chord = _ratio(best.value - new.value, span)
    cubic, quadratic = (
        _cubic(best, new),
        best.step + _ratio(best.slope, chord + best.slope) / 2 * span,
    )
    if abs(cubic - best.step) < abs(quadratic - best.step):
        return cubic
    return cubic + (quadratic - cubic) / 2


def _cubic(a: Probe, b: Probe) -> float:
    """The minimiser of the cubic through two probes; NaN if it has none."""
    span = b.step - a.step
    theta = _ratio(3 * (a.value - b.value), span) + a.slope + b.slope
    size = max(abs(theta), abs(a.slope), abs(b.slope)) or 1.0
    square = (theta / size) ** 2 - a.slope / size * (b.slope / size)
    gamma = math.copysign(size * math.sqrt(square), span) if square > 0 else math.nan
    return a.step + _ratio(gamma - a.slope + theta, gamma - a.slope + gamma + b.slope) * span


def _secant(a: Probe, b: Probe) -> float:
    return a.step + _ratio(a.slope, a.slope - b.slope) * (b.step - a.step)


def _farther(origin: float, first: float, second: float) -> float:
    return first if abs(first - origin) > abs(second - origin) else second


def _ratio(above: float, below: float) -> float:
    return above / below if below else math.nan
