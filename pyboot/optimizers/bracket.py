"""An interval over which a function changes sign, widened as R's ``uniroot`` widens it."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable

from pyboot.core.errors import PybootValueError

_SIDES = ((0, -1.0), (1, 1.0))  # each end's position, and the direction that leads outwards


class Bracket:
    """Two ends, the values there, and the number of steps spent on moving them."""

    def __init__(
        self,
        f: Callable[[float], float],
        ends: list[float],
        values: list[float],
        most_steps: int,
        trace: int,
    ) -> None:
        self.f, self.ends, self.values = f, ends, values
        self.most_steps, self.trace = most_steps, trace
        self.steps = 0

    def enclose_root(self, extension: str) -> None:
        """Make sure of a change of sign, moving the ends if `extension` allows."""
        if any(map(math.isnan, self.values)):
            raise self._failure("f is NaN at an end", "Choose an interval where f is defined.")
        slope = {"upX": 1, "downX": -1}.get(extension, 0)
        is_misplaced = slope * self.values[0] > 0 or slope * self.values[1] < 0
        if is_misplaced or (extension == "yes" and self._has_one_sign()):
            self._widen(slope)
        if self._has_one_sign() or not all(map(math.isfinite, self.ends + self.finite_values())):
            fix = "Widen the interval, or use extendInt='yes'." if extension == "no" else ""
            raise self._failure("f() values at end points not of opposite sign", fix)

    def finite_values(self) -> list[float]:
        """The values at the ends, with the largest double for an infinity."""
        largest = sys.float_info.max
        return [math.copysign(largest, y) if math.isinf(y) else y for y in self.values]

    def _has_one_sign(self) -> bool:
        return all(y > 0 for y in self.values) or all(y < 0 for y in self.values)

    def _widen(self, slope: int) -> None:
        if self.trace:
            print(
                "search in [{:g},{:g}]".format(*self.ends), end=" ... " if self.trace < 2 else "\n"
            )
        strides = [0.01 * max(1e-4, abs(end)) for end in self.ends]
        if slope:
            self._widen_in_turn(strides, slope)
        else:
            self._widen_together(strides)
        if self.trace == 1:
            print("extended to [{:g}, {:g}] in {} steps".format(*self.ends, self.steps))

    def _widen_together(self, strides: list[float]) -> None:
        while self._has_one_sign() and any(map(math.isfinite, self.ends)):
            self._count_step()
            for side, outwards in _SIDES:
                if math.isfinite(self.ends[side]):
                    x = self.ends[side] + outwards * strides[side]
                    if math.isnan(y := self.f(x)):
                        strides[side] /= 4
                    else:
                        self.ends[side], self.values[side] = x, y
                strides[side] *= 2
            if self.trace > 1:
                print(" .. modified lower,upper: ({:15g},{:15g})".format(*self.ends))

    def _widen_in_turn(self, strides: list[float], slope: int) -> None:
        for side, outwards in _SIDES:
            while slope * outwards * self.values[side] < 0:
                self._count_step()
                self.ends[side] += outwards * strides[side]
                self.values[side] = self.f(self.ends[side])
                strides[side] *= 2
                if self.trace > 1:
                    print(f" .. modified {('lower', 'upper')[side]}: {self.ends[side]:g}")

    def _count_step(self) -> None:
        if self.steps == self.most_steps:
            raise self._failure(f"no sign change found in {self.steps} iterations", "")
        self.steps += 1

    def _failure(self, what: str, fix: str) -> PybootValueError:
        seen = " and ".join(
            f"f({x:g}) = {y:g}" for x, y in zip(self.ends, self.values, strict=True)
        )
        return PybootValueError(f"{what}: {seen}. {fix}".rstrip())
