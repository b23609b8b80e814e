"""Panel results of linearmodels, judged by `plm` and by linearmodels on each resample."""

import pickle
import warnings

import linearmodels as lin
import numpy as np
import pytest
from numpy.testing import assert_allclose

import pyboot as pb
from pyboot.core.generics import glance


def _panel():
    d = pb.data("Grunfeld").query("year < 1943").sample(frac=0.9, random_state=1)
    d = d.assign(w=1.0 + d.firm % 3 + d.year % 2, sector=(d.firm + d.year) % 3)
    d.iloc[5, d.columns.get_loc("value")] = np.nan
    return d


D = _panel()
SORTED = pb.data("Grunfeld").query("year < 1943")


def fitted(model, terms, d=D, weighted=False, others=False, **options):
    d = d.set_index(["firm", "year"])
    extra = ({"weights": d.w} if weighted else {}) | ({"other_effects": d.sector} if others else {})
    with warnings.catch_warnings(action="ignore"):
        return model.from_formula(f"inv ~ {terms}", d, **extra).fit(**options)


def seeded(function, *args, **kwargs):
    pb.set_seed(5)
    return function(*args, **kwargs)


FITS = {
    "pooled": lambda d: fitted(lin.PooledOLS, "1 + value", d, cov_type="robust", debiased=False),
    "within": lambda d: fitted(
        lin.PanelOLS, "1 + value + EntityEffects", d, cov_type="clustered", cluster_entity=True
    ),
    "twoways": lambda d: fitted(lin.PanelOLS, "1 + value + EntityEffects + TimeEffects", d, True),
    "others": lambda d: fitted(lin.PanelOLS, "value + EntityEffects", d, others=True),
    "random": lambda d: fitted(lin.RandomEffects, "1 + value", d, small_sample=True),
    "between": lambda d: fitted(lin.BetweenOLS, "1 + value", d, reweight=True),
    "differences": lambda d: fitted(lin.FirstDifferenceOLS, "value", d),
    "fama": lambda d: fitted(lin.FamaMacBeth, "1 + value", d),
}


def own_figures(fit):
    return np.concatenate([fit.params, fit.std_errors])


@pytest.mark.parametrize("name", FITS)
def test_tables_are_its_own_and_replicates_the_same_call_on_each_resample(name):
    d = SORTED if name == "differences" else D
    fit = FITS[name](d)
    assert_allclose(pb.confint(fit), fit.conf_int())
    assert_allclose(pb.tidy(fit)["p.value"], fit.pvalues, atol=1e-15)
    assert glance(fit)["nobs"][0] == fit.nobs
    pb.set_seed(5)
    expected = [own_figures(FITS[name](pb.resample_clusters(d.dropna(), "firm"))) for _ in range(2)]
    assert_allclose(seeded(pb.Boot, fit, own_figures, R=2, cluster="firm").t, expected, rtol=1e-7)
    quick = seeded(pb.Boot, fit, R=2, cluster="firm")
    assert_allclose(quick.t, np.array(expected)[:, : len(fit.params)], rtol=1e-7)
    assert_allclose(pickle.loads(pickle.dumps(quick)).t, quick.t)


@pytest.mark.parametrize(
    ("terms", "effect", "cluster"),
    [
        ("EntityEffects", "individual", "firm"),
        ("TimeEffects", "time", "firm"),
        ("EntityEffects + TimeEffects", "twoways", "year"),
    ],
)
@pytest.mark.filterwarnings("ignore::pyboot.RDifferenceWarning")
def test_it_agrees_with_plm(terms, effect, cluster):
    theirs = fitted(lin.PanelOLS, f"value + capital + {terms}")
    ours = pb.plm("inv ~ value + capital", D, effect=effect, index=["firm", "year"])
    calls = [lambda fit: pb.Boot(fit, lambda refit: pb.coef(refit), R=2, cluster=cluster).t]
    calls += [
        lambda fit, kind=kind: pb.vcovBS(fit, cluster, None if kind == "jackknife" else 5, kind)
        for kind in ("xy", "jackknife", "wild", "fractional")
    ]
    for call in calls:
        assert_allclose(seeded(call, theirs), seeded(call, ours), rtol=1e-7)


def test_the_likelihood_is_that_of_lm_with_dummies():
    found = pb.logLik(fitted(lin.PanelOLS, "value + EntityEffects", weighted=True))
    expected = pb.logLik(pb.lm("inv ~ value + factor(firm)", D, weights="w"))
    assert (found, found.df) == (pytest.approx(expected), expected.df)
    with pytest.raises(ValueError, match="does not maximise"):
        pb.logLik(FITS["random"](D))


def test_a_vector_of_clusters_loses_the_singletons_too():
    d = SORTED.iloc[7:].set_index(["firm", "year"])  # one row of the first firm
    covariances = []
    for rows, singletons in (d, False), (d.iloc[1:], True):
        with warnings.catch_warnings(action="ignore"):
            model = lin.PanelOLS(rows.inv, rows.value, entity_effects=True, singletons=singletons)
        covariances.append(seeded(pb.vcovBS, model.fit(), rows.index.get_level_values(0), R=5))
    assert_allclose(*covariances)


def test_unfaithful_refits_are_refused():
    with pytest.raises(ValueError, match="cluster='firm'"):
        pb.Boot(FITS["within"](D))
    with pytest.raises(ValueError, match="cluster='firm'"):
        pb.vcovBS(FITS["differences"](SORTED), "year")
    in_time = fitted(lin.PanelOLS, "value + EntityEffects", cov_type="kernel")
    with pytest.raises(ValueError, match="standard errors"):
        pb.Boot(in_time, own_figures, cluster="firm")
