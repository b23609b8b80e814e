"""prop_test, binom_test, fisher_test and p_adjust against R."""

import numpy as np
import pytest

import pyboot as pb

ALTERNATIVES = pytest.mark.parametrize("alternative", ["two.sided", "less", "greater"])
pytestmark = pytest.mark.filterwarnings("ignore:Chi-squared|.* has no effect")
JOB = [[1, 3, 10, 6], [2, 3, 10, 7], [1, 6, 14, 12], [0, 1, 9, 11]]


def compare(r, name, x, n=None, p=None, **options):
    """The figures and the print-out. The arguments' names show in the line "data:"."""
    x = np.array(x, dtype=float)
    n, p = (None if v is None else np.array(v, dtype=float) for v in (n, p))

    def run():
        if name == "fisher":
            return pb.fisher_test(x, **options)
        if name == "binom":
            return pb.binom_test(x, n, p, **options)
        return pb.prop_test(x, n, p, **options)

    def figures():
        fields = ["statistic", "parameter", "p_value", "estimate", "null_value", "conf_int"]
        test = run()
        return np.hstack([v for field in fields if (v := getattr(test, field)) is not None])

    given = {key: v for key, v in ({"x": x, "n": n, "p": p} | options).items() if v is not None}
    listed = ", ".join(f"{key.rstrip('_').replace('_', '.')} = {key}" for key in given)
    code = f"{name}.test({listed})"
    fields = "c('statistic', 'parameter', 'p.value', 'estimate', 'null.value', 'conf.int')"
    r.assert_matches(figures, f"unname(unlist({code}[{fields}]))", 1e-9, 2, atol=1e-28, **given)
    if figures()[0] > 1e-28:  # else the statistic is 0 but for rounding
        r.assert_prints(run, code, seed=2, **given)


@ALTERNATIVES
@pytest.mark.parametrize(
    ("x", "n", "options"),
    [
        (42, 100, {}),
        (50, 100, {}),
        (0, 12, {"p": 0.2}),
        (12, 12, {"correct": False, "conf_level": 0.8}),
        ([15, 25], [50, 60], {}),
        ([10, 11], [30, 31], {}),
        ([1, 9], [9, 9], {"correct": False}),
        ([15, 25], [50, 50], {"p": [0.4, 0.5]}),
        ([83, 90, 129, 70], [86, 93, 136, 82], {}),
        ([[12, 5], [7, 16]], None, {}),
    ],
)
def test_prop_test(r, x, n, options, alternative):
    compare(r, "prop", x, n, alternative=alternative, **options)


@ALTERNATIVES
@pytest.mark.parametrize(
    ("x", "n", "p"),
    [(682, 925, 0.75), (3, 10, 0.5), (0, 9, 0.3), (9, 9, 0.3), (4, 13, 0.3), (620, 100_000, 0.005)],
)
def test_binom_test(r, x, n, p, alternative):
    compare(r, "binom", x, n, p, alternative=alternative, conf_level=0.9)


@ALTERNATIVES
@pytest.mark.parametrize(
    ("x", "options"),
    [
        ([[3, 1], [1, 3]], {}),
        ([[2, 15], [10, 3]], {"conf_level": 0.99}),
        ([[2, 15], [10, 3]], {"conf_int": False}),
        ([[0, 5], [4, 2]], {}),
        ([[0, 0], [4, 2]], {}),
        ([[310, 420], [275, 290]], {"or_": 0.7}),
    ],
)
def test_fisher_test(r, x, options, alternative):
    compare(r, "fisher", x, alternative=alternative, **options)


@pytest.mark.parametrize("options", [{}, {"simulate_p_value": True, "B": 500}])
@pytest.mark.parametrize("shape", [None, (2, 3), (3, 3), (5, 2), (2, 9), (4, 5)])
def test_fisher_test_of_larger_tables(r, shape, options):
    with pb.with_seed(8):
        x = JOB if shape is None else pb.rpois(shape[0] * shape[1], 2.5).reshape(shape)
    compare(r, "fisher", x, **options)


def test_tidy_tests(r):
    cars = pb.data("mtcars")
    for ours, code in [
        (pb.fisher_test(cars["am"], cars["vs"]), "fisher.test(mtcars$am, mtcars$vs)"),
        (pb.fisher_test("~ cyl + gear", cars), "fisher.test(mtcars$cyl, mtcars$gear)"),
        (pb.binom_test([12, 5]), "binom.test(c(12, 5))"),
        (pb.prop_test([15, 25], [50, 50]), "prop.test(c(15, 25), c(50, 50))"),
    ]:
        r.assert_matches(pb.tidy(ours), f"as.data.frame(lapply(broom::tidy({code}), unname))")


@pytest.mark.parametrize(
    "method", ["holm", "hochberg", "hommel", "bonferroni", "BH", "BY", "fdr", "none"]
)
def test_p_adjust(r, method):
    with pb.with_seed(123):
        p = np.append(np.round(2 * pb.pnorm(-abs(pb.rnorm(20, [0, 3]))), 4), np.nan)
    ours = np.hstack(
        [pb.p_adjust(p, method), pb.p_adjust(p, method, 40), pb.p_adjust(p[:2], method)]
    )
    r.assert_matches(
        ours, "c(p.adjust(p, m), p.adjust(p, m, 40), p.adjust(p[1:2], m))", p=p, m=method
    )
