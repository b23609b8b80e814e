"""The maximised log-likelihood of a fit, and the criteria built on it."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import FrozenInstanceError
from typing import Any

from pyboot.core.call import capture_call
from pyboot.core.checks import as_number
from pyboot.core.errors import PybootValueError, warn
from pyboot.core.generics import generic, no_method
from pyboot.core.labels import labelled_matrix
from pyboot.core.lazy import pd
from pyboot.stored import made_by


class LogLik(float):
    """A log-likelihood that knows its number of parameters, `df`, and of observations, `nobs`."""

    df: int
    nobs: int | None  # None for a likelihood that the user wrote as a function

    def __new__(cls, value: float, df: int, nobs: int | None) -> LogLik:
        self = super().__new__(cls, value)
        self.__dict__.update(df=df, nobs=nobs)
        return self

    def __setattr__(self, name: str, value: object) -> None:
        raise FrozenInstanceError(f"cannot assign to field {name!r}")

    def __reduce__(self) -> Any:
        return made_by(LogLik, float(self), self.df, self.nobs)

    def __repr__(self) -> str:
        from pyboot.core.printing import format_number

        return f"'log Lik.' {format_number(float(self))} (df={self.df})"


@generic
def logLik(object: Any, /, *args: Any, **kwargs: Any) -> LogLik:
    """The maximised log-likelihood: a float with ``.df`` and ``.nobs``. R: ``logLik``.

    Parameters
    ----------
    object : a fitted model, or a `fitdistr` result
    REML : bool, default False
        For `lm`: give the restricted log-likelihood.

    Examples
    --------
    >>> pb.logLik(pb.lm("dist ~ speed", data=pb.data("cars")))
    'log Lik.' -206.5784 (df=3)
    """
    raise no_method("logLik", object)


logLik.register(LogLik, lambda value: value)


def AIC(object: Any, /, *others: Any, k: float = 2) -> float | pd.DataFrame:
    """Akaike's criterion, with penalty `k` a parameter; a table for several fits. R: ``AIC``.

    Parameters
    ----------
    object, *others : fits that have a `logLik`
        The table's rows are named as the arguments are written or, as for ``*fits``, numbered.
    k : float, default 2

    Examples
    --------
    >>> round(pb.AIC(pb.lm("dist ~ speed", data=pb.data("cars"))), 4)
    419.1569
    """
    penalty = as_number("k", k)
    return _criterion("AIC", (object, *others), lambda _: penalty)


def BIC(object: Any, /, *others: Any) -> float | pd.DataFrame:
    """Schwarz's criterion; a table for several fits. R: ``BIC``.

    Parameters
    ----------
    object, *others : fits that have a `logLik`
        The table's rows are named as the arguments are written or, as for ``*fits``, numbered.

    Examples
    --------
    >>> round(pb.BIC(pb.lm("dist ~ speed", data=pb.data("cars"))), 4)
    424.8929
    """
    return _criterion("BIC", (object, *others), _log_count)


def _log_count(nobs: int | None) -> float:
    if nobs is None:
        raise PybootValueError("BIC needs the number of observations. Fit with nobs=.")
    return math.log(nobs)


def _criterion(
    name: str, fits: tuple[Any, ...], penalty: Callable[[int | None], float]
) -> float | pd.DataFrame:
    likelihoods = [logLik(fit) for fit in fits]
    values = [-2 * value + penalty(value.nobs) * value.df for value in likelihoods]
    if len(fits) == 1:
        return values[0]
    if len({value.nobs for value in likelihoods} - {None}) > 1:
        warn(f"These fits used different numbers of observations, so their {name}s do not compare.")
    columns = {"df": [value.df for value in likelihoods], name: values}
    written = capture_call(name).positional
    has_names = len(set(written)) == len(fits)  # not so for *fits, or without the source
    return labelled_matrix(columns, list(written) if has_names else pd.RangeIndex(len(fits)), None)
