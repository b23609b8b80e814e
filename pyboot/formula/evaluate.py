"""The value of an expression, computed by walking its tree."""

from __future__ import annotations

import functools
import inspect
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from pyboot.core.checks import as_count, suggestion
from pyboot.core.errors import PybootError, PybootTypeError, PybootValueError, bad_type, warn
from pyboot.core.result import Result
from pyboot.formula.factors import as_factor, respelled
from pyboot.formula.functions import FUNCTIONS, Learned, cbind
from pyboot.formula.maths import UFUNCS, UNARY
from pyboot.formula.operators import apply_operator, apply_prefix
from pyboot.formula.scope import Scope
from pyboot.formula.selection import as_positions
from pyboot.formula.syntax import Apply, Chain, Constant, Group, Index, Name, Node, Prefix
from pyboot.formula.terms import Terms
from pyboot.formula.variables import (
    Factor,
    Matrix,
    Variable,
    all_usable,
    as_python,
    as_variable,
    take_rows,
    with_missing,
)
from pyboot.formula.whole_column import count_rows, on_fitted_basis

Functions = Mapping[str, Callable[..., Any]]

_KEPT_AS_THEY_ARE = (str, int, float, Result)
_NUMBERS = (np.dtype(np.float64), np.dtype(np.int64))


@dataclass
class Memory:
    """What each expression learned from the fitted rows, such as a mean, for new data to reuse."""

    learned: dict[str, Learned] = field(default_factory=dict)
    factors: dict[str, Factor] = field(default_factory=dict)
    # The arguments and the value of each call that may look at a whole column.
    calls: dict[str, tuple[list[Any], Variable]] | None = None


class ExpressionEvaluator:
    """Computes expressions in a scope. With `recalled`, it repeats an earlier one on new data."""

    def __init__(
        self, scope: Scope, functions: Functions | None = None, recalled: Memory | None = None
    ) -> None:
        self.memory = Memory()
        self._scope = scope
        self._functions = functions or {}
        self._recalled = recalled

    def variable(self, node: Node) -> Variable:
        """The value of an expression, as a variable even if it is a single value."""
        value = self._value(node)
        return value if type(value) is np.ndarray else as_variable(node.text, value)

    def _value(self, node: Node) -> Any:
        """A variable, or else a Python scalar or a fit, which functions take as arguments."""
        if isinstance(node, Name):
            return self._with_known_levels(node, _clean(node.name, self._scope.value(node.name)))
        if isinstance(node, Apply):
            return self._with_known_levels(node, self._apply(node))
        match node:
            case Constant(value):
                return value
            case Group(inner):
                return self._value(inner)
            case Prefix(operator, operand):
                return apply_prefix(operator, (operand.text, self.variable(operand)))
            case Chain(first, rest):
                left = first.text, self.variable(first)
                for operator, operand in rest:
                    right = operand.text, self.variable(operand)
                    left = left[0], apply_operator(operator, left, right)
                return left[1]
        assert isinstance(node, Index)
        return self._index(node)

    def _with_known_levels(self, node: Node, value: Any) -> Any:
        """Remember a factor's levels in a fit, and give them to the same factor of new data."""
        if self._recalled is None:
            if isinstance(value, Factor) and value.kind != "logical":
                self.memory.factors[node.text] = value
            return value
        known = self._recalled.factors.get(node.text)
        if known is None:
            return value
        new = respelled(as_factor(as_variable(node.text, value)), known.levels)
        return Factor(new.codes, new.levels, known.kind).with_levels(known.levels + new.levels)

    def _index(self, node: Index) -> Variable:
        target, name = self.variable(node.target), f"{node.position.text} in {node.text}"
        if not node.is_column:
            rows, unknown = as_positions(name, self.variable(node.position), len(target))
            taken = take_rows(target, rows)
            return taken if unknown is None else with_missing(taken, unknown)
        if not isinstance(target, Matrix):
            raise PybootTypeError(
                f"{node.text} takes a column, but {node.target.text} is a vector."
            )
        column = as_count(name, self._value(node.position), 0, target.values.shape[1] - 1)
        return target.values[:, column]

    def _apply(self, node: Apply) -> Any:
        own = self._scope.function(node.function)
        function = own or self._functions.get(node.function) or FUNCTIONS.get(node.function)
        if function is None:
            raise _unknown_function(node.function, [*FUNCTIONS, *self._functions])
        args, kwargs = [], {}
        for keyword, argument in node.arguments:
            if keyword is None or function is cbind:
                args.append(self._value(argument))
            else:
                kwargs[keyword.replace(".", "_")] = self._option(argument)
        if own is not None:
            return self._call_on_columns(
                node, functools.partial(_call_users_function, node, own), args, kwargs
            )
        if node.function == "cumsum":
            builtin = functools.partial(self._call, node, function)
            return self._call_on_columns(node, builtin, args, kwargs)
        if function is cbind:
            args = [[k or getattr(argument, "name", "") for k, argument in node.arguments], args]
        try:
            return self._call(node, function, args, kwargs)
        except PybootError as error:
            raise type(error)(f"In {node.text}: {error}") from None

    def _call_on_columns(
        self, node: Apply, function: Callable[..., Any], args: list[Any], kwargs: dict[str, Any]
    ) -> Any:
        """Call a function that may use its whole column, so new data needs the fitted rows."""

        def call(values: list[Any]) -> Any:
            return function(
                values[: len(args)], dict(zip(kwargs, values[len(args) :], strict=True))
            )

        values = [*args, *kwargs.values()]
        if self._recalled is None:
            result = call(values)
            if 2 * count_rows(result) <= max(map(count_rows, values), default=0):
                self.memory.learned[node.text] = Learned(result)  # a summary, like a mean
            elif count_rows(result) > 1:
                self.memory.calls = (self.memory.calls or {}) | {node.text: (values, result)}
            return result
        if summary := self._recalled.learned.get(node.text):
            return summary.value
        if earlier := (self._recalled.calls or {}).get(node.text):
            old_values, old_result = earlier
            # `values` has the positional arguments first.
            nodes = [x for _, x in sorted(node.arguments, key=lambda pair: pair[0] is not None)]
            columns = {
                k: old
                for k, old in enumerate(old_values)
                if count_rows(old) >= len(old_result)
                and self._scope.found.columns.intersection(nodes[k].names())
            }
            if columns:
                return on_fitted_basis(node.text, call, values, columns, old_result)
        return call(values)

    def _option(self, node: Node) -> Any:
        """The value after a keyword, where T and F are surely meant as TRUE and FALSE."""
        if isinstance(node, Name) and node.name in ("T", "F"):
            return _clean(node.name, self._scope.value(node.name, is_option=True))
        return self._value(node)

    def _call(
        self, node: Apply, function: Callable[..., Any], args: list[Any], kwargs: dict[str, Any]
    ) -> Any:
        keywords = _match_arguments(function, len(args), tuple(kwargs))
        kwargs = dict(zip(keywords, kwargs.values(), strict=True)) if kwargs else kwargs
        earlier = self._recalled and self._recalled.learned.get(node.text)
        if earlier:
            if earlier.arguments is None:
                return earlier.value
            args, kwargs = list(args), kwargs | earlier.arguments
            for position, name in enumerate(_positional_names(function)[: len(args)]):
                args[position] = kwargs.pop(name, args[position])
        result = function(*args, **kwargs)
        if isinstance(result, Learned):
            self.memory.learned[node.text] = result
            return result.value
        if node.function in UNARY and args:
            _warn_of_new_nans(node, args[0], result)
        return result


def _clean(name: str, value: Any) -> Any:
    if isinstance(value, np.generic):
        value = value.item()
    if value is None or isinstance(value, _KEPT_AS_THEY_ARE):
        return value
    return as_variable(name, value)


@functools.lru_cache(maxsize=256)
def _positional_names(function: Callable[..., Any]) -> list[str]:
    parameters = inspect.signature(function).parameters.values()
    return [p.name for p in parameters if p.kind == p.POSITIONAL_OR_KEYWORD]


@functools.lru_cache(maxsize=256)
def _match_arguments(
    function: Callable[..., Any], positional: int, keywords: tuple[str, ...]
) -> tuple[str, ...]:
    """Check a call's arguments and complete its keywords, which R lets one shorten."""
    signature = inspect.signature(function)
    known = [p.name for p in signature.parameters.values() if p.kind != p.VAR_POSITIONAL]
    completed = []
    for keyword in keywords:
        begun = [name for name in known if name.startswith(keyword)]
        completed.append(begun[0] if len(begun) == 1 and begun[0] not in completed else keyword)
    try:
        signature.bind(*range(positional), **dict.fromkeys(completed))
        if len(set(completed)) < len(completed):
            raise TypeError("an argument is given twice")
    except TypeError as error:
        allowed = ", ".join(name.replace("_", ".") for name in known)
        raise PybootTypeError(f"{error}. Its arguments here are {allowed}.") from None
    return tuple(completed)


def _call_users_function(
    node: Apply, function: Callable[..., Any], args: list[Any], kwargs: dict[str, Any]
) -> Any:
    def plain(value: Any) -> Any:
        if isinstance(value, float) and value.is_integer() and abs(value) < 2**31:
            return int(value)  # a formula has no integers, and Python functions often need one
        return as_python(value) if isinstance(value, np.ndarray | Factor | Matrix) else value

    result = function(*map(plain, args), **{key: plain(value) for key, value in kwargs.items()})
    if result is None:
        raise bad_type(node.text, "return a vector or a matrix", result)
    return _clean(node.text, result)


def _warn_of_new_nans(node: Apply, argument: Any, result: Variable) -> None:
    values = result.values.ravel() if isinstance(result, Matrix) else result
    if isinstance(values, np.ndarray) and math.isnan(values.dot(values)):
        before = argument.values if isinstance(argument, Matrix) else argument
        if not isinstance(before, Factor) and np.isnan(values).sum() > np.isnan(before).sum():
            warn(f"NaNs produced in {node.text}; those rows count as missing.")


def _unknown_function(name: str, known: list[str]) -> PybootValueError:
    plain = name.rpartition(".")[2]
    hint = "For a factor write factor()." if name == "C" else suggestion(plain, known)
    return PybootValueError(
        f"A formula cannot call {name}(): only a fixed list of R's functions, and those given in "
        f'env=, as in env={{"{name}": your_function}}. {hint}'.rstrip()
    )


def plain_variables(terms: Terms, scope: Scope) -> dict[str, Variable]:
    """The variables such as ``x`` and ``log(y)`` that are finite numbers on every row.

    A bootstrap fits a small model thousands of times, and walking the tree would take a third of
    each fit. The evaluator must compute any other variables.
    """
    variables: dict[str, Variable] = {}
    for label, name, function in _recipes(terms):
        column = scope.table.get(name)
        if type(column) is not np.ndarray or column.dtype not in _NUMBERS or column.ndim != 1:
            continue
        if function is None:
            values = column.copy()
        else:
            with np.errstate(all="ignore"):
                values = function(column)
        if values.dtype.kind == "f" and not all_usable(values):
            continue
        variables[label] = values
        scope.found.columns.add(name)
    return variables


@functools.lru_cache(maxsize=256)
def _recipes(terms: Terms) -> list[tuple[str, str, np.ufunc | None]]:
    """The label, column and function of each variable that is a column or a function of one."""
    recipes: list[tuple[str, str, np.ufunc | None]] = []
    for label, node in terms.variables.items():
        match node:
            case Name(name):
                recipes.append((label, name, None))
            case Apply(function, [(None, Name(name))]) if function in UFUNCS:
                recipes.append((label, name, UFUNCS[function]))
    return recipes
