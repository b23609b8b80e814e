import numpy as np
import pytest

import pyboot as pb

SANDWICH = 'library(sandwich); library(plm); data(Grunfeld, package = "plm"); d <<- Grunfeld; '
TYPES = ["xy", "jackknife", "fractional", "residual", "wild", "mammen", "webb", "norm"]
CLUSTERS = {
    "NULL": None,
    "~ firm": "firm",
    "-d$firm": -pb.data("Grunfeld")["firm"].astype(int).to_numpy(),
    "letters[15 - d$firm]": ["nmlkjihgfe"[k // 20] for k in range(200)],
}


def replicates(type, R=20):
    return {} if type == "jackknife" else {"R": R}


@pytest.mark.parametrize("cluster", CLUSTERS)
@pytest.mark.parametrize("type", TYPES)
def test_lm(r, type, cluster):
    fit = pb.lm("inv ~ value + offset(capital / 4)", pb.data("Grunfeld"), weights="1 / value")
    r.assert_matches(
        lambda: pb.vcovBS(fit, CLUSTERS[cluster], type=type, **replicates(type)),
        SANDWICH + "fit <- lm(inv ~ value + offset(capital / 4), d, weights = 1 / value); "
        f"vcovBS(fit, {cluster}, 20, type)",
        seed=1,
        type=type,
    )


@pytest.mark.parametrize("fix", [False, True])
@pytest.mark.parametrize("cluster", ["~ firm + year", ["firm", "year"]])
@pytest.mark.parametrize("type", ["xy", "jackknife", "wild-rademacher"])
def test_two_ways(r, type, cluster, fix):
    fit = pb.lm("inv ~ value + capital", pb.data("Grunfeld"))
    r.assert_matches(
        lambda: pb.vcovBS(fit, cluster, type=type, fix=fix, **replicates(type, 3)),
        SANDWICH + "vcovBS(lm(inv ~ value + capital, d), ~ firm + year, 3, type, fix = fix)",
        seed=2,
        type=type,
        fix=fix,
    )


def test_own_multipliers_missing_rows_and_the_centre(r):
    data = pb.data("airquality")
    fit = pb.lm("Ozone ~ Wind", data)
    r.assert_matches(
        lambda: [
            pb.vcovBS(fit, data["Day"], 20, lambda n: pb.rexp(n) - 1).to_numpy().ravel(),
            pb.vcovBS(fit, "~ Month", type="jack", center="estimate").to_numpy().ravel(),
        ],
        """fit <- lm(Ozone ~ Wind, airquality); library(sandwich)
        rbind(c(vcovBS(fit, airquality$Day, 20, function(n) rexp(n) - 1)),
              c(vcovBS(fit, ~ Month, type = "jack", center = "estimate")))""",
        seed=3,
    )


@pytest.mark.parametrize("start", [False, True])
@pytest.mark.parametrize("type", TYPES[:3])
def test_glm(r, type, start):
    fit = pb.glm("cbind(r, m - r) ~ age", "binomial", pb.data("downs.bc"))
    cluster = np.arange(30) % 7
    r.assert_matches(
        lambda: pb.vcovBS(fit, cluster, type=type, start=start, **replicates(type, 8)),
        "fit <- glm(cbind(r, m - r) ~ age, binomial, boot::downs.bc); "
        "sandwich::vcovBS(fit, cluster, 8, start = start, type = type)",
        rtol=1e-6,
        seed=4,
        cluster=cluster,
        start=start,
        type=type,
    )


def test_glm_when_a_level_is_not_drawn(r):
    fit = pb.glm("hp ~ factor(carb) + wt", "poisson", pb.data("mtcars"))
    with pytest.warns(pb.PybootWarning, match="cannot estimate some"):
        r.assert_matches(
            lambda: pb.vcovBS(fit, R=25),
            "sandwich::vcovBS(glm(hp ~ factor(carb) + wt, poisson, mtcars), R = 25)",
            rtol=1e-6,
            seed=5,
        )


def test_lm_when_a_level_is_not_drawn_is_what_r_gives_for_the_same_glm(r):
    fit = pb.lm("hp ~ factor(carb) + wt", pb.data("mtcars"))
    with pytest.warns(pb.RDifferenceWarning, match="R puts zeros"):
        r.assert_matches(
            lambda: pb.vcovBS(fit, R=25),
            "sandwich::vcovBS(glm(hp ~ factor(carb) + wt, gaussian, mtcars), R = 25)",
            seed=5,
        )


@pytest.mark.parametrize("by", ["firm", "year"])
@pytest.mark.parametrize("effect", ["individual", "time", "twoways"])
@pytest.mark.parametrize("type", TYPES[:2] + TYPES[4:6])
def test_within_is_lm_with_dummies(r, type, effect, by):
    fit = pb.plm("inv ~ value + capital", pb.data("Grunfeld"), effect=effect)
    dummies = {"individual": "factor(firm)", "time": "factor(year)"}
    r.assert_matches(
        lambda: pb.vcovBS(fit, by, type=type, **replicates(type, 6)),
        SANDWICH + "fit <- lm(inv ~ value + capital + "
        f"{dummies.get(effect, ' + '.join(dummies.values()))}, d); "
        "vcovBS(fit, d[[by]], 6, type)[2:3, 2:3]",
        seed=6,
        by=by,
        type=type,
    )


@pytest.mark.parametrize("by", ["firm", "year"])
@pytest.mark.parametrize("model", ["within", "pooling"])
@pytest.mark.parametrize("type", TYPES[:3])
def test_plm(r, type, model, by):
    fit = pb.plm("inv ~ value + capital", pb.data("Grunfeld"), model=model)
    r.assert_matches(
        lambda: pb.vcovBS(fit, by, type=type, **replicates(type, 6)),
        SANDWICH + f'fit <- plm(inv ~ value + capital, d, model = "{model}"); '
        "vcovBS(fit, d[[by]], 6, type = type)",
        seed=6,
        by=by,
        type=type,
    )
