"""Where R's plm is wrong, the judge is lm with dummies or on differences."""

import numpy as np
import pandas as pd
import pytest
from linearmodels.iv import IV2SLS
from linearmodels.panel.data import PanelData

import pyboot as pb

FIRMS = pb.data("Grunfeld")
HOLES = FIRMS.drop([0, 3, 20, 25, 26, 100, 199]).reset_index(drop=True)
FORMULA = "inv ~ value + capital"
DUMMIES = {
    "individual": "factor(firm)",
    "time": "factor(year)",
    "twoways": "factor(firm) + factor(year)",
}
quietly = pytest.mark.filterwarnings("ignore::pyboot.RDifferenceWarning")


def close(found, expected):
    expected = np.asarray(expected)
    np.testing.assert_allclose(found, expected, rtol=1e-10, atol=1e-11 * abs(expected).max())


def both(d, effect, **options):
    full = pb.lm(f"inv ~ 0 + value + capital + {DUMMIES[effect]}", d, **options)
    return pb.plm(FORMULA, d, effect=effect, **options), full


def assert_as_with_dummies(fit, full):
    close(pb.coef(fit), pb.coef(full)[:2])
    close(pb.vcov(fit), pb.vcov(full).iloc[:2, :2])
    close(pb.deviance(fit), pb.deviance(full))
    assert fit.df_residual == full.df_residual


@quietly
@pytest.mark.parametrize("weights", ["capital", "1e-9 / value", "1e6 * inv^2"])
@pytest.mark.parametrize("d", [FIRMS, HOLES])
@pytest.mark.parametrize("effect", DUMMIES)
def test_weighted_within_fit(effect, d, weights):
    fit, full = both(d, effect, weights=weights)
    assert_as_with_dummies(fit, full)
    close(pb.predict(fit), pb.fitted(full))
    close(pb.predict(fit, pb.pdata_frame(d)), pb.fitted(full))
    close(pb.resid(fit), pb.resid(full) * np.sqrt(full.weights))
    close(pb.resid(fit, model="pooling"), d["inv"] - pb.fitted(fit, model="pooling"))
    effects = pb.fixef(fit)
    close(effects, pb.coef(full)[2 : 2 + len(effects)])
    if effect != "twoways":
        close(effects.se, np.sqrt(np.diag(pb.vcov(full)))[2:])
    else:
        close(pb.fixef(fit, "time", "dfirst"), pb.coef(full)[12:])

    null = pb.lm(f"inv ~ {DUMMIES[effect]}", d, weights=weights)
    close(pb.summary(fit).r_squared["rsq"], 1 - full.rss / null.rss)
    close(pb.summary(fit).fstatistic.statistic, (null.rss - full.rss) / 2 / full.sigma**2)

    close(pb.vcovHC(fit, "white1"), pb.vcovHC(full, "HC0").iloc[:2, :2])
    influence = np.linalg.pinv(full.x * np.sqrt(full.weights)[:, None])[:2] * pb.resid(fit)
    scores = pd.DataFrame(influence.T).groupby(d["firm"]).sum().to_numpy()
    close(pb.vcovHC(fit), scores.T @ scores)


@quietly
@pytest.mark.parametrize("by", ["firm", "year"])
@pytest.mark.parametrize("effect", DUMMIES)
def test_bootstrap_of_a_weighted_within_fit(effect, by):
    fit = pb.plm(FORMULA, HOLES, effect=effect, weights="capital")
    pb.set_seed(1)
    found = pb.Boot(fit, R=4, cluster=by)
    pb.set_seed(1)
    statistic = lambda d, i: pb.coef(both(d.iloc[i], effect, weights="capital")[1])[:2]  # noqa: E731
    close(found.t, pb.boot(HOLES, statistic, 4, cluster=by).t)


def test_weights_that_are_constant_in_each_group_change_only_the_effects_errors():
    fit, full = both(FIRMS.assign(w=FIRMS["firm"] / 7), "individual", weights="w")
    assert_as_with_dummies(fit, full)
    with pytest.warns(pb.RDifferenceWarning, match="leaves the weights out"):
        close(pb.fixef(fit).se, np.sqrt(np.diag(pb.vcov(full)))[2:])


@pytest.mark.parametrize("effect", DUMMIES)
def test_rows_of_weight_zero_do_not_count(effect):
    d = FIRMS.assign(w=(FIRMS["firm"] != 3) * (FIRMS["inv"] > 5) * 1.0)
    with pytest.warns(pb.RDifferenceWarning, match="weight 0"):
        fit = pb.plm(FORMULA, d, effect=effect, weights="w")
    assert_as_with_dummies(fit, both(d[d["w"] > 0], effect)[1])


@pytest.mark.parametrize("weights", [None, "value"])
@pytest.mark.parametrize("cohorts", [2, 5])
def test_cohorts_with_no_period_in_common(cohorts, weights):
    d = HOLES[HOLES["firm"] % cohorts == HOLES["year"] % cohorts]
    with pytest.warns(pb.RDifferenceWarning, match=f"{cohorts} sets of individuals"):
        fit, full = both(d, "twoways", weights=weights)
    assert_as_with_dummies(fit, full)
    close(pb.fixef(fit, "twoways") + fit.linear_part(), pb.fitted(full))
    with pytest.warns(pb.PybootWarning, match="within each cohort"):
        assert np.isfinite(pb.fixef(fit)).all()


@pytest.mark.parametrize(
    "periods",
    [
        [*range(1980, 2018, 2), 2017],
        [10 * year + quarter for year in range(2001, 2006) for quarter in range(1, 5)],
        [100 * year + month for year in (2001, 2002) for month in range(1, 13)][:20],
        list(pd.Timestamp("2000-01-01") + pd.to_timedelta(np.arange(1, 21) ** 2 * 31, unit="D")),
    ],
)
def test_unevenly_spaced_periods_are_adjacent(periods):
    fit = pb.plm(FORMULA, FIRMS.assign(year=periods * 10), model="fd")
    close(pb.coef(fit), pb.coef(pb.lm(FORMULA, FIRMS.groupby("firm").diff())))


def test_only_ordered_categories_declare_a_period_without_rows():
    keep = FIRMS["year"].to_numpy() != 1940
    assert pb.nobs(pb.plm(FORMULA, pb.pdata_frame(FIRMS)[keep], model="fd")) == 180
    declared = FIRMS.assign(year=pd.Categorical(FIRMS["year"], ordered=True))
    with pytest.warns(pb.RDifferenceWarning, match="170 rows"):
        pb.plm(FORMULA, declared[keep], model="fd")


@quietly
@pytest.mark.parametrize(
    "options", [{}, {"effect": "time"}, {"weights": "as.numeric(firm)"}, {"weights": "value"}]
)
def test_linearmodels_absorbs_the_effects_and_makes_the_estimate(options, monkeypatch):
    expected, calls = pb.plm(FORMULA, HOLES, **options), []
    demean, solve = PanelData.demean, IV2SLS.estimate_parameters

    def tripling_the_response(data, *args, **settings):
        calls.append("demean")
        return demean(data, *args, **settings) * [1, 1, 1, 3]

    def doubling(*args, **settings):
        calls.append("solve")
        return 2 * solve(*args, **settings)

    monkeypatch.setattr(PanelData, "demean", tripling_the_response)
    monkeypatch.setattr(IV2SLS, "estimate_parameters", doubling)
    if expected.transform.weights is None:  # otherwise a warning works out R's figures
        monkeypatch.setattr(type(expected.transform), "__call__", None)  # no demeaning beside it
    close(pb.coef(pb.plm(FORMULA, HOLES, **options)), 6 * pb.coef(expected))
    assert calls == ["demean", "solve"]


@pytest.mark.parametrize("model", ["within", "pooling"])
@pytest.mark.parametrize("noise", [1e3, 3e2, 1e2, 10, 1])
def test_correlated_regressors_keep_their_digits(model, noise):
    d = FIRMS.assign(capital=FIRMS["value"] + noise * np.sin(np.arange(200)))
    dummies = " + factor(firm)" if model == "within" else ""
    expected = pb.coef(pb.lm(FORMULA + dummies, d))[["value", "capital"]]
    close(pb.coef(pb.plm(FORMULA, d, model=model))[["value", "capital"]], expected)


def test_a_hat_value_of_one_in_a_panel():
    fit = pb.plm("inv ~ value + I(inv == 317.6)", FIRMS, model="pooling")
    with pytest.warns(pb.PybootWarning, match=r"undefined.*\[0\]"):
        assert pb.vcovHC(fit, type="HC3").isna().all(axis=None)


def test_weights_that_leave_rs_figures_give_no_warning():
    fit, full = both(FIRMS.assign(w=1 + 1e-9 * FIRMS["value"].rank()), "individual", weights="w")
    assert_as_with_dummies(fit, full)


def test_two_way_effects_of_an_unbalanced_panel():
    fit, full = both(HOLES, "twoways")
    with pytest.warns(pb.RDifferenceWarning, match="R's do not add up"):
        close(pb.fixef(fit), pb.coef(full)[2:12])
    with pytest.warns(pb.RDifferenceWarning, match="R's do not add up"):
        close(pb.fixef(fit, "time", "dfirst"), pb.coef(full)[12:])


@pytest.mark.parametrize("model", ["pooling", "random", "between", "fd"])
def test_a_column_that_is_constant_in_the_model_serves_as_its_intercept(model):
    d = FIRMS.assign(own=FIRMS["year"] if model == "fd" else 1.0)
    with pytest.warns(pb.RDifferenceWarning, match="own is constant .* through the origin"):
        fit = pb.plm("inv ~ 0 + own + value", d, model=model)
    usual = pb.plm("inv ~ value", d, model=model)
    close(pb.coef(fit), pb.coef(usual))
    close(pb.vcov(fit), pb.vcov(usual))


@pytest.mark.parametrize("others", ["value", "0 + factor(firm)"])
def test_a_constant_that_adds_nothing_is_dropped(others):
    with pytest.warns(pb.PybootWarning, match="drops own"):
        fit = pb.plm(f"inv ~ own + {others}", FIRMS.assign(own=2.0), model="pooling")
    close(pb.coef(fit), pb.coef(pb.lm(f"inv ~ {others}", FIRMS)))
