"""Numerical derivatives of a user's function."""

from pyboot.optimizers.derivatives.interface import grad, hessian, jacobian

__all__ = ["grad", "hessian", "jacobian"]
