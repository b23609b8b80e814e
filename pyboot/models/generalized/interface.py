"""``glm`` itself: its arguments and their checks."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

from pyboot.core.alignment import require_same_order
from pyboot.core.call import capture_call
from pyboot.core.checks import as_choice, as_flag
from pyboot.core.coerce import as_vector
from pyboot.core.errors import warn
from pyboot.formula.frame import model_frame
from pyboot.models.fit import FIT_FUNCTIONS
from pyboot.models.generalized.control import as_control
from pyboot.models.generalized.families import as_family
from pyboot.models.generalized.fit import GeneralizedFit, GeneralizedSettings
from pyboot.models.generalized.separation import describe_infinite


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
