"""The figures behind the diagnostic plots, for the rows that counted in a fit."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from pyboot.core.errors import PybootValueError, bad_type, bad_value, describe, warn
from pyboot.core.types import FloatArray
from pyboot.formula.variables import Factor
from pyboot.models.fit import ModelFit
from pyboot.models.generics import hatvalues, predict, residuals, rstandard
from pyboot.models.linear.fit import LinearFit
from pyboot.plots.canvas import drawable


@dataclass(frozen=True)
class FactorCells:
    """Each row's combination of factor levels, and where the first factor's levels lie."""

    positions: FloatArray
    factor: str
    levels: tuple[str, ...]
    ticks: FloatArray


@dataclass(frozen=True)
class PlottedResiduals:
    """For a glm, `fitted` is the linear predictor, and `raw` and `standardised` are Pearson's."""

    is_glm: bool
    rank: int
    labels: list[str]
    fitted: FloatArray
    raw: FloatArray
    standardised: FloatArray
    deviance: FloatArray
    leverage: FloatArray
    cook: FloatArray
    cells: FactorCells | None


def residuals_of(fit: ModelFit, labels_id: Any) -> PlottedResiduals:
    """Gather the figures. A row of leverage one has no standardised residual."""
    is_glm = hasattr(fit, "family")
    if not (is_glm or isinstance(fit, LinearFit)):
        fix = "Plot its residuals() against its fitted() values with matplotlib."
        raise bad_type(
            "A model given to plot()", "be an lm of one response, or a glm", type(fit), fix
        )
    frame = fit.frame
    weights = getattr(fit, "prior_weights", frame.weights)
    padded_weights = frame.pad(np.ones(frame.n) if weights is None else weights)
    counted = padded_weights > 0
    among_nonzero = counted[padded_weights != 0]  # hatvalues and rstandard skip weights of zero
    used = counted[~np.isnan(padded_weights)]

    def standardised(kind: str) -> FloatArray:
        values = rstandard(fit, type=kind) if is_glm else rstandard(fit)
        return np.where(leverage < 1, values[among_nonzero], np.nan)

    labels = _labels(fit, labels_id)
    labels = [labels[row] for row in np.flatnonzero(used)]
    leverage = hatvalues(fit)[among_nonzero]
    below_one = np.where(leverage < 1, leverage, np.nan)
    pearson, rank = standardised("pearson"), round(leverage.sum())
    if not np.isfinite(pearson).any() or rank == 0:
        raise PybootValueError("The fit is exact or has no coefficients: there is nothing to plot.")
    if alone := [labels[row] for row in np.flatnonzero(leverage >= 1)]:
        warn(f"Rows {describe(alone)} have leverage one, so they have no standardised residual.")
    fitted = predict(fit)[counted]
    raw = residuals(fit, type="pearson" if is_glm else "response")[counted]
    drawable("The fit", np.append(fitted, raw))
    return PlottedResiduals(
        is_glm=is_glm,
        rank=rank,
        labels=labels,
        fitted=fitted,
        raw=raw,
        standardised=pearson,
        deviance=standardised("deviance"),
        leverage=below_one,
        cook=pearson**2 * below_one / ((1 - below_one) * rank),
        cells=_cells(fit, used) if np.ptp(leverage) < 1e-10 * leverage.mean() else None,
    )


def _labels(fit: ModelFit, labels_id: Any) -> list[str]:
    if labels_id is None:
        return [str(label) for label in fit.frame.row_labels()]
    is_sequence = np.iterable(labels_id) and not isinstance(labels_id, str)
    labels = [str(label) for label in labels_id] if is_sequence else []
    if len(labels) == fit.frame.n:
        return labels
    if len(labels) == fit.frame.n_data:
        return [labels[row] for row in fit.frame.rows]
    raise bad_value("labels_id", f"have one label for each of {fit.frame.n} rows", labels_id)


def _cells(fit: ModelFit, used: Any) -> FactorCells | None:
    factors = {name: x for name, x in fit.frame.predictors.items() if isinstance(x, Factor)}
    if not factors:
        return None
    positions, block = np.zeros(fit.frame.n), 1.0
    for factor in reversed(factors.values()):
        positions += block * factor.codes
        block *= len(factor.levels)
    name, first = next(iter(factors.items()))
    ticks = block / len(first.levels) * (np.arange(len(first.levels)) + 0.5) - 0.5
    return FactorCells(positions[used], name, first.levels, ticks)
