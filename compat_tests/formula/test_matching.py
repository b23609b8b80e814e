"""Values match, missing choices count and a factor's own contrasts apply, as in R."""

import pickle

import numpy as np
import pandas as pd
import pytest

import pyboot as pb
from pyboot.bridge.encoding import encode
from pyboot.bridge.tree import fingerprint

CARS = pb.data("mtcars").reset_index(drop=True)
TABLE = CARS[["mpg", "wt", "am"]].assign(
    cover=CARS["cyl"].astype(int) * 25_000,
    flag=CARS["vs"] == 1,
    gaps=CARS["gear"].where(CARS["carb"] != 1),
)


@pytest.mark.parametrize(
    "term",
    [
        "I(cover %in% c(100000, 150000))",
        "I(flag %in% 1)",
        "I(am %in% TRUE)",
        "I(gaps %in% c(3, NA))",
        "I((gaps > 3) %in% c(0, NA))",
        "I(flag %in% 'TRUE')",
        "factor(cover, levels = c(200000, 100000))",
        "factor(cover, levels = c(200000, 100000, 150000), labels = c('c', 'a', 'b'))",
        "factor(cover, exclude = 100000)",
        "factor(flag, levels = c(1, 0))",
        "factor(gaps, exclude = 3)",
        "factor(gaps, exclude = c(3, NA))",
        "factor(gaps, levels = c(4, 3), exclude = NULL)",
        "factor(gaps, levels = c(4, NA, 3), exclude = NULL)",
        "factor(gaps, levels = c(4, NA, 3))",
        "factor(gaps, labels = c('a', 'b', 'c', 'd'), exclude = NULL)",
        "factor(as.integer(cover / 2))",
    ],
)
def test_matched_by_value(r, term):
    fit = pb.lm(f"mpg ~ {term}", TABLE)
    ours = {"coef": pb.coef(fit), "new": pb.predict(fit, TABLE.iloc[:6].astype({"cover": float}))}
    code = """m <- lm(as.formula(f), d, na.action = na.exclude)
    list(coef = coef(m), new = unname(fitted(m)[1:6]))"""
    r.assert_matches(ours, code, f=f"mpg ~ {term}", d=TABLE)


@pytest.mark.parametrize("subset", ["cover == 100000", "cover %in% 100000"])
def test_a_level_is_matched_by_value_where_r_finds_nothing(r, subset):
    d = TABLE.astype({"cover": "category"})
    assert r.eval(f"sum(with(d, {subset}))", d=d) == 0
    with pytest.warns(pb.RDifferenceWarning, match="by its value"):
        assert pb.nobs(pb.lm("mpg ~ wt", d, subset=subset)) == 11


def test_a_missing_value_in_subset(r):
    fit = pb.lm("mpg ~ wt", TABLE, subset="gaps > 3", na_action="na.exclude")
    ours = {"e": np.asarray(pb.residuals(fit)), "missing": fit.frame.n_missing}
    code = """m <- lm(mpg ~ wt, d, subset = gaps > 3, na.action = na.exclude)
    list(e = unname(resid(m)), missing = length(m$na.action))"""
    r.assert_matches(ours, code, d=TABLE)
    assert "(7 observations deleted due to missingness)" in str(pb.summary(fit))
    keep = TABLE["gaps"].astype("Float64") > 3
    inside = pb.lm("mpg[keep] ~ wt[keep]", TABLE, na_action="na.exclude", env={"keep": keep})
    np.testing.assert_array_equal(pb.residuals(inside), ours["e"])


CODED = """
d <- data.frame(mpg = mtcars$mpg, a = factor(mtcars$cyl), b = factor(mtcars$gear),
                o = ordered(mtcars$carb %/% 3), one = factor(mtcars$carb %% 3))
contrasts(d$a) <- contr.treatment(levels(d$a), base = 2)
contrasts(d$b) <- "contr.sum"
contrasts(d$o) <- contr.helmert(3)
contrasts(d$one, 1) <- c(-1, 0, 1)
"""


@pytest.mark.parametrize("right", ["a + b + o + one", "factor(a) + as.factor(b) + factor(o)"])
def test_a_factor_brings_its_contrasts(r, right):
    d = r.eval(CODED + "d")
    fit = pickle.loads(pickle.dumps(pb.lm(f"mpg ~ {right}", d.iloc[1:])))
    ours = {"coef": pb.coef(fit), "new": pb.predict(fit, pd.DataFrame(d.iloc[:2].to_dict()))}
    code = (
        "m <- lm(as.formula(f), d[-1, ]); list(coef = coef(m), new = unname(predict(m, d[1:2, ])))"
    )
    r.assert_matches(ours, CODED + code, f=f"mpg ~ {right}")
    r.assert_matches(ours, code, f=f"mpg ~ {right}", d=d)  # and they travel back to R


def test_contrasts_give_way(r):
    d = r.eval(CODED + "d")
    ours = pb.coef(pb.lm("mpg ~ a", d, contrasts={"a": "contr.SAS"}))
    r.assert_matches(ours, CODED + "coef(lm(mpg ~ a, d, contrasts = list(a = 'contr.SAS')))")
    with pytest.warns(pb.PybootWarning, match="contrasts of a are dropped"):
        ours = pb.coef(pb.lm("mpg ~ a", d, subset="a != 8"))
    r.assert_matches(ours, CODED + "coef(suppressWarnings(lm(mpg ~ a, d, subset = a != 8)))")


def test_contrasts_leave_the_fingerprint_of_a_recording_as_it_was(r):
    d = r.eval(CODED + "d")
    bare = d.copy()
    bare.attrs = {}
    assert fingerprint(encode(d)) == fingerprint(encode(bare))
