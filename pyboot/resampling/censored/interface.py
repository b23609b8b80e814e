"""`censboot`."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot.core.alignment import require_same_order
from pyboot.core.arguments import snapshot
from pyboot.core.call import capture_call
from pyboot.core.checks import as_choice, as_count, as_function
from pyboot.core.coerce import as_vector
from pyboot.core.errors import PybootValueError, WarningsOnce, bad_value, warn, warn_unused
from pyboot.core.types import IntArray
from pyboot.resampling.bootstrap import make_plan, run_bootstrap
from pyboot.resampling.censored.schemes import (
    CensoredCases,
    Conditional,
    CurveSampling,
    Lifetimes,
    Weird,
)
from pyboot.resampling.data import (
    column_keys,
    count_rows_of,
    index_of,
    own_rows,
    part_at,
    take_rows,
)
from pyboot.resampling.groups import as_labels, column_or_vector, members, stratum_codes
from pyboot.resampling.result import BootResult
from pyboot.resampling.schemes.base import Sampling
from pyboot.resampling.statistic.binding import UserCall, check_signature
from pyboot.resampling.statistic.evaluator import make_evaluator
from pyboot.resampling.statistic.simulated import DataSetTask, require_call
from pyboot.rng.state import STREAM

_SCHEMES = {"ordinary": CensoredCases, "model": CensoredCases, "cond": Conditional, "weird": Weird}


def censboot(
    data: Any,
    statistic: Callable[..., Any],
    R: int,
    F_surv: Any = None,
    G_surv: Any = None,
    strata: Any = None,
    sim: str = "ordinary",
    cox: None = None,
    index: Any = (0, 1),
    *,
    parallel: str = "no",
    ncpus: int = 1,
    cl: Any = None,
    progress: bool | None = None,
    **kwargs: Any,
) -> BootResult:
    """Compute a statistic on `R` replicates of right-censored data. R: ``boot::censboot``.

    Parameters
    ----------
    data : DataFrame, matrix or dict of columns
        With a column of times, and one that is 1 for a failure and 0 for a censored time.
    statistic : callable
        ``statistic(data)``. With ``sim="weird"`` it gets those two columns alone and, if there are
        strata, each row's stratum as a second argument.
    R : int
    F_surv, G_surv : optional
        The Kaplan-Meier curves of the times to failure and to censoring: statsmodels'
        ``SurvfuncRight``, or a list or dict with one for each stratum. Left out, they are estimated
        from `data` and `strata`, as R's ``survfit(Surv(time, cens) ~ stratum)`` and
        ``survfit(Surv(time - 0.001 * cens, 1 - cens) ~ censoring_stratum)``.
    strata : column name or vector, or two of them, optional
        Those of the times to failure. A second column gives those of the censoring, which by
        default has none.
    sim : {"ordinary", "cond", "weird"}
        Resample rows; draw new times, given the pattern of censoring; or draw the number of
        failures at each time. As in R, "model" without `cox` is "ordinary".
    cox : None
        Not supported. To resample the cases of a Cox model, give statsmodels' result to `Boot`.
    index : two positions from 0, or two names, default (0, 1)
        The columns of the times and of the indicators.
    parallel, ncpus, cl, progress
        As in `boot`.
    **kwargs
        Passed to the statistic.

    Returns
    -------
    BootResult

    References
    ----------
    Davison and Hinkley (1997), *Bootstrap Methods and Their Application*, section 3.5.

    Examples
    --------
    >>> def rate(d):
    ...     return d["cens"].sum() / d["time"].sum()
    >>> pb.set_seed(1)
    >>> pb.censboot(pb.data("aml"), rate, R=99, strata="group", sim="cond").se.round(4)
    array([0.0066])
    """
    call = capture_call("censboot", data=data, statistic=statistic, R=R, strata=strata, sim=sim)
    table, count, seed = own_rows("data", data), as_count("R", R, 1), STREAM.state()
    scheme = _SCHEMES[as_choice("sim", sim, list(_SCHEMES))]()
    if cox is not None:
        fix = "To resample the cases of a Cox model, give statsmodels' PHReg result to Boot."
        raise bad_value("cox", "be None: drawing times from a Cox model is not supported", cox, fix)
    as_function("statistic", statistic)
    keys, ways = _chosen_columns(table, index), _strata_columns(strata, data)
    plan, n = make_plan(parallel, ncpus, cl, progress), count_rows_of(table)
    first, second = (_Strata(way, n) for way in ways)
    blank = BootResult(
        R=count,
        data=snapshot(table),
        seed=seed,
        statistic=statistic,
        scheme=scheme,
        call=call,
        kind="censboot",
        strata=first.labels,
        stratified=strata is not None,
    )
    with WarningsOnce():
        if isinstance(scheme, CensoredCases):
            is_indexed = keys != _chosen_columns(table, (0, 1))
            warn_unused('with sim="ordinary"', F_surv=F_surv, G_surv=G_surv, index=is_indexed)
            check_signature(statistic, ("data",), kwargs)
            evaluator = make_evaluator(data, OnRows(statistic), strata=ways[0], kwargs=kwargs)
            blank = dataclasses.replace(blank, stype="i", evaluator=evaluator)
            return run_bootstrap(blank, Sampling(table, [count], seed, first.rows), evaluator, plan)

        from pyboot.resampling.censored import curves

        lifetimes = _lifetimes(table, keys)
        observed = (curves.with_exact_ties(lifetimes.times), lifetimes.failed)
        if F_surv is None:
            failure = curves.failure_curves(*observed, first.rows)
        else:
            failure = curves.as_curves("F_surv", F_surv, first.levels)
        sampling = CurveSampling(
            table, [count], seed, first.rows, lifetimes=lifetimes, failure=failure
        )
        if isinstance(scheme, Weird):
            warn_unused('with sim="weird"', G_surv=G_surv)
            return run_bootstrap(*_weird_run(blank, sampling, kwargs), plan)

        if G_surv is None:
            censoring = curves.censoring_curves(*observed, second.rows)
        else:
            censoring = curves.as_curves("G_surv", G_surv, second.levels)
        with_rows = list(zip(censoring, second.rows, strict=True))
        sampling = dataclasses.replace(sampling, censoring=with_rows)
        blank = dataclasses.replace(blank, strata=_side_by_side(first.labels, second.labels))
        return run_bootstrap(blank, sampling, DataSetTask.of(statistic, table, kwargs, data), plan)


@dataclasses.dataclass(frozen=True)
class OnRows:
    """The statistic as `boot` would call it, which gives the run influence values and BCa."""

    statistic: Callable[..., Any]

    def __call__(self, data: Any, rows: IntArray, /, **kwargs: Any) -> Any:
        return self.statistic(take_rows(data, np.sort(rows)), **kwargs)


class _WithStrata(DataSetTask):
    """Calls ``statistic(table, strata)``, as the weird bootstrap does when there are strata."""

    def call(self, item: Any) -> Any:
        return self.user_call.bound(*item)


def _weird_run(
    blank: BootResult, sampling: CurveSampling, kwargs: dict[str, Any]
) -> tuple[BootResult, CurveSampling, DataSetTask]:
    """Set up a weird run. Its rows are new, so only the times and indicators can be kept."""
    table, keys = sampling.data, sampling.lifetimes.keys
    if len(column_keys(table)) > 2:
        warn(f'With sim="weird", the statistic gets only the columns {keys[0]!r} and {keys[1]!r}.')
    if isinstance(table, dict):
        table = {key: table[key] for key in keys}
    elif isinstance(table, np.ndarray) and table.ndim == 2:
        table, keys = table[:, keys], (0, 1)
    else:
        table = snapshot(table[list(keys)])
    lifetimes = dataclasses.replace(sampling.lifetimes, table=table, keys=keys)
    labels = blank.strata if blank.stratified else None
    sampling = dataclasses.replace(sampling, data=table, lifetimes=lifetimes, labels=labels)
    if labels is None:
        task = DataSetTask.of(blank.statistic, table, kwargs, table)
    else:
        require_call(
            "statistic", blank.statistic, ("data", "strata"), kwargs, ' with sim="weird" and strata'
        )
        call = UserCall.of("statistic", blank.statistic, kwargs, None)
        task = _WithStrata((table, labels), call, False)
    return dataclasses.replace(blank, data=snapshot(table)), sampling, task


class _Strata:
    """`labels` has each row's stratum; `levels` and `rows` list the strata in the order drawn."""

    def __init__(self, way: Any, n: int) -> None:
        self.labels = np.ones(n) if way is None else as_labels("strata", way, n)
        self.rows = members(stratum_codes(way, n))
        self.levels = self.labels[[rows[0] for rows in self.rows]].tolist()


def _side_by_side(first: Any, second: Any) -> Any:
    are_numbers = {first.dtype.kind, second.dtype.kind} <= set("biuf")
    return np.array([first, second], dtype=None if are_numbers else object).T


def _strata_columns(strata: Any, data: Any) -> list[Any]:
    """The strata of the failures and those of the censoring; None where there are none."""
    ways = [strata]
    if hasattr(strata, "columns"):
        ways = [strata[name] for name in strata.columns]
    elif isinstance(strata, np.ndarray) and strata.ndim == 2:
        ways = list(strata.T)
    elif isinstance(strata, list | tuple) and len(strata) <= 2 and all(map(np.iterable, strata)):
        ways = list(strata)
    if not 1 <= len(ways) <= 2:
        raise bad_value("strata", "be a vector, or have two columns", strata)
    for way in ways:
        require_same_order("strata", way, index_of(data))
    return [*(column_or_vector("strata", way, data) for way in ways), None][:2]


def _chosen_columns(table: Any, index: Any) -> tuple[Any, Any]:
    """The two columns that `index` names, or gives by position."""
    keys = column_keys(table)
    if len(keys) < 2:
        raise bad_value("data", "have a column of times and one of censoring indicators", table)
    known: dict[Any, Any] = {key: key for key in keys if isinstance(key, str)}
    known.update(enumerate(keys))
    entries = list(index) if np.iterable(index) and not isinstance(index, str) else []
    chosen = [known[each] for each in entries if np.isscalar(each) and each in known]
    if len(entries) != 2 or len(set(chosen)) != 2:
        rule = f"give two of the data's {len(keys)} columns, by name or by position from 0"
        raise bad_value("index", rule, index)
    return chosen[0], chosen[1]


def _lifetimes(table: Any, keys: tuple[Any, Any]) -> Lifetimes:
    times, status = (as_vector(f"Column {key!r} of data", part_at(table, (key,))) for key in keys)
    if not np.isfinite(times).all():
        raise PybootValueError(
            f"The times, column {keys[0]!r} of data, must all be finite numbers."
        )
    if not np.isin(status, (0, 1)).all():
        raise bad_value(
            f"Column {keys[1]!r} of data",
            "be 1 for a failure and 0 for a censored time",
            np.unique(status),
            "Recode it, or check index, whose positions count from 0.",
        )
    if isinstance(table, np.ndarray) and table.dtype.kind in "iu":
        table = table.astype(np.float64)  # a curve's times need not be whole
    return Lifetimes(table, keys, times.copy(), status == 1)
