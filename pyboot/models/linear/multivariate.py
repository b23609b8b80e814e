"""The methods of a linear fit to several responses."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, cast

import numpy as np

from pyboot.core.checks import as_choice, as_flag
from pyboot.core.errors import PybootValueError
from pyboot.core.generics import coef, confint, summary, tidy, vcov
from pyboot.core.lazy import pd
from pyboot.core.named_array import NamedArray
from pyboot.core.result import Result
from pyboot.core.types import FloatArray
from pyboot.models.generics import anova, deviance, predict
from pyboot.models.intervals import chosen_positions, wald_intervals
from pyboot.models.linear.fit import LinearFit, MultivariateFit
from pyboot.models.linear.summaries import LinearSummary
from pyboot.models.linear.variance_analysis import effects_by_term
from pyboot.models.tables import labelled, with_aliased
from pyboot.models.terms_tests import anova_table, upper_f


class MultivariateSummary(Result):
    """The summary of each response; index it by the response's name or position."""

    summaries: tuple[LinearSummary, ...]
    names: tuple[str, ...]

    def __getitem__(self, response: int | str) -> LinearSummary:
        key = response.removeprefix("Response ") if isinstance(response, str) else response
        return self.summaries[chosen_positions(self.names, [key], "The response")[0]]

    def __iter__(self) -> Iterator[LinearSummary]:
        return iter(self.summaries)

    def __len__(self) -> int:
        return len(self.summaries)

    def __str__(self) -> str:
        parts = zip(self.names, self.summaries, strict=True)
        return "\n".join(f"Response {name} :\n{part}\n" for name, part in parts)


def _separate_fits(fit: MultivariateFit) -> list[LinearFit]:
    return [cast(LinearFit, fit.refit(fit.frame.with_response(column))) for column in fit.y.T]


@summary.register(MultivariateFit)
def _summary(object: MultivariateFit, /, correlation: bool = False) -> MultivariateSummary:
    parts = tuple(summary(fit, correlation) for fit in _separate_fits(object))
    return MultivariateSummary(summaries=parts, names=tuple(object.response_labels))


@coef.register(MultivariateSummary)
def _coef(object: MultivariateSummary, /) -> Any:
    return dict(zip(object.names, map(coef, object), strict=True))


@tidy.register(MultivariateSummary)
def _tidy_summary(
    x: MultivariateSummary, /, conf_int: bool = False, conf_level: float = 0.95
) -> pd.DataFrame:
    tables = [tidy(part, conf_int, conf_level) for part in x]
    stacked = pd.concat(tables, keys=x.names, names=["response"])
    return stacked.reset_index(level=0).reset_index(drop=True)


@tidy.register(MultivariateFit)
def _tidy(x: MultivariateFit, /, conf_int: bool = False, conf_level: float = 0.95) -> pd.DataFrame:
    return tidy(summary(x), conf_int, conf_level)


@np.errstate(all="ignore")
def _residual_products(fit: MultivariateFit) -> FloatArray:
    outside = fit.solution.effects[fit.rank :]
    return outside.T @ outside


@deviance.register(MultivariateFit)
def _deviance(object: MultivariateFit, /) -> NamedArray:
    return NamedArray(_residual_products(object).diagonal(), object.response_labels)


@vcov.register(MultivariateFit)
@np.errstate(all="ignore")
def _vcov(object: MultivariateFit, /, complete: bool = True) -> pd.DataFrame:
    unscaled, terms = object.qr.unscaled_covariance(), object.design.names
    if as_flag("complete", complete):
        unscaled = with_aliased(unscaled, object.qr.kept, len(terms))
    else:
        terms = tuple(terms[k] for k in object.qr.kept)
    names = [f"{response}:{term}" for response in object.response_names for term in terms]
    errors = _residual_products(object) / (object.df_residual or np.nan)
    return labelled(np.asarray(np.kron(errors, unscaled), dtype=float), names, names)


@confint.register(MultivariateFit)
def _confint(object: MultivariateFit, /, parm: Any = None, level: float = 0.95) -> pd.DataFrame:
    covariance, estimates = vcov(object), object.solution.coefficients.ravel(order="F")
    names, errors = list(covariance.index), np.sqrt(np.diag(covariance))
    return wald_intervals(names, estimates, errors, object.df_residual, parm, level)


@predict.register(MultivariateFit)
def _predict(
    object: MultivariateFit, /, newdata: Any = None, se_fit: bool = False, **kwargs: Any
) -> FloatArray:
    if as_flag("se_fit", se_fit) or set(kwargs) - {"na_action", "rankdeficient", "tol"}:
        raise PybootValueError("Standard errors, intervals and terms need a single response.")
    return np.column_stack([predict(fit, newdata, **kwargs) for fit in _separate_fits(object)])


@anova.register(MultivariateFit)
@np.errstate(all="ignore")
def _anova(object: MultivariateFit, /, *others: Any, test: str = "Pillai") -> pd.DataFrame:
    """Each term in turn, by the eigenvalues of its sums of products against the residual ones."""
    test = as_choice("test", test, ("Pillai", "Wilks", "Hotelling-Lawley", "Roy"))
    if others:
        raise PybootValueError("anova does not compare fits of several responses; pass one fit.")
    products, df = _residual_products(object), object.df_residual
    spread = np.sqrt(products.diagonal())
    if (
        not (spread.all() and np.isfinite(products).all())
        or np.linalg.eigvalsh(products / np.outer(spread, spread))[0] < 1e-7
    ):
        raise PybootValueError("The residuals of one response are a combination of the others'.")
    root, effects, rows = np.linalg.cholesky(products), effects_by_term(object), []
    for part in effects.values():
        eigenvalues = np.linalg.svdvals(np.linalg.solve(root, part.T)) ** 2
        rows.append([len(part), *_approximate_f(test, eigenvalues, len(products), len(part), df)])
    table = np.array([*rows, [df, *[np.nan] * 4]])
    columns = dict(zip(["Df", test, "approx F", "num Df", "den Df"], table.T, strict=True))
    columns["Pr(>F)"] = upper_f(*table.T[2:])
    return anova_table(columns, [*effects, "Residuals"], "Analysis of Variance Table\n")


def _approximate_f(test: str, roots: FloatArray, p: int, q: int, df: int) -> list[float]:
    """The statistic for p responses and q constraints, its F and the degrees of freedom of that.

    Rencher, Methods of Multivariate Analysis (2002), sections 6.1.3 to 6.1.5.
    """
    fewer, more = min(p, q), max(p, q)
    numerator = float(p * q)
    if test == "Pillai":
        value = (roots / (1 + roots)).sum()
        odds, denominator = value / (fewer - value), float(fewer * (df - p + fewer))
    elif test == "Wilks":
        value = 1 / (1 + roots).prod()
        power = np.sqrt((p * p * q * q - 4) / (p * p + q * q - 5)) if p * p + q * q > 5 else 1
        odds = value ** (-1 / power) - 1
        denominator = (df - (p - q + 1) / 2) * power - (p * q - 2) / 2
    elif test == "Hotelling-Lawley":
        value = roots.sum()
        odds, denominator = value / fewer, fewer * (df - p - 1) + 2
    else:
        value = odds = roots.max()
        numerator, denominator = more, df - more + q
    return [value, odds * denominator / numerator, numerator, denominator]
