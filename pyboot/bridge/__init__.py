"""Real R from Python: run its code, move values and the random stream, and check a port.

This is the only part of pyboot that needs R, and only when called. All but `compare` also need
rpy2 (the extra ``r``).
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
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


def __getattr__(name: str) -> object:
    """Import on first use, so that `compare` and the scripts it runs do not wait for pandas."""
    if name not in __all__:
        raise AttributeError(f"module 'pyboot.bridge' has no attribute {name!r}")
    homes = ["scripts.comparing"] if name == "compare" else ["evaluation", "assertions", "session"]
    modules = [importlib.import_module(f"{__name__}.{home}") for home in homes]
    return next(getattr(module, name) for module in modules if hasattr(module, name))


def __dir__() -> list[str]:
    return __all__
