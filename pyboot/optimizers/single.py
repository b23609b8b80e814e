"""`optim` and `optimHess`: one problem at a time."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_flag
from pyboot.core.coerce import as_vector
from pyboot.core.errors import WarningsOnce, bad_type, bad_value, warn
from pyboot.core.named_array import named_if_any, with_names
from pyboot.core.types import FloatArray
from pyboot.optimizers.brent import minimise_on_interval
from pyboot.optimizers.control import read_control
from pyboot.optimizers.driver_kernel import answer
from pyboot.optimizers.objective import UserFunction
from pyboot.optimizers.problem import METHODS, Bounds, Problem, read_start
from pyboot.optimizers.result import COUNT_NAMES, OptimResult
from pyboot.optimizers.search import CONVERGED, Asking, Outcome, Point, SearchError, T

_NO_LOWER, _NO_UPPER = -math.inf, math.inf


def optim(
    par: Any,
    fn: Callable[..., Any],
    gr: Callable[..., Any] | None = None,
    *,
    method: str = "Nelder-Mead",
    lower: Any = _NO_LOWER,
    upper: Any = _NO_UPPER,
    control: Mapping[str, Any] | None = None,
    hessian: bool = False,
    **kwargs: Any,
) -> OptimResult:
    """Minimise a function of several parameters, taking R's steps. R: ``optim``.

    Parameters
    ----------
    par : array_like or dict
        Starting values. If they have names, `fn` gets a `NamedArray`.
    fn : callable
        ``fn(par, **kwargs)`` returns one number. Away from the start it may be NaN or infinite,
        except under L-BFGS-B; NumPy's floating-point warnings are off meanwhile.
    gr : callable, optional
        ``gr(par, **kwargs)`` returns the gradient; without it, central differences serve. For
        SANN it returns the next candidate instead.
    method : {"Nelder-Mead", "BFGS", "CG", "L-BFGS-B", "SANN", "Brent"}
    lower, upper : float, array_like or dict
        Bounds for L-BFGS-B and Brent. A dict bounds the parameters that it names.
    control : dict, optional
        - ``fnscale`` (1): `fn` is divided by it, so -1 maximises.
        - ``parscale`` (ones): the search runs on ``par / parscale``.
        - ``ndeps`` (0.001 each): the steps of the differences.
        - ``maxit``: 500 evaluations for Nelder-Mead, 10,000 for SANN, otherwise 100 iterations.
        - ``reltol`` (1.5e-8) and ``abstol`` (-inf): when to stop.
        - ``trace`` (0) prints progress, every ``REPORT`` (10; SANN 100) iterations.
        - Nelder-Mead: ``alpha`` (1), ``beta`` (0.5), ``gamma`` (2), ``warn_1d_NelderMead``.
        - CG: ``type`` 1 (Fletcher-Reeves), 2 (Polak-Ribiere) or 3 (Beale-Sorenson).
        - L-BFGS-B: ``lmm`` (5) updates kept; ``factr`` (1e7) and ``pgtol`` (0) say when to stop.
        - SANN: ``temp`` (10) at the start; ``tmax`` (10) evaluations at each temperature.
    hessian : bool
        Whether to return the Hessian of `fn` at the result.
    **kwargs
        Passed to `fn` and `gr`. Each call gets its own copy of arrays, tables, lists and dicts.

    Returns
    -------
    OptimResult
        ``par``, ``value``, ``counts`` (named function, gradient), ``message``, ``hessian``, and
        ``convergence``: 0 for success, 1 at ``maxit``, 10 for a degenerate simplex, 52 when
        L-BFGS-B's line search fails.

    References
    ----------
    Nash (1990), *Compact Numerical Methods for Computers*; Byrd, Lu, Nocedal and Zhu (1995),
    *SIAM J. Sci. Comput.* 16; Belisle (1992), *J. Appl. Probab.* 29.

    Examples
    --------
    >>> def loglik(theta, x):
    ...     return -(np.log(theta["sd"]) + np.mean(((x - theta["mean"]) / theta["sd"]) ** 2) / 2)
    >>> x = np.array([2.1, 3.4, 1.9, 5.0, 4.2])
    >>> fit = pb.optim({"mean": 0, "sd": 1}, loglik, x=x, control={"fnscale": -1})
    >>> fit.par.round(2)
    mean   sd
    3.32 1.19
    """
    method = as_choice("method", method, METHODS)
    hessian = as_flag("hessian", hessian)
    start, names = read_start(par, finite=method != "Brent")
    bounds = read_bounds(lower, upper, len(start), names)
    if bounds is not None and method not in ("L-BFGS-B", "Brent"):
        warn("bounds can only be used with method L-BFGS-B (or Brent)")
        method = "L-BFGS-B"
    settings = read_control(control, method, len(start), hessian)
    run = Run(Problem(method, settings, names, gr is not None and method != "SANN"), fn, gr, kwargs)
    run.problem.warn_of_settings(hessian)
    with WarningsOnce(), np.errstate(all="ignore"):
        if method == "Brent":
            estimate, outcome = run.on_interval(bounds)
        else:
            estimate, outcome = run.minimise(start, bounds)
            run.problem.advise(run.problem.scaled(start), outcome)
        return OptimResult(
            par=estimate,
            value=outcome.value * settings.fnscale,
            counts=with_names(
                np.array([outcome.evaluations, outcome.gradients], float), COUNT_NAMES
            ),
            convergence=outcome.code,
            message=outcome.message,
            hessian=run.hessian(estimate.tolist()) if hessian else None,
        )


def optimHess(
    par: Any,
    fn: Callable[..., Any],
    gr: Callable[..., Any] | None = None,
    *,
    control: Mapping[str, Any] | None = None,
    **kwargs: Any,
) -> FloatArray:
    """The Hessian of `fn` at `par`, by differences of the gradient. R: ``optimHess``.

    Parameters
    ----------
    par, fn, gr, **kwargs
        As for `optim`.
    control : dict, optional
        ``fnscale``, ``parscale`` and ``ndeps``, as for `optim`.

    Examples
    --------
    >>> pb.optimHess([1, 2], lambda p: p[0] ** 2 + 3 * p[0] * p[1] + 2 * p[1] ** 2).round(6)
    array([[2., 3.],
           [3., 4.]])
    """
    point, names = read_start(par)
    settings = read_control(control, "optimHess", len(point), True)
    run = Run(Problem("optimHess", settings, names, gr is not None), fn, gr, kwargs)
    with WarningsOnce(), np.errstate(all="ignore"):
        return run.hessian(point)


def read_bounds(lower: Any, upper: Any, n: int, names: tuple[str, ...] | None) -> Bounds | None:
    """One lower and one upper bound for each parameter; None if nothing is bounded."""
    if lower is _NO_LOWER and upper is _NO_UPPER:
        return None
    low = _read_bound("lower", lower, _NO_LOWER, n, names)
    high = _read_bound("upper", upper, _NO_UPPER, n, names)
    if any(a > b or a == math.inf or b == -math.inf for a, b in zip(low, high, strict=True)):
        raise bad_value("lower and upper", "leave room between them", (low, high))
    return (low, high) if any(map(math.isfinite, low + high)) else None


def _read_bound(
    name: str, bound: Any, default: float, n: int, names: tuple[str, ...] | None
) -> Point:
    if isinstance(bound, Mapping):
        if not set(bound) <= set(names or ()):
            raise bad_value(name, f"name only parameters, which are {list(names or ())}", bound)
        bound = [bound.get(key, default) for key in names or ()]
    values = as_vector(name, bound)
    if not 0 < len(values) <= n or n % len(values):
        raise bad_value(name, f"be one number, or one for each of the {n} parameters", bound)
    if np.isnan(values).any():
        raise bad_value(name, "not be missing", bound, f"For no bound use {default}.")
    return [*values.tolist()] * (n // len(values))


class Run:
    """A `Problem` joined to the user's functions. Arguments and results are in the user's units."""

    def __init__(self, problem: Problem, fn: Any, gr: Any, extras: dict[str, Any]) -> None:
        if gr is not None and not callable(gr):
            raise bad_type("gr", "be a function", gr, "Pass data by name, as in x=x.")
        self.problem = problem
        self.fn = UserFunction("fn", fn, extras, "par")
        self.gr = None if gr is None else UserFunction("gr", gr, extras, "par")

    def minimise(self, start: Point, bounds: Bounds | None) -> tuple[FloatArray, Outcome]:
        problem = self.problem
        if bounds is not None:
            ends = [problem.scaled(bound) for bound in bounds]  # a negative parscale swaps them
            bounds = np.minimum(*ends).tolist(), np.maximum(*ends).tolist()
        propose = None if self.gr is None else self._candidate
        outcome = self._answer(problem.search(problem.scaled(start), bounds, propose))
        return problem.unscaled(outcome.point), outcome

    def on_interval(self, bounds: Bounds | None) -> tuple[FloatArray, Outcome]:
        control = self.problem.control
        if len(control.parscale) > 1:
            rule = "hold one value for method='Brent'"
            raise bad_value("par", rule, len(control.parscale), "Choose another method.")
        if bounds is None or not math.isfinite(bounds[1][0] - bounds[0][0]):
            given = bounds or (_NO_LOWER, _NO_UPPER)
            raise bad_value("lower and upper", "be finite for method='Brent'", given)

        def value_at(x: float) -> float:
            return self.fn.number(named_if_any(np.array([x]), self.problem.names)) / control.fnscale

        x = minimise_on_interval(value_at, bounds[0][0], bounds[1][0], control.reltol)
        return np.array([x]), Outcome([x], value_at(x), math.nan, math.nan, CONVERGED)

    def hessian(self, par: Point) -> FloatArray:
        return self._answer(self.problem.hessian(self.problem.scaled(par)))

    def _answer(self, search: Asking[T]) -> T:
        problem, control = self.problem, self.problem.control
        try:
            end: T = answer(
                search, self.fn, self._gradient, problem.names, control.parscale, control.fnscale
            )
        except SearchError as error:
            raise problem.failure(error) from None
        return end

    def _call_gr(self, point: Point) -> FloatArray:
        assert self.gr is not None
        return self.gr.vector(self.problem.unscaled(point))

    def _gradient(self, point: Point) -> Point:
        control = self.problem.control
        gradient: Point = (self._call_gr(point) * control.parscale / control.fnscale).tolist()
        return gradient

    def _candidate(self, point: Point) -> Point:
        candidate: Point = self._call_gr(point).tolist()
        if not all(map(math.isfinite, candidate)):
            raise SearchError("gr proposed a point that is not finite", point, "Check gr.")
        return self.problem.scaled(candidate)
