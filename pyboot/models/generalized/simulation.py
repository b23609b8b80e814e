"""``simulate`` for a generalized linear model, with R's order of draws."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from pyboot.core.errors import PybootValueError, bad_value, warn
from pyboot.core.lazy import pd
from pyboot.core.scipy_routines import special
from pyboot.core.types import FloatArray
from pyboot.formula.variables import Factor, Matrix
from pyboot.models.generalized.fit import GeneralizedFit
from pyboot.models.generics import simulate
from pyboot.models.linear.methods import simulated

_SHAPE_TOLERANCE = sys.float_info.epsilon**0.25
_SHAPE_ITERATIONS = 10


@simulate.register(GeneralizedFit)
def _simulate(object: GeneralizedFit, /, nsim: int = 1, seed: int | None = None) -> pd.DataFrame:
    frame, rows = object.frame, object.frame.padded_labels()
    draws, names = simulated(lambda count: _draw(object, count), frame.n, nsim, seed)
    response, trials = frame.response, object.prior_weights[:, None]
    if levels := _levels(response):
        codes = frame.pad(draws, -1).astype(np.int64).T
        columns = [pd.Categorical.from_codes(column, levels) for column in codes]
        return pd.DataFrame(dict(zip(names, columns, strict=True)), rows)
    if object.response.trials is not None and isinstance(response, Matrix):
        counts = np.stack([draws, trials - draws], axis=2).reshape(frame.n, -1)
        given = response.names or ("", "")
        header = [names, [given[0] or "successes", given[1] or "failures"]]
        return pd.DataFrame(frame.pad(counts), rows, pd.MultiIndex.from_product(header))
    if object.family.law.is_of_shares:
        draws = draws / np.where(trials > 0, trials, np.nan)
    return pd.DataFrame(frame.pad(draws), rows, names)


def _levels(response: Any) -> tuple[str, ...]:
    """The levels of a factor; none for any other response."""
    return response.levels if isinstance(response, Factor) and response.kind != "logical" else ()


def _draw(fit: GeneralizedFit, count: int) -> Any:
    from pyboot import rng

    family, means, weights = fit.family.family, fit.fitted_values, fit.prior_weights
    if family == "binomial":
        if (weights % 1).any():
            raise bad_value("The weights", "be whole numbers of trials to simulate", weights)
        levels = _levels(fit.frame.response)
        if len(levels) not in (0, 2):
            raise PybootValueError("simulate needs a factor response to have two levels.")
        return rng.rbinom(count, 1 if levels else weights, means)
    if family == "poisson":
        if (weights != 1).any():
            warn("simulate is ignoring the prior weights of this Poisson fit.")
        return rng.rpois(count, means)
    if family not in ("gaussian", "Gamma"):
        raise bad_value("The family", "be gaussian, binomial, poisson or Gamma to simulate", family)
    if not (fit.df_residual and fit.deviance > 0 and weights.all()):
        raise PybootValueError("simulate needs residual variation, and no weight of zero.")
    if family == "gaussian":
        return rng.rnorm(count, means, np.sqrt(fit.deviance / fit.df_residual / weights))
    shape = _gamma_shape(fit) * weights
    return rng.rgamma(count, shape, shape / means)


def _gamma_shape(fit: GeneralizedFit) -> float:
    """Newton's method from the approximation of McCullagh and Nelder (1989), section 8.3.6."""
    weights: FloatArray = fit.prior_weights
    mean_deviance = fit.deviance / fit.df_residual
    shape = (6 + 2 * mean_deviance) / (mean_deviance * (6 + mean_deviance))
    for _ in range(_SHAPE_ITERATIONS):
        score = (
            weights @ (np.log(weights * shape) - special.digamma(weights * shape))
            - fit.deviance / 2
        )
        step = score / (weights @ (weights * special.polygamma(1, weights * shape) - 1 / shape))
        shape += step
        if abs(step) <= _SHAPE_TOLERANCE:
            break
    return float(shape)
