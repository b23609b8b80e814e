import os
import pickle
import signal
import subprocess
import sys
import threading
import time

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


def test_each_warning_keeps_its_text():
    with pytest.warns(bridge.RWarning) as caught:
        bridge.eval("for (k in c(1, 2, 2)) warning('row ', k)")
    assert [str(w.message) for w in caught] == ["row 1", "row 2 (2 times)"]
    with pytest.raises(bridge.RError, match="the cause"):  # though warnings are errors here
        bridge.eval("warning('aside'); stop('the cause')")


@pytest.mark.skipif(sys.platform == "win32", reason="there, os.kill would end pytest")
@pytest.mark.parametrize("step", ["NULL", "Sys.sleep(0.1)", "f(0)", "try(f(20), silent = TRUE)"])
def test_ctrl_c_stops_r(step):
    press = threading.Timer(0.1, os.kill, (os.getpid(), signal.SIGINT))
    loop = f"end <- Sys.time() + 20; start(); while (Sys.time() < end) {step}; finished <<- TRUE"
    with pytest.raises(KeyboardInterrupt):
        bridge.eval(loop, start=press.start, f=time.sleep)
    assert not bridge.eval("exists('finished')")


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
    with pytest.raises(bridge.RUnavailableError, match=r"install.packages\('nosuchpackage'"):
        use()


def test_a_function_s_name_is_never_run_as_code():
    with pytest.raises(bridge.RError, match="not found"):
        bridge.call("stop('run'); sum", 1)


def test_keywords_reach_the_methods_of_a_generic():
    assert bridge.call("mean", [1, None, 3], na_rm=True) == 2
    assert bridge.call("dpois", 0, lambda_=0) == 1
    assert bridge.call("list", a_b=1) == {"a_b": 1}
    assert bridge.call("stats:::median.default", [1, 3]) == 2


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


def test_a_shared_stream_does_not_lock_out_other_threads():
    other = threading.Thread(target=bridge.eval, args=("1",), daemon=True)
    with bridge.shared_rng():
        other.start()
        other.join(20)
        assert not other.is_alive()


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


def test_an_r_function_resamples_clusters():
    def run(statistic):
        with pb.with_seed(1):
            return pb.boot(pb.data("gravity"), statistic, R=9, cluster="series").t

    in_r = run(bridge.eval("function(d, i) mean(d$g[i])"))
    assert np.array_equal(in_r, run(lambda d, i: pb.mean(d["g"].to_numpy(float)[i])))


@pytest.mark.slow
def test_an_r_function_runs_on_workers():
    statistic = bridge.eval("k <- 3; function(d, i) k * mean(d[i])")
    bridge.assert_matches_r(
        lambda: pb.boot([1.0, 4, 9], statistic, R=9, parallel="multicore", ncpus=2),
        "boot::boot(c(1, 4, 9), statistic, R = 9)",
        seed=1,
        statistic=statistic,
    )


def test_a_result_with_an_r_function_unpickles_without_r():
    b = pb.boot([1.0, 4, 7], bridge.eval("function(d, i) mean(d[i])"), R=9)
    load = "import pickle, sys; sys.modules['rpy2'] = None; print(pickle.load(sys.stdin.buffer).t0)"
    shown = subprocess.check_output([sys.executable, "-c", load], input=pickle.dumps(b))
    assert shown.strip() == b"[4.]"
    assert pickle.loads(pickle.dumps(b)).statistic(b.data, [1, 2]) == 2.5


def test_a_python_function_inside_a_pickled_r_function_is_named():
    copy = pickle.loads(pickle.dumps(bridge.eval("function(x) f(x)", f=abs)))
    with pytest.raises(bridge.RError, match="lost in pickling"):
        copy(1)


def test_an_r_function_as_the_objective():
    code = "function(p, at.least) (p['a'] - at.least)^2 + (p['b'] - p['a']^2)^2"
    fit = pb.optim({"a": 0, "b": 1}, bridge.eval(code), at_least=2)
    bridge.assert_matches_r(fit, f"optim(c(a = 0, b = 1), {code}, at.least = 2)", rtol=0)
