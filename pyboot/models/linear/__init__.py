"""Linear models by least squares, and the generic functions that all models share."""

from pyboot.models import matrices  # noqa: F401
from pyboot.models.generics import (
    anova,
    deviance,
    df_residual,
    drop1,
    fitted,
    hatvalues,
    model_matrix,
    predict,
    resid,
    residuals,
    rstandard,
    simulate,
    update,
)
from pyboot.models.linear import (  # noqa: F401
    cases,
    diagnostics,
    methods,
    multivariate,
    prediction,
    summaries,
    variance_analysis,
)
from pyboot.models.linear.fit import lm

__all__ = [
    "anova",
    "deviance",
    "df_residual",
    "drop1",
    "fitted",
    "hatvalues",
    "lm",
    "model_matrix",
    "predict",
    "resid",
    "residuals",
    "rstandard",
    "simulate",
    "update",
]
