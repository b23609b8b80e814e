"""Robust regression by M-estimation."""

from pyboot.models.robust import cases, methods  # noqa: F401
from pyboot.models.robust.fit import rlm

__all__ = ["rlm"]
