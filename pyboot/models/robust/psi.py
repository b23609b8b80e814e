"""Influence functions, each as the weight psi(u) / u and the slope psi'(u)."""

from __future__ import annotations

from dataclasses import dataclass, fields
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_positive
from pyboot.core.errors import bad_value
from pyboot.core.types import FloatArray


@dataclass(frozen=True)
class Huber:
    """Least squares up to `k`, and least absolute deviations beyond."""

    k: float = 1.345

    def weights(self, u: FloatArray) -> FloatArray:
        return self.k / np.maximum(np.abs(u), self.k)

    def slopes(self, u: FloatArray) -> FloatArray:
        return (np.abs(u) <= self.k).astype(np.float64)


@dataclass(frozen=True)
class Bisquare:
    """Tukey's biweight, which ignores residuals beyond `c`."""

    c: float = 4.685

    def weights(self, u: FloatArray) -> FloatArray:
        return np.asarray(np.square(1 - np.minimum(np.square(u / self.c), 1)))

    def slopes(self, u: FloatArray) -> FloatArray:
        square: FloatArray = np.minimum(np.square(u / self.c), 1)
        return (1 - square) * (1 - 5 * square)


@dataclass(frozen=True)
class Hampel:
    """Rises up to `a`, is flat up to `b`, and falls to zero at `c`."""

    a: float = 2
    b: float = 4
    c: float = 8

    def __post_init__(self) -> None:
        if not self.a <= self.b < self.c:
            raise bad_value("a, b and c", "be in increasing order", (self.a, self.b, self.c))

    def weights(self, u: FloatArray) -> FloatArray:
        size = np.maximum(np.abs(u), self.a)
        return self.a / size * np.clip((self.c - size) / (self.c - self.b), 0, 1)

    def slopes(self, u: FloatArray) -> FloatArray:
        size = np.abs(u)
        is_falling = (self.b < size) & (size <= self.c)
        return (size <= self.a) - is_falling * self.a / (self.c - self.b)


Psi = Huber | Bisquare | Hampel
_BY_NAME: dict[str, type[Psi]] = {"huber": Huber, "bisquare": Bisquare, "hampel": Hampel}


def as_psi(psi: Any, tuning: dict[str, Any]) -> Psi:
    """The function that R calls "psi.huber", "psi.bisquare" or "psi.hampel", with its constants."""
    if isinstance(psi, Psi):
        kind, tuning = type(psi), vars(psi) | tuning
    else:
        name = psi.removeprefix("psi.").removeprefix("psi_") if isinstance(psi, str) else psi
        kind = _BY_NAME[as_choice("psi", name, list(_BY_NAME))]
    known = [field.name for field in fields(kind)]
    for name in tuning:
        if name not in known:
            raise bad_value("Further arguments of rlm", f"be psi's constants, {known}", name)
    return kind(**{name: as_positive(name, value) for name, value in tuning.items()})
