"""fitdistr against MASS, on data where R is right. A warning would fail these tests."""

import numpy as np
import pytest

import pyboot as pb

FIELDS = "[c('estimate', 'sd', 'vcov', 'loglik', 'n')]"
# The generator with its arguments, then fitdistr's.
CASES = [
    ("rnorm", (3, 2), "normal", {}),
    ("rlnorm", (1, 0.5), "log-normal", {}),
    ("rlnorm", (-8, 2), "lognormal", {}),
    ("rexp", (0.01,), "exponential", {}),
    ("rpois", (4,), "Poisson", {}),
    ("rgeom", (0.2,), "geometric", {}),
    ("rgamma", (0.4, 1), "gamma", {}),
    ("rgamma", (5, 0.5), "gamma", {}),
    ("rgamma", (3, 2), "gamma", {"rate": 2.0}),
    ("rgamma", (3, 2), "gamma", {"start": {"scale": 1.0, "shape": 2.0}}),
    ("rgamma", (3, 2), "gamma", {"lower": 0.01}),
    ("rgamma", (3, 2), "gamma", {"lower": 0.1, "upper": [2.0, 9.0]}),
    ("rgamma", (3, 2), "gamma", {"method": "Nelder-Mead"}),
    ("rweibull", (2, 3), "weibull", {}),
    ("rweibull", (2, 3), "weibull", {"shape": 2.0}),
    ("rweibull", (2, 3), "weibull", {"control": {"reltol": 1e-12}}),
    ("rnbinom", (2, 0.3), "negative binomial", {}),
    ("rnbinom", (2, 0.3), "negative binomial", {"start": {"size": 2.0, "prob": 0.3}}),
    ("rcauchy", (1, 2), "cauchy", {}),
    ("rlogis", (-3, 0.7), "logistic", {}),
    (
        "rlogis",
        (0, 1),
        "logistic",
        {"location": 0.0, "method": "Brent", "lower": 0.1, "upper": 9.0},
    ),
    ("rt", (3,), "t", {}),
    ("rt", (5,), "t", {"df": 5.0}),
    ("rbeta", (2, 5), "beta", {"start": {"shape1": 1.0, "shape2": 1.0}}),
    ("rchisq", (4,), "chi-squared", {"start": {"df": 2.0}}),
    ("rchisq", (4,), "chi-squared", {"start": {"df": 2.0}, "method": "BFGS"}),
    ("rf", (5, 6), "f", {"start": {"df1": 4.0, "df2": 4.0}}),
]


def tolerance(name, options):
    if name == "t":
        return 5e-3
    return 1e-4 if "lower" in options else 1e-6


@pytest.mark.parametrize(("generator", "arguments", "name", "options"), CASES)
@pytest.mark.parametrize(("seed", "n"), [(1, 60), (2, 400)])
def test_named_distributions(r, generator, arguments, name, options, seed, n):
    pb.set_seed(seed)
    x = getattr(pb, generator)(n, *arguments)
    code = f"do.call(MASS::fitdistr, c(list(x, '{name}'), options))"
    fit = pb.fitdistr(x, name, **options)
    r.assert_matches(fit, code + FIELDS, rtol=tolerance(name, options), x=x, options=options)
    if options.get("method") != "Brent":  # R loses the names, and cannot print its own fit
        r.assert_prints(fit, code, digits=3, x=x, options=options)


@pytest.mark.parametrize(("seed", "scale"), [(244, 1000), (393, 100)])
def test_weibull_errors_that_hang_on_the_last_bit_of_the_start(r, seed, scale):
    pb.set_seed(seed)
    x = pb.rweibull(40, 0.8, scale)
    code = "MASS::fitdistr(x, 'weibull')" + FIELDS
    r.assert_matches(pb.fitdistr(x, "weibull"), code, rtol=1e-6, x=x)


def location_scale_t(x, m, s, df):
    return pb.dt((x - m) / s, df) / s


@pytest.mark.parametrize(
    ("ours", "code", "rtol"),
    [
        (
            lambda: pb.fitdistr(pb.rgamma(100, shape=5, rate=0.1), "gamma"),
            "fitdistr(rgamma(100, shape=5, rate=0.1), 'gamma')",
            1e-6,
        ),
        (
            lambda: pb.fitdistr(
                pb.rgamma(100, 5, 0.1), pb.dgamma, {"shape": 1, "rate": 0.1}, lower=0.001
            ),
            "fitdistr(rgamma(100, 5, 0.1), dgamma, list(shape=1, rate=0.1), lower=0.001)",
            1e-4,
        ),
        (lambda: pb.fitdistr(pb.rt(250, 9), "t", df=9), "fitdistr(rt(250, 9), 't', df=9)", 1e-6),
        (lambda: pb.fitdistr(pb.rt(250, 9), "t"), "fitdistr(rt(250, 9), 't')", 5e-3),
        (
            lambda: pb.fitdistr(
                pb.rt(250, 9), location_scale_t, {"m": 0, "s": 1}, df=9, lower=[-np.inf, 0]
            ),
            """fitdistr(rt(250, 9), function(x, m, s, df) dt((x - m) / s, df) / s, list(m=0, s=1),
                        df=9, lower=c(-Inf, 0))""",
            1e-4,
        ),
        (
            lambda: pb.fitdistr(pb.rweibull(100, 4, 100), "weibull"),
            "fitdistr(rweibull(100, 4, 100), 'weibull')",
            1e-6,
        ),
        (
            lambda: pb.fitdistr(pb.rpois(500, 5 * pb.rgamma(500, 4) / 4), "Negative Binomial"),
            "fitdistr(rnegbin(500, mu=5, theta=4), 'Negative Binomial')",
            1e-6,
        ),
    ],
)
def test_examples_of_mass(r, ours, code, rtol):
    # R draws the sample once more for each time that it evaluates the argument, so draw it first.
    code = f"library(MASS); call <- quote({code}); call[[2]] <- eval(call[[2]]); eval(call){FIELDS}"
    r.assert_matches(ours, code, rtol=rtol, seed=123)


@pytest.mark.parametrize(
    ("generic", "code"),
    [
        (pb.coef, "coef(fit)"),
        (pb.vcov, "vcov(fit)"),
        (pb.logLik, "c(logLik(fit))"),
        (pb.AIC, "AIC(fit)"),
        (pb.BIC, "BIC(fit)"),
        (pb.nobs, "nobs(logLik(fit))"),
        (pb.confint, "confint(fit)"),
        (lambda fit: pb.confint(fit, "scale", 0.9), "confint(fit, 'scale', 0.9)"),
        (pb.tidy, "as.data.frame(broom::tidy(fit))"),
    ],
)
def test_generics(r, generic, code):
    x = pb.data("airquality")["Wind"].to_numpy()
    fit = pb.fitdistr(x, "weibull")
    r.assert_matches(generic(fit), f"fit <- MASS::fitdistr(x, 'weibull'); {code}", rtol=1e-6, x=x)


@pytest.mark.parametrize("digits", [1, 4, 7, 12])
@pytest.mark.parametrize("scale", [1e-7, 1.0, 1e9])
@pytest.mark.parametrize("name", ["normal", "lognormal", "exponential"])
def test_print(r, name, scale, digits):
    x = np.array([1.0, 2.5, 4.0, 4.5, 9.0]) * scale
    r.assert_prints(pb.fitdistr(x, name), f"MASS::fitdistr(x, '{name}')", digits=digits, x=x)


@pytest.mark.parametrize(
    ("draw", "name"),
    [
        (lambda: pb.rweibull(200, 2, 1500), "weibull"),
        (lambda: pb.rlogis(200, 1e6, 1e5), "logistic"),
        (lambda: pb.rgamma(200, 4, 1e-3), "gamma"),
    ],
)
def test_far_from_unit_scale_equals_r_on_rescaled_data(r, draw, name):
    pb.set_seed(5)
    x = draw()
    with pytest.warns(pb.RDifferenceWarning):
        fit = pb.fitdistr(x, name)
    unit = pb.sd(x)
    theirs = r.eval(f"MASS::fitdistr(x, '{name}')" + FIELDS, x=x / unit)
    powers = [{"shape": 0, "rate": -1}.get(parameter, 1) for parameter in fit.estimate.names]
    np.testing.assert_allclose(fit.sd, theirs["sd"] * unit ** np.array(powers), rtol=0.05)
    assert fit.loglik == pytest.approx(theirs["loglik"] - len(x) * np.log(unit), abs=0.01)
