"""The result of `boot` and `tsboot`."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from dataclasses import field
from typing import Any

import numpy as np

from pyboot.core.call import Call
from pyboot.core.coerce import names_of
from pyboot.core.errors import PybootValueError, RDifferenceWarning, warn
from pyboot.core.named_array import named_if_any
from pyboot.core.printing import format_matrix
from pyboot.core.result import Result
from pyboot.core.types import FloatArray, IntArray
from pyboot.descriptive.moments import mean, var
from pyboot.resampling.result.reweighting import likelihood_ratios, moments_under
from pyboot.resampling.schemes.base import Resamples, Scheme, count_rows
from pyboot.resampling.statistic.evaluator import Evaluator


class BootResult(Result):
    """Bootstrap replicates, and all that went into them. R: class ``boot``.

    Fields that do not apply to the kind of simulation are None.

    Attributes
    ----------
    t0 : array of k values
        The statistic on the original data; a `NamedArray` if its values have labels.
    t : array, R by k
        The replicates.
    bias, se : arrays of k values
        As printed. Missing replicates are left out.
    seed : array
        The generator's state at the start, for `set_rng_state`.
    R, data, statistic, sim, stype, strata, cluster, weights, L, pred_i, ran_gen, mle, call
        As given to `boot`.
    l, endcorr, n_sim, norm, ran_args
        As given to `tsboot`.
    """

    t0: FloatArray | None = None
    t: FloatArray = field(default_factory=lambda: np.empty((0, 0)))
    R: int | IntArray
    data: Any
    seed: Any
    statistic: Callable[..., Any]
    scheme: Scheme
    call: Call
    kind: str = "boot"
    stype: str | None = None
    strata: Any = None
    stratified: bool = False
    cluster: Any = None
    weights: FloatArray | None = None
    weighted: bool = False
    L: FloatArray | None = None
    pred_i: IntArray | None = None
    ran_gen: Callable[..., Any] | None = None
    mle: Any = None
    l: float | None = None  # noqa: E741
    endcorr: bool | None = None
    n_sim: int | None = None
    norm: bool | None = None
    ran_args: Any = None
    labels: tuple[str, ...] | None = None  # the names of the replicates' values, if t0 is None
    resamples: Resamples | None = None
    evaluator: Evaluator | None = None

    @property
    def sim(self) -> str:
        return self.scheme.name

    @property
    def names(self) -> list[str] | None:
        """The labels of the statistic's values, if it gave any."""
        return names_of(self.t0) if self.labels is None else list(self.labels)

    @property
    def bias(self) -> FloatArray:
        original = np.nan if self.t0 is None else np.asarray(self.t0)
        with np.errstate(invalid="ignore"):
            return named_if_any(self._moments[0] - original, self.names)

    @property
    def se(self) -> FloatArray:
        return named_if_any(np.sqrt(self._moments[1]), self.names)

    @functools.cached_property
    def _moments(self) -> FloatArray:
        """The replicates' means and variances, reweighted if they were importance-sampled."""
        if not self.weighted:
            return np.array([self._plain_means(), var(self.t, na_rm=True, axis=0)])
        moments = np.full((2, self.t.shape[1]), np.nan)
        usable = np.isfinite(self.t)
        ratios = self.likelihood_ratios() if usable.any() else np.empty(0)
        for k in np.flatnonzero(usable.any(axis=0)):
            t, w = self.t[usable[:, k], k], ratios[usable[:, k]]
            moments[:, k] = moments_under(t, w, normalised=True)
        return moments

    def likelihood_ratios(self, defensive: bool = True, target: Any = None) -> FloatArray:
        """Each resample's probability under `target`, or equal weights, over that of its draw."""
        assert self.resamples is not None
        assert self.evaluator is not None
        strata, sizes = self.evaluator.strata, np.atleast_1d(self.R)
        weights = np.asarray(self.weights) if self.weighted else np.ones(len(strata))
        sampling = np.reshape(weights, (-1, len(strata)))
        # A tilted run without a first stage lists its size, 0, but no weights for it.
        sizes = sizes[-len(sampling) :]
        return likelihood_ratios(self.resamples, strata, sizes, sampling, target, defensive)

    def _plain_means(self) -> FloatArray:
        means: FloatArray = mean(self.t, na_rm=True, axis=0)
        return means

    def index_blocks(self) -> Iterator[IntArray]:
        """The units in each resample: one row for each replicate, a block of rows at a time."""
        if self.resamples is None:
            raise PybootValueError(
                f"A bootstrap with sim={self.sim!r} simulates new data, so it has no resamples "
                "of the original rows."
            )
        if self.resamples.unlike_r:
            warn(
                f"These are the resamples that were used. {self.resamples.unlike_r}, R rebuilds "
                "other ones, so its arrays, influence values and BCa intervals differ.",
                RDifferenceWarning,
            )
        return self.resamples.blocks()

    def count_blocks(self) -> Iterator[IntArray]:
        """How often each unit is in each resample, in the same blocks."""
        blocks = self.index_blocks()
        assert self.resamples is not None
        return map(functools.partial(count_rows, units=self.resamples.units), blocks)

    def heading(self) -> str:
        """The text above the call in the print-out."""
        return self.scheme.heading(self)

    def table(self) -> dict[str, FloatArray]:
        """The printed columns, under R's titles."""
        if self.t0 is None:
            return {"mean": self._moments[0], "std. error": self.se}
        columns = {"original": self.t0, " bias  ": self.bias, " std. error": self.se}
        return columns | {" mean(t*)": self._plain_means()} if self.weighted else columns

    def __str__(self) -> str:
        """R's print-out, and below it the count of any missing replicates."""
        lines = ["", self.heading(), "", "Call:", str(self.call), "", "", "Bootstrap Statistics :"]
        missing = np.isnan(self.t).sum(axis=0)
        shown = np.flatnonzero(missing < len(self.t))
        if len(shown):
            table = self.table()
            values = np.column_stack([np.asarray(column) for column in table.values()])[shown]
            undefined = "NaN" if np.isinf(self.t).any() else "NA"
            lines.append(
                format_matrix(values, [f"t{k + 1}*" for k in shown], list(table), na=undefined)
            )
        for number, count in enumerate(missing, 1):
            if count == len(self.t):
                lines.append(f"WARNING: All values of t{number}* are NA")
            elif count:
                lines.append(f"WARNING: {count} of {len(self.t)} values of t{number}* are NA")
        return "\n".join(lines)
