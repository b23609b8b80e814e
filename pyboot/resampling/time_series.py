"""The bootstrap for time series."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot.core.call import capture_call
from pyboot.core.checks import as_choice, as_count, as_flag, as_function, as_number, require_memory
from pyboot.core.errors import WarningsOnce, bad_value, warn_unused
from pyboot.resampling.execution.run import make_plan
from pyboot.resampling.result import BootResult
from pyboot.resampling.schemes.base import Source
from pyboot.resampling.schemes.blocks import block_scheme
from pyboot.resampling.schemes.record import DrawnAhead, Resamples
from pyboot.resampling.schemes.scramble import Scrambler
from pyboot.resampling.simulation import Simulation, cells, simulator
from pyboot.resampling.statistic.copies import copier, count_rows_of, own_rows, snapshot, take_rows
from pyboot.resampling.statistic.mistakes import nothing_random
from pyboot.resampling.statistic.simulated import DataSetTask
from pyboot.rng.state import STREAM

_SETTINGS_USED = {
    "model": {"n_sim", "ran_gen", "ran_args"},
    "fixed": {"l", "endcorr", "n_sim", "ran_gen", "ran_args"},
    "geom": {"l", "n_sim", "ran_gen", "ran_args"},
    "scramble": {"norm"},
}
_NEEDS_A_MODEL = (
    'The default sim="model" needs a ran_gen(tseries, n_sim, ran_args) that draws a new series. '
    'For a block bootstrap use sim="fixed" or sim="geom", with the block length l.'
)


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
    series = own_rows("tseries", tseries)
    task = DataSetTask.of(as_function("statistic", statistic), tseries, kwargs)
    count = as_count("R", R, 1)
    sim = as_choice("sim", sim, list(_SETTINGS_USED))
    fields = _settings(sim, series, l, endcorr, n_sim, ran_gen, ran_args, norm)
    simulate: Callable[[Any], Any] = _unchanged
    if fields["ran_gen"] is not None:
        settings = {name: fields[name] for name in ("n_sim", "ran_args")}
        simulate = simulator(ran_gen, tseries, settings, "tseries")
    fields["ran_args"] = snapshot(fields["ran_args"], task.row_labels)
    fields.update(kind="tsboot", statistic=statistic, sim=sim, call=call, seed=STREAM.state())
    simulation = Simulation(task, series, count, make_plan(parallel, ncpus, cl, progress))
    width = cells(series) // count_rows_of(series) * fields["n_sim"] or 1
    require_memory(f"A series of n_sim={fields['n_sim']:,}", 32.0 * width)
    scrambler = Scrambler(series, fields["norm"]) if sim == "scramble" else None
    with WarningsOnce():
        if as_flag("orig_t", orig_t):
            simulation.estimate()
        if sim in ("fixed", "geom"):
            return _run_blocks(simulation, simulate, series, count, width, fields)
        copy = copier(series, ran_gen or statistic)
        draw: Callable[[], Any] = scrambler or (lambda: simulate(copy(series)))
        source = Source(lambda size: [draw() for _ in range(size)], width, True)
        return simulation.run(source, fields, _NEEDS_A_MODEL)


def _settings(
    sim: str,
    series: Any,
    length: Any,
    endcorr: Any,
    n_sim: Any,
    ran_gen: Any,
    ran_args: Any,
    norm: Any,
) -> dict[str, Any]:
    """Check the arguments that shape the simulation, and keep those that this kind uses."""
    if sim == "model" and ran_gen is None and length is not None:
        raise nothing_random(_NEEDS_A_MODEL)
    n = count_rows_of(series)
    defaults = {
        "l": None,
        "endcorr": True,
        "n_sim": n,
        "ran_gen": None,
        "ran_args": None,
        "norm": True,
    }
    given = {
        "l": _block_length(sim, length, n) if "l" in _SETTINGS_USED[sim] else length,
        "endcorr": as_flag("endcorr", endcorr),
        "n_sim": n if n_sim is None else as_count("n_sim", n_sim, 1),
        "ran_gen": ran_gen,
        "ran_args": ran_args,
        "norm": as_flag("norm", norm),
    }
    for name in sorted(given.keys() - _SETTINGS_USED[sim]):
        default = defaults[name]
        if given[name] is not default and (default is None or given[name] != default):
            warn_unused(f'with sim="{sim}"', **{name: True})
        given[name] = default
    if given["ran_gen"] is None:
        warn_unused("without ran_gen", ran_args=given["ran_args"] is not None)
    return given


def _block_length(sim: str, length: Any, n: int) -> float:
    if length is None:
        raise bad_value("l", f'give the block length for sim="{sim}"', length)
    number = as_number("l", length)
    if not 1 <= number <= n:
        raise bad_value("l", f"lie between 1 and {n}", length)
    if sim == "geom":
        return number
    if not number.is_integer():
        fix = f"R would repeat a value within each block. Use l={round(number)}."
        raise bad_value("l", 'be a whole number for sim="fixed"', length, fix)
    return int(number)


def _unchanged(series: Any) -> Any:
    return series


def _run_blocks(
    simulation: Simulation,
    simulate: Callable[[Any], Any],
    series: Any,
    count: int,
    width: int,
    fields: dict[str, Any],
) -> BootResult:
    n, n_sim = count_rows_of(series), fields["n_sim"]
    scheme = block_scheme(fields["sim"], n, n_sim, count, fields["l"], fields["endcorr"])
    has_drawn = not np.array_equal(STREAM.state(), fields["seed"])
    unlike_r = "When the statistic of tsboot draws" if has_drawn else None
    with STREAM.lock:  # another thread's draws would put the record out of step
        record = DrawnAhead(scheme, STREAM.copy())
        take = scheme(STREAM)

    def next_series(size: int) -> list[Any]:
        return [simulate(take_rows(series, rows)) for rows in take(size)]

    return simulation.run(
        Source(next_series, width, draws_as_it_goes=fields["ran_gen"] is not None),
        fields,
        resamples=lambda finished: Resamples(n, n_sim, ((record, finished),), unlike_r),
    )
