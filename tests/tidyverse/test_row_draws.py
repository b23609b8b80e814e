import numpy as np
import pandas as pd
import pytest

import pyboot as pb

D = pd.DataFrame({"g": list("babcabca"), "x": np.arange(8), "w": [1.0, 2, 0, 4, 5, 6, 7, 8]})


def seeded(function, *args, **kwargs):
    with pb.with_seed(3):
        return function(*args, **kwargs)


def test_groups_are_drawn_in_turn_by_sample():
    def by_hand(order):
        return [x for g in order for x in pb.sample(D["x"][D["g"] == g].to_numpy(), 2)]

    assert list(seeded(pb.slice_sample, D.groupby("g"), n=2)["x"]) == seeded(by_hand, "abc")
    assert list(seeded(pb.slice_sample, D, n=2, by="g")["x"]) == seeded(by_hand, "bac")


def test_every_way_to_group_in_pandas_gives_the_same_rows():
    expected = list(seeded(pb.sample_n, D.groupby("g"), 2)["x"])
    for grouped in [
        D.groupby(["g"], as_index=False, sort=False),
        D.groupby(D["g"].to_numpy()),
        D.groupby(pd.Grouper(key="g")),
        D.groupby("g")[["x"]],
        D.set_index("g").groupby("g"),
        D.set_index("g").groupby(level=0),
        D.astype({"g": "string"}).groupby("g"),
        D.astype({"g": "category"}).groupby("g", observed=False),
    ]:
        assert list(seeded(pb.sample_n, grouped, 2)["x"]) == expected
    assert list(pb.sample_n(D.groupby("g")[["x"]], 1, weight="w")) == ["x"]


def test_polars_gives_the_same_rows():
    pl = pytest.importorskip("polars")
    frame = pl.DataFrame(D.to_dict("list"))
    for function, options in [
        (pb.slice_sample, {"n": 1, "by": "g", "weight_by": "w"}),
        (pb.sample_frac, {"size": 0.5}),
        (pb.rep_sample_n, {"size": 2, "reps": 3}),
    ]:
        ours = seeded(function, frame, **options).to_dict(as_series=False)
        assert list(ours.items()) == list(seeded(function, D, **options).to_dict("list").items())


def test_rows_are_numbered_anew_so_that_pandas_cannot_undo_a_shuffle():
    shuffled = seeded(pb.slice_sample, D, prop=1)
    assert list(D.assign(y=shuffled["x"])["y"]) == list(shuffled["x"]) != list(D["x"])


def test_an_index_that_holds_data_stays():
    dated = D.set_axis(pd.date_range("2020-01-01", periods=8))
    for frame in (D.set_index("w"), D.set_index(["g", "w"]), dated):
        rows = pb.sample_n(frame, 20, replace=True)
        assert rows.index.equals(frame.index[rows["x"]])


def test_the_data_is_left_alone():
    frame = D.copy()
    for rows in (pb.sample_frac(frame), pb.rep_sample_n(frame, 8)):
        rows.loc[:, "x"] = -1
    assert frame.equals(D)


def test_nothing_to_draw():
    assert pb.slice_sample(D[:0], n=3).shape == pb.sample_n(D[:0].groupby("g"), 3).shape == (0, 3)
    assert pb.slice_sample(D[:0], by="g").shape == pb.slice_sample(D, n=-9).shape == (0, 3)


def test_weights_set_the_shares():
    drawn = seeded(pb.rep_sample_n, D, 1000, True, 20, "w")["x"]
    shares = np.bincount(drawn, minlength=8) / len(drawn)
    np.testing.assert_allclose(shares, D["w"] / D["w"].sum(), atol=0.01)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pb.slice_sample(D, n=1, prop=1), "prop must be left out"),
        (lambda: pb.slice_sample(D, n=0.5), "use prop="),
        (lambda: pb.slice_sample(D, by="G"), "Did you mean 'g'"),
        (lambda: pb.slice_sample(D.groupby("g"), by="g"), "by must be left out"),
        (lambda: pb.slice_sample(D["x"]), "For a vector, use sample"),
        (lambda: pb.slice_sample(D, n=8, weight_by="w"), "enough positive weights"),
        (lambda: pb.slice_sample(D, weight_by=-D["w"]), "weight_by must hold finite weights"),
        (lambda: pb.slice_sample(D, weight_by=D["w"][::-1]), "order of the rows"),
        (lambda: pb.sample_n(D, 1, weight=[1, 2]), "each of the 8 rows"),
        (lambda: pb.sample_n(D.groupby("g"), 3), "at most the 2 rows.*replace=True"),
        (lambda: pb.sample_frac(D, 1.01), "at most 1.*replace=True"),
        (lambda: pb.rep_sample_n(D.groupby("g"), 1), "R ignores the groups"),
        (lambda: pb.rep_sample_n(pb.rep_sample_n(D, 2), 1), "no column 'replicate'"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(pb.PybootError, match=message):
        call()
