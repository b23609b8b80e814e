"""boot against R, on boot's own data sets: the same replicates, and the same state afterwards."""

import warnings

import numpy as np
import pytest

import pyboot as pb
from pyboot.resampling.schemes import ordinary

CITY = pb.data("bigcity").astype(float)
N = len(CITY)
GRAVITY = pb.data("gravity")
HOURS = pb.data("aircondit7")["hours"].to_numpy(dtype=float)

RATIOS = {
    "i": (
        lambda d, i: pb.sum(d["x"].iloc[i]) / pb.sum(d["u"].iloc[i]),
        "function(d, i) sum(d$x[i]) / sum(d$u[i])",
    ),
    "f": (
        lambda d, f: pb.sum(d["x"] * f) / pb.sum(d["u"] * f),
        "function(d, f) sum(d$x * f) / sum(d$u * f)",
    ),
}
RATIOS["w"] = RATIOS["f"]

STRATA = {
    "none": None,
    "equal": np.tile([3.0, 1.0, 2.0, 7.0, 5.0, 4.0, 6.0], 7),
    "unequal": np.array([9.0] + [2.0, 10.0, 10.0] * 16),
}


def in_r(statistic, R, arguments="", data="d"):
    return f"boot::boot({data}, {statistic}, R = {R}{arguments})"


def strata_in_r(strata):
    return ("", {}) if strata is None else (", strata = s", {"s": strata})


# R is wrong for stype "w" with unequal strata, so tests/ has that case.
@pytest.mark.parametrize(
    ("stype", "strata"), [(t, s) for t in "ifw" for s in STRATA if (t, s) != ("w", "unequal")]
)
@pytest.mark.parametrize("sim", ["ordinary", "balanced", "permutation"])
def test_schemes(r, sim, stype, strata):
    ours, theirs = RATIOS[stype]
    labels = STRATA[strata]
    argument, variables = strata_in_r(labels)
    r.assert_matches(
        lambda: pb.boot(CITY, ours, 9, sim, stype, labels),
        in_r(theirs, 9, f", sim = '{sim}', stype = '{stype}'{argument}"),
        rtol=0,
        seed=11,
        d=CITY,
        **variables,
    )


@pytest.mark.parametrize("strata", STRATA)
@pytest.mark.parametrize("indices", [True, False])
@pytest.mark.parametrize("sim", ["ordinary", "balanced", "permutation"])
def test_boot_array(r, sim, indices, strata):
    labels = STRATA[strata]
    argument, variables = strata_in_r(labels)
    run = in_r(RATIOS["i"][1], 4, f", sim = '{sim}'{argument}")
    r.assert_matches(
        lambda: (
            pb.boot_array(pb.boot(CITY, RATIOS["i"][0], 4, sim, strata=labels), indices) + indices
        ),
        f"b <- {run}; boot::boot.array(b, {str(indices).upper()})",
        rtol=0,
        seed=2,
        d=CITY,
        **variables,
    )


@pytest.mark.parametrize("R", [1, 8, 9])
@pytest.mark.parametrize("stype", "ifw")
@pytest.mark.parametrize("L", [None, np.arange(N) % 5.0], ids=["empinf", "ties"])
def test_antithetic(r, R, stype, L):
    ours, theirs = RATIOS[stype]
    r.assert_matches(
        lambda: pb.boot(CITY, ours, R, "antithetic", stype, L=L),
        in_r(theirs, R, f", sim = 'antithetic', stype = '{stype}', L = L"),
        rtol=0,
        seed=5,
        d=CITY,
        L=L,
    )


@pytest.mark.parametrize("strata", STRATA)
@pytest.mark.parametrize("R", [[7], [5, 3, 4]], ids=["one", "three"])
@pytest.mark.parametrize("sim", ["ordinary", "balanced"])
def test_importance_weights(r, sim, R, strata):
    weights = (np.arange(len(R) * N).reshape(len(R), N) * 7 % 11) + 0.5
    labels = STRATA[strata]
    argument, variables = strata_in_r(labels)
    run = in_r(RATIOS["i"][1], "R", f", sim = '{sim}', weights = w{argument}")

    def ours():
        return pb.boot(CITY, RATIOS["i"][0], R, sim, strata=labels, weights=weights)

    variables.update(d=CITY, R=R, w=weights)
    r.assert_matches(ours, f"{run}[c('t0', 't', 'weights')]", rtol=0, seed=3, **variables)
    r.assert_prints(ours, run, seed=3, **variables)


@pytest.mark.parametrize("sim", ["ordinary", "balanced"])
def test_weights_on_many_rows(r, sim):
    x = np.arange(300.0) ** 2
    r.assert_matches(
        lambda: pb.boot(x, pb.mean, 9, sim, weights=x % 7),
        in_r("function(d, i) mean(d[i])", 9, f", sim = '{sim}', weights = d %% 7"),
        rtol=0,
        seed=3,
        d=x,
    )


@pytest.mark.parametrize("stype", "if")
@pytest.mark.parametrize(("m", "strata"), [(3, "none"), (2, "unequal"), ([2, 1, 0], "unequal")])
def test_prediction_indices(r, m, strata, stype):
    x = CITY["x"].to_numpy()
    labels = STRATA[strata]
    argument, variables = strata_in_r(labels)

    def ours():
        b = pb.boot(
            x, lambda d, i, j: (i[3] + (stype == "i"), d[j]), 6, stype=stype, strata=labels, m=m
        )
        return {"t0": b.t0, "t": b.t, "pred.i": b.pred_i + 1}

    run = in_r("function(d, i, j) c(i[4], d[j])", 6, f", stype = '{stype}', m = m{argument}")
    r.assert_matches(ours, f"{run}[c('t0', 't', 'pred.i')]", rtol=0, seed=8, d=x, m=m, **variables)


@pytest.mark.parametrize("strata", ["none", "unequal"])
@pytest.mark.parametrize(
    ("options", "in_words"),
    [
        ({}, ""),
        ({"simple": True}, ", simple = TRUE"),
        ({"simple": True, "weights": np.arange(1.0, N + 1)}, ", simple = TRUE, weights = 1:49"),
        ({"sim": "balanced"}, ", sim = 'balanced'"),
    ],
    ids=["ordinary", "simple", "simple-weights", "balanced"],
)
def test_statistic_that_draws(r, options, in_words, strata):
    x = CITY["x"].to_numpy()
    labels = STRATA[strata]
    argument, variables = strata_in_r(labels)

    def jittered(d, i, spread):
        return pb.mean(d[i] + pb.rnorm(len(d), 0, spread))

    r.assert_matches(
        lambda: pb.boot(x, jittered, 8, strata=labels, spread=2.0, **options),
        in_r(
            "function(d, i, spread) mean(d[i] + rnorm(49, 0, spread))",
            8,
            f"{in_words}{argument}, spread = 2",
        ),
        rtol=0,
        seed=21,
        d=x,
        **variables,
    )


@pytest.mark.parametrize("stype", "ifw")
def test_antithetic_calls_the_statistic_as_often_as_r(r, stype):
    r.assert_matches(
        lambda: pb.boot(HOURS, lambda d, i: pb.runif(), 5, "antithetic", stype),
        in_r("function(d, i) runif(1)", 5, f", sim = 'antithetic', stype = '{stype}'"),
        rtol=0,
        seed=1,
        d=HOURS,
    )


@pytest.mark.parametrize("vectorized", [False, True])
def test_parametric(r, vectorized):
    statistic = (lambda d: pb.mean(d, axis=1)) if vectorized else pb.mean
    r.assert_matches(
        lambda: pb.boot(
            HOURS,
            statistic,
            15,
            "parametric",
            ran_gen=lambda d, mle: pb.rexp(len(d), 1 / mle),
            mle=64.125,
            vectorized=vectorized,
        ),
        in_r("mean", 15, ", 'parametric', ran.gen = function(d, p) rexp(24, 1 / p), mle = 64.125"),
        rtol=0,
        seed=4,
        d=HOURS,
    )


@pytest.mark.parametrize("name", ["mean", "median", "sd", "var"])
@pytest.mark.parametrize("x", [HOURS / 7, HOURS.astype(int)], ids=["double", "integer"])
def test_summaries_as_statistics(r, name, x):
    r.assert_matches(
        lambda: pb.boot(x, getattr(pb, name), 25),
        in_r(f"function(d, i) {name}(d[i])", 25),
        rtol=0,
        seed=6,
        d=x,
    )


@pytest.mark.slow
@pytest.mark.parametrize("strata", [None, np.arange(700.0) ** 2 % 5 + (np.arange(700) == 4) * 9])
def test_bands_give_the_rows_of_the_whole_matrix(r, monkeypatch, strata):
    monkeypatch.setattr(ordinary, "LARGEST_MATRIX", 0)
    monkeypatch.setattr(ordinary, "BAND_CELLS", 0)
    x = np.arange(700.0) / 3
    argument, variables = strata_in_r(strata)
    r.assert_matches(
        lambda: pb.boot(x, pb.mean, 650, strata=strata).t[:, 0],
        in_r("function(d, i) mean(d[i])", 650, argument) + "$t[, 1]",
        rtol=0,
        seed=9,
        d=x,
        **variables,
    )


@pytest.mark.parametrize(
    ("labels", "in_words"),
    [
        (GRAVITY["series"].cat.reorder_categories(list("87654321")), "s"),
        (np.array(["10", "9", "2"] * 27), "s"),
        (np.array(["b", "A", "a"] * 27), "factor(s)"),
        (np.arange(81) % 3 == 0, "s"),
    ],
    ids=["levels", "numerals", "text", "logical"],
)
def test_order_of_strata(r, labels, in_words):
    g = GRAVITY["g"].to_numpy(dtype=float)
    r.assert_matches(
        lambda: pb.boot(g, pb.mean, 7, strata=labels),
        in_r("function(d, i) mean(d[i])", 7, f", strata = {in_words}"),
        rtol=0,
        seed=1,
        d=g,
        s=labels,
    )


@pytest.mark.parametrize("by", ["firm", "year"])
def test_clusters(r, by):
    panel = pb.data("Grunfeld").iloc[::-1].reset_index(drop=True).astype(float)
    r.assert_matches(
        lambda: pb.boot(
            panel,
            lambda d, i: (
                pb.sum(d["inv"].iloc[i] * (d[by].factorize()[0] + 1) * (i + 1)) + pb.runif()
            ),
            7,
            cluster=by,
        ).t[:, 0],
        """
        statistic <- function(d) sum(d$inv * d[[by]] * seq_len(nrow(d))) + runif(1)
        redraw <- function() {
          drawn <- sample(unique(d[[by]]), replace = TRUE)
          block <- function(k) replace(d[d[[by]] == drawn[k], ], by, k)
          do.call(rbind, lapply(seq_along(drawn), block))
        }
        statistic(d)
        replicate(7, statistic(redraw()))
        """,
        rtol=0,
        seed=123,
        d=panel,
        by=by,
    )


@pytest.mark.parametrize("strata", ["none", "equal"])
@pytest.mark.parametrize("sim", ["ordinary", "balanced", "permutation", "antithetic"])
def test_print_out(r, sim, strata):
    labels = STRATA[strata]
    argument, variables = strata_in_r(labels)
    x = CITY["x"].to_numpy()

    def ours():
        with warnings.catch_warnings(action="ignore", category=pb.RDifferenceWarning):
            return pb.boot(x, lambda d, i: (d[i][0], d[i][1] / 1e4), 30, sim, strata=labels)

    run = in_r("function(d, i) c(d[i][1], d[i][2] / 1e4)", 30, f", sim = '{sim}'{argument}")
    if (sim, strata) == ("antithetic", "equal"):  # R's figures are wrong there
        assert str(ours()).startswith("\nSTRATIFIED ANTITHETIC BOOTSTRAP\n\n\nCall:")
    else:
        r.assert_prints(ours, run, seed=1, d=x, **variables)


def test_print_out_of_a_statistic_that_is_always_missing(r):
    with pytest.warns(pb.PybootWarning, match="20 of 20 replicates"):
        r.assert_prints(
            lambda: pb.boot(HOURS, lambda d, i: (np.nan, pb.mean(d[i])), 20),
            in_r("function(d, i) c(NA, mean(d[i]))", 20),
            digits=4,
            seed=1,
            d=HOURS,
        )


@pytest.mark.parametrize(
    ("options", "in_words"),
    [({}, ""), ({"conf_int": True, "conf_level": 0.8}, ", conf.int = TRUE, conf.level = 0.8")],
)
def test_tidy(r, options, in_words):
    def statistic(d, i):
        return {"mean": pb.mean(d[i]), "sd": pb.sd(d[i])}

    run = in_r("function(d, i) c(mean = mean(d[i]), sd = sd(d[i]))", 99)
    r.assert_matches(
        lambda: pb.tidy(pb.boot(HOURS, statistic, 99), **options),
        f"as.data.frame(broom::tidy({run}{in_words}))",
        seed=1,
        d=HOURS,
    )


def test_the_formula_as_first_argument_of_the_statistic(r):
    def r_squared(formula, data, indices):
        return pb.summary(pb.lm(formula, data=data.iloc[indices])).r_squared

    r.assert_matches(
        lambda: pb.boot(data=CITY, statistic=r_squared, R=5, formula="x ~ u").t,
        "r2 <- function(formula, data, indices) summary(lm(formula, data[indices, ]))$r.squared\n"
        "boot::boot(data = d, statistic = r2, R = 5, formula = x ~ u)$t",
        seed=1,
        d=CITY,
    )


def test_concat(r):
    run = in_r("function(d, i) mean(d[i])", "R")
    r.assert_matches(
        lambda: pb.boot_concat(pb.boot(HOURS, pb.mean, 5), pb.boot(HOURS, pb.mean, 3)),
        f"run <- function(R) {run}; c(run(5), run(3))",
        rtol=0,
        seed=1,
        d=HOURS,
    )


def test_freq_array(r):
    positions = np.array([[0, 0, 3, 1], [2, 2, 2, 2]])
    r.assert_matches(pb.freq_array(positions), "boot::freq.array(i + 1)", i=positions)


@pytest.mark.parametrize("sim", ["ordinary", "balanced", "permutation"])
@pytest.mark.parametrize(
    ("kind", "sample_kind"), [("Mersenne-Twister", "Rounding"), ("L'Ecuyer-CMRG", "Rejection")]
)
def test_other_generators(r, sim, kind, sample_kind):
    with pb.with_seed(1), warnings.catch_warnings(action="ignore", category=pb.PybootWarning):
        pb.set_seed(5, kind=kind, sample_kind=sample_kind)
        b = pb.boot(HOURS, lambda d, i: d[i][0], 4, sim)
    r.assert_matches(
        pb.boot_array(b, indices=True) + 1,
        f"""
        set.seed(5, kind = kind, sample.kind = sample_kind)
        b <- {in_r("function(d, i) i", 4, f", sim = '{sim}'")}
        RNGkind("default", "default", "default")
        b$t
        """,
        d=HOURS,
        kind=kind,
        sample_kind=sample_kind,
    )


def test_resample_clusters_of_unequal_sizes_in_no_order(r):
    code = """blocks <- lapply(sample(unique(mtcars$carb), replace = TRUE),
            function(k) mtcars$mpg[mtcars$carb == k])
        cbind(unlist(blocks), rep(seq_along(blocks), lengths(blocks)))"""
    r.assert_matches(
        lambda: pb.resample_clusters(pb.data("mtcars"), "carb")[["mpg", "carb"]].to_numpy(float),
        code,
        rtol=0,
        seed=17,
    )
