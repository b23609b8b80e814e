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
from pyboot.core.types import FloatArray
from pyboot.optimizers.derivatives.lines import Line, Samples, Slopes
from pyboot.optimizers.derivatives.problem import Differentiand, StepRule
from pyboot.optimizers.derivatives.richardson_kernel import extrapolated


def first_derivatives(
    f: Differentiand,
    rule: StepRule,
    side: FloatArray,
    *,
    elementwise: bool = False,
    of: Callable[[FloatArray], FloatArray] | None = None,
) -> FloatArray:
    """The Jacobian of `f`, or `of` a function derived from it. If `elementwise`, its diagonal."""
    x, all_steps = f.x, rule.steps(f.x)
    function: Callable[[FloatArray], Any] = of or f
    centre = of(x) if of else f.centre[0] if len(f.centre) == 1 else f.centre
    if elementwise and len(x) > 1:
        lines, steps = [Line(function, x, centre, [(slice(None), 1.0)], abs(x), side)], [all_steps]
    else:
        lines = [Line(function, x, centre, [(k, 1.0)], abs(x[k]), side[k]) for k in range(len(x))]
        steps = all_steps.T.tolist()

    with WarningsOnce() as held:
        pairs = list(zip(lines, steps, strict=True))
        # R takes the longest step along every line before it takes any shorter one.
        ends = np.array([[line.ends(own[k]) for line, own in pairs] for k in range(rule.r)])
        samples = [Samples(own, ends[:, k]) for k, own in enumerate(steps)]
        if rule.show_details:
            differences = (ends[:, :, 0] - ends[:, :, 1]).reshape(rule.r, len(lines), -1)
            quotients = differences / (2 * all_steps.reshape(rule.r, len(lines), -1))
            print(" first order approximations")
            print(format_matrix(quotients.swapaxes(1, 2).reshape(rule.r, -1), digits=12))
        estimates = as_if_central = list(map(Line.slope, lines, samples))
        if np.count_nonzero(side):  # R extrapolates one-sided quotients as it does central ones
            as_if_central = list(map(Line.slope, (a._replace(side=0.0) for a in lines), samples))
        in_r = _as_columns([estimate.value for estimate in as_if_central])
        is_doubtful = any(map(_is_doubtful, lines, samples, estimates))
        if rule.chosen or (estimates is as_if_central and not is_doubtful):
            return in_r
        with _searching(f, is_doubtful):
            columns = [
                line.improved(estimate, line.slope, sample.steps[0], _is_unused(line, sample))
                for line, sample, estimate in zip(lines, samples, estimates, strict=True)
            ]
        return _settle(in_r, Slopes(*map(_as_columns, zip(*columns, strict=True))), held)


def _as_columns(columns: Any) -> FloatArray:
    return np.array(columns).reshape(len(columns), -1).T.copy()


def _is_doubtful(line: Line, samples: Samples, estimate: Slopes) -> bool:
    doubts = estimate.needs_check
    return bool(np.count_nonzero(doubts) and np.count_nonzero(doubts & ~_is_unused(line, samples)))


def _is_unused(line: Line, samples: Samples) -> Any:
    """The values that a coordinate leaves as they are, though it moves some others."""
    is_still = (samples.ends == line.centre).all(axis=(0, 1))
    return is_still & (np.ndim(line.position) == 0 and not is_still.all())


def second_derivatives(f: Differentiand, rule: StepRule) -> FloatArray:
    """The Hessian. A mixed derivative follows from the curvature along a diagonal."""
    x, steps, count = f.x, rule.steps(f.x).T, len(f.x)
    shares = [0.5**k for k in range(rule.r)]
    in_r = np.empty((count, count))
    with WarningsOnce() as held:
        centre = f(x)
        axes = [Line(f, x, centre, [(i, 1.0)], abs(x[i])) for i in range(count)]
        pure = [axis.curvature(axis.sample(steps[i].tolist())) for i, axis in enumerate(axes)]
        diagonals = {}
        for i in range(count):
            in_r[i, i] = pure[i].value
            for j in range(i):
                line = Line(f, x, centre, [(i, pure[i].step), (j, pure[j].step)])
                diagonals[i, j] = sample = line.sample(shares)
                in_r[i, j] = in_r[j, i] = _mixed_in_r(sample, centre, pure[i], pure[j])
        if rule.chosen:
            return in_r

        right = np.empty((len(Slopes._fields), count, count))
        for i, axis in enumerate(axes):
            with _searching(f, pure[i].needs_check):
                found = axis.improved(pure[i], axis.curvature, steps[i, 0])
            right[:, i, i] = pure[i] = found if found.is_usable else pure[i]
        for (i, j), sample in diagonals.items():
            is_same = pure[i].step == steps[i, 0] and pure[j].step == steps[j, 0]
            line = Line(f, x, centre, [(i, pure[i].step), (j, pure[j].step)])
            estimate = _mixed(f, line, pure[i], pure[j], sample if is_same else None)
            right[:, i, j] = right[:, j, i] = estimate
        return _settle(in_r, Slopes(*right), held)


def _mixed_in_r(diagonal: Samples, centre: float, one: Slopes, other: Slopes) -> Any:
    """R takes the pure derivatives out of each second difference, and extrapolates the rest."""
    quotients = []
    for share, (ahead, behind) in zip(diagonal.steps, diagonal.ends.tolist(), strict=True):
        h, k = share * one.step, share * other.step
        rest = ahead - 2 * centre + behind - one.value * (h * h) - other.value * (k * k)
        quotients.append(rest / (2 * h * k))
    return extrapolated(quotients)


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
    if not np.count_nonzero(is_wrong):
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
