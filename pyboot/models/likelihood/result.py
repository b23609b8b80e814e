"""The result of `mle` and `mle2`, and its summary."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from pyboot.core.call import Call
from pyboot.core.errors import PybootValueError, WarningsOnce, warn
from pyboot.core.lazy import pd
from pyboot.core.named_array import NamedArray
from pyboot.core.printing import format_number, format_vector
from pyboot.core.result import Result, read_only
from pyboot.core.types import BoolArray, FloatArray
from pyboot.models.intervals import coefficient_tests
from pyboot.models.likelihood import information
from pyboot.models.likelihood.dialects import Stats4
from pyboot.models.likelihood.functions import Likelihood
from pyboot.models.likelihood.search import LikelihoodSearch, Minimum
from pyboot.models.tables import labelled

HESSIANS = {"numDeriv": information.by_extrapolation, "optimHess": information.by_optim}


@dataclass(frozen=True, eq=False)
class MleSettings:
    """How to fit a likelihood. The vectors cover all coefficients, the fixed ones too."""

    dialect: Stats4
    free: BoolArray
    lower: FloatArray
    upper: FloatArray
    method: str
    control: dict[str, Any]
    hessian_method: str
    nobs: int | None

    def search(self, likelihood: Likelihood, par: FloatArray) -> LikelihoodSearch:
        """The search over the free coefficients, with the others as in `par`."""
        functions, names = (likelihood.objective(), likelihood.gradient()), likelihood.layout.names
        whole = LikelihoodSearch(
            *functions, names, self.lower, self.upper, self.method, self.control
        )
        return whole.holding(par, self.free)


@contextlib.contextmanager
def searching() -> Iterator[None]:
    """Hold back warnings, and drop those about NaN: a search may try impossible parameters."""
    with WarningsOnce() as held, np.errstate(all="ignore"):
        try:
            yield
        finally:
            for each in held.take():
                if "NaNs produced" not in each.message:
                    warn(each.message, each.category, each.count)


class LikelihoodFit(Result):
    """A maximum likelihood fit. `fullcoef` includes the fixed parameters; `min` is -log L there."""

    call: Call
    fullcoef: NamedArray
    min: float
    convergence: int
    counts: tuple[float, float]
    message: str | None
    likelihood: Likelihood
    settings: MleSettings
    arguments: dict[str, Any]  # those of the call, for update
    measured: tuple[FloatArray, FloatArray] | None  # the Hessian and covariance, if known yet

    @property
    def coef(self) -> NamedArray:
        """The estimates of the free parameters."""
        return NamedArray(np.asarray(self.fullcoef)[self.settings.free], self.free_names)

    @property
    def free_names(self) -> tuple[str, ...]:
        names = self.likelihood.layout.names
        return tuple(name for name, free in zip(names, self.settings.free, strict=True) if free)

    @property
    def method(self) -> str:
        """The method of `optim`."""
        return self.settings.method

    @property
    def converged(self) -> bool:
        """Whether the search ended at a maximum."""
        return self.convergence == 0

    @property
    def nobs(self) -> int | None:
        """The number of observations, if it is known."""
        return self.settings.nobs or self.likelihood.n

    @property
    def vcov(self) -> pd.DataFrame:
        """The covariance matrix of the free parameters."""
        return labelled(self._curvature[1], self.free_names, self.free_names)

    @property
    def errors(self) -> FloatArray:
        """The standard errors of the free parameters."""
        return np.sqrt(self._curvature[1].diagonal())

    @property
    def details(self) -> dict[str, Any]:
        """What `optim` reports."""
        return {
            "par": self.coef,
            "value": self.min,
            "counts": NamedArray(self.counts, ("function", "gradient")),
            "convergence": self.convergence,
            "message": self.message,
            "hessian": self._curvature[0].copy(),
        }

    def search(self) -> LikelihoodSearch:
        """The search that gave this fit, to carry on with."""
        search = self.settings.search(self.likelihood, np.array(self.fullcoef))
        with searching():
            value = search.objective(np.array(self.coef))
        if not math.isclose(value, self.min, rel_tol=1e-9, abs_tol=1e-6):
            raise PybootValueError(
                f"minuslogl now gives {value:.7g} at the estimates, where it gave {self.min:.7g}. "
                "It draws random numbers, or data that it reads have changed. Fit again."
            )
        return search

    @cached_property
    def _curvature(self) -> tuple[FloatArray, FloatArray]:
        """The Hessian and covariance. A bootstrap's refit measures them only on first use."""
        if self.measured is not None:
            return self.measured
        search, found = self.search(), Minimum(np.array(self.coef), self.min)
        with searching():
            hessian = HESSIANS[self.settings.hessian_method](search, found)
            return hessian, read_only(information.covariance_at(search, found, hessian))

    def heading(self) -> list[str]:
        return ["", "Call:", str(self.call), "", "Coefficients:"]

    def warning_lines(self) -> list[str]:
        if self.converged:
            return []
        return ["", f"Warning: optimization did not converge (code {self.convergence})"]

    def __str__(self) -> str:
        estimates = format_vector(np.asarray(self.fullcoef), self.fullcoef.names)
        closing = self.settings.dialect.closing_lines(self.min)
        return "\n".join([*self.heading(), estimates, *closing, *self.warning_lines()])


def maximise(
    likelihood: Likelihood,
    start: FloatArray,
    settings: MleSettings,
    call: Call,
    arguments: dict[str, Any],
    measures_now: bool,
) -> LikelihoodFit:
    """Fit from a `start` that holds the fixed values too."""
    measured = None
    with searching():
        search = settings.search(likelihood, start)
        found = search.minimise(start[settings.free])
        if not settings.free.any():
            measured = np.empty((0, 0)), np.empty((0, 0))
        elif measures_now:
            found, hessian = _with_hessian(search, found, settings.hessian_method)
            measured = hessian, information.covariance_at(search, found, hessian)
    par = start.copy()
    par[settings.free] = found.par
    return LikelihoodFit(
        call=call,
        fullcoef=NamedArray(par, likelihood.layout.names),
        min=float(found.value),
        convergence=found.code,
        counts=found.counts,
        message=found.message,
        likelihood=likelihood,
        settings=settings,
        arguments=arguments,
        measured=measured,
    )


def _with_hessian(
    search: LikelihoodSearch, found: Minimum, method: str
) -> tuple[Minimum, FloatArray]:
    """The minimum and its Hessian. The search goes on if that shows a saddle or a ridge."""
    with WarningsOnce() as held:
        hessian = HESSIANS[method](search, found)
        if found.is_as_asked or information.ScaledHessian.of(hessian).is_healthy:
            return found, hessian
        about_hessian = held.take()
        best = search.checked(found)
        if best.value != found.value:
            return best, HESSIANS[method](search, best)
        for each in about_hessian:
            warn(each.message, each.category, each.count)
        return best, hessian


class LikelihoodSummary(Result):
    """The estimates with their standard errors and, from `mle2`, their z tests."""

    fit: LikelihoodFit

    def tests(self) -> FloatArray:
        return coefficient_tests(self.fit.coef, self.fit.errors, math.inf)

    @property
    def coef(self) -> pd.DataFrame:
        """The table that is printed."""
        columns = self.fit.settings.dialect.columns
        return labelled(self.tests()[:, : len(columns)], self.fit.free_names, columns)

    coefficients = coef

    @property
    def m2logL(self) -> float:
        """Minus twice the log-likelihood."""
        return 2 * self.fit.min

    def __str__(self) -> str:
        fit = self.fit
        table = fit.settings.dialect.table_text(self.coef.to_numpy(), fit.free_names)
        lines = ["Maximum likelihood estimation", *fit.heading(), table]
        return "\n".join(
            [*lines, f"\n-2 log L: {format_number(self.m2logL)}", *fit.warning_lines()]
        )
