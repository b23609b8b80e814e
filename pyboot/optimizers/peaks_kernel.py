# cython: boundscheck=False, wraparound=False, initializedcheck=False
# mypy: allow-untyped-decorators
"""Whether the points at which a quadrature evaluated f suggest that it stepped over a peak."""

import cython

from pyboot.core.materiality import INTEGRAL_GAP

STEEP = 100.0  # a ratio of neighbouring values that no resolved function shows around a peak


def may_miss_mass(
    x: cython.double[::1], size: cython.double[::1], value: cython.double, error: cython.double
) -> bool:
    """Judge an integral's `value` and `error` by the sizes of f at the ordered points `x`."""
    k: cython.Py_ssize_t
    n: cython.Py_ssize_t = x.shape[0]
    steep: cython.double = STEEP
    mass: cython.double = 0.0
    hidden: cython.double = 0.0  # the most mass that one cliff between two points might hide
    for k in range(n):
        here: cython.double = size[k]
        before: cython.double = size[k - 1] if k > 0 else 0.0
        after: cython.double = size[k + 1] if k + 1 < n else 0.0
        rises: cython.bint = here > steep * max(before, size[k - 2] if k > 1 else 0.0)
        falls: cython.bint = here > steep * max(after, size[k + 2] if k + 2 < n else 0.0)
        if rises and falls and here > 1e-300:
            return True  # a lone point on the flank of a peak, however faint
        if k > 0:
            mass += min(before, here) * (x[k] - x[k - 1])
            if rises and 2 * here > after:
                hidden = max(hidden, here * (x[k] - x[k - 1]))
        if k + 1 < n and falls and 2 * here > before:
            hidden = max(hidden, here * (x[k + 1] - x[k]))
    material: cython.double = INTEGRAL_GAP * max(mass, abs(value))
    # QUADPACK reports an error of 5% when its two rules differ by under 0.1%.
    return not (error < 50 * material and hidden <= material / 10)
