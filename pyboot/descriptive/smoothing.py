"""Kernel density estimates: bin the data, then convolve with the kernel by FFT.

Silverman (1982), Algorithm AS 176, Applied Statistics 31, 93-99.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pyboot.core.call import Call, capture_call
from pyboot.core.checks import as_choice, as_count, as_flag, as_number
from pyboot.core.errors import PybootValueError, RDifferenceWarning, bad_value, warn
from pyboot.core.generics import tidy
from pyboot.core.lazy import pd
from pyboot.core.result import Result
from pyboot.core.types import FloatArray
from pyboot.descriptive import bandwidths
from pyboot.descriptive.axes import all_values
from pyboot.descriptive.overview import TableSummary, summarise_numbers

_MOST_POINTS = 2**24


class _Kernel(NamedTuple):
    shape: Callable[[FloatArray], Any]  # a density, on -1 to 1 but for the Gaussian
    sd: float
    roughness: float  # the integral of its square


_KERNELS = {
    "gaussian": _Kernel(lambda u: np.exp(-u * u / 2) / math.tau**0.5, 1, 0.5 / math.pi**0.5),
    "epanechnikov": _Kernel(lambda u: 3 / 4 * (1 - u * u), 5**-0.5, 3 / 5),
    "rectangular": _Kernel(lambda u: 1 / 2, 3**-0.5, 1 / 2),
    "triangular": _Kernel(lambda u: 1 - u, 6**-0.5, 2 / 3),
    "biweight": _Kernel(lambda u: 15 / 16 * (1 - u * u) ** 2, 7**-0.5, 5 / 7),
    "cosine": _Kernel(lambda u: (1 + np.cos(np.pi * u)) / 2, (1 / 3 - 2 / np.pi**2) ** 0.5, 3 / 4),
    "optcosine": _Kernel(
        lambda u: np.pi / 4 * np.cos(np.pi * u / 2), (1 - 8 / np.pi**2) ** 0.5, np.pi**2 / 16
    ),
}
_RULES: dict[str, Callable[[FloatArray], float]] = {
    "nrd0": bandwidths.bw_nrd0,
    "nrd": bandwidths.bw_nrd,
    "ucv": bandwidths.bw_ucv,
    "bcv": bandwidths.bw_bcv,
    "sj": bandwidths.bw_SJ,
    "sj-ste": bandwidths.bw_SJ,
    "sj-dpi": functools.partial(bandwidths.bw_SJ, method="dpi"),
}


class Density(Result):
    """The estimate `y` at the points `x`, from `n` values with bandwidth `bw`."""

    x: FloatArray
    y: FloatArray
    bw: float
    n: int
    old_coords: bool
    call: Call
    data_name: str
    has_na: bool = False

    def __str__(self) -> str:
        table = TableSummary(
            columns={"x": summarise_numbers(self.x), "y": summarise_numbers(self.y)}
        )
        return (
            f"\nCall:\n\t{self.call}\n\n"
            f"Data: {self.data_name} ({self.n} obs.);\tBandwidth 'bw' = {self.bw:.4g}\n\n{table}"
        )


@tidy.register(Density)
def _tidy_density(x: Density) -> pd.DataFrame:
    return pd.DataFrame({"x": x.x, "y": x.y})


def density(
    x: Any,
    bw: float | str | None = None,
    adjust: float = 1,
    kernel: str | None = None,
    weights: Any = None,
    window: str | None = None,
    width: float | str | None = None,
    give_Rkern: bool = False,
    subdensity: bool = False,
    warnWbw: bool | None = None,
    n: int = 512,
    from_: float | None = None,
    to: float | None = None,
    cut: float = 3,
    ext: float = 4,
    old_coords: bool = False,
    na_rm: bool = False,
) -> Any:
    """A kernel density estimate. R: ``density``.

    Parameters
    ----------
    x : array_like
        Infinite values count as mass beyond the grid.
    bw : float or {"nrd0", "nrd", "ucv", "bcv", "SJ", "SJ-dpi"}, default "nrd0"
        The kernel's standard deviation, or the rule that chooses it.
    adjust : float, default 1
        A factor on the bandwidth.
    kernel : str, default "gaussian"
        Or "epanechnikov", "rectangular", "triangular", "biweight", "cosine" or "optcosine".
    weights : array_like, optional
        They should sum to 1, unless `subdensity` is true.
    window, width : optional
        Older forms of `kernel` and `bw`; `width` is the length of the kernel's support.
    give_Rkern : bool, default False
        Return only the integral of the squared kernel at bandwidth 1.
    subdensity : bool, default False
    warnWbw : bool, optional
        Warn that a bandwidth rule ignores the weights; by default if they are unequal.
    n : int, default 512
        The number of points, at most 2**24.
    from_, to : float, optional
        The first and last point; by default `cut` bandwidths beyond the data.
    cut : float, default 3
    ext : float, default 4
        Data up to this many bandwidths beyond the points are counted.
    old_coords : bool, default False
        Reproduce R before 4.4, whose estimates were too large by about 0.1%.
    na_rm : bool, default False
        Drop missing values. Otherwise they are an error.

    Returns
    -------
    Density
        With fields ``x``, ``y``, ``bw`` and ``n``; `plot` draws it.

    Examples
    --------
    >>> estimate = pb.density(pb.data("faithful")["eruptions"], bw="SJ")
    >>> round(estimate.bw, 4), float(estimate.x[estimate.y.argmax()].round(2))
    (0.14, 4.46)
    """
    name = _either("kernel", kernel, "window", window, "gaussian")
    name = as_choice("kernel", name, tuple(_KERNELS))
    if as_flag("give_Rkern", give_Rkern):
        return _KERNELS[name].roughness * _KERNELS[name].sd
    count, values, masses = _weighted_sample(x, weights, na_rm, as_flag("subdensity", subdensity))
    if warnWbw is None:
        warnWbw = bool(np.ptp(masses) > 0)
    rule = _either("bw", bw, "width", width, "nrd0")
    if as_flag("warnWbw", warnWbw) and weights is not None and isinstance(rule, str):
        warn("The bandwidth is chosen without the weights. Give bw as a number to set it yourself.")
    bandwidth = as_number("adjust", adjust) * _bandwidth(rule, values, name, width is not None)
    if not 0 < bandwidth < math.inf:
        raise bad_value("bw times adjust", "be positive and finite", bandwidth)

    margin = as_number("cut", cut) * bandwidth
    first = float(values.min()) - margin if from_ is None else as_number("from_", from_)
    last = float(values.max()) + margin if to is None else as_number("to", to)
    if (reach := as_number("ext", ext) * bandwidth) < 0:
        raise bad_value("ext", "be at least 0", ext)
    if not (first <= last and 0 < (last + reach) - (first - reach) < math.inf):
        raise bad_value("from_ and to", "span a finite range, lowest first", (first, last))
    points = np.linspace(first, last, as_count("n", n, 1, _MOST_POINTS))
    size = max(512, 2 ** math.ceil(math.log2(len(points))))
    grid = np.linspace(first - reach, last + reach, size)
    old_coords = as_flag("old_coords", old_coords)
    heights = _convolve(_bin(values, masses, grid), grid, name, bandwidth, old_coords)
    call = capture_call("density", x=x, bw=bw, kernel=kernel)
    return Density(
        x=points,
        y=np.interp(points, grid, heights),
        bw=bandwidth,
        n=count,
        old_coords=old_coords,
        call=call,
        data_name=call.argument("x", 0),
    )


def _either(name: str, value: Any, old_name: str, old_value: Any, default: str) -> Any:
    if value is not None and old_value is not None:
        raise PybootValueError(f"Give {name} or {old_name}, not both.")
    return next(given for given in (value, old_value, default) if given is not None)


def _weighted_sample(
    x: Any, weights: Any, na_rm: Any, is_subdensity: bool
) -> tuple[int, FloatArray, FloatArray]:
    """The number of values present, the finite ones, and the probability mass of each."""
    values = all_values(x)
    present, finite = ~np.isnan(values), np.isfinite(values)
    if not as_flag("na_rm", na_rm) and not present.all():
        raise bad_value("x", "have no missing values", x, "To drop them, use na_rm=True.")
    if not finite.any():
        raise bad_value("x", "have a finite value", x)
    count = int(present.sum())
    if weights is None:
        return count, values[finite], np.full(finite.sum(), 1 / count)
    masses = all_values(weights, name="weights")
    if len(masses) != len(values):
        raise bad_value("weights", f"have one entry for each of {len(values)} values", weights)
    if not (((masses >= 0) & (masses < np.inf))[present].all() and masses[present].any()):
        raise bad_value("weights", "be finite, not negative and not all zero", weights)
    if not present.all() and _is_one(masses.sum()):
        masses = masses / masses[present].sum()
    if not is_subdensity and not _is_one(masses[present].sum()):
        warn("The weights do not sum to 1, so the estimate does not integrate to 1.")
    if masses[np.isinf(values)].any():
        warn(
            "R discounts the weight of infinite values twice, so its estimate is lower.",
            RDifferenceWarning,
        )
    return count, values[finite], masses[finite]


def _is_one(total: float) -> bool:
    return math.isclose(total, 1, rel_tol=1.5e-8)


def _bandwidth(rule: Any, values: FloatArray, kernel: str, is_width: bool) -> float:
    if isinstance(rule, str):
        return _RULES[as_choice("bw", rule.lower(), tuple(_RULES))](values)
    if is_width:  # the Gaussian's support is taken to be four standard deviations
        return as_number("width", rule) * _KERNELS[kernel].sd / (4 if kernel == "gaussian" else 2)
    return as_number("bw", rule)


@np.errstate(all="ignore")
def _bin(values: FloatArray, masses: FloatArray, grid: FloatArray) -> FloatArray:
    """Share each value's mass between the two grid points around it."""
    size = len(grid)
    positions = (values - grid[0]) / ((grid[-1] - grid[0]) / (size - 1))
    near = (positions >= -1) & (positions < size)
    cells, shares = np.divmod(positions[near], 1)
    left = cells.astype(np.intp) + 1  # one spare cell at each end
    binned = np.zeros(size + 2)
    binned += np.bincount(left, masses[near] * (1 - shares), size + 2)
    binned += np.bincount(left + 1, masses[near] * shares, size + 2)
    return binned[1:-1]


@np.errstate(all="ignore")
def _convolve(
    binned: FloatArray, grid: FloatArray, kernel: str, bandwidth: float, old_coords: bool
) -> FloatArray:
    size = len(grid)
    spacing = (grid[-1] - grid[0]) / (size - (0.5 if old_coords else 1))
    scale = bandwidth / _KERNELS[kernel].sd
    distances = spacing * (size - abs(np.arange(2 * size) - size)) / scale  # around a circle
    weights = _KERNELS[kernel].shape(distances) / scale
    if kernel != "gaussian":
        weights = np.where(distances < 1, weights, 0)
    smoothed = np.fft.irfft(np.fft.rfft(binned, 2 * size) * np.fft.rfft(weights))
    return np.maximum(smoothed[:size], 0)
