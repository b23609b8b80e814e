"""BCa counts the replicates below the estimate, so on tied data it hangs on a sum's last bit."""

import warnings

import pytest

import pyboot as pb


@pytest.mark.parametrize("n", [5, 8, 12, 20])
@pytest.mark.parametrize("name", ["sum", "mean", "var", "sd"])
def test_bca_of_tenths(r, name, n):
    def run():
        x = pb.sample(9, n, replace=True) / 10
        return pb.boot(x, lambda d, i: getattr(pb, name)(d[i]), 499)

    code = f"""x <- sample(9, {n}, replace = TRUE) / 10
    b <- boot::boot(x, function(d, i) {name}(d[i]), 499)
    """
    r.assert_matches(lambda: run().t, code + "b$t", rtol=0, seed=n)
    theirs = r.eval(code + 'boot::boot.ci(b, 0.9, "bca")$bca[4:5]', seed=n)
    with pb.with_seed(n), warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        interval = pb.boot_ci(run(), 0.9, "bca").bca
    mended = [str(each.message) for each in caught if each.category is pb.RDifferenceWarning]
    if mended:  # rounding has moved R's limits materially, and the warning must have them
        assert f"({theirs[0]:.7g}, {theirs[1]:.7g})" in mended[0]
    else:
        assert [interval.lower, interval.upper] == pytest.approx(theirs, rel=1e-10)
