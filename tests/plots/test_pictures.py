import contextlib
import io
import warnings

import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.axes import Axes
from matplotlib.colors import to_hex
from matplotlib.figure import Figure

import pyboot as pb
from tests.helpers import ODD_VALUES
from tests.plots.helpers import bars, drawn, straight

HOURS = pb.data("aircondit7")["hours"].to_numpy()
CARS = pb.data("cars")
NOT_MATHS = r"$\frac{ to $10"


def replicates(statistic=lambda d, i: {"mean": pb.mean(d[i]), NOT_MATHS: pb.sd(d[i])}):
    with pb.with_seed(1):
        return pb.boot(HOURS, statistic, 99)


def blocks(**options):
    with pb.with_seed(1):
        return pb.tsboot(pb.data("lynx"), pb.mean, 49, l=8, sim="fixed", **options)


# Each picture, with its number of panels.
PICTURES = {
    "boot": (2, lambda **k: pb.plot(replicates(), NOT_MATHS, **k)),
    "jack": (3, lambda **k: pb.plot(replicates(), jack=True, stinf=False, **k)),
    "tsboot": (2, lambda **k: pb.plot(blocks(orig_t=False), **k)),
    "jack_after_boot": (1, lambda **k: pb.jack_after_boot(replicates(), **k)),
    "pairs": (4, lambda **k: pb.pairs(replicates(), **k)),
    "envelope": (1, lambda **k: pb.plot(pb.envelope(replicates(), level=0.8), **k)),
    "qqnorm": (1, lambda **k: pb.qqnorm(HOURS, **k)),
    "qqplot": (1, lambda **k: pb.qqplot(HOURS, pb.qexp, **k)),
    "density": (1, lambda **k: pb.plot(pb.density(HOURS), **k)),
    "ecdf": (1, lambda **k: pb.plot(pb.ecdf(HOURS), **k)),
    "acf": (1, lambda **k: pb.plot(pb.acf(HOURS, plot=False), **k)),
    "cross": (4, lambda **k: pb.plot(pb.acf(CARS.add_prefix(NOT_MATHS), plot=False), **k)),
    "lm": (4, lambda **k: pb.plot(pb.lm("dist ~ speed", CARS), labels_id=[NOT_MATHS] * 50, **k)),
    "fitdistr": (2, lambda **k: pb.plot(pb.fitdistr(HOURS, "exponential"), **k)),
}


@pytest.fixture(autouse=True)
def never_shown(monkeypatch):
    monkeypatch.setattr(pyplot, "show", lambda: pytest.fail("A plot called show()."))
    pyplot.close("all")
    yield
    pyplot.close("all")


@pytest.mark.parametrize("name", PICTURES)
def test_a_new_figure_has_labelled_axes_and_plain_text(name):
    count, draw = PICTURES[name]
    result = draw(main=NOT_MATHS)
    assert isinstance(result, Axes if count == 1 else Figure)
    assert len(result.figure.axes) == count
    assert all(ax.get_xlabel() and ax.get_ylabel() for ax in result.figure.axes)
    result.figure.set_layout_engine("none")
    result.figure.savefig(io.BytesIO(), dpi=20)  # fails if a label is read as mathematics


@pytest.mark.parametrize("name", PICTURES)
def test_given_axes_are_used(name):
    count, draw = PICTURES[name]
    figure = Figure()
    assert draw(ax=figure.subplots(1, count)).figure is figure
    assert [ax.has_data() for ax in figure.axes] == [True] * count
    assert pyplot.get_fignums() == []


def test_a_single_axes_is_divided_among_the_panels():
    figure = Figure()
    left, right = figure.subplots(1, 2)
    pb.plot(replicates(), ax=right)
    assert [ax.has_data() for ax in figure.axes] == [False, True, True]
    assert left.get_position().x1 < right.get_position().x0 < figure.axes[2].get_position().x0


def test_rs_graphical_parameters():
    ax = pb.qqnorm(HOURS, xlim=[-5, 5], xlab="z", col=2, pch=17, cex=2, alpha=0.5)
    line = ax.lines[0]
    assert (ax.get_xlim(), ax.get_xlabel()) == ((-5, 5), "z")
    assert (line.get_color(), line.get_marker(), line.get_markersize()) == ("#DF536B", "^", 8)
    assert pb.qqline(HOURS, lty=3, lw=4).lines[1].get_linewidth() == 4


def test_a_reference_line_leaves_the_limits_alone():
    ax = pb.qqplot(HOURS + 1e6, pb.qexp)
    assert straight(ax) == pytest.approx([0, 1])
    assert ax.get_ylim()[0] > 9e5


def test_qqplot_takes_a_fits_estimates():
    fit = pb.fitdistr(HOURS, "lognormal")
    ax = pb.qqplot(HOURS, pb.qlnorm, dparams=fit.estimate)
    np.testing.assert_allclose(drawn(ax)["x"], drawn(pb.plot(fit).axes[1])["x"])
    assert pb.qqplot([1, 2], pb.qpois, False, dparams={"lambda": 4}).x.tolist() == [3, 5]


def test_a_fitted_density_lies_over_a_histogram_of_area_one():
    ax = pb.plot(pb.fitdistr(HOURS, "exponential")).axes[0]
    curve, histogram = drawn(ax), bars(ax)
    np.testing.assert_allclose(curve["y"], pb.dexp(curve["x"], 1 / HOURS.mean()))
    assert np.diff(histogram["breaks"]) @ histogram["density"] == pytest.approx(1)


def test_a_discrete_fit_shows_probabilities_over_shares():
    ax = pb.plot(pb.fitdistr([0, 1, 1, 2, 6], "Poisson")).axes[0]
    assert [bar.get_height() for bar in ax.patches] == [0.2, 0.4, 0.2, 0.2]
    np.testing.assert_allclose(drawn(ax)["y"], pb.dpois(range(9), 2))


def test_pairs_of_a_matrix_with_missing_values():
    x = pb.data("airquality").iloc[:, :3].to_numpy()
    axes = pb.pairs(x, labels=["a", "b", "c"]).axes
    assert (axes[2].get_xlabel(), axes[2].get_ylabel()) == ("c", "a")
    assert axes[2].texts[0].get_text() == f"r = {pb.cor(x, use='pair')[0, 2]:.3f}"


def test_rows_left_out_of_a_fit_are_left_out_of_its_diagnostics():
    air = pb.data("airquality").assign(w=lambda d: d["Day"] % 5)
    full = pb.lm("Ozone ~ Wind", air, weights="w", na_action="na.exclude")
    kept = pb.lm("Ozone ~ Wind", air[air["w"] > 0], weights="w")
    for ours, expected in zip(pb.plot(full).axes, pb.plot(kept).axes, strict=True):
        np.testing.assert_allclose(drawn(ours)["y"], drawn(expected)["y"])
        assert [t.get_text() for t in ours.texts] == [t.get_text() for t in expected.texts]


def test_acf_draws_unless_told_not_to():
    pb.acf(HOURS, plot=False)
    assert pyplot.get_fignums() == []
    assert pb.acf(HOURS, main="title").acf[0] == pytest.approx(1)
    assert pyplot.gca().get_title() == "title"


def test_infinite_values_are_reported():
    with pytest.warns(pb.PybootWarning, match="1 of the values of y are infinite"):
        pb.qqnorm([1, 2, np.inf])


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: pb.plot(HOURS), "use pairs or matplotlib"),
        (lambda: pb.plot(replicates(), index=2), "Positions count from 0"),
        (lambda: pb.plot(replicates(), t=np.ones(99)), "All replicates equal 1"),
        (lambda: pb.plot(replicates(), qdist="chisq"), "df must be one number"),
        (lambda: pb.plot(replicates(), df=2), "unless qdist"),
        (lambda: pb.plot(replicates(), nclass=10**9), "nclass must lie between"),
        (lambda: pb.plot(replicates(), ax=Figure().subplots(3)), "2 Axes"),
        (lambda: pb.plot(replicates(), ax=Figure()), "matplotlib Axes"),
        (lambda: pb.plot(blocks(), jack=True), "time.series"),
        (lambda: pb.plot(pb.lm("dist ~ speed", CARS), which=0), "from 1 to 6"),
        (lambda: pb.plot(pb.lm("dist ~ speed", CARS[1:3])), "exact"),
        (lambda: pb.plot(pb.rlm("dist ~ speed", CARS)), "lm of one response"),
        (lambda: pb.qqnorm(HOURS, colour="red"), "Did you mean"),
        (lambda: pb.qqnorm(HOURS, col="nocolour"), "col must be one of"),
        (lambda: pb.qqnorm(HOURS, xlim=3), "two different finite numbers"),
        (lambda: pb.qqnorm(HOURS, plot_it=False, col=2), "no effect"),
        (lambda: pb.qqnorm(HOURS * 1e300), "Rescale"),
        (lambda: pb.qqline([1, 1, 1], datax=True), "No line"),
        (lambda: pb.qqplot(HOURS, pb.qgamma, dparams={"shap": 1}), "dparams must fit qgamma"),
        (lambda: pb.qqplot(HOURS, HOURS, dparams=[1]), "unless y is a quantile function"),
        (lambda: pb.pairs(np.ones((2, 500))), "transpose"),
        (lambda: pb.pairs(replicates(), index=0), "from 2 to 12"),
        (lambda: pb.pairs(CARS, labels=["a"]), "each of 2 variables"),
        (lambda: pb.acf(HOURS, -1), "lag_max must be at least 0"),
        (lambda: pb.acf(HOURS, ci=95), "use ci=0.95"),
    ],
)
def test_bad_input_is_refused_before_a_figure_opens(call, message):
    with pytest.raises(pb.PybootError, match=message):
        call()
    assert pyplot.get_fignums() == []


@pytest.mark.slow
@pytest.mark.parametrize("name", ["qqnorm", "qqline", "qqplot", "pairs", "acf", "pacf"])
def test_odd_data_give_a_picture_or_our_own_error(name):
    pictures = 0
    for value in [HOURS, CARS, *ODD_VALUES]:
        with warnings.catch_warnings(action="error"), contextlib.suppress(pb.PybootError):
            warnings.simplefilter("ignore", pb.PybootWarning)
            figure = Figure()
            getattr(pb, name)(*[value] * (1 + (name == "qqplot")), ax=figure.subplots())
            figure.savefig(io.BytesIO(), dpi=20)
            pictures += 1
    assert pictures


def test_rs_names_for_greys_and_line_types():
    line = pb.qqline([1, 2, 4], col="grey50", lty="dotdash").lines[-1]
    assert (line.get_color(), line.get_linestyle()) == ("0.5", "-.")


@pytest.mark.parametrize(("name", "in_r"), [("steelblue4", "#36648b"), ("green3", "#00cd00")])
def test_rs_numbered_shades(name, in_r):
    assert to_hex(pb.qqline([1, 2, 4], col=name).lines[-1].get_color()) == in_r


def test_a_dict_of_columns_is_not_drawn_by_row():
    with pytest.raises(pb.PybootError, match="dict of columns"):
        pb.pairs({"a": [1, 2, 4], "b": [2, 1, 3]})


def test_outliers_do_not_squeeze_the_histogram_of_a_fit():
    sample = np.append(pb.qcauchy(pb.ppoints(48)).clip(-9, 9), [-500, 900])
    histogram, quantiles = pb.plot(pb.fitdistr(sample, "cauchy")).axes
    assert "2 far out" in histogram.get_xlabel()
    area = sum(bar.get_width() * bar.get_height() for bar in histogram.patches)
    assert area == pytest.approx(48 / 50)
    assert max(quantiles.lines[0].get_ydata()) == 900


def test_an_envelope_is_drawn_from_left_to_right():
    band = pb.envelope(replicates(), level=[0.5, 0.8])
    ax = pb.plot(band, at=[7, 3], t0=[60, 65])
    expected = [*band.overall, *band.point, [60, 65]]
    assert [list(line.get_ydata()[::-1]) for line in ax.lines] == [list(y) for y in expected]
    assert list(drawn(ax)["x"]) == [3, 7]
    labels = [text.get_text() for text in ax.get_legend().get_texts()]
    assert labels == ["80% overall", "50% pointwise", "estimate"]


@pytest.mark.parametrize("given", [{"at": [1, 2, 3]}, {"at": [1, np.nan]}, {"t0": [1]}])
def test_an_envelope_refuses_points_that_are_not_its_own(given):
    with pytest.raises(pb.PybootError, match=next(iter(given))):
        pb.plot(pb.envelope(replicates(), level=0.8), **given)


@pytest.mark.parametrize(("las", "angles"), [(0, [0, 90]), (1, [0, 0]), (2, [90, 0])])
def test_las_turns_the_labels_of_every_panel(las, angles):
    for ax in pb.plot(pb.boot(HOURS, pb.mean, 49), las=las).axes:
        labels = ax.get_xticklabels()[0], ax.get_yticklabels()[0]
        assert [label.get_rotation() for label in labels] == angles
