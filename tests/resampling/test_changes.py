"""A statistic that assigns into its inputs, or whose variables change after the run."""

import contextlib
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyboot as pb
from tests.helpers import seeded
from tests.resampling.helpers import X

FRAME = pd.DataFrame({"a": X, "b": np.sqrt(X)})


def set_factor(d):
    d["g"].values[:] = "b"


def set_nullable(d):
    d["n"].array[:] = 0


def set_array(d):
    d["x"].array[:] = 0.0


def set_cells(d):
    d.loc[:, "x"] = 0.0


@pytest.mark.parametrize("assign", [set_factor, set_nullable, set_array, set_cells])
@pytest.mark.parametrize("n", [12, 6000])
def test_no_way_of_assigning_into_a_frame_outlasts_the_call(assign, n):
    rows = np.arange(n)
    frame = pd.DataFrame(
        {"x": rows / 2, "n": pd.array(rows), "g": pd.Categorical(["a", "b"] * (n // 2))}
    )

    def total(d):
        return d["x"].sum() + d["n"].sum() + (d["g"] == "a").sum()

    def statistic(d, i, other):
        values = total(d), total(other), i[0]
        assign(d)
        assign(other)
        return values

    def ran_gen(d, other):
        value = statistic(d, [0], other)
        return d.assign(x=(value[0] + value[1]) / n + 1e-3 * pb.runif() / n)

    assert (pb.boot(frame, statistic, 3, other=frame).t[:, :2] == total(frame)).all()
    b = pb.boot(frame, lambda d: d["x"].sum(), 3, "parametric", ran_gen=ran_gen, mle=frame)
    assert_allclose(b.t, 2 * total(frame), atol=2e-3)


def set_values(column):
    column.values[:] = "b"


@pytest.mark.parametrize("n", [12, 6000])
@pytest.mark.parametrize(
    "body",
    [
        "np.add.at(d['x'].to_numpy(), i, 1)",
        "np.add.at(d.x.to_numpy(), i, late)",
        "library_function(d.x.to_numpy(), i, 1)",
        "key = lambda t: t.update(-t[['x']]) or 'x'; d[key]",
        "x = np.asarray(d['x'].array); np.negative(x, x)",
        "x = d['x'].to_numpy(); x.flags.writeable = True; x -= late",
        "d['g'].values.sort_values(inplace=True) if late else None",
        "helper(d['g']) if late else None",
    ],
)
def test_writes_that_bypass_copy_on_write_last_for_one_call(body, n):
    frame = pd.DataFrame({"x": np.arange(n) + 1.0, "g": pd.Categorical(["a", "b"] * (n // 2))})
    frame = frame if "'g'" in body else frame[["x"]].assign(g=0.0)
    space = {"np": np, "library_function": np.add.at, "calls": iter(range(9))}
    exec(
        "def statistic(d, i, helper):\n"
        "    seen, late = (d['x'].sum(), (d['g'].iloc[::2] == 'b').sum()), next(calls) > 3\n"
        f"    try: {body}\n"
        "    except ValueError: pass\n"  # some versions of NumPy refuse the read-only view
        "    return *seen, i[0]",
        space,
    )
    b = seeded(pb.boot, frame, space["statistic"], 8, helper=set_values if "helper" in body else 0)
    assert (b.t[:, :2] == [frame["x"].sum(), 0]).all()


def test_assignments_into_lists_and_dicts_last_for_one_call():
    def statistic(d, i, shifts, options):
        shifts[0] += 1
        options["scale"] *= 2
        options["by row"][:] += 1
        return pb.mean(d[i]) + shifts.pop() + options["scale"] + options["by row"][0]

    shifts, options = [0], {"scale": 1, "by row": np.zeros(12)}
    b = seeded(pb.boot, X, statistic, 9, shifts=shifts, options=options)
    assert_allclose(b.t, seeded(pb.boot, X, pb.mean, 9).t + 4)
    assert (shifts, options["scale"]) == ([0], 1)


def test_an_outer_array_may_be_a_buffer_or_a_log():
    frame, log, calls = FRAME.copy(), np.zeros(21), iter(range(21))

    def statistic(d, i):
        frame["new"] = d[i] + pb.runif()
        log[next(calls, 0)] = frame["new"].mean()
        return frame["new"].mean()

    b = seeded(pb.boot, X, statistic, 20)
    assert_array_equal(b.t, seeded(pb.boot, X, lambda d, i: (d[i] + pb.runif()).mean(), 20).t)
    assert_array_equal(log[1:], b.t[:, 0])


@pytest.mark.filterwarnings("ignore:.*extreme order")
@pytest.mark.parametrize("noise", [0, 1e-3])
@pytest.mark.parametrize("options", [{}, {"cluster": np.arange(12) // 2}, {"stype": "w"}])
def test_a_statistic_whose_loop_variable_has_moved_on_is_refused(options, noise):
    def statistic(d, i):
        mean = d[column] @ i if "stype" in options else d[column].iloc[i].mean()
        return mean + (noise and noise * pb.runif())

    runs = {}
    for column in FRAME:
        runs[column] = seeded(pb.boot, FRAME, statistic, 5, **options)
    for first in (runs["a"], pickle.loads(pickle.dumps(runs["a"]))):
        with pytest.raises(pb.PybootError, match=r"has changed.*gave 108\.08.*col=col"):
            pb.empinf(first)
    assert np.isfinite(pb.empinf(runs["b"])).all()


def test_bca_does_not_pass_over_a_changed_statistic():
    power = 1
    b = seeded(pb.boot, np.arange(60.0), lambda d, i: pb.mean(d[i] ** power), 59)
    power = 2
    with pytest.raises(pb.PybootError, match="has changed"):
        pb.boot_ci(b, conf=0.5)


@pytest.mark.parametrize("seeded_rng", [True, False])
def test_a_random_statistic_has_not_changed(seeded_rng):
    rng = np.random.default_rng(1)

    def statistic(d, i):
        return d[i].mean() + (rng if seeded_rng else np.random.default_rng()).normal(0, 1e-1)

    assert_allclose(pb.empinf(pb.boot(X, statistic, 5)), X - X.mean(), atol=20)


@pytest.mark.parametrize("data", [np.sqrt(np.arange(200.0)), np.sqrt(X) - np.sqrt(X).mean()])
def test_a_permuted_statistic_that_varies_only_by_rounding(data):
    with pytest.warns(pb.PybootWarning, match="equal but for rounding. Permute one variable"):
        seeded(pb.boot, data, lambda d, i: np.cumsum(d[i])[-1], 99, "permutation")


@pytest.mark.filterwarnings("error")
def test_small_or_far_off_statistics_are_not_called_constant():
    seeded(pb.boot, X * 1e-20, pb.var, 99)
    seeded(pb.boot, 1.7e9 + X / 100, pb.mean, 99)


@pytest.mark.parametrize("is_nested", [False, True])
def test_writes_into_the_cells_of_a_large_extra_table_last_for_one_call(is_nested):
    def statistic(d, i, extra, log, library_function=np.add.at):
        column = (extra["table"] if is_nested else extra)["x"]
        log.append(column.sum())
        with contextlib.suppress(ValueError):  # some versions of NumPy refuse the read-only view
            library_function(column.to_numpy(), i, 1)
        return d[i].mean()

    table, log = pd.DataFrame({"x": np.zeros(10_000)}), []
    seeded(pb.boot, X, statistic, 8, extra={"table": table} if is_nested else table, log=log)
    assert log == [0] * 9


def test_writes_of_ran_gen_into_a_large_series_in_a_dict_last_for_one_call():
    def ran_gen(d, mle, library_function=np.add.at):
        seen = d["x"].sum()
        with contextlib.suppress(ValueError):
            library_function(d["x"].to_numpy(), 0, 1)
        return {"x": pd.Series(seen + pb.runif(1))}

    data = {"x": pd.Series(np.zeros(10_000))}
    b = seeded(pb.boot, data, lambda d: d["x"].sum(), 8, sim="parametric", ran_gen=ran_gen)
    assert (b.t < 1).all()
