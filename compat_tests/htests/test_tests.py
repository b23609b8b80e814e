"""Figures, print-outs, warnings and tidy tables of each test against R."""

import warnings

import numpy as np
import pytest

import pyboot as pb

ALTERNATIVES = pytest.mark.parametrize("alternative", ["two.sided", "less", "greater"])


def draw(seed, n, decimals=6, shift=0.0):
    """A sample with one missing value; few decimals give it ties."""
    with pb.with_seed(seed):
        return np.insert(np.round(pb.rnorm(n, shift, 2), decimals), n // 2, np.nan)


@pytest.fixture
def compare(r):
    """Run a test on both sides with the same arguments, from the same seed."""

    def run(name, x, y=None, **options):
        def call():
            function = getattr(pb, f"{name}_test")
            with warnings.catch_warnings(record=True, action="always") as caught:
                test = function(x, **options) if y is None else function(x, y, **options)
            return test, any("has no effect" not in str(w.message) for w in caught)

        def figures():
            test, warned = call()
            fields = "statistic parameter p_value estimate null_value conf_int conf_level stderr"
            found = [getattr(test, field) for field in (*fields.split(), "expected", "stdres")]
            return np.hstack([warned, *(np.ravel(v, "F") for v in found if v is not None)])

        given = {"x": x, "y": y} | options
        variables = {key: value for key, value in given.items() if value is not None}
        listed = ", ".join(f"{key.replace('_', '.')} = {key}" for key in variables)
        code = f"{name}.test({listed})"
        numbers = f"""
            warned <- FALSE
            h <- withCallingHandlers({code}, warning = function(w) warned <<- TRUE)
            as.numeric(c(warned, h$statistic, h$parameter, h$p.value, h$estimate, h$null.value,
                         h$conf.int, attr(h$conf.int, "conf.level"), h$stderr,
                         h$expected, h$stdres))
        """
        # A figure that should be 0, such as rho or Spearman's S, holds only rounding errors.
        r.assert_matches(figures, numbers, atol=1e-14, seed=3, **variables)
        r.assert_prints(lambda: call()[0], code, seed=3, **variables)

    return run


@ALTERNATIVES
@pytest.mark.parametrize(
    ("y", "options"),
    [
        (None, {"mu": 0.5}),
        (draw(2, 7), {}),
        (draw(2, 7), {"var_equal": True, "conf_level": 0.9, "mu": -1.0}),
        (draw(2, 1), {"var_equal": True}),
        (draw(2, 12)[::-1], {"paired": True}),
    ],
)
def test_t(compare, y, options, alternative):
    compare("t", draw(1, 12, shift=1), y, alternative=alternative, **options)


@ALTERNATIVES
def test_var(compare, alternative):
    x = np.append(draw(1, 6), np.inf)
    compare("var", x, draw(2, 140), alternative=alternative, ratio=2.5, conf_level=0.9)


@ALTERNATIVES
@pytest.mark.parametrize(
    ("x", "y", "options"),
    [
        (draw(1, 3), None, {}),
        (draw(1, 7, shift=9), None, {}),
        (draw(1, 49), None, {"mu": 0.3}),
        (draw(1, 50), None, {"correct": False}),
        (draw(1, 70), None, {"exact": True}),
        (draw(3, 20, 0), None, {"mu": 1.0}),
        (draw(3, 4, 0), None, {"conf_level": 0.99}),
        (draw(1, 15, 1), draw(2, 15, 1), {"paired": True, "digits_rank": 7}),
        (draw(1, 2), draw(2, 3), {}),
        (draw(1, 30), draw(2, 11, shift=1), {"mu": -0.4, "conf_level": 0.8}),
        (draw(1, 55), draw(2, 8), {"tol_root": 1e-7}),
        (draw(1, 55), draw(2, 8), {"exact": True}),
        (draw(1, 20, 0), draw(2, 9, 0), {}),
    ],
)
def test_wilcox(compare, x, y, options, alternative):
    compare("wilcox", x, y, alternative=alternative, conf_int=True, **options)


def test_wilcox_ranks_infinite_values(compare):
    compare("wilcox", np.append(draw(1, 5), np.inf), np.append(draw(2, 6), -np.inf))


@ALTERNATIVES
@pytest.mark.parametrize("method", ["pearson", "kendall", "spearman"])
@pytest.mark.parametrize(
    ("n", "decimals", "options"),
    [
        (3, 6, {}),
        (9, 6, {"conf_level": 0.8}),
        (10, 6, {}),
        (30, 6, {"exact": False, "continuity": True}),
        (60, 6, {}),
        (25, 0, {}),
    ],
)
def test_cor(compare, method, n, decimals, options, alternative):
    x = draw(1, n, decimals)
    y = np.round(draw(2, n) + x / 3, decimals)
    compare("cor", x, y, alternative=alternative, method=method, **options)


@pytest.mark.parametrize(("n", "shift"), [(12, 3.0), (25, 2.0), (40, 2.2), (99, 1.0)])
def test_small_p_values_are_rounded_as_in_r(r, n, shift):
    x, noise = draw(1, n, shift=shift), draw(2, n)
    y = x + noise / 2
    ours = [pb.ks_test(x, "pnorm"), pb.var_test(x, noise / 9), pb.cor_test(x, y, method="kendall")]
    code = "list(ks.test(x, 'pnorm'), var.test(x, z / 9), cor.test(x, y, method = 'kendall'))"
    p_values = [test.p_value for test in ours]
    r.assert_matches(p_values, f"sapply({code}, getElement, 'p.value')", x=x, y=y, z=noise)


def test_spearman_beyond_the_series(compare):
    compare("cor", draw(1, 1291, 9), draw(2, 1291, 9), method="spearman")


@pytest.mark.parametrize("method", ["pearson", "kendall", "spearman"])
def test_cor_of_a_constant(compare, method):
    compare("cor", draw(1, 5), np.ones(6), method=method)


@pytest.mark.parametrize("simulate", [False, True])
@pytest.mark.parametrize(
    ("x", "y", "options"),
    [
        (np.array([[12.0, 5], [7, 16]]), None, {}),
        (np.array([[12.0, 5], [7, 16]]), None, {"correct": False}),
        (np.array([[1.0, 0, 3], [2, 2, 0], [0, 1, 0], [4, 0, 1]]), None, {}),
        (np.array([[762.0, 327, 468], [684, 279, 477]]), None, {}),
        (np.array([[4e5, 3e5, 1e5], [400900, 300200, 99500]]), None, {}),
        (np.array([[0.0, 0], [3, 4]]), None, {"correct": False}),
        (np.array([20.0, 15, 25]), None, {}),
        (np.array([2.0, 0, 5, 3]), None, {"p": np.array([4.0, 2, 3, 1]), "rescale_p": True}),
        (draw(1, 60, 0) % 3, draw(2, 60, 0)[::-1] % 2, {}),
    ],
)
def test_chisq(compare, x, y, options, simulate):
    compare("chisq", x, y, simulate_p_value=simulate, B=200, **options)


@ALTERNATIVES
@pytest.mark.parametrize(
    ("x", "y", "options"),
    [
        (draw(1, 12), draw(2, 30, shift=1), {}),
        (draw(1, 25, 0), draw(2, 18, 0), {}),
        (draw(1, 20), draw(2, 25, shift=9), {}),
        (draw(1, 150), draw(2, 90), {}),
        (draw(1, 150, 0), draw(2, 90, 0, shift=1), {}),
        (draw(1, 150, 0), draw(2, 90, 0), {"exact": True}),
        (draw(1, 9, 0), draw(2, 14, 0), {"simulate_p_value": True, "B": 200}),
        (draw(1, 1), "pnorm", {}),
        (draw(1, 40), "pnorm", {"sd": 1.5}),
        (draw(1, 40, 0), "plogis", {}),
        (draw(1, 120), "pnorm", {"sd": 2.0}),
        (draw(1, 120), "pnorm", {"sd": 2.5, "exact": True}),
    ],
)
def test_ks(compare, x, y, options, alternative):
    compare("ks", x, y, alternative=alternative, **options)


@pytest.mark.parametrize(
    ("n", "decimals"), [(3, 6), (4, 6), (5, 6), (6, 0), (11, 6), (12, 6), (300, 0), (5000, 2)]
)
def test_shapiro(compare, n, decimals):
    compare("shapiro", draw(1, n, decimals))


def test_kruskal(r):
    x, g = draw(1, 40, 0), draw(2, 40, 0)[::-1] % 4
    r.assert_matches(pb.kruskal_test(x, g), "kruskal.test(x, g)", x=x, g=g)
    r.assert_prints(pb.kruskal_test(x, g), "kruskal.test(x, g)", x=x, g=g)
    ours = pb.kruskal_test([x[:9], x[9:25], g])
    r.assert_matches(ours.p_value, "kruskal.test(list(x[1:9], x[10:25], g))$p.value", x=x, g=g)


@pytest.mark.parametrize(
    ("name", "formula", "data", "subset"),
    [
        ("kruskal", "Ozone ~ Month", "airquality", None),
        ("kruskal", "len ~ interaction(supp, dose)", "ToothGrowth", "len > 6"),
        ("t", "len ~ supp", "ToothGrowth", None),
        ("t", "log(Ozone) ~ Month", "airquality", "Month %in% c(5, 8)"),
        ("t", "Ozone ~ 1", "airquality", None),
        ("t", "Pair(Ozone, Temp) ~ 1", "airquality", None),
        ("wilcox", "Ozone ~ Wind > 10", "airquality", None),
        ("wilcox", "Pair(Ozone, Temp) ~ 1", "airquality", None),
        ("var", "Sepal.Width ~ Species", "iris", "Species != 'setosa'"),
        ("cor", "~ Ozone + log(Wind)", "airquality", "Month > 6"),
        ("ks", "len ~ supp", "ToothGrowth", None),
    ],
)
def test_formulas(r, name, formula, data, subset):
    test = getattr(pb, f"{name}_test")(formula, data=pb.data(data), subset=subset)
    code = f"{name}.test({formula}, data = {data}, subset = {subset or 'NULL'})"
    r.assert_matches(test, f"h <- unclass({code}); h[setdiff(names(h), c('response', 'groups'))]")
    for digits in (3, 7, 10):
        pb.options(digits=digits)
        r.assert_prints(test, code, digits=digits)
    r.assert_matches(pb.tidy(test), f"as.data.frame(suppressMessages(broom::tidy({code})))")


def test_var_of_two_fits(r):
    cars = pb.data("cars")
    test = pb.var_test(pb.lm("dist ~ speed", data=cars), pb.lm("dist ~ 1", data=cars))
    r.assert_matches(test.p_value, "var.test(lm(dist ~ speed, cars), lm(dist ~ 1, cars))$p.value")
