"""`empinf`, and the choice among its four estimators."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_number
from pyboot.core.errors import PybootValueError, RDifferenceWarning, bad_value, warn, warn_unused
from pyboot.core.types import FloatArray
from pyboot.resampling.groups import centre_within, stratum_sizes
from pyboot.resampling.influence import jackknife
from pyboot.resampling.influence.regression import regression_values
from pyboot.resampling.result import (
    BootResult,
    UndefinedError,
    as_result,
    column_of,
    evaluator_of,
    replicates_of,
)
from pyboot.resampling.statistic.evaluator import Evaluator, make_evaluator

_Jackknife = Callable[..., FloatArray]
_JACKKNIVES: dict[str, _Jackknife] = {
    "infinitesimal": jackknife.infinitesimal_values,
    "jackknife": jackknife.deletion_values,
    "positive": jackknife.duplication_values,
}


def empinf(
    boot_out: BootResult | None = None,
    data: Any = None,
    statistic: Callable[..., Any] | None = None,
    type: str | None = None,
    stype: str | None = None,
    index: int | str = 0,
    t: Any = None,
    strata: Any = None,
    eps: float = jackknife.DEFAULT_STEP,
    **kwargs: Any,
) -> FloatArray:
    """Empirical influence values of a statistic. R: ``boot::empinf``.

    Parameters
    ----------
    boot_out : result of `boot`, optional
        Supplies the data, the statistic and its extra arguments, `stype` and `strata`.
    data, statistic : optional
        As for `boot`; both are needed without `boot_out`.
    type : {"inf", "jack", "pos", "reg"}, optional
        The infinitesimal, usual or positive jackknife, or a regression of the replicates on the
        resample counts. The default is "reg" if `t` is given; else "inf" for ``stype="w"``; else
        "reg" if there are enough finite replicates, at least one a row; else "jack".
    stype : {"i", "f", "w"}, optional
        By default that of `boot_out`, or "w" without it.
    index : int or str, default 0
        The position or name of the statistic.
    t : array_like, optional
        Replicates to regress instead of those in `boot_out`.
    strata : array_like or column name, optional
        For use with `data`.
    eps : float, default 0.001
        The infinitesimal jackknife moves a weight of ``eps / n``.
    **kwargs
        Passed to the statistic.

    Returns
    -------
    ndarray
        One value a row or, after ``boot(cluster=)``, one a cluster in order of appearance.

    References
    ----------
    Davison and Hinkley (1997), *Bootstrap Methods and their Application*, section 2.7.

    Examples
    --------
    >>> ratio = lambda d, w: sum(d["x"] * w) / sum(d["u"] * w)
    >>> pb.empinf(data=pb.data("city"), statistic=ratio).round(2)
    array([-1.04, -0.58, -0.37, -0.19,  0.03,  0.11,  0.09,  0.2 ,  1.02,  0.73])
    """
    name = "" if type is None else as_choice("type", type, [*_JACKKNIVES, "regression"])
    method = _JACKKNIVES.get(name)  # None, unless the user chose a jackknife
    step = as_number("eps", eps)
    if not 0 < step <= 1:
        raise bad_value("eps", "be a small positive number, at most 1", eps)
    if method:
        warn_unused('unless type="reg"', t=t)
    must_regress = not method and (type is not None or t is not None)

    if boot_out is None:
        if must_regress:
            raise PybootValueError('type="reg" and t need boot_out, the result of boot().')
        if data is None or statistic is None:
            raise PybootValueError("empinf needs boot_out, or both data= and statistic=.")
        stype = "w" if stype is None else stype
        evaluator = make_evaluator(data, statistic, stype, strata, kwargs=kwargs)
        return _by_jackknife(evaluator, method, index, step)
    result = as_result(boot_out)
    warn_unused("with boot_out, which brings its own", data=data, strata=strata)
    of_run = evaluator_of(result)
    evaluator = of_run.replace(statistic, stype, kwargs)
    is_altered = evaluator.statistic is not of_run.statistic or not _repeats(kwargs, of_run.kwargs)
    if must_regress:
        if is_altered:
            raise PybootValueError("The regression uses the replicates: it takes no statistic.")
        _warn_of_step(step)
        return _by_regression(result, replicates_of(result, index, t), is_own=t is None)
    is_determined = len(result.t) >= evaluator.units and result.scheme.counts_vary
    would_regress = not method and is_determined and not evaluator.form.is_weights
    if is_altered:  # the replicates say nothing about another statistic
        if would_regress:
            message = "R regresses the old replicates here; we jackknife the new statistic."
            warn(message, RDifferenceWarning)
        return _by_jackknife(evaluator, method, index, step)

    column = column_of(result, index)
    if would_regress:
        try:
            values = _by_regression(result, result.t[:, column], is_own=True)
        except UndefinedError:
            pass  # too few finite replicates: R stops here, but the jackknife needs none
        else:
            _warn_of_step(step)
            return values
    _warn_if_r_forgets(evaluator, kwargs)
    return _by_jackknife(evaluator, method, column, step)


def default_influence(evaluator: Evaluator, index: Any = 0) -> FloatArray:
    """Influence values of a statistic, before any resample has been drawn."""
    return _by_jackknife(evaluator, None, index, jackknife.DEFAULT_STEP)


def _repeats(kwargs: dict[str, Any], known: dict[str, Any]) -> bool:
    """Whether the run had each of these extra arguments and, if a scalar, with this value."""
    return all(
        name in known and (not np.isscalar(value) or np.array_equal(value, known[name]))
        for name, value in kwargs.items()
    )


def _warn_of_step(step: float) -> None:
    warn_unused('unless type="inf"', eps=step != jackknife.DEFAULT_STEP)


def _warn_if_r_forgets(evaluator: Evaluator, repeated: dict[str, Any]) -> None:
    """R's jackknife gets only the extra arguments that are repeated, and defaults for the rest."""
    forgotten = evaluator.kwargs.keys() - repeated.keys()
    if not forgotten:
        return
    try:
        inspect.signature(evaluator.statistic).bind("data", "resample", **repeated)
    except (TypeError, ValueError):  # without defaults R stops, and so gives no wrong figure
        return
    warn(
        f"The jackknife uses {', '.join(sorted(forgotten))} as given to boot. R falls back on the "
        "statistic's defaults, and may find other influence values.",
        RDifferenceWarning,
    )


def _by_regression(result: BootResult, t: FloatArray, is_own: bool) -> FloatArray:
    evaluator = evaluator_of(result)
    if not result.scheme.counts_vary:
        raise UndefinedError(
            "Every permutation holds each row once, so there are no counts to regress on. "
            'Use type="jack".'
        )
    if is_own and jackknife.is_plain_mean(evaluator):  # linear in the counts: the fit is exact
        shares = stratum_sizes(evaluator.strata) / evaluator.units
        values = np.asarray(evaluator.values, dtype=np.float64)
        return centre_within(values - values[0], evaluator.strata) * shares
    return regression_values(result, evaluator.strata, t)


def _by_jackknife(
    evaluator: Evaluator, method: _Jackknife | None, index: Any, step: float
) -> FloatArray:
    """By this one of `_JACKKNIVES`, or without a `method` by the one that suits the statistic."""
    if method is jackknife.infinitesimal_values or (not method and evaluator.form.is_weights):
        return jackknife.infinitesimal_values(evaluator, index, step)
    _warn_of_step(step)
    return (method or jackknife.deletion_values)(evaluator, index)
