"""`boot_ci`: which intervals to give, and what to say about those that do not exist."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from pyboot.core.call import capture_call
from pyboot.core.checks import suggestion
from pyboot.core.errors import (
    PybootTypeError,
    RDifferenceWarning,
    bad_type,
    bad_value,
    warn,
    warn_unused,
)
from pyboot.core.printing import round_decimals
from pyboot.core.types import FloatArray
from pyboot.resampling.intervals.arguments import (
    Scale,
    ScaleFunction,
    as_interval_source,
    as_levels,
)
from pyboot.resampling.intervals.builder import ChosenStatistic, IntervalBuilder, choose_statistic
from pyboot.resampling.intervals.methods import Limits
from pyboot.resampling.intervals.result import KINDS, BootIntervals, Interval
from pyboot.resampling.result import BootResult, UndefinedError

_SPELLINGS = {
    "all": "all",
    "normal": "normal",
    "basic": "basic",
    "studentized": "student",
    "studentised": "student",
    "percentile": "percent",
    "bca": "bca",
}
# The intervals that use each optional argument. The other arguments serve BCa.
_USERS = {"var_t": ["student"], "var_t0": ["normal", "student"]}
_OF_EMPINF = ("eps", "statistic", "stype")
_OPTIONS = ("boot_out", "conf", "type", "index", "var_t0", "var_t", "t0", "hdot", "hinv")


def boot_ci(
    boot_out: BootResult,
    conf: float | Sequence[float] = 0.95,
    type: str | Sequence[str] = "all",
    index: int | str | Sequence[int | str] | None = None,
    var_t0: float | None = None,
    var_t: Any = None,
    t0: float | None = None,
    t: Any = None,
    L: Any = None,
    h: ScaleFunction | None = None,
    hdot: ScaleFunction | None = None,
    hinv: ScaleFunction | None = None,
    **kwargs: Any,
) -> BootIntervals:
    """Bootstrap confidence intervals for one statistic. R: ``boot::boot.ci``.

    Parameters
    ----------
    boot_out : result of `boot`, `tsboot` or `Boot`
    conf : float or sequence of float, default 0.95
    type : str or sequence of str, default "all"
        Any of "norm", "basic", "stud", "perc" and "bca", or their full names. "all" gives those
        that exist for this result.
    index : int, str or a pair of them, optional
        The statistic, by position from 0, by name or by R's label (``"t2"``); the first by
        default. A pair means an estimate and its variance. Unlike R, we take the second statistic
        for a variance only if a pair or ``type="stud"`` says so.
    var_t0, var_t : optional
        The variance of the original value and of each replicate, for the studentized interval.
        `var_t0` also replaces the bootstrap variance in the normal interval.
    t0, t : optional
        The original value and the replicates of a statistic that is not in `boot_out`.
    L : array_like, optional
        Influence values for BCa; by default from `empinf`. They make BCa possible after a
        parametric bootstrap. They are used as given, so with strata of unequal sizes divide each
        by its stratum's size. The default does so where that moves a limit of R's by over 5% of
        the interval's width.
    h, hdot, hinv : callable, optional
        A monotone transformation to work on, its derivative (for variances), and the function
        that the limits pass through at the end, usually its inverse.
    **kwargs
        Passed to `empinf`. The statistic's extra arguments need not be repeated.

    Returns
    -------
    BootIntervals
        ``.normal``, ``.basic``, ``.student``, ``.percent`` and ``.bca`` each have ``.lower``,
        ``.upper`` and R's ``.matrix``, or are None.

    References
    ----------
    Davison and Hinkley (1997), *Bootstrap Methods and their Application*, chapter 5.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> b = pb.boot(pb.data("aircondit")["hours"], pb.mean, R=999)
    >>> ci = pb.boot_ci(b, type=["perc", "bca"])
    >>> ci.percent.lower < ci.bca.lower < ci.t0 < ci.percent.upper < ci.bca.upper
    True
    """
    call = capture_call(
        "boot_ci", boot_out=boot_out, conf=conf, type=type, index=index, t=t, h=h, hinv=hinv
    )
    result = as_interval_source(boot_out)
    levels, scale, named = as_levels("conf", conf), Scale(h, hdot, hinv), as_kinds(type)
    _check_extra_arguments(result, kwargs)
    chosen = choose_statistic(result, index, t0, t, var_t0, var_t, "student" in named)
    builder = IntervalBuilder(result, chosen, scale, L, kwargs)

    kinds = _kinds_to_try(named, result, chosen, has_influence=L is not None)
    influence_options = {name: kwargs.get(name) for name in _OF_EMPINF}
    _warn_of_unused(kinds, L=L, var_t=var_t, var_t0=var_t0, **influence_options)
    if var_t0 is not None or ("student" in kinds and chosen.var_t is not None):
        scale.check_derivative()
    found, reasons = _try_each(builder, kinds, levels)
    notes = [*_notes(result, chosen, builder, index is None and "all" in named), *reasons]
    if {"basic", "percent"} & set(found):
        _warn_if_r_drops_replicates(result, chosen, index)

    term, statistic = _labels(result, chosen.column)
    is_single = np.ndim(conf) == 0
    intervals: dict[str, Any] = {
        kind: _interval(kind, limits, levels, scale, is_single, statistic)
        for kind, limits in found.items()
    }
    return BootIntervals(
        R=len(builder.raw),
        t0=float(scale.back(builder.t0)),
        call=call,
        term=term,
        statistic=statistic,
        scale=_scale_line(h, hinv),
        notes=tuple(notes),
        **intervals,
    )


def as_kinds(value: Any) -> set[str]:
    """The fields that ``type=`` names; "all" stays as it is."""
    rule = "be among 'norm', 'basic', 'stud', 'perc', 'bca' and 'all'"
    words = [value] if isinstance(value, str) or not np.iterable(value) else list(value)
    if not words or not all(isinstance(word, str) for word in words):
        raise bad_type("type", rule, value)
    kinds = set()
    for word in words:
        fitting = {kind for name, kind in _SPELLINGS.items() if name.startswith(word.lower())}
        if len(fitting) != 1:
            raise bad_value("type", rule, word, suggestion(word, _SPELLINGS))
        kinds |= fitting
    return kinds


def _check_extra_arguments(result: BootResult, kwargs: dict[str, Any]) -> None:
    """A misspelt option must not pass for an argument of the statistic."""
    known = [*_OF_EMPINF, *(result.evaluator.kwargs if result.evaluator else ())]
    unknown = [] if "statistic" in kwargs else [name for name in kwargs if name not in known]
    if unknown:
        name = unknown[0]
        meant = "conf" if "level" in name else "type" if "method" in name else name
        hint = suggestion(meant, _OPTIONS)
        raise PybootTypeError(
            f"boot_ci has no argument {name!r}, nor was the statistic given one. {hint}".rstrip()
        )


def _kinds_to_try(
    named: set[str], result: BootResult, chosen: ChosenStatistic, has_influence: bool
) -> list[str]:
    possible = {"normal", "basic", "percent"}
    if chosen.var_t is not None:
        possible.add("student")
    if not result.scheme.why_no_bca and (has_influence or result.resamples is not None):
        possible.add("bca")
    wanted = named | possible if "all" in named else named
    return [kind for kind in KINDS if kind in wanted]


def _warn_of_unused(kinds: list[str], **given: Any) -> None:
    for name, value in given.items():
        users = _USERS.get(name, ["bca"])
        if not set(users) & set(kinds):
            titles = " and ".join(KINDS[kind][0] for kind in users)
            warn_unused(f"except on {titles} intervals", **{name: value})


def _try_each(
    builder: IntervalBuilder, kinds: list[str], levels: FloatArray
) -> tuple[dict[str, Limits], list[str]]:
    found: dict[str, Limits] = {}
    reasons = []
    for kind in kinds:
        try:
            found[kind] = getattr(builder, kind)(levels)
        except UndefinedError as error:
            reasons.append(f"No {KINDS[kind][0]} interval. {error}")
    if not found:
        raise UndefinedError(" ".join(reasons))
    for reason in reasons:
        warn(reason)
    if any(_is_extreme(limits) for limits in found.values()):
        warn(
            "extreme order statistics used as endpoints: "
            f"{len(builder.raw)} replicates are too few for this level. Raise R."
        )
    return found, reasons


def _is_extreme(limits: Limits) -> bool:
    ranks = limits.ranks
    return ranks is not None and bool(ranks.min() <= 1 or ranks.max() >= limits.among)


def _notes(
    result: BootResult, chosen: ChosenStatistic, builder: IntervalBuilder, by_default: bool
) -> list[str]:
    notes = []
    missing = len(chosen.t) - len(builder.raw)
    if missing:
        notes.append(f"{missing} of {len(chosen.t)} replicates are missing (NaN) and left out.")
    if by_default and chosen.column == 0 and chosen.var_t is None and result.t.shape[1] > 1:
        notes.append(
            'No studentized interval by default. If t2* is the variance of t1*, use type="stud"\n'
            "or index=(0, 1)."
        )
    return notes


def _warn_if_r_drops_replicates(result: BootResult, chosen: ChosenStatistic, index: Any) -> None:
    variances = chosen.var_t
    if variances is None and index is None and chosen.column == 0 and result.t.shape[1] > 1:
        variances = result.t[:, 1]
    lost = 0 if variances is None else np.sum(np.isfinite(chosen.t) & ~np.isfinite(variances))
    if lost:
        warn(
            f"R leaves {lost} replicates out of the basic and percentile intervals because what "
            "it takes for their variance is missing. These intervals need none, so we keep them.",
            RDifferenceWarning,
        )


def _scale_line(h: ScaleFunction | None, hinv: ScaleFunction | None) -> str:
    """With hinv alone, the statistic is itself taken to be on the transformed scale."""
    if hinv is not None:
        return "Calculations on Transformed Scale;  Intervals on Original Scale"
    return f"Calculations and Intervals on {'Original' if h is None else ' Transformed'} Scale"


def _labels(result: BootResult, column: int | None) -> tuple[str, str | None]:
    """The statistic's name for tables and, if it is one of several, its full description."""
    if column is None:
        return "t", None
    printed, name = f"t{column + 1}*", result.names[column] if result.names else ""
    described = ", ".join(filter(None, (printed, name, f"index={column}")))
    return name or printed, described if result.t.shape[1] > 1 else None


def _interval(
    kind: str, limits: Limits, conf: FloatArray, scale: Scale, is_single: bool, label: str | None
) -> Interval:
    ends = scale.back(limits.values)
    ranks = [] if limits.ranks is None else [round_decimals(limits.ranks, 2)]
    # A decreasing h swaps the ends. R's matrix shows them so; lower and upper are in order.
    swapped = ends[:, 0] > ends[:, 1]
    figures = [conf, *np.where(swapped, ends.T[::-1], ends.T)]
    level, lower, upper = (float(each[0]) if is_single else each for each in figures)
    return Interval(
        kind=kind,
        conf=level,
        lower=lower,
        upper=upper,
        matrix=np.column_stack([conf, *ranks, ends]),
        replicates=limits.among,
        statistic=label,
    )
