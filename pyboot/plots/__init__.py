"""Pictures, drawn with matplotlib, which loads at the first one."""

from pyboot.plots import curves, diagnostics, fitted_distribution, profiles  # noqa: F401  (these register with plot)
from pyboot.plots.box_cox import boxcox
from pyboot.plots.correlograms import acf, pacf
from pyboot.plots.generic import plot
from pyboot.plots.quantile_plots import qqline, qqnorm, qqplot
from pyboot.plots.replicates import jack_after_boot
from pyboot.plots.scatter_matrix import pairs

__all__ = [
    "acf",
    "boxcox",
    "jack_after_boot",
    "pacf",
    "pairs",
    "plot",
    "qqline",
    "qqnorm",
    "qqplot",
]
