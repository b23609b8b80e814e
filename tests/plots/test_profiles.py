"""The picture of a profile shows its intervals."""

import numpy as np
import pytest

import pyboot as pb


def kinetics():
    treated = pb.data("Puromycin").query("state == 'treated'")
    return pb.profile(pb.nls("rate ~ SSmicmen(conc, Vm, K)", treated))


def test_the_guides_drop_at_the_limits():
    profile = kinetics()
    axes = pb.plot(profile, conf=0.9).axes
    assert [(ax.get_xlabel(), ax.get_ylabel()) for ax in axes] == [("Vm", "|tau|"), ("K", "|tau|")]
    for ax, limits in zip(axes, pb.confint(profile, level=0.9).to_numpy(), strict=True):
        x, y = ax.lines[1].get_data()
        np.testing.assert_allclose([x[0], x[-1]], limits, rtol=1e-3)
        assert (y[0], y[-1]) == (0, 0)
        assert y[1] == pytest.approx(pb.qt(0.95, 10))


def test_a_side_without_a_limit_has_no_drop():
    pb.set_seed(2)
    profile = pb.profile(pb.fitdistr(pb.rnbinom(30, 8, mu=3), "negative binomial"), "size")
    y = pb.plot(profile, conf=0.95).axes[0].lines[1].get_ydata()
    assert y[0] == 0 < y[-1]


def test_signed_roots_rise():
    (ax,) = pb.plot(kinetics(), absVal=False, which="K").axes
    assert (np.diff(ax.lines[0].get_ydata()) > 0).all()


def test_each_panel_takes_its_own_labels_and_shows_its_points():
    profile = kinetics()
    axes = pb.plot(profile, main=["a", "b"], xlab=["c", "d"], ylab="e", show_points=True).axes
    assert [ax.get_title() + ax.get_xlabel() + ax.get_ylabel() for ax in axes] == ["ace", "bde"]
    np.testing.assert_array_equal(axes[1].lines[-1].get_xdata(), profile.K["K"])
    with pytest.raises(pb.PybootError, match="one for each of 2 panels"):
        pb.plot(profile, xlab=["c", "d", "e"])
