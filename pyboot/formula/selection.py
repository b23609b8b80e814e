"""Rows chosen by positions or by a mask."""

from __future__ import annotations

import numpy as np

from pyboot.core.errors import bad_value
from pyboot.core.types import IntArray
from pyboot.formula.operators import vector
from pyboot.formula.variables import Factor, Variable


def as_positions(name: str, choice: Variable, length: int) -> IntArray:
    """Positions from 0 among `length` rows. A mask leaves out the rows where it is missing."""
    if isinstance(choice, Factor) and choice.kind == "logical":
        if len(choice) != length:
            raise bad_value(name, f"have {length} entries if it is a mask", len(choice))
        return np.flatnonzero(choice.codes == 1)
    if not isinstance(choice, np.ndarray) or choice.dtype.kind != "i":
        choice = vector(name, choice)
        if (fractional := choice[choice != np.floor(choice)]).size:
            raise bad_value(name, "hold whole numbers, or True and False", fractional[0])
    if choice.size and choice.min() < 0:
        fix = "R's x[-k] drops an element: in Python that is np.delete(x, k - 1)."
        raise bad_value(name, "hold no negative positions", choice.min(), fix)
    if choice.size and choice.max() >= length:
        fix = "Positions count from 0: subtract 1 from R's, or draw them with sample(range(n))."
        raise bad_value(name, f"hold positions below {length}", choice.max(), fix)
    return choice.astype(np.int64, copy=False)
