"""boot_pval against a search over the levels of boot.ci, and against counting."""

import numpy as np
import pytest

import pyboot as pb

SEARCH = """x <- rgamma(25, 2)
    b <- boot::boot(x, function(d, i) c(mean(d[i]), var(d[i]) / 25), 499)
    L <- boot::empinf(b)
    margin <- function(alpha, null) {
      ends <- tail(c(suppressWarnings(boot::boot.ci(b, 1 - alpha, type, L = L))[[4]]), 2)
      min(null - ends[1], ends[2] - null)
    }
    sapply(mean(x) + shifts, function(null) uniroot(margin, c(1e-3, 0.999), null, tol = 1e-13)$root)
    """
SHIFTS = [-0.3, -0.1, 0.12, 0.4]


@pytest.mark.parametrize("seed", [2, 11])
@pytest.mark.parametrize("type", ["perc", "basic", "norm", "stud", "bca"])
def test_the_level_at_which_the_interval_reaches_the_null(r, type, seed):
    def ours():
        x = pb.rgamma(25, 2)
        b = pb.boot(x, lambda d, i: (pb.mean(d[i]), pb.var(d[i]) / 25), 499)
        return [pb.boot_pval(b, type, pb.mean(x) + shift) for shift in SHIFTS]

    r.assert_matches(ours, SEARCH, seed=seed, type=type, shifts=SHIFTS, rtol=1e-8)


def test_permutations_count_ties_that_rounding_hides(r):
    tenths = np.array([1, 2, 3, 7, 3, 6, 4, 9])

    def ours():
        b = pb.boot(tenths / 10, lambda d, i: d[i[:4]].sum() - d[i[4:]].sum(), 999, "permutation")
        return [pb.boot_pval(b, alternative=side) for side in ("two.sided", "less", "greater")]

    code = """b <- boot::boot(x, function(d, i) sum(d[i[1:4]]) - sum(d[i[5:8]]), 999, "permutation")
        (1 + c(sum(abs(b$t) >= abs(b$t0)), sum(b$t <= b$t0), sum(b$t >= b$t0))) / 1000"""
    r.assert_matches(ours, code, seed=6, x=tenths)
