import contextlib
import warnings

import numpy as np
import pytest

import pyboot as pb
import pyboot.descriptive
from tests.helpers import ODD_VALUES

X = [1.0, 2.0, 4.0, 8.0]


@pytest.mark.parametrize("name", [*pyboot.descriptive.__all__, "ar"])
def test_odd_data_give_an_answer_or_our_own_error(name):
    answered = 0
    for value in [X, [X, X[::-1], X], np.eye(2), *ODD_VALUES]:
        with warnings.catch_warnings(action="error"), contextlib.suppress(pb.PybootError):
            warnings.simplefilter("ignore", pb.PybootWarning)
            answered += bool(str(getattr(pb, name)(value)))
    assert answered


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pb.mean(pb.data("cars")), "Select a column"),
        (lambda: pb.mean(X, True), "use na_rm=True"),
        (lambda: pb.mean(X, X), "trim must be one number"),
        (lambda: pb.mean(X, na_rm="TRUE"), "na_rm must be True or False"),
        (lambda: pb.mean(X, axis=1), "axis must lie between -1 and 0"),
        (lambda: pb.mean(pb.data("iris")["Species"]), "factor"),
        (lambda: pb.sum(X, X, axis=0), "several arrays"),
        (lambda: pb.colMeans(pb.data("iris")), "Column 'Species'"),
        (lambda: pb.colMeans(X), "rows and columns"),
        (lambda: pb.rowSums([X], dims=2), "dims must"),
        (lambda: pb.var(X, na_rm=True, use="everything"), "only one of them"),
        (lambda: pb.cor(X), "when y is not given"),
        (lambda: pb.cor(X, X[:3]), "as many observations as x, 4"),
        (lambda: pb.cor([X, X], X[:3], axis=1), "run along axis 1"),
        (lambda: pb.cor(X, X, method="spearmann"), "Did you mean 'spearman'"),
        (lambda: pb.cor([1, np.nan], [1, 2], use="all.obs"), "no missing values"),
        (lambda: pb.cov([1, np.nan], [np.nan, 2], use="complete.obs"), "No observation"),
        (lambda: pb.cor(np.ones((2, 10**6))), "GB"),
        (lambda: pb.quantile([1, np.nan]), "na_rm=True"),
        (lambda: pb.quantile(X, 95), "use 0.95"),
        (lambda: pb.quantile(X, type=10), "between 1 and 9"),
        (lambda: pb.quantile(X, fuzz=-1), "fuzz must"),
        (lambda: pb.mad(X, low=True, high=True), "high must be False"),
        (lambda: pb.weighted_mean(X, [1, 2]), "each of 4 values"),
        (lambda: pb.density([1, np.nan, 2]), "na_rm=True"),
        (lambda: pb.density([1]), "at least 2 values"),
        (lambda: pb.density(X, bw=0), "positive"),
        (lambda: pb.density(X, bw=1, width=1), "not both"),
        (lambda: pb.density(X, n=10**9), "n must lie between"),
        (lambda: pb.density(X, from_=3, to=1), "lowest first"),
        (lambda: pb.density(X, weights=[1, -1, 1, 0]), "not negative"),
        (lambda: pb.bw_SJ([1, 1, 1, 1, 1, 2]), "too few distinct values"),
        (lambda: pb.bw_SJ(X, lower=50, upper=60), "No bandwidth between"),
        (lambda: pb.bw_SJ(X, lower=1, method="dpi"), "does not search"),
        (lambda: pb.bw_ucv(X, lower=9, upper=1), "lower must"),
        (lambda: pb.ecdf([np.nan]), "not missing"),
        (lambda: pb.cor({"a": X, "b": X}), "dict of columns"),
        (lambda: pb.colMeans({"a": X, "b": X}), "dict of columns"),
        (lambda: pb.summary(X, maxsum=3), "unless the vector is a factor"),
        (lambda: pb.summary(["a"], digits=3), "no effect on a character vector"),
        (lambda: pb.summary(np.array(["2020"], "M8[ns]")), "dates"),
        (lambda: pb.summary(object()), "a result that has summary"),
    ],
)
def test_messages_name_the_cause(call, message):
    with pytest.raises(pb.PybootError, match=message):
        call()
