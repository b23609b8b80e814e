import pickle

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import pyboot as pb

CARS = pb.data("cars")
FEW = pytest.mark.filterwarnings("ignore:This interval needs")


def centre(split, column="dist", scale=1.0):
    x = split.data[column].to_numpy()[split.in_id] * scale
    return {"term": "mean", "estimate": pb.mean(x), "std.error": pb.sd(x / scale) * scale}


def resampled(statistic=centre, times=60, data=CARS, apparent=True):
    pb.set_seed(1)
    resamples = pb.bootstraps(data, times, apparent=apparent)
    return resamples.assign(results=[statistic(split) for split in resamples["splits"]])


def limits(table):
    return table[[".lower", ".upper"]].to_numpy().ravel()


def test_analysis_and_assessment_divide_the_rows():
    data = pb.data("warpbreaks").assign(row=range(54))
    for split in pb.bootstraps(data, 5, strata="tension")["splits"]:
        drawn, left = pb.analysis(split), pb.assessment(split)
        assert sorted([*set(drawn["row"]), *left["row"]]) == list(range(54))
        assert list(drawn["tension"].value_counts()) == [18, 18, 18]


def test_a_split_is_safe_from_changes():
    data = CARS.copy()
    split = pb.bootstraps(data, 0, apparent=True)["splits"][0]
    for frame in (data, pb.analysis(split)):
        frame.loc[:, "dist"] = 0.0
    assert pb.analysis(split).equals(CARS)


def test_a_pickle_holds_the_data_once():
    wide = pd.DataFrame(np.zeros((50, 200)))
    resamples = pb.bootstraps(wide, 100, apparent=True)
    pickled = pickle.dumps(resamples)
    assert len(pickled) < 2 * len(pickle.dumps(wide))
    assert b"pyboot.tidyverse" not in pickled
    assert str(pickle.loads(pickled)) == str(resamples)


@FEW
def test_limits_are_scipys_on_the_same_replicates():
    data = pd.DataFrame({"dist": np.sqrt(CARS["dist"])})  # no replicate ties with the estimate
    resamples = resampled(times=200, data=data)
    x = (data["dist"].to_numpy(),)
    theirs = stats.bootstrap(x, np.mean, n_resamples=2, method="percentile")
    theirs.bootstrap_distribution = np.array([row["estimate"] for row in resamples["results"][:-1]])
    for method, ours in {
        "percentile": pb.int_pctl(resamples, "results"),
        "BCa": pb.int_bca(resamples, "results", fn=centre),
    }.items():
        again = stats.bootstrap(x, np.mean, n_resamples=0, method=method, bootstrap_result=theirs)
        np.testing.assert_allclose(limits(ours), again.confidence_interval, rtol=1e-12)


@FEW
@pytest.mark.parametrize("scale", [2.0**-400, 2.0**400])
def test_limits_follow_the_units(scale):
    plain, scaled = resampled(), resampled(lambda split: centre(split, scale=scale))
    np.testing.assert_allclose(
        limits(pb.int_bca(scaled, "results", _fn=centre, scale=scale)) / scale,
        limits(pb.int_bca(plain, "results", fn=centre)),
    )
    np.testing.assert_allclose(
        limits(pb.int_t(scaled, "results")) / scale, limits(pb.int_t(plain, "results"))
    )


@FEW
def test_polars_gives_the_same_limits():
    pl = pytest.importorskip("polars")
    data = pl.DataFrame(CARS.to_dict("list"))

    def table(split):
        return pl.DataFrame({"term": "mean", "estimate": pb.mean(pb.analysis(split)["dist"])})

    pb.set_seed(1)
    resamples = pb.bootstraps(data, 60, apparent=True)
    resamples["results"] = resamples["splits"].map(table)
    ours = pb.int_bca(resamples, "results", fn=table)
    assert ours.equals(pb.int_bca(resampled(), "results", fn=centre))


@FEW
def test_a_list_of_tidy_tables_is_a_column():
    resamples = resampled(lambda split: pb.tidy(pb.lm("dist ~ speed", pb.analysis(split))), 9)
    assert list(pb.int_t(resamples, "results")["term"]) == ["(Intercept)", "speed"]


@FEW
def test_no_interval_comes_with_its_cause():
    def constant(split):
        return {"term": "one", "estimate": 1, "std.error": 0}

    with pytest.warns(pb.PybootWarning, match="no BCa interval for 'one'.*int_pctl"):
        assert np.isnan(limits(pb.int_bca(resampled(constant), "results", fn=constant))).all()
    with pytest.warns(pb.PybootWarning, match="standard errors are missing or 0"):
        assert np.isnan(limits(pb.int_t(resampled(constant), "results"))).all()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pb.int_pctl(resampled(), "results"), "needs 1000 resamples.*'mean'"),
        (lambda: pb.bootstraps(CARS, 2, "dist"), "2 bins, not 4"),
        (lambda: pb.bootstraps(CARS[:39], 2, "dist"), "not stratified"),
        (lambda: pb.bootstraps(CARS.astype(str), 2, "dist"), "less than pool=0.1"),
        (lambda: pb.bootstraps(CARS, 2, breaks=3), "breaks has no effect"),
        (lambda: pb.bootstraps(CARS[:1], 2), "assessment sets are empty"),
    ],
)
def test_warnings(call, message):
    with pytest.warns(pb.PybootWarning, match=message):
        call()


@FEW
@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pb.bootstraps(CARS, strata="Dist"), "Did you mean 'dist'"),
        (lambda: pb.bootstraps(CARS, strata=CARS["dist"]), "strata must be the name of a column"),
        (lambda: pb.analysis(resampled()["splits"]), "x must be one split"),
        (lambda: pb.int_pctl(resampled(), "results", 5), "alpha=0.05"),
        (lambda: pb.int_pctl(resampled(lambda split: 1.0), "results"), "'term' and 'estimate'"),
        (lambda: pb.int_t(resampled(apparent=False), "results"), "apparent=True"),
        (lambda: pb.int_bca(resampled(), "results"), "fn must be a function"),
        (
            lambda: pb.int_bca(resampled(), "results", fn=lambda s: centre(s) | {"term": "other"}),
            "fn must give the terms",
        ),
        (
            lambda: pb.int_pctl(resampled(lambda s: {"term": "a", "estimate": None}), "results"),
            "an estimate of 'a'",
        ),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(pb.PybootError, match=message):
        call()
