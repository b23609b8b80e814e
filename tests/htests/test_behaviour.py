"""What the tests do beyond R's figures: input forms, departures from R, limits and messages."""

import itertools
import math
import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import pyboot as pb

X = [1.1, 2.3, 3.2, 4.9, 2.05, 8.4]
Y = [2.0, 5.3, 7.5, 9.7, 4.0, 4.4]
FRAME = pd.DataFrame({"v": X + Y, "g": ["Boy"] * 6 + ["Girl"] * 6, "k": [1, 2, 3] * 4})
TWO_SAMPLE = [pb.t_test, pb.var_test, pb.wilcox_test, pb.ks_test]


@pytest.mark.parametrize("test", [*TWO_SAMPLE, pb.cor_test])
def test_data_as_users_hold_it(test):
    expected = test(X, Y).p_value
    odd = pd.Series([*X, None], index=[3] * 7, dtype="Float64")
    assert test(odd, pl.Series([*Y, None])).p_value == expected
    assert test(np.array(X)[:, None], tuple(Y)).p_value == expected


@pytest.mark.parametrize("test", [*TWO_SAMPLE, pb.kruskal_test])
def test_ways_to_give_a_formula(test):
    expected = (test([X, Y]) if test is pb.kruskal_test else test(X, Y)).p_value
    v, g = X + Y, FRAME["g"]  # noqa: F841  (the formula finds them)
    assert test("v ~ g").p_value == expected
    assert test("v ~ g", FRAME).p_value == expected
    assert test(formula="v ~ g", data=pl.DataFrame(FRAME.to_dict("list"))).p_value == expected


def test_kruskal_takes_samples_in_any_container():
    expected = pb.kruskal_test(FRAME["v"], FRAME["g"]).statistic
    samples = {"a": X, "b": Y}
    for given in (samples, pd.DataFrame(samples), pl.DataFrame(samples), (X, [*Y, None])):
        assert pb.kruskal_test(given).statistic == expected


@pytest.mark.parametrize("labels", [(0, 7, 1023), (-1, 0, 1), (5, 2**40, 9), (0.5, 1, 2), "abc"])
def test_kruskal_does_not_depend_on_the_labels_of_groups(labels):
    test = pb.kruskal_test("v ~ k", FRAME.assign(k=list(labels) * 4))
    expected = pb.kruskal_test([FRAME["v"][k::3] for k in range(3)])
    assert (test.statistic, test.parameter) == (pytest.approx(expected.statistic), 2)


def test_kruskal_ties_values_that_are_equal_to_15_digits():
    x, g = [0.3] * 6 + [0.1 + 0.2] * 5 + [1], [0] * 6 + [1] * 6
    with pytest.warns(pb.RDifferenceWarning, match="15th digit"):
        test = pb.kruskal_test(x, g)
    assert test.statistic == pb.kruskal_test([0.3] * 11 + [1], g).statistic == pytest.approx(1)


def test_kendall_ties_repeated_values_that_are_equal_to_15_digits():
    with pytest.warns(pb.RDifferenceWarning, match="15th digit"):
        test = pb.cor_test([0.3, 0.3, 0.1 + 0.2, 0.1 + 0.2, 1, 2], Y, method="kendall", exact=False)
    assert test.statistic == pb.cor_test([0.3] * 4 + [1, 2], Y, method="k", exact=False).statistic


def test_a_far_exact_ks_p_value_keeps_its_digits():
    with pytest.warns(pb.RDifferenceWarning, match="1 - p"):
        test = pb.ks_test(np.linspace(0.95, 0.99, 120), pb.punif, exact=True)
    assert 2 * 0.05**120 <= test.p_value < 1e-150


def test_kendall_has_a_z_for_two_pairs():
    with pytest.warns(pb.RDifferenceWarning, match="two pairs"):
        test = pb.cor_test([1, 2], [3, 5], method="kendall", exact=False)
    assert test.statistic == 1


def test_an_exact_kendall_p_value_is_never_negative():
    for n in range(20, 50):
        assert 0 <= pb.cor_test(range(n), range(n), "greater", "kendall").p_value < 1e-13


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("var_equal", lambda: pb.t_test(X, Y, paired=True, var_equal=True)),
        ("conf_level", lambda: pb.wilcox_test(X, conf_level=0.9)),
        ("tol_root", lambda: pb.wilcox_test(X, tol_root=1e-6)),
        ("exact", lambda: pb.cor_test(X, Y, exact=True)),
        ("continuity", lambda: pb.cor_test(X, Y, continuity=True)),
        ("conf_level", lambda: pb.cor_test(X, Y, method="spearman", conf_level=0.9)),
        ("B", lambda: pb.chisq_test([20, 30], B=99)),
        ("rescale_p", lambda: pb.chisq_test([20, 30], rescale_p=True)),
        ("B", lambda: pb.ks_test(X, Y, B=99)),
    ],
)
def test_an_argument_without_effect_is_named(name, call):
    with pytest.warns(pb.PybootWarning, match=f"^{name} has no effect") as caught:
        call()
    assert [warning.filename for warning in caught] == [__file__]


@pytest.mark.parametrize("alternative", ["two.sided", "less", "greater"])
def test_exact_ks_with_ties_is_the_share_of_all_splits(alternative):
    pooled = np.array([1, 1, 2, 4, 1, 2, 3, 3, 5])
    splits = [
        pb.ks_test(pooled[list(i)], np.delete(pooled, i), alternative=alternative)
        for i in itertools.combinations(range(9), 4)
    ]
    extreme = [split.statistic > splits[0].statistic - 1e-9 for split in splits]
    assert splits[0].p_value == pytest.approx(np.mean(extreme))


def test_ks_names_the_groups_as_they_are():
    with pytest.warns(pb.RDifferenceWarning, match="garbles"):
        claim = pb.ks_test("v ~ g", data=FRAME, alternative="greater").alternative
    assert claim == "the CDF of Boy lies above that of Girl"


def test_ordered_factors_can_be_ranked():
    grades = pd.Categorical(list("lmhhlm"), categories=list("lmh"), ordered=True)
    g = [0, 0, 1, 1, 0, 1]
    assert pb.kruskal_test(grades, g).statistic == pb.kruskal_test([0, 1, 2, 2, 0, 1], g).statistic


def test_chisq_keeps_labels():
    tips = pb.data("tips")
    crossed = pb.chisq_test(tips["sex"], tips["day"])
    assert crossed.observed.loc["Male", "Sat"] == 59
    for same in (
        pb.chisq_test(pd.crosstab(tips["sex"], tips["day"])),
        pb.chisq_test("~ sex + day", tips),
    ):
        assert same.stdres.loc["Male", "Sat"] == crossed.stdres.loc["Male", "Sat"]
    assert pb.chisq_test(tips["sex"].value_counts()).expected["Female"] == 122


def test_a_result_is_immutable_and_pickles():
    counts = np.array([10.0, 20.0])
    test = pb.chisq_test(counts)
    counts[0] = 0
    assert test.observed[0] == 10
    assert "data:  counts\n" in str(pickle.loads(pickle.dumps(test)))
    with pytest.raises(AttributeError):
        test.p_value = 0


@pytest.mark.parametrize(
    ("test", "cause"),
    [
        (lambda: pb.kruskal_test([[1, 1], [1, 1, 1]]), "All 5 values are equal"),
        (lambda: pb.t_test([0, 0, 0], [0, 0]), "All the values are 0"),
        (lambda: pb.t_test([1, 2], [1, 2], paired=True), "All the differences are 0"),
        (lambda: pb.var_test([1, 1, 1], [2, 2]), "Both variances are 0"),
        (lambda: pb.wilcox_test([1, 1], [1, 1], exact=False), "are tied"),
        (lambda: pb.wilcox_test([0, 0], exact=False), "differences are 0"),
        (lambda: pb.cor_test([1, 1, 1], [1, 2, 3]), "standard deviation is zero"),
        (lambda: pb.cor_test([1, 2], [1, 2], method="spearman", exact=False), "Two pairs"),
        (lambda: pb.chisq_test([[0, 0], [10, 30]]), "empty rows and columns"),
        (lambda: pb.chisq_test([1, 9], p=[0, 1], simulate_p_value=True), "whose p is 0"),
    ],
)
def test_a_p_value_of_nan_comes_with_its_cause(test, cause):
    with pytest.warns(pb.PybootWarning, match=cause):
        assert np.isnan(test().p_value)


def test_tied_samples_have_no_interval():
    with pytest.warns(pb.PybootWarning, match="zero or tied"):
        assert np.isnan(pb.wilcox_test([1, 1], [2, 2], exact=False, conf_int=True).conf_int).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pb.t_test([1]), "at least 2 non-missing"),
        (lambda: pb.t_test([3, 3, 3]), "essentially constant"),
        (lambda: pb.t_test([1, 2, np.inf]), "x must be finite"),
        (lambda: pb.t_test(["1", "2"]), "x must hold numbers"),
        (lambda: pb.t_test(X, paired=True), "y must be given"),
        (lambda: pb.t_test(X, Y[1:], paired=True), "same length, got 6 and 5"),
        (lambda: pb.t_test(X, conf_level=95), "conf_level=0.95"),
        (lambda: pb.t_test(X, alternative="both"), "alternative must be one of"),
        (lambda: pb.t_test(X, Y, equal_var=True), "no argument 'equal_var'"),
        (lambda: pb.t_test(X, Y, data=FRAME), "be a formula"),
        (lambda: pb.t_test(X, subset=[0, 1]), "when subset is given"),
        (lambda: pb.t_test("v ~ g", FRAME, paired=True), "Pair"),
        (lambda: pb.t_test("v ~ k", FRAME), "k must have exactly 2 levels"),
        (lambda: pb.t_test("v ~ g + k", FRAME), "y ~ group"),
        (lambda: pb.t_test("g ~ 1", FRAME), "g must hold numbers"),
        (lambda: pb.var_test(X), "two independent samples"),
        (lambda: pb.var_test(X, Y, ratio=0), "ratio must be positive"),
        (lambda: pb.kruskal_test(X), "list of samples"),
        (lambda: pb.kruskal_test(X, Y[1:]), "x and g must have the same length"),
        (lambda: pb.kruskal_test(X, [1] * 6), "at least 2 groups"),
        (lambda: pb.kruskal_test([X, []]), "Each sample"),
        (lambda: pb.wilcox_test([np.nan]), "at least 1 non-missing"),
        (lambda: pb.wilcox_test([1, np.inf], conf_int=True), "finite"),
        (lambda: pb.wilcox_test(np.arange(1, 2000), exact=True), "exact=False"),
        (lambda: pb.wilcox_test(np.arange(999), np.arange(999) + 0.5, exact=True), "exact=False"),
        (lambda: pb.cor_test(X), "y must hold numbers"),
        (lambda: pb.cor_test([1, 2], [2, 1]), "at least 3"),
        (lambda: pb.cor_test("v ~ k", FRAME), r"~ u \+ v"),
        (lambda: pb.chisq_test([1, -1]), "must hold counts"),
        (lambda: pb.chisq_test(FRAME.groupby(["g", "k"]).size()), "unstack"),
        (lambda: pb.chisq_test([[1e8, 1], [1, 1]], simulate_p_value=True), "at most 1e8"),
        (lambda: pb.chisq_test([5]), "at least 2 counts"),
        (lambda: pb.chisq_test([5, 6], p=[1, 2]), "rescale_p=True"),
        (lambda: pb.chisq_test({"a": 9, "b": 8}, p={"b": 0.4, "a": 0.6}), "in the order of x"),
        (lambda: pb.chisq_test([[5, 6], [7, 8]], p=[0.5, 0.5]), "p must be left out"),
        (lambda: pb.chisq_test(X, ["a"] * 6), "y must have at least 2 levels"),
        (lambda: pb.chisq_test(X, simulate_p_value=True), "whole counts"),
        (lambda: pb.chisq_test([1e7, 1e7], simulate_p_value=True), "B must be at most"),
        (lambda: pb.ks_test(X), "second sample or a distribution"),
        (lambda: pb.ks_test(X, "norm"), "Did you mean 'pnorm'"),
        (lambda: pb.ks_test(X, lambda x: x), "return a probability"),
        (lambda: pb.ks_test(X, "pgamma"), "shape"),
        (lambda: pb.ks_test(X, "pnorm", sdev=2), "sdev"),
        (lambda: pb.ks_test(X, Y, sd=2), "no parameters"),
        (lambda: pb.ks_test(X, "pnorm", simulate_p_value=True), "for one sample"),
        (lambda: pb.shapiro_test([1, 2]), "at least 3"),
        (lambda: pb.shapiro_test(np.arange(5001)), "at most 5000"),
        (lambda: pb.shapiro_test([2, 2, 2]), "identical"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(pb.PybootError, match=message):
        call()


@pytest.mark.parametrize("test", [*TWO_SAMPLE, pb.cor_test, pb.kruskal_test, pb.chisq_test])
@pytest.mark.filterwarnings("ignore::pyboot.PybootWarning", "error::RuntimeWarning")
def test_odd_input_gives_a_p_value_or_our_error(test):
    odd = [None, [], 3, object(), {}, X, [0] * 6, [np.nan] * 6, [np.inf, -np.inf] * 3,
           [1e308, -1e308] * 3, [1e-320, 0] * 3, ["a", "b"] * 3, [True, False] * 3,
           np.ones((2, 3)), np.ones((2, 2, 2)), FRAME]  # fmt: skip
    for x, y in itertools.product(odd, repeat=2):
        try:
            result = test(x, y)
        except pb.PybootError:
            continue
        assert math.isnan(result.p_value) or 0 <= result.p_value <= 1
        assert "p-value" in str(result)
