"""From a curve and a start to the least-squares estimate: R's, unless R fails or is wrong."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from pyboot.core.errors import PybootValueError, RDifferenceWarning, warn
from pyboot.core.materiality import LOG_LIKELIHOOD_SHORTFALL, STANDARD_ERROR_GAP
from pyboot.core.named_array import with_names
from pyboot.core.types import FloatArray
from pyboot.formula.parser import parse_formula
from pyboot.formula.syntax import Apply, Name
from pyboot.models.nonlinear.control import NlsControl
from pyboot.models.nonlinear.curve import LINEAR, NlsCurve
from pyboot.models.nonlinear.gauss_newton import (
    CONVERGED,
    LEFT_BOUNDS,
    GaussNewton,
    NlsStop,
    VariableProjection,
)
from pyboot.models.nonlinear.problem import NlsProblem, Tangent, length
from pyboot.models.nonlinear.trust_region import descend, judged
from pyboot.models.parametric.layout import ParameterLayout, blamed_for_start, numbered
from pyboot.optimizers.objective import show_point
from pyboot.optimizers.review import off_the_record

_PORT_TOLERANCE = 1e-7  # R's PORT routines end far closer to the minimum than its default steps


class NlsSettings(NamedTuple):
    """How to fit, apart from the curve and the start."""

    algorithm: str
    control: NlsControl
    lower: FloatArray
    upper: FloatArray


def solve(
    curve: NlsCurve, start: FloatArray, settings: NlsSettings, trace: bool = False
) -> NlsStop:
    """Gauss-Newton steps, and a trust region where they leave the bounds or fail."""
    problem, control = curve.problem(settings.lower, settings.upper), settings.control
    _require_enough_rows(curve, len(start))
    if settings.algorithm != "port":
        return _settle(
            curve, problem, start, GaussNewton(problem, control, trace).run(start), control
        )
    stop = _within_bounds(problem, start, control, trace)
    if stop.has_converged or (stop.iterations >= control.maxiter and control.wants_early_stop):
        return _settle(curve, problem, start, stop, control)
    return _rescue(curve, problem, start, stop)


def _within_bounds(
    problem: NlsProblem, start: FloatArray, control: NlsControl, trace: bool
) -> NlsStop:
    """Gauss-Newton steps within bounds, which are much quicker than a search by SciPy.

    If a step crosses some bounds, those parameters are held there and the others are fitted. The
    result has not converged unless that is a minimum.
    """

    def steps(problem: NlsProblem, start: FloatArray, trace: bool) -> NlsStop:
        tight = control._replace(tol=min(control.tol, _PORT_TOLERANCE))
        stop = GaussNewton(problem, tight, trace).run(start)
        is_close = stop.tangent.aliased is None and stop.offset <= 10 * tight.tol
        return stop._replace(message=CONVERGED) if is_close else stop

    stop = steps(problem, start, trace)
    if stop.message != LEFT_BOUNDS:
        return stop
    aim = stop.par + stop.tangent.step()
    par = aim.clip(problem.lower, problem.upper)
    free = par == aim
    if not free.any():
        return stop
    rest = steps(problem.holding(par, free), stop.par[free], False)
    par[free], residuals = rest.par, problem.y - rest.values
    tangent = Tangent(problem.jacobian(par, rest.values), residuals)
    presses_outward = (residuals @ tangent.jacobian * (aim - par))[~free] > 0
    is_lower = length(residuals) <= length(problem.y - stop.values)
    if not (rest.has_converged and presses_outward.all() and is_lower and tangent.aliased is None):
        return stop
    return rest._replace(par=par, tangent=tangent, iterations=stop.iterations + rest.iterations)


def solve_separable(
    curve: NlsCurve, start: FloatArray, control: NlsControl, trace: bool
) -> tuple[NlsCurve, NlsStop]:
    """R's "plinear". The curve comes back with the linear coefficients among its parameters."""
    root = curve.root_weights
    search = VariableProjection(
        root * curve.y, lambda par: root[:, None] * curve.columns(par), len(start), control, trace
    )
    search.values(start)
    first = search.shown(start)
    names = _linear_names(curve, len(search.linear))
    _require_enough_rows(curve, len(first))
    stop = search.run(start)
    search.values(stop.par)
    whole = replace(curve, layout=ParameterLayout(curve.layout.parts | {LINEAR: names}))
    free = np.full(len(first), np.inf)
    problem, stop = whole.problem(-free, free), stop._replace(par=search.shown(stop.par))
    return whole, _settle(whole, problem, np.nan_to_num(first, nan=1), stop, control)


def _linear_names(curve: NlsCurve, size: int) -> tuple[str, ...]:
    right, names = parse_formula(curve.formula).right, numbered(LINEAR, size)
    if not (
        isinstance(right, Apply) and right.function == "cbind" and len(right.arguments) == size
    ):
        return names
    labels = [key or (x.name if isinstance(x, Name) else "") for key, x in right.arguments]
    return tuple(f"{LINEAR}.{a}" if a else b for a, b in zip(labels, names, strict=True))


def _require_enough_rows(curve: NlsCurve, size: int) -> None:
    if (n := np.count_nonzero(curve.root_weights)) < size:
        raise PybootValueError(f"The model has {size} parameters, and only {n} rows to fit them.")


def _settle(
    curve: NlsCurve, problem: NlsProblem, start: FloatArray, stop: NlsStop, control: NlsControl
) -> NlsStop:
    """Keep R's result if it is right, or if the user asked for an early stop."""
    if stop.has_converged:
        is_doubtful = problem.has_doubtful_steps(stop.par, stop.values, stop.tangent.jacobian)
        is_loose = control.wants_early_stop or control.scaleOffset
        return _confirmed(curve, problem, stop) if is_doubtful and not is_loose else stop
    if control.wants_early_stop and stop.tangent.is_finite and stop.tangent.aliased is None:
        if not control.warnOnly:
            raise PybootValueError(
                f"nls stopped at {_shown(curve, stop.par)}: {stop.message}. Leave control at its "
                "defaults, or set warnOnly=True for the fit so far."
            )
        warn(f"nls did not converge: {stop.message}.")
        return stop
    best = _rescue(curve, problem, start, stop)
    verdict = "These figures are the least-squares estimates, found by a trust-region search."
    if _is_worse_than_constant(curve, problem, best):
        verdict = (
            "These figures, from a trust-region search, fit worse than a constant does, so they "
            "may be only a local minimum. Try another start."
        )
    warn(f"R's nls fails here: {stop.message}. {verdict}", RDifferenceWarning)
    return best


def _is_worse_than_constant(curve: NlsCurve, problem: NlsProblem, stop: NlsStop) -> bool:
    constant = curve.root_weights * np.average(curve.y, weights=curve.weights)
    return bool(np.ptp(curve.y)) and length(problem.y - stop.values) > length(problem.y - constant)


def _confirmed(curve: NlsCurve, problem: NlsProblem, stop: NlsStop) -> NlsStop:
    """R's result, unless better derivatives show its estimates or standard errors to be off."""
    with off_the_record():
        check = judged(problem, stop.par, stop.iterations)
    if check.tangent.aliased is None:
        gain = curve.n / 2 * math.log1p(check.offset**2)
        variances = [x.tangent.unscaled_covariance().diagonal() for x in (stop, check)]
        gap = abs(np.sqrt(variances[0] / variances[1]) - 1).max()
        if gain <= LOG_LIKELIHOOD_SHORTFALL and gap <= STANDARD_ERROR_GAP:
            return stop
    best = _rescue(curve, problem, stop.par, stop)
    sigma = length(problem.y - stop.values) / math.sqrt(max(curve.n - len(stop.par), 1))
    errors = sigma * np.sqrt(stop.tangent.unscaled_covariance().diagonal())
    warn(
        f"R's nls gives {_shown(curve, stop.par)} with standard errors {show_point(errors)}, as "
        "the steps of its derivatives do not suit these parameters. Ours are from steps that do.",
        RDifferenceWarning,
    )
    return best


def _rescue(curve: NlsCurve, problem: NlsProblem, start: FloatArray, stop: NlsStop) -> NlsStop:
    """Search again from the start and, failing that, from where R's steps ended."""
    with off_the_record():
        _require_good_start(curve, problem, start)
        best = descend(problem, start)
        if not best.has_converged and stop.iterations and np.isfinite(stop.par).all():
            other = descend(problem, stop.par)
            is_lower = length(problem.y - other.values) <= length(problem.y - best.values)
            best = other if other.has_converged and is_lower else best
    if best.has_converged and best.tangent.aliased is None:
        return best
    if best.tangent.is_finite and best.tangent.aliased is not None:
        cause = f"a singular gradient: {best.tangent.singularity(curve.layout.names)}"
    else:
        change = abs(best.par - start) / np.where(start == 0, 1, abs(start))
        cause = f"no minimum: {best.message}, and {curve.layout.names[change.argmax()]} moved most"
    raise PybootValueError(
        f"nls ended at {_shown(curve, best.par)} with {cause}. Try another start; if the estimates "
        "run off, the data do not determine that parameter, so fix or bound it."
    )


def _require_good_start(curve: NlsCurve, problem: NlsProblem, start: FloatArray) -> None:
    names, values = curve.layout.names, problem.values(start)
    if not math.isfinite(length(values)):
        row = curve.variables.frame.rows[np.nan_to_num(abs(values), nan=np.inf).argmax()]
        advice = blamed_for_start(lambda x: math.isfinite(length(problem.values(x))), names, start)
        raise PybootValueError(
            f"The model has no finite value at the start {_shown(curve, start)}, as for the row "
            f"at position {row}. {advice}"
        )
    tangent = Tangent(problem.careful_jacobian(start, values), problem.y - values)
    if tangent.aliased is not None:
        zeros = ", ".join(name for name, x in zip(names, start, strict=True) if x == 0)
        raise PybootValueError(
            f"The gradient is singular at the start {_shown(curve, start)}: "
            f"{tangent.singularity(names)}. Try another start"
            f"{f', such as one without 0 for {zeros}' if zeros else ''}, or drop a parameter."
        )


def _shown(curve: NlsCurve, par: FloatArray) -> str:
    return show_point(with_names(np.array(par), curve.layout.names))
