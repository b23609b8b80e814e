"""The user's function: its extra arguments, what it may return, and notes on its exceptions."""

from __future__ import annotations

from typing import Any

import numpy as np

from pyboot.core.arguments import copier, names_first
from pyboot.core.checks import as_function
from pyboot.core.coerce import as_floats
from pyboot.core.errors import PybootTypeError, PybootValueError, describe
from pyboot.core.named_array import with_names
from pyboot.core.types import FloatArray
from pyboot.optimizers.arguments import ENTRIES


class UserFunction:
    """A function with its extra arguments. As in R, a change to one lasts for that call only.

    Messages call it `name`, its first argument `argument`, and the values in that `labels`.
    """

    def __init__(
        self, name: str, function: Any, extras: dict[str, Any], argument: str, labels: Any = None
    ) -> None:
        self.name, self.argument, self.labels = name, argument, labels
        self.function = names_first(as_function(name, function), extras, 1)
        self.extras = extras
        self.copiers = [(key, copy) for key, value in extras.items() if (copy := copier(value))]

    def __call__(self, at: Any, *more: Any) -> Any:
        extras = self.extras.copy()
        for key, copy in self.copiers:
            extras[key] = copy()
        try:
            return self.function(at.copy() if isinstance(at, np.ndarray) else at, *more, **extras)
        except Exception as error:
            self.annotate(error, at)
            raise

    def number(self, at: Any) -> float:
        """Call the function for one number."""
        value = self(at)
        return float(value) if isinstance(value, float) else self.as_number(value, at)

    def vector(self, at: FloatArray, per: str = "parameter", fix: str = "") -> FloatArray:
        """Call the function for as many numbers as `at` holds."""
        values = self.as_numbers(self(at), at)
        if values.shape == at.shape:
            return values
        if values.size != len(at):
            raise PybootValueError(
                f"{self.name} must return {len(at)} numbers, one for each {per}, "
                f"got {values.size} at {self.where(at)}. {fix}".rstrip()
            )
        return values.reshape(-1)

    def as_number(self, value: Any, at: Any) -> float:
        """What the function returned at `at`, as one number."""
        values = self.as_numbers(value, at)
        if values.size != 1:
            raise PybootValueError(
                f"{self.name} must return one number, got a vector of {values.size} at "
                f"{self.where(at)}. For a log-likelihood, sum the terms."
            )
        return float(values.item())

    def as_numbers(self, value: Any, at: Any) -> FloatArray:
        """What the function returned at `at`, as an array."""
        if value is None:
            raise PybootTypeError(
                f"{self.name} returned nothing (None) at {self.where(at)}. "
                "Unlike R, Python needs a return statement."
            )
        try:
            return as_floats(f"The value of {self.name}", value)
        except (PybootTypeError, PybootValueError) as error:
            error.add_note(f"{self.name} returned it at {self.where(at)}.")
            raise

    def annotate(self, error: Exception, at: Any) -> None:
        """Note on the user's own exception where it was raised and, if we can tell, the fix."""
        error.add_note(f"Raised by {self.name} at {self.where(at)}. {self._fix(error)}".rstrip())

    def where(self, at: Any) -> str:
        """The point of a call, for a message."""
        at = at if self.labels is None else with_names(at, self.labels)
        return f"{self.argument} = {show_point(at, 5 if self.argument == 'x' else 20)}"

    def _fix(self, error: Exception) -> str:
        text = str(error)
        if isinstance(error, ArithmeticError) or "math domain" in text or "expected a " in text:
            return (
                "Python raises here where R gives NaN or Inf. Use NumPy's functions (np.log, "
                "np.exp, np.sqrt), which do as R does, or return np.nan."
            )
        if isinstance(error, TypeError) and "unexpected keyword" in text:
            misplaced = ", ".join(sorted(ENTRIES & self.extras.keys()))
            hint = f"; {misplaced} belongs in control" if misplaced else ""
            return f"Extra keywords are passed to {self.name}{hint if self.name == 'fn' else ''}."
        if isinstance(error, TypeError) and ("bitwise_xor" in text or "for ^" in text):
            return "R's ^ is ** in Python."
        if isinstance(error, TypeError) and "required positional" in text:
            return (
                f"{self.name} gets {self.argument} as one argument, and the others from extra "
                "keywords, whose names must differ from those of the optimiser's own arguments."
            )
        if isinstance(error, IndexError) and self.argument == "par":
            return "Positions count from 0: R's par[1] is par[0]."
        if self.argument == "x" and ("converted to Python scalars" in text or "ambiguous" in text):
            return f"If {self.name} takes one number at a time, wrap it in np.vectorize."
        return ""


def show_point(at: Any, most: int = 20) -> str:
    """Parameter values for a message, with their names if they have any."""
    if isinstance(at, float):
        return f"{at:.7g}"
    if np.ndim(at) != 1:
        return describe(at)
    cells = [f"{value:.7g}" for value in np.asarray(at)[:most]]
    if names := getattr(at, "names", None):
        cells = [f"{name}={cell}" for name, cell in zip(names, cells, strict=False)]
    return f"[{', '.join(cells)}{', ...' if len(at) > most else ''}]"
