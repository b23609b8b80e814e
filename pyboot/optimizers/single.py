"""`optim` and `optimHess`: one problem at a time."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from pyboot.core.checks import as_flag
from pyboot.core.errors import WarningsOnce
from pyboot.core.named_array import with_names
from pyboot.core.types import FloatArray
from pyboot.optimizers.arguments import HESSIAN_CONTROLS, NO_LOWER, NO_UPPER, read_start
from pyboot.optimizers.bfgs_kernel import BFGS
from pyboot.optimizers.problem import OptimProblem
from pyboot.optimizers.result import COUNT_NAMES, OptimResult
from pyboot.optimizers.run import OptimRun, prepare


def optim(
    par: Any,
    fn: Callable[..., Any],
    gr: Callable[..., Any] | None = None,
    *,
    method: str = "Nelder-Mead",
    lower: Any = NO_LOWER,
    upper: Any = NO_UPPER,
    control: Mapping[str, Any] | None = None,
    hessian: bool = False,
    **kwargs: Any,
) -> OptimResult:
    """Minimise a function of several parameters, taking R's steps. R: ``optim``.

    Where R reports convergence materially short of the local optimum, or its Hessian would give
    standard errors that are over 5% off, the result is the right one, and an `RDifferenceWarning`
    has R's figures. Only a doubtful fit calls `fn` more often than R does.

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
        - ``ndeps`` (0.001 each): the steps of the differences. Both may be dicts by name.
        - ``maxit``: 500 evaluations for Nelder-Mead, 10,000 for SANN, otherwise 100 iterations.
        - ``reltol`` (1.5e-8) and ``abstol`` (-inf): when to stop.
        - ``trace`` (0) prints progress, every ``REPORT`` (10; SANN 100) iterations.
        - Nelder-Mead: ``alpha`` (1), ``beta`` (0.5), ``gamma`` (2), ``warn_1d_NelderMead``.
        - CG: ``type`` 1 (Fletcher-Reeves), 2 (Polak-Ribiere) or 3 (Beale-Sorenson).
        - L-BFGS-B: ``lmm`` (5; up to 1,000) updates kept; ``factr`` (1e7), ``pgtol`` (0) to stop.
        - SANN: ``temp`` (10) at the start; ``tmax`` (10) evaluations at each temperature.
    hessian : bool
        Whether to return the Hessian of `fn` at the result.
    **kwargs
        Passed to `fn` and `gr`. Each call gets its own copy of arrays, tables, lists and dicts.
        As in R, `par` goes to the first argument that they leave free, so ``fn(data, par)`` works.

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
    hessian = as_flag("hessian", hessian)
    run = prepare(par, fn, gr, method, lower, upper, control, hessian, kwargs)
    problem = run.problem
    problem.warn_of_settings(hessian)
    with WarningsOnce(), np.errstate(all="ignore"):
        estimate, outcome = run.minimise_and_check()
        counts = np.array([outcome.evaluations, outcome.gradients], float)
        return OptimResult(
            par=estimate,
            value=outcome.value * problem.control.fnscale,
            counts=with_names(counts, COUNT_NAMES),
            convergence=outcome.code,
            message=outcome.message,
            hessian=run.checked_hessian(estimate.tolist(), outcome.value) if hessian else None,
        )


class _HessianOnly(BFGS):
    """`optimHess` takes gradients as BFGS does, but never searches, so it reads fewer controls."""

    name = "optimHess"
    controls = HESSIAN_CONTROLS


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
    problem = OptimProblem(_HessianOnly(), control, len(point), names, gr is not None, True)
    run = OptimRun(problem, point, None, fn, gr, kwargs, names)
    with WarningsOnce(), np.errstate(all="ignore"):
        return run.checked_hessian(point)
