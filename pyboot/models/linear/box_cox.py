"""The profile likelihood of a power of the response (Box and Cox, 1964, JRSS B 26, 211-252)."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.errors import PybootValueError, RDifferenceWarning, bad_value, warn
from pyboot.core.generics import tidy
from pyboot.core.lazy import pd
from pyboot.core.result import Listing
from pyboot.core.types import FloatArray
from pyboot.models.linear.fit import LinearFit


class BoxCox(Listing):
    """The powers `x`, and the profile log-likelihood `y` of each, up to a constant."""

    x: FloatArray
    y: FloatArray


@tidy.register(BoxCox)
def _tidy(x: BoxCox, /) -> pd.DataFrame:
    return pd.DataFrame({"lambda": x.x, "logLik": x.y})


@np.errstate(all="ignore")
def profile_powers(fit: LinearFit, powers: FloatArray, eps: float) -> FloatArray:
    """The log-likelihood at each power."""
    weights = fit.frame.row_weights()
    y, weights = fit.y[weights > 0], weights[weights > 0]
    _check(fit, y)
    if np.ptp(weights) > 0:
        warn(
            "This is the likelihood of the weighted model. R weights the predictors but not the "
            "response, so its curve differs.",
            RDifferenceWarning,
        )
    # With a geometric mean of 1, neither the response nor the weights add a Jacobian term.
    logs, log_weights = np.log(y), np.log(weights)
    logs, roots = logs - logs.mean(), np.exp((log_weights - log_weights.mean()) / 2)

    def log_likelihood(power: float) -> Any:
        outside = fit.qr.rotate(roots * _transformed(logs, power, eps))[fit.rank :]
        size = abs(outside).max()  # the squares of a high power may overflow
        return -len(y) / 2 * (np.log(np.sum((outside / size) ** 2)) + 2 * np.log(size))

    values = np.array([log_likelihood(power) for power in powers])
    if not np.isfinite(values).all():
        rule, fix = "give a finite likelihood", "The fit is exact there, or the power overflows."
        raise bad_value("lambda_", rule, powers[~np.isfinite(values)][0], fix)
    return values


def _check(fit: LinearFit, y: FloatArray) -> None:
    if (y <= 0).any():
        fix = 'Shift it, as in "y + 1 ~ x".'
        raise bad_value("The response", "be positive for boxcox", y.min(), fix)
    if fit.frame.offset is not None:
        raise PybootValueError(
            "The model must have no offset, whose scale would change with each power. R ignores "
            "it; to do the same, leave it out."
        )
    if fit.df_residual == 0 or np.ptp(y) == 0:
        raise PybootValueError("The model fits every power of the response exactly.")


def _transformed(logs: FloatArray, power: float, eps: float) -> FloatArray:
    u = power * logs
    if abs(power) > eps:
        return np.expm1(u) / power
    return logs * (1 + u / 2 * (1 + u / 3 * (1 + u / 4)))
