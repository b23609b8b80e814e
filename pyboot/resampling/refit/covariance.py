"""`vcovBS`: the bootstrap or jackknife covariance of a model's coefficients."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from pyboot.core.checks import as_choice, as_count, as_flag, require_memory
from pyboot.core.coerce import names_of
from pyboot.core.errors import PybootValueError, WarningsOnce, bad_value, warn_unused
from pyboot.core.generics import coef
from pyboot.core.types import FloatArray
from pyboot.descriptive import cov
from pyboot.models.refittable import Refittable, as_refittable
from pyboot.models.tables import labelled
from pyboot.resampling.refit.clusterings import clusterings
from pyboot.resampling.refit.covariance_schemes import WILD_MULTIPLIERS, ClusterReplicates

if TYPE_CHECKING:
    import pandas as pd

_BLOCK_CELLS = 2**20
_REFITTING_TYPES = ("xy", "jackknife", "fractional")
_USES = ("pairwise.complete.obs", "complete.obs", "na.or.complete", "everything", "all.obs")


def vcovBS(
    x: Any,
    cluster: Any = None,
    R: int | None = None,
    type: str | Callable[[int], Any] = "xy",
    *,
    start: Any = False,
    fix: bool = False,
    use: str = "pairwise.complete.obs",
    applyfun: None = None,
    cores: None = None,
    qrjoint: bool = False,
    center: str = "mean",
) -> pd.DataFrame:
    """The (clustered) bootstrap covariance of a fit's coefficients. R: ``sandwich::vcovBS``.

    Parameters
    ----------
    x : result of `lm`, `glm`, `rlm`, `plm` or `fitdistr`
    cluster : optional
        A column's name, a vector, or for several ways at once a formula such as
        ``"~ firm + year"``, a list of names or a DataFrame. By default each row is a cluster.
    R : int, default 250
        The jackknife has one replicate a cluster instead.
    type : str or callable, default "xy"
        "xy" resamples clusters, "jackknife" leaves out each in turn and "fractional" gives them
        exponential weights. For `lm` and within models there are also "residual" and the wild
        bootstraps: "wild" (or "rademacher"), "mammen", "webb", "norm", or a function of n that
        draws n multipliers.
    start : bool or array_like, default False
        For `glm`: start each refit from the original coefficients, or from these.
    fix : bool, default False
        Set negative eigenvalues to 0. Clustering in several ways can produce them.
    use : str, default "pairwise.complete.obs"
        As in `cov`, for coefficients that some resamples cannot estimate.
    applyfun, cores : None
        Not supported: for workers, use ``vcov(Boot(fit, ncores=2))``.
    qrjoint : bool
        In R, a choice of speed alone. Here the replicates are always solved jointly.
    center : {"mean", "estimate"}
        The centre of the jackknife's replicates.

    Returns
    -------
    DataFrame
        For ``coeftest(fit, vcov=...)``. A coefficient of a `glm` that separation makes infinite
        in some resample has an infinite variance, and NaN for its covariances.

    Examples
    --------
    >>> fit = pb.plm("inv ~ value + capital", data=pb.data("Grunfeld"))
    >>> pb.set_seed(1)
    >>> pb.vcovBS(fit, cluster="firm", R=5).round(5)
               value  capital
    value    0.00101  0.00072
    capital  0.00072  0.01414
    """
    if applyfun is not None or cores is not None:
        raise PybootValueError("vcovBS runs on one core. For more, use vcov(Boot(fit, ncores=2)).")
    model = as_refittable("x", x, start)
    original = np.array(estimates := coef(model.fit))
    if original.ndim != 1 or len(original) == 0:
        raise PybootValueError("vcovBS needs a model with one response and some coefficients.")
    model.warn_of_r("vcovBS")
    kind = _as_type(type, model)
    count = 250 if R is None else as_count("R", R, 2)
    fix, use = as_flag("fix", fix), as_choice("use", use, _USES)
    about_estimate = as_choice("center", center, ("mean", "estimate")) == "estimate"
    as_flag("qrjoint", qrjoint)
    if kind == "jackknife":
        warn_unused("on the jackknife, which has one replicate for each cluster", R=R)
    else:
        warn_unused('unless type="jackknife"', center=about_estimate)
    require_memory("The replicates", 24.0 * count * len(original), "Lower R.")

    total = np.zeros((len(original), len(original)))
    is_infinite = np.zeros(len(original), dtype=bool)
    with WarningsOnce():
        for sign, codes in clusterings(model, cluster):
            if kind == "xy":
                model.check_clusters(codes, is_in_r=True)
            replicates = _replicates(ClusterReplicates(model, codes), kind, count)
            is_infinite |= np.isinf(replicates).any(axis=0)
            replicates[np.isinf(replicates)] = 0  # their rows and columns are replaced below
            if kind == "jackknife":
                term = _jackknife_covariance(replicates, original if about_estimate else None)
            else:
                term = _covariance(replicates, original, use)
            total += sign * term
    total[is_infinite] = total[:, is_infinite] = np.nan
    total[is_infinite, is_infinite] = np.inf
    names = names_of(estimates) or [str(k) for k in range(len(original))]
    return labelled(_without_negative_eigenvalues(total) if fix else total, names, names)


def _as_type(value: Any, model: Refittable) -> Any:
    """A name among the refitting types, "residual", or a function that draws multipliers."""
    kind = value
    if not callable(value):
        name = value.lower().removeprefix("wild-") if isinstance(value, str) else value
        kind = as_choice("type", name, [*_REFITTING_TYPES, "residual", "wild", *WILD_MULTIPLIERS])
        kind = WILD_MULTIPLIERS.get("rademacher" if kind == "wild" else kind, kind)
    if kind not in _REFITTING_TYPES and getattr(model.regression(), "residuals", None) is None:
        raise bad_value("type", 'be "xy", "jackknife" or "fractional" for this model', value)
    if kind == "fractional" and "weights" not in model.supports:
        raise bad_value("type", 'be "xy" or "jackknife" for a model without weights', value)
    return kind


def _replicates(source: ClusterReplicates, kind: Any, R: int) -> FloatArray:
    """A row of coefficients for each replicate, drawn in blocks to bound the memory."""
    if kind == "jackknife":
        return source.jackknife()
    draw = functools.partial(source.wild, kind) if callable(kind) else getattr(source, kind)
    height = max(1, _BLOCK_CELLS // source.model.n)
    return np.concatenate([draw(min(height, R - done)) for done in range(0, R, height)])


def _covariance(replicates: FloatArray, original: FloatArray, use: str) -> FloatArray:
    estimable = ~np.isnan(original)
    covariance = np.full((len(original), len(original)), np.nan)
    covariance[np.ix_(estimable, estimable)] = cov(replicates[:, estimable], use=use)
    return covariance


def _jackknife_covariance(replicates: FloatArray, centre: FloatArray | None) -> FloatArray:
    deviations = replicates - (replicates.mean(axis=0) if centre is None else centre)
    covariance: FloatArray = (1 - 1 / len(replicates)) * (deviations.T @ deviations)
    return covariance


def _without_negative_eigenvalues(covariance: FloatArray) -> FloatArray:
    known = np.ix_(*[np.isfinite(covariance.diagonal())] * 2)
    if not np.isfinite(covariance[known]).all():
        raise PybootValueError("fix=True needs every covariance, and some are missing. Raise R.")
    values, vectors = np.linalg.eigh(covariance[known])
    if (values < 0).any():
        roots = vectors * np.sqrt(np.maximum(values, 0))
        covariance[known] = roots @ roots.T
    return covariance
