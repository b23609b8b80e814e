import numpy as np
import pytest

import pyboot as pb


def curves():
    pb.set_seed(1)
    return pb.rnorm(3 * 499).reshape(499, 3)


def weighted_mean(d, w):
    return d @ w


def test_the_overall_band_holds_the_pointwise_one():
    table = pb.tidy(pb.envelope(mat=curves()))
    ends = table[["overall.low", "point.low", "point.high", "overall.high"]].to_numpy()
    assert (np.diff(ends) > 0).all()


def test_incomplete_curves_are_left_out():
    with pytest.warns(pb.RDifferenceWarning, match="1 of 500 curves"):
        band = pb.envelope(mat=np.vstack([curves(), [9, np.nan, 9]]))
    assert np.array_equal(band.overall, pb.envelope(mat=curves()).overall)


def test_abc_for_a_symmetric_mean_is_the_normal_interval():
    x = np.array([-2.0, -1, 0, 1, 2])
    assert pb.abc_ci(x, weighted_mean) == pytest.approx(pb.norm_ci(t0=0, L=x)[0], abs=1e-6)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pb.boot_ci([1, 2]), "boot_out must be the result of boot"),
        (pb.norm_ci, "needs boot_out"),
        (lambda: pb.norm_ci(t0=1), "needs a variance"),
        (lambda: pb.norm_ci(t0=np.inf, var_t0=1), "t0 must be finite"),
        (lambda: pb.norm_ci(t0=1, t=[]), "replicates"),
        (lambda: pb.abc_ci([1, np.nan], weighted_mean), "missing or infinite"),
        (lambda: pb.abc_ci([1, 2], lambda d, w: 1), "does not change"),
        (lambda: pb.abc_ci([1, 2], weighted_mean, eps=0), "eps must"),
        (lambda: pb.abc_ci([1, 2], weighted_mean, index=1), "index must be 0"),
        (lambda: pb.abc_ci([], weighted_mean), "data"),
        (pb.envelope, "either boot_out or mat"),
        (lambda: pb.envelope(mat=[1, 2, 3]), "one curve a row"),
        (lambda: pb.envelope(mat=curves(), index=0), "use boot_ci"),
        (lambda: pb.envelope(mat=curves()[:20]), "at least 39"),
        (lambda: pb.envelope(mat=curves(), level=95), "level=0.95"),
        (lambda: pb.envelope(mat=curves(), level=[0.5] * 3), "pointwise and an overall"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(pb.PybootError, match=message):
        call()
