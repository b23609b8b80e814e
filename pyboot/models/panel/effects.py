"""The effects of individuals and periods: ``fixef`` and ``ranef``."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice
from pyboot.core.errors import RDifferenceWarning, bad_type, bad_value, listed, warn
from pyboot.core.generics import summary, tidy
from pyboot.core.lazy import pd
from pyboot.core.materiality import LOG_LIKELIHOOD_SHORTFALL, STANDARD_ERROR_GAP
from pyboot.core.named_array import NamedArray
from pyboot.core.printing import format_coefficients, format_matrix, format_vector, model_digits
from pyboot.core.printing.table import PrintedTable, tidy_table
from pyboot.core.types import FloatArray
from pyboot.models.intervals import wald_columns, wald_table
from pyboot.models.panel.fit import PanelFit
from pyboot.models.panel.summaries import supplied_covariance
from pyboot.models.panel.transforms import EFFECTS, Within
from pyboot.stored import made_by


class FixedEffects(NamedArray):
    """Named effects with their standard errors, `se`, which two-way effects lack."""

    se: FloatArray | None = None
    df_residual: float = math.inf

    def __reduce_ex__(self, protocol: Any) -> Any:
        return made_by(_fixed_effects, np.array(self), self.names, self.se, self.df_residual)

    def __repr__(self) -> str:
        return format_vector(np.asarray(self), self.names, model_digits(2))

    __str__ = __repr__


class _EffectTests(PrintedTable):
    def _format(self) -> str:
        layout = format_matrix if len(self.columns) == 1 else format_coefficients
        return layout(self.to_numpy(), self.index, self.columns)


def _fixed_effects(values: Any, names: Any, se: FloatArray | None, df: float) -> FixedEffects:
    effects = np.array(values).view(FixedEffects)
    effects._names, effects.se, effects.df_residual = tuple(names), se, df
    return effects


def fixef(
    object: PanelFit, effect: str | None = None, type: str = "level", vcov: Any = None
) -> FixedEffects:
    """The fixed effects of a within model. R: ``plm::fixef``.

    Parameters
    ----------
    object : a within model from `plm`
    effect : {"individual", "time", "twoways"}, optional
        Which effects of a two-way model: by default the individuals', in the first period.
        "twoways" gives the sum of both for each row. They are those of `lm` with dummies, which
        on an unbalanced panel R's are not.
    type : {"level", "dfirst", "dmean"}
        As they are, less the first, or less their mean over the rows.
    vcov : matrix or function, optional
        A covariance of the coefficients for the standard errors of one-way effects.

    Returns
    -------
    NamedArray
        `summary` of it adds standard errors and t tests.

    Examples
    --------
    >>> fit = pb.plm("inv ~ value + capital", pb.data("Grunfeld"))
    >>> pb.fixef(fit)[:3]
             1          2          3
     -70.29672  101.90581 -235.57184
    """
    own = _require_model(object, "within", "fixef").args.effect
    kind = as_choice("type", type, ("level", "dfirst", "dmean"))
    allowed = EFFECTS if own == "twoways" else [own]
    effect = allowed[0] if effect is None else as_choice("effect", effect, allowed)
    groups = object.index.groups(effect)
    names, sizes, errors = list(groups.labels), groups.sizes, None
    if own != "twoways":
        levels = groups.means(object.y - object.linear_part(), object.transform.weights)
        covariance = supplied_covariance(object, vcov(object) if callable(vcov) else vcov)
        errors = _standard_errors(object, covariance, from_first=kind == "dfirst")
    elif vcov is not None:
        raise bad_value("vcov", "be left out: two-way effects have no standard errors", vcov)
    elif effect == "twoways":
        levels, names = row_effects(object), object.index.pair_labels()
        sizes = np.ones(len(levels), dtype=np.int64)
    else:
        levels = _one_of_two(object, effect)
    if kind == "dfirst":
        levels, names = levels[1:] - levels[0], names[1:]
    elif kind == "dmean":
        levels = levels - np.average(levels, weights=sizes)
    return _fixed_effects(levels, names, errors, object.df_residual)


def row_effects(fit: PanelFit) -> FloatArray:
    """The sum of a within model's effects, for each row."""
    unexplained = fit.y - fit.linear_part()
    return unexplained - fit.transform(unexplained)


def _one_of_two(fit: PanelFit, effect: str) -> FloatArray:
    """The individuals' effects in the first period, or the periods' for the first individual."""
    if fit.index.cohort_count > 1:
        warn("Some individuals share no period, so effects compare only within each cohort.")
    assert isinstance(fit.transform, Within)
    own, other = (1, 0) if effect == "time" else (0, 1)
    effects, cohorts = fit.transform.two_way_effects(fit.y - fit.linear_part()), fit.index.cohorts
    firsts = np.unique(cohorts[other], return_index=True)[1]
    right = np.asarray(effects[own] + effects[other][firsts][cohorts[own]])
    if fit.transform.weights is not None or fit.index.cohort_count > 1:  # plm has warned
        return right
    if fit.frame.weights is not None:
        warn("R mixes weighted residuals into these effects, and we do not.", RDifferenceWarning)
        return right
    in_r = _split_as_in_r(fit, effect)
    # An effect that is off by `limit` lowers the log-likelihood by the material amount.
    sizes = fit.index.groups(effect).sizes
    limit = np.sqrt(2 * LOG_LIKELIHOOD_SHORTFALL * fit.residual_variance / sizes)
    if fit.index.is_balanced() or (np.abs(in_r - right) <= limit).all():
        return in_r
    warn(
        "These effects are those of lm with dummies. On an unbalanced panel, R's do not add up to "
        f"the fit: its levels are {listed(in_r)}.",
        RDifferenceWarning,
    )
    return right


def _split_as_in_r(fit: PanelFit, effect: str) -> FloatArray:
    """R's split of two-way effects, which is right only on a balanced panel.

    It subtracts the raw means of the other dimension, and reads the first row of each group.
    """
    other = fit.index.groups("time" if effect == "individual" else "individual")
    other_levels = other.means(fit.y - fit.linear_part())
    own_levels = row_effects(fit) - (other_levels - other_levels[0])[other.codes]
    return np.asarray(own_levels[np.unique(fit.index.groups(effect).codes, return_index=True)[1]])


def _standard_errors(fit: PanelFit, covariance: FloatArray, from_first: bool) -> FloatArray:
    groups, weights = fit.transform.groups, fit.frame.weights
    means = groups.means(fit.x[:, fit.estimate.columns], weights)
    if from_first:
        means = means[1:] - means[0]
    from_slopes = np.sum(means @ covariance * means, axis=1)

    def errors(totals: FloatArray) -> FloatArray:
        shares = 1 / totals[1:] + 1 / totals[0] if from_first else 1 / totals
        return np.asarray(np.sqrt(fit.residual_variance * shares + from_slopes))

    right = errors(groups.totals(weights))
    if weights is None or fit.transform.weights is not None:  # plm has warned of the latter
        return right
    in_r = errors(groups.totals(None))
    if not (np.abs(in_r - right) > STANDARD_ERROR_GAP * right).any():
        return in_r
    warn(
        f"R leaves the weights out of these effects' standard errors, and gives {listed(in_r)}.",
        RDifferenceWarning,
    )
    return right


def ranef(object: PanelFit, effect: str | None = None) -> NamedArray:
    """The predicted effects of a random model. R: ``plm::ranef``.

    Parameters
    ----------
    object : a random model from `plm`
    effect : {"individual", "time"}, optional
        If given, it must be the model's own.

    Examples
    --------
    >>> fit = pb.plm("inv ~ value + capital", pb.data("Grunfeld"), model="random")
    >>> pb.ranef(fit)[:3].round(2)
          1       2       3
      -9.52  157.89 -172.90
    """
    theta = np.asarray(_require_model(object, "random", "ranef").transform.theta)
    if effect is not None:
        as_choice("effect", effect, [object.args.effect])
    groups = object.transform.groups
    shrunk = (1 - (1 - theta) ** 2) * groups.means(object.y - object.linear_part())
    return NamedArray(shrunk, groups.labels)


def _require_model(fit: Any, model: str, function: str) -> PanelFit:
    if not isinstance(fit, PanelFit):
        raise bad_type(f"The first argument of {function}()", "be a fit from plm", fit)
    if fit.args.model != model:
        raise bad_value(f"For {function}(), the model", f"be {model!r}", fit.args.model)
    return fit


@summary.register(FixedEffects)
def _summary(object: FixedEffects, /) -> Any:
    names = object.names or []
    if object.se is None:
        return _EffectTests(np.asarray(object)[:, None], names, ["Estimate"])
    table = wald_table(np.asarray(object), object.se**2, object.df_residual)
    return _EffectTests(table, names, wald_columns(object.df_residual, "-"))


@tidy.register(FixedEffects)
def _tidy(x: FixedEffects, /) -> pd.DataFrame:
    return tidy_table(summary(x))
