"""What an optimiser tells the drivers about itself. A new method is a file with one subclass."""

from __future__ import annotations

import abc
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, NamedTuple

from pyboot.core.checks import require_memory
from pyboot.core.errors import warn
from pyboot.optimizers.arguments import OptimControl
from pyboot.optimizers.search import Bounds, Outcome, Point, Search

ITERATIVE_CONTROLS = frozenset({"fnscale", "parscale", "trace", "maxit"})


class Task(NamedTuple):
    """What one search is given, in the search's units."""

    start: Point
    control: OptimControl
    bounds: Bounds | None = None
    has_gr: bool = False
    propose: Callable[[Point], Point] | None = None  # gr, for a method that takes candidates


class Method(abc.ABC):
    """An optimiser: its search, its defaults, the controls that it reads, and what it supports."""

    name: ClassVar[str]
    controls: ClassVar[frozenset[str]]
    defaults: ClassVar[Mapping[str, Any]] = {}  # where they differ from those of `OptimControl`
    takes_bounds: ClassVar[bool] = False
    takes_start: ClassVar[bool] = True
    uses_gradient: ClassVar[bool] = False
    gr_proposes: ClassVar[bool] = False  # gr gives the next candidate, not a gradient
    runs_in_batches: ClassVar[bool] = False  # `optim_many` offers it
    r_without_iterations: ClassVar[str | None] = None  # what R does at maxit=0, where it differs

    @abc.abstractmethod
    def search(self, task: Task) -> Search:
        """Take R's steps. The outcome's `forecasts` say whether it needs a second look."""

    def carry_on(self, task: Task, stop: Outcome) -> Search | None:
        """Go on from a doubtful `stop` to the local optimum. None leaves that to `refine`."""
        return None

    def warn_of_settings(self, control: OptimControl) -> None:  # noqa: B027
        """Give the warnings that are particular to this method."""

    def warn_unused(self, entry: str) -> None:
        """Say that the user set an entry of ``control`` that this method does not read."""
        warn(f"control['{entry}'] has no effect on {self.name}.")


def require_square_matrix(n: int) -> None:
    """Refuse a problem whose n by n matrix would not fit in memory."""
    if n > 1000:
        fix = "L-BFGS-B and CG, without the Hessian, need no such matrix."
        require_memory(f"A matrix for {n} parameters", 8.0 * n * n, fix)
