"""What the kernels need from Python."""

from collections.abc import Callable
from typing import Any

import numpy as np

# After set.seed(123, kind) in R: runif(1), rnorm(1), and sum(sample.int(n, 250, TRUE)) for each n.
# The keys stand for the Mersenne Twister and for L'Ecuyer's generator.
_POPULATIONS = (1000, 2**31 - 1, 10**12)
_KNOWN_ANSWERS = {
    3: (0.28757752012461424, 0.8005542820068667, [129071, 265257176083, 126257363197384]),
    7: (0.1663742155315906, -0.2797213199606103, [126106, 278623629936, 138213760365315]),
}


def require_known_answers(stream: Any) -> None:
    """Stop the import of a stream that a compiler got wrong, so that it can never draw."""
    for kind, (uniform, normal, sums) in _KNOWN_ANSWERS.items():
        stream.seed(123, kind)
        # The uniforms come first, since a rejection loop on a broken stream may never end.
        is_right = (
            stream.uniform() == uniform
            and abs(stream.normal() - normal) < 1e-14
            and [(stream.indices(n, 250) + 1).sum() for n in _POPULATIONS] == sums
        )
        if not is_right:
            raise ImportError(
                "pyboot's random stream was compiled wrongly: it does not give R's numbers. Please "
                "report this, with your compiler. Meanwhile, set the environment variable "
                "PYBOOT_UNCOMPILED to 1 and restart Python, for the right digits at a lower speed."
            )


def allow_interrupt() -> None:
    """Do nothing, in Python: entering any Python function lets Ctrl-C and other threads in."""


def quietly(function: Callable[..., Any]) -> Callable[..., Any]:
    """Let an uncompiled kernel's NumPy scalars overflow and divide by zero silently, as in C."""

    def run(*arguments: Any) -> Any:
        with np.errstate(all="ignore"):
            return function(*arguments)

    return run
