"""How a factor with k levels becomes k - 1 columns."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from pyboot.core.checks import as_dotted_choice, require_memory
from pyboot.core.errors import PybootValueError, RDifferenceWarning, bad_type, bad_value, warn
from pyboot.core.types import FloatArray
from pyboot.formula.variables import Factor, Matrix, as_variable

CONTRASTS = ("contr.treatment", "contr.SAS", "contr.sum", "contr.helmert", "contr.poly")


def as_contrasts(contrasts: Any) -> dict[str, str | Matrix]:
    """Check ``contrasts=``: for each factor, one of R's names or a matrix with a row per level."""
    if not isinstance(contrasts, Mapping):
        raise bad_type("contrasts", 'be a dict such as {"group": "contr.sum"}', contrasts)
    checked: dict[str, str | Matrix] = {}
    for name, choice in contrasts.items():
        argument = f"contrasts[{name!r}]"
        if isinstance(choice, str):
            checked[name] = as_dotted_choice(argument, choice, CONTRASTS)
            continue
        matrix = as_variable(argument, choice)
        if not isinstance(matrix, Matrix) or not np.isfinite(matrix.values).all():
            raise bad_type(argument, "be the name of a contrast, or a finite matrix", choice)
        checked[name] = matrix
    return checked


def contrast_count(factor: Factor, choice: str | Matrix | None) -> int:
    """The number of columns: one fewer than the levels, or those of a narrower matrix."""
    count, choice = len(factor.levels) - 1, choice or factor.contrasts
    return min(count, choice.values.shape[1]) if isinstance(choice, Matrix) else count


def coded(label: str, factor: Factor, choice: str | Matrix | None) -> tuple[FloatArray, list[str]]:
    """The contrast columns of a factor, and the ending of each column's name."""
    count = len(factor.levels)
    if choice is None and isinstance(factor.contrasts, str):
        choice = as_dotted_choice(f"The contrasts of {label}", factor.contrasts, CONTRASTS)
    choice = choice or factor.contrasts
    choice = choice or ("contr.poly" if factor.kind == "ordered" else "contr.treatment")
    numbered = [str(k) for k in range(1, count)]
    if choice == "contr.treatment":
        return indicators(factor, range(1, count)), list(factor.levels[1:])
    if choice == "contr.SAS":
        return indicators(factor, range(count - 1)), list(factor.levels[:-1])
    require_memory(f"The contrasts of {label}", 8.0 * count * (count + len(factor)))
    if isinstance(choice, Matrix):
        if len(choice) != count:
            rule = f"have a row for each of {count} levels"
            raise bad_value(f"contrasts[{label!r}]", rule, choice.values)
        width = contrast_count(factor, choice)
        matrix, names = choice.values[:, :width], list(choice.names or numbered)[:width]
    elif choice == "contr.sum":
        matrix, names = np.vstack([np.eye(count - 1), -np.ones(count - 1)]), numbered
    elif choice == "contr.helmert":
        matrix = -np.triu(np.ones((count, count - 1))) + np.diag(np.arange(1, count), -1)[:, :-1]
        names = numbered
    else:
        matrix = _trends(label, count)
        names = [".L", ".Q", ".C", *(f"^{k}" for k in range(4, count))][: count - 1]
    return np.vstack([matrix, np.full(len(names), np.nan)])[factor.codes], names


def indicators(factor: Factor, levels: range) -> FloatArray:
    """A column of zeros and ones for each of some levels; NaN in missing rows."""
    require_memory("The model matrix", 9.0 * len(factor) * len(levels))
    columns: FloatArray = (factor.codes[:, None] == np.arange(levels.start, levels.stop)).astype(
        np.float64
    )
    columns[factor.codes < 0] = np.nan
    return columns


def _trends(label: str, count: int) -> FloatArray:
    """Orthonormal polynomials over equally spaced levels."""
    if count > 95:
        raise PybootValueError(
            f"{label} has {count} ordered levels, and polynomial contrasts take at most 95. "
            f"Write factor({label}, ordered = FALSE)."
        )
    if count > 22:
        warn(
            f"{label} has {count} ordered levels. From 23 on, rounding error spoils R's polynomial "
            "contrasts of the highest degrees; these are exact.",
            RDifferenceWarning,
        )
    scores = np.linspace(-1, 1, count)
    basis = np.full((count, count), count**-0.5)
    for k in range(1, count):
        following = scores * basis[:, k - 1]
        for _ in range(2):  # a second pass removes what rounding left of the lower degrees
            following -= basis[:, :k] @ (following @ basis[:, :k])
        basis[:, k] = following / np.linalg.norm(following)
    return basis[:, 1:]
