"""Confidence intervals and bands from bootstrap replicates."""

from pyboot.resampling.intervals.abc import abc_ci
from pyboot.resampling.intervals.bands import envelope
from pyboot.resampling.intervals.bootstrap_ci import boot_ci
from pyboot.resampling.intervals.normal import norm_ci
from pyboot.resampling.intervals.p_values import boot_pval

__all__ = ["abc_ci", "boot_ci", "boot_pval", "envelope", "norm_ci"]
