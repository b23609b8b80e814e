"""The data of a test, as samples or as a table of counts, from vectors or from a formula."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np

from pyboot.core.alignment import warn_of_other_order
from pyboot.core.call import capture_call
from pyboot.core.checks import require_memory, suggestion
from pyboot.core.coerce import as_floats, as_vector, is_categorical, is_instance, names_of
from pyboot.core.errors import PybootTypeError, PybootValueError, bad_type, bad_value
from pyboot.core.labels import labelled_matrix
from pyboot.core.named_array import named_if_any
from pyboot.core.types import FloatArray
from pyboot.formula.factors import as_factor
from pyboot.formula.variables import Factor, Matrix, Variable, as_numbers, as_variable, take_rows

if TYPE_CHECKING:
    from pyboot.formula.frame import ModelFrame


class FormulaOptions(TypedDict, total=False):
    """The keywords that go with a formula, beside ``data``."""

    formula: str
    subset: Any
    na_action: str
    env: Mapping[str, Any]


@dataclass
class GivenSamples:
    """One or two vectors, in which values may still be missing."""

    x: FloatArray
    y: FloatArray | None
    name: str
    groups: tuple[str, ...] = ()  # the two levels that a formula compares
    paired: bool = False


def read_frame(
    function: str, x: Any, second: Any, data: Any, options: Mapping[str, Any]
) -> ModelFrame | None:
    """The frame of a call with a formula, whose `second` argument is then the data; else None."""
    if data is None and not options and not isinstance(x, str):
        return None
    for name in options:
        if name not in FormulaOptions.__optional_keys__:
            known = ("data", *FormulaOptions.__optional_keys__)
            raise PybootTypeError(
                f"{function}() has no argument {name!r}. {suggestion(name, known)}".rstrip()
            )
    settings = dict(options)
    if "formula" in settings and x is not None:
        raise bad_value("x", "be left out when formula is given", x)
    formula = settings.pop("formula", x)
    if "formula" not in options and not isinstance(x, str):
        name = next(iter(settings), "data")
        raise bad_type("x", f'be a formula such as "y ~ group" when {name} is given', x)
    if second is not None and data is not None:
        raise bad_value("The second argument", "be left out with a formula and data", second)
    from pyboot.formula.frame import model_frame  # a test of vectors never loads the parser

    table = second if data is None else data
    return model_frame(formula, table, functions={"Pair": _pair}, **settings)


def _pair(x: Any, y: Any) -> Matrix:
    first, second = (numbers("Pair()", as_variable("Pair()", column)) for column in (x, y))
    return Matrix(np.column_stack(same_length(first, second)), ("Pair", "Pair"))


def read_pair(
    function: str, x: Any, y: Any, data: Any, options: Mapping[str, Any]
) -> tuple[dict[str, Any], str]:
    """The two variables of ``~ u + v``, or else `x` and `y`, by name; and the ``data:`` line."""
    frame = read_frame(function, x, y, data, options)
    if frame is None:
        if y is not None:
            warn_of_other_order("y", y, "x", x)
        return {"x": x, "y": y}, data_name(function, x=x, y=y)
    if frame.terms.response is not None or len(frame.variables) != 2:
        raise bad_value("formula", 'have the form "~ u + v"', frame.terms.formula)
    return dict(frame.variables), " and ".join(frame.variables)


def grouping(frame: ModelFrame) -> tuple[Variable, str]:
    """The groups of ``y ~ group``, and the text for the ``data:`` line."""
    if frame.terms.response is None or len(frame.variables) != 2 or len(frame.terms.labels) != 1:
        raise bad_value("formula", 'have the form "y ~ group"', frame.terms.formula)
    _, (label, groups) = frame.variables.items()
    return groups, f"{frame.terms.response} by {label}"


def read_samples(
    function: str,
    x: Any,
    y: Any,
    data: Any,
    options: Mapping[str, Any],
    *,
    paired: bool = False,
    ordinal: bool = False,
) -> GivenSamples:
    """Vectors, or the samples of ``y ~ group``, ``y ~ 1`` or ``Pair(x, y) ~ 1``."""
    frame = read_frame(function, x, y, data, options)
    if frame is not None:
        if paired:
            fix = 'Write "Pair(before, after) ~ 1", or pass two vectors.'
            raise bad_value("paired", "be False with a formula", paired, fix)
        return _samples_of(frame, ordinal)
    if paired and y is None:
        raise bad_value("y", "be given for a paired test", y)
    if paired:
        warn_of_other_order("y", y, "x", x)
    second = None if y is None else numbers("y", y, ordinal)
    return GivenSamples(numbers("x", x, ordinal), second, data_name(function, x=x, y=y), (), paired)


def _samples_of(frame: ModelFrame, ordinal: bool) -> GivenSamples:
    label, response = str(frame.terms.response), frame.response
    if len(frame.variables) == 1:
        if isinstance(response, Matrix) and response.names == ("Pair", "Pair"):
            return GivenSamples(response.values[:, 0], response.values[:, 1], label, (), True)
        return GivenSamples(numbers(label, response, ordinal), None, label)
    variable, name = grouping(frame)
    groups = as_factor(variable)
    if len(groups.levels) != 2:
        rule = "have exactly 2 levels"
        raise bad_value(frame.terms.labels[0], rule, groups.levels, "Choose two with subset=.")
    values = numbers(label, response, ordinal)
    return GivenSamples(values[groups.codes == 0], values[groups.codes == 1], name, groups.levels)


def data_name(function: str, **arguments: Any) -> str:
    """The source text of the leading arguments that are not None, as "x and y"."""
    call = capture_call(function)
    given = [(name, k) for k, (name, value) in enumerate(arguments.items()) if value is not None]
    return " and ".join(call.argument(name, position) for name, position in given)


def numbers(name: str, value: Any, ordinal: bool = False) -> FloatArray:
    """A vector of numbers; if the test is `ordinal`, an ordered factor counts as its codes."""
    if type(value) is np.ndarray:
        return as_vector(name, value)
    if ordinal and is_categorical(value):
        value = as_variable(name, value)
    if isinstance(value, Factor) and ordinal and value.kind == "ordered":
        return np.where(value.codes < 0, np.nan, value.codes)
    return as_vector(name, as_numbers(name, value) if isinstance(value, Factor | Matrix) else value)


def observed(name: str, values: FloatArray, fewest: int = 1, *, finite: bool = False) -> FloatArray:
    """The values that are not missing, of which there must be enough."""
    kept: FloatArray = values[~np.isnan(values)]
    if len(kept) < fewest:
        raise PybootValueError(
            f"{name} must have at least {fewest} non-missing observations, got {len(kept)}."
        )
    if finite and np.count_nonzero(np.abs(kept) >= 1e150):
        raise bad_value(name, "be finite, and below 1e150 in size", kept[np.abs(kept).argmax()])
    return kept


def same_length(x: Any, y: Any, names: str = "x and y") -> tuple[Any, Any]:
    """Two vectors that pair up."""
    if len(x) != len(y):
        raise PybootValueError(f"{names} must have the same length, got {len(x)} and {len(y)}.")
    return x, y


def differences(samples: GivenSamples) -> FloatArray:
    """The one sample of a one-sample or paired test."""
    if samples.y is None:
        return samples.x
    with np.errstate(all="ignore"):
        return np.asarray(np.subtract(*same_length(samples.x, samples.y)))


@dataclass
class CountTable:
    """A vector or a matrix of counts, with the labels of its rows and columns if it has any."""

    counts: FloatArray
    name: str
    rows: Any = None
    columns: Any = None

    def labelled(self, values: FloatArray) -> Any:
        """Figures of the same shape, under the same labels."""
        if self.columns is None:
            return named_if_any(values, self.rows)
        return labelled_matrix(values.copy(), self.rows, self.columns)


def read_counts(
    x: Any, y: Any, data: Any, options: Mapping[str, Any], function: str = "chisq_test"
) -> CountTable:
    """The table that the first arguments of a test describe."""
    variables, name = read_pair(function, x, y, data, options)
    if isinstance(x, str) or "formula" in options:
        return _cross(variables, name)
    if y is not None:
        return _cross({"x": as_variable("x", x), "y": as_variable("y", y)}, name)
    counts = np.array(as_floats("x", x))
    if counts.ndim > 2 or counts.size < 2:
        raise bad_value("x", "be a vector or a two-way table of at least 2 counts", x)
    cells = counts.ravel()
    if not (cells[cells.argmin()] >= 0 and 0 < cells[cells.argmax()] < 1e100):  # both find a NaN
        raise bad_value("x", "hold counts: finite, not negative or missing, and not all 0", x)
    if is_instance(x, "pandas", "Series") and x.index.nlevels > 1:
        fix = "Use x.unstack(fill_value=0) to test independence, or x.to_numpy() to test fit."
        raise bad_value("x", "have one level of labels", x, fix)
    if counts.size in counts.shape:
        return CountTable(counts.ravel(), name, names_of(x))
    if is_instance(x, "pandas", "DataFrame"):
        return CountTable(counts, name, x.index, x.columns)
    return CountTable(counts, name)


def _cross(variables: Mapping[str, Any], name: str) -> CountTable:
    first, second = map(as_factor, variables.values())
    same_length(first, second)
    complete = (first.codes >= 0) & (second.codes >= 0)
    rows, columns = (as_factor(take_rows(factor, complete)) for factor in (first, second))
    for label, factor in zip(variables, (rows, columns), strict=True):
        if len(factor.levels) < 2:
            raise bad_value(label, "have at least 2 levels", factor.levels)
    shape = len(rows.levels), len(columns.levels)
    require_memory("The table", 80.0 * shape[0] * shape[1], "Are x and y really labels?")
    counts = np.zeros(shape)
    np.add.at(counts, (rows.codes, columns.codes), 1)
    return CountTable(counts, name, list(rows.levels), list(columns.levels))
