"""The cases of a model that was fitted from a formula: the rows of its model frame."""

from __future__ import annotations

import dataclasses
import functools
from typing import Any

import numpy as np

from pyboot.core.errors import PybootValueError, PybootWarning, RDifferenceWarning, warn
from pyboot.core.types import FloatArray, IntArray
from pyboot.formula.frame import ModelFrame
from pyboot.formula.scope import Table
from pyboot.formula.variables import Factor, as_python, take_rows
from pyboot.models.fit import ModelFit
from pyboot.models.generics import hatvalues, predict, residuals, update
from pyboot.models.refittable import Refittable, Stack, is_nested, refittable, standing_in

_LOST = "A resample cannot estimate some coefficients, which are missing in it."


class FrameCases(Refittable):
    """The cases of any model whose variables are in a model frame."""

    def __init__(self, fit: Any, frame: ModelFrame) -> None:
        super().__init__(fit, frame.n_data, frame.rows, frame.source.index)
        self.frame = frame

    def data(self) -> Any:
        return self.frame.source.data


@refittable.register(ModelFit)
class FormulaCases(FrameCases):
    """Refits take rows of the frame, as R's ``update(fit, subset=rows)`` does."""

    r_on_loss = ""  # what R's vcovBS always gets wrong when a resample loses a coefficient

    def __init__(self, fit: Any) -> None:
        super().__init__(fit, fit.frame)
        self.root_weights = np.sqrt(self.frame.row_weights())

    def without_idle_cases(self) -> Refittable:
        weights = self.frame.weights
        if weights is None or weights.all():
            return self
        warn(
            f"The {np.sum(weights == 0)} rows of weight 0 are not resampled. R keeps them, and "
            "leaves out as many rows at the end of the data.",
            RDifferenceWarning,
        )
        return type(self)(self.refit(np.flatnonzero(weights)))

    def refit(self, rows: IntArray) -> Any:
        return self.fit.refit(self.frame.take(rows))

    def refit_response(self, response: FloatArray) -> Any:
        return self.fit.refit(self.frame.with_response(response))

    def refit_weighted(self, factors: FloatArray) -> Any:
        weights = self.frame.row_weights() * factors
        return self.fit.refit(dataclasses.replace(self.frame, weights=weights))

    def refit_stack(self, stack: Stack) -> Any:
        return self.fit.refit(self.stacked_frame(stack))

    def stacked_frame(self, stack: Stack) -> ModelFrame:
        """The frame of drawn clusters. In a factor of the clusters, each copy gets a new level."""
        frame, copies = self.frame.take(stack.rows), stack.copies
        for label in self.cluster_factors(stack.codes):
            factor: Any = self.frame.variables[label]
            frame.variables[label] = Factor(copies, factor.levels[: copies[-1] + 1], factor.kind)
        return frame

    def cluster_factors(self, codes: IntArray) -> list[str]:
        return [
            label
            for label, variable in self.frame.predictors.items()
            if isinstance(variable, Factor)
            and len(variable.levels) == codes.max() + 1
            and is_nested(variable.codes, codes)
        ]

    def coefficients_on(self, stack: Stack) -> FloatArray:
        fit = self.fit.refit(self._with_fixed_levels.take(stack.rows, keep_levels=True))
        return self.without_altered(np.array(self.at_infinity(fit).coefficients), fit.x)

    @functools.cached_property
    def _with_fixed_levels(self) -> ModelFrame:
        """The frame with text as factors, which alone can keep a level that does not occur."""
        variables = {
            label: Factor(x.codes, x.levels) if isinstance(x, Factor) and x.kind == "text" else x
            for label, x in self.frame.variables.items()
        }
        return dataclasses.replace(self.frame, variables=variables)

    def without_altered(self, found: FloatArray, x: FloatArray) -> FloatArray:
        """The coefficients, with NaN for those whose meaning changed because another was lost.

        If a resample lacks the baseline of a factor, for instance, its other levels are measured
        from a new one.
        """
        kept = ~np.isnan(found)
        if kept.all() or not (lost := ~kept & ~np.isnan(np.asarray(self.fit.coefficients))).any():
            return found
        altered = standing_in(x, kept, lost)
        note = self.r_on_loss or "R keeps those whose meaning has changed." * bool(altered.any())
        warn(f"{_LOST} {note}".rstrip(), RDifferenceWarning if note else PybootWarning)
        return np.where(altered, np.nan, found)

    def warn_of_r(self, function: str) -> None:
        if function == "Boot" and "subset" in self.frame.source.arguments:
            warn(
                "The rows in this fit's subset are resampled. R forgets the subset, and resamples "
                f"the first {self.n} rows of the data.",
                RDifferenceWarning,
            )


class RegressionCases(FormulaCases):
    """The cases of a model with a response and a fitted value for each: lm, rlm or glm."""

    supports: tuple[str, ...] = ("case", "residual", "weights", "cross-validation")

    def __init__(self, fit: Any) -> None:
        super().__init__(fit)
        self.response, self.fitted = self.fit.y, self.fit.fitted_values

    def modified_residuals(self) -> FloatArray:
        used = ~np.isnan(self.frame.pad(np.zeros(self.n)))  # na.exclude pads what generics give
        pearson = residuals(self.fit, type="pearson")[used]
        return self.adjusted_for_leverage(pearson, hatvalues(self.fit)[used])

    def predictions(self, training: Any, positions: IntArray, newdata: Any) -> FloatArray:
        """The formula is evaluated afresh, so that poly() and its like see no other rows."""
        found, columns = self.frame.source.found, Table("data", training).names()
        for name, x in (found.in_env | found.in_caller).items():
            if name not in columns and np.size(x) > 1 and len(x) == self.n_data:
                raise PybootValueError(f"The variables must be columns of data; {name} is not.")
        vectors = self.vectors_at(positions)
        refit = update(self.fit, data=training, subset=None, **vectors)
        return np.asarray(predict(refit, newdata, type="response"))

    def vectors_at(self, positions: IntArray) -> dict[str, Any]:
        """The fit's arguments that have a value for each row of the data, on these rows."""
        return {
            name: as_python(take_rows(value, positions))
            for name, value in self.frame.source.arguments.items()
            if name != "subset" and not isinstance(value, str)
        }
