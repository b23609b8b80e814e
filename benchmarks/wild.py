"""The wild cluster bootstrap against refitting, on 100,000 rows: ``python -m benchmarks.wild``.

Refitting 9,999 times takes minutes, so the time of the first 20 refits is scaled up. Their
statistics must be those of `boottest`.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # before any BLAS loads

import time
import tracemalloc
from statistics import median

import numpy as np
import pandas as pd

import pyboot as pb
from pyboot import bridge

ROWS, CLUSTERS, B, REFITS = 100_000, 50, 9999, 20
TARGET = 1000

IN_R = """
null <- lm(y ~ u + z, d); set.seed(2); start <- Sys.time()
t <- replicate(refits, {
  d$y <- fitted(null) + resid(null) * sample(c(-1, 1), max(d$firm), TRUE)[d$firm]
  fit <- lm(y ~ x + u + z, d)
  coef(fit)[["x"]] / sqrt(sandwich::vcovCL(fit, d$firm)["x", "x"])
})
list(seconds = as.numeric(Sys.time() - start, units = "secs"), t = t)
"""


def simulated_data():
    pb.set_seed(1)
    firm = pb.sample(CLUSTERS, ROWS, replace=True)
    columns = {name: pb.rnorm(CLUSTERS)[firm - 1] + pb.rnorm(ROWS) for name in "yxuz"}
    return pd.DataFrame({"firm": firm, **columns})


def by_refits(d):
    null = pb.lm("y ~ u + z", d)
    pb.set_seed(2)
    start, statistics = time.perf_counter(), []
    for _ in range(REFITS):
        signs = pb.sample([-1, 1], CLUSTERS, replace=True)[d["firm"] - 1]
        fit = pb.lm("y ~ x + u + z", d.assign(y=pb.fitted(null) + pb.resid(null) * signs))
        statistics.append(pb.coef(fit)["x"] / np.sqrt(pb.vcovCL(fit, "firm").loc["x", "x"]))
    return {"seconds": time.perf_counter() - start, "t": statistics}


def by_boottest(fit):
    pb.set_seed(2)
    start = time.perf_counter()
    test = pb.boottest(fit, "x", B, "firm")
    return time.perf_counter() - start, test.t_boot


def main():
    d = simulated_data()
    fit = pb.lm("y ~ x + u + z", d)
    t_boot = by_boottest(fit)[1]
    ours = median(by_boottest(fit)[0] for _ in range(5))
    tracemalloc.start()
    by_boottest(fit)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    print(f"`boottest`, with its interval, takes {ours:.3g} s and {peak / 1e6:.0f} MB.\n")
    print("| Refitting in | Seconds | Times as long | Target |\n|---|--:|--:|---|")
    for name, refits in {
        "R": bridge.eval(IN_R, d=d, refits=REFITS),
        "pyboot": by_refits(d),
    }.items():
        np.testing.assert_allclose(t_boot[:REFITS], refits["t"], rtol=1e-9, atol=1e-10)
        seconds = refits["seconds"] * B / REFITS
        verdict = "met" if seconds >= TARGET * ours else "**missed**"
        print(f"| {name} | {seconds:.0f} | {seconds / ours:,.0f} | {TARGET:,}: {verdict} |")


if __name__ == "__main__":
    main()
