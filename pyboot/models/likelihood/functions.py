"""A minus log-likelihood, and the kind that the user writes as a function."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyboot.core.checks import as_function, suggestion
from pyboot.core.coerce import as_vector
from pyboot.core.errors import PybootTypeError, PybootValueError, bad_value
from pyboot.core.named_array import with_names
from pyboot.core.types import FloatArray
from pyboot.formula.scope import Table
from pyboot.models.parametric.layout import ParameterLayout, by_name, read_named_start
from pyboot.optimizers.arguments import as_keyword
from pyboot.optimizers.objective import UserFunction

Objective = Callable[[FloatArray], Any]


class Likelihood:
    """A model whose functions take one vector of all coefficients in `layout`, even fixed ones."""

    layout: ParameterLayout

    @property
    def n(self) -> int | None:
        """The number of observations, if the model shows it."""
        return None

    def objective(self) -> Objective:
        raise NotImplementedError

    def gradient(self) -> Objective | None:
        return None

    def description(self, free: tuple[str, ...]) -> str:
        """The model, for the heading of ``anova``."""
        raise NotImplementedError

    def for_update(self) -> dict[str, Any]:
        """The arguments that give this likelihood."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class FunctionLikelihood(Likelihood):
    """`function` takes `data` by keyword and, unless it `takes_vector`, the parameters too."""

    function: Callable[..., Any]
    gr: Callable[..., Any] | None
    layout: ParameterLayout
    data: dict[str, Any]
    takes_vector: bool

    def objective(self) -> Objective:
        return self._on_vector("minuslogl", self.function).number

    def gradient(self) -> Objective | None:
        return None if self.gr is None else self._on_vector("gr", self.gr).vector

    def _on_vector(self, name: str, function: Callable[..., Any]) -> UserFunction:
        layout, keywords = self.layout, tuple(map(as_keyword, self.layout.parts))

        def by_keyword(par: FloatArray, /, **data: Any) -> Any:
            return function(**dict(zip(keywords, layout.unpack(par), strict=True)), **data)

        def by_vector(par: FloatArray, /, **data: Any) -> Any:
            return function(with_names(par, layout.names), **data)

        call = by_vector if self.takes_vector else by_keyword
        checked = UserFunction(name, call, self.data, f"[{', '.join(layout.names)}]")
        checked.function = call  # whatever the data are named, the parameters come first
        return checked

    def description(self, free: tuple[str, ...]) -> str:
        return f"[{getattr(self.function, '__name__', 'minuslogl')}]: {'+'.join(free)}"

    def for_update(self) -> dict[str, Any]:
        return {"minuslogl": self.function} | ({} if self.gr is None else {"gr": self.gr})


def of_named_arguments(
    function: Any, start: Any, fixed: Mapping[str, Any], data: Any = None, gr: Any = None
) -> tuple[FunctionLikelihood, FloatArray]:
    """Each argument is data, or a parameter that starts at `start` or else at its default."""
    arguments = _arguments(function)
    given = _data_for(arguments, data)
    defaults = {_r_name(name): x for name, x in arguments.items() if name not in given}
    named = {_r_name(name): x for name, x in _as_named(start, defaults).items()}
    known = {as_keyword(name): name for name in defaults}
    for name in named:
        if as_keyword(name) not in known:
            rule = f"name only parameters of minuslogl, which are {list(defaults)}"
            raise bad_value("start", rule, name, suggestion(name, defaults))
        known[as_keyword(name)] = name  # R's spelling, with dots, labels the coefficient
    held = {as_keyword(name): value for name, value in fixed.items()}
    values = {}
    for (keyword, name), default in zip(known.items(), defaults.values(), strict=True):
        value = named.get(name, default)
        if value is inspect.Parameter.empty:
            value = held.get(keyword, value)
        if value is inspect.Parameter.empty:
            raise PybootValueError(
                f"The parameter {name!r} of minuslogl has no starting value. Give it one in start, "
                "or a default. If it is data, use mle2(data=) or functools.partial."
            )
        if name in named or not (value is None or isinstance(value, bool | str)):
            values[name] = value
    checked = read_named_start(values)
    if not checked:
        raise PybootValueError("minuslogl must have an argument for each parameter, and has none.")
    gr = None if gr is None else as_function("gr", gr)
    labelled = {
        name: tuple(f"{name}.{label}" for label in labels)
        for name, value in values.items()
        if (labels := by_name(value)) and len(labels) == len(checked[name]) > 1
    }
    layout = ParameterLayout(ParameterLayout.of(checked).parts | labelled)
    likelihood = FunctionLikelihood(function, gr, layout, given, False)
    return likelihood, np.concatenate(list(checked.values()))


def of_one_vector(
    function: Any, start: Any, parnames: Any, data: Any, gr: Any
) -> tuple[FunctionLikelihood, FloatArray]:
    """The first argument is the vector of all parameters, as for `optim`."""
    named = by_name(start)
    if parnames is not None:
        names = [str(name) for name in parnames]
        values = as_vector("start", start) if named is None else [named.get(x) for x in names]
        if (
            len(values) != len(names)
            or any(x is None for x in values)
            or len(named or names) != len(names)
        ):
            raise bad_value("start", f"have a value for each of parnames, {names}", start)
        named = dict(zip(names, values, strict=True))
    checked = read_named_start(start if named is None else named)
    given = _data_for(dict(list(_arguments(function).items())[1:]), data)
    gr = None if gr is None else as_function("gr", gr)
    likelihood = FunctionLikelihood(function, gr, ParameterLayout.of(checked), given, True)
    return likelihood, np.concatenate(list(checked.values()))


def _r_name(keyword: str) -> str:
    """``lambda_`` is R's lambda."""
    return keyword[:-1] if as_keyword(keyword[:-1]) == keyword else keyword


def _arguments(function: Any) -> dict[str, Any]:
    """The named arguments and their defaults, apart from those that ``partial`` has bound."""
    try:
        signature = inspect.signature(as_function("minuslogl", function))
    except ValueError:
        raise PybootTypeError("minuslogl must have named arguments. Wrap it in a lambda.") from None
    bound = getattr(function, "keywords", ())
    return {
        name: argument.default
        for name, argument in signature.parameters.items()
        if argument.kind not in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD)
        and name not in bound
    }


def _data_for(arguments: Mapping[str, Any], data: Any) -> dict[str, Any]:
    """The entries of `data` that the function has arguments for, a table's columns as arrays."""
    if data is None:
        return {}
    names = {as_keyword(name): name for name in Table("data", data).names()}
    found = {key: data[name] for key, name in names.items() if key in arguments}
    if not found:
        raise PybootValueError(
            f"minuslogl has no argument for any entry of data, {list(names)[:20]}. Unlike R's, a "
            "Python function sees only those that are among its arguments."
        )
    is_table = not isinstance(data, Mapping)
    return {
        key: np.array(x) if is_table or isinstance(x, np.ndarray) else x for key, x in found.items()
    }


def _as_named(start: Any, defaults: Mapping[str, Any]) -> Mapping[str, Any]:
    """Values without names go to the arguments in order, or to the elements of their defaults."""
    if start is None or (named := by_name(start)) is not None:
        return {} if start is None else named or {}
    items = list(start) if isinstance(start, list | tuple) else as_vector("start", start).tolist()
    if len(items) == len(defaults):
        return dict(zip(defaults, items, strict=True))
    sizes = [np.size(default) for default in defaults.values()]
    values = as_vector("start", start)
    if len(defaults) > 1 and len(values) != sum(sizes):
        raise bad_value("start", f"have a value for each of {list(defaults)}", start)
    return dict(zip(defaults, np.split(values, np.cumsum(sizes)[:-1]), strict=True))
