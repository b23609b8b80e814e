"""Results that in R are plain lists."""

from __future__ import annotations

import numpy as np

from pyboot.core.printing import format_matrix, format_vector
from pyboot.core.result import Result


class Listing(Result):
    """Prints its fields as R prints a list."""

    def __str__(self) -> str:
        parts = []
        for name, value in vars(self).items():
            shown = format_matrix(value) if np.ndim(value) == 2 else format_vector(np.ravel(value))
            parts.append(f"${name.rstrip('_').replace('_', '.')}\n{shown}\n")
        return "\n".join(parts)
