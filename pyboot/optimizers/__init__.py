"""Optimisation, root finding and integration, taking R's steps."""

from pyboot.optimizers.many import optim_many
from pyboot.optimizers.single import optim, optimHess

__all__ = ["optim", "optimHess", "optim_many"]
