"""Results that a release pickled must open in every later one.

``python -m tests.test_stored`` adds the file of the current version. Never replace an old one.
"""

import pickle
from pathlib import Path

import numpy as np
import pytest

import pyboot as pb

STORED = Path(__file__).with_name("stored")


def results():
    """One of each kind. None keeps pandas objects or lambdas, whose pickles are not ours."""
    pb.set_seed(1)
    x = pb.rgamma(30, 2)
    columns = {"x": x, "y": pb.rpois(30, x + 1)}
    b = pb.boot(x, pb.mean, 199)
    fit = pb.lm("y ~ x", columns)
    return {
        "named": pb.coef(fit),
        "boot": b,
        "tsboot": pb.tsboot(x, pb.mean, 9, l=3, sim="geom"),
        "boot_ci": pb.boot_ci(b, 0.8),
        "Boot": pb.Boot(pb.fitdistr(x, "exponential"), R=9),
        "optim": pb.optim([1.0, 2.0], lambda p: abs(p[0] - 3) + p[1] * p[1]),
        "fitdistr": pb.fitdistr(x, "gamma"),
        "lm": fit,
        "glm": pb.glm("y ~ x", "poisson", columns),
        "rlm": pb.rlm("y ~ x", columns),
        "ar": pb.ar(x),
        "t_test": pb.t_test(x),
        "density": pb.density(x, n=8),
    }


@pytest.mark.parametrize("path", sorted(STORED.glob("*.pickle")), ids=lambda path: path.stem)
def test_stored_results_open_whole(path):
    stored, fresh = pickle.loads(path.read_bytes()), results()
    for name, result in stored.items():
        assert str(result) == str(fresh[name])
        assert pb.tidy(result).shape == pb.tidy(fresh[name]).shape
    assert str(pb.boot_ci(stored["boot"], 0.8).bca) == str(fresh["boot_ci"].bca)
    np.testing.assert_allclose(*(pb.predict(fits["lm"], {"x": [1]}) for fits in (stored, fresh)))


if __name__ == "__main__":
    with (STORED / f"{pb.__version__}.pickle").open("xb") as file:
        pickle.dump(results(), file)
