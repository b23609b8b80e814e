"""The profile t function of a nonlinear regression, and ``confint``."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyboot.core.checks import as_count, as_level, as_positive
from pyboot.core.errors import PybootValueError
from pyboot.core.generics import confint
from pyboot.core.lazy import pd
from pyboot.core.printing import round_decimals
from pyboot.core.types import FloatArray
from pyboot.models.generics import profile, surface_of
from pyboot.models.intervals import chosen_positions
from pyboot.models.nonlinear.control import NlsControl
from pyboot.models.nonlinear.gauss_newton import GaussNewton
from pyboot.models.nonlinear.problem import EPSILON, length
from pyboot.models.nonlinear.result import NonlinearFit
from pyboot.models.nonlinear.trust_region import descend
from pyboot.models.profiling.grids import SecantGrid
from pyboot.models.profiling.result import Profile, cutoff_for, traced
from pyboot.models.profiling.surface import HeldMinimum, ProfileSurface
from pyboot.optimizers.review import off_the_record


@surface_of.register(NonlinearFit)
class SumOfSquares(ProfileSurface):
    """The residual sum of squares, in units of the residual variance."""

    root_name = "tau"

    def __init__(self, fit: NonlinearFit) -> None:
        bounds = fit.settings.lower, fit.settings.upper
        super().__init__(
            fit.curve.layout.names, fit.coefficients, fit.errors, bounds, fit.df_residual
        )
        self.fit, self.problem = fit, fit.curve.problem(*bounds)
        if not fit.df_residual or math.sqrt(fit.rss) <= 1e3 * EPSILON * length(self.problem.y):
            raise PybootValueError("The curve fits exactly, so there is no variance to profile by.")

    def labels(self, level: float) -> list[str]:
        return [f"{x:g}%" for x in round_decimals(np.array([1 - level, 1 + level]) * 50, 1)]

    def refit(self, k: int, guess: FloatArray, thorough: bool) -> HeldMinimum:
        free, par = np.arange(len(guess)) != k, guess.copy()
        with off_the_record():
            if free.any():
                part = self.problem.holding(guess, free)
                stop = GaussNewton(part, NlsControl()).run(guess[free])
                if not stop.has_converged or (
                    thorough
                    and part.has_doubtful_steps(stop.par, stop.values, stop.tangent.jacobian)
                ):
                    stop = descend(part, stop.par, rounds=1)
                par[free] = stop.par
            rss = length(self.problem.y - self.problem.values(par)) ** 2
        return HeldMinimum(par, (rss - self.fit.rss) / self.fit.sigma**2)


@profile.register(NonlinearFit)
def _profile(
    fitted: NonlinearFit,
    /,
    which: Any = None,
    maxpts: int = 100,
    alphamax: float = 0.01,
    delta_t: float | None = None,
) -> Profile:
    surface = SumOfSquares(fitted)
    target = cutoff_for(1 - as_level("alphamax", alphamax), surface.df)
    step = target / 5 if delta_t is None else as_positive("delta_t", delta_t)
    return traced(fitted, surface, SecantGrid(target, step, as_count("maxpts", maxpts, 1)), which)


@confint.register(NonlinearFit)
def _confint(object: NonlinearFit, /, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
    level, chosen = as_level("level", level), chosen_positions(object.curve.layout.names, parm)
    return confint(_profile(object, chosen, alphamax=(1 - level) / 4), level=level)
