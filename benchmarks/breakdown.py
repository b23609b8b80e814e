"""Where the time of course A4 goes: ``python -m benchmarks.breakdown``.

A profiler's overhead would swamp calls of a microsecond, so each part is timed in its own run.
"""

from statistics import median
from time import perf_counter
from unittest.mock import patch

import pyboot as pb
from benchmarks import workloads

FORMS = {
    "Line by line": ("normal_fits", "normal_loglik"),
    "`optim_many`": ("normal_fits_together", "normal_logliks"),
}


def seconds_inside(module, name, work):
    """The time that the workload called `work` spends in one function."""
    function, spent = getattr(module, name), 0.0

    def timed(*args, **kwargs):
        nonlocal spent
        start = perf_counter()
        result = function(*args, **kwargs)
        spent += perf_counter() - start
        return result

    pb.set_seed(1)
    with patch.object(module, name, timed):
        getattr(workloads, work)()
    return spent


def main():
    print("| Seconds | NumPy in the objective | `pb.mean` | Draws | Optimiser | Total |")
    print("|---|--:|--:|--:|--:|--:|")
    for title, (work, objective) in FORMS.items():
        parts = [(workloads, work), (workloads, objective), (pb, "mean"), (pb, "rnorm")]
        rounds = [[seconds_inside(*part, work) for part in parts] for _ in range(9)]
        total, in_objective, in_mean, in_draws = map(median, zip(*rounds, strict=True))
        cells = in_objective - in_mean, in_mean, in_draws, total - in_objective - in_draws, total
        print(f"| {title} |", " | ".join(f"{cell:.2f}" for cell in cells), "|")


if __name__ == "__main__":
    main()
