"""How well a fitted distribution agrees with its sample."""

from pyboot.models.goodness.interface import gofstat

__all__ = ["gofstat"]
