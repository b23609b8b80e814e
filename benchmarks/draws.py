"""Random draws, in bulk and one at a time."""

import numpy as np

import pyboot as pb
from benchmarks.workload import Workload

GENERATORS = {
    "runif": (), "rnorm": (), "rexp": (2,), "rlnorm": (0, 1), "rgamma": (2.5, 1), "rchisq": (3,),
    "rbeta": (2, 3), "rt": (5,), "rf": (3, 7), "rcauchy": (), "rlogis": (), "rweibull": (1.5,),
    "rbinom": (10, 0.3), "rpois": (20,), "rgeom": (0.2,), "rnbinom": (3, 0.4),
    "rhyper": (100, 70, 40),
}  # fmt: skip


def in_bulk(name, count, target):
    parameters = (count, *GENERATORS[name])
    code = f"{name}({', '.join(map(str, parameters))})"
    return Workload(f"`{code}`", code, lambda: getattr(pb, name)(*parameters), target, rtol=0)


def repeated(code, times, generator, *parameters, rtol=0):
    def loop():
        for _ in range(times):
            last = generator(*parameters)
        return last

    loop_in_r = f"(function() {{ for (k in 1:{times}) last <- {code}; last }})()"
    name = f"`{code}`" + f", {times:,} times" * (times > 1)
    return Workload(name, loop_in_r, loop, 1, rtol=rtol)


def one_at_a_time(name):
    parameters = (1, *GENERATORS[name])
    code = f"{name}({', '.join(map(str, parameters))})"
    return repeated(code, 30_000, getattr(pb, name), *parameters)


def vector_draws():
    prob, mu, sigma = np.array([0.2, 0.3, 0.5]), np.array([10.0, 20]), np.array([[2.0, 1], [1, 3]])
    for n, times in [(300_000, 1), (1, 10_000)]:
        yield repeated(f"rmultinom({n}, 10, prob)", times, pb.rmultinom, n, 10, prob)
        yield repeated(f"mvrnorm({n}, mu, sigma)", times, pb.mvrnorm, n, mu, sigma, rtol=1e-10)
    for n, times in [(10**6, 1), (100, 1000)]:
        code = f"arima.sim(list(ar = 0.5), {n})"
        yield repeated(code, times, pb.arima_sim, {"ar": 0.5}, n)


DRAWS = [
    in_bulk("runif", 3 * 10**6, 1.5),
    in_bulk("rnorm", 3 * 10**6, 1.5),
    Workload(
        "`sample(1000, 3000000, replace=True)`",
        "sample(1000, 3e6, TRUE)",
        lambda: pb.sample(1000, 3 * 10**6, True),
        1.5,
        rtol=0,
    ),
    *vector_draws(),
]

# Each list is printed as one line, unless its rows are asked for by name.
FAMILIES = {
    "The other generators, 300,000 draws": [in_bulk(g, 300_000, 1) for g in list(GENERATORS)[2:]],
    "Each generator, one draw at a time": [one_at_a_time(g) for g in GENERATORS],
}
