import pickle

import numpy as np
import pytest

import pyboot as pb
from tests.helpers import seeded

CARS = pb.data("mtcars")
GRUNFELD = pb.data("Grunfeld")


def line(data=CARS, **options):
    return pb.lm("mpg ~ wt", data, **options)


def within(**options):
    return pb.plm("inv ~ value", GRUNFELD, **options)


@pytest.mark.parametrize("model", [pb.lm, pb.plm])
@pytest.mark.parametrize("by", ["firm", "year"])
def test_clusters_equal_the_explicit_boot_on_shuffled_data(model, by):
    data = GRUNFELD.iloc[seeded(pb.sample, range(200))]
    explicit = seeded(pb.boot, data, lambda d, i: pb.coef(model("inv ~ value", d)), 5, cluster=by)
    for cluster in (by, data[by], data[by].astype(str).tolist()):
        found = seeded(pb.Boot, model("inv ~ value", data), R=5, cluster=cluster)
        assert found.t == pytest.approx(explicit.t, rel=1e-10)


def test_dummies_for_the_clusters_give_the_within_slope():
    fit = pb.lm("inv ~ value + factor(firm)", GRUNFELD)
    with pytest.warns(pb.PybootWarning, match="level of factor.firm. of its own"):
        dummies = seeded(pb.Boot, fit, R=5, cluster="firm")
    assert dummies.t[:, 1] == pytest.approx(seeded(pb.Boot, within(), R=5, cluster="firm").t[:, 0])


@pytest.mark.parametrize("method", ["case", "residual"])
@pytest.mark.parametrize("na_action", ["na.omit", "na.exclude"])
def test_missing_rows_give_the_result_of_clean_data(method, na_action):
    holed = CARS.assign(wt=CARS["wt"].where(CARS["hp"] != 110))
    found = seeded(pb.Boot, line(holed, na_action=na_action), R=9, method=method, strata="am")
    clean = seeded(pb.Boot, line(holed.dropna()), R=9, method=method, strata="am")
    assert np.array_equal(found.t, clean.t)


@pytest.mark.parametrize("options", [{"subset": "am == 1"}, {"weights": "am"}])
def test_only_the_rows_that_count_are_resampled(options):
    with pytest.warns(pb.RDifferenceWarning):
        found = seeded(pb.Boot, line(**options), R=9)
    assert found.t == pytest.approx(seeded(pb.Boot, line(CARS[CARS["am"] == 1]), R=9).t)


def test_labels():
    assert pb.Boot(line(), R=3).names == ["(Intercept)", "wt"]
    assert pb.Boot(line(), pb.AIC, R=3).names == ["V1"]
    assert list(pb.summary(pb.Boot(line(), labels=["a", "b"], R=3)).index) == ["a", "b"]


def test_an_error_in_f_keeps_the_finished_replicates():
    calls = iter([1, 2, 3])
    with pytest.raises(StopIteration) as caught:
        pb.Boot(line(), lambda fit: next(calls), R=5)
    assert caught.value.partial.t.tolist() == [[2], [3]]


def test_bca_is_undefined_for_few_resamples_of_residuals():
    b = seeded(pb.Boot, line(), R=30, method="residual")
    with pytest.raises(pb.PybootError, match="at least the number of rows, 32"):
        pb.boot_ci(b, 0.5, "bca")


def test_the_result_pickles():
    b = seeded(pb.Boot, within(), R=199, cluster="firm")
    assert pb.confint(pickle.loads(pickle.dumps(b)), level=0.5).equals(pb.confint(b, level=0.5))
    assert "pb.Boot(line(), R=3)" in str(pb.Boot(line(), R=3))


@pytest.mark.slow
def test_workers_give_the_serial_replicates_and_count():
    fit = pb.glm("am ~ wt", "binomial", CARS.iloc[:22], control={"maxit": 8})
    with pytest.warns(pb.PybootWarning):
        serial, shared = (seeded(pb.Boot, fit, R=20, ncores=k) for k in (1, 2))
    assert np.array_equal(serial.t, shared.t)
    assert serial.not_converged == shared.not_converged > 0


@pytest.mark.parametrize("method", [None, "case"])
def test_a_distribution_equals_the_explicit_boot(method):
    x = pb.data("aircondit7")["hours"].to_numpy() / 10
    fit = pb.fitdistr(x, "weibull")

    def estimate(d, i=slice(None)):
        return pb.fitdistr(d[i], "weibull").estimate

    simulation = {
        "sim": "parametric",
        "ran_gen": lambda d, p: pb.rweibull(24, *p),
        "mle": fit.estimate,
    }
    explicit = seeded(pb.boot, x, estimate, 8, **({} if method else simulation))
    found = seeded(pb.Boot, fit, R=8, method=method)
    assert np.array_equal(found.t, explicit.t)
    assert (found.names, found.not_converged) == (["shape", "scale"], 0)


def test_fits_that_fail_are_counted():
    with pytest.warns(pb.PybootWarning) as caught:
        b = seeded(pb.Boot, pb.fitdistr([1, 1, 1, 4], "gamma"), R=20, method="case")
    assert b.not_converged == np.isnan(b.t[:, 0]).sum() > 0
    message = f"{b.not_converged} of 20 fits did not converge"
    assert message in str(b)
    assert any(message in str(each.message) for each in caught)


def test_vcov_bs_drops_what_a_lost_baseline_changes():
    data = CARS.assign(group=["a"] + ["b", "c"] * 15 + ["b"])
    fit = pb.lm("mpg ~ wt + group", data)
    with pytest.warns(pb.RDifferenceWarning, match="cannot estimate"):
        table = pb.vcovBS(fit, type="jackknife")
    assert np.isnan(np.diag(table)).tolist() == [True, False, True, True]


def test_vcov_bs_keeps_an_aliased_coefficient_in_its_place():
    table = seeded(pb.vcovBS, pb.lm("mpg ~ wt + I(2 * wt) + hp", CARS), R=9, fix=True)
    expected = seeded(pb.vcovBS, pb.lm("mpg ~ wt + hp", CARS), R=9)
    assert table.drop(index="I(2 * wt)", columns="I(2 * wt)").to_numpy() == pytest.approx(
        expected.to_numpy()
    )
    assert table["I(2 * wt)"].isna().all()


def test_vcov_bs_swaps_whole_clusters_of_residuals_in_unsorted_data():
    by_year = GRUNFELD.sort_values(["year", "firm"])
    with pytest.warns(pb.RDifferenceWarning, match="not sorted"):
        found = seeded(pb.vcovBS, pb.lm("inv ~ value", by_year), "firm", 9, "residual")
    expected = seeded(pb.vcovBS, pb.lm("inv ~ value", GRUNFELD), "firm", 9, "residual")
    assert found.to_numpy() == pytest.approx(expected.to_numpy())


def test_vcov_bs_refits_rlm_and_relabels_random_effects():
    for fit, cluster in (
        (pb.rlm("mpg ~ wt", CARS, maxit=99), "carb"),
        (within(model="random"), "firm"),
    ):
        with pytest.warns(pb.RDifferenceWarning):
            found = seeded(pb.vcovBS, fit, cluster, 5)
        assert np.linalg.eigvalsh(found).min() > 0


def test_formula_and_column_agree_on_a_shuffled_panel_with_holes():
    data = GRUNFELD.iloc[seeded(pb.sample, range(200))]
    fit = pb.plm("inv ~ value", data.assign(value=data["value"].where(data["inv"] > 5)))
    assert seeded(pb.vcovBS, fit, "~ firm", 9).equals(seeded(pb.vcovBS, fit, "firm", 9))


def test_leave_one_out_is_the_press_statistic():
    fit = line()
    press = np.mean((pb.residuals(fit) / (1 - pb.hatvalues(fit))) ** 2)
    result = pb.cv_glm(CARS, fit)
    assert (result.K, result.delta[0]) == (32, pytest.approx(press))
    assert pb.tidy(result)["estimate"][0] == result.delta[0]


@pytest.mark.parametrize("effect", ["individual", "twoways"])
def test_fractional_weights_on_a_short_panel_refit_the_effects(effect):
    data = pb.data("Grunfeld").query("year < 1938")
    dummies = "factor(firm)" + " + factor(year)" * (effect == "twoways")
    pb.set_seed(1)
    expected = pb.vcovBS(pb.lm(f"inv ~ value + {dummies}", data), R=9, type="fractional")
    pb.set_seed(1)
    with pytest.warns(pb.RDifferenceWarning, match="effects are refitted"):
        found = pb.vcovBS(pb.plm("inv ~ value", data, effect=effect), R=9, type="fractional")
    assert found.iloc[0, 0] == pytest.approx(expected.iloc[1, 1], rel=1e-8)


@pytest.mark.parametrize("effect", ["individual", "time", "twoways"])
@pytest.mark.parametrize("cluster", ["firm", "year", None])
@pytest.mark.filterwarnings("ignore::pyboot.RDifferenceWarning")
def test_fractional_errors_of_a_long_panel_are_near_those_with_dummies(effect, cluster):
    data = pb.data("Grunfeld")
    dummies = " + factor(firm)" * (effect != "time") + " + factor(year)" * (effect != "individual")
    formula = "inv ~ value + capital"
    errors = []
    for fit in pb.plm(formula, data, effect=effect), pb.lm(formula + dummies, data):
        pb.set_seed(1)
        found = pb.vcovBS(fit, cluster, R=100, type="fractional")
        errors.append(np.sqrt([found.loc[name, name] for name in ("value", "capital")]))
    np.testing.assert_allclose(*errors, rtol=0.05)


def test_use_takes_underscores():
    fit, found = pb.lm("dist ~ speed", pb.data("cars")), []
    for use in "complete.obs", "complete_obs":
        pb.set_seed(1)
        found.append(pb.vcovBS(fit, R=9, use=use))
    assert found[0].equals(found[1])


@pytest.mark.parametrize("name", ["etastart", "mustart"])
def test_cross_validation_takes_a_vector_of_starts_with_its_rows(name):
    data = pb.data("airquality")
    start = np.log(data["Temp"].to_numpy())
    plain = pb.glm("Ozone ~ Temp", pb.poisson(), data)
    started = pb.glm("Ozone ~ Temp", pb.poisson(), data, **{name: start})
    deltas = []
    for fit in plain, started:
        pb.set_seed(1)
        with pytest.warns(pb.RDifferenceWarning, match="Only the 116 rows"):
            deltas.append(pb.cv_glm(data, fit, K=4).delta)
    np.testing.assert_allclose(*deltas, rtol=1e-6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pb.Boot(CARS), "object must be a fitted model"),
        (lambda: pb.Boot(line(), 999), "f must be a function"),
        (lambda: pb.Boot(line(), R=0), "R must be at least 1"),
        (lambda: pb.Boot(line(), labels=["a"]), "labels must have one entry for each of 2"),
        (lambda: pb.Boot(line(), method="parametric"), 'be "case" or "residual"'),
        (lambda: pb.Boot(line(), clusters="cyl"), "Did you mean 'cluster'"),
        (lambda: pb.Boot(line(), cluster="cly"), "Did you mean 'cyl'"),
        (lambda: pb.Boot(line(), cluster=[1, 2]), "each of 32 rows"),
        (lambda: pb.Boot(line(), cluster=[np.nan] * 32), "no missing values"),
        (lambda: pb.Boot(line(), sim="permutation"), "sim must"),
        (lambda: pb.Boot(line(), start=True), "other than glm"),
        (lambda: pb.Boot(line(), method="residual", cluster="cyl"), "vcovBS"),
        (lambda: pb.Boot(pb.glm("mpg ~ wt", data=CARS), method="residual"), 'be "case" for'),
        (lambda: pb.Boot(pb.lm("mpg ~ factor(carb)", CARS), method="residual"), "leverage 1"),
        (lambda: pb.Boot(within(model="random")), "cluster='firm'"),
        (lambda: pb.Boot(within(model="fd"), cluster="year"), "cluster='firm'"),
        (lambda: pb.Boot(pb.fitdistr(CARS["wt"], "normal"), method="residual"), "for this model"),
        (lambda: pb.vcovBS(None), "x must be a fitted model"),
        (lambda: pb.vcovBS(line(), R=1), "R must be at least 2"),
        (lambda: pb.vcovBS(line(), R=1e13), "memory"),
        (lambda: pb.vcovBS(line(), type="pairs"), "type must be one of"),
        (lambda: pb.vcovBS(line(), type=lambda n: [1]), "32 finite numbers"),
        (lambda: pb.vcovBS(line(), "cyl", type="residual"), "of one size"),
        (lambda: pb.vcovBS(line(), [1] * 32), "two distinct values"),
        (lambda: pb.vcovBS(line(), []), "ways to group"),
        (lambda: pb.vcovBS(line(), cores=2), "ncores"),
        (lambda: pb.vcovBS(pb.lm("cbind(mpg, hp) ~ wt", CARS)), "one response"),
        (lambda: pb.vcovBS(pb.glm("mpg ~ wt", data=CARS), type="wild"), "for this model"),
        (lambda: pb.cv_glm(line(), CARS), "glmfit must be"),
        (lambda: pb.cv_glm(CARS.iloc[:9], line()), "the 32 rows"),
        (lambda: pb.cv_glm(CARS, line(), K=1), "between 2 and"),
        (lambda: pb.cv_glm(CARS, line(), cost=lambda y, p: y - p, K=2), "be one number"),
        (lambda: pb.cv_glm(CARS, pb.lm("mpg ~ z", CARS, env={"z": np.arange(32)})), "columns of"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(pb.PybootError, match=message):
        call()
