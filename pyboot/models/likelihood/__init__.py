"""Maximum likelihood from the user's own model: stats4's ``mle`` and bbmle's ``mle2``.

A `Likelihood` comes from a function (`functions`) or a formula (`formulas`). `search` minimises it,
`information` measures its curvature there, and `dialects` holds all in which the two differ.
"""

from pyboot.models.generics import profile
from pyboot.models.likelihood import cases, methods, profiles  # noqa: F401  (these register)
from pyboot.models.likelihood.interface import mle, mle2

__all__ = ["mle", "mle2", "profile"]
