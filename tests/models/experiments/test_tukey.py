"""aov and TukeyHSD against SciPy."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import pyboot as pb
from pyboot.models.experiments.studentized_range import critical_range, upper_tail

CHICKS = pb.data("chickwts")


@pytest.mark.parametrize("df", [2, 5, 40, 5000])
@pytest.mark.parametrize("means", [2, 7, 400])
def test_the_studentized_range(means, df):
    for level in 0.3, 0.999:
        q = critical_range(level, means, df)
        assert_allclose(upper_tail(q, means, df), 1 - level, atol=1e-6)
        assert_allclose(
            upper_tail(q, means, df), stats.studentized_range.sf(q, means, df), atol=1e-9
        )


@pytest.mark.parametrize(("unit", "origin"), [(1, 0), (1e-120, 0), (1e120, 0), (1, 1e10)])
def test_two_groups_give_students_test(unit, origin):
    two = CHICKS[CHICKS["feed"].isin(["casein", "soybean"])]
    expected = stats.ttest_ind(*(g for _, g in two.groupby("feed", observed=True)["weight"]))
    fit = pb.aov("weight ~ feed", two.assign(weight=two["weight"] * unit + origin))
    row = pb.TukeyHSD(fit).feed.iloc[0]
    assert_allclose([row["p adj"], pb.summary(fit)["Pr(>F)"].iloc[0]], expected.pvalue, rtol=1e-5)
    assert_allclose(-row[["upr", "lwr"]] / unit, expected.confidence_interval(), rtol=1e-5)


@pytest.mark.filterwarnings("ignore:non-factors")
@pytest.mark.parametrize(
    "terms", ["factor(am) + factor(cyl)", "factor(cyl) + factor(am) - 1", "wt + factor(am)"]
)
def test_an_unbalanced_design_gives_the_models_difference(terms):
    cars = pb.data("mtcars").assign(mpg=lambda d: d["mpg"] + 5 * d["am"])
    fit = pb.aov(f"mpg ~ {terms}", cars)
    with pytest.warns(pb.RDifferenceWarning, match="unbalanced.*R takes the terms in sequence"):
        row = pb.TukeyHSD(fit, "factor(am)")[0].iloc[0]
    assert_allclose(row[["lwr", "upr"]], pb.confint(fit).loc["factor(am)1"], rtol=1e-5)
    tests = pb.summary(pb.lm(f"mpg ~ {terms}", cars)).coefficients.loc["factor(am)1"]
    assert_allclose(row[["diff", "p adj"]], tests[["Estimate", "Pr(>|t|)"]], rtol=1e-6, atol=1e-11)


@pytest.mark.filterwarnings("ignore:non-factors", "ignore::pyboot.RDifferenceWarning")
@pytest.mark.parametrize("coding", ["contr.treatment", "contr.sum"])
def test_adjusted_cells_are_those_of_a_model_of_cell_means(coding):
    cars = pb.data("mtcars").astype({"cyl": "category", "vs": "category"})  # one cell is empty
    fit = pb.aov("mpg ~ wt + cyl * vs", cars, contrasts={"cyl": coding})
    table = pb.TukeyHSD(fit, "cyl:vs", ordered=True)[0].dropna()
    cells = pb.lm(
        "mpg ~ 0 + wt + cell", cars.assign(cell=[*map("{:g}:{:g}".format, cars.cyl, cars.vs)])
    )
    assert len(table) == 10
    assert (table["diff"] > 0).all()
    for pair, row in table.iterrows():
        test = pb.linearHypothesis(cells, "cell" + pair.replace("-", " = cell"))
        q = np.sqrt(2 * test["F"].iloc[1])
        assert_allclose(row["diff"], test.value[0])
        assert_allclose(row["p adj"], stats.studentized_range.sf(q, 6, 26), atol=1e-8)


def test_a_factor_that_another_is_nested_in_keeps_its_means():
    cars = pb.data("mtcars")
    nested = pb.aov("mpg ~ factor(am) + interaction(am, vs)", cars)
    gap = np.diff(cars.groupby("am")["mpg"].mean())
    assert_allclose(pb.TukeyHSD(nested, "factor(am)")[0]["diff"], gap)


def test_an_aov_fit_stays_one():
    fit = pb.aov("breaks ~ wool * tension", pb.data("warpbreaks"))
    smaller = pb.update(fit, ". ~ wool + tension")
    assert list(pb.summary(smaller).index) == ["wool", "tension", "Residuals"]
    assert np.isclose(pb.anova(smaller, fit)["F"].iloc[1], pb.summary(fit)["F value"].iloc[2])
    assert pb.Boot(fit, R=5).t.shape == (5, 6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pb.aov("yield ~ N + Error(block)", pb.data("npk")), "no Error"),
        (lambda: pb.aov("cbind(mpg, hp) ~ wt", pb.data("mtcars")), "one response"),
        (lambda: pb.TukeyHSD(pb.aov("mpg ~ cyl", pb.data("mtcars"))), r"Write factor\(g\)"),
        (lambda: pb.TukeyHSD(pb.aov("weight ~ feed", CHICKS), "food"), "'feed'"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(pb.PybootError, match=message):
        call()
