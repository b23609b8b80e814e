"""``rlm`` and its result."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from pyboot.core.call import Call, capture_call
from pyboot.core.checks import as_choice, as_count, as_flag, as_number
from pyboot.core.coerce import as_vector
from pyboot.core.errors import PybootValueError, bad_value, warn
from pyboot.core.named_array import NamedArray
from pyboot.core.printing import format_number, format_vector, signif
from pyboot.core.types import FloatArray
from pyboot.formula.design import design_matrix
from pyboot.formula.frame import ModelFrame, model_frame
from pyboot.models.fit import FIT_FUNCTIONS, ModelFit
from pyboot.models.least_squares import QR, decompose
from pyboot.models.robust.psi import as_psi
from pyboot.models.robust.reweighting import ReweightingOptions, reweight
from pyboot.models.summaries import missing_lines

MAX_ITERATIONS = 100_000


class RobustFit(ModelFit):
    """What `rlm` returns: `s` is the scale, `w` the last weights, `conv` each step's change."""

    settings: ReweightingOptions
    start_weights: FloatArray | None
    y: FloatArray
    coefficients: NamedArray
    fitted_values: FloatArray
    residuals: FloatArray
    wresid: FloatArray
    weights: FloatArray
    w: FloatArray
    s: float
    conv: FloatArray
    converged: bool
    qr: QR

    @property
    def rank(self) -> int:
        """The number of coefficients."""
        return self.qr.rank

    @property
    def df_residual(self) -> float:
        """NaN, as in MASS: the reference distribution is normal."""
        return np.nan

    def refit(self, frame: ModelFrame) -> RobustFit:
        return _fit_frame(self.call, frame, self.settings, self.start_weights)

    def refit_call(self, formula: str, **arguments: Any) -> ModelFit:
        settings: dict[str, Any] = vars(self.settings) | {"w": self.start_weights}
        return rlm(formula, **settings | arguments)

    def __str__(self) -> str:
        steps, n = len(self.conv), self.frame.n
        outcome = f"Ran {steps} iterations without convergence"
        lines = [
            "Call:",
            str(self.call),
            f"Converged in {steps} iterations" if self.converged else outcome,
            "",
            "Coefficients:",
            format_vector(np.asarray(self.coefficients), self.design.names),
            "",
            f"Degrees of freedom: {n} total; {n - len(self.coefficients)} residual",
            *missing_lines(self.frame),
            f"Scale estimate: {format_number(signif(self.s, 3))}",
        ]
        return "\n".join(lines)


def rlm(
    formula: str,
    data: Any = None,
    weights: Any = None,
    *,
    subset: Any = None,
    na_action: str = "na.omit",
    method: str = "M",
    wt_method: str = "inv.var",
    model: bool = True,
    x_ret: bool = True,
    y_ret: bool = False,
    contrasts: Mapping[str, Any] | None = None,
    w: Any = None,
    init: Any = "ls",
    psi: Any = "psi.huber",
    scale_est: str = "MAD",
    k2: float = 1.345,
    maxit: int = 20,
    acc: float = 1e-4,
    test_vec: str = "resid",
    env: Mapping[str, Any] | None = None,
    **tuning: float,
) -> RobustFit:
    """Fit a linear model by M-estimation, which outliers move little. R: ``MASS::rlm``.

    Parameters
    ----------
    formula, data, weights, subset, na_action, contrasts, env
        As in `lm`.
    method : {"M"}
        MASS's "MM" is not available.
    wt_method : {"inv.var", "case"}
        Whether a weight of 2 means half the variance or two such rows.
    model, x_ret, y_ret : bool
        In R, which parts to keep. Here all are kept.
    w : array_like, optional
        The weights of the first fit, one for each row of `data`.
    init : "ls" or array_like
        Start from least squares, or from these coefficients.
    psi : {"psi.huber", "psi.bisquare", "psi.hampel"}
    scale_est : {"MAD", "Huber", "proposal 2"}
        How each step estimates the scale; the last two are the same, and are tuned by `k2`.
    maxit, acc, test_vec
        Stop once `test_vec` ("resid", "coef" or "w") changes by at most `acc` of its length, or
        with a warning after `maxit` steps.
    **tuning
        The constants of `psi`: `k` for Huber's, `c` for the bisquare, `a`, `b`, `c` for Hampel's.

    Returns
    -------
    RobustFit
        With ``.coefficients``, ``.residuals``, ``.fitted_values``, ``.s``, ``.w``, ``.conv`` and
        ``.converged``.

    Examples
    --------
    >>> pb.coef(pb.rlm("mpg ~ wt + hp", data=pb.data("mtcars")))
    (Intercept)          wt          hp
    36.58396014 -3.88013818 -0.02927872
    """
    as_choice("method", method, ("M",))
    for name, value in (("model", model), ("x_ret", x_ret), ("y_ret", y_ret)):
        as_flag(name, value)
    if isinstance(init, str):
        as_choice("init", init, ("ls",))
    settings = ReweightingOptions(
        psi=as_psi(psi, tuning),
        wt_method=as_choice("wt_method", wt_method, ("inv.var", "case")),
        init=None if init is None or isinstance(init, str) else np.array(as_vector("init", init)),
        scale_est=as_choice("scale_est", scale_est, ("MAD", "Huber", "proposal 2")),
        k2=as_number("k2", k2),
        maxit=as_count("maxit", maxit, 1, MAX_ITERATIONS),
        acc=as_number("acc", acc),
        test_vec=as_choice("test_vec", test_vec, ("resid", "coef", "w")),
    )
    if settings.k2 <= 0 or settings.acc < 0:
        raise bad_value("k2 and acc", "be positive", (k2, acc))
    frame = model_frame(
        formula,
        data,
        env=env,
        subset=subset,
        weights=weights,
        na_action=na_action,
        contrasts=contrasts,
        functions=FIT_FUNCTIONS,
    )
    start = None if w is None else np.array(as_vector("w", w))
    if start is not None and not (len(start) == frame.n_data and _are_weights(start)):
        raise bad_value("w", f"be {frame.n_data} finite numbers, none negative", w)
    call = capture_call("rlm", formula=formula, data=data, weights=weights, subset=subset)
    return _fit_frame(call, frame, settings, start)


def _are_weights(values: FloatArray) -> bool:
    return bool(np.isfinite(values).all() and (values >= 0).all() and values.any())


@np.errstate(all="ignore")
def _fit_frame(
    call: Call, frame: ModelFrame, settings: ReweightingOptions, start_weights: FloatArray | None
) -> RobustFit:
    response, design = frame.numeric_response(), design_matrix(frame)
    _check_problem(response, design.values, design.names, settings.init)
    offset = 0 if frame.offset is None else frame.offset
    weights = frame.row_weights()
    start = np.ones(frame.n) if start_weights is None else start_weights[frame.rows]
    x, y = design.values, response - offset
    if settings.wt_method == "case":
        step, scale, changes, converged = reweight(x, y, weights, start * weights, settings)
    else:
        roots = np.sqrt(weights)
        step, scale, changes, converged = reweight(
            x * roots[:, None], y * roots, None, start, settings
        )
    if not converged:
        warn(f"rlm failed to converge in {settings.maxit} steps. Raise maxit.")
    fitted = x @ step.coefficients + offset
    return RobustFit(
        call=call,
        frame=frame,
        design=design,
        settings=settings,
        start_weights=start_weights,
        y=response,
        coefficients=NamedArray(step.coefficients, design.names),
        fitted_values=fitted,
        residuals=response - fitted,
        wresid=step.residuals,
        weights=weights,
        w=step.weights,
        s=scale,
        conv=np.array(changes),
        converged=converged,
        qr=step.qr,
    )


def _check_problem(
    y: FloatArray, x: FloatArray, names: tuple[str, ...], init: FloatArray | None
) -> None:
    if y.ndim > 1 or not names:
        raise PybootValueError("rlm needs a single response and at least one coefficient.")
    qr = decompose(x)
    if qr.rank < len(names):
        aliased = [names[k] for k in qr.pivot[qr.rank :]]
        raise PybootValueError(
            f"rlm cannot fit {aliased}, which depend on the earlier columns. If a variable only "
            "lies far from zero, as Unix times do, subtract its mean first."
        )
    if init is not None and not (len(init) == len(names) and np.isfinite(init).all()):
        raise bad_value("init", f'be "ls" or {len(names)} finite coefficients', init)
