"""The row and column labels of tables."""

from __future__ import annotations

import functools
import numbers
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pyboot.core.checks import suggestion
from pyboot.core.errors import bad_type, bad_value
from pyboot.core.lazy import pd

# pandas carries `attrs` through slicing, stacking, copying and pickling.
PANEL_INDEX_KEY = "panel_index"


def remember_index(table: Any, labels: Any) -> None:
    """Two named levels are a panel's index: never mistake the table's first columns for it."""
    if labels.nlevels == 2 and None not in labels.names:
        table.attrs.setdefault(PANEL_INDEX_KEY, tuple(labels.names))


def position_among(
    name: str, choice: Any, names: Sequence[str], aliases: Mapping[str, int] | None = None
) -> int:
    """The position that the argument `name` picks: by one of `names` or `aliases`, or from 0."""
    count = len(names)
    if isinstance(choice, str):
        if choice and choice in names:
            return list(names).index(choice)
        if aliases and choice in aliases:
            return aliases[choice]
        known = [each for each in names if each] or list(aliases or ())[:count]
        shown = ", ".join(map(repr, known[:12])) + (", ..." if len(known) > 12 else "")
        raise bad_value(name, f"be among {shown}", choice, suggestion(choice, known))
    if isinstance(choice, bool) or not isinstance(choice, numbers.Real):
        raise bad_type(name, "be one position or the name of one", choice)
    if choice in range(count):
        return int(float(choice))
    rule = f"be a position from 0 to {count - 1}" if count > 1 else "be 0, the only position"
    fix = f"Positions count from 0: R's {name}={count} is {name}={count - 1}."
    raise bad_value(name, rule, choice, fix if choice == count else "")


def labelled_matrix(values: Any, rows: Any, columns: Any) -> pd.DataFrame:
    """A DataFrame that prints as R prints a matrix. It takes over `values`, without a copy.

    With None for the labels of an axis, that axis prints as "[1,]" or "[,1]".
    """
    if isinstance(rows, pd.RangeIndex):  # the cases of a table, which R names by their numbers
        rows = pd.Index(rows.to_numpy(), name=rows.name)
    return _matrix_class()(values, rows, columns, copy=False)


@functools.cache
def _matrix_class() -> Any:
    from pyboot.core.printing.labelled import LabelledMatrix

    return LabelledMatrix


def text_index(names: Iterable[str]) -> pd.Index:
    """A pandas index of these names. It is a view, since a user may rename it in place."""
    return _shared_index(tuple(names)).view()


@functools.lru_cache(maxsize=64)  # building an index of text takes longer than a small fit
def _shared_index(names: tuple[str, ...]) -> pd.Index:
    return pd.Index(names, dtype="str")
