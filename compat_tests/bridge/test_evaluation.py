import numpy as np
import pytest

import pyboot as pb
from pyboot import bridge

pytestmark = pytest.mark.requires_r


def test_this_r_is_the_reference():
    assert bridge.info()["R"].startswith("4.5")


def test_r_s_errors_and_warnings_become_python_s():
    with pytest.raises(bridge.RError, match="unexpected"):
        bridge.eval("1 +* 2")
    with pytest.warns(bridge.RWarning, match="NaNs produced") as caught:
        assert np.isnan(bridge.eval("sqrt(-1)"))
    assert caught[0].filename == __file__


def test_variables_last_for_one_call():
    bridge.eval("kept_out <- x", x=1)
    assert not bridge.eval("exists('kept_out')")


@pytest.mark.parametrize(
    "use",
    [
        lambda: bridge.eval("library(nosuchpackage)"),
        lambda: bridge.call("nosuchpackage::f"),
        lambda: bridge.data("Auto", package="nosuchpackage"),
    ],
)
def test_a_missing_package_comes_with_its_command(use):
    with pytest.raises(bridge.RUnavailableError, match=r'install.packages\("nosuchpackage"\)'):
        use()


def test_a_function_s_name_is_never_run_as_code():
    with pytest.raises(bridge.RError, match="not found"):
        bridge.call("stop('run'); sum", 1)


def test_keywords_reach_the_methods_of_a_generic():
    assert bridge.call("mean", [1, None, 3], na_rm=True) == 2
    assert bridge.call("dpois", 0, lambda_=0) == 1
    assert bridge.call("list", a_b=1) == {"a_b": 1}


def test_data():
    assert bridge.data("state.area").shape == (50,)
    with pytest.raises(pb.PybootError, match="Did you mean 'Boston'"):
        bridge.data("boston", package="MASS")


def test_python_s_exception_passes_through_r_as_itself():
    with pytest.raises(ZeroDivisionError):
        bridge.eval("sapply(1:0, f)", f=lambda k: 1 / k)


def test_draws_in_either_language_continue_one_stream():
    pb.set_seed(5)
    expected = pb.rnorm(6)
    with bridge.shared_rng():
        bridge.eval("set.seed(5)")
        draws = [pb.rnorm(1), bridge.eval("c(rnorm(1), f(2), rnorm(1))", f=pb.rnorm), pb.rnorm(1)]
    assert np.array_equal(np.concatenate(draws), expected)


def test_the_streams_are_apart_otherwise():
    pb.set_seed(5)
    before = pb.get_rng_state()
    bridge.eval("runif(3)")
    bridge.assert_matches_r(pb.runif, "runif(1)", seed=1)
    assert np.array_equal(pb.get_rng_state(), before)


@pytest.mark.parametrize(
    ("statistic", "stype"),
    [
        ("function(d, i) mean(d$x[i]) / mean(d$u[i])", "i"),
        ("function(d, i) c(noisy = mean(d[i, 'x']) + rnorm(1), n = length(i))", "i"),
        ("function(d, w) sum(d$x * w)", "w"),
    ],
)
def test_an_r_function_as_the_statistic(statistic, stype):
    bridge.assert_matches_r(
        lambda: pb.boot(pb.data("city"), bridge.eval(statistic), R=20, stype=stype),
        f"boot::boot(boot::city, {statistic}, R = 20, stype = stype)",
        rtol=0,
        seed=3,
        stype=stype,
    )


def test_an_r_function_as_the_objective():
    code = "function(p, at.least) (p['a'] - at.least)^2 + (p['b'] - p['a']^2)^2"
    fit = pb.optim({"a": 0, "b": 1}, bridge.eval(code), at_least=2)
    bridge.assert_matches_r(fit, f"optim(c(a = 0, b = 1), {code}, at.least = 2)", rtol=0)


X = np.array([2.0, 3.5, 9.0, 4.0])


@pytest.mark.parametrize(
    ("value", "code", "message"),
    [
        (
            {"a": 1, "b": {"c": [1, 3]}},
            "list(a = 1, b = list(c = 1:2))",
            r"value.b.c\[1\].*3.0.*2.0",
        ),
        ({"a": 1}, "list(a = 1, b = 2)", "value.b.*no such field"),
        ({"a": 1, "b": 2}, "list(a = 1)", "value.b.*no such field"),
        (np.arange(6).reshape(3, 2), "matrix(0:5, 2)", "transposed"),
        (np.arange(6).reshape(2, 3), "matrix(0:5, 2)", "fills a matrix by column"),
        (np.argsort(X), "order(x)", "off by one"),
        (np.arange(1, 10), "1:10", "off by one"),
        (np.std(X), "sd(x)", "n against n - 1, with n = 4"),
        (pb.NamedArray([1, 2], ["b", "a"]), "c(a = 1, b = 2)", "value.names"),
        (np.nan, "1", "nan"),
        (1e308, "Inf", "inf"),
        ("1", "1", "'1'"),
        (1, "NULL", "None"),
        (1, "sum", "cannot be compared"),
    ],
)
def test_a_failure_shows_the_first_difference_and_its_cause(value, code, message):
    with pytest.raises(AssertionError, match="(?s)" + message):
        bridge.assert_matches_r(value, code, x=X)


def test_one_draw_too_many_is_caught_though_the_values_agree():
    with pytest.raises(AssertionError, match="streams are out of step"):
        bridge.assert_matches_r(lambda: pb.runif(3)[:2], "runif(2)", seed=1)
