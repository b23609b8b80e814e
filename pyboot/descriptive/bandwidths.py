"""Rules that choose the bandwidth of a Gaussian kernel density estimate.

Silverman (1986), Density Estimation, section 3.4; Scott (1992), Multivariate Density Estimation,
section 6.5; Sheather and Jones (1991), JRSS B 53, 683-690.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_count, as_number, as_positive
from pyboot.core.errors import PybootValueError, bad_value, warn
from pyboot.core.types import FloatArray
from pyboot.descriptive.axes import all_values
from pyboot.descriptive.brent_kernel import brent_steps, drive, find_root
from pyboot.descriptive.moments import sd
from pyboot.descriptive.quantiles import IQR

_MOST_BINS = 100_000
_OVERSMOOTHED = 1.144  # times sd * n^(-1/5): no density calls for a wider bandwidth
_HERMITE: dict[int, Callable[[Any], Any]] = {  # of twice the order, in the squared distance
    2: lambda u: (u - 6) * u + 3,
    3: lambda u: ((15 - u) * u - 45) * u + 15,
}
_TOO_SPARSE = "x has too few distinct values for this bandwidth rule. Use bw_nrd0."


def bw_nrd0(x: Any) -> float:
    """Silverman's rule of thumb, the default bandwidth of `density`. R: ``bw.nrd0``.

    Parameters
    ----------
    x : array_like
        At least two values, all finite.

    Examples
    --------
    >>> round(pb.bw_nrd0(pb.data("faithful")["eruptions"]), 6)
    0.334777
    """
    values = _as_sample(x)
    spread = min(sd(values), IQR(values) / 1.34) or sd(values) or abs(values[0]) or 1
    return float(0.9 * spread * len(values) ** -0.2)


def bw_nrd(x: Any) -> float:
    """Scott's rule of thumb: `bw_nrd0` with the factor 1.06 for 0.9. R: ``bw.nrd``.

    Parameters
    ----------
    x : array_like
        At least two values, all finite.

    Examples
    --------
    >>> round(pb.bw_nrd(pb.data("faithful")["eruptions"]), 6)
    0.394293
    """
    values = _as_sample(x)
    return float(1.06 * min(sd(values), IQR(values) / 1.34) * len(values) ** -0.2)


def bw_ucv(
    x: Any,
    nb: int = 1000,
    lower: float | None = None,
    upper: float | None = None,
    tol: float | None = None,
) -> float:
    """The bandwidth by unbiased cross-validation. R: ``bw.ucv``.

    Parameters
    ----------
    x : array_like
    nb : int, default 1000
        Bins for the distances between values; at most 100,000.
    lower, upper : float, optional
        The range to search. By default `upper` is ``1.144 * sd(x) * n**-0.2``, and `lower` a tenth
        of that.
    tol : float, optional
        The accuracy of the search; by default a tenth of `lower`.

    Examples
    --------
    >>> round(pb.bw_ucv(pb.data("faithful")["eruptions"]), 6)
    0.101919
    """
    pairs = _Pairs(x, nb)
    n = pairs.n

    def risk(h: float) -> float:
        overlap = pairs.total(h, lambda u: np.exp(-u / 4) - math.sqrt(8) * np.exp(-u / 2))
        return (0.5 + overlap / n) / (n * h * math.sqrt(math.pi))

    return _minimise(risk, *_search_range(sd(pairs.values), n, lower, upper, tol))


def bw_bcv(
    x: Any,
    nb: int = 1000,
    lower: float | None = None,
    upper: float | None = None,
    tol: float | None = None,
) -> float:
    """The bandwidth by biased cross-validation; parameters as in `bw_ucv`. R: ``bw.bcv``.

    Examples
    --------
    >>> round(pb.bw_bcv(pb.data("faithful")["eruptions"]), 6)
    0.157692
    """
    pairs = _Pairs(x, nb)
    n = pairs.n

    def risk(h: float) -> float:
        curvature = pairs.total(h, lambda u: np.exp(-u / 4) * (u * u - 12 * u + 12))
        return (1 + curvature / (32 * n)) / (2 * n * h * math.sqrt(math.pi))

    return _minimise(risk, *_search_range(sd(pairs.values), n, lower, upper, tol))


@np.errstate(all="ignore")
def bw_SJ(
    x: Any,
    nb: int = 1000,
    lower: float | None = None,
    upper: float | None = None,
    method: str = "ste",
    tol: float | None = None,
) -> float:
    """Sheather and Jones's bandwidth, from a pilot estimate of curvature. R: ``bw.SJ``.

    Parameters
    ----------
    x, nb, lower, upper, tol
        As in `bw_ucv`. Unless both ends are given, the range widens until it holds the solution.
    method : {"ste", "dpi"}
        Solve the equation, or plug in directly, which needs no search.

    Examples
    --------
    >>> round(pb.bw_SJ(pb.data("faithful")["eruptions"]), 6)
    0.140044
    """
    is_direct = as_choice("method", method, ("ste", "dpi")) == "dpi"
    if is_direct and not (lower is None and upper is None and tol is None):
        raise PybootValueError("method='dpi' does not search, so it takes no lower, upper or tol.")
    pairs = _Pairs(x, nb)
    n = pairs.n
    scale = min(sd(pairs.values), IQR(pairs.values) / 1.349)

    def optimal(pilot: float) -> float:
        return float((2 * math.sqrt(math.pi) * n * pairs.roughness(2, pilot)) ** -0.2)

    third = pairs.roughness(3, 1.23 * scale * n ** (-1 / 9))
    if is_direct:
        return optimal((2.394 / (n * third)) ** (1 / 7))
    factor = 1.357 * (pairs.roughness(2, 1.24 * scale * n ** (-1 / 7)) / third) ** (1 / 7)
    return _solve(
        lambda h: optimal(factor * h ** (5 / 7)) - h,
        *_search_range(scale, n, lower, upper, tol),
        may_widen=lower is None or upper is None,
    )


def _as_sample(x: Any) -> FloatArray:
    values = all_values(x)
    if len(values) < 2:
        raise bad_value("x", "have at least 2 values to choose a bandwidth from", x)
    if not math.isfinite(sd(values)):
        raise bad_value("x", "have a finite variance", x, "Drop missing and infinite values.")
    return values


class _Pairs:
    """The distances between all pairs of values, counted in bins."""

    def __init__(self, x: Any, nb: Any) -> None:
        self.values = _as_sample(x)
        self.n = len(self.values)
        nb = as_count("nb", nb, 1, _MOST_BINS)
        width = np.ptp(self.values) * 1.01 / nb
        if width == 0:
            raise PybootValueError(_TOO_SPARSE)
        bins = np.trunc(self.values / width)
        if self.n <= nb / 2 and abs(bins).max() >= 2**31:  # R then counts from the least value
            bins = np.trunc((self.values - self.values.min()) / width)
        heights = np.bincount((bins - bins.min()).astype(np.intp)).astype(np.float64)
        self.counts = np.correlate(heights, heights, "full")[len(heights) - 1 :]
        self.counts[0] = (self.counts[0] - self.n) / 2
        self.distances = width * np.arange(len(heights))

    @np.errstate(all="ignore")
    def total(self, h: float, term: Callable[[FloatArray], FloatArray]) -> float:
        """Sum, over pairs, a function of their squared distance in bandwidths."""
        squares = (self.distances / h) ** 2
        near = squares < 1000  # farther pairs add less than exp(-250)
        return float(term(squares[near]) @ self.counts[near])

    def roughness(self, order: int, h: float) -> float:
        """Estimate the integral of the square of the density's derivative of this order."""
        hermite = _HERMITE[order]
        pairs = self.total(h, lambda u: np.exp(-u / 2) * hermite(u))
        scale = self.n * (self.n - 1) * np.float64(h) ** (2 * order + 1) * math.sqrt(2 * math.pi)
        result = float((2 * pairs + self.n * hermite(0)) / scale)
        if not 0 < result < math.inf:
            raise PybootValueError(_TOO_SPARSE)
        return result


def _search_range(
    scale: float, n: int, lower: Any, upper: Any, tol: Any
) -> tuple[float, float, float | None]:
    widest = _OVERSMOOTHED * scale * n**-0.2
    low = 0.1 * widest if lower is None else as_number("lower", lower)
    high = widest if upper is None else as_number("upper", upper)
    if not 0 < low < high:
        raise bad_value("lower", f"lie between 0 and upper, {high:g}", low)
    return low, high, None if tol is None else as_positive("tol", tol)


def _minimise(risk: Callable[[float], float], low: float, high: float, tol: float | None) -> float:
    tol = tol or 0.1 * low
    best: float = drive(brent_steps(low, high, tol, {}), lambda point: risk(point[0]))
    if not low + tol <= best <= high - tol:
        warn("The best bandwidth lies at one end of the range searched. Widen lower or upper.")
    return best


def _solve(
    gap: Callable[[float], float], low: float, high: float, tol: float | None, *, may_widen: bool
) -> float:
    for attempt in range(100 if may_widen else 1):
        at_low, at_high = gap(low), gap(high)
        if at_low * at_high <= 0:
            return find_root(gap, low, high, at_low, at_high, tol or 0.1 * low).root
        low, high = (low / 1.2, high) if attempt % 2 else (low, high * 1.2)
    raise PybootValueError("No bandwidth between lower and upper solves the equation. Widen them.")
