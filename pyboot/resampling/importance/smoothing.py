"""Frequency smoothing. Davison, Hinkley and Worton (1995); Davison and Hinkley, section 3.9.2."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.checks import as_positive
from pyboot.core.errors import bad_value, warn
from pyboot.core.types import FloatArray
from pyboot.resampling.groups import normalised
from pyboot.resampling.importance.estimates import weighted_moments
from pyboot.resampling.importance.tilting import as_finite_vector
from pyboot.resampling.importance.weights import imp_weights
from pyboot.resampling.influence.values import evaluator_of
from pyboot.resampling.result import (
    BootResult,
    UndefinedError,
    as_result,
    present_replicates,
    replicates_of,
    require_resamples,
)


def smooth_f(
    theta: Any, boot_out: BootResult, index: int | str = 0, t: Any = None, width: float = 0.5
) -> FloatArray:
    """Weights on the data under which the statistic is near `theta`. R: ``boot::smooth.f``.

    They average the resamples whose replicates lie near `theta`, with a normal kernel.

    Parameters
    ----------
    theta : float or array_like
    boot_out : result of `boot` or `tilt_boot`
    index : int or str, default 0
    t : array_like, optional
        Replicates to use instead of those in `boot_out`.
    width : float, default 0.5
        The kernel's standard deviation, in standard errors of the statistic.

    Returns
    -------
    ndarray
        Probabilities that sum to 1 in each stratum; a row of them for each of several `theta`.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> b = pb.boot([1.0, 2.0, 3.0, 6.0], pb.mean, R=999)
    >>> p = pb.smooth_f(4.5, b)
    >>> bool(p[3] > 0.25 > p[0])
    True
    """
    targets, result = as_finite_vector("theta", theta), as_result(boot_out)
    require_resamples(result, "Smoothed frequencies")
    replicates = replicates_of(result, index, t)
    finite = present_replicates(replicates) & np.isfinite(replicates)
    if np.isinf(replicates).any():
        warn(f"{np.isinf(replicates).sum()} infinite replicates are near no theta and left out.")
    variance = weighted_moments(replicates[finite], imp_weights(result)[finite]).reg[1]
    if not variance > 0:
        raise UndefinedError("The replicates have no spread, so there is nothing to smooth.")

    bandwidth = as_positive("width", width) * np.sqrt(variance)
    with np.errstate(over="ignore", invalid="ignore"):
        squares = np.where(finite, ((targets[:, None] - replicates) / bandwidth) ** 2, np.inf)
        # Measured from the nearest replicate, the kernel cannot underflow everywhere.
        kernel = np.exp((squares.min(axis=1, keepdims=True) - squares) / 2)
    if np.isnan(kernel).any():
        raise bad_value("theta", "lie near the replicates", theta)

    strata = evaluator_of(result).strata
    frequencies, start = np.zeros((len(targets), len(strata))), 0
    for counts in result.count_blocks():
        frequencies += kernel[:, start : start + len(counts)] @ counts
        start += len(counts)
    probabilities = np.array([normalised(row, strata) for row in frequencies])
    return probabilities[0] if len(targets) == 1 else probabilities
