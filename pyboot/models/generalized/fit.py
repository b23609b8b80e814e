"""``glm`` and the fit that it returns. What scoring does not give is computed on first use."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np

from pyboot import stored
from pyboot.core.alignment import require_same_order
from pyboot.core.call import Call, capture_call
from pyboot.core.checks import as_choice, as_flag, require_memory
from pyboot.core.coerce import as_vector
from pyboot.core.errors import PybootValueError, bad_value, warn
from pyboot.core.named_array import NamedArray, with_names
from pyboot.core.printing import (
    format_number,
    format_numbers,
    format_text_vector,
    model_digits,
    signif,
)
from pyboot.core.result import read_only
from pyboot.core.scipy_routines import lapack
from pyboot.core.types import BoolArray, FloatArray
from pyboot.formula.design import design_matrix
from pyboot.formula.frame import ModelFrame, model_frame
from pyboot.models.fit import FIT_FUNCTIONS, ModelFit
from pyboot.models.generalized.families import GeneralizedFamily, as_family
from pyboot.models.generalized.laws import Response
from pyboot.models.generalized.path import GlmControl, as_control
from pyboot.models.generalized.problem import GlmProblem
from pyboot.models.generalized.response import as_response
from pyboot.models.generalized.scoring import ScoringResult, fit_problem
from pyboot.models.generalized.separation import describe_infinite, limits_along
from pyboot.models.least_squares import QR
from pyboot.models.summaries import missing_lines


class GeneralizedSettings(NamedTuple):
    """The arguments of `glm` that do not go into the model frame."""

    family: GeneralizedFamily
    control: GlmControl
    singular_ok: bool
    start: FloatArray | None
    etastart: FloatArray | str | None
    mustart: FloatArray | str | None


class GeneralizedFit(ModelFit):
    """What `glm` returns. As in R, `residuals` and `weights` are the working ones.

    Under separation, `unbounded` says of each coefficient whether it can run to -Inf and to +Inf.
    `is_as_in_r` is False where R's own fit fails, or stops somewhere else.
    """

    settings: GeneralizedSettings
    response: Response
    coefficients: NamedArray
    linear_predictors: FloatArray
    fitted_values: FloatArray
    weights: FloatArray
    deviance: float
    rank: int
    iter: int
    converged: bool
    boundary: bool
    unbounded: BoolArray | None = None
    is_as_in_r: bool = True

    @classmethod
    def of_frame(cls, call: Call, frame: ModelFrame, settings: GeneralizedSettings) -> Self:
        """Fit the model of a frame."""
        family, start = settings.family, settings.start
        response, design = as_response(frame, family), design_matrix(frame)
        if start is not None and len(start) != len(design.names):
            raise bad_value("start", f"have one value for each of {list(design.names)}", start)
        if start is not None and not np.isfinite(start).all():
            raise bad_value("start", "be finite", start, "In start=, give 0 for an aliased one.")
        # The model matrix, its decomposition for the standard errors, and the vectors of a step.
        require_memory("The fit", 8.0 * frame.n * (2 * len(design.names) + 24))
        problem = GlmProblem(design.values, response, family, _offset(frame))
        solution = fit_problem(problem, settings.control, _eta_start(frame, settings), start)
        coefficients = with_names(solution.coefficients, design.names)
        if solution.rank < len(design.names) and not settings.singular_ok:
            aliased = coefficients[np.isnan(coefficients)].names
            raise PybootValueError(f"The fit is singular: {aliased} depend on the earlier columns.")
        return cls(
            call=call,
            frame=frame,
            design=design,
            settings=settings,
            response=response,
            **solution._replace(coefficients=coefficients)._asdict(),
        )

    def refit(self, frame: ModelFrame) -> Self:
        return self.of_frame(self.call, frame, self.settings)

    def refit_call(self, formula: str, **arguments: Any) -> ModelFit:
        settings: dict[str, Any] = self.settings._asdict() | {"control": self.control}
        return glm(formula, **settings | arguments)

    def subproblem(self, columns: BoolArray, shift: Any = 0.0) -> GlmProblem:
        """The model of some of the columns, with `shift` added to the offset."""
        response, offset = Response(self.y, self.prior_weights), _offset(self.frame) + shift
        return GlmProblem(self.x[:, columns], response, self.family, offset)

    def submodel(self, columns: BoolArray, eta_start: FloatArray | None = None) -> ScoringResult:
        """Fit some of the columns."""
        problem = self.subproblem(columns)
        return fit_problem(problem, self.settings.control, eta_start)

    def at_infinity(self) -> Self:
        """This fit, with -Inf or +Inf for each coefficient that separation leaves unbounded."""
        if self.unbounded is None:
            return self
        limits = limits_along(self.unbounded, np.asarray(self.coefficients))
        return replace(self, coefficients=with_names(limits, self.design.names), is_as_in_r=False)

    def separation_lines(self) -> list[str]:
        """For print-outs, a note that names each infinite estimate, if there are any."""
        if self.unbounded is None:
            return []
        return [f"\nWARNING: separation: {describe_infinite(self.design.names, self.unbounded)}"]

    @property
    def family(self) -> GeneralizedFamily:
        """The distribution and the link."""
        return self.settings.family

    @property
    def control(self) -> dict[str, Any]:
        """The settings of the iteration."""
        return self.settings.control._asdict()

    @property
    def y(self) -> FloatArray:
        """The response; for a binomial family, the share of successes."""
        return read_only(self.response.y.view())

    @property
    def prior_weights(self) -> FloatArray:
        """The weights that were given, times any numbers of trials."""
        return read_only(self.response.weights.view())

    @property
    def offset(self) -> FloatArray | None:
        """The sum of the offsets, if there are any."""
        return None if self.frame.offset is None else self.frame.offset.copy()

    @property
    def residuals(self) -> FloatArray:
        """The residuals on the scale of the linear predictor."""
        return self.working_residuals(self.linear_predictors)

    @np.errstate(all="ignore")
    def working_residuals(self, eta: FloatArray) -> FloatArray:
        """The response's distance from a linear predictor, to first order."""
        curves = self.family.curves
        residuals = (self.y - curves.mean(eta)) / curves.slope(eta)
        return np.where(np.isnan(residuals) & (self.prior_weights == 0), 0, residuals)

    @property
    def df_residual(self) -> int:
        """The rows with a positive weight, less the rank."""
        return int(np.count_nonzero(self.prior_weights)) - self.rank

    @property
    def df_null(self) -> int:
        """The residual degrees of freedom without the terms."""
        return self.df_residual + self.rank - self.frame.terms.intercept

    @cached_property
    @np.errstate(all="ignore")
    def null_deviance(self) -> float:
        """The deviance with only the intercept and the offset."""
        if not self.frame.terms.intercept:
            means = self.family.curves.mean(_offset(self.frame))
        elif self.frame.offset is None:
            means = np.average(self.y, weights=self.prior_weights)
        else:
            is_intercept = np.array(self.design.assign) == 0
            return self.submodel(is_intercept, eta_start=self.linear_predictors).deviance
        unit_deviances = self.family.law.unit_deviance(self.y, means)
        return float(self.prior_weights @ np.where(self.y == means, 0, unit_deviances))

    @property
    def valid_means(self) -> FloatArray:
        """The fitted values, with a stand-in on rows of weight 0, whose own may leave the range."""
        return np.where(self.prior_weights > 0, self.fitted_values, 0.5)

    @property
    def parameter_count(self) -> int:
        """The rank, plus one for an estimated dispersion."""
        return self.rank + self.family.law.has_dispersion

    @cached_property
    @np.errstate(all="ignore")
    def aic(self) -> float:
        """Akaike's criterion; NaN for a quasi family, which has no likelihood."""
        value = self.family.law.log_likelihood(self.response, self.valid_means, self.deviance)
        return float(2 * self.parameter_count - 2 * value)

    @property
    def dispersion(self) -> float:
        """1 where the family fixes it, and otherwise Pearson's statistic over its df."""
        if not self.family.law.has_dispersion:
            return 1.0
        pearson = float(self.weights @ self.residuals**2)
        return pearson / self.df_residual if self.df_residual else math.nan

    @cached_property
    def qr(self) -> QR:
        """The decomposition under the working weights, without rows of prior weight zero."""
        kept, rows = np.flatnonzero(~np.isnan(self.coefficients)), self.prior_weights > 0
        if len(kept) == 0:
            return QR(np.zeros((rows.sum(), 0)), np.zeros(0), kept, len(self.coefficients))
        # Filled by column and decomposed in place, so that one copy of the matrix is enough.
        roots = np.sqrt(self.weights[rows])
        weighted = np.empty((len(roots), len(kept)), order="F")
        for position, column in enumerate(kept):
            weighted[:, position] = self.x[:, column][rows] * roots
        compact, tau, _, _ = lapack.dgeqrf(weighted, 64 * len(kept), True)
        return QR(compact, tau, kept, len(self.coefficients))

    def __str__(self) -> str:
        digits, names = model_digits(), self.design.names
        estimates = format_text_vector(format_numbers(self.coefficients, digits), names, gap=2)
        null, residual, aic = (
            format_number(signif(x, digits)) for x in (self.null_deviance, self.deviance, self.aic)
        )
        lines = [
            f"\nCall:  {self.call}\n",
            f"Coefficients:\n{estimates}\n" if names else "No coefficients\n\n",
            f"Degrees of Freedom: {self.df_null} Total (i.e. Null);  {self.df_residual} Residual",
            *missing_lines(self.frame),
            f"Null Deviance:\t    {null}",
            f"Residual Deviance: {residual} \tAIC: {aic}",
            *self.separation_lines(),
        ]
        return "\n".join(lines)


def _offset(frame: ModelFrame) -> FloatArray:
    return np.zeros(frame.n) if frame.offset is None else frame.offset


def _eta_start(frame: ModelFrame, settings: GeneralizedSettings) -> FloatArray | None:
    """Any starting predictor. As in R, `etastart` beats `start`, which beats `mustart`."""
    if settings.etastart is not None:
        return _on_rows("etastart", settings.etastart, frame)
    if settings.mustart is None or settings.start is not None:
        return None
    with np.errstate(all="ignore"):
        return np.asarray(settings.family.linkfun(_on_rows("mustart", settings.mustart, frame)))


def _on_rows(name: str, given: FloatArray | str, frame: ModelFrame) -> FloatArray:
    values = as_vector(name, frame.evaluate(given) if isinstance(given, str) else given)
    if len(values) != (frame.n if isinstance(given, str) else frame.n_data):
        raise bad_value(name, f"have one value for each of {frame.n_data} rows", given)
    return values if isinstance(given, str) else values[frame.rows]


def glm(
    formula: str,
    family: Any = "gaussian",
    data: Any = None,
    weights: Any = None,
    subset: Any = None,
    na_action: str = "na.omit",
    start: Any = None,
    etastart: Any = None,
    mustart: Any = None,
    offset: Any = None,
    control: Mapping[str, Any] | None = None,
    model: bool = True,
    method: str = "glm.fit",
    x: bool = False,
    y: bool = True,
    singular_ok: bool = True,
    contrasts: Mapping[str, Any] | None = None,
    *,
    epsilon: float | None = None,
    maxit: int | None = None,
    trace: bool | None = None,
    env: Mapping[str, Any] | None = None,
) -> GeneralizedFit:
    """Fit a generalized linear model. R: ``stats::glm``.

    The steps and figures are R's. Where R asks for a start, the fit finds its own. Where R stops
    materially short of the maximum, the fit goes on to it, and an `RDifferenceWarning` gives R's
    figures. Under separation the coefficients stay where R stops, and a warning and the print-outs
    name those that are infinite.

    Parameters
    ----------
    formula : str
        In R's syntax, as in `lm`. A binomial response is 0 or 1, logical, a factor whose first
        level is failure, a proportion with the trials as `weights`, or
        ``cbind(successes, failures)``.
    family : str or family
        "gaussian", "binomial", "poisson", "Gamma", "inverse.gaussian", "quasibinomial" or
        "quasipoisson"; for another link, ``pb.binomial(link="probit")`` and its like.
    data, weights, subset, na_action, offset, singular_ok, contrasts, env
        As in `lm`.
    start : array_like, optional
        Coefficients to start from.
    etastart, mustart : array_like or str, optional
        A linear predictor or a mean to start from, for each row of `data`.
    control : dict, optional
        "epsilon" (1e-8) is the relative change in deviance at which to stop, "maxit" (25) the most
        iterations, and "trace" prints each deviance.
    model, x, y : bool
        In R, which parts to keep. Here all are kept: ``.model``, ``.x`` and ``.y``.
    method : {"glm.fit"}
    epsilon, maxit, trace : optional
        Short for the entries of `control`, which they replace.

    Returns
    -------
    GeneralizedFit
        With ``.coefficients``, ``.fitted_values``, ``.linear_predictors``, ``.deviance``,
        ``.null_deviance``, ``.aic``, ``.iter``, ``.converged``, ``.prior_weights``,
        ``.df_residual``, ``.df_null``, and the working ``.residuals`` and ``.weights``.

    See Also
    --------
    summary, confint, predict, anova, drop1, coeftest, vcovHC, cv_glm, Boot

    Examples
    --------
    >>> fit = pb.glm("am ~ wt", "binomial", pb.data("mtcars"))
    >>> pb.coef(fit)
    (Intercept)          wt
       12.04037    -4.02397
    >>> pb.predict(fit, {"wt": [2.5, 3.5]}, type="response").round(3)
    array([0.879, 0.115])
    """
    as_choice("method", method, ("glm.fit",))
    for name, value in (("model", model), ("x", x), ("y", y)):
        as_flag(name, value)
    settings = GeneralizedSettings(
        as_family(family),
        as_control(control, epsilon=epsilon, maxit=maxit, trace=trace),
        as_flag("singular_ok", singular_ok),
        None if start is None else as_vector("start", start).copy(),
        _text_or_vector("etastart", etastart),
        _text_or_vector("mustart", mustart),
    )
    starts = {"etastart": etastart, "start": start, "mustart": mustart}
    if len(given := [name for name, value in starts.items() if value is not None]) > 1:
        warn(f"glm starts from {given[0]}, and so does not use {' or '.join(given[1:])}.")
    frame = model_frame(
        formula,
        data,
        env=env,
        subset=subset,
        weights=weights,
        offset=offset,
        na_action=na_action,
        contrasts=contrasts,
        functions=FIT_FUNCTIONS,
    )
    for name in ("etastart", "mustart"):
        require_same_order(name, starts[name], frame.source.index)
    call = capture_call("glm", formula=formula, family=settings.family, data=data)
    fit = GeneralizedFit.of_frame(call, frame, settings)
    if fit.unbounded is not None:
        terms = describe_infinite(fit.design.names, fit.unbounded)
        warn(
            f"glm: separation makes some estimates infinite: {terms}. Their figures and "
            "standard errors only show where the iteration stopped; confint gives limits."
        )
    return fit


def _text_or_vector(name: str, value: Any) -> Any:
    return value if value is None or isinstance(value, str) else as_vector(name, value).copy()


stored.keep_former_names(__name__)
