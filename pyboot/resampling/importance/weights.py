"""The likelihood ratio of each resample under the target and the sampling distribution."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.checks import as_flag
from pyboot.core.coerce import as_vector
from pyboot.core.errors import RDifferenceWarning, bad_value, warn
from pyboot.core.types import FloatArray, IntArray
from pyboot.resampling.groups import normalised
from pyboot.resampling.influence.values import evaluator_of
from pyboot.resampling.result import BootResult
from pyboot.resampling.result.selection import as_result, require_resamples
from pyboot.resampling.schemes.base import count_rows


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
    weights = likelihood_ratios(result, as_flag("def_", def_), q)
    if result.resamples and result.resamples.unlike_r and (result.weighted or q is not None):
        warn(
            f"{result.resamples.unlike_r}, R weights the replicates by other resamples than those "
            "that gave them, so its estimates differ. These weights belong to the resamples used.",
            RDifferenceWarning,
        )
    return weights


def likelihood_ratios(result: BootResult, defensive: bool = True, q: Any = None) -> FloatArray:
    """`imp_weights`, for checked arguments."""
    if q is None and not result.weighted:
        return np.ones(len(result.t))
    require_resamples(result, "Importance weights")
    strata = evaluator_of(result).strata
    target = np.ones(len(strata)) if q is None else as_vector("q", q)
    if len(target) != len(strata) or not ((target > 0) & np.isfinite(target)).all():
        raise bad_value("q", f"hold {len(strata)} positive probabilities", q)

    sizes, sampling = _sampling_distributions(result, len(strata))
    target = normalised(target / target.max(), strata)
    ratios = np.array([normalised(p, strata) for p in sampling]) / target
    log_ratios, impossible = _log_likelihoods(result, ratios)
    if not defensive:
        own = np.repeat(np.arange(len(sizes)), sizes)
        return np.exp(-log_ratios[np.arange(len(own)), own])
    if impossible.any():
        warn(
            "Some resamples hold a row to which another of the distributions gives no weight. "
            "Their probability under that one is 0; R skips the row instead.",
            RDifferenceWarning,
        )
    with np.errstate(over="ignore", divide="ignore"):
        mixture: FloatArray = np.where(impossible, 0.0, np.exp(log_ratios)) @ sizes / sizes.sum()
        return 1 / mixture


def _sampling_distributions(result: BootResult, units: int) -> tuple[IntArray, FloatArray]:
    """How many replicates were drawn from each distribution, and its probabilities."""
    if not result.weighted:
        return np.array([len(result.t)]), np.ones((1, units))
    sampling = np.reshape(np.asarray(result.weights), (-1, units))
    # A tilted run without a first stage lists its size, 0, but no weights for it.
    return np.atleast_1d(result.R)[-len(sampling) :], sampling


def _log_likelihoods(result: BootResult, ratios: FloatArray) -> tuple[FloatArray, Any]:
    """Replicates by distributions: log ratios, and where the resample could not have occurred."""
    excluded = ratios == 0
    factors = np.vstack([np.log(np.where(excluded, 1.0, ratios)), excluded]).T
    assert result.resamples is not None
    counts = (count_rows(block, len(factors)) for block in result.resamples.blocks())
    sums = np.concatenate([block @ factors for block in counts])
    return sums[:, : len(ratios)], sums[:, len(ratios) :] > 0
