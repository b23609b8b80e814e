"""The result of every test, and its print-out."""

from __future__ import annotations

import textwrap
from typing import Any

import numpy as np

from pyboot.core.generics import glance, tidy
from pyboot.core.lazy import pd
from pyboot.core.named_array import NamedArray
from pyboot.core.printing import format_number, format_numbers, format_pvalues, format_vector
from pyboot.core.result import Result
from pyboot.core.settings import print_digits
from pyboot.core.types import FloatArray

_RELATIONS = {"two.sided": "not equal to", "less": "less than", "greater": "greater than"}


class HTest(Result):
    """R's ``htest``. A field that a test does not have is None.

    A single figure is a float, whose name in R is in the field that ends in ``_name``. Two
    estimates, or two degrees of freedom, are a NamedArray.
    """

    method: str
    data_name: str
    statistic: float
    statistic_name: str
    p_value: float
    parameter: float | NamedArray | None = None
    parameter_name: str = "df"
    alternative: str | None = None
    null_value: float | None = None
    null_name: str = ""
    estimate: float | NamedArray | None = None
    estimate_name: str = ""
    conf_int: FloatArray | None = None
    conf_level: float | None = None
    stderr: float | None = None
    exact: bool | None = None
    observed: Any = None
    expected: Any = None
    residuals: Any = None
    stdres: Any = None

    def __str__(self) -> str:
        title = [f"\t{line}" for line in _wrap(self.method)]
        lines = ["", *title, "", f"data:  {self.data_name}", *_wrap(", ".join(self._figures()))]
        if self.alternative is not None:
            lines.append(f"alternative hypothesis: {self._claim(self.alternative)}")
        if self.conf_int is not None and self.conf_level is not None:
            lines.append(f"{format_number(100 * self.conf_level)} percent confidence interval:")
            lines.append(" " + " ".join(format_numbers(self.conf_int, na=self._undefined())))
        if self.estimate is not None:
            estimates = _named(self.estimate, self.estimate_name)
            lines += ["sample estimates:", format_vector(np.asarray(estimates), estimates.names)]
        return "\n".join(lines) + "\n"

    def _figures(self) -> list[str]:
        digits = _fewer_digits(2)
        figures = []
        if self.statistic_name:
            (statistic,) = format_numbers([self.statistic], digits, na=self._undefined())
            figures.append(f"{self.statistic_name} = {statistic}")
        if self.parameter is not None:
            parameters = _named(self.parameter, self.parameter_name)
            texts = format_numbers(np.asarray(parameters), digits)
            figures += map("{} = {}".format, parameters.names or (), texts)
        (p,) = format_pvalues([self.p_value], _fewer_digits(3))
        return [*figures, f"p-value {p}" if p.startswith("<") else f"p-value = {p}"]

    def _undefined(self) -> str:
        """R shows 0 / 0 as NaN, and whatever follows from a missing correlation as NA."""
        is_missing = isinstance(self.estimate, float) and np.isnan(self.estimate)
        return "NA" if is_missing and self.estimate_name in ("cor", "tau", "rho") else "NaN"

    def _estimate_columns(self, estimates: NamedArray) -> dict[str, Any]:
        first, second = estimates
        return {"estimate": first - second, "estimate1": first, "estimate2": second}

    def _parameter_columns(self, parameters: NamedArray) -> dict[str, Any]:
        return {"num.df": parameters[0], "den.df": parameters[1]}

    def _claim(self, alternative: str) -> str:
        if self.null_value is None:
            return alternative
        return (
            f"true {self.null_name} is {_RELATIONS[alternative]} {format_number(self.null_value)}"
        )


class CountTest(HTest):
    """R's ``htest`` of `prop_test`, `binom_test` and `fisher_test`."""

    statistic: Any = None
    statistic_name: str = ""
    null_value: Any = None

    def _claim(self, alternative: str) -> str:
        if not isinstance(self.null_value, NamedArray):
            return super()._claim(alternative)
        values = format_vector(np.asarray(self.null_value), self.null_value.names)
        return f"{alternative}\nnull values:\n{values}"

    def _estimate_columns(self, estimates: NamedArray) -> dict[str, Any]:
        return {f"estimate{k}": value for k, value in enumerate(estimates, 1)}


def _fewer_digits(fewer: int) -> int:
    return max(1, print_digits() - fewer)


def _wrap(text: str) -> list[str]:
    return textwrap.wrap(" ".join(text.split()), 71, break_on_hyphens=False)


def _named(figures: float | NamedArray, name: str) -> NamedArray:
    return figures if isinstance(figures, NamedArray) else NamedArray([figures], [name])


@glance.register(HTest)
@tidy.register(HTest)
def _tidy(x: HTest, /) -> pd.DataFrame:
    row: dict[str, Any] = {"estimate": x.estimate}
    if isinstance(x.estimate, NamedArray):
        row = x._estimate_columns(x.estimate)
    figures: dict[str, Any] = {"statistic": x.statistic, "p.value": x.p_value}
    if isinstance(x.parameter, NamedArray):
        row |= x._parameter_columns(x.parameter) | figures
    else:
        row |= figures | {"parameter": x.parameter}
    if x.conf_int is not None:
        row["conf.low"], row["conf.high"] = x.conf_int
    row |= {"method": x.method.strip(), "alternative": x.alternative}
    return pd.DataFrame([{name: value for name, value in row.items() if value is not None}])
