"""Distances between a sample and its fitted distribution, and their verdicts at the 5% level.

Stephens (1986), Tests based on EDF statistics, in *Goodness-of-Fit Techniques*, chapter 4.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pyboot.core.types import FloatArray
from pyboot.models.fitting.result import FitdistrResult
from pyboot.models.goodness.tails import log_tails


class Distances(NamedTuple):
    """Kolmogorov-Smirnov, Cramer-von Mises and Anderson-Darling."""

    ks: float
    cvm: float
    ad: float


def distances(below: FloatArray, above: FloatArray) -> Distances:
    """From the logarithms of both fitted tails at each sorted value."""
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
    """Each from the nearer tail, where the difference keeps its digits."""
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
    """By Stephens' tables. That for Kolmogorov-Smirnov takes the parameters as known."""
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
