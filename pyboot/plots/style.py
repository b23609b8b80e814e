"""R's graphical parameters, translated for matplotlib."""

from __future__ import annotations

import numbers
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from pyboot.core.checks import as_count, as_number, suggestion
from pyboot.core.coerce import as_vector
from pyboot.core.errors import PybootTypeError, bad_type, bad_value

if TYPE_CHECKING:
    from matplotlib.axes import Axes

LARGEST = 1e150  # matplotlib and variances overflow on numbers much beyond this

CURVE: dict[str, Any] = {"color": "C0"}
JOINED_POINTS = CURVE | {"marker": "o", "markersize": 4, "linewidth": 0.8}
POINTS = CURVE | {"marker": "o", "markersize": 4, "linestyle": "none", "fillstyle": "none"}
GUIDE: dict[str, Any] = {"color": "0.25", "linestyle": "dashed", "linewidth": 1}
BARS: dict[str, Any] = {"color": "0.85", "edgecolor": "0.45", "linewidth": 0.6}
PLAIN: dict[str, Any] = {"parse_math": False, "usetex": False}  # so that "$5 to $10" stays text

_PALETTE = ("black", "#DF536B", "#61D04F", "#2297E6", "#28E2E5", "#CD0BBC", "#F5C710", "#9E9E9E")
_SHADES = {1: 1, 2: 238 / 255, 3: 205 / 255, 4: 139 / 255}  # of a colour's brightest channel
_LINE_TYPES = {
    "blank": "none",
    "solid": "solid",
    "dashed": "dashed",
    "dotted": "dotted",
    "dotdash": "dashdot",
    "longdash": (0, (7, 3)),
    "twodash": (0, (2, 2, 6, 2)),
}
_SYMBOLS = dict(enumerate("so^+xDv")) | {8: "*"} | dict(enumerate("so^Do.osD^v", 15))
_FILLED_SYMBOLS = range(15, 21)
_TEXTS, _LIMITS = ("main", "xlab", "ylab"), ("xlim", "ylim")
_TICK_ANGLES = [(0, 90), (0, 0), (90, 0), (90, 90)]  # on the x and y axes, for each `las`
_FOR_MARKS = ("col", "lty", "lwd", "pch", "cex")


@dataclass(frozen=True)
class Style:
    """What the user asked of a plot's titles and limits, and of the points or line of its data."""

    frame: dict[str, Any]
    marks: dict[str, Any]
    heading: str = ""  # over a picture of several panels

    def label(self, ax: Axes, xlab: str, ylab: str, main: str = "") -> None:
        """Set the titles and limits; the user's win over the plot's own."""
        ax.set_xlabel(self.frame.get("xlab", xlab), **PLAIN)
        ax.set_ylabel(self.frame.get("ylab", ylab), **PLAIN)
        ax.set_title(self.frame.get("main", main), **PLAIN)
        if "xlim" in self.frame:
            ax.set_xlim(self.frame["xlim"])
        if "ylim" in self.frame:
            ax.set_ylim(self.frame["ylim"])
        for axis, angle in zip((ax.xaxis, ax.yaxis), self.frame.get("las", ()), strict=False):
            axis.set_tick_params(labelrotation=angle)

    def draw(self, ax: Axes, x: Any, y: Any, look: Mapping[str, Any]) -> None:
        """Draw the data with the user's marks over the default `look`."""
        marks = {**look, **self.marks}
        if "marker" not in look:  # pch is for the points of a picture, not for its curves
            marks.pop("marker", None)
        ax.plot(x, y, **marks)


def as_panel_style(options: Mapping[str, Any]) -> Style:
    """The style of several panels, which keep their own titles under the user's `main`."""
    style = as_style(options, frame=("main",))
    heading = style.frame.pop("main", "")
    return Style(style.frame, style.marks, heading)


def as_style(options: Mapping[str, Any], frame: tuple[str, ...] = _TEXTS + _LIMITS) -> Style:
    """Check the extra arguments of a plot; `frame` lists the titles and limits that it takes."""
    from matplotlib.cbook import normalize_kwargs
    from matplotlib.lines import Line2D

    titles: dict[str, Any] = {}
    marks: dict[str, Any] = {}
    for name, value in options.items():
        if value is None and name in (*frame, *_FOR_MARKS):
            continue
        if name == "las":
            titles[name] = _TICK_ANGLES[as_count(name, value, maximum=3)]
        elif name in frame:
            titles[name] = _as_text(name, value) if name in _TEXTS else _as_limits(name, value)
        elif name in _FOR_MARKS or hasattr(Line2D, f"set_{name}"):
            try:
                properties = normalize_kwargs(_translated(name, value), Line2D)
                Line2D([], []).set(**properties)
            except (ValueError, TypeError, LookupError, AttributeError):
                rule = "be one of R's numbers for it, or one value that matplotlib knows"
                raise bad_value(name, rule, value) from None
            marks |= properties
        else:
            known = (*frame, *_FOR_MARKS)
            raise PybootTypeError(
                f"This plot has no argument {name!r}. Beside its own it takes {', '.join(known)} "
                f"and the properties of a matplotlib line. {suggestion(name, known)}".rstrip()
            )
    return Style(titles, marks)


def _translated(name: str, value: Any) -> dict[str, Any]:
    code = int(value) if isinstance(value, numbers.Integral) else None
    if name == "col":
        return {"color": _colour(value) if code is None else _PALETTE[(code - 1) % len(_PALETTE)]}
    if name == "lty":
        kind = value if code is None else list(_LINE_TYPES)[code]
        return {"linestyle": _LINE_TYPES.get(kind, kind)}
    if name == "pch":
        fill = "full" if code is None or code in _FILLED_SYMBOLS else "none"
        return {"marker": value if code is None else _SYMBOLS[code], "fillstyle": fill}
    if name == "cex":
        return {"markersize": 4 * as_number(name, value)}
    return {"linewidth": as_number(name, value)} if name == "lwd" else {name: value}


def _colour(value: Any) -> Any:
    """R's numbered names: "grey50" exactly, and a shade such as "steelblue4" nearly."""
    from matplotlib.colors import to_rgb

    numbered = re.fullmatch(r"([a-z]+)(\d+)", value) if isinstance(value, str) else None
    if numbered is None:
        return value
    name, number = numbered[1], int(numbered[2])
    if name in ("grey", "gray"):
        return str(number / 100)
    channels = to_rgb(name)
    return tuple(_SHADES[number] * channel / (max(channels) or 1) for channel in channels)


def _as_text(name: str, value: Any) -> str:
    if not isinstance(value, str | numbers.Real):
        raise bad_type(name, "be text", value)
    return str(value)


def _as_limits(name: str, value: Any) -> tuple[float, float]:
    limits = as_vector(name, value)
    if len(limits) != 2 or limits[0] == limits[1] or not (abs(limits) <= LARGEST).all():
        raise bad_value(name, "be two different finite numbers", value)
    return float(limits[0]), float(limits[1])
