"""Properties of the resamples, and the places where R's are wrong."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyboot as pb
from pyboot.resampling.rebuild import rebuild_result
from pyboot.resampling.schemes import ordinary
from tests.helpers import seeded
from tests.resampling.helpers import GROUPS, X, mean_at

PANEL = pd.DataFrame(
    {"firm": list("cacbbcaddccd"), "x": X, "region": list("nsnnnnsssnns")},
    index=np.arange(12)[::-1],
)


def rows_used(d, i):
    return i


def drawing_rows_used(d, i):
    pb.runif(3)
    return i


def test_balanced_uses_each_row_equally_often():
    b = pb.boot(X, mean_at, 25, "balanced", strata=GROUPS)
    assert_array_equal(pb.boot_array(b).sum(axis=0), 25)
    assert_allclose(b.bias, 0, atol=1e-12)


def test_weights_sum_to_one_in_each_stratum():
    with pytest.warns(pb.RDifferenceWarning, match="sum to 1 in each stratum"):
        b = pb.boot(X, lambda d, w: w, 10, stype="w", strata=GROUPS)
    assert_allclose(b.t, pb.boot_array(b) / np.where(GROUPS == 1, 4, 8))


def test_antithetic_mirrors_each_stratum_within_itself():
    with pytest.warns(pb.RDifferenceWarning, match="mirrored within itself"):
        b = pb.boot(X, rows_used, 10, "antithetic", strata=GROUPS, L=X)
    assert_array_equal(b.t[:5] + b.t[5:], np.tile(np.where(GROUPS == 1, 3, 15), (5, 1)))


@pytest.mark.parametrize("n", [12, 700])
def test_boot_array_after_simple_gives_the_resamples_used(n):
    b = pb.boot(np.arange(n), drawing_rows_used, 6, simple=True)
    state = pb.get_rng_state()
    with pytest.warns(pb.RDifferenceWarning, match="simple=TRUE"):
        assert_array_equal(pb.boot_array(b, indices=True), b.t)
    assert_array_equal(pb.get_rng_state(), state)


@pytest.mark.parametrize("sim", ["fixed", "geom"])
def test_boot_array_after_a_tsboot_statistic_that_draws(sim):
    b = pb.tsboot(np.arange(30), lambda y: drawing_rows_used(None, y), 6, 4, sim)
    with pytest.warns(pb.RDifferenceWarning, match="tsboot draws"):
        assert_array_equal(pb.boot_array(b), b.t)


def test_joined_results_know_all_their_resamples():
    b = pb.boot_concat(*(pb.boot(X, rows_used, R) for R in (3, 5, 2)))
    with pytest.warns(pb.RDifferenceWarning, match="joining"):
        assert_array_equal(pb.boot_array(b, indices=True), b.t)
    assert b.R == 10


def test_joining_weighted_runs_stacks_the_weights():
    b = pb.boot_concat(pb.boot(X, pb.mean, 3), pb.boot(X, pb.mean, 4, weights=X))
    assert_array_equal(b.R, [3, 4])
    assert_allclose(b.weights, [np.full(12, 1 / 12), X / X.sum()])


def test_the_seed_repeats_the_run():
    b = pb.boot(X, pb.mean, 5)
    pb.set_rng_state(b.seed)
    assert_array_equal(pb.boot(X, pb.mean, 5).t, b.t)


@pytest.mark.parametrize("strata", [None, [1, 2, 2, 2, 3, 3, 2, 3, 3, 3, 2, 2]])
def test_bands_equal_the_whole_matrix(monkeypatch, strata):
    whole = seeded(pb.boot, X, rows_used, 700, strata=strata)
    state = pb.get_rng_state()
    monkeypatch.setattr(ordinary, "LARGEST_MATRIX", 0)
    monkeypatch.setattr(ordinary, "BAND_CELLS", 0)
    banded = seeded(pb.boot, X, rows_used, 700, strata=strata)
    assert_array_equal(banded.t, whole.t)
    assert_array_equal(pb.get_rng_state(), state)
    assert_array_equal(pb.boot_array(banded, indices=True), whole.t)


@pytest.mark.parametrize(
    "strata",
    [
        "g",
        list(GROUPS),
        pd.Series(GROUPS, index=np.arange(12) + 5, dtype="Int64"),
        pd.Categorical(np.where(GROUPS == 1, "z", "a"), categories=["unused", "z", "a"]),
        pl.Series(np.where(GROUPS == 1, "z", "a"), dtype=pl.Enum(["z", "a"])),
        np.where(GROUPS == 1, "a", "B"),
        pd.to_datetime(GROUPS, unit="D"),
    ],
)
def test_every_kind_of_strata(strata):
    d = pd.DataFrame({"g": GROUPS})
    expected = seeded(pb.boot, X, rows_used, 5, strata=GROUPS)
    assert_array_equal(seeded(pb.boot, d, rows_used, 5, strata=strata).t, expected.t)


@pytest.mark.parametrize("cluster", ["firm", PANEL["firm"]])
def test_each_replicate_is_one_resample_clusters(cluster):
    seen = []

    def statistic(d, i):
        assert_array_equal(i, np.arange(len(d)))
        seen.append(d)
        return d["x"].iloc[i].mean()

    b = seeded(pb.boot, PANEL, statistic, 4, cluster=cluster)
    pb.set_seed(1)
    pd.testing.assert_frame_equal(seen[0], PANEL.reset_index(drop=True))
    for stacked, drawn in zip(seen[1:], pb.boot_array(b, indices=True), strict=True):
        pd.testing.assert_frame_equal(stacked, pb.resample_clusters(PANEL, "firm"))
        blocks = [X[PANEL["firm"] == "cabd"[k]] for k in drawn]
        assert_array_equal(stacked["x"], np.concatenate(blocks))
        assert_array_equal(stacked["firm"], np.repeat([1, 2, 3, 4], list(map(len, blocks))))
    assert str(b).startswith("\nCLUSTER BOOTSTRAP\n")


def test_clusters_in_other_kinds_of_data():
    expected = seeded(pb.resample_clusters, PANEL, "firm")
    in_polars = seeded(pb.resample_clusters, pl.DataFrame(PANEL.to_dict("list")), "firm")
    assert in_polars.to_dict(as_series=False) == expected.astype({"firm": str}).to_dict("list")
    assert_array_equal(seeded(pb.resample_clusters, X, list(PANEL["firm"])), expected["x"])
    as_factor = seeded(pb.resample_clusters, PANEL.astype({"firm": "category"}), "firm")
    assert list(as_factor["firm"].cat.categories) == [1, 2, 3, 4]


def test_clusters_are_drawn_within_strata():
    b = pb.boot(PANEL, lambda d, i: d["x"].sum(), 9, strata="region", cluster="firm")
    assert_array_equal(pb.boot_array(b) @ [1, 0, 1, 0], 2)


@pytest.mark.parametrize("stype", "fw")
def test_clusters_with_frequencies_and_weights(stype):
    by_index = seeded(pb.boot, X, mean_at, 9, cluster=PANEL["firm"])
    b = seeded(pb.boot, X, pb.weighted_mean, 9, stype=stype, cluster=PANEL["firm"])
    assert_allclose(b.t, by_index.t)
    assert_allclose(pb.empinf(b, type="jack"), pb.empinf(by_index, type="jack"))


@pytest.mark.parametrize("series", [pd.Series(X, index=-X), pl.Series("x", X), list(X)])
@pytest.mark.parametrize("options", [{"sim": "geom", "l": 3}, {"sim": "scramble"}])
def test_tsboot_takes_every_kind_of_series(series, options):
    expected = seeded(pb.tsboot, X, lambda y: y[0], 5, **options)

    def first(y):
        assert type(y) is (np.ndarray if isinstance(series, list) else type(series))
        return y[0]

    assert_array_equal(seeded(pb.tsboot, series, first, 5, **options).t, expected.t)


def test_tsboot_without_the_estimate_keeps_the_names():
    b = pb.tsboot(X, lambda y: {"first": y[0]}, 5, 3, "fixed", orig_t=False)
    assert b.t0 is None
    assert list(pb.tidy(b).columns) == ["term", "estimate", "std.error"]


def test_a_simulation_may_draw_from_numpy_or_in_the_statistic():
    generator = np.random.default_rng(1)
    assert pb.boot(X, pb.mean, 5, "parametric", ran_gen=lambda d, _: generator.random(3)).se > 0
    assert pb.boot(X, lambda d: pb.runif(), 5, "parametric").se > 0


def test_a_result_rebuilt_from_rs_fields_has_its_resamples():
    b = pb.boot(X, rows_used, [2, 3], strata=GROUPS, weights=[X, X[::-1]])
    rebuilt = rebuild_result(b.sim, **(vars(b) | {"resamples": None, "evaluator": None}))
    assert_array_equal(pb.boot_array(rebuilt, indices=True), b.t)
