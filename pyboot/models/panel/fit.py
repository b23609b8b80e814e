"""A fitted panel model."""

from __future__ import annotations

from typing import Any, NamedTuple, Self

import numpy as np

from pyboot.core.call import Call
from pyboot.core.errors import bad_value, warn
from pyboot.core.named_array import NamedArray, with_names
from pyboot.core.printing import format_vector, model_digits
from pyboot.core.types import FloatArray
from pyboot.formula.design import design_matrix
from pyboot.formula.frame import ModelFrame
from pyboot.formula.wrapping import wrapped_formula
from pyboot.models.fit import ModelFit
from pyboot.models.panel.components import ErrorComponents, error_components
from pyboot.models.panel.estimation import Estimate, estimate
from pyboot.models.panel.index import REPEATED_PAIRS, PanelIndex
from pyboot.models.panel.transforms import Transform
from pyboot.models.tables import labelled


class Settings(NamedTuple):
    """Which model to fit, and the `index` argument as it was given."""

    model: str
    effect: str
    random_method: str
    index: Any


class PanelFit(ModelFit):
    """What `plm` returns. The rows of `frame` are sorted by individual, then period.

    `panel` indexes every row of the data, and `index` the rows of `frame`.
    """

    args: Settings
    panel: PanelIndex
    transform: Transform
    estimate: Estimate
    y: FloatArray
    coefficients: NamedArray
    residuals: FloatArray
    df_residual: int
    ercomp: ErrorComponents | None

    @classmethod
    def of_frame(cls, call: Call, frame: ModelFrame, panel: PanelIndex, args: Settings) -> Self:
        """Fit the model of a frame whose rows are in any order."""
        frame = sorted_frame(frame, panel)
        y, design, index = frame.numeric_response(), design_matrix(frame), panel.take(frame.rows)
        if y.ndim != 1:
            raise bad_value("The response", "be one column", frame.terms.response)
        if args.model not in ("within", "pooling"):
            index.refuse_repeats(f'model="{args.model}"')
        elif index.has_repeats():
            warn(REPEATED_PAIRS)
        components, theta = None, None
        if args.model == "random":
            components, theta = error_components(
                design.values, y, frame.terms.intercept, index, args.effect, args.random_method
            )
        transform = Transform(index, args.model, args.effect, theta).weighted(frame.weights)
        if args.model == "fd" and len(transform.adjacent_rows[0]) == 0:
            rule = "have an individual in two adjacent periods"
            fix = "Drop from data the periods that are not to count."
            raise bad_value('With model="fd", data', rule, index.period.levels, fix)
        result = estimate(design, y, frame.weights, transform)
        names = tuple(design.names[k] for k in result.columns)
        return cls(
            call=call,
            frame=frame,
            design=design,
            args=args,
            panel=panel,
            transform=transform,
            estimate=result,
            y=y,
            coefficients=with_names(result.coefficients, names),
            residuals=result.residuals,
            df_residual=len(result.y) - len(names) - transform.effect_count(),
            ercomp=components,
        )

    def refit(self, frame: ModelFrame) -> Self:
        return self.of_frame(self.call, frame, self.panel, self.args)

    def refit_call(self, formula: str, **arguments: Any) -> ModelFit:
        from pyboot.models.panel.interface import plm

        settings: dict[str, Any] = self.args._asdict()
        if arguments.get("model", self.args.model) != "random":
            del settings["random_method"]
        return plm(formula, **settings | arguments)

    @property
    def index(self) -> PanelIndex:
        """The individual and the period of each row used."""
        return self.transform.index

    @property
    def names(self) -> list[str]:
        """The names of the coefficients; regressors that were dropped have none."""
        return self.coefficients.names or []

    @property
    def aliased(self) -> NamedArray:
        """Which of the regressors that vary were dropped as collinear."""
        return NamedArray(list(self.estimate.aliased.values()), self.estimate.aliased)

    @property
    def rss(self) -> float:
        """The sum of squared residuals."""
        return float(self.residuals @ self.residuals)

    @property
    def residual_variance(self) -> float:
        """The sum of squared residuals over its degrees of freedom."""
        return self.rss / self.df_residual if self.df_residual > 0 else np.nan

    @property
    def vcov(self) -> Any:
        """The classical covariance of the coefficients, under their names."""
        return labelled(self.covariance(), self.names, self.names)

    def covariance(self) -> FloatArray:
        """The classical covariance as an array."""
        return self.residual_variance * self.estimate.unscaled_covariance

    def linear_part(self) -> FloatArray:
        """The untransformed regressors times the coefficients, without any effects."""
        return self.x[:, self.estimate.columns] @ self.estimate.coefficients

    def residual_names(self) -> list[str]:
        """What R calls each residual."""
        if self.args.model == "between":
            return list(self.index.groups(self.args.effect).labels)
        names = self.frame.row_names()
        rows = self.transform.adjacent_rows[0] if self.args.model == "fd" else range(len(names))
        return [names[k] for k in rows]

    def __str__(self) -> str:
        estimates = format_vector(self.coefficients, self.names, model_digits(2))
        formula = wrapped_formula(self.frame.terms.formula)
        return f"\nModel Formula: {formula}\n\nCoefficients:\n{estimates}\n"


def sorted_frame(frame: ModelFrame, panel: PanelIndex) -> ModelFrame:
    """The frame with its rows in the order of individual, then period."""
    order = panel.take(frame.rows).order()
    return frame if (np.diff(order) == 1).all() else frame.take(order)
