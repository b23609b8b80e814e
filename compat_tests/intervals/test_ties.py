"""BCa counts the replicates below the estimate, so on tied data it hangs on a sum's last bit."""

import pytest

import pyboot as pb

pytestmark = pytest.mark.filterwarnings("ignore:extreme order statistics")


@pytest.mark.parametrize("n", [5, 8, 12, 20])
@pytest.mark.parametrize("name", ["sum", "mean", "var", "sd"])
def test_bca_of_tenths(r, name, n):
    def limits():
        x = pb.sample(9, n, replace=True) / 10
        b = pb.boot(x, lambda d, i: getattr(pb, name)(d[i]), 499)
        return pb.boot_ci(b, [0.8, 0.9], "bca").bca

    code = f"""x <- sample(9, {n}, replace = TRUE) / 10
    boot::boot.ci(boot::boot(x, function(d, i) {name}(d[i]), 499), c(0.8, 0.9), "bca")$bca"""
    r.assert_matches(limits, code, seed=n)
