"""Tests of coefficients, and robust covariances, for any fitted model."""

from pyboot.models.inference.coefficient_tests import coefci, coeftest
from pyboot.models.inference.comparisons import lrtest, waldtest
from pyboot.models.inference.delta_method import deltaMethod
from pyboot.models.inference.hypotheses import linearHypothesis
from pyboot.models.inference.sandwich import vcovHC

__all__ = [
    "coefci",
    "coeftest",
    "deltaMethod",
    "linearHypothesis",
    "lrtest",
    "vcovHC",
    "waldtest",
]
