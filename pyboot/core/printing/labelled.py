"""R's matrix with row and column names: a DataFrame that prints as R prints it."""

from __future__ import annotations

from typing import Any

import numpy as np
import pandas as pd

from pyboot.core.printing.layout import format_matrix
from pyboot.core.printing.notebook import notebook_view
from pyboot.core.printing.values import row_names
from pyboot.stored import blank, find, made_by, name_of

_MOST_CELLS = 99_999  # R's max.print


class LabelledMatrix(pd.DataFrame):  # type: ignore[misc]
    """What is sliced or computed from it prints so too, while it holds only numbers."""

    @property
    def _constructor(self) -> type[LabelledMatrix]:
        return LabelledMatrix

    # Without these two hooks, pandas builds each slice of a subclass twice.
    def _constructor_from_mgr(self, mgr: Any, axes: Any) -> Any:
        return LabelledMatrix._from_mgr(mgr, axes=axes)

    def _constructor_sliced_from_mgr(self, mgr: Any, axes: Any) -> Any:
        return _PLAIN._constructor_sliced_from_mgr(mgr, axes)

    def __reduce__(self) -> tuple[Any, ...]:
        return *made_by(blank_table, name_of(type(self))), self.__getstate__()

    def prints_as_matrix(self) -> bool:
        is_flat = self.index.nlevels == self.columns.nlevels == 1
        is_real = all(kind in (np.float64, np.int64) for kind in self.dtypes)
        return bool(is_flat and is_real and 0 < self.size <= _MOST_CELLS)

    def __repr__(self) -> str:
        if not self.prints_as_matrix():
            return str(super().__repr__())
        rows = None if _is_unnamed(self.index) else row_names(self.index)
        columns = None if _is_unnamed(self.columns) else row_names(self.columns)
        return format_matrix(self.to_numpy(), rows, columns)

    def _repr_html_(self) -> Any:
        if not self.prints_as_matrix():
            return super()._repr_html_()
        return notebook_view(pd.DataFrame(self), repr(self), index=True)


_PLAIN = pd.DataFrame()


def _is_unnamed(labels: pd.Index) -> bool:
    return isinstance(labels, pd.RangeIndex) and labels.name is None


def blank_table(kind: str) -> Any:
    return blank(find(kind))
