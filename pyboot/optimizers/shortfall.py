"""Whether a search ended far enough from the optimum to matter.

Nothing tells us what an objective is. A log-likelihood is judged by the gap in its value, a mean or
a small sum of squares by the gap as a share of its value, and an exact fit by its parameters.
"""

from __future__ import annotations

from typing import NamedTuple

from pyboot.core.materiality import (
    LARGE_SHARE,
    LOG_LIKELIHOOD_SHORTFALL,
    NEGLIGIBLE_SHARE,
    PARAMETER_SHIFT,
    SMALL_OBJECTIVE,
    SMALL_SHARE,
)
from pyboot.optimizers.search import Point

_VANISHED = 1e-9  # an optimal value below this share of the gap is zero
_VANISHED_PARAMETER = 1e-3  # and so is an optimal parameter below this share of its error
_RESIDUE = 1e-3


class Shortfall(NamedTuple):
    """How far a search that went from `start` to `end` is from the `optimum`.

    `value` is the objective at `end`, and `gap` what could still be gained, both in the objective's
    own units and signed for minimising.
    """

    value: float
    gap: float
    start: Point
    end: Point
    optimum: Point

    def is_material(self, margin: float = 1.0) -> bool:
        """Whether it matters, or would if it were `margin` times as large."""
        size, gap = abs(self.value - self.gap), self.gap * margin
        shift = PARAMETER_SHIFT / margin**0.5  # a gap grows with the square of the distance
        is_large = gap > LOG_LIKELIHOOD_SHORTFALL
        if gap <= NEGLIGIBLE_SHARE * size:
            return False
        if size <= _VANISHED * self.gap:
            return self._shifts(shift / 10 if is_large else shift, is_exact=True)
        if is_large or size > SMALL_OBJECTIVE:
            return is_large
        if gap > LARGE_SHARE * size and 10 * self.gap < size:
            # The parameters need hardly move, unless the whole value is only the residue of an
            # exact fit: what a tiny shift of theirs would add to zero.
            shift = min(shift, _RESIDUE * (self.gap / size) ** 0.5)
        return gap > SMALL_SHARE * size and self._shifts(shift, is_exact=False)

    def _shifts(self, share: float, is_exact: bool) -> bool:
        """Whether some parameter is off by over `share` of its size."""
        for end, best in zip(self.end, self.optimum, strict=True):
            error, size = abs(end - best), abs(best)
            if is_exact and size <= _VANISHED_PARAMETER * error:
                # Zero has no size, so the error is set against the length of the whole search.
                size = 5 * max(abs(a - b) for a, b in zip(self.start, self.optimum, strict=True))
            if error > share * size:
                return True
        return False
