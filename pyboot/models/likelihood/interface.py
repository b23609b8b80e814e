"""`mle` and `mle2`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from pyboot.core.call import Call, capture_call
from pyboot.core.checks import as_choice, as_count, as_flag
from pyboot.core.coerce import as_vector
from pyboot.core.errors import bad_type, bad_value, warn, warn_unused
from pyboot.core.types import BoolArray, FloatArray
from pyboot.formula.parser import parse_formula
from pyboot.models.likelihood.dialects import Bbmle, Stats4
from pyboot.models.likelihood.formulas import of_formula
from pyboot.models.likelihood.functions import Likelihood, of_named_arguments, of_one_vector
from pyboot.models.likelihood.result import HESSIANS, LikelihoodFit, MleSettings, maximise
from pyboot.models.parametric.layout import by_name
from pyboot.models.parametric.variables import copied_arguments
from pyboot.optimizers.problem import METHODS


def mle(
    minuslogl: Callable[..., Any],
    start: Any = None,
    *,
    method: str | None = None,
    fixed: Mapping[str, Any] | None = None,
    nobs: int | None = None,
    lower: Any = None,
    upper: Any = None,
    control: Mapping[str, Any] | None = None,
) -> LikelihoodFit:
    """Estimate the arguments of a minus log-likelihood. R: ``stats4::mle``.

    The steps and the figures are R's. If R fails on the way, stops over 0.01 short of the maximum,
    or has a standard error over 5% off, you get the right ones with an `RDifferenceWarning`.

    Parameters
    ----------
    minuslogl : callable
        A function with an argument for each parameter, a number or a vector. Write R's ``lambda``
        as ``lambda_``. Defaults serve as starting values.
    start : dict or sequence, optional
    method : str, optional
        As for `optim`: "BFGS", or "L-BFGS-B" with bounds.
    fixed : dict, optional
        Parameters to hold at a value. NaN leaves an element of a vector free.
    nobs : int, optional
        The number of observations, for `BIC`.
    lower, upper : float, array_like or dict, optional
    control : dict, optional
        As for `optim`.

    Returns
    -------
    LikelihoodFit
        ``coef``, ``fullcoef``, ``vcov``, ``min`` and ``details``. For `coef`, `vcov`, `summary`,
        `logLik`, `AIC`, `BIC`, `anova`, `update`, `tidy`, `profile`, and `confint`, whose `method`
        is "spline" (R's, through the profile), "uniroot" (the profile, exactly) or "quad" (Wald).

    Examples
    --------
    >>> x, y = np.arange(11), [26, 17, 13, 12, 20, 5, 9, 8, 5, 4, 8]
    >>> def minuslogl(ymax=15, xhalf=6):
    ...     return -pb.sum(pb.dpois(y, ymax / (1 + x / xhalf), log=True))
    >>> pb.confint(pb.mle(minuslogl)).round(2)
           2.5 %  97.5 %
    ymax   17.88   34.62
    xhalf   1.66    6.48
    """
    if isinstance(minuslogl, str):
        raise bad_type("minuslogl", "be a function", minuslogl, "For a formula, use mle2.")
    arguments = {"start": start, "method": method, "fixed": fixed, "nobs": nobs}
    arguments |= {"lower": lower, "upper": upper, "control": control}
    call = capture_call("mle", minuslogl=minuslogl, **arguments)
    likelihood, first = of_named_arguments(minuslogl, start, _as_fixed(fixed))
    return _fit(likelihood, first, Stats4(), "optimHess", call, arguments)


def mle2(
    minuslogl: Callable[..., Any] | str,
    start: Any = None,
    method: str | None = None,
    *,
    fixed: Mapping[str, Any] | None = None,
    data: Any = None,
    subset: Any = None,
    vecpar: bool = False,
    parameters: Any = None,
    parnames: Any = None,
    skip_hessian: bool = False,
    hessian_method: str = "numDeriv",
    gr: Callable[..., Any] | None = None,
    lower: Any = None,
    upper: Any = None,
    control: Mapping[str, Any] | None = None,
    nobs: int | None = None,
    env: Mapping[str, Any] | None = None,
) -> LikelihoodFit:
    """Maximum likelihood, from a function or from a formula for a density. R: ``bbmle::mle2``.

    The result is that of `mle`, with bbmle's print-outs, Hessian and profiles.

    Parameters
    ----------
    minuslogl : callable or str
        A function as for `mle`, or a formula such as ``"y ~ dpois(exp(a + b * x))"``.
    start, method, fixed, lower, upper, control, nobs : optional
        As for `mle`. A formula needs `start`.
    data : DataFrame or dict, optional
        The variables of a formula. A function gets the entries that it has arguments for.
    subset : optional
        For a formula, as in `lm`. R ignores it.
    vecpar : bool, default False
        The function takes all parameters as one `NamedArray`, as for `optim`.
    parameters : list of str, optional
        Linear models for parameters of the formula, such as ``["a ~ group"]``. One starting value
        serves for the intercept.
    parnames : sequence of str, optional
        The names in that one vector; implies `vecpar`.
    skip_hessian : bool, default False
        Leave the Hessian until something needs it.
    hessian_method : {"numDeriv", "optimHess"}
    gr : callable, optional
        The gradient of the function, with the same arguments.
    env : dict, optional
        More variables and functions for a formula. Your own density ``dname(x, ..., log)`` goes
        here; with it ``rname(n, ...)`` for `simulate` and a parametric `Boot`, and for `predict`
        ``sname(...)``, which returns a dict with "mean" and "variance".

    Returns
    -------
    LikelihoodFit
        As for `mle`. From a formula, also for `predict`, `fitted`, `residuals`, `simulate`, and
        `Boot` by cases or parametric.

    Examples
    --------
    >>> d = {"x": np.arange(11), "y": [26, 17, 13, 12, 20, 5, 9, 8, 5, 4, 8]}
    >>> fit = pb.mle2("y ~ dpois(ymax / (1 + x / xhalf))", {"ymax": 15, "xhalf": 6}, data=d)
    >>> pb.coef(fit).round(3)
      ymax  xhalf
    24.993  3.057
    """
    arguments = {"start": start, "method": method, "fixed": fixed, "subset": subset}
    arguments |= {"parameters": parameters, "parnames": parnames, "lower": lower, "upper": upper}
    call = capture_call("mle2", minuslogl=minuslogl, data=data, **arguments)
    arguments |= {"control": control, "nobs": nobs, "vecpar": as_flag("vecpar", vecpar)}
    arguments |= {"skip_hessian": skip_hessian, "hessian_method": hessian_method}
    hessian = as_choice("hessian_method", hessian_method, tuple(HESSIANS))
    likelihood: Likelihood
    if isinstance(minuslogl, str):
        warn_unused("with a formula", vecpar=vecpar, parnames=parnames, gr=gr)
        values = _with_fixed(start, _as_fixed(fixed), minuslogl)
        likelihood, first = of_formula(minuslogl, values, parameters, data, subset, env)
    else:
        for name, value in (("parameters", parameters), ("subset", subset), ("env", env)):
            if value is not None:
                raise bad_value(name, "be left out unless minuslogl is a formula", value)
        if vecpar or parnames is not None:
            likelihood, first = of_one_vector(minuslogl, start, parnames, data, gr)
        else:
            likelihood, first = of_named_arguments(minuslogl, start, _as_fixed(fixed), data, gr)
    return _fit(likelihood, first, Bbmle(), hessian, call, arguments | {"data": data})


def _as_fixed(fixed: Any) -> Mapping[str, Any]:
    named = {} if fixed is None else by_name(fixed)
    if named is None:
        raise bad_type("fixed", "be a dict of parameters", fixed, "Write fixed={'a': 1}.")
    return named


def _with_fixed(start: Any, fixed: Mapping[str, Any], formula: str) -> Any:
    """`start` with the values of the formula's fixed parameters, which need none of their own."""
    named = by_name(start)
    if named is None:
        return start
    used = set(parse_formula(formula).right.names())
    return {**named, **{name: x for name, x in fixed.items() if name in used - named.keys()}}


def _fit(
    likelihood: Likelihood,
    start: FloatArray,
    dialect: Stats4,
    hessian_method: str,
    call: Call,
    arguments: dict[str, Any],
) -> LikelihoodFit:
    layout, method, control = likelihood.layout, arguments["method"], arguments["control"]
    held = layout.spread("fixed", _as_fixed(arguments["fixed"]), np.nan)
    free = np.isnan(held)
    start = np.where(free, start, held)
    lower, upper = layout.bounds(*(_for_all(arguments[side], free) for side in ("lower", "upper")))
    lower[~free], upper[~free] = -np.inf, np.inf
    is_bounded = np.isfinite([lower, upper]).any()
    if method is None:
        method = "L-BFGS-B" if is_bounded else "BFGS"
    chosen = METHODS[as_choice("method", method, tuple(METHODS))]
    if chosen.takes_start:
        for k in np.flatnonzero((start < lower) | (start > upper)):
            warn(f"The start of {layout.names[k]}, {start[k]:g}, is moved to its nearer bound.")
        start = start.clip(lower, upper)
    if not isinstance(control, Mapping | None):
        raise bad_type("control", "be a dict", control, "Write control={'maxit': 500}.")
    nobs = None if arguments["nobs"] is None else as_count("nobs", arguments["nobs"], 1)
    arguments = copied_arguments(arguments)
    control = arguments.get("control", {})
    settings = MleSettings(dialect, free, lower, upper, chosen.name, control, hessian_method, nobs)
    is_lazy = as_flag("skip_hessian", arguments.get("skip_hessian", False))
    fit = maximise(likelihood, start, settings, call, arguments, not is_lazy)
    if not fit.converged:
        cause = "Raise maxit" if "maxit" in control else "The likelihood may have no maximum"
        warn(f"The search did not converge (code {fit.convergence}). {cause}.")
    return fit


def _for_all(bound: Any, free: BoolArray) -> Any:
    """Spread unnamed bounds that cover only the free parameters over all of them."""
    if bound is None or free.all() or by_name(bound) is not None or np.size(bound) != free.sum():
        return bound
    values = as_vector("The bounds", bound)
    return values[(np.cumsum(free) - 1).clip(0)]
