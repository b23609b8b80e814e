"""The distribution function of a `fitdistr` result, as the logarithms of both tails."""

from __future__ import annotations

import functools
import itertools
import warnings

import numpy as np

from pyboot import distributions
from pyboot.core.errors import PybootValueError, unwarned
from pyboot.core.types import BoolArray, FloatArray
from pyboot.models.fitting.families import shifted_t
from pyboot.models.fitting.inversion import Density, density_or_zero
from pyboot.models.fitting.result import FitdistrResult
from pyboot.optimizers.arguments import as_keyword

_MASS_GAP = 1e-5  # how far from 1 a user's density may add up
_MOST_INTEGERS = 10**6


@np.errstate(all="ignore")
def log_tails(fit: FitdistrResult, q: FloatArray) -> tuple[FloatArray, FloatArray]:
    """log P(X <= q) and log P(X > q), for increasing `q`."""
    model = fit.request.model
    if model.is_users:
        masses = _masses_between(fit, q)
        return np.log(masses.cumsum()[:-1]), np.log(masses[::-1].cumsum()[::-1][1:])
    parameters = dict(zip(map(as_keyword, model.names), fit.estimate, strict=True)) | model.fixed
    stem = model.stem
    if model.function is shifted_t:
        stem, q = "t", (q - parameters.pop("m")) / parameters.pop("s")
    cdf = getattr(distributions, f"p{stem}")
    return cdf(q, **parameters, log_p=True), cdf(q, **parameters, lower_tail=False, log_p=True)


def _masses_between(fit: FitdistrResult, q: FloatArray) -> FloatArray:
    """What a user's density puts below, between and above the points.

    Its formula may go on outside its support. So we take the widest of the usual supports that
    holds the data, and on which it adds up to 1.
    """
    density = functools.partial(density_or_zero, fit.density)
    add_up = _sums if fit.discrete else _integrals
    for low, high in [(-np.inf, np.inf), (0, np.inf), (1, np.inf), (0, 1)]:
        if low <= fit.data.min() and fit.data.max() <= high:
            with unwarned(), warnings.catch_warnings(action="ignore"):
                masses = add_up(density, np.clip([low, *q, high], low, high), fit.data, q >= low)
            if abs(masses.sum() - 1) < _MASS_GAP:
                return np.asarray(masses / masses.sum())
    raise PybootValueError(
        f"The density {fit.distribution} does not add up to 1, so it has no distribution function. "
        "Keep its constants, and let it return 0 outside its support."
    )


def _sums(density: Density, edges: FloatArray, data: FloatArray, inside: BoolArray) -> FloatArray:
    reach = min(100 * np.ptp(data) + 1000, _MOST_INTEGERS)
    points = np.arange(max(edges[0], data.min() - reach), min(edges[-1], data.max() + reach) + 1)
    cells = np.searchsorted(np.where(inside, edges[1:-1], -np.inf), points)
    return np.bincount(cells, density(points), len(edges) - 1).astype(np.float64)


def _integrals(density: Density, edges: FloatArray, data: FloatArray, _: BoolArray) -> FloatArray:
    from scipy.integrate import quad

    centre = np.median(data)  # QUADPACK looks for the mass of an infinite range near 0 and 1
    spread = np.median(abs(data - centre)) or abs(centre) or 1.0

    def standardised(z: float) -> float:
        return float(spread * density(np.array([centre + spread * z]))[0])

    pieces = itertools.pairwise((edges - centre) / spread)
    return np.array([quad(standardised, a, b, epsabs=0)[0] if a < b else 0 for a, b in pieces])
