"""A statistic that takes a simulated data set, and no indices."""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyboot.core.errors import PybootValueError
from pyboot.core.renumbering import with_renumbering
from pyboot.core.types import FloatArray
from pyboot.resampling.statistic.arguments import logs_among, own_arguments, with_arguments
from pyboot.resampling.statistic.changes import watched
from pyboot.resampling.statistic.copies import index_of, own, row_labels_of
from pyboot.resampling.statistic.layout import read_block, read_value
from pyboot.resampling.statistic.mistakes import check_signature
from pyboot.resampling.statistic.row_labels import check_fresh_index


@dataclass(frozen=True, eq=False)
class DataSetTask:
    """The `Task` of a statistic that takes a data set alone. Its blocks are lists of data sets."""

    statistic: Callable[..., Any]
    kwargs: dict[str, Any]
    row_labels: Any  # the index that pandas data came with
    vectorized: bool = False
    logs: frozenset[str] = frozenset()  # the extra arguments that all calls share

    @classmethod
    def of(
        cls, statistic: Any, data: Any, kwargs: dict[str, Any], vectorized: bool = False
    ) -> DataSetTask:
        """Check a user's statistic, and bind it to private copies of its extra arguments."""
        owned = own_arguments(kwargs, index_of(data))
        task = cls(statistic, owned, row_labels_of(data), vectorized, logs_among(kwargs))
        if not vectorized:  # which gets arrays
            check_fresh_index("statistic", statistic, data, (), kwargs)
        return task

    def __post_init__(self) -> None:
        check_signature(self.statistic, ("data",), self.kwargs)

    @property
    def takes_blocks(self) -> bool:
        return self.vectorized

    def on_original(self, data: Any) -> tuple[FloatArray, list[str] | None]:
        """The estimate and its names."""
        if not self.vectorized:
            return read_value(self.call(own("data", data)))
        rows, names = read_block(self.call_block([data]), 1)
        return rows[0], names

    def items(self, block: list[Any]) -> Iterable[Any]:
        return block

    def call(self, item: Any) -> Any:
        return self._function(item)

    def call_block(self, block: list[Any]) -> Any:
        if isinstance(block[0], dict):
            keys = block[0]
            return self._function({k: np.stack([data[k] for data in block]) for k in keys})
        arrays = [np.asarray(data) for data in block]
        shapes = sorted({array.shape for array in arrays})
        if len(shapes) > 1:
            raise PybootValueError(
                "With vectorized=True, ran_gen must return data of one shape, so that they can be "
                f"stacked, got {shapes[0]} and {shapes[-1]}."
            )
        return self._function(np.stack(arrays))

    @functools.cached_property
    def _function(self) -> Callable[..., Any]:
        statistic = watched("statistic", self.statistic)
        bound = with_arguments(self.statistic, self.kwargs, self.logs, statistic)
        return with_renumbering(bound, self.row_labels)
