"""`summary` of data, and `ecdf`."""

import numpy as np
import pandas as pd
import pytest

import pyboot as pb

VECTORS = {
    "gaps": pb.data("airquality")["Ozone"].to_numpy(),
    "large": pb.data("galaxies") * 10,
    "small": np.array([1e-9, 3e-7, 2e-8]),
    "near zero": np.array([-1, 1e-12, 1]),
    "infinite": np.array([1, 2, np.inf]),
    "all missing": np.array([np.nan, np.nan]),
    "rounded on the scale of the gaps": np.array([3.19185649, 1e-3, -2, *[np.nan] * 113]),
    "one": np.array([123456.789]),
    "logical": np.array([True, False, True]),
    "logical with gaps": pd.array([True, None, True]),
    "text": ["a", "b", "c"],
    "factor": pd.Categorical(["b", None, "a", "b"], ["b", "a", "unused"]),
}


@pytest.mark.parametrize("digits", [7, 10])
@pytest.mark.parametrize("name", VECTORS)
def test_summary_of_a_vector_prints_as_in_r(r, name, digits):
    r.assert_prints(pb.summary(VECTORS[name]), "summary(x)", digits, x=VECTORS[name])


def test_summary_figures(r):
    x = VECTORS["gaps"] / 7
    r.assert_matches(pb.summary(x), "c(summary(x))", rtol=0, x=x)
    ours = pb.summary(x, digits=3, quantile_type=6)
    r.assert_matches(ours, "c(summary(x, digits = 3, quantile.type = 6))", x=x)
    r.assert_matches(pb.tidy(pb.summary(x)), "broom::tidy(summary(x))", x=x)


@pytest.mark.parametrize("name", ["iris", "airquality", "mtcars", "Journals", "tips", "neuro"])
def test_summary_of_a_table_prints_as_in_r(r, name):
    r.assert_prints(pb.summary(pb.data(name)), "summary(x)", x=pb.data(name))


@pytest.mark.parametrize("digits", [2, 7])
def test_digits_of_a_table_are_those_of_its_print_out(r, digits):
    ours = pb.summary(pb.data("airquality"), digits=digits)
    r.assert_prints(ours, "summary(airquality, digits = k)", k=digits)


def test_r_prints_small_figures_as_zero_beside_a_missing_value(r):
    x = np.array([1e-9, 2e-9, np.nan])
    assert r.eval("format(summary(x))[['Max.']]", x=x) == "0"
    assert "2.00e-09" in str(pb.summary(x))


@pytest.mark.parametrize("count", [1, 3, 4, 5, 6, 60])
def test_ecdf(r, count):
    x = pb.data("airquality")["Ozone"].to_numpy()[:count] / 3
    at = np.concatenate([x, x - 1e-9, [-np.inf, np.inf]])
    r.assert_matches(pb.ecdf(x)(at), "ecdf(x)(at)", rtol=0, x=x, at=at)
    r.assert_prints(lambda: pb.ecdf(x), "ecdf(x)", x=x)
    r.assert_prints(pb.summary(pb.ecdf(x)), "summary(ecdf(x))", x=x)
