"""Inference with clustered errors that needs no refit: the sandwich, and the wild bootstrap."""

from pyboot.resampling.cluster_robust.covariance import vcovCL
from pyboot.resampling.cluster_robust.wild_test import boottest

__all__ = ["boottest", "vcovCL"]
