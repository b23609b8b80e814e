import numpy as np
import pytest

import pyboot as pb
from compat_tests.intervals.cases import CONTRAST, RATIO, gravity_contrast, ratio
from pyboot import bridge

# Second differences divide rounding error by eps squared, about 1e-10. The last bit of the weights
# depends on the BLAS kernel, so a recording from another processor carries other noise. A wide
# step makes it negligible; against R on this processor, the default step is held to 1e-10 too.
STEPS = [(None, "0.001 / NROW(d)", 2e-5), (0.02, "0.02", 1e-10)]


STATISTICS = pytest.mark.parametrize(
    ("data", "statistic", "code", "strata"),
    [
        ("cd4", pb.corr, "corr", None),
        ("bigcity", ratio, RATIO, None),
        ("gravity", gravity_contrast, CONTRAST + ", strata = d$series", "series"),
    ],
    ids=["correlation", "ratio", "strata"],
)


@STATISTICS
@pytest.mark.requires_r
def test_abc_at_the_default_step(data, statistic, code, strata):
    if "openblas" not in bridge.eval('tolower(extSoftVersion()[["BLAS"]])'):
        pytest.skip("this R rounds its weights by another BLAS than SciPy's")
    bridge.assert_matches_r(
        pb.abc_ci(pb.data(data), statistic, strata=strata),
        f"library(boot); d <- {data}; abc.ci(d, {code})",
    )


@STATISTICS
@pytest.mark.parametrize(("eps", "r_eps", "rtol"), STEPS)
@pytest.mark.parametrize("conf", [0.95, [0.8, 0.99]])
def test_abc(r, data, statistic, code, strata, conf, eps, r_eps, rtol):
    r.assert_matches(
        pb.abc_ci(pb.data(data), statistic, strata=strata, conf=conf, eps=eps),
        f"library(boot); d <- {data}; unname(abc.ci(d, {code}, conf = conf, eps = {r_eps}))",
        rtol=rtol,
        conf=conf,
    )


@pytest.mark.filterwarnings("ignore:unable to achieve")
@pytest.mark.parametrize("level", [0.95, 0.8, [0.9, 0.95], [0.99, 0.5]])
@pytest.mark.parametrize(("R", "digits"), [(199, 9), (999, 9), (1200, 1)])
def test_envelope(r, R, digits, level):
    r.assert_matches(
        lambda: pb.envelope(
            mat=np.sort(pb.rnorm(6 * R).reshape(R, 6)).round(digits), level=level, index=[0, 2, 5]
        ),
        "m <- round(t(replicate(R, sort(rnorm(6)))), digits); "
        "boot::envelope(mat = m, level = level, index = c(1, 3, 6))",
        seed=R,
        R=R,
        digits=digits,
        level=level,
    )


def test_envelope_prints_as_a_list(r):
    x = pb.data("aircondit7")["hours"].to_numpy()
    r.assert_prints(
        lambda: pb.envelope(pb.boot(x, lambda d, i: (pb.mean(d[i]), pb.sd(d[i])), 499)),
        "library(boot); "
        "envelope(boot(aircondit7$hours, function(d, i) c(mean(d[i]), sd(d[i])), 499))",
        seed=1,
    )
