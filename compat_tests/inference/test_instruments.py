"""Instruments in plm, against R."""

import numpy as np
import pytest

import pyboot as pb
from compat_tests.inference.panels import LIBRARIES, ragged_panel

FORMULAS = [
    "y ~ x + u | z + u",
    "y ~ x + u + kind | . - x + z + lag(z) + size",
    "y ~ x + u - 1 | . - x + z + I(2 * z)",
    "y ~ x - 1 | z + u",
]
MODELS = [("pooling", "individual"), *(("within", x) for x in ("individual", "time", "twoways"))]


@pytest.mark.parametrize("formula", FORMULAS)
@pytest.mark.parametrize(("model", "effect"), MODELS)
def test_a_ragged_panel(r, formula, model, effect):
    d = ragged_panel(15)
    fit = pb.plm(formula, d, model=model, effect=effect)
    code = f"{LIBRARIES}f <- plm({formula}, d, model = '{model}', effect = '{effect}'); "
    r.assert_prints(pb.summary(fit), code + "summary(f)", d=d)
    ours = [pb.coef(fit), pb.vcov(fit), pb.vcovHC(fit, type="HC3"), pb.vcovSCC(fit, "sss")]
    ours += [pb.resid(fit)[:3], pb.fitted(fit)[:3], pb.predict(fit)[:3], pb.plmtest(fit).statistic]
    code += """unname(c(coef(f), vcov(f), vcovHC(f, type = "HC3"), vcovSCC(f, "sss"),
        sapply(list(resid(f), fitted(f), predict(f)), function(x) as.numeric(x)[1:3]),
        plmtest(f)$statistic))"""
    r.assert_matches(np.concatenate([np.ravel(x) for x in ours]), code, d=d, atol=1e-13)


def test_what_follows_a_fit(r):
    d = ragged_panel(16)
    fit, code = (
        pb.plm("y ~ x + u | . - x + z", d),
        LIBRARIES + "f <- plm(y ~ x + u | . - x + z, d); ",
    )
    r.assert_prints(fit, code + "environment(f$formula) <- globalenv(); f", d=d)
    r.assert_prints(pb.summary(pb.fixef(fit)), code + "summary(fixef(f))", d=d)
    r.assert_matches(pb.coef(pb.update(fit, ". ~ . + w")), code + "coef(update(f, . ~ . + w))", d=d)
    r.assert_prints(
        pb.phtest(fit, pb.plm("y ~ x + u", d)), code + "phtest(f, plm(y ~ x + u, d))", d=d
    )
    r.assert_prints(pb.linearHypothesis(fit, "x = u"), code + "lht(f, 'x = u')", d=d)
    code = "vcovCL(AER::ivreg(y ~ x + u | z + u, data = d), ~ firm, 'HC1')"
    r.assert_matches(pb.vcovCL(pb.update(fit, model="pooling")), LIBRARIES + code, d=d)
