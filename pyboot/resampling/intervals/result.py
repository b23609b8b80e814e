"""The result of `boot_ci`, and R's print-out of it."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from pyboot.core.call import Call
from pyboot.core.generics import tidy
from pyboot.core.lazy import pd
from pyboot.core.printing import format_number, format_numbers, round_decimals
from pyboot.core.printing.notebook import notebook_view
from pyboot.core.result import Result
from pyboot.core.types import FloatArray

# Each field of the result, in R's order: its title, and the indent of that title in the table.
KINDS = {
    "normal": ("Normal", 5),
    "basic": ("Basic", 5),
    "student": ("Studentized", 3),
    "percent": ("Percentile", 4),
    "bca": ("BCa", 6),
}


class Interval(Result):
    """One kind of interval, at one level or several.

    Attributes
    ----------
    lower, upper, conf : float, or ndarray if `conf` was a sequence
    matrix : ndarray
        R's layout, a row for each level: the level, the ranks of the two order statistics used
        (not for the normal interval), and the two limits.
    """

    kind: str
    conf: Any
    lower: Any
    upper: Any
    matrix: FloatArray
    replicates: int
    statistic: str | None

    def __str__(self) -> str:
        title = _in_a_sentence(KINDS[self.kind][0])
        subject = f" for {self.statistic}" if self.statistic else ""
        rows = zip(*np.atleast_1d(self.conf, self.lower, self.upper), strict=True)
        return "\n".join(
            f"{_percent(conf)} {title} interval{subject}: ({', '.join(map(format_number, limits))})"
            for conf, *limits in rows
        )


class BootIntervals(Result):
    """Bootstrap confidence intervals for one statistic.

    Attributes
    ----------
    normal, basic, student, percent, bca : Interval or None
        None where the interval was not asked for, or does not exist.
    R : int
        The number of replicates that are not missing.
    t0 : float
        The original value, on the scale of the intervals.
    notes : tuple of str
        What was left out, and why.
    """

    R: int
    t0: float
    call: Call
    normal: Interval | None = None
    basic: Interval | None = None
    student: Interval | None = None
    percent: Interval | None = None
    bca: Interval | None = None
    term: str
    statistic: str | None
    scale: str
    notes: tuple[str, ...]

    def intervals(self) -> list[Interval]:
        """The intervals that are present, in R's order."""
        return [getattr(self, kind) for kind in KINDS if getattr(self, kind) is not None]

    def __str__(self) -> str:
        intervals = self.intervals()
        split = len(intervals) - 2 if len(intervals) > 3 else len(intervals)
        groups = filter(None, (intervals[:split], intervals[split:]))
        lines = [
            "BOOTSTRAP CONFIDENCE INTERVAL CALCULATIONS",
            f"Based on {self.R} bootstrap replicates\n",
            f"CALL :\n{self.call}\n",
            "Intervals :",
            "\n\n".join(_table(group, _decimals(self.t0)) for group in groups),
            self.scale,
            *(line for interval in intervals for line in _cautions(interval)),
            *([f"Statistic: {self.statistic}"] if self.statistic else []),
            *self.notes,
        ]
        return "\n".join(lines)

    def _repr_html_(self) -> str:
        remarks = [line for each in self.intervals() for line in _cautions(each)] + [*self.notes]
        return notebook_view(tidy(self), str(self), remarks=remarks)


def _decimals(t0: float) -> int:
    """Decimals that show four digits of the original value."""
    leading = math.ceil(math.log10(abs(t0))) if math.isfinite(t0) and t0 else 0
    return 4 - min(max(leading, 0), 4)


def _table(intervals: list[Interval], decimals: int) -> str:
    levels = intervals[0].matrix[:, 0]
    # As in R, the levels take part in choosing the common width.
    numbers = np.column_stack([100 * levels, *(each.matrix[:, -2:] for each in intervals)])
    cells = np.reshape(format_numbers(round_decimals(numbers, decimals)), numbers.shape)
    titles = [KINDS[each.kind] for each in intervals]
    rows = [["Level", *((" " * indent + title).ljust(19) for title, indent in titles)]]
    for level, row in zip(levels, cells, strict=True):
        pairs = [f"({lower}, {upper} )  " for lower, upper in row[1:].reshape(-1, 2)]
        rows.append([f"{_percent(level)}  ", *pairs])
    return "\n".join(" ".join(row).rstrip() for row in rows)


def _cautions(interval: Interval) -> list[str]:
    if interval.kind == "normal":
        return []
    ranks = interval.matrix[:, 1:3]
    from_the_end = min(ranks.min(), interval.replicates + 1 - ranks.max())
    title, lines = KINDS[interval.kind][0], []
    if from_the_end <= 1:
        lines.append(f"Warning : {title} Intervals used Extreme Quantiles")
    if from_the_end <= 10:
        lines.append(f"Some {_in_a_sentence(title)} intervals may be unstable")
    return lines


def _in_a_sentence(title: str) -> str:
    return title if title == "BCa" else title.lower()


def _percent(level: float) -> str:
    return f"{100 * level:.15g}%"


@tidy.register(Interval)
def _tidy_interval(x: Interval) -> pd.DataFrame:
    figures = np.atleast_1d(x.conf, x.lower, x.upper)
    columns = dict(zip(("conf.level", "conf.low", "conf.high"), figures, strict=True))
    return pd.DataFrame({"method": x.kind, **columns})


@tidy.register(BootIntervals)
def _tidy_intervals(x: BootIntervals) -> pd.DataFrame:
    table = pd.concat(map(tidy, x.intervals()), ignore_index=True)
    table.insert(0, "term", x.term)
    table.insert(1, "estimate", x.t0)
    return table
