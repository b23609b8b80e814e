"""The multivariate normal distribution as the package mvtnorm has it."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_flag, as_function, require_memory
from pyboot.core.coerce import as_floats, as_vector, is_instance, names_of
from pyboot.core.errors import RDifferenceWarning, bad_value, warn
from pyboot.core.lazy import pd
from pyboot.core.named_array import named_if_any
from pyboot.core.types import FloatArray
from pyboot.rng import continuous
from pyboot.rng.arguments import as_size

_ROUNDING = math.sqrt(np.finfo(np.float64).eps)  # as a share of the size of sigma


def rmvnorm(
    n: int,
    mean: Any = None,
    sigma: Any = None,
    method: str = "eigen",
    pre0_9_9994: bool = False,
    checkSymmetry: bool = True,
    rnorm: Callable[[int], Any] = continuous.rnorm,
) -> Any:
    """Multivariate normal draws, one a row. R: ``mvtnorm::rmvnorm``.

    These are not the draws of `mvrnorm`. They are R's in any dimension, as the root of `sigma`
    does not hang on the signs of eigenvectors.

    Parameters
    ----------
    n : int
    mean : array_like, optional
        Zeros by default.
    sigma : array_like, optional
        The covariance matrix; the identity by default. It may be singular.
    method : {"eigen", "svd", "chol"}
        The first two find the symmetric root of `sigma`; the last gives other draws.
    pre0_9_9994 : bool, default False
        Fill the matrix of standard normals by column, as old versions of mvtnorm did.
    checkSymmetry : bool, default True
    rnorm : callable, optional
        Draws a given number of standard normals.

    Returns
    -------
    ndarray or DataFrame
        With `n` rows, also if that is 1. A DataFrame if `mean` has names.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> pb.rmvnorm(2, mean=[1, 2], sigma=[[4, 2], [2, 3]])
    array([[-0.09915549,  1.94868634],
           [ 0.29294074,  4.14375402]])
    """
    count = as_size("n", n)
    root_of = _ROOTS[as_choice("method", method, tuple(_ROOTS))]
    order: Any = "F" if as_flag("pre0_9_9994", pre0_9_9994) else "C"
    if mean is None and sigma is None:
        raise bad_value("mean", "be given if sigma is not", mean)
    p = len(np.atleast_2d(as_floats("sigma", sigma)) if mean is None else as_vector("mean", mean))
    means, covariance = _parameters(mean, sigma, p, "element of mean", checkSymmetry)
    if not np.isfinite(covariance).all():
        raise bad_value("sigma", "be finite", sigma)
    require_memory("These draws", 16.0 * count * p)
    root = root_of(covariance)
    if not _is_root(root, covariance):
        warn("sigma is not symmetric and positive semidefinite, so the draws do not have it.")
    scores = as_vector("The value of rnorm", as_function("rnorm", rnorm)(count * p))
    if len(scores) != count * p:
        raise bad_value("rnorm", f"give the {count * p} draws that it is asked for", scores)
    draws = scores.reshape((count, p), order=order) @ root
    draws += means
    if names := names_of(mean):
        return pd.DataFrame(draws, columns=names)
    return draws


def dmvnorm(
    x: Any, mean: Any = None, sigma: Any = None, log: bool = False, checkSymmetry: bool = True
) -> Any:
    """The multivariate normal density. R: ``mvtnorm::dmvnorm``.

    Parameters
    ----------
    x : array_like
        One point, which gives a float, or a matrix with a point in each row.
    mean, sigma, checkSymmetry
        As in `rmvnorm`. If `sigma` is not positive definite, there is no density: the value is
        then R's, infinite at the mean and 0 elsewhere, with a warning.
    log : bool, default False

    Examples
    --------
    >>> round(pb.dmvnorm([0, 0], mean=[1, 1]), 8)
    0.05854983
    """
    from scipy.linalg.lapack import dpotrf, dtrtrs

    given, log = as_floats("x", x), as_flag("log", log)
    if given.ndim > 2:
        raise bad_value("x", "be a vector or a matrix", x)
    points = np.atleast_2d(given)
    p = points.shape[1]
    per = "column of x" if given.ndim == 2 else "element of x, which is one point"
    means, covariance = _parameters(mean, sigma, p, per, checkSymmetry)
    root, failed = dpotrf(covariance)
    with np.errstate(all="ignore"):
        gaps = points - means
        if failed or not np.isfinite(root).all():
            warn("sigma is not positive definite, so the density is 0 except at the mean.")
            values = np.where((gaps == 0).all(axis=1), np.inf, -np.inf)
        else:
            scores = dtrtrs(root, gaps.T, trans=1)[0] if len(gaps) else gaps.T
            constant = np.log(root.diagonal()).sum() + p / 2 * math.log(2 * math.pi)
            values = -constant - (scores**2).sum(axis=0) / 2
            values[np.isinf(gaps).any(axis=1)] = -np.inf
        values[np.isnan(gaps).any(axis=1)] = np.nan
        values = values if log else np.exp(values)
    if given.ndim < 2:
        return float(values[0])
    is_labelled = is_instance(x, "pandas", "DataFrame")
    return named_if_any(values, names_of(x.iloc[:, 0]) if is_labelled else None)


def _parameters(
    mean: Any, sigma: Any, p: int, per: str, check_symmetry: Any
) -> tuple[FloatArray, FloatArray]:
    """The means and covariances of `p` variables, of which there is one for each `per`."""
    if p == 0:
        raise bad_value("The number of variables", "be at least 1", p)
    means = np.zeros(p) if mean is None else as_vector("mean", mean)
    if len(means) != p:
        raise bad_value("mean", f"have {p} values, one for each {per}", mean)
    require_memory("sigma", 8.0 * p * p)
    covariance = np.eye(p) if sigma is None else np.atleast_2d(as_floats("sigma", sigma))
    if covariance.shape != (p, p):
        raise bad_value("sigma", f"be {p} by {p}, with a row for each {per}", sigma)
    if as_flag("checkSymmetry", check_symmetry) and np.isfinite(covariance).all():
        spreads = np.sqrt(np.abs(covariance.diagonal()))
        if (np.abs(covariance - covariance.T) > _ROUNDING * np.outer(spreads, spreads)).any():
            raise bad_value("sigma", "be symmetric", sigma)
    return means, covariance


def _is_root(root: FloatArray, sigma: FloatArray) -> bool:
    return bool(np.abs(root.T @ root - sigma).max() <= _ROUNDING * np.abs(sigma).sum())


def _eigen_root(sigma: FloatArray) -> FloatArray:
    values, vectors = np.linalg.eigh(sigma)
    root: FloatArray = (vectors * np.sqrt(np.maximum(values, 0))) @ vectors.T
    return root


def _svd_root(sigma: FloatArray) -> FloatArray:
    left, values, right = np.linalg.svd(sigma)
    root: FloatArray = (left * np.sqrt(values)) @ right
    return root


def _cholesky_root(sigma: FloatArray) -> FloatArray:
    """The pivoted Cholesky factor, with its columns back in the order of the variables."""
    from scipy.linalg.lapack import dpstrf

    factor, pivots, rank, _ = dpstrf(sigma)
    root: FloatArray = np.triu(factor)[:, np.argsort(pivots)]
    if rank < len(sigma) and not _is_root(root, sigma) and _is_root(root[:rank], sigma):
        # The rows past the rank hold LAPACK's leftovers, which R takes for part of the root.
        gap = np.abs(root.T @ root - sigma).max()
        warn(
            f"sigma is singular, and R's draws with method='chol' miss its covariances by up to "
            f"{gap:.3g}. These have the covariances of sigma.",
            RDifferenceWarning,
        )
        root[rank:] = 0
    return root


_ROOTS = {"eigen": _eigen_root, "svd": _svd_root, "chol": _cholesky_root}
