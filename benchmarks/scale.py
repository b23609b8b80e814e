"""Memory on a large problem, and the gain from a second core: ``python -m benchmarks.scale``.

R needs about 10 GB and several minutes to check the large problem.
"""

import resource
import sys
import time
from statistics import median

import numpy as np

import pyboot as pb
from pyboot import bridge


def large_problem(n, replicates):
    pb.set_seed(1)
    start = time.perf_counter()
    b = pb.boot(pb.rexp(n), pb.mean, replicates)
    interval = pb.boot_ci(b, type="bca").bca
    elapsed = time.perf_counter() - start
    unit = 1 if sys.platform == "darwin" else 1024
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit
    print(f"| {n:,} | {replicates:,} | {elapsed:.1f} | {peak / 1e6:.0f} |", flush=True)
    return {"t": b.t, "bca": interval}


def slow_statistic(d, i):
    return sum(d[i].tolist() * 10_000)


def gain_from_two_cores():
    x = pb.rnorm(200)

    def seconds(**options):
        start = time.perf_counter()
        pb.boot(x, slow_statistic, 1000, progress=False, **options)
        return time.perf_counter() - start

    rounds = [(seconds(), seconds(parallel="multicore", ncpus=2)) for _ in range(3)]
    one, two = map(median, zip(*rounds, strict=True))
    print(f"\nTwo cores: {one / two:.2f} times the speed of one ({two:.1f} s and {one:.1f} s).")


def main():
    print("| n | R | Seconds | Peak memory, MB |\n|--:|--:|--:|--:|")
    large_problem(25_000, 10_000)
    large_problem(50_000, 10_000)
    ours = large_problem(100_000, 10_000)
    gain_from_two_cores()
    in_r = bridge.eval(
        "set.seed(1); b <- boot::boot(rexp(1e5), function(d, i) mean(d[i]), 1e4)\n"
        "list(t = b$t, bca = boot::boot.ci(b, type = 'bca')$bca)"
    )
    np.testing.assert_array_equal(ours["t"], in_r["t"])
    np.testing.assert_allclose(ours["bca"].matrix, in_r["bca"], rtol=1e-10)
    print("\nOn the largest problem, the replicates are R's to the bit, and the interval is R's.")


if __name__ == "__main__":
    main()
