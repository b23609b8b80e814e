"""A likelihood from a formula such as ``y ~ dpois(exp(a + b * x))``."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from pyboot.core.checks import suggestion
from pyboot.core.coerce import as_floats
from pyboot.core.errors import PybootValueError, RDifferenceWarning, bad_type, bad_value, warn
from pyboot.core.types import FloatArray, IntArray
from pyboot.descriptive.sums_kernel import total
from pyboot.formula.design import design_matrix
from pyboot.formula.frame import ModelFrame, model_frame
from pyboot.formula.new_data import new_frame
from pyboot.formula.parser import parse_formula
from pyboot.formula.syntax import Apply, Formula, Name, Node
from pyboot.models.likelihood.functions import Likelihood, Objective
from pyboot.models.parametric.expression import DISTRIBUTIONS, Compiler, check_call
from pyboot.models.parametric.layout import ParameterLayout, read_named_start
from pyboot.models.parametric.variables import ParametricFormula, Variables, find_variables

_DENSITIES = [name for name in DISTRIBUTIONS if name[0] == "d" and "p" + name[1:] in DISTRIBUTIONS]


@dataclass(frozen=True, eq=False)
class Submodel:
    """A parameter that is linear in predictors: its formula, their frame, and the rows of `x`."""

    formula: str
    frame: ModelFrame
    x: FloatArray
    offset: FloatArray | None

    def values(self, coefficients: Any) -> FloatArray:
        linear = self.x @ np.atleast_1d(coefficients)
        return np.asarray(linear if self.offset is None else linear + self.offset)

    def on_new_data(self, newdata: Any) -> Submodel:
        frame = new_frame(self.frame, newdata)
        return replace(self, x=design_matrix(frame).values, offset=frame.offset)

    def take(self, rows: IntArray) -> Submodel:
        x = self.x[rows]
        sizes = abs(x).max(axis=0)
        if not sizes.all() or np.linalg.matrix_rank(x / sizes) < len(sizes):
            raise PybootValueError(f"These rows cannot estimate all of {self.formula}.")
        return replace(self, x=x, offset=None if self.offset is None else self.offset[rows])


@dataclass(frozen=True, eq=False, kw_only=True)
class FormulaLikelihood(ParametricFormula, Likelihood):
    """The likelihood of a formula whose right side is a density."""

    submodels: dict[str, Submodel]

    @property
    def call(self) -> Apply:
        """The right side."""
        return _sides(self.formula)[1]

    @cached_property
    def _compiler(self) -> Compiler:
        return Compiler(self.variables, list(self.layout.parts))

    @cached_property
    def y(self) -> FloatArray:
        if self.new_response is not None:
            return self.new_response
        left = _sides(self.formula)[0]
        if not self._compiler.is_fixed(left):
            raise bad_value("The response", "hold no parameter", left.text)
        y: FloatArray = np.atleast_1d(self._compiler.numbers(left))
        if len(y) != self.n:
            raise bad_value(f"The response {left.text}", f"have {self.n} values", len(y))
        return y

    def users_own(self, prefix: str) -> Callable[..., Any] | None:
        """The user's density ("d"), generator ("r") or moments ("s"), if `env` has one."""
        name = self.call.function
        function = self.variables.constants.get(name if prefix == "d" else relative(name, prefix))
        return function if callable(function) else None

    def arguments(self, newdata: Any = None) -> tuple[Objective, int]:
        """A function that gives the density's arguments at some coefficients, and the row count."""
        compiler, submodels, n = self._compiler, self.submodels, self.n
        compiled = compiler.arguments(self.call)  # which also fills the compiler's memory
        if newdata is not None:
            columns, n = self.variables.on_new_data(newdata, [self.call])
            names = list(self.layout.parts)
            compiled = Compiler(self.variables, names, None, columns, compiler.memory).arguments(
                self.call
            )
            submodels = {name: model.on_new_data(newdata) for name, model in submodels.items()}
        linear = [(k, submodels[x]) for k, x in enumerate(self.layout.parts) if x in submodels]

        def arguments(par: FloatArray) -> Any:
            parameters = self.layout.unpack(par)
            for k, model in linear:
                parameters[k] = model.values(parameters[k])
            return compiled(parameters)

        return arguments, n

    def objective(self) -> Objective:
        name, y, arguments = self.call.function, self.y, self.arguments()[0]
        own = self.users_own("d")
        density = own or DISTRIBUTIONS[name]
        takes_log = own is None or "log" in inspect.signature(own).parameters
        check_call(self.call, density, 1, **({"log": True} if takes_log else {}))

        def ours(par: FloatArray) -> float:
            args, kwargs = arguments(par)
            return -float(total(density(y, *args, **kwargs, log=True)))

        def theirs(par: FloatArray) -> float:
            args, kwargs = arguments(par)
            kwargs |= {"log": True} if takes_log else {}
            values = as_floats(f"The value of {name}", density(y.copy(), *args, **kwargs))
            if values.size != len(y):
                rule = f"return one value for each of {len(y)} rows"
                raise bad_value(name, rule, values.size, "Do not sum them.")
            return -float(total(np.ravel(values if takes_log else np.log(values))))

        return ours if own is None else theirs

    def take(self, rows: IntArray, **changes: Any) -> Self:
        submodels = {name: model.take(rows) for name, model in self.submodels.items()}
        return super().take(rows, submodels=submodels, **changes)

    def description(self, free: tuple[str, ...]) -> str:
        formulas = [self.formula, *(model.formula for model in self.submodels.values())]
        main, *linear = (parse_formula(text).text.replace(" ", "") for text in formulas)
        return f"{main}: {', '.join(linear)}" if linear else main

    def for_update(self) -> dict[str, Any]:
        return {"minuslogl": self.formula, "env": self.variables.env_for_update()}


def relative(density: str, prefix: str) -> str:
    """The name of a density's companion: rpois for dpois."""
    return prefix + density.removeprefix("d")


def _sides(formula: str) -> tuple[Node, Apply]:
    tree = parse_formula(formula)
    if tree.left is None or not isinstance(tree.right, Apply):
        raise bad_value("minuslogl", 'be a response and a density, as in "y ~ dpois(mu)"', formula)
    return tree.left, tree.right


def of_formula(
    formula: str, start: Any, parameters: Any, data: Any, subset: Any, env: Any
) -> tuple[FormulaLikelihood, FloatArray]:
    """The likelihood, and the start of each coefficient."""
    left, call = _sides(formula)
    values, linear = read_named_start(start), _read_parameters(parameters)
    if "lambda_" in values and "lambda_" not in call.names():  # as in dict(lambda_=1)
        values = {"lambda" if name == "lambda_" else name: x for name, x in values.items()}
    for name in linear.keys() - values.keys():
        raise PybootValueError(f"parameters has a formula for {name!r}, so start needs a value.")
    for name in (x for tree in linear.values() for x in tree.right.names() if x in values):
        raise bad_value("parameters", "have only data on the right of each formula", name)
    nodes = [left, call, *(tree.right for tree in linear.values())]
    relatives = [relative(call.function, prefix) for prefix in "rs"]
    variables = find_variables(nodes, values, data, env, relatives, subset=subset)
    if call.function not in _DENSITIES and not callable(variables.constants.get(call.function)):
        raise PybootValueError(
            f"{call.function} is not among the densities {', '.join(_DENSITIES)}. Give your own "
            f'as env={{"{call.function}": ...}}. {suggestion(call.function, _DENSITIES)}'.rstrip()
        )
    if subset is not None:
        warn("R's mle2 ignores subset, and fits all rows. We take it.", RDifferenceWarning)
    if lost := variables.frame.n_missing:
        warn(f"{lost} rows with missing values are left out. R fails on them.", RDifferenceWarning)
    parts, submodels = dict(ParameterLayout.of(values).parts), {}
    for name, tree in linear.items():
        if tree.right.text != "1":
            submodels[name], columns = _submodel(tree, variables)
            parts[name] = tuple(f"{name}.{column}" for column in columns)
            values[name] = _start_of_submodel(name, values[name], columns)
    likelihood = FormulaLikelihood(formula, ParameterLayout(parts), variables, submodels=submodels)
    return likelihood, np.concatenate(list(values.values()))


def _read_parameters(parameters: Any) -> dict[str, Formula]:
    texts = (
        [parameters] if isinstance(parameters, str) else () if parameters is None else parameters
    )
    trees = {}
    for text in texts if isinstance(texts, list | tuple) else [None]:
        tree = parse_formula(text) if isinstance(text, str) else None
        if tree is None or not isinstance(tree.left, Name) or tree.left.name in trees:
            rule = 'be a list with at most one formula for a parameter, as in ["mu ~ group"]'
            raise bad_type("parameters", rule, parameters)
        trees[tree.left.name] = tree
    return trees


def _submodel(tree: Formula, variables: Variables) -> tuple[Submodel, tuple[str, ...]]:
    columns: Mapping[str, Any] = variables.columns
    frame = model_frame(
        f"~{tree.right.text}", columns, env=variables.constants, na_action="na.fail"
    )
    design = design_matrix(frame)
    return Submodel(tree.text, frame, design.values, frame.offset), design.names


def _start_of_submodel(name: str, given: FloatArray, columns: tuple[str, ...]) -> FloatArray:
    """One number is the intercept's start or, without an intercept, that of every coefficient."""
    if len(given) == len(columns):
        return given
    if len(given) != 1:
        raise bad_value(
            f"The start of {name}", f"be one number, or one for each of {columns}", given
        )
    if columns[0] != "(Intercept)":
        return np.full(len(columns), given[0])
    return np.append(given, np.zeros(len(columns) - 1))
