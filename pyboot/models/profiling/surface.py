"""What a fit must provide to be profiled."""

from __future__ import annotations

import math
from typing import ClassVar, NamedTuple

import numpy as np

from pyboot.core.errors import PybootValueError
from pyboot.core.materiality import LOG_LIKELIHOOD_SHORTFALL
from pyboot.core.types import FloatArray
from pyboot.models.intervals import percent_labels


class Held(NamedTuple):
    """The best fit with one parameter held, and the signed root of what that costs in deviance."""

    par: FloatArray
    root: float
    root_in_r: float  # further from 0 where R's search stops short; NaN past the end of R's grid


class HeldMinimum(NamedTuple):
    """A minimum, its deviance above the fit's, and how much higher R's search ends."""

    par: FloatArray
    excess: float
    shortfall: float = 0.0


class ProfileSurface:
    """A deviance around its minimum. Its signed root has a t distribution on `df`."""

    root_name: ClassVar[str] = "z"
    spline_must_rise = False  # whether R interpolates by its spline only if that is monotone

    def __init__(
        self,
        names: tuple[str, ...],
        estimate: FloatArray,
        errors: FloatArray,
        bounds: tuple[FloatArray, FloatArray],
        df: float = math.inf,
    ) -> None:
        self.names, self.estimate, self.df = names, np.array(estimate), df
        self.lower, self.upper = bounds
        # Without standard errors R has no sound grid, and so no interpolated limits to reproduce.
        self.has_r_counterpart = bool(np.isfinite(errors).all())
        # A parameter without a standard error still needs a length for its steps.
        guesses = np.where(self.estimate == 0, 0.1, 0.1 * abs(self.estimate))
        self.scales = np.where(np.isfinite(errors) & (errors > 0), errors, guesses)

    def refit(self, k: int, guess: FloatArray, thorough: bool) -> HeldMinimum:
        """The minimum over all but parameter `k`; its excess is NaN if there is none.

        Unless `thorough`, the search is R's, whose figures are wanted where they are right.
        """
        raise NotImplementedError

    def labels(self, level: float) -> list[str]:
        """The headings of the two limits."""
        return percent_labels(level)

    @property
    def centre(self) -> Held:
        return Held(self.estimate, 0.0, 0.0)

    def bound(self, k: int, side: int) -> float:
        return float((self.lower if side < 0 else self.upper)[k])

    def hold(self, k: int, value: float, guess: FloatArray, thorough: bool = False) -> Held | None:
        """Fit from `guess` with parameter `k` at `value`. None if the model has no value there."""
        guess = guess.clip(self.lower, self.upper)
        guess[k] = value
        par, excess, shortfall = self.refit(k, guess, thorough)
        if not excess < math.inf:
            return None
        if excess < -2 * LOG_LIKELIHOOD_SHORTFALL:
            better = ", ".join(f"{n!r}: {x:.7g}" for n, x in zip(self.names, par, strict=True))
            raise PybootValueError(
                f"Profiling {self.names[k]} found a better fit, so the estimate is not the "
                f"optimum. Fit again with start={{{better}}}."
            )
        side = math.copysign(1, value - self.estimate[k])
        return Held(par, *(side * math.sqrt(max(x, 0)) for x in (excess, excess + shortfall)))
