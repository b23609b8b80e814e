"""How much each row matters to a glm.

Williams (1987), Applied Statistics 36, 181-191; and for ``glm_diag``, Davison and Snell (1991),
Residuals and diagnostics.
"""

from __future__ import annotations

import math

import numpy as np

from pyboot.core.checks import as_choice
from pyboot.core.errors import bad_type
from pyboot.core.generics import tidy
from pyboot.core.lazy import pd
from pyboot.core.result import Listing
from pyboot.core.types import FloatArray
from pyboot.models.generalized.fit import GeneralizedFit
from pyboot.models.generalized.methods import unpadded_residuals
from pyboot.models.generics import cooks_distance, hatvalues, residuals, rstandard, rstudent, sigma
from pyboot.models.linear.influence import by_row, cooks, deleted_sigmas


@sigma.register(GeneralizedFit)
def _sigma(object: GeneralizedFit, /) -> float:
    return math.sqrt(object.dispersion)


@hatvalues.register(GeneralizedFit)
def _hatvalues(model: GeneralizedFit, /) -> FloatArray:
    return by_row(model.frame, model.prior_weights, model.qr.leverages(), 0)


@rstandard.register(GeneralizedFit)
@np.errstate(all="ignore")
def _rstandard(model: GeneralizedFit, /, *, type: str = "deviance") -> FloatArray:
    raw = _residuals(model, as_choice("type", type, ("deviance", "pearson")))
    spread = np.sqrt(model.dispersion * (1 - model.qr.leverages()))
    return by_row(model.frame, model.prior_weights, raw / spread)


@rstudent.register(GeneralizedFit)
@np.errstate(all="ignore")
def _rstudent(model: GeneralizedFit, /) -> FloatArray:
    deviance, pearson = _residuals(model, "deviance"), _residuals(model, "pearson")
    leverages = model.qr.leverages()
    values = np.sign(deviance) * np.sqrt(deviance**2 + leverages * pearson**2 / (1 - leverages))
    if model.family.law.has_dispersion:
        values /= deleted_sigmas(deviance, 1 - leverages, model.df_residual)
    return by_row(model.frame, model.prior_weights, values)


@cooks_distance.register(GeneralizedFit)
@np.errstate(all="ignore")
def _cooks_distance(model: GeneralizedFit, /) -> FloatArray:
    scaled = _residuals(model, "pearson") / np.sqrt(model.dispersion)
    return by_row(model.frame, model.prior_weights, cooks(scaled, model.qr))


def _residuals(fit: GeneralizedFit, kind: str) -> FloatArray:
    return np.asarray(unpadded_residuals(fit, kind)[fit.prior_weights > 0])


class GeneralizedDiagnostics(Listing):
    """What `glm_diag` returns; its fields are described there."""

    res: FloatArray
    rd: FloatArray
    rp: FloatArray
    cook: FloatArray
    h: FloatArray
    sd: float


@tidy.register(GeneralizedDiagnostics)
def _tidy(x: GeneralizedDiagnostics, /) -> pd.DataFrame:
    return pd.DataFrame({"res": x.res, "rd": x.rd, "rp": x.rp, "cook": x.cook, "h": x.h})


@np.errstate(all="ignore")
def glm_diag(glmfit: GeneralizedFit) -> GeneralizedDiagnostics:
    """Standardised residuals, leverages and Cook's statistics. R: ``boot::glm.diag``.

    Parameters
    ----------
    glmfit : a fit from `glm`

    Returns
    -------
    GeneralizedDiagnostics
        For each row, the jackknife deviance residual ``.res``, the standardised deviance and
        Pearson residuals ``.rd`` and ``.rp``, ``.cook`` and the leverage ``.h``. The residuals are
        divided by ``.sd``, which is estimated for the gaussian and Gamma families. As in R it is 1
        for all others, the quasi families too; `rstandard` uses their dispersion.

    Examples
    --------
    >>> fit = pb.glm("carb ~ wt", "poisson", pb.data("mtcars"))
    >>> pb.glm_diag(fit).rp[:3].round(3)
    array([ 1.08 ,  0.948, -0.837])
    """
    if not isinstance(glmfit, GeneralizedFit):
        raise bad_type(
            "glmfit", "be a fit from glm", glmfit, "For lm, use rstandard and hatvalues."
        )
    leverages = np.zeros(glmfit.frame.n)
    leverages[glmfit.prior_weights > 0] = glmfit.qr.leverages()
    h = glmfit.frame.pad(leverages, 0)
    pearson = residuals(glmfit, "pearson")
    final = np.nansum(pearson**2) / glmfit.df_residual
    sd = math.sqrt(glmfit.family.law.diagnostic_dispersion(glmfit.dispersion, final))
    room = np.where(h < 1, 1 - h, np.nan)
    rd, rp = residuals(glmfit, "deviance") / (sd * np.sqrt(room)), pearson / (sd * np.sqrt(room))
    return GeneralizedDiagnostics(
        res=np.sign(rd) * np.sqrt(room * rd**2 + h * rp**2),
        rd=rd,
        rp=rp,
        cook=h * rp**2 / (room * glmfit.rank),
        h=h,
        sd=sd,
    )
