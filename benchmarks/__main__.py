"""Time R, SciPy and pyboot in turn on one core, and print the ratios of medians as Markdown.

``python -m benchmarks [TEXT ...]`` runs the rows whose names contain any TEXT.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # before any BLAS loads

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

import pyboot as pb
from benchmarks.workloads import ANALYSES, DRAWS, R_SETUP
from pyboot import bridge

ROOT = Path(__file__).parents[1]
UNCOMPILED_ROWS = ["A4, 5,000", "F2, `lm`", "percentile", "rgamma(1000000"]


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def seconds_in_r(code):
    return bridge.eval(
        f"invisible(gc()); start <- Sys.time(); suppressWarnings({code}); "
        "as.numeric(Sys.time() - start, units = 'secs')"
    )


def measure(workload, repeats):
    """Check the result against R's, which warms both up too; then take turns."""
    workload.check()
    rounds = []
    for _ in range(repeats):
        pb.set_seed(1)
        bridge.eval("set.seed(1)")
        in_scipy = seconds(workload.scipy) if workload.scipy else 0
        rounds.append((seconds_in_r(workload.r), seconds(workload.python), in_scipy))
    in_r, ours, in_scipy = map(median, zip(*rounds, strict=True))
    against_scipy = f"{in_scipy / ours:.2f}" if in_scipy else ""
    verdict = ""
    if workload.target and pb.session_info().compiled:
        reached = (in_scipy if workload.against_scipy else in_r) / ours >= workload.target
        rival = " times SciPy" * workload.against_scipy
        verdict = f"{workload.target:g}{rival}: {'met' if reached else '**missed**'}"
    return workload.name, f"{in_r:.3g}", f"{ours:.3g}", f"{in_r / ours:.2f}", against_scipy, verdict


def print_table(title, workloads, repeats):
    if workloads:
        print(f"\n### {title}\n\n| Work | R, s | pyboot, s | Times R's speed | SciPy's | Target |")
        print("|---|--:|--:|--:|--:|---|")
    for workload in workloads:
        print("|", " | ".join(measure(workload, repeats)), "|", flush=True)


def print_start_up():
    def start(code):
        return seconds(lambda: subprocess.run([sys.executable, "-c", code], check=True))

    rounds = [(start("import numpy"), start("import pyboot; pyboot.rnorm(1)")) for _ in range(21)]
    numpy, ours = map(median, zip(*rounds, strict=True))
    print(
        f"\n### Start-up\n\nA process that imports pyboot and draws once takes {ours / numpy:.2f} "
        f"times as long as one that imports NumPy ({ours:.3f} s and {numpy:.3f} s). "
        "The target is at most 2.",
        flush=True,
    )


def print_uncompiled():
    with tempfile.TemporaryDirectory() as copy:
        for package in ("pyboot", "benchmarks"):
            ignore = shutil.ignore_patterns("*.so", "*.pyd")
            shutil.copytree(ROOT / package, Path(copy, package), ignore=ignore)
        command = [sys.executable, "-m", "benchmarks", "--uncompiled", "--repeats=1"]
        subprocess.run([*command, *UNCOMPILED_ROWS], cwd=copy, check=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("text", nargs="*")
    parser.add_argument("--repeats", type=int, default=5)
    parser.add_argument("--uncompiled", action="store_true", help="expect uncompiled kernels")
    options = parser.parse_args()
    if pb.session_info().compiled == options.uncompiled:
        parser.error("the kernels must be compiled, or else --uncompiled must be given")
    if hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    bridge.eval("invisible(eval(parse(text = setup), globalenv()))", setup=R_SETUP)

    tables = {"Analyses": ANALYSES, "Random draws": DRAWS}
    if options.uncompiled:
        tables = {"Without a C compiler": ANALYSES + DRAWS}
    for title, workloads in tables.items():
        chosen = [w for w in workloads if any(text in w.name for text in options.text or [""])]
        print_table(title, chosen, options.repeats)
    if not options.text and not options.uncompiled:
        print_start_up()
        print_uncompiled()


main()
