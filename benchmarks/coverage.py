"""How often each 95% interval covers the truth. Prints the tables of docs/coverage.md."""

import argparse
import warnings

import numpy as np
import pandas as pd

import pyboot as pb

REPLICATES = 999
WILD_REPLICATES = 1999  # enough for all 1,024 sign patterns of 10 firms
PERIODS = 10
CORRELATION = 0.8
TITLES = {
    "normal": "Normal",
    "basic": "Basic",
    "student": "Studentized",
    "percent": "Percentile",
    "bca": "BCa",
}


def limits_of(ci):
    return {TITLES[each.kind]: (each.lower, each.upper) for each in ci.intervals()}


def mean_and_variance(x, i):
    resamples = x[i]
    return pb.mean(resamples, axis=1), pb.var(resamples, axis=1) / len(x)


def skewed_mean(n):
    """Intervals for the mean, 1, of one exponential sample."""
    x = pb.rexp(n)
    b = pb.boot(x, mean_and_variance, REPLICATES, vectorized=True)
    return {"Student's t": tuple(pb.t_test(x).conf_int)} | limits_of(pb.boot_ci(b, index=(0, 1)))


def persistent_series(firms):
    """A stationary AR(1) series of unit variance for each firm, one after another."""
    series = pb.rnorm(firms * PERIODS).reshape(firms, PERIODS)
    for period in range(1, PERIODS):
        series[:, period] *= np.sqrt(1 - CORRELATION**2)
        series[:, period] += CORRELATION * series[:, period - 1]
    return series.ravel()


def panel_fit(firms):
    """The within fit of one panel with a slope of 1, firm effects and persistent errors."""
    firm, year = np.divmod(np.arange(firms * PERIODS), PERIODS)
    effect = pb.rnorm(firms)[firm]
    x = effect + persistent_series(firms)
    y = x + effect + persistent_series(firms)
    return pb.plm("y ~ x", pd.DataFrame({"firm": firm, "year": year, "x": x, "y": y}))


def panel_slope(firms):
    """The classical interval, and those from resampling firms."""
    fit = panel_fit(firms)
    b = pb.Boot(fit, R=REPLICATES, cluster="firm")
    return {"Classical": tuple(pb.confint(fit).iloc[0])} | limits_of(pb.boot_ci(b))


def clustered_slope(firms):
    """Intervals by `vcovCL` and `boottest`."""
    fit = panel_fit(firms)
    limits = {"`vcovCL`": pb.coefci(fit, vcov_=pb.vcovCL).iloc[0]}
    limits["`vcovCL`, t on G - 1"] = pb.coefci(fit, vcov_=pb.vcovCL, df=firms - 1).iloc[0]
    for weights in ("rademacher", "webb"):
        test = pb.boottest(fit, "x", WILD_REPLICATES, type=weights)
        limits[f"`boottest`, {weights.capitalize()}"] = test.conf_int
    return limits


def report(experiment, sizes, unit, samples):
    """A row for each interval: its coverage, its misses on either side and its median width."""
    print(f"| {unit} | Interval | Covers | Too low | Too high | Median width |")
    print("|---:|---|---:|---:|---:|---:|")
    for size in sizes:
        pb.set_seed(size)
        runs = [experiment(size) for _ in range(samples)]
        for title in runs[0]:
            lower, upper = np.transpose([run[title] for run in runs])
            low, high = np.mean(upper < 1), np.mean(lower > 1)
            shares = " | ".join(f"{share:.1%}" for share in (1 - low - high, low, high))
            print(f"| {size} | {title} | {shares} | {np.median(upper - lower):.3f} |")
    print()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--samples", type=int, default=2000, help="data sets for each size")
    samples = parser.parse_args().samples
    warnings.filterwarnings("ignore", "extreme order statistics", pb.PybootWarning)
    report(skewed_mean, (10, 30, 100), "n", samples)
    report(panel_slope, (10, 50), "Firms", samples)
    report(clustered_slope, (10,), "Firms", samples)


if __name__ == "__main__":
    main()
