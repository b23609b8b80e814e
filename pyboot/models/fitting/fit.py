"""`fitdistr`."""

from __future__ import annotations

import copy
from collections.abc import Callable, Mapping
from typing import Any

from pyboot.core.checks import as_number
from pyboot.core.errors import PybootValueError, bad_type, bad_value
from pyboot.models.fitting.families import NamedDistribution, family_named, family_of
from pyboot.models.fitting.model import DensityModel
from pyboot.models.fitting.request import Request, read_sample
from pyboot.models.fitting.result import FitdistrResult, fit_sample
from pyboot.optimizers.arguments import as_keyword, read_start


def fitdistr(
    x: Any,
    densfun: str | Callable[..., Any],
    start: Any = None,
    *,
    method: str | None = None,
    lower: Any = None,
    upper: Any = None,
    control: Mapping[str, Any] | None = None,
    **kwargs: Any,
) -> FitdistrResult:
    """Fit a distribution to a sample by maximum likelihood. R: ``MASS::fitdistr``.

    The figures are R's, checked in a way that does not depend on the units of `x`. If R fails, or
    stops over 0.01 short of the maximum log-likelihood, you get the maximum; if only a standard
    error is over 5% off, you get R's estimates with the right standard errors. Either way an
    `RDifferenceWarning` gives R's figures.

    Parameters
    ----------
    x : array_like
        Finite numbers, the largest of a size between 1e-150 and 1e150.
    densfun : str or callable
        "beta", "cauchy", "chi-squared", "exponential", "f", "gamma", "geometric", "lognormal",
        "logistic", "negative binomial", "normal", "poisson", "t" (location ``m``, scale ``s`` and
        ``df``) or "weibull"; or a density ``f(x, **parameters)``. If that has an argument ``log``,
        it is called with ``log=True``.
    start : dict, optional
        The parameters to estimate, with starting values. Needed for a density; refused for the
        five distributions that have a closed form.
    method, lower, upper, control : optional
        As for `optim`. The method is L-BFGS-B with bounds, otherwise BFGS, or Nelder-Mead for one
        parameter.
    **kwargs
        Parameters to hold fixed, such as ``df=5``.

    Returns
    -------
    FitdistrResult
        ``estimate``, ``sd``, ``vcov``, ``loglik`` and ``n``. It works with `coef`, `vcov`,
        `logLik`, `AIC`, `BIC`, `confint`, `nobs`, `tidy`, `plot` and `Boot`.

    Examples
    --------
    >>> pb.set_seed(123)
    >>> pb.fitdistr(pb.rgamma(100, shape=5, rate=0.1), "gamma").estimate.round(3)
    shape  rate
    6.487 0.137
    """
    sample = read_sample(x)
    if not isinstance(densfun, str) and not callable(densfun):
        raise bad_type("densfun", "be a distribution's name or a density", densfun)
    family = family_named(densfun) if isinstance(densfun, str) else None
    density: Any = densfun if family is None else family.density
    fixed = {as_keyword(name): value for name, value in kwargs.items()}
    if start is None and family is not None:
        values, names = None, _free_parameters(family, fixed)
    else:
        values, names = _read_start(start, family)
    if family_of(density) is not None:
        fixed = {name: as_number(name, value, finite=False) for name, value in fixed.items()}
    model = DensityModel(density, names, fixed)
    # A refit must find the settings as they were given.
    lower, upper, control = (x if x is None else copy.deepcopy(x) for x in (lower, upper, control))
    return fit_sample(Request(model, values, method, lower, upper, control), sample)


def _free_parameters(family: NamedDistribution, fixed: dict[str, Any]) -> tuple[str, ...]:
    held = {family.alternatives.get(name, name) for name in fixed}
    names = tuple(name for name in family.parameters if as_keyword(name) not in held)
    if not names:
        raise PybootValueError(f"Every parameter of the {family.name} distribution is fixed.")
    return names


def _read_start(
    start: Any, family: NamedDistribution | None
) -> tuple[list[float], tuple[str, ...]]:
    if family is not None and family.standard_errors is not None:
        rule = f"be left out, since the {family.name} fit has a closed form"
        raise bad_value("start", rule, start)
    fix = "Write start={'shape': 1, 'rate': 0.1}, with the density's own names."
    if start is None:
        raise bad_type("start", "be given with a density", start, fix)
    values, names = read_start(start, name="start")
    if names is None or (isinstance(start, Mapping) and len(start) != len(values)):
        raise bad_type("start", "be a dict with one number for each parameter", start, fix)
    return values, names
