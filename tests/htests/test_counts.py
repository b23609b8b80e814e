"""The tests on counts against SciPy, statsmodels and plain enumeration."""

import itertools
import math

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats

import pyboot as pb


@pytest.mark.parametrize(
    ("x", "n", "p"), [(3, 10, 0.5), (7, 20, 0.3), (2, 10**9, 1e-8), (499_000, 10**6, 0.5)]
)
def test_binom_test(x, n, p):
    ours, theirs = pb.binom_test(x, n, p), stats.binomtest(x, n, p)
    assert_allclose(ours.p_value, theirs.pvalue, rtol=1e-7)
    assert_allclose(ours.conf_int, theirs.proportion_ci(), atol=1e-11)


@pytest.mark.parametrize(("correct", "method"), [(True, "wilsoncc"), (False, "wilson")])
def test_prop_test_of_a_rare_event(correct, method):
    ours = pb.prop_test(30, 10**10, 1e-9, correct=correct)
    assert_allclose(ours.conf_int, stats.binomtest(30, 10**10).proportion_ci(method=method))
    table = np.array([[30, 10**10], [70, 10**10]])
    expected = stats.chi2_contingency(table, correct).pvalue
    assert_allclose(pb.prop_test(table, correct=correct).p_value, expected)


@pytest.mark.parametrize("table", [[[40, 1], [2, 50]], [[1, 300], [200, 2]], [[900, 1], [1, 900]]])
def test_extreme_odds_ratios_are_mended(table):
    with pytest.warns(pb.RDifferenceWarning, match="search stops early"):
        ours = pb.fisher_test(table)
    theirs = stats.contingency.odds_ratio(table)
    assert_allclose(ours.estimate, theirs.statistic, rtol=0.05)
    assert_allclose(ours.conf_int, theirs.confidence_interval(), rtol=0.05)
    assert_allclose(ours.p_value, stats.fisher_exact(table).pvalue, atol=1e-300)


@pytest.mark.parametrize(
    "table",
    [
        [[2, 0, 3], [1, 4, 0], [0, 2, 2]],
        [[2, 2, 2, 2], [2, 2, 2, 2]],
        [[40, 0, 1], [0, 45, 30]],
        [[1, 0, 2, 1], [0, 2, 0, 1], [3, 0, 0, 1]],
        [[1, 2, 3], [5000, 900, 40]],
    ],
)
def test_larger_tables_against_enumeration(table):
    table = np.array(table)
    rows, columns = table.sum(axis=1).tolist(), table.sum(axis=0).tolist()

    def ways(free_rows):
        """Of dealing each column's items into the rows."""
        count = 1
        for left, cells in zip(columns, zip(*free_rows, strict=True), strict=True):
            for cell in cells:
                count, left = count * math.comb(max(left, 0), cell), left - cell
        return count

    def fillings(total):
        cells = itertools.product(*(range(min(total, c) + 1) for c in columns))
        return [row for row in cells if sum(row) == total]

    every = [ways(free) for free in itertools.product(*map(fillings, rows[:-1]))]
    observed = ways(table[:-1].tolist())
    expected = sum(count for count in every if count <= observed) / sum(every)
    for variant in table, table.T, table[::-1, ::-1]:
        assert_allclose(pb.fisher_test(variant).p_value, expected, rtol=1e-9)


def test_too_large_a_table_names_the_way_out():
    with pytest.raises(pb.PybootError, match="simulate_p_value=True"):
        pb.fisher_test(np.full((6, 6), 5000))


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [("holm", "holm"), ("hochberg", "simes-hochberg"), ("BH", "fdr_bh"), ("BY", "fdr_by")],
)
def test_p_adjust(ours, theirs):
    from statsmodels.stats.multitest import multipletests

    p = np.array([0.04, 1e-300, 0.5, 0.04, 0, 1, 1e-17])
    assert_allclose(pb.p_adjust(p, ours), multipletests(p, method=theirs)[1])


def test_p_adjust_keeps_names_and_its_argument():
    p = pb.NamedArray([0.04, 0.01], ["a", "b"])
    assert pb.p_adjust(p)["b"] == 0.02
    assert p["b"] == 0.01


@pytest.mark.parametrize("groups", [2, 3])
def test_glance_has_the_estimate_of_each_group(groups):
    test = pb.prop_test([30, 50, 80][:groups], [200] * groups)
    assert pb.glance(test).equals(pb.tidy(test))
    assert pb.glance(test).filter(like="estimate").iloc[0].tolist() == [0.15, 0.25, 0.4][:groups]
