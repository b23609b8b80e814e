"""Smooth curves through data: local regression and smoothing splines."""

from pyboot.models.smoothers import loess_methods  # noqa: F401
from pyboot.models.smoothers.local_lines import lowess
from pyboot.models.smoothers.loess_fit import loess, loess_control
from pyboot.models.smoothers.spline_fit import smooth_spline

__all__ = ["loess", "loess_control", "lowess", "smooth_spline"]
