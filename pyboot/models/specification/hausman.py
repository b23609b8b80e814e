"""``phtest``: Hausman (1978), and the regression form of Wooldridge (2010), section 10.7.3."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from pyboot.core.call import capture_call
from pyboot.core.checks import as_choice
from pyboot.core.errors import (
    PybootValueError,
    RDifferenceWarning,
    bad_type,
    bad_value,
    unwarned,
    warn,
)
from pyboot.core.generics import generic
from pyboot.core.materiality import STANDARD_ERROR_GAP
from pyboot.core.types import FloatArray
from pyboot.models.inference.wald import covariance_of, required_wald_statistic
from pyboot.models.least_squares import least_squares
from pyboot.models.panel.fit import PanelFit, plm
from pyboot.models.panel.transforms import MODELS
from pyboot.models.specification.inputs import panel_to_test
from pyboot.models.specification.result import SpecificationTest, chi_squared_fields

_ROUNDING = 1e-10  # in a difference of two covariances, relative to them


@generic
def phtest(x: Any, /, *args: Any, **kwargs: Any) -> SpecificationTest:
    """Test whether two panel estimators agree, as within and random should. R: ``plm::phtest``.

    Parameters
    ----------
    x, x2 : fits from `plm`
        Or a formula and its data, with the arguments below and any others for `plm`.
    model : pair of str, default ("within", "random")
    effect : {"individual", "time", "twoways"}
    method : {"chisq", "aux"}
        "aux" adds the within regressors to the random model, and tests their coefficients.
    index : str, pair of str or int, optional
    vcov : function, optional
        For "aux": gives that regression's covariance. `vcovHC` makes the test robust.

    Examples
    --------
    >>> within = pb.plm("inv ~ value + capital", pb.data("Grunfeld"))
    >>> round(pb.phtest(within, pb.update(within, model="random")).p_value, 4)
    0.3119
    """
    raise bad_type("x", "be a fit from plm, or a formula", x)


@phtest.register(PanelFit)
def _of_fits(x: PanelFit, /, x2: PanelFit) -> SpecificationTest:
    if not isinstance(x2, PanelFit):
        raise bad_type("x2", "be a second fit from plm", x2)
    if x.frame.terms.response != x2.frame.terms.response:
        raise bad_value(
            "x2", f"have the response {x.frame.terms.response}", x2.frame.terms.response
        )
    shared = [name for name in x.names if name in x2.names and name != "(Intercept)"]
    if not shared:
        raise PybootValueError("The two models have no slope in common, and so nothing to compare.")
    first, second = (fit.vcov.loc[shared, shared].to_numpy() for fit in (x, x2))
    errors = np.sqrt(first.diagonal())
    spread = (first - second) / np.outer(errors, errors)
    if not (
        np.isfinite(spread).all() and np.linalg.svd(spread, compute_uv=False).min() > _ROUNDING
    ):
        raise PybootValueError(
            "The difference of the two models' covariances is singular. Compare two different "
            'estimators, or pass the formula with method="aux".'
        )
    gap = (np.asarray(x.coefficients[shared]) - np.asarray(x2.coefficients[shared])) / errors
    statistic = gap @ least_squares(spread, gap, tol=0).coefficients
    # Either model may come first; the less precise one is the consistent one.
    if statistic * np.trace(spread) < 0 and np.ptp(np.sign(np.linalg.eigvalsh(spread))):
        warn(
            "Hausman's statistic is negative, as neither model is the more precise throughout. As "
            'in R, its absolute value is tested. The formula with method="aux" has no such flaw.'
        )
    return _result("Hausman Test", x, abs(statistic), len(shared))


@phtest.register(str)
def _of_formula(
    x: str,
    /,
    data: Any,
    model: Any = ("within", "random"),
    effect: str = "individual",
    method: str = "chisq",
    index: Any = None,
    vcov: Any = None,
    **kwargs: Any,
) -> SpecificationTest:
    if not isinstance(model, list | tuple) or len(model) != 2:
        raise bad_value("model", 'name two models, as in ("within", "random")', model)
    models = [as_choice("model", each, list(MODELS)) for each in model]
    is_auxiliary = as_choice("method", method, ("chisq", "aux")) == "aux"
    if vcov is not None and not is_auxiliary:
        raise bad_value("With vcov, method", 'be "aux"', method)
    if is_auxiliary and models != ["within", "random"]:
        raise bad_value('With method="aux", model', 'be ("within", "random")', model)
    arguments = kwargs | {"effect": effect, "index": index}
    others = {key: value for key, value in arguments.items() if key != "random_method"}
    takes_method = [MODELS[each].has_random_effects for each in models]
    fits = [  # if neither takes random_method, plm gets it all the same, to refuse it
        panel_to_test(x, data, each, others if any(takes_method) and not takes else arguments)
        for each, takes in zip(models, takes_method, strict=True)
    ]
    return _by_regression(fits[0], fits[1], vcov) if is_auxiliary else _of_fits(*fits)


def _by_regression(within: PanelFit, random: PanelFit, vcov: Any) -> SpecificationTest:
    statistic, df = _added_regressors_test(random, random.estimate.x, within.estimate.x, vcov)
    if between_only := [x for x in random.names if x not in [*within.names, "(Intercept)"]]:
        warn(
            f"The within regressors are tested. With {', '.join(between_only)}, which the within "
            "model cannot estimate, R miscounts the columns and tests others.",
            RDifferenceWarning,
        )
    elif np.ptp(random.estimate.x[:, 0]) > 0:
        with_constant = np.column_stack([np.ones(random.frame.n), random.estimate.x[:, 1:]])
        in_r, df_in_r = _added_regressors_test(random, with_constant, within.estimate.x, vcov)
        if df == df_in_r and abs(in_r**0.5 - statistic**0.5) <= STANDARD_ERROR_GAP * statistic**0.5:
            statistic = in_r
        else:
            warn(
                "The regression has the random model's own columns. R puts a constant for the "
                "first, which is wrong without an intercept, and on an unbalanced panel makes its "
                f"test change with the origin of the response. It gives chisq = {in_r:.5g}.",
                RDifferenceWarning,
            )
    result = _result("Regression-based Hausman test", within, statistic, df)
    if vcov is None:
        return result
    name = capture_call("phtest").argument("vcov", 6)
    name = getattr(vcov, "__name__", name) if name == "vcov" else name.removeprefix("pb.")
    return replace(result, method=f"{result.method}, vcov: {name}")


def _added_regressors_test(
    random: PanelFit, own: FloatArray, added: FloatArray, vcov: Any
) -> tuple[float, int]:
    """The Wald statistic and number of the `added` columns, in a pooled fit for `vcov`."""
    has_constant = np.ptp(own[:, 0]) == 0
    regressors = np.column_stack([own[:, int(has_constant) :], added])
    names = [f"x{k}" for k in range(regressors.shape[1])]
    columns = {"id": random.index.individuals.codes, "time": random.index.periods.codes}
    table = columns | {"y": random.estimate.y, **dict(zip(names, regressors.T, strict=True))}
    with unwarned():  # a regressor that only moves with time has no contrast to test, and drops out
        fit = plm(f"y ~ {int(has_constant)} + {' + '.join(names)}", table, model="pooling")
    tested = np.flatnonzero(np.isin(fit.names, names[-added.shape[1] :]))
    if not len(tested):
        raise PybootValueError("No regressor varies both within and between the groups.")
    covariance = covariance_of(fit, vcov, fit.names, tested)
    return required_wald_statistic(fit.estimate.coefficients[tested], covariance), len(tested)


def _result(method: str, fit: PanelFit, statistic: float, df: int) -> SpecificationTest:
    return SpecificationTest(
        method=method,
        data_name=fit.formula,
        statistic_name="chisq",
        alternative="one model is inconsistent",
        **chi_squared_fields(statistic, df),
    )
