"""Optimisation, root finding and integration, taking R's steps."""

from pyboot.optimizers.many import optim_many
from pyboot.optimizers.quadrature import integrate
from pyboot.optimizers.single import optim, optimHess
from pyboot.optimizers.univariate import optimise, optimize, uniroot

__all__ = ["integrate", "optim", "optimHess", "optim_many", "optimise", "optimize", "uniroot"]
