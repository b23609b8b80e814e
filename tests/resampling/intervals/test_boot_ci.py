import dataclasses
import math
import pickle
import warnings

import numpy as np
import pytest

import pyboot as pb

X = np.array([3.1, 5.2, 7.3, 18.4, 43.5, 85.6, 91.7, 98.8, 100.9, 130.1, 230.2, 487.3])
FOUR = ["normal", "basic", "percent", "bca"]
pytestmark = pytest.mark.filterwarnings("ignore:extreme order statistics")


def run(statistic=pb.mean, R=499, data=X, **options):
    pb.set_seed(1)
    with warnings.catch_warnings(action="ignore", category=pb.PybootWarning):
        return pb.boot(data, statistic, R, **options)


def two(d, i):
    return {"mean": d[i].mean(), "variance": d[i].var(ddof=1) / len(i)}


def present(ci):
    return [each.kind for each in ci.intervals()]


def test_the_second_statistic_is_a_variance_only_on_request():
    b = run(two)
    assert present(pb.boot_ci(b)) == FOUR
    assert 'use type="stud"' in str(pb.boot_ci(b))
    expected = pb.boot_ci(b, type="stud").student.matrix
    for options in (
        {"index": (0, 1)},
        {"index": ["mean", "t2*"]},
        {"var_t": b.t[:, 1]},
        {"index": 0, "var_t0": b.t0[1], "var_t": b.t[:, 1]},
    ):
        assert np.array_equal(pb.boot_ci(b, **options).student.matrix, expected)


@pytest.mark.parametrize("index", [None, (0, 1)])
def test_a_missing_second_statistic_does_not_thin_the_first(index):
    b = run(lambda d, i: (d[i].mean(), np.nan if i[0] < 3 else d[i].var()))
    with pytest.warns(pb.PybootWarning) as caught:
        ci = pb.boot_ci(b, index=index)
    assert any(each.category is pb.RDifferenceWarning for each in caught)
    assert ci.R == 499
    assert np.array_equal(ci.percent.matrix, pb.boot_ci(b, index=0).percent.matrix)


@pytest.mark.parametrize("index", [1, 1.0, np.int64(1), [1], "variance", "t2", "t2*"])
def test_the_statistic_is_named(index):
    ci = pb.boot_ci(run(two), type="perc", index=index)
    assert "t2*, variance, index=1" in str(ci)
    assert "t2*, variance, index=1" in repr(ci.percent)


def test_shapes_follow_conf():
    b = run()
    assert type(pb.boot_ci(b).bca.lower) is float
    assert pb.boot_ci(b, [0.9]).bca.upper.shape == (1,)
    ci = pb.boot_ci(b, (0.8, 0.9))
    assert (ci.normal.matrix.shape, ci.bca.matrix.shape) == ((2, 3), (2, 5))
    assert pb.tidy(ci)["conf.low"].tolist()[-2:] == ci.bca.lower.tolist()


@pytest.mark.parametrize(
    ("word", "kind"),
    [("BCa", "bca"), ("percentile", "percent"), ("percent", "percent"), ("Normal", "normal")],
)
def test_plain_spellings(word, kind):
    assert present(pb.boot_ci(run(), type=word)) == [kind]


def test_missing_replicates_are_counted():
    b = run(lambda d, i: np.nan if i[0] == 1 else d[i].mean())
    missing = np.isnan(b.t).sum()
    with pytest.warns(pb.PybootWarning, match=f"{missing} of 499 replicates are missing") as caught:
        ci = pb.boot_ci(b)
    assert [each.filename for each in caught] == [__file__]
    assert f"{missing} of 499 replicates are missing" in str(ci)


@pytest.mark.parametrize("conf", [0.95, 0.951])
def test_infinite_replicates_keep_their_place(conf):
    b = run(lambda d, i: np.inf if d[i].mean() > 160 else d[i].mean(), R=999)
    with pytest.warns(pb.PybootWarning) as caught:
        ci = pb.boot_ci(b, conf)
    assert any(each.category is pb.RDifferenceWarning for each in caught)
    assert (ci.percent.upper, ci.bca.upper, ci.basic.lower) == (np.inf, np.inf, -np.inf)
    assert ci.percent.lower == pytest.approx(pb.boot_ci(run(R=999), conf).percent.lower)
    assert "No Normal interval. Some replicates are infinite" in str(ci)


def test_a_variance_of_zero_keeps_its_place():
    b = run(two, data=np.array([1.0, 1, 1, 2, 9]))
    with pytest.warns(pb.RDifferenceWarning, match="variance of 0"):
        assert pb.boot_ci(b, type="stud").student.upper == np.inf


def test_parametric_and_time_series_give_the_intervals_that_exist():
    parametric = run(sim="parametric", ran_gen=lambda d, rate: pb.rexp(12, rate), mle=0.01)
    for b in (parametric, pb.tsboot(X, pb.mean, 199, l=3, sim="fixed")):
        assert present(pb.boot_ci(b)) == FOUR[:3]
        with pytest.raises(pb.PybootError, match=r"parametric|time-series"):
            pb.boot_ci(b, type="bca")


def test_the_other_intervals_survive_an_undefined_bca():
    with pytest.warns(pb.PybootWarning, match="No BCa interval. None of the 499"):
        ci = pb.boot_ci(run(lambda d, i: d[i].min()))
    assert present(ci) == FOUR[:3]
    assert "bias correction is infinite" in str(ci)


def test_bca_with_fewer_finite_replicates_than_rows_uses_the_jackknife():
    b = run(lambda d, i: np.nan if len(i) == 12 and i[0] > 4 else d[i].std(), R=14)
    with pytest.warns(pb.PybootWarning, match="missing"):
        found, expected = (
            pb.boot_ci(b, 0.5, "bca", L=L) for L in (None, pb.empinf(b, type="jack"))
        )
    assert np.array_equal(found.bca.matrix, expected.bca.matrix)


def test_the_jackknife_gets_the_extra_arguments():
    b = run(lambda d, i, sign=1: sign * d[i].mean(), R=11, sign=-1)
    expected = pb.boot_ci(b, 0.5, "bca", L=X.mean() - X).bca.matrix
    with pytest.warns(pb.RDifferenceWarning, match="uses sign as given to boot"):
        assert pb.boot_ci(b, 0.5, "bca").bca.matrix == pytest.approx(expected)
    assert pb.boot_ci(b, 0.5, "bca", sign=-1).bca.matrix == pytest.approx(expected)


def test_bca_after_simple_uses_the_resamples_that_were_drawn():
    b = run(lambda d, i: d[i].mean(), simple=True)
    with pytest.warns(pb.RDifferenceWarning):
        found = pb.boot_ci(b, type="bca").bca.matrix
    assert found == pytest.approx(pb.boot_ci(b, type="bca", L=X - X.mean()).bca.matrix)


def test_antithetic_influence_values_serve_the_first_statistic_only():
    b = run(two, R=500, sim="antithetic")
    with pytest.warns(pb.RDifferenceWarning, match="belong to the first"):
        found = pb.boot_ci(b, type="bca", index=1).bca.matrix
    assert np.array_equal(found, pb.boot_ci(b, 0.95, "bca", 1, L=pb.empinf(b, index=1)).bca.matrix)


@pytest.mark.parametrize("scale", [2.0**-500, 2.0**-40, 2.0**500])
def test_intervals_scale_with_the_data(scale):
    unit, scaled = (pb.boot_ci(run(lambda d, i: d[i].mean(), data=X * k)) for k in (1, scale))
    assert pb.tidy(scaled)["conf.high"].to_numpy() / scale == pytest.approx(
        pb.tidy(unit)["conf.high"].to_numpy()
    )


def test_an_argument_that_no_chosen_interval_uses():
    with pytest.warns(pb.PybootWarning, match="L has no effect"):
        pb.boot_ci(run(), type="perc", L=X)


def test_transformations():
    b = run()
    by_number = pb.boot_ci(b, h=math.log, hinv=math.exp)
    assert by_number.basic.matrix == pytest.approx(
        pb.boot_ci(b, h=np.log, hinv=np.exp).basic.matrix
    )
    decreasing = pb.boot_ci(b, h=np.reciprocal, hinv=np.reciprocal)
    assert all(each.lower < each.upper for each in decreasing.intervals())
    with pytest.warns(pb.PybootWarning, match="without hdot"):
        pb.boot_ci(run(two), type="stud", h=np.log)


def test_the_result_is_immutable_picklable_and_escaped():
    b = run(lambda d, i: {"<b>": d[i].mean()})
    state = pb.get_rng_state()
    ci = pb.boot_ci(b)
    assert np.array_equal(pb.get_rng_state(), state)
    assert str(pickle.loads(pickle.dumps(ci))) == str(ci)
    assert "&lt;b&gt;" in ci._repr_html_()
    assert not ci.bca.matrix.flags.writeable
    with pytest.raises(dataclasses.FrozenInstanceError):
        ci.R = 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"conf": 95}, "conf must lie between 0 and 1, got 95. For a 95% interval use conf=0.95."),
        ({"conf": []}, "at least one level"),
        ({"conf": np.nan}, "conf must be finite"),
        ({"conf": "high"}, "conf must hold numbers"),
        ({"type": "bcaa"}, "Did you mean 'bca'"),
        ({"type": "b"}, "type must be among"),
        ({"type": None}, "type must be among"),
        ({"index": 2}, "R's index=2 is index=1"),
        ({"index": -1}, "position from 0 to 1"),
        ({"index": np.nan}, "position from 0 to 1"),
        ({"index": True}, "position or the name"),
        ({"index": "man"}, "Did you mean 'mean'"),
        ({"index": (0, 1, 0)}, "confint"),
        ({"index": 0, "type": "stud"}, "needs the statistic's variance"),
        ({"t": np.ones(499)}, "t and t0 go together"),
        ({"t": [1, 2], "t0": 1}, "each of the 499 replicates"),
        ({"var_t0": -1}, "at least 0"),
        ({"L": [1, 2]}, "each of the 12"),
        ({"L": X * np.nan}, "finite influence values"),
        ({"h": "log"}, "h must be a function"),
        ({"h": np.sum, "type": "perc"}, "one number for each"),
        ({"h": lambda t: np.log(-t)}, "outside its domain"),
        ({"hdot": np.log}, "needs h"),
        ({"level": 0.9}, "Did you mean 'conf'"),
    ],
)
def test_bad_arguments(options, message):
    with pytest.raises(pb.PybootError, match=message):
        pb.boot_ci(run(two), **options)


@pytest.mark.parametrize("function", [pb.boot_ci, pb.norm_ci, pb.confint])
@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"data": -np.ones(5)}, "All 499 replicates are equal to -1"),
        ({"statistic": lambda d, i: 1.0 if len(set(i)) == 12 else np.inf}, "are inf, .* separated"),
        ({"statistic": lambda d, i: 1.0 if i[0] == 0 and i[-1] == 11 else np.nan, "R": 3}, "All 3"),
        ({"R": 1}, "Too few replicates"),
        ({"weights": X}, "imp_quantile"),
        ({"sim": "permutation"}, "p-value"),
    ],
)
def test_results_that_give_no_interval(function, options, message):
    with pytest.raises(pb.PybootError, match=message):
        function(run(**options))


def test_confint_falls_back_on_percentiles_and_says_so():
    b = run(lambda d, i: (d[i].mean(), d[i].min(), 1.0))
    with pytest.warns(pb.PybootWarning) as caught:
        table = pb.confint(b)
    assert any("Using 'perc' instead" in str(each.message) for each in caught)
    assert str(table).startswith("Bootstrap percent confidence intervals")
    assert table.loc["t1*", "2.5 %"] == pb.boot_ci(b, index=0).percent.lower
    assert table.loc["t3*"].isna().all()
