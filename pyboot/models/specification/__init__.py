"""Tests of a model's assumptions: equal variances, uncorrelated errors, and a panel's effects."""

from pyboot.models.specification.effects import pFtest, plmtest
from pyboot.models.specification.hausman import phtest
from pyboot.models.specification.heteroskedasticity import bptest
from pyboot.models.specification.serial_correlation import bgtest, pbgtest

__all__ = ["bgtest", "bptest", "pFtest", "pbgtest", "phtest", "plmtest"]
