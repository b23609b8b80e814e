"""The arguments that `grad`, `jacobian` and `hessian` share."""

from __future__ import annotations

import contextlib
import math
import sys
import warnings
from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from pyboot.core.checks import as_count, as_flag, as_number, as_positive, suggestion
from pyboot.core.coerce import as_vector, flatten
from pyboot.core.errors import PybootError, PybootValueError, bad_type, bad_value
from pyboot.core.named_array import named_if_any
from pyboot.core.types import FloatArray
from pyboot.optimizers.arguments import read_numbers
from pyboot.optimizers.objective import UserFunction
from pyboot.optimizers.review import off_the_record

EPSILON = sys.float_info.epsilon
_MOST_ROUNDS = 50


class StepRule(NamedTuple):
    """``method_args``. Steps `chosen` by the user are taken as they are, without a check."""

    d: float
    eps: float = 1e-4
    zero_tol: float = math.sqrt(EPSILON / 7e-7)
    r: int = 4
    v: float = 2.0
    show_details: bool = False
    chosen: bool = False

    def steps(self, x: FloatArray) -> FloatArray:
        """A row of steps for each round."""
        rows = [abs(self.d * x) + self.eps * (abs(x) < self.zero_tol)]
        if np.count_nonzero(rows[0]) < len(x):
            raise bad_value("zero_tol", "be positive where x is 0", self.zero_tol)
        for _ in range(1, self.r):
            rows.append(rows[-1] / self.v)
        return np.array(rows)


def read_rule(method_args: Any, d: float, known: tuple[str, ...]) -> StepRule:
    """Check the settings, of which the method uses those that are `known`."""
    if method_args is None:
        return StepRule(d)
    if not isinstance(method_args, Mapping):
        raise bad_type("method_args", "be a dict", method_args)
    given = {str(name).replace(".", "_"): value for name, value in method_args.items()}
    for name in given.keys() - known:
        rule = f"be among {list(known)} for this method" if known else "be empty for this method"
        raise bad_value("method_args", rule, name, suggestion(name, known))
    rule_given = StepRule(d)._replace(**given)
    if as_number("v", rule_given.v) <= 1:
        raise bad_value("v", "be above 1", rule_given.v)
    return StepRule(
        as_positive("d", rule_given.d),
        as_positive("eps", rule_given.eps),
        as_number("zero_tol", rule_given.zero_tol),
        as_count("r", rule_given.r, 2, _MOST_ROUNDS),
        as_number("v", rule_given.v),
        as_flag("show_details", rule_given.show_details),
        chosen=rule_given[:5] != StepRule(d, r=rule_given.r)[:5],
    )


def read_side(side: Any, count: int) -> FloatArray:
    """1 or -1 for each one-sided coordinate, and 0 for the others."""
    if side is None:
        return np.zeros(count)
    sides = as_vector("side", side)
    if len(sides) != count or not (np.isnan(sides) | (abs(sides) == 1)).all():
        raise bad_value("side", f"hold 1, -1 or None for each of the {count} values of x", side)
    return np.nan_to_num(sides)


class Differentiand:
    """The user's function of a vector, and its values `centre` at the point `x`."""

    def __init__(self, func: Any, x: Any, extras: dict[str, Any]) -> None:
        if type(x) is list and all(type(item) in (int, float) for item in x):
            self.x, self._names = np.array(read_numbers("x", x)), None  # a fifth of the time
        else:
            self.x, self._names = flatten("x", x)
        if not 0 < len(self.x) == np.count_nonzero(np.isfinite(self.x)):
            raise bad_value("x", "hold one or more finite numbers", x)
        self._shape = np.shape(x) if isinstance(x, np.ndarray) else (len(self.x),)
        self.is_scalar = np.isscalar(x)
        self._function = UserFunction("func", func, extras, "x")
        self._is_searching = False
        value = self._function(self._as_given(self.x))
        self.centre = self._function.as_numbers(value, self.x).flatten(order="F")

    def __call__(self, point: FloatArray) -> Any:
        """The values near `x`, as a float if there is only one.

        They are NaN where Python raises and R gives NaN, as for log(-1).
        """
        try:
            value = self._function(self._as_given(point))
            if isinstance(value, float) and len(self.centre) == 1:
                return value
            values = self._function.as_numbers(value, point).flatten(order="F")
        except Exception as error:
            is_domain = isinstance(error, ArithmeticError | ValueError)
            if not (self._is_searching or (is_domain and not isinstance(error, PybootError))):
                raise
            values = np.full(len(self.centre), np.nan)
        values = self._of_usual_length(values)
        return values[0] if len(values) == 1 else values

    def complex_slope(self, point: FloatArray, direction: Any) -> FloatArray:
        """The derivative by a step along the imaginary axis (Squire and Trapp, 1998)."""
        value = self._function(self._as_given(point + 1j * EPSILON * direction))
        if not np.iscomplexobj(value):
            raise PybootValueError(
                'With method="complex", func must take complex numbers and return them. Use '
                "NumPy's functions in it, or the default method."
            )
        return self._of_usual_length(np.ravel(value, order="F").imag / EPSILON)

    @contextlib.contextmanager
    def searching(self) -> Iterator[None]:
        """For calls that R does not make: they neither fail, nor warn, nor use up random draws."""
        self._is_searching = True
        try:
            with off_the_record(), warnings.catch_warnings(action="ignore"):
                yield
        finally:
            self._is_searching = False

    def _as_given(self, point: Any) -> Any:
        if self.is_scalar:
            return point[0]
        if self._names and not np.iscomplexobj(point):
            return named_if_any(point, self._names)
        return point if len(self._shape) == 1 else point.reshape(self._shape, order="F")

    def _of_usual_length(self, values: FloatArray) -> FloatArray:
        if len(values) == len(self.centre):
            return values
        if np.isnan(values).all():
            return np.full(len(self.centre), np.nan)
        raise PybootValueError(
            f"func must return as many numbers near x as at x, {len(self.centre)}, "
            f"got {len(values)}."
        )
