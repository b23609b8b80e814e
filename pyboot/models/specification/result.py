"""The result of a specification test."""

from __future__ import annotations

from typing import Any

import pandas as pd

from pyboot.core.generics import coef, vcov
from pyboot.core.named_array import NamedArray
from pyboot.distributions import pchisq, pf
from pyboot.htests.result import HTest


class SpecificationTest(HTest):
    """A test whose `parameter`, if several figures, keeps their names in `tidy`."""

    def _parameter_columns(self, parameters: NamedArray) -> dict[str, Any]:
        return dict(zip(parameters.names or (), parameters.tolist(), strict=True))


class SerialTest(SpecificationTest):
    """A test with the `coefficients` and `vcov` of its auxiliary regression, for `coeftest`."""

    coefficients: NamedArray
    vcov: pd.DataFrame

    @property
    def df_residual(self) -> float | None:
        """The denominator's degrees of freedom, for an F test."""
        return float(self.parameter[1]) if isinstance(self.parameter, NamedArray) else None


coef.register(SerialTest, lambda object: object.coefficients.copy())
vcov.register(SerialTest, lambda object: object.vcov.copy())


def chi_squared_fields(statistic: float, df: int) -> dict[str, Any]:
    """The figures of a test with this reference distribution."""
    p_value = pchisq(statistic, df, lower_tail=False)
    return {"statistic": float(statistic), "parameter": df, "p_value": p_value}


def f_fields(statistic: float, df1: int, df2: int) -> dict[str, Any]:
    """The figures of an F test."""
    p_value, dfs = pf(statistic, df1, df2, lower_tail=False), NamedArray([df1, df2], ["df1", "df2"])
    return {"statistic": float(statistic), "parameter": dfs, "p_value": p_value}
