"""``vcovHC`` and ``vcovSCC`` for a panel model.

See Arellano (1987), Driscoll and Kraay (1998), and for the variants Millo (2017), "Robust standard
error estimators for panel models", Journal of Statistical Software 82(3).
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pyboot.core.checks import as_choice, as_count, as_function, as_number
from pyboot.core.errors import PybootValueError, bad_type, bad_value
from pyboot.core.lazy import pd
from pyboot.core.types import FloatArray, IntArray
from pyboot.models.inference.sandwich import leverage_inflation, vcovHC, warn_of_full_leverage
from pyboot.models.least_squares import decompose
from pyboot.models.panel.fit import PanelFit
from pyboot.models.panel.index import PanelIndex
from pyboot.models.tables import labelled

_TYPES = ("HC0", "sss", "HC1", "HC2", "HC3", "HC4")


class _Rows(NamedTuple):
    """Each residual's place in the panel, its effect on the estimates, and its adjusted size."""

    panel: PanelIndex
    influence: FloatArray
    errors: FloatArray

    @classmethod
    def of_fit(cls, fit: PanelFit, kind: str, cluster: str | None) -> _Rows:
        """`cluster` names the units that "sss" counts; None counts the rows."""
        if not fit.transform.keeps_periods:
            raise PybootValueError("A robust covariance is not defined for a between model.")
        rows, regressors = fit.transform.rows, fit.estimate.x
        index = fit.index if len(rows) == len(fit.index) else fit.index.take(rows)
        influence = regressors @ fit.estimate.unscaled_covariance
        n, rank = regressors.shape
        if kind == "sss":
            units = n if cluster is None else len(index.groups(cluster))
            inflation = np.divide(units * (n - 1), (units - 1) * (n - rank))
        else:
            leverages = np.sum(influence * regressors, axis=1)
            if leverages.max() > 0.99:  # the products above lose the digits that tell it from 1
                leverages = decompose(regressors, tol=0).leverages()
            inflation = leverage_inflation(kind, leverages)
            if np.isnan(inflation).any():
                warn_of_full_leverage(kind, leverages, inflation, fit.frame.rows[rows])
        return cls(index, influence, fit.residuals * np.sqrt(inflation))


@vcovHC.register(PanelFit)
@np.errstate(all="ignore")
def _vcov_hc(
    x: PanelFit, /, method: str = "arellano", type: str = "HC0", cluster: str = "group"
) -> pd.DataFrame:
    if isinstance(method, str) and method.startswith(("HC", "sss")):
        raise bad_value("method", "come before type for plm", method, f"Write type={method!r}.")
    method = as_choice("method", method, ("arellano", "white1", "white2"))
    kind = as_choice("type", type, _TYPES)
    cluster = as_choice("cluster", cluster, ("group", "time"))
    index, influence, errors = _Rows.of_fit(x, kind, cluster if method == "arellano" else None)
    clusters = index.groups(cluster)
    if method == "white2":
        errors = np.sqrt(clusters.means(errors**2))[clusters.codes]
    scores = influence * errors[:, None]
    if method == "arellano":
        scores = clusters.sums(scores)
    return _table(x, scores.T @ scores, cluster)


def _bartlett(j: int, maxlag: int) -> float:
    return 1 - j / (maxlag + 1)


@np.errstate(all="ignore")
def vcovSCC(
    x: PanelFit,
    type: str = "HC0",
    cluster: str = "time",
    maxlag: int | None = None,
    inner: str = "cluster",
    wj: Callable[[int, int], float] = _bartlett,
    *,
    method: str = "arellano",
) -> pd.DataFrame:
    """Driscoll and Kraay's covariance of a panel model's coefficients. R: ``plm::vcovSCC``.

    The errors may be correlated across individuals and over nearby periods. It needs many periods.

    Parameters
    ----------
    x : a fit from `plm`
    type : {"HC0", "sss", "HC1", "HC2", "HC3", "HC4"}
    cluster : {"time", "group"}
        The dimension along which lags are taken.
    maxlag : int, optional
        By default the fourth root of the longest individual's number of periods, rounded down.
    inner : {"cluster", "white", "diagavg"}
        Errors of different individuals may be correlated; or are not, as in Newey and West's
        estimator; or are not, and share one covariance in each pair of periods.
    wj : function, optional
        The weight of a lag, as ``wj(j, maxlag)``. By default ``1 - j / (maxlag + 1)``.
    method : {"arellano"}
        R's examples pass it. For the other methods of `vcovHC`, use `inner`.

    Examples
    --------
    >>> pb.vcovSCC(pb.plm("inv ~ value + capital", pb.data("Grunfeld"))).round(6)
                value   capital
    value    0.000313 -0.000143
    capital -0.000143  0.001212
    """
    if not isinstance(x, PanelFit):
        raise bad_type("x", "be a fit from plm", x)
    kind = as_choice("type", type, _TYPES)
    cluster = as_choice("cluster", cluster, ("group", "time"))
    inner = as_choice("inner", inner, ("cluster", "white", "diagavg"))
    as_choice("method", method, ("arellano",))
    weight = as_function("wj", wj)
    longest = int(x.index.individuals.sizes.max())
    maxlag = math.isqrt(math.isqrt(longest)) if maxlag is None else as_count("maxlag", maxlag)
    rows = _Rows.of_fit(x, kind, cluster if inner == "cluster" else None)
    places = rows.panel.groups(cluster).codes
    if cluster == "time" and maxlag:
        places = rows.panel.period_places()
    if maxlag > places.max():
        rule = f"be less than the number of clusters, {places.max() + 1}"
        raise bad_value("maxlag", rule, maxlag)

    if inner == "cluster":
        products = _across_units(rows, places)
    else:
        units = rows.panel.groups("group" if cluster == "time" else "time").codes
        products = _within_units(rows, places, units, are_averaged=inner == "diagavg")
    total = products(0)
    for lag in range(1, maxlag + 1):
        term = as_number("The value of wj", weight(lag, maxlag)) * products(lag)
        total += term + term.T
    return _table(x, total, cluster)


def _across_units(rows: _Rows, places: IntArray) -> Callable[[int], FloatArray]:
    """For a lag, the products of each cluster's total score with that of an earlier cluster."""
    totals = np.zeros((places.max() + 1, rows.influence.shape[1]))
    np.add.at(totals, places, rows.influence * rows.errors[:, None])
    return lambda lag: totals[lag:].T @ totals[: len(totals) - lag]


def _within_units(
    rows: _Rows, places: IntArray, units: IntArray, are_averaged: bool
) -> Callable[[int], FloatArray]:
    """For a lag, the products of each row's score with that of its own unit's earlier row."""
    rows.panel.refuse_repeats('An inner other than "cluster"')
    cells = units * (places.max() + 1) + places

    def products(lag: int) -> FloatArray:
        shifted = np.where(places >= lag, cells - lag, -1)
        _, later, earlier = np.intersect1d(shifted, cells, return_indices=True)
        sizes, at = rows.errors[later] * rows.errors[earlier], places[later]
        if are_averaged:
            sizes = (np.bincount(at, sizes) / np.bincount(at))[at]
        return np.asarray(rows.influence[later].T * sizes @ rows.influence[earlier])

    return products


def _table(fit: PanelFit, covariance: FloatArray, cluster: str) -> pd.DataFrame:
    table = labelled(covariance, fit.names, fit.names)
    table.attrs["cluster"] = cluster  # `summary` takes its degrees of freedom from this
    return table
