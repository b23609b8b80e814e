"""``boot_pval``. Davison and Hinkley (1997), sections 4.2 and 5.5."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from pyboot.core.checks import as_number
from pyboot.core.errors import PybootValueError, bad_value, unwarned, warn, warn_unused
from pyboot.core.types import FloatArray
from pyboot.distributions import pnorm, qnorm
from pyboot.htests.alternatives import as_alternative, sided_p_value
from pyboot.resampling.intervals.arguments import Scale, as_interval_source
from pyboot.resampling.intervals.bootstrap_ci import as_kinds
from pyboot.resampling.intervals.builder import ChosenStatistic, IntervalBuilder, choose_statistic
from pyboot.resampling.intervals.methods import Limits
from pyboot.resampling.result import BootResult, UndefinedError, as_result, present_replicates

_TIE = 1e-9  # values this near, as a share of the replicates' spread, differ only by rounding
_HALVINGS, _DECIMALS = 46, 12  # the bisection's result is rounded, so that 25 / 500 is just 0.05


def boot_pval(
    boot_res: BootResult,
    type: str | None = None,
    theta_null: float | None = None,
    *,
    alternative: str = "two.sided",
    index: int | str | Sequence[int | str] | None = None,
    var_t0: float | None = None,
    var_t: Any = None,
    t0: float | None = None,
    t: Any = None,
    L: Any = None,
) -> float:
    """A p-value from bootstrap replicates. R: ``boot.pval::boot.pval``.

    It is the smallest alpha at which `boot_ci`'s interval of level 1 - alpha leaves out
    `theta_null`, among those that the replicates can resolve: a two-sided percentile p-value is at
    least 2 / (R + 1).

    Replicates that follow the null hypothesis give (1 + k) / (R + 1) instead, where k of them are
    as extreme as the original value, or equal to it but for rounding.

    Parameters
    ----------
    boot_res : result of `boot`, `tsboot` or `Boot`
    type : {"perc", "basic", "norm", "stud", "bca", "null"}
        The interval to invert; or "null" for replicates simulated under the null hypothesis. The
        default is "null" for permutations, and otherwise "perc". A parametric bootstrap may be
        either, so it needs `type` or `theta_null`.
    theta_null : float, default 0
        The statistic's value under the null hypothesis. With "null" and two sides, the centre from
        which "as extreme" is measured.
    alternative : {"two.sided", "less", "greater"}
    index, var_t0, var_t, t0, t, L
        As for `boot_ci`.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> b = pb.boot(pb.data("aircondit")["hours"], pb.mean, R=999)
    >>> pb.boot_pval(b, theta_null=1000)
    0.002
    """
    result, alternative = as_result(boot_res), as_alternative(alternative)
    null = 0.0 if theta_null is None else as_number("theta_null", theta_null)
    kind = _read_kind(result, type, theta_null)
    chosen = choose_statistic(result, index, t0, t, var_t0, var_t, kind == "student")
    where = "on this type of p-value"
    warn_unused(where, L=None if kind == "bca" else L, var_t=None if kind == "student" else var_t)
    warn_unused(where, var_t0=None if kind in ("student", "normal") else var_t0)
    if kind == "null":
        warn_unused("on a one-sided count", theta_null=alternative != "two.sided" and null != 0)
        return _share_as_extreme(chosen, null, alternative)

    limits_at = getattr(IntervalBuilder(as_interval_source(result), chosen, Scale(), L, {}), kind)
    middle_half = limits_at(np.array([0.5]))  # gives, once, any error or warning of the interval
    if middle_half.ranks is None:  # normal limits, whose tails go on beyond the replicates
        lower, upper = middle_half.values[0]
        z = qnorm(0.75) * ((lower - null) + (upper - null)) / (upper - lower)
        return sided_p_value(alternative, float(pnorm(z)), float(pnorm(-z)))
    with unwarned():
        above, below = (_smallest_tail(limits_at, null, end) for end in (0, 1))
    return sided_p_value(alternative, below, above)


def _read_kind(result: BootResult, type: Any, theta_null: Any) -> str:
    if type is None:
        if result.scheme.why_no_intervals:
            return "null"
        if result.resamples is None and theta_null is None:
            raise PybootValueError(
                'If these data were simulated under the null hypothesis, give type="null". If '
                "they were simulated from the fitted model, give the theta_null to test."
            )
        return "percent"
    if isinstance(type, str) and type == "null":
        return type
    kinds = as_kinds(type)
    if len(kinds) > 1 or "all" in kinds:
        raise bad_value("type", 'name one kind of interval, or be "null"', type)
    return kinds.pop()


def _share_as_extreme(chosen: ChosenStatistic, centre: float, alternative: str) -> float:
    t0, t = chosen.t0, chosen.t[present_replicates(chosen.t)]
    if np.isnan(t0):
        raise UndefinedError("The statistic is missing (NaN) on the original data.")
    finite = t[np.isfinite(t)]
    low, middle, high = np.quantile(finite if len(finite) else 0.0, [0.05, 0.5, 0.95])
    slack = _TIE * (high - low) + 64 * np.spacing(max(abs(low), abs(high)))
    if alternative == "two.sided":
        if not low - slack <= centre <= high + slack:
            warn(
                f"The replicates lie around {middle:.4g}, but two sides are measured from "
                f"{centre:g}. Give the centre as theta_null, or a one-sided alternative."
            )
        t0, t = abs(t0 - centre), abs(t - centre)
    as_extreme = t <= t0 + slack if alternative == "less" else t >= t0 - slack
    return (1 + int(as_extreme.sum())) / (1 + len(t))


def _smallest_tail(limits_at: Callable[[FloatArray], Limits], null: float, end: int) -> float:
    """The one-sided level from which the lower (0) or upper (1) limit leaves out `null`."""

    def leaves_out(tail: float) -> bool:
        try:
            values, ranks, count = limits_at(np.array([1 - 2 * tail]))  # past 0.5 the limits cross
        except UndefinedError:  # BCa's limit has run off to one end
            return tail > 0.5
        if tail < 0.5 and ranks is not None and not 1 <= ranks[0, end] <= count:
            return False
        beyond = values[0, 0] - null if end == 0 else null - values[0, 1]
        return bool(beyond > 16 * np.spacing(abs(null)))

    kept, left_out = 0.0, 1.0
    for _ in range(_HALVINGS):
        middle = (kept + left_out) / 2
        kept, left_out = (kept, middle) if leaves_out(middle) else (middle, left_out)
    return max(round(left_out, _DECIMALS), 10.0**-_DECIMALS)
