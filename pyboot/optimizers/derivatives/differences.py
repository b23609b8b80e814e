"""First and second derivatives by numDeriv's steps, replaced where those are materially wrong.

R's step is a fixed share of x, or 1e-4 near zero. It is too long where the function bends or ends
within it, and too short where the change that it makes is lost in rounding.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any

import numpy as np

from pyboot.core.errors import RDifferenceWarning, WarningsOnce, warn
from pyboot.core.materiality import DERIVATIVE_GAP
from pyboot.core.printing import format_matrix
from pyboot.core.types import BoolArray, FloatArray
from pyboot.optimizers.derivatives.lines import Line, Samples, Slopes, extrapolate
from pyboot.optimizers.derivatives.problem import Differentiand, StepRule

Function = Callable[[FloatArray], FloatArray]


def first_derivatives(
    f: Differentiand,
    rule: StepRule,
    side: FloatArray,
    *,
    elementwise: bool = False,
    of: Function | None = None,
) -> FloatArray:
    """The Jacobian of `f`, or `of` a function derived from it. If `elementwise`, its diagonal."""
    x, all_steps = f.x, rule.steps(f.x)
    function, centre = (f, f.centre) if of is None else (of, of(x))
    if elementwise:
        lines, steps = [Line(_along(function, x, 1.0), centre, abs(x), side)], [all_steps]
    else:
        axes = (_along(function, x, _axis(x, k)) for k in range(len(x)))
        lines = [Line(axis, centre, abs(x[k]), side[k]) for k, axis in enumerate(axes)]
        steps = list(all_steps.T)

    with WarningsOnce() as held:
        pairs = list(zip(lines, steps, strict=True))
        rounds = [[line.ends(own[k]) for line, own in pairs] for k in range(rule.r)]
        samples = [
            line.samples(own, [ends[k] for ends in rounds]) for k, (line, own) in enumerate(pairs)
        ]
        quotients = np.stack([(s.ahead - s.behind) / (2 * s.steps) for s in samples], axis=-1)
        if rule.show_details:
            print(" first order approximations")
            print(format_matrix(quotients.reshape(rule.r, -1), digits=12))
        in_r = extrapolate(quotients)[0]
        if rule.chosen:
            return in_r
        estimates = [line.slope(sample) for line, sample in zip(lines, samples, strict=True)]
        unused = [_is_unused(line, sample) for line, sample in zip(lines, samples, strict=True)]
        with _searching(f, np.any([e.needs_check for e in estimates] & ~np.array(unused))):
            columns = [
                line.improved(estimate, line.slope, own[0], settled)
                for (line, own), estimate, settled in zip(pairs, estimates, unused, strict=True)
            ]
        return _settle(in_r, Slopes(*np.stack(columns, axis=-1)), held)


def _is_unused(line: Line, samples: Samples) -> BoolArray:
    """The values that a coordinate leaves as they are, though it moves some others."""
    is_still = ((samples.ahead == line.centre) & (samples.behind == line.centre)).all(axis=0)
    return np.asarray(is_still & (np.ndim(line.position) == 0 and not is_still.all()))


def second_derivatives(f: Differentiand, rule: StepRule) -> FloatArray:
    """The Hessian. A mixed derivative follows from the curvature along a diagonal."""
    x, steps, count = f.x, rule.steps(f.x), len(f.x)
    in_r = np.empty((count, count))
    with WarningsOnce() as held:
        centre = f(x)
        axes = [Line(_along(f, x, _axis(x, i)), centre, abs(x[i])) for i in range(count)]
        samples = [axis.sample(steps[:, i]) for i, axis in enumerate(axes)]
        pure = [axis.curvature(sample) for axis, sample in zip(axes, samples, strict=True)]
        np.fill_diagonal(in_r, [estimate.value[0] for estimate in pure])
        diagonals = {}
        for i, j in ((row, column) for row in range(count) for column in range(row)):
            line = _diagonal(f, centre, i, j, steps[0, i], steps[0, j])
            diagonals[i, j] = shares, ahead, behind = line.sample(0.5 ** np.arange(rule.r))
            h_i, h_j = shares * steps[0, i], shares * steps[0, j]
            mixed = ahead - 2 * centre + behind - in_r[i, i] * h_i**2 - in_r[j, j] * h_j**2
            in_r[i, j] = in_r[j, i] = extrapolate(mixed / (2 * h_i * h_j))[0][0]
        if rule.chosen:
            return in_r

        right = np.empty((len(Slopes._fields), count, count))
        for i, axis in enumerate(axes):
            with _searching(f, pure[i].needs_check):
                found = axis.improved(pure[i], axis.curvature, steps[0, i])
            pure[i] = found if found.is_usable else pure[i]
            right[:, i, i] = np.ravel(pure[i])
        for (i, j), sample in diagonals.items():
            is_same = pure[i].step == steps[0, i] and pure[j].step == steps[0, j]
            line = _diagonal(f, centre, i, j, pure[i].step[0], pure[j].step[0])
            estimate = _mixed(f, line, pure[i], pure[j], sample if is_same else None)
            right[:, i, j] = right[:, j, i] = np.ravel(estimate)
        return _settle(in_r, Slopes(*right), held)


def _mixed(
    f: Differentiand, line: Line, one: Slopes, other: Slopes, known: Samples | None
) -> Slopes:
    """The mixed derivative along a `line` whose unit is the step of both pure derivatives."""
    area = 2 * one.step * other.step

    def derive(samples: Samples) -> Slopes:
        whole = line.curvature(samples)
        value = (whole.value - one.value * one.step**2 - other.value * other.step**2) / area
        error = (whole.error + one.error * one.step**2 + other.error * other.step**2) / area
        # An error matters beside the entry itself, or beside the two on the matrix's diagonal.
        beside_pure = np.sqrt(one.tolerance) * np.sqrt(other.tolerance)
        return Slopes(value, error, DERIVATIVE_GAP * abs(value) + beside_pure, whole.step)

    with _searching(f, known is None):
        first = derive(line.sample(0.5 ** np.arange(4)) if known is None else known)
    # No other step along this line can mend a doubt that comes from the pure derivatives.
    is_settled = first.is_usable & ~(one.is_sound & other.is_sound)
    with _searching(f, not first.is_sound):
        return line.improved(first, derive, 1.0, is_settled)


def _settle(in_r: FloatArray, right: Slopes, held: WarningsOnce) -> FloatArray:
    is_wrong = right.refutes(in_r)
    if not is_wrong.any():
        return in_r
    held.take()  # they came from steps that are not used
    first = np.argmax(is_wrong)
    warn(
        f"R's steps do not suit the scale of x: {is_wrong.sum()} of {is_wrong.size} derivatives "
        f"would be wrong, such as {in_r.flat[first]:.7g} for {right.value.flat[first]:.7g}. "
        "These come from steps fitted to the function.",
        RDifferenceWarning,
    )
    return np.where(right.is_usable, right.value, in_r)


def _searching(f: Differentiand, is_needed: Any) -> contextlib.AbstractContextManager[None]:
    return f.searching() if is_needed else contextlib.nullcontext()


def _axis(x: FloatArray, k: int) -> FloatArray:
    return np.where(np.arange(len(x)) == k, 1.0, 0.0)


def _along(function: Function, x: FloatArray, direction: Any) -> Callable[[Any], FloatArray]:
    return lambda distance: function(x + distance * direction)


def _diagonal(f: Differentiand, centre: FloatArray, i: int, j: int, h_i: float, h_j: float) -> Line:
    return Line(_along(f, f.x, h_i * _axis(f.x, i) + h_j * _axis(f.x, j)), centre, 0.0)
