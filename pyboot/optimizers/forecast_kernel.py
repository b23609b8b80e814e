# cython: boundscheck=False, wraparound=False, cdivision=True
# mypy: allow-untyped-decorators
"""How much a finished search has left to gain, judged from the evaluations that it made.

A forecast is the gap in value and the place of the optimum. The gap is infinite when the
evaluations do not pin the optimum down. Neither forecast depends on the parameters' units.
"""

from typing import Any

import cython

if cython.compiled:
    from cython.cimports.libc.math import sqrt
    from cython.cimports.pyboot.optimizers.algebra_kernel import cells_of, eliminate, new_table
else:
    from math import sqrt

    from pyboot.optimizers.algebra_kernel import cells_of, eliminate, new_table

INF = cython.declare(cython.double, float("inf"))
# Curvature must exceed this many standard errors for each parameter, as cubic terms can mimic it.
_CLEARANCE = 3.0
_MOST_COUPLED = 40  # beyond this many parameters, each is forecast on its own


def from_parabola(seen: dict[float, float], best: float, low: float, high: float) -> Any:
    """In one dimension, lay a parabola through `best` and the nearest points that were `seen`."""
    left: float
    right: float
    left, right = neighbours(seen, best, low, high)
    if left not in seen or right not in seen:  # it may lie anywhere up to an end
        return (INF if right - left > 0.01 * abs(best) else 0.0), [best]
    lowest: float = seen[best]
    falling: float = (seen[left] - lowest) / (best - left)
    rising: float = (seen[right] - lowest) / (right - best)
    bend: float = (falling + rising) / (right - left)
    if not 0 < bend < INF:
        return (INF if bend else 0.0), [best]
    step: float = (falling / bend - (best - left)) / 2  # to the vertex of the parabola
    gap: float = bend * step * step
    is_exact = abs(lowest - gap) <= 1e-9 * gap or lowest == 0
    if right - left > 0.1 * abs(best) and not is_exact:  # too wide to trust a parabola
        return max(seen[left], seen[right]) - lowest, [left]
    return gap, [best + step]


@cython.ccall
def neighbours(seen: dict[float, float], x: float, low: float, high: float) -> Any:
    """The nearest points on each side of `x`, or else the ends of the interval."""
    other: float
    for other in seen:
        if low < other < x:
            low = other
        elif x < other < high:
            high = other
    return low, high


def is_level(seen: dict[float, float]) -> bool:
    """Whether all values tie, as where a likelihood underflows."""
    lowest: float = INF
    highest: float = -INF
    value: float
    for value in seen.values():
        lowest, highest = min(lowest, value), max(highest, value)
    return highest - lowest <= 1e-14 * abs(lowest)


def from_values(
    table: bytearray, first: cython.Py_ssize_t, m: cython.Py_ssize_t, end: list[float]
) -> Any:
    """Fit a quadratic by least squares to `m` rows, which begin at cell `first` of `table`.

    Each row holds a point, and how far its value lies above that of `end`.
    """
    i: cython.Py_ssize_t
    a: cython.Py_ssize_t
    b: cython.Py_ssize_t
    n: cython.Py_ssize_t = len(end)
    terms: cython.Py_ssize_t = (n + 1) * (n + 2) // 2
    width: cython.Py_ssize_t = terms + 1
    if m < terms + 2:
        return INF, end
    rows: cython.p_double = cells_of(table, first)
    work = new_table(width * (m + width) + 2 * n * (n + 1))
    columns: cython.p_double = cells_of(work, 0)
    triangle: cython.p_double = cells_of(work, width * m)
    axes: cython.p_double = cells_of(work, width * (m + width))
    newton: cython.p_double = cells_of(work, width * (m + width) + n * (n + 1))

    # In coordinates in which the points spread evenly, the simplex's shape does not matter.
    for a in range(n):
        centre: cython.double = end[a]
        for i in range(m):
            columns[a * m + i] = rows[i * (n + 1) + a] - centre
    if _orthogonalise(columns, m, n, axes, n + 1) < n:
        return INF, end
    _add_terms(columns, m, n)
    for i in range(m):
        columns[terms * m + i] = rows[i * (n + 1) + n]
    if _orthogonalise(columns, m, width, triangle, width) < terms:
        return INF, end
    _back_substitute(triangle, terms)
    misfit: cython.double = triangle[terms * width + terms]

    # Only curvature that stands well clear of its standard error counts.
    noise: cython.double = _CLEARANCE * n * misfit / sqrt(m - terms)
    term: cython.Py_ssize_t = n
    for a in range(n):
        for b in range(a + 1):
            coefficient: cython.double = triangle[term * width + terms]
            doubt: cython.double = noise * _spread(triangle, terms, term, columns)
            newton[a * (n + 1) + b] += coefficient
            newton[b * (n + 1) + a] += coefficient
            newton[a * (n + 1) + a] -= doubt
            newton[b * (n + 1) + b] -= doubt
            term += 1
        newton[a * (n + 1) + n] = triangle[a * width + terms]
    if not _solve_definite(newton, n):
        return INF, end
    gap: cython.double = misfit
    for a in range(n):
        gap += newton[a * (n + 1) + n] * triangle[a * width + terms] / 2
    optimum = end.copy()
    for a in range(n):
        for b in range(a + 1):
            optimum[a] -= axes[b * (n + 1) + a] * newton[b * (n + 1) + n]
    return gap, optimum


def from_gradients(
    table: bytearray, count: cython.Py_ssize_t, end: list[float], free: list[int]
) -> Any:
    """Estimate the gap at `end`, the last of `count` rows that hold point, value and gradient.

    On a quadratic, a move s that changes the gradient by y shows that the Hessian is at least
    y y' / s'y. The sum of these stands in for the Hessian on the `free` axes.
    """
    a: cython.Py_ssize_t
    n: cython.Py_ssize_t = len(free)
    is_coupled: cython.bint = n <= _MOST_COUPLED
    width: cython.Py_ssize_t = n + 1 if is_coupled else 0
    size: cython.Py_ssize_t = len(end)
    gradient: cython.p_double = cells_of(table, count * (2 * size + 1) - size)
    work = new_table(n * width + 2 * n)
    newton: cython.p_double = cells_of(work, 0)
    diagonal: cython.p_double = cells_of(work, n * width)
    secants: cython.Py_ssize_t = _add_local_secants(table, count, size, free, newton, width)
    # A short search cannot have tried every direction. Those left are taken to be no flatter than
    # this share of the axes; a direction that a long search missed is suspect.
    ridge: cython.double = 1e-11 if n <= 3 or secants >= 6 * n else 1e-2
    gap: cython.double = 0.0
    optimum = end.copy()
    for a in range(n):
        if diagonal[a] == 0:
            return INF, end
        if is_coupled:
            newton[a * width + a] += ridge * diagonal[a]
            newton[a * width + n] = gradient[free[a]]
    if is_coupled and not _solve_definite(newton, n):
        return INF, end
    for a in range(n):
        slope: cython.double = gradient[free[a]]
        step: cython.double = newton[a * width + n] if is_coupled else slope / diagonal[a]
        gap += slope * step / 2
        optimum[free[a]] -= step
    return gap, optimum


@cython.cfunc
def _add_local_secants(
    table: bytearray,
    length: cython.Py_ssize_t,
    size: cython.Py_ssize_t,
    free: list[int],
    sums: cython.p_double,
    width: cython.Py_ssize_t,
) -> cython.Py_ssize_t:
    """Add and count the secants among sites from which the way to the last looks quadratic."""
    k: cython.Py_ssize_t
    last: cython.p_double = cells_of(table, (length - 1) * (2 * size + 1))
    count: cython.Py_ssize_t = 0
    older: cython.p_double = last
    newer: cython.p_double = last
    found: cython.Py_ssize_t = 0
    for k in range(length - 1):
        site: cython.p_double = cells_of(table, k * (2 * size + 1))
        if _add_secant(site, last, size, free, sums, width):
            found += 1
            # Each such site is also paired with the two before it, once there are that many.
            if found > 2:
                count += _add_secant(older, site, size, free, sums, width)
            if found > 1:
                count += _add_secant(newer, site, size, free, sums, width)
            older, newer = newer, site
    return found + count


@cython.cfunc
def _add_secant(
    origin: cython.p_double,
    target: cython.p_double,
    size: cython.Py_ssize_t,
    free: list[int],
    sums: cython.p_double,
    width: cython.Py_ssize_t,
) -> cython.bint:
    """Add y y' / s'y between two sites of `size` parameters, if their values fit a quadratic.

    `sums` holds that matrix in rows of `width` (none if 0), then its diagonal, then room for y.
    """
    a: cython.Py_ssize_t
    b: cython.Py_ssize_t
    n: cython.Py_ssize_t = len(free)
    bend: cython.double = 0.0
    # The change in value, less the trapezoid rule, which is exact on a quadratic.
    misfit: cython.double = target[size] - origin[size]
    for a in range(size):
        move: cython.double = target[a] - origin[a]
        b = size + 1 + a
        bend += move * (target[b] - origin[b])
        misfit -= move * (target[b] + origin[b]) / 2
    if not (bend > 0 and abs(misfit) <= 0.05 * bend):
        return False
    y: cython.Py_ssize_t = n * width + n
    for a in range(n):
        b = size + 1 + cython.cast(cython.Py_ssize_t, free[a])
        sums[y + a] = (target[b] - origin[b]) / sqrt(bend)
    for a in range(n):
        sums[n * width + a] += sums[y + a] * sums[y + a]
        for b in range(n if width else 0):
            sums[a * width + b] += sums[y + a] * sums[y + b]
    return True


@cython.cfunc
def _add_terms(columns: cython.p_double, m: cython.Py_ssize_t, n: cython.Py_ssize_t) -> None:
    """After the first n columns, put their products in pairs and then a column of ones."""
    i: cython.Py_ssize_t
    a: cython.Py_ssize_t
    b: cython.Py_ssize_t
    term: cython.Py_ssize_t = n
    for a in range(n):
        for b in range(a + 1):
            for i in range(m):
                columns[term * m + i] = columns[a * m + i] * columns[b * m + i]
            term += 1
    for i in range(m):
        columns[term * m + i] = 1.0


@cython.cfunc
def _orthogonalise(
    columns: cython.p_double,
    m: cython.Py_ssize_t,
    count: cython.Py_ssize_t,
    triangle: cython.p_double,
    width: cython.Py_ssize_t,
) -> cython.Py_ssize_t:
    """QR by modified Gram-Schmidt, in place. Stops at a dependent column; returns how many led."""
    i: cython.Py_ssize_t
    a: cython.Py_ssize_t
    b: cython.Py_ssize_t
    total: cython.double
    for a in range(count):
        for b in range(a + 1):
            total = 0.0
            for i in range(m):
                total += columns[a * m + i] * columns[b * m + i]
            if b < a:
                triangle[b * width + a] = total
                for i in range(m):
                    columns[a * m + i] -= total * columns[b * m + i]
        total = sqrt(total)
        triangle[a * width + a] = total
        if not 0 < total < INF:
            return a
        for i in range(m):
            columns[a * m + i] /= total
    return count


@cython.cfunc
def _spread(
    triangle: cython.p_double,
    n: cython.Py_ssize_t,
    k: cython.Py_ssize_t,
    row: cython.p_double,
) -> cython.double:
    """The standard error of coefficient k under unit noise: the length of row k of the inverse."""
    a: cython.Py_ssize_t
    b: cython.Py_ssize_t
    total: cython.double = 0.0
    for a in range(k, n):
        row[a] = 1.0 if a == k else 0.0
        for b in range(k, a):
            row[a] -= row[b] * triangle[b * (n + 1) + a]
        row[a] /= triangle[a * (n + 1) + a]
        total += row[a] * row[a]
    return sqrt(total)


@cython.cfunc
def _solve_definite(system: cython.p_double, n: cython.Py_ssize_t) -> cython.bint:
    """Solve n equations in place, leaving the solution in column n. False unless definite."""
    a: cython.Py_ssize_t
    is_definite: cython.bint = eliminate(system, n, n + 1)
    for a in range(n):
        is_definite = is_definite and system[a * (n + 1) + a] > 0
    return is_definite


@cython.cfunc
def _back_substitute(system: cython.p_double, n: cython.Py_ssize_t) -> None:
    """Solve n upper triangular equations in place, leaving the solution in column n."""
    a: cython.Py_ssize_t
    b: cython.Py_ssize_t
    for a in range(n - 1, -1, -1):
        for b in range(a + 1, n):
            system[a * (n + 1) + n] -= system[a * (n + 1) + b] * system[b * (n + 1) + n]
        system[a * (n + 1) + n] /= system[a * (n + 1) + a]
