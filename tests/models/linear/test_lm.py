"""The behaviour of lm and its methods, without R."""

import contextlib
import dataclasses
import pickle

import numpy as np
import pandas as pd
import pytest

import pyboot as pb
from pyboot.formula.maths import UFUNCS
from pyboot.models.least_squares import least_squares


@pytest.fixture
def cars():
    return pb.data("mtcars")


@pytest.fixture
def fit(cars):
    return pb.lm("mpg ~ wt + factor(cyl)", data=cars)


@pytest.mark.parametrize("seed", range(20))
def test_least_squares_agrees_with_the_svd_whatever_the_rank(seed):
    draw = np.random.default_rng(seed)
    rows, columns = draw.integers(1, 9, 2)
    x = draw.integers(0, 2, (rows, columns)).astype(float)
    y = draw.normal(size=rows)
    solution = least_squares(x, y)
    ranks = [0, *(np.linalg.matrix_rank(x[:, : k + 1]) for k in range(columns))]
    assert solution.qr.kept.tolist() == np.flatnonzero(np.diff(ranks)).tolist()
    fitted = x @ np.linalg.lstsq(x, y)[0]
    np.testing.assert_allclose(x @ np.nan_to_num(solution.coefficients), fitted, atol=1e-12)
    np.testing.assert_allclose(solution.residuals, y - fitted, atol=1e-12)


def test_subset_equals_taking_the_rows(cars, fit):
    rows = [0, 0, 2, 5, 7, 7, 17]  # none has eight cylinders
    expected = pb.coef(pb.lm(fit.formula, cars.iloc[rows]))
    for other in pb.update(fit, subset=rows), fit.refit(fit.frame.take(np.array(rows))):
        assert pb.coef(other).names == expected.names == ["(Intercept)", "wt", "factor(cyl)6"]
        assert pb.coef(other).tolist() == expected.tolist()
    assert pb.nobs(pb.update(fit, subset=cars["am"] == 1)) == 13


def test_a_fit_is_immutable_and_owns_its_numbers(cars):
    weights = np.arange(1.0, 33)
    fit = pb.lm("mpg ~ wt", cars, weights=weights)
    before = str(pb.summary(pickle.loads(pickle.dumps(fit))))
    cars.iloc[0, 0] = weights[0] = pb.coef(fit)[0] = pb.residuals(fit)[0] = 99
    pb.vcov(fit).index.name = "renamed"
    assert str(pb.summary(fit)) == before
    assert pb.vcov(fit).index.name is None
    with pytest.raises(dataclasses.FrozenInstanceError):
        fit.y = 1
    with pytest.raises(ValueError, match="read-only"):
        fit.residuals[0] = 0


def test_vectors_are_arrays_and_tables_keep_the_index(cars, fit):
    assert {type(f(fit)) for f in (pb.fitted, pb.resid, pb.predict, pb.rstandard)} == {np.ndarray}
    for table in pb.model_matrix(fit), fit.model, pb.predict(fit, cars, interval="confidence"):
        assert table.index.equals(cars.index)


def test_every_result_pickles_prints_and_tidies(cars, fit):
    several = pb.lm("cbind(mpg, log(hp)) ~ wt", cars)
    results = [fit, several, pb.summary(fit), pb.summary(several), pb.anova(fit), pb.drop1(fit)]
    for options in [{}, {"interval": "confidence"}, {"type": "terms", "interval": "confidence"}]:
        results.append(pb.predict(fit, cars.iloc[:2], se_fit=True, **options))
    for result in results:
        assert str(pickle.loads(pickle.dumps(result))) == str(result)
        assert len(pb.tidy(result)) > 1
        assert "<table" in result._repr_html_()


def test_the_call_follows_an_update(cars):
    fit = pb.update(pb.lm("mpg ~ wt", cars), ". ~ . + hp", weights=cars["cyl"])
    assert str(fit.call) == "pb.lm('mpg ~ wt + hp', data=cars, weights=cars['cyl'])"


@pytest.mark.parametrize(
    "term",
    [
        "poly(wt, 2) * scale(hp)",
        "relevel(factor(cyl), '8')",
        "factor(cyl, labels = c('few', 'some', 'many'))",
        "as.numeric(factor(cyl))",
        "interaction(am, vs)",
    ],
)
def test_one_new_row_is_coded_as_it_was_in_the_fit(cars, term):
    fit = pb.lm(f"mpg ~ {term}", cars)
    assert pb.predict(fit, cars.iloc[[0]]) == pytest.approx(pb.fitted(fit)[0])


@pytest.mark.parametrize("term", ["I(wt - mean(wt))", "I(scale(wt)^2)", "poly(wt, 2)[:, 0]"])
def test_new_data_keeps_the_centre_that_r_would_recompute(cars, term):
    fit = pb.lm(f"mpg ~ {term}", cars)
    assert pb.predict(fit, cars) == pytest.approx(pb.fitted(fit))
    with pytest.warns(pb.RDifferenceWarning, match="R would compute them again"):
        assert pb.predict(fit, cars.iloc[:5]) == pytest.approx(pb.fitted(fit)[:5])


def test_missing_values_in_new_data(fit):
    new = pd.DataFrame({"wt": [3, None, 3], "cyl": [4, 6, None]})
    assert np.isnan(pb.predict(fit, new)).tolist() == [False, True, True]
    assert len(pb.predict(fit, new, na_action="na.omit")) == 1
    assert pb.predict(fit, new.iloc[:0], interval="confidence").shape == (0, 3)


def test_warnings(cars, fit):
    exact = pb.lm("I(2 * wt) ~ wt", cars)
    for method in pb.summary, pb.vcov, pb.anova, pb.drop1:
        with pytest.warns(pb.PybootWarning, match="perfect fit") as caught:
            method(exact)
        assert caught[0].filename == __file__
    with pytest.warns(pb.PybootWarning, match="future responses"):
        pb.predict(fit, interval="prediction")
    aliased = pb.lm("mpg ~ wt + z", cars.assign(z=cars["wt"]))
    pb.predict(aliased, {"wt": 1, "z": 1})
    with pytest.warns(pb.PybootWarning, match="aliased"):
        pb.predict(aliased, {"wt": 1, "z": 2})


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"subset": [32]}, "Positions count from 0"),
        ({"subset": [-1]}, "no negative positions"),
        ({"subset": [0.5]}, "whole numbers"),
        ({"subset": [True, False]}, "32 entries if it is a mask"),
        ({"subset": []}, "no rows"),
        ({"subset": "wt > 99"}, "no rows"),
        ({"weights": [1, 2]}, "weights must have one value for each of 32 rows"),
        ({"weights": "-wt"}, "not be negative"),
        ({"weights": "wt / 0"}, "weights must be finite"),
        ({"weights": "wt * 0"}, "include a positive"),
        ({"weights": "weight"}, "'weight'"),
        ({"offset": ["a"] * 32}, "offset must hold numbers"),
        ({"weights": [np.nan] + [1] * 31, "na_action": "na.fail"}, "weights must have no missing"),
        ({"na_action": None}, "na_action must be one of"),
        ({"method": "svd"}, "method must be one of 'qr'"),
        ({"singular_ok": False}, r"singular: \['I\(-wt\)'\]"),
        ({"contrasts": {"wt": "contr.sum"}}, "contrasts must name factors"),
        ({"contrasts": {"factor(am)": np.eye(3)}}, "a row for each of 2 levels"),
        ({"contrasts": "contr.sum"}, "contrasts must be a dict"),
        ({"env": [1]}, "env must be a dict"),
        ({"tol": np.nan}, "tol must"),
        ({"x": "yes"}, "x must be True or False"),
    ],
)
def test_bad_arguments(cars, arguments, message):
    with pytest.raises(pb.PybootError, match=message):
        pb.lm("mpg ~ wt + I(-wt) + factor(am)", cars, **arguments)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda f: pb.predict(f, {"wt": 1}), "must have a column 'cyl'"),
        (lambda f: pb.predict(f, {"wt": 1, "cyl": 5}), r"new levels \['5'\]"),
        (lambda f: pb.predict(f, {"wt": "1", "cyl": 4}), "wt in newdata must hold numbers"),
        (lambda f: pb.predict(f, {"wt": [1, 2], "cyl": [4, 4, 4]}), "same number of rows"),
        (lambda f: pb.predict(f, [1, 4]), "newdata must be a DataFrame"),
        (lambda f: pb.predict(f, level=95), "level=0.95"),
        (lambda f: pb.predict(f, weights=2), "apply only"),
        (lambda f: pb.predict(f, df=2), "come with scale"),
        (lambda f: pb.predict(pb.update(f, offset=f.y), {"wt": 1, "cyl": 4}), "offset"),
        (lambda f: pb.confint(f, "Wt"), "Did you mean 'wt'"),
        (lambda f: pb.confint(f, 4), "from 0 to 3"),
        (lambda f: pb.anova(f, 1), "be a fit from lm"),
        (lambda f: pb.anova(f, test="Cp"), "several fits"),
        (lambda f: pb.anova(f, pb.update(f, "hp ~ .")), "same response"),
        (lambda f: pb.anova(f, pb.update(f, subset=range(20))), "same number of rows"),
        (lambda f: pb.drop1(f, "hp"), "scope must hold terms of the model"),
        (lambda f: pb.drop1(f, 1), "scope must be a formula"),
        (lambda f: pb.predict(f, f.model.iloc[0]), "For one row write"),
        (lambda f: pb.lm(f.model, f.formula), "formula must be text"),
        (lambda f: pb.update(f, 1), "formula must be text"),
        (lambda f: pb.simulate(f, 1e13), "memory"),
        (lambda f: pb.summary(f, symbolic_cor=True), "symbolic_cor must be False"),
        (lambda f: pb.residuals(f, type="raw"), "type must be one of"),
        (lambda f: pb.hatvalues(f.x), "hatvalues"),
    ],
)
def test_bad_calls_of_methods(fit, call, message):
    with pytest.raises(pb.PybootError, match=message):
        call(fit)


@pytest.mark.filterwarnings("ignore::pyboot.PybootWarning", "error::RuntimeWarning")
@pytest.mark.parametrize("formula", ["y ~ x", "y ~ 1", "y ~ 0", "y ~ 0 + x", "cbind(y, x) ~ x"])
@pytest.mark.parametrize(
    "data",
    [
        {"y": [1], "x": [1]},
        {"y": [1, 2], "x": [1, 3]},
        {"y": [0, 0, 0], "x": [0, 0, 0]},
        {"y": [1e200, -1e200, 3e200], "x": [1, 2, 4]},
        {"y": [1, 3, 2], "x": [1e-200, 2e-200, 4e-200]},
    ],
)
def test_degenerate_fits_give_an_answer_or_our_error(formula, data):
    methods = [pb.summary, pb.vcov, pb.confint, pb.anova, pb.drop1, pb.logLik, pb.deviance, pb.tidy]
    methods += [pb.hatvalues, pb.rstandard, pb.simulate, pb.model_matrix, str]
    methods += [
        lambda f: pb.predict(f, data, True, interval="prediction"),
        lambda f: pb.anova(f, f),
    ]
    fit, answers = pb.lm(formula, data), []
    for method in methods:
        with contextlib.suppress(pb.PybootError):
            answers.append(str(method(fit)))
    assert len(answers) >= 8


@pytest.mark.parametrize("formula", ["log(mpg) ~ wt + hp", "mpg ~ factor(am) * poly(wt, 2)"])
def test_a_fit_ignores_later_changes_to_its_data(formula):
    def figures():
        pb.set_seed(1)
        parts = pb.summary(fit), pb.predict(fit), fit.model, pb.anova(fit), pb.Boot(fit, R=5).t
        return [str(part) for part in parts]

    cars = pb.data("mtcars")
    fit = pb.lm(formula, cars)
    before = figures()
    cars.iloc[:, :] = 1
    cars.index = cars.index[::-1]
    assert figures() == before
    assert not pickle.loads(pickle.dumps(fit)).x.flags.writeable


def test_clusters_are_not_read_from_rows_that_have_moved():
    cars = pb.data("mtcars")
    fit = pb.lm("mpg ~ wt", cars)
    cars["added"] = cars["carb"]
    assert pb.vcovBS(fit, cluster="added", R=5).shape == (2, 2)
    cars.index = cars.index[::-1]
    with pytest.raises(pb.PybootError, match="sorted, dropped or relabelled since the fit"):
        pb.vcovBS(fit, cluster="carb", R=5)


@pytest.mark.parametrize("name", sorted(UFUNCS))
@pytest.mark.filterwarnings("ignore:NaNs produced")
def test_the_short_way_gives_the_evaluators_fit(name):
    data = {"y": np.array([3, 1, 4, 1, 5]), "x": np.array([0.2, 0.5, 0.7, 1.5, 2.5])}
    short, long = (pb.lm(f"y ~ {name}(x)", data, subset=rows) for rows in (None, range(5)))
    assert short.model.equals(long.model)
    assert np.array_equal(pb.coef(short), pb.coef(long), equal_nan=True)
