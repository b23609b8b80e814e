"""Generalized linear models."""

from pyboot.models.generalized import (  # noqa: F401
    cases,
    deviance_analysis,
    methods,
    profile,
    simulation,
    summaries,
)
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
from pyboot.models.generalized.influence import glm_diag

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
