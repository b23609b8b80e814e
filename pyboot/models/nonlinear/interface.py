"""`nls` and `getInitial`."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from pyboot.core.call import capture_call
from pyboot.core.checks import as_choice, as_flag
from pyboot.core.errors import PybootValueError, RDifferenceWarning, WarningsOnce, bad_value, warn
from pyboot.core.named_array import NamedArray
from pyboot.core.types import FloatArray
from pyboot.formula.parser import parse_formula
from pyboot.formula.scope import Scope, Table
from pyboot.formula.terms import as_formula
from pyboot.models.nonlinear.control import NlsControl, as_control
from pyboot.models.nonlinear.curve import NlsCurve, self_start_in
from pyboot.models.nonlinear.fitting import NlsSettings, solve, solve_separable
from pyboot.models.nonlinear.result import NonlinearFit, fit_at
from pyboot.models.nonlinear.self_starting import SELF_STARTS
from pyboot.models.parametric.layout import ParameterLayout, read_named_start, require_within
from pyboot.models.parametric.variables import copied_arguments, find_variables


def nls(
    formula: str,
    data: Any = None,
    start: Any = None,
    control: Mapping[str, Any] | None = None,
    algorithm: str = "default",
    trace: bool = False,
    subset: Any = None,
    weights: Any = None,
    na_action: str = "na.omit",
    model: bool = False,
    lower: Any = None,
    upper: Any = None,
    *,
    env: Mapping[str, Any] | None = None,
) -> NonlinearFit:
    """Fit a curve by nonlinear least squares. R: ``stats::nls``.

    The steps and the figures are R's. Where its steps fail on the way, as they do on data without
    noise, or its derivatives give standard errors that are over 5% off, you get the least-squares
    fit with an `RDifferenceWarning`. A model that has no such fit is an error that names the
    parameter at fault.

    Parameters
    ----------
    formula : str
        Such as ``"rate ~ Vm * conc / (K + conc)"``, in R's arithmetic. Without a left side, the
        right side is the residual. ``Vm[state]`` picks from a vector parameter by a factor.
    data : DataFrame or dict, optional
    start : dict, optional
        The parameters, each with a starting number or vector. `SSlogis`, `SSmicmen`, `SSasymp`
        and `SSasympOrig` need none.
    control : dict, optional
        See `nls_control`. With fewer iterations, a looser `tol` or `warnOnly`, the fit ends
        wherever R's does.
    algorithm : {"default", "plinear", "port"}
        With "plinear", the right side is a vector or ``cbind(...)`` whose columns get linear
        coefficients, which need no start. "port" is for bounds: it finds the minimum that R's
        PORT routines do, by Gauss-Newton steps or else by SciPy's ``least_squares``.
    trace : bool, default False
        Print the sum of squares and the parameters at each Gauss-Newton step.
    subset, weights, na_action : optional
        As for `lm`.
    model : bool
        The fit keeps its rows either way.
    lower, upper : float, array_like or dict, optional
    env : dict, optional
        More variables, and functions for the formula to call.

    Returns
    -------
    NonlinearFit
        For `summary`, `coef`, `vcov`, `confint` (by profile), `profile`, `predict`, `fitted`,
        `residuals`, `deviance`, `logLik`, `AIC`, `BIC`, `anova`, `update`, `tidy` and `Boot`.

    References
    ----------
    Bates and Watts (1988), *Nonlinear Regression Analysis and Its Applications*.

    Examples
    --------
    >>> treated = pb.data("Puromycin").query("state == 'treated'")
    >>> fit = pb.nls("rate ~ Vm * conc / (K + conc)", treated, start={"Vm": 200, "K": 0.05})
    >>> pb.coef(fit).round(4)
          Vm        K
    212.6836   0.0641
    """
    algorithm = as_choice("algorithm", algorithm, ("default", "plinear", "port"))
    checked, trace = as_control(control), as_flag("trace", trace)
    as_flag("model", model)
    selection = {"subset": subset, "weights": weights, "na_action": na_action}
    with WarningsOnce(), np.errstate(all="ignore"):
        curve, first = _curve_and_start(
            as_formula(formula), data, start, env, selection, checked.tol
        )
        low, high = curve.layout.bounds(lower, upper)
        if lower is not None or upper is not None:
            algorithm = _algorithm_for(algorithm, np.isfinite([low, high]).any())
            first = first.clip(low, high) if start is None else first
            require_within(curve.layout.names, first, low, high)
        if algorithm == "plinear":
            curve, stop = solve_separable(curve, first, checked, trace)
            settings = NlsSettings(algorithm, checked, *curve.layout.bounds(None, None))
        else:
            settings = NlsSettings(algorithm, checked, low, high)
            stop = solve(curve, first, settings, trace)
    arguments = {"data": data, "start": start, "control": control, "algorithm": algorithm}
    arguments |= selection | {"lower": lower, "upper": upper}
    name = "parent.frame()" if data is None else capture_call("nls").argument("data", 1)
    return fit_at(stop, curve, settings, name, copied_arguments(arguments))


def getInitial(object: str, data: Any, *, env: Mapping[str, Any] | None = None) -> NamedArray:
    """The starting values that a self-starting curve finds. R: ``stats::getInitial``.

    Parameters
    ----------
    object : str
        A formula whose right side is `SSlogis`, `SSmicmen`, `SSasymp` or `SSasympOrig`.
    data : DataFrame or dict
    env : dict, optional
        More variables and functions.

    Examples
    --------
    >>> treated = pb.data("Puromycin").query("state == 'treated'")
    >>> pb.getInitial("rate ~ SSmicmen(conc, Vm, K)", treated).round(4)
          Vm        K
    212.6837   0.0641
    """
    if self_start_in(parse_formula(as_formula(object)).right) is None:
        raise bad_value("object", f"have one of {', '.join(SELF_STARTS)} as its right side", object)
    with np.errstate(all="ignore"):
        curve, start = _curve_and_start(object, data, None, env, {}, NlsControl().tol)
    return NamedArray(start, curve.layout.names)


def _algorithm_for(asked: str, is_bounded: Any) -> str:
    if not is_bounded or asked == "port":
        return asked
    if asked == "plinear":
        raise bad_value("algorithm", 'be "port" with lower or upper', asked)
    warn('R ignores lower and upper unless algorithm="port". We keep to them.', RDifferenceWarning)
    return "port"


def _curve_and_start(
    formula: str, data: Any, start: Any, env: Any, selection: dict[str, Any], tol: float
) -> tuple[NlsCurve, FloatArray]:
    tree = parse_formula(formula)
    sides = [tree.right] if tree.left is None else [tree.left, tree.right]
    own = self_start_in(tree.right) if start is None else None
    if own is not None:
        values = {name: np.ones(1) for name in own[2]}
    elif start is None:
        values = _ones_for_unknown([name for side in sides for name in side.names()], data, env)
    else:
        values = read_named_start(start)
    if not values:
        raise PybootValueError("The formula has no parameters to fit. Name them in start.")
    curve = NlsCurve(
        formula, ParameterLayout.of(values), find_variables(sides, values, data, env, **selection)
    )
    if own is None:
        return curve, np.concatenate(list(values.values()))
    x, used = curve.by_row(curve.compiler.numbers(own[1]), curve.n), curve.root_weights > 0
    if np.isnan(x).any():
        raise curve.variables.frame.infinite_value(own[1].text, np.where(np.isnan(x), x, 0))
    used &= np.isfinite(x)  # as log(0) is not, though the curve has a value there
    return curve, own[0].initial(x[used], curve.y[used], tol)


def _ones_for_unknown(names: list[str], data: Any, env: Any) -> dict[str, FloatArray]:
    """As in R, a name that cannot be found is a parameter that starts at 1."""
    scope, unknown = Scope(Table("data", data), env), {}
    for name in names:
        try:
            scope.value(name)
        except PybootValueError:
            unknown[name] = np.ones(1)
    if unknown:
        warn(f"There are no starting values, so {', '.join(unknown)} start at 1. Give start=.")
    return unknown
