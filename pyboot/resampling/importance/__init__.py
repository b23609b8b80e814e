"""Importance resampling: draw with unequal weights, then undo them in the estimates.

Davison and Hinkley (1997), *Bootstrap Methods and their Application*, section 9.4.
"""

from pyboot.resampling.importance.estimates import imp_moments, imp_prob, imp_quantile, imp_weights
from pyboot.resampling.importance.tilted_run import tilt_boot
from pyboot.resampling.importance.tilting import exp_tilt, smooth_f

__all__ = [
    "exp_tilt",
    "imp_moments",
    "imp_prob",
    "imp_quantile",
    "imp_weights",
    "smooth_f",
    "tilt_boot",
]
