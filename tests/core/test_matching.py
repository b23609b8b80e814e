"""Arguments match as in R: names first, then positions; a shortened name gets the full one."""

import inspect
import pickle

import numpy as np
import pytest

import pyboot as pb

X = np.array([3.0, 1, 4, 1, 5, 9, 2, 6])
CARS = pb.data("mtcars")
FIT = pb.lm("mpg ~ wt", CARS)


def test_positions_fill_the_parameters_that_names_leave():
    logit = pb.glm("am ~ wt", "binomial", CARS)
    assert dict(pb.coef(pb.glm("am ~ wt", CARS, family="binomial"))) == dict(pb.coef(logit))
    assert pb.pgamma(1, 2, shape=3) == pb.pgamma(1, 3, 2)
    assert pb.dnorm(1, 2, mean=3) == pb.dnorm(1, 3, 2)
    assert pb.boot(X, 9, statistic=pb.mean).t.shape == (9, 1)
    assert pb.weighted_mean(X[::-1], x=X) == pb.weighted_mean(X, X[::-1])


def test_surplus_positions_go_to_the_dots():
    assert pb.ks_test(X + np.arange(8) / 9, 4, 2, y="pnorm").p_value == (
        pb.ks_test(X + np.arange(8) / 9, "pnorm", 4, 2).p_value
    )


def test_methods_match_too():
    assert pb.confint(FIT, 0.9, parm="wt").equals(pb.confint(FIT, "wt", 0.9))
    assert np.array_equal(pb.predict(CARS, object=FIT), pb.predict(FIT, CARS))
    assert pb.predict(FIT, True, newdata=CARS).df == 30


@pytest.mark.parametrize(
    ("call", "full"),
    [
        (lambda: pb.quantile(X, p=0.3), "'probs'"),
        (lambda: pb.rbinom(3, 1, p=0.3), "'prob'"),
        (lambda: pb.sample(X, rep=True), "'replace'"),
        (lambda: pb.pnorm(1, l=False), "'lower_tail' or 'log_p'"),
        (lambda: pb.t_test(X, alt="less"), "'alternative'"),
        (lambda: pb.boot(X, stat=pb.mean, R=9), "'statistic'"),
        (lambda: pb.predict(FIT, new=CARS), "'newdata'"),
        (lambda: pb.confint(FIT, lev=0.9), "'level'"),
        (lambda: pb.optim([1.0, 2], lambda p: p @ p, hess=True), "'hessian'"),
        (lambda: pb.rlm("mpg ~ wt", CARS, max=30), "'maxit'"),
        (lambda: pb.median(X, **{"na.rm": True}), "'na_rm'"),
    ],
)
def test_a_shortened_name_gets_the_full_one(call, full):
    with pytest.raises(pb.PybootError, match=f"Did you mean {full}"):
        call()


def test_an_error_of_the_users_function_stands_and_the_call_is_not_repeated():
    calls = []

    def objective(p, h):
        calls.append(h)
        raise TypeError("h is wrong")

    with pytest.raises(TypeError, match="h is wrong") as caught:
        pb.optim([1.0, 2], objective, h=1)
    assert (str(caught.value), calls) == ("h is wrong", [1])


def test_a_function_keeps_its_identity_signature_and_pickle():
    from pyboot.descriptive import quantile

    assert pb.quantile is quantile is pickle.loads(pickle.dumps(quantile))
    assert list(inspect.signature(pb.quantile).parameters)[:2] == ["x", "probs"]
    assert "def quantile" in inspect.getsource(pb.quantile)


@pytest.mark.parametrize("name", pb.__all__)
def test_every_public_function_words_its_own_refusal(name):
    function = getattr(pb, name)
    if isinstance(function, type):
        return
    parameters = inspect.signature(function).parameters.values()
    takes_any = any(p.kind is p.VAR_KEYWORD for p in parameters)
    if not takes_any or any(p.default is p.empty and p.kind < p.VAR_POSITIONAL for p in parameters):
        with pytest.raises(pb.PybootError, match=r"\(\)"):
            function(nonsense=1)
