"""`vcovBS`: the bootstrap or jackknife covariance of a model's coefficients.

Pairs, residual and wild bootstraps of clusters: Cameron, Gelbach and Miller (2008), Bootstrap-based
improvements for inference with clustered errors, *Review of Economics and Statistics* 90.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_count, as_dotted_choice, as_flag, require_memory
from pyboot.core.coerce import as_vector, names_of
from pyboot.core.errors import (
    PybootValueError,
    RDifferenceWarning,
    WarningsOnce,
    bad_value,
    warn,
    warn_unused,
)
from pyboot.core.generics import coef
from pyboot.core.lazy import pd
from pyboot.core.materiality import STANDARD_ERROR_GAP
from pyboot.core.types import FloatArray, IntArray
from pyboot.descriptive import cov
from pyboot.models.least_squares import least_squares
from pyboot.models.refittable import Refittable, Stack, as_refittable
from pyboot.models.tables import labelled
from pyboot.resampling.groups import Clusters
from pyboot.resampling.refit.clusterings import clusterings
from pyboot.resampling.refit.shortcut import LinearShortcut, shortcut_for, with_fixed_rows
from pyboot.resampling.schemes.base import count_rows
from pyboot.rng import rexp, rnorm, sample
from pyboot.rng.state import STREAM

_BLOCK_CELLS = 2**20
_USES = ("pairwise.complete.obs", "complete.obs", "na.or.complete", "everything", "all.obs")
_ROOT_5 = math.sqrt(5)
_WEBB = [-math.sqrt(1.5), -1.0, -math.sqrt(0.5), math.sqrt(0.5), 1.0, math.sqrt(1.5)]
_MAMMEN = [-(_ROOT_5 - 1) / 2, (_ROOT_5 + 1) / 2]
_MAMMEN_PROBABILITIES = [(_ROOT_5 + 1) / (2 * _ROOT_5), (_ROOT_5 - 1) / (2 * _ROOT_5)]

WILD_MULTIPLIERS: dict[str, Callable[[int], Any]] = {
    "rademacher": lambda n: sample([-1.0, 1.0], n, replace=True),
    "mammen": lambda n: sample(_MAMMEN, n, replace=True, prob=_MAMMEN_PROBABILITIES),
    "webb": lambda n: sample(_WEBB, n, replace=True),
    "norm": rnorm,
}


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
    x : result of `lm`, `glm`, `rlm`, `plm` or `fitdistr`, or of statsmodels or linearmodels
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
    kind, multipliers = _as_type(type, model)
    count = 250 if R is None else as_count("R", R, 2)
    fix, use = as_flag("fix", fix), as_dotted_choice("use", use, _USES)
    about_estimate = as_choice("center", center, ("mean", "estimate")) == "estimate"
    as_flag("qrjoint", qrjoint)
    if kind is LeaveOneOut:
        warn_unused("on the jackknife, which has one replicate for each cluster", R=R)
    else:
        warn_unused('unless type="jackknife"', center=about_estimate)
    require_memory("The replicates", 24.0 * count * len(original), "Lower R.")

    total = np.zeros((len(original), len(original)))
    is_infinite = np.zeros(len(original), dtype=bool)
    with WarningsOnce():
        for sign, codes in clusterings(model, cluster):
            scheme = kind(model, codes, multipliers)
            replicates = scheme.table(count)
            is_infinite |= np.isinf(replicates).any(axis=0)
            replicates[np.isinf(replicates)] = 0  # their rows and columns are replaced below
            total += sign * scheme.covariance(replicates, use, about_estimate)
    total[is_infinite] = total[:, is_infinite] = np.nan
    total[is_infinite, is_infinite] = np.inf
    names = names_of(estimates) or [str(k) for k in range(len(original))]
    return labelled(without_negative_eigenvalues(total) if fix else total, names, names)


def _as_type(value: Any, model: Refittable) -> tuple[type[ClusterReplicates], Any]:
    """The kind of bootstrap and, if it is a wild one, the function that draws its multipliers."""
    kinds = {
        "xy": DrawnClusters,
        "jackknife": LeaveOneOut,
        "fractional": Fractional,
        "residual": Swapped,
    }
    kind: Any = Wild
    multipliers = value
    if not callable(value):
        name = value.lower().removeprefix("wild-") if isinstance(value, str) else value
        name = as_choice("type", name, [*kinds, "wild", *WILD_MULTIPLIERS])
        kind = kinds.get(name, Wild)
        multipliers = WILD_MULTIPLIERS.get("rademacher" if name == "wild" else name)
    if rule := kind.unmet_rule(model):
        raise bad_value("type", rule, value)
    return kind, multipliers


def without_negative_eigenvalues(covariance: FloatArray) -> FloatArray:
    known = np.ix_(*[np.isfinite(covariance.diagonal())] * 2)
    if not np.isfinite(covariance[known]).all():
        raise PybootValueError("fix=True needs every covariance, and some are missing. Raise R.")
    values, vectors = np.linalg.eigh(covariance[known])
    if (values < 0).any():
        roots = vectors * np.sqrt(np.maximum(values, 0))
        covariance[known] = roots @ roots.T
    return covariance


class ClusterReplicates:
    """The replicates of the coefficients under one clustering. Each `type` is a subclass."""

    def __init__(self, model: Refittable, codes: IntArray, multipliers: Any) -> None:
        self.model, self.multipliers, self.original = model, multipliers, np.array(coef(model.fit))
        self.clusters = Clusters.of(codes, codes)
        self.codes, self.count = codes, len(self.clusters.sizes)
        # R draws clusters by their sorted codes, but hands out weights in order of appearance.
        self.by_appearance = np.argsort(self.clusters.first_rows())

    @staticmethod
    def unmet_rule(model: Refittable) -> str | None:
        """If the model does not support this type, what the type must be instead."""
        return None

    def block(self, size: int) -> FloatArray:
        """Draw so many replicates."""
        raise NotImplementedError

    def table(self, R: int) -> FloatArray:
        """A row of coefficients for each replicate, drawn in blocks to bound the memory."""
        height = max(1, _BLOCK_CELLS // self.model.n)
        return np.concatenate([self.block(min(height, R - done)) for done in range(0, R, height)])

    def covariance(self, replicates: FloatArray, use: str, about_estimate: bool) -> FloatArray:
        estimable = ~np.isnan(self.original)
        covariance = np.full((len(estimable), len(estimable)), np.nan)
        covariance[np.ix_(estimable, estimable)] = cov(replicates[:, estimable], use=use)
        return covariance

    @functools.cached_property
    def _shortcut(self) -> LinearShortcut | None:
        return shortcut_for(self.model, self.codes)

    def _draw(self, size: int) -> IntArray:
        return np.reshape(STREAM.indices(self.count, size * self.count), (size, self.count))

    def _by_cluster(self, draws: FloatArray) -> FloatArray:
        return draws.reshape(-1, self.count)[:, np.argsort(self.by_appearance)]

    def _on(self, drawn: IntArray) -> FloatArray:
        rows, copies = self.clusters.rows_of(drawn), self.clusters.labels_of_copies(drawn) - 1
        return self.model.coefficients_on(Stack(rows, copies, self.codes))

    def _completed(
        self, known: FloatArray | None, size: int, refitted: Callable[[int], FloatArray]
    ) -> FloatArray:
        """Refit the replicates that no shortcut gave."""
        table = np.full((size, len(self.original)), np.nan) if known is None else known
        for k in np.flatnonzero(np.isnan(table).all(axis=1)).tolist():
            try:
                table[k] = refitted(k)
            except PybootValueError as error:
                warn(f"A resample could not be fitted, and is left out. {error}")
        return table


class DrawnClusters(ClusterReplicates):
    """Whole clusters are drawn with replacement."""

    def table(self, R: int) -> FloatArray:
        self.model.check_clusters(self.codes, is_in_r=True)
        return super().table(R)

    def block(self, size: int) -> FloatArray:
        drawn = self._draw(size)
        known = self._shortcut.for_counts(count_rows(drawn, self.count)) if self._shortcut else None
        return self._completed(known, size, lambda k: self._on(drawn[k]))


class LeaveOneOut(ClusterReplicates):
    def table(self, R: int) -> FloatArray:
        known = self._shortcut.without_each() if self._shortcut else None
        everyone = np.arange(self.count)
        return self._completed(known, self.count, lambda k: self._on(np.delete(everyone, k)))

    def covariance(self, replicates: FloatArray, use: str, about_estimate: bool) -> FloatArray:
        deviations = replicates - (self.original if about_estimate else replicates.mean(axis=0))
        return np.asarray((1 - 1 / len(replicates)) * (deviations.T @ deviations))


class Fractional(ClusterReplicates):
    """Each cluster gets an exponential weight."""

    _is_first_block = True

    @staticmethod
    def unmet_rule(model: Refittable) -> str | None:
        return (
            None
            if "weights" in model.supports
            else 'be "xy" or "jackknife" for a model without weights'
        )

    def block(self, size: int) -> FloatArray:
        weights = self._by_cluster(rexp(size * self.count))
        weights /= weights.mean(axis=1, keepdims=True)
        table = self._solved(weights)
        if self._is_first_block and self._shortcut is None:
            self._is_first_block, self._shortcut = False, self._as_in_r(weights, table)
            return self._solved(weights) if self._shortcut else table
        return table

    def _solved(self, weights: FloatArray) -> FloatArray:
        known = self._shortcut.for_counts(weights) if self._shortcut else None
        refitted = self.model.weighted_coefficients
        return self._completed(known, len(weights), lambda k: refitted(weights[k, self.codes]))

    def _as_in_r(self, weights: FloatArray, refitted: FloatArray) -> LinearShortcut | None:
        """R reweights a within fit without demeaning anew. Do so too, if that changes little."""
        if (fixed := with_fixed_rows(self.model, self.codes)) is None:
            return None
        # With the estimate among them, even a block of one replicate has a spread.
        tables = (fixed.for_counts(weights), refitted)
        theirs, ours = (np.vstack([self.original, table]).std(axis=0) for table in tables)
        if not (np.abs(theirs - ours) > STANDARD_ERROR_GAP * ours).any():
            return fixed
        warn(
            "The effects are refitted under each set of weights. R keeps them, which changes "
            f"a standard error by {np.nanmax(np.abs(theirs / ours - 1)):.0%}.",
            RDifferenceWarning,
        )
        return None


class NewErrors(ClusterReplicates):
    """The regressors stay, and a subclass draws errors to add to the fitted values."""

    @staticmethod
    def unmet_rule(model: Refittable) -> str | None:
        has_residuals = getattr(model.regression(), "residuals", None) is not None
        return None if has_residuals else 'be "xy", "jackknife" or "fractional" for this model'

    @functools.cached_property
    def _regression(self) -> Any:
        return self.model.regression()

    def _with_errors(self, errors: FloatArray) -> FloatArray:
        estimable, table = ~np.isnan(self.original), np.tile(self.original, (len(errors), 1))
        x, weighted = self._regression.x[:, estimable], errors * self.model.root_weights
        table[:, estimable] += least_squares(x, weighted.T, tol=0).coefficients.T
        return table


class Swapped(NewErrors):
    """Each cluster gets the residuals of one that is drawn."""

    def block(self, size: int) -> FloatArray:
        if np.ptp(self.clusters.sizes) > 0:
            raise PybootValueError(
                'type="residual" swaps residuals between clusters, so they must be of one size. '
                'Use type="wild" or "xy".'
            )
        places = self.clusters.rows_of(self.by_appearance)
        if (np.diff(places) != 1).any():
            warn(
                "The rows are not sorted by cluster. We give each cluster the residuals of one "
                "other; R spreads them over several.",
                RDifferenceWarning,
            )
        rows = self.clusters.rows_by_cluster.reshape(self.count, -1)
        errors = np.empty((size, len(places)))
        errors[:, places] = self._regression.residuals[rows[self._draw(size)].reshape(size, -1)]
        return self._with_errors(errors)


class Wild(NewErrors):
    """Each cluster's residuals are multiplied by one random number."""

    def block(self, size: int) -> FloatArray:
        if self.multipliers in WILD_MULTIPLIERS.values():
            drawn = self.multipliers(size * self.count)
        else:
            drawn = np.concatenate([self._users_multipliers() for _ in range(size)])
        by_row = self._by_cluster(drawn)[:, self.codes]
        return self._with_errors(self._regression.residuals * by_row)

    def _users_multipliers(self) -> FloatArray:
        drawn = as_vector("The value of type", self.multipliers(self.count))
        if len(drawn) != self.count or not np.isfinite(drawn).all():
            raise bad_value("type", f"return {self.count} finite numbers, one a cluster", drawn)
        return drawn.copy()
