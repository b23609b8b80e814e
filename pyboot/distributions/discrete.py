"""d, p and q functions of the families of counts."""

from __future__ import annotations

from typing import Any

from pyboot.core.errors import PybootValueError
from pyboot.distributions.discrete_kernel import (
    Binomial,
    Geometric,
    Hypergeometric,
    NegativeBinomial,
    NegativeBinomialByMean,
    Poisson,
)


def dbinom(x: Any, size: Any, prob: Any, log: bool = False) -> Any:
    """The binomial probability mass. R: ``stats::dbinom``.

    Parameters
    ----------
    x : array_like
    size, prob : array_like
        The number of trials, and the chance of success in each.
    log : bool
        Return the logarithm.

    Examples
    --------
    >>> round(pb.dbinom(3, 10, 0.2), 6)
    0.201327
    """
    return Binomial().d((x, size, prob), log)


def pbinom(q: Any, size: Any, prob: Any, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The binomial distribution function. R: ``stats::pbinom``.

    The parameters are those of `dbinom`; `lower_tail` and `log_p` work as in `pnorm`.

    Examples
    --------
    >>> round(pb.pbinom(3, 10, 0.2), 6)
    0.879126
    """
    return Binomial().p((q, size, prob), lower_tail, log_p)


def qbinom(p: Any, size: Any, prob: Any, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The binomial quantile function. R: ``stats::qbinom``.

    The parameters are those of `dbinom`; `lower_tail` and `log_p` work as in `qnorm`.

    Examples
    --------
    >>> pb.qbinom(0.9, 10, 0.2)
    4.0
    """
    return Binomial().q((p, size, prob), lower_tail, log_p)


def dpois(x: Any, lambda_: Any, log: bool = False) -> Any:
    """The Poisson probability mass. R: ``stats::dpois``.

    Parameters
    ----------
    x : array_like
    lambda_ : array_like
        The mean.
    log : bool
        Return the logarithm.

    Examples
    --------
    >>> round(pb.dpois(3, 2.5), 6)
    0.213763
    """
    return Poisson().d((x, lambda_), log)


def ppois(q: Any, lambda_: Any, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The Poisson distribution function. R: ``stats::ppois``.

    The parameters are those of `dpois`; `lower_tail` and `log_p` work as in `pnorm`.

    Examples
    --------
    >>> round(pb.ppois(3, 2.5), 6)
    0.757576
    """
    return Poisson().p((q, lambda_), lower_tail, log_p)


def qpois(p: Any, lambda_: Any, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The Poisson quantile function. R: ``stats::qpois``.

    The parameters are those of `dpois`; `lower_tail` and `log_p` work as in `qnorm`.

    Examples
    --------
    >>> pb.qpois(0.9, 2.5)
    5.0
    """
    return Poisson().q((p, lambda_), lower_tail, log_p)


def dgeom(x: Any, prob: Any, log: bool = False) -> Any:
    """The geometric probability mass. R: ``stats::dgeom``.

    Parameters
    ----------
    x : array_like
    prob : array_like
        The chance of success. The count is of failures before the first success, from 0.
    log : bool
        Return the logarithm.

    Examples
    --------
    >>> round(pb.dgeom(0, 0.2), 6)
    0.2
    """
    return Geometric().d((x, prob), log)


def pgeom(q: Any, prob: Any, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The geometric distribution function. R: ``stats::pgeom``.

    The parameters are those of `dgeom`; `lower_tail` and `log_p` work as in `pnorm`.

    Examples
    --------
    >>> round(pb.pgeom(3, 0.2), 6)
    0.5904
    """
    return Geometric().p((q, prob), lower_tail, log_p)


def qgeom(p: Any, prob: Any, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The geometric quantile function. R: ``stats::qgeom``.

    The parameters are those of `dgeom`; `lower_tail` and `log_p` work as in `qnorm`.

    Examples
    --------
    >>> pb.qgeom(0.9, 0.2)
    10.0
    """
    return Geometric().q((p, prob), lower_tail, log_p)


def dnbinom(x: Any, size: Any, prob: Any = None, mu: Any = None, log: bool = False) -> Any:
    """The negative binomial probability mass. R: ``stats::dnbinom``.

    Parameters
    ----------
    x : array_like
    size : array_like
        The count is of failures before this many successes; it need not be whole.
    prob, mu : array_like
        Give exactly one: the chance of success, or the mean.
    log : bool
        Return the logarithm.

    Examples
    --------
    >>> round(pb.dnbinom(3, size=2, mu=4), 6)
    0.131687
    """
    family, centre = _nbinom_form(prob, mu)
    return family.d((x, size, centre), log)


def pnbinom(
    q: Any,
    size: Any,
    prob: Any = None,
    mu: Any = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Any:
    """The negative binomial distribution function. R: ``stats::pnbinom``.

    The parameters are those of `dnbinom`; `lower_tail` and `log_p` work as in `pnorm`.

    Examples
    --------
    >>> round(pb.pnbinom(3, size=2, prob=0.4), 6)
    0.66304
    """
    family, centre = _nbinom_form(prob, mu)
    return family.p((q, size, centre), lower_tail, log_p)


def qnbinom(
    p: Any,
    size: Any,
    prob: Any = None,
    mu: Any = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Any:
    """The negative binomial quantile function. R: ``stats::qnbinom``.

    The parameters are those of `dnbinom`; `lower_tail` and `log_p` work as in `qnorm`.

    Examples
    --------
    >>> pb.qnbinom(0.9, size=2, mu=4)
    9.0
    """
    family, centre = _nbinom_form(prob, mu)
    return family.q((p, size, centre), lower_tail, log_p)


def dhyper(x: Any, m: Any, n: Any, k: Any, log: bool = False) -> Any:
    """The hypergeometric probability mass. R: ``stats::dhyper``.

    Parameters
    ----------
    x : array_like
    m, n, k : array_like
        The count is of white balls among `k` drawn from `m` white and `n` black ones.
    log : bool
        Return the logarithm.

    Examples
    --------
    >>> round(pb.dhyper(3, 10, 7, 8), 6)
    0.103661
    """
    return Hypergeometric().d((x, m, n, k), log)


def phyper(q: Any, m: Any, n: Any, k: Any, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The hypergeometric distribution function. R: ``stats::phyper``.

    The parameters are those of `dhyper`; `lower_tail` and `log_p` work as in `pnorm`.

    Examples
    --------
    >>> round(pb.phyper(3, 10, 7, 8), 6)
    0.11703
    """
    return Hypergeometric().p((q, m, n, k), lower_tail, log_p)


def qhyper(p: Any, m: Any, n: Any, k: Any, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The hypergeometric quantile function. R: ``stats::qhyper``.

    The parameters are those of `dhyper`; `lower_tail` and `log_p` work as in `qnorm`.

    Examples
    --------
    >>> pb.qhyper(0.9, 10, 7, 8)
    6.0
    """
    return Hypergeometric().q((p, m, n, k), lower_tail, log_p)


def _nbinom_form(prob: Any, mu: Any) -> tuple[NegativeBinomial, Any]:
    if (prob is None) == (mu is None):
        raise PybootValueError("Give exactly one of prob and mu: prob is size / (size + mu).")
    return (NegativeBinomial(), prob) if mu is None else (NegativeBinomialByMean(), mu)
