"""The families that `glm` takes: a distribution and a link."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyboot import stored
from pyboot.core.checks import as_choice, as_dotted_choice
from pyboot.core.coerce import as_floats
from pyboot.core.errors import bad_type, bad_value
from pyboot.models.generalized.laws import LAWS, Law
from pyboot.models.generalized.links import LINKS, Link


@dataclass(frozen=True, repr=False)
class GeneralizedFamily:
    """The names of a distribution and of a link, with R's functions of them as methods."""

    family: str
    link: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "link", as_choice("link", self.link, list(LINKS)))

    def __reduce__(self) -> tuple[Any, ...]:
        return stored.made_by(GeneralizedFamily, self.family, self.link)

    def __repr__(self) -> str:
        return f"{self.family.replace('.', '_')}(link={self.link!r})"

    def __str__(self) -> str:
        return f"\nFamily: {self.family}\nLink function: {self.link}\n"

    @property
    def law(self) -> Law:
        """The distribution."""
        return LAWS[self.family]

    @property
    def curves(self) -> Link:
        """The link's functions, for arrays that are already checked."""
        return LINKS[self.link]

    @property
    def has_one_maximum(self) -> bool:
        """Is every local maximum of the likelihood the highest?"""
        return self.link in self.law.concave_links

    @property
    def has_log_scale(self) -> bool:
        """Is the linear predictor free of units, with the mean nearing 0 as it falls?"""
        return self.curves.log_tails is not None or self.curves.exact is not None

    @property
    def is_always_in_range(self) -> bool:
        """Does every linear predictor give a mean that the family admits?"""
        return self.curves.log_tails is not None or (
            self.curves.exact is not None and self.law.mean_limits[1] == math.inf
        )

    @property
    def predictor_limits(self) -> tuple[float, float]:
        """The open interval of the linear predictors that give valid means."""
        low, high = self.law.mean_limits
        if self.is_always_in_range:
            return -math.inf, math.inf
        if low == -math.inf:
            return (-math.inf if self.curves.admits(np.array(-1.0)) else 0.0), math.inf
        with np.errstate(divide="ignore"):
            first, second = sorted(self.curves.predictor(np.array([low, high], float)).tolist())
        return first, second

    @property
    def means_at_infinity(self) -> tuple[float, float]:
        """The edges of the range that a predictor of -Inf and of +Inf reaches; NaN for neither."""
        low, high = self.law.mean_limits
        reaches_one = high == 1 and self.curves.log_tails is not None
        return low if self.has_log_scale else math.nan, high if reaches_one else math.nan

    def linkfun(self, mu: Any) -> Any:
        """The linear predictor of a mean."""
        return self.curves.predictor(as_floats("mu", mu))[()]

    def linkinv(self, eta: Any) -> Any:
        """The mean of a linear predictor."""
        return self.curves.mean(as_floats("eta", eta))[()]

    def mu_eta(self, eta: Any) -> Any:
        """The slope of the mean in the linear predictor."""
        return self.curves.slope(as_floats("eta", eta))[()]

    def variance(self, mu: Any) -> Any:
        """The variance at a mean, up to the dispersion."""
        return self.law.variance(as_floats("mu", mu))[()]


def gaussian(link: str = "identity") -> GeneralizedFamily:
    """Constant variance. R: ``stats::gaussian``.

    Parameters
    ----------
    link : {"identity", "log", "inverse"}

    Examples
    --------
    >>> pb.gaussian(link="log").link
    'log'
    """
    return GeneralizedFamily("gaussian", link)


def binomial(link: str = "logit") -> GeneralizedFamily:
    """Successes out of trials. R: ``stats::binomial``.

    Parameters
    ----------
    link : {"logit", "probit", "cauchit", "cloglog", "log"}

    Examples
    --------
    >>> pb.binomial(link="probit").link
    'probit'
    """
    return GeneralizedFamily("binomial", link)


def poisson(link: str = "log") -> GeneralizedFamily:
    """Counts. R: ``stats::poisson``.

    Parameters
    ----------
    link : {"log", "identity", "sqrt"}

    Examples
    --------
    >>> pb.poisson(link="sqrt").link
    'sqrt'
    """
    return GeneralizedFamily("poisson", link)


def Gamma(link: str = "inverse") -> GeneralizedFamily:
    """Positive values with a constant coefficient of variation. R: ``stats::Gamma``.

    Parameters
    ----------
    link : {"inverse", "identity", "log"}

    Examples
    --------
    >>> pb.Gamma(link="log").link
    'log'
    """
    return GeneralizedFamily("Gamma", link)


def inverse_gaussian(link: str = "1/mu^2") -> GeneralizedFamily:
    """Positive values whose variance grows as the mean cubed. R: ``stats::inverse.gaussian``.

    Parameters
    ----------
    link : {"1/mu^2", "inverse", "identity", "log"}

    Examples
    --------
    >>> pb.inverse_gaussian(link="log").link
    'log'
    """
    return GeneralizedFamily("inverse.gaussian", link)


def quasibinomial(link: str = "logit") -> GeneralizedFamily:
    """Proportions with an estimated dispersion. R: ``stats::quasibinomial``.

    Parameters
    ----------
    link : {"logit", "probit", "cauchit", "cloglog", "log"}

    Examples
    --------
    >>> pb.quasibinomial(link="cloglog").link
    'cloglog'
    """
    return GeneralizedFamily("quasibinomial", link)


def quasipoisson(link: str = "log") -> GeneralizedFamily:
    """Counts with an estimated dispersion. R: ``stats::quasipoisson``.

    Parameters
    ----------
    link : {"log", "identity", "sqrt"}

    Examples
    --------
    >>> pb.quasipoisson(link="identity").link
    'identity'
    """
    return GeneralizedFamily("quasipoisson", link)


_MAKERS = (gaussian, binomial, poisson, Gamma, inverse_gaussian, quasibinomial, quasipoisson)
_BY_NAME = {make().family: make for make in _MAKERS}


def as_family(family: Any) -> GeneralizedFamily:
    """A family from itself, its name or its function."""
    if isinstance(family, GeneralizedFamily):
        return family
    if isinstance(family, str):
        if "(" in family:
            fix = 'For another link, write it as in pb.binomial(link="probit").'
            raise bad_value("family", "be a bare name", family, fix)
        return _BY_NAME[as_dotted_choice("family", family, list(_BY_NAME))]()
    if any(family is function for function in _MAKERS):
        return as_family(family())
    fix = "As in R, the family comes before the data." if hasattr(family, "columns") else ""
    raise bad_type("family", 'be a name or a family such as pb.binomial("probit")', family, fix)


stored.keep_former_names(__name__)
