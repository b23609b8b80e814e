"""Derivatives along one line by Richardson's extrapolation, and a search for a step that suits.

The difference between the last two extrapolations estimates the error (Ridders, 1982, Advances in
Engineering Software 4, 75-76). It needs no further values of the function.
"""

from __future__ import annotations

import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from pyboot.core.materiality import DERIVATIVE_GAP
from pyboot.core.types import BoolArray, FloatArray

EPSILON = sys.float_info.epsilon

# Estimated errors, as shares of the error that would matter.
_SOUND, _USABLE, _EXCELLENT = 1e-2, 0.3, 1e-5
_STRIDE = np.exp(5 / 3)  # irrational, so that the steps cannot keep time with a periodic function
_MOST_STRIDES = 45  # 32 powers of ten each way
_SHRINKAGE = 2.0 ** np.arange(4)
# Longer halving steps may all be near multiples of a period, and agree on a wrong derivative.
_LONG_STEP = np.pi * _SHRINKAGE[-1]


def extrapolate(quotients: FloatArray, gain: float = 4.0) -> tuple[FloatArray, FloatArray]:
    """The limit of the rows, whose leading error falls by `gain` from each to the next.

    Also gives the change that the last round made.
    """
    coarser = quotients
    for power in range(1, len(quotients)):
        coarser = quotients
        quotients = (coarser[1:] * gain**power - coarser[:-1]) / (gain**power - 1)
    return quotients[0], abs(quotients[0] - coarser[0])


class Slopes(NamedTuple):
    """Derivatives, their likely errors, the errors that would matter, and the longest steps."""

    value: FloatArray
    error: FloatArray
    tolerance: FloatArray
    step: FloatArray

    @property
    def doubt(self) -> FloatArray:
        return np.fmin(self.error / self.tolerance, np.inf)  # infinite where it is NaN

    @property
    def is_sound(self) -> BoolArray:
        return self.doubt <= _SOUND

    @property
    def needs_check(self) -> BoolArray:
        return np.asarray(~self.is_sound | (self.step > _LONG_STEP))

    @property
    def is_usable(self) -> BoolArray:
        return self.doubt <= _USABLE

    def refutes(self, other: FloatArray) -> BoolArray:
        """Where another value is surely and materially wrong."""
        return self.is_usable & ~(abs(other - self.value) <= self.tolerance + self.error)

    def replacing(self, where: BoolArray, other: Slopes) -> Slopes:
        return Slopes(*(np.where(where, new, old) for old, new in zip(self, other, strict=True)))


class Samples(NamedTuple):
    """A function's values at both ends of ever shorter steps, with a row for each step."""

    steps: FloatArray
    ahead: FloatArray
    behind: FloatArray


@dataclass(frozen=True)
class Line:
    """A function of the distance from a point, where its values are `centre`.

    `position` is the size of the coordinate that moves. A `side` of 1 or -1 puts both halves of a
    step on that side of the point, and 0 one on each.
    """

    function: Callable[[Any], FloatArray]
    centre: FloatArray
    position: Any
    side: Any = 0.0

    def ends(self, step: Any) -> tuple[FloatArray, FloatArray]:
        return self.function(step * (1 + self.side)), self.function(-step * (1 - self.side))

    def samples(self, steps: Any, ends: list[tuple[FloatArray, FloatArray]]) -> Samples:
        ahead, behind = np.array(ends).swapaxes(0, 1)
        return Samples(np.reshape(steps, (len(ends), -1)) * np.ones(ahead.shape), ahead, behind)

    def sample(self, steps: Any) -> Samples:
        return self.samples(steps, [self.ends(step) for step in steps])

    def slope(self, samples: Samples) -> Slopes:
        """The first derivative."""
        steps, ahead, behind = samples
        quotients, height = (ahead - behind) / (2 * steps), self._height(samples)
        value, error = extrapolate(quotients)
        # A narrow peak between the steps leaves their differences alone, but it shows in the
        # midpoints, which should tend to the value at the centre.
        bends = (ahead + behind) / 2 - self.centre
        error = error + abs(extrapolate(bends)[0]) / steps[-1]
        is_central = self.side == 0
        if not np.all(is_central):
            value, error = np.where(is_central, (value, error), extrapolate(quotients, 2.0))
        # No optimum is located more closely than this, so a smaller slope is as good as zero.
        bend = np.where(is_central, abs(bends[0]), abs(quotients[0] - quotients[1]) * steps[0])
        level = np.sqrt(50 * EPSILON * height) * np.sqrt(np.maximum(bend - 4 * EPSILON * height, 0))
        slack = level / steps[0] + 1e-9 * abs(quotients).max(axis=0)
        error = error + EPSILON * height / steps[-1]
        return Slopes(value, error, DERIVATIVE_GAP * abs(value) + slack, steps[0])

    def curvature(self, samples: Samples) -> Slopes:
        """The second derivative."""
        steps, ahead, behind = samples
        height = self._height(samples)
        value, error = extrapolate((ahead - 2 * self.centre + behind) / steps**2)
        slope = (ahead[-1] - behind[-1]) / (2 * steps[-1])
        slack = np.sqrt(EPSILON) * slope * (slope / height)  # below this, the line is straight
        error = error + 4 * EPSILON * height / steps[-1] ** 2
        return Slopes(value, error, DERIVATIVE_GAP * abs(value) + slack, steps[0])

    def _height(self, samples: Samples) -> FloatArray:
        return np.asarray(abs(np.concatenate([*samples[1:], self.centre[None]])).max(axis=0))

    def improved(
        self,
        first: Slopes,
        derive: Callable[[Samples], Slopes],
        step: Any,
        settled: Any = False,
    ) -> Slopes:
        """`first` where it is sound or `settled`, and elsewhere the best that other steps give.

        Shorter steps come first, because from far enough away many functions look straight.
        """
        if not first.needs_check.any():
            return first
        if (first.is_sound & first.needs_check & ~np.array(settled)).any():
            second = derive(self.sample(self._exact_steps(step / _STRIDE)))
            first = first._replace(error=np.fmax(first.error, abs(first.value - second.value)))
        best, wanted = first, ~first.is_sound & np.isfinite(self.centre) & ~np.array(settled)
        for stride in (1 / _STRIDE, _STRIDE):
            previous, is_open = first, wanted
            for count in range(1, _MOST_STRIDES + 1):
                if not is_open.any():
                    break
                found = derive(self.sample(self._exact_steps(step * stride**count)))
                # Rounding can make one set of steps agree by chance, but hardly two.
                error = np.maximum(found.error, abs(found.value - previous.value))
                previous, found = found, found._replace(error=error)
                is_better = found.doubt < best.doubt
                best = best.replacing(is_open & is_better, found)
                is_past_best = best.is_usable & (found.doubt > 10 * best.doubt) & (count > 1)
                is_open = is_open & (best.doubt > _EXCELLENT) & ~is_past_best & (found.step > 0)
            wanted = wanted & ~best.is_sound
        return best

    def _exact_steps(self, longest: Any) -> list[Any]:
        """Halving steps that the coordinate can take without rounding."""
        shortest = (self.position + longest / _SHRINKAGE[-1]) - self.position
        return [shortest * factor for factor in _SHRINKAGE[::-1]]
