"""Tests of coefficients, and robust covariances, for any fitted model."""

from pyboot.models.inference.coefficient_tests import coeftest
from pyboot.models.inference.delta_method import deltaMethod
from pyboot.models.inference.sandwich import vcovHC

__all__ = ["coeftest", "deltaMethod", "vcovHC"]
