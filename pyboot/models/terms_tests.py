"""What the ``anova`` and ``drop1`` methods of models share."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from pyboot.core.checks import as_number, suggestion
from pyboot.core.errors import PybootValueError, bad_type, bad_value
from pyboot.core.lazy import pd
from pyboot.core.printing import format_number
from pyboot.core.types import FloatArray
from pyboot.distributions import pf
from pyboot.formula.rewrite import updated_formula
from pyboot.formula.terms import parse_terms
from pyboot.formula.wrapping import wrapped_formula
from pyboot.models.fit import ModelFit


def droppable_terms(fit: ModelFit, scope: Any = None) -> list[str]:
    """The labels of the terms in `scope`; by default, of those that no other term contains."""
    terms = fit.frame.terms
    labels = dict(zip(map(frozenset, terms.terms), terms.labels, strict=True))
    if scope is None:
        return [label for term, label in labels.items() if not any(term < x for x in labels)]
    listed = [scope] if isinstance(scope, str) else scope
    if not isinstance(listed, list | tuple) or not all(isinstance(text, str) for text in listed):
        raise bad_type("scope", "be a formula or a list of term labels", scope)
    chosen = []
    for text in listed:
        wanted = parse_terms(updated_formula(terms, text if "~" in text else f"~ {text}"))
        for term, label in zip(wanted.terms, wanted.labels, strict=True):
            if frozenset(term) not in labels:
                hint = suggestion(label, terms.labels)
                raise bad_value("scope", "hold terms of the model", label, hint)
            chosen.append(labels[frozenset(term)])
    return chosen


def anova_table(
    columns: dict[str, Any], rows: Any, heading: str, terms: Any = None
) -> pd.DataFrame:
    """A DataFrame that prints as R's class ``anova``."""
    from pyboot.core.printing.table import AnovaTable

    return AnovaTable(np.column_stack(list(columns.values())), rows, columns, heading, terms)


def numbered_models(titles: Sequence[str]) -> list[str]:
    """The lines that say which model each row of a comparison is."""
    width = len(str(len(titles)))
    return [f"Model {k:>{width}}: {title}" for k, title in enumerate(titles, 1)]


def require_same_kind(fits: Sequence[Any], kind: type, function: str) -> None:
    """Refuse a single fit, and fits that are not all from `function`."""
    if len(fits) < 2:
        raise PybootValueError(
            f"anova compares two or more {function} fits: give it the others too."
        )
    for fit in fits:
        if not isinstance(fit, kind):
            rule = f"be a fit from {function}, like the first"
            raise bad_type("Each argument of anova", rule, fit)


def require_comparable(fits: Sequence[Any], kind: type[ModelFit], function: str) -> None:
    """Refuse fits that are not all from `function`, or not of the same data."""
    require_same_kind(fits, kind, function)
    if len(responses := {fit.frame.terms.response for fit in fits}) > 1:
        raise bad_value("The fits", "have the same response", responses)
    if len(sizes := {fit.frame.n for fit in fits}) > 1:
        fix = "Drop the rows with missing values before fitting."
        raise bad_value("The fits", "use the same number of rows", sizes, fix)


def comparison_table(columns: dict[str, Any], fits: Sequence[ModelFit], title: str) -> pd.DataFrame:
    """The table of ``anova`` on several fits, under their numbered formulas."""
    formulas = [fit.formula for fit in fits]
    heading = "\n".join([f"{title}\n", *numbered_models(list(map(wrapped_formula, formulas)))])
    return anova_table(columns, map(str, range(1, len(fits) + 1)), heading, formulas)


def deletion_table(
    columns: dict[str, Any], fit: ModelFit, labels: Sequence[str], scale: float
) -> pd.DataFrame:
    """The table of ``drop1``: the whole fit, and then the fit without each term."""
    heading = f"Single term deletions\n\nModel:\n{wrapped_formula(fit.formula)}"
    if scale:
        heading += f"\n\nscale:  {format_number(scale)}\n"
    return anova_table(columns, ["<none>", *labels], heading)


def as_scale(scale: Any) -> float:
    """A known error variance; 0 asks for the estimate."""
    number = as_number("scale", scale)
    if number < 0:
        raise bad_value("scale", "not be negative", scale)
    return number


def upper_f(statistic: FloatArray, numerator: Any, denominator: Any) -> FloatArray:
    """The p-values of F statistics; NaN where a statistic is."""
    known = ~np.isnan(statistic)
    dfs = np.where(known, numerator, 1), np.where(known, denominator, 1)
    return np.asarray(pf(statistic, *dfs, lower_tail=False))
