"""Distances between a sample and its fitted distribution, and their verdicts at the 5% level.

Stephens (1986), Tests based on EDF statistics, in *Goodness-of-Fit Techniques*, chapter 4.
"""

from __future__ import annotations

import functools
import itertools
import math
import warnings
from typing import NamedTuple

import numpy as np

from pyboot.core.errors import PybootValueError, unwarned
from pyboot.core.types import BoolArray, FloatArray
from pyboot.models.fitting.inversion import Density, density_or_zero
from pyboot.models.fitting.result import FitdistrResult

_MASS_GAP = 1e-5  # how far from 1 a user's density may add up
_MOST_INTEGERS = 10**6


class Distances(NamedTuple):
    """Kolmogorov-Smirnov, Cramer-von Mises and Anderson-Darling."""

    ks: float
    cvm: float
    ad: float


def distances(below: FloatArray, above: FloatArray) -> Distances:
    """The three distances, from the logarithms of both fitted tails at each sorted value."""
    n, p = len(below), np.exp(below)
    middles = (np.arange(n) + 0.5) / n  # of the steps of the empirical distribution function
    return Distances(
        ks=float(abs(p - middles).max() + 0.5 / n),
        cvm=float(np.sum((p - middles) ** 2) + 1 / (12 * n)),
        ad=float(-n - 2 * np.sum(middles * (below + above[::-1]))),
    )


class Cells(NamedTuple):
    """How the sample is divided for the chi-squared statistic."""

    given_breaks: FloatArray | None
    meancount: float

    def breaks(self, x: FloatArray) -> FloatArray:
        """The cells' upper ends: `meancount` values each, with their ties, while enough remain."""
        if self.given_breaks is not None:
            return self.given_breaks
        rest, ends = np.sort(x), []
        while len(rest) > math.ceil(1.5 * self.meancount):
            ends.append(rest[int(self.meancount) - 1])
            rest = rest[rest.searchsorted(ends[-1], "right") :]
        return np.array(ends)


def observed_counts(x: FloatArray, breaks: FloatArray) -> FloatArray:
    return np.bincount(breaks.searchsorted(x), minlength=len(breaks) + 1).astype(np.float64)


def expected_counts(fit: FitdistrResult, breaks: FloatArray) -> FloatArray:
    """The expected count of each cell, from the nearer tail so that it keeps its digits."""
    below, above = np.exp(log_tails(fit, breaks))
    from_below, from_above = np.diff([0, *below, 1]), np.diff([1, *above, 0])
    return fit.n * abs(np.where(np.append(below, 1) <= 0.5, from_below, from_above))


@np.errstate(all="ignore")
def chi_squared(observed: FloatArray, expected: FloatArray) -> float:
    """Pearson's statistic. A cell that is empty, and must be, adds nothing."""
    return float(np.sum(np.where(observed == expected, 0, (observed - expected) ** 2 / expected)))


_GAMMA_SHAPES = (1, 2, 3, 4, 5, 6, 8, 10, 12, 15, 20)
_GAMMA_CVM = (0.136, 0.131, 0.129, 0.128, 0.128, 0.128, 0.127, 0.127, 0.127, 0.127, 0.126)
_GAMMA_AD = (0.786, 0.768, 0.762, 0.759, 0.758, 0.757, 0.755, 0.754, 0.754, 0.754, 0.753)


def verdicts(fit: FitdistrResult, found: Distances) -> list[str]:
    """Each test's verdict by Stephens' tables. Kolmogorov-Smirnov's treats the fit as known."""
    root = math.sqrt(fit.n)
    ks = found.ks * (root + 0.12 + 0.11 / root) - 1.358 if fit.n >= 30 else math.nan
    return [
        "not computed" if math.isnan(excess) else "rejected" if excess > 0 else "not rejected"
        for excess in (ks, *_excesses(fit, found.cvm, found.ad))
    ]


def _excesses(fit: FitdistrResult, cvm: float, ad: float) -> tuple[float, float]:
    """How far the two modified statistics lie above their critical values; NaN without a table."""
    n, model = fit.n, fit.request.model
    match model.stem if n >= 5 and not model.fixed else None:
        case "exp":
            return cvm * (1 + 0.16 / n) - 0.222, ad * (1 + 0.6 / n) - 1.321
        case "weibull":
            factor = 1 + 0.2 / math.sqrt(n)
            return cvm * factor - 0.124, ad * factor - 0.757
        case "logis":
            return (n * cvm - 0.08) / (n - 1) - 0.098, ad * (1 + 0.25 / n) - 0.66
        case "gamma":
            shape = float(fit.estimate["shape"])
            return (
                cvm - float(np.interp(shape, _GAMMA_SHAPES, _GAMMA_CVM, math.nan)),
                ad - float(np.interp(shape, _GAMMA_SHAPES, _GAMMA_AD, math.nan, 0.752)),
            )
    return math.nan, math.nan


@np.errstate(all="ignore")
def log_tails(fit: FitdistrResult, q: FloatArray) -> tuple[FloatArray, FloatArray]:
    """log P(X <= q) and log P(X > q), for increasing `q`."""
    model = fit.request.model
    if model.is_users:
        masses = _masses_between(fit, q)
        return np.log(masses.cumsum()[:-1]), np.log(masses[::-1].cumsum()[::-1][1:])
    return model.log_tails(q, fit.estimate)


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
