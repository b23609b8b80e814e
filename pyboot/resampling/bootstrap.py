"""The bootstrap: `boot` reads the arguments, and `run_bootstrap` draws, evaluates and collects."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from pyboot import stored
from pyboot.core.alignment import require_same_order
from pyboot.core.arguments import snapshot
from pyboot.core.call import capture_call
from pyboot.core.checks import as_choice, as_count, as_counts, as_flag
from pyboot.core.coerce import is_instance
from pyboot.core.errors import (
    PybootValueError,
    RDifferenceWarning,
    WarningsOnce,
    bad_type,
    bad_value,
    warn,
)
from pyboot.core.named_array import named_if_any
from pyboot.core.types import FloatArray
from pyboot.resampling.data import count_rows_of, index_of, own
from pyboot.resampling.groups import as_labels, column_or_vector, members, stratum_sizes
from pyboot.resampling.replicates import Layout, Plan, ReplicateTable, warn_of_odd_replicates
from pyboot.resampling.result import BootResult, as_influence
from pyboot.resampling.schemes import SCHEMES, Scheme
from pyboot.resampling.schemes.base import Draws, Sampling
from pyboot.resampling.schemes.weighted import as_weights
from pyboot.resampling.statistic.binding import add_indexing_hint
from pyboot.resampling.statistic.evaluator import STYPES, Evaluator, make_evaluator, summary_name
from pyboot.resampling.statistic.simulated import DataSetTask, simulator
from pyboot.resampling.statistic.trials import RecordedEstimate
from pyboot.rng.state import STREAM

_MOST_WORKERS = 1024


def run_bootstrap(
    blank: BootResult,
    sampling: Sampling,
    task: Evaluator | DataSetTask,
    plan: Plan,
    orig_t: bool = True,
) -> BootResult:
    """Draw the replicates, evaluate the statistic on each, and collect the values, in R's order.

    `blank` is the result with only the user's arguments filled in, its scheme among them. The
    scheme draws what `sampling` asks for, `task` calls the statistic, and `plan` says where: in
    this process or on workers.
    """
    scheme, table = blank.scheme, ReplicateTable(sampling.count)

    # Draw, and estimate. R draws indices before the statistic first runs, and simulates after that.
    if scheme.gives_indices:
        draws = scheme.begin(sampling)
    estimate = _estimate(task, table) if orig_t else None
    if not scheme.gives_indices:
        draws = scheme.begin(sampling)

    # Evaluate the statistic on each replicate. An error takes the finished ones with it.
    stream = STREAM.fingerprint()
    try:
        plan.fill(table, task, draws)
    except BaseException as error:
        table.explain(error)
        vars(error)["partial"] = _collect(blank, estimate, draws, table, plan)
        raise

    # Collect. A simulation that left our stream alone is still random if it drew from NumPy's.
    result, t = _collect(blank, estimate, draws, table, plan), table.t
    if scheme.advice_if_not_random and STREAM.fingerprint() == stream:
        can_tell = len(t) > 1 or np.array_equal(t[0], np.asarray(result.t0))
        if can_tell and (t == t[0]).all():
            raise nothing_random(scheme.advice_if_not_random)
    warn_of_odd_replicates(t, result.data, scheme.advice_if_constant)
    return result


def _estimate(task: Evaluator | DataSetTask, table: ReplicateTable) -> RecordedEstimate:
    """Compute ``t0``, whose length and names every replicate must then have."""
    stream = STREAM.copy()
    with _on_original_data(task):
        t0, names = task.on_original()
        table.adopt(Layout.of(t0, names))
    has_drawn = STREAM.fingerprint() != stream.fingerprint()
    return RecordedEstimate(t0, stream.state() if has_drawn else None)


def _collect(
    blank: BootResult, estimate: Any, draws: Draws, table: ReplicateTable, plan: Plan
) -> BootResult:
    """The result of the replicates that are finished. Without ``t0``, `estimate` is None."""
    finished, evaluator, layout = table.finished, blank.evaluator, table.layout
    t, names = table.t if finished.all() else table.t[finished], layout.names if layout else None
    if evaluator is not None:
        estimate = dataclasses.replace(estimate, replicates=t[:32].copy())
        evaluator = dataclasses.replace(evaluator, layout=layout, estimate=estimate, plan=plan)
    R: Any = len(t)
    if isinstance(blank.R, np.ndarray):  # one count for each row of weights
        R = np.array([part.sum() for part in np.split(finished, np.cumsum(blank.R)[:-1])])
    return dataclasses.replace(
        blank,
        t0=None if estimate is None else named_if_any(estimate.values.copy(), names),
        t=t,
        R=R,
        evaluator=evaluator,
        labels=names if estimate is None else None,
        resamples=draws.resamples and draws.resamples.limited_to(finished),
        pred_i=None if draws.predicted is None else draws.predicted[finished],
    )


@contextlib.contextmanager
def _on_original_data(task: Evaluator | DataSetTask) -> Iterator[None]:
    """Annotate an error that comes before the first replicate."""
    try:
        yield
    except BaseException as error:
        error.add_note("This came from the statistic on the original data, before any replicate.")
        add_indexing_hint(error, task.data, task.vectorized)
        vars(error)["partial"] = None
        raise


def boot(
    data: Any,
    statistic: Callable[..., Any],
    R: Any,
    sim: str | Scheme = "ordinary",
    stype: str = "i",
    strata: Any = None,
    L: Any = None,
    m: Any = 0,
    weights: Any = None,
    ran_gen: Callable[..., Any] | None = None,
    mle: Any = None,
    simple: bool = False,
    *,
    parallel: str = "no",
    ncpus: int = 1,
    cl: Any = None,
    cluster: Any = None,
    vectorized: bool = False,
    progress: bool | None = None,
    **kwargs: Any,
) -> BootResult:
    """Compute a statistic on `R` resamples of the data. R: ``boot::boot``.

    After the same `set_seed`, the resamples are R's. If the statistic raises an exception, or you
    press Ctrl-C, the finished replicates are the exception's ``.partial``, a usable result.

    Parameters
    ----------
    data : list, array, Series, DataFrame or dict
        Its rows are resampled. The statistic gets it in the same type, but a list as an array and
        pandas with a fresh index. A dict holds columns or matrices with equal rows, which the
        statistic gets as arrays: ``d["x"][i]`` is R's ``d$x[i]``. Assignments into the data last
        for one call only.
    statistic : callable
        ``statistic(data, i)``, where `i` holds positions from 0, as in ``d[i]`` or ``d.iloc[i]``;
        with ``sim="parametric"``, ``statistic(data)``. It may return a number, array, dict or
        Series, or a sequence of them; labels become names. `mean`, `median`, `sd` and `var` serve
        as they are.
    R : int or sequence of int
        The number of replicates; one number for each row of `weights`.
    sim : {"ordinary", "parametric", "balanced", "permutation", "antithetic"}
        Or a scheme of your own: an instance of a subclass of ``pyboot.resampling.schemes.Scheme``.
    stype : {"i", "f", "w"}
        Whether the statistic's second argument holds indices, frequencies, or weights that sum to
        1 in each stratum.
    strata : vector or column name, optional
        Rows are resampled within their stratum.
    L : vector, optional
        Influence values for ``sim="antithetic"``; by default those of `empinf`.
    m : int or sequence of int, default 0
        Draw so many further indices, in all or for each stratum, as the statistic's third
        argument. They serve to estimate prediction errors.
    weights : vector or matrix, optional
        Probabilities for importance resampling, with ``sim="ordinary"`` or ``"balanced"``.
    ran_gen : callable, optional
        ``ran_gen(data, mle)`` simulates one data set for ``sim="parametric"``.
    mle : optional
        The second argument of `ran_gen`.
    simple : bool, default False
        Draw each resample just before its use. This gives other resamples, as in R. It is not
        needed to save memory.
    parallel : {"no", "multicore", "snow"}
        Either of the last two runs the statistic on joblib's worker processes. The results are the
        serial ones, unless the statistic draws: then each replicate has a stream of its own.
    ncpus : int, default 1
        The number of workers, such as ``os.cpu_count()``. They take about half a second to start,
        and then serve later calls too.
    cl : dask.distributed.Client, optional
        Run on this cluster, with all its workers.
    cluster : vector or column name, optional
        Resample whole clusters. The statistic gets them stacked and ``i = 0..m-1``; extra
        arguments that it selects by `i` are stacked alike. Columns that label the clusters are
        relabelled 1..G, so that copies stay distinct.
    vectorized : bool, default False
        The statistic gets a block of b replicates at once, b by n (if parametric, the simulated
        data sets stacked), and returns b or b by k values.
    progress : bool, optional
        By default a bar appears after two seconds, in a terminal or notebook only.
    **kwargs
        Passed to the statistic. As in R, they may stand before the data among its parameters. A
        Series or DataFrame with the index of `data` gets the same fresh index. Assignments into
        them last for one call, but an empty list or dict stays shared, and can serve as a log.

    Returns
    -------
    BootResult
        With ``t0``, ``t`` (R by k), ``bias``, ``se``, ``seed`` and the arguments.

    See Also
    --------
    boot_ci, tsboot, boot_array

    References
    ----------
    Davison and Hinkley (1997), *Bootstrap Methods and Their Application*.

    Examples
    --------
    >>> def ratio(d, i):
    ...     return d["x"].iloc[i].sum() / d["u"].iloc[i].sum()
    >>> pb.set_seed(1)
    >>> b = pb.boot(pb.data("city"), ratio, R=999)
    >>> b.t.shape, b.t0.round(4), b.se.round(4)
    ((999, 1), array([1.5203]), array([0.2158]))
    """
    # Check the arguments, and drop with a warning those that the scheme has no use for.
    shown = {"sim": sim, "stype": stype, "strata": strata, "weights": weights, "cluster": cluster}
    call = capture_call("boot", data=data, statistic=statistic, R=R, **shown)
    scheme, counts, predictions = as_scheme(sim), as_counts("R", R), as_counts("m", m)
    used = arguments_used(
        scheme,
        stype=as_choice("stype", stype, STYPES) != "i",
        strata=strata is not None,
        L=L is not None,
        m=any(predictions),
        weights=weights is not None,
        ran_gen=ran_gen is not None,
        mle=mle is not None,
        simple=as_flag("simple", simple),
        cluster=cluster is not None,
    )
    if "m" in used and "weights" in used:
        raise bad_value("m", "be 0 when weights are given", predictions)
    if sum(counts) < 1:
        raise bad_value("R", "be at least 1", R)
    if len(counts) > 1 and ("weights" not in used or "simple" in used):
        fix = "Several numbers go with the rows of a matrix of weights, and simple=False."
        raise bad_value("R", "be one number", R, fix)
    weights, L = weights if "weights" in used else None, L if "L" in used else None
    require_same_order("weights", weights, index_of(data))
    require_same_order("L", L, index_of(data))
    plan, seed = make_plan(parallel, ncpus, cl, progress), STREAM.state()
    R = counts[0] if len(counts) == 1 else np.array(counts)
    new_result = functools.partial(
        BootResult, R=R, seed=seed, statistic=statistic, scheme=scheme, call=call
    )

    with WarningsOnce():
        if not scheme.gives_indices:  # simulate whole data sets
            takes_blocks = as_flag("vectorized", vectorized) and not summary_name(statistic)
            task = DataSetTask.of(statistic, own("data", data), kwargs, data, takes_blocks)
            simulate = None if ran_gen is None else simulator(ran_gen, data, "data", {"mle": mle})
            blank = new_result(data=own("data", data), ran_gen=ran_gen, mle=snapshot(mle))
            sampling = Sampling(task.data, counts, seed, simulate=simulate)
            return run_bootstrap(blank, sampling, task, plan)

        # Resample rows, or whole clusters, within each stratum.
        predictions = predictions if "m" in used else [0]
        evaluator = make_evaluator(
            data, statistic, stype, strata, cluster, kwargs, vectorized, sum(predictions)
        )
        groups = members(evaluator.strata)
        sampling = Sampling(
            evaluator.data,
            counts,
            seed,
            groups,
            weights=None if weights is None else as_weights(weights, len(counts), groups),
            influence=_influence(evaluator, L) if "L" in scheme.takes else None,
            predictions=predictions,
            simple="simple" in used,
            clustered="cluster" in used,
        )
        _warn_where_r_errs(scheme, evaluator, groups)
        blank = _blank_result(new_result, scheme, sampling, evaluator, strata)
        return run_bootstrap(blank, sampling, evaluator, plan)


def _influence(evaluator: Evaluator, L: Any) -> FloatArray:
    """The influence values by which antithetic resampling ranks the rows."""
    if L is None:
        from pyboot.resampling.influence.values import default_influence

        with _on_original_data(evaluator):
            L = default_influence(evaluator)
    return as_influence(L, evaluator.units).copy()


def _warn_where_r_errs(scheme: Scheme, evaluator: Evaluator, groups: list[Any]) -> None:
    if evaluator.form.is_weights and len(set(map(len, groups))) > 1:
        warn(
            'With stype="w", the weights sum to 1 in each stratum. With strata of unequal sizes '
            "R divides by the wrong ones, so its replicates differ.",
            RDifferenceWarning,
        )
    if scheme.strata_unlike_r and len(groups) > 1:
        warn(scheme.strata_unlike_r, RDifferenceWarning)


def _blank_result(
    new_result: Callable[..., BootResult],
    scheme: Scheme,
    sampling: Sampling,
    evaluator: Evaluator,
    strata: Any,
) -> BootResult:
    """A blank result with the arguments of a run that resamples, as R reports them."""
    data, clusters, weights = evaluator.data, evaluator.clusters, sampling.weights
    n = count_rows_of(data)
    if weights is None and "weights" in scheme.takes:
        codes = evaluator.strata if clusters is None else evaluator.strata[clusters.codes]
        weights = 1 / stratum_sizes(codes)
    labels = column_or_vector("strata", strata, data)
    return new_result(
        data=data if isinstance(data, np.ndarray) else snapshot(data),
        stype=evaluator.stype,
        strata=np.ones(n) if strata is None else as_labels("strata", labels, n),
        stratified=strata is not None,
        cluster=None if clusters is None else clusters.labels,
        weights=weights,
        weighted=sampling.weights is not None,
        L=sampling.influence,
        evaluator=evaluator,
    )


def make_plan(parallel: Any, ncpus: Any, cl: Any, progress: Any) -> Plan:
    """Read the arguments that say where the replicates are computed."""
    is_parallel = as_choice("parallel", parallel, ("no", "multicore", "snow")) != "no"
    workers = as_count("ncpus", ncpus, 1, _MOST_WORKERS)
    show = None if progress is None else as_flag("progress", progress)
    if cl is None and not is_parallel:
        if workers > 1:
            warn(f'ncpus={workers} has no effect without parallel="multicore".')
        return Plan(show)

    from pyboot.resampling.execution.parallel import DaskPlan, JoblibPlan

    if cl is None:
        return JoblibPlan(show, workers)
    if not is_instance(cl, "distributed", "Client"):
        raise bad_type("cl", "be a Dask client", cl, "Make one with dask.distributed.Client().")
    if cl.status != "running":
        raise bad_value("cl", "be a running Dask client", cl.status)
    if workers not in (1, len(cl.nthreads())):
        warn(f"ncpus={workers} has no effect with cl: all the cluster's workers are used.")
    return DaskPlan(show, cl)


def nothing_random(fix: str) -> PybootValueError:
    return PybootValueError(
        "Nothing in this simulation is random, so every replicate is the same and the standard "
        f"error would be 0. {fix}"
    )


def as_scheme(sim: Any) -> Scheme:
    """The `sim` argument of `boot`: R's name for a scheme, or a scheme of the user's."""
    return sim if isinstance(sim, Scheme) else SCHEMES[as_choice("sim", sim, list(SCHEMES))]


def arguments_used(scheme: Scheme, **is_given: bool) -> set[str]:
    """The given arguments that the scheme uses. R ignores the others; we say so."""
    given = {name for name in is_given if is_given[name]}
    is_taken = "cluster" in scheme.takes
    clashes = sorted({"m", "weights"} & given) if is_taken else [f"sim={scheme.name!r}"]
    if "cluster" in given and clashes:
        raise PybootValueError(
            f"cluster cannot be combined with {clashes[0]}: whole clusters are drawn with equal "
            'probability, under sim="ordinary".'
        )
    for name in sorted(given - scheme.takes):
        users = " or ".join(f'sim="{sim}"' for sim, each in SCHEMES.items() if name in each.takes)
        warn(f'{name} has no effect with sim="{scheme.name}". It is for {users}.')
    used = given & scheme.takes
    if "simple" in used and used & {"stype", "m"}:
        warn('simple=True has no effect unless stype="i" and m=0.')
        used.remove("simple")
    return used


stored.keep_former_names(__name__)
