"""optimize, uniroot and integrate."""

import math
import pickle

import numpy as np
import pytest

import pyboot as pb


def line(x, a=1):
    return x - a


def test_extra_arguments_and_ends_by_name():
    assert pb.uniroot(line, lower=0, upper=9, a=4).root == pytest.approx(4)
    assert pb.optimize(line, (0, 9), lower=3, a=4).minimum == pytest.approx(3, abs=1e-3)
    assert pb.integrate(line, 0, 2, a=4).value == pytest.approx(-6)


def test_known_end_values_are_not_asked_for():
    assert pb.uniroot(lambda x: math.log(x), (0, 3), f_lower=-9).root == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(
    ("lower", "upper", "value"), [(np.inf, 0, -0.5), (0, -np.inf, -0.5), (np.inf, np.inf, 0)]
)
def test_reversed_infinite_limits(lower, upper, value):
    with pytest.warns(pb.RDifferenceWarning):
        assert pb.integrate(pb.dnorm, lower, upper).value == pytest.approx(value)


def test_nested_integrals():
    inner = np.vectorize(lambda y: pb.integrate(lambda x: x * y, 0, y).value)
    assert pb.integrate(inner, 0, 2).value == pytest.approx(2)


@pytest.mark.parametrize("error", [KeyError, KeyboardInterrupt])
def test_an_integrand_that_fails_midway_is_not_called_again(error):
    calls = []

    def f(x):
        calls.append(x)
        if len(calls) == 3:
            raise error
        return pb.dnorm(x)

    with pytest.raises(error):
        pb.integrate(f, -np.inf, np.inf)
    assert len(calls) == 3


def test_an_integrand_may_change_its_argument():
    assert pb.integrate(lambda x: np.square(x, out=x), 0, 3).value == pytest.approx(9)


def test_scalar_integrand_is_told_the_fix():
    with pytest.raises(TypeError, match=r"np\.vectorize"):
        pb.integrate(math.exp, 0, 1)


@pytest.mark.parametrize(
    ("call", "column"),
    [
        (lambda: pb.optimize(line, (0, 2), maximum=True), "maximum"),
        (lambda: pb.uniroot(line, (0, 3)), "f.root"),
        (lambda: pb.integrate(line, 0, 3), "abs.error"),
    ],
)
def test_results_pickle_and_tidy(call, column):
    result = call()
    assert str(pickle.loads(pickle.dumps(result))) == str(result)
    assert pb.tidy(result)[column][0] == getattr(result, column.replace(".", "_"))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: pb.optimize(line), "Give interval"),
        (lambda: pb.optimize(line, (0, np.inf)), "two finite"),
        (lambda: pb.optimize(line, (-1e308, 1e308)), "fit a double"),
        (lambda: pb.optimize(line, (1, 1)), "below upper"),
        (lambda: pb.optimize(line, (0, 1), tol=0), "positive"),
        (lambda: pb.optimize("f", (0, 1)), "a function"),
        (lambda: pb.optimize(lambda x: [x, x], (0, 1)), "one number"),
        (lambda: pb.uniroot(line, (2, 3)), r"opposite sign: f\(2\) = 1 and f\(3\) = 2.*extendInt"),
        (lambda: pb.uniroot(np.log, (-1, 3)), "NaN at an end"),
        (lambda: pb.uniroot(lambda x: 1, (0, 1), extendInt="yes"), "no sign change"),
        (lambda: pb.uniroot(np.log, (0.1, 9), maxiter=1, check_conv=True), "did not converge"),
        (lambda: pb.integrate(lambda x: 1, 0, 1), "21 numbers.*np.vectorize"),
        (lambda: pb.integrate(lambda x: 1 / x, -1, 1), r"f\(0\) = inf"),
        (lambda: pb.integrate(lambda x: 1 / x, 0, 1), "subdivisions"),
        (lambda: pb.integrate(line, np.nan, 1), "not be missing"),
        (lambda: pb.integrate(line, [0, 1], 1), "one number"),
        (lambda: pb.integrate(line, 0, 1, rel_tol=0), "rel_tol"),
        (lambda: pb.integrate(line, 0, 1, subdivisions=1e12), "between 1 and"),
    ],
)
def test_bad_input(call, words):
    with pytest.raises(pb.PybootError, match=words):
        call()
