"""Confidence limits: where the signed root of the deviance meets a quantile."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from pyboot.core.errors import PybootWarning, RDifferenceWarning, warn
from pyboot.core.materiality import INTERVAL_SHIFT
from pyboot.core.types import FloatArray
from pyboot.descriptive.brent_kernel import find_root
from pyboot.descriptive.interpolation import spline_crossings
from pyboot.models.profiling.surface import Held, ProfileSurface

_MOST_STEPS = 200
_RESOLUTION = 1e-10  # the shortest step, in standard errors
_FAR = 1e4  # a distance of this many times a parameter, or its standard error, counts as far
_LEVEL = 1e-3  # a root that grows by less, when the distance doubles that far out, has levelled off


class Limit(NamedTuple):
    """One end of an interval and, unless the profile crosses its cutoff there, the reason."""

    value: float
    reason: str = ""


def checked_limits(
    surface: ProfileSurface, k: int, points: list[Held], cutoff: float
) -> FloatArray:
    """R's interpolated limits, except those that are missing or materially off."""
    if not surface.has_r_counterpart:
        return solved_limits(surface, k, cutoff)
    in_r = [(point.par[k], point.root_in_r) for point in points if not math.isnan(point.root_in_r)]
    values, roots = np.array(in_r).T
    theirs = spline_crossings(values, roots, np.array([-cutoff, cutoff]), surface.spline_must_rise)
    if _are_confirmed(surface, k, points, theirs, cutoff):
        return theirs
    ours = [solve(surface, k, side, cutoff) for side in (-1, 1)]
    exact = np.array([limit.value for limit in ours])
    width = exact[1] - exact[0]
    if not math.isfinite(width):
        width = min(abs(exact - surface.estimate[k]))
    is_near = np.isfinite(exact) & (abs(theirs - exact) <= INTERVAL_SHIFT * width)
    if not is_near.all():
        reasons = " ".join(limit.reason for limit in ours if limit.reason)
        cause = reasons or f"We solved for the limits of {surface.names[k]}, which R's grid misses."
        warn(
            f"{cause} R's grid gives ({theirs[0]:.7g}, {theirs[1]:.7g}), "
            "where nan is NA or an error.",
            RDifferenceWarning,
        )
    return np.where(is_near, theirs, exact)


def _are_confirmed(
    surface: ProfileSurface, k: int, points: list[Held], limits: FloatArray, cutoff: float
) -> bool:
    """Whether thorough fits, just inside and just outside each limit, bracket the cutoff."""
    if not limits[0] < surface.estimate[k] < limits[1]:
        return False
    margin = INTERVAL_SHIFT * (limits[1] - limits[0]) / 2
    for side, limit in zip((-1, 1), limits, strict=True):
        nearest = min(points, key=lambda point: abs(point.par[k] - limit))
        held = surface.hold(k, limit, nearest.par, thorough=True)
        if held is None:
            return False
        is_short = side * held.root < cutoff
        other = limit + side * (margin if is_short else -margin)
        other = float(np.clip(other, surface.lower[k], surface.upper[k]))
        across = surface.hold(k, other, held.par, thorough=True)
        is_past = across is None or side * across.root >= cutoff
        if is_past != is_short or (across is None and abs(abs(held.root) - cutoff) > 0.02):
            return False
    return True


def solved_limits(surface: ProfileSurface, k: int, cutoff: float) -> FloatArray:
    """Both limits by root finding, with a warning for each that is no crossing."""
    limits = [solve(surface, k, side, cutoff) for side in (-1, 1)]
    for limit in limits:
        if limit.reason:
            warn(limit.reason, PybootWarning)
    return np.array([limit.value for limit in limits])


def solve(surface: ProfileSurface, k: int, side: int, cutoff: float) -> Limit:
    """Walk out in growing steps, each fit starting from the last, until the cutoff is passed."""
    centre, scale, bound = surface.estimate[k], surface.scales[k], surface.bound(k, side)
    end = f"The {'lower' if side < 0 else 'upper'} limit of {surface.names[k]} is"
    before = inside = surface.centre
    step, shortest = scale, max(_RESOLUTION * min(scale, abs(centre) or scale), 1e-15 * abs(centre))
    for _ in range(_MOST_STEPS):
        here = inside.par[k]
        if here == bound:
            return Limit(bound, f"{end} its bound, {bound:g}, which the data do not rule out.")
        if step < shortest:
            edge = float(here) if abs(here) > 10 * shortest else 0.0
            return Limit(edge, f"{end} {edge:.7g}, where the model ends before it is ruled out.")
        value = here + side * step if step < abs(bound - here) else bound
        held = _continued(surface, k, value, before, inside)
        # A leap far past the cutoff may have lost the ridge that the other parameters follow.
        is_leap = held is not None and abs(held.root) > 2 * cutoff and step >= 4 * shortest
        if held is None or is_leap:
            step = abs(value - here) / 4
        elif abs(held.root) >= cutoff:
            return Limit(_crossing(surface, k, inside, held, side * cutoff))
        elif abs(value - centre) > _FAR * max(scale, abs(centre)) and (
            abs(held.root) - abs(inside.root) < _LEVEL
        ):
            shape = "is flat" if abs(held.root) < 0.05 else f"levels off at {abs(held.root):.3g}"
            return Limit(
                side * math.inf,
                f"{end} infinite: on that side its profile {shape}, and never reaches the cutoff "
                f"{cutoff:.3g}. The data do not bound it.",
            )
        else:
            before, inside, step = inside, held, 2 * step
    return Limit(math.nan, f"{end} unknown: the fits failed beyond {inside.par[k]:.7g}.")


def _continued(
    surface: ProfileSurface, k: int, value: float, first: Held, second: Held
) -> Held | None:
    """Fit from the line through two known points or, if that ends worse off, from the second."""
    span = second.par[k] - first.par[k]
    if span == 0:
        return surface.hold(k, value, second.par, thorough=True)
    guess = second.par + (second.par - first.par) * ((value - second.par[k]) / span)
    held = surface.hold(k, value, guess, thorough=True)
    if held is not None and abs(held.root) <= max(abs(first.root), abs(second.root)) + 0.1:
        return held
    found = [x for x in (held, surface.hold(k, value, second.par, thorough=True)) if x is not None]
    return min(found, key=lambda point: abs(point.root), default=None)


def _crossing(surface: ProfileSurface, k: int, inside: Held, outside: Held, cutoff: float) -> float:
    def miss(value: float) -> float:
        held = _continued(surface, k, value, outside, inside)
        return (outside if held is None else held).root - cutoff

    near, far = float(inside.par[k]), float(outside.par[k])
    misses = inside.root - cutoff, outside.root - cutoff
    return float(find_root(miss, near, far, *misses, 1e-9 * abs(far - near)).root)
