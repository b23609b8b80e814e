"""``summary`` of a vector, and of each column of a table."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

import numpy as np

from pyboot.core.checks import as_count
from pyboot.core.coerce import as_floats, is_categorical, is_frame, is_instance
from pyboot.core.errors import PybootTypeError, PybootValueError, bad_type, bad_value
from pyboot.core.generics import no_method, summary, tidy
from pyboot.core.lazy import pd
from pyboot.core.named_array import NamedArray
from pyboot.core.printing import (
    format_numbers,
    format_text_matrix,
    format_text_vector,
    model_digits,
    signif,
    zapsmall,
)
from pyboot.core.result import Result
from pyboot.core.types import FloatArray
from pyboot.descriptive.axes import named_columns, without_missing
from pyboot.descriptive.moments import mean
from pyboot.descriptive.quantiles import quantile
from pyboot.stored import made_by

_TABLE_DIGITS = 12  # a table keeps this many; its `digits` are those of the print-out
_MISSING = "NA's"
_NAMES = ("Min.", "1st Qu.", "Median", "Mean", "3rd Qu.", "Max.")
_TIDY_NAMES = ("minimum", "q1", "median", "mean", "q3", "maximum", "na")


class VectorSummary(NamedArray):
    """Named figures that print as R's summary does. Of anything but numbers, they are counts."""

    _kind = "numeric"  # or "factor", "logical", "character"
    _heading = ""

    def __new__(
        cls, values: Any, names: Iterable[str], kind: str = "numeric", heading: str = ""
    ) -> VectorSummary:
        self = np.array(values).view(cls)
        self._names, self._kind, self._heading = tuple(names), kind, heading
        self.setflags(write=False)
        return self

    def __reduce_ex__(self, protocol: Any) -> Any:
        return made_by(VectorSummary, np.array(self), self._names, self._kind, self._heading)

    def cells(self, digits: int | None = None) -> list[tuple[str, str]]:
        """Each label with its text, as R prints them."""
        names, values = self._names or (), np.array(self)
        if self._kind == "numeric":
            texts = _figure_texts(values, digits)
        else:
            texts = [str(count) for count in values]
        cells = list(zip(names, texts, strict=True))
        if self._kind == "character":
            return [*cells, ("Class", "character"), ("Mode", "character")]
        return [("Mode", "logical"), *cells] if self._kind == "logical" else cells

    def __repr__(self) -> str:
        cells = self.cells()
        texts, labels = [text for _, text in cells], [label for label, _ in cells]
        return self._heading + format_text_vector(texts, labels)

    __str__ = __repr__


def _figure_texts(values: FloatArray, digits: int | None) -> list[str]:
    """The six figures in a common format, and the number missing if it follows them."""
    digits = digits or model_digits()
    figures, missing = values[:6], values[6:]
    finite = np.isfinite(figures)
    # R rounds the figures on the scale of that number too, even where this turns them all to 0.
    scale = missing[missing * 1e-4 <= abs(figures[finite]).max(initial=0)]
    figures[finite] = zapsmall(np.append(figures[finite], scale), digits + 4)[: finite.sum()]
    texts = format_numbers(figures, digits)
    if np.isnan(figures[3]):  # the mean of no values is undefined rather than missing
        texts = [text.rjust(3) for text in (*texts[:3], "NaN", *texts[4:])]
    return [*texts, *(f"{count:.0f}" for count in missing)]


class TableSummary(Result):
    """The summary of each column, by its name."""

    columns: dict[str, VectorSummary]
    digits: int | None = None

    def __getitem__(self, name: str) -> VectorSummary:
        return self.columns[name]

    def __str__(self) -> str:
        columns = {name: column.cells(self.digits) for name, column in self.columns.items()}
        height = max(map(len, columns.values()), default=0)
        table, titles = np.full((height, len(columns)), "", dtype=object), []
        for position, (name, cells) in enumerate(columns.items()):
            label_width = max((len(label) for label, _ in cells), default=0)
            is_factor = self.columns[name]._kind == "factor"
            text_width = max((len(text) for _, text in cells), default=0) if is_factor else 0
            for row, (label, text) in enumerate(cells):
                table[row, position] = f"{label:<{label_width}}:{text:>{text_width}}"
            width = max(map(len, table[:, position]), default=0) + 2
            table[:, position] = [cell.ljust(width) for cell in table[:, position]]
            titles.append(" " * int(label_width - len(name) / 2) + name)
        return format_text_matrix(table, [""] * height, titles)


@summary.register(object)
def _summarise_data(
    object: Any, /, *, digits: int | None = None, quantile_type: int = 7, maxsum: int | None = None
) -> VectorSummary | TableSummary:
    """Summarise any data. Registering pandas' and polars' own types would import both."""
    if not (isinstance(object, list | tuple | range | int | float) or hasattr(object, "__array__")):
        raise no_method("summary", object)
    kind = as_count("quantile_type", quantile_type, 1, 9)
    digits = None if digits is None else as_count("digits", digits, 1, 22)
    most = None if maxsum is None else as_count("maxsum", maxsum, 2)
    if is_frame(object):
        columns = named_columns(object)
    elif (shape := np.shape(object if hasattr(object, "shape") else _objects(object)))[1:]:
        if len(shape) > 2:
            raise bad_value("object", "be a vector, a matrix or a DataFrame", object)
        columns = [(f"V{k}", column) for k, column in enumerate(as_floats("object", object).T, 1)]
    else:
        result = _summarise_vector("object", object, kind, digits, most or 100)
        _refuse_unused(result._kind, digits, kind, most)
        return result
    if len(dict(columns)) < len(columns):
        raise bad_value("object", "have distinct column names", [name for name, _ in columns])
    return TableSummary(
        columns={
            name: _summarise_vector(f"Column {name!r}", x, kind, _TABLE_DIGITS, most or 7)
            for name, x in columns
        },
        digits=digits,
    )


def _refuse_unused(content: str, digits: int | None, kind: int, most: int | None) -> None:
    if content != "factor" and most is not None:
        raise bad_value("maxsum", "be left out unless the vector is a factor", most)
    if content != "numeric" and (digits is not None or kind != 7):
        raise PybootValueError(f"digits and quantile_type have no effect on a {content} vector.")


def _objects(x: Any) -> Any:
    return as_floats("object", x) if isinstance(x, range) else np.array(x, dtype=object, ndmin=1)


def _summarise_vector(
    name: str, x: Any, kind: int, digits: int | None, most_levels: int
) -> VectorSummary:
    dtype = getattr(x, "dtype", None)
    if is_instance(dtype, "polars", "Enum") or is_instance(dtype, "polars", "Categorical"):
        levels = list(x.dtype.categories) if is_instance(dtype, "polars", "Enum") else None
        return _summarise_factor(pd.Categorical(x.to_list(), levels), most_levels)
    if is_categorical(x):
        return _summarise_factor(getattr(x, "array", x), most_levels)
    if getattr(dtype, "kind", None) in ("m", "M"):
        raise bad_type(name, "not hold dates or times", x, "pandas' describe() summarises those.")
    try:
        values = as_floats(name, x).ravel()
    except PybootTypeError:
        if not any(isinstance(item, str) for item in _objects(x)):
            raise
        return VectorSummary([len(x)], ["Length"], "character")
    missing = np.isnan(values)
    is_numeric = getattr(dtype, "kind", None) in ("f", "i", "u") or missing.all()
    if is_numeric or not isinstance(_objects(x)[missing.argmin()], bool | np.bool_):
        return summarise_numbers(values, kind, digits)
    counts = {"FALSE": (values == 0).sum(), "TRUE": (values == 1).sum(), _MISSING: missing.sum()}
    seen = {label: count for label, count in counts.items() if count}
    return VectorSummary(list(seen.values()), seen, "logical")


def summarise_numbers(
    values: FloatArray, kind: int = 7, digits: int | None = None
) -> VectorSummary:
    """The extremes, quartiles and mean, and the number missing if there are any."""
    present = without_missing(values)
    figures = np.insert(quantile(present, names=False, type=kind), 3, mean(present))
    if digits is not None:
        figures = signif(figures, digits)
    if len(present) == len(values):
        return VectorSummary(figures, _NAMES)
    return VectorSummary([*figures, len(values) - len(present)], (*_NAMES, _MISSING))


def _summarise_factor(factor: Any, most_levels: int) -> VectorSummary:
    missing, *tallies = np.bincount(
        factor.codes + np.int64(1), minlength=len(factor.categories) + 1
    )
    counts = list(zip(map(str, factor.categories), tallies, strict=True))
    room = most_levels - bool(missing)
    if len(counts) > room:
        counts.sort(key=lambda level: -level[1])
        counts[room - 1 :] = [("(Other)", sum(count for _, count in counts[room - 1 :]))]
    if missing:
        counts.append((_MISSING, missing))
    return VectorSummary([count for _, count in counts], [level for level, _ in counts], "factor")


@tidy.register(VectorSummary)
def _tidy_vector(x: VectorSummary) -> pd.DataFrame:
    names = _TIDY_NAMES[: len(x)] if x._kind == "numeric" else x.names
    return pd.DataFrame([x.tolist()], columns=names)


@tidy.register(TableSummary)
def _tidy_table(x: TableSummary) -> pd.DataFrame:
    rows = [
        (name, label, value)
        for name, column in x.columns.items()
        for label, value in zip(column.names or (), column.tolist(), strict=True)
    ]
    return pd.DataFrame(rows, columns=["column", "statistic", "value"])
