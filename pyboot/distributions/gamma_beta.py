"""d, p and q functions of the gamma, chi-squared, beta, t and F families."""

from __future__ import annotations

from typing import Any

from pyboot.core.coerce import as_floats
from pyboot.core.errors import PybootValueError, bad_value
from pyboot.distributions.gamma_beta_kernel import (
    Beta,
    ChiSquared,
    Fisher,
    Gamma,
    GammaByRate,
    Student,
)


def dgamma(x: Any, shape: Any, rate: Any = None, scale: Any = None, log: bool = False) -> Any:
    """The gamma density. R: ``stats::dgamma``.

    Parameters
    ----------
    x : array_like
    shape : array_like
    rate, scale : array_like, optional
        Give at most one; ``scale = 1 / rate``, and both default to 1.
    log : bool
        Return the logarithm.

    Examples
    --------
    >>> round(pb.dgamma(2, shape=3, rate=2), 6)
    0.29305
    """
    family, spread = _gamma_form(rate, scale)
    return family.d((x, shape, spread), log)


def pgamma(
    q: Any,
    shape: Any,
    rate: Any = None,
    scale: Any = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Any:
    """The gamma distribution function. R: ``stats::pgamma``.

    The parameters are those of `dgamma`; `lower_tail` and `log_p` work as in `pnorm`.

    Examples
    --------
    >>> round(pb.pgamma(2, shape=3, scale=0.5), 6)
    0.761897
    """
    family, spread = _gamma_form(rate, scale)
    return family.p((q, shape, spread), lower_tail, log_p)


def qgamma(
    p: Any,
    shape: Any,
    rate: Any = None,
    scale: Any = None,
    lower_tail: bool = True,
    log_p: bool = False,
) -> Any:
    """The gamma quantile function. R: ``stats::qgamma``.

    The parameters are those of `dgamma`; `lower_tail` and `log_p` work as in `qnorm`.

    Examples
    --------
    >>> round(pb.qgamma(0.9, shape=3), 6)
    5.32232
    """
    family, spread = _gamma_form(rate, scale)
    return family.q((p, shape, spread), lower_tail, log_p)


def dchisq(x: Any, df: Any, ncp: Any = None, log: bool = False) -> Any:
    """The chi-squared density. R: ``stats::dchisq``.

    Parameters
    ----------
    x : array_like
    df : array_like
        Degrees of freedom, which need not be whole.
    ncp : None or 0
        The noncentral form is absent.
    log : bool
        Return the logarithm.

    Examples
    --------
    >>> round(pb.dchisq(2, df=3), 6)
    0.207554
    """
    _refuse_noncentral(ncp)
    return ChiSquared().d((x, df), log)


def pchisq(q: Any, df: Any, ncp: Any = None, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The chi-squared distribution function. R: ``stats::pchisq``.

    The parameters are those of `dchisq`; `lower_tail` and `log_p` work as in `pnorm`.

    Examples
    --------
    >>> round(pb.pchisq(3.84, df=1, lower_tail=False), 6)
    0.050044
    """
    _refuse_noncentral(ncp)
    return ChiSquared().p((q, df), lower_tail, log_p)


def qchisq(p: Any, df: Any, ncp: Any = None, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The chi-squared quantile function. R: ``stats::qchisq``.

    The parameters are those of `dchisq`; `lower_tail` and `log_p` work as in `qnorm`.

    Examples
    --------
    >>> round(pb.qchisq(0.95, df=1), 6)
    3.841459
    """
    _refuse_noncentral(ncp)
    return ChiSquared().q((p, df), lower_tail, log_p)


def dbeta(x: Any, shape1: Any, shape2: Any, ncp: Any = None, log: bool = False) -> Any:
    """The beta density. R: ``stats::dbeta``.

    Parameters
    ----------
    x : array_like
    shape1, shape2 : array_like
        The mean is ``shape1 / (shape1 + shape2)``.
    ncp : None or 0
        The noncentral form is absent.
    log : bool
        Return the logarithm.

    Examples
    --------
    >>> round(pb.dbeta(0.3, 2, 5), 6)
    2.1609
    """
    _refuse_noncentral(ncp)
    return Beta().d((x, shape1, shape2), log)


def pbeta(
    q: Any, shape1: Any, shape2: Any, ncp: Any = None, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """The beta distribution function. R: ``stats::pbeta``.

    The parameters are those of `dbeta`; `lower_tail` and `log_p` work as in `pnorm`.

    Examples
    --------
    >>> round(pb.pbeta(0.3, 2, 5), 6)
    0.579825
    """
    _refuse_noncentral(ncp)
    return Beta().p((q, shape1, shape2), lower_tail, log_p)


def qbeta(
    p: Any, shape1: Any, shape2: Any, ncp: Any = None, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """The beta quantile function. R: ``stats::qbeta``.

    The parameters are those of `dbeta`; `lower_tail` and `log_p` work as in `qnorm`.

    Examples
    --------
    >>> round(pb.qbeta(0.9, 2, 5), 6)
    0.510316
    """
    _refuse_noncentral(ncp)
    return Beta().q((p, shape1, shape2), lower_tail, log_p)


def dt(x: Any, df: Any, ncp: Any = None, log: bool = False) -> Any:
    """The t density. R: ``stats::dt``.

    Parameters
    ----------
    x : array_like
    df : array_like
        Degrees of freedom; infinity gives the normal.
    ncp : None or 0
        The noncentral form is absent.
    log : bool
        Return the logarithm.

    Examples
    --------
    >>> round(pb.dt(1, df=5), 6)
    0.21968
    """
    _refuse_noncentral(ncp)
    return Student().d((x, df), log)


def pt(q: Any, df: Any, ncp: Any = None, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The t distribution function. R: ``stats::pt``.

    The parameters are those of `dt`; `lower_tail` and `log_p` work as in `pnorm`.

    Examples
    --------
    >>> round(pb.pt(2, df=5), 6)
    0.94903
    """
    _refuse_noncentral(ncp)
    return Student().p((q, df), lower_tail, log_p)


def qt(p: Any, df: Any, ncp: Any = None, lower_tail: bool = True, log_p: bool = False) -> Any:
    """The t quantile function. R: ``stats::qt``.

    The parameters are those of `dt`; `lower_tail` and `log_p` work as in `qnorm`.

    Examples
    --------
    >>> round(pb.qt(0.975, df=5), 6)
    2.570582
    """
    _refuse_noncentral(ncp)
    return Student().q((p, df), lower_tail, log_p)


def df(x: Any, df1: Any, df2: Any, ncp: Any = None, log: bool = False) -> Any:
    """The F density. R: ``stats::df``.

    Parameters
    ----------
    x : array_like
    df1, df2 : array_like
        Degrees of freedom of the numerator and the denominator; they may be infinite.
    ncp : None or 0
        The noncentral form is absent.
    log : bool
        Return the logarithm.

    Examples
    --------
    >>> round(pb.df(2, 3, 10), 6)
    0.148211
    """
    _refuse_noncentral(ncp)
    return Fisher().d((x, df1, df2), log)


def pf(
    q: Any, df1: Any, df2: Any, ncp: Any = None, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """The F distribution function. R: ``stats::pf``.

    The parameters are those of `df`; `lower_tail` and `log_p` work as in `pnorm`.

    Examples
    --------
    >>> round(pb.pf(2, 3, 10), 6)
    0.821993
    """
    _refuse_noncentral(ncp)
    return Fisher().p((q, df1, df2), lower_tail, log_p)


def qf(
    p: Any, df1: Any, df2: Any, ncp: Any = None, lower_tail: bool = True, log_p: bool = False
) -> Any:
    """The F quantile function. R: ``stats::qf``.

    The parameters are those of `df`; `lower_tail` and `log_p` work as in `qnorm`.

    Examples
    --------
    >>> round(pb.qf(0.95, 3, 10), 6)
    3.708265
    """
    _refuse_noncentral(ncp)
    return Fisher().q((p, df1, df2), lower_tail, log_p)


def _gamma_form(rate: Any, scale: Any) -> tuple[Gamma, Any]:
    if scale is None:
        return GammaByRate(), 1.0 if rate is None else rate
    if rate is not None:
        raise PybootValueError("Give rate or scale, but not both: scale is 1 / rate.")
    return Gamma(), scale


def _refuse_noncentral(ncp: Any) -> None:
    if isinstance(ncp, bool):  # a flag given by position lands here
        fix = "Give the flag by name, as in lower_tail=False or log=True."
        raise bad_value("ncp", "be 0 or left out", ncp, fix)
    if ncp is not None and as_floats("ncp", ncp).any():
        fix = "The noncentral forms are absent; scipy.stats has ncx2, nct and ncf."
        raise bad_value("ncp", "be 0 or left out", ncp, fix)
