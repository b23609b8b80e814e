"""The generic ``glance``. Each model's module may register its own row."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pyboot.core.generics import generic, no_method
from pyboot.core.lazy import pd


@generic
def glance(x: Any, /) -> pd.DataFrame:
    """A model or a test in one row, with broom's column names. R: ``broom::glance``.

    Parameters
    ----------
    x : a fitted model, a test, or a result of `fitdistr` or `optim`
        A model that broom does not know gives whichever it has of `logLik`, `AIC`, `BIC`,
        `deviance`, `df_residual` and `nobs`.

    Examples
    --------
    >>> pb.glance(pb.fitdistr(pb.data("cars")["dist"], "normal")).round(2)
       logLik    AIC     BIC  nobs
    0  -232.9  469.8  473.63    50
    """
    raise no_method("glance", x)


def one_row(figures: Mapping[str, Any]) -> pd.DataFrame:
    """The table that a method of `glance` returns."""
    return pd.DataFrame([figures])
