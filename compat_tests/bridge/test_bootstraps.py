import numpy as np
import pytest

import pyboot as pb
from pyboot import bridge

pytestmark = pytest.mark.requires_r

LIMITS = "boot::boot.ci(b, 0.8, index = k, type = c('perc', 'bca'))[c('percent', 'bca')]"
R_STATISTICS = {
    "i": "function(d, i, power = 1) c(mean(d$g[i]^power), sd = sd(d$g[i]))",
    "f": "function(d, f) c(sum(d$g * f), sum(d$g^3 * f))",
    "w": "function(d, w) c(sum(d$g * w), sum(d$g^3 * w)) / sum(w)",
}


def moments(d, i, power=1):
    g = d["g"].to_numpy()[i]
    return {"mean": pb.mean(g**power), "sd": pb.sd(g)}


def limits(b, index):
    intervals = pb.boot_ci(b, conf=0.8, index=index, type=["perc", "bca"])
    return {"percent": intervals.percent, "bca": intervals.bca}


def assert_same_limits(ours, theirs, index=0, r_index=None):
    bridge.assert_matches_r(limits(ours, index), LIMITS, b=theirs, k=r_index or index + 1)


@pytest.mark.filterwarnings("ignore:The jackknife uses power")
@pytest.mark.parametrize(
    "options",
    [
        {"R": 199},
        {"R": 69, "power": 3},  # fewer replicates than rows: R's jackknife calls Python
        {"R": 199, "strata": "series"},
        {"R": 199, "sim": "balanced"},
    ],
)
@pytest.mark.parametrize("index", [0, 1])
def test_r_gives_our_intervals_on_our_result(options, index):
    pb.set_seed(8)
    b = pb.boot(pb.data("gravity"), moments, **options)
    assert_same_limits(b, b, index)
    bridge.assert_matches_r(pb.boot_array(b), "boot::boot.array(b)", b=b)
    assert_same_limits(bridge.from_r(bridge.to_r(b)), b, index)


@pytest.mark.filterwarnings("ignore::pyboot.RDifferenceWarning")
@pytest.mark.parametrize("options", [{"cluster": "series"}, {"simple": True}])
def test_what_r_cannot_rebuild_goes_with_its_influence_values(options):
    pb.set_seed(8)
    b = pb.boot(pb.data("gravity"), moments, R=199, **options)
    with pytest.raises(pb.PybootError, match="index="):
        bridge.to_r(b)
    exported = bridge.to_r(b, index="sd")
    assert_same_limits(b, exported, index=1, r_index=1)
    assert_same_limits(bridge.from_r(exported), exported)
    with pytest.raises(bridge.RError):
        bridge.call("boot::boot.array", exported)


def run_in_r(arguments, stype="i"):
    run = f"boot::boot(boot::gravity, {R_STATISTICS[stype]}, stype = '{stype}', {arguments})"
    return bridge.eval(f"set.seed(2); made_in_r <<- {run}")


@pytest.mark.parametrize("stype", ["i", "f", "w"])
@pytest.mark.parametrize(
    "arguments", ["R = 199, simple = F", "R = 69", "R = 199, sim = 'balanced'"]
)
def test_we_give_r_s_intervals_on_r_s_result(stype, arguments):
    b = run_in_r(arguments, stype)
    bridge.assert_matches_r(limits(b, 1), "b <- made_in_r; " + LIMITS, k=2)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [("R = 199, simple = TRUE", "simple=TRUE"), ("R = 69, power = 3", "extra arguments")],
)
def test_what_r_s_object_has_lost_is_named(arguments, cause):
    b = run_in_r(arguments)
    with pytest.raises(pb.PybootError, match=cause):
        pb.boot_ci(b, type="bca")


def test_parametric_and_time_series_results_cross():
    pb.set_seed(1)
    x = pb.rexp(30)
    simulated = pb.boot(x, pb.mean, 99, sim="parametric", ran_gen=lambda d, mle: pb.rexp(30))
    blocks = pb.tsboot(x, pb.mean, 99, l=4, sim="fixed")
    for b in (simulated, blocks):
        percent = pb.boot_ci(b, type="perc").percent
        bridge.assert_matches_r(percent, "boot::boot.ci(b, type = 'perc')$percent", b=b)
        assert np.array_equal(bridge.eval("b", b=b).t, b.t)
        assert "Bootstrap Statistics :" in bridge.eval("capture.output(b)", b=b)
