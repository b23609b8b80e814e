"""The cases of a model with parameters in its formula: the rows of its variables."""

from __future__ import annotations

from typing import Any

from pyboot.formula.frame import ModelFrame
from pyboot.models.refittable import Refittable


class ParametricCases(Refittable):
    """Each refit starts from the original estimates."""

    def __init__(self, fit: Any, frame: ModelFrame) -> None:
        super().__init__(fit, frame.n_data, frame.rows, frame.source.index)
        self.frame = frame

    def data(self) -> Any:
        return self.frame.source.data

    def starting_at(self, start: Any) -> Refittable:
        return self if start is True else super().starting_at(start)
