"""Derivatives along one line through a point, and a search for a step that suits them."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pyboot.core.types import FloatArray
from pyboot.optimizers.derivatives.richardson_kernel import curvatures, slopes

# Estimated errors, as shares of the error that would matter.
_SOUND, _USABLE, _EXCELLENT = 1e-2, 0.3, 1e-5
_STRIDE = np.exp(5 / 3)  # irrational, so that the steps cannot keep time with a periodic function
_MOST_STRIDES = 45  # 32 powers of ten each way
_SHRINKAGE = 2.0 ** np.arange(4)
# Longer halving steps may all be near multiples of a period, and agree on a wrong derivative.
_LONG_STEP = np.pi * _SHRINKAGE[-1]


class Slopes(NamedTuple):
    """Derivatives, their likely errors, the errors that would matter, and the longest steps.

    Each is an array or, for a function with one value, a NumPy scalar, which is ten times quicker.
    """

    value: Any
    error: Any
    tolerance: Any
    step: Any

    @property
    def doubt(self) -> Any:
        return np.fmin(self.error / self.tolerance, np.inf)  # infinite where it is NaN

    @property
    def is_sound(self) -> Any:
        return self.error / self.tolerance <= _SOUND

    @property
    def needs_check(self) -> Any:
        return ~self.is_sound | (self.step > _LONG_STEP)

    @property
    def is_usable(self) -> Any:
        return self.error / self.tolerance <= _USABLE

    def refutes(self, other: FloatArray) -> Any:
        """Where another value is surely and materially wrong."""
        return self.is_usable & ~(abs(other - self.value) <= self.tolerance + self.error)

    def replacing(self, where: Any, other: Slopes) -> Slopes:
        pairs = zip(self, other, strict=True)
        return Slopes(*(np.where(where, new, old)[()] for old, new in pairs))


class Samples(NamedTuple):
    """Ever shorter steps, and for each a function's values ahead of the point and behind it."""

    steps: Any
    ends: FloatArray


class Line(NamedTuple):
    """A function along a line through `x`, where its values are `centre`.

    `moves` pairs each coordinate that changes with its rate of change. `position` is the size of
    that coordinate. A `side` of 1 or -1 puts both halves of a step on that side of x, and 0 one on
    each.
    """

    function: Callable[[FloatArray], Any]
    x: FloatArray
    centre: Any
    moves: list[tuple[int | slice, float]]
    position: Any = 0.0
    side: Any = 0.0

    def at(self, distance: Any) -> Any:
        point = self.x.copy()
        for coordinate, rate in self.moves:
            point[coordinate] += distance * rate
        return self.function(point)

    def ends(self, step: Any) -> tuple[Any, Any]:
        return self.at(step * (1 + self.side)), self.at(-step * (1 - self.side))

    def sample(self, steps: Any) -> Samples:
        return Samples(steps, np.array([self.ends(step) for step in steps]))

    def slope(self, samples: Samples) -> Slopes:
        """The first derivative."""
        return _as_slopes(slopes(*samples, self.centre, self.side))

    def curvature(self, samples: Samples) -> Slopes:
        """The second derivative."""
        return _as_slopes(curvatures(*samples, self.centre))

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
        if not np.count_nonzero(first.needs_check):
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


def _as_slopes(table: FloatArray) -> Slopes:
    return Slopes(table[0], table[1], table[2], table[3])
