"""Draws from discrete distributions.

They come as 64-bit integers, or as doubles if any is NaN or too large for that.
"""

from __future__ import annotations

from typing import Any

from pyboot.core.errors import bad_type, bad_value
from pyboot.rng import discrete_kernel as kernel
from pyboot.rng.arguments import Signature
from pyboot.rng.hypergeometric_kernel import Hypergeometric
from pyboot.rng.state import STREAM


def _bind(sampler: Any, function: str, parameters: str, rule: str) -> Any:
    return sampler.bind(STREAM, Signature(function, parameters, rule, is_discrete=True))


_binomial = _bind(kernel.Binomial(), "rbinom", "size prob", "a whole size >= 0 and prob in [0, 1]")
_poisson = _bind(kernel.Poisson(), "rpois", "lambda_", "a finite lambda_ >= 0")
_geometric = _bind(kernel.Geometric(), "rgeom", "prob", "prob in (0, 1]")
_negative_binomial = _bind(
    kernel.NegativeBinomial(), "rnbinom", "size prob", "size > 0 and prob in (0, 1]"
)
_negative_binomial_by_mean = _bind(
    kernel.NegativeBinomialByMean(), "rnbinom", "size mu", "size > 0 and a finite mu >= 0"
)
_hypergeometric = _bind(Hypergeometric(), "rhyper", "m n k", "finite counts with k <= m + n")


def rbinom(n: Any = None, size: Any = None, prob: Any = None) -> Any:
    """Binomial draws. R: ``rbinom``.

    Parameters
    ----------
    n : int, optional
        The number of draws. Without it, one draw as a number.
    size, prob : array_like
        The number of trials, and the probability of success in each.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.rbinom(5, size=10, prob=0.3)
    array([2, 2, 3, 5, 2])
    """
    return _binomial(n, size, prob)


def rpois(n: Any = None, lambda_: Any = None) -> Any:
    """Poisson draws. R: ``rpois``.

    Parameters
    ----------
    n : int, optional
        The number of draws. Without it, one draw as a number.
    lambda_ : array_like
        The mean.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.rpois(5, 4)
    array([3, 3, 4, 7, 2])
    """
    return _poisson(n, lambda_)


def rgeom(n: Any = None, prob: Any = None) -> Any:
    """Geometric draws: the failures before the first success. R: ``rgeom``.

    Parameters
    ----------
    n : int, optional
        The number of draws. Without it, one draw as a number.
    prob : array_like

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.rgeom(5, 0.2)
    array([ 2,  2, 12,  0,  5])
    """
    return _geometric(n, prob)


def rnbinom(n: Any = None, size: Any = None, prob: Any = None, mu: Any = None) -> Any:
    """Negative binomial draws: the failures before `size` successes. R: ``rnbinom``.

    Parameters
    ----------
    n : int, optional
        The number of draws. Without it, one draw as a number.
    size : array_like
    prob, mu : array_like
        Give one: the probability of success, or the mean.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.rnbinom(5, size=2, mu=6)
    array([5, 2, 4, 3, 4])
    """
    if mu is None:
        if prob is None and size is not None:
            raise bad_type("prob or mu", "be given to rnbinom", None)
        return _negative_binomial(n, size, prob)
    if prob is not None:
        raise bad_value("mu", "be left out when prob is given", mu)
    return _negative_binomial_by_mean(n, size, mu)


def rhyper(nn: Any = None, m: Any = None, n: Any = None, k: Any = None) -> Any:
    """Hypergeometric draws: the white balls in a sample from an urn. R: ``rhyper``.

    Parameters
    ----------
    nn : int, optional
        The number of draws. Without it, one draw as a number.
    m, n, k : array_like
        The white balls, the black balls, and the size of the sample.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.rhyper(5, 10, 7, 8)
    array([5, 5, 5, 3, 6])
    """
    return _hypergeometric(nn, m, n, k)
