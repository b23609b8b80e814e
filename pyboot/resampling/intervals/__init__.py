"""Confidence intervals and bands from bootstrap replicates."""

from pyboot.resampling.intervals.abc import abc_ci
from pyboot.resampling.intervals.bands import envelope
from pyboot.resampling.intervals.bootstrap_ci import boot_ci
from pyboot.resampling.intervals.normal import norm_ci

__all__ = ["abc_ci", "boot_ci", "envelope", "norm_ci"]
