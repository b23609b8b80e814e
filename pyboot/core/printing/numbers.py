"""Numbers as text: one notation and one number of decimals for a whole vector."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from pyboot.core.settings import print_digits


class _Needs(NamedTuple):
    """What one number needs in order to show the requested significant digits."""

    exponent: int
    significant: int
    whole_width: int


def model_digits(fewer: int = 3) -> int:
    """The digits of R's model print-outs: `fewer` than ``options(digits=)``, and at least 3."""
    return max(3, print_digits() - fewer)


def format_number(x: Any, digits: int | None = None) -> str:
    """One number with at most `digits` significant digits. R: ``format``."""
    return format_numbers([x], digits)[0]


def format_numbers(
    values: Any, digits: int | None = None, nsmall: int = 0, *, na: str = "NA"
) -> list[str]:
    """Numbers in a common notation and width. R: ``format``.

    Each shows at least `digits` significant digits, unless they are trailing zeros, and in fixed
    notation at least `nsmall` decimals. Integer and logical arrays print as such.
    """
    array = np.asarray(values).ravel()
    if array.dtype.kind == "f":
        numbers = array.astype(np.float64).tolist()
        finite = [x for x in numbers if math.isfinite(x)]
        spec = _common_format(finite, print_digits() if digits is None else digits, nsmall)
        # Adding zero turns -0.0 into 0.0.
        cells = [format(x + 0.0, spec) if math.isfinite(x) else _special(x, na) for x in numbers]
    elif array.dtype.kind == "b":
        cells = ["TRUE" if flag else "FALSE" for flag in array]
    else:
        cells = [str(item) for item in array]
    width = max(map(len, cells), default=0)
    return [cell.rjust(width) for cell in cells]


def _special(x: float, na: str) -> str:
    if math.isnan(x):
        return na
    return "Inf" if x > 0 else "-Inf"


def _common_format(numbers: list[float], digits: int, nsmall: int) -> str:
    """Choose fixed notation unless scientific notation is narrower."""
    if not numbers:
        return ""
    needs = [_needs(x, digits) for x in numbers]
    decimals = max(0, *(need.significant - 1 - need.exponent for need in needs))
    whole_width = max(need.whole_width for need in needs)
    fixed_width = whole_width + decimals + (decimals > 0)

    mantissa_decimals = max(need.significant for need in needs) - 1
    exponent_width = 4 if all(abs(need.exponent) < 100 for need in needs) else 5
    sign_width = min(numbers) < 0
    scientific_width = sign_width + 1 + mantissa_decimals + (mantissa_decimals > 0) + exponent_width

    if fixed_width <= scientific_width:
        decimals = max(decimals, nsmall)
        return f"{whole_width + decimals + (decimals > 0)}.{decimals}f"
    return f"{scientific_width}.{mantissa_decimals}e"


def _needs(x: float, digits: int) -> _Needs:
    mantissa, _, power = f"{abs(x):.{digits - 1}e}".partition("e")
    exponent = int(power)
    significant = max(1, len(mantissa.replace(".", "").rstrip("0")))
    # 99996 is 1e+05 to four digits, but fixed notation still writes it with five.
    whole = f"{abs(x):.{max(0, digits - exponent)}f}".partition(".")[0]
    return _Needs(exponent, significant, (x < 0) + len(whole))
