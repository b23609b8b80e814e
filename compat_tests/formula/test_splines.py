"""bs and ns against R, alone and as terms of a model."""

import numpy as np
import pytest

import pyboot as pb

with pb.with_seed(11):
    X = np.append(np.round(pb.rgamma(14, 2), 3), np.nan)
NEW = np.array([-1, 0.7, 2.5, 30, np.nan])
ARGUMENTS = [
    {},
    {"df": 2},
    {"df": 5},
    {"df": 6, "intercept": True},
    {"knots": np.array([2, 1, 1.5])},
    {"df": 4, "Boundary_knots": np.array([1, 3])},
]


@pytest.mark.filterwarnings("ignore::pyboot.PybootWarning")
@pytest.mark.parametrize(
    ("name", "options"),
    [(name, options) for name in ("bs", "ns") for options in ARGUMENTS]
    + [("bs", {"df": 4, "degree": 1}), ("bs", {"df": 7, "degree": 5})],
)
@pytest.mark.parametrize("x", [X, np.fmax(X, 1.0)], ids=["plain", "tied"])
def test_basis(r, name, options, x):
    options = options | {"knots": np.array([2, 1.5])} if "knots" in options else options
    basis = getattr(pb, name)(x, **options)
    listed = "".join(f", {key.replace('_', '.')} = {key}" for key in options)
    code = f"b <- splines::{name}(x{listed}); unname(rbind(b, predict(b, new)))"
    ours = np.vstack([basis, pb.predict(basis, NEW)])
    r.assert_matches(ours, code, atol=1e-12, x=x, new=NEW, **options)


@pytest.mark.parametrize(
    "terms",
    [
        "bs(height, df = 5)",
        "ns(height, 5)",
        "ns(height, df = 1)",
        "ns(log(height), knots = quantile(log(height), c(0.3, 0.6)))",
        "bs(height, knots = 65, degree = 2, Boundary.knots = c(50, 80))",
    ],
)
def test_predictions_keep_the_knots(r, terms):
    fit = pb.lm(f"weight ~ {terms}", pb.data("women"))
    code = f"with(asNamespace('splines'), lm(weight ~ {terms}, women))"
    r.assert_matches(pb.coef(fit), f"coef({code})")
    ours = pb.predict(fit, {"height": [58.5, 60, 61]})
    r.assert_matches(ours, f"unname(predict({code}, data.frame(height = c(58.5, 60, 61))))")


def test_splines_in_a_glm_with_a_subset(r):
    fit = pb.glm("carb ~ ns(hp, 2) * am", "poisson", pb.data("mtcars"), subset="wt < 5")
    code = (
        "with(asNamespace('splines'), glm(carb ~ ns(hp, 2) * am, poisson, mtcars, subset = wt < 5))"
    )
    r.assert_matches(pb.coef(fit), f"coef({code})", 1e-8)


@pytest.mark.filterwarnings("ignore::pyboot.PybootWarning")
@pytest.mark.parametrize(
    ("name", "knot"), [("bs", 0), ("bs", 1), ("bs", 9), ("bs", 11), ("ns", 0), ("ns", 1)]
)
def test_a_knot_that_is_not_inside(r, name, knot):
    x, knots = np.array([1.0, 3, 6, 8, 9]), np.array([5.0, knot])
    ours = np.asarray(getattr(pb, name)(x, knots=knots))
    code = f"unname(splines::{name}(x, knots = knots)[, ])"
    r.assert_matches(ours, code, atol=1e-12, x=x, knots=knots)


@pytest.mark.parametrize("term", ["splines::ns(height, df = 3)", "stats::poly(height, 2)"])
def test_a_function_with_its_package(r, term):
    fit = pb.update(pb.lm("weight ~ 1", pb.data("women")), f". ~ . + {term}")
    code = f"lm(weight ~ {term}, women)"
    r.assert_matches(pb.coef(fit), f"coef({code})")
    ours = pb.predict(fit, {"height": [58.5, 60, 61]})
    r.assert_matches(ours, f"unname(predict({code}, data.frame(height = c(58.5, 60, 61))))")
