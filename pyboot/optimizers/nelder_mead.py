"""The Nelder-Mead method. Its steps are in `nelder_mead_kernel`."""

from __future__ import annotations

from pyboot.core.errors import warn
from pyboot.optimizers.control import Control
from pyboot.optimizers.method import ITERATIVE_CONTROLS, Method, Task, require_square_matrix
from pyboot.optimizers.nelder_mead_kernel import nelder_mead
from pyboot.optimizers.search import Search


class NelderMead(Method):
    """Moves a simplex downhill, comparing values only."""

    name = "Nelder-Mead"
    controls = ITERATIVE_CONTROLS | {"abstol", "reltol", "alpha", "beta", "gamma"}
    defaults = {"maxit": 500}  # noqa: RUF012
    runs_in_batches = True
    r_without_iterations = "gives meaningless values"

    def search(self, task: Task) -> Search:
        require_square_matrix(len(task.start))
        search: Search = nelder_mead(task.start, task.control)
        return search

    def warn_of_settings(self, control: Control) -> None:
        if len(control.parscale) == 1 and control.warn_1d_NelderMead:
            warn(
                "one-dimensional optimization by Nelder-Mead is unreliable: "
                'use "Brent" or optimize() directly'
            )
