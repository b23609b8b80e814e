"""Resampling a fitted model in one call: the model knows its data and how to fit them again."""

from pyboot.resampling.refit.covariance import vcovBS
from pyboot.resampling.refit.cross_validation import cv_glm
from pyboot.resampling.refit.one_call import Boot

__all__ = ["Boot", "cv_glm", "vcovBS"]
