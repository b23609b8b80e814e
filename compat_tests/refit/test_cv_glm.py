import numpy as np
import pytest

import pyboot as pb

FIELDS = '[c("K", "delta")]'


@pytest.mark.filterwarnings("ignore:K has been set")
@pytest.mark.parametrize("K", [2, 5, 7, 13, 32])
def test_folds(r, K):
    cars = pb.data("mtcars")
    fit = pb.glm("mpg ~ poly(wt, 2) + offset(log(hp))", data=cars, weights="cyl")
    r.assert_matches(
        lambda: pb.cv_glm(cars, fit, K=K),
        "fit <- glm(mpg ~ poly(wt, 2) + offset(log(hp)), data = mtcars, weights = cyl); "
        f"boot::cv.glm(mtcars, fit, K = K){FIELDS}",
        seed=K,
        K=K,
    )


def test_misclassification(r):
    nodal = pb.data("nodal")
    fit = pb.glm("r ~ stage + xray + acid", "binomial", nodal)
    r.assert_matches(
        lambda: pb.cv_glm(nodal, fit, lambda r, p: np.mean(abs(r - p) > 0.5), K=11),
        "library(boot); fit <- glm(r ~ stage + xray + acid, binomial, nodal); "
        f"cv.glm(nodal, fit, function(r, p) mean(abs(r - p) > 0.5), K = 11){FIELDS}",
        seed=1,
    )


def test_missing_rows_and_lm_give_what_r_gives_for_a_clean_glm(r):
    air = pb.data("airquality")
    fit = pb.lm("Ozone ~ Wind", air, weights=air["Temp"])
    with pytest.warns(pb.RDifferenceWarning, match="116 rows"):
        r.assert_matches(
            lambda: pb.cv_glm(air, fit, K=4),
            "d <- subset(airquality, !is.na(Ozone)); "
            f"boot::cv.glm(d, glm(Ozone ~ Wind, data = d, weights = Temp), K = 4){FIELDS}",
            seed=1,
        )
