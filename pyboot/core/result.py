"""The base of every result: immutable, picklable, printed as in R, a table in notebooks."""

from __future__ import annotations

import html
from dataclasses import dataclass
from typing import Any, dataclass_transform

import numpy as np

from pyboot.core.generics import tidy
from pyboot.core.printing import format_number


@dataclass_transform(eq_default=False, kw_only_default=True)
class Result:
    """Each subclass is a frozen, keyword-only dataclass whose arrays are read-only.

    A subclass lists its fields, writes R's print-out in ``__str__`` and registers with `tidy`. It
    must own its arrays: pass a copy of any that the user can still change.
    """

    def __init_subclass__(cls) -> None:
        dataclass(frozen=True, kw_only=True, eq=False, repr=False)(cls)

    def __post_init__(self) -> None:
        for value in self.__dict__.values():
            if isinstance(value, np.ndarray):
                value.setflags(write=False)

    def __setstate__(self, state: dict[str, Any]) -> None:
        self.__dict__.update(state)
        Result.__post_init__(self)

    def __str__(self) -> str:
        raise NotImplementedError

    def __repr__(self) -> str:
        return str(self)

    def _repr_html_(self) -> str:
        """The tidy table, then the print-out, which holds what has no column, such as R-squared."""
        table = tidy(self).to_html(
            index=False, escape=True, na_rep="NA", float_format=format_number, max_rows=60
        )
        text = html.escape(str(self).strip("\n"))
        print_out = f'<pre style="font-family: monospace; white-space: pre">{text}</pre>'
        details = f"<details><summary>Full print-out</summary>{print_out}</details>"
        # Without these classes, Jupyter typesets the text between two dollar signs as mathematics.
        return f'<div class="tex2jax_ignore mathjax_ignore">{table}{details}</div>'
