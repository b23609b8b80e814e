"""What the statistic gets, and what it may return."""

import copy
import functools
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyboot as pb
from pyboot.resampling.statistic.reach import Reach, only_selects
from tests.helpers import seeded
from tests.resampling.helpers import GROUPS, X, mean_at

ODD_INDEX = [7, 7, 3, 90, 1, 0, 2, 2, 5, 11, 4, 8]
FRAME = pd.DataFrame({"x": X, "g": GROUPS}, index=ODD_INDEX)


def expected():
    return seeded(pb.boot, X, mean_at, 20).t


@pytest.mark.parametrize(
    ("data", "kind", "select"),
    [
        (X.tolist(), np.ndarray, lambda d, i: d[i]),
        (tuple(X), np.ndarray, lambda d, i: d[i]),
        (np.c_[X, GROUPS].tolist(), np.ndarray, lambda d, i: d[i, 0]),
        (np.tile(X[:, None, None], (1, 2, 3)), np.ndarray, lambda d, i: d[i, 1, 2]),
        (FRAME["x"], pd.Series, lambda d, i: d[i]),
        (FRAME["x"].astype("Int64"), pd.Series, lambda d, i: d.loc[i]),
        (FRAME, pd.DataFrame, lambda d, i: d["x"][i]),
        (FRAME.convert_dtypes().assign(t="a"), pd.DataFrame, lambda d, i: d.iloc[i]["x"]),
        (pl.Series("x", X), pl.Series, lambda d, i: d[i]),
        (pl.DataFrame({"x": X}), pl.DataFrame, lambda d, i: d[i]["x"]),
    ],
)
def test_every_kind_of_data_gives_the_result_of_an_array(data, kind, select):
    def statistic(d, i):
        assert type(d) is kind
        return pb.mean(select(d, i))

    assert_allclose(seeded(pb.boot, data, statistic, 20).t, expected(), rtol=1e-15)


@pytest.mark.parametrize("name", ["mean", "median", "sd", "var"])
@pytest.mark.parametrize("data", [X, FRAME["x"], pl.Series(X), FRAME[["x"]], X[:, None]])
@pytest.mark.parametrize("options", [{}, {"vectorized": True}, {"na_rm": True}])
def test_summaries_serve_as_statistics(name, data, options):
    summary = getattr(pb, name)
    looped = seeded(pb.boot, X, lambda d, i: summary(d[i]), 20)
    assert_array_equal(seeded(pb.boot, data, summary, 20, **options).t, looped.t)


def test_a_summary_takes_frequencies_and_missing_values():
    assert_allclose(seeded(pb.boot, X, pb.mean, 20, stype="f").t, expected())
    assert pb.boot([1, None, 3, 4, 5, 6], pb.mean, 5, na_rm=True).t0 == 3.8


@pytest.mark.parametrize("cluster", [None, np.arange(12) // 2])
def test_frequencies_are_integers(cluster):
    b = seeded(pb.boot, X, lambda d, f: np.repeat(d, f).mean(), 20, stype="f", cluster=cluster)
    assert_allclose(b.t, seeded(pb.boot, X, mean_at, 20, cluster=cluster).t)


def test_a_statistic_written_in_r_counts_from_one():
    def statistic(d, i, j):
        return i, j

    from_zero = seeded(pb.boot, X, statistic, 5, m=1)
    statistic.index_origin = 1
    assert_array_equal(seeded(pb.boot, X, statistic, 5, m=1).t, from_zero.t + 1)
    assert_array_equal(seeded(pb.boot, X, functools.partial(statistic), 5, m=1).t, from_zero.t + 1)


def test_extra_arguments_may_come_before_the_data():
    def statistic(scale, data, shift, indices, power=1):
        return scale * mean_at(data, indices) ** power + shift

    b = seeded(pb.boot, X, statistic, 20, scale=2, shift=1)
    assert_array_equal(b.t, 2 * expected() + 1)
    blocks = seeded(pb.tsboot, X, lambda lag, y: y[lag], 5, 3, "fixed", lag=2)
    assert_array_equal(blocks.t[:, 0], X[pb.boot_array(blocks)[:, 2]])


def test_what_shares_the_index_of_the_data_stays_aligned_with_them():
    frame = FRAME.set_axis(np.arange(12)[::-1])
    x = frame["x"]
    b = seeded(pb.boot, frame, lambda d, i, y: pb.mean(y[i]), 20, y=x)
    assert_array_equal(b.t, expected())
    assert_allclose(pb.empinf(b, type="jack", y=2 * x), 2 * (X - X.mean()))

    def ran_gen(d, *settings):
        return d.assign(x=settings[-1]["fitted"] + pb.runif())

    def first(d):
        return np.floor(d["x"][0])

    simulated = pb.boot(frame, first, 3, "parametric", ran_gen=ran_gen, mle={"fitted": x})
    assert (simulated.t == X[0]).all()
    assert (pb.tsboot(frame, first, 3, ran_gen=ran_gen, ran_args={"fitted": x}).t == X[0]).all()


def test_other_labels_of_an_extra_argument_are_kept():
    table = pd.Series([10.0, 20.0], index=[2, 1])
    assert pb.boot(FRAME, lambda d, i, table: table[d["g"][i[0]]], 5, table=table).t0 == 20


def assign_in_array(d, i, shift):
    shift += 1
    d += shift
    value = pb.mean(d[i]) - 1
    i[:] = 0
    return value


def assign_in_frame(d, i, shift):
    d.loc[:, "x"] += 1
    d["new"] = d.pop("g")
    return pb.mean(d["x"].iloc[i]) - 1


def assign_in_column(d, i, shift):
    x = d["x"]
    x += 1
    x.iloc[0] = x.iloc[0] + 1
    return pb.mean((x - (np.arange(12) == 0)).iloc[i]) - 1


def assign_in_cells(d, i, shift):
    d["x"].array[:] += 1
    return pb.mean(d["x"].iloc[i]) - 1


def assign_in_polars(d, i, shift):
    d[0, "x"] = d[0, "x"] + 1
    return pb.mean((d["x"].to_numpy() - (np.arange(12) == 0))[i])


@pytest.mark.parametrize(
    ("data", "statistic"),
    [
        (X, assign_in_array),
        *((FRAME, f) for f in (assign_in_frame, assign_in_column, assign_in_cells)),
        (pl.DataFrame({"x": X}), assign_in_polars),
    ],
)
def test_assignments_last_for_one_call(data, statistic):
    before, shift = copy.deepcopy(data), np.zeros(1)
    b = seeded(pb.boot, data, statistic, 20, shift=shift)
    assert_allclose(b.t, expected())
    assert_array_equal(np.asarray(data), np.asarray(before))
    assert_allclose(X[pb.boot_array(b, indices=True)].mean(axis=1), b.t[:, 0])
    assert shift == 0


@pytest.mark.parametrize(
    ("body", "selects"),
    [
        ("return d['x'].iloc[i].sum() / d.loc[i, 'u'].sum()", True),
        ("return f(d.iloc[i])", True),
        ("d['x'] = 1", False),
        ("d['x'] += 1", False),
        ("d.iloc[i, 0] = 1", False),
        ("del d['x']", False),
        ("d.pop('x')", False),
        ("e = d; e['x'] = 1", False),
        ("return f(d, i[0])", False),
        ("return f(i, d)['x']", False),
        ("return (d, i)[0]", False),
        ("return [d.pop(k) for k in 'x']", False),
        ("vars()['d'].pop('x')", False),
    ],
)
def test_only_a_statistic_that_selects_goes_without_a_copy(body, selects):
    space = {}
    exec(f"def statistic(d, i): {body}", space)
    assert only_selects(space["statistic"], {}) is selects
    assert not only_selects(space["statistic"], {"d": 1})


def test_ran_gen_may_assign_into_data_and_parameters():
    def ran_gen(d, mle):
        mle["shift"] += 1
        d += mle["shift"] + pb.runif()
        return d

    b = seeded(pb.boot, X, pb.mean, 5, "parametric", ran_gen=ran_gen, mle={"shift": 0})
    assert_allclose(b.t[:, 0], X.mean() + 1 + seeded(pb.runif, 5))
    assert b.mle == {"shift": 0}


@pytest.mark.parametrize(
    ("wrap", "names"),
    [
        (lambda a, b: [a, b], None),
        (lambda a, b: (np.array([a]), int(b)), None),
        (lambda a, b: np.array([[a], [b]]), None),
        (lambda a, b: {"a": a, "b": b}, ["a", "b"]),
        (lambda a, b: pd.Series({"a": a, "b": b}), ["a", "b"]),
        (lambda a, b: pb.NamedArray([a, b], ["a", "b"]), ["a", "b"]),
        (lambda a, b: [a, {"b": b}], ["", "b"]),
    ],
)
def test_return_values_are_flattened(wrap, names):
    b = seeded(pb.boot, X, lambda d, i: wrap(mean_at(d, i), 2.0), 20)
    assert_array_equal(b.t, np.c_[expected(), np.full(20, 2)])
    assert b.names == names
    assert [getattr(field, "names", None) for field in (b.t0, b.bias, b.se)] == [names] * 3


def test_a_reused_buffer_is_recorded_correctly():
    buffer = np.empty(1)

    def statistic(d, i):
        buffer[0] = mean_at(d, i)
        return buffer

    b = seeded(pb.boot, X, statistic, 20)
    assert_array_equal(b.t, expected())
    assert b.t0 == X.mean()


@pytest.mark.parametrize(
    "options", [{}, {"simple": True}, {"cluster": GROUPS}, {"sim": "balanced"}]
)
def test_called_once_more_than_r_and_first_on_the_data(options):
    log = []

    def statistic(d, i, log):
        log.append(d[i])
        return len(log)

    pb.boot(X, statistic, 7, log=log, **options)
    assert len(log) == 8
    assert_array_equal(log[0], X)


def test_labels_in_another_order_are_matched_by_name():
    def statistic(d, i):
        values = {"low": d[i].min(), "high": d[i].max()}
        return values if i[0] % 2 == 0 else dict(reversed(values.items()))

    with pytest.warns(pb.RDifferenceWarning, match=r"matched by name.*\(\d+ times\)"):
        b = seeded(pb.boot, X, statistic, 30)
    assert (b.t[:, 0] < b.t[:, 1]).all()


def test_other_labels_go_by_position():
    b = seeded(pb.boot, X, lambda d, i: {f"row {i[0]}": mean_at(d, i)}, 20)
    assert_array_equal(b.t, expected())


def test_a_replicate_that_loses_a_group_is_missing_as_a_whole():
    d = pd.DataFrame({"x": X, "g": ["rare"] + ["usual"] * 11})
    with pytest.warns(pb.PybootWarning) as caught:
        b = seeded(pb.boot, d, lambda d, i: d.iloc[i].groupby("g")["x"].mean(), 30)
    lost = pb.boot_array(b)[:, 0] == 0
    assert_array_equal(np.isnan(b.t), np.c_[lost, lost])
    assert b.se["rare"] == 0
    assert [w.category for w in caught] == [pb.RDifferenceWarning, pb.PybootWarning]
    assert "index 0 of ['rare', 'usual']" in str(caught[0].message)
    assert f"{lost.sum()} of 30 replicates" in str(caught[1].message)
    assert f"WARNING: {lost.sum()} of 30 values of t2* are NA" in str(b)
    assert {w.filename for w in caught} <= {__file__, seeded.__code__.co_filename}


def test_losing_various_groups_gives_one_warning():
    d = pd.DataFrame({"x": X, "g": list("aabbccddeeff")})
    with pytest.warns(pb.PybootWarning) as caught:
        seeded(pb.boot, d, lambda d, i: d.iloc[i].groupby("g")["x"].mean(), 30)
    assert [w.category for w in caught] == [pb.RDifferenceWarning, pb.PybootWarning]


def test_infinite_replicates_are_kept():
    b = seeded(pb.boot, X, lambda d, i: np.inf if i[0] == 3 else d[i[0]], 50)
    assert np.isinf(b.t).any()
    assert b.bias == np.inf


VECTORIZED = [
    lambda a, b: np.column_stack([a, b]),
    lambda a, b: (a, b),
    lambda a, b: [a, b],
    lambda a, b: {"a": a, "b": b},
    lambda a, b: pd.DataFrame({"a": a, "b": b}),
]


@pytest.mark.parametrize("wrap", VECTORIZED)
@pytest.mark.parametrize("R", [1, 2, 9])
def test_vectorized_return_values(wrap, R):
    looped = seeded(pb.boot, X, lambda d, i: (d[i].min(), d[i].sum()), R)
    b = seeded(pb.boot, X, lambda d, i: wrap(d[i].min(1), d[i].sum(1)), R, vectorized=True)
    assert_array_equal(b.t, looped.t)
    assert_array_equal(b.t0, looped.t0)


@pytest.mark.parametrize(
    "options",
    [
        {"stype": "f"},
        {"stype": "w"},
        {"simple": True},
        {"sim": "antithetic"},
        {"sim": "permutation", "strata": GROUPS},
        {"cluster": np.arange(12) // 5},
        {"m": 2},
    ],
)
def test_vectorized_equals_looped(options):
    def statistic(d, i, *predicted):
        return (i**2).sum(axis=-1) * d[0] + i[..., 0] + sum(d[j].sum(axis=-1) for j in predicted)

    looped = seeded(pb.boot, X, statistic, 9, **options)
    state = pb.get_rng_state()
    assert_allclose(seeded(pb.boot, X, statistic, 9, vectorized=True, **options).t, looped.t)
    assert_array_equal(pb.get_rng_state(), state)


@pytest.mark.parametrize("options", [{}, {"simple": True}, {"cluster": np.arange(12) // 2}])
def test_results_pickle_with_lambdas(options):
    scale = 2
    b = pb.boot(FRAME, lambda d, i: {"x": scale * d["x"].iloc[i].mean()}, 15, **options)
    twin = pickle.loads(pickle.dumps(b))
    assert str(twin) == str(b)
    assert not twin.t.flags.writeable
    assert_array_equal(np.vstack([*twin.resamples.blocks()]), np.vstack([*b.resamples.blocks()]))
    assert_array_equal(pb.empinf(twin, type="jack"), pb.empinf(b, type="jack"))


def test_a_result_whose_statistic_refers_to_it_pickles():
    results = []
    results.append(pb.boot(X, lambda d, i: mean_at(d, i) + len(results), 5))
    assert_array_equal(pickle.loads(pickle.dumps(results[0])).t, results[0].t)


@pytest.mark.parametrize("as_frame", [False, True])
def test_a_result_outlives_changes_to_the_data(as_frame):
    data = pd.Series(X, copy=True) if as_frame else X.copy()
    scale = np.ones(1)
    b = pb.boot(data, lambda d, i, scale: scale * mean_at(d, i), 5, scale=scale)
    before = pb.empinf(b)
    data[:] = 0
    scale[:] = 0
    if as_frame:
        b.data[:] = 0
    assert_array_equal(pb.empinf(b), before)


def test_the_search_of_a_closure_stays_out_of_installed_packages():
    def statistic(d, i):
        assert len(i) == len(d)  # pytest rewrites this to use its own modules
        return pytest.approx(pb.mean(d[i])).expected

    assert len(Reach(statistic, {}).values) < 10
