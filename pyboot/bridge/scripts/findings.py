"""A difference between the two runs."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from pyboot.bridge.scripts.trace import Part, Step
from pyboot.core.types import FloatArray


@dataclass
class Side:
    """One script's half of a difference."""

    step: Step
    line: int
    shows: str = ""
    values: FloatArray = field(default_factory=lambda: np.empty(0))
    part: Part | None = None
    first: int = 0  # the first of the values that differs


@dataclass
class Finding:
    r: Side
    port: Side
    cause: str = ""
    cause_line: int = 0  # in the port
    precision: float = 1e-7  # of the values, relative
    headline: str = "The values differ here:"


@dataclass
class Parting(Finding):
    """The place from which the two scripts use different parts of the random stream."""

    headline: str = "The random streams part here:"
    later: list[Step] = field(default_factory=list)  # the port's steps that draw from there on
    is_harmless: bool = False  # it counts only if a result differs too, as for a last extra draw
