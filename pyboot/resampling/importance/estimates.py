"""Importance weights, and moments, probabilities and quantiles from weighted replicates.

Each comes in three forms (Hesterberg, 1995, Weighted average importance sampling and defensive
mixture distributions, *Technometrics* 37): raw, with the weights as they are; ratio, with the
weights scaled to a mean of 1; and regression, with the weights as a control variate.
"""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.checks import as_flag
from pyboot.core.coerce import as_vector
from pyboot.core.errors import PybootValueError, RDifferenceWarning, bad_value, warn, warn_unused
from pyboot.core.generics import tidy
from pyboot.core.lazy import pd
from pyboot.core.result import Listing
from pyboot.core.types import FloatArray
from pyboot.descriptive.sums_kernel import mean, running_totals
from pyboot.resampling.result import (
    BootResult,
    are_equal,
    as_alphas,
    as_result,
    column_of,
    evaluator_of,
    moments_under,
    one_per_replicate,
    original_value,
    present_replicates,
    replicates_of,
)

_DEFAULT_LEVELS = (0.01, 0.025, 0.05, 0.95, 0.975, 0.99)


def imp_weights(boot_out: BootResult, def_: bool = True, q: Any = None) -> FloatArray:
    """Importance weights of the replicates. R: ``boot::imp.weights``.

    Parameters
    ----------
    boot_out : result of `boot` or `tilt_boot`
    def_ : bool, default True
        With several sampling distributions, treat them as one defensive mixture (Hesterberg,
        1995) rather than weighting each replicate against its own.
    q : array_like, optional
        The resampling probabilities that the estimates are to refer to; equal by default.

    Returns
    -------
    ndarray
        One weight for each replicate.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> b = pb.boot([1.0, 2.0, 6.0], pb.mean, R=4, weights=[1, 1, 2])
    >>> pb.imp_weights(b).round(3)
    array([0.593, 0.593, 1.185, 1.185])
    """
    result = as_result(boot_out)
    defensive = as_flag("def_", def_)
    if q is None and not result.weighted:
        return np.ones(len(result.t))
    units = evaluator_of(result, "Importance weights").units
    target = np.ones(units) if q is None else as_vector("q", q)
    if len(target) != units or not 0 < target.min() <= target.max() < np.inf:
        raise bad_value("q", f"hold {units} positive probabilities", q)
    weights = result.likelihood_ratios(defensive, target)
    if result.resamples and result.resamples.unlike_r:
        warn(
            f"{result.resamples.unlike_r}, R weights the replicates by other resamples than those "
            "that gave them, so its estimates differ. These weights belong to the resamples used.",
            RDifferenceWarning,
        )
    return weights


class Moments(Listing):
    """The raw, ratio and regression estimates; each is a mean and a variance."""

    raw: FloatArray
    rat: FloatArray
    reg: FloatArray


class Probabilities(Listing):
    """The raw, ratio and regression estimates of the probability at or below each `t0`."""

    t0: FloatArray
    raw: FloatArray
    rat: FloatArray
    reg: FloatArray


class Quantiles(Listing):
    """The raw, ratio and regression estimates of the quantile at each `alpha`."""

    alpha: FloatArray
    raw: FloatArray
    rat: FloatArray
    reg: FloatArray


def imp_moments(
    boot_out: BootResult | None = None,
    index: int | str = 0,
    t: Any = None,
    w: Any = None,
    def_: bool = True,
    q: Any = None,
) -> Moments:
    """The mean and variance of a statistic, by importance sampling. R: ``boot::imp.moments``.

    Parameters
    ----------
    boot_out : result of `boot` or `tilt_boot`, optional
        Not needed if `t` and `w` are given.
    index : int or str, default 0
    t, w : array_like, optional
        Replicates and their weights, in place of those of `boot_out`.
    def_, q
        As for `imp_weights`.

    Examples
    --------
    >>> pb.imp_moments(t=[1, 2, 4, 8], w=[2, 1, 0.5, 0.5]).rat
    array([2.5 , 5.25])
    """
    t, w = _weighted_replicates(boot_out, index, t, w, def_, q)
    regression = moments_under(t, regression_weights(w))
    return Moments(raw=moments_under(t, w), rat=moments_under(t, w, True), reg=regression)


def imp_prob(
    boot_out: BootResult | None = None,
    index: int | str = 0,
    t0: Any = None,
    t: Any = None,
    w: Any = None,
    def_: bool = True,
    q: Any = None,
) -> Probabilities:
    """The probability that a replicate is at most `t0`. R: ``boot::imp.prob``.

    Parameters
    ----------
    boot_out, index, t, w, def_, q
        As for `imp_moments`.
    t0 : float or array_like, optional
        By default the original value of the statistic.

    Examples
    --------
    >>> pb.imp_prob(t0=[1, 5], t=[1, 2, 4, 8], w=[2, 1, 0.5, 0.5]).rat
    array([0.5  , 0.875])
    """
    if t0 is None:
        if boot_out is None:
            raise PybootValueError("imp_prob needs t0 or boot_out.")
        t0 = original_value(as_result(boot_out), column_of(boot_out, index))
        index = index if t is None else 0  # it chose t0, so do not warn that t ignores it
    points = np.array(as_vector("t0", t0))
    if np.isnan(points).any():
        raise bad_value("t0", "have no missing values", t0)
    t, w = _in_order(*_weighted_replicates(boot_out, index, t, w, def_, q))
    reached = np.searchsorted(t, points, "right")
    raw, adjusted = (np.append(0.0, running_totals(each)) for each in (w, regression_weights(w)))
    return Probabilities(
        t0=points,
        raw=np.minimum(raw[reached] / len(t), 1.0),
        rat=raw[reached] / raw[-1],
        # Regression weights can be negative, but a distribution function must not fall.
        reg=np.append(0.0, np.maximum.accumulate(adjusted[1:] / adjusted[-1]))[reached],
    )


def imp_quantile(
    boot_out: BootResult | None = None,
    alpha: Any = None,
    index: int | str = 0,
    t: Any = None,
    w: Any = None,
    def_: bool = True,
    q: Any = None,
) -> Quantiles:
    """Quantiles of a statistic, by importance sampling. R: ``boot::imp.quantile``.

    Parameters
    ----------
    boot_out, index, t, w, def_, q
        As for `imp_moments`.
    alpha : float or array_like, optional
        By default 0.01, 0.025, 0.05, 0.95, 0.975 and 0.99.

    Examples
    --------
    >>> pb.imp_quantile(alpha=[0.1, 0.9], t=range(1, 100), w=np.ones(99)).rat
    array([10., 90.])
    """
    levels = as_alphas(alpha, _DEFAULT_LEVELS)
    t, w = _weighted_replicates(boot_out, index, t, w, def_, q)
    if levels.max() > 0.5 and not are_equal(w) and (t[1:] < t[:-1]).any():
        warn(
            "For alpha above 0.5, R's raw estimate pairs the replicates with the wrong weights. "
            "The ratio and regression estimates are not affected.",
            RDifferenceWarning,
        )
    t, w = _in_order(t, w)
    ranks = (len(t) + 1) * levels
    # Raw weights are reliable only in a tail, so upper quantiles count from the top.
    from_top = -_last_within(-t[::-1], running_totals(w[::-1]), (len(t) + 1) * (1 - levels))
    estimates = {
        "raw": np.where(levels <= 0.5, _last_within(t, running_totals(w), ranks), from_top),
        "rat": _last_within(t, running_totals(w) / mean(w), ranks),
        "reg": _last_within(t, running_totals(regression_weights(w)), ranks),
    }
    if np.isfinite(t).all() and np.isinf(list(estimates.values())).any():
        warn("Some quantiles lie beyond the most extreme replicate and show as infinite. Raise R.")
    return Quantiles(alpha=levels, **estimates)


def _weighted_replicates(
    boot_out: Any, index: Any, t: Any, w: Any, defensive: Any, q: Any
) -> tuple[FloatArray, FloatArray]:
    if boot_out is None and (t is None or w is None):
        raise PybootValueError("Give boot_out, or both the replicates t and their weights w.")
    values = as_vector("t", t) if boot_out is None else replicates_of(as_result(boot_out), index, t)
    if boot_out is None:
        warn_unused("without boot_out", index=not np.array_equal(index, 0))
    if len(values) == 0:
        raise bad_value("t", "hold some replicates", t)
    if w is None:
        weights = imp_weights(boot_out, defensive, q)
    else:
        warn_unused("when w gives the weights", q=q, def_=defensive is not True)
        weights = one_per_replicate("w", w, len(values))
        if not (np.isfinite(weights).all() and weights.min() >= 0 and weights.any()):
            raise bad_value("w", "hold finite weights, none negative and not all 0", w)
    if np.isinf(values).any():
        message = f"{np.isinf(values).sum()} replicates are infinite. They count; R drops them."
        warn(message, RDifferenceWarning)
    present = present_replicates(values)
    return values[present], weights[present]


def _in_order(t: FloatArray, w: FloatArray) -> tuple[FloatArray, FloatArray]:
    order = np.argsort(t, kind="stable")
    return t[order], w[order]


@np.errstate(all="ignore")
def regression_weights(w: FloatArray) -> FloatArray:
    """Weights with a mean of 1, under which a weighted mean is the regression estimate."""
    if are_equal(w):
        return w
    adjusted: FloatArray = w * (1 + (1 - w.mean()) / w.var() * (w - w.mean()))
    return adjusted


def _last_within(ordered: FloatArray, totals: FloatArray, ranks: FloatArray) -> FloatArray:
    """For each rank, the largest value whose running weight does not exceed it."""
    least_from_here = np.minimum.accumulate(totals[::-1])[::-1]
    return np.append(-np.inf, ordered)[np.searchsorted(least_from_here, ranks, "right")]


@tidy.register(Moments)
def _tidy_moments(x: Moments) -> pd.DataFrame:
    return pd.DataFrame({"moment": ["mean", "variance"], **vars(x)})


@tidy.register(Probabilities | Quantiles)
def _tidy_estimates(x: Probabilities | Quantiles) -> pd.DataFrame:
    return pd.DataFrame(vars(x))
