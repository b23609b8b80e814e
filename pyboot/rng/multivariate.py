"""Draws of random vectors."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.checks import as_flag, as_number, require_memory
from pyboot.core.coerce import as_floats, as_vector, is_instance, names_of
from pyboot.core.errors import bad_value, warn
from pyboot.core.named_array import named_if_any
from pyboot.core.types import FloatArray
from pyboot.rng.arguments import as_size
from pyboot.rng.continuous import rnorm
from pyboot.rng.sampling import as_probabilities
from pyboot.rng.sampling_kernel import few_multinomials, multinomial_counts
from pyboot.rng.state import STREAM


def rmultinom(n: int | None = None, size: Any = None, prob: Any = None) -> Any:
    """Multinomial draws, one a column. R: ``rmultinom``.

    Parameters
    ----------
    n : int, optional
        The number of draws. Without it, one draw as a vector, with the names of `prob`.
    size : int
        The number of trials in each.
    prob : array_like
        One weight for each cell. They need not sum to 1.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.rmultinom(2, size=10, prob=[0.2, 0.3, 0.5])
    array([[1, 2],
           [3, 5],
           [6, 3]])
    """
    if (few := few_multinomials(STREAM, n, size, prob)) is not None:
        return few
    count = 1 if n is None else as_size("n", n)
    trials = as_size("size", size)
    shares, _ = as_probabilities(prob)
    require_memory("These draws", 8.0 * count * len(shares))
    out = multinomial_counts(STREAM, count, trials, shares)
    return named_if_any(out[0], names_of(prob)) if n is None else out.T


def mvrnorm(
    n: int = 1, mu: Any = None, Sigma: Any = None, tol: float = 1e-6, empirical: bool = False
) -> Any:
    """Multivariate normal draws, one a row. R: ``MASS::mvrnorm``.

    The draws agree with R's to 1e-10 if the eigenvectors of `Sigma` come out with R's signs, as
    they do for two variables. For more, the signs hang on the last bits of the BLAS, so R itself
    gives other draws on another kind of processor. The distribution is always right.

    Parameters
    ----------
    n : int, default 1
        One draw comes as a vector, with the names of `mu` or `Sigma`.
    mu : array_like
        The p means.
    Sigma : array_like
        The p by p covariance matrix. It may be singular.
    tol : float, default 1e-6
        How far below zero an eigenvalue may lie, relative to the largest.
    empirical : bool, default False
        Make `mu` and `Sigma` the sample's own mean and covariance.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.mvrnorm(2, mu=[0, 10], Sigma=[[2, 1], [1, 3]])
    array([[ 0.2091748 ,  8.46992956],
           [-1.41163748, 11.2830789 ]])
    """
    count, means = as_size("n", n), as_vector("mu", mu)
    if not len(means):
        raise bad_value("mu", "hold at least one mean", mu)
    factor = _covariance_factor(Sigma, len(means), as_number("tol", tol))
    is_empirical = as_flag("empirical", empirical)
    if is_empirical and count <= len(means):
        raise bad_value("n", f"exceed the {len(means)} variables when empirical=True", n)
    require_memory("These draws", 16.0 * count * len(means))
    scores = rnorm(count * len(means)).reshape(len(means), count).T
    draws = means + (_whiten(scores) if is_empirical else scores) @ factor.T
    if count != 1:
        return draws
    labels = names_of(Sigma.iloc[:, 0]) if is_instance(Sigma, "pandas", "DataFrame") else None
    return named_if_any(draws[0], names_of(mu) or labels)


def _covariance_factor(Sigma: Any, p: int, tol: float) -> FloatArray:
    """A matrix A with A A' = Sigma, from the LAPACK routine that gives R's eigenvector signs."""
    from scipy.linalg.lapack import dsyevr, dsyevr_lwork

    covariance = np.atleast_2d(as_floats("Sigma", Sigma))
    if covariance.shape != (p, p):
        raise bad_value("Sigma", f"be {p} by {p}, with a row for each element of mu", Sigma)
    if not np.isfinite(covariance).all():
        raise bad_value("Sigma", "be finite", Sigma)
    workspace = dsyevr_lwork(p, lower=True)  # the default would switch LAPACK's blocking off
    values, vectors, *_ = dsyevr(covariance, lower=True, lwork=int(workspace[0]))
    if values[0] < -tol * abs(values[-1]):
        fix = f"Its least eigenvalue is {values[0]:.3g}."
        raise bad_value("Sigma", "be positive definite or semidefinite", Sigma, fix)
    if np.abs(covariance - covariance.T).max() > 1e-6 * np.abs(covariance).max():
        warn("Sigma is not symmetric; as in R, only its lower triangle is used.")
    factor: FloatArray = (vectors * np.sqrt(np.maximum(values, 0)))[:, ::-1]
    return factor


def _whiten(scores: FloatArray) -> FloatArray:
    """Give the columns a mean of exactly 0 and the identity as their covariance."""
    centred = scores - scores.mean(axis=0)
    components = centred @ np.linalg.svd(centred, full_matrices=False).Vh.T
    whitened: FloatArray = components / np.sqrt((components**2).sum(axis=0) / (len(scores) - 1))
    return whitened
