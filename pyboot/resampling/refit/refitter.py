"""One way to fit any formula model again on some of its rows."""

from __future__ import annotations

import dataclasses
import functools
from typing import Any

import numpy as np

from pyboot.core.alignment import require_same_order
from pyboot.core.checks import suggestion
from pyboot.core.coerce import as_vector, is_instance
from pyboot.core.errors import PybootValueError, RDifferenceWarning, bad_type, bad_value, warn
from pyboot.core.types import FloatArray, IntArray
from pyboot.formula.frame import ModelFrame
from pyboot.formula.scope import Table
from pyboot.formula.text_columns import lookalikes, warn_of_lookalikes
from pyboot.formula.variables import Factor, Matrix, Variable, as_variable, missing_rows, take_rows
from pyboot.models.fit import ModelFit
from pyboot.models.linear.fit import LinearFit
from pyboot.resampling.refit.infinite import at_infinity
from pyboot.resampling.refit.shortcut import LinearShortcut, Shortcut


def refitter_for(name: str, fit: Any, start: Any = False) -> Refitter:
    """The refitter that suits a result of lm, glm, rlm or plm."""
    if not isinstance(fit, ModelFit):
        raise bad_type(name, "be a fitted model, as from lm, glm, rlm or plm", fit)
    if start is not False and start is not None:
        fit = _with_start(fit, start)
    if is_instance(fit, "pyboot.models.panel.fit", "PanelFit"):
        from pyboot.resampling.refit.panels import PanelRefitter

        return PanelRefitter(_without_zero_weights(fit))
    return Refitter(_without_zero_weights(fit))


def is_generalized(fit: Any) -> bool:
    """Is this a result of glm? Asking does not load its code."""
    return is_instance(fit, "pyboot.models.generalized.fit", "GeneralizedFit")


def _with_start(fit: Any, start: Any) -> Any:
    if not is_generalized(fit):
        raise bad_value("start", "be False for a model other than glm", start)
    values = np.nan_to_num(fit.coefficients) if start is True else as_vector("start", start)
    if len(values) != len(fit.coefficients) or not np.isfinite(values).all():
        raise bad_value("start", f"be True, or {len(fit.coefficients)} finite numbers", start)
    return dataclasses.replace(fit, settings=fit.settings._replace(start=np.array(values)))


def _without_zero_weights(fit: ModelFit) -> ModelFit:
    weights = fit.frame.weights
    if weights is None or weights.all():
        return fit
    warn(
        f"The {np.sum(weights == 0)} rows of weight 0 are not resampled. R keeps them, and leaves "
        "out as many rows at the end of the data.",
        RDifferenceWarning,
    )
    return fit.refit(fit.frame.take(np.flatnonzero(weights)))


class Refitter:
    """A fit, and its refits. Rows are positions among those that the fit used."""

    def __init__(self, fit: Any) -> None:
        self.fit = fit
        self.frame: ModelFrame = fit.frame

    @functools.cached_property
    def data_order(self) -> IntArray:
        """The rows in the order that they have in the user's data."""
        return np.arange(self.frame.n)

    @property
    def has_additive_errors(self) -> bool:
        """Are the coefficients linear in the residuals, so that those can be resampled alone?"""
        return isinstance(self.fit, LinearFit)

    @property
    def takes_weights(self) -> bool:
        return True

    def check_units(self, codes: IntArray, as_in_r: bool) -> None:
        """Object if the model does not bear repeats of these units. `as_in_r`: R has this call."""

    def warn_of_subset(self) -> None:
        """R's refits by ``update(subset=)`` replace the subset of the original call."""
        if "subset" in self.frame.source.arguments:
            warn(
                "The rows in this fit's subset are resampled. R forgets the subset, and resamples "
                f"the first {self.frame.n} rows of the data.",
                RDifferenceWarning,
            )

    def one_per_row(self, name: str, value: Any) -> Variable:
        """A column of the fit's data or a vector, on the rows that the fit used."""
        if isinstance(value, str):
            table = Table("data", self.frame.source.data)
            column = table.get(value)
            if column is None:
                hint = suggestion(value, table.names())
                raise bad_value(name, "name a column of the fit's data", value, hint)
            value = column
        variable = as_variable(name, value)
        if isinstance(variable, Matrix) or len(variable) not in (self.frame.n_data, self.frame.n):
            raise bad_value(name, f"have one value for each of {self.frame.n_data} rows", value)
        is_whole = len(variable) == self.frame.n_data
        if (index := self.frame.source.index) is not None:
            labels = index if is_whole else index[self.frame.rows[self.data_order]]
            require_same_order(name, value, labels)
        if isinstance(variable, Factor):
            warn_of_lookalikes(name, lookalikes(variable.levels))
        used = take_rows(variable, self.frame.rows if is_whole else np.argsort(self.data_order))
        if missing_rows(used).any():
            raise PybootValueError(f"{name} must have no missing values on the rows of the fit.")
        return used

    def on_rows(self, rows: IntArray) -> Any:
        """The fit on these rows, as R's ``update(fit, subset=rows)`` gives it."""
        return self.fit.refit(self.frame.take(rows))

    def on_clusters(self, rows: IntArray, copies: IntArray, codes: IntArray) -> Any:
        """The fit on stacked clusters; `copies` numbers them, and `codes` those of the original."""
        return self.fit.refit(self.stacked_frame(rows, copies, codes))

    def stacked_frame(self, rows: IntArray, copies: IntArray, codes: IntArray) -> ModelFrame:
        """A factor that is the clustering itself gives each copy a level of its own."""
        frame = self.frame.take(rows)
        for label in self.cluster_factors(codes):
            factor: Any = self.frame.variables[label]
            frame.variables[label] = Factor(copies, factor.levels[: copies[-1] + 1], factor.kind)
        return frame

    def cluster_factors(self, codes: IntArray) -> list[str]:
        """The predictors whose levels are the clusters."""
        return [
            label
            for label, variable in self.frame.predictors.items()
            if isinstance(variable, Factor)
            and len(variable.levels) == codes.max() + 1
            and is_nested(variable.codes, codes)
        ]

    def coefficients_on(self, rows: IntArray, copies: IntArray, codes: IntArray) -> FloatArray:
        """A coefficient for each of the original ones: NaN if these rows cannot estimate it."""
        frame = self._with_fixed_levels.take(rows, keep_levels=True)
        return np.array(at_infinity(self.fit.refit(frame)).coefficients)

    def design_on(self, rows: IntArray, copies: IntArray, codes: IntArray) -> FloatArray:
        """The columns that go with `coefficients_on`."""
        design: FloatArray = self.fit.design.values[rows]
        return design

    def reweighted(self, factors: FloatArray) -> Any:
        """The fit with each row's weight multiplied by a factor."""
        weights = factors if self.frame.weights is None else self.frame.weights * factors
        return self.fit.refit(dataclasses.replace(self.frame, weights=weights))

    def shortcut(self, codes: IntArray) -> Shortcut | None:
        """The quick way to the coefficients when whole units are resampled, if there is one."""
        fit = self.fit
        if not isinstance(fit, LinearFit) or not 0 < fit.rank == len(fit.design.names):
            return None
        y = self.frame.less_offset(fit.y)
        roots = self.root_weights
        return LinearShortcut(fit.design.values * roots[:, None], y * roots, codes, fit.tol)

    def regressors_and_errors(self, errors: FloatArray) -> tuple[FloatArray, FloatArray]:
        """The model matrix, and rows of new `errors`, as least squares sees them."""
        roots = self.root_weights
        return self.fit.design.values * roots[:, None], errors * roots

    @functools.cached_property
    def root_weights(self) -> FloatArray:
        return np.sqrt(self.frame.row_weights())

    @functools.cached_property
    def _with_fixed_levels(self) -> ModelFrame:
        """The frame with text as factors, which alone can keep a level that does not occur."""
        variables = {
            label: Factor(x.codes, x.levels) if isinstance(x, Factor) and x.kind == "text" else x
            for label, x in self.frame.variables.items()
        }
        return dataclasses.replace(self.frame, variables=variables)


def is_nested(inner: IntArray, outer: IntArray) -> bool:
    """Does each group of `inner` lie within one group of `outer`?"""
    home = np.zeros(inner.max() + 1, dtype=np.int64)
    home[inner] = outer
    return bool(np.array_equal(home[inner], outer))
