"""Joint tests of estimates, with a covariance that may be the user's."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from pyboot.core import generics
from pyboot.core.coerce import as_floats, is_instance
from pyboot.core.errors import PybootValueError, bad_value
from pyboot.core.types import FloatArray, IntArray
from pyboot.distributions import pchisq, pf
from pyboot.models.least_squares import least_squares


def covariance_for(names: Sequence[str], matrix: Any) -> tuple[list[int], FloatArray]:
    """The positions of the coefficients that a matrix covers, and its entries in their order.

    A table is matched by its labels, if they name any coefficient; anything else by position.
    """
    values = np.empty(0) if isinstance(matrix, str) else as_floats("vcov", matrix)
    if values.ndim != 2 or values.shape[0] != values.shape[1]:
        raise bad_value("vcov", "be a square matrix, or a function such as pb.vcovHC", matrix)
    if is_instance(matrix, "pandas", "DataFrame") and matrix.columns.dtype.kind != "i":
        labels = list(matrix.columns)
        if labels != list(names):
            covered = [k for k, name in enumerate(names) if name in labels]
            if not covered or (matrix.index.dtype.kind != "i" and list(matrix.index) != labels):
                rule = f"have rows and columns named alike, after the coefficients {list(names)}"
                raise bad_value("vcov", rule, labels)
            order = [labels.index(names[k]) for k in covered]
            return covered, values[np.ix_(order, order)]
    if len(values) != len(names):
        raise bad_value("vcov", f"have a row for each of the {len(names)} coefficients", matrix)
    return list(range(len(names))), values


def either_spelling(vcov_: Any, vcov: Any) -> Any:
    """R's ``vcov.``, which its users also write without the dot."""
    if vcov_ is not None and vcov is not None:
        raise PybootValueError("Give vcov_ or vcov, not both: they are one argument.")
    return vcov if vcov_ is None else vcov_


def given_covariance(fit: Any, vcov: Any) -> Any:
    """What an argument ``vcov`` stands for: a matrix, a function's value, or else the fit's own."""
    return generics.vcov(fit) if vcov is None else vcov(fit) if callable(vcov) else vcov


def covariance_of(fit: Any, vcov: Any, names: Sequence[str], needed: IntArray) -> FloatArray:
    """The entries of the `given_covariance` for the `needed` coefficients."""
    matrix = given_covariance(fit, vcov)
    covered, covariance = covariance_for(names, matrix)
    if lacking := [names[k] for k in np.setdiff1d(needed, covered)]:
        raise bad_value("vcov", f"cover {lacking}", matrix, "It must be the larger model's.")
    places = np.searchsorted(covered, needed)
    return covariance[np.ix_(places, places)]


@np.errstate(all="ignore")
def wald_statistic(estimates: FloatArray, covariance: FloatArray) -> float:
    """NaN where the covariance is singular, as a clustered one is with too few clusters."""
    if not (np.isfinite(covariance).all() and (covariance.diagonal() > 0).all()):
        return math.nan
    errors = np.sqrt(covariance.diagonal())
    scores = estimates / errors
    solution = least_squares(covariance / np.outer(errors, errors), scores, tol=1e-13)
    return float(scores @ solution.coefficients)


def required_wald_statistic(estimates: FloatArray, covariance: FloatArray) -> float:
    """`wald_statistic`, for a caller that has nothing else to report."""
    statistic = wald_statistic(estimates, covariance)
    if not statistic >= 0:
        raise PybootValueError(
            f"The covariance of the {len(estimates)} tested quantities is missing, singular or not "
            "positive. A clustered one needs more clusters than restrictions and, if two-way, "
            "perhaps fix=True."
        )
    return statistic


def joint_test(chi_squared: float, count: int, df: float, test: str) -> dict[str, float]:
    """The statistic and p-value of `count` restrictions, under R's column names."""
    if test == "Chisq":
        return {"Chisq": chi_squared, "Pr(>Chisq)": pchisq(chi_squared, count, lower_tail=False)}
    f = chi_squared / count
    return {"F": f, "Pr(>F)": pf(f, count, df, lower_tail=False) if df > 0 else math.nan}
