"""The result of `boot` and `tsboot`."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING, Any

import numpy as np

from pyboot.core.call import Call
from pyboot.core.coerce import names_of
from pyboot.core.errors import PybootValueError, RDifferenceWarning, warn
from pyboot.core.named_array import named_if_any
from pyboot.core.result import Result
from pyboot.core.types import FloatArray, IntArray
from pyboot.descriptive.moments import mean, var
from pyboot.resampling.schemes.base import count_rows

if TYPE_CHECKING:
    from pyboot.resampling.schemes.record import Resamples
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

    t0: FloatArray | None
    t: FloatArray
    R: int | IntArray
    data: Any
    seed: Any
    statistic: Callable[..., Any]
    sim: str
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
        from pyboot.resampling.importance.estimates import weighted_moments
        from pyboot.resampling.importance.weights import likelihood_ratios

        moments = np.full((2, self.t.shape[1]), np.nan)
        usable = np.isfinite(self.t)
        ratios = likelihood_ratios(self) if usable.any() else np.empty(0)
        for k in np.flatnonzero(usable.any(axis=0)):
            moments[:, k] = weighted_moments(self.t[usable[:, k], k], ratios[usable[:, k]]).rat
        return moments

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
        from pyboot.resampling.result.display import heading

        return heading(self)

    def table(self) -> dict[str, FloatArray]:
        """The printed columns, under R's titles."""
        if self.t0 is None:
            return {"mean": self._moments[0], "std. error": self.se}
        columns = {"original": self.t0, " bias  ": self.bias, " std. error": self.se}
        return columns | {" mean(t*)": self._plain_means()} if self.weighted else columns

    def __str__(self) -> str:
        from pyboot.resampling.result.display import print_out

        return print_out(self)

    def __reduce__(self) -> tuple[Any, ...]:
        from pyboot.resampling.result.pickling import reduce_with_functions

        return reduce_with_functions(self)
