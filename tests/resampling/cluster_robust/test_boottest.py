"""boottest and vcovCL: against refits, the jackknife and statsmodels, and what must not matter."""

import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest

import pyboot as pb
from compat_tests.inference.panels import ragged_panel
from pyboot.resampling.cluster_robust import wild_statistics

D = ragged_panel(21, firms=8).dropna().reset_index(drop=True)
FIT = pb.lm("y ~ x + u", D)
pytestmark = pytest.mark.filterwarnings("ignore:The fixed effects are fitted with the weights")


def figures(test):
    return [test.statistic, test.p_value, *test.conf_int]


def test_vcov_cl_is_that_of_statsmodels():
    import statsmodels.api as sm

    for ways in (["firm"], ["firm", "year"]):
        options = {"groups": D[ways].to_numpy().squeeze()}
        theirs = sm.OLS(FIT.y, FIT.x).fit(cov_type="cluster", cov_kwds=options).cov_params()
        np.testing.assert_allclose(pb.vcovCL(FIT, ways), theirs, rtol=1e-10)


def test_hc3_is_the_jackknife_whatever_the_weights():
    fit = pb.lm("y ~ x + u", D, weights="exp(2 * z)")
    with pytest.warns(pb.RDifferenceWarning, match="misplaces the weights"):
        ours = pb.vcovCL(fit, "firm", "HC3", cadjust=False)
    np.testing.assert_allclose(ours, pb.vcovBS(fit, "firm", type="jackknife", center="estimate"))


def test_hc3_beside_the_clusters_own_dummies():
    within = pb.plm("y ~ x + u", D)
    jackknife = pb.vcovBS(within, "firm", type="jackknife", center="estimate")
    np.testing.assert_allclose(pb.vcovCL(within, type="HC3", cadjust=False), jackknife)
    with pytest.warns(pb.RDifferenceWarning, match="rest on one cluster"):
        ours = pb.vcovCL(pb.lm("y ~ x + u + factor(firm)", D), "firm", "HC3", cadjust=False)
    np.testing.assert_allclose(ours.iloc[1:3, 1:3], jackknife)


def test_rows_of_weight_zero_are_absent():
    with pytest.warns(pb.RDifferenceWarning, match="weight zero"):
        ours = pb.vcovCL(pb.lm("y ~ x", D, weights="w * (firm > 2)"), "firm")
    np.testing.assert_allclose(ours, pb.vcovCL(pb.lm("y ~ x", D, "firm > 2", "w"), "firm"))


def test_units_order_and_labels_do_not_matter():
    expected = figures(pb.boottest(FIT, "x", clustid="firm", r=0.2))
    other = D.iloc[::-1].assign(x=D["x"] * 1e6 + 1e9, y=D["y"] + 500, firm=D["firm"].map(hex))
    test = pb.boottest(pb.lm("y ~ x + u", other), "x", clustid="~ firm", r=0.2e-6)
    np.testing.assert_allclose(np.multiply(figures(test), [1, 1, 1e6, 1e6]), expected, rtol=1e-7)


def test_duplicated_rows_are_weights():
    times = D["count"] + 1
    weighted = pb.boottest(pb.lm("y ~ x", D, weights=times), "x", clustid="firm")
    repeated = pb.boottest(pb.lm("y ~ x", D.loc[D.index.repeat(times)]), "x", clustid="firm")
    np.testing.assert_allclose(figures(weighted)[1:], figures(repeated)[1:], rtol=1e-7)


@pytest.mark.parametrize("clustid", ["firm", "year", "kind"])
@pytest.mark.filterwarnings("ignore:The interval is unbounded")
def test_absorbed_effects_are_dummies_even_in_separate_cohorts(clustid):
    d = D[(D["firm"] <= 4) == (D["year"] <= 2006)]
    with pytest.warns(pb.RDifferenceWarning, match="no period in common"):
        within = pb.plm("y ~ x", d, weights="w", effect="twoways")
    dummies = pb.lm("y ~ x + factor(firm) + factor(year)", d, weights="w")
    ours, expected = (pb.boottest(fit, "x", clustid=clustid) for fit in (within, dummies))
    np.testing.assert_allclose(ours.t_boot, expected.t_boot, rtol=1e-9, atol=1e-11)
    np.testing.assert_allclose(figures(ours), figures(expected), rtol=1e-7)


def test_a_combination_is_a_coefficient_of_another_model():
    ours = pb.boottest(FIT, ["x", "u"], clustid="firm", R=[1, -2], r=0.1)
    other = pb.boottest(pb.lm("y ~ x + I(u + 2 * x)", D), "x", clustid="firm", r=0.1)
    np.testing.assert_allclose(figures(ours), figures(other), rtol=1e-8)
    assert "true value of x - 2 u is not equal to 0.1" in str(ours)


@pytest.mark.parametrize("tails", ["two-tailed", "equal-tailed", ">", "<"])
@pytest.mark.parametrize("impose_null", [True, False])
def test_the_interval_inverts_the_test(tails, impose_null):
    def run(**arguments):
        pb.set_seed(1)
        options = {"type": "mammen", "p_val_type": tails, "impose_null": impose_null}
        return pb.boottest(FIT, "x", 199, "year", sign_level=0.1, **options, **arguments)

    limits = run().conf_int
    assert list(np.isinf(limits)) == [tails == "<", tails == ">"]
    for limit, inward in zip(limits, [1e-7, -1e-7], strict=True):
        if np.isfinite(limit):
            assert run(r=limit - inward).p_value <= 0.1 < run(r=limit + inward).p_value


def test_without_the_null_the_replicates_are_centred_on_the_estimate():
    test = pb.boottest(FIT, "x", clustid="firm", impose_null=False)
    signs = np.where(D["firm"] <= 2, 1, -1)  # the fourth pattern
    refit = pb.lm("y ~ x + u", D.assign(y=FIT.fitted_values + FIT.residuals * signs))
    change = pb.coef(refit)["x"] - test.estimate
    assert test.t_boot[3] == pytest.approx(change / pb.vcovCL(refit, "firm").loc["x", "x"] ** 0.5)


def test_ties_count_and_patterns_draw_nothing():
    pb.set_seed(1)
    for null in (-50, 1e9):
        assert pb.boottest(FIT, "x", 256, "firm", r=null).p_value == 2 / 256
    assert pb.runif(1) == pytest.approx(0.2655087)
    assert pb.boottest(FIT, "x", 255, "firm").B == 255
    with pytest.warns(pb.PybootWarning, match="unbounded.*webb"):
        test = pb.boottest(pb.lm("y ~ x", D, "firm <= 5"), "x", clustid="firm")
    assert list(test.conf_int) == [-np.inf, np.inf]


def test_blocks_and_the_route_for_many_clusters_change_nothing(monkeypatch):
    def run():
        pb.set_seed(1)
        return pb.boottest(pb.plm("y ~ x", D), "x", 99, "year", type="webb").t_boot

    expected = run()
    for name, value in (("_BLOCK_CELLS", 50), ("_FEW_CLUSTERS", 0)):
        monkeypatch.setattr(wild_statistics, name, value)
        np.testing.assert_allclose(run(), expected, rtol=1e-10)


def test_memory_does_not_grow_with_clusters_times_replicates(monkeypatch):
    monkeypatch.setattr(wild_statistics, "_BLOCK_CELLS", 2**14)
    pb.set_seed(1)
    fit = pb.lm("y ~ x", {"x": pb.rnorm(2000), "y": pb.rnorm(2000)})
    tracemalloc.start()
    pb.boottest(fit, "x", 999, conf_int=False)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 2000 * 999  # an eighth of all the multipliers


def test_the_result_prints_tidies_and_pickles():
    pb.set_seed(1)
    test = pickle.loads(pickle.dumps(pb.boottest(FIT, "x", 99, "year", r=9, type="norm")))
    assert "clusters = 11, B = 99, p-value < 0.01\n" in str(test)
    assert pb.tidy(test).loc[0, "conf.high"] == pb.confint(test).loc["x", "97.5 %"]
    assert test.stderr**2 == pytest.approx(pb.vcovCL(FIT, "year").loc["x", "x"])


@pytest.mark.parametrize(
    ("fit", "arguments", "message"),
    [
        (lambda: FIT, {"param": "xx"}, "param must be among"),
        (lambda: FIT, {"clustid": ["firm", "year"]}, "one way"),
        (lambda: FIT, {"clustid": D["firm"].where(D["x"] > 0)}, "clustid must have no missing"),
        (lambda: FIT, {"clustid": D["firm"].sort_values()}, "order"),
        (lambda: FIT, {"sign_level": 0.95}, "sign_level=0.05"),
        (lambda: pb.lm("y ~ u + I(2 * u)", D), {"param": "I(2 * u)"}, "param must name"),
        (lambda: pb.lm("I(2 * x) ~ x", D), {}, "fits exactly"),
        (lambda: pb.lm("y ~ x", D.assign(x=D["firm"]), "firm < 3"), {}, "single clusters"),
        (lambda: pb.glm("count ~ x", "poisson", D), {}, "least squares"),
        (lambda: pb.plm("y ~ x | z", D), {}, "without instruments"),
        (lambda: pb.plm("y ~ x", D, model="random"), {}, '"within" or "pooling"'),
        (lambda: pd.DataFrame(), {}, "a fit of one response"),
    ],
)
def test_refusals(fit, arguments, message):
    with pytest.raises(pb.PybootError, match=message):
        pb.boottest(fit(), **{"param": "x", "clustid": "firm"} | arguments)
