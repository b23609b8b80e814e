"""Autocovariances, and the autoregressions of every order that they imply.

Durbin (1960), Review of the International Statistical Institute 28, 233-244; for several series,
Whittle (1963), Biometrika 50, 129-134.
"""

from __future__ import annotations

import operator
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from pyboot.core.checks import as_dotted_choice, require_memory
from pyboot.core.errors import PybootValueError, bad_value
from pyboot.core.types import FloatArray
from pyboot.descriptive.axes import as_numbers, of_rows_present
from pyboot.descriptive.rowwise import row_plain_means

_BLOCK_CELLS = 2**16
MOST_LAGS = 2000  # of an autoregression: fitting every order takes the square of this in memory


def as_series(x: Any, na_action: Any) -> FloatArray:
    """One column for each series. Missing values are refused unless `na_action` passes them."""
    action = as_dotted_choice("na_action", na_action, ("na.fail", "na.pass"))
    values = as_numbers("x", x)
    if values.ndim > 2 or values.size == 0:
        raise bad_value("x", "be a series, or a matrix with one series in each column", x)
    if not np.isfinite(values).all():
        if np.isinf(values).any():
            raise bad_value("x", "have no infinite values", x)
        if action == "na.fail":
            fix = 'To use the pairs that are present, give na_action="na.pass".'
            raise bad_value("x", "have no missing values", x, fix)
    return values if values.ndim == 2 else values.reshape(-1, 1)


def series_means(series: FloatArray) -> FloatArray:
    """The mean of the values present in each column."""
    return of_rows_present(row_plain_means, series.T, na_rm=np.isnan(series).any())


def demeaned(series: FloatArray) -> FloatArray:
    """Each column less its mean. Done twice, it also removes the first mean's rounding error."""
    return series - series_means(series)


@np.errstate(all="ignore")
def autocovariances(centred: FloatArray, max_lag: int) -> FloatArray:
    """Entry [k, i, j] pairs series i at time t + k with series j at time t."""
    n, count = centred.shape
    require_memory("The autocovariances", 24.0 * (max_lag + 1) * count**2)
    missing = np.isnan(centred)
    if not missing.any():
        return _lagged_products(centred, max_lag) / np.float64(n)
    pairs = _lagged_products(1.0 - missing, max_lag)
    divisors = np.where(pairs > 0, pairs + np.arange(max_lag + 1)[:, None, None], np.nan)
    covariances: FloatArray = _lagged_products(np.where(missing, 0, centred), max_lag) / divisors
    return covariances


def _lagged_products(series: FloatArray, max_lag: int) -> FloatArray:
    """Sum the products at each lag in order of time, so that rounding ties print as in R."""
    n, count = series.shape
    padded = np.concatenate([series, np.zeros((max_lag + 1, count))])
    later = sliding_window_view(padded, max_lag + 2, axis=0)  # time by series by lag
    totals = np.zeros((count, max_lag + 2, count))
    height = max(1, _BLOCK_CELLS // totals.size)
    for start in range(0, n, height):
        block = slice(start, start + height)
        products = np.multiply(later[block, :, :, None], series[block, None, None], order="C")
        products[0] += totals
        totals = products.sum(axis=0)  # NumPy adds rows in order; the spare lag keeps them rows
    return totals.transpose(1, 0, 2)[:-1]


def fit_each_order(covariances: FloatArray) -> tuple[list[Any], FloatArray]:
    """The coefficients of each order from 0, lag by lag, and the variance of its innovations."""
    try:
        if covariances.shape[1] > 1:
            return _whittle(covariances)
        return _durbin(covariances.ravel().tolist())
    except (ZeroDivisionError, np.linalg.LinAlgError):
        raise PybootValueError(
            "No autoregression fits x: a series is constant, or follows exactly from the others."
        ) from None


def _durbin(covariances: list[float]) -> tuple[list[Any], FloatArray]:
    """Fit one series. At the usual orders, plain floats are quicker for this than arrays."""
    fits: list[list[float]] = [[]]
    variances = covariances[:1]
    for order in range(1, len(covariances)):
        last = fits[-1]
        explained = sum(map(operator.mul, last, covariances[order - 1 : 0 : -1]))
        partial = (covariances[order] - explained) / variances[-1]
        fits.append([a - partial * b for a, b in zip(last, last[::-1], strict=True)] + [partial])
        variances.append(variances[-1] * (1 - partial * partial))
    return fits, np.array(variances).reshape(-1, 1, 1)


@np.errstate(all="ignore")
def _whittle(covariances: FloatArray) -> tuple[list[Any], FloatArray]:
    """Grow the forward regression and its mirror image, the backward one, together."""
    if np.linalg.matrix_rank(np.nan_to_num(standardised(covariances[:1])[0])) < len(covariances[0]):
        raise np.linalg.LinAlgError
    forward = backward = np.empty((0, *covariances.shape[1:]))
    forward_variance = backward_variance = covariances[0]
    fits, variances = [forward], [forward_variance]
    for order in range(1, len(covariances)):
        surprise = covariances[order] - (forward @ covariances[order - 1 : 0 : -1]).sum(axis=0)
        ahead = np.linalg.solve(backward_variance.T, surprise.T).T
        behind = np.linalg.solve(forward_variance.T, surprise).T
        forward, backward = (
            np.concatenate([forward - ahead @ backward[::-1], [ahead]]),
            np.concatenate([backward - behind @ forward[::-1], [behind]]),
        )
        forward_variance = forward_variance - ahead @ surprise.T
        backward_variance = backward_variance - behind @ surprise
        fits.append(forward)
        variances.append(forward_variance)
    return fits, np.array(variances)


@np.errstate(all="ignore")
def standardised(covariances: FloatArray) -> FloatArray:
    """Autocovariances as autocorrelations."""
    sds = np.sqrt(covariances[0].diagonal())
    correlations: FloatArray = np.clip(covariances / np.outer(sds, sds), -1, 1)
    return correlations
