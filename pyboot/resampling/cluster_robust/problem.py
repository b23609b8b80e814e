"""A fit as a weighted least-squares problem, and the clusters of its rows."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from pyboot.core.errors import PybootValueError, RDifferenceWarning, bad_type, bad_value, warn
from pyboot.core.generics import coef, generic
from pyboot.core.materiality import STANDARD_ERROR_GAP
from pyboot.core.types import FloatArray, IntArray
from pyboot.formula.factors import as_factor
from pyboot.formula.variables import Factor, Variable, take_rows
from pyboot.models.foreign.cases import ForeignCases, OrdinaryModel
from pyboot.models.generalized.fit import GeneralizedFit
from pyboot.models.least_squares import QR, decompose, least_squares
from pyboot.models.linear.fit import LinearFit
from pyboot.models.panel.estimation import vanishes
from pyboot.models.panel.fit import PanelFit
from pyboot.models.panel.index import PanelIndex
from pyboot.models.panel.transforms import Transform
from pyboot.models.refittable import refittable
from pyboot.resampling.refit.clusterings import cluster_variables


class LinearForm(NamedTuple):
    """A fit as a least-squares problem on its `cases`, the rows of positive weight.

    The matrix in `qr`, and the `residuals`, are already multiplied by the roots of `weights`.
    """

    names: list[str]  # of the coefficients that are not aliased
    qr: QR
    residuals: FloatArray
    weights: FloatArray
    cases: IntArray
    df_residual: int
    response: FloatArray  # before any weights or effects
    default_type: str = "HC1"
    is_least_squares: bool = True
    dispersion: float = 1.0  # R's sandwich package divides a glm's scores by this
    absorbed: tuple[IntArray, ...] = ()  # each case's level of each fixed effect
    default_clusters: IntArray | None = None


@generic
def problem_of(fit: Any, /) -> LinearForm:
    """The least-squares problem whose solution is the fit's coefficients."""
    cases = refittable(fit)
    model = cases.ordinary_model() if isinstance(cases, ForeignCases) else None
    if model is None:
        rule = "be a fit of one response from lm, glm, plm, OLS, WLS, PooledOLS or PanelOLS"
        raise bad_type("The model", rule, fit, "For others, use vcovBS or Boot with cluster=.")
    return _of_another_library(fit, model)


def _of_another_library(fit: Any, model: OrdinaryModel) -> LinearForm:
    """The problem of another library's fit. As in `plm`, fixed effects replace any intercept."""
    given, weights, panel, effect = model
    names, table, count = coef(fit).names or [], given, 0
    if panel is not None and effect is not None:
        within = Transform(panel, "within", effect).weighted(weights)
        table, count = within(given), within.effect_count()
    kept = np.flatnonzero(~vanishes(table, given)[:-1])
    table = table * np.sqrt(weights)[:, None]
    solution = least_squares(table[:, kept], table[:, -1])
    if solution.qr.rank < len(kept):
        raise PybootValueError("The regressors are collinear, given the effects. Drop one.")
    return LinearForm(
        [names[k] for k in kept],
        solution.qr,
        solution.residuals,
        weights,
        np.arange(len(table)),
        len(table) - len(kept) - count,
        given[:, -1],
        absorbed=_absorbed(panel, effect),
        default_clusters=None if panel is None else panel.individuals.codes,
    )


def _absorbed(panel: PanelIndex | None, effect: str | None) -> tuple[IntArray, ...]:
    if panel is None or effect is None:
        return ()
    effects = ["individual", "time"] if effect == "twoways" else [effect]
    return tuple(panel.groups(each).codes for each in effects)


@problem_of.register(LinearFit)
def _of_linear(fit: LinearFit, /) -> LinearForm:
    return _weighted(fit, fit.frame.row_weights(), fit.frame.row_weights())


@problem_of.register(GeneralizedFit)
def _of_generalized(fit: GeneralizedFit, /) -> LinearForm:
    problem = _weighted(fit, fit.weights, fit.prior_weights)
    dispersion = 1.0
    if fit.family.law.has_dispersion:
        dispersion = float(np.average(problem.residuals**2, weights=problem.weights))
    return problem._replace(default_type="HC0", is_least_squares=False, dispersion=dispersion)


def _weighted(fit: Any, weights: FloatArray, prior_weights: FloatArray) -> LinearForm:
    cases = np.flatnonzero(prior_weights)
    if len(cases) < len(weights):
        warn(
            "Rows of weight zero are left out. R counts them in its sample sizes.",
            RDifferenceWarning,
        )
    names, weights = [fit.design.names[k] for k in fit.qr.kept], weights[cases]
    residuals = fit.residuals[cases] * np.sqrt(weights)
    return LinearForm(names, fit.qr, residuals, weights, cases, fit.df_residual, fit.y)


@problem_of.register(PanelFit)
def _of_panel(fit: PanelFit, /) -> LinearForm:
    if not fit.transform.is_ordinary:
        fix = "For clustered errors use vcovHC, or Boot with cluster=."
        raise bad_value("A panel's model", 'be "within" or "pooling"', fit.args.model, fix)
    return LinearForm(
        fit.names,
        decompose(fit.estimate.x, tol=0),
        fit.residuals,
        fit.frame.row_weights(),
        np.arange(fit.frame.n),
        fit.df_residual,
        fit.y,
        is_least_squares=fit.args.instruments is None,
        absorbed=tuple(groups.codes for groups in fit.transform.absorbed),
        default_clusters=fit.index.individuals.codes,
    )


@dataclass(frozen=True)
class Clustering:
    """Each case's cluster, numbered as R sorts them. `counted` is the G in G / (G - 1)."""

    codes: IntArray
    counted: int

    @classmethod
    def of_codes(cls, codes: IntArray) -> Clustering:
        """From codes 0..G-1, all of which occur."""
        return cls(codes, int(codes.max()) + 1)

    @property
    def count(self) -> int:
        """The number of clusters."""
        return int(self.codes.max()) + 1

    def sums(self, values: FloatArray) -> FloatArray:
        """The total of a vector, or of each column, in each cluster."""
        rows = np.arange(len(self.codes))
        return np.asarray(sparse.csr_array((np.ones(len(rows)), (self.codes, rows))) @ values)


def ways_to_cluster(fit: Any, problem: LinearForm, name: str, cluster: Any) -> list[Clustering]:
    """Read the argument `name`. By default a panel's individuals, or else single rows."""
    if cluster is None:
        codes = problem.default_clusters
        ways = [Clustering.of_codes(np.arange(len(problem.cases)) if codes is None else codes)]
    else:
        model = refittable(fit)
        assert model is not None
        variables = cluster_variables(model, cluster, name)
        ways = [_as_clusters(take_rows(x, problem.cases), problem) for x in variables]
    if not ways or any(way.count < 2 for way in ways):
        raise bad_value(name, "have at least two distinct values", cluster)
    return ways


def _as_clusters(variable: Variable, problem: LinearForm) -> Clustering:
    """R counts a factor's unused levels as clusters. So do we, if the errors hardly change."""
    clusters = Clustering.of_codes(as_factor(variable).codes)
    if not isinstance(variable, Factor) or variable.kind not in ("factor", "ordered"):
        return clusters
    if problem.default_clusters is not None or clusters.count < 2:  # R has no figure to follow
        return clusters
    levels = len(variable.levels)
    ratio = np.sqrt((1 - 1 / clusters.count) / (1 - 1 / levels))
    if 1 - ratio <= STANDARD_ERROR_GAP:
        return Clustering(clusters.codes, levels)
    warn(
        f"Only the {clusters.count} clusters that occur are counted. R counts all {levels} levels, "
        f"which makes its standard errors {1 - ratio:.0%} smaller.",
        RDifferenceWarning,
    )
    return clusters
