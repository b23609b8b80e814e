"""Linear models for panel data."""

from pyboot.models.panel import cases, methods, summaries  # noqa: F401
from pyboot.models.panel.covariance import vcovSCC
from pyboot.models.panel.data import pdata_frame
from pyboot.models.panel.effects import fixef, ranef
from pyboot.models.panel.fit import plm

__all__ = ["fixef", "pdata_frame", "plm", "ranef", "vcovSCC"]
