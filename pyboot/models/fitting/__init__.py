"""Maximum-likelihood fits of distributions to one sample."""

from pyboot.models.fitting.fit import fitdistr

__all__ = ["fitdistr"]
