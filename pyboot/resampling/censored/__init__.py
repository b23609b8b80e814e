"""The bootstrap for right-censored data."""

from pyboot.resampling.censored.interface import censboot

__all__ = ["censboot"]
