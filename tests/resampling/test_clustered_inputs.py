"""Whatever goes with the rows follows them when whole clusters are drawn."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyboot as pb
from tests.helpers import seeded

G = pb.data("Grunfeld").query("year < 1940").reset_index(drop=True)
FIRM, VALUE, INV = (G[name].to_numpy() for name in ("firm", "value", "inv"))
R = 8


def slope(x, y):
    return np.polyfit(np.asarray(x, float), np.asarray(y, float), 1)[0]


def by_hand(function):
    """`function` of each resample's list of firms."""
    pb.set_seed(1)
    draws = [pb.sample(pd.unique(FIRM), replace=True) for _ in range(R)]
    return [function([G[firm == FIRM] for firm in firms]) for firms in draws]


SLOPES = by_hand(lambda firms: slope(pd.concat(firms)["value"], pd.concat(firms)["inv"]))
TOTALS = by_hand(lambda firms: np.mean([firm["inv"].sum() for firm in firms]))


@pytest.mark.parametrize(
    ("y", "read"),
    [
        (INV, lambda y, i: y[i]),
        (G["inv"], lambda y, i: y[i]),
        (INV.tolist(), lambda y, i: [y[k] for k in i]),
        (np.c_[INV, VALUE], lambda y, i: y[i, 0]),
        (G, lambda y, i: y["inv"].iloc[i]),
        (pl.Series(INV), lambda y, i: y[i]),
        ({"inv": INV, "unit": 1}, lambda y, i: y["inv"][i] * y["unit"]),
        ([VALUE, INV], lambda y, i: y[1][i]),
    ],
)
def test_extra_arguments_follow_their_rows(y, read):
    def statistic(d, i, y):
        return slope(d[i], read(y, i))

    b = seeded(pb.boot, VALUE, statistic, R, cluster=G["firm"], y=y)
    assert_allclose(b.t[:, 0], SLOPES)
    assert_allclose(b.t0, slope(VALUE, INV))
    without = [slope(VALUE[firm != FIRM], INV[firm != FIRM]) for firm in range(1, 11)]
    assert_allclose(pb.empinf(b), 9 * (b.t0 - without))


@pytest.mark.parametrize("stype", ["f", "w"])
def test_they_follow_under_frequencies_and_weights(stype):
    def ratio(d, w, y):
        return (y @ w) / (d @ w)

    b = seeded(pb.boot, VALUE, ratio, R, stype=stype, cluster=FIRM, y=INV)
    joined = seeded(
        pb.boot, G, lambda d, w: ratio(d["value"], w, d["inv"]), R, stype=stype, cluster="firm"
    )
    assert_allclose(b.t, joined.t)
    assert_allclose(pb.empinf(b), pb.empinf(joined))


def test_a_square_argument_is_ambiguous():
    with pytest.raises(pb.PybootError, match=r"near is 50 by 50.*positions"):
        pb.boot(VALUE, lambda d, i, near: 1, R, cluster=FIRM, near=np.eye(50))


class Holder:
    y = INV

    def statistic(self, d, i):
        return slope(d[i], self.y[i])


def outer_values(i):
    return INV[i]


FIT = pb.lm("inv ~ value", G)


@pytest.mark.parametrize(
    "statistic",
    [
        lambda d, i: slope(d[i], INV[i]),
        lambda d, i: slope(d, INV),
        lambda d, i: INV[i].max(),
        lambda d, i, y=INV: slope(d[i], y[i]),
        lambda d, i: slope(d[i], G["inv"].iloc[i]),
        lambda d, i: slope(d[i], outer_values(i)),
        lambda d, i: d[i] @ pb.residuals(FIT)[i],
        Holder().statistic,
    ],
)
def test_rows_from_outside_are_refused(statistic):
    with pytest.raises(pb.PybootError, match=r"cannot be stacked.*extra argument"):
        pb.boot(VALUE, statistic, R, cluster=FIRM)


def test_outer_data_may_be_used_whole_and_the_checks_leave_no_trace(capsys):
    calls = []

    def statistic(d, i):
        calls.append(print("called"))
        return slope(d["value"].iloc[i], d["inv"].iloc[i]) + 0 * (INV.mean() + len(G))

    assert_allclose(seeded(pb.boot, G, statistic, R, cluster=FIRM).t[:, 0], SLOPES)
    assert len(calls) == capsys.readouterr().out.count("called") == R + 1


def mean_total(firm, inv):
    return pd.Series(np.asarray(inv, float)).groupby(np.asarray(firm)).sum().mean()


def of_columns(d, i):
    return mean_total(d["firm"], d["inv"])


NAMED = G.assign(firm=G["firm"].map("firm {}".format), id=FIRM)


@pytest.mark.parametrize(
    ("data", "cluster", "statistic"),
    [
        (G, "firm", of_columns),
        (G, FIRM, of_columns),
        (G, FIRM.tolist(), of_columns),
        (G, G["firm"].astype(str), of_columns),
        (G, 7 - FIRM, of_columns),
        (NAMED, FIRM, of_columns),
        (NAMED, "id", of_columns),
        (G.astype({"firm": "category"}), FIRM, of_columns),
        ({"firm": FIRM, "inv": INV}, "firm", of_columns),
        ({"firm": FIRM.astype(str), "inv": INV}, FIRM, of_columns),
        (pl.DataFrame({"firm": FIRM, "inv": INV}), FIRM, of_columns),
        (np.c_[INV, FIRM], FIRM, lambda d, i: mean_total(d[i, 1], d[i, 0])),
    ],
)
def test_copies_stay_distinct_however_the_clusters_are_given(data, cluster, statistic):
    assert_allclose(seeded(pb.boot, data, statistic, R, cluster=cluster).t[:, 0], TOTALS)


@pytest.mark.parametrize("firm", [FIRM, G["firm"], NAMED["firm"].tolist()])
def test_copies_stay_distinct_in_an_extra_argument(firm):
    b = seeded(pb.boot, INV, lambda d, i, firm: mean_total(firm, d), R, cluster=FIRM, firm=firm)
    assert_allclose(b.t[:, 0], TOTALS)


def test_a_regressor_that_differs_between_clusters_keeps_its_values():
    d = G.assign(size=FIRM**2 + 5)
    b = seeded(pb.boot, d, lambda d, i: slope(d["size"], d["inv"]), R, cluster="firm")
    stacks = by_hand(pd.concat)
    assert_allclose(b.t[:, 0], [slope(s["firm"] ** 2 + 5, s["inv"]) for s in stacks])


def test_labels_that_are_also_a_regressor():
    def trend(d, i):
        return slope(d["firm"], d["inv"])

    expected = [trend(stack, None) for stack in by_hand(pd.concat)]
    with pytest.raises(pb.PybootError, match=r"values of the cluster labels.*copy the column"):
        pb.boot(G, trend, R, cluster="firm")
    with pytest.warns(pb.PybootWarning, match="two copies of a cluster keep one label"):
        assert_allclose(seeded(pb.boot, G, trend, R, cluster=FIRM).t[:, 0], expected)
    assert_allclose(seeded(pb.boot, G.assign(id=FIRM), trend, R, cluster="id").t[:, 0], expected)


def test_text_labels_stay_a_factor():
    def within(d, i):
        return pb.coef(pb.lm("inv ~ value + firm", d))["value"]

    as_factor = seeded(pb.boot, G.astype({"firm": "category"}), within, R, cluster="firm")
    assert_allclose(seeded(pb.boot, NAMED, within, R, cluster="firm").t, as_factor.t)


def test_resample_clusters_relabels_the_column_that_a_vector_came_from():
    expected = seeded(pb.resample_clusters, G, "firm")
    assert seeded(pb.resample_clusters, G, FIRM).equals(expected)
    assert_array_equal(seeded(pb.resample_clusters, dict(G), "firm")["firm"], expected["firm"])


def test_a_statistic_may_loop_over_the_labels_but_not_look_them_up():
    def looped(d, i):
        return np.mean([d["inv"][d["firm"] == firm].sum() for firm in range(1, 11)])

    assert_allclose(seeded(pb.boot, G, looped, R, cluster="firm").t[:, 0], TOTALS)
    sizes = np.arange(11.0) ** 2
    with pytest.raises(pb.PybootError, match="values of the cluster labels"):
        pb.boot(G, lambda d, i: sizes[d["firm"]] @ d["inv"], R, cluster="firm")


FITTED = pb.fitted(FIT)


@pytest.mark.parametrize("as_argument", [False, True])
def test_fitted_values_stay_in_place_in_a_residual_bootstrap(as_argument):
    def statistic(errors, i, fitted=FITTED, x=VALUE):
        return slope(x, fitted + errors[i])

    extra = {"fitted": FITTED, "x": VALUE} if as_argument else {}
    b = seeded(pb.boot, INV - FITTED, statistic, R, cluster=FIRM, **extra)
    expected = by_hand(lambda firms: slope(VALUE, FITTED + (INV - FITTED)[pd.concat(firms).index]))
    assert_allclose(b.t[:, 0], expected)


def test_rows_of_another_librarys_fit_are_refused():
    from statsmodels.regression.linear_model import OLS

    fit = OLS(INV, VALUE).fit()
    with pytest.raises(pb.PybootError, match="rows from resid"):
        pb.boot(VALUE, lambda d, i: d[i] @ fit.resid[i] ** 2, R, cluster=FIRM)


@pytest.mark.parametrize(
    "statistic",
    [
        lambda d, i: d["inv"] @ pb.rnorm(len(d)) / len(G),
        lambda d, i: np.abs(np.diff(pb.residuals(pb.lm("inv ~ value", d)))).sum(),
        lambda d, i: d["inv"].autocorr() - pb.coef(FIT)[1] * VALUE.mean(),
        lambda d, i: d["inv"].iloc[i].sum() * np.random.default_rng().random() / len(G),
    ],
)
def test_a_statistic_may_draw_or_depend_on_the_order_beside_outer_data(statistic):
    assert pb.boot(G, statistic, R, cluster="firm").se > 0


@pytest.mark.parametrize("table", [dict, pd.Series])
def test_labels_that_only_look_values_up(table):
    sizes = table({name: k + 1.0 for k, name in enumerate(NAMED["firm"].unique())})

    def scaled(d):
        return d["inv"] / d["firm"].map(sizes)

    names = NAMED["firm"].to_numpy()
    b = seeded(pb.boot, NAMED, lambda d, i: scaled(d).mean(), R, cluster=names)
    assert_allclose(b.t[:, 0], [(s["inv"] / s["firm"]).mean() for s in by_hand(pd.concat)])
    with pytest.warns(pb.PybootWarning, match="two copies of a cluster keep one label"):
        pb.boot(NAMED, lambda d, i: scaled(d).groupby(d["firm"]).sum().std(), R, cluster=names)


def test_a_series_with_the_label_columns_is_no_table():
    values, groups = np.arange(6.0), [0, 0, 1, 1, 2, 2]
    words = pd.Series(values**2, ["columns", "rows", "cells", "keys", "sums", "ranks"])

    def run(extra):
        pb.set_seed(1)
        return pb.boot(values, lambda d, i, w: d[i] @ np.asarray(w)[i], 9, cluster=groups, w=extra)

    np.testing.assert_array_equal(run(words).t, run(words.to_numpy()).t)
