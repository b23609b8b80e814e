"""The Hessian by R's differences."""

from __future__ import annotations

import numpy as np

from pyboot.core.types import FloatArray
from pyboot.optimizers.method import Task, require_square_matrix
from pyboot.optimizers.search import Asking


def hessian_as_in_r(task: Task) -> Asking[FloatArray]:
    """Central differences of the gradient at the start of `task`, in the user's units."""
    require_square_matrix(len(task.start))
    control, gradients = task.control, task._replace(bounds=None).gradients()
    point, parscale, rows = task.start.copy(), np.array(control.parscale), []
    for axis, scale in enumerate(control.parscale):
        # Stepping there and back leaves R's rounding in the point for the later axes.
        step = control.ndeps[axis] / scale
        point[axis] += step
        ahead = yield from gradients.at(point.copy())
        point[axis] -= 2 * step
        behind = yield from gradients.at(point.copy())
        point[axis] += step
        rows.append(control.fnscale * np.subtract(ahead, behind) / (2 * step * scale * parscale))
    matrix = np.array(rows)
    symmetric: FloatArray = 0.5 * (matrix + matrix.T)
    return symmetric
