"""The accessors of a linear fit: residuals, covariance, intervals, likelihood, simulation."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_count, as_flag, require_memory
from pyboot.core.errors import PybootValueError
from pyboot.core.generics import confint, nobs, tidy, vcov
from pyboot.core.lazy import pd
from pyboot.core.likelihood import LogLik, logLik
from pyboot.core.types import FloatArray
from pyboot.models.generics import deviance, fitted, predict, residuals, simulate
from pyboot.models.intervals import exponentiated, tidy_coefficients, wald_intervals
from pyboot.models.linear.fit import LeastSquaresFit, LinearFit
from pyboot.models.linear.summaries import coefficient_table, warn_if_perfect
from pyboot.models.tables import labelled, with_aliased


@fitted.register(LeastSquaresFit)
def fitted_values(object: LeastSquaresFit, /) -> FloatArray:
    """The fitted values."""
    return object.frame.pad(object.fitted_values)


@residuals.register(LeastSquaresFit)
def typed_residuals(object: LeastSquaresFit, /, type: str = "working") -> Any:
    """Raw residuals; or weighted ones; or each term's contribution plus the residual."""
    kind = as_choice("type", type, ("working", "response", "deviance", "pearson", "partial"))
    values, weights = object.residuals, object.frame.weights
    if kind == "partial":
        return predict(object, type="terms").add(object.frame.pad(values), axis=0)
    if kind in ("deviance", "pearson") and weights is not None:
        values = (values.T * np.sqrt(weights)).T
    return object.frame.pad(values)


@deviance.register(LinearFit)
def _deviance(object: LinearFit, /) -> float:
    return object.rss


@vcov.register(LinearFit)
def _vcov(object: LinearFit, /, complete: bool = True) -> pd.DataFrame:
    warn_if_perfect(object)
    names, kept = object.design.names, object.qr.kept
    with np.errstate(all="ignore"):
        covariance = object.qr.unscaled_covariance() * np.square(object.sigma)
    if as_flag("complete", complete):
        return labelled(with_aliased(covariance, kept, len(names)), names, names)
    return labelled(covariance, [names[k] for k in kept], [names[k] for k in kept])


@confint.register(LinearFit)
def _confint(object: LinearFit, /, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
    estimates, errors = coefficient_table(object).T[:2]
    return wald_intervals(object.design.names, estimates, errors, object.df_residual, parm, level)


@tidy.register(LinearFit)
def _tidy(
    x: LinearFit, /, conf_int: bool = False, conf_level: float = 0.95, exponentiate: bool = False
) -> pd.DataFrame:
    table = tidy_coefficients(x, coefficient_table(x), x.df_residual, conf_int, conf_level)
    return exponentiated(table, exponentiate)


@logLik.register(LinearFit)
def normal_log_likelihood(object: LinearFit, /, REML: bool = False) -> LogLik:
    """The normal log-likelihood at the fit, or the restricted one."""
    rank, n, restriction = object.rank, nobs(object), 0.0
    if as_flag("REML", REML):
        n, restriction = n - rank, float(np.log(np.abs(np.diag(object.qr.r))).sum())
    value = at_normal_maximum(deviance(object), n, object.frame.weights)
    return LogLik(value - restriction, rank + 1, n)


@np.errstate(all="ignore")
def at_normal_maximum(rss: float, n: int, weights: FloatArray | None) -> float:
    """The log-likelihood of normal errors, at the variance ``rss / n`` that maximises it."""
    of_weights = 0 if weights is None else np.log(weights[weights > 0]).sum() / 2
    return float(of_weights - n / 2 * (math.log(2 * math.pi) + 1 + np.log(np.float64(rss) / n)))


@simulate.register(LinearFit)
@np.errstate(divide="ignore", invalid="ignore")
def _simulate(object: LinearFit, /, nsim: int = 1, seed: int | None = None) -> pd.DataFrame:
    from pyboot.rng import rnorm

    if object.df_residual == 0:
        raise PybootValueError("simulate needs a fit with residual degrees of freedom.")
    frame = object.frame
    means = frame.pad(object.fitted_values)
    spread = frame.pad(np.sqrt(object.rss / object.df_residual / frame.row_weights()), fill=1)
    noise, names = simulated(lambda count: rnorm(count, 0, spread), len(means), nsim, seed)
    return pd.DataFrame(means[:, None] + noise, frame.padded_labels(), names)


def simulated(
    draw: Callable[[int], Any], rows: int, nsim: Any, seed: int | None
) -> tuple[FloatArray, list[str]]:
    """A column of draws for each simulation, and R's names. `draw` is told how many to make."""
    from pyboot.rng import with_seed

    nsim = as_count("nsim", nsim, 1)
    require_memory("The simulations", (32.0 * rows + 100) * nsim)
    with contextlib.nullcontext() if seed is None else with_seed(seed):
        draws = np.reshape(draw(rows * nsim), (nsim, -1)).T.astype(np.float64)
    return draws, [f"sim_{k}" for k in range(1, nsim + 1)]
