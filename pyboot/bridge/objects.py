"""Python's stand-ins for the R values that have no exact counterpart."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from pyboot.bridge.tree import Tree

# In a DataFrame's attrs: it was an R matrix, and these of its two axes had names.
MATRIX_MARK = "r_dimnames"


@dataclass(frozen=True, eq=False)
class RObject:
    """An R value that stays in R, such as a formula or an environment. It can be passed back."""

    tree: Tree

    def __repr__(self) -> str:
        return f"<R {self.tree.kind}>"


class RList(dict[str | int, Any]):
    """A named R list: a dict that also takes ``x.conf_int`` for ``x["conf.int"]``.

    It returns to R with its class. An element whose name is empty or repeated has its position
    as its key.
    """

    origin: Tree

    def __getattr__(self, name: str) -> Any:
        for key in self:
            if name in (key, str(key).replace(".", "_")):
                return self[key]
        raise AttributeError(f"This R list has no element {name!r}, only {list(self)}.")


class RSequence(list[Any]):
    """An R list without names. It returns to R as a list, where a plain one becomes a vector."""
