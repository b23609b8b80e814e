"""censboot: what its data sets must be, whatever R draws."""

import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from statsmodels.duration.survfunc import SurvfuncRight

import pyboot as pb
from pyboot.resampling.censored.curves import SurvivalCurve

AML = pb.data("aml")
TWO = AML[["time", "cens"]]
SIMS = ["ordinary", "cond", "weird"]


def totals(d):
    return np.sum(np.asarray(d["time"])), np.sum(np.asarray(d["cens"]))


def run(data=TWO, statistic=totals, R=20, **arguments):
    pb.set_seed(2)
    return pb.censboot(data, statistic, R, **arguments)


def test_masses_are_the_steps_of_statsmodels_curve():
    estimate = SurvfuncRight(AML.time, AML.cens)
    times, masses = SurvivalCurve.of(estimate).masses()
    assert_allclose(1 - np.cumsum(masses)[np.isin(times, estimate.surv_times)], estimate.surv_prob)
    assert times[-1] == np.inf


@pytest.mark.parametrize("sim", SIMS)
def test_any_container_order_of_columns_or_units_gives_the_same_run(sim):
    expected = run(sim=sim).t
    assert_array_equal(run({k: TWO[k].to_numpy() for k in TWO}, sim=sim).t, expected)
    assert_array_equal(run(TWO.to_numpy(int), lambda d: d.sum(axis=0), sim=sim).t, expected)
    assert_array_equal(
        run(TWO.astype({"cens": bool}).set_axis(TWO.index[::-1]), sim=sim).t, expected
    )
    assert_array_equal(run(TWO.astype("Int64"), sim=sim).t, expected)
    assert_allclose(run(TWO * [1e-7, 1], sim=sim).t, expected * [1e-7, 1])
    if sim != "ordinary":
        for index in (1, 0), ["time", "cens"]:
            assert_array_equal(run(TWO[["cens", "time"]], sim=sim, index=index).t, expected)


def test_weird_failures_have_their_binomial_moments():
    curve = SurvfuncRight(AML.time, AML.cens)
    failures = run(TWO.to_numpy(), lambda d: d[:, 1].sum(), 2000, sim="weird").t
    assert failures.mean() == pytest.approx(18, abs=0.3)
    assert failures.var() == pytest.approx(
        np.sum(curve.n_events * (1 - curve.n_events / curve.n_risk)), rel=0.1
    )


def test_a_censored_row_is_never_seen_after_its_time():
    def overshoot(d):
        return (d.time - d.limit).max()

    data = AML.assign(limit=AML.time.where(AML.cens == 0, np.inf))
    assert run(data, overshoot, 50, sim="cond").t.max() == 0


def test_a_last_time_that_is_both_failure_and_censoring():
    d = np.array([[1, 1], [2, 0], [3, 1], [3, 0]])
    assert run(d, lambda d: d[:, 0].max(), 50, sim="cond").t.max() == 3


def test_weird_strata_keep_their_labels():
    labels = np.where(AML.group == 1, "treated", "control")

    def statistic(d, strata, k):
        return k * d.time[strata == "treated"].max(), len(d)

    assert (run(TWO, statistic, strata=labels, sim="weird", k=2).t[:, 0] == 2 * 161).all()


def test_resampled_cases_have_the_intervals_of_boot():
    b = run(R=199, strata=AML.group)
    pb.set_seed(2)
    plain = pb.boot(TWO, lambda d, i: totals(d.iloc[i]), 199, strata=AML.group)
    assert_array_equal(pb.boot_array(b), pb.boot_array(plain))
    assert_allclose(*(pb.confint(each, level=0.8, type="bca") for each in (b, plain)))


@pytest.mark.parametrize("sim", SIMS)
def test_a_result_pickles_and_joins_another(sim):
    b = run(R=99, sim=sim)
    again = pickle.loads(pickle.dumps(b))
    assert str(again) == str(b)
    assert str(pb.boot_ci(again, 0.8).percent) == str(pb.boot_ci(b, 0.8).percent)
    assert len(pb.boot_concat(b, pb.censboot(TWO, totals, 5, sim=sim)).t) == 104


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"data": TWO + 1}, "1 for a failure"),
        ({"data": TWO.assign(time=TWO.time.where(TWO.time > 5))}, "finite"),
        ({"data": AML.time}, "a column of times"),
        ({"index": (1, 2)}, "position from 0"),
        ({"F_surv": pd.DataFrame({"time": [1]})}, "F_surv"),
        (
            {"F_surv": SurvfuncRight(AML.time, AML.cens), "strata": AML.group},
            "each of its 2 strata",
        ),
        ({"cox": object()}, "not supported"),
        ({"sim": "weird", "strata": AML.group}, r"\(data, strata\)"),
        ({"sim": "weird", "strata": AML.cens, "statistic": lambda d, s: 1}, "every stratum"),
    ],
)
def test_bad_input(arguments, message):
    with pytest.raises((ValueError, TypeError), match=message):
        run(**{"sim": "cond"} | arguments)
