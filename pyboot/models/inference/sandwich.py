"""Covariances that allow for unequal variances.

See Zeileis (2004), "Econometric computing with HC and HAC covariance matrix estimators", Journal of
Statistical Software 11(10), and for HC4m and HC5, Cribari-Neto and da Silva (2011).
"""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_flag
from pyboot.core.coerce import as_vector
from pyboot.core.errors import PybootValueError, RDifferenceWarning, bad_value, warn
from pyboot.core.generics import generic, no_method
from pyboot.core.lazy import pd
from pyboot.core.types import FloatArray, IntArray
from pyboot.models.linear.fit import LinearFit
from pyboot.models.tables import labelled

_TYPES = ("HC3", "const", "HC", "HC0", "HC1", "HC2", "HC4", "HC4m", "HC5")
_FULL_LEVERAGE = 1 - sys.float_info.epsilon**0.5
_ROUNDING = 1e-11  # in a leverage


@generic
def vcovHC(x: Any, /, *args: Any, **kwargs: Any) -> Any:
    """A heteroskedasticity-consistent covariance matrix. R: ``sandwich::vcovHC``, ``plm::vcovHC``.

    Parameters
    ----------
    x : a fit from `lm`, `glm` or `plm`
    type : str
        For `lm` and `glm`: "HC3" (the default), "const", "HC0" (or "HC"), "HC1", "HC2", "HC4",
        "HC4m" or "HC5". For `plm`: "HC0" (the default), "sss", or "HC1" to "HC4".
    omega : array_like or function, optional
        For `lm` and `glm`, instead of `type`: each row's variance, or a function of the residuals,
        the leverages and the residual degrees of freedom that gives it.
    sandwich : bool, default True
        For `lm` and `glm`; False gives only the middle matrix.
    method : {"arellano", "white1", "white2"}
        For `plm`, where it comes before `type`. The errors of a cluster may be correlated in any
        way, or be uncorrelated, or also share a variance.
    cluster : {"group", "time"}
        For `plm`.

    Returns
    -------
    DataFrame
        Without the aliased coefficients. HC2 to HC5 are NaN if a row has a hat value of 1.

    Examples
    --------
    >>> pb.vcovHC(pb.lm("dist ~ speed", data=pb.data("cars"))).round(3)
                 (Intercept)  speed
    (Intercept)       35.186 -2.390
    speed             -2.390  0.183
    """
    raise no_method("vcovHC", x)


@vcovHC.register(LinearFit)
def _of_linear(
    x: LinearFit, /, type: str | None = None, omega: Any = None, sandwich: bool = True
) -> pd.DataFrame:
    weights = x.frame.row_weights()
    return robust_covariance(x, weights, weights * x.residuals, 1.0, type, omega, sandwich)


@np.errstate(all="ignore")
def robust_covariance(
    fit: Any,
    weights: FloatArray,
    scores: FloatArray,
    dispersion: float,
    type: Any,
    omega: Any,
    sandwich: Any,
) -> Any:
    """`vcovHC` of a weighted regression whose `scores` are its residuals times its `weights`."""
    if omega is not None and type is not None:
        raise PybootValueError("Give type or omega, not both.")
    used, kept = weights > 0, fit.qr.kept
    if not used.all():
        warn(
            "Rows of weight zero are left out. R counts them in some of its sample sizes, and so "
            "gives other variances.",
            RDifferenceWarning,
        )
    x, scores, leverages = fit.x[np.ix_(used, kept)], scores[used] / dispersion, fit.qr.leverages()
    if omega is None:
        kind = as_choice("type", "HC3" if type is None else type, _TYPES)
        if kind == "const":
            variances = np.full(len(scores), scores @ scores / fit.df_residual)
        else:
            variances = scores**2 * leverage_inflation(kind, leverages)
            warn_of_full_leverage(kind, leverages, variances, fit.frame.rows[used])
    else:
        given = omega(scores, leverages, fit.df_residual) if callable(omega) else omega
        variances = as_vector("omega", given)
        if len(variances) != len(x) or (variances < 0).any():
            raise bad_value("omega", f"give a variance for each of {len(x)} rows", given)
    if as_flag("sandwich", sandwich):
        influence = dispersion * fit.qr.solve_triangle(fit.qr.solve_triangle(x.T, True))
    else:
        influence = x.T / np.sqrt(len(x))
    influence *= np.sqrt(variances)
    names = [fit.design.names[k] for k in kept]
    return labelled(influence @ influence.T, names, names)


def leverage_inflation(kind: str, leverages: FloatArray) -> Any:
    """The factor by which one of the types HC0 to HC5 enlarges each squared residual."""
    n, rank = len(leverages), np.round(leverages.sum())
    if kind == "HC1":
        return n / (n - rank)
    relative = n * leverages / rank
    exponents = {
        "HC2": 1,
        "HC3": 2,
        "HC4": np.minimum(relative, 4),
        "HC4m": np.minimum(relative, 1) + np.minimum(relative, 1.5),
        "HC5": np.minimum(relative, max(4, 0.7 * relative.max())) / 2,
    }
    if kind not in exponents:
        return np.ones(n)
    # A row of leverage 1 has a residual of 0, and 0 / 0 must not be left to rounding.
    return 1 / np.where(1 - leverages > _ROUNDING, 1 - leverages, np.nan) ** exponents[kind]


def warn_of_full_leverage(
    kind: str, leverages: FloatArray, variances: FloatArray, rows: IntArray
) -> None:
    """Name the `rows` that the fit passes through, whose residuals say nothing of their errors."""
    positions = rows[leverages > _FULL_LEVERAGE][:10].tolist()
    if positions:
        verdict = "undefined (NaN)" if np.isnan(variances).any() else "unreliable"
        warn(
            f"{kind} covariances are {verdict}: the hat values at {positions} are close to 1, as "
            "for the only row of a factor's level. Drop those rows, or merge their levels."
        )
