"""The bootstrap: schemes choose rows, execution runs the statistic, intervals summarise it."""

from pyboot.resampling import methods as methods  # registers tidy, confint, summary and vcov
from pyboot.resampling.arrays import boot_array, freq_array
from pyboot.resampling.bootstrap import boot, resample_clusters
from pyboot.resampling.concat import boot_concat
from pyboot.resampling.time_series import tsboot

__all__ = ["boot", "boot_array", "boot_concat", "freq_array", "resample_clusters", "tsboot"]
