"""Undoing the weights of importance resampling. Davison and Hinkley (1997), section 9.4."""

from __future__ import annotations

import numpy as np

from pyboot.core.errors import RDifferenceWarning, warn
from pyboot.core.types import FloatArray, IntArray
from pyboot.resampling.groups import normalised
from pyboot.resampling.schemes.base import Resamples, count_rows


def likelihood_ratios(
    resamples: Resamples,
    strata: IntArray,
    sizes: IntArray,
    sampling: FloatArray,
    target: FloatArray | None,
    defensive: bool,
) -> FloatArray:
    """The weights of resamples of which `sizes` were drawn from each row of `sampling`."""
    target = normalised(np.ones(len(strata)) if target is None else target / target.max(), strata)
    ratios = np.array([normalised(p, strata) for p in sampling]) / target
    excluded = ratios == 0
    factors = np.vstack([np.log(np.where(excluded, 1.0, ratios)), excluded]).T
    sums = np.concatenate([count_rows(rows, len(strata)) @ factors for rows in resamples.blocks()])
    log_ratios, impossible = sums[:, : len(ratios)], sums[:, len(ratios) :] > 0
    if not defensive:
        own = np.repeat(np.arange(len(sizes)), sizes)
        return np.asarray(np.exp(-log_ratios[np.arange(len(own)), own]))
    if impossible.any():
        warn(
            "Some resamples hold a row to which another of the distributions gives no weight. "
            "Their probability under that one is 0; R skips the row instead.",
            RDifferenceWarning,
        )
    with np.errstate(over="ignore", divide="ignore"):
        mixture: FloatArray = np.where(impossible, 0.0, np.exp(log_ratios)) @ sizes / sizes.sum()
        return 1 / mixture


def are_equal(w: FloatArray) -> bool:
    return bool(np.abs(w - w.mean()).max() <= 1e-8 * w.mean())


@np.errstate(all="ignore")
def moments_under(t: FloatArray, w: FloatArray, normalised: bool = False) -> FloatArray:
    """The mean and variance of `t` under weights that may first be scaled to a mean of 1."""
    if are_equal(w):
        return np.array([t.mean(), t.var(ddof=1) if len(t) > 1 else np.nan])
    weights = w / w.mean() if normalised else w
    centre = np.mean(weights * t)
    return np.array([centre, np.mean(weights * (t - centre) ** 2)])
