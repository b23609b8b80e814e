"""Autoregressions, which block and model-based bootstraps of time series refit."""

from pyboot.models.autoregression.estimation import ar

__all__ = ["ar"]
