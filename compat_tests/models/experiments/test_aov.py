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
@pytest.mark.filterwarnings("ignore:non-factors")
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


def r_split(split):
    if not isinstance(split, dict):
        return f"c({str(split).strip('[]')}) + 1"
    return f"list({', '.join(f'`{name}` = {r_split(x)}' for name, x in split.items())})"


TRENDS = {"L": 0, "Q": 1}


@pytest.mark.parametrize(
    ("formula", "split", "expand"),
    [
        ("ncases ~ agegp * alcgp", {"alcgp": TRENDS, "agegp": TRENDS}, True),
        ("ncases ~ agegp * alcgp", {"agegp:alcgp": {"LL": 0, "rest": [1, 2, 3]}}, True),
        ("ncases ~ agegp * alcgp", {"alcgp": {"L": 0, "rest": [1, 2]}}, True),
        ("ncases ~ agegp * alcgp", {"alcgp": TRENDS}, False),
        ("ncases ~ agegp * alcgp", {"agegp": TRENDS, "agegp:alcgp": {"LL": 0}}, True),
        ("ncases ~ agegp * alcgp", {"agegp": {"C": 2}}, True),
        ("ncases ~ (agegp + alcgp + tobgp)^2", {"tobgp": TRENDS, "agegp": {"L": 0}}, True),
    ],
)
def test_split(r, formula, split, expand):
    table = pb.summary(pb.aov(formula, pb.data("esoph")), split=split, expand_split=expand)
    arguments = f"split = {r_split(split)}, expand.split = {str(expand).upper()}"
    code = f"summary(aov({formula}, esoph), {arguments})"
    r.assert_prints(table, code)
    r.assert_matches(table.to_numpy(), f"unname(as.matrix({code}[[1]]))")


def test_split_of_a_weighted_fit_without_residuals(r):
    d = pb.data("warpbreaks").iloc[::9]
    fit = pb.aov("breaks ~ wool * tension", d, weights=[12] * 6)
    code = "aov(breaks ~ wool * tension, warpbreaks[seq(1, 54, 9), ], weights = rep(12, 6))"
    split = {"tension": TRENDS, "wool": {"B": 0}}
    r.assert_prints(pb.summary(fit, split=split), f"summary({code}, split = {r_split(split)})")


def test_crossed_parts_hold_all_their_contrasts(r):
    fit = pb.aov("ncases ~ agegp * alcgp", pb.data("esoph"))
    split = {"agegp": {"L": 0}, "alcgp": {"rest": [1, 2]}}
    with pytest.warns(pb.RDifferenceWarning, match="k-th contrast"):
        ours = pb.summary(fit, split=split).loc["  agegp:alcgp: L.rest"]
    code = "f <- aov(ncases ~ agegp * alcgp, esoph);"
    both = 'c(2, sum(effects(f)[c("agegp.L:alcgp.Q", "agegp.L:alcgp.C")]^2))'
    r.assert_matches(ours.to_numpy()[:2], code + both)
    assert r.eval(f"{code} summary(f, split = {r_split(split)})[[1]]$Df[6]") == 1


def test_parts_keep_their_contrasts_beside_aliased_ones(r):
    fit = pb.aov("mpg ~ factor(cyl) * factor(carb)", pb.data("mtcars"))
    with pytest.warns(pb.RDifferenceWarning, match="aliased"):
        table = pb.summary(fit, split={"factor(carb)": {"four": 2}})
    code = "f <- aov(mpg ~ factor(cyl) * factor(carb), mtcars); e <- effects(f);"
    code += 'e <- e[grepl(":factor(carb)4", names(e), fixed = TRUE)]; c(length(e), sum(e^2))'
    r.assert_matches(table.to_numpy()[-2, :2], code)


@pytest.mark.parametrize(
    ("split", "message"),
    [
        ({"tension": {"L": 1, "Q": 2}}, "count from 0"),
        ({"tension": {"L": [0, 0]}}, "different positions"),
        ({"tensoin": TRENDS}, "A key of split"),
        ({"tension": [0, 1]}, "dict of dicts"),
    ],
)
def test_bad_split(split, message):
    with pytest.raises(pb.PybootError, match=message):
        pb.summary(pb.aov("breaks ~ tension", pb.data("warpbreaks")), split=split)


def test_criteria_name_their_rows(r):
    small, large = (pb.aov(f"breaks ~ {x}", pb.data("warpbreaks")) for x in ("wool", "tension"))
    code = "small <- aov(breaks ~ wool, warpbreaks); large <- aov(breaks ~ tension, warpbreaks);"
    aic, bic = pb.AIC(small, large, k=3), pb.BIC(large, small)
    r.assert_prints(aic, f"{code} AIC(small, large, k = 3)")
    r.assert_prints(bic, f"{code} BIC(large, small)")
    fits = [small, large]
    unnamed, repeated = pb.AIC(*fits), pb.AIC(small, small)
    assert list(unnamed.index) == list(repeated.index) == [0, 1]
