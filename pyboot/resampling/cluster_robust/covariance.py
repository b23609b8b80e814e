"""``vcovCL``.

See Zeileis, Köll and Graham (2020), "Various versatile variances", Journal of Statistical Software
95(1); for several dimensions Cameron, Gelbach and Miller (2011); and for HC2 and HC3 Bell and
McCaffrey (2002).
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_flag
from pyboot.core.errors import PybootValueError, RDifferenceWarning, listed, warn
from pyboot.core.lazy import pd
from pyboot.core.materiality import STANDARD_ERROR_GAP
from pyboot.core.types import FloatArray
from pyboot.models.refittable import is_nested
from pyboot.models.tables import labelled
from pyboot.resampling.cluster_robust.problem import (
    Clustering,
    LinearForm,
    problem_of,
    ways_to_cluster,
)
from pyboot.resampling.refit.clusterings import signed_terms
from pyboot.resampling.refit.covariance import without_negative_eigenvalues

_TYPES = ("HC", "HC0", "HC1", "HC2", "HC3")
_POWERS = {"HC2": -0.5, "HC3": -1.0}  # of I - H, for the residuals of each cluster
_ROUNDING = 1e-10  # in a leverage


def vcovCL(
    x: Any,
    cluster: Any = None,
    type: str | None = None,
    sandwich: bool = True,
    fix: bool = False,
    cadjust: bool = True,
    multi0: bool = False,
) -> pd.DataFrame:
    """A cluster-robust covariance matrix, in one or more dimensions. R: ``sandwich::vcovCL``.

    Parameters
    ----------
    x : a fit from `lm` or `glm`, or a within or pooled fit from `plm`
        A within fit gets the figures of `lm` with dummies. Results of `OLS`, `WLS`, `PooledOLS`
        and `PanelOLS` get those of the same `lm` or `plm`.
    cluster : optional
        As in `vcovBS`: a column's name, a vector, or several, as in ``"~ firm + year"``. By default
        each row is a cluster; for `plm`, each individual.
    type : {"HC0", "HC1", "HC2", "HC3"}
        By default "HC1", and for `glm` "HC0".
    sandwich : bool, default True
        False gives only the middle matrix.
    fix : bool, default False
        Set negative eigenvalues to 0. Clustering in several ways can produce them.
    cadjust : bool, default True
        Multiply by G / (G - 1), for G clusters.
    multi0 : bool, default False
        Take single rows for the intersection of several dimensions, and leave the last term of the
        sum without the factors of `cadjust` and HC1.

    Returns
    -------
    DataFrame
        Without the aliased coefficients. With few clusters its t tests reject too often, and
        `boottest` is safer.

    Examples
    --------
    >>> fit = pb.lm("inv ~ value", data=pb.data("Grunfeld"))
    >>> pb.vcovCL(fit, cluster="~ firm + year").round(4)
                 (Intercept)   value
    (Intercept)     166.7718  0.0880
    value             0.0880  0.0002
    """
    problem = problem_of(x)
    kind = as_choice("type", problem.default_type if type is None else type, _TYPES)
    sandwich, fix = as_flag("sandwich", sandwich), as_flag("fix", fix)
    cadjust, multi0 = as_flag("cadjust", cadjust), as_flag("multi0", multi0)
    terms = list(signed_terms(ways_to_cluster(x, problem, "cluster", cluster), cluster))
    if problem.df_residual < 1 or not problem.names:
        raise PybootValueError("vcovCL needs a coefficient, and more rows than coefficients.")

    def covariance(as_in_r: bool) -> FloatArray:
        """With X = QR, the sandwich is R⁻¹ M R⁻ᵀ, where M is the covariance of Q'y."""
        basis, meat = problem.qr.q(), np.zeros((problem.qr.rank,) * 2)
        for sign, ways in terms:
            clusters, residuals = _intersection(ways), problem.residuals
            factor = small_sample_factor(problem, clusters, kind, cadjust)
            if multi0 and ways is terms[-1][1]:
                clusters = Clustering.of_codes(np.arange(len(basis))) if ways[1:] else clusters
                factor = small_sample_factor(problem, clusters, kind.replace("1", "0"), False)
            if kind in _POWERS:
                residuals = _inflated(problem, basis, clusters, _POWERS[kind], as_in_r)
            scores = clusters.sums(basis * residuals[:, None])
            meat += sign * factor * (scores.T @ scores)
        return np.asarray(problem.qr.solve_triangle(problem.qr.solve_triangle(meat).T))

    result = covariance(as_in_r=False)
    if kind in _POWERS and np.ptp(problem.weights) > 0 and problem.default_clusters is None:
        result = _unless_material(covariance(as_in_r=True), result, kind)
    if not sandwich:
        gram = problem.qr.r.T @ problem.qr.r
        result = gram @ result @ gram / (len(problem.cases) * problem.dispersion**2)
    result = (result + result.T) / 2
    result = without_negative_eigenvalues(result) if fix else result
    return labelled(result, problem.names, problem.names)


def small_sample_factor(
    problem: LinearForm, clusters: Clustering, kind: str, cadjust: bool
) -> float:
    """The finite-sample correction that multiplies the products of the clusters' scores."""
    factor = clusters.counted / (clusters.counted - 1) if cadjust else 1
    if kind == "HC1":
        return factor * (len(problem.cases) - 1) / problem.df_residual
    return factor * (1 - 1 / clusters.counted) if kind in _POWERS else factor


def _intersection(ways: Sequence[Clustering]) -> Clustering:
    common = ways[0]
    for way in ways[1:]:
        cells = common.codes * way.count + way.codes
        common = Clustering.of_codes(np.unique(cells, return_inverse=True)[1])
    return common


def _inflated(
    problem: LinearForm, basis: FloatArray, clusters: Clustering, power: float, as_in_r: bool
) -> FloatArray:
    """Each cluster's residuals times a power of its block of I - H, by the block's eigenvectors.

    A direction that the cluster alone determines has no residual, and is left out (Pustejovsky and
    Tipton 2018). R multiplies by the weights first, though they do not commute with H.
    """
    if not all(is_nested(effect, clusters.codes) for effect in problem.absorbed):
        raise PybootValueError(
            "HC2 and HC3 need each fixed effect to lie within one cluster. Use lm with dummies."
        )
    weights = problem.weights if as_in_r else np.ones(len(basis))
    inflated, sizes = problem.residuals * weights, np.bincount(clusters.codes)
    by_cluster = np.argsort(clusters.codes, kind="stable")
    has_full_leverage = False
    for size in np.unique(sizes):  # clusters of one size are decomposed together
        rows = by_cluster[sizes[clusters.codes[by_cluster]] == size].reshape(-1, size)
        vectors, roots, _ = np.linalg.svd(basis[rows], full_matrices=False)
        room = 1 - roots**2
        has_full_leverage |= bool((room <= _ROUNDING).any())
        growth = np.where(room > _ROUNDING, room, np.inf) ** power - 1
        parts = growth * np.einsum("gij,gi->gj", vectors, inflated[rows])
        inflated[rows] += np.einsum("gij,gj->gi", vectors, parts)
    if has_full_leverage and not as_in_r:
        warn(
            "Some coefficients rest on one cluster, as its dummy does. Their variances are too "
            "small; the others are sound. R gives NaN or rounding noise, or fails.",
            RDifferenceWarning,
        )
    return inflated / weights


def _unless_material(in_r: FloatArray, right: FloatArray, kind: str) -> FloatArray:
    """R's covariance if its standard errors are near the right ones; else those, with a warning."""
    errors_in_r, errors = (np.sqrt(np.abs(each.diagonal())) for each in (in_r, right))
    if (np.abs(errors_in_r - errors) <= STANDARD_ERROR_GAP * errors).all():
        return in_r
    warn(
        f"R's {kind} misplaces the weights, and is not that of the same rows scaled by their "
        f"roots. Its standard errors are {listed(errors_in_r)}.",
        RDifferenceWarning,
    )
    return right
