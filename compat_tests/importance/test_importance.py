import numpy as np
import pytest

import pyboot as pb
from compat_tests.intervals.cases import CASES, CONTRAST, RATIO, gravity_contrast, ratio

HOURS = pb.data("aircondit7")["hours"].to_numpy()
WEIGHTS = np.array([np.ones(24), np.linspace(1, 2, 24), np.linspace(3, 1, 24)])
WEIGHTED = "library(boot); b <- boot(aircondit7$hours, function(d, i) sd(d[i]), R, weights = w); "
RUNS = {"one": (150, WEIGHTS[1]), "three": ([50, 60, 70], WEIGHTS)}


@pytest.mark.parametrize("run", RUNS)
@pytest.mark.parametrize(
    ("options", "code"),
    [({}, ""), ({"def_": False}, ", def = FALSE"), ({"q": np.arange(30, 54)}, ", q = 30:53")],
)
@pytest.mark.parametrize(
    ("function", "extra", "r_extra"),
    [
        ("imp_weights", {}, ""),
        ("imp_moments", {}, ""),
        ("imp_prob", {}, ""),
        ("imp_prob", {"t0": [0, 50, 65, 900]}, ", t0 = c(0, 50, 65, 900)"),
        ("imp_quantile", {"alpha": [0.1, 0.3, 0.5]}, ", alpha = c(0.1, 0.3, 0.5)"),
    ],
)
def test_estimates(r, function, extra, r_extra, options, code, run):
    R, w = RUNS[run]
    r.assert_matches(
        lambda: getattr(pb, function)(pb.boot(HOURS, pb.sd, R, weights=w), **extra, **options),
        WEIGHTED + f"{function.replace('_', '.')}(b{r_extra}{code})",
        seed=9,
        R=R,
        w=w,
    )


@pytest.mark.parametrize("run", RUNS)
def test_upper_quantiles_are_those_that_r_finds_from_sorted_replicates(r, run):
    R, w = RUNS[run]
    with pytest.warns(pb.RDifferenceWarning, match="wrong weights"):
        r.assert_matches(
            lambda: pb.imp_quantile(pb.boot(HOURS, pb.sd, R, weights=w), [0.6, 0.9]),
            WEIGHTED + "o <- order(b$t); "
            "imp.quantile(alpha = c(0.6, 0.9), t = b$t[o], w = imp.weights(b)[o])",
            seed=9,
            R=R,
            w=w,
        )


def test_estimates_without_weights(r):
    r.assert_prints(
        lambda: pb.imp_moments(CASES["strata"].run(99)),
        CASES["strata"].code(99) + "imp.moments(b)",
        seed=1,
    )


@pytest.mark.parametrize("strata", [None, [1] * 10 + [2] * 14])
@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({"theta": 80, "t0": 64}, "theta = 80, t0 = 64"),
        ({"theta": [-20, 5, 30]}, "theta = c(-20, 5, 30)"),
        ({"lambda_": 0.2, "t0": 3}, "lambda = 0.2, t0 = 3"),
    ],
)
def test_exp_tilt(r, options, code, strata):
    groups = np.array(strata or [1] * 24)
    L = HOURS - np.array([pb.mean(HOURS[groups == group]) for group in groups])
    r.assert_matches(
        pb.exp_tilt(L, strata=strata, **options),
        f'x <- boot::exp.tilt(L, strata = groups, {code}); names(x)[3] <- "lambda_"; x',
        L=L,
        groups=groups,
    )


@pytest.mark.parametrize("name", ["mean", "strata", "balanced"])
def test_smooth_f(r, name):
    def weights():
        b = CASES[name].run()
        return pb.smooth_f(b.t0[0] + b.se[0] * np.array([-1, 2]), b, width=0.7)

    r.assert_matches(
        weights,
        CASES[name].code() + "smooth.f(b$t0[1] + sd(b$t[, 1]) * c(-1, 2), b, width = 0.7)",
        seed=2,
    )


TILTS = {
    "R = c(249, 40, 40)": {"R": [249, 40, 40]},
    "R = c(249, 40, 40), tilt = FALSE": {"R": [249, 40, 40], "tilt": False},
    'R = c(99, 40), alpha = 0.8, sim = "balanced"': {
        "R": [99, 40],
        "alpha": 0.8,
        "sim": "balanced",
    },
    "R = c(0, 30, 30), theta = c(1.2, 1.3)": {"R": [0, 30, 30], "theta": [1.2, 1.3]},
}


@pytest.mark.parametrize("stype", ["f", "w"])
@pytest.mark.parametrize("options", TILTS)
def test_tilt_boot(r, options, stype):
    def run():
        return pb.tilt_boot(pb.data("bigcity"), ratio, stype=stype, **TILTS[options])

    code = f"library(boot); b <- tilt.boot(bigcity, {RATIO}, stype = stype, {options}); "
    # The multiplier comes from BFGS, on influence values that differ in their last digits.
    r.assert_matches(run, code + 'b["weights"]', rtol=1e-6, seed=3, stype=stype)
    r.assert_matches(
        run, code + "list(t = b$t, R = b$R, theta = unname(b$theta))", seed=3, stype=stype
    )
    r.assert_prints(
        lambda: run().heading(),
        code + 'x <- capture.output(b); writeLines(x[2:(which(x == "Call:") - 2)])',
        seed=3,
        stype=stype,
    )


def test_tilt_boot_with_strata(r):
    r.assert_matches(
        lambda: (
            pb.tilt_boot(
                pb.data("gravity"), gravity_contrast, [249, 30, 30], stype="f", strata="series"
            ).t
        ),
        f'library(boot); tilt.boot(gravity, {CONTRAST}, c(249, 30, 30), stype = "f", '
        "strata = gravity$series)$t",
        seed=3,
    )


def test_r_rebuilds_the_wrong_resamples_after_tilt_boot(r):
    """The reason for our departure: R's array does not give R's own replicates."""
    share = r.eval(
        f"""library(boot); set.seed(1); f <- {RATIO}
        b <- tilt.boot(bigcity, f, c(249, 40, 40), stype = "f")
        mean(abs(apply(boot.array(b), 1, f, d = bigcity) - b$t) < 1e-9)"""
    )
    assert share < 0.05
