"""The result of ``profile``, and ``confint`` by profile."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from pyboot.core.checks import as_level
from pyboot.core.errors import RDifferenceWarning, warn
from pyboot.core.generics import confint, tidy
from pyboot.core.lazy import pd
from pyboot.core.printing import format_matrix
from pyboot.core.result import Result, read_only
from pyboot.core.types import FloatArray
from pyboot.distributions import qt
from pyboot.models.generics import surface_of
from pyboot.models.intervals import chosen_positions
from pyboot.models.profiling.grids import Grid
from pyboot.models.profiling.limits import checked_limits, solved_limits
from pyboot.models.profiling.surface import Held, ProfileSurface
from pyboot.models.tables import labelled


class Profile(Result):
    """`traces` has a matrix for each profiled parameter: the signed root, then all of `names`."""

    fit: Any
    names: tuple[str, ...]
    root_name: str
    df: float
    traces: dict[str, FloatArray]
    roots_in_r: dict[str, tuple[float, ...]]  # through which R's limits are interpolated

    @property
    def profile(self) -> dict[str, pd.DataFrame]:
        """The table of each profiled parameter."""
        return {name: self[name] for name in self}

    def curve(self, name: str) -> tuple[FloatArray, FloatArray]:
        """The values at which a parameter was held, and the signed roots there."""
        trace = self.traces[name]
        return trace[:, 1 + self.names.index(name)], trace[:, 0]

    def __getattr__(self, name: str) -> pd.DataFrame:
        if name not in vars(self).get("traces", ()):
            raise AttributeError(f"This profile has no field or parameter {name!r}.")
        return self[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self.traces)

    def __getitem__(self, name: str | int) -> pd.DataFrame:
        profiled = list(self.traces)
        trace = self.traces[profiled[chosen_positions(profiled, name, "The parameter")[0]]]
        return pd.DataFrame(trace.copy(), columns=[self.root_name, *self.names])

    def __str__(self) -> str:
        several = [f"par.vals.{name}" for name in self.names]
        columns = [self.root_name, *(several if len(several) > 1 else self.names)]
        return "\n".join(
            f"${name}\n{format_matrix(trace, range(1, len(trace) + 1), columns)}\n"
            for name, trace in self.traces.items()
        )


@np.errstate(all="ignore")
def traced(fit: Any, surface: ProfileSurface, grid: Grid, which: Any) -> Profile:
    """The profiles of the parameters that `which` picks."""
    traces, roots_in_r = {}, {}
    for k in chosen_positions(surface.names, which, "which"):
        name, points = surface.names[k], grid.trace(surface, k)
        traces[name] = read_only(np.array([[point.root, *point.par] for point in points]))
        roots_in_r[name] = tuple(point.root_in_r for point in points)
        for point in (x for x in points if abs(x.root_in_r) > abs(x.root)):
            warn(
                f"R's profile has {point.root_in_r:.7g} for {point.root:.7g} at {name} = "
                f"{point.par[k]:.7g}, where its search stops short.",
                RDifferenceWarning,
            )
    return Profile(
        fit=fit,
        names=surface.names,
        root_name=surface.root_name,
        df=surface.df,
        traces=traces,
        roots_in_r=roots_in_r,
    )


def cutoff_for(level: float, df: float) -> float:
    """The signed root at the upper limit of an interval."""
    return float(qt((1 - level) / 2, df, lower_tail=False))


@np.errstate(all="ignore")
def solved_intervals(surface: ProfileSurface, parm: Any, level: Any) -> pd.DataFrame:
    """Profile limits by root finding, without a grid."""
    level, chosen = as_level("level", level), chosen_positions(surface.names, parm)
    limits = [solved_limits(surface, k, cutoff_for(level, surface.df)) for k in chosen]
    names = [surface.names[k] for k in chosen]
    return labelled(np.reshape(limits, (-1, 2)), names, surface.labels(level))


@confint.register(Profile)
@np.errstate(all="ignore")
def _confint(object: Profile, /, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
    level, surface, profiled = as_level("level", level), surface_of(object.fit), list(object)
    names, limits = [profiled[k] for k in chosen_positions(profiled, parm)], []
    for name in names:
        rows = zip(object.traces[name], object.roots_in_r[name], strict=True)
        points = [Held(row[1:], row[0], root_in_r) for row, root_in_r in rows]
        k = surface.names.index(name)
        limits.append(checked_limits(surface, k, points, cutoff_for(level, surface.df)))
    return labelled(np.reshape(limits, (-1, 2)), names, surface.labels(level))


@tidy.register(Profile)
def _tidy(x: Profile, /) -> pd.DataFrame:
    """One row for each point, with `focal` the value of the `term` that was held."""
    parts = [
        pd.DataFrame({"term": name, "focal": x.curve(name)[0], x.root_name: x.curve(name)[1]})
        for name in x
    ]
    return pd.concat(parts, ignore_index=True)
