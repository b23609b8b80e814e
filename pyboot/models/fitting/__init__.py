"""Maximum-likelihood fits of distributions to one sample."""

from pyboot.models.fitting import cases  # noqa: F401
from pyboot.models.fitting.fit import fitdistr

__all__ = ["fitdistr"]
