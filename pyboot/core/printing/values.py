"""R's ``print`` of plain values: numbers, text, vectors, matrices, factors, frames and lists."""

from __future__ import annotations

import datetime
import json
import numbers
from collections import Counter
from collections.abc import Mapping
from typing import Any

import numpy as np

from pyboot.core.coerce import is_categorical, is_instance, is_polars
from pyboot.core.lazy import pd
from pyboot.core.named_array import NamedArray
from pyboot.core.printing.layout import LINE_WIDTH, format_text_matrix, format_text_vector
from pyboot.core.printing.numbers import format_numbers

_EMPTY = {"b": "logical(0)", "i": "integer(0)", "u": "integer(0)", "U": "character(0)"}


def row_names(labels: Any) -> list[str]:
    """An index as R's row names: positions count from 1, and a repeated one is "3.1"."""
    if labels.dtype.kind != "i" or labels.name is not None:
        return [".".join(map(str, x)) if isinstance(x, tuple) else _text(x) for x in labels]
    names, seen = [], Counter[int]()
    for number in (labels + 1).tolist():
        names.append(f"{number}.{seen[number]}" if seen[number] else str(number))
        seen[number] += 1
    return names


def format_value(x: Any, quote: bool = True, path: str = "") -> str:
    """R's print-out. `path` is where `x` stands in the lists around it, such as "$a[[2]]"."""
    if x is None:
        return "NULL"
    if is_polars(x):
        is_table = hasattr(x, "columns")
        x = pd.DataFrame(x.to_dict(as_series=False)) if is_table else x.to_list()
    if is_instance(x, "pandas", "DataFrame"):
        return repr(x) if _is_ours(x) and x.prints_as_matrix() else _format_frame(x)
    if isinstance(x, Mapping | list | tuple | range):
        return _format_container(x, quote, path)
    if is_instance(x, "pandas", "Series"):
        is_named = x.index.dtype.kind != "i" or x.index.name is not None
        return _format_vector(x, row_names(x.index) if is_named else None, quote)
    if _is_single(x):
        return _format_vector([x], None, quote)
    if type(x) is NamedArray:
        return _format_vector(np.asarray(x), x.names, quote)
    if not hasattr(x, "dtype") or (_is_ours(x) and x.ndim < 2):
        return str(x)
    if x.ndim > 1:
        return _format_array(x, quote)
    return _format_vector(x, None, quote)


def _is_ours(x: Any) -> bool:
    """Such a value, a log-likelihood or a summary for one, has a print-out of its own."""
    return type(x).__module__.startswith("pyboot.")


def _is_single(x: Any) -> bool:
    kinds = numbers.Number | str | np.generic | datetime.date
    return not _is_ours(x) and (isinstance(x, kinds) or _is_missing(x))


def _is_missing(x: Any) -> bool:
    is_nan = isinstance(x, float | np.floating) and np.isnan(x)
    return bool(x is None or is_nan or type(x).__name__ in ("NAType", "NaTType"))


def _format_container(x: Any, quote: bool, path: str) -> str:
    names = list(map(str, x)) if isinstance(x, Mapping) else None
    items = list(x.values() if isinstance(x, Mapping) else x)
    if not items:
        return "list()"
    are_text = {isinstance(item, str) for item in items if not _is_missing(item)}
    if all(map(_is_single, items)) and len(are_text) < 2:
        return _format_vector(items, names, quote)
    tags = [f"[[{k + 1}]]" for k in range(len(items))]
    if names is not None:
        tags = [f"${x}" if x.replace(".", "_").isidentifier() else f"$`{x}`" for x in names]
    entries = zip(tags, items, strict=True)
    return "\n".join(
        f"{path}{tag}\n{format_value(item, quote, path + tag)}\n" for tag, item in entries
    )


def _cells(values: Any, quote: bool) -> tuple[list[str], bool]:
    """The text of each value, and whether the values are text, which R aligns to the left."""
    if (
        isinstance(values, np.ndarray)
        and not np.ma.isMaskedArray(values)
        and values.dtype.kind in "biuf"
    ):
        return format_numbers(values), False
    items = values.tolist() if np.ma.isMaskedArray(values) else list(values)
    present = [item for item in items if not _is_missing(item)]
    are_numbers = all(isinstance(item, numbers.Number | np.bool_) for item in present)
    if is_categorical(values) or not are_numbers:
        texts = (_text(item) for item in present)
        shown = [json.dumps(text, ensure_ascii=False) if quote else text for text in texts]
        is_text = True
    else:
        shown, is_text = _numbers(np.array(present)), False
    following, na = iter(shown), "<NA>" if is_text and not quote else "NA"
    cells = [na if _is_missing(item) else next(following) for item in items]
    width = 0 if is_text else max(map(len, cells), default=0)
    return [cell.rjust(width) for cell in cells], is_text


def _numbers(values: Any) -> list[str]:
    if values.dtype.kind != "c":
        return format_numbers(values.astype(float) if values.dtype.kind == "O" else values)
    parts = zip(
        format_numbers(values.real), values.imag, format_numbers(abs(values.imag)), strict=True
    )
    return [f"{real}{'-' if sign < 0 else '+'}{size}i" for real, sign, size in parts]


def _text(item: Any) -> str:
    if isinstance(item, float):
        return format_numbers([item], 15)[0]
    if isinstance(item, bool | np.bool_):
        return str(item).upper()
    return str(item) if isinstance(item, str) else str(item).removesuffix(" 00:00:00")


def _format_vector(values: Any, names: list[str] | None, quote: bool) -> str:
    values = np.atleast_1d(values) if isinstance(values, np.ndarray) else values
    if not is_categorical(values):
        cells = _cells(values, quote)[0]
        return format_text_vector(cells, names) or _EMPTY.get(values.dtype.kind, "numeric(0)")
    body = format_text_vector(_cells(values, False)[0], names) or "factor(0)"
    return f"{body}\n{_format_levels(values.dtype)}"


def _format_levels(kind: Any) -> str:
    """The line of levels; where they do not fit, their number, the first few and the last."""
    levels, between = [_text(x) for x in kind.categories], " < " if kind.ordered else " "
    room = LINE_WIDTH - len("... ") - len("99 Levels:")
    ends = np.cumsum([len(level) + len(between) for level in levels])
    if len(levels) < 2 or ends[-1] <= room + 1:
        return f"Levels: {between.join(levels)}".rstrip()
    fitting = int(np.count_nonzero(ends <= room + 1))
    shown = [*levels[: max(1, fitting - 1)], "...", *(levels[-1:] if fitting > 1 else [])]
    return f"{len(levels)} Levels: {between.join(shown)}"


def _format_array(x: Any, quote: bool) -> str:
    if x.ndim > 2:
        corners = (position[::-1] for position in np.ndindex(x.shape[:1:-1]))
        return "\n".join(
            f", , {', '.join(str(k + 1) for k in at)}\n\n{_format_array(x[:, :, *at], quote)}\n"
            for at in corners
        )
    columns = [_cells(column, quote) for column in x.T]
    cells = np.array([texts for texts, _ in columns], dtype=object).reshape(x.shape[::-1]).T
    return format_text_matrix(cells, right=not any(is_text for _, is_text in columns))


def _format_frame(x: Any) -> str:
    if x.shape[1] == 0:
        return f"data frame with 0 columns and {len(x)} rows"
    names = row_names(x.columns) if x.columns.dtype.kind != "i" else list(map(str, x.columns))
    if len(x) == 0:
        return f"{format_text_vector(names)}\n<0 rows> (or 0-length row.names)"
    cells = np.array([_cells(column, False)[0] for _, column in x.items()], dtype=object).T
    return format_text_matrix(cells, row_names(x.index), names, right=True)
