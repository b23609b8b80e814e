"""`optimize` and `uniroot`: the optimum and the root of a function of one number."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_count, as_flag, as_number, as_positive
from pyboot.core.errors import (
    PybootTypeError,
    PybootValueError,
    RDifferenceWarning,
    WarningsOnce,
    bad_value,
    warn,
)
from pyboot.core.generics import tidy
from pyboot.core.lazy import pd
from pyboot.core.result import Listing
from pyboot.descriptive.brent_kernel import find_root, finite_stand_in
from pyboot.optimizers.arguments import OptimControl, read_numbers
from pyboot.optimizers.bracket import Bracket
from pyboot.optimizers.brent import TOLERANCE, Brent
from pyboot.optimizers.driver_kernel import answer
from pyboot.optimizers.method import Task
from pyboot.optimizers.objective import UserFunction
from pyboot.optimizers.review import is_suspect, probe, second_opinion


class MinimumResult(Listing):
    """Where `optimize` found the minimum, and the value there."""

    minimum: float
    objective: float


class MaximumResult(Listing):
    """Where `optimize` found the maximum, and the value there."""

    maximum: float
    objective: float


class RootResult(Listing):
    """What `uniroot` found. `init_it` is NaN unless the interval was extended."""

    root: float
    f_root: float
    iter: int
    init_it: float
    estim_prec: float


@tidy.register(MinimumResult)
@tidy.register(MaximumResult)
@tidy.register(RootResult)
def _tidy_fields(x: Listing) -> pd.DataFrame:
    return pd.DataFrame([x.entries()])


def optimize(
    f: Callable[..., Any],
    interval: Any = None,
    *,
    lower: float | None = None,
    upper: float | None = None,
    maximum: bool = False,
    tol: float = TOLERANCE,
    **kwargs: Any,
) -> Any:
    """A local minimum or maximum within an interval, by Brent's method. R: ``optimize``.

    Where R sees only a plateau, or its default `tol` is too coarse for a small x, the result is the
    optimum, and an `RDifferenceWarning` has R's figures.

    Parameters
    ----------
    f : callable
        ``f(x, **kwargs)`` takes one number and returns one.
    interval : array_like
        The search runs from its least value to its greatest.
    lower, upper : float
        The ends, in place of `interval`.
    maximum : bool
    tol : float
        The accuracy wanted in x.

    Returns
    -------
    MinimumResult or MaximumResult
        ``minimum`` or ``maximum``, and ``objective``, the value there.

    Examples
    --------
    >>> round(pb.optimize(lambda x, a: (x - a) ** 2, (0, 1), a=1 / 3).minimum, 6)
    0.333333
    """
    function = UserFunction("f", f, kwargs, "x")
    low, high = _read_interval(interval, lower, upper)
    sign = -1 if as_flag("maximum", maximum) else 1
    control = OptimControl()
    control.reltol = tol if tol is TOLERANCE else as_positive("tol", tol)
    method, task = Brent(), Task([high], control, ([low], [high]))
    with WarningsOnce(), np.errstate(all="ignore"):
        best = stop = answer(method.search(task), function, None, None, [], sign)
        if is_suspect(task, stop):
            best = probe(
                second_opinion(method, task, stop),
                lambda point: sign * function.number(np.float64(point[0])),
            )
        if best is not stop:
            warn(
                f"R stops at x = {stop.point[0]:.7g}, where f is {sign * stop.value:.7g}. "
                "These figures are those of the optimum.",
                RDifferenceWarning,
            )
    if maximum:
        return MaximumResult(maximum=best.point[0], objective=-best.value)
    return MinimumResult(minimum=best.point[0], objective=best.value)


optimise = optimize


def uniroot(
    f: Callable[..., Any],
    interval: Any = None,
    *,
    lower: float | None = None,
    upper: float | None = None,
    f_lower: float | None = None,
    f_upper: float | None = None,
    extendInt: str = "no",
    check_conv: bool = False,
    tol: float = TOLERANCE,
    maxiter: int = 1000,
    trace: int = 0,
    **kwargs: Any,
) -> RootResult:
    """A root of `f` where it changes sign, by Brent's method. R: ``uniroot``.

    Parameters
    ----------
    f : callable
        ``f(x, **kwargs)`` takes one number and returns one.
    interval : pair of float
    lower, upper : float
        The ends, in place of `interval`.
    f_lower, f_upper : float, optional
        The values at the ends, if they are known.
    extendInt : {"no", "yes", "downX", "upX"}
        Whether to widen an interval without a change of sign: on both sides, or as a falling or
        a rising function requires.
    check_conv : bool
        Whether reaching `maxiter` is an error rather than a warning.
    tol : float
        The accuracy wanted in x.
    maxiter : int
    trace : int
        1 reports the widening, and 2 each step of it.

    Returns
    -------
    RootResult
        ``root``, ``f_root``, ``iter``, ``init_it`` (steps of widening) and ``estim_prec``.

    Examples
    --------
    >>> round(pb.uniroot(lambda x: x**2 - 2, (0, 2), tol=1e-9).root, 6)
    1.414214
    """
    function = UserFunction("f", f, kwargs, "x")

    def value_at(x: float) -> float:
        return function.number(np.float64(x))  # it overflows as R's numbers do, where floats raise

    low, high = _read_interval(interval, lower, upper)
    if interval is not None and len(read_numbers("interval", interval)) > 2:
        raise bad_value("interval", "be two finite numbers", interval)
    extension = as_choice("extendInt", extendInt, ("no", "yes", "downX", "upX"))
    check_conv, tol = as_flag("check_conv", check_conv), as_positive("tol", tol)
    maxiter = as_count("maxiter", maxiter, 1)
    trace = int(trace) if isinstance(trace, bool) else as_count("trace", trace)
    with WarningsOnce(), np.errstate(all="ignore"):
        f_low = value_at(low) if f_lower is None else as_number("f_lower", f_lower, finite=False)
        f_high = value_at(high) if f_upper is None else as_number("f_upper", f_upper, finite=False)
        bracket = Bracket(value_at, [low, high], [f_low, f_high], maxiter, trace)
        bracket.enclose_root(extension)
        (low, high), (f_low, f_high) = bracket.ends, bracket.finite_values()
        found = find_root(
            lambda x: finite_stand_in(value_at(x)), low, high, f_low, f_high, tol, maxiter
        )
        if not found.converged:
            message = f"uniroot did not converge in {maxiter} iterations. Raise maxiter or tol."
            if check_conv:
                raise PybootValueError(message)
            warn(message)
        return RootResult(
            root=found.root,
            f_root=value_at(found.root),
            iter=found.iterations + bracket.steps,
            init_it=bracket.steps or math.nan,
            estim_prec=found.precision,
        )


def _read_interval(interval: Any, lower: Any, upper: Any) -> tuple[float, float]:
    if lower is None and upper is None and type(interval) in (list, tuple) and len(interval) == 2:
        low, high = interval  # the usual call, which is read here in a fifth of the time
        if type(low) in (int, float) and type(high) in (int, float) and -1e15 < low < high < 1e15:
            return float(low), float(high)
    if interval is not None:
        ends = read_numbers("interval", interval)
        if len(ends) < 2 or not all(map(math.isfinite, ends)):
            raise bad_value("interval", "be two finite numbers", interval)
        if lower is not None and upper is not None:
            warn("interval has no effect when lower and upper are both given.")
        lower = min(ends) if lower is None else lower
        upper = max(ends) if upper is None else upper
    elif lower is None or upper is None:
        raise PybootTypeError("Give interval, or both lower and upper.")
    low, high = as_number("lower", lower), as_number("upper", upper)
    if not low < high:
        raise bad_value("lower", f"be below upper, {high:g}", low)
    if not math.isfinite(abs(low) + abs(high)):
        raise bad_value("interval", "have a width and a middle that fit a double", (low, high))
    return low, high
