"""What the kernels need from Python."""

from collections.abc import Callable
from typing import Any

import numpy as np


def allow_interrupt() -> None:
    """Do nothing, in Python: entering any Python function lets Ctrl-C and other threads in."""


def quietly(function: Callable[..., Any]) -> Callable[..., Any]:
    """Let an uncompiled kernel's NumPy scalars overflow and divide by zero silently, as in C."""

    def run(*arguments: Any) -> Any:
        with np.errstate(all="ignore"):
            return function(*arguments)

    return run
