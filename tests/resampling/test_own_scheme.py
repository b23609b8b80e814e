"""A scheme that is defined outside the package works wherever R's do."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import pyboot as pb
from pyboot.resampling.schemes import Scheme
from tests.helpers import seeded
from tests.resampling.helpers import GROUPS, X, mean_at
from tests.resampling.refit.test_protocol import CARS, Line


class DoubledHalves(Scheme):
    """A random half of each stratum, taken twice."""

    name = "half-sample"

    def resample(self, stratum):
        return np.repeat(pb.sample(stratum, len(stratum) // 2), 2)


def test_boot_draws_and_remembers_its_resamples():
    b = seeded(pb.boot, X, mean_at, 199, DoubledHalves(), strata=GROUPS)
    pb.set_seed(1)
    halves = [[*pb.sample(X[:4], 2), *pb.sample(X[4:], 4)] for _ in range(199)]
    assert_allclose(b.t[:, 0], np.mean(halves, axis=1))
    assert_allclose(pb.boot_array(pickle.loads(pickle.dumps(b))) @ X / 12, b.t[:, 0])
    assert b.sim == "half-sample"
    assert str(b).startswith("\nSTRATIFIED HALF-SAMPLE BOOTSTRAP\n")


def test_intervals_and_tables():
    b = seeded(pb.boot, X, mean_at, 999, DoubledHalves())
    assert_allclose(pb.empinf(b), X - X.mean())
    ci = pb.boot_ci(b, 0.8)
    assert_allclose([ci.percent.lower, ci.percent.upper], np.sort(b.t[:, 0])[[99, 899]])
    assert_allclose(pb.confint(b, level=0.8), [[ci.bca.lower, ci.bca.upper]])
    assert pb.tidy(b, conf_int=True, conf_level=0.8)["conf.low"][0] == ci.percent.lower


def test_a_bootstrap_of_a_model():
    cars = pb.data("cars")
    b = seeded(pb.Boot, pb.lm("dist ~ speed", cars), R=9, sim=DoubledHalves())
    refits = [pb.coef(pb.lm("dist ~ speed", cars.iloc[i])) for i in pb.boot_array(b, indices=True)]
    assert_allclose(b.t, refits)
    assert_array_equal(np.unique(pb.boot_array(b)), [0, 2])


def test_a_new_scheme_serves_a_new_model():
    def figures(fit):
        b = seeded(pb.Boot, fit, R=99, sim=DoubledHalves())
        limits = pb.boot_ci(b, 0.6, "bca", index=1).bca.matrix
        table = pb.tidy(b, conf_int=True, conf_level=0.6).set_index("term")
        return np.concatenate([np.ravel(x) for x in (limits, pb.confint(b, level=0.6), table)])

    assert_allclose(figures(Line(CARS)), figures(pb.lm("mpg ~ wt", CARS)), rtol=1e-9)


def test_what_it_does_not_support_is_said():
    class Null(DoubledHalves):
        why_no_intervals = "It follows the null hypothesis."

    with pytest.warns(pb.PybootWarning, match='weights has no effect with sim="half-sample"'):
        b = pb.boot(X, mean_at, 9, Null(), weights=X)
    with pytest.raises(pb.PybootError, match="follows the null"):
        pb.boot_ci(b)
    with pytest.raises(pb.PybootError, match="must return 3 of the positions"):
        pb.boot(X[:3], mean_at, 9, DoubledHalves())
