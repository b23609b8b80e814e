"""Refits in which separation makes a coefficient infinite, though glm gives a finite figure."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from typing import Any

from pyboot.core.errors import RDifferenceWarning, WarningsOnce, warn

_EXPLAINED = re.compile(r"glm: separation|All \d+ replicates are equal")
_COUNTED = (
    "Separation makes some coefficients of a fit infinite, and they count as such. R takes the "
    "finite figures at which glm stopped, which understates their spread."
)


def at_infinity(fit: Any) -> Any:
    """The fit with its infinite coefficients as such; the same object if it has none."""
    if getattr(fit, "unbounded", None) is None:
        return fit
    warn(_COUNTED, RDifferenceWarning)
    return fit.at_infinity()


@contextlib.contextmanager
def separation_told_once() -> Iterator[None]:
    """Drop glm's own warnings of separation, which differ with the terms of each resample.

    If the data are separated, all replicates may be equal, and that is no mistake of the user's.
    """
    with WarningsOnce() as held:
        yield
        warnings = held.take()
    is_separated = any(each.message == _COUNTED for each in warnings)
    for each in warnings:
        if not (is_separated and _EXPLAINED.match(each.message)):
            warn(each.message, each.category, each.count)
