"""A model from outside the package works wherever ours do, from one definition."""

import pickle
import sys
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest

import pyboot as pb
from pyboot.core import generics
from pyboot.models.refittable import Refittable, refittable

CARS = pb.data("mtcars")


@dataclass
class Line:
    """mpg on wt, by NumPy."""

    table: pd.DataFrame

    def __post_init__(self):
        self.x, self.y = np.vander(self.table["wt"], 2, True), self.table["mpg"].to_numpy()
        self.estimates = np.linalg.lstsq(self.x, self.y)[0]
        self.residuals, self.df_residual = self.y - self.x @ self.estimates, len(self.y) - 2
        self.variance = self.residuals @ self.residuals / self.df_residual


pb.coef.register(Line, lambda fit: pb.NamedArray(fit.estimates, ["(Intercept)", "wt"]))
pb.vcov.register(Line, lambda fit: fit.variance * np.linalg.inv(fit.x.T @ fit.x))


@refittable.register(Line)
class LineCases(Refittable):
    supports = ("case", "residual", "parametric")

    def __init__(self, fit):
        super().__init__(fit, len(fit.table), index=fit.table.index)
        self.response, self.fitted = fit.y, fit.y - fit.residuals

    def data(self):
        return self.fit.table

    def refit(self, rows):
        return Line(self.fit.table.iloc[rows])

    def refit_response(self, response):
        return Line(self.fit.table.assign(mpg=response))

    def modified_residuals(self):
        leverage = (np.linalg.qr(self.fit.x)[0] ** 2).sum(axis=1)
        modified = self.fit.residuals / np.sqrt(1 - leverage)
        return modified - modified.mean()

    def simulate(self):
        return pb.rnorm(self.n, self.fitted, np.sqrt(self.fit.variance))


def intervals(fit, **options):
    result = pb.Boot(fit, R=99, **options)
    limits = pb.tidy(pb.boot_ci(result, 0.6, "bca", index=1)).select_dtypes("number")
    return np.concatenate([np.ravel(x) for x in (result.t, pb.confint(result, level=0.6), limits)])


USES = {
    "cases": intervals,
    "clusters": lambda fit: intervals(fit, cluster="hp"),
    "strata": lambda fit: intervals(fit, strata="am"),
    "residuals": lambda fit: intervals(fit, method="residual"),
    "vcovBS": lambda fit: pb.vcovBS(fit, R=20),
    "vcovBS in two ways": lambda fit: pb.vcovBS(fit, "~ carb + gear", R=20),
    "jackknife": lambda fit: pb.vcovBS(fit, "cyl", type="jackknife"),
    "confint": lambda fit: pb.confint(fit, "wt", level=0.9),
    "coeftest": pb.coeftest,
    "tidy": lambda fit: pb.tidy(fit, conf_int=True).set_index("term"),
}


@pytest.mark.parametrize("use", USES)
def test_a_new_model_gives_the_figures_of_lm(use):
    figures = []
    for fit in (Line(CARS), pb.lm("mpg ~ wt", CARS)):
        pb.set_seed(1)
        figures.append(USES[use](fit))
    np.testing.assert_allclose(*figures, rtol=1e-9)
    assert list(getattr(figures[0], "columns", [])) == list(getattr(figures[1], "columns", []))


def test_a_new_model_is_simulated_as_lm_is():
    pb.set_seed(1)
    result = pickle.loads(pickle.dumps(pb.Boot(Line(CARS), R=5, method="parametric")))
    responses = pb.simulate(pb.lm("mpg ~ wt", CARS), 5, seed=1)
    expected = [Line(CARS.assign(mpg=responses[name])).estimates for name in responses]
    np.testing.assert_allclose(result.t, expected)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: pb.vcovBS(fit, type="wild"), "for this model"),
        (lambda fit: pb.vcovBS(fit, type="fractional"), "without weights"),
        (lambda fit: pb.cv_glm(CARS, fit), "glmfit must be"),
        (lambda fit: pb.Boot(fit, cluster=CARS["cyl"].sort_values()), "order of the rows"),
        (lambda fit: pb.confint(fit, type="bca"), "takes parm, level"),
        (lambda fit: pb.confint(pb.summary(pb.lm("mpg ~ wt", CARS))), "that has confint"),
        (lambda fit: pb.tidy(fit.table), "that has tidy"),
    ],
)
def test_what_a_model_does_not_offer_is_refused(call, message):
    with pytest.raises(pb.PybootError, match=message):
        call(Line(CARS))


def test_an_adapter_is_imported_when_its_library_is_first_met(tmp_path, monkeypatch):
    (tmp_path / "their_library.py").write_text("class Fit: pass")
    (tmp_path / "our_adapter.py").write_text(
        "import pyboot as pb, their_library\n"
        "pb.coef.register(their_library.Fit, lambda fit: pb.NamedArray([3.0], ['a']))\n"
        "pb.vcov.register(their_library.Fit, lambda fit: [[4.0]])\n"
    )
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setitem(generics.ADAPTERS, "their_library", "our_adapter")
    import their_library

    pb.tidy(pb.lm("mpg ~ wt", CARS))
    assert "our_adapter" not in sys.modules
    limits = pb.confint(their_library.Fit())
    np.testing.assert_allclose(limits, [pb.qnorm([0.025, 0.975], 3, 2)])


def test_a_family_pickles_by_its_stored_name():
    pickled = pickle.dumps(pb.binomial("probit"))
    assert b"generalized" not in pickled
    assert pickle.loads(pickled) == pb.binomial("probit")
