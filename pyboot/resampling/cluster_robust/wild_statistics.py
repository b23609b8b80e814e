"""The t statistics of the wild cluster bootstrap, without a refit.

Roodman, Nielsen, MacKinnon and Webb (2019), "Fast and wild", The Stata Journal 19(1). An estimate
is a'y for some vector a. A replicate multiplies the residuals u of cluster g by v[g], so both its
estimate and the clusters' scores, which make up its standard error, are linear in v. The residuals
under the null are in turn linear in the null value. Five numbers therefore give a replicate's t
under every null value, and the test is inverted without drawing again.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.sparse import linalg as sparse_linalg

from pyboot.core.errors import PybootValueError
from pyboot.core.types import FloatArray
from pyboot.models.refittable import is_nested
from pyboot.resampling.cluster_robust.covariance import small_sample_factor
from pyboot.resampling.cluster_robust.problem import Clustering, LinearForm

_BLOCK_CELLS = 2**20
_FEW_CLUSTERS = 256  # up to here, one G by G matrix is the quickest way to the scores
_ROUNDING = 1e-9  # of the clusters' scores, relative to the rows'

_LinearMap = Callable[[FloatArray], FloatArray]


class WildReplicates(NamedTuple):
    """Under the null at which the sample's statistic is t, each replicate's is a ratio.

    It is the line `numerator` in t, over the root of the parabola `variance` in t.
    """

    numerator: FloatArray  # 2 by B
    variance: FloatArray  # 3 by B

    @np.errstate(all="ignore")
    def statistics(self, t: float) -> FloatArray:
        """Each replicate's t statistic."""
        variance = self.variance[0] + t * (self.variance[1] + t * self.variance[2])
        numerator = self.numerator[0] + t * self.numerator[1]
        return np.asarray(numerator / np.sqrt(np.maximum(variance, 0)))


class WildBootstrap:
    """The bootstrap of one combination of the coefficients, whose standard error is `stderr`."""

    def __init__(
        self, problem: LinearForm, clusters: Clustering, combination: FloatArray, impose_null: bool
    ) -> None:
        self._problem, self._clusters, self._basis = problem, clusters, problem.qr.q()
        influence = self._basis @ problem.qr.solve_triangle(combination, transposed=True)
        length = np.linalg.norm(influence)
        self._direction = influence / length
        self._factor = small_sample_factor(problem, clusters, "HC1", cadjust=True)
        scores = self._direction * problem.residuals
        spread = np.linalg.norm(clusters.sums(scores))
        if not spread > _ROUNDING * np.linalg.norm(scores):
            raise PybootValueError(
                "The clustered standard error is 0, so there is no t statistic. The estimate rests "
                "on single clusters, as a cluster's dummy does, or the model fits exactly."
            )
        unit = spread * np.sqrt(self._factor)
        self.stderr = float(length * unit)
        # In this unit, the residuals under the null are the first vector plus t times the second.
        self._parts = [problem.residuals / unit, self._direction * impose_null]
        self._height = max(
            clusters.count, len(combination), sum(x.max() + 1 for x in problem.absorbed)
        )

    @property
    def block_size(self) -> int:
        """How many replicates to compute at once, so that memory stays bounded."""
        return max(1, _BLOCK_CELLS // int(self._height))

    def replicates(self, blocks: Iterable[FloatArray]) -> WildReplicates:
        """From blocks of multipliers, with a row for each cluster and a column a replicate."""
        totals = np.array([self._clusters.sums(self._direction * u) for u in self._parts])
        maps = [self._score_map(u, total) for u, total in zip(self._parts, totals, strict=True)]
        numerators, variances = [], []
        for v in blocks:
            at_zero, slope = (scores(v) for scores in maps)
            slope[:, np.ptp(v, axis=0) == 0] = 0  # equal multipliers make it 0, but for rounding
            products = [(at_zero, at_zero), (at_zero, 2 * slope), (slope, slope)]
            variances.append([np.einsum("gb,gb->b", *pair) for pair in products])
            numerators.append(totals @ v)
        return WildReplicates(np.hstack(numerators), self._factor * np.hstack(variances))

    def _score_map(self, u: FloatArray, totals: FloatArray) -> _LinearMap:
        """From multipliers to each cluster's a'e, where e are the residuals of the refit."""
        clusters = self._clusters
        left, right = (clusters.sums(self._basis * x[:, None]) for x in (self._direction, u))
        absorbed = self._absorbed_map(u)

        def scores(v: FloatArray) -> FloatArray:
            return totals[:, None] * v - left @ (right.T @ v) - absorbed(v)

        if clusters.count > _FEW_CLUSTERS:
            return scores
        columns = np.array_split(
            np.eye(clusters.count), -(-clusters.count // self.block_size), axis=1
        )
        matrix = np.hstack([scores(block) for block in columns])
        return lambda v: matrix @ v

    def _absorbed_map(self, u: FloatArray) -> _LinearMap:
        """The part of those scores that refitted fixed effects take; none if they are nested."""
        problem, codes = self._problem, self._clusters.codes
        if all(is_nested(effect, codes) for effect in problem.absorbed):
            return np.zeros_like
        rows, roots = np.arange(len(u)), np.sqrt(problem.weights)
        dummies = sparse.hstack(
            [sparse.csc_array((roots, (rows, x))) for x in problem.absorbed], "csc"
        )
        if len(problem.absorbed) > 1:  # each set of linked effects has one too many
            cohorts = csgraph.connected_components(dummies.T @ dummies, directed=False)[1]
            redundant = np.unique(cohorts, return_index=True)[1]
            dummies = dummies[:, np.delete(np.arange(len(cohorts)), redundant)]
        gram = sparse_linalg.splu(sparse.csc_matrix(dummies.T @ dummies))
        left, right = (sparse.csr_array((x, (codes, rows))) @ dummies for x in (self._direction, u))
        return lambda v: left @ gram.solve(right.T @ v)
