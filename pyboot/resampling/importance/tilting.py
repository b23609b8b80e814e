"""Weights on the data that centre the statistic on a chosen value.

Exponential tilting: Efron (1981); Davison and Hinkley (1997), sections 4.4.1 and 9.4.1.
Frequency smoothing: Davison, Hinkley and Worton (1995); Davison and Hinkley, section 3.9.2.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyboot.core.checks import as_number, as_positive
from pyboot.core.coerce import as_vector
from pyboot.core.errors import (
    PybootError,
    PybootValueError,
    RDifferenceWarning,
    bad_value,
    unwarned,
    warn,
    warn_unused,
)
from pyboot.core.generics import tidy
from pyboot.core.lazy import pd
from pyboot.core.result import Listing
from pyboot.core.types import FloatArray, IntArray
from pyboot.descriptive.brent_kernel import find_root
from pyboot.descriptive.sums_kernel import total
from pyboot.resampling.groups import members, normalised, stratum_codes
from pyboot.resampling.importance.estimates import imp_weights, regression_weights
from pyboot.resampling.result import (
    BootResult,
    UndefinedError,
    as_influence,
    as_result,
    evaluator_of,
    finite_replicates,
    moments_under,
    replicates_of,
)

_LARGEST_EXPONENT = 700.0
_MISS_THAT_R_ACCEPTS = 1e-3
_MISS_IN_STANDARD_ERRORS = 1e-2


class Tilt(Listing):
    """Tilted distributions.

    Attributes
    ----------
    p : ndarray
        The probabilities; a row for each of several tilts.
    theta, lambda_ : float, or ndarray for several tilts
    """

    p: FloatArray
    theta: Any
    lambda_: Any


def exp_tilt(
    L: Any, theta: Any = None, t0: float = 0, lambda_: Any = None, strata: Any = None
) -> Tilt:
    """Resampling probabilities proportional to ``exp(lambda_ * L / n)``. R: ``boot::exp.tilt``.

    Parameters
    ----------
    L : array_like
        Influence values.
    theta : float or array_like, optional
        Where to centre the linear approximation to the statistic.
    t0 : float, default 0
        The original value of the statistic.
    lambda_ : float or array_like, optional
        The multiplier itself, in place of `theta`.
    strata : array_like, optional

    Returns
    -------
    Tilt

    Examples
    --------
    >>> pb.exp_tilt([-1, 0, 1], theta=0.5).p.round(3)
    array([0.116, 0.268, 0.616])
    """
    influence, origin = as_influence(L), as_number("t0", t0)
    tilts = _Tilts(influence, stratum_codes(strata, len(influence)))
    if theta is None and lambda_ is None:
        raise PybootValueError("exp_tilt needs either theta or lambda_.")
    if theta is not None:
        warn_unused("with theta, from which it is found", lambda_=lambda_)
        shifts = as_finite_vector("theta", theta) - origin
        multipliers = np.array([tilts.multiplier_for(shift, origin) for shift in shifts])
    else:
        multipliers = as_finite_vector("lambda_", lambda_)
        shifts = np.array([tilts.shift(multiplier) for multiplier in multipliers])
        if len(multipliers) > 1:
            message = "For several lambda, R's theta is one meaningless sum; here each has its own."
            warn(message, RDifferenceWarning)
    p = np.array([tilts.probabilities(multiplier) for multiplier in multipliers])
    if len(multipliers) == 1:
        return Tilt(p=p[0], theta=float(shifts[0] + origin), lambda_=float(multipliers[0]))
    return Tilt(p=p, theta=shifts + origin, lambda_=multipliers)


def as_finite_vector(name: str, value: Any) -> FloatArray:
    """A fresh vector of one or more finite numbers."""
    vector = np.array(as_vector(name, value))
    if len(vector) == 0 or not np.isfinite(vector).all():
        raise bad_value(name, "hold finite numbers", value)
    return vector


class _Tilts:
    """The distributions that one set of influence values generates."""

    def __init__(self, influence: FloatArray, strata: IntArray) -> None:
        self.influence, self.groups = influence, members(strata)
        by_group = [influence[rows] for rows in self.groups]
        self.reach = (sum(map(np.min, by_group)), sum(map(np.max, by_group)))
        self.standard_error = math.hypot(*(math.hypot(*each) / len(each) for each in by_group))

    def probabilities(self, multiplier: float) -> FloatArray:
        p = np.empty(len(self.influence))
        for rows in self.groups:
            with np.errstate(over="ignore"):
                exponents = np.clip(multiplier * self.influence[rows] / len(rows), -1e300, 1e300)
            if abs(exponents.max()) > _LARGEST_EXPONENT:
                exponents -= exponents.max()
            # libm's exp and a long sum give R's bits, and so its path to the multiplier.
            masses = np.array([math.exp(exponent) for exponent in exponents.tolist()])
            p[rows] = masses / total(masses)
        return p

    def shift(self, multiplier: float) -> float:
        """The mean of the linear approximation, less the original value."""
        return float(total(self.influence * self.probabilities(multiplier)))

    def multiplier_for(self, shift: float, origin: float) -> float:
        """R's multiplier, from BFGS on the squared miss, if it is good; else the exact root."""
        multiplier = self._by_least_squares(shift)
        miss = abs(self.shift(multiplier) - shift)
        if miss <= min(_MISS_THAT_R_ACCEPTS, _MISS_IN_STANDARD_ERRORS * self.standard_error):
            return multiplier
        if not self.reach[0] < shift < self.reach[1]:
            low, high = (origin + end for end in self.reach)
            rule = f"lie between {low:.7g} and {high:.7g}, as far as tilting can move the statistic"
            raise bad_value("theta", rule, shift + origin)
        if miss <= _MISS_THAT_R_ACCEPTS:
            warn(
                f"On this small scale R stops at lambda = {multiplier:.7g}, which misses theta by "
                f"{miss / self.standard_error:.2g} standard errors. This lambda reaches it.",
                RDifferenceWarning,
            )
        return self._by_root(shift)

    def _by_least_squares(self, shift: float) -> float:
        from pyboot.optimizers.run import minimise_as_in_r

        def squared_miss(multiplier: FloatArray) -> Any:
            return np.square(self.shift(multiplier[0]) - shift)

        with unwarned():
            try:
                return float(minimise_as_in_r([0.0], squared_miss, "BFGS")[0])
            except PybootError:  # the square overflowed
                return 0.0

    def _by_root(self, shift: float) -> float:
        def miss(scaled: float) -> float:
            return (self.shift(scaled / self.standard_error) - shift) / self.standard_error

        bound = 1.0
        while miss(-bound) * miss(bound) > 0 and bound < 1e30:
            bound *= 4
        found = find_root(miss, -bound, bound, miss(-bound), miss(bound), tol=1e-14)
        return found.root / self.standard_error


@tidy.register(Tilt)
def _tidy_tilt(x: Tilt) -> pd.DataFrame:
    p = np.atleast_2d(x.p)
    tilts, units = p.shape
    return pd.DataFrame(
        {
            "theta": np.repeat(x.theta, units),
            "lambda": np.repeat(x.lambda_, units),
            "position": np.tile(np.arange(units), tilts),
            "p": p.ravel(),
        }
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
    strata = evaluator_of(result, "Smoothed frequencies").strata
    replicates = replicates_of(result, index, t)
    finite = finite_replicates(replicates, "are near no theta and left out")
    variance = moments_under(replicates[finite], regression_weights(imp_weights(result)[finite]))[1]
    if not variance > 0:
        raise UndefinedError("The replicates have no spread, so there is nothing to smooth.")

    bandwidth = as_positive("width", width) * np.sqrt(variance)
    with np.errstate(over="ignore", invalid="ignore"):
        squares = np.where(finite, ((targets[:, None] - replicates) / bandwidth) ** 2, np.inf)
        # Measured from the nearest replicate, the kernel cannot underflow everywhere.
        kernel = np.exp((squares.min(axis=1, keepdims=True) - squares) / 2)
    if np.isnan(kernel).any():
        raise bad_value("theta", "lie near the replicates", theta)

    frequencies, start = np.zeros((len(targets), len(strata))), 0
    for counts in result.count_blocks():
        frequencies += kernel[:, start : start + len(counts)] @ counts
        start += len(counts)
    probabilities = np.array([normalised(row, strata) for row in frequencies])
    return probabilities[0] if len(targets) == 1 else probabilities
