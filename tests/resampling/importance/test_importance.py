import pickle

import numpy as np
import pytest

import pyboot as pb

X = np.array([3.1, 5.2, 7.3, 18.4, 43.5, 85.6, 91.7, 98.8, 100.9, 130.1, 230.2, 487.3])
L = X - X.mean()
EXACT_SE = X.std() / np.sqrt(12)


def run(R=99, **options):
    pb.set_seed(1)
    return pb.boot(X, pb.mean, R, **options)


@pytest.mark.parametrize("tilt", [True, False])
def test_a_tilted_run_estimates_the_untilted_distribution(tilt):
    pb.set_seed(1)
    b = pb.tilt_boot(X, pb.mean, [999, 1000, 1000], tilt=tilt)
    with pytest.warns(pb.RDifferenceWarning, match="tilt.boot"):
        mean, variance = pb.imp_moments(b).rat
    assert b.t.std() > 1.3 * EXACT_SE
    assert (mean, np.sqrt(variance)) == pytest.approx((X.mean(), EXACT_SE), rel=0.03)
    ours, in_r = str(pickle.loads(pickle.dumps(b))).split("R prints")
    assert f"{np.sqrt(variance):.5f}" in ours
    assert f"error {pb.sd(b.t[:, 0]):.5f}" in in_r


def test_the_raw_upper_quantile_mirrors_the_lower_one():
    b = run(999, weights=pb.exp_tilt(L, 190, X.mean()).p)
    with pytest.warns(pb.RDifferenceWarning, match="wrong weights"):
        upper = pb.imp_quantile(b, 0.975).raw
    assert upper == -pb.imp_quantile(b, 0.025, t=-b.t[:, 0]).raw
    assert upper == pytest.approx(pb.quantile(run(99_999).t[:, 0], 0.975), rel=0.02)


def test_weights_without_a_plain_stage():
    pb.set_seed(1)
    b = pb.tilt_boot(X, pb.mean, [0, 999, 999], theta=[90, 130])
    assert pb.imp_weights(b).mean() == pytest.approx(1, abs=0.02)


def test_a_row_that_one_distribution_cannot_draw():
    pb.set_seed(1)
    b = pb.boot([1.0, 2], pb.mean, [50, 5], weights=[[1, 1], [1, 0]])
    with pytest.warns(pb.RDifferenceWarning, match="no weight"):
        weights = pb.imp_weights(b)
    assert weights == pytest.approx(np.where(b.t[:, 0] == 1, 55 / (50 + 5 * 4), 55 / 50))


@pytest.mark.filterwarnings("ignore::pyboot.RDifferenceWarning")
@pytest.mark.parametrize("scale", [1e-100, 1e-6, 1e-3, 1, 1e6, 1e100])
def test_tilting_reaches_theta_on_any_scale(scale):
    assert pb.exp_tilt(L * scale, theta=60 * scale).p @ L == pytest.approx(60, rel=1e-2)


def test_r_stops_short_on_a_small_scale():
    with pytest.warns(pb.RDifferenceWarning, match="misses theta"):
        pb.exp_tilt(L * 1e-6, theta=60e-6)


def test_each_multiplier_has_its_own_theta():
    with pytest.warns(pb.RDifferenceWarning, match="several lambda"):
        tilt = pb.exp_tilt(L, lambda_=[-0.1, 0, 1e6], t0=5)
    assert tilt.theta == pytest.approx(5 + tilt.p @ L)
    assert len(pb.tidy(tilt)) == 36


def test_smoothing_far_from_the_replicates_gives_the_nearest_resample():
    b = run()
    assert pb.smooth_f(1e6, b) == pytest.approx(pb.boot_array(b)[b.t.argmax()] / 12)


def test_infinite_replicates_count():
    with pytest.warns(pb.RDifferenceWarning, match="infinite"):
        assert pb.imp_prob(t0=5, t=[1, 2, 3, np.inf], w=[1] * 4).rat == [0.75]


def test_quantiles_beyond_the_replicates():
    with pytest.warns(pb.PybootWarning, match="beyond"):
        assert pb.imp_quantile(run(R=9), 0.01).rat == [-np.inf]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pb.imp_weights(X), "boot_out must be"),
        (lambda: pb.imp_weights(run(), q=L), "12 positive probabilities"),
        (pb.imp_moments, "Give boot_out"),
        (lambda: pb.imp_moments(t=[], w=[]), "some replicates"),
        (lambda: pb.imp_moments(t=[1, 2], w=[1]), "each of the 2"),
        (lambda: pb.imp_moments(t=[1, 2], w=[1, np.nan]), "finite weights"),
        (lambda: pb.imp_moments(t=[np.nan], w=[1]), "All 1 replicates are missing"),
        (lambda: pb.imp_prob(t=X, w=X), "needs t0"),
        (lambda: pb.imp_prob(run(), t0=np.nan), "no missing values"),
        (lambda: pb.imp_quantile(run(), 95), "between 0 and 1"),
        (lambda: pb.exp_tilt(L), "either theta or lambda_"),
        (lambda: pb.exp_tilt(L, theta=1e4), "as far as tilting can move"),
        (lambda: pb.exp_tilt([0, 0], theta=1), "as far as tilting can move"),
        (lambda: pb.exp_tilt(L, theta=np.nan), "finite numbers"),
        (lambda: pb.smooth_f(100, run(), width=0), "width must be positive"),
        (lambda: pb.smooth_f(1e300, run()), "near the replicates"),
        (lambda: pb.tilt_boot(X, pb.mean, [9, 9, 9], weights=X), "takes no weights"),
        (lambda: pb.tilt_boot(X, pb.mean, 999), "hold 3 counts"),
        (lambda: pb.tilt_boot(X, pb.mean, [0, 9, 9]), "give theta"),
        (lambda: pb.tilt_boot(X, pb.mean, [0, 9], theta=9, tilt=False), r"R\[0\] > 0"),
        (lambda: pb.tilt_boot(X, pb.mean, [9, 9], sim="parametric"), "sim must be one of"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(pb.PybootError, match=message):
        call()
