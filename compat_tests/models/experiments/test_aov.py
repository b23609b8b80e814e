"""aov and TukeyHSD against R."""

import re

import pytest

import pyboot as pb

MODELS = pytest.mark.parametrize(
    ("formula", "name"),
    [
        ("breaks ~ wool + tension", "warpbreaks"),
        ("breaks ~ wool * tension", "warpbreaks"),
        ("yield ~ block + N * P + K", "npk"),
        ("yield ~ block + N * P * K", "npk"),
        ("weight ~ feed", "chickwts"),
        ("uptake ~ conc + Type", "CO2"),
        ("mpg ~ factor(cyl) * factor(gear)", "mtcars"),
        ("Ozone ~ factor(Month)", "airquality"),
        ("breaks ~ wool / tension", "warpbreaks"),
    ],
)


def printed(r, code):
    text = r.eval(f'paste(capture.output(print({code})), collapse = "\\n")')
    return re.sub(r" +$", "", text, flags=re.M)


@MODELS
def test_aov(r, formula, name):
    fit, code = pb.aov(formula, pb.data(name)), f"aov({formula}, {name})"
    assert str(fit).partition("Terms")[2] == printed(r, code).partition("Terms")[2]
    r.assert_prints(pb.summary(fit), f"summary({code})")
    r.assert_matches(pb.coef(fit), f"coef({code})", atol=1e-12)
    r.assert_matches(pb.tidy(fit), f"as.data.frame(broom::tidy({code}))")


@pytest.mark.parametrize("formula", ["yield ~ 1", "yield ~ block * N * P"])
def test_aov_without_terms_or_residuals(r, formula):
    fit, code = pb.aov(formula, pb.data("npk")), f"aov({formula}, npk)"
    assert str(fit).partition("Terms")[2] == printed(r, code).partition("Terms")[2]
    r.assert_prints(pb.summary(fit), f"summary({code})")


@MODELS
@pytest.mark.parametrize(("ordered", "level"), [(False, 0.95), (True, 0.9)])
@pytest.mark.filterwarnings("ignore:non-factors|The design is too unbalanced")
def test_tukey(r, formula, name, ordered, level):
    ours = pb.tidy(pb.TukeyHSD(pb.aov(formula, pb.data(name)), None, ordered, level))
    code = f"TukeyHSD(aov({formula}, {name}), ordered = o, conf.level = level)"
    # R's ptukey is good to about eight decimals.
    r.assert_matches(
        ours, f"as.data.frame(broom::tidy({code}))", 1e-7, atol=2e-8, o=ordered, level=level
    )


@pytest.mark.parametrize(("which", "ordered"), [(["wool", "tension"], False), (["tension"], True)])
def test_tukey_prints(r, which, ordered):
    result = pb.TukeyHSD(pb.aov("breaks ~ wool + tension", pb.data("warpbreaks")), which, ordered)
    arguments = f"c({str(which)[1:-1]}), {str(ordered).upper()}"
    theirs = printed(r, f"TukeyHSD(aov(breaks ~ wool + tension, warpbreaks), {arguments})")
    assert re.sub("Fit:.*", "", str(result)) == re.sub("Fit:.*", "", theirs)
