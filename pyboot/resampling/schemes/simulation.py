"""Schemes whose replicates are whole data sets, which the statistic gets without indices."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from pyboot.core.arguments import snapshot
from pyboot.resampling.schemes.base import Draws, Sampling, Scheme


def cells(data: Any) -> int:
    """Roughly how many values a data set holds."""
    if type(data) is dict:
        return max(1, sum(map(cells, data.values())))
    return max(1, math.prod(getattr(data, "shape", ())))


class Simulation(Scheme):
    """Draws after the estimate, in turn with the statistic. A subclass may replace `simulator`."""

    gives_indices = False
    advice_if_constant = (
        "Check that the statistic uses its argument, not the original data, and that set_seed is "
        "called before the run, not inside it."
    )

    def simulator(self, sampling: Sampling) -> Callable[[], Any]:
        """A function that draws one data set."""
        return sampling.simulate or (lambda: snapshot(sampling.data))

    def size(self, data: Any) -> int:
        """The cells in one data set."""
        return cells(data)

    def begin(self, sampling: Sampling) -> Draws:
        draw = self.simulator(sampling)
        return Draws(lambda count: [draw() for _ in range(count)], self.size(sampling.data), True)


class Parametric(Simulation):
    name = "parametric"
    takes = frozenset({"ran_gen", "mle"})
    advice_if_not_random = (
        "Give a ran_gen(data, mle) that draws new data, such as "
        "ran_gen=lambda d, p: pb.rnorm(len(d), p[0], p[1])."
    )
