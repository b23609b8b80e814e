"""The cases of a statsmodels result: the rows of its model's matrices.

So a formula's terms keep the values that they had on all the data, as in refits of `lm`.
"""

from __future__ import annotations

import copy
from collections.abc import Iterable
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from statsmodels.discrete import count_model, discrete_model
from statsmodels.duration.hazard_regression import PHReg
from statsmodels.genmod import families
from statsmodels.genmod.generalized_linear_model import GLM
from statsmodels.regression.linear_model import OLS, WLS
from statsmodels.regression.quantile_regression import QuantReg
from statsmodels.tools.sm_exceptions import ConvergenceWarning, IterationLimitWarning

from pyboot.core.errors import PybootValueError, warn
from pyboot.core.generics import coef
from pyboot.core.types import BoolArray, FloatArray, IntArray
from pyboot.models.foreign.cases import (
    ForeignCases,
    Options,
    OrdinaryModel,
    independent_columns,
    library_at_work,
    still_meaningful,
    unfaithful,
)
from pyboot.models.generalized.families import binomial, poisson
from pyboot.models.generalized.laws import Response
from pyboot.models.generalized.problem import GlmProblem
from pyboot.models.generalized.separation import limits_along, unbounded_sides
from pyboot.models.least_squares import least_squares
from pyboot.models.refittable import Refittable, Regression, Stack, starting_values

_FORMULA_PARTS = ("formula", "design_info", "model_spec")
_USE_BOOT = "Use boot, with a statistic that fits the model."


def unwrapped(fit: Any) -> Any:
    """The result whose figures are plain arrays."""
    return getattr(fit, "_results", fit)


def parameter_names(fit: Any) -> list[str]:
    """A name for each parameter. With an equation for each outcome, such as "4:Intercept"."""
    model, shape = fit.model, np.shape(unwrapped(fit).params)
    names = [str(name) for name in model.data.param_names]
    if len(shape) == 2:
        outcomes = list(getattr(model, "_ynames_map", {}).values())[1:] or range(shape[1])
        names = [f"{outcome}:{name}" for outcome in outcomes for name in names]
    return names if len(names) == np.prod(shape) else [f"x{k + 1}" for k in range(np.prod(shape))]


class StatsmodelsCases(ForeignCases):
    """A subclass says how its model's ``fit`` is called, and what else the model can do."""

    weights_name: ClassVar[str | None] = None  # the model's argument, if it takes weights

    def __init__(self, fit: Any) -> None:
        model = fit.model
        if model.exog is None or model.endog is None:
            raise unfaithful(fit, "it holds no data, or no regressors", _USE_BOOT)
        n_data = len(model.endog) + len(missing := getattr(model.data, "missing_row_idx", []))
        complete = np.delete(np.arange(n_data), missing)
        self.arguments = {
            name: value
            for name, value in model._get_init_kwds().items()
            if value is not None and name not in (*_FORMULA_PARTS, "missing_idx")
        }
        weights = np.asarray(self.arguments.get(self.weights_name, np.ones(len(complete))), float)
        self.kept = np.flatnonzero(weights)  # of the model's rows, those that are cases
        super().__init__(fit, n_data, complete[self.kept])
        self.table, self.index = _users_table(model, n_data, complete)
        self.x, self.root_weights = model.exog[self.kept], np.sqrt(weights[self.kept])
        if not independent_columns(self.x).all():
            raise unfaithful(fit, "its regressors are collinear", "Drop those that are redundant.")
        self.choose_options(self.fit_options())

    def fit_options(self) -> Iterable[Options]:
        """The options that may have given the fit its coefficients."""
        return [{}]

    def covariance_options(self) -> Iterable[Options]:
        kind, given = self.fit.cov_type, self.fit.cov_kwds
        if kind.lower().startswith("hac"):  # it needs the rows in their order in time
            return []
        settings = ("groups", "use_correction", "df_correction", "scale", "scaling_factor")
        kwds = {name: given[name] for name in settings if given.get(name) is not None}
        options = {"cov_type": kind, "cov_kwds": kwds, "use_t": self.fit.use_t}
        return [options, options | {"cov_kwds": kwds | {"use_correction": False}}]

    def data(self) -> Any:
        return self.table

    def fitted_to(self, stack: Stack, options: Options, factors: FloatArray | None = None) -> Any:
        x = self._regressors(stack)
        if not independent_columns(x).all():
            raise PybootValueError(
                "Its regressors are collinear, as when a factor's level is not drawn. strata= "
                "keeps every level in each resample."
            )
        return self._result(stack, self._like_original(stack, x), options, factors)

    def coefficients_on(self, stack: Stack) -> FloatArray:
        x, found = self.x[stack.rows], np.full(len(coef(self.fit)), np.nan)
        kept = independent_columns(x)
        if not kept.all() and len(found) != len(kept):
            raise PybootValueError("Its regressors are collinear.")
        options = self.options if kept.all() else self.options | {"start_params": None}
        y_x = self._response(stack), x[:, kept]
        estimates = coef(self.at_infinity(self._result(stack, y_x, options)))
        if kept.all():
            return np.asarray(estimates)
        found[kept] = estimates
        return np.where(still_meaningful(x, kept), found, np.nan)

    def cluster_factors(self, codes: IntArray) -> list[str]:
        return ["the clusters' dummies"] if self._cluster_dummies(codes) is not None else []

    def _cluster_dummies(self, codes: IntArray) -> IntArray | None:
        """The columns that indicate one cluster each, if all clusters, or all but one, have one."""
        sizes = np.bincount(codes)
        if not 1 < len(sizes) <= self.x.shape[1] + 1:
            return None
        marked = codes[self.x.argmax(axis=0)]
        columns = np.flatnonzero((self.x == (codes[:, None] == marked)).all(axis=0))
        return columns if len(columns) >= len(sizes) - 1 else None

    def _regressors(self, stack: Stack) -> FloatArray:
        """As for `lm`, dummies for the clusters give each copy a level of its own."""
        x: FloatArray = self.x[stack.rows]
        if (dummies := self._cluster_dummies(stack.codes)) is not None:
            baselines = stack.codes.max() + 1 - len(dummies)
            x[:, dummies] = stack.copies[:, None] == np.arange(len(dummies)) + baselines
        return x

    def _like_original(self, stack: Stack, x: FloatArray) -> tuple[Any, Any]:
        """The response and `x` with any names that they had, since the user's f may use them."""
        y, original = self._response(stack), self.fit.model.data.orig_exog
        if isinstance(original, pd.Series):
            return y, pd.Series(x[:, 0], name=original.name)
        is_named = isinstance(original, pd.DataFrame)
        return y, pd.DataFrame(x, columns=original.columns) if is_named else x

    def _response(self, stack: Stack) -> Any:
        y, rows = self.fit.model.data.orig_endog, self.kept[stack.rows]
        return y.take(rows).reset_index(drop=True) if hasattr(y, "iloc") else np.asarray(y)[rows]

    def _result(
        self, stack: Stack, y_x: tuple[Any, Any], options: Options, factors: Any = None
    ) -> Any:
        original, rows = self.fit.model, self.kept[stack.rows]
        arguments = {
            name: np.asarray(value)[rows] if np.ndim(value) else value
            for name, value in self.arguments.items()
        }
        if factors is not None:
            arguments[self.weights_name] = self.root_weights**2 * factors
        with library_at_work() as caught:
            model = self.new_model(stack, y_x, arguments)
            result = model.fit(**self._on_stack(options, stack))
        own = unwrapped(result)
        if own.params.ndim == 2 and len(np.unique(model.endog)) < original.J:
            raise PybootValueError("It lacks one of the outcomes.")
        if not np.isfinite(own.params).all():
            raise PybootValueError("Its estimates are not finite.")
        failures = (ConvergenceWarning, IterationLimitWarning)
        has_failed = any(issubclass(each.category, failures) for each in caught)
        own.converged = getattr(own, "converged", True) and not has_failed
        for old, new in (original, model), (original.data, model.data):  # so that it can predict
            vars(new).update({key: x for key, x in vars(old).items() if key in _FORMULA_PARTS})
        return result

    def new_model(self, stack: Stack, y_x: tuple[Any, Any], arguments: Options) -> Any:
        """The model of a resample, before it is fitted."""
        return type(self.fit.model)(*y_x, **arguments)

    def _on_stack(self, options: Options, stack: Stack) -> Options:
        """The options of a fit, with any groups of a clustered covariance drawn too."""
        drawn = dict(options)
        if "cov_kwds" in options:
            drawn["cov_kwds"] = self._on_stack(options["cov_kwds"], stack)
        if "groups" in options:
            groups = options["groups"]
            ways = np.transpose(groups) if isinstance(groups, tuple) else np.asarray(groups)
            drawn["groups"] = np.apply_along_axis(self.labels_on, 0, ways, stack)
        return drawn

    def labels_on(self, labels: Any, stack: Stack) -> IntArray:
        """Number the groups that the model's rows belong to, for the rows of a resample."""
        return stack.told_apart(pd.factorize(np.asarray(labels)[self.kept])[0])


def _users_table(model: Any, n_data: int, complete: IntArray) -> tuple[Any, Any]:
    """The data that the model was given, and their row labels, as far as it knows them."""
    labels = model.data.row_labels
    all_labels = labels if len(complete) == n_data else None
    table = getattr(model.data, "frame", model.data.orig_exog)
    if not isinstance(table, pd.DataFrame):
        return table if isinstance(table, dict) else None, all_labels
    # A formula's model holds the user's own table, which may have been sorted or cut since.
    if len(table) == n_data and table.index[complete].equals(labels):
        return table, table.index
    return None, all_labels


class LeastSquaresCases(StatsmodelsCases):
    """OLS and WLS."""

    supports, weights_name = ("case", "residual", "weights"), "weights"

    def __init__(self, fit: Any) -> None:
        if np.ndim(fit.params) != 1:
            raise unfaithful(fit, "it has several responses", "Fit one at a time.")
        super().__init__(fit)
        self.response = np.asarray(fit.model.endog, dtype=np.float64)[self.kept]
        self.fitted = self.x @ unwrapped(fit).params

    def new_model(self, stack: Stack, y_x: tuple[Any, Any], arguments: Options) -> Any:
        return (WLS if "weights" in arguments else OLS)(*y_x, **arguments)

    def regression(self) -> Regression:
        roots = self.root_weights
        return Regression(
            self.x * roots[:, None], self.response * roots, self.response - self.fitted
        )

    def ordinary_model(self) -> OrdinaryModel:
        return OrdinaryModel(np.column_stack([self.x, self.response]), self.root_weights**2)

    def modified_residuals(self) -> FloatArray:
        x, y, *_ = self.regression()
        solution = least_squares(x, y, tol=0)
        leverages = np.square(solution.qr.q()).sum(axis=1)
        return self.adjusted_for_leverage(solution.residuals, leverages.round(14))

    def refit_response(self, response: FloatArray) -> Any:
        stack = self.as_stack()
        y, x = self._like_original(stack, self.x)
        return self._result(stack, (0 * y + response.reshape(y.shape), x), self.options)


class QuantileCases(StatsmodelsCases):
    def fit_options(self) -> Iterable[Options]:
        longer = {"max_iter": max(1000, self.fit.iterations)}
        return [{"q": self.fit.q} | longer | tight for tight in ({}, {"p_tol": 1e-10})]

    def covariance_options(self) -> Iterable[Options]:
        return (
            {"kernel": kernel, "bandwidth": bandwidth, "vcov": kind}
            for kernel in ("epa", "gau", "cos", "biw", "par")
            for bandwidth in ("hsheather", "bofinger", "chamberlain")
            for kind in ("robust", "iid")
        )


class CoxCases(StatsmodelsCases):
    def covariance_options(self) -> Iterable[Options]:
        groups = getattr(self.fit, "groups", self.fit.model.groups)
        return [{}] if groups is None else [{"groups": groups}, {}]

    def new_model(self, stack: Stack, y_x: tuple[Any, Any], arguments: Options) -> Any:
        if not arguments["status"].any():
            raise PybootValueError("It has no events.")
        if "strata" in arguments:
            arguments["strata"] = self.labels_on(self.arguments["strata"], stack)
        return PHReg(*y_x, **arguments | {"ties": self.fit.model.ties})


class GenericLikelihoodCases(StatsmodelsCases):
    """The discrete models, and any other that a search fits."""

    def fit_options(self) -> Iterable[Options]:
        used = getattr(self.fit, "mle_settings", {})
        options = {"method": used.get("optimizer", "newton"), "disp": False}
        options |= {name: used[name] for name in ("maxiter", "gtol", "tol") if name in used}
        return [options, options | {"start_params": np.array(coef(self.fit))}]

    def starting_at(self, start: Any) -> Refittable:
        other = copy.copy(self)
        other.options = self.options | {"start_params": starting_values(start, coef(self.fit))}
        return other

    def at_infinity(self, fit: Any) -> Any:
        own = unwrapped(fit)
        sides = _unbounded(own)
        if sides is None:
            return fit
        warn(
            "Separation makes some coefficients of a fit infinite, and they count as such. The "
            "finite figures at which statsmodels stopped would understate their spread."
        )
        limit = copy.copy(own)
        limit.params, limit._cache = limits_along(sides, own.params), {}
        return type(fit)(limit)


def _unbounded(result: Any) -> BoolArray | None:
    """As for `glm`: which coefficients can run to infinity, and which way."""
    model, links = result.model, families.links
    family = getattr(model, "family", None) if type(model) is GLM else None
    if type(model) in (discrete_model.Logit, discrete_model.Probit) or (
        isinstance(family, families.Binomial) and isinstance(family.link, links.Logit)
    ):
        canonical = binomial()  # statsmodels' probit and cloglog are kinds of its Logit link
    elif type(model) is discrete_model.Poisson or (
        isinstance(family, families.Poisson | families.NegativeBinomial)
        and isinstance(family.link, links.Log)
    ):
        canonical = poisson()
    else:
        return None
    y, x = np.asarray(model.endog, np.float64), np.asarray(model.exog, np.float64)
    prior = np.asarray(getattr(model, "var_weights", np.ones(len(y))), np.float64)
    problem = GlmProblem(x, Response(y, prior), canonical, np.zeros(len(y)))
    with np.errstate(all="ignore"):
        means = np.clip(result.predict(), 1e-15, 1e300 if canonical == poisson() else 1 - 1e-15)
        return unbounded_sides(problem, problem.at(np.asarray(canonical.linkfun(means))))


class GeneralizedLinearCases(GenericLikelihoodCases):
    supports, weights_name = ("case", "weights"), "var_weights"

    def fit_options(self) -> Iterable[Options]:
        if (self.fit.model.freq_weights != 1).any():
            raise unfaithful(
                self.fit,
                "with freq_weights a row is several cases, which a resample must draw one by one",
                "Repeat the rows, as by data.loc[data.index.repeat(counts)]. For sampling weights, "
                "use var_weights.",
            )
        if self.fit.method == "IRLS":
            return [{}, {"start_params": np.array(coef(self.fit))}]
        return super().fit_options()

    def covariance_options(self) -> Iterable[Options]:
        # The model remembers the scale of its latest fit alone, which need not be this one.
        scales = (None, "X2", "dev", float(self.fit.scale))
        kinds = super().covariance_options()
        return [kind | {"scale": scale} for kind in kinds for scale in scales]


_CASES: dict[type, type[StatsmodelsCases]] = {
    OLS: LeastSquaresCases,
    WLS: LeastSquaresCases,
    GLM: GeneralizedLinearCases,
    QuantReg: QuantileCases,
    PHReg: CoxCases,
    discrete_model.Logit: GenericLikelihoodCases,
    discrete_model.Probit: GenericLikelihoodCases,
    discrete_model.MNLogit: GenericLikelihoodCases,
    discrete_model.Poisson: GenericLikelihoodCases,
    discrete_model.NegativeBinomial: GenericLikelihoodCases,
    discrete_model.NegativeBinomialP: GenericLikelihoodCases,
    discrete_model.GeneralizedPoisson: GenericLikelihoodCases,
    count_model.ZeroInflatedPoisson: GenericLikelihoodCases,
    count_model.ZeroInflatedNegativeBinomialP: GenericLikelihoodCases,
    count_model.ZeroInflatedGeneralizedPoisson: GenericLikelihoodCases,
}


def cases_of(fit: Any, /) -> Refittable:
    """The cases of a known model, but not of a subclass: GEE is a GLM with dependent rows."""
    if type(fit.model) not in _CASES:
        known = ", ".join(each.__name__ for each in _CASES)
        raise unfaithful(fit, f"the models that can are {known}", _USE_BOOT)
    kind = type(unwrapped(fit)).__name__
    if kind.startswith(("L1", "Regularized")) or hasattr(fit, "constraints"):
        raise unfaithful(fit, "it does not keep its penalty or its constraints", _USE_BOOT)
    return _CASES[type(fit.model)](fit)
