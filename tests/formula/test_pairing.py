"""Rows are never paired wrongly without a word, in any function that takes a formula."""

import functools
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import pyboot as pb

CARS = pb.data("mtcars")
SORTED = CARS.sort_values("wt")
FITS = {"lm": pb.lm, "glm": lambda f, d, **k: pb.glm(f, data=d, **k), "rlm": pb.rlm}
OUT_OF_ORDER = "must be in the order of the rows"


def slope(formula, data, **arguments):
    arguments.setdefault("env", {"i": np.arange(32)[::-1], "w": CARS["hp"]})
    return pb.coef(pb.lm(formula, data, **arguments))[1]


@pytest.mark.parametrize("fit", FITS.values(), ids=FITS)
@pytest.mark.parametrize(
    ("formula", "arguments"),
    [
        ("mpg ~ wt", {"weights": CARS["hp"]}),
        ("mpg ~ wt", {"subset": CARS["cyl"] > 4}),
        ("mpg ~ wt", {"weights": "1 / w", "env": {"w": CARS["hp"]}}),
        ("mpg ~ wt", {"subset": "w > 99", "env": {"w": CARS["hp"]}}),
        ("mpg ~ log(w)", {"env": {"w": CARS["hp"]}}),
        ("mpg ~ X[:, 0]", {"env": {"X": CARS[["hp", "wt"]]}}),
    ],
)
def test_a_series_in_another_order_is_refused(fit, formula, arguments):
    with pytest.raises(pb.PybootError, match=OUT_OF_ORDER):
        fit(formula, SORTED, **arguments)


def test_offsets_tests_panels_and_matrices_refuse_it_too():
    power, firms = CARS["hp"], pb.data("Grunfeld")
    calls = [
        lambda: pb.lm("mpg ~ wt", SORTED, offset=power),
        lambda: pb.t_test("mpg ~ am", SORTED, subset=power > 99),
        lambda: pb.model_matrix("~ power", SORTED, env={"power": power}),
        lambda: pb.plm("inv ~ value", firms[::-1], weights=firms["capital"]),
        lambda: pb.lm("y ~ x", {"y": CARS["mpg"], "x": SORTED["wt"]}),
        lambda: pb.lm("y ~ x", env={"y": CARS["mpg"], "x": SORTED["wt"]}),
        lambda: pb.predict(pb.lm("mpg ~ wt + hp", CARS), {"wt": SORTED["wt"], "hp": power}),
        lambda: pb.lm("mpg ~ wt", CARS.iloc[np.arange(32) // 2], weights=power),
    ]
    for call in calls:
        with pytest.raises(pb.PybootError, match=OUT_OF_ORDER):
            call()


@pytest.mark.parametrize("d", [CARS, CARS.reset_index(drop=True).sort_values("wt")])
def test_in_a_bootstrap_a_series_may_keep_the_datas_old_labels(d):
    w = d["hp"]

    def run(fit):
        pb.set_seed(1)
        b = pb.boot(d, lambda d, i: pb.coef(fit(d, i))[1], 9)
        return [*b.t[:, 0], *pb.empinf(b, type="jack")]

    expected = run(lambda d, i: pb.lm("mpg ~ wt", d.iloc[i], weights="hp"))
    assert run(lambda d, i: pb.lm("mpg ~ wt", d, subset=i, weights=w)) == expected
    assert run(lambda d, i: pb.lm("mpg ~ wt", d.iloc[i], weights=w.iloc[i])) == expected
    with pytest.raises(pb.PybootError, match=OUT_OF_ORDER):
        run(lambda d, i: pb.lm("mpg ~ wt", d.iloc[i], weights=w))


def test_both_cures_work():
    power = CARS["hp"]
    by_label = slope("mpg ~ wt", SORTED, weights=power.reindex(SORTED.index))
    assert by_label == pytest.approx(slope("mpg ~ wt", CARS, weights="hp"))
    by_position = slope("mpg ~ wt", SORTED, weights=power.to_numpy())
    assert by_position == slope("mpg ~ wt", SORTED, weights=list(power))


def test_a_series_that_is_not_paired_by_row_may_be_in_any_order():
    i, w = np.arange(32)[::-1], CARS["hp"]
    turned = CARS.iloc[i]
    assert slope("mpg ~ w[i]", turned) == slope("mpg ~ hp", turned)
    assert slope("mpg ~ I(wt / max(w))", turned) == slope("mpg ~ I(wt / max(hp))", turned)
    assert slope("mpg ~ wt", turned, subset="hp %in% w") == slope("mpg ~ wt", turned)
    positions = pd.Series(i, index=w.index)
    assert slope("mpg ~ wt", turned, subset=positions) == slope("mpg ~ wt", CARS)


@pytest.mark.parametrize("rows", [3, 4, 6, 9, 32])
@pytest.mark.parametrize("dtype", ["int64", "int8", "float64", "Int64"])
def test_a_mask_of_zeros_and_ones_is_refused(rows, dtype):
    d = CARS.iloc[:rows].astype({"am": dtype})
    for subset in (
        "am",
        "1 - am",
        d["am"],
        d["am"].to_numpy(),
        d["am"].tolist(),
        np.array(d["am"], int),
    ):
        with pytest.raises(pb.PybootError, match=r"subset has a 0 or a 1 for each row.*== 1"):
            pb.lm("mpg ~ wt", d, subset=subset)


@pytest.mark.parametrize("rows", [4, 32])
def test_brackets_refuse_such_a_mask(rows):
    with pytest.raises(pb.PybootError, match="a 0 or a 1 for each row"):
        pb.lm("mpg[am] ~ wt[am]", CARS.iloc[:rows])


@pytest.mark.parametrize("subset", ["i", None])
def test_a_small_resample_of_only_the_first_two_rows_is_told_how_to_pass(subset):
    d, i = CARS.iloc[:4], np.array([0, 1, 1, 0])
    with pytest.raises(pb.PybootError, match=r"x == 1.*drew these positions.*data.iloc\[i\]"):
        slope("qsec ~ wt", d, subset=subset or i, env={"i": i})


def test_a_missing_choice_keeps_its_label():
    d = CARS.iloc[:5]
    for subset, label in (([True, None, True, True, False], d.index[1]), ([0, None, 2, 3], "NA")):
        fit = pb.lm("mpg ~ wt", d, subset=subset, na_action="na.exclude")
        table = pb.predict(fit, interval="confidence")
        assert list(table.index) == [d.index[0], label, *d.index[2:4]]
        assert table["fit"].isna().tolist() == [False, True, False, False]
        with pytest.raises(pb.PybootError, match="subset must have no missing values"):
            pb.lm("mpg ~ wt", d, subset=subset, na_action="na.fail")


def test_a_vector_of_the_fit_is_not_paired_with_other_rows():
    fit = pb.lm("mpg ~ I(wt * w)", CARS, env={"w": CARS["hp"].to_numpy()})
    np.testing.assert_allclose(pb.predict(fit, CARS), pb.fitted(fit))
    with pytest.raises(pb.PybootError, match="newdata must have a column 'w'"):
        pb.predict(fit, SORTED)


@pytest.mark.parametrize("formula", ["mpg ~ wt", "log(mpg) ~ factor(gear)"])
def test_rows_sorted_under_the_same_index_are_noticed(formula):
    d = CARS.reset_index(drop=True)
    fit = pb.lm(formula, d)
    d["mpg"] = d["mpg"].to_numpy()[::-1]
    assert pb.vcovBS(fit, cluster="carb", R=2).shape[0] > 1
    d[:] = d.sort_values("hp").to_numpy()
    with pytest.raises(pb.PybootError, match="sorted, dropped or relabelled"):
        pb.vcovBS(fit, cluster="carb", R=2)


def test_pipe_reads_the_users_variables():
    func, args = 2, CARS["hp"].to_numpy()  # pandas has locals of these names
    formula = "mpg ~ I(wt * func) + args"
    expected = pb.coef(pb.lm(formula, CARS, env={"func": func, "args": args})).tolist()
    fit = functools.partial(pb.lm, formula)
    assert pb.coef(CARS.pipe((pb.lm, "data"), formula)).tolist() == expected
    assert pb.coef(CARS.pipe(fit)).tolist() == expected
    assert pb.coef(pl.DataFrame(CARS.to_dict("list")).pipe(fit)).tolist() == expected
    assert pb.coef(CARS.groupby(np.zeros(32)).apply(fit).iloc[0]).tolist() == expected
    with pytest.raises(pb.PybootError, match="comes before the data"):
        CARS.pipe(pb.lm, formula)


def hinges(x, knots=None):
    knots = np.quantile(x, [0.3, 0.7]) if knots is None else knots
    return np.column_stack([x, *(np.maximum(x - knot, 0) for knot in knots)])


ENV = {
    "hinges": hinges,
    "unit": lambda x: (x - x.min()) / np.ptp(x),
    "before": lambda x: np.r_[0, x[:-1]],
    "after": lambda x: np.r_[x[1:], 0],
    "halves": lambda x: pd.qcut(x, 2, labels=["low", "high"]),
    "middle": lambda x: np.median(x),
    "scaled": lambda x, by, g: x * by * (g == "b"),
}


@pytest.mark.parametrize("term", ["hinges", "unit", "before", "after", "halves", "cumsum"])
def test_a_function_of_the_whole_column_is_not_computed_afresh(term):
    fit = pickle.loads(pickle.dumps(pb.lm(f"mpg ~ {term}(wt)", CARS, env=ENV)))
    np.testing.assert_allclose(pb.predict(fit, CARS), pb.fitted(fit))
    with pytest.raises(pb.PybootError, match="depends on the other rows"):
        pb.predict(fit, {"wt": [5.0, 6, 7, 8]})


@pytest.mark.parametrize("term", ["hinges(wt, c(2, 4))", "unit(wt)", "scaled(by = hp, wt, g = g)"])
def test_the_fits_own_basis_is_used_where_it_can_be(term):
    d = CARS.assign(g=list("ab") * 16)
    fit = pb.lm(f"mpg ~ {term}", d, env=ENV)
    for rows in [3], [5, 1, 2], np.arange(32)[::-1]:
        np.testing.assert_allclose(pb.predict(fit, d.iloc[rows]), np.asarray(pb.fitted(fit))[rows])


@pytest.mark.parametrize("term", ["I(wt - middle(wt))", "rank(wt)", "hinges(wt, quantile(wt, .5))"])
def test_summaries_and_ranks_are_the_fits(term):
    fit = pb.lm(f"mpg ~ {term}", CARS, env=ENV)
    with pytest.warns(pb.RDifferenceWarning, match="of the fitted data"):
        np.testing.assert_allclose(pb.predict(fit, CARS.iloc[2:11]), pb.fitted(fit)[2:11])


def test_new_data_may_continue_a_series():
    fit = pb.lm("mpg ~ cumsum(wt)", CARS.iloc[:20])
    intercept, rate = pb.coef(fit)
    np.testing.assert_allclose(pb.predict(fit, CARS), intercept + rate * CARS["wt"].cumsum())


def test_the_methods_of_a_fit_refuse_another_order():
    fit, gears = pb.lm("mpg ~ wt", SORTED), CARS["gear"]
    heavy = pb.lm("mpg ~ wt", SORTED, subset="wt > 3")
    calls = [
        lambda: pb.vcovBS(fit, cluster=gears),
        lambda: pb.vcovBS(fit, cluster=CARS[["gear", "cyl"]]),
        lambda: pb.vcovBS(heavy, cluster=gears[CARS["wt"] > 3]),
        lambda: pb.Boot(fit, cluster=gears),
        lambda: pb.update(pb.lm("mpg ~ wt", CARS, weights=gears), data=SORTED),
        lambda: pb.predict(fit, SORTED, interval="prediction", weights=gears),
    ]
    for call in calls:
        with pytest.raises(pb.PybootError, match=OUT_OF_ORDER):
            call()


def test_clusters_and_individuals_in_two_spellings_are_named():
    d = pb.data("Grunfeld")
    d["firm"] = ["f1", *(f"F{k}" for k in d["firm"][1:])]
    with pytest.warns(pb.PybootWarning, match="firm has levels.*'f1' and 'F1'"):
        pb.plm("inv ~ value", d)
    with pytest.warns(pb.PybootWarning, match="cluster has levels.*'f1' and 'F1'"):
        pb.vcovBS(pb.lm("inv ~ value", d), cluster="firm", R=2)


def test_a_fresh_index_does_not_hide_another_order():
    d = CARS.reset_index(drop=True)
    w = d["hp"]
    with pytest.raises(pb.PybootError, match="pair the wrong rows"):
        pb.boot(d.sort_values("wt"), lambda d, i: slope("mpg ~ wt", d, subset=i, weights=w), 9)


@pytest.mark.filterwarnings("ignore:.*replicates have missing values")
def test_few_zeros_and_ones_are_positions_only_without_doubt_in_a_bootstrap():
    d = CARS.iloc[:5]
    statistics = [
        lambda d, i: slope("qsec ~ wt", d, subset=list(i)),
        lambda d, i: slope("qsec ~ wt", d, subset=i),
        lambda d, i: slope("qsec[i] ~ wt[i]", d, env={"i": i}),
        lambda d, i: slope("qsec ~ wt", d.iloc[i]),
    ]
    runs = []
    for statistic in statistics:
        pb.set_seed(1)
        runs.append(pb.boot(d, statistic, 200))
    assert (pb.boot_array(runs[0], indices=True) < 2).all(axis=1).any()
    np.testing.assert_allclose([run.t for run in runs[:3]], [runs[3].t] * 3)
    with pytest.raises(pb.PybootError, match="a 0 or a 1 for each row"):
        pb.lm("mpg ~ wt", d, subset=np.where(d["am"] == 1, 1, 0))


def test_a_permutation_bootstrap_may_shuffle_a_series():
    statistics = [
        lambda d, i: slope("y ~ wt", d, env={"y": d["mpg"].to_numpy()[i]}),
        lambda d, i: slope("y ~ wt", d, env={"y": d["mpg"].iloc[i]}),
        lambda d, i: slope("y ~ x", None, env={"y": d["mpg"].iloc[i], "x": d["wt"]}),
        lambda d, i: (
            pb.cor_test(d["mpg"].iloc[i], d["wt"]).estimate * d["mpg"].std() / d["wt"].std()
        ),
    ]
    runs = []
    for statistic in statistics:
        pb.set_seed(1)
        runs.append(pb.boot(CARS, statistic, 5, sim="permutation").t)
    np.testing.assert_allclose(runs[1:], [runs[0]] * 3)
    with pytest.raises(pb.PybootError, match=OUT_OF_ORDER):
        pb.boot(CARS, lambda d, i: slope("mpg ~ wt", d.iloc[i], weights=d["hp"]), 5)


@pytest.mark.parametrize(
    "test",
    [
        pb.cor_test,
        pb.kruskal_test,
        functools.partial(pb.chisq_test, simulate_p_value=True, B=9),
        functools.partial(pb.t_test, paired=True),
        functools.partial(pb.wilcox_test, paired=True, exact=False),
    ],
)
def test_two_series_of_a_test_in_different_orders(test):
    with pytest.warns(pb.PybootWarning, match=f"by position.*{OUT_OF_ORDER}"):
        found = test(SORTED["gear"], CARS["cyl"])
    assert found.statistic == test(SORTED["gear"], CARS["cyl"].to_numpy()).statistic


def test_update_keeps_a_subset_of_positions_on_other_rows():
    fit = pb.update(pb.lm("mpg ~ wt", CARS, subset=range(20)), data=SORTED)
    assert pb.coef(fit)[1] == slope("mpg ~ wt", SORTED.iloc[:20])


def test_predict_takes_underscores_for_dots():
    assert len(pb.predict(pb.lm("mpg ~ wt", CARS), {"wt": [1, np.nan]}, na_action="na_omit")) == 1
