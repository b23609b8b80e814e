"""Residual diagnostics of linear and generalised linear models.

Cook and Weisberg (1982), Residuals and Influence in Regression, chapters 2 and 3.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np

from pyboot.core.checks import as_count, as_flag
from pyboot.core.coerce import as_vector
from pyboot.core.errors import bad_value
from pyboot.core.types import FloatArray
from pyboot.distributions import qnorm
from pyboot.models.fit import ModelFit
from pyboot.models.smoothers import lowess
from pyboot.plots import quantile_plots
from pyboot.plots.canvas import finished, panels, spikes
from pyboot.plots.generic import plot
from pyboot.plots.residuals import PlottedResiduals, residuals_of
from pyboot.plots.style import CURVE, GUIDE, PLAIN, POINTS, Style, as_panel_style, as_style

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_STACKED = 5  # more labels than this are not moved apart, as they would stray too far
_LABEL: dict[str, Any] = {**PLAIN, "textcoords": "offset points", "va": "center", "size": "small"}
_FAINT: dict[str, Any] = {**GUIDE, "color": "0.55", "linestyle": "dotted"}


@plot.register(ModelFit)
def _plot_diagnostics(
    x: ModelFit,
    /,
    which: Any = (1, 2, 3, 5),
    *,
    id_n: int | None = 3,
    labels_id: Any = None,
    qqline: bool = True,
    cook_levels: Any = (0.5, 1),
    add_smooth: bool = True,
    iter_smooth: int | None = None,
    ax: Any = None,
    **kwargs: Any,
) -> Any:
    chosen = sorted(set(as_vector("which", which).tolist()))
    if not chosen or not set(chosen) <= set(_PANELS):
        raise bad_value("which", "hold R's numbers for the plots, from 1 to 6", which)
    levels = as_vector("cook_levels", cook_levels)
    if not ((levels > 0) & (levels < 1e6)).all():
        raise bad_value("cook_levels", "hold positive distances below a million", cook_levels)
    style = as_style(kwargs) if len(chosen) == 1 else as_panel_style(kwargs)
    data = residuals_of(x, labels_id)
    usual_rounds = 0 if data.is_glm else 3
    rounds = usual_rounds if iter_smooth is None else as_count("iter_smooth", iter_smooth, 0, 100)
    painter = _Painter(
        data=data,
        style=style,
        labelled=0 if id_n is None else as_count("id_n", id_n),
        has_qqline=as_flag("qqline", qqline),
        cook_levels=levels,
        smoothing_rounds=rounds if as_flag("add_smooth", add_smooth) else None,
    )
    numbers = np.arange(len(chosen))
    axes = panels(ax, numbers.reshape(2 if len(chosen) in (4, 6) else 1, -1).tolist())
    for panel, number in zip(axes, chosen, strict=True):
        _PANELS[number](painter, panel)
    return axes[0] if len(chosen) == 1 else finished(axes, style)


@dataclass(frozen=True)
class _Painter:
    data: PlottedResiduals
    style: Style
    labelled: int
    has_qqline: bool
    cook_levels: FloatArray
    smoothing_rounds: int | None

    @property
    def fitted_title(self) -> str:
        return "Predicted values" if self.data.is_glm else "Fitted values"

    @property
    def standardised_title(self) -> str:
        return "Std. Pearson resid." if self.data.is_glm else "Standardized residuals"

    def against_fitted(self, ax: Axes) -> None:
        data = self.data
        self._scatter(ax, data.fitted, data.raw, abs(data.raw))
        ax.axhline(0, **_FAINT)
        title = "Pearson Residuals" if data.is_glm else "Residuals"
        self.style.label(ax, self.fitted_title, title, "Residuals vs Fitted")

    def quantiles(self, ax: Axes) -> None:
        """A normal Q-Q plot; for a glm, a half-normal one of absolute deviance residuals."""
        values, title = self.data.standardised, self.standardised_title
        function: Callable[..., Any] = qnorm
        if self.data.is_glm:
            values, title = abs(self.data.deviance), "|Std. Deviance resid.|"
            function = _half_normal_quantile
        scores = quantile_plots.scores(values, function)
        self.style.draw(ax, scores, values, POINTS)
        self._name_extremes(ax, scores, values, abs(values))
        self.style.label(ax, "Theoretical Quantiles", title, "Q-Q Residuals")
        if self.has_qqline:
            quantile_plots.qqline(values, distribution=function, ax=ax, **_FAINT)

    def scale_location(self, ax: Axes) -> None:
        sizes = np.sqrt(abs(self.data.standardised))
        self._scatter(ax, self.data.fitted, sizes, sizes)
        ax.set_ylim(bottom=0)
        self.style.label(ax, self.fitted_title, f"√|{self.standardised_title}|", "Scale-Location")

    def cook(self, ax: Axes) -> None:
        positions, distances = np.arange(len(self.data.cook), dtype=np.float64), self.data.cook
        self.style.draw(ax, *spikes(positions, distances), CURVE)
        self._name_extremes(ax, positions, distances, distances)
        ax.set_ylim(bottom=0)
        self.style.label(ax, "Obs. position", "Cook's distance", "Cook's distance")

    def against_leverage(self, ax: Axes) -> None:
        data = self.data
        if data.cells is not None:  # a balanced design, in which leverage says nothing
            self._scatter(ax, data.cells.positions, data.standardised, data.cook)
            ax.set_xticks(data.cells.ticks, data.cells.levels, **PLAIN)
            titles = (f"Factor Level Combinations, by {data.cells.factor}", "Constant Leverage")
        else:
            self._scatter(ax, data.leverage, data.standardised, data.cook)
            self._cook_contours(ax)
            titles = ("Leverage", "Residuals vs Leverage")
        ax.axhline(0, **_FAINT)
        self.style.label(ax, titles[0], self.standardised_title, titles[1])

    def cook_against_leverage(self, ax: Axes) -> None:
        data = self.data
        self._scatter(ax, data.leverage / (1 - data.leverage), data.cook, data.cook)
        ax.set_xlim(left=0)
        ax.set_ylim(bottom=0)
        for size in (1, 2, 3):
            ax.axline((0, 0), slope=size**2 / data.rank, **_FAINT)
        ax.legend(ax.lines[-1:], ["|Std. resid.| = 1, 2, 3"], fontsize="small", frameon=False)
        self.style.label(ax, "Leverage h / (1 - h)", "Cook's distance", "Cook's dist vs Leverage")

    def _cook_contours(self, ax: Axes) -> None:
        right = min(ax.get_xlim()[1], 1)
        ax.set(xlim=(0, ax.get_xlim()[1]), ylim=ax.get_ylim())
        leverage = np.linspace(right / 100, right, 100)
        for level in self.cook_levels:
            contour = np.sqrt(level * self.data.rank * (1 - leverage) / leverage)
            for side in (contour, -contour):
                ax.plot(leverage, side, **{**_FAINT, "linestyle": "dashed"})
        if len(self.cook_levels):
            title = "Cook's distance " + ", ".join(f"{level:g}" for level in self.cook_levels)
            ax.legend(ax.lines[-1:], [title], loc="lower left", fontsize="small", frameon=False)

    def _scatter(self, ax: Axes, x: FloatArray, y: FloatArray, extremeness: FloatArray) -> None:
        self.style.draw(ax, x, y, POINTS)
        usable = np.abs(x) + np.abs(y) < 1e150
        if self.smoothing_rounds is not None and usable.any():
            curve = lowess(x[usable], y[usable], iter=self.smoothing_rounds)
            ax.plot(curve.x, curve.y, color="C3", linewidth=1)
        self._name_extremes(ax, x, y, extremeness)

    def _name_extremes(self, ax: Axes, x: FloatArray, y: FloatArray, extremeness: Any) -> None:
        ax.margins(y=0.08)
        rows = np.argsort(-extremeness, kind="stable")[: self.labelled]
        rows = rows[np.isfinite(x[rows] + y[rows])]
        (left, right), line = ax.get_xlim(), 0.04 * np.ptp(ax.get_ylim())
        free = {"left": np.inf, "right": np.inf}  # on each side, the height still free of labels
        for row in rows[np.argsort(-y[rows], kind="stable")]:
            side, shift = ("right", -4) if x[row] > (left + right) / 2 else ("left", 4)
            height = y[row] if self.labelled > _MOST_STACKED else min(y[row], free[side])
            free[side] = height - line
            ax.annotate(self.data.labels[row], (x[row], height), (shift, 0), ha=side, **_LABEL)


def _half_normal_quantile(p: FloatArray) -> Any:
    return qnorm((1 + p) / 2)


_PANELS: dict[float, Callable[[_Painter, Axes], None]] = {
    1: _Painter.against_fitted,
    2: _Painter.quantiles,
    3: _Painter.scale_location,
    4: _Painter.cook,
    5: _Painter.against_leverage,
    6: _Painter.cook_against_leverage,
}
