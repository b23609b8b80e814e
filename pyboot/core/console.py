"""R's ``print``."""

from __future__ import annotations

import builtins
from typing import Any

from pyboot.core.checks import as_flag
from pyboot.core.printing.values import format_value
from pyboot.core.settings import options


def print(x: Any, digits: int | None = None, quote: bool = True) -> None:
    """Print a value as R does. R: ``print``.

    ``from pyboot import *`` leaves this name out, so that Python's own ``print`` stays as it is.

    Parameters
    ----------
    x : a number, text, vector, matrix, factor, DataFrame, list, dict or result
        NaN prints as NA. A dict of single values is a named vector. Rows that are labelled by
        position count from 1.
    digits : int, optional
        Significant digits; those of `options` by default.
    quote : bool, default True
        Put text in quotes.

    Examples
    --------
    >>> pb.print([1 / 3, 250.0])
    [1]   0.3333333 250.0000000
    >>> pb.print(pb.data("cars").head(2))
      speed dist
    1     4    2
    2     4   10
    """
    quote, before = as_flag("quote", quote), options(digits=digits)
    try:
        builtins.print(format_value(x, quote))
    finally:
        options(**before)
