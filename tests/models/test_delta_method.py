"""deltaMethod against closed forms and numerical derivatives."""

import pickle

import numpy as np
import pandas as pd
import pytest

import pyboot as pb
from pyboot.formula.differentiation import _FUNCTIONS

ESTIMATES = {"a": 0.4, "b": 1.7}
V = np.array([[0.02, 0.01], [0.01, 0.03]])


@pytest.fixture
def fit():
    return pb.lm("mpg ~ wt * hp", pb.data("mtcars"))


def test_a_linear_function_is_a_prediction(fit):
    weight = 3.0
    ours = pb.deltaMethod(fit, "Intercept + weight * wt + 100 * (hp + weight * `wt:hp`)")
    predicted = pb.predict(fit, {"wt": [weight], "hp": [100]}, se_fit=True)
    np.testing.assert_allclose(ours.iloc[0, :2], np.ravel([predicted.fit, predicted.se_fit]))


@pytest.mark.parametrize(
    "text", [*(f"{f}(a / b)" for f in _FUNCTIONS), "log(a, b)", "(-a)^2 * b^a"]
)
def test_each_derivative(text):
    slopes = pb.grad(
        lambda p: pb.deltaMethod(p, text, V).iloc[0, 0], ESTIMATES, method_args={"r": 2}
    )
    error = pb.deltaMethod(ESTIMATES, text, V).iloc[0, 1]
    assert error == pytest.approx(np.sqrt(slopes @ V @ slopes), rel=1e-7)


def test_a_labelled_covariance_is_matched_by_name(fit):
    expected = pb.deltaMethod(fit, "wt / hp").to_numpy()
    backwards = pb.vcov(fit).iloc[::-1, ::-1]
    series = pd.Series(pb.coef(fit), pb.coef(fit).names)
    np.testing.assert_allclose(pb.deltaMethod(series, "wt / hp", backwards), expected)
    renamed = pb.deltaMethod(fit, "hp / wt", backwards, parameterNames=["i", "hp", "wt", "x"])
    np.testing.assert_allclose(renamed, expected)


def test_tidy_and_pickle(fit):
    table = pickle.loads(pickle.dumps(pb.deltaMethod(fit, "wt / hp", rhs=0)))
    assert list(pb.tidy(table).columns) == [
        *("term", "estimate", "std.error", "conf.low", "conf.high"),
        *("null.value", "statistic", "p.value"),
    ]


def test_a_flat_function_is_flagged():
    with pytest.warns(pb.PybootWarning, match="flat"):
        pb.deltaMethod({"a": 0}, "a^2", 1)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("wtt / hp", "Did you mean 'wt'"),
        ("wt:hp", "backquotes"),
        ("I(wt^2)", "backquotes"),
        ("print(wt)", "derivative of print"),
        ("pnorm(wt, 1, 2)", "one argument"),
        ("1 + 2", "use one of the coefficients"),
        ("wt +", "Cannot read"),
    ],
)
def test_mistakes_in_the_expression(fit, text, message):
    with pytest.raises(pb.PybootError, match=message):
        pb.deltaMethod(fit, text)


def test_mistakes_in_the_estimates():
    aliased = pb.lm("mpg ~ wt + I(2 * wt)", pb.data("mtcars"))
    for message, call in {
        "singular_ok=True": lambda: pb.deltaMethod(aliased, "wt"),
        "no estimate": lambda: pb.deltaMethod(aliased, "`I(2 * wt)`", singular_ok=True),
        "vcov_ must be given": lambda: pb.deltaMethod(ESTIMATES, "a"),
        "parameterNames": lambda: pb.deltaMethod([1, 2], "a", V),
        "symmetric": lambda: pb.deltaMethod(ESTIMATES, "a", np.triu(V)),
        "negative variance": lambda: pb.deltaMethod(ESTIMATES, "a", -V),
    }.items():
        with pytest.raises(pb.PybootError, match=message):
            call()
