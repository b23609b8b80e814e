"""The names in a formula that are not parameters, on the rows that a fit uses."""

from __future__ import annotations

import copy
import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, Self

import numpy as np

from pyboot.core.checks import suggestion
from pyboot.core.errors import PybootValueError
from pyboot.core.types import FloatArray, IntArray
from pyboot.formula.evaluate import ExpressionEvaluator, Memory
from pyboot.formula.frame import ModelFrame, model_frame
from pyboot.formula.operators import recycled
from pyboot.formula.parser import parse_formula
from pyboot.formula.scope import Found, Scope, Table
from pyboot.formula.syntax import Apply, Name, Node, quote_name
from pyboot.formula.variables import Variable, as_variable
from pyboot.models.formula_cases import FrameCases
from pyboot.models.parametric.layout import ParameterLayout
from pyboot.models.refittable import Refittable

_QUOTED_OR_DOT = re.compile(r"""(`[^`]*`|"[^"]*"|'[^']*')|(?<![\w.])\.(?![\w.])""")


@dataclass(frozen=True, eq=False)
class Variables:
    """`frame` has the variables with a value for each row, and `others` the rest, as found."""

    frame: ModelFrame
    others: Found

    @property
    def columns(self) -> dict[str, Variable]:
        nodes = self.frame.terms.variables
        return {next(nodes[label].names()): x for label, x in self.frame.variables.items()}

    @property
    def constants(self) -> dict[str, Any]:
        """Single values, and the user's functions."""
        return self.others.in_caller | self.others.in_env

    def take(self, rows: IntArray) -> Variables:
        for name in (name for name, value in self.constants.items() if _length(value) > 1):
            raise PybootValueError(
                f"{name} does not have one value for each row, so it cannot be resampled with "
                "them. If it is a constant, write it into the function that takes it."
            )
        return replace(self, frame=self.frame.take(rows, keep_levels=True))

    def env_for_update(self) -> dict[str, Any]:
        return self.others.for_refit() | self.frame.source.found.for_refit()

    def on_new_data(self, newdata: Any, nodes: Iterable[Node]) -> tuple[dict[str, Variable], int]:
        """The columns that these expressions need, and the number of rows."""
        table, own = Table("newdata", newdata), self.columns
        columns = {}
        for name in dict.fromkeys(name for node in nodes for name in node.names()):
            if name in own and table.get(name) is None:
                raise PybootValueError(
                    f"newdata must have a column {name!r}, got {list(table.names())[:20]}."
                )
            if (name in own or name in self.constants) and table.get(name) is not None:
                columns[name] = as_variable(name, table.get(name))
        if not columns:
            return {}, table.count_rows()
        columns = dict(recycled(*columns.items()))
        return columns, len(next(iter(columns.values())))

    def evaluator(
        self, columns: Mapping[str, Any], functions: Any = None, recalled: Memory | None = None
    ) -> ExpressionEvaluator:
        env = {"pi": np.pi, "T": True, "F": False} | self.constants
        return ExpressionEvaluator(Scope(Table("data", columns), env), functions, recalled)


@dataclass(frozen=True, eq=False)
class ParametricFormula:
    """A formula with parameters, on its rows. A bootstrap may give it a `new_response`."""

    formula: str
    layout: ParameterLayout
    variables: Variables
    new_response: FloatArray | None = None

    def __getstate__(self) -> dict[str, Any]:
        """The fields alone: what was compiled from them is compiled again."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    @property
    def n(self) -> int:
        return self.variables.frame.n

    def take(self, rows: IntArray, **changes: Any) -> Self:
        response = None if self.new_response is None else self.new_response[rows]
        return replace(self, variables=self.variables.take(rows), new_response=response, **changes)


def find_variables(
    nodes: list[Node],
    parameters: Collection[str],
    data: Any,
    env: Mapping[str, Any] | None,
    also_keep: Iterable[str] = (),
    **selection: Any,
) -> Variables:
    """Look up each other name. `also_keep` names optional functions of `env`."""
    scope = Scope(Table("data", data), env)
    used = dict.fromkeys(name for node in nodes for name in node.names())
    for name in parameters:
        if name not in used:
            raise PybootValueError(
                f"start has the parameter {name!r}, which the formula does not use. "
                f"{suggestion(name, used.keys() - parameters)}".rstrip()
            )
    for name in (*also_keep, *(name for node in nodes for name in _functions(node))):
        scope.function(name)
    values = {name: _value(scope, name, parameters) for name in used if name not in parameters}
    lengths = {name: _length(value) for name, value in values.items()}
    longest = max(lengths.values(), default=1) if scope.table.length is None else scope.table.length
    # A vector that only the user's functions see may have a length of its own.
    exposed = {name for node in nodes for name in _outside_own_calls(node, scope)}
    by_row = [name for name, n in lengths.items() if n == longest or (n > 1 and name in exposed)]
    if not by_row:
        raise PybootValueError("The formula must use a variable with a value for each row.")
    found = scope.found
    for name in found.columns.difference(by_row):
        found.in_env[name] = values[name]
    for name in by_row:
        found.in_env.pop(name, None)
        found.in_caller.pop(name, None)
    listing = "~ " + " + ".join(map(quote_name, by_row))
    return Variables(model_frame(listing, data, env=env, keep_levels=True, **selection), found)


def _length(value: Any) -> int:
    return len(value) if isinstance(value, list | tuple | range) or np.ndim(value) else 1


def _value(scope: Scope, name: str, parameters: Collection[str]) -> Any:
    """The value of a variable. A function or module of that name is surely not what is meant."""
    try:
        value = scope.value(name)
    except PybootValueError as error:
        hint = suggestion(name, parameters) or str(error).partition(". ")[2]
    else:
        if not callable(value) and not hasattr(value, "__spec__"):
            return value
        hint = ""
    raise PybootValueError(
        f"The formula uses {name!r}, which is neither a parameter in start nor a column of data. "
        f"If it is a parameter, give it a starting value. {hint}".rstrip()
    )


def _outside_own_calls(node: Node, scope: Scope) -> Iterator[str]:
    """The names in an expression, but not those passed as they are to a user's function."""
    is_own = isinstance(node, Apply) and scope.function(node.function) is not None
    if isinstance(node, Name):
        yield node.name
    for child in node.children:
        if not (is_own and isinstance(child, Name)):
            yield from _outside_own_calls(child, scope)


def _functions(node: Node) -> Iterator[str]:
    if isinstance(node, Apply):
        yield node.function
    for child in node.children:
        yield from _functions(child)


def updated_equation(old: str, change: str | None) -> str:
    """The formula for ``update``. A dot or a missing side stands for the old side, unexpanded."""
    if change is None:
        return old
    before, after = parse_formula(old), parse_formula(change)
    left = _with_old_side(after.left, before.left)
    return parse_formula(f"{left} ~ {_with_old_side(after.right, before.right)}").text


def _with_old_side(new: Node | None, old: Node | None) -> str:
    kept = "" if old is None else old.text
    if new is None or new.text == ".":
        return kept
    return _QUOTED_OR_DOT.sub(lambda found: found[1] or f"({kept})", new.text)


def copied_arguments(arguments: dict[str, Any]) -> dict[str, Any]:
    """Copies of a call's arguments, but not of data: as in R, ``update`` sees it as it is then."""
    return {
        name: value if name == "data" or callable(value) else _private(value)
        for name, value in arguments.items()
        if value is not None
    }


def _private(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: copy.copy(item) for key, item in value.items()}
    return value.copy() if hasattr(value, "copy") else value


def changed_arguments(arguments: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """The arguments for ``update``, in which None removes one."""
    merged = arguments | changes
    merged["env"] = {**arguments.get("env", {}), **(changes.get("env") or {})} or None
    return {name: value for name, value in merged.items() if value is not None}


class ParametricCases(FrameCases):
    """The cases of a model are the rows of its variables. Each refit starts from the estimates."""

    def starting_at(self, start: Any) -> Refittable:
        return self if start is True else super().starting_at(start)
