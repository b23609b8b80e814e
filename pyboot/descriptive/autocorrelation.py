"""The figures of `acf` and `pacf`. Those two also draw, so they live with the plots."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyboot.core import printing
from pyboot.core.checks import as_choice, as_flag, as_number
from pyboot.core.errors import bad_value
from pyboot.core.generics import tidy
from pyboot.core.lazy import pd
from pyboot.core.result import Result
from pyboot.core.types import FloatArray
from pyboot.descriptive.axes import axis_labels
from pyboot.descriptive.yule_walker import (
    MOST_LAGS,
    as_series,
    autocovariances,
    demeaned,
    fit_each_order,
    standardised,
)

_TITLES = {
    "correlation": "Autocorrelations",
    "covariance": "Autocovariances",
    "partial": "Partial autocorrelations",
}


class Autocorrelation(Result):
    """`acf` at each `lag`: vectors for one series, else arrays of lag by series by series."""

    acf: FloatArray
    lag: FloatArray
    type: str
    n_used: int
    series: str
    snames: list[str] | None

    def __str__(self) -> str:
        heading = f"\n{_TITLES[self.type]} of series ‘{self.series}’, by lag\n\n"
        values = self.acf if self.type == "covariance" else printing.round_decimals(self.acf, 3)
        lags = printing.format_numbers(self.lag.astype(np.int64))
        if self.acf.ndim == 1:
            return heading + printing.format_vector(values, lags, digits=3)
        texts = zip(printing.format_numbers(values), lags, strict=True)
        cells = np.array([f"{text} ({lag})" for text, lag in texts]).reshape(self.acf.shape)
        rows = [""] * len(cells)
        return heading + "\n".join(
            f", , {name}\n\n{printing.format_text_matrix(cells[:, :, k], rows, self.snames)}\n"
            for k, name in enumerate(self.snames or ())
        )


@tidy.register(Autocorrelation)
def _tidy_autocorrelation(x: Autocorrelation) -> pd.DataFrame:
    table = pd.DataFrame({"lag": x.lag.ravel(order="F"), "acf": x.acf.ravel(order="F")})
    if x.snames is not None:
        _, first, second = (axis.ravel(order="F") for axis in np.indices(x.acf.shape))
        table["series1"], table["series2"] = np.take(x.snames, first), np.take(x.snames, second)
    return table


def autocorrelation(
    x: Any, lag_max: Any, type: Any, na_action: Any, demean: Any, name: str
) -> Autocorrelation:
    """Compute what `acf` returns."""
    kind = as_choice("type", type, tuple(_TITLES))
    series = as_series(x, na_action)
    n, count = series.shape
    first_lag = int(kind == "partial")
    last_lag = _last_lag(lag_max, first_lag, n, count)
    if as_flag("demean", demean):
        series = demeaned(demeaned(series) if kind == "partial" else series)
    elif kind == "partial":
        raise bad_value("demean", "be True for partial autocorrelations", demean)
    values = autocovariances(series, last_lag)
    if kind == "correlation":
        values = standardised(values) if n > 1 else np.ones_like(values)
    elif kind == "partial":
        values = np.array([fit[-1] for fit in fit_each_order(values)[0][1:]])
    signs = np.where(np.tri(count, k=-1), -1, 1)  # below the diagonal, the other series leads
    lags = np.multiply.outer(np.arange(first_lag, last_lag + 1), signs).astype(np.float64)
    return Autocorrelation(
        acf=values if count > 1 else values.ravel(),
        lag=lags if count > 1 else lags.ravel(),
        type=kind,
        n_used=n,
        series=name,
        snames=series_names(x, count),
    )


def _last_lag(lag_max: Any, first_lag: int, n: int, count: int) -> int:
    usual = 10 * math.log10(n / count)
    last = min(usual if lag_max is None else as_number("lag_max", lag_max, finite=False), n - 1)
    if not last >= first_lag:
        fix = f"x has {n} rows of {count} series." if lag_max is None or n < 2 else ""
        raise bad_value("lag_max", f"be at least {first_lag}", last, fix)
    if first_lag and last > MOST_LAGS:
        raise bad_value("lag_max", f"be at most {MOST_LAGS} for partial autocorrelations", lag_max)
    return math.floor(last)


def series_names(x: Any, count: int) -> list[str] | None:
    """The labels of several series; None for one."""
    if count == 1:
        return None
    return axis_labels(x, 1) or [f"Series {k}" for k in range(1, count + 1)]
