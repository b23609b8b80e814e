"""gofstat against SciPy, and the level of its p-values by simulation."""

import numpy as np
import pytest
from scipy import special, stats

import pyboot as pb


@pytest.fixture
def x():
    pb.set_seed(1)
    return pb.rgamma(40, 3)


def test_the_statistics_are_scipys(x):
    fit = pb.fitdistr(x, "t", df=4)
    law, g = stats.t(4, *fit.estimate), pb.gofstat(fit)
    assert g.ks[0] == pytest.approx(stats.kstest(x, law.cdf).statistic)
    assert g.cvm[0] == pytest.approx(stats.cramervonmises(x, law.cdf).statistic)
    known = {"loc": 0, "scale": x.mean()}
    ad = stats.goodness_of_fit(stats.expon, x, known_params=known, n_mc_samples=1).statistic
    assert pb.gofstat(pb.fitdistr(x, "exponential")).ad[0] == pytest.approx(ad)


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_units_and_order_do_not_matter(x, unit):
    plain, other = (pb.tidy(pb.gofstat(pb.fitdistr(y, "lognormal"))) for y in (x, unit * x[::-1]))
    np.testing.assert_allclose(other.iloc[0, 1:7].tolist(), plain.iloc[0, 1:7].tolist())


@pytest.mark.parametrize(
    ("name", "density"),
    [
        ("exponential", lambda x, k: np.exp(-x / k) / k),
        ("poisson", lambda x, k: stats.poisson.pmf(x, k)),
    ],
)
@pytest.mark.filterwarnings("ignore::pyboot.RDifferenceWarning")
def test_a_density_of_the_users_own(x, name, density):
    x = np.ceil(x) if name == "poisson" else x
    own = pb.fitdistr(x, density, {"k": x.mean()}, method="BFGS")
    table = pb.tidy(pb.gofstat({"own": own, "named": pb.fitdistr(x, name)})).set_index("fit")
    np.testing.assert_allclose(table.loc["own"], table.loc["named"], rtol=1e-4)
    with pytest.raises(pb.PybootError, match="no generator"):
        pb.gofstat(own, R=9)


def test_an_outlier_leaves_anderson_darling_finite():
    fit = pb.fitdistr([*np.linspace(0, 1, 199), 1e3], "normal")
    with pytest.warns(pb.RDifferenceWarning, match="is Inf"):
        g = pb.gofstat(fit)
    z = (fit.data - fit.estimate[0]) / fit.estimate[1]
    terms = (2 * np.arange(200) + 1) * (special.log_ndtr(z) + special.log_ndtr(-z[::-1]))
    assert g.ad[0] == pytest.approx(-200 - terms.mean())


@pytest.mark.slow
def test_p_values_are_uniform_where_those_of_ks_test_are_not():
    pb.set_seed(3)
    ours, naive = [], []
    for _ in range(200):
        x = pb.rnorm(20)
        fit = pb.fitdistr(x, "normal")
        g = pb.gofstat(fit, R=9)
        ours.append([g.kspvalue[0], g.cvmpvalue[0], g.adpvalue[0]])
        naive.append(pb.ks_test(x, "pnorm", *fit.estimate).p_value)
    for column in np.transpose(ours):
        counts = np.bincount(np.rint(10 * column).astype(int), minlength=11)[1:]
        assert stats.chisquare(counts).pvalue > 0.01
    assert np.mean(naive) > 0.7


def test_a_wrong_model_is_rejected(x):
    g = pb.gofstat(pb.fitdistr(x, "exponential"), R=99)
    assert g.adpvalue[0] == 0.01
    assert "p-values, from 99 refitted samples" in str(g)


def test_a_sample_too_small_for_cells():
    g = pb.gofstat(pb.fitdistr([1, 3], "poisson"), R=9)
    assert g.chisq is g.chisqtable is g.chisqbootpvalue is None
    assert "too small" in str(g)


def test_fits_of_different_samples_are_refused(x):
    with pytest.raises(pb.PybootError, match="same sample"):
        pb.gofstat([pb.fitdistr(x, "normal"), pb.fitdistr(np.log(x), "normal")])
