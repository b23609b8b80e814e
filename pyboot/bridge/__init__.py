"""Real R from Python: run its code, move values and the random stream, and check a port.

This is the only part of pyboot that needs R and rpy2 (the extra ``r``), and only when called.
"""

from pyboot.bridge.assertions import assert_matches_r
from pyboot.bridge.evaluation import call, data, eval, from_r, info, shared_rng, to_r
from pyboot.bridge.scripts.comparing import compare
from pyboot.bridge.session import RError, RUnavailableError, RWarning, available

__all__ = [
    "RError",
    "RUnavailableError",
    "RWarning",
    "assert_matches_r",
    "available",
    "call",
    "compare",
    "data",
    "eval",
    "from_r",
    "info",
    "shared_rng",
    "to_r",
]
