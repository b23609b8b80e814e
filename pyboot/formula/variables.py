"""The three kinds of value in a formula, and how users' columns become one of them.

Numbers are plain vectors (integers stay integers, so that they can index and label). Text, logical
values and dates are factors that remember what they were.
"""

from __future__ import annotations

import datetime
import math
import numbers
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray

from pyboot.core.coerce import as_floats, is_categorical, is_frame, is_instance
from pyboot.core.errors import PybootTypeError, bad_type, bad_value
from pyboot.core.lazy import pd
from pyboot.core.printing import format_number
from pyboot.core.types import BoolArray, FloatArray, IntArray
from pyboot.formula.collation import collation_key
from pyboot.formula.text_columns import offending_cell

# In a DataFrame's attrs: for each factor that has contrasts of its own, its "levels" and its
# "coding", which is the name of a contrast or a list of rows, with their column "names".
CONTRASTS_KEY = "r_contrasts"


@dataclass(frozen=True, eq=False)
class Factor:
    """A position in `levels` for each row, or -1 where it is missing.

    `contrasts` is the coding that a factor brought from R. It holds only for these very levels.
    """

    codes: IntArray
    levels: tuple[str, ...]
    kind: Literal["factor", "ordered", "text", "logical", "date"] = "factor"
    contrasts: str | Matrix | None = None

    def __len__(self) -> int:
        return len(self.codes)

    def labels(self) -> NDArray[Any]:
        """Each row's level, or None."""
        return np.array([*self.levels, None], dtype=object)[self.codes]

    def with_levels(self, levels: Iterable[str]) -> Factor:
        """The same values under other levels; those that are not among them become missing."""
        position = {level: k for k, level in enumerate(dict.fromkeys(levels))}
        recode = np.array([*(position.get(level, -1) for level in self.levels), -1])
        return Factor(recode[self.codes], tuple(position), self.kind)


@dataclass(frozen=True, eq=False)
class Matrix:
    """Columns of numbers that act as one variable."""

    values: FloatArray
    names: tuple[str, ...] | None = None

    def __len__(self) -> int:
        return len(self.values)


Variable: TypeAlias = NDArray[Any] | Factor | Matrix


def logical(truth: BoolArray, missing: BoolArray | None = None) -> Factor:
    """R's logical vector, which unlike NumPy's can have missing values."""
    codes = truth.astype(np.int64)
    if missing is not None:
        codes[missing] = -1
    return Factor(codes, ("FALSE", "TRUE"), "logical")


def merge_equal_levels(factor: Factor) -> Factor:
    """Make one level of those with the same label, as of numbers that agree to 15 digits."""
    is_distinct = len(set(factor.levels)) == len(factor.levels)
    return factor if is_distinct else factor.with_levels(factor.levels)


def level_label(value: Any) -> str:
    """A value as R's ``as.character`` writes it."""
    if type(value) in (str, int):
        return str(value)
    if isinstance(value, bool | np.bool_):
        return str(value).upper()
    if isinstance(value, float | np.floating):
        number = float(value)
        is_short = abs(number) < 1e5 and number.is_integer()
        return str(int(number)) if is_short else format_number(number, 15)
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return value.decode(errors="replace") if isinstance(value, bytes) else str(value)


def as_variable(name: str, value: Any) -> Variable:
    """A copy of a column, vector, matrix or single value, however the user holds it."""
    if type(value) is np.ndarray:
        return _from_array(name, value)
    if isinstance(value, Factor | Matrix):
        return value
    if is_instance(value, "pandas", "Series"):
        return _with_contrasts(as_variable(name, value.values), value)
    if is_frame(value):
        return Matrix(np.array(as_floats(name, value)), tuple(map(str, value.columns)))
    dtype: Any = getattr(value, "dtype", None)
    if is_categorical(value):
        levels = [level_label(category) for category in dtype.categories.tolist()]
        kind: Any = "ordered" if dtype.ordered else "factor"
        return merge_equal_levels(Factor(value.codes.astype(np.int64), tuple(levels), kind))
    if is_instance(dtype, "polars", "Enum"):
        codes = value.to_physical().cast(int).fill_null(-1).to_numpy()
        return Factor(np.array(codes), tuple(dtype.categories))
    if is_arrow_dictionary(value):
        return as_variable(name, arrow_categorical(value))
    return _from_array(name, _as_array(name, value))


def is_arrow_dictionary(value: Any) -> bool:
    """Whether `value` is Arrow's kind of factor, on its own or held by pandas."""
    held = getattr(getattr(value, "dtype", None), "pyarrow_dtype", None)
    return is_instance(held or getattr(value, "type", None), "pyarrow", "DictionaryType")


def arrow_categorical(value: Any) -> Any:
    """An Arrow dictionary as a pandas Categorical, with its levels in their order."""
    held = getattr(value, "array", value)  # of a Series
    return (held.__arrow_array__() if hasattr(held, "dtype") else held).to_pandas().array


def own_contrasts(column: Any, levels: Iterable[str]) -> dict[str, Any] | None:
    """A Series' entry under `CONTRASTS_KEY`, unless its levels have changed since."""
    entry = column.attrs.get(CONTRASTS_KEY, {}).get(column.name)
    return entry if entry and list(entry["levels"]) == list(levels) else None


def _with_contrasts(variable: Variable, column: Any) -> Variable:
    if not isinstance(variable, Factor) or variable.kind not in ("factor", "ordered"):
        return variable
    if (entry := own_contrasts(column, variable.levels)) is None:
        return variable
    coding = entry["coding"]
    if not isinstance(coding, str):
        coding = Matrix(np.array(coding, dtype=np.float64), tuple(entry["names"]) or None)
    return replace(variable, contrasts=coding)


def _as_array(name: str, value: Any) -> NDArray[Any]:
    if isinstance(value, range):
        return as_floats(name, value).astype(np.int64)
    if isinstance(value, np.ma.MaskedArray):
        return np.array(value.tolist(), dtype=object)
    if is_instance(getattr(value, "dtype", None), "pandas", "StringDtype"):
        return np.asarray(value, dtype=object)
    is_scalar = isinstance(value, str | numbers.Number)
    is_vector = isinstance(value, list | tuple) or hasattr(value, "__array__")
    if not (is_scalar or is_vector) or isinstance(value, type | Mapping):
        raise bad_type(name, "be a column, a vector or a matrix", value)
    try:
        array = np.asarray(value)
    except ValueError:
        raise bad_value(name, "have rows of equal length", value) from None
    # NumPy would turn the 1 and the NaN of ["a", 1, nan] into text.
    return np.asarray(value, dtype=object) if array.dtype.kind in "US" else array


def _from_array(name: str, array: NDArray[Any]) -> Variable:
    if array.ndim > 2:
        raise bad_value(name, "be a vector or a matrix", array)
    if array.ndim == 2:
        if array.shape[1] == 0:
            raise bad_value(name, "have at least one column", array)
        return Matrix(np.array(as_floats(name, array)))
    if array.ndim == 0:
        array = array.reshape(1)
    kind = array.dtype.kind
    if kind == "f":
        return array.astype(np.float64)
    if kind in "iu":
        return array.astype(np.int64 if kind == "i" or (array < 2**63).all() else np.float64)
    if kind == "b":
        return logical(array)
    if kind == "M":
        array = array.astype("datetime64[us]")
    elif kind not in "OUST":
        raise bad_type(name, "hold real numbers, text or logical values", array)
    return _from_objects(name, array.astype(object))


def _from_objects(name: str, array: NDArray[Any]) -> Variable:
    """Find what a column of Python objects holds from its distinct values."""
    try:
        codes, uniques = pd.factorize(array)
    except TypeError:
        raise bad_type(name, "hold one number or one text in each row", array) from None
    distinct = list(uniques)
    if distinct and all(isinstance(value, bool | np.bool_) for value in distinct):
        return logical(np.array([*distinct, False])[codes], codes < 0)
    is_text = [isinstance(value, str | bytes) for value in distinct]
    is_date = (isinstance(value, datetime.date | pd.Period) for value in distinct)
    if distinct and (all(is_text) or all(is_date)):
        labels = tuple(map(level_label, distinct))
        factor = Factor(codes.astype(np.int64), labels, "text" if is_text[0] else "date")
        return factor.with_levels(sorted(labels, key=collation_key))
    if any(is_text):
        raise PybootTypeError(
            f"{name} mixes text, such as {distinct[is_text.index(True)]!r}, with other values, "
            f"such as {distinct[is_text.index(False)]!r}. Use pandas.to_numeric or .astype(str)."
        )
    result: FloatArray = np.append(as_floats(name, np.asarray(uniques)), math.nan)[codes]
    return result


def as_numbers(name: str, variable: Variable) -> FloatArray:
    """A variable's numbers, with 0 and 1 for logical values. Text and factors are refused."""
    if isinstance(variable, np.ndarray):
        return variable.astype(np.float64, copy=False)
    if isinstance(variable, Matrix):
        return variable.values
    if isinstance(variable, Factor) and variable.kind == "logical":
        return np.where(variable.codes < 0, np.nan, variable.codes)
    raise not_numbers(name, variable)


def not_numbers(name: str, value: Any) -> PybootTypeError:
    """The error for text, dates or a factor where numbers are needed."""
    if not isinstance(value, Factor):
        return bad_type(name, "hold numbers", value)
    if value.kind == "date":
        return PybootTypeError(
            f"{name} holds dates. Convert them to numbers, such as days since the first, "
            f"or write factor({name}) to give each its own coefficient."
        )
    shown, fix = offending_cell(value.levels)
    what = "text such as" if value.kind == "text" else "a factor with levels such as"
    return PybootTypeError(f"{name} must hold numbers, got {what} {shown!r}. {fix}")


def as_python(variable: Variable) -> Any:
    """A copy of a variable as users hold it: an array, or a Categorical for a factor."""
    if not isinstance(variable, Factor):
        return np.array(variable.values if isinstance(variable, Matrix) else variable)
    if variable.kind == "logical":
        return as_numbers("", variable) if (variable.codes < 0).any() else variable.codes == 1
    if variable.kind == "text":
        return variable.labels()
    is_ordered = variable.kind == "ordered"
    return pd.Categorical.from_codes(variable.codes, list(variable.levels), ordered=is_ordered)


def take_rows(variable: Variable, rows: NDArray[Any]) -> Variable:
    """The rows at some positions, or under a mask."""
    if isinstance(variable, Factor):
        return Factor(variable.codes[rows], variable.levels, variable.kind, variable.contrasts)
    if isinstance(variable, Matrix):
        return replace(variable, values=variable.values[rows])
    taken: NDArray[Any] = variable[rows]
    return taken


def with_missing(variable: Variable, rows: BoolArray) -> Variable:
    """A copy in which the rows under a mask are missing."""
    if isinstance(variable, Factor):
        return replace(variable, codes=np.where(rows, -1, variable.codes))
    if isinstance(variable, Matrix):
        return replace(variable, values=np.where(rows[:, None], np.nan, variable.values))
    return np.where(rows, np.nan, variable)


def is_same(first: Variable, second: Variable, rtol: float = 0) -> bool:
    """Whether two variables have equal labels, or numbers within `rtol` of their column's size."""
    if isinstance(first, Factor) and isinstance(second, Factor):
        return np.array_equal(first.labels(), second.labels())
    if isinstance(first, Factor) or isinstance(second, Factor):
        return False
    a, b = as_numbers("", first), as_numbers("", second)
    size = np.abs(b).max(axis=0, initial=0, where=np.isfinite(b))
    return a.shape == b.shape and bool(np.isclose(a, b, 0, rtol * size, equal_nan=True).all())


def missing_rows(variable: Variable) -> BoolArray:
    """Which rows have a missing value."""
    if isinstance(variable, Factor):
        return variable.codes < 0
    if isinstance(variable, Matrix):
        return np.asarray(np.isnan(variable.values).any(axis=1))
    return np.isnan(variable)


def is_usable(values: FloatArray) -> BoolArray:
    """Which values are finite, and small enough for the length of their column to be so too."""
    return np.abs(values) < 1e300


def all_usable(values: FloatArray) -> bool:
    """Whether every value is usable. A finite sum of squares settles it in one quick pass."""
    flat = values.ravel("K")
    return math.isfinite(np.vdot(flat, flat)) or bool(is_usable(values).all())
