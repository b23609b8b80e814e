"""Vectors, matrices and lists laid out as R's ``print`` does, wrapped at 80 columns."""

from __future__ import annotations

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np

from pyboot.core.printing.numbers import format_numbers

LINE_WIDTH = 80


def format_vector(
    values: Any, names: Iterable[object] | None = None, digits: int | None = None
) -> str:
    """A vector of numbers, under its names or after ``[1]``. R: ``print``."""
    cells = format_numbers(values, digits)
    if not cells:
        return "numeric(0)" if names is None else "named numeric(0)"
    return format_text_vector(cells, names)


def format_matrix(
    values: Any,
    row_names: Iterable[object] | None = None,
    col_names: Iterable[object] | None = None,
    digits: int | None = None,
    *,
    na: str = "NA",
) -> str:
    """A matrix of numbers, each column in its own notation. R: ``print``."""
    matrix = np.asarray(values)
    columns = [format_numbers(column, digits, na=na) for column in matrix.T]
    return _format_columns(columns, len(matrix), row_names, col_names, right=True, gap=1)


def format_list(entries: Mapping[str, Any]) -> str:
    """R's print-out of a list. An entry is None, numbers, or text that is already laid out."""
    return "\n".join(f"${name}\n{_format_entry(value)}\n" for name, value in entries.items())


def _format_entry(value: Any) -> str:
    if value is None:
        return "NULL"
    if isinstance(value, str):
        return value
    return format_matrix(value) if np.ndim(value) == 2 else format_vector(np.ravel(value))


def format_text_vector(
    cells: Sequence[str], names: Iterable[object] | None = None, gap: int = 1
) -> str:
    """Text under its names or after ``[1]``. R: ``print(quote = FALSE, print.gap = gap)``."""
    if names is None:
        return _join(_numbered_lines(cells, gap))
    labels = [str(name) for name in names]
    width = max(map(_width, [*cells, *labels]), default=0)
    per_line = max(1, LINE_WIDTH // (width + gap))
    return _join(
        (" " * gap).join(_pad(text, width, right=True) for text in row[start : start + per_line])
        for start in range(0, len(cells), per_line)
        for row in (labels, cells)
    )


def format_text_matrix(
    cells: Any,
    row_names: Iterable[object] | None = None,
    col_names: Iterable[object] | None = None,
    right: bool = False,
    gap: int = 1,
) -> str:
    """Rows of text. R: ``print(quote = FALSE, right = right, print.gap = gap)``."""
    matrix = np.asarray(cells, dtype=object)
    return _format_columns(matrix.T.tolist(), len(matrix), row_names, col_names, right, gap)


def _numbered_lines(cells: Sequence[str], gap: int) -> Iterator[str]:
    label_width = len(f"[{len(cells)}]")
    width = max(map(_width, cells), default=0)
    per_line = max(1, (LINE_WIDTH - label_width) // (width + gap))
    for start in range(0, len(cells), per_line):
        padded = (_pad(cell, width, right=False) for cell in cells[start : start + per_line])
        yield (" " * gap).join([f"[{start + 1}]".rjust(label_width), *padded])


def _format_columns(
    columns: list[list[str]],
    n_rows: int,
    row_names: Iterable[object] | None,
    col_names: Iterable[object] | None,
    right: bool,
    gap: int,
) -> str:
    if row_names is None:
        label_width = len(f"[{n_rows + 1},]")
        row_names = [f"[{row},]".rjust(label_width) for row in range(1, n_rows + 1)]
    if col_names is None:
        col_names = [f"[,{column}]" for column in range(1, len(columns) + 1)]
    margin = _align(["", *map(str, row_names)], right=False)
    blocks = [[margin]]
    for name, cells in zip(col_names, columns, strict=True):
        column = [" " * gap + text for text in _align([str(name), *cells], right)]
        line_width = sum(_width(earlier[0]) for earlier in [*blocks[-1], column])
        if line_width >= LINE_WIDTH and len(blocks[-1]) > 1:
            blocks.append([margin])
        blocks[-1].append(column)
    return _join("".join(row) for block in blocks for row in zip(*block, strict=True))


def _align(texts: list[str], right: bool) -> list[str]:
    width = max(map(_width, texts))
    return [_pad(text, width, right) for text in texts]


def _pad(text: str, width: int, right: bool) -> str:
    blanks = " " * (width - _width(text))
    return blanks + text if right else text + blanks


def _width(text: str) -> int:
    """Columns on a terminal: none for a combining accent, two for an East Asian character."""
    if text.isascii():
        return len(text)
    spacing = (character for character in text if not unicodedata.combining(character))
    return sum(1 + (unicodedata.east_asian_width(character) in "WF") for character in spacing)


def _join(lines: Iterable[str]) -> str:
    return "\n".join(line.rstrip() for line in lines)
