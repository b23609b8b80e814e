"""Data as a dict of columns."""

import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyboot as pb
from tests.helpers import seeded
from tests.resampling.helpers import GROUPS, X

U = np.sqrt(X[::-1])
FRAME = pd.DataFrame({"x": X, "u": U, "g": GROUPS, "pair": np.arange(12) // 2})
COLUMNS = {name: FRAME[name].to_numpy() for name in FRAME}


def ratio(d, i):
    return pb.mean(np.asarray(d["x"])[i]) / pb.mean(np.asarray(d["u"])[i])


@pytest.mark.parametrize(
    "options", [{}, {"strata": "g"}, {"cluster": "pair"}, {"sim": "antithetic"}, {"weights": U}]
)
def test_a_dict_gives_the_result_of_a_frame(options):
    b, expected = (seeded(pb.boot, data, ratio, 9, **options) for data in (COLUMNS, FRAME))
    assert_array_equal(b.t, expected.t)
    assert_array_equal(pb.empinf(pickle.loads(pickle.dumps(b))), pb.empinf(expected))
    assert pb.boot_concat(b, b).t.shape == (18, 1)


def test_the_statistic_gets_arrays_of_its_own():
    def statistic(d, i):
        assert [type(column) for column in d.values()] == [np.ndarray] * 5
        value = d["X"][i, 1] + d["rows"][i, 0] - d["table"][i, 0] + d["list"][i] - d["polars"][i]
        d["X"][:] = 0
        del d["list"]
        return value.mean()

    labelled = pd.DataFrame({"x": X}, index=range(20, 8, -1))
    data = {"X": np.c_[U, X], "rows": [[x] for x in X], "table": labelled, "list": list(U)}
    b = seeded(pb.boot, data | {"polars": pl.Series(U)}, statistic, 9)
    assert_allclose(b.t, seeded(pb.boot, X, pb.mean, 9).t)


def test_a_factor_keeps_its_levels():
    g = pd.Series(pd.Categorical(["a", "b"] * 6, ["b", "a"]))
    b = seeded(pb.boot, {"g": g}, lambda d, i: d["g"][i].codes @ i, 9, strata="g")
    assert_array_equal(b.t, seeded(pb.boot, g.cat.codes, lambda d, i: d[i] @ i, 9, strata=g).t)


def test_time_series_and_tilting():
    def both(function, *args, **options):
        return [seeded(function, data, *args, **options).t for data in (COLUMNS, FRAME)]

    assert_array_equal(*both(pb.tsboot, lambda d: ratio(d, np.arange(5)), 9, 3, "fixed"))
    assert_array_equal(*both(pb.tilt_boot, ratio, [0, 9], theta=15))
    with pytest.raises(pb.PybootError, match="single series"):
        pb.tsboot(COLUMNS, len, 9, sim="scramble")


def test_runs_on_other_columns_are_not_joined():
    runs = [pb.boot(COLUMNS | {"g": g}, ratio, 5) for g in (X, U)]
    with pytest.raises(pb.PybootError, match="differ in their data"):
        pb.boot_concat(*runs)
