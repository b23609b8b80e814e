"""Empirical influence values, and what is built on them: how much each observation matters."""

from pyboot.resampling.influence.auxiliary import corr, cum3, inv_logit, logit
from pyboot.resampling.influence.linear import k3_linear, linear_approx, var_linear
from pyboot.resampling.influence.values import empinf

__all__ = [
    "corr",
    "cum3",
    "empinf",
    "inv_logit",
    "k3_linear",
    "linear_approx",
    "logit",
    "var_linear",
]
