"""The result of `fitdistr`, and its generics."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.checks import as_choice
from pyboot.core.coerce import as_floats
from pyboot.core.errors import PybootValueError, bad_value, unwarned
from pyboot.core.generics import coef, confint, nobs, tidy, vcov
from pyboot.core.labels import labelled_matrix
from pyboot.core.lazy import pd
from pyboot.core.likelihood import LogLik, logLik
from pyboot.core.named_array import NamedArray
from pyboot.core.printing import format_numbers, format_text_matrix
from pyboot.core.result import Result
from pyboot.core.types import FloatArray
from pyboot.models.fitting.inversion import invert, is_on_integers
from pyboot.models.fitting.request import Request, read_sample
from pyboot.models.generics import profile, surface_of
from pyboot.models.intervals import tidy_estimates, wald_intervals


class FitdistrResult(Result):
    """A fitted distribution. `converged` is False if the likelihood has no proper maximum."""

    estimate: NamedArray
    sd: NamedArray
    covariance: FloatArray
    loglik: float
    n: int
    converged: bool
    data: FloatArray
    request: Request

    @property
    def vcov(self) -> pd.DataFrame:
        """The covariance matrix of the estimates."""
        names = self.estimate.names
        return labelled_matrix(self.covariance.copy(), names, names)

    @property
    def distribution(self) -> str:
        """The name of the distribution, or of the user's density."""
        return self.request.model.label

    @property
    def discrete(self) -> bool:
        """Whether the distribution lives on the whole numbers."""
        model = self.request.model
        return is_on_integers(self._probe, self.data) if model.is_users else model.is_discrete

    def density(self, x: Any) -> FloatArray:
        """The fitted density."""
        points = as_floats("x", x)
        with np.errstate(all="ignore"):
            return self.request.model.density(points.ravel(), self.estimate).reshape(points.shape)

    def quantile(self, p: Any) -> FloatArray:
        """The fitted quantiles; for a user's density, to about four digits."""
        if self.request.model.is_users:
            return invert(self._probe, self.data, as_floats("p", p))
        return np.asarray(self.request.model.quantile(p, self.estimate))

    def simulate(self) -> FloatArray:
        """A sample of the same size from the fitted distribution."""
        if self.request.model.is_users:
            raise PybootValueError(
                "There is no generator for a user's own density. Use method='case', or "
                "boot(sim='parametric') with your own ran_gen."
            )
        return np.asarray(self.request.model.draw(self.n, self.estimate))

    def refit(self, x: Any) -> FitdistrResult:
        """The same call on other data."""
        return fit_sample(self.request, read_sample(x))

    def _probe(self, x: FloatArray) -> FloatArray:
        """The density at points that may lie outside its support."""
        with unwarned():
            return self.density(x)

    def __str__(self) -> str:
        names = self.request.model.names
        cells = format_numbers(np.concatenate([self.estimate, self.sd]), na="NaN")
        estimates = [f" {cell}" for cell in cells[: len(names)]]
        errors = [f"({cell})" for cell in cells[len(names) :]]
        margins = [" " * min(max(len(errors[0]) - len(name), 0) // 2, 6) for name in names]
        headings = [f"{margin} {name}" for margin, name in zip(margins, names, strict=True)]
        headings = [f"{h} " + " " * min(max(len(errors[0]) - len(h), 0) // 2, 6) for h in headings]
        return format_text_matrix([estimates, errors], ["", ""], headings)


def fit_sample(request: Request, sample: FloatArray) -> FitdistrResult:
    """Carry out a request on a sample that the result may keep."""
    found, names = request.fit(sample), request.model.names
    return FitdistrResult(
        estimate=NamedArray(found.par, names),
        sd=NamedArray(found.errors, names),
        covariance=found.covariance,
        loglik=float(found.loglik),
        n=len(sample),
        converged=found.converged,
        data=sample,
        request=request,
    )


coef.register(FitdistrResult, lambda fit: fit.estimate.copy())
vcov.register(FitdistrResult, lambda fit: fit.vcov)
nobs.register(FitdistrResult, lambda fit: fit.n)
logLik.register(FitdistrResult, lambda fit: LogLik(fit.loglik, len(fit.estimate), fit.n))


@profile.register(FitdistrResult)
def _profile(fit: FitdistrResult, /, *args: Any, **kwargs: Any) -> Any:
    """Stands in for the real method until its first use, so that a plain fit need not load it."""
    from pyboot.models.likelihood.profiles import likelihood_profile

    profile.register(FitdistrResult, likelihood_profile)
    return profile(fit, *args, **kwargs)


@surface_of.register(FitdistrResult)
def _surface(fit: FitdistrResult, /) -> Any:
    from pyboot.models.likelihood.profiles import exact_surface

    model = fit.request.model
    for name in np.array(model.names)[~np.isfinite(fit.estimate)]:
        fix = f"Fit the {model.limits.get(name, 'limiting')} distribution, or fix {name}."
        raise bad_value(f"The estimate of {name}", "be finite to be profiled", np.inf, fix)
    return exact_surface(fit, model.minus_loglik(fit.data), fit.request.bounds())


@confint.register(FitdistrResult)
def _intervals(
    fit: FitdistrResult, parm: Any = None, level: float = 0.95, *, method: str = "quad"
) -> pd.DataFrame:
    if as_choice("method", method, ("quad", "profile")) == "profile":
        from pyboot.models.profiling.result import solved_intervals

        return solved_intervals(_surface(fit), parm, level)
    return wald_intervals(fit.request.model.names, fit.estimate, fit.sd, np.inf, parm, level)


@tidy.register(FitdistrResult)
def _tidy_fit(fit: FitdistrResult) -> pd.DataFrame:
    return tidy_estimates(fit.request.model.names, np.column_stack([fit.estimate, fit.sd]))
