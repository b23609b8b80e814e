"""First and second derivatives by numDeriv's steps, replaced where those are materially wrong.

R's step is a fixed share of x, or 1e-4 near zero. It is too long where the function bends or ends
within it, and too short where the change that it makes is lost in rounding.
"""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from pyboot.core.errors import RDifferenceWarning, WarningsOnce, warn
from pyboot.core.materiality import DERIVATIVE_GAP
from pyboot.core.printing import format_matrix
from pyboot.core.types import FloatArray
from pyboot.optimizers.derivatives.problem import Differentiand, StepRule
from pyboot.optimizers.derivatives.richardson_kernel import curvatures, extrapolated, slopes

# Estimated errors, as shares of the error that would matter.
_SOUND, _USABLE, _EXCELLENT = 1e-2, 0.3, 1e-5
_STRIDE = np.exp(5 / 3)  # irrational, so that the steps cannot keep time with a periodic function
_MOST_STRIDES = 45  # 32 powers of ten each way
_SHRINKAGE = 2.0 ** np.arange(4)
# Longer halving steps may all be near multiples of a period, and agree on a wrong derivative.
_LONG_STEP = np.pi * _SHRINKAGE[-1]


class Slopes(NamedTuple):
    """Derivatives, their likely errors, the errors that would matter, and the longest steps.

    Each is an array or, for a function with one value, a NumPy scalar, which is ten times quicker.
    """

    value: Any
    error: Any
    tolerance: Any
    step: Any

    @property
    def doubt(self) -> Any:
        return np.fmin(self.error / self.tolerance, np.inf)  # infinite where it is NaN

    @property
    def is_sound(self) -> Any:
        return self.error / self.tolerance <= _SOUND

    @property
    def needs_check(self) -> Any:
        return ~self.is_sound | (self.step > _LONG_STEP)

    @property
    def is_usable(self) -> Any:
        return self.error / self.tolerance <= _USABLE

    def refutes(self, other: FloatArray) -> Any:
        """Where another value is surely and materially wrong."""
        return self.is_usable & ~(abs(other - self.value) <= self.tolerance + self.error)

    def replacing(self, where: Any, other: Slopes) -> Slopes:
        pairs = zip(self, other, strict=True)
        return Slopes(*(np.where(where, new, old)[()] for old, new in pairs))


class Samples(NamedTuple):
    """Ever shorter steps, and for each a function's values ahead of the point and behind it."""

    steps: Any
    ends: FloatArray


class Line(NamedTuple):
    """A function along a line through `x`, where its values are `centre`.

    `moves` pairs each coordinate that changes with its rate of change. `position` is the size of
    that coordinate. A `side` of 1 or -1 puts both halves of a step on that side of x, and 0 one on
    each.
    """

    function: Callable[[FloatArray], Any]
    x: FloatArray
    centre: Any
    moves: list[tuple[int | slice, float]]
    position: Any = 0.0
    side: Any = 0.0

    def at(self, distance: Any) -> Any:
        point = self.x.copy()
        for coordinate, rate in self.moves:
            point[coordinate] += distance * rate
        return self.function(point)

    def ends(self, step: Any) -> tuple[Any, Any]:
        return self.at(step * (1 + self.side)), self.at(-step * (1 - self.side))

    def sample(self, steps: Any) -> Samples:
        return Samples(steps, np.array([self.ends(step) for step in steps]))

    def slope(self, samples: Samples) -> Slopes:
        """The first derivative."""
        return _as_slopes(slopes(*samples, self.centre, self.side))

    def curvature(self, samples: Samples) -> Slopes:
        """The second derivative."""
        return _as_slopes(curvatures(*samples, self.centre))

    def improved(
        self,
        first: Slopes,
        derive: Callable[[Samples], Slopes],
        step: Any,
        settled: Any = False,
    ) -> Slopes:
        """`first` where it is sound or `settled`, and elsewhere the best that other steps give.

        Shorter steps come first, because from far enough away many functions look straight.
        """
        if not np.count_nonzero(first.needs_check):
            return first
        if (first.is_sound & first.needs_check & ~np.array(settled)).any():
            second = derive(self.sample(self._exact_steps(step / _STRIDE)))
            first = first._replace(error=np.fmax(first.error, abs(first.value - second.value)))
        best, wanted = first, ~first.is_sound & np.isfinite(self.centre) & ~np.array(settled)
        for stride in (1 / _STRIDE, _STRIDE):
            previous, is_open = first, wanted
            for count in range(1, _MOST_STRIDES + 1):
                if not is_open.any():
                    break
                found = derive(self.sample(self._exact_steps(step * stride**count)))
                # Rounding can make one set of steps agree by chance, but hardly two.
                error = np.maximum(found.error, abs(found.value - previous.value))
                previous, found = found, found._replace(error=error)
                is_better = found.doubt < best.doubt
                best = best.replacing(is_open & is_better, found)
                is_past_best = best.is_usable & (found.doubt > 10 * best.doubt) & (count > 1)
                is_open = is_open & (best.doubt > _EXCELLENT) & ~is_past_best & (found.step > 0)
            wanted = wanted & ~best.is_sound
        return best

    def _exact_steps(self, longest: Any) -> list[Any]:
        """Halving steps that the coordinate can take without rounding."""
        shortest = (self.position + longest / _SHRINKAGE[-1]) - self.position
        return [shortest * factor for factor in _SHRINKAGE[::-1]]


def _as_slopes(table: FloatArray) -> Slopes:
    return Slopes(table[0], table[1], table[2], table[3])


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
