"""The profile of a likelihood, and ``confint`` of `mle` and `mle2`."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_count, as_flag, as_level, as_positive
from pyboot.core.coerce import as_vector
from pyboot.core.errors import WarningsOnce, bad_value, unwarned
from pyboot.core.generics import confint
from pyboot.core.lazy import pd
from pyboot.core.types import FloatArray
from pyboot.models.generics import profile, surface_of
from pyboot.models.intervals import chosen_positions, wald_intervals
from pyboot.models.likelihood.dialects import Stats4
from pyboot.models.likelihood.functions import Objective
from pyboot.models.likelihood.result import LikelihoodFit
from pyboot.models.likelihood.search import LikelihoodSearch
from pyboot.models.profiling.grids import EvenGrid
from pyboot.models.profiling.result import Profile, solved_intervals, traced
from pyboot.models.profiling.surface import HeldMinimum, ProfileSurface
from pyboot.optimizers.search import Bounds, limits_of


class LikelihoodSurface(ProfileSurface):
    """Twice a minus log-likelihood, which is `minimum` at the estimate."""

    def __init__(
        self,
        search: LikelihoodSearch,
        estimate: FloatArray,
        errors: FloatArray,
        minimum: float,
        dialect: Stats4,
    ) -> None:
        super().__init__(search.names, estimate, errors, (search.lower, search.upper))
        self.search, self.minimum, self.dialect = search, minimum, dialect
        self.spline_must_rise = dialect.spline_must_rise

    def refit(self, k: int, guess: FloatArray, thorough: bool) -> HeldMinimum:
        free, par = np.arange(len(guess)) != k, guess.copy()
        part = self.search.holding(guess, free)
        minimise = part.minimise if self.has_r_counterpart and not thorough else part.thorough
        try:
            with unwarned():
                found = minimise(guess[free])
        except (ArithmeticError, ValueError):  # the model has no value here
            return HeldMinimum(par, math.nan)
        par[free] = found.par
        return HeldMinimum(par, 2 * (found.value - self.minimum), 2 * found.shortfall)


@surface_of.register(LikelihoodFit)
def _of_fit(fit: LikelihoodFit, /) -> LikelihoodSurface:
    return LikelihoodSurface(fit.search(), fit.coef, fit.errors, fit.min, fit.settings.dialect)


def exact_surface(fit: Any, objective: Objective, bounds: Bounds | None) -> LikelihoodSurface:
    """The surface of a fit with an `estimate` and its `sd`, which R cannot profile."""
    names = fit.estimate.names
    search = LikelihoodSearch(objective, None, names, *limits_of(bounds, len(names)), "BFGS", {})
    with np.errstate(all="ignore"):  # R's estimate may be a little short, and limits are exact
        best = search.thorough(np.array(fit.estimate))
    surface = LikelihoodSurface(search, best.par, np.array(fit.sd), best.value, Stats4())
    surface.has_r_counterpart = False
    return surface


@profile.register(LikelihoodFit)
def likelihood_profile(
    fitted: Any,
    /,
    which: Any = None,
    maxsteps: int = 100,
    alpha: float = 0.01,
    zmax: float | None = None,
    del_: float | None = None,
    *,
    std_err: Any = None,
) -> Profile:
    """The method of `profile` for any fit that has a `LikelihoodSurface`."""
    surface = surface_of(fitted)
    size, dialect = len(surface.names), surface.dialect
    if std_err is not None:
        errors = [as_positive("std_err", x) for x in as_vector("std_err", std_err)]
        if len(errors) not in (1, size):
            raise bad_value(
                "std_err", f"be one number, or one for each of {surface.names}", std_err
            )
        surface.scales = np.resize(errors, size)
    usual = dialect.profile_target(as_level("alpha", alpha), max(size, 1))
    target = usual if zmax is None else as_positive("zmax", zmax)
    step = target / 5 if del_ is None else as_positive("del_", del_)
    grid = EvenGrid(target, step, as_count("maxsteps", maxsteps, 2), dialect.visits_bounds)
    with WarningsOnce():
        return traced(fitted, surface, grid, which)


@confint.register(LikelihoodFit)
def _confint(
    object: LikelihoodFit,
    /,
    parm: Any = None,
    level: float = 0.95,
    method: str = "spline",
    quietly: bool = False,
) -> pd.DataFrame:
    as_flag("quietly", quietly)  # R's "Profiling..." is never printed
    method, names = as_choice("method", method, ("spline", "uniroot", "quad")), object.free_names
    if method == "quad":
        return wald_intervals(names, object.coef, object.errors, math.inf, parm, level)
    if method == "uniroot":
        return solved_intervals(_of_fit(object), parm, level)
    level, chosen = as_level("level", level), chosen_positions(names, parm)
    with unwarned():  # confint warns of a wrong point in R's profile only if it moves a limit
        traces = likelihood_profile(object, chosen)
    return confint(traces, level=level)
