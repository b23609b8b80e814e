"""Does a panel have effects? The F test, and the score tests of Baltagi, Chang and Li (1998)."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from pyboot.core.checks import as_choice
from pyboot.core.errors import PybootValueError, bad_type
from pyboot.core.generics import generic
from pyboot.core.named_array import NamedArray
from pyboot.core.types import FloatArray
from pyboot.distributions import pchisq, pnorm
from pyboot.models.inference.comparisons import require_same_response
from pyboot.models.panel.fit import PanelFit
from pyboot.models.panel.index import Groups
from pyboot.models.panel.transforms import EFFECTS, Pooling
from pyboot.models.specification.inputs import panel_to_test, refuse_instruments, standard_residuals
from pyboot.models.specification.result import SpecificationTest, chi_squared_fields, f_fields

_AUTHORS = {
    "honda": "Honda",
    "bp": "Breusch-Pagan",
    "ghm": "Gourieroux, Holly and Monfort",
    "kw": "King and Wu",
}
_EFFECT_TITLES = {"individual": " ", "time": "time effects ", "twoways": "two-ways effects "}
_MIXTURE = {"df0": 0, "df1": 1, "df2": 2, "w0": 0.25, "w1": 0.5, "w2": 0.25}


def pFtest(x: Any, z: Any = None, data: Any = None, **kwargs: Any) -> SpecificationTest:
    """Test a within model's fixed effects by F. R: ``plm::pFtest``.

    Parameters
    ----------
    x : a within fit from `plm`, or a formula for it
    z : a fit from `plm`
        The same model, pooled or with fewer effects. After a formula, the data.
    data, **kwargs
        With a formula, as in `plm`; `effect` chooses the effects.

    Examples
    --------
    >>> round(pb.pFtest("inv ~ value + capital", pb.data("Grunfeld")).statistic, 3)
    49.177
    """
    if isinstance(x, str) and data is None:
        data, z = z, None
    within = panel_to_test(x, data, "within", kwargs)
    if isinstance(x, str) and z is None:
        z = _pooled(within)
    if not isinstance(z, PanelFit):
        raise bad_type("z", 'be a fit from plm, such as pb.update(x, model="pooling")', z)
    for fit in (within, z):
        refuse_instruments("pFtest", fit)
    df1, df2 = z.df_residual - within.df_residual, within.df_residual
    has_fewer_effects = z.is_ordinary and (
        not z.transform.has_fixed_effects or within.args.effect in ("twoways", z.args.effect)
    )
    if not (within.transform.has_fixed_effects and has_fewer_effects) or df1 < 1:
        raise PybootValueError(
            "pFtest needs a within model first, and then a pooled one or one with fewer effects. "
            f"Got {within.args.model!r} and {z.args.model!r}, on {df2} and {z.df_residual} "
            "residual degrees of freedom."
        )
    require_same_response(within, z)
    if not np.allclose(np.sort(within.frame.row_weights()), np.sort(z.frame.row_weights()), atol=0):
        raise PybootValueError("For pFtest(), the two models must have the same weights.")
    squares = np.sum(standard_residuals(within) ** 2)
    return SpecificationTest(
        method=f"F test for {within.args.effect} effects",
        data_name=within.formula,
        statistic_name="F",
        alternative="significant effects",
        **f_fields((z.rss - squares) / df1 / (squares / df2), df1, df2),
    )


def _pooled(fit: PanelFit) -> PanelFit:
    if isinstance(fit.transform, Pooling):
        return fit
    return PanelFit.of_frame(fit.call, fit.frame, fit.panel, fit.args._replace(model="pooling"))


@generic
def plmtest(x: Any, /, *args: Any, **kwargs: Any) -> SpecificationTest:
    """Test for random effects, from the residuals of the pooled fit. R: ``plm::plmtest``.

    Parameters
    ----------
    x : a fit from `plm`, or a formula for it
        A formula is followed by the data, and by keywords for `plm`.
    effect : {"individual", "time", "twoways"}
    type : {"honda", "bp", "ghm", "kw"}
        Honda's one-sided test; Breusch and Pagan's two-sided one; for "twoways", that of
        Gourieroux, Holly and Monfort; or King and Wu's.

    Examples
    --------
    >>> round(pb.plmtest("inv ~ value + capital", pb.data("Grunfeld"), type="bp").statistic, 2)
    798.16
    """
    raise bad_type("x", "be a fit from plm, or a formula", x)


@plmtest.register(str)
def _of_formula(
    x: str, /, data: Any, *, effect: str = "individual", type: str = "honda", **kwargs: Any
) -> SpecificationTest:
    return _of_fit(panel_to_test(x, data, "pooling", kwargs), effect, type)


@plmtest.register(PanelFit)
def _of_fit(x: PanelFit, /, effect: str = "individual", type: str = "honda") -> SpecificationTest:
    effect, kind = as_choice("effect", effect, EFFECTS), as_choice("type", type, list(_AUTHORS))
    if kind == "ghm" and effect != "twoways":
        raise PybootValueError('type="ghm" tests both effects at once, and needs effect="twoways".')
    residuals = standard_residuals(_pooled(x))
    tested = EFFECTS[:2] if effect == "twoways" else [effect]
    scores = [_score(residuals, x.index.groups(each), each) for each in tested]
    return SpecificationTest(
        method=f"Lagrange Multiplier Test - {_EFFECT_TITLES[effect]}({_AUTHORS[kind]})",
        data_name=x.formula,
        alternative="significant effects",
        **_combined(scores, kind),
    )


class _EffectScore(NamedTuple):
    """A standard normal statistic, from the residuals' products in `pairs` of rows."""

    value: float
    pairs: int


def _score(residuals: FloatArray, groups: Groups, effect: str) -> _EffectScore:
    pairs = int(groups.sizes @ (groups.sizes - 1))
    if pairs == 0 or len(groups) < 2:
        raise PybootValueError(f"A test of {effect} effects needs two groups, one of several rows.")
    excess = np.sum(groups.sums(residuals) ** 2) / (residuals @ residuals) - 1
    return _EffectScore(float(len(residuals) * excess / math.sqrt(2 * pairs)), pairs)


def _combined(scores: list[_EffectScore], kind: str) -> dict[str, Any]:
    """The test's fields. The scores of the two effects are independent."""
    values = np.array([score.value for score in scores])
    if kind == "bp":
        return {"statistic_name": "chisq", **chi_squared_fields(values @ values, len(values))}
    if kind == "ghm":
        statistic = float(np.sum(np.maximum(values, 0) ** 2))
        tails = np.array([statistic == 0, *pchisq(statistic, [1, 2], lower_tail=False)])
        return {
            "statistic_name": "chibarsq",
            "statistic": statistic,
            "parameter": NamedArray(list(_MIXTURE.values()), _MIXTURE),
            "p_value": float(tails @ [0.25, 0.5, 0.25]),
        }
    shares = np.array([score.pairs if kind == "kw" else 1 for score in scores])
    statistic = float(np.sqrt(shares / shares.sum()) @ values)
    p_value = pnorm(statistic, lower_tail=False)
    return {"statistic_name": "normal", "statistic": statistic, "p_value": p_value}
