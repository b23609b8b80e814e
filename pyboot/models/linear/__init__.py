"""Linear models by least squares, and the generic functions that all models share."""

from pyboot.models import matrices  # noqa: F401
from pyboot.models.generics import (
    anova,
    cooks_distance,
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
    rstudent,
    sigma,
    simulate,
    update,
)
from pyboot.models.linear import (  # noqa: F401
    cases,
    methods,
    multivariate,
    prediction,
    summaries,
    variance_analysis,
)
from pyboot.models.linear.fit import lm
from pyboot.models.linear.influence import hat
from pyboot.models.linear.matrix_fit import lm_fit

__all__ = [
    "anova",
    "cooks_distance",
    "deviance",
    "df_residual",
    "drop1",
    "fitted",
    "hat",
    "hatvalues",
    "lm",
    "lm_fit",
    "model_matrix",
    "predict",
    "resid",
    "residuals",
    "rstandard",
    "rstudent",
    "sigma",
    "simulate",
    "update",
]
