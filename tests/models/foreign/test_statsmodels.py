"""Results of statsmodels, judged by our own fits and by statsmodels on each resample."""

import pickle
import warnings

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from numpy.testing import assert_allclose

import pyboot as pb
from pyboot.core.generics import glance


def _data(n=96):
    random = np.random.default_rng(3)
    x, z = random.normal(size=(2, n))
    d = pd.DataFrame({"x": x, "z": z, "w": random.uniform(1, 3, n), "firm": np.arange(n) * 7 % 12})
    d["y"] = 1 + x + random.normal(size=n)
    d["yes"] = random.binomial(1, 1 / (1 + np.exp(-x / 2)))
    d["no"] = random.integers(1, 4, n)
    d["k"] = random.poisson(d.w * np.exp(0.5 + x / 2) * random.gamma(2, 0.5, n))
    d["time"] = random.integers(1, 15, n).astype(float)
    d.loc[[4, 17], "x"] = np.nan
    return d.set_axis(random.permutation(n) + 100)


D = _data()
WHOLE = D.dropna()
POISSON = sm.families.Poisson()


def seeded(function, *args, **kwargs):
    pb.set_seed(5)
    return function(*args, **kwargs)


def columns(d):
    return sm.add_constant(d[["x", "z"]])


FITS = {
    "ols": lambda d: smf.ols("y ~ x + np.exp(z)", d).fit(),
    "arrays": lambda d: sm.OLS(d.y.to_numpy(), columns(d).to_numpy(), missing="drop").fit(),
    "frames": lambda d: sm.WLS(d.y, columns(d), weights=d.w, missing="drop").fit(cov_type="HC3"),
    "glm": lambda d: smf.glm("k ~ x", d, family=POISSON, exposure=d.w, offset=d.z / 9).fit(),
    "quasi": lambda d: smf.glm("k ~ x", d, family=POISSON, var_weights=d.w).fit(scale="X2"),
    "trials": lambda d: smf.glm("yes + no ~ x", d, family=sm.families.Binomial()).fit(),
    "logit": lambda d: smf.logit("yes ~ x", d).fit(disp=0, cov_type="HC1"),
    "probit": lambda d: sm.Probit(d.yes, columns(d), missing="drop").fit(disp=0),
    "poisson": lambda d: smf.poisson("k ~ x", d, exposure=d.w).fit(disp=0),
    "negbin": lambda d: smf.negativebinomial("k ~ x", d, loglike_method="nb1").fit(disp=0),
    "nbp": lambda d: sm.NegativeBinomialP(d.k, columns(d), p=1, missing="drop").fit(disp=0),
    "genpoisson": lambda d: sm.GeneralizedPoisson(d.k, columns(d), p=2, missing="drop").fit(disp=0),
    "zip": lambda d: sm.ZeroInflatedPoisson(
        d.dropna().k, columns(d.dropna()), exog_infl=d.dropna()[["w"]], inflation="probit"
    ).fit(disp=0, maxiter=200),
    "mnlogit": lambda d: smf.mnlogit("no ~ x", d).fit(disp=0),
    "quantile": lambda d: smf.quantreg("y ~ x", d).fit(q=0.3, vcov="iid"),
    "cox": lambda d: smf.phreg("time ~ x", d, status=d.yes, strata=d.no, ties="efron").fit(),
}


def own_figures(fit):
    return np.concatenate([np.ravel(fit.params, order="F"), np.ravel(fit.bse, order="F")])


@pytest.mark.parametrize("name", FITS)
def test_tables_are_the_results_own(name):
    fit = FITS[name](D)
    table = pb.tidy(fit, conf_int=True)
    for column, own in {
        "estimate": fit.params,
        "std.error": fit.bse,
        "p.value": fit.pvalues,
    }.items():
        assert_allclose(table[column], np.ravel(own, order="F"), rtol=1e-9)
    assert_allclose(pb.confint(fit), np.reshape(np.asarray(fit.conf_int()), (-1, 2)))
    assert list(pb.vcov(fit).index) == list(table["term"]) == list(pb.coef(fit).names)
    assert glance(fit)["nobs"][0] == (WHOLE.yes.sum() if name == "cox" else len(WHOLE))


@pytest.mark.parametrize("name", FITS)
def test_replicates_are_the_same_call_on_each_resample(name):
    fit = FITS[name](D)
    b = seeded(pb.Boot, fit, own_figures, R=3)
    rows = pb.boot_array(b, indices=True)
    with warnings.catch_warnings(action="ignore"):
        expected = [own_figures(FITS[name](WHOLE.iloc[i].reset_index(drop=True))) for i in rows]
    assert_allclose(b.t, expected, rtol=1e-5)
    k = len(pb.coef(fit))
    assert_allclose(seeded(pb.vcovBS, fit, R=3), np.cov(_by_row(fit, 3).T), rtol=1e-5)
    assert_allclose(seeded(pb.Boot, fit, R=3).t, b.t[:, :k], rtol=1e-7)


def _by_row(fit, R):
    return seeded(pb.Boot, fit, R=R, cluster=np.arange(len(WHOLE))).t


PAIRS = {
    "ols": lambda: (smf.ols("y ~ x + z", D).fit(), pb.lm("y ~ x + z", D)),
    "wls": lambda: (smf.wls("y ~ x", D, weights=D.w).fit(), pb.lm("y ~ x", D, weights="w")),
    "poisson": lambda: (
        smf.glm("k ~ x", D, family=POISSON, exposure=D.w).fit(),
        pb.glm("k ~ x + offset(log(w))", pb.poisson(), D),
    ),
    "gamma": lambda: (
        smf.glm("w ~ x", D, family=sm.families.Gamma(sm.families.links.Log())).fit(),
        pb.glm("w ~ x", pb.Gamma("log"), D, control={"epsilon": 1e-12}),
    ),
}


@pytest.mark.parametrize("name", PAIRS)
def test_it_agrees_with_our_own_fit(name):
    theirs, ours = PAIRS[name]()
    calls = [pb.logLik, pb.AIC, pb.BIC, pb.nobs, pb.df_residual, pb.vcov]
    calls += [lambda fit, c=c: pb.Boot(fit, R=5, cluster=c).t for c in (None, "firm", D.firm)]
    kinds = ["xy", "jackknife", "fractional"]
    if name in ("ols", "wls"):
        kinds.append("wild")
        calls += [
            lambda fit, f=f: pb.Boot(fit, f, R=5, method="residual").t
            for f in (pb.coef, lambda fit: pb.vcov(fit).to_numpy().ravel())
        ]
    calls += [
        lambda fit, kind=kind: pb.vcovBS(fit, "firm", None if kind == "jackknife" else 5, kind)
        for kind in kinds
    ]
    for call in calls:
        rtol = 1e-9 if name in ("ols", "wls") else 1e-3  # each search has its own tolerance
        assert_allclose(seeded(call, theirs), seeded(call, ours), rtol=rtol, atol=rtol / 1e3)


def test_dummies_for_the_clusters_are_new_in_each_copy():
    theirs, ours = smf.ols("y ~ C(firm) + x", D).fit(), pb.lm("y ~ factor(firm) + x", D)
    with pytest.warns(pb.PybootWarning, match="level of .* of its own"):
        found, expected = (seeded(pb.Boot, fit, R=5, cluster="firm").t for fit in (theirs, ours))
    assert_allclose(found, expected, atol=1e-12)
    with pytest.warns(pb.PybootWarning, match="cannot estimate some"):
        found, expected = (seeded(pb.vcovBS, fit, "firm", R=9) for fit in (theirs, ours))
    assert_allclose(found, expected, atol=1e-12)


def test_copies_of_a_cluster_are_apart_in_strata_and_in_a_clustered_covariance():
    def ols(d):
        return smf.ols("y ~ x", d).fit(cov_type="cluster", cov_kwds={"groups": d.firm})

    def cox(d):
        model = smf.phreg("time ~ x", d, status=d.no > 1, strata=d.firm, ties="efron")
        return model.fit()

    def robust_cox(d):
        return smf.phreg("time ~ x", d).fit(groups=d.firm)

    for fit in ols, cox, robust_cox:
        found = seeded(pb.Boot, fit(WHOLE), own_figures, R=3, cluster="firm").t
        pb.set_seed(5)
        expected = [own_figures(fit(pb.resample_clusters(WHOLE, "firm"))) for _ in range(3)]
        assert_allclose(found, expected, rtol=1e-6)


def test_a_refit_has_its_names_and_predicts():
    def f(fit):
        predicted = fit.predict(pd.DataFrame({"x": [0], "z": [0]}))[0]
        return predicted - fit.params["Intercept"] - fit.params["np.exp(z)"] + fit.params["x"]

    fit = FITS["ols"](D)
    assert_allclose(seeded(pb.Boot, fit, f, R=3).t[:, 0], seeded(pb.Boot, fit, R=3).t[:, 1])


def test_rows_of_weight_zero_are_no_cases():
    w = D.w.where(D.no > 1, 0)
    with_zeros, without = smf.wls("y ~ x", D, weights=w), D[w > 0]
    expected = seeded(pb.Boot, smf.wls("y ~ x", without, weights=without.w).fit(), R=4).t
    assert_allclose(seeded(pb.Boot, with_zeros.fit(), R=4).t, expected)


@pytest.mark.filterwarnings("ignore::pyboot.PybootWarning")
def test_separated_resamples_are_infinite_as_for_glm():
    cars = pb.data("mtcars")
    expected = seeded(pb.Boot, pb.glm("am ~ wt", pb.binomial(), cars), R=30).t
    assert np.isinf(expected).any()
    for fit in (
        smf.glm("am ~ wt", cars, family=sm.families.Binomial()).fit(),
        smf.logit("am ~ wt", cars).fit(disp=0),
    ):
        assert_allclose(seeded(pb.Boot, fit, R=30).t, expected, rtol=1e-5)


def test_a_result_pickles_and_gives_bca():
    b = seeded(pb.Boot, FITS["ols"](D), R=199)
    assert_allclose(pb.confint(pickle.loads(pickle.dumps(b)), level=0.8), pb.confint(b, level=0.8))


def test_a_table_that_was_sorted_since_the_fit_is_not_read():
    d = D.copy()
    fit = smf.ols("y ~ x", d).fit()
    d.index = d.index[::-1]  # what sorting in place would do to the labels
    with pytest.raises(ValueError, match="cluster"):
        pb.Boot(fit, cluster="firm")


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: smf.gee("y ~ x", "firm", WHOLE).fit(), "the models that can"),
        (lambda: smf.gls("y ~ x", WHOLE).fit(), "the models that can"),
        (lambda: smf.ols("y ~ x", D).fit_regularized(alpha=0.1), "penalty"),
        (lambda: smf.logit("yes ~ x", D).fit_regularized(alpha=0.1, disp=0), "penalty"),
        (lambda: smf.glm("k ~ x + z", D, family=POISSON).fit_constrained("x = z"), "constraint"),
        (lambda: smf.ols("y ~ x + z", D).fit_regularized(alpha=0.3, refit=True), "penalty"),
        (lambda: smf.glm("k ~ x", D, family=POISSON).fit(maxiter=1), "stopped early"),
        (lambda: smf.glm("k ~ x", D, family=POISSON, freq_weights=D.no).fit(), "freq_weights"),
        (lambda: smf.ols("y ~ x + I(2 * x)", D).fit(), "collinear"),
    ],
)
def test_unfaithful_refits_are_refused(make, message):
    with warnings.catch_warnings(action="ignore"):
        fit = make()
    for function in pb.Boot, pb.vcovBS:
        with pytest.raises(ValueError, match=message):
            function(fit)


def test_a_covariance_in_time_allows_only_the_coefficients():
    fit = smf.ols("y ~ x", D).fit(cov_type="HAC", cov_kwds={"maxlags": 2})
    assert pb.Boot(fit, R=3).t.shape == (3, 2)
    with pytest.raises(ValueError, match="standard errors"):
        pb.Boot(fit, own_figures)


def test_refits_may_start_from_given_coefficients():
    fit, runs = smf.logit("yes ~ x", _data()).fit(disp=False), []
    for start in (False, True, [0, 1]):
        pb.set_seed(1)
        runs.append(pb.vcovBS(fit, R=5, start=start))
    assert_allclose(runs[1:], [runs[0]] * 2, rtol=1e-6)
    with pytest.raises(pb.PybootError, match="True, or 2 finite numbers"):
        pb.vcovBS(fit, R=5, start=[0])
