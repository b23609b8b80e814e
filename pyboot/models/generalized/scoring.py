"""Fisher scoring (Nelder and Wedderburn 1972), from the start to the warnings at the end."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from pyboot.core.errors import warn
from pyboot.core.types import FloatArray
from pyboot.models.generalized.control import Control
from pyboot.models.generalized.families import Family
from pyboot.models.generalized.laws import Response
from pyboot.models.generalized.links import EPS
from pyboot.models.generalized.response import starting_means
from pyboot.models.least_squares import decompose


class Solution(NamedTuple):
    """Where scoring stopped. The working `weights` are those that its last step used."""

    coefficients: FloatArray
    eta: FloatArray
    mu: FloatArray
    weights: FloatArray
    deviance: float
    rank: int
    iterations: int
    converged: bool
    boundary: bool


def fisher_scoring(
    x: FloatArray,
    response: Response,
    family: Family,
    offset: FloatArray,
    control: Control,
    eta_start: FloatArray | None = None,
    start: FloatArray | None = None,
) -> Solution:
    """Fit the columns of `x`, giving NaN to those that earlier ones explain. R: ``glm.fit``."""
    from pyboot.models.generalized.path import Path, iterate, needs_start  # loads statsmodels

    with np.errstate(all="ignore"):
        path = Path(family, response, control)
        from_start = eta_start is None and start is not None
        if x.shape[1] == 0:
            eta_start = offset
        elif eta_start is None and start is not None:
            eta_start = offset + x @ start
        elif eta_start is None:
            eta_start = family.curves.predictor(starting_means(response, family))
        if not path.move_to(eta_start):
            raise needs_start("its starting values", family)
        weighted = x * np.sqrt(path.weights(path.mu))[:, None]
        kept = decompose(weighted, control.rank_tolerance).kept
        coefficients = np.full(x.shape[1], np.nan)
        boundary, converged = False, True
        if len(kept):
            coefficients[kept], boundary = iterate(x[:, kept], offset, path, from_start)
            converged = path.has_converged()
        elif not path.move_to(offset):
            raise needs_start("the offset", family)
    solution = Solution(
        coefficients,
        path.eta,
        path.mu,
        path.last_weights,
        path.current_deviance,
        len(kept),
        path.steps,
        converged,
        boundary,
    )
    _warn_of_trouble(solution, family)
    return solution


def _warn_of_trouble(solution: Solution, family: Family) -> None:
    if not solution.converged:
        warn(
            f"glm: algorithm did not converge in {solution.iterations} iterations. "
            'Look for separation, or allow more with control={"maxit": 100}.'
        )
    if solution.boundary:
        warn("glm: algorithm stopped at boundary value.")
    lowest, highest = solution.mu.min(), solution.mu.max()
    if family.family == "binomial" and (lowest < 10 * EPS or highest > 1 - 10 * EPS):
        warn(
            "glm: fitted probabilities numerically 0 or 1 occurred. If the predictors separate "
            "successes from failures, some estimates are really infinite."
        )
    if family.family == "poisson" and lowest < 10 * EPS:
        warn("glm: fitted rates numerically 0 occurred.")
