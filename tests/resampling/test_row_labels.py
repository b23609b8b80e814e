"""What a replaced index must not change."""

import numpy as np
import pytest

import pyboot as pb
from tests.helpers import seeded

CARS = pb.data("cars")
LABELLED = {
    "reversed": CARS.iloc[::-1],
    "filtered": CARS[CARS["speed"] > 10],
    "text": CARS.rename(index="car {}".format),
}


def slope(d):
    return pb.coef(pb.lm("dist ~ speed", d))


def parametric(data, fit):
    def simulate(d, fit):
        return d.assign(dist=pb.simulate(fit)["sim_1"])

    return pb.boot(data, slope, 5, sim="parametric", ran_gen=simulate, mle=fit)


def model_based(data, fit):
    return pb.tsboot(data, slope, 5, ran_gen=lambda d, *_: d.assign(dist=pb.simulate(fit)["sim_1"]))


def by_model_matrix(data, fit):
    def loss(d, i):
        return pb.mean((d["dist"] - pb.model_matrix(fit) @ pb.coef(fit)).iloc[i] ** 2)

    return pb.boot(data, loss, 5)


@pytest.mark.parametrize("run", [parametric, model_based, by_model_matrix])
@pytest.mark.parametrize("data", LABELLED.values(), ids=LABELLED)
def test_the_tables_of_an_earlier_fit_line_up_with_the_bootstraps_data(run, data):
    def replicates(d):
        pb.set_seed(1)
        return run(d, pb.lm("dist ~ speed", d)).t

    np.testing.assert_array_equal(replicates(data), replicates(data.reset_index(drop=True)))
    assert pb.simulate(pb.lm("dist ~ speed", data)).index.equals(data.index)


def test_a_panel_whose_index_is_replaced_is_not_indexed_by_its_first_columns():
    panel = pb.data("Grunfeld").set_index(["firm", "year"])
    with pytest.raises(pb.PybootError, match="reset_index"):
        pb.boot(panel, lambda d, i: pb.coef(pb.plm("inv ~ capital", d)), 2)
    with pytest.raises(pb.PybootError, match="reset_index"):
        pb.boot(panel, lambda d, i: len(d), 2, cluster="firm")


MTCARS = pb.data("mtcars").reset_index(drop=True)
ROWS = {
    "filtered": MTCARS[MTCARS["cyl"] > 4],
    "sorted": MTCARS.sort_values("wt"),
    "text": pb.data("mtcars"),
    "repeated": MTCARS.iloc[[3, 3, *range(5, 20)]],
}


def weighted(d, i, w):
    return (d["mpg"] * w).iloc[i].sum() / w.iloc[i].sum()


@pytest.mark.parametrize("d", ROWS.values(), ids=ROWS)
def test_a_series_from_outside_is_never_paired_with_other_rows(d):
    w, plain = d["hp"], d.reset_index(drop=True)
    for statistic in (lambda d, i: weighted(d, i, w), lambda d, i: (d["mpg"][i] * w).sum()):
        with pytest.raises(pb.PybootError, match=r"uses w, with the old labels.*to_numpy"):
            pb.boot(d, statistic, 5)
    expected = seeded(pb.boot, plain, weighted, 5, w=plain["hp"])
    assert expected.t0 == weighted(d, np.arange(len(d)), w)
    np.testing.assert_array_equal(seeded(pb.boot, d, weighted, 5, w=w).t, expected.t)
    nested = seeded(pb.boot, d, lambda d, i, by: weighted(d, i, by["w"]), 5, by={"w": w})
    np.testing.assert_array_equal(nested.t, expected.t)


@pytest.mark.parametrize("d", ROWS.values(), ids=ROWS)
def test_a_series_from_outside_may_be_used_by_position(d):
    w = d["hp"]
    b = pb.boot(d, lambda d, i: d["mpg"][i] @ w.to_numpy()[i] / w.sum(), 5)
    np.testing.assert_allclose(b.t0, np.average(d["mpg"], weights=w))


def test_the_labels_of_the_unfiltered_data_in_every_kind_of_run():
    d, w = ROWS["filtered"], MTCARS["hp"]

    def total(d):
        return (d["mpg"] * w).sum()

    def ran_gen(d, *_):
        return d.assign(mpg=w + pb.runif())

    runs = [
        lambda: pb.boot(d, lambda d, i, v: (d["mpg"] * v).iloc[i].sum(), 5, v=w),
        lambda: pb.empinf(data=d, statistic=lambda d, p: total(d) * p[0]),
        lambda: pb.tsboot(d, total, 5, 2, "fixed"),
        lambda: pb.boot(d, total, 5, "parametric", ran_gen=lambda d, _: d + pb.runif()),
        lambda: pb.boot(d, len, 5, "parametric", ran_gen=ran_gen),
        lambda: pb.tsboot(d, len, 5, ran_gen=ran_gen),
    ]
    for run in runs:
        with pytest.raises(pb.PybootError, match="old labels"):
            run()


def test_a_statistic_that_reads_the_index():
    by_year = MTCARS["mpg"].set_axis(range(1900, 1964, 2))
    for statistic in (lambda d, i: pb.cov(d.index[i], d.iloc[i]), lambda d, i: d.iloc[i].idxmax()):
        with pytest.raises(pb.PybootError, match=r"reads the index.*reset_index\(\)"):
            pb.boot(by_year, statistic, 5)
    assert pb.boot(by_year, lambda d, i: d.loc[d.index[i]].max(), 5).t0 == by_year.max()


@pytest.mark.parametrize(
    "run",
    [
        lambda d, s: pb.boot(d, len_at, 5, strata=s),
        lambda d, s: pb.boot(d, len_at, 5, cluster=s),
        lambda d, s: pb.boot(d, len_at, 5, weights=s),
        lambda d, s: pb.boot(d, len_at, 4, "antithetic", L=s),
        lambda d, s: pb.boot(d, len_at, 5, other=s),
        lambda d, s: pb.boot(d, len_at, 5, other={"s": s}),
        lambda d, s: pb.boot({"x": d["mpg"], "s": s}, len_at, 5),
        lambda d, s: pb.boot(d, len, 5, "parametric", ran_gen=lambda d, _: d, mle=s),
        lambda d, s: pb.tsboot(d, len, 5, ran_gen=lambda d, *_: d, ran_args=s),
        lambda d, s: pb.tilt_boot(d, len_at, [0, 5], theta=1, strata=s),
        lambda d, s: pb.empinf(data=d, statistic=len_at, strata=s),
        lambda d, s: pb.tilt_boot(d, len_at, [0, 5], theta=1, L=s),
        pb.resample_clusters,
    ],
)
def test_a_series_in_another_order_is_refused(run):
    for d, other in ((MTCARS, ROWS["sorted"]), (ROWS["sorted"], MTCARS)):
        with pytest.raises(pb.PybootError, match=r"must be in the order of the rows.*reindex"):
            run(d, other["cyl"])


def len_at(d, i, other=None):
    return len(i)
