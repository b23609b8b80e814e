import numpy as np
import pytest

import pyboot as pb

CARS = pb.data("mtcars")


@pytest.mark.parametrize("type", ["HC2", "HC3", "HC4", "HC4m", "HC5"])
@pytest.mark.parametrize("model", [pb.lm, pb.glm])
@pytest.mark.parametrize("row", [0, 7, 19, 31])
def test_a_hat_value_of_one_makes_corrected_covariances_nan(type, model, row):
    fit = model("mpg ~ wt + alone", data=CARS.assign(alone=np.arange(32) == row))
    with pytest.warns(pb.PybootWarning, match=rf"undefined \(NaN\).*\[{row}\]"):
        table = pb.coeftest(fit, pb.vcovHC(fit, type))
    assert np.isnan(np.asarray(table)[:, 1:]).all()


def test_a_hat_value_short_of_one_gives_the_sum_over_deleted_rows():
    d = CARS.assign(wt=np.where(np.arange(32) == 0, 3e3, CARS["wt"]))
    fit = pb.lm("mpg ~ wt", d)
    changes = np.array([pb.coef(pb.lm("mpg ~ wt", d.drop(k))) - pb.coef(fit) for k in d.index])
    np.testing.assert_allclose(pb.vcovHC(fit), changes.T @ changes, rtol=1e-8)  # 1 - h is 3e-6
