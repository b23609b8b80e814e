"""R's formatting of numbers, vectors, matrices and coefficient tables.

Everywhere, ``digits=None`` stands for ``options(digits=)``, NaN prints as NA, and text comes back
with neither trailing blanks nor a final newline. The DataFrames that print as in R live in
`labelled` and `table`, so that this package loads without pandas.
"""

from pyboot.core.printing.coefficients import format_anova, format_coefficients, format_pvalues
from pyboot.core.printing.layout import (
    format_list,
    format_matrix,
    format_text_matrix,
    format_text_vector,
    format_vector,
)
from pyboot.core.printing.numbers import format_number, format_numbers, model_digits
from pyboot.core.printing.rounding import round_decimals, signif, zapsmall

__all__ = [
    "format_anova",
    "format_coefficients",
    "format_list",
    "format_matrix",
    "format_number",
    "format_numbers",
    "format_pvalues",
    "format_text_matrix",
    "format_text_vector",
    "format_vector",
    "model_digits",
    "round_decimals",
    "signif",
    "zapsmall",
]
