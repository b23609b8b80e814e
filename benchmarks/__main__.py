"""Time R, SciPy and pyboot in turn on one core, and print the ratios of medians as Markdown.

``python -m benchmarks [TEXT ...]`` runs the rows whose name or table's title contains any TEXT.
"""

import os

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1")  # before any BLAS loads

import argparse
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import geometric_mean

import pyboot as pb
from benchmarks import loops, workloads
from benchmarks.draws import DRAWS, FAMILIES
from benchmarks.growth import GROWTH
from benchmarks.scripts import SCRIPTS
from benchmarks.workload import Timer, define_in_r

ROOT = Path(__file__).parents[1]
UNCOMPILED_ROWS = ["A4, 1,000", "F2, `lm`", "percentile", "rgamma(300000"]


def print_row(*cells):
    print("|", " | ".join(cells), "|", flush=True)


def print_heading(title, *columns):
    print(f"\n### {title}\n")
    print_row("Work", *columns, "Target")
    print("|---|" + "--:|" * len(columns) + "---|")


def verdict(target, is_met):
    return f"{target}: {'met' if is_met else '**missed**'}" if pb.session_info().compiled else ""


def print_speeds(title, rows, timer):
    """Print a line for each workload, and return the multiples of R's speed."""
    has_scipy, ratios = any(row.scipy for row in rows), []
    print_heading(title, "R, s", "pyboot, s", "Times R's speed", *["SciPy's"] * has_scipy)
    for row in rows:
        in_r, ours, in_scipy = timer.measure(row)
        ratios.append(in_r / ours)
        cells = [f"{in_r:.3g}", f"{ours:.3g}", f"{in_r / ours:.2f}"]
        cells += [f"{in_scipy / ours:.2f}" if in_scipy else ""] * has_scipy
        rival, unit = (in_scipy, " times SciPy") if row.against_scipy else (in_r, "")
        target = row.target and verdict(f"{row.target:g}{unit}", rival / ours >= row.target)
        print_row(row.name, *cells, target or "")
    return ratios


def print_loops(title, rows, timer):
    ratios = print_speeds(title, rows, timer)
    mean, slower = geometric_mean(ratios), sum(ratio < 1 for ratio in ratios)
    name = f"**Geometric mean of {len(rows)} loops**, {slower} of them slower than R"
    print_row(name, "", "", f"{mean:.2f}", verdict(loops.MEAN_TARGET, mean >= loops.MEAN_TARGET))


def print_families(timer):
    print_heading("Families of draws, times R's speed", "Geometric mean", "Lowest", "Highest")
    for title, rows in FAMILIES.items():
        times = {row.name: timer.measure(row) for row in rows}
        ratios = sorted((in_r / ours, name) for name, (in_r, ours, _) in times.items())
        ends = [
            f"{ratio:.2f}, `{name[1:].split('(')[0]}`" for ratio, name in (ratios[0], ratios[-1])
        ]
        mean = geometric_mean(ratio for ratio, _ in ratios)
        print_row(title, f"{mean:.2f}", *ends, verdict("1 for each", ratios[0][0] >= 1))


def print_growth(title, rows, timer):
    print_heading(title, "Cost", "Yardstick", "Ratio")
    for row in rows:
        pb.set_seed(1)
        cost, yardstick = row.measure(timer)
        cells = f"{cost:.3g} {row.unit}", f"{row.yardstick}, {yardstick:.3g} {row.unit}"
        target = verdict(f"at most {row.limit:g}", cost <= row.limit * yardstick)
        print_row(row.name, *cells, f"{cost / yardstick:.2f}", target)


def print_scripts(title, rows, timer):
    print_heading(title, "R, s", "pyboot, s", "Times R's speed", "Times one import")
    for row in rows:
        in_r, ours, alone = row.measure(timer)
        cells = f"{in_r:.2f}", f"{ours:.2f}", f"{in_r / ours:.2f}"
        target = row.limit and verdict(f"at most {row.limit:g}", ours <= row.limit * alone)
        print_row(row.name, *cells, f"{ours / alone:.2f}, `{row.library}`", target or "")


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
    parser.add_argument("--cpu", action="store_true", help="use CPU time, as on a busy machine")
    parser.add_argument("--uncompiled", action="store_true", help="expect uncompiled kernels")
    options = parser.parse_args()
    if pb.session_info().compiled == options.uncompiled:
        parser.error("the kernels must be compiled, or else --uncompiled must be given")
    if hasattr(os, "sched_setaffinity") and not options.cpu:
        os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    define_in_r(workloads.R_SETUP + loops.R_SETUP)
    timer = Timer(options.repeats, options.cpu)

    each_draw = DRAWS + [row for rows in FAMILIES.values() for row in rows]
    tables = [
        ("Analyses", workloads.ANALYSES, print_speeds),
        ("Everyday loops", loops.LOOPS, print_loops),
        ("Loops that index pandas", loops.IN_PANDAS, print_speeds),
        ("Work that could grow too fast", GROWTH, print_growth),
        ("Whole scripts", SCRIPTS, print_scripts),
        ("Random draws", each_draw if options.text else DRAWS, print_speeds),
    ]
    if options.uncompiled:
        tables = [("Without a C compiler", workloads.ANALYSES + each_draw, print_speeds)]
    texts = options.text or [""]
    for title, rows, print_table in tables:
        if chosen := [row for row in rows if any(t in row.name or t in title for t in texts)]:
            print_table(title, chosen, timer)
    if not options.text and not options.uncompiled:
        print_families(timer)
        print_uncompiled()


main()
