"""The result of `boot` and `tsboot`, and how its statistics and replicates are selected."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator, Sequence
from dataclasses import field
from typing import Any

import numpy as np

from pyboot import stored
from pyboot.core.call import Call
from pyboot.core.coerce import as_vector, names_of
from pyboot.core.errors import (
    PybootValueError,
    RDifferenceWarning,
    bad_type,
    bad_value,
    warn,
    warn_unused,
)
from pyboot.core.labels import position_among
from pyboot.core.named_array import named_if_any
from pyboot.core.printing import format_matrix
from pyboot.core.result import Result
from pyboot.core.types import BoolArray, FloatArray, IntArray
from pyboot.descriptive.moments import mean, var
from pyboot.resampling.groups import normalised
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
        """Each resample's probability under `target`, or equal weights, over that of its draw.

        These undo the weights of importance resampling (Davison and Hinkley 1997, section 9.4).
        """
        assert self.resamples is not None
        assert self.evaluator is not None
        strata, equal = self.evaluator.strata, np.ones(self.evaluator.units)
        sampling = np.reshape(
            np.asarray(self.weights) if self.weighted else equal, (-1, len(equal))
        )
        # A tilted run without a first stage lists its size, 0, but no weights for it.
        sizes = np.atleast_1d(self.R)[-len(sampling) :]
        target = normalised(equal if target is None else target / target.max(), strata)
        ratios = np.array([normalised(p, strata) for p in sampling]) / target
        excluded = ratios == 0
        factors = np.vstack([np.log(np.where(excluded, 1.0, ratios)), excluded]).T
        sums = np.vstack(
            [count_rows(rows, len(equal)) @ factors for rows in self.resamples.blocks()]
        )
        log_ratios, impossible = sums[:, : len(ratios)], sums[:, len(ratios) :] > 0
        if not defensive:
            own = np.repeat(np.arange(len(sizes)), sizes)
            return np.asarray(np.exp(-log_ratios[np.arange(len(own)), own]))
        if impossible.any():
            warn(
                "Some resamples hold a row to which another of the distributions gives no weight. "
                "Their probability under that one is 0; R skips the row instead.",
                RDifferenceWarning,
            )
        with np.errstate(over="ignore", divide="ignore"):
            mixture: FloatArray = np.where(impossible, 0, np.exp(log_ratios)) @ sizes / sizes.sum()
            return 1 / mixture

    def _plain_means(self) -> FloatArray:
        return np.asarray(mean(self.t, na_rm=True, axis=0))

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


def are_equal(w: FloatArray) -> bool:
    return bool(np.abs(w - w.mean()).max() <= 1e-8 * w.mean())


@np.errstate(all="ignore")
def moments_under(t: FloatArray, w: FloatArray, normalised: bool = False) -> FloatArray:
    """The mean and variance of `t` under weights that may first be scaled to a mean of 1."""
    if are_equal(w):
        return np.array([t.mean(), t.var(ddof=1) if len(t) > 1 else np.nan])
    weights = w / w.mean() if normalised else w
    centre = np.mean(weights * t)
    return np.array([centre, np.mean(weights * (t - centre) ** 2)])


class UndefinedError(PybootValueError):
    """The figure that was asked for does not exist for this bootstrap; the message says why."""


def as_result(boot_out: Any) -> BootResult:
    """The `boot_out` argument, checked."""
    if not isinstance(boot_out, BootResult):
        raise bad_type("boot_out", "be the result of boot() or tsboot()", boot_out)
    return boot_out


def evaluator_of(result: BootResult, what: str = "Influence values") -> Evaluator:
    """The statistic of a result that resampled the observations singly, as `what` needs."""
    if result.evaluator is None:
        raise UndefinedError(f"{what} cannot be found from {result.scheme.title}.")
    return result.evaluator


def position_of(index: Any, count: int, names: list[str] | None, name: str = "index") -> int:
    """The position of a statistic, given as a position, a name or R's printed label."""
    if isinstance(index, np.ndarray) and index.size == 1:
        index = index.item()
    elif isinstance(index, list | tuple | range) and len(index) == 1:
        index = index[0]
    stars = ("", "*") if isinstance(index, str) else ()
    printed = {f"t{k + 1}{star}": k for star in stars for k in range(count)}
    return position_among(name, index, names or [""] * count, printed)


def column_of(result: BootResult, index: Any, name: str = "index") -> int:
    """The column of ``result.t`` that `index` means."""
    return position_of(index, result.t.shape[1], result.names, name)


def columns_of(result: BootResult, index: Any, name: str = "index") -> list[int]:
    """The columns that one index, or a sequence of them, means."""
    is_single = isinstance(index, str) or not np.iterable(index)
    columns = [column_of(result, each, name) for each in ([index] if is_single else index)]
    if not columns:
        raise bad_value(name, "select a statistic", index)
    return columns


def statistic_labels(result: BootResult) -> list[str]:
    """Each statistic's name or, where it has none, R's printed label."""
    names = result.names or [""] * result.t.shape[1]
    return [name or f"t{k}*" for k, name in enumerate(names, 1)]


def original_value(result: BootResult, column: int) -> float:
    """One statistic on the original data."""
    if result.t0 is None:
        raise UndefinedError(
            "This result has no original value of the statistic. Run tsboot with orig_t=True."
        )
    return float(result.t0[column])


def one_per_replicate(name: str, value: Any, count: int) -> FloatArray:
    """A vector that goes with the replicates."""
    vector = as_vector(name, value)
    if len(vector) != count:
        raise bad_value(name, f"have one value for each of the {count} replicates", value)
    return vector


def replicates_of(result: BootResult, index: Any, t: Any) -> FloatArray:
    """The user's own replicates `t` or, without them, those of the statistic at `index`."""
    column = column_of(result, index)
    if t is None:
        return result.t[:, column]
    warn_unused("when t gives the replicates", index=column != 0)
    return one_per_replicate("t", t, len(result.t))


def present_replicates(t: FloatArray) -> BoolArray:
    """Mark the replicates that are not NaN, and tell the user how many are."""
    present = ~np.isnan(t)
    if not present.any():
        raise UndefinedError(
            f"All {len(t)} replicates are missing (NaN). If the data have missing values, "
            "let the statistic skip them, as with na_rm=True."
        )
    if not present.all():
        warn(f"{len(t) - present.sum()} of {len(t)} replicates are missing (NaN) and left out.")
    return present


def finite_replicates(t: FloatArray, why: str) -> BoolArray:
    """Mark the finite replicates, and tell the user of the others. `why` ends the message."""
    finite = present_replicates(t) & np.isfinite(t)
    if count := np.isinf(t).sum():
        warn(f"{count} infinite replicates {why}.")
    return finite


def as_influence(L: Any, units: int | None = None) -> FloatArray:
    """The user's influence values, checked."""
    values = as_vector("L", L)
    if units is not None and len(values) != units:
        raise bad_value("L", f"have one value for each of the {units} resampled units", L)
    if len(values) == 0 or not np.isfinite(values).all():
        raise bad_value("L", "hold finite influence values", L)
    return values


def as_alphas(alpha: Any, default: Sequence[float]) -> FloatArray:
    """A fresh vector of the probabilities at which quantiles of the replicates are wanted."""
    levels = np.array(as_vector("alpha", default if alpha is None else alpha))
    if len(levels) == 0 or not ((levels >= 0) & (levels <= 1)).all():
        raise bad_value("alpha", "hold probabilities between 0 and 1", alpha)
    return levels


stored.keep_former_names(__name__)
