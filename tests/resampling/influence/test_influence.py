import numpy as np
import pandas as pd
import pytest

import pyboot as pb
from pyboot.resampling.influence import jackknife, regression
from pyboot.resampling.influence.after_boot import jack_after_boot_figures

X = np.array([3.1, 5.2, 7.3, 18.4, 43.5, 85.6, 91.7, 98.8, 100.9, 130.1, 230.2, 487.3])
GROUPS = list("aaabbbbbbbbc")


def run(statistic=pb.mean, R=99, **options):
    pb.set_seed(1)
    return pb.boot(X, statistic, R, **options)


@pytest.mark.parametrize("type", ["inf", "jack", "pos"])
def test_the_influence_on_a_mean_is_the_deviation(type):
    found = pb.empinf(data=X, statistic=lambda d, w: d @ w, type=type)
    assert found == pytest.approx(X - X.mean())


@pytest.mark.parametrize("strata", [None, GROUPS])
@pytest.mark.parametrize("type", ["jack", "reg"])
def test_the_closed_form_for_our_mean_equals_the_general_one(type, strata):
    general = pb.empinf(run(lambda d, i: pb.mean(d[i]), strata=strata), type=type)
    assert pb.empinf(run(strata=strata), type=type) == pytest.approx(general, abs=1e-11)


@pytest.mark.slow
def test_the_jackknife_of_our_mean_takes_one_pass():
    x = np.arange(1e6)
    assert np.array_equal(pb.empinf(data=x, statistic=pb.mean, stype="i"), x - x.mean())


@pytest.mark.parametrize(
    ("stype", "type"), [("i", "reg"), ("i", "jack"), ("f", "pos"), ("w", None)]
)
def test_clusters_have_one_value_each_in_order_of_appearance(stype, type):
    def mean(d, i):
        return d[i].mean() if stype == "i" else d @ i / i.sum()

    b = run(mean, stype=stype, cluster=[9, 2, 5, 1] * 3)
    expected = X.reshape(3, 4).mean(axis=0) - X.mean()
    assert pb.empinf(b, type=type) == pytest.approx(expected)


def test_regression_over_several_blocks_skips_missing_replicates():
    pb.set_seed(2)
    x = pb.rexp(300)
    b = pb.boot(x, pb.mean, 4000)
    t = np.where(np.arange(4000) % 7, b.t[:, 0], np.nan)
    assert pb.empinf(b, t=t) == pytest.approx(x - x.mean(), abs=1e-11)
    assert pb.linear_approx(b) == pytest.approx(b.t[:, 0])


@pytest.mark.parametrize("strata", [None, np.r_[0, 1, 1, np.arange(57) % 3 + 2]])
@pytest.mark.parametrize("scale", [1e-60, 1e60])
def test_iteration_gives_the_slopes_of_the_direct_solution(monkeypatch, strata, scale):
    pb.set_seed(2)
    b = pb.boot(pb.rexp(60) * scale, pb.median, 300, strata=strata)
    direct = pb.empinf(b)
    monkeypatch.setattr(regression, "_BREAK_EVEN", 0)
    monkeypatch.setattr(regression, "_slopes_by_cholesky", None)
    assert pb.empinf(b) == pytest.approx(direct, rel=0, abs=1e-12 * direct.std())


def test_iteration_gives_way_when_it_is_slow(monkeypatch):
    b = run(pb.sd)
    direct = pb.empinf(b)
    monkeypatch.setattr(regression, "_BREAK_EVEN", 0)
    monkeypatch.setattr(regression, "_MOST_STEPS", 1)
    assert np.array_equal(pb.empinf(b), direct)


@pytest.mark.parametrize(
    ("function", "options", "unused"),
    [
        (pb.empinf, {}, {"data": X}),
        (pb.empinf, {}, {"eps": 0.1}),
        (pb.empinf, {"type": "jack"}, {"t": np.ones(99)}),
        (pb.linear_approx, {"L": X}, {"type": "jack"}),
        (pb.norm_ci, {}, {"L": X}),
        (pb.imp_moments, {"w": np.arange(99)}, {"def_": False}),
        (pb.boot_ci, {"type": "norm"}, {"eps": 0.1}),
    ],
)
def test_what_r_ignores_is_named_and_changes_nothing(function, options, unused):
    with pytest.warns(pb.PybootWarning, match=f"{next(iter(unused))} has no effect"):
        found = function(run(), **options, **unused)
    expected = function(run(), **options)
    figures = (lambda x: x) if isinstance(found, np.ndarray) else pb.tidy
    assert np.array_equal(figures(found), figures(expected))


def test_a_changed_extra_argument_is_not_answered_from_the_old_replicates():
    b = run(lambda d, i, sign: sign * d[i].mean(), sign=1)
    assert pb.empinf(b, sign=1) == pytest.approx(X - X.mean())
    with pytest.warns(pb.RDifferenceWarning):
        assert pb.empinf(b, sign=-1) == pytest.approx(X.mean() - X)


def test_another_statistic_is_not_answered_from_the_old_replicates():
    with pytest.warns(pb.RDifferenceWarning):
        found = pb.empinf(run(), statistic=lambda d, i: -d[i].mean())
    assert found == pytest.approx(X.mean() - X)


def test_an_error_in_the_jackknife_says_where():
    b = run(lambda d, i: (X + d[i]).mean(), R=5)
    with pytest.raises(ValueError, match="sample without unit 0"):
        pb.empinf(b)


def test_jack_after_boot_singles_out_the_outlier():
    figures = jack_after_boot_figures(run(R=499))
    assert figures.influence.argmax() == 11
    assert pb.tidy(figures).shape == (12, 9)
    assert "influence" in str(figures)


def test_corr():
    table = pd.DataFrame({"x": X, "y": X**2, "note": "text"})
    assert pb.corr(table) == pytest.approx(np.corrcoef(X, X**2)[0, 1])
    assert pb.corr(table[["x", "y"]] + 1e9) == pytest.approx(pb.corr(table))
    assert np.isnan(pb.corr([[0.1, 1], [0.1, 2], [5, 3]], [1, 2, 0]))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (pb.empinf, "both data= and statistic="),
        (lambda: pb.empinf(X), "boot_out must be"),
        (lambda: pb.empinf(run(), type="inf"), 'stype must be "w"'),
        (lambda: pb.empinf(run(), type="other"), "type must be one of"),
        (lambda: pb.empinf(run(), eps=-1), "eps must"),
        (lambda: pb.empinf(run(pb.sd, R=5), type="reg"), "at least 12 finite replicates"),
        (lambda: pb.empinf(run(pb.sd, weights=X * (X > 4)), type="reg"), "vary too little"),
        (lambda: pb.empinf(pb.tsboot(X, pb.mean, 9, l=2, sim="fixed")), "time-series"),
        (lambda: pb.empinf(data=X, statistic=pb.mean, type="reg"), "need boot_out"),
        (lambda: pb.linear_approx(run(), L=[1]), "each of the 12"),
        (lambda: pb.linear_approx(run(), t=np.ones(99)), "t needs t0"),
        (lambda: pb.var_linear([]), "finite influence"),
        (lambda: pb.var_linear("L"), "L must hold numbers"),
        (lambda: pb.k3_linear([1, 2], strata=[1]), "strata must"),
        (lambda: jack_after_boot_figures(run(strata=GROUPS)), "Unit 11 is in every resample"),
        (lambda: jack_after_boot_figures(run(), alpha=5), "alpha must"),
        (lambda: pb.corr(X), "two columns"),
        (lambda: pb.corr([[1, 2], [3, 4]], [1]), "one weight"),
        (lambda: pb.cum3([1, 2]), "at least 3"),
        (lambda: pb.cum3(X, [1]), "as long as a"),
        (lambda: pb.logit("p"), "numbers"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(pb.PybootError, match=message):
        call()


def sample_of(kind, n):
    pb.set_seed(n)
    x = pb.rexp(n)
    return {
        "plain": x,
        "tied": np.round(x),
        "far from zero": 1e6 + x,
        "one outlier": np.append(x[1:], 1e9),
        "constant but one": np.append(np.ones(n - 1), 2),
        "logical": x > 1,
        "missing": np.where(x > 2, np.nan, x),
    }[kind]


@pytest.mark.parametrize("summary", [pb.mean, pb.median, pb.sd, pb.var])
@pytest.mark.parametrize("n", [140, 141])
@pytest.mark.parametrize(
    "kind",
    ["plain", "tied", "far from zero", "one outlier", "constant but one", "logical", "missing"],
)
def test_the_shortcut_for_a_summary_equals_deleting_each_value(summary, n, kind, monkeypatch):
    options = {"data": sample_of(kind, n), "stype": "i", "strata": np.arange(n) % 3}
    general = pb.empinf(statistic=lambda d, i: summary(d[i], na_rm=True), **options)
    monkeypatch.setattr(jackknife, "_changes", None)
    found = pb.empinf(statistic=summary, na_rm=True, **options)
    assert found == pytest.approx(
        general, rel=1e-10, abs=1e-7 if kind == "far from zero" else 1e-11
    )


@pytest.mark.parametrize("strata", [None, np.arange(1000) // 300])
@pytest.mark.parametrize("summary", [pb.weighted_mean, pb.corr])
def test_the_shortcut_for_weights_equals_moving_each_weight(summary, strata, monkeypatch):
    x = sample_of("plain", 1000)
    options = {"data": np.c_[x, x + pb.rnorm(1000)] if summary is pb.corr else x, "strata": strata}
    general = pb.empinf(statistic=lambda d, w: summary(d, w), **options)
    monkeypatch.setattr(jackknife, "_changes", None)
    # The general way divides a difference of about 1e-15 by its step of 1e-6.
    assert pb.empinf(statistic=summary, **options) == pytest.approx(general, abs=1e-8)


def test_one_jackknife_serves_each_statistic_and_each_call():
    sizes = []

    def both(d, i):
        sizes.append(len(i))
        return pb.mean(d[i]), pb.median(d[i])

    b = run(both, R=9)
    first, second = pb.empinf(b), pb.empinf(b, index=1)
    pb.empinf(b)[:] = 0
    assert sizes.count(len(X) - 1) == len(X)
    assert pb.empinf(b) == pytest.approx(first) == X - X.mean()
    assert second == pytest.approx(pb.empinf(run(pb.median, R=9)))


def test_the_jackknife_of_a_statistic_that_draws_is_made_anew():
    b = run(lambda d, i: pb.mean(d[i]) + pb.runif(1), R=9)
    assert not np.allclose(pb.empinf(b), pb.empinf(b))
