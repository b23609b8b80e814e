"""Pickle results that hold the user's lambdas and closures."""

from pyboot.stored import blank as _blank
from pyboot.stored.writing import sealed as reduce_with_functions

__all__ = ["_blank", "reduce_with_functions"]
