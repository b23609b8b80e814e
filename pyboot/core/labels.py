"""The row and column labels of result tables."""

from __future__ import annotations

import functools
from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import pandas as pd


def text_index(names: Iterable[str]) -> pd.Index:
    """A pandas index of these names. It is a view, since a user may rename it in place."""
    return _shared_index(tuple(names)).view()


@functools.lru_cache(maxsize=64)  # building an index of text takes longer than a small fit
def _shared_index(names: tuple[str, ...]) -> pd.Index:
    import pandas as pd

    return pd.Index(names, dtype="str")
