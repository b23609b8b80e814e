import pickle

import numpy as np
import pandas as pd
import polars as pl
import pytest

import pyboot as pb

FIRMS = pb.data("Grunfeld")
FORMULA = "inv ~ value + capital"
INDEX_LAST = FIRMS[["inv", "value", "capital", "year", "firm"]]
PERIOD = FIRMS["year"] - 1934
TEXT_PERIOD = "t" + PERIOD.astype(str)


def assert_same_fit(first, second, rtol=1e-10):
    np.testing.assert_allclose(pb.coef(first), pb.coef(second)[pb.coef(first).names], rtol=rtol)


@pytest.mark.parametrize(
    ("effect", "dummies"),
    [("individual", "factor(firm)"), ("twoways", "factor(firm) + factor(year)")],
)
def test_within_is_least_squares_with_dummies(effect, dummies):
    d = FIRMS.drop([3, 25, 26, 100])
    within, full = pb.plm(FORMULA, d, effect=effect), pb.lm(f"{FORMULA} + {dummies}", d)
    assert_same_fit(within, full)
    np.testing.assert_allclose(pb.predict(within), pb.fitted(full), atol=1e-9)
    np.testing.assert_allclose(pb.vcov(within), pb.vcov(full).iloc[1:3, 1:3], rtol=1e-10)


@pytest.mark.parametrize(
    ("data", "index"),
    [
        (FIRMS.iloc[::-1], None),
        (FIRMS.convert_dtypes(), None),
        (FIRMS.to_dict("list"), None),
        (pl.DataFrame(FIRMS.to_dict("list")), ("firm", "year")),
        (INDEX_LAST.set_index(["firm", "year"]), None),
        (INDEX_LAST, "firm"),
        (INDEX_LAST, 10),
        (FIRMS.assign(firm="f" + FIRMS["firm"].astype(str)), None),
        (FIRMS.assign(year=5 * PERIOD), None),
        (FIRMS.assign(year=2000 + PERIOD / 12), None),
        (FIRMS.assign(year=list(pd.date_range("2000-01-31", periods=20, freq="ME")) * 10), None),
        (FIRMS.assign(year=list(pd.bdate_range("2000-01-03", periods=20)) * 10), None),
        (FIRMS.assign(year=list(pd.period_range("2000Q1", periods=20, freq="Q")) * 10), None),
        (FIRMS.assign(year=pd.Categorical(TEXT_PERIOD, TEXT_PERIOD[:20], ordered=True)), None),
    ],
)
def test_panels_as_users_hold_them(data, index):
    assert_same_fit(
        pb.plm(FORMULA, data, model="fd", index=index), pb.plm(FORMULA, FIRMS, model="fd")
    )


@pytest.mark.parametrize("model", ["within", "pooling"])
def test_nearly_collinear_and_oddly_scaled_columns(model):
    noise = np.sin(np.arange(200)) * 1e-3
    d = FIRMS.assign(capital=(FIRMS["value"] + noise) * 1e150)
    dummies = " + factor(firm)" if model == "within" else ""
    # The columns agree to six digits, which leaves about nine for the coefficients.
    assert_same_fit(pb.plm(FORMULA, d, model=model), pb.lm(FORMULA + dummies, d), rtol=1e-7)


def test_a_pdata_frame_survives_slicing_pickling_and_resampling():
    panel = pb.pdata_frame(INDEX_LAST.iloc[::-1], ["firm", "year"])
    assert list(panel.index[:2]) == ["1-1935", "1-1936"]
    part = pickle.loads(pickle.dumps(panel.iloc[np.arange(100)].reset_index(drop=True)))
    assert_same_fit(pb.plm(FORMULA, part), pb.plm(FORMULA, FIRMS.iloc[:100]))
    fits = []
    for data in (panel, FIRMS):
        pb.set_seed(1)
        fits.append(pb.plm(FORMULA, pb.resample_clusters(data, "firm"), model="random"))
    assert_same_fit(*fits)


def test_the_users_table_is_left_alone():
    d = FIRMS.copy()
    fit = pb.plm(FORMULA, d, index="firm")
    pd.testing.assert_frame_equal(d, FIRMS)
    assert not d.attrs
    assert_same_fit(pb.update(fit, data=d), fit)


@pytest.mark.parametrize("model", ["within", "pooling"])
def test_repeated_pairs_warn_where_r_has_an_answer(model):
    with pytest.warns(pb.PybootWarning, match="duplicate couples.*resample_clusters"):
        fit = pb.plm(FORMULA, pd.concat([FIRMS, FIRMS]), model=model)
    assert_same_fit(fit, pb.plm(FORMULA, FIRMS, model=model))


@pytest.mark.parametrize(
    ("formula", "model"),
    [(FORMULA, "random"), (FORMULA, "between"), (FORMULA, "fd"), ("inv ~ lag(value)", "within")],
)
def test_repeated_pairs_are_otherwise_an_error(formula, model):
    with pytest.raises(pb.PybootError, match="resample_clusters"):
        pb.plm(formula, pd.concat([FIRMS, FIRMS.iloc[:20]]), model=model)


@pytest.mark.parametrize("missing", [[3, 25, 26, 100], range(5, 180, 20)])
def test_first_differences_do_not_cross_gaps(missing):
    d = FIRMS.drop(missing)
    with pytest.warns(pb.RDifferenceWarning, match="adjacent periods"):
        fit = pb.plm(FORMULA, d, model="fd")
    changes = d.groupby("firm").diff()
    assert_same_fit(fit, pb.lm(FORMULA, changes[changes["year"] == 1]))


def test_numbers_stored_as_text_are_differenced_in_numeric_order():
    with pytest.warns(pb.RDifferenceWarning, match="order of the labels"):
        fit = pb.plm(FORMULA, FIRMS.assign(year=PERIOD.astype(str)), model="fd")
    assert_same_fit(fit, pb.plm(FORMULA, FIRMS, model="fd"))


@pytest.mark.parametrize(("formula", "model"), [(FORMULA, "fd"), ("inv ~ lag(value)", "within")])
def test_text_periods_need_an_order(formula, model):
    with pytest.raises(pb.PybootError, match="ordered categorical"):
        pb.plm(formula, FIRMS.assign(year=TEXT_PERIOD), model=model)


def test_outside_vectors_follow_the_rows_of_unsorted_data():
    d = FIRMS.iloc[::-1]
    with pytest.warns(pb.RDifferenceWarning, match="not sorted"):
        fit = pb.plm(FORMULA, d, subset=d["firm"] < 4)
    assert_same_fit(fit, pb.plm(FORMULA, FIRMS[FIRMS["firm"] < 4]))


def test_weighted_predictions_are_on_the_scale_of_the_response():
    fit = pb.plm(FORMULA, FIRMS.assign(w=FIRMS["firm"]), weights="w")
    with pytest.warns(pb.RDifferenceWarning, match="weighted residuals"):
        predicted = pb.predict(fit)
    np.testing.assert_allclose(predicted, pb.predict(fit, pb.pdata_frame(FIRMS)))


def test_dropped_regressors_are_named():
    d = FIRMS.assign(size=FIRMS["firm"] * 1e9 / 7, twice=2 * FIRMS["value"])
    with pytest.warns(pb.PybootWarning, match=r"size \(absorbed.*twice \(collinear"):
        fit = pb.plm("inv ~ value + size + twice", d)
    assert pb.coef(fit).names == ["value"]


def test_a_plain_table_is_predicted_with_the_mean_effect():
    fit = pb.plm(FORMULA, FIRMS)
    with pytest.warns(pb.PybootWarning, match="pdata_frame"):
        predicted = pb.predict(fit, {"value": [0], "capital": [0]})
    assert predicted[0] == pytest.approx(pb.fixef(fit).mean())


def test_results_pickle():
    fit = pb.plm(FORMULA, FIRMS)
    components = pb.plm(FORMULA, FIRMS, model="random").ercomp
    for result in (fit, pb.summary(fit), pb.fixef(fit), components):
        copy = pickle.loads(pickle.dumps(result))
        assert str(copy) == str(result)
        pd.testing.assert_frame_equal(pb.tidy(copy), pb.tidy(result))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"data": FIRMS.iloc[:0]}, "rows and columns"),
        ({"data": FIRMS.to_numpy()}, "DataFrame"),
        ({"data": {"a": [1, 2], "b": [1]}}, "one length"),
        ({"data": FIRMS.assign(year=PERIOD.where(PERIOD > 1))}, "'year' is missing at position 0"),
        ({"data": FIRMS.assign(value=np.inf)}, "value must be finite"),
        ({"data": FIRMS.iloc[:60], "model": "random"}, "more groups than coefficients"),
        ({"data": FIRMS.iloc[::20], "model": "fd"}, "two adjacent periods"),
        ({"index": ["frm", "year"]}, "Did you mean 'firm'"),
        ({"index": [["firm"], "year"]}, "name the individual"),
        ({"index": ["firm", "year", "inv"]}, "Nested"),
        ({"index": 7}, "evenly"),
        ({"model": "ht"}, "model must be one of"),
        ({"model": "random", "effect": "twoways"}, "effect must be"),
        ({"model": "fd", "effect": "time"}, "effect must be"),
        ({"model": "between", "weights": "capital"}, "With weights"),
        ({"random_method": "walhus"}, "With random_method"),
        ({"na_action": "na.exclude"}, "na_action"),
        ({"formula": "inv ~ 1"}, "no regressors"),
        ({"formula": "inv ~ firm"}, "firm2.*absorbed"),
        ({"formula": "inv ~ value | 1"}, "instruments"),
        ({"formula": "inv ~ value + offset(capital)"}, "offset"),
        ({"formula": "cbind(inv, value) ~ capital"}, "one column"),
        ({"formula": "inv ~ lag(value, 1.5)"}, "whole number"),
        ({"formula": "inv ~ lag(value, 1:1e6)"}, "no more than the rows"),
    ],
)
def test_bad_models(arguments, message):
    with pytest.raises(pb.PybootError, match=message):
        pb.plm(**{"formula": FORMULA, "data": FIRMS} | arguments)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda fit: pb.fixef(fit, "time"), "effect must be"),
        (lambda fit: pb.fixef(1), "fit from plm"),
        (lambda fit: pb.ranef(fit), "'random'"),
        (lambda fit: pb.vcovHC(fit, "HC1"), "type='HC1'"),
        (lambda fit: pb.vcovHC(pb.update(fit, model="between")), "between"),
        (lambda fit: pb.summary(fit, vcov=pb.vcov(fit).iloc[:1, :1]), "cover all"),
        (lambda fit: pb.pdata_frame(FIRMS, drop_index=True), "drop_index"),
    ],
)
def test_bad_arguments_of_methods(call, message):
    with pytest.raises(pb.PybootError, match=message):
        call(pb.plm(FORMULA, FIRMS))


def test_index_has_its_place_in_rs_order_of_arguments():
    skipped = [None, None, "na.omit", "individual", "within", *[None] * 6]
    fit = pb.plm(FORMULA, INDEX_LAST, *skipped, ["firm", "year"])
    assert_same_fit(fit, pb.plm(FORMULA, FIRMS))
    with pytest.raises(pb.PybootError, match="random_dfcor must be left out"):
        pb.plm(FORMULA, FIRMS, model="random", random_dfcor=3)


def test_a_forgotten_index_is_named():
    with pytest.raises(pb.PybootError, match=r"not be an index column.*index="):
        pb.plm(FORMULA, INDEX_LAST)


def test_a_fit_does_not_depend_on_the_one_before():
    for effect, dummies in [("individual", "firm"), ("time", "year"), ("time", "year")]:
        within = pb.plm(FORMULA, FIRMS, effect=effect)
        assert_same_fit(within, pb.lm(f"{FORMULA} + factor({dummies})", FIRMS))


def test_the_field_vcov_is_labelled():
    assert list(pb.plm(FORMULA, FIRMS).vcov.columns) == ["value", "capital"]


def test_ranef_takes_only_the_models_effect():
    fit = pb.plm(FORMULA, FIRMS, model="random")
    np.testing.assert_array_equal(pb.ranef(fit, "individual"), pb.ranef(fit))
    with pytest.raises(pb.PybootError, match="effect must be"):
        pb.ranef(fit, "time")


def test_a_covariance_function_is_named_without_the_source():
    summary = eval("pb.summary(pb.plm(FORMULA, FIRMS), vcov=pb.vcovHC)")
    assert "supplied: vcovHC" in str(summary)


@pytest.mark.parametrize("model", ["within", "random", "between", "pooling", "fd"])
def test_a_pickled_fit_keeps_its_kind_of_model(model):
    fit = pb.plm(FORMULA, FIRMS, model=model)
    opened = pickle.loads(pickle.dumps(fit))
    assert type(opened.transform) is type(fit.transform)
    np.testing.assert_array_equal(pb.fitted(opened), pb.fitted(fit))
