"""The minimum of a minus log-likelihood: where `optim` ends in R, unless that falls short."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np

from pyboot.core.errors import PybootValueError, RDifferenceWarning, bad_value, warn
from pyboot.core.materiality import LOG_LIKELIHOOD_SHORTFALL
from pyboot.core.named_array import with_names
from pyboot.core.types import BoolArray, FloatArray
from pyboot.models.likelihood.functions import Objective
from pyboot.models.parametric.layout import blamed_for_start
from pyboot.optimizers.objective import show_point
from pyboot.optimizers.problem import SearchFailedError
from pyboot.optimizers.refinement import refine
from pyboot.optimizers.review import is_suspect, off_the_record, probe
from pyboot.optimizers.run import OptimRun, prepare
from pyboot.optimizers.search import CONVERGED, ITERATION_LIMIT, Outcome

_BY_PARAMETER = ("parscale", "ndeps")
_FAR = 100  # a move of this many times a parameter's size counts as far
_TETHER = 1e-6  # a pull back to where a search began, too weak to matter unless the way is flat
_HUGE = 1e100


class Minimum(NamedTuple):
    """Where a search ended, with the code, counts and message that `optim` reports."""

    par: FloatArray
    value: float
    code: int = CONVERGED
    counts: tuple[float, float] = (0, 0)
    message: str | None = None
    is_as_asked: bool = False  # the user's own limits ended it, so it need not be the minimum
    shortfall: float = 0.0  # by how much R's steps missed it


@dataclass(frozen=True)
class LikelihoodSearch:
    """A minus log-likelihood of the parameters `names`, and how to minimise it."""

    objective: Objective
    gradient: Objective | None
    names: tuple[str, ...]
    lower: FloatArray
    upper: FloatArray
    method: str
    control: Mapping[str, Any]

    def holding(self, par: FloatArray, free: BoolArray) -> LikelihoodSearch:
        """The search over the `free` parameters, with the others as in `par`."""
        if free.all():
            return self
        names = tuple(name for name, is_free in zip(self.names, free, strict=True) if is_free)

        def whole(some: FloatArray) -> FloatArray:
            full = par.copy()
            full[free] = some
            return full

        def narrowed(values: Any) -> Any:
            if isinstance(values, Mapping):
                return {
                    name: x for name, x in values.items() if name in names or name not in self.names
                }
            return np.asarray(values)[free] if np.size(values) == len(free) else values

        known = self.gradient
        return replace(
            self,
            objective=lambda some: self.objective(whole(some)),
            gradient=None if known is None else lambda some: known(whole(some))[free],
            names=names,
            lower=self.lower[free],
            upper=self.upper[free],
            control={k: narrowed(x) if k in _BY_PARAMETER else x for k, x in self.control.items()},
        )

    @property
    def bounds(self) -> tuple[list[float], list[float]] | None:
        lower, upper = self.lower.tolist(), self.upper.tolist()
        return (lower, upper) if any(map(math.isfinite, lower + upper)) else None

    def run(self, start: FloatArray) -> OptimRun:
        lower, upper = self.bounds or (None, None)
        settings = self.method, lower, upper, self.control or None
        run = prepare(
            start.tolist(), self.objective, self.gradient, *settings, True, {}, self.names
        )
        if run.problem.control.fnscale <= 0:
            rule = "be positive, since minuslogl is minimised"
            raise bad_value("control['fnscale']", rule, run.problem.control.fnscale)
        return run

    def minimise(self, start: FloatArray) -> Minimum:
        """R's steps, carried on if their own evaluations leave room for a material shortfall."""
        if not len(start):
            return Minimum(start, self._at_start(start))
        run = self.run(start)
        try:
            par, stop = run.minimise()
        except SearchFailedError:
            best = self._carried_on(Minimum(start, self._at_start(start)))
            warn(
                "R fails here, as its steps reach parameters at which minuslogl is not finite. "
                "These figures are those of the maximum, from a search that avoids them.",
                RDifferenceWarning,
            )
            return best
        value, counts = stop.value * run.problem.control.fnscale, (stop.evaluations, stop.gradients)
        is_cut_short = stop.code == ITERATION_LIMIT
        is_as_asked = "maxit" in self.control if is_cut_short else not (stop.code or stop.forecasts)
        found = Minimum(np.array(par), value, stop.code, counts, stop.message, is_as_asked)
        if is_as_asked or not (stop.code or is_suspect(run.task, stop)):
            return found
        return self.checked(found)

    def checked(self, found: Minimum) -> Minimum:
        """`found`, unless a thorough search from there gains materially."""
        with off_the_record():
            if len({self.objective(found.par.copy()) for _ in range(2)}) > 1:
                return found  # a simulated likelihood has no maximum to find
        best = self._carried_on(found)
        if found.value - best.value <= LOG_LIKELIHOOD_SHORTFALL:
            return found._replace(code=best.code) if found.code else found
        warn(
            f"R's steps end at {show_point(with_names(found.par, self.names))}, where the "
            f"log-likelihood, {-found.value:.7g}, is {found.value - best.value:.3g} short. "
            "These figures are those of the maximum.",
            RDifferenceWarning,
        )
        return best._replace(shortfall=found.value - best.value)

    def polished(self, found: Minimum) -> Minimum:
        """The local minimum, by a search that does not depend on the units."""
        if not len(found.par):
            return found
        stop = Outcome(found.par.tolist(), found.value, 0, 0, CONVERGED)
        best = probe(refine(stop, self.bounds), lambda point: self.objective(np.array(point)))
        counts = (found.counts[0] + best.evaluations, found.counts[1])
        return Minimum(np.array(best.point), best.value, best.code, counts)

    def thorough(self, start: FloatArray) -> Minimum:
        """The local minimum from `start`, without R's steps; NaN if there is no value there."""
        found = Minimum(start, self.tried(start))
        return (
            self.polished(found) if math.isfinite(found.value) else found._replace(value=math.nan)
        )

    def tried(self, par: FloatArray) -> float:
        """The value at a point that R would not try; NaN if there is none."""
        if not ((self.lower <= par) & (par <= self.upper)).all():
            return math.nan
        with off_the_record():
            try:
                return float(self.objective(par.copy()))
            except (ArithmeticError, ValueError):
                return math.nan

    def _carried_on(self, found: Minimum) -> Minimum:
        """The local minimum; on a flat ridge, a point of it that is not needlessly far away."""
        best, sizes = self.polished(found), np.where(found.par == 0, 1, abs(found.par))
        self._require_finite_maximum(best, sizes)

        def distances(par: FloatArray) -> FloatArray:
            return np.asarray(abs(par - found.par) / sizes)

        def tethered(par: FloatArray) -> float:
            return float(self.objective(par) + _TETHER * np.log1p(distances(par) ** 2).sum())

        if distances(best.par).max() < _FAR:
            return best
        near = replace(self, objective=tethered).polished(found)
        near = near._replace(value=self.tried(near.par))
        is_nearer = 10 * distances(near.par).max() < distances(best.par).max()
        return (
            near if is_nearer and near.value < best.value + LOG_LIKELIHOOD_SHORTFALL / 10 else best
        )

    def _require_finite_maximum(self, best: Minimum, sizes: FloatArray) -> None:
        """Refuse a fit in which a parameter changed a millionfold, and would gain by going on."""
        ratios = abs(best.par) / sizes
        for k in np.flatnonzero((ratios < 1 / _FAR**3) | (ratios > _FAR**3)):
            factor = 0.5 if ratios[k] < 1 else 2
            moved = np.where(np.arange(len(best.par)) == k, factor * best.par, best.par)
            has_overflowed = not np.isfinite(moved[k]) and best.value < -_HUGE
            if has_overflowed or self.tried(moved) < best.value - 10 * LOG_LIKELIHOOD_SHORTFALL:
                end = "0" if factor < 1 else "Inf" if best.par[k] > 0 else "-Inf"
                raise PybootValueError(
                    f"The likelihood has no maximum: it keeps growing as {self.names[k]} goes to "
                    f"{end}. Bound or fix that parameter, and check that minuslogl has its minus."
                )

    def _at_start(self, start: FloatArray) -> float:
        value: float = self.objective(start.copy())
        if not math.isfinite(value):
            advice = blamed_for_start(lambda x: math.isfinite(self.objective(x)), self.names, start)
            raise PybootValueError(
                f"The minus log-likelihood is {value} at the start "
                f"{show_point(with_names(start.copy(), self.names))}. {advice}"
            ) from None
        return value
