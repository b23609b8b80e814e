"""An expression as a function of its parameters, quick enough to call in every step of a search.

Whatever holds no parameter is computed once, by the formula evaluator. Arithmetic and calls on
parameters become nested closures. Anything rarer goes back to the evaluator at each call.
"""

from __future__ import annotations

import inspect
import operator
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from pyboot import distributions
from pyboot.core.coerce import as_floats
from pyboot.core.errors import PybootTypeError, PybootValueError
from pyboot.formula.evaluate import Memory
from pyboot.formula.maths import UFUNCS
from pyboot.formula.syntax import Apply, Chain, Group, Index, Name, Node, Prefix
from pyboot.formula.variables import Factor, Variable, as_numbers, as_python
from pyboot.models.parametric.variables import Variables
from pyboot.optimizers.arguments import as_keyword

# From the value of each parameter, in order, to a number or an array.
Compiled = Callable[[Sequence[Any]], Any]

_ARITHMETIC: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
    "^": np.power,
}
_FLAGS = ("log", "lower_tail", "log_p")
DISTRIBUTIONS = {name: getattr(distributions, name) for name in distributions.__all__}


class Compiler:
    """Compiles on the fit's rows, or on new `columns` with the means and levels `recalled`."""

    def __init__(
        self,
        variables: Variables,
        parameters: Sequence[str],
        functions: Mapping[str, Callable[..., Any]] | None = None,
        columns: dict[str, Variable] | None = None,
        recalled: Memory | None = None,
    ) -> None:
        self._variables, self._recalled = variables, recalled
        self._positions = {name: k for k, name in enumerate(parameters)}
        self._functions = functions or {}
        self._columns = variables.columns if columns is None else columns
        self._evaluator = variables.evaluator(self._columns, functions, recalled)

    @property
    def memory(self) -> Memory:
        """What the expressions took from whole columns, such as a mean or a factor's levels."""
        return self._evaluator.memory

    def is_fixed(self, node: Node) -> bool:
        return self._positions.keys().isdisjoint(node.names())

    def numbers(self, node: Node) -> Any:
        """The value of an expression without parameters."""
        values = as_numbers(node.text, self._fixed(node))
        return values[0] if values.shape == (1,) else values

    def compile(self, node: Node) -> Compiled:
        if self.is_fixed(node):
            value = self.numbers(node)
            return lambda _: value
        match node:
            case Name(name):
                return operator.itemgetter(self._positions[name])
            case Group(inner):
                return self.compile(inner)
            case Prefix("-", operand):
                return _applied(operator.neg, self.compile(operand))
            case Chain(first, rest) if all(symbol in _ARITHMETIC for symbol, _ in rest):
                return self._chain(first, rest)
            case Apply():
                return self._call(node)
            case Index(target, position, False) if self.is_fixed(position):
                return self._by_level(node, target, self._fixed(position))
        return self._interpreted(node)

    def arguments(self, node: Apply) -> Callable[[Sequence[Any]], tuple[list[Any], dict[str, Any]]]:
        """The arguments of a call, as Python takes them."""
        is_users = node.function in self._variables.constants
        args = [self._argument(None, x, is_users) for key, x in node.arguments if key is None]
        named = [(as_keyword(key), x) for key, x in node.arguments if key is not None]
        kwargs = [(key, self._argument(key, x, is_users)) for key, x in named]
        return lambda p: ([f(p) for f in args], {key: f(p) for key, f in kwargs})

    def _fixed(self, node: Node) -> Variable:
        column = self._columns.get(node.name) if isinstance(node, Name) else None
        return column if type(column) is np.ndarray else self._evaluator.variable(node)

    def _chain(self, first: Node, rest: tuple[tuple[str, Node], ...]) -> Compiled:
        head = self.compile(first)
        steps = [(_ARITHMETIC[symbol], self.compile(operand)) for symbol, operand in rest]

        def chain(p: Sequence[Any]) -> Any:
            value = head(p)
            for combine, operand in steps:
                value = combine(value, operand(p))
            return value

        return chain

    def _call(self, node: Apply) -> Compiled:
        name, own = node.function, self._variables.constants.get(node.function)
        if callable(own):
            arguments = self.arguments(node)
            return lambda p: as_floats(f"The value of {name}", _called(own, *arguments(p)))[()]
        if name in UFUNCS and len(node.arguments) == 1:
            return _applied(UFUNCS[name], self.compile(node.arguments[0][1]))
        function = self._functions.get(name) or DISTRIBUTIONS.get(name)
        if function is None:
            return self._interpreted(node)
        check_call(node, function)
        arguments = self.arguments(node)
        return lambda p: _called(function, *arguments(p))

    def _argument(self, keyword: str | None, node: Node, is_users: bool) -> Compiled:
        if keyword in _FLAGS and self.is_fixed(node):
            flag = bool(self.numbers(node))
            return lambda _: flag
        if not (is_users and self.is_fixed(node)):
            return self.compile(node)
        value = self._fixed(node)  # the user's function gets a copy, which it may change
        return lambda _: as_python(value)[0] if len(value) == 1 else as_python(value)

    def _by_level(self, node: Node, target: Node, factor: Variable) -> Compiled:
        """A vector parameter with an element for each level of a factor, as in ``Vm[state]``."""
        if not isinstance(factor, Factor) or factor.kind == "logical":
            return self._interpreted(node)
        vector, needed = self.compile(target), factor.codes.max(initial=-1) + 1

        def pick(p: Sequence[Any]) -> Any:
            values = vector(p)
            if np.size(values) < needed:
                raise PybootValueError(
                    f"In {node.text}, {target.text} has {np.size(values)} values, and none for "
                    f"the level {factor.levels[needed - 1]!r}. It needs one for each level."
                )
            return np.append(values, np.nan)[factor.codes]

        return pick

    def _interpreted(self, node: Node) -> Compiled:
        def interpret(p: Sequence[Any]) -> Any:
            names = self._columns | dict(zip(self._positions, p, strict=True))
            evaluator = self._variables.evaluator(names, self._functions, self._recalled)
            return as_numbers(node.text, evaluator.variable(node))

        return interpret


def _applied(function: Callable[[Any], Any], operand: Compiled) -> Compiled:
    return lambda p: function(operand(p))


def _called(function: Callable[..., Any], args: list[Any], kwargs: dict[str, Any]) -> Any:
    return function(*args, **kwargs)


def check_call(node: Apply, function: Callable[..., Any], leading: int = 0, **more: Any) -> None:
    """Refuse arguments that `function` does not take, after its `leading` ones."""
    signature = inspect.signature(function)
    positional = leading + sum(key is None for key, _ in node.arguments)
    keywords = {as_keyword(key): None for key, _ in node.arguments if key is not None}
    try:
        signature.bind(*range(positional), **keywords, **more)
    except TypeError as error:
        known = ", ".join(name.rstrip("_") for name in list(signature.parameters)[leading:])
        raise PybootTypeError(f"In {node.text}: {error}. Its arguments are {known}.") from None
