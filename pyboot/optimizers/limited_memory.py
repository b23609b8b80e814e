"""The quadratic model of L-BFGS-B, and its approximate minimiser in a box.

Byrd, Lu, Nocedal and Zhu (1995), A limited memory algorithm for bound constrained optimization,
*SIAM Journal on Scientific Computing* 16, 1190-1208: sections 3, 4 and 5.1.
"""

from __future__ import annotations

import numpy as np

from pyboot.core.types import BoolArray, FloatArray


def room_along(x: FloatArray, direction: FloatArray, box: FloatArray) -> FloatArray:
    """For each coordinate, the multiple of `direction` that takes it to its bound."""
    wall = np.where(direction < 0, box[0], box[1])
    return np.where(direction == 0, np.inf, np.maximum((wall - x) / direction, 0.0))


class QuadraticModel:
    """Curvature from the latest moves, in the compact form ``theta I - W inv(K) W'``."""

    def __init__(self, n: int, memory: int) -> None:
        self.n, self.memory = n, memory
        self.forget()

    def forget(self) -> None:
        self.moves: list[FloatArray] = []
        self.changes: list[FloatArray] = []
        self.theta = 1.0
        self.was_cornered = False
        self.W, self.K = np.empty((self.n, 0)), np.empty((0, 0))

    def learn(self, move: FloatArray, change: FloatArray, curvature: float) -> None:
        """Take in a move, the change of gradient over it, and their inner product."""
        self.moves = [*self.moves, move][-self.memory :]
        self.changes = [*self.changes, change][-self.memory :]
        self.theta = float(change @ change / curvature)
        moves, changes, m = np.array(self.moves), np.array(self.changes), len(self.moves)
        products, order = moves @ changes.T, np.arange(m)
        self.W = np.concatenate([changes, self.theta * moves]).T
        self.K = np.zeros((2 * m, 2 * m))
        self.K[order, order] = -products.diagonal()
        self.K[m:, :m] = products * (order[:, np.newaxis] > order)
        self.K[:m, m:] = self.K[m:, :m].T
        self.K[m:, m:] = self.theta * (moves @ moves.T)

    def target(self, x: FloatArray, gradient: FloatArray, box: FloatArray | None) -> FloatArray:
        """The point at which the line search aims. Raises LinAlgError if the model is singular."""
        if box is None:
            return x + self._newton_step(gradient, self.W)
        middle = np.asarray(np.linalg.inv(self.K), float)
        corner, free = self._cauchy_point(x, gradient, box, middle)
        if not self.moves or not free.any():
            self.was_cornered = bool(self.moves)
            return corner
        if self.was_cornered:  # R starts afresh after a step that left no coordinate free
            self.forget()
            return self.target(x, gradient, box)
        moved = corner - x
        slope = gradient + self.theta * moved - self.W @ (middle @ (moved @ self.W))
        step = np.zeros(self.n)
        step[free] = self._newton_step(slope[free], self.W[free])
        room = room_along(corner, step, box)
        first = room.argmin()
        if not room[first] < 1:
            return corner + step
        target: FloatArray = corner + room[first] * step
        target[first] = box[int(step[first] > 0), first]
        return target

    def _newton_step(self, slope: FloatArray, rows: FloatArray) -> FloatArray:
        """Minimise over the coordinates whose `rows` of W are given, by Woodbury's identity."""
        inner = np.linalg.solve(self.K - rows.T @ rows / self.theta, slope @ rows)
        return -(slope + rows @ inner / self.theta) / self.theta

    def _cauchy_point(
        self, x: FloatArray, gradient: FloatArray, box: FloatArray, middle: FloatArray
    ) -> tuple[FloatArray, BoolArray]:
        """The first minimum on the path of steepest descent as the box bends it; what is free."""
        breaks = room_along(x, -gradient, box)
        free = (breaks > 0) & (box[0] < box[1])
        free &= (gradient != 0) | ((box[0] < x) & (x < box[1]))
        direction = np.where(free, -gradient, 0.0)
        corner, travelled = x.copy(), 0.0
        heading, offset = direction @ self.W, np.zeros(len(middle))
        order = np.flatnonzero(direction)
        for axis in order[breaks[order].argsort(kind="stable")]:
            length, bent = direction @ direction, middle @ heading
            slope = (self.theta * travelled - 1) * length - bent @ offset
            to_minimum = -slope / (self.theta * length - bent @ heading)
            if not to_minimum >= breaks[axis] - travelled:
                travelled += max(0.0, to_minimum)
                break
            offset += (breaks[axis] - travelled) * heading
            heading -= direction[axis] * self.W[axis]
            corner[axis] = box[int(direction[axis] > 0), axis]
            travelled, direction[axis], free[axis] = breaks[axis], 0.0, False
        return corner + travelled * direction, free
