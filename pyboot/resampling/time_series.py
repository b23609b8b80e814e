"""The bootstrap for time series."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from pyboot.core.arguments import snapshot
from pyboot.core.call import capture_call
from pyboot.core.checks import as_choice, as_count, as_flag, as_number, require_memory
from pyboot.core.errors import WarningsOnce, warn_unused
from pyboot.resampling.bootstrap import make_plan, nothing_random, run_bootstrap
from pyboot.resampling.data import count_rows_of, own_rows
from pyboot.resampling.result import BootResult
from pyboot.resampling.schemes import SERIES_SCHEMES
from pyboot.resampling.schemes.base import Sampling
from pyboot.resampling.statistic.simulated import DataSetTask, simulator
from pyboot.rng.state import STREAM


def tsboot(
    tseries: Any,
    statistic: Callable[..., Any],
    R: int,
    l: float | None = None,  # noqa: E741
    sim: str = "model",
    endcorr: bool = True,
    n_sim: int | None = None,
    orig_t: bool = True,
    ran_gen: Callable[..., Any] | None = None,
    ran_args: Any = None,
    norm: bool = True,
    *,
    parallel: str = "no",
    ncpus: int = 1,
    cl: Any = None,
    progress: bool | None = None,
    **kwargs: Any,
) -> BootResult:
    """Compute a statistic on `R` replicates of a time series. R: ``boot::tsboot``.

    Parameters
    ----------
    tseries : list, array, Series, DataFrame or dict of columns
        One series, or several as columns.
    statistic : callable
        ``statistic(series)``. It gets and may return the same types as in `boot`.
    R : int
    l : number, optional
        The length of the blocks, or for ``sim="geom"`` their mean length.
    sim : {"model", "fixed", "geom", "scramble"}
        Simulation by `ran_gen`, blocks of fixed or geometric length, or random Fourier phases.
    endcorr : bool, default True
        Let fixed blocks wrap around the end of the series. Geometric ones always do.
    n_sim : int, optional
        The length of each replicate series; by default that of `tseries`.
    orig_t : bool, default True
        Whether to compute ``t0``, the statistic on `tseries` itself.
    ran_gen : callable, optional
        ``ran_gen(series, n_sim, ran_args)`` returns a simulated series. With blocks it gets the
        resampled series, to put back a structure that was taken out (post-blackening).
    ran_args : optional
        The third argument of `ran_gen`.
    norm : bool, default True
        For ``sim="scramble"``. If False, each replicate is a rearrangement of the observed values.
    parallel, ncpus, cl, progress
        As in `boot`.
    **kwargs
        Passed to the statistic.

    Returns
    -------
    BootResult

    References
    ----------
    Davison and Hinkley (1997), *Bootstrap Methods and Their Application*, section 8.2.

    Examples
    --------
    >>> pb.set_seed(1)
    >>> b = pb.tsboot(np.log(pb.data("lynx")), pb.mean, R=199, l=20, sim="fixed")
    >>> b.se.round(4)
    array([0.1325])
    """
    call = capture_call("tsboot", tseries=tseries, statistic=statistic, R=R, l=l, sim=sim)
    series, count, seed = own_rows("tseries", tseries), as_count("R", R, 1), STREAM.state()
    kind, n = SERIES_SCHEMES[as_choice("sim", sim, list(SERIES_SCHEMES))], count_rows_of(series)
    is_driven_by_ran_gen = "ran_gen" in kind.takes and kind.advice_if_not_random
    if is_driven_by_ran_gen and ran_gen is None and l is not None:
        raise nothing_random(str(kind.advice_if_not_random))

    def used(name: str, value: Any, default: Any = None) -> Any:
        if name not in kind.takes and (value is not None if default is None else value != default):
            warn_unused(f'with sim="{kind.name}"', **{name: True})
        return value if name in kind.takes else default

    length = None if used("l", l) is None else as_number("l", l)
    scheme = kind(
        n_sim=used("n_sim", n if n_sim is None else as_count("n_sim", n_sim, 1), n),
        l=int(length) if length is not None and length.is_integer() else length,
        endcorr=used("endcorr", as_flag("endcorr", endcorr), True),
        norm=used("norm", as_flag("norm", norm), True),
    )
    scheme.check(series)
    require_memory(f"A series of n_sim={scheme.n_sim:,}", 32.0 * scheme.size(series))
    ran_gen, ran_args, simulate = used("ran_gen", ran_gen), used("ran_args", ran_args), None
    if ran_gen is None:
        warn_unused("without ran_gen", ran_args=ran_args is not None)
    else:
        settings = {"n_sim": scheme.n_sim, "ran_args": ran_args}
        simulate = simulator(ran_gen, tseries, "tseries", settings)
    task = DataSetTask.of(statistic, series, kwargs, tseries)
    plan = make_plan(parallel, ncpus, cl, progress)
    blank = BootResult(
        R=count,
        data=snapshot(series),
        seed=seed,
        statistic=statistic,
        scheme=scheme,
        call=call,
        kind="tsboot",
        ran_gen=ran_gen,
        ran_args=snapshot(ran_args),
        **vars(scheme),
    )
    with WarningsOnce():
        sampling = Sampling(series, [count], seed, simulate=simulate)
        return run_bootstrap(blank, sampling, task, plan, as_flag("orig_t", orig_t))
