"""How a notebook shows a result: a table, and under it R's print-out, folded."""

from __future__ import annotations

import html
from collections.abc import Iterable

from pyboot.core.lazy import pd
from pyboot.core.printing.numbers import format_number


def notebook_view(
    table: pd.DataFrame,
    print_out: str,
    *,
    heading: str = "",
    remarks: Iterable[str] = (),
    index: bool = False,
    na: str = "NA",
) -> str:
    """The HTML of `table` in R's digits, between its `heading` and `remarks`. Text is escaped."""
    parts = [
        _verbatim(heading) if heading else "",
        table.to_html(index=index, escape=True, na_rep=na, float_format=format_number, max_rows=60),
        *(f"<p>{html.escape(line)}</p>" for line in remarks),
        f"<details><summary>Full print-out</summary>{_verbatim(print_out)}</details>",
    ]
    # Without these classes, Jupyter typesets the text between two dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'


def _verbatim(text: str) -> str:
    escaped = html.escape(text.strip("\n"))
    return f'<pre style="font-family: monospace; white-space: pre">{escaped}</pre>'
