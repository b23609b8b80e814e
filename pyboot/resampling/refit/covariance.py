"""`vcovBS`: the bootstrap or jackknife covariance of a model's coefficients."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from pyboot.core.checks import as_choice, as_count, as_flag, require_memory
from pyboot.core.errors import (
    PybootValueError,
    RDifferenceWarning,
    bad_value,
    warn,
    warn_unused,
)
from pyboot.core.types import FloatArray
from pyboot.descriptive import cov
from pyboot.models.linear.fit import MultivariateFit
from pyboot.models.robust.fit import RobustFit
from pyboot.models.tables import labelled
from pyboot.resampling.refit.clusterings import clusterings
from pyboot.resampling.refit.covariance_schemes import WILD_MULTIPLIERS, Schemes
from pyboot.resampling.refit.infinite import separation_told_once
from pyboot.resampling.refit.refitter import Refitter, refitter_for

if TYPE_CHECKING:
    import pandas as pd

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
    x : result of `lm`, `glm`, `rlm` or `plm`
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
    refitter = refitter_for("x", x, start)
    kind = _as_type(type, refitter)
    count = 250 if R is None else as_count("R", R, 2)
    fix, use = as_flag("fix", fix), as_choice("use", use, _USES)
    about_estimate = as_choice("center", center, ("mean", "estimate")) == "estimate"
    as_flag("qrjoint", qrjoint)
    if kind == "jackknife":
        warn_unused("on the jackknife, which has one replicate for each cluster", R=R)
    else:
        warn_unused('unless type="jackknife"', center=about_estimate)
    original = np.array(refitter.fit.coefficients)
    require_memory("The replicates", 24.0 * count * len(original), "Lower R.")

    total = np.zeros((len(original), len(original)))
    is_infinite = np.zeros(len(original), dtype=bool)
    with separation_told_once():
        for clustering in clusterings(refitter, cluster):
            if kind == "xy":
                refitter.check_units(clustering.codes, as_in_r=True)
            schemes = Schemes(refitter, clustering)
            if kind == "jackknife":
                replicates = schemes.jackknife()
            else:
                replicates = schemes.in_blocks(count, _scheme(schemes, kind))
            is_infinite |= np.isinf(replicates).any(axis=0)
            replicates[np.isinf(replicates)] = 0  # their rows and columns are replaced below
            if kind == "jackknife":
                term = _jackknife_covariance(replicates, original if about_estimate else None)
            else:
                term = _covariance(replicates, original, use)
            total += clustering.sign * term
    total[is_infinite] = total[:, is_infinite] = np.nan
    total[is_infinite, is_infinite] = np.inf
    names = refitter.fit.coefficients.names
    return labelled(_without_negative_eigenvalues(total) if fix else total, names, names)


def _as_type(value: Any, refitter: Refitter) -> Any:
    """A name among the refitting types, "residual", or a function that draws multipliers."""
    fit = refitter.fit
    if isinstance(fit, MultivariateFit) or len(fit.coefficients) == 0:
        raise PybootValueError("vcovBS needs a model with one response and some coefficients.")
    if isinstance(fit, RobustFit):
        warn("R refits an rlm model by least squares here; we use rlm.", RDifferenceWarning)
    kind = value
    if not callable(value):
        name = value.lower().removeprefix("wild-") if isinstance(value, str) else value
        kind = as_choice("type", name, [*_REFITTING_TYPES, "residual", "wild", *WILD_MULTIPLIERS])
        kind = WILD_MULTIPLIERS.get("rademacher" if kind == "wild" else kind, kind)
    if kind not in _REFITTING_TYPES and not refitter.has_additive_errors:
        raise bad_value("type", 'be "xy", "jackknife" or "fractional" for this model', value)
    if kind == "fractional" and not refitter.takes_weights:
        raise bad_value("type", 'be "xy" or "jackknife" for a model without weights', value)
    return kind


def _scheme(schemes: Schemes, kind: Any) -> Callable[[int], FloatArray]:
    if callable(kind):
        return functools.partial(schemes.wild, kind)
    return {"xy": schemes.pairs, "fractional": schemes.fractional, "residual": schemes.residual}[
        kind
    ]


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
