"""``plm`` and the fit that it returns."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple, Self

import numpy as np

from pyboot.core.call import Call, capture_call
from pyboot.core.checks import as_choice
from pyboot.core.errors import RDifferenceWarning, bad_value, warn
from pyboot.core.named_array import NamedArray, with_names
from pyboot.core.printing import format_vector, model_digits
from pyboot.core.types import FloatArray
from pyboot.formula.design import design_matrix
from pyboot.formula.frame import ModelFrame, model_frame
from pyboot.formula.scope import Table
from pyboot.formula.syntax import Chain
from pyboot.formula.wrapping import wrapped_formula
from pyboot.models.fit import ModelFit
from pyboot.models.panel.components import METHODS, ErrorComponents, error_components
from pyboot.models.panel.data import as_panel
from pyboot.models.panel.departures import warn_of_departures
from pyboot.models.panel.estimation import PanelEstimate, estimate
from pyboot.models.panel.index import REPEATED_PAIRS, PanelIndex
from pyboot.models.panel.instruments import (
    covering_formula,
    instrumented,
    joined_formula,
    split_formula,
)
from pyboot.models.panel.lags import Lags
from pyboot.models.panel.transforms import EFFECTS, MODELS, Transform
from pyboot.models.tables import labelled
from pyboot.stored import keep_former_names


class PanelSpecification(NamedTuple):
    """Which model to fit, the `index` argument as it was given, and the text after a bar."""

    model: str
    effect: str
    random_method: str
    index: Any
    instruments: str | None = None


class PanelFit(ModelFit):
    """What `plm` returns. The rows of `frame` are sorted by individual, then period.

    `panel` indexes every row of the data, and `index` the rows of `frame`.
    """

    args: PanelSpecification
    panel: PanelIndex
    transform: Transform
    estimate: PanelEstimate
    y: FloatArray
    coefficients: NamedArray
    residuals: FloatArray
    df_residual: int
    ercomp: ErrorComponents | None

    @classmethod
    def of_frame(
        cls, call: Call, frame: ModelFrame, panel: PanelIndex, args: PanelSpecification
    ) -> Self:
        """Fit the model of a frame whose rows are in any order."""
        frame = panel.sorted_frame(frame)
        y, design, index = frame.numeric_response(), design_matrix(frame), panel.take(frame.rows)
        if y.ndim != 1:
            raise bad_value("The response", "be one column", frame.terms.response)
        kind = MODELS[args.model]
        if not kind.is_ordinary:
            index.refuse_repeats(f'model="{args.model}"')
        elif index.has_repeats():
            warn(REPEATED_PAIRS)
        components, theta = None, None
        if kind.has_random_effects:
            components, theta = error_components(
                design.values, y, index, args.effect, args.random_method
            )
        transform = kind(index, args.model, args.effect, theta).weighted(frame.weights)
        result = estimate(design, y, frame.weights, transform)
        if args.instruments is not None:
            result = instrumented(result, frame, args.instruments, transform)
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
        settings: dict[str, Any] = self.args._asdict()
        model = as_choice("model", arguments.get("model", self.args.model), list(MODELS))
        if not MODELS[model].has_random_effects:
            del settings["random_method"]
        return plm(joined_formula(formula, settings.pop("instruments")), **settings | arguments)

    @property
    def formula(self) -> str:
        """The formula, with any instruments."""
        return joined_formula(super().formula, self.args.instruments)

    @property
    def index(self) -> PanelIndex:
        """The individual and the period of each row used."""
        return self.transform.index

    @property
    def is_ordinary(self) -> bool:
        """Whether this is least squares, without instruments, on a row for each case."""
        return self.transform.is_ordinary and self.args.instruments is None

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
        if not self.transform.keeps_periods:
            return list(self.transform.groups.labels)
        names = self.frame.row_names()
        return [names[k] for k in self.transform.rows]

    def __str__(self) -> str:
        estimates = format_vector(self.coefficients, self.names, model_digits(2))
        formula = wrapped_formula(joined_formula(self.frame.terms.formula, self.args.instruments))
        return f"\nModel Formula: {formula}\n\nCoefficients:\n{estimates}\n"


def plm(
    formula: str,
    data: Any,
    subset: Any = None,
    weights: Any = None,
    na_action: str = "na.omit",
    effect: str = "individual",
    model: str = "within",
    random_method: str | None = None,
    random_models: None = None,
    random_dfcor: None = None,
    inst_method: str | None = None,
    restrict_matrix: None = None,
    restrict_rhs: None = None,
    index: Any = None,
    *,
    env: Mapping[str, Any] | None = None,
) -> PanelFit:
    """Fit a linear model to panel data, on linearmodels. R: ``plm::plm``.

    Parameters
    ----------
    formula : str
        In R's syntax, as in `lm`. The index columns are factors. ``lag(x, k)``, ``lead(x, k)`` and
        ``diff(x, k)`` work within each individual, and take ranges such as ``0:2``. For "within"
        and "pooling", instruments follow a bar: ``y ~ x + w | z + w``, or ``| . - x + z``.
    data : DataFrame or dict
        In any order of rows; the fit's residuals are sorted by individual, then period.
    subset, weights, env
        As in `lm`. Weights are for "within" and "pooling" models. A weighted within fit equals `lm`
        with dummies, which R's does not. Rows of weight 0 are left out.
    na_action : {"na.omit", "na.fail"}
    effect : {"individual", "time", "twoways"}
        "twoways" is for the within model.
    model : {"within", "random", "between", "pooling", "fd"}
        "fd" takes differences between adjacent periods: those with no period of `data` between
        them. An ordered categorical can declare a period that no row has.
    random_method : {"swar", "walhus", "amemiya", "nerlove"}
        How a random model estimates its two variances; "swar" by default.
    inst_method : {"bvk"}
        The instruments are transformed as the regressors are.
    random_models, random_dfcor, restrict_matrix, restrict_rhs : None
        Not supported; they hold R's order of arguments.
    index : str, pair of str or int, optional
        As in `pdata_frame`. By default the index of a `pdata_frame`, or the first two columns.

    Returns
    -------
    PanelFit
        With ``.coefficients``, ``.residuals``, ``.df_residual`` and, for a random model,
        ``.ercomp``. A regressor that cannot be estimated is dropped, with a warning.

    See Also
    --------
    summary, fixef, vcovHC, vcovSCC, coeftest, phtest, boottest, resample_clusters, Boot

    Examples
    --------
    >>> grunfeld = pb.data("Grunfeld")
    >>> pb.coef(pb.plm("inv ~ value + capital", grunfeld, index=["firm", "year"]))
        value   capital
    0.1101238 0.3100653
    """
    unsupported = {"random_models": random_models, "random_dfcor": random_dfcor}
    unsupported |= {"restrict_matrix": restrict_matrix, "restrict_rhs": restrict_rhs}
    for name, value in unsupported.items():
        if value is not None:
            raise bad_value(name, "be left out", value, "pyboot's plm does not support it.")
    as_choice("inst_method", "bvk" if inst_method is None else inst_method, ("bvk",))
    text, instruments = split_formula(formula)
    args = PanelSpecification(*_as_choices(model, effect, random_method), index, instruments)
    _check_supported(args, weights)
    table, panel = as_panel("data", data, index)
    if instruments is not None:
        terms, text = covering_formula(text, instruments, Table("data", table).names())
    frame = model_frame(
        text,
        table,
        env=env,
        subset=subset,
        weights=weights,
        na_action=na_action,
        functions=Lags(panel).functions(),
    )
    _check_frame(frame, panel)
    if instruments is not None:  # the frame keeps their variables, so that refits have them
        frame = replace(frame, terms=terms)
    call = capture_call("plm", formula=formula, data=data, model=model, effect=effect, index=index)
    fit = PanelFit.of_frame(call, frame.with_positive_weights(), panel, args)
    warn_of_departures(fit.transform, fit.estimate, frame, panel, instruments is not None)
    return fit


def _as_choices(model: Any, effect: Any, random_method: Any) -> tuple[str, str, str]:
    model, effect = as_choice("model", model, list(MODELS)), as_choice("effect", effect, EFFECTS)
    if effect not in (allowed := MODELS[model].effects):
        raise bad_value("effect", f"be {' or '.join(map(repr, allowed))} for {model=}", effect)
    if random_method is not None and not MODELS[model].has_random_effects:
        raise bad_value("With random_method, model", 'be "random"', model)
    method = "swar" if random_method is None else random_method
    return model, effect, as_choice("random_method", method, list(METHODS))


def _check_supported(args: PanelSpecification, weights: Any) -> None:
    for name, value in (("weights", weights), ("instruments", args.instruments)):
        if value is not None and not MODELS[args.model].is_ordinary:
            raise bad_value(f"With {name}, model", 'be "within" or "pooling"', args.model)
    if weights is not None and args.instruments is not None:
        raise bad_value("With instruments, weights", "be left out", weights)


def _check_frame(frame: ModelFrame, panel: PanelIndex) -> None:
    source, formula = frame.source, frame.terms.formula
    if source.na_action == "na.exclude":
        raise bad_value("na_action", 'be "na.omit" or "na.fail" in plm', source.na_action)
    if frame.offset is not None:
        raise bad_value("formula", "have no offset in plm", formula, "Write I(y - z) ~ x instead.")
    chains = [node for node in frame.terms.variables.values() if isinstance(node, Chain)]
    if any(chain.rest[0][0] == "|" for chain in chains):
        fix = 'Instruments come last, as in "y ~ x | z"; for a logical or, write I(a | b).'
        raise bad_value("formula", "have no | in parentheses", formula, fix)
    if frame.terms.response in panel.names:
        fix = f"The index is {list(panel.names)}; name the individual and the period in index=."
        raise bad_value("The response", "not be an index column", frame.terms.response, fix)
    if frame.n_data != len(panel):
        raise bad_value("The variables", f"have the {len(panel)} rows of data", frame.n_data)
    outside = [*source.found.in_caller.values(), *source.found.in_env.values()]
    has_vectors = any(not isinstance(x, str) for x in source.arguments.values()) or any(
        hasattr(x, "__len__") and np.shape(x)[:1] == (len(panel),) for x in outside
    )
    if has_vectors and (np.diff(panel.order()) != 1).any():
        warn(
            "data is not sorted by its index. Vectors from outside it follow its rows here, but "
            "R sorts the data alone and so pairs them with other rows.",
            RDifferenceWarning,
        )


keep_former_names(__name__)
