# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# mypy: disable-error-code="index, name-defined, type-arg, valid-type, untyped-decorator"
"""The inner loops of `lowess` and `smooth_spline`.

A symmetric band matrix is held with its entry (i, i + k) at [i, k], for k from 0 to 3.
"""

from __future__ import annotations

import cython


def bisquare_weights(misses: cython.double[::1], cutoff: float, out: cython.double[::1]) -> None:
    """Tukey's weights, rounded to 1 and 0 within a thousandth of 0 and of `cutoff`."""
    i: cython.Py_ssize_t
    for i in range(len(misses)):
        u: cython.double = misses[i] / cutoff
        out[i] = 1.0 if u <= 0.001 else (1 - u * u) * (1 - u * u) if u <= 0.999 else 0.0


def fit_local_lines(
    x: cython.double[::1],
    y: cython.double[::1],
    robustness: cython.double[::1],
    neighbours: cython.Py_ssize_t,
    reach: float,
    out: cython.double[::1],
) -> None:
    """One pass over sorted `x`, with lines at as few points as leave gaps of at most `reach`."""
    n: cython.Py_ssize_t = len(x)
    left: cython.Py_ssize_t = 0
    done: cython.Py_ssize_t = -1
    at: cython.Py_ssize_t = 0
    i: cython.Py_ssize_t
    while at < n:
        while left + neighbours < n and x[at] - x[left] > x[left + neighbours] - x[at]:
            left += 1
        radius: cython.double = max(x[at] - x[left], x[left + neighbours - 1] - x[at])
        out[at] = _local_line(x, y, robustness, at, left, radius)
        for i in range(done + 1, at):
            share: cython.double = (x[i] - x[done]) / (x[at] - x[done])
            out[i] = share * out[at] + (1 - share) * out[done]
        done = at
        while done + 1 < n and x[done + 1] == x[at]:
            done += 1
            out[done] = out[at]
        at = done + 1
        while at + 1 < n and x[at + 1] <= x[done] + reach:
            at += 1


@cython.cfunc
def _local_line(
    x: cython.double[::1],
    y: cython.double[::1],
    robustness: cython.double[::1],
    at: cython.Py_ssize_t,
    left: cython.Py_ssize_t,
    radius: float,
) -> float:
    """The height at ``x[at]`` of the line fitted with tricube weights."""
    total: cython.double = 0
    sum_x: cython.double = 0
    sum_y: cython.double = 0
    sum_xx: cython.double = 0
    sum_xy: cython.double = 0
    scale: cython.double = 1 / radius if radius > 0 else 0.0
    i: cython.Py_ssize_t
    for i in range(left, len(x)):
        run: cython.double = x[i] - x[at]
        if run > 0.999 * radius:
            break
        if run < -0.999 * radius:
            continue
        u: cython.double = abs(run) * scale
        taper: cython.double = 1 - u * u * u if u > 0.001 else 1.0
        weight: cython.double = robustness[i] * taper * taper * taper
        total += weight
        sum_x += weight * run
        sum_y += weight * y[i]
        sum_xx += weight * run * run
        sum_xy += weight * run * y[i]
    if total <= 0:
        return float(y[at])
    centre: cython.double = sum_x / total
    height: cython.double = sum_y / total
    spread: cython.double = sum_xx / total - centre * centre
    least: cython.double = 0.001 * (x[len(x) - 1] - x[0])
    if spread > least * least:  # otherwise no slope can be told
        height -= centre * (sum_xy / total - centre * height) / spread
    return float(height)


def add_products(
    a: cython.double[:, ::1],
    b: cython.double[:, ::1],
    first: cython.longlong[::1],
    band: cython.double[:, ::1],
) -> None:
    """Add A'B to `band`. Row i of A and of B has four entries, from the column ``first[i]`` on."""
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    k: cython.Py_ssize_t
    for i in range(len(first)):
        for j in range(4):
            for k in range(j, 4):
                band[first[i] + j, k - j] += a[i, j] * b[i, k]


def solve_band(band: cython.double[:, ::1], right: cython.double[::1]) -> bool:
    """Replace `right` by the solution, and `band` by the same band of its inverse.

    Hutchinson and de Hoog (1985), Numerische Mathematik 47, 99-106. False means that the matrix
    is not positive definite.
    """
    n: cython.Py_ssize_t = len(right)
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    k: cython.Py_ssize_t
    for i in range(n):  # U'DU, with D in the place of U's diagonal
        if not band[i, 0] > 0:
            return False
        for j in range(1, min(4, n - i)):
            factor: cython.double = band[i, j] / band[i, 0]
            for k in range(j, 4):
                band[i + j, k - j] -= factor * band[i, k]
            right[i + j] -= factor * right[i]
            band[i, j] = factor
    row = cython.declare(cython.double[4], [0.0, 0.0, 0.0, 0.0])
    for i in range(n - 1, -1, -1):
        width: cython.Py_ssize_t = min(4, n - i)
        right[i] /= band[i, 0]
        row[0] = 1 / band[i, 0]
        for j in range(1, width):
            right[i] -= band[i, j] * right[i + j]
            row[j] = 0
            for k in range(1, width):
                row[j] -= band[i, k] * band[i + min(j, k), max(j, k) - min(j, k)]
            row[0] -= band[i, j] * row[j]
        for j in range(width):
            band[i, j] = row[j]
    return True


def heights_and_variances(
    basis: cython.double[:, ::1],
    first: cython.longlong[::1],
    coefficients: cython.double[::1],
    inverse: cython.double[:, ::1],
    out: cython.double[:, ::1],
) -> None:
    """For each row b of the basis: b'coefficients in ``out[0]``, b'inverse b in ``out[1]``."""
    i: cython.Py_ssize_t
    j: cython.Py_ssize_t
    k: cython.Py_ssize_t
    for i in range(len(first)):
        height: cython.double = 0
        variance: cython.double = 0
        for j in range(4):
            height += basis[i, j] * coefficients[first[i] + j]
            across: cython.double = basis[i, j] * inverse[first[i] + j, 0]
            for k in range(j + 1, 4):
                across += 2 * basis[i, k] * inverse[first[i] + j, k - j]
            variance += basis[i, j] * across
        out[0, i] = height
        out[1, i] = variance
