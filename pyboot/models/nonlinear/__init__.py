"""Nonlinear least squares.

A `curve` is a formula on its rows. `gauss_newton` takes R's steps; `fitting` checks where they end,
and turns to `trust_region` for bounds, or where R's steps fail.
"""

from pyboot.models.nonlinear import cases, methods, profiles  # noqa: F401  (these register)
from pyboot.models.nonlinear.control import nls_control
from pyboot.models.nonlinear.interface import getInitial, nls
from pyboot.models.nonlinear.self_starting import SSasymp, SSasympOrig, SSlogis, SSmicmen

__all__ = ["SSasymp", "SSasympOrig", "SSlogis", "SSmicmen", "getInitial", "nls", "nls_control"]
