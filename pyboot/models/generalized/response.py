"""The left side of a formula as a family takes it, and the means from which scoring starts."""

from __future__ import annotations

import numpy as np

from pyboot.core.errors import PybootTypeError, PybootValueError, bad_value, warn
from pyboot.core.types import BoolArray, FloatArray
from pyboot.formula.frame import ModelFrame
from pyboot.formula.variables import Factor
from pyboot.models.generalized.families import GeneralizedFamily
from pyboot.models.generalized.laws import Response, is_whole

_COUNT_TOLERANCE = 1e-3


def as_response(frame: ModelFrame, family: GeneralizedFamily) -> Response:
    """Check that the family admits the response, and combine it with the prior weights."""
    weights, law = frame.row_weights(), family.law
    if law.is_of_shares:
        return _proportions(frame, weights, must_count=not law.has_dispersion)
    y = frame.numeric_response()
    if y.ndim != 1:
        raise bad_value(_subject(frame), f"be one column for the {family.family} family", y)
    if law.is_of_counts:
        _require(frame, y, y >= 0, "not be negative for a Poisson family")
    elif law.mean_limits[0] == 0:
        _require(frame, y, y > 0, f"be positive for the {family.family} family")
    if not law.has_dispersion and not is_whole(y, 1e-7).all():
        warn(f'{_subject(frame)} has non-integer counts, so AIC is Inf. Use family="quasipoisson".')
    return Response(y, weights)


def starting_means(response: Response, family: GeneralizedFamily) -> FloatArray:
    """The response, moved off the edge of the family's range."""
    y, weights, trials = response
    if family.law.is_of_shares:
        size = weights if trials is None else trials
        return (size * y + 0.5) / (size + 1)
    return y + 0.1 if family.law.is_of_counts else y


def _proportions(frame: ModelFrame, weights: FloatArray, must_count: bool) -> Response:
    """Successes as a share of trials. For a factor, the first level is failure."""
    variable, label = frame.response, frame.terms.response
    if isinstance(variable, Factor) and variable.kind == "text":
        raise PybootTypeError(
            f"The response {label} is text, such as {variable.levels[0]!r}. Say which value is a "
            f"success, as in {label} == '{variable.levels[-1]}', or convert it to numbers."
        )
    if isinstance(variable, Factor) and variable.kind in ("factor", "ordered"):
        y = (variable.codes > 0).astype(np.float64)
    else:
        y = frame.numeric_response()
    if y.ndim == 1:
        response = Response(np.where(weights > 0, y, 0.0), weights)
        rule = "lie between 0 and 1 for a binomial family, or be cbind(successes, failures)"
        _require(frame, y, (response.y >= 0) & (response.y <= 1), rule)
        counts = weights * y
    else:
        response, counts = _from_counts(frame, y, weights), y
    if must_count and not is_whole(counts, _COUNT_TOLERANCE).all():
        warn(
            "non-integer #successes in a binomial glm. Give the numbers of trials as weights=, "
            'or use family="quasibinomial".'
        )
    return response


def _from_counts(frame: ModelFrame, counts: FloatArray, weights: FloatArray) -> Response:
    if counts.shape[1] != 2:
        raise bad_value(_subject(frame), "have two columns, successes and failures", counts)
    _require(frame, counts.min(axis=1), counts.min(axis=1) >= 0, "not hold negative counts")
    trials = counts.sum(axis=1)
    if not (weights * trials).any():
        raise PybootValueError(f"{_subject(frame)} has no trials in any row.")
    return Response(counts[:, 0] / np.where(trials > 0, trials, 1), weights * trials, trials)


def _require(frame: ModelFrame, y: FloatArray, is_valid: BoolArray, rule: str) -> None:
    if not is_valid.all():
        first = is_valid.argmin()
        raise bad_value(_subject(frame), rule, y[first], f"See position {frame.rows[first]}.")


def _subject(frame: ModelFrame) -> str:
    return f"The response {frame.terms.response}"
