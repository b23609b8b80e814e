# cython: boundscheck=False, wraparound=False
# mypy: allow-untyped-decorators
"""The quadratic model of L-BFGS-B, and its approximate minimiser in a box.

Byrd, Lu, Nocedal and Zhu (1995), A limited memory algorithm for bound constrained optimization,
*SIAM Journal on Scientific Computing* 16, 1190-1208: sections 3, 4 and 5.1.
"""

from typing import Any

import cython

if cython.compiled:
    from cython.cimports.pyboot.optimizers.cells import cells_of, new_table
    from cython.cimports.pyboot.optimizers.descent_kernel import along, dot
else:
    from pyboot.optimizers.cells import cells_of, new_table
    from pyboot.optimizers.descent_kernel import along, dot

INF = float("inf")


@cython.ccall
def room_along(x: list[float], direction: list[float], box: Any) -> list[float]:
    """For each coordinate, the multiple of `direction` that takes it to its bound."""
    axis: cython.Py_ssize_t
    speed: cython.double
    gap: cython.double
    lower, upper = box
    room = []
    for axis in range(len(x)):
        speed = direction[axis]
        gap = (lower[axis] if speed < 0 else upper[axis]) - x[axis]
        room.append(max(gap / speed, 0.0) if speed != 0 else INF)
    return room


@cython.final
@cython.cclass
class QuadraticModel:
    """Curvature from the latest m moves, in the compact form ``theta I - W inv(K) W'``.

    The 2m columns of W are the changes of gradient, then theta times the moves. A singular model
    raises ZeroDivisionError.
    """

    memory: cython.Py_ssize_t
    moves: list[list[float]]
    changes: list[list[float]]
    theta: cython.double
    was_cornered: cython.bint
    size: cython.Py_ssize_t  # 2m
    n: cython.Py_ssize_t
    table: bytearray  # holds the three matrices below, by rows
    W: cython.p_double
    K: cython.p_double
    system: cython.p_double  # room for `solve`: a matrix with its right side

    def __init__(self, n: cython.Py_ssize_t, memory: cython.Py_ssize_t) -> None:
        self.n, self.memory = n, memory
        most: cython.Py_ssize_t = 2 * memory
        self.table = new_table(most * (n + 2 * most + 1))
        self.W = cells_of(self.table, 0)
        self.K = cells_of(self.table, most * n)
        self.system = cells_of(self.table, most * (n + most))
        self.forget()

    def __bool__(self) -> bool:
        return bool(self.size)

    def forget(self) -> None:
        self.moves, self.changes = [], []
        self.theta, self.size, self.was_cornered = 1.0, 0, False

    def learn(self, move: list[float], change: list[float], curvature: float) -> None:
        """Take in a move, the change of gradient over it, and their inner product."""
        a: cython.Py_ssize_t
        b: cython.Py_ssize_t
        axis: cython.Py_ssize_t
        if len(self.moves) == self.memory:
            del self.moves[0], self.changes[0]
        self.moves.append(move)
        self.changes.append(change)
        m: cython.Py_ssize_t = len(self.moves)
        self.theta, self.size = dot(change, change) / curvature, 2 * m
        size: cython.Py_ssize_t = 2 * m
        for a in range(m):
            move, change = self.moves[a], self.changes[a]
            for axis in range(self.n):
                self.W[axis * size + a] = change[axis]
                self.W[axis * size + m + a] = self.theta * cython.cast(cython.double, move[axis])
            for b in range(m):
                product: cython.double = dot(move, self.changes[b]) if b <= a else 0.0
                self.K[a * size + b] = -product if b == a else 0.0
                self.K[(m + a) * size + b] = self.K[b * size + m + a] = product if b < a else 0.0
            for b in range(a + 1):
                product = self.theta * dot(move, self.moves[b])
                self.K[(m + a) * size + m + b] = self.K[(m + b) * size + m + a] = product

    def target(self, x: list[float], gradient: list[float], box: Any) -> Any:
        """The point at which the line search aims. `box` is None, or the lower and upper bounds."""
        if box is None:
            return along(x, self.newton_step(gradient, [True] * len(x)), 1.0)
        corner, free = self.cauchy_point(x, gradient, box)
        if not self.size or not any(free):
            self.was_cornered = self.size > 0
            return corner
        if self.was_cornered:  # R starts afresh after a step that left no coordinate free
            self.forget()
            return self.target(x, gradient, box)
        moved = along(corner, x, -1.0)
        correction = self.expand(self.solve(self.project(moved), []))
        slope = along(along(gradient, moved, self.theta), correction, -1.0)
        step = self.newton_step(slope, free)
        room = room_along(corner, step, box)
        if not min(room) < 1:
            return along(corner, step, 1.0)
        target, first = along(corner, step, min(room)), room.index(min(room))
        target[first] = box[step[first] > 0][first]
        return target

    @cython.cfunc
    def newton_step(self, slope: list[float], free: list[bool]) -> list[float]:
        """Minimise over the `free` coordinates, by Woodbury's identity."""
        slope = [slope[axis] if free[axis] else 0.0 for axis in range(self.n)]
        step = along(slope, self.expand(self.solve(self.project(slope), free)), 1 / self.theta)
        return [-step[axis] / self.theta if free[axis] else 0.0 for axis in range(self.n)]

    @cython.cfunc
    def cauchy_point(self, x: list[float], gradient: list[float], box: Any) -> Any:
        """The first minimum on the path of steepest descent as the box bends it; what is free."""
        axis: cython.Py_ssize_t
        travelled: cython.double
        lower, upper = box
        direction = [-slope for slope in gradient]
        breaks, free = room_along(x, direction, box), []
        for axis in range(len(x)):
            is_free = breaks[axis] > 0 if direction[axis] else lower[axis] < x[axis] < upper[axis]
            free.append(is_free)
            direction[axis] = direction[axis] if is_free else 0.0
        corner, travelled = x.copy(), 0.0
        heading, offset = self.project(direction), [0.0] * self.size
        moving = [axis for axis in range(len(x)) if direction[axis]]
        for axis in sorted(moving, key=breaks.__getitem__):
            length, bent = dot(direction, direction), self.solve(heading, [])
            slope = (self.theta * travelled - 1) * length - dot(bent, offset)
            to_minimum = -slope / (self.theta * length - dot(bent, heading))
            if not to_minimum >= breaks[axis] - travelled:
                travelled += max(0.0, to_minimum)
                break
            offset = along(offset, heading, breaks[axis] - travelled)
            row = [self.W[axis * self.size + a] for a in range(self.size)]
            heading = along(heading, row, -direction[axis])
            corner[axis] = box[direction[axis] > 0][axis]
            travelled, direction[axis], free[axis] = breaks[axis], 0.0, False
        return along(corner, direction, travelled), free

    @cython.cfunc
    def project(self, vector: list[float]) -> list[float]:
        """W' times a vector."""
        a: cython.Py_ssize_t
        axis: cython.Py_ssize_t
        total: cython.double
        product = []
        for a in range(self.size):
            total = 0.0
            for axis in range(len(vector)):
                total += self.W[axis * self.size + a] * cython.cast(cython.double, vector[axis])
            product.append(total)
        return product

    @cython.cfunc
    def expand(self, weights: list[float]) -> list[float]:
        """W times a vector."""
        a: cython.Py_ssize_t
        axis: cython.Py_ssize_t
        total: cython.double
        product = []
        for axis in range(self.n):
            total = 0.0
            for a in range(self.size):
                total += self.W[axis * self.size + a] * cython.cast(cython.double, weights[a])
            product.append(total)
        return product

    @cython.cfunc
    def solve(self, right: list[float], free: list[bool]) -> list[float]:
        """Solve (K - V'V / theta) y = right, where V holds the `free` rows of W."""
        a: cython.Py_ssize_t
        b: cython.Py_ssize_t
        axis: cython.Py_ssize_t
        share: cython.double
        for a in range(self.size):
            for b in range(self.size):
                self.system[a * (self.size + 1) + b] = self.K[a * self.size + b]
            self.system[a * (self.size + 1) + self.size] = right[a]
        for axis in range(len(free)):
            if free[axis]:
                for a in range(self.size):
                    share = self.W[axis * self.size + a] / self.theta
                    for b in range(self.size):
                        self.system[a * (self.size + 1) + b] -= share * self.W[axis * self.size + b]
        solution: list[float] = _eliminate(self.system, self.size)
        return solution


@cython.cfunc
def _eliminate(system: cython.p_double, n: cython.Py_ssize_t) -> list[float]:
    """Gauss-Jordan elimination. Both diagonal blocks are definite, so it needs no pivoting."""
    a: cython.Py_ssize_t
    b: cython.Py_ssize_t
    k: cython.Py_ssize_t
    factor: cython.double
    for k in range(n):
        if system[k * (n + 1) + k] == 0:
            raise ZeroDivisionError
        for a in range(n):
            if a != k:
                factor = system[a * (n + 1) + k] / system[k * (n + 1) + k]
                for b in range(k + 1, n + 1):
                    system[a * (n + 1) + b] -= factor * system[k * (n + 1) + b]
    return [system[k * (n + 1) + n] / system[k * (n + 1) + k] for k in range(n)]
