import numpy as np
import pytest

import pyboot as pb
from compat_tests.intervals.cases import CASES

pytestmark = pytest.mark.filterwarnings("ignore:extreme order statistics")
FOUR = ["norm", "basic", "perc", "bca"]
R_FOUR = 'type = c("norm", "basic", "perc", "bca")'
FIELDS = "[-3]"  # all but the call
MEAN = CASES["mean"]


@pytest.mark.parametrize("R", [60, 250, 399])
@pytest.mark.parametrize("name", CASES)
def test_intervals(r, name, R):
    case = CASES[name]
    r.assert_matches(
        lambda: pb.boot_ci(case.run(R), [0.8, 0.95, 0.99], FOUR, 0),
        case.code(R) + f"boot.ci(b, c(0.8, 0.95, 0.99), {R_FOUR}, index = 1){FIELDS}",
        seed=R,
    )


OPTIONS = {
    "index = 1:2": lambda b: {"index": (0, 1)},
    'type = "stud"': lambda b: {"type": "stud"},
    f"index = 2, {R_FOUR}": lambda b: {"index": "t2", "type": FOUR},
    "h = log, hdot = function(t) 1 / t": lambda b: {
        "index": (0, 1),
        "h": np.log,
        "hdot": np.reciprocal,
    },
    "h = sqrt, hdot = function(t) 0.5 / sqrt(t), hinv = function(t) t^2": lambda b: {
        "index": (0, 1),
        "h": np.sqrt,
        "hdot": lambda t: 0.5 / np.sqrt(t),
        "hinv": np.square,
    },
    "h = function(t) 1 / t, hinv = function(t) 1 / t, index = 1": lambda b: {
        "index": 0,
        "h": np.reciprocal,
        "hinv": np.reciprocal,
    },
    "hinv = log, index = 1": lambda b: {"index": 0, "hinv": np.log},
    "var.t0 = 900, var.t = 2 * b$t[, 2]": lambda b: {"var_t0": 900, "var_t": 2 * b.t[:, 1]},
    "var.t = b$t[, 2]": lambda b: {"var_t": b.t[:, 1]},
    f"t0 = b$t0[2] / b$t0[1], t = b$t[, 2] / b$t[, 1], {R_FOUR}": lambda b: {
        "t0": b.t0[1] / b.t0[0],
        "t": b.t[:, 1] / b.t[:, 0],
    },
    "L = (1:12)^2 - 50, index = 1": lambda b: {"L": np.arange(1, 13) ** 2 - 50, "index": 0},
}


@pytest.mark.parametrize("options", OPTIONS)
def test_options(r, options):
    def intervals():
        b = MEAN.run()
        return pb.boot_ci(b, conf=[0.5, 0.8], **OPTIONS[options](b))

    code = MEAN.code() + f"boot.ci(b, c(0.5, 0.8), {options})"
    r.assert_matches(intervals, code + FIELDS, seed=4)
    r.assert_prints(lambda: as_r_prints(intervals()), code, seed=4)


def as_r_prints(ci):
    """Without the line that names the statistic, which R lacks."""
    return "\n".join(line for line in str(ci).split("\n") if not line.startswith("Statistic: "))


@pytest.mark.parametrize("scale", [1e-9, 1e-4, -0.03, 1, 12, 700, 1e7])
@pytest.mark.parametrize(
    ("conf", "types"),
    [([0.95], ["norm"]), ([0.9, 0.975], FOUR), ([0.5, 0.999], ["basic", "perc", "bca"])],
)
def test_print_out(r, scale, conf, types):
    x = pb.data("aircondit7")["hours"].to_numpy() * scale
    r.assert_prints(
        lambda: pb.boot_ci(pb.boot(x, pb.mean, 299), conf, types),
        "library(boot); boot.ci(boot(x, function(d, i) mean(d[i]), 299), conf, types)",
        seed=2,
        x=x,
        conf=conf,
        types=types,
    )


@pytest.mark.parametrize("R", [99, 100, 101, 130, 500])
@pytest.mark.parametrize("statistic", ["mean", "median", "sd"])
def test_bca_on_either_side_of_as_many_replicates_as_rows(r, statistic, R):
    pb.set_seed(8)
    x = pb.rexp(100) + 1000
    r.assert_matches(
        lambda: pb.boot_ci(pb.boot(x, getattr(pb, statistic), R), 0.8, "bca").bca,
        f'library(boot); boot.ci(boot(x, function(d, i) {statistic}(d[i]), R), 0.8, "bca")$bca',
        seed=3,
        x=x,
        R=R,
    )


@pytest.mark.parametrize("R", [40, 200])
def test_bca_for_a_stratified_mean(r, R):
    gravity = pb.data("gravity")
    r.assert_matches(
        lambda: pb.boot_ci(pb.boot(gravity["g"] / 7, pb.mean, R, strata=gravity["series"]), 0.8),
        "library(boot); b <- boot(gravity$g / 7, function(d, i) mean(d[i]), R, "
        f"strata = gravity$series); boot.ci(b, 0.8){FIELDS}",
        seed=3,
        R=R,
    )


def test_missing_replicates_give_the_numbers_of_r(r):
    def intervals():
        x = pb.data("aircondit7")["hours"].to_numpy()
        b = pb.boot(x, lambda d, i: np.nan if i[0] == 5 else pb.mean(d[i]), 499)
        return pb.boot_ci(b)

    with pytest.warns(pb.PybootWarning, match="missing|NaN"):
        r.assert_matches(
            intervals,
            "library(boot); b <- boot(aircondit7$hours, "
            f"function(d, i) if (i[1] == 6) NA else mean(d[i]), 499); boot.ci(b){FIELDS}",
            seed=5,
        )


def test_antithetic(r):
    x = pb.data("aircondit7")["hours"].to_numpy()
    r.assert_matches(
        lambda: pb.boot_ci(pb.boot(x, pb.sd, 300, sim="antithetic")),
        "library(boot); "
        f'boot.ci(boot(aircondit7$hours, function(d, i) sd(d[i]), 300, "antithetic")){FIELDS}',
        seed=5,
    )


def test_parametric_bca_with_given_influence_values(r):
    x = pb.data("aircondit")["hours"].to_numpy()

    def intervals():
        b = pb.boot(x, pb.mean, 499, "parametric", ran_gen=lambda d, m: pb.rexp(12, m), mle=0.01)
        return pb.boot_ci(b, L=x - 100)

    r.assert_matches(
        intervals,
        'library(boot); b <- boot(aircondit$hours, mean, 499, "parametric", mle = 0.01, '
        f"ran.gen = function(d, m) rexp(12, m)); boot.ci(b, L = aircondit$hours - 100){FIELDS}",
        seed=6,
    )


def test_time_series(r):
    r.assert_prints(
        lambda: pb.boot_ci(pb.tsboot(pb.data("lynx"), pb.mean, 299, l=10, sim="fixed")),
        'library(boot); boot.ci(tsboot(lynx, mean, 299, l = 10, sim = "fixed"))',
        seed=6,
    )


@pytest.mark.parametrize("R", [7, 199])
def test_bca_by_cluster_is_bca_on_a_list_of_clusters(r, R):
    gravity = pb.data("gravity")
    r.assert_matches(
        lambda: (
            pb.boot_ci(
                pb.boot(gravity, lambda d, i: pb.sd(d["g"].iloc[i]), R, cluster="series"),
                0.7,
                "bca",
            ).bca
        ),
        """library(boot); blocks <- split(gravity$g, gravity$series)
        b <- boot(1:8, function(d, i) sd(unlist(blocks[i])), R, simple = TRUE)
        assign(".Random.seed", b$seed, globalenv())
        f <- freq.array(t(replicate(R, sample(8, replace = TRUE))))
        L <- if (R < 8) empinf(b, type = "jack") else c(0, coef(lm(b$t[, 1] ~ f[, -1]))[-1])
        boot.ci(b, 0.7, "bca", L = if (R < 8) L else L - mean(L))$bca""",
        seed=1,
        R=R,
    )


@pytest.mark.parametrize(
    ("options", "code"),
    [
        ({}, ""),
        ({"index": 1, "conf": [0.9, 0.99]}, "index = 2, conf = c(0.9, 0.99)"),
        ({"var_t0": 1200, "t0": 100}, "var.t0 = 1200, t0 = 100"),
        ({"h": np.log, "hinv": np.exp}, "h = log, hinv = exp"),
    ],
)
def test_norm_ci(r, options, code):
    r.assert_matches(
        lambda: pb.norm_ci(MEAN.run(), **options),
        MEAN.code() + f"unname(norm.ci(b, {code}))".replace(", )", ")"),
        seed=1,
    )


def test_norm_ci_from_influence_values(r):
    L = [-3.0, 1, 0.5, 1.5]
    r.assert_matches(
        pb.norm_ci(t0=4, L=L, h=np.log, hdot=np.reciprocal, hinv=np.exp),
        "unname(boot::norm.ci(t0 = 4, L = L, h = log, hdot = function(t) 1 / t, hinv = exp))",
        L=L,
    )
