"""Fit an autoregression by the Yule-Walker equations, and choose its order by AIC.

Brockwell and Davis (1991), Time Series: Theory and Methods, sections 8.1, 8.2 and 11.4.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyboot.core import printing
from pyboot.core.call import Call, capture_call
from pyboot.core.checks import as_choice, as_flag, as_number
from pyboot.core.errors import PybootValueError, bad_type, bad_value
from pyboot.core.generics import tidy
from pyboot.core.lazy import pd
from pyboot.core.named_array import NamedArray, named_if_any, with_names
from pyboot.core.result import Result
from pyboot.core.types import FloatArray
from pyboot.descriptive.autocorrelation import series_names
from pyboot.descriptive.yule_walker import (
    MOST_LAGS,
    as_series,
    autocovariances,
    demeaned,
    fit_each_order,
    series_means,
)


class Autoregression(Result):
    """What `ar` returns; its fields are described there."""

    order: int
    ar: FloatArray
    var_pred: Any
    x_mean: Any
    aic: NamedArray
    n_used: int
    n_obs: int
    order_max: int
    partialacf: FloatArray
    resid: FloatArray
    asy_var_coef: FloatArray | None
    series: str
    snames: list[str] | None
    call: Call
    method: str = "Yule-Walker"
    frequency: float = 1.0

    def __str__(self) -> str:
        digits = printing.model_digits()
        body = self._one_series(digits) if self.snames is None else self._several_series(digits)
        return f"\nCall:\n{self.call}\n\n{body}"

    def _one_series(self, digits: int) -> str:
        variance = printing.format_number(self.var_pred, digits)
        ending = f"\nOrder selected {self.order}  sigma^2 estimated as  {variance}"
        if self.order == 0:
            return ending
        cells = printing.format_numbers(printing.round_decimals(self.ar, digits))
        table = printing.format_text_vector(cells, range(1, self.order + 1), gap=2)
        return f"Coefficients:\n{table}\n{ending}"

    def _several_series(self, digits: int) -> str:
        def table(matrix: FloatArray) -> str:
            return printing.format_matrix(matrix, self.snames, self.snames, digits)

        lags = "".join(f", , {lag}\n\n{table(a)}\n\n" for lag, a in enumerate(self.ar, 1))
        return f"$ar\n{lags}\n$var.pred\n{table(self.var_pred)}\n"


@tidy.register(Autoregression)
def _tidy_autoregression(x: Autoregression) -> pd.DataFrame:
    if x.snames is None:
        errors = np.empty(0) if x.asy_var_coef is None else np.sqrt(x.asy_var_coef.diagonal())
        terms = [f"ar{lag}" for lag in range(1, x.order + 1)]
        return pd.DataFrame({"term": terms, "estimate": x.ar, "std.error": errors})
    rows = [
        (x.snames[response], f"ar{lag + 1}.{x.snames[predictor]}", estimate)
        for (lag, response, predictor), estimate in np.ndenumerate(x.ar)
    ]
    return pd.DataFrame(rows, columns=["response", "term", "estimate"])


@np.errstate(all="ignore")
def ar(
    x: Any,
    aic: bool = True,
    order_max: int | None = None,
    method: str = "yule-walker",
    na_action: str = "na.fail",
    series: str | None = None,
    *,
    demean: bool = True,
) -> Autoregression:
    """Fit an autoregression, of the order that AIC prefers. R: ``ar``.

    Parameters
    ----------
    x : array_like
        One series, or a matrix or DataFrame with one series in each column.
    aic : bool, default True
        Choose the order by AIC. If false, the order is `order_max`.
    order_max : int, optional
        By default ``10 * log10(n)``, rounded down, and below n; at most 2,000.
    method : {"yule-walker", "yw"}
        R's "burg", "ols" and "mle" are absent.
    na_action : {"na.fail", "na.pass"}
        Refuse missing values, or use the pairs that are present.
    series : str, optional
        A name for the series.
    demean : bool, default True
        Subtract the mean first.

    Returns
    -------
    Autoregression
        With R's fields: ``order``; the coefficients ``ar`` and their covariance ``asy_var_coef``;
        ``var_pred``, the variance of the innovations; ``x_mean``; ``aic``, each order's excess over
        the least; ``partialacf``; and ``resid``, whose first ``order`` entries are NaN. For several
        series, ``ar[k, i, j]`` is the effect of series j on series i after k + 1 steps.

    Examples
    --------
    >>> fit = pb.ar(np.log(pb.data("lynx")))
    >>> fit.order, fit.ar[:2].round(4)
    (11, array([ 1.1387, -0.508 ]))
    """
    _check_method(method)
    if not (series is None or isinstance(series, str)):
        raise bad_type("series", "be text", series)
    call = capture_call("ar", x=x, order_max=order_max)
    aic, demean = as_flag("aic", aic), as_flag("demean", demean)
    values = as_series(x, na_action)
    n, count = len(values) - _missing_rows(values), values.shape[1]
    highest = _highest_order(order_max, n)
    means = series_means(values) if demean else np.zeros(count)
    centred = values - means
    covariances = autocovariances(demeaned(centred) if demean else centred, highest)
    fits, variances = fit_each_order(covariances)

    log_variances = np.log(variances.ravel()) if count == 1 else np.linalg.slogdet(variances)[1]
    criterion = n * log_variances + 2 * count**2 * np.arange(highest + 1)
    if not np.isfinite(criterion).all():
        raise PybootValueError(
            "The autocovariances of x fit no stationary autoregression. Its values may be too "
            "large to square, or too many may be missing for this order_max."
        )
    order = int(criterion.argmin()) if aic else highest
    coefficients = np.array(fits[order])
    variance = variances[order] * n / (n - count * (order + 1))
    residuals = _residuals(centred, coefficients.reshape(order, count, count))

    names, is_single = series_names(x, count), count == 1
    return Autoregression(
        order=order,
        ar=coefficients,
        var_pred=variance.item() if is_single else variance,
        x_mean=means.item() if is_single else named_if_any(means, names),
        aic=with_names(criterion - criterion.min(), tuple(map(str, range(highest + 1)))),
        n_used=len(values),
        n_obs=n,
        order_max=highest,
        partialacf=np.array([fit[-1] for fit in fits[1:]]),
        resid=residuals.ravel() if is_single else residuals,
        asy_var_coef=variance / n * _precision(covariances, order) if is_single and order else None,
        series=series or call.argument("x", 0),
        snames=names,
        call=call,
    )


def _check_method(method: Any) -> None:
    chosen = as_choice("method", method, ("yule-walker", "yw", "burg", "ols", "mle"))
    if chosen not in ("yule-walker", "yw"):
        fix = "statsmodels.tsa has the other estimators."
        raise bad_value("method", "be 'yule-walker', the only one that pyboot has", method, fix)


def _missing_rows(values: FloatArray) -> int:
    missing = np.isnan(values)
    if not missing.any():
        return 0
    if (missing != missing[:, :1]).any():
        raise PybootValueError("The series in x must be missing at the same times.")
    return int(missing[:, 0].sum())


def _highest_order(order_max: Any, n: int) -> int:
    if n < 2:
        raise PybootValueError(f"x must have at least 2 observations, got {n}.")
    if order_max is None:
        return min(n - 1, math.floor(10 * math.log10(n)))
    highest, limit = math.floor(as_number("order_max", order_max)), min(n - 1, MOST_LAGS)
    if not 1 <= highest <= limit:
        raise bad_value("order_max", f"lie between 1 and {limit} for {n} observations", order_max)
    return highest


def _residuals(centred: FloatArray, coefficients: FloatArray) -> FloatArray:
    order, n = len(coefficients), len(centred)
    residuals = np.full_like(centred, np.nan)
    if centred.shape[1] == 1:
        residuals[order:, 0] = np.convolve(centred[:, 0], np.append(1, -coefficients), "valid")
    else:
        past = (centred[order - lag : n - lag] @ a.T for lag, a in enumerate(coefficients, 1))
        residuals[order:] = centred[order:] - sum(past)
    return residuals


def _precision(covariances: FloatArray, order: int) -> FloatArray:
    """The inverse of the covariance matrix of `order` consecutive values of one series."""
    times = np.arange(order)
    return np.linalg.inv(covariances.ravel()[abs(times[:, None] - times)])
