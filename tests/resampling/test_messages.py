"""Bad input and porting mistakes: each gets a message that names the cause."""

import functools

import numpy as np
import pandas as pd
import polars as pl
import pytest

import pyboot as pb
from tests.resampling.helpers import GROUPS, X, mean_at

FRAME = pd.DataFrame({"x": X, "group": GROUPS})
PARAMETRIC = {"sim": "parametric", "statistic": pb.mean}

BAD_BOOT = [
    ({"data": [X, X]}, "list of 2 samples.*strata="),
    ({"data": [list(X), [1, 2]]}, "strata="),
    ({"data": [FRAME.iloc[:2]] * 6}, "list of 6 samples.*cluster="),
    ({"data": {"a": X, "b": X[:5]}}, "one length.*'b': 5.*strata="),
    ({"data": {"a": X, "b": 2}}, r"data\['b'\] must be a vector.*extra argument"),
    ({"data": {}}, "at least two rows"),
    ({"data": {"a": X}, "statistic": pb.mean}, "which column"),
    ({"data": [[1, 2, 3], [4, 5, 6], [7, 8, 9]]}, "list of 3 samples.*np.array"),
    ({"strata": np.ma.masked_equal(GROUPS, 1)}, "strata must have no missing values, got 4"),
    ({"cluster": np.ma.masked_greater(X, 200)}, "cluster must have no missing values, got 2"),
    ({"cluster": list(np.ma.masked_greater(X, 200))}, "cluster must have no missing values"),
    ({"data": [1.0]}, "at least two rows"),
    ({"data": []}, "at least two rows"),
    ({"data": FRAME.iloc[:0]}, "at least two rows"),
    ({"data": None}, "data must be a vector"),
    ({"data": 3.0}, "data must be a vector"),
    ({"data": "abc"}, "data must be a vector"),
    ({"data": {1, 2, 3}}, "data must be a vector"),
    ({"data": ["a", "b"], "statistic": pb.mean}, "must hold numbers"),
    ({"data": range(10**13)}, "GB"),
    ({"statistic": "mean"}, "statistic must be a function"),
    *(
        ({"statistic": function}, r"takes no indices. Write lambda d, i: [\w.]+\(d\[i\]\)")
        for function in (np.std, np.median, np.max, sum, max, len, pb.quantile, pb.sum)
    ),
    ({"statistic": np.mean}, r"Write lambda d, i: np\.mean\(d\[i\]\)"),
    ({"statistic": lambda d: d.mean()}, "takes no indices"),
    ({"statistic": lambda d, axis=None: d.mean(axis)}, "takes no indices"),
    ({"statistic": functools.partial(np.std, ddof=1)}, "takes no indices"),
    ({"statistic": np.ndarray.mean}, "takes no indices"),
    ({"statistic": pb.mean, "m": 1}, "takes no indices"),
    ({"statistic": lambda d, i, scale: 1}, "missing a required argument: 'scale'"),
    ({"stratum": GROUPS}, "Did you mean 'strata'"),
    ({"random_state": 1}, "call pb.set_seed first"),
    ({"statistic": pb.mean, "stratum": GROUPS}, "Did you mean 'strata'"),
    ({"statistic": lambda d, i: None}, "explicit return"),
    ({"statistic": lambda d, i: []}, "at least one number"),
    ({"statistic": lambda d, i: "a"}, "must hold numbers"),
    ({"statistic": lambda d, i: np.unique(i)}, r"must return 12 value\(s\) each time"),
    ({"statistic": lambda d, i: {"a": 1} if i[0] == 0 else {"a": 1, "b": 2}}, "must return 1"),
    ({"statistic": lambda d, i: {"a": 1, "b": 2} if i[0] == 0 else {"c": 1}}, "must return 2"),
    ({"statistic": pb.weighted_mean}, 'stype must be "w" or "f".*indices for weights'),
    ({"statistic": pb.corr, "data": FRAME}, 'stype must be "w" or "f"'),
    ({"statistic": lambda scale, d: 1, "scale": 2}, "must accept the call"),
    ({"statistic": pb.mean, "stype": "w"}, "weighted_mean"),
    ({"statistic": lambda d, i: d[i].mean(), "vectorized": True}, "axis=1"),
    ({"statistic": lambda d, i: np.array([i[:, 0], i[:, 1]]), "vectorized": True}, "one row for"),
    *(({"R": R}, "R must") for R in (0, -1, 2.5, np.nan, np.inf, "9", None, [], [3, 4], True)),
    ({"R": 1e13}, r"would need [\d,.]+ GB"),
    ({"data": np.zeros(10**6), "R": 1e6, "sim": "balanced"}, r"would need [\d,.]+ GB"),
    ({"sim": "bayes"}, "sim must be one of"),
    ({"stype": "x"}, "stype must be one of"),
    ({"strata": [1, 2]}, "one value for each of the 12 rows"),
    ({"strata": np.where(GROUPS == 1, np.nan, 2)}, "strata must have no missing values, got 4"),
    ({"strata": ["a"] * 11 + [None]}, "first at position 11"),
    ({"strata": pd.array([1] * 11 + [None])}, "no missing values"),
    ({"strata": "group"}, "no named columns"),
    ({"data": FRAME, "strata": "grop"}, "Did you mean 'group'"),
    ({"cluster": np.ones(12)}, "two distinct values"),
    ({"cluster": np.arange(12) % 2, "strata": GROUPS}, "within one stratum"),
    ({"cluster": GROUPS, "sim": "balanced"}, "cluster cannot be combined"),
    ({"cluster": GROUPS, "weights": X}, "cluster cannot be combined with weights"),
    ({"weights": X[:3]}, "one value for each"),
    ({"weights": -X}, "not negative"),
    ({"weights": GROUPS - 1, "strata": GROUPS}, "sum in each stratum"),
    ({"weights": X, "R": [3, 4]}, "2 by 12 matrix"),
    ({"weights": X, "m": 1}, "m must be 0"),
    ({"m": -1}, "m must be at least 0"),
    ({"m": [1, 2], "statistic": lambda d, i, j: 1}, "one for each of 1 strata"),
    ({"m": 1e12, "statistic": lambda d, i, j: 1}, "GB"),
    ({"m": 1}, r"statistic\(data, i, predicted\)"),
    ({"sim": "antithetic", "L": X[:3]}, "L must have"),
    (PARAMETRIC, "Nothing.*is random.*ran_gen"),
    (PARAMETRIC | {"ran_gen": lambda d, mle: d + 1}, "ran_gen"),
    (PARAMETRIC | {"ran_gen": lambda d: d}, r"ran_gen must take the arguments \(data, mle\)"),
    (PARAMETRIC | {"ran_gen": lambda d, mle: None}, "ran_gen returned None"),
    ({"sim": "parametric"}, "simulated data and no indices"),
    ({"parallel": True}, "parallel must be one of"),
    ({"parallel": "snow", "ncpus": 0}, "ncpus must lie between"),
    ({"cl": 4}, "Dask client"),
    ({"progress": "yes"}, "True or False"),
]


@pytest.mark.parametrize(("arguments", "message"), BAD_BOOT)
def test_bad_boot(arguments, message):
    pb.set_seed(1)
    with pytest.raises(pb.PybootError, match=message):
        pb.boot(**({"data": X, "statistic": mean_at, "R": 9} | arguments))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"l": 8}, 'sim="fixed"'),
        ({}, "ran_gen"),
        ({"orig_t": False}, "ran_gen"),
        ({"sim": "fixed"}, "l must give the block length"),
        ({"sim": "fixed", "l": 13}, "between 1 and 12"),
        ({"sim": "fixed", "l": 2.7}, "whole number.*Use l=3"),
        ({"sim": "fixed", "l": 2, "strata": GROUPS}, r"keyword argument 'strata'\.$"),
        ({"sim": "geom", "l": 0.5}, "between 1 and 12"),
        ({"sim": "geom", "l": 2, "n_sim": 0}, "n_sim must be at least 1"),
        ({"sim": "geom", "l": 2, "n_sim": 1e13}, "GB"),
        ({"sim": "fixed", "l": 2, "R": 0}, "R must be at least 1"),
        ({"sim": "fixed", "l": 2, "statistic": mean_at}, "no indices"),
        ({"sim": "scramble", "tseries": FRAME}, "single series"),
        ({"sim": "scramble", "tseries": [1, np.nan, 2]}, "finite and complete"),
        ({"ran_gen": lambda y, n: y}, r"\(tseries, n_sim, ran_args\)"),
    ],
)
def test_bad_tsboot(arguments, message):
    with pytest.raises(pb.PybootError, match=message):
        pb.tsboot(**({"tseries": X, "statistic": pb.mean, "R": 9} | arguments))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda b: pb.boot_array(b.t), "result of boot"),
        (lambda b: pb.boot_array(pb.tsboot(X, pb.sd, 2, sim="scramble")), "no resamples"),
        (lambda b: pb.freq_array([[1, 2], [2, 2]]), "count from 0"),
        (lambda b: pb.freq_array([0, 1]), "matrix"),
        (lambda b: pb.freq_array([[0, np.nan]]), "positions from 0 to 1"),
        (lambda b: pb.boot_concat(), "at least one"),
        (lambda b: pb.boot_concat([b, b]), r"\*results"),
        (lambda b: pb.boot_concat(b, pb.boot(X + 1, pb.mean, 2)), "their data"),
        (lambda b: pb.boot_concat(b, pb.boot(X, pb.mean, 2, "balanced")), "their sim"),
        (lambda b: pb.boot_concat(b, pb.boot(X, lambda d, i: i, 2)), "number of statistics"),
        (lambda b: pb.resample_clusters(FRAME, "firm"), "name one column"),
        (lambda b: pb.resample_clusters(FRAME, None), "be a vector"),
    ],
)
def test_bad_input_elsewhere(call, message):
    with pytest.raises(pb.PybootError, match=message):
        call(pb.boot(X, pb.mean, 5))


@pytest.mark.parametrize("statistic", [lambda d, i: d[i], lambda d, i: d[i,], lambda d, i: d[i, :]])
def test_rs_indexing_of_a_frame_gets_the_fix(statistic):
    with pytest.raises((KeyError, pd.errors.InvalidIndexError, TypeError), match=r"d\.iloc\[i\]"):
        pb.boot(FRAME, statistic, 5)


@pytest.mark.parametrize("statistic", [lambda d, i: d["x"][i], lambda d, i: d.iloc[i]])
def test_a_block_of_indices_into_pandas_gets_the_fix(statistic):
    with pytest.raises(ValueError, match=r"d\.to_numpy\(\)\[i\]"):
        pb.boot(FRAME, statistic, 5, vectorized=True)


def test_rs_comma_in_polars_gets_the_fix():
    with pytest.raises(TypeError, match="without the comma"):
        pb.boot(pl.DataFrame({"x": X}), lambda d, i: d[i,], 5)


def test_dividing_by_the_spread_of_a_constant_resample_gets_the_fix():
    pb.set_seed(1)
    with pytest.raises(ZeroDivisionError, match=r"np\.divide"):
        pb.boot([1.0, 2.0], lambda d, i: 1 / float(pb.sd(d[i])), 20)


def test_a_misspelt_column_gets_no_advice_on_rows():
    with pytest.raises(KeyError) as caught:
        pb.boot(FRAME, lambda d, i: d["y"], 5)
    assert "iloc" not in str(caught.value.__notes__)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pb.boot(X, lambda d, i: d.mean(), 20), r"All 20 replicates are equal.*d\[i\]"),
        (lambda: pb.boot(X, pb.mean, 20, "permutation"), "are equal.*one variable against"),
        (lambda: pb.tsboot(X, lambda y: X.mean(), 20, 3, "fixed"), "are equal.*its argument"),
        (lambda: pb.boot(X, pb.mean, 5, L=X), 'L has no effect.*sim="antithetic"'),
        (lambda: pb.boot(X, pb.mean, 5, mle=1), 'mle has no effect.*sim="parametric"'),
        (lambda: pb.boot(X, pb.mean, 5, "permutation", weights=X), "weights has no effect"),
        (lambda: pb.boot(X, pb.mean, 5, "balanced", m=2), "m has no effect"),
        (lambda: pb.boot(X, pb.mean, 5, stype="f", simple=True), "simple=True has no effect"),
        (lambda: pb.boot(X, pb.mean, 5, ncpus=2), "ncpus=2 has no effect"),
        (lambda: pb.tidy(pb.boot(X, pb.mean, 5), conf_level=0.9), "without conf_int"),
        (lambda: pb.tsboot(X, pb.sd, 5, 3, "scramble"), "l has no effect"),
        (lambda: pb.tsboot(X, pb.sd, 5, 3, "geom", endcorr=False), "endcorr has no effect"),
        (lambda: pb.tsboot(X, pb.sd, 5, 3, "fixed", ran_args=1), "without ran_gen"),
        (
            lambda: pb.boot_concat(pb.boot(X, pb.sd, 2), pb.boot(X, pb.var, 2)),
            "different estimates",
        ),
    ],
)
def test_warnings(call, message):
    with pytest.warns(pb.PybootWarning, match=message) as caught:
        call()
    assert [w.filename for w in caught] == [__file__]


def test_our_warnings_inside_the_statistic_come_once():
    with pytest.warns(pb.PybootWarning, match=r"\(6 times\)") as caught:
        pb.boot(X, lambda d, i: (pb.dnorm(0, sd=-1), d[i[0]])[1], 5)
    assert len(caught) == 1
