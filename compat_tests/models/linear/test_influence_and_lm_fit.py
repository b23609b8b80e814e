"""lm_fit, hat, sigma, rstudent and cooks_distance against R."""

import numpy as np
import pytest

import pyboot as pb


@pytest.mark.parametrize(
    ("function", "formula", "name", "options", "in_r"),
    [
        ("lm", "sr ~ .", "LifeCycleSavings", {}, ""),
        ("lm", "mpg ~ wt + factor(carb)", "mtcars", {}, ""),
        ("lm", "mpg ~ wt", "mtcars", {"weights": "gear - 3"}, "weights = gear - 3"),
        ("lm", "Ozone ~ Wind", "airquality", {"na_action": "na.exclude"}, "na.action = na.exclude"),
        ("aov", "weight ~ feed", "chickwts", {}, ""),
        ("glm", "am ~ wt", "mtcars", {"family": "binomial"}, "family = binomial"),
        ("glm", "mpg ~ wt", "mtcars", {"family": "Gamma"}, "family = Gamma"),
        ("glm", "carb ~ hp", "mtcars", {"family": "quasipoisson"}, "family = quasipoisson"),
    ],
)
def test_deletion_diagnostics(r, function, formula, name, options, in_r):
    fit = getattr(pb, function)(formula, data=pb.data(name), **options)
    code = f"f <- {function}({formula}, data = {name}{', ' * bool(in_r)}{in_r})"
    ours = np.hstack([pb.sigma(fit), pb.rstudent(fit), pb.cooks_distance(fit)])
    r.assert_matches(ours, f"{code}; unname(c(sigma(f), rstudent(f), cooks.distance(f)))", 1e-8)


def test_sigma_of_several_responses(r):
    fit = pb.lm("cbind(mpg, hp) ~ wt", pb.data("mtcars"))
    r.assert_matches(pb.sigma(fit), "sigma(lm(cbind(mpg, hp) ~ wt, mtcars))")


@pytest.mark.parametrize(("responses", "aliased"), [(1, False), (1, True), (2, False)])
def test_lm_fit_and_hat(r, responses, aliased):
    with pb.with_seed(129):
        x, y, o = pb.rnorm(21).reshape(7, 3), pb.rnorm(7 * responses), pb.runif(7)
    y = y.reshape(7, -1).squeeze()
    x[:, 1] = 2 * x[:, 0] if aliased else x[:, 1]
    fit = pb.lm_fit(x, y, o)
    ours = [fit.coefficients, fit.residuals, fit.fitted_values, fit.rank, fit.df_residual]
    fields = "c('coefficients', 'residuals', 'fitted.values', 'rank', 'df.residual')"
    code = f"unname(unlist(lm.fit(x, y, o)[{fields}]))"
    r.assert_matches(np.hstack([np.ravel(v, "F") for v in ours]), code, x=x, y=y, o=o)
    r.assert_matches(np.append(pb.hat(x), pb.hat(x, False)), "c(hat(x), hat(x, FALSE))", x=x)
