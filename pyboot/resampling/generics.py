"""The generics' methods for a bootstrap result. Their code loads on first use, with pandas."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pyboot.core.generics import confint, summary, tidy, vcov
from pyboot.resampling.result import BootResult


def _from_tables(name: str) -> Callable[..., Any]:
    def method(result: BootResult, /, *args: Any, **kwargs: Any) -> Any:
        from pyboot.resampling.intervals import tables

        return getattr(tables, name)(result, *args, **kwargs)

    return method


confint.register(BootResult, _from_tables("confint_table"))
summary.register(BootResult, _from_tables("summary_table"))
tidy.register(BootResult, _from_tables("tidy_table"))
vcov.register(BootResult, _from_tables("vcov_table"))
