"""Work that could grow too fast, each as a multiple of a yardstick."""

import tracemalloc
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import numpy as np

import pyboot as pb
from benchmarks.workload import Timer


@dataclass(frozen=True)
class Growth:
    """`measure` gives the cost and that of the yardstick; their ratio should stay under `limit`."""

    name: str
    yardstick: str
    unit: str
    measure: Callable[[Timer], list[float]]
    limit: float


def interval_after_run(statistic, n, timer, calls_before=0):
    x, runs = pb.rexp(n), []

    def one_round():
        run = timer.seconds(lambda: runs.append(pb.boot(x, statistic, 999, progress=False)))
        for _ in range(calls_before):
            pb.boot_ci(runs[-1])
        return timer.seconds(lambda: pb.boot_ci(runs[-1])), run

    return timer.medians(one_round)


def permutation_in_pairs(timer):
    x, pairs = pb.rnorm(6000), np.repeat(np.arange(3000), 2)
    run = partial(pb.boot, x, lambda d, i: pb.mean(d[i][::2]), 999, sim="permutation")
    return timer.medians(lambda: (timer.seconds(partial(run, strata=pairs)), timer.seconds(run)))


def peak_megabytes(work):
    """What `work` allocates at its peak, NumPy's arrays included."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 1e6


def memory_of_glm_bootstrap(_):
    n, columns = 60_000, {f"x{k}": pb.rnorm(60_000) for k in range(11)}
    fit = pb.glm("y ~ .", "binomial", columns | {"y": pb.rbinom(n, 1, 0.4)})
    return peak_megabytes(lambda: pb.Boot(fit, R=20)), 8 * n * 12 / 1e6


def memory_of_wide_glm(_):
    n, levels = 50_000, 200
    data = {"g": pb.sample(levels, n, True), "y": pb.rpois(n, 3)}
    return peak_megabytes(lambda: pb.glm("y ~ factor(g)", "poisson", data)), 8 * n * levels / 1e6


GROWTH = [
    *(
        Growth(
            f"Default `boot_ci` of `pb.{name}`, n = 20,000, R = 999",
            "the bootstrap",
            "s",
            partial(interval_after_run, getattr(pb, name), 20_000),
            2,
        )
        for name in ("mean", "median", "sd", "var")
    ),
    Growth(
        "A second `boot_ci` of a user's statistic, n = 4,000",
        "the bootstrap",
        "s",
        partial(interval_after_run, lambda d, i: pb.median(d[i]), 4000, calls_before=1),
        0.1,
    ),
    Growth("Permutation in 3,000 strata of two", "no strata", "s", permutation_in_pairs, 3),
    Growth(
        "Memory: `Boot` of a `glm`, 60,000 by 12", "the design", "MB", memory_of_glm_bootstrap, 12
    ),
    # R takes 332 MB, which is 4.15 times the design.
    Growth("Memory: `glm` with 200 levels, n = 50,000", "the design", "MB", memory_of_wide_glm, 4),
]
