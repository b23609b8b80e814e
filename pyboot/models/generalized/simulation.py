"""``simulate`` for a generalized linear model, with R's order of draws."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.errors import PybootValueError, bad_value
from pyboot.core.lazy import pd
from pyboot.formula.variables import Factor, Matrix
from pyboot.models.generalized.fit import GeneralizedFit
from pyboot.models.generics import simulate
from pyboot.models.linear.methods import simulated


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
    law, weights, levels = fit.family.law, fit.prior_weights, _levels(fit.frame.response)
    if law.draw is None:
        rule = "be gaussian, binomial, poisson or Gamma to simulate"
        raise bad_value("The family", rule, fit.family.family)
    if law.is_of_shares and (weights % 1).any():
        raise bad_value("The weights", "be whole numbers of trials to simulate", weights)
    if len(levels) not in (0, 2):
        raise PybootValueError("simulate needs a factor response to have two levels.")
    if law.has_dispersion and not (fit.df_residual and fit.deviance > 0 and weights.all()):
        raise PybootValueError("simulate needs residual variation, and no weight of zero.")
    weights = np.ones(len(weights)) if levels else weights  # a row of a factor is one trial
    return law.draw(count, fit.fitted_values, weights, fit.deviance, fit.df_residual)
