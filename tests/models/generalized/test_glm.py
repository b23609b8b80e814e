import pickle

import numpy as np
import pytest

import pyboot as pb
from tests.helpers import output_of

MOTORS = pb.data("mtcars")


@pytest.fixture(scope="module")
def fit():
    return pb.glm("am ~ wt + hp", "binomial", MOTORS)


def test_gaussian_is_least_squares():
    general, linear = pb.glm("mpg ~ wt", data=MOTORS), pb.lm("mpg ~ wt", MOTORS)
    for method in (pb.coef, pb.vcov, pb.hatvalues, pb.rstandard, pb.AIC):
        np.testing.assert_allclose(method(general), method(linear), rtol=1e-10)


@pytest.mark.parametrize("family", ["binomial", pb.binomial, pb.binomial(link="logit")])
@pytest.mark.parametrize("response", ["am == 1", "factor(am)", "cbind(am, 1 - am)"])
def test_every_spelling_gives_one_fit(fit, family, response):
    other = pb.glm(f"{response} ~ wt + hp", family, MOTORS)
    np.testing.assert_allclose(pb.coef(other), pb.coef(fit), rtol=1e-12)


@pytest.mark.parametrize("unit", [1e-150, 1e150])
def test_the_units_of_a_column_do_not_matter(fit, unit):
    scaled = pb.glm("am ~ wt + hp", "binomial", MOTORS.assign(hp=MOTORS["hp"] * unit))
    np.testing.assert_allclose(pb.coef(scaled) * [1, 1, unit], pb.coef(fit), rtol=1e-10)


def test_a_refit_on_rows_is_the_fit_to_those_rows(fit):
    rows = np.r_[0:32, 3:9]
    direct = pb.glm("am ~ wt + hp", "binomial", MOTORS.iloc[rows])
    np.testing.assert_array_equal(pb.coef(fit.refit(fit.frame.take(rows))), pb.coef(direct))
    np.testing.assert_array_equal(pb.coef(pb.update(fit, subset=rows)), pb.coef(direct))


def test_update_keeps_the_family_and_control():
    first = pb.glm("am ~ mpg + hp", pb.binomial("probit"), MOTORS, epsilon=1e-3)
    second = pb.update(first, ". ~ . - hp")
    assert (second.family.link, second.control["epsilon"]) == ("probit", 1e-3)


def test_results_pickle_and_cannot_be_changed(fit):
    for result in (fit, pb.summary(fit), pb.anova(fit), pb.predict(fit, se_fit=True)):
        assert str(pickle.loads(pickle.dumps(result))) == str(result)
        assert len(pb.tidy(result)) >= 3
    for array in (fit.coefficients, fit.fitted_values, fit.y, fit.prior_weights):
        assert not array.flags.writeable


def test_separation_is_reported():
    with pytest.warns(pb.PybootWarning) as caught:
        separated = pb.glm("mpg > 20 ~ mpg", "binomial", MOTORS)
    assert not separated.converged
    assert "numerically 0 or 1" in str(caught[-2].message)
    assert "(Intercept) is -Inf, mpg is +Inf" in str(caught[-1].message)


def test_trace_prints_each_deviance(capsys):
    traced = pb.glm("am ~ wt", "binomial", MOTORS, control={"trace": True})
    assert (
        capsys.readouterr().out.splitlines()[-1]
        == f"Deviance = 19.17608 Iterations - {traced.iter}"
    )


def test_a_prediction_that_depends_on_aliasing_warns():
    aliased = pb.glm("am ~ wt + twice", "binomial", MOTORS.assign(twice=2 * MOTORS["wt"]))
    pb.predict(aliased, {"wt": [1], "twice": [2]})
    with pytest.warns(pb.PybootWarning, match="aliased"):
        pb.predict(aliased, {"wt": [1], "twice": [3]})


def test_a_simulated_factor_keeps_its_levels():
    factor_fit = pb.glm("factor(am, labels = c('auto', 'stick')) ~ wt", "binomial", MOTORS)
    assert set(pb.simulate(factor_fit, seed=1)["sim_1"]) == {"auto", "stick"}


@pytest.mark.slow
def test_the_estimating_libraries_stay_unloaded():
    code = "import pyboot as pb, sys; pb.glm('y ~ 1', 'binomial', {'y': [0, 1, 1]}); "
    code += "pb.plm; pb.coeftest; print(*sys.modules)"
    assert not {"statsmodels", "linearmodels", "scipy.optimize"} & set(output_of(code))


@pytest.mark.parametrize(
    ("formula", "family", "arguments", "message"),
    [
        ("am ~ wt", MOTORS, {}, "family comes before the data"),
        ("am ~ wt", "gamma", {}, "Did you mean 'Gamma'"),
        ("am ~ wt", "binomial(probit)", {}, "bare name"),
        ("am ~ wt", "Gamma", {}, "am must be positive"),
        ("I(-am) ~ wt", "poisson", {}, "not be negative"),
        ("mpg ~ wt", "binomial", {}, "mpg must lie between 0 and 1"),
        ("cbind(am, vs, cyl) ~ wt", "binomial", {}, "two columns"),
        ("cbind(am, am - 1) ~ wt", "binomial", {}, "negative counts"),
        ("cbind(0 * am, 0 * am) ~ wt", "binomial", {}, "no trials"),
        ("cbind(am, vs) ~ wt", "poisson", {}, "one column"),
        ("ifelse(am == 1, 'yes', 'no') ~ wt", "binomial", {}, "which value is a success"),
        ("am ~ log(vs)", "binomial", {}, r"log\(vs\) must be finite"),
        ("am ~ 0 + I(wt - 3)", pb.binomial("log"), {}, "no coefficients"),
        ("I(mpg * 1e200) ~ wt", "gaussian", {}, "rescale"),
        ("I(carb * 1e200) ~ wt", "poisson", {}, "rescale"),
        ("am ~ wt", "binomial", {"start": [1]}, "one value for each"),
        ("am ~ wt", "binomial", {"start": [np.nan, 1]}, "start="),
        ("am ~ wt", "binomial", {"mustart": [0.5]}, "each of 32 rows"),
        ("am ~ wt", "binomial", {"control": {"maxiter": 3}}, "Did you mean 'maxit'"),
        ("am ~ wt", "binomial", {"control": 3}, "be a dict"),
        ("am ~ wt", "binomial", {"epsilon": 0}, "be positive"),
        ("am ~ wt + I(2 * wt)", "binomial", {"singular_ok": False}, "singular"),
    ],
)
def test_bad_models(formula, family, arguments, message):
    with pytest.raises(pb.PybootError, match=message):
        pb.glm(formula, family, MOTORS, **arguments)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: pb.binomial("logti"), "Did you mean 'logit'"),
        (lambda fit: pb.confint(fit, level=95), "level=0.95"),
        (lambda fit: pb.residuals(fit, "raw"), "type must be one of"),
        (lambda fit: pb.summary(fit, dispersion=-1), "be positive"),
        (lambda fit: pb.anova(fit, pb.lm("am ~ wt", MOTORS)), "fit from glm"),
        (lambda fit: pb.anova(fit, pb.update(fit, subset="hp > 70")), "same number of rows"),
        (lambda fit: pb.simulate(pb.update(fit, family="quasibinomial")), "to simulate"),
        (lambda fit: pb.simulate(fit, 1e13), "memory"),
    ],
)
def test_bad_arguments_of_methods(fit, call, message):
    with pytest.raises(pb.PybootError, match=message):
        call(fit)


def test_a_start_that_goes_unused_is_named():
    with pytest.warns(pb.PybootWarning, match="from start, and so does not use mustart"):
        pb.glm("am ~ wt", "binomial", MOTORS, start=[0, 0], mustart=np.full(32, 0.5))


def test_a_missing_start_is_refused():
    with pytest.raises(pb.PybootError, match="start must be finite"):
        pb.glm("am ~ wt", "binomial", MOTORS, start=[np.nan, 0])


def test_score_tests_without_an_intercept():
    fit = pb.glm("carb ~ 0 + wt", "poisson", MOTORS)
    with pytest.warns(pb.RDifferenceWarning, match="assume an intercept"):
        table = pb.drop1(fit, test="Rao")
    wt, surplus = MOTORS["wt"], MOTORS["carb"] - 1  # without wt, every mean is 1
    assert table.loc["wt", "Rao score"] == pytest.approx((wt @ surplus) ** 2 / (wt @ wt))


def test_a_summary_repeats_the_fields_of_its_fit(fit):
    described = pb.summary(fit)
    for name in ("call", "family", "deviance", "aic", "df_residual", "null_deviance", "iter"):
        assert name in dir(described)
        assert getattr(described, name) == getattr(fit, name)


def test_poisson_draws_ignore_the_weights():
    weighted = pb.glm("carb ~ wt", "poisson", MOTORS, weights="gear")
    with pytest.warns(pb.PybootWarning, match="ignoring the prior weights"):
        draws = pb.simulate(weighted, seed=1)["sim_1"]
    pb.set_seed(1)
    np.testing.assert_array_equal(draws, pb.rpois(32, pb.fitted(weighted)))
