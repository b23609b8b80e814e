"""The bootstrap."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pyboot.core.alignment import require_same_order
from pyboot.core.call import capture_call
from pyboot.core.checks import as_choice, as_flag
from pyboot.core.errors import PybootValueError, WarningsOnce, bad_value, warn
from pyboot.resampling.execution.run import make_plan
from pyboot.resampling.groups import find_clusters
from pyboot.resampling.nonparametric import nonparametric_run
from pyboot.resampling.result import BootResult
from pyboot.resampling.schemes.design import as_counts
from pyboot.resampling.simulation import parametric_run
from pyboot.resampling.statistic.copies import index_of, own_rows
from pyboot.resampling.statistic.evaluator import STYPES, make_evaluator
from pyboot.rng.state import STREAM

_ARGUMENTS_USED = {
    "ordinary": {"stype", "strata", "weights", "m", "simple", "cluster"},
    "parametric": {"ran_gen", "mle"},
    "balanced": {"stype", "strata", "weights"},
    "permutation": {"stype", "strata"},
    "antithetic": {"stype", "strata", "L"},
}


def boot(
    data: Any,
    statistic: Callable[..., Any],
    R: Any,
    sim: str = "ordinary",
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
        arguments with as many rows as the data are stacked alike. Columns that label the clusters
        are relabelled 1..G, so that copies stay distinct.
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
    design = {"sim": sim, "stype": stype, "strata": strata, "weights": weights, "cluster": cluster}
    call = capture_call("boot", data=data, statistic=statistic, R=R, **design)
    sim = as_choice("sim", sim, list(_ARGUMENTS_USED))
    counts, predictions = as_counts("R", R), as_counts("m", m)
    given = {
        "stype": None if as_choice("stype", stype, STYPES) == "i" else stype,
        "strata": strata,
        "L": L,
        "m": predictions if any(predictions) else None,
        "weights": weights,
        "ran_gen": ran_gen,
        "mle": mle,
        "simple": as_flag("simple", simple) or None,
        "cluster": cluster,
    }
    options = _applicable(sim, {name: value for name, value in given.items() if value is not None})
    _check_counts(counts, R, options)
    for name in ("weights", "L"):
        require_same_order(name, options.get(name), index_of(data))
    plan = make_plan(parallel, ncpus, cl, progress)
    fields = {"statistic": statistic, "sim": sim, "call": call, "seed": STREAM.state()}
    with WarningsOnce():
        if sim == "parametric":
            return parametric_run(data, counts[0], ran_gen, mle, kwargs, vectorized, plan, fields)
        evaluator = make_evaluator(
            data, statistic, stype, strata, cluster, kwargs, vectorized, sum(options.get("m", ()))
        )
        return nonparametric_run(evaluator, counts, options, plan, fields)


def _applicable(sim: str, options: dict[str, Any]) -> dict[str, Any]:
    """The options that this kind of simulation uses. R ignores the others; we say so."""
    if "cluster" in options:
        clashes = [f"sim={sim!r}"] if sim != "ordinary" else sorted({"m", "weights"} & set(options))
        if clashes:
            raise PybootValueError(
                f"cluster cannot be combined with {clashes[0]}: whole clusters are drawn with "
                'equal probability, under sim="ordinary".'
            )
    for name in sorted(options.keys() - _ARGUMENTS_USED[sim]):
        users = " or ".join(f'sim="{s}"' for s, used in _ARGUMENTS_USED.items() if name in used)
        warn(f'{name} has no effect with sim="{sim}". It is for {users}.')
        del options[name]
    if "simple" in options and options.keys() & {"stype", "m"}:
        warn('simple=True has no effect unless stype="i" and m=0.')
        del options["simple"]
    if "m" in options and "weights" in options:
        raise bad_value("m", "be 0 when weights are given", options["m"])
    return options


def _check_counts(counts: list[int], R: Any, options: dict[str, Any]) -> None:
    if sum(counts) < 1:
        raise bad_value("R", "be at least 1", R)
    if len(counts) > 1 and ("weights" not in options or "simple" in options):
        fix = "Several numbers go with the rows of a matrix of weights, and simple=False."
        raise bad_value("R", "be one number", R, fix)


def resample_clusters(data: Any, cluster: Any) -> Any:
    """Draw whole clusters with replacement, once. R: ``sample(unique(firm), replace = TRUE)``.

    Parameters
    ----------
    data : DataFrame, array or dict of columns
    cluster : column name or vector

    Returns
    -------
    The drawn clusters, stacked, in the type of `data`. The cluster column is relabelled 1..G, so
    that two copies of one firm count as two firms.

    Examples
    --------
    >>> d = pd.DataFrame({"firm": ["a", "a", "b", "c"], "y": [1, 2, 3, 4]})
    >>> pb.set_seed(1)
    >>> pb.resample_clusters(d, "firm")
       firm  y
    0     1  1
    1     1  2
    2     2  4
    3     3  1
    4     3  2
    """
    rows = own_rows("data", data)
    require_same_order("cluster", cluster, index_of(data))
    clusters = find_clusters(cluster, rows)
    return clusters.stack(rows, STREAM.indices(len(clusters.sizes), len(clusters.sizes)))
