"""nls against answers that owe nothing to R: closed forms, other units, and tight solvers."""

import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import optimize

import pyboot as pb

MICHAELIS, START = "y ~ V * x / (K + x)", {"V": 8, "K": 2}
LOGISTIC = "y ~ A / (1 + exp((m - x) / s))"
UNITS = [1e-6, 1e-3, 1e3, 1e6]


def sample(curve=lambda x: 10 * x / (1 + x), noise=0.4, n=30):
    generator = np.random.default_rng(1)
    x = generator.uniform(0.1, 5, n)
    return pd.DataFrame({"x": x, "y": curve(x) + noise * generator.normal(size=n)})


def test_a_straight_line_is_lms():
    d = sample().assign(w=np.arange(30) % 4)
    fit, line = (
        pb.nls("y ~ a + b * x", d, {"a": 0, "b": 1}, weights="w"),
        pb.lm("y ~ x", d, weights="w"),
    )
    for generic in (pb.coef, pb.vcov, pb.confint, pb.logLik, pb.nobs, pb.df_residual, pb.residuals):
        np.testing.assert_allclose(generic(fit), generic(line), rtol=1e-5, atol=1e-6)


@pytest.mark.parametrize("unit", UNITS)
@pytest.mark.parametrize("formula", [MICHAELIS, "y ~ SSmicmen(x, V, K)"])
@pytest.mark.parametrize("algorithm", ["default", "port"])
def test_units(formula, algorithm, unit):
    d, scales = sample(), np.array([1 / unit, unit])
    start = None if "SS" in formula else {"V": 8 / unit, "K": 2 * unit}
    usual = pb.nls(MICHAELIS, d, START)
    fit = pb.nls(formula, {"x": d["x"] * unit, "y": d["y"] / unit}, start, algorithm=algorithm)
    np.testing.assert_allclose(pb.coef(fit) / scales, pb.coef(usual), rtol=1e-5)
    np.testing.assert_allclose(fit.errors / scales, usual.errors, rtol=1e-5)
    np.testing.assert_allclose(pb.confint(fit).T / scales, pb.confint(usual).T, rtol=1e-5)


def test_unix_times_get_the_right_standard_errors():
    d = sample(lambda x: 10 / (1 + np.exp(5 - 2 * x)))
    usual = pb.nls(LOGISTIC, d, {"A": 9, "m": 2, "s": 1})
    with pytest.warns(pb.RDifferenceWarning):
        fit = pb.nls(LOGISTIC, d.assign(x=d["x"] + 1.7e9), {"A": 9, "m": 1.7e9 + 2, "s": 1})
    np.testing.assert_allclose(pb.coef(fit) - [0, 1.7e9, 0], pb.coef(usual), rtol=1e-4)
    np.testing.assert_allclose(fit.errors, usual.errors, rtol=1e-3)


def test_limits_are_where_the_f_test_turns():
    d = sample()
    fit = pb.nls(MICHAELIS, d, START)
    for K in pb.confint(fit).loc["K"]:
        held = pb.lm("y ~ 0 + z", d.assign(z=d["x"] / (K + d["x"])))
        assert (pb.deviance(held) - fit.rss) / fit.sigma**2 == pytest.approx(
            pb.qf(0.95, 1, 28), rel=2e-3
        )


def test_a_curve_that_may_be_straight_has_infinite_limits():
    d = sample(lambda x: 100 * x / (50 + x))
    fit = pb.nls("y ~ SSmicmen(x, V, K)", d)
    assert (pb.deviance(pb.lm("y ~ 0 + x", d)) - fit.rss) / fit.sigma**2 < pb.qf(0.95, 1, 28)
    with pytest.warns(pb.RDifferenceWarning, match="upper limit of K is infinite.*levels off"):
        low, high = pb.confint(fit, "K").iloc[0]
    assert 0 < low < pb.coef(fit)["K"] < high == np.inf


@pytest.mark.parametrize("unit", [1e-6, 1, 1e6])
@pytest.mark.parametrize("upper", [[9, 9], [20, 0.5], [9, 0.5], [9.9, 0.9], [20, 9]])
def test_bounds(upper, unit):
    d = sample()
    best = optimize.least_squares(
        lambda p: p[0] * d["x"] / (p[1] + d["x"]) - d["y"],
        [5, 0.3],
        bounds=(0, upper),
        xtol=1e-15,
        ftol=1e-15,
    )
    start = {"V": 5 * unit, "K": 0.3 * unit}
    fit = pb.nls(
        MICHAELIS, d * unit, start, algorithm="port", lower=0, upper=np.multiply(upper, unit)
    )
    np.testing.assert_allclose(pb.coef(fit) / unit, best.x, rtol=1e-6)


def test_bounds_hold_under_any_algorithm():
    with pytest.warns(pb.RDifferenceWarning, match="R ignores lower and upper"):
        assert pb.coef(pb.nls(MICHAELIS, sample(), START, upper={"V": 9}))["V"] == 9


def test_data_without_noise():
    with pytest.warns(pb.RDifferenceWarning, match="R's nls fails here"):
        fit = pb.nls(
            "y ~ a * exp(b * x)", sample(lambda x: np.exp(1 + x / 3), 0), {"a": 1, "b": 0.1}
        )
    np.testing.assert_allclose(pb.coef(fit), [np.e, 1 / 3], rtol=1e-10)


@pytest.mark.parametrize(
    ("formula", "start", "message"),
    [
        ("y ~ a * b * x", {"a": 1, "b": 1}, "change in b has the same effect as one in a"),
        ("y ~ a * exp(b * x)", {"a": 0, "b": 1}, "change in b has no effect.*without 0 for a"),
        ("y ~ a * log(x - b)", {"a": 1, "b": 3}, "Change the start of b = 3"),
        ("y ~ a * x + c0", {"a": 1}, "'c0', which is neither a parameter in start nor a column"),
        ("y ~ a * x + np", {"a": 1}, "'np', which is neither"),
        ("y ~ a * x", {"a": 1, "b": 2}, "'b', which the formula does not use"),
        ("y ~ a * x", {"a": np.nan}, "start of a must be finite"),
        ("y ~ a * x", [1], "start must be a dict"),
        ("y / a ~ b * x", {"a": 1, "b": 1}, "response must hold no parameter"),
        ("x^1.2 ~ V * x / (K + x)", START, "singular gradient: a change in K"),
    ],
)
def test_errors_name_the_parameter(formula, start, message):
    with pytest.raises(pb.PybootError, match=message):
        pb.nls(formula, sample(), start)


def test_missing_rows_and_callers_variables():
    d, shift = sample(), 0.5  # noqa: F841  (the formula reads it)
    gaps = d.assign(x=d["x"].where(d.index != 3))
    fit = pb.nls("y ~ V * x / (K + shift + x)", gaps, START, na_action="na.exclude")
    complete = pb.nls(MICHAELIS, d.drop(3), START)
    np.testing.assert_allclose(pb.coef(fit) + np.array([0, 0.5]), pb.coef(complete), rtol=1e-5)
    assert np.flatnonzero(np.isnan(pb.residuals(fit))).tolist() == [3]


def test_predictions_keep_the_fits_levels_and_means():
    d = sample().assign(g=list("abc") * 10)
    fit = pb.nls("y ~ a[g] + b * (x - mean(x))", d, {"a": [1, 1, 1], "b": 1})
    with pytest.warns(pb.RDifferenceWarning, match=r"mean\(x\)"):
        np.testing.assert_allclose(pb.predict(fit, d.iloc[[5, 1]]), pb.fitted(fit)[[5, 1]])
    with pytest.raises(pb.PybootError, match="none for the level 'z'"):
        pb.predict(fit, {"x": [1], "g": ["z"]})
    with pytest.raises(pb.PybootError, match="must have a column 'x'"):
        pb.predict(fit, {"g": ["a"]})


def test_a_fit_outlives_changes_to_its_data_and_a_pickle():
    d = sample()
    fit = pb.nls("y ~ curve(x, V, K)", d, START, env={"curve": lambda x, V, K: V * x / (K + x)})
    limits, doubled = pb.confint(fit), d.assign(y=2 * d["y"])
    d["y"] = 0.0
    copy = pickle.loads(pickle.dumps(fit))
    pd.testing.assert_frame_equal(pb.confint(copy), limits)
    np.testing.assert_allclose(
        pb.coef(pb.update(copy, data=doubled)), pb.coef(fit) * [2, 1], rtol=1e-5
    )


def test_boot_by_cases_is_the_loop():
    d = sample()
    fit = pb.nls(MICHAELIS, d, START, weights="x")
    pb.set_seed(1)
    loop = pb.boot(d, lambda d, i: pb.coef(pb.nls(MICHAELIS, d.iloc[i], START, weights="x")), 20)
    pb.set_seed(1)
    np.testing.assert_allclose(pb.Boot(fit, R=20).t, loop.t, rtol=1e-5)


def test_residuals_with_a_material_mean_are_centred():
    fit = pb.nls("y ~ b * x", sample(lambda x: 2 + x), {"b": 1})
    pb.set_seed(1)
    with pytest.warns(pb.RDifferenceWarning, match="centred"):
        b = pb.Boot(fit, R=200, method="residual")
    assert abs(b.t.mean() - b.t0[0]) < 0.25 * fit.errors[0]


def test_a_dot_in_an_update_is_the_old_side():
    d, start = sample(), START | {"c": 0.0}
    fit = pb.update(pb.nls(MICHAELIS, d, START), "2 * . ~ 2.0 * . + c", start=start)
    direct = pb.nls("2 * y ~ 2 * V * x / (K + x) + c", d, start)
    np.testing.assert_allclose(pb.coef(fit), pb.coef(direct), rtol=1e-5)
    assert pb.sigma(fit) == pytest.approx(np.sqrt(pb.deviance(direct) / 27))


@pytest.mark.filterwarnings("ignore:5 of 5 replicates")
def test_a_users_function_may_take_vectors_of_other_lengths():
    def curve(first, rest, V, K):
        return pb.SSmicmen(np.append(first, rest), V, K)

    d = sample()
    parts = {"y": d["y"], "first": d["x"][0], "rest": d["x"].to_numpy()[1:]}
    fit = pb.nls("y ~ curve(first, rest, V, K)", parts, START, env={"curve": curve})
    np.testing.assert_allclose(pb.coef(fit), pb.coef(pb.nls(MICHAELIS, d, START)), rtol=1e-6)
    with pytest.warns(pb.PybootWarning, match="rest does not have one value for each row"):
        pb.Boot(fit, R=5)
    with pytest.raises(pb.PybootError, match="same number of rows"):
        pb.nls("y ~ V * rest / (K + rest)", parts, START)


def test_a_poor_local_minimum_is_not_called_the_least_squares_fit():
    treated = pb.data("Puromycin").query("state == 'treated'")
    with pytest.warns(pb.RDifferenceWarning, match="only a local minimum. Try another start"):
        fit = pb.nls("rate ~ Vm * conc / (K + conc)", treated, {"Vm": 1, "K": 1})
    assert pb.deviance(fit) > pb.deviance(pb.lm("rate ~ 1", treated))


@pytest.mark.parametrize(
    ("curve", "truth"), [("SSlogis", [5, 4, 1]), ("SSasymp", [5, 2, -0.7]), ("SSmicmen", [5, 2])]
)
def test_a_self_starting_curve_fits_data_without_noise(curve, truth):
    x, names = np.arange(11.0), ", ".join("abc"[: len(truth)])
    with pytest.warns(pb.RDifferenceWarning):
        fit = pb.nls(f"y ~ {curve}(x, {names})", {"x": x, "y": getattr(pb, curve)(x, *truth)})
    np.testing.assert_allclose(pb.coef(fit), truth)
