"""``aov``: a linear fit that prints and summarises by term."""

from __future__ import annotations

import dataclasses
import math
import re
import sys
from collections.abc import Mapping
from typing import Any

import numpy as np

from pyboot.core.call import capture_call
from pyboot.core.checks import as_flag
from pyboot.core.errors import bad_value
from pyboot.core.generics import coef, summary, tidy, vcov
from pyboot.core.lazy import pd
from pyboot.core.printing import format_number, format_numbers, format_text_matrix, zapsmall
from pyboot.formula.frame import ModelFrame
from pyboot.models.experiments.split import split_effects
from pyboot.models.fit import ModelFit
from pyboot.models.linear.fit import LinearFit, lm
from pyboot.models.linear.variance_analysis import effects_by_term
from pyboot.models.summaries import missing_lines
from pyboot.models.terms_tests import upper_f


class ExperimentFit(LinearFit):
    """What `aov` returns."""

    def refit(self, frame: ModelFrame) -> ExperimentFit:
        return _as_experiment(super().refit(frame))

    def refit_call(self, formula: str, **arguments: Any) -> ModelFit:
        return _as_experiment(super().refit_call(formula, **arguments))

    def squares_by_term(self, split: Any = None, expand: bool = True) -> tuple[list[str], Any, Any]:
        """The terms and then "Residuals", their degrees of freedom and sums of squares."""
        parts = {} if split is None else split_effects(self, split, expand)
        effects = {}
        for term, whole in effects_by_term(self).items():
            effects[term] = whole
            effects |= {f"  {term}: {name}": part for name, part in parts.get(term, {}).items()}
        effects.pop("(Intercept)", None)
        if self.df_residual:
            effects["Residuals"] = self.solution.effects[self.rank :]
        df = np.array([len(part) for part in effects.values()], dtype=np.float64)
        return list(effects), df, np.array([part @ part for part in effects.values()])

    def __str__(self) -> str:
        labels, df, squares = self.squares_by_term()
        cells = [format_numbers(zapsmall(squares)), format_numbers(df)]
        table = format_text_matrix(cells, ["Sum of Squares", "Deg. of Freedom"], labels, right=True)
        lines = [f"Call:\n   {self.call}\n\nTerms:\n{table}\n"]
        if self.df_residual:
            lines.append(f"Residual standard error: {format_number(self.sigma)}")
        if labels != ["Residuals"]:
            columns, triangle = len(self.design.names), np.abs(self.qr.r)
            if self.rank < columns:
                lines.append(f"{columns - self.rank} out of {columns} effects not estimable")
            overlap = np.triu(triangle, 1).sum() / triangle.trace()
            is_balanced = overlap <= math.sqrt(sys.float_info.epsilon)
            lines.append(f"Estimated effects {'are ' if is_balanced else 'may be un'}balanced")
        return "\n".join(lines + _missing_rows(self))


def aov(
    formula: str,
    data: Any = None,
    *,
    contrasts: Mapping[str, Any] | None = None,
    subset: Any = None,
    weights: Any = None,
    offset: Any = None,
    na_action: str = "na.omit",
    env: Mapping[str, Any] | None = None,
) -> ExperimentFit:
    """Fit an analysis of variance, with one response and no ``Error()``. R: ``stats::aov``.

    Parameters
    ----------
    formula, data, contrasts, subset, weights, offset, na_action, env
        As in `lm`.

    Returns
    -------
    ExperimentFit
        All that works on a fit from `lm` works on it. Its `summary` is the table of sequential
        tests, as a DataFrame: R's ``summary(fit)[[1]]``.

    Examples
    --------
    >>> pb.summary(pb.aov("weight ~ group", pb.data("PlantGrowth")))
                Df Sum Sq Mean Sq F value Pr(>F)
    group        2  3.766  1.8832   4.846 0.0159 *
    Residuals   27 10.492  0.3886
    ---
    Signif. codes:  0 ‘***’ 0.001 ‘**’ 0.01 ‘*’ 0.05 ‘.’ 0.1 ‘ ’ 1
    """
    if isinstance(formula, str) and re.search(r"[~+]\s*Error\s*\(", formula):
        fix = "For repeated measures use statsmodels' AnovaRM or MixedLM."
        raise bad_value("formula", "have no Error() term", formula, fix)
    fit = lm(formula, data, subset, weights, na_action, contrasts=contrasts, offset=offset, env=env)
    call = capture_call("aov", formula=formula, data=data, subset=subset, weights=weights)
    return _as_experiment(fit, call=call)


def _as_experiment(fit: Any, **changes: Any) -> ExperimentFit:
    if not isinstance(fit, LinearFit):
        raise bad_value("formula", "have one response", fit.formula, "Fit each in turn.")
    fields = {field.name: getattr(fit, field.name) for field in dataclasses.fields(fit)}
    return ExperimentFit(**fields | changes)


def _missing_rows(fit: ExperimentFit) -> list[str]:
    return [line.strip(" ()") for line in missing_lines(fit.frame)]


@summary.register(ExperimentFit)
@np.errstate(all="ignore")
def _summary(
    object: ExperimentFit, /, *, split: Any = None, expand_split: bool = True
) -> pd.DataFrame:
    from pyboot.models.experiments.table import VarianceTable

    labels, df, squares = object.squares_by_term(split, as_flag("expand_split", expand_split))
    columns = {"Df": df, "Sum Sq": squares, "Mean Sq": squares / df}
    if object.df_residual:
        f = np.append(squares[:-1] / df[:-1] / (squares[-1] / df[-1]), np.nan)
        columns |= {"F value": f, "Pr(>F)": upper_f(f, df, object.df_residual)}
    table = VarianceTable(np.column_stack(list(columns.values())), labels, columns)
    table.footnotes = _missing_rows(object)
    return table


@tidy.register(ExperimentFit)
def _tidy(x: ExperimentFit, /) -> pd.DataFrame:
    return tidy(summary(x))


@coef.register(ExperimentFit)
def _coef(object: ExperimentFit, /, complete: bool = False) -> Any:
    return coef.dispatch(LinearFit)(object, complete)


@vcov.register(ExperimentFit)
def _vcov(object: ExperimentFit, /, complete: bool = False) -> pd.DataFrame:
    return vcov.dispatch(LinearFit)(object, complete)
