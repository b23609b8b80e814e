"""The BFGS method. Its steps are in `bfgs_kernel`."""

from __future__ import annotations

from pyboot.optimizers.bfgs_kernel import bfgs
from pyboot.optimizers.method import ITERATIVE_CONTROLS, Method, Task, require_square_matrix
from pyboot.optimizers.search import Search


class BFGS(Method):
    """Learns the inverse Hessian from successive gradients."""

    name = "BFGS"
    controls = ITERATIVE_CONTROLS | {"ndeps", "abstol", "reltol", "REPORT"}
    uses_gradient = True
    runs_in_batches = True

    def search(self, task: Task) -> Search:
        require_square_matrix(len(task.start))
        search: Search = bfgs(task.start, task.control, task.gradients())
        return search
