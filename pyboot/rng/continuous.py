"""Draws from continuous distributions.

Parameters recycle along the draws, as in R. Invalid ones give NaN and a warning.
"""

from __future__ import annotations

from typing import Any

from pyboot.core.errors import bad_value
from pyboot.rng import continuous_kernel as kernel
from pyboot.rng.arguments import Signature, refuse_noncentral
from pyboot.rng.state import STREAM


def _bind(sampler: Any, function: str, parameters: str, rule: str) -> Any:
    return sampler.bind(STREAM, Signature(function, parameters, rule))


_uniform = _bind(kernel.Uniform(), "runif", "min max", "finite limits with min <= max")
_normal = _bind(kernel.Normal(), "rnorm", "mean sd", "a mean and a finite sd >= 0")
_lognormal = _bind(
    kernel.Lognormal(), "rlnorm", "meanlog sdlog", "a meanlog and a finite sdlog >= 0"
)
_exponential = _bind(kernel.Exponential(), "rexp", "rate", "rate > 0")
_cauchy = _bind(kernel.Cauchy(), "rcauchy", "location scale", "a location and a finite scale >= 0")
_logistic = _bind(kernel.Logistic(), "rlogis", "location scale", "a location and a finite scale")
_weibull = _bind(kernel.Weibull(), "rweibull", "shape scale", "a finite shape > 0 and scale >= 0")
_gamma = _bind(kernel.Gamma(), "rgamma", "shape scale", "shape >= 0 and scale >= 0")
_gamma_by_rate = _bind(kernel.GammaByRate(), "rgamma", "shape rate", "shape >= 0 and rate >= 0")
_chi_squared = _bind(kernel.ChiSquared(), "rchisq", "df", "a finite df >= 0")
_student = _bind(kernel.StudentT(), "rt", "df", "df > 0")
_fisher = _bind(kernel.FisherF(), "rf", "df1 df2", "df1 > 0 and df2 > 0")
_beta = _bind(kernel.Beta(), "rbeta", "shape1 shape2", "shape1 >= 0 and shape2 >= 0")


def runif(n: Any = None, min: Any = 0.0, max: Any = 1.0) -> Any:
    """Uniform draws. R: ``runif``.

    Parameters
    ----------
    n : int, optional
        The number of draws. Without it, one draw as a number.
    min, max : array_like, default 0 and 1

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.runif(3, 10, 20)
    array([12.65508663, 13.721239  , 15.72853363])
    """
    return _uniform(n, min, max)


def rnorm(n: Any = None, mean: Any = 0.0, sd: Any = 1.0) -> Any:
    """Normal draws. R: ``rnorm``.

    Parameters
    ----------
    n : int, optional
        The number of draws. Without it, one draw as a number.
    mean, sd : array_like, default 0 and 1
        Recycled along the draws, as are the parameters of every r function.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.rnorm(4, mean=[0, 100])
    array([ -0.62645381, 100.18364332,  -0.83562861, 101.5952808 ])
    """
    return _normal(n, mean, sd)


def rlnorm(n: Any = None, meanlog: Any = 0.0, sdlog: Any = 1.0) -> Any:
    """Lognormal draws. R: ``rlnorm``.

    Parameters
    ----------
    n : int, optional
        The number of draws. Without it, one draw as a number.
    meanlog, sdlog : array_like, default 0 and 1

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.rlnorm(3)
    array([0.53448383, 1.20158717, 0.43360183])
    """
    return _lognormal(n, meanlog, sdlog)


def rexp(n: Any = None, rate: Any = 1.0) -> Any:
    """Exponential draws. R: ``rexp``.

    Parameters
    ----------
    n : int, optional
        The number of draws. Without it, one draw as a number.
    rate : array_like, default 1
        The reciprocal of the mean.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.rexp(3, rate=2)
    array([0.37759092, 0.59082139, 0.07285336])
    """
    return _exponential(n, rate)


def rgamma(n: Any = None, shape: Any = None, rate: Any = None, scale: Any = None) -> Any:
    """Gamma draws. R: ``rgamma``.

    Parameters
    ----------
    n : int, optional
        The number of draws. Without it, one draw as a number.
    shape : array_like
    rate, scale : array_like, default 1
        Give at most one; each is the reciprocal of the other.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.rgamma(3, shape=2, rate=0.5)
    array([1.66173   , 7.14151269, 6.92634076])
    """
    if scale is None:
        return _gamma_by_rate(n, shape, 1.0 if rate is None else rate)
    if rate is not None:
        raise bad_value("scale", "be left out when rate is given", scale, "It is 1 / rate.")
    return _gamma(n, shape, scale)


def rchisq(n: Any = None, df: Any = None, ncp: Any = None) -> Any:
    """Chi-squared draws. R: ``rchisq``.

    Parameters
    ----------
    n : int, optional
        The number of draws. Without it, one draw as a number.
    df : array_like
    ncp : None
        The noncentral form is not supported.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.rchisq(3, df=4)
    array([1.66173   , 7.14151269, 6.92634076])
    """
    if ncp is not None:
        refuse_noncentral(ncp)
    return _chi_squared(n, df)


def rbeta(n: Any = None, shape1: Any = None, shape2: Any = None, ncp: Any = None) -> Any:
    """Beta draws. R: ``rbeta``.

    Parameters
    ----------
    n : int, optional
        The number of draws. Without it, one draw as a number.
    shape1, shape2 : array_like
    ncp : None
        The noncentral form is not supported.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.rbeta(3, 2, 5)
    array([0.17547129, 0.32425879, 0.14560015])
    """
    if ncp is not None:
        refuse_noncentral(ncp)
    return _beta(n, shape1, shape2)


def rt(n: Any = None, df: Any = None, ncp: Any = None) -> Any:
    """Draws from Student's t. R: ``rt``.

    Parameters
    ----------
    n : int, optional
        The number of draws. Without it, one draw as a number.
    df : array_like
    ncp : None
        The noncentral form is not supported.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.rt(3, df=5)
    array([-0.65769408, -0.59734723,  0.51893251])
    """
    if ncp is not None:
        refuse_noncentral(ncp)
    return _student(n, df)


def rf(n: Any = None, df1: Any = None, df2: Any = None, ncp: Any = None) -> Any:
    """Draws from Fisher's F. R: ``rf``.

    Parameters
    ----------
    n : int, optional
        The number of draws. Without it, one draw as a number.
    df1, df2 : array_like
    ncp : None
        The noncentral form is not supported.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.rf(3, 4, 20)
    array([0.29587506, 1.6002092 , 1.63088701])
    """
    if ncp is not None:
        refuse_noncentral(ncp)
    return _fisher(n, df1, df2)


def rcauchy(n: Any = None, location: Any = 0.0, scale: Any = 1.0) -> Any:
    """Cauchy draws. R: ``rcauchy``.

    Parameters
    ----------
    n : int, optional
        The number of draws. Without it, one draw as a number.
    location, scale : array_like, default 0 and 1

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.rcauchy(3)
    array([ 1.1025199 ,  2.3538306 , -4.29262624])
    """
    return _cauchy(n, location, scale)


def rlogis(n: Any = None, location: Any = 0.0, scale: Any = 1.0) -> Any:
    """Logistic draws. R: ``rlogis``.

    Parameters
    ----------
    n : int, optional
        The number of draws. Without it, one draw as a number.
    location, scale : array_like, default 0 and 1

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.rlogis(3)
    array([-1.01753073, -0.52311599,  0.29350241])
    """
    return _logistic(n, location, scale)


def rweibull(n: Any = None, shape: Any = None, scale: Any = 1.0) -> Any:
    """Weibull draws. R: ``rweibull``.

    Parameters
    ----------
    n : int, optional
        The number of draws. Without it, one draw as a number.
    shape : array_like
    scale : array_like, default 1

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.rweibull(3, shape=2)
    array([1.15156754, 0.99424766, 0.7464084 ])
    """
    return _weibull(n, shape, scale)
