"""The formula of a nonlinear regression, on its rows."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from pyboot.core.errors import PybootValueError, bad_value
from pyboot.core.types import FloatArray
from pyboot.formula.parser import parse_formula
from pyboot.formula.syntax import Apply, Name, Node
from pyboot.models.nonlinear.problem import Function, NlsProblem
from pyboot.models.nonlinear.self_starting import SELF_STARTS, SelfStart
from pyboot.models.parametric.expression import Compiled, Compiler, check_call
from pyboot.models.parametric.variables import ParametricFormula

LINEAR = ".lin"  # the parameter that multiplies the columns of a "plinear" formula
_FUNCTIONS = {name: type(model).value for name, model in SELF_STARTS.items()}


def self_start_in(right: Node) -> tuple[SelfStart, Node, list[str]] | None:
    """The self-starting curve that `right` calls, its input and its parameters' names; or None."""
    if not isinstance(right, Apply) or right.function not in SELF_STARTS:
        return None
    model = SELF_STARTS[right.function]
    if len(right.arguments) != len(model.arguments) or any(key for key, _ in right.arguments):
        check_call(right, type(model).value)
    named = {key: node for key, node in right.arguments if key}
    rest = (node for key, node in right.arguments if not key)
    first, *others = [named.get(name) or next(rest) for name in model.arguments]
    names = [node.name for node in others if isinstance(node, Name)]
    return (model, first, names) if len(set(names)) == len(others) else None


class NlsCurve(ParametricFormula):
    """The curve of a nonlinear regression."""

    @property
    def weights(self) -> FloatArray | None:
        return self.variables.frame.weights

    @cached_property
    def root_weights(self) -> FloatArray:
        return np.sqrt(self.variables.frame.row_weights())

    @cached_property
    def compiler(self) -> Compiler:
        return Compiler(self.variables, list(self.layout.parts), _FUNCTIONS)

    @cached_property
    def _right(self) -> Compiled:
        return self.compiler.compile(parse_formula(self.formula).right)

    @cached_property
    def y(self) -> FloatArray:
        """The response. Without one, the right side is itself the residual."""
        left = parse_formula(self.formula).left
        if self.new_response is not None or left is None:
            return np.zeros(self.n) if self.new_response is None else self.new_response
        if not self.compiler.is_fixed(left):
            fix = 'Move everything to the right, as in "~ y/a - x".'
            raise bad_value("The response", "hold no parameter", left.text, fix)
        y = self.by_row(self.compiler.numbers(left), self.n)
        if not np.isfinite(y).all():
            raise self.variables.frame.infinite_value(f"The response {left.text}", y)
        return y

    def by_row(self, value: Any, n: int) -> FloatArray:
        """A value of the formula as a vector with one number for each of `n` rows."""
        if type(value) is np.ndarray and value.shape == (n,):
            return value
        if np.size(value) not in (1, n):
            raise PybootValueError(
                f"Each side of {self.formula} must give one value for each of {n} rows, got the "
                f'shape {np.shape(value)}. Several columns need algorithm="plinear".'
            )
        return np.resize(np.asarray(value, float), n)

    def columns(self, par: FloatArray) -> FloatArray:
        """The right side as a matrix, before the linear coefficients have joined the layout."""
        return _as_matrix(self._right(self.layout.unpack(par)), self.n)

    def values(self, par: FloatArray) -> FloatArray:
        return self._evaluate(self._right, par, self.n)

    def on_new_data(self, par: FloatArray, newdata: Any, as_in_r: bool = False) -> FloatArray:
        """Summaries such as ``mean(x)`` are those of the fit, unless `as_in_r`."""
        right = parse_formula(self.formula).right
        columns, n = self.variables.on_new_data(newdata, [right])
        self.values(par)  # which fills the memory
        memory = self.compiler.memory
        memory = replace(memory, learned={}, calls=None) if as_in_r else memory
        compiler = Compiler(self.variables, list(self.layout.parts), _FUNCTIONS, columns, memory)
        return np.array(self._evaluate(compiler.compile(right), par, n))

    def _evaluate(self, right: Compiled, par: FloatArray, n: int) -> FloatArray:
        parameters = self.layout.unpack(par)
        value = right(parameters)
        if LINEAR in self.layout.parts:
            return np.asarray(_as_matrix(value, n) @ np.atleast_1d(parameters[-1]))
        return self.by_row(value, n)

    def problem(self, lower: FloatArray, upper: FloatArray) -> NlsProblem:
        gradient, root = self._known_gradient(), self.root_weights
        if self.weights is None:
            return NlsProblem(self.y, self.values, gradient, lower, upper)
        weighted = None if gradient is None else lambda par: root[:, None] * gradient(par)
        return NlsProblem(
            root * self.y, lambda par: root * self.values(par), weighted, lower, upper
        )

    def _known_gradient(self) -> Function | None:
        found = self_start_in(parse_formula(self.formula).right)
        if found is None or sorted(found[2]) != sorted(self.layout.names):
            return None
        model, input_, names = found
        if not self.compiler.is_fixed(input_) or model.name in self.variables.constants:
            return None
        x = self.by_row(self.compiler.numbers(input_), self.n)
        order = [self.layout.names.index(name) for name in names]
        back = np.argsort(order)
        return lambda par: np.array(type(model).slopes(x, *par[order]))[back].T


def _as_matrix(value: Any, n: int) -> FloatArray:
    matrix = np.asarray(value, float)
    matrix = matrix if matrix.ndim == 2 else matrix.reshape(-1, 1)
    return np.broadcast_to(matrix, (n, matrix.shape[1]))
