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


def test_a_confounded_design_is_warned_of():
    fit = pb.aov("mpg ~ factor(am) + factor(cyl)", pb.data("mtcars"))
    with pytest.warns(pb.PybootWarning, match="too unbalanced"):
        pb.TukeyHSD(fit, "factor(am)")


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
