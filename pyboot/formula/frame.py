"""The model frame: a formula's variables on the rows that a fit uses."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyboot.core.checks import suggestion
from pyboot.core.errors import PybootValueError, bad_value, warn
from pyboot.core.lazy import pd
from pyboot.core.types import BoolArray, FloatArray, IntArray
from pyboot.formula.contrasts import as_contrasts
from pyboot.formula.evaluate import ExpressionEvaluator, Functions, Memory, plain_variables
from pyboot.formula.operators import unequal_lengths, vector
from pyboot.formula.pairing import require_one_order, were_reordered
from pyboot.formula.parser import parse_expression
from pyboot.formula.scope import Found, Scope, Table
from pyboot.formula.selection import (
    as_na_action,
    as_positions,
    is_mask,
    missing_by_label,
    rows_to_omit,
    without_unused_levels,
)
from pyboot.formula.terms import Terms, as_formula, has_dot, parse_terms
from pyboot.formula.text_columns import lookalikes, warn_of_lookalikes
from pyboot.formula.variables import (
    Factor,
    Matrix,
    Variable,
    all_usable,
    as_numbers,
    as_variable,
    is_usable,
    not_numbers,
    take_rows,
)
from pyboot.stored import keep_former_names


@dataclass(eq=False)
class FrameInputs:
    """What a frame was built from: enough to build it again, or on new data."""

    given: Any  # the user's own table, in which update sees later changes, as R's does
    index: Any
    arguments: dict[str, str | Variable]
    na_action: str
    contrasts: dict[str, str | Matrix]
    found: Found
    memory: Memory
    chosen: IntArray | None = None  # the rows before any were dropped as missing
    on_all_rows: dict[str, Variable] | None = None  # the variables before any subset

    @property
    def data(self) -> Any:
        """The user's table, to read another column from. Its rows must not have moved."""
        is_relabelled = self.index is not None and not self.index.equals(self.given.index)
        if is_relabelled or were_reordered(self.on_all_rows or {}, Table("data", self.given)):
            raise PybootValueError(
                "The rows of data have been sorted, dropped or relabelled since the fit, so its "
                "columns may no longer line up with it. Fit again, or pass the values as a vector."
            )
        return self.given


@dataclass(eq=False)
class ModelFrame:
    """Variables by label, response first, with `rows` their positions among `n_data` in the data.

    `omitted` are the positions, among the rows chosen, of those dropped for a missing value.
    """

    terms: Terms
    variables: dict[str, Variable]
    weights: FloatArray | None
    offset: FloatArray | None
    rows: IntArray
    n_data: int
    omitted: IntArray | None
    source: FrameInputs
    is_new_data: bool = False

    @property
    def n(self) -> int:
        """The number of rows."""
        return len(self.rows)

    @property
    def n_missing(self) -> int:
        """The number of rows dropped for a missing value."""
        return 0 if self.omitted is None else len(self.omitted)

    @property
    def response(self) -> Variable:
        """The left side."""
        if self.terms.response is None:
            raise bad_value("formula", 'have a response, as in "y ~ x"', self.terms.formula)
        return self.variables[self.terms.response]

    @property
    def predictors(self) -> dict[str, Variable]:
        """The variables of the right side, without offsets."""
        others = (self.terms.response, *self.terms.offsets)
        return {label: x for label, x in self.variables.items() if label not in others}

    def on_all_rows(self, label: str) -> Variable | None:
        """A variable before any row was dropped; None for new data and for a fit of 0.1.0."""
        return (self.source.on_all_rows or {}).get(label)

    def numeric_response(self) -> FloatArray:
        """The left side as finite numbers: a vector, or a matrix of two columns or more."""
        label = str(self.terms.response)
        response = self.response
        if isinstance(response, Factor) and response.kind == "text":
            raise not_numbers(f"The response {label}", self.on_all_rows(label) or response)
        values = as_numbers(f"The response {label}", response)
        if not all_usable(values):
            raise self.infinite_value(label, values)
        return values[:, 0] if values.shape[1:] == (1,) else values

    def row_weights(self) -> FloatArray:
        """The weights, or ones if there are none."""
        return np.ones(self.n) if self.weights is None else self.weights

    def less_offset(self, y: FloatArray) -> FloatArray:
        """A response, or each column of several, without the offset."""
        return y if self.offset is None else (y.T - self.offset).T

    def infinite_value(self, label: str, values: FloatArray) -> PybootValueError:
        """The error for a variable of this frame that is not finite."""
        at = tuple(np.argwhere(~is_usable(values))[0])
        rule = "be smaller than 1e300" if np.isfinite(values[at]) else "be finite"
        fix = "Drop such rows with subset=, or set them to NaN to count as missing."
        return PybootValueError(
            f"{label} must {rule}, got {values[at]} at position {self.rows[at[0]]}. {fix}"
        )

    def take(self, positions: NDArray[Any], *, keep_levels: bool = False) -> ModelFrame:
        """Some of the rows, repeated or not. Levels that no longer occur are dropped."""
        variables = {label: take_rows(x, positions) for label, x in self.variables.items()}
        return ModelFrame(
            self.terms,
            without_unused_levels(variables, keep_levels),
            None if self.weights is None else self.weights[positions],
            None if self.offset is None else self.offset[positions],
            self.rows[positions],
            self.n_data,
            None,
            self.source,
            self.is_new_data,
        )

    def with_positive_weights(self) -> ModelFrame:
        """The frame without its rows of weight 0; the same object if there are none."""
        if self.weights is None or self.weights.all():
            return self
        return self.take(np.flatnonzero(self.weights))

    def with_response(self, values: Any) -> ModelFrame:
        """The same rows with another left side."""
        label, old = str(self.terms.response), self.response
        new = as_variable(label, values)
        if len(new) != len(old):
            raise unequal_lengths({len(old): "the model", len(new): "the new response"})
        if isinstance(new, Matrix) and isinstance(old, Matrix):
            new = Matrix(new.values, old.names)
        return replace(self, variables=self.variables | {label: new})

    def pad(self, values: FloatArray, fill: float = math.nan) -> FloatArray:
        """A copy of one value a row; under na.exclude, with the omitted rows put back."""
        if self.omitted is None or self.source.na_action != "na.exclude":
            return np.array(values)
        return np.insert(values, self.omitted - np.arange(self.n_missing), fill, axis=0)

    def evaluate(self, expression: str) -> FloatArray:
        """The numbers that R text, such as a column name, gives on these rows."""
        evaluator = ExpressionEvaluator(
            Scope(Table("data", self.source.data), self.source.found.in_env)
        )
        with np.errstate(all="ignore"):
            values = vector(expression, evaluator.variable(parse_expression(expression)))
        return values[self.rows] if len(values) == self.n_data else values

    def row_labels(self) -> pd.Index:
        """The data's index at these rows, or else their positions."""
        return self._labels_at(self.rows)

    def padded_labels(self) -> pd.Index:
        """The labels of the rows that `pad` gives."""
        is_padded = self.omitted is not None and self.source.na_action == "na.exclude"
        rows: Any = self.source.chosen if is_padded else self.rows
        labels = self._labels_at(rows)
        if (rows < 0).any():  # a missing position in subset, which R names NA
            return labels.to_flat_index().astype(object).where(rows >= 0, "NA")
        return labels

    def row_names(self, padded: bool = False) -> list[str]:
        """The rows as R would name them: by their labels, or by their numbers from 1."""
        labels = self.padded_labels() if padded else self.row_labels()
        names, seen = [], Counter[str]()
        are_positions = labels.dtype.kind == "i" and labels.name is None
        for label in map(str, labels + 1 if are_positions else labels):
            names.append(f"{label}.{seen[label]}" if seen[label] else label)
            seen[label] += 1
        return names

    def _labels_at(self, rows: Any) -> pd.Index:
        index = self.source.index
        return pd.Index(rows) if index is None else index[rows]


def model_frame(
    formula: str,
    data: Any = None,
    *,
    env: Mapping[str, Any] | None = None,
    subset: Any = None,
    weights: Any = None,
    offset: Any = None,
    na_action: str = "na.omit",
    contrasts: Any = None,
    functions: Functions | None = None,
    keep_levels: bool = False,
) -> ModelFrame:
    """Compute every variable on all rows, take the `subset`, then drop rows with missing values.

    `subset`, `weights` and `offset` are values, or text that is read like a term. `functions` adds
    to what the formula can call.
    """
    formula = as_formula(formula)
    scope = Scope(Table("data", data), env)
    terms = _terms_of(formula, None if data is None else scope.table)
    evaluator = ExpressionEvaluator(scope, functions)
    given: dict[str, Any] = {}
    arguments: dict[str, str | Variable] = {}
    for name, value in (("subset", subset), ("weights", weights), ("offset", offset)):
        if value is not None:
            given[name] = value
            arguments[name] = value if isinstance(value, str) else as_variable(name, value)
    variables = {} if env else plain_variables(terms, scope)
    is_plain = len(variables) == len(terms.variables)
    if not is_plain:
        with np.errstate(all="ignore"):
            variables = {
                label: variables[label] if label in variables else evaluator.variable(node)
                for label, node in terms.variables.items()
            }
    n = _common_length(variables, scope.table)
    source = FrameInputs(
        data,
        scope.table.index if scope.table.length == n else None,
        arguments,
        as_na_action(na_action),
        {} if contrasts is None else _contrasts_for(variables, contrasts),
        scope.found,
        evaluator.memory,
        on_all_rows=variables,
    )
    frame = ModelFrame(terms, variables, None, None, np.arange(n), n, None, source)
    if is_plain and n and not arguments:
        return frame
    return _on_usable_rows(frame, evaluator, scope, given, is_plain, keep_levels)


@np.errstate(all="ignore")
def _on_usable_rows(
    frame: ModelFrame,
    evaluator: ExpressionEvaluator,
    scope: Scope,
    given: dict[str, Any],
    is_plain: bool,
    keep_levels: bool,
) -> ModelFrame:
    """Apply the arguments that were `given`, drop incomplete rows, and check what remains."""
    terms, unknown = frame.terms, None
    only_subset = given.keys() == {"subset"}
    if given or terms.offsets:
        frame, unknown = _with_arguments(frame, evaluator, scope, given)
    else:
        require_one_order(scope, terms.variables.values(), {})
    if is_plain and frame.n and unknown is None and only_subset:
        return frame  # some rows of complete numbers need no further check
    frame = _complete_rows(frame, unknown, keep_levels)
    _check_weights_and_offset(frame)
    for label, x in frame.variables.items():
        if isinstance(x, Factor) and (groups := lookalikes(x.levels)):
            warn_of_lookalikes(label, groups)
    return frame


def _with_arguments(
    frame: ModelFrame, evaluator: ExpressionEvaluator, scope: Scope, as_given: dict[str, Any]
) -> tuple[ModelFrame, BoolArray | None]:
    """Add the weights and offsets, and take the subset. Also gives where the subset is missing."""
    nodes = {name: parse_expression(x) for name, x in as_given.items() if isinstance(x, str)}
    given = {
        name: evaluator.variable(nodes[name]) if isinstance(x, str) else x
        for name, x in frame.source.arguments.items()
    }
    subset = given.pop("subset", None)
    if subset is not None and not is_mask(subset):  # positions do not pair with the rows
        del as_given["subset"]
        nodes.pop("subset", None)
    require_one_order(scope, [*frame.terms.variables.values(), *nodes.values()], as_given)
    for name, values in given.items():
        if len(values) != frame.n:
            raise bad_value(name, f"have one value for each of {frame.n} rows", len(values))
    if "weights" in given:
        frame.weights = vector("weights", given.pop("weights"))
    if given or frame.terms.offsets:
        frame.offset = total_offset(
            {label: frame.variables[label] for label in frame.terms.offsets} | given
        )
    if subset is None:
        return frame, None
    rows, unknown = as_positions("subset", subset, frame.n)
    chosen = frame.take(rows, keep_levels=True)
    if unknown is not None:
        chosen.rows = rows  # which keeps the -1 of a missing position
    return chosen, unknown


def _terms_of(formula: str, table: Table | None) -> Terms:
    if table is not None and has_dot(formula):
        terms = parse_terms(formula, table.names())
    else:
        terms = parse_terms(formula)
    if terms.dropped_response:
        warn(f"The response {terms.response} appeared on the right-hand side and was dropped.")
    return terms


def _contrasts_for(variables: dict[str, Variable], contrasts: Any) -> dict[str, str | Matrix]:
    checked = as_contrasts(contrasts)
    factors = [label for label, variable in variables.items() if isinstance(variable, Factor)]
    for name in checked:
        if name not in factors:
            rule = f"name factors of the formula, which are {factors}"
            raise bad_value("contrasts", rule, name, suggestion(str(name), factors))
    return checked


def _common_length(variables: dict[str, Variable], table: Table) -> int:
    lengths = set(map(len, variables.values()))
    if len(lengths) > 1:
        raise unequal_lengths({len(variable): label for label, variable in variables.items()})
    return lengths.pop() if lengths else table.count_rows()


def total_offset(offsets: Mapping[str, Variable]) -> FloatArray | None:
    """The sum of a model's offsets, if it has any."""
    if not offsets:
        return None
    return np.asarray(np.sum([vector(label, x) for label, x in offsets.items()], axis=0))


def _complete_rows(frame: ModelFrame, unknown: BoolArray | None, keep_levels: bool) -> ModelFrame:
    """Drop the rows with a missing value, and those where the subset is `unknown`."""
    columns = [*frame.variables.items(), ("weights", frame.weights), ("offset", frame.offset)]
    masks = missing_by_label(columns)
    if unknown is not None:
        masks["subset"] = unknown
    if not masks and frame.n:
        frame.variables = without_unused_levels(frame.variables, keep_levels)
        return frame
    missing = rows_to_omit(masks, frame.n, frame.source.na_action)
    complete = frame.take(np.flatnonzero(~missing), keep_levels=keep_levels)
    complete.omitted, complete.source.chosen = np.flatnonzero(missing), frame.rows
    return complete


def _check_weights_and_offset(frame: ModelFrame) -> None:
    for label, values in (("weights", frame.weights), ("The offset", frame.offset)):
        if values is not None and not all_usable(values):
            raise frame.infinite_value(label, values)
    if frame.weights is not None and frame.weights.min() < 0:
        raise bad_value("weights", "not be negative", frame.weights.min())
    if frame.weights is not None and not frame.weights.any():
        raise bad_value("weights", "include a positive one", frame.weights)


keep_former_names(__name__)
