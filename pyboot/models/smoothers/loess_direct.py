"""Loess by its definition, for predictions from a direct surface.

scikit-misc's own predictions there count each weight twice.
"""

from __future__ import annotations

import itertools
import math
import sys

import numpy as np

from pyboot.core.types import FloatArray
from pyboot.models.smoothers.loess_surface import LoessSettings
from pyboot.models.smoothers.points import binary_unit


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
