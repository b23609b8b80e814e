"""Fits with no closed form: R's path first, then a check of where it ended."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from pyboot.core.errors import PybootValueError, RDifferenceWarning, unwarned, warn
from pyboot.core.materiality import LOG_LIKELIHOOD_SHORTFALL, STANDARD_ERROR_GAP
from pyboot.core.named_array import NamedArray
from pyboot.core.types import FloatArray
from pyboot.models.fitting.maximum import NEGLIGIBLE, Landscape, Summit, climb, confirmed
from pyboot.models.fitting.model import DensityModel
from pyboot.models.fitting.polish import polished
from pyboot.optimizers.hessian import inverse, standard_errors
from pyboot.optimizers.objective import show_point
from pyboot.optimizers.problem import SearchFailedError
from pyboot.optimizers.run import OptimRun
from pyboot.optimizers.search import Bounds, limits_of

_NOT_SMOOTH = (
    "The log-likelihood is not smooth at its maximum, so the standard errors are unreliable. "
    "Prefer Boot(fit, method='case')."
)


class SampleFit(NamedTuple):
    """The figures of a fit."""

    par: FloatArray
    covariance: FloatArray
    loglik: float
    converged: bool = True

    @property
    def errors(self) -> FloatArray:
        return standard_errors(self.covariance)


def follow_r(run: OptimRun) -> tuple[SampleFit | str, bool]:
    """MASS's figures from this run of ``optim``, or why it fails, as the end of "R ...".

    The flag says whether R's own evaluations leave no doubt of its figures, given a smooth density.
    """
    with unwarned():
        try:
            par, outcome = run.minimise()
            if outcome.code != 0:
                return f"fails here, as optim ends with code {outcome.code}", False
            hessian, is_doubtful = run.judged_hessian(par.tolist(), outcome.value)
        except SearchFailedError:
            return "fails here, as optim meets a log-likelihood that is not finite", False
    covariance = inverse(hessian)
    if not _one_norm(hessian) * _one_norm(covariance) < 2**52:  # the test of R's solve
        return "fails here, as its Hessian is singular", False
    fnscale = run.problem.control.fnscale
    left_to_gain = max((gap for gap, _ in outcome.forecasts), default=math.inf) * fnscale
    is_sound = not is_doubtful and 0 <= left_to_gain < LOG_LIKELIHOOD_SHORTFALL / 10
    return SampleFit(par, covariance, -outcome.value * fnscale), is_sound


def _one_norm(matrix: FloatArray) -> float:
    sums = [sum(map(abs, column)) for column in matrix.T.tolist()]
    return math.nan if math.isnan(sum(sums)) else float(max(sums))


class MaximumCheck:
    """Compares R's answer with the true maximum, and says which the user gets."""

    def __init__(self, model: DensityModel, x: FloatArray, bounds: Bounds | None) -> None:
        self.model, self.x = model, x
        self.lower, self.upper = limits_of(bounds, len(model.names))
        self.surface = Landscape(
            _guarded(model.minus_loglik(x)), self.lower, self.upper, model.positive
        )

    def settle(self, in_r: SampleFit | str, starts: list[FloatArray]) -> SampleFit:
        """R's figures if they are near enough to the truth, otherwise the truth and a warning."""
        with unwarned():
            summit = self._highest(starts if isinstance(in_r, str) else [in_r.par, *starts])
            limit = self._limit_reached(summit)
            if self.model.family is None:  # the named families are smooth
                summit = confirmed(self.surface, summit)
        if limit is not None or summit.covariance is None:
            return self._without_maximum(in_r, limit or self._no_peak(summit))
        if summit.is_smooth and not _agrees(in_r, summit):
            with unwarned():
                summit = polished(self.surface, summit)
        assert summit.covariance is not None
        truth = SampleFit(summit.par, summit.covariance, -summit.height)
        if not summit.is_smooth:
            warn(_NOT_SMOOTH)
        if np.isnan(truth.errors).any():
            warn("An estimate lies on its bound, where it has no standard error.")
        if isinstance(in_r, str):
            warn(f"R {in_r}. These figures are those of the maximum.", RDifferenceWarning)
            return truth
        if truth.loglik - in_r.loglik > LOG_LIKELIHOOD_SHORTFALL:
            warn(
                f"R stops {truth.loglik - in_r.loglik:.3g} short of the maximum log-likelihood, at "
                f"{self._show(in_r.par)} with standard errors {show_point(in_r.errors)}. "
                "These figures are those of the maximum.",
                RDifferenceWarning,
            )
            return truth
        if _agrees(in_r, summit) or not summit.is_smooth:
            return in_r
        warn(
            f"R's standard errors, {self._show(in_r.errors)}, are over "
            f"{STANDARD_ERROR_GAP:.0%} off. These are those of the maximum; the estimates are R's.",
            RDifferenceWarning,
        )
        return in_r._replace(covariance=truth.covariance)

    def _highest(self, starts: list[FloatArray]) -> Summit:
        """Climb from each start in turn, until one leads to a well-marked peak."""
        summits = []
        for start in np.clip(starts, self.lower, self.upper):
            if np.isfinite(start).all() and math.isfinite(self.surface.height(start)):
                summits.append(climb(self.surface, start))
                best = min(
                    summits, key=lambda s: s.height - NEGLIGIBLE * (s.covariance is not None)
                )
                if not self._loose_parameters(best):
                    break
        if summits:
            return best
        cause = "Choose a start at which every value of x has a positive density."
        if not self.model.is_users:
            cause = "Check the fixed parameters, and that x is not mostly one value."
        start_shown = self._show(starts[0])
        raise PybootValueError(f"The log-likelihood is not finite at {start_shown}. {cause}")

    def _loose_parameters(self, summit: Summit) -> list[str]:
        """Positive parameters whose standard error exceeds them: they may really be infinite."""
        if summit.covariance is None:
            return list(self.model.names)
        is_loose = (summit.covariance.diagonal() > summit.par**2) & self.model.positive
        return [name for name, loose in zip(self.model.names, is_loose, strict=True) if loose]

    def _limit_reached(self, summit: Summit) -> str | None:
        """A message if the likelihood is as high with ``df`` or ``size`` infinite; else None."""
        limits = self.model.limits
        for name in self._loose_parameters(summit):
            axis = self.model.names.index(name)
            if name not in limits or self.upper[axis] < math.inf:
                continue
            if self._height_at_infinity(summit, axis) <= summit.height + NEGLIGIBLE:
                return (
                    f"The likelihood has no finite maximum: it rises towards {name} = Inf, where "
                    f"the model is the {limits[name]} distribution. Fit that instead."
                )
        return None

    def _height_at_infinity(self, summit: Summit, axis: int) -> float:
        model = self.model.fixing(self.model.names[axis], math.inf)
        if "prob" in model.names:  # it goes to 1 as size grows, while the mean stays
            poisson = DensityModel(model.function, ("mu",), model.fixed)
            return poisson.minus_loglik(self.x)(self.x.mean(keepdims=True))
        lower, upper, start = (np.delete(v, axis) for v in (self.lower, self.upper, summit.par))
        surface = Landscape(_guarded(model.minus_loglik(self.x)), lower, upper, model.positive)
        height = surface.height(start)
        return climb(surface, start).height if len(start) and height < math.inf else height

    def _no_peak(self, summit: Summit) -> str:
        return (
            f"The likelihood has no single smooth maximum; the search ended at "
            f"{self._show(summit.par)}. x may have too few distinct values, a parameter may be "
            "redundant or mark the edge of the data, or start may be too far off."
        )

    def _without_maximum(self, in_r: SampleFit | str, reason: str) -> SampleFit:
        if isinstance(in_r, str):
            raise PybootValueError(reason)
        warn(f"{reason} These figures are where R stops.")
        return in_r._replace(converged=False)

    def _show(self, values: FloatArray) -> str:
        return show_point(NamedArray(values, self.model.names))


def _agrees(in_r: SampleFit | str, summit: Summit) -> bool:
    """Whether R's log-likelihood and standard errors are near enough to those of the maximum."""
    if isinstance(in_r, str) or summit.covariance is None:
        return False
    errors = np.sqrt(summit.covariance.diagonal())
    is_close = np.isnan(errors) | (abs(in_r.errors / errors - 1) <= STANDARD_ERROR_GAP)
    return -summit.height - in_r.loglik <= LOG_LIKELIHOOD_SHORTFALL and bool(is_close.all())


def _guarded(minus_loglik: Callable[[FloatArray], float]) -> Callable[[FloatArray], float]:
    """The function, with Inf wherever it fails: our check tries points that R never would."""

    def height(par: FloatArray) -> float:
        try:
            value = minus_loglik(par)
        except (ArithmeticError, ValueError):
            return math.inf
        return value if math.isfinite(value) else math.inf

    return height
