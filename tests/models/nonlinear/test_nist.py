"""The 27 reference problems of NIST, each from its far and its near start; see nist.json."""

import json
from pathlib import Path

import numpy as np
import pytest

import pyboot as pb

SETS = json.loads(Path(__file__).with_name("nist.json").read_text(encoding="utf-8"))["sets"]
SINGULAR_START = ("MGH17", 0)


def fit_set(name, start):
    problem = SETS[name]
    values = {f"b{k + 1}": x for k, x in enumerate(problem["starts"][start])}
    return pb.nls(problem["formula"], problem["data"], values)


@pytest.mark.filterwarnings("ignore:R's nls fails here")
@pytest.mark.parametrize(
    ("name", "start"), [(name, k) for name in SETS for k in (0, 1) if (name, k) != SINGULAR_START]
)
def test_certified_values(name, start):
    problem, fit = SETS[name], fit_set(name, start)
    assert fit.converged
    # R's stopping rule leaves up to 1e-4 of an estimate that is smaller than its standard error.
    np.testing.assert_allclose(pb.coef(fit), problem["estimates"], rtol=2e-4)
    # The residuals of Lanczos1 are 1e-13 of its data, so doubles hold three of their digits.
    is_rounding = name == "Lanczos1"
    np.testing.assert_allclose(fit.errors, problem["errors"], rtol=1e-2 if is_rounding else 1e-4)
    assert fit.rss == pytest.approx(problem["rss"], rel=1e-2 if is_rounding else 1e-8, abs=0)


def test_the_one_singular_start_is_named():
    with pytest.raises(pb.PybootError, match=r"singular at the start.*change in b5"):
        fit_set(*SINGULAR_START)
