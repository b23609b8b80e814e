"""Tests and clustered covariances of other libraries' results are those of the same fit of ours."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from linearmodels import PanelOLS, PooledOLS, RandomEffects
from numpy.testing import assert_allclose

import pyboot as pb

D = pb.data("Grunfeld").sample(170, random_state=1).eval("w = 1 + year % 3").eval("k = year % 7")
D.loc[D.index[:4], "value"] = np.nan
PANEL = D.set_index(["firm", "year"], drop=False)
FORMULA = "inv ~ value + capital"
pytestmark = pytest.mark.filterwarnings(
    r"ignore:\s*Inputs contain missing", "ignore::pyboot.RDifferenceWarning"
)


def panel_ols(terms, **options):
    return PanelOLS.from_formula(f"{FORMULA} + {terms}", PANEL, **options).fit()


PAIRS = {
    "OLS": lambda: (smf.ols(FORMULA, D).fit(cov_type="HC3"), pb.lm(FORMULA, D)),
    "WLS": lambda: (smf.wls(FORMULA, D, weights=D["w"]).fit(), pb.lm(FORMULA, D, weights="w")),
    "pooled": lambda: (PooledOLS.from_formula(f"{FORMULA} + 1", PANEL).fit(), pb.lm(FORMULA, D)),
    "within": lambda: (panel_ols("1 + EntityEffects"), pb.plm(FORMULA, D)),
    "two ways": lambda: (
        panel_ols("EntityEffects + TimeEffects", weights=PANEL["w"]),
        pb.plm(FORMULA, D, weights="w", effect="twoways"),
    ),
}


@pytest.mark.parametrize("kind", PAIRS)
def test_clustered_inference(kind):
    theirs, ours = PAIRS[kind]()
    for cluster in ("firm", D["k"].to_numpy()):
        assert_allclose(pb.vcovCL(theirs, cluster), pb.vcovCL(ours, cluster), rtol=1e-9)
        found, expected = (pb.boottest(fit, "value", clustid=cluster) for fit in (theirs, ours))
        assert found.p_value == expected.p_value
        assert_allclose(found.conf_int, expected.conf_int, rtol=1e-7)


def test_other_estimators_are_refused():
    for fit in (smf.quantreg(FORMULA, D), RandomEffects.from_formula(FORMULA, PANEL)):
        with pytest.raises(TypeError, match="use vcovBS or Boot"):
            pb.boottest(fit.fit(), "value", clustid="firm")


def test_joint_tests_of_least_squares_are_f_tests_under_the_formula():
    theirs, ours = smf.ols(FORMULA, D).fit(), pb.lm(FORMULA, D)
    assert str(pb.linearHypothesis(theirs, "value = capital", vcov_=pb.vcov)) == str(
        pb.linearHypothesis(ours, "value = capital", vcov_=pb.vcov)
    )
    smaller = smf.ols("inv ~ value", D).fit()
    assert str(pb.waldtest(theirs, smaller)) == str(pb.waldtest(ours, "capital"))


def test_models_of_different_responses_are_not_compared():
    for first, second in [
        (smf.ols(FORMULA, D), smf.ols("capital ~ value", D)),
        (PooledOLS.from_formula(FORMULA, PANEL), PooledOLS.from_formula("capital ~ value", PANEL)),
    ]:
        with pytest.raises(ValueError, match="same response"):
            pb.lrtest(first.fit(), second.fit())
