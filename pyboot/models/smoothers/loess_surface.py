"""One least-squares loess surface, from the Fortran of Cleveland and Grosse in scikit-misc.

Predictions from a direct surface follow the definition instead, since scikit-misc counts each
weight twice there.
"""

from __future__ import annotations

import itertools
import math
import sys
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyboot.core.checks import require_memory
from pyboot.core.errors import PybootValueError, warn
from pyboot.core.types import FloatArray
from pyboot.models.smoothers.points import binary_unit


@dataclass(frozen=True)
class LoessSettings:
    """R's ``fit$pars``. `parametric` and `drop_square` have an entry for each predictor."""

    span: float
    degree: int
    normalize: bool
    parametric: tuple[bool, ...]
    drop_square: tuple[bool, ...]
    family: str
    surface: str
    statistics: str
    trace_hat: str
    cell: float
    iterations: int


class LoessSurface:
    """The fit to predictors that are already on a common scale."""

    def __init__(
        self, x: FloatArray, y: FloatArray, weights: FloatArray, settings: LoessSettings
    ) -> None:
        self._settings, self._n = settings, len(y)
        self._order = np.argsort(settings.parametric, kind="stable")
        self._x_unit, self._y_unit = binary_unit(x), binary_unit(y)
        if settings.statistics == "exact":
            self._require_room(len(y), 'statistics="exact"')
        self._engine = _engine()(
            self._by_column(x),
            y / self._y_unit,
            np.array(weights),
            span=settings.span,
            degree=settings.degree,
            normalize=False,
            parametric=[settings.parametric[k] for k in self._order],
            drop_square=[settings.drop_square[k] for k in self._order],
            surface=settings.surface,
            statistics=settings.statistics,
            trace_hat=settings.trace_hat,
            cell=settings.cell,
        )
        try:
            self._engine.fit()
        except ValueError:  # raised after the fit is complete, for what R warns of
            warn(
                "loess found some neighbourhoods too small or too tied for a unique local fit. "
                "Consider a larger span or a lower degree."
            )
        outputs = self._engine.outputs
        self.fitted: FloatArray = outputs.fitted_values * self._y_unit
        self.trace_hat: float = outputs.trace_hat
        self.one_delta: float = outputs.one_delta
        self.two_delta: float = outputs.two_delta

    def heights(self, x: FloatArray) -> FloatArray:
        """The surface at other points."""
        prediction = self._predict(x, False)  # it owns the memory of its values
        values: FloatArray = prediction.values * self._y_unit
        return values

    def unit_errors(self, x: FloatArray) -> FloatArray:
        """The standard errors at other points, for a residual scale of 1 and no weights."""
        self._require_room(len(x), "se=True")
        prediction = self._predict(x, True)
        errors: FloatArray = prediction.stderr / (prediction.residual_scale or 1)
        return errors

    def _predict(self, x: FloatArray, with_errors: bool) -> Any:
        try:
            return self._engine.predict(self._by_column(x), stderror=with_errors)
        except ValueError as error:
            raise PybootValueError(
                f"loess cannot predict here ({_text(error)}). Use a larger span or a lower degree."
            ) from None

    def _by_column(self, x: FloatArray) -> FloatArray:
        """scikit-misc hands a matrix over row by row, and the Fortran reads it by column."""
        columns = np.ascontiguousarray(x.T[self._order] / self._x_unit)
        return columns.reshape(x.shape) if len(columns) > 1 else columns.ravel()

    def _require_room(self, points: int, request: str) -> None:
        """The whole smoother matrix is formed, in a workspace that 32-bit integers index."""
        window = self._n * self._settings.span
        cells = max((len(self._order) + 1) * window * self._n, self._n * points)
        if cells > 2e9:
            raise PybootValueError(f"{self._n:,} rows are too many for loess with {request}.")
        require_memory(f"loess with {request}", 12.0 * cells)


def _engine() -> Any:
    try:
        from skmisc.loess import loess
    except ImportError:
        raise PybootValueError("loess needs scikit-misc: pip install scikit-misc") from None
    return loess


def _text(error: ValueError) -> str:
    message = error.args[0]
    return " ".join((message.decode() if isinstance(message, bytes) else message).split())


def smoother_row(
    x: FloatArray, weights: FloatArray, point: FloatArray, settings: LoessSettings
) -> FloatArray:
    """The share of each response in the local polynomial's value at `point`."""
    offsets = x - point
    offsets /= binary_unit(offsets)
    distances = np.sqrt(np.square(offsets) @ ~np.array(settings.parametric))
    last = math.floor(len(x) * settings.span + 1e-5) - 1
    radius = np.partition(distances, last)[last]
    near, row = distances < radius, np.zeros(len(x))
    if not near.any():
        return row + np.nan
    roots = np.sqrt(weights[near] * (1 - (distances[near] / radius) ** 3) ** 3)
    columns = [roots * offsets[near][:, term].prod(axis=1) for term in _terms(settings)]
    design = np.column_stack(columns)
    lengths = np.linalg.norm(design, axis=0)
    lengths[lengths == 0] = 1
    inverse = np.linalg.pinv(design / lengths, 100 * sys.float_info.epsilon)
    row[near] = inverse[0] * roots / lengths[0]
    return row


def _terms(settings: LoessSettings) -> list[list[int]]:
    """The predictors that each term of the polynomial multiplies; the constant comes first."""
    dropped = [(k, k) for k, is_dropped in enumerate(settings.drop_square) if is_dropped]
    return [
        list(term)
        for degree in range(settings.degree + 1)
        for term in itertools.combinations_with_replacement(range(len(settings.parametric)), degree)
        if term not in dropped
    ]
