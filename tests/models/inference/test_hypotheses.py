"""Wald and likelihood-ratio tests: against refits, for any model, and their messages."""

import copy
import pickle
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import pyboot as pb
from pyboot.core.likelihood import LogLik
from pyboot.models.inference.restrictions import read_restriction

CARS = pb.data("mtcars")
FIT = pb.lm("mpg ~ wt + hp + qsec", CARS)


def test_a_restriction_is_the_anova_of_the_restricted_fit():
    restricted = pb.lm("mpg ~ I(100 * wt + hp) + offset(qsec / 2)", CARS)
    ours = pb.linearHypothesis(FIT, ["wt = 100 hp", "2 qsec == 1"])
    np.testing.assert_allclose(ours, pb.anova(restricted, FIT), rtol=1e-10)
    other = pb.linearHypothesis(FIT, ["wt/100 - hp + qsec = 1/2", "-qsec * 1e3 = -5e+2"])
    np.testing.assert_allclose(other, ours, rtol=1e-10)


def test_the_tests_of_one_linear_model_are_functions_of_each_other():
    f = pb.anova(pb.lm("mpg ~ wt", CARS), FIT)["F"].iloc[1]
    assert pb.waldtest(FIT, ["hp", "qsec"])["F"][2] == pytest.approx(f)
    ratio = pb.lrtest("mpg ~ wt + hp + qsec", [1, 2], data=CARS)["Chisq"][2]
    assert ratio == pytest.approx(32 * np.log1p(2 * f / 28))
    np.testing.assert_allclose(pb.coefci(FIT), pb.confint(FIT))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("I(a - b) = 2 * I(a-b):gc-d", {"I(a - b)": 1, "I(a - b):gc-d": -2}),
        ("gc-d - gc + gc-d = -3", {"gc-d": 2, "gc": -1, "": -3}),
        ("2e1 + 2e2 = I(x>=1)TRUE", {"e1": 2, "I(x >= 1)TRUE": -1, "": -200}),
        ("gNew York - -d", {"gNew York": 1, "d": 1}),
    ],
)
def test_names_may_hold_any_sign(text, expected):
    names = ["I(a - b)", "I(a - b):gc-d", "gc", "d", "gc-d", "e1", "I(x >= 1)TRUE"]
    names += ["gNew York", "gNewYork"]
    row = read_restriction(text, names, has_rhs=False)
    assert {name: x for name, x in zip([*names, ""], row, strict=True) if x} == expected


def test_labelled_multipliers_go_by_name():
    expected = pb.linearHypothesis(FIT, "wt = 3 hp")
    for matrix in ({"hp": -3, "wt": 1}, pd.DataFrame({"hp": [-3], "wt": [1]})):
        assert str(pb.linearHypothesis(FIT, matrix)) == str(expected)
    for duplicate in (pickle.loads(pickle.dumps(expected)), copy.deepcopy(expected)):
        assert pb.tidy(duplicate).equals(pb.tidy(expected))


@dataclass
class Foreign:
    """A model with nothing but methods for the generics."""

    inner: object


pb.coef.register(Foreign, lambda fit: pb.coef(fit.inner))
pb.vcov.register(Foreign, lambda fit: pb.vcov(fit.inner))
pb.logLik.register(Foreign, lambda fit: pb.logLik(fit.inner))
pb.df_residual.register(Foreign, lambda fit: pb.df_residual(fit.inner))


def test_the_generics_are_enough():
    small = pb.lm("mpg ~ wt", CARS)
    one, two = Foreign(FIT), Foreign(small)
    np.testing.assert_allclose(pb.waldtest(one, two, test="F"), pb.waldtest(FIT, small))
    np.testing.assert_allclose(pb.lrtest(one, two), pb.lrtest(FIT, small))
    np.testing.assert_allclose(pb.coefci(one), pb.confint(FIT))
    p_value = pb.linearHypothesis(one, "hp", test="F")["Pr(>F)"][2]
    assert p_value == pytest.approx(pb.coeftest(FIT).loc["hp", "Pr(>|t|)"])
    assert "Model 1: one\nModel 2: two\n" in str(pb.lrtest(one, two))


def test_a_likelihood_ratio_of_distributions():
    x = CARS["hp"]
    table = pb.lrtest(pb.fitdistr(x, "exponential"), pb.fitdistr(x, "gamma"))
    assert table["Df"][2] == 1
    assert table["Chisq"][2] == pytest.approx(2 * table["LogLik"].diff()[2])
    with pytest.raises(pb.PybootError, match="same number of rows"):
        pb.lrtest(LogLik(-3, 1, 10), LogLik(-2, 2, 11))


@pytest.mark.parametrize("other", ["mpg ~ hp", "mpg ~ qsec + drat"])
def test_models_that_cannot_be_nested_get_no_p_value(other):
    with pytest.warns(pb.RDifferenceWarning, match="not nested"):
        assert np.isnan(pb.lrtest(pb.lm("mpg ~ wt", CARS), pb.lm(other, CARS))["Pr(>Chisq)"][2])


def test_a_term_with_an_operator_can_be_dropped():
    fit = pb.lm("mpg ~ wt + (hp > 100)", CARS)
    assert pb.waldtest(fit, "hp > 100")["Res.Df"].tolist() == [29, 30]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pb.linearHypothesis(FIT, "qsek = 0"), "Did you mean 'qsec'"),
        (lambda: pb.linearHypothesis(FIT, "wt * hp"), "not linear"),
        (lambda: pb.linearHypothesis(FIT, "1 / wt"), "not linear"),
        (lambda: pb.linearHypothesis(FIT, "wt = hp = 0"), "one equation in each"),
        (lambda: pb.linearHypothesis(FIT, "wt ="), "is missing"),
        (lambda: pb.linearHypothesis(FIT, "wt / 0"), "not finite"),
        (lambda: pb.linearHypothesis(FIT, "wt = 1", rhs=2), "one or the other"),
        (lambda: pb.linearHypothesis(FIT, ["wt", "2 wt = 1"]), "repeat or contradict"),
        (
            lambda: pb.linearHypothesis(FIT, ["wt", "hp", "qsec"], vcov=pb.vcovCL(FIT, "gear")),
            "more clusters",
        ),
        (lambda: pb.linearHypothesis(pb.lm("mpg ~ wt + I(-wt)", CARS), "wt"), "singular_ok"),
        (lambda: pb.coeftest(FIT, pb.vcovHC, vcov=pb.vcovHC), "not both"),
        (lambda: pb.waldtest(FIT, pb.lm("mpg ~ drat", CARS)), "nested"),
        (lambda: pb.waldtest(FIT, "hp", vcov=pb.vcov(pb.lm("mpg ~ wt", CARS))), "larger model"),
        (lambda: pb.waldtest(FIT, 3), "a position from 0 to 2"),
        (lambda: pb.lrtest(FIT, pb.lm("log(mpg) ~ wt", CARS)), "same response"),
        (lambda: pb.lrtest(FIT, pb.lm("mpg ~ wt", CARS[1:])), "same number of rows"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(pb.PybootError, match=message):
        call()


def test_a_table_of_tests_stands_in_for_its_fit():
    tests = pickle.loads(pickle.dumps(pb.coeftest(FIT, df=np.inf)))
    assert (pb.nobs(tests), pb.df_residual(tests), pb.BIC(tests)) == (32, np.inf, pb.BIC(FIT))
    assert pb.coef(tests)["hp"] == pb.coef(FIT)["hp"]
    assert pb.glance(tests)["AIC"].item() == pb.AIC(FIT)
    with pytest.raises(ValueError, match="has no logLik"):
        pb.logLik(pb.coeftest(pb.plm("inv ~ value", pb.data("Grunfeld"))))
