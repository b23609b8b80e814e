import numpy as np
import pytest

import pyboot as pb

pytestmark = pytest.mark.filterwarnings("ignore:extreme order statistics")
# car refits in its own namespace, so the data and the fit must be global.
CAR = 'suppressMessages(library(car)); data(Grunfeld, package = "plm"); fit <<- '
REPLICATES = "list(t0 = unname(b$t0), t = unname(b$t))"
MODELS = {
    "lm": ("lm(mpg ~ wt + hp, mtcars)", lambda d: pb.lm("mpg ~ wt + hp", d)),
    "weights and offset": (
        "lm(mpg ~ poly(wt, 2) + offset(hp / 50), mtcars, weights = cyl)",
        lambda d: pb.lm("mpg ~ poly(wt, 2) + offset(hp / 50)", d, weights="cyl"),
    ),
    "aliased": (
        "lm(mpg ~ wt + I(2 * wt) + hp, mtcars)",
        lambda d: pb.lm("mpg ~ wt + I(2 * wt) + hp", d),
    ),
    "rlm": (
        "MASS::rlm(mpg ~ wt, mtcars, maxit = 200)",
        lambda d: pb.rlm("mpg ~ wt", d, maxit=200),
    ),
    "glm": ("glm(carb ~ hp, poisson, mtcars)", lambda d: pb.glm("carb ~ hp", "poisson", d)),
}
# R's update() must find these fits' functions under their bare names.
LIBRARIES = "library(MASS); library(plm); "


def model(name):
    code, fit = MODELS[name]
    return LIBRARIES + CAR + code + "; ", fit(pb.data("mtcars"))


@pytest.mark.filterwarnings("ignore:.*(NaN|missing)")
@pytest.mark.parametrize(
    ("name", "method"),
    [(name, "case") for name in MODELS] + [(name, "residual") for name in list(MODELS)[:4]],
)
def test_replicates(r, name, method):
    code, fit = model(name)
    r.assert_matches(
        lambda: pb.Boot(fit, R=25, method=method),
        code + f"b <- Boot(fit, R = 25, method = method); {REPLICATES}",
        rtol=1e-6 if name in ("rlm", "glm") else 1e-10,
        seed=5,
        method=method,
    )


@pytest.mark.parametrize("method", ["case", "residual"])
def test_another_function_of_the_fit(r, method):
    code, fit = model("weights and offset")
    r.assert_matches(
        lambda: pb.Boot(fit, lambda m: [pb.summary(m).sigma, pb.AIC(m)], R=20, method=method),
        code + "b <- Boot(fit, function(m) c(summary(m)$sigma, AIC(m)), R = 20, method = method); "
        f"{REPLICATES}",
        seed=6,
        method=method,
    )


def test_a_level_that_is_not_drawn_gives_a_missing_replicate(r):
    fit = pb.lm("mpg ~ wt + factor(carb)", pb.data("mtcars"))
    with pytest.warns(pb.PybootWarning):
        r.assert_matches(
            lambda: pb.Boot(fit, R=30),
            CAR + f"lm(mpg ~ wt + factor(carb), mtcars); b <- Boot(fit, R = 30); {REPLICATES}",
            seed=2,
        )


def test_options_go_to_boot(r):
    code, fit = model("lm")
    r.assert_matches(
        lambda: pb.Boot(fit, R=20, strata="cyl", sim="balanced"),
        code + f'b <- Boot(fit, R = 20, strata = mtcars$cyl, sim = "balanced"); {REPLICATES}',
        seed=2,
    )


def test_glm_from_the_original_coefficients(r):
    code, fit = model("glm")
    r.assert_matches(
        lambda: pb.Boot(fit, R=10, start=True),
        code + f"b <- Boot(fit, R = 10, start = TRUE); {REPLICATES}",
        rtol=1e-6,
        seed=2,
    )


@pytest.mark.parametrize(
    ("function", "options", "code"),
    [
        ("confint", {}, ""),
        ("confint", {"parm": "wt", "level": [0.5, 0.9]}, ', "wt", c(0.5, 0.9)'),
        ("confint", {"type": "norm"}, ', type = "norm"'),
        ("confint", {"type": "perc", "parm": [2, 0]}, ', c(3, 1), type = "perc"'),
        ("summary", {}, ""),
        ("summary", {"parm": 1}, ", 2"),
        ("summary", {"high_moments": True, "extremes": True}, ", , TRUE, TRUE"),
    ],
)
def test_tables(r, function, options, code):
    setup, fit = model("lm")
    r.assert_prints(
        lambda: getattr(pb, function)(pb.Boot(fit, R=199), **options),
        setup + f"{function}(Boot(fit, R = 199){code})",
        seed=8,
    )


def test_bca_with_fewer_replicates_than_rows(r):
    code, fit = model("lm")
    with pytest.warns(pb.RDifferenceWarning, match="percentile intervals instead"):
        r.assert_matches(
            lambda: pb.confint(pb.Boot(fit, R=25), level=0.6, type="bca").to_numpy(),
            code + "b <- Boot(fit, R = 25); "
            't(sapply(1:3, function(k) boot::boot.ci(b, 0.6, "bca", k, .fn = coef)$bca[4:5]))',
            seed=8,
        )


def test_the_default_with_fewer_replicates_than_rows_is_the_percentile_interval(r):
    code, fit = model("lm")
    with pytest.warns(pb.PybootWarning, match="Using 'perc' instead"):
        r.assert_prints(
            lambda: pb.confint(pb.Boot(fit, R=25), level=0.6),
            code + "confint(Boot(fit, R = 25), level = 0.6)",
            seed=8,
        )


def test_vcov(r):
    code, fit = model("lm")
    r.assert_matches(lambda: pb.vcov(pb.Boot(fit, R=50)), code + "vcov(Boot(fit, R = 50))", seed=1)


@pytest.mark.parametrize("model", ["within", "pooling"])
def test_rows_of_a_panel(r, model):
    fit = pb.plm("inv ~ value + capital", pb.data("Grunfeld"), model=model)
    with pytest.warns(pb.PybootWarning, match="cluster='firm'"):
        r.assert_matches(
            lambda: pb.Boot(fit, R=8),
            f'{LIBRARIES}{CAR}plm(inv ~ value + capital, Grunfeld, model = "{model}"); '
            f"b <- Boot(fit, R = 8); {REPLICATES}",
            seed=3,
        )


PANELS = [
    ("within", "individual", "firm"),
    ("within", "individual", "year"),
    ("within", "time", "firm"),
    ("within", "time", "year"),
    ("within", "twoways", "firm"),
    ("within", "twoways", "year"),
    ("pooling", "individual", "firm"),
    ("between", "individual", "firm"),
    ("random", "individual", "firm"),
    ("fd", "individual", "firm"),
]


@pytest.mark.parametrize("is_balanced", [True, False])
@pytest.mark.parametrize(("model", "effect", "by"), PANELS)
def test_clusters_of_a_panel(r, model, effect, by, is_balanced):
    rows = np.arange(200) if is_balanced else np.delete(np.arange(200), [0, 1, 39, 180])[::-1]
    data = pb.data("Grunfeld").iloc[rows]
    fit = pb.plm("inv ~ value + capital", data, model=model, effect=effect)
    r.assert_matches(
        lambda: pb.Boot(fit, R=4, cluster=by).t,
        """library(plm); data(Grunfeld, package = "plm"); d <- Grunfeld[rows + 1, ]
        unname(t(replicate(4, {
          drawn <- sample(unique(d[[by]]), replace = TRUE)
          copies <- lapply(seq_along(drawn), function(k) replace(d[d[[by]] == drawn[k], ], by, k))
          coef(plm(inv ~ value + capital, do.call(rbind, copies), model = model, effect = effect))
        })))""",
        seed=123,
        rows=rows,
        by=by,
        model=model,
        effect=effect,
    )


@pytest.mark.parametrize("method", ["parametric", "case"])
def test_a_fitted_distribution(r, method):
    hours = pb.data("aircondit7")["hours"] / 10
    r.assert_matches(
        lambda: pb.Boot(pb.fitdistr(hours, "gamma"), R=15, method=method).t,
        """library(boot); x <- aircondit7$hours / 10
        f <- function(d, i = seq_along(d)) MASS::fitdistr(d[i], "gamma")$estimate
        if (method == "case") boot(x, f, 15)$t else boot(x, f, 15, "parametric", mle = f(x),
          ran.gen = function(d, p) rgamma(length(d), p[1], p[2]))$t""",
        rtol=1e-6,
        seed=4,
        method=method,
    )


@pytest.mark.parametrize(
    ("formula", "data", "index", "seed"),
    [
        ("gear ~ vs", "mtcars", 1, 77),
        ("extra ~ group", "sleep", 0, 77),
    ],
)
def test_bca_where_replicates_tie_with_the_estimate(r, formula, data, index, seed):
    """Cases in which R's own ties fall alike on every processor tried; not all do."""
    d = pb.data(data)
    code = f"""b <- boot::boot({data}, function(d, i) coef(lm({formula}, d[i, ])), 499)
        boot::boot.ci(b, index = {index + 1}, type = "bca")$bca[4:5]"""

    def limits(b):
        assert np.isclose(b.t[:, index], b.t0[index], rtol=1e-13).any()
        interval = pb.boot_ci(b, index=index, type="bca").bca
        return [interval.lower, interval.upper]

    def refit(d, i):
        return pb.coef(pb.lm(formula, d.iloc[i]))

    r.assert_matches(lambda: limits(pb.boot(d, refit, 499)), code, seed=seed)
    r.assert_matches(lambda: limits(pb.Boot(pb.lm(formula, d), R=499)), code, seed=seed)
