"""Generalized linear models."""

from pyboot.models.generalized import (  # noqa: F401
    cases,
    deviance_analysis,
    influence,
    methods,
    prediction,
    profile,
    simulation,
    summaries,
)
from pyboot.models.generalized.diagnostics import glm_diag
from pyboot.models.generalized.families import (
    Gamma,
    binomial,
    gaussian,
    inverse_gaussian,
    poisson,
    quasibinomial,
    quasipoisson,
)
from pyboot.models.generalized.fit import glm

__all__ = [
    "Gamma",
    "binomial",
    "gaussian",
    "glm",
    "glm_diag",
    "inverse_gaussian",
    "poisson",
    "quasibinomial",
    "quasipoisson",
]
