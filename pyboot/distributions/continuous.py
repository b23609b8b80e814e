"""d, p and q functions of the normal, the lognormal and the elementary continuous families."""

from __future__ import annotations

from typing import Any

from pyboot.distributions.continuous_kernel import (
    Cauchy,
    Exponential,
    Logistic,
    LogNormal,
    Normal,
    Uniform,
    Weibull,
)


def dunif(x: Any, min: Any = 0, max: Any = 1, log: bool = False) -> Any:
    """The uniform density. R: ``stats::dunif``.

    Parameters
    ----------
    x : array_like
    min, max : array_like
        The ends of the interval.
    log : bool
        Return the logarithm.

    Examples
    --------
    >>> pb.dunif(0.25, max=2)
    0.5
    """
    return Uniform().d((x, min, max), log)


def punif(q: Any, min: Any = 0, max: Any = 1, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The uniform distribution function. R: ``stats::punif``.

    The parameters are those of `dunif`; `lower_tail` and `log_p` work as in `pnorm`.

    Examples
    --------
    >>> pb.punif(0.25, max=2)
    0.125
    """
    return Uniform().p((q, min, max), lower_tail, log_p)


def qunif(p: Any, min: Any = 0, max: Any = 1, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The uniform quantile function. R: ``stats::qunif``.

    The parameters are those of `dunif`; `lower_tail` and `log_p` work as in `qnorm`.

    Examples
    --------
    >>> pb.qunif(0.25, max=2)
    0.5
    """
    return Uniform().q((p, min, max), lower_tail, log_p)


def dnorm(x: Any, mean: Any = 0, sd: Any = 1, log: bool = False) -> Any:
    """The normal density. R: ``stats::dnorm``.

    Like every d, p and q function, it broadcasts its arguments, returns a float for scalars and
    keeps a NamedArray's names. Invalid parameters give NaN and a warning.

    Parameters
    ----------
    x : array_like
    mean, sd : array_like
        The mean and the standard deviation (not the variance).
    log : bool
        Return the logarithm.

    Examples
    --------
    >>> round(pb.dnorm(1), 6)
    0.241971
    """
    return Normal().d((x, mean, sd), log)


def pnorm(q: Any, mean: Any = 0, sd: Any = 1, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The normal distribution function. R: ``stats::pnorm``.

    Parameters
    ----------
    q : array_like
    mean, sd : array_like
        The mean and the standard deviation (not the variance).
    lower_tail : bool
        Probabilities are P(X <= x) or, if false, P(X > x), without the rounding of ``1 - p``.
    log_p : bool
        Probabilities are logarithms, which reach far beyond 1e-308.

    Examples
    --------
    >>> round(pb.pnorm(1.96), 6)
    0.975002
    """
    return Normal().p((q, mean, sd), lower_tail, log_p)


def qnorm(p: Any, mean: Any = 0, sd: Any = 1, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The normal quantile function. R: ``stats::qnorm``.

    Parameters
    ----------
    p : array_like
    mean, sd : array_like
        The mean and the standard deviation (not the variance).
    lower_tail : bool
        Probabilities are P(X <= x) or, if false, P(X > x), without the rounding of ``1 - p``.
    log_p : bool
        Probabilities are logarithms, which reach far beyond 1e-308.

    Examples
    --------
    >>> round(pb.qnorm(0.975), 6)
    1.959964
    """
    return Normal().q((p, mean, sd), lower_tail, log_p)


def dlnorm(x: Any, meanlog: Any = 0, sdlog: Any = 1, log: bool = False) -> Any:
    """The lognormal density. R: ``stats::dlnorm``.

    Parameters
    ----------
    x : array_like
    meanlog, sdlog : array_like
        The mean and standard deviation of the logarithm.
    log : bool
        Return the logarithm.

    Examples
    --------
    >>> round(pb.dlnorm(2), 6)
    0.156874
    """
    return LogNormal().d((x, meanlog, sdlog), log)


def plnorm(
    q: Any, meanlog: Any = 0, sdlog: Any = 1, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """The lognormal distribution function. R: ``stats::plnorm``.

    The parameters are those of `dlnorm`; `lower_tail` and `log_p` work as in `pnorm`.

    Examples
    --------
    >>> round(pb.plnorm(2), 6)
    0.755891
    """
    return LogNormal().p((q, meanlog, sdlog), lower_tail, log_p)


def qlnorm(
    p: Any, meanlog: Any = 0, sdlog: Any = 1, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """The lognormal quantile function. R: ``stats::qlnorm``.

    The parameters are those of `dlnorm`; `lower_tail` and `log_p` work as in `qnorm`.

    Examples
    --------
    >>> round(pb.qlnorm(0.9), 6)
    3.602224
    """
    return LogNormal().q((p, meanlog, sdlog), lower_tail, log_p)


def dexp(x: Any, rate: Any = 1, log: bool = False) -> Any:
    """The exponential density. R: ``stats::dexp``.

    Parameters
    ----------
    x : array_like
    rate : array_like
        One over the mean.
    log : bool
        Return the logarithm.

    Examples
    --------
    >>> round(pb.dexp(1, rate=2), 6)
    0.270671
    """
    return Exponential().d((x, rate), log)


def pexp(q: Any, rate: Any = 1, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The exponential distribution function. R: ``stats::pexp``.

    The parameters are those of `dexp`; `lower_tail` and `log_p` work as in `pnorm`.

    Examples
    --------
    >>> round(pb.pexp(1, rate=2), 6)
    0.864665
    """
    return Exponential().p((q, rate), lower_tail, log_p)


def qexp(p: Any, rate: Any = 1, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The exponential quantile function. R: ``stats::qexp``.

    The parameters are those of `dexp`; `lower_tail` and `log_p` work as in `qnorm`.

    Examples
    --------
    >>> round(pb.qexp(0.5, rate=2), 6)
    0.346574
    """
    return Exponential().q((p, rate), lower_tail, log_p)


def dweibull(x: Any, shape: Any, scale: Any = 1, log: bool = False) -> Any:
    """The Weibull density. R: ``stats::dweibull``.

    Parameters
    ----------
    x : array_like
    shape, scale : array_like
        The upper tail is ``exp(-(x / scale) ** shape)``.
    log : bool
        Return the logarithm.

    Examples
    --------
    >>> round(pb.dweibull(2, shape=1.5), 6)
    0.125382
    """
    return Weibull().d((x, shape, scale), log)


def pweibull(
    q: Any, shape: Any, scale: Any = 1, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """The Weibull distribution function. R: ``stats::pweibull``.

    The parameters are those of `dweibull`; `lower_tail` and `log_p` work as in `pnorm`.

    Examples
    --------
    >>> round(pb.pweibull(2, shape=1.5), 6)
    0.940894
    """
    return Weibull().p((q, shape, scale), lower_tail, log_p)


def qweibull(
    p: Any, shape: Any, scale: Any = 1, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """The Weibull quantile function. R: ``stats::qweibull``.

    The parameters are those of `dweibull`; `lower_tail` and `log_p` work as in `qnorm`.

    Examples
    --------
    >>> round(pb.qweibull(0.9, shape=1.5), 6)
    1.743722
    """
    return Weibull().q((p, shape, scale), lower_tail, log_p)


def dlogis(x: Any, location: Any = 0, scale: Any = 1, log: bool = False) -> Any:
    """The logistic density. R: ``stats::dlogis``.

    Parameters
    ----------
    x : array_like
    location, scale : array_like
        With the defaults, `plogis` is the inverse logit and `qlogis` the logit.
    log : bool
        Return the logarithm.

    Examples
    --------
    >>> round(pb.dlogis(1), 6)
    0.196612
    """
    return Logistic().d((x, location, scale), log)


def plogis(
    q: Any, location: Any = 0, scale: Any = 1, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """The logistic distribution function. R: ``stats::plogis``.

    The parameters are those of `dlogis`; `lower_tail` and `log_p` work as in `pnorm`.

    Examples
    --------
    >>> round(pb.plogis(1), 6)
    0.731059
    """
    return Logistic().p((q, location, scale), lower_tail, log_p)


def qlogis(
    p: Any, location: Any = 0, scale: Any = 1, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """The logistic quantile function. R: ``stats::qlogis``.

    The parameters are those of `dlogis`; `lower_tail` and `log_p` work as in `qnorm`.

    Examples
    --------
    >>> round(pb.qlogis(0.9), 6)
    2.197225
    """
    return Logistic().q((p, location, scale), lower_tail, log_p)


def dcauchy(x: Any, location: Any = 0, scale: Any = 1, log: bool = False) -> Any:
    """The Cauchy density. R: ``stats::dcauchy``.

    Parameters
    ----------
    x : array_like
    location, scale : array_like
        The median, and half the interquartile range.
    log : bool
        Return the logarithm.

    Examples
    --------
    >>> round(pb.dcauchy(1), 6)
    0.159155
    """
    return Cauchy().d((x, location, scale), log)


def pcauchy(
    q: Any, location: Any = 0, scale: Any = 1, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """The Cauchy distribution function. R: ``stats::pcauchy``.

    The parameters are those of `dcauchy`; `lower_tail` and `log_p` work as in `pnorm`.

    Examples
    --------
    >>> round(pb.pcauchy(1), 6)
    0.75
    """
    return Cauchy().p((q, location, scale), lower_tail, log_p)


def qcauchy(
    p: Any, location: Any = 0, scale: Any = 1, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """The Cauchy quantile function. R: ``stats::qcauchy``.

    The parameters are those of `dcauchy`; `lower_tail` and `log_p` work as in `qnorm`.

    Examples
    --------
    >>> round(pb.qcauchy(0.9), 6)
    3.077684
    """
    return Cauchy().q((p, location, scale), lower_tail, log_p)
