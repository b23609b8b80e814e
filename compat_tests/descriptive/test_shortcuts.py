"""fivenum, cov2cor and round against R, to the bit."""

import numpy as np
import pytest

import pyboot as pb


@pytest.mark.parametrize("n", [0, 1, 2, 3, 4, 5, 6, 7, 100])
def test_fivenum(r, n):
    ours = lambda: pb.fivenum(np.append(pb.rnorm(n), np.nan))  # noqa: E731
    r.assert_matches(ours, f"as.numeric(fivenum(c(rnorm({n}), NA)))", rtol=0, seed=n)


def test_cov2cor(r):
    V = pb.cov(pb.data("longley"))
    r.assert_matches(np.asarray(pb.cov2cor(V)), "cov2cor(V)", rtol=0, V=np.asarray(V))


@pytest.mark.parametrize("digits", [-2, 0, 1, 2, 3, 9, 15, 310])
def test_round(r, digits):
    halves = (np.arange(-12, 13) * 10 + 5) / np.array([[0.1], [10], [100], [1000], [1e4]])
    x = np.append(halves, [0, 1e-310, 1e300, np.inf, np.nan, np.pi, 5e15 + 1])
    r.assert_matches(pb.round(x, digits), "round(x, k)", rtol=0, x=x, k=digits)
    np.testing.assert_array_equal([pb.round(v, digits) for v in x.tolist()], pb.round(x, digits))


@pytest.mark.parametrize("digits", [1, 3, 6, 15, 22])
def test_signif(r, digits):
    x = np.array([0, 0.15, 0.25, -1.005, 1234.5, 9.9996e-7, 123456789, np.pi, 1e22, np.inf, np.nan])
    r.assert_matches(pb.signif(x, digits), "signif(x, k)", rtol=0, x=x, k=digits)


def test_signif_keeps_labels(r):
    fit = pb.lm("dist ~ speed", pb.data("cars"))
    r.assert_prints(pb.signif(pb.vcov(fit), 3), "signif(vcov(lm(dist ~ speed, cars)), 3)")
    r.assert_prints(pb.signif(pb.coef(fit), 2), "signif(coef(lm(dist ~ speed, cars)), 2)")
