import numpy as np
import pytest
from scipy import stats

import pyboot as pb

SIGMA = np.array([[4.0, 2, -1], [2, 3, 0], [-1, 0, 9]])


@pytest.mark.parametrize("method", ["eigen", "svd", "chol"])
def test_the_root_has_sigma_as_its_square(method):
    root = pb.rmvnorm(3, sigma=SIGMA, method=method, rnorm=lambda n: np.eye(3).ravel())
    np.testing.assert_allclose(root.T @ root, SIGMA, atol=1e-13)


def test_the_density_is_scipys_in_any_units():
    pb.set_seed(1)
    x, units = pb.rmvnorm(20, [1, 2, 3], SIGMA), np.array([1e-9, 1, 1e9])
    expected = stats.multivariate_normal([1, 2, 3], SIGMA).logpdf(x)
    np.testing.assert_allclose(pb.dmvnorm(x, [1, 2, 3], SIGMA, log=True), expected, rtol=1e-13)
    scaled = pb.dmvnorm(x * units, units * [1, 2, 3], SIGMA * np.outer(units, units), log=True)
    np.testing.assert_allclose(scaled, expected, rtol=1e-13)


def test_shapes():
    assert (pb.rmvnorm(1, [0, 0]).shape, pb.rmvnorm(0, [0, 0]).shape) == ((1, 2), (0, 2))
    assert list(pb.rmvnorm(2, {"a": 0, "b": 0}).columns) == ["a", "b"]
    assert pb.dmvnorm(np.empty((0, 2))).shape == (0,)
    assert pb.dmvnorm([np.inf, 0]) == 0


def test_no_density_comes_with_a_warning():
    with pytest.warns(pb.PybootWarning, match="not positive definite"):
        assert pb.dmvnorm([1, 0], sigma=[[1, 2], [2, 1]], log=True) == -np.inf


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pb.rmvnorm(2), "mean must be given if sigma is not"),
        (lambda: pb.rmvnorm(2, [0, 0], SIGMA), "sigma must be 2 by 2"),
        (lambda: pb.rmvnorm(2, sigma=np.triu(SIGMA)), "sigma must be symmetric"),
        (lambda: pb.dmvnorm([1, 2, 3], 0, 1), "3 values, one for each element of x, which is one"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(pb.PybootError, match=message):
        call()
