"""The likelihood ratio of each resample under the target and the sampling distribution."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.checks import as_flag
from pyboot.core.coerce import as_vector
from pyboot.core.errors import RDifferenceWarning, bad_value, warn
from pyboot.core.types import FloatArray
from pyboot.resampling.influence.values import evaluator_of
from pyboot.resampling.result import BootResult, as_result, require_resamples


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
    require_resamples(result, "Importance weights")
    units, target = evaluator_of(result).units, None if q is None else as_vector("q", q)
    if target is not None and (
        len(target) != units or not (0 < target.min() <= target.max() < np.inf)
    ):
        raise bad_value("q", f"hold {units} positive probabilities", q)
    weights = result.likelihood_ratios(defensive, target)
    if result.resamples and result.resamples.unlike_r:
        warn(
            f"{result.resamples.unlike_r}, R weights the replicates by other resamples than those "
            "that gave them, so its estimates differ. These weights belong to the resamples used.",
            RDifferenceWarning,
        )
    return weights
