"""What a replaced index must not change."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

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
    with pytest.raises(pb.PybootError, match=r"uses w, with the old labels.*to_numpy"):
        pb.boot(d, lambda d, i: (d["mpg"].loc[i] * w).sum(), 5)
    expected = seeded(pb.boot, plain, weighted, 5, w=plain["hp"])
    assert expected.t0 == weighted(d, np.arange(len(d)), w)
    np.testing.assert_array_equal(seeded(pb.boot, d, weighted, 5, w=w).t, expected.t)
    in_closure = seeded(pb.boot, d, lambda d, i: weighted(d, i, w), 5)
    np.testing.assert_array_equal(in_closure.t, expected.t)
    np.testing.assert_array_equal(pb.empinf(in_closure), pb.empinf(expected))
    nested = seeded(pb.boot, d, lambda d, i, by: weighted(d, i, by["w"]), 5, by={"w": w})
    np.testing.assert_array_equal(nested.t, expected.t)


@pytest.mark.parametrize("d", ROWS.values(), ids=ROWS)
def test_a_series_from_outside_may_be_used_by_position(d):
    w = d["hp"]
    b = pb.boot(d, lambda d, i: d["mpg"][i] @ w.to_numpy()[i] / w.sum(), 5)
    np.testing.assert_allclose(b.t0, np.average(d["mpg"], weights=w))


def runs_with(d, w):
    def total(d):
        return (d["mpg"] * w).sum()

    def first(d):
        return d["mpg"][0]

    def ran_gen(d, *_):
        return d.assign(mpg=w + pb.runif())

    pb.set_seed(1)
    return [
        pb.boot(d, lambda d, i, v: (d["mpg"] * v).dropna().iloc[i].sum(), 5, v=w).t,
        pb.empinf(data=d, statistic=lambda d, p: total(d) * p[0]),
        pb.empinf(pb.boot(d, lambda d, i: i[0], 5), statistic=lambda d, i: total(d) * i[0]),
        pb.tsboot(d, total, 5, 2, "fixed").t,
        pb.boot(d, total, 5, "parametric", ran_gen=lambda d, _: d + pb.runif()).t,
        pb.boot(d, first, 5, "parametric", ran_gen=ran_gen).t,
        pb.tsboot(d, first, 5, ran_gen=ran_gen).t,
    ]


def test_the_labels_of_the_unfiltered_data_in_every_kind_of_run():
    d = ROWS["filtered"]
    plain = d.reset_index(drop=True)
    for pair in zip(runs_with(d, MTCARS["hp"]), runs_with(plain, plain["hp"]), strict=True):
        np.testing.assert_allclose(*pair)


@pytest.mark.parametrize("name", ["filtered", "sorted"])
def test_a_residual_bootstrap_of_another_librarys_fit(name):
    from statsmodels.regression.linear_model import OLS

    def replicates(data):
        fit, log = OLS(data["mpg"], data[["wt"]]).fit(), []

        def statistic(d, i):
            d["y"] = fit.fittedvalues + fit.resid.to_numpy()[i]
            log.append(d["y"].cov(d["wt"]))
            return log[-1]

        b = seeded(pb.boot, data, statistic, 5)
        assert log == [*b.t0, *b.t[:, 0]]
        return b.t

    np.testing.assert_allclose(replicates(ROWS[name]), replicates(ROWS[name].reset_index()))


def test_no_false_alarm_on_sorted_data():
    d = ROWS["sorted"]
    hp = d["hp"].to_numpy()

    def labelled(rows, i):
        return pd.Series([rows["mpg"][i] @ hp[i]], index=["product"]) / len(d)

    assert pb.boot(d, labelled, 5).t0 == pytest.approx(d["mpg"] @ hp / 32)
    cars = ROWS["text"]
    assert (
        pb.boot(cars, lambda d, i: d["mpg"][i].max() - cars["mpg"]["Valiant"], 5).t0 == 33.9 - 18.1
    )
    assert pb.boot(d, lambda _, i: np.random.default_rng().random() * len(d), 5).se > 0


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


def test_the_fresh_index_may_be_matched_with_the_resample():
    def out_of_bag(d, i):
        return d["mpg"].iloc[i].mean() - d["mpg"][~d.index.isin(i)].sum()

    def early_years(d, i):
        return d["mpg"].iloc[i].mean() - d["mpg"][d.index < 1920].sum()

    plain = seeded(pb.boot, MTCARS.reset_index(drop=True), out_of_bag, 5)
    by_year = MTCARS.set_axis(range(1900, 1964, 2))
    for data in (ROWS["text"], by_year, MTCARS.set_axis(range(1, 33))):
        assert_allclose(seeded(pb.boot, data, out_of_bag, 5).t, plain.t)
    with pytest.raises(pb.PybootError, match="reads the index"):
        pb.boot(by_year, early_years, 5)
