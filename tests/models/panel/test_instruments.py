"""Instruments, and Driscoll and Kraay's covariance, by other routes than ours."""

import pickle

import numpy as np
import pytest

import pyboot as pb
from compat_tests.inference.panels import ragged_panel

D = ragged_panel(23)
FIT = pb.plm("y ~ x + u | . - x + z + w", D)


def test_two_stages_of_lm_with_dummies():
    d = D.dropna()
    first = pb.fitted(pb.lm("x ~ u + z + w + factor(firm)", d))
    second = pb.lm("y ~ x + u + factor(firm)", d.assign(x=first))
    np.testing.assert_allclose(pb.coef(FIT), pb.coef(second)[1:3], rtol=1e-10)
    unscaled = pb.summary(second).cov_unscaled.iloc[1:3, 1:3]
    np.testing.assert_allclose(pb.vcov(FIT), unscaled * FIT.rss / second.df_residual, rtol=1e-10)


def test_units_do_not_matter():
    other = pb.update(FIT, data=D.assign(x=D["x"] * 1e9, z=D["z"] * 1e-9, w=D["w"] + 1e4))
    np.testing.assert_allclose(pb.coef(other) * [1e9, 1], pb.coef(FIT), rtol=1e-9)


def test_update_keeps_changes_or_adds_instruments():
    expected = pb.coef(FIT)
    for fit in [
        pb.update(pickle.loads(pickle.dumps(FIT))),
        pb.update(pb.plm("y ~ x + u | z + u", D), ". ~ . | . + w"),
        pb.update(pb.plm("y ~ x", D), ". ~ . + u | . - x + z + w"),
    ]:
        np.testing.assert_allclose(pb.coef(fit), expected)
        assert repr(fit.formula) in str(fit.call)


def test_resamples_are_instrumented_too():
    pb.set_seed(1)
    b = pb.Boot(FIT, R=3, cluster="firm")
    pb.set_seed(1)
    by_hand = pb.boot(
        D.dropna(), lambda d, i: pb.coef(pb.plm(FIT.formula, d.iloc[i])), 3, cluster="firm"
    )
    np.testing.assert_allclose(b.t, by_hand.t)
    without_each = [pb.coef(pb.update(FIT, data=D[D["firm"] != k])) for k in range(1, 13)]
    jackknife = np.cov(without_each, rowvar=False, ddof=0) * 11
    np.testing.assert_allclose(pb.vcovBS(FIT, "firm", type="jackknife"), jackknife)


def test_a_prediction_needs_no_instrument():
    fit = pb.update(FIT, model="pooling")
    assert pb.predict(fit, {"x": [1], "u": [1]})[0] == pytest.approx(pb.coef(fit).sum())


def test_driscoll_and_kraay_against_linearmodels():
    from linearmodels import PanelOLS

    d = D.dropna().set_index(["firm", "year"])
    model = PanelOLS(d["y"], d[["x", "u"]], entity_effects=True)
    theirs = model.fit(
        cov_type="kernel", bandwidth=3, debiased=False, auto_df=False, count_effects=False
    )
    np.testing.assert_allclose(pb.vcovSCC(pb.plm("y ~ x + u", D), maxlag=3), theirs.cov)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"formula": "y ~ x + u | z"}, "too few instruments"),
        ({"formula": "y ~ x | size"}, "too few instruments"),
        ({"formula": "y ~ x | z | w"}, "at most one"),
        ({"formula": "y ~ (x | z)"}, "no . in parentheses"),
        ({"model": "random"}, '"within" or "pooling"'),
        ({"weights": "w"}, "weights must be left out"),
    ],
)
def test_refusals(arguments, message):
    with pytest.raises(pb.PybootError, match=message):
        pb.plm(**{"formula": "y ~ x | z", "data": D} | arguments)
