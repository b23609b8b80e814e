"""The specification tests: against other software and other routes, and what must not matter."""

import pickle

import numpy as np
import pytest

import pyboot as pb
from compat_tests.inference.panels import ragged_panel

D = ragged_panel(22)
WHOLE = D.dropna().sort_values(["firm", "year"]).reset_index(drop=True)
WITHIN = pb.plm("y ~ x + u", D)


@pytest.mark.filterwarnings("ignore:acorr_breusch_godfrey:FutureWarning")
def test_against_statsmodels():
    import statsmodels.api as sm
    from statsmodels.stats import diagnostic

    fit = pb.lm("y ~ x + u", WHOLE)
    for studentize in (True, False):
        theirs = diagnostic.het_breuschpagan(fit.residuals, fit.x, robust=studentize)
        assert pb.bptest(fit, studentize=studentize).p_value == pytest.approx(theirs[1])
    theirs = diagnostic.acorr_breusch_godfrey(sm.OLS(fit.y, fit.x).fit(), 3)
    assert pb.bgtest(fit, 3).p_value == pytest.approx(theirs[1])
    assert pb.bgtest(fit, 3, type="F").p_value == pytest.approx(theirs[3])
    pooled = pickle.loads(pickle.dumps(pb.pbgtest("y ~ x + u", 3, data=D)))
    assert pooled.p_value == pytest.approx(theirs[1])


def test_weights_are_rows_scaled_by_their_roots_in_any_unit():
    scaled = pb.lm("I(y * s) ~ s + I(x * s) - 1", WHOLE.assign(s=np.exp(WHOLE["z"] / 2)))
    for unit in (1, 1000):
        fit = pb.lm("y ~ x", WHOLE, weights=unit * np.exp(WHOLE["z"]))
        for test, arguments in ((pb.bptest, {"varformula": "~ x"}), (pb.bgtest, {"order": 2})):
            with pytest.warns(pb.RDifferenceWarning):
                ours = test(fit, **arguments)
            assert ours.statistic == pytest.approx(test(scaled, **arguments).statistic)


def test_a_within_fit_is_lm_with_dummies():
    dummies, pooled = pb.lm("y ~ x + u + factor(firm)", D), pb.lm("y ~ x + u", D)
    assert pb.pFtest("y ~ x + u", D).statistic == pytest.approx(
        pb.anova(pooled, dummies)["F"].iloc[1]
    )
    with pytest.warns(pb.RDifferenceWarning):
        assert pb.bptest(WITHIN, "~ z").statistic == pytest.approx(
            pb.bptest(dummies, "~ z").statistic
        )


def test_second_formulas_follow_the_rows_of_the_fit():
    fit, whole = pb.lm("y ~ x + u", D), D.dropna()
    expected = pb.bptest(pb.lm("y ~ x + u", whole), "~ z").statistic
    for data in (None, D[::-1], whole):
        assert pb.bptest(fit, "~ z", data=data).statistic == pytest.approx(expected)
    expected = pb.bgtest(pb.lm("y ~ x + u", whole.sort_values("z"))).statistic
    for order_by in ("z", "~ z", D["z"], whole["z"]):
        assert pb.bgtest(fit, order_by=order_by).statistic == pytest.approx(expected)


def test_hondas_score_is_the_scaled_sum_of_products_within_firms():
    e = pb.resid(pb.lm("y ~ x + u", WHOLE))
    is_pair = np.equal.outer(*[WHOLE["firm"].to_numpy()] * 2) & ~np.eye(len(e), dtype=bool)
    expected = np.outer(e, e)[is_pair].sum() / np.mean(e**2) / np.sqrt(2 * is_pair.sum())
    assert pb.plmtest(WITHIN).statistic == pytest.approx(expected)


def test_units_and_the_order_of_rows_do_not_matter():
    def statistics(d):
        within = pb.plm("y ~ x + u", d)
        tests = [pb.phtest("y ~ x + u", d), pb.pFtest("y ~ x + u", d), pb.pbgtest(within)]
        return [test.statistic for test in [*tests, pb.plmtest(within, "twoways", "kw")]]

    other = D.assign(y=D["y"] * 1e-4 + 1, x=D["x"] * 1e8)[::-1]
    np.testing.assert_allclose(statistics(other), statistics(D), rtol=1e-7)


def test_a_trend_adds_no_contrast_to_a_balanced_hausman_test():
    d = pb.data("Grunfeld")
    assert pb.phtest("inv ~ value + as.numeric(year)", d, method="aux").parameter == 1


def test_periods_as_text_are_taken_in_order_of_time():
    d = D.assign(year=(D["year"] - 2000).astype(str))
    fit = pb.plm("y ~ x + u", d)
    with pytest.warns(pb.RDifferenceWarning, match="order of time"):
        assert pb.pbgtest(fit).statistic == pytest.approx(pb.pbgtest(WITHIN).statistic)
    with pytest.warns(pb.RDifferenceWarning, match="order of time"):
        np.testing.assert_allclose(pb.vcovSCC(fit), pb.vcovSCC(WITHIN))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pb.bptest(pb.glm("count ~ x", "poisson", D)), "pass their formula"),
        (lambda: pb.bptest("y ~ 1", data=D), "not constant"),
        (lambda: pb.bptest("I(2 * x) ~ x", data=D), "fits exactly"),
        (lambda: pb.bgtest(WITHIN), "pbgtest"),
        (lambda: pb.bgtest("y ~ x", 500, data=D), "order must"),
        (lambda: pb.pFtest(pb.update(WITHIN, model="pooling"), WITHIN), "within model first"),
        (lambda: pb.pFtest(WITHIN, pb.plm("y ~ x", D, model="pooling")), "same rows"),
        (lambda: pb.pbgtest(pb.plm("y ~ x | z", D)), "no instruments"),
        (lambda: pb.pbgtest(WITHIN, data=D), "leave out data"),
        (lambda: pb.plmtest(WITHIN, type="ghm"), "twoways"),
        (lambda: pb.plmtest("y ~ x", D, indx="firm"), "indx"),
        (lambda: pb.phtest(WITHIN, WITHIN), "singular"),
        (lambda: pb.phtest("y ~ x", D, vcov=pb.vcovHC), "aux"),
    ],
)
def test_refusals(call, message):
    with pytest.raises(pb.PybootError, match=message):
        call()


@pytest.mark.filterwarnings("ignore:plm drops size")
def test_hausmans_regression_with_a_regressor_that_never_changes():
    d = pb.data("Grunfeld").eval("size = firm % 3")
    random, within = pb.plm("inv ~ value + size", d, model="random"), pb.plm("inv ~ value", d)
    x, y = pb.model_matrix(random).to_numpy(), pb.fitted(random) + pb.resid(random)
    columns = {"y": y, "a": x[:, 1], "b": x[:, 2], "added": pb.model_matrix(within)["value"].values}
    t = pb.coeftest(pb.lm("y ~ a + b + added", columns)).loc["added", "t value"]
    for formula in ("inv ~ value + size", "inv ~ size + value"):
        with pytest.warns(pb.RDifferenceWarning, match="With size, .* R miscounts"):
            assert pb.phtest(formula, d, method="aux").statistic == pytest.approx(t**2)
