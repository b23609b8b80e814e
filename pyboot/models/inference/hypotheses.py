"""``linearHypothesis``: the Wald test of linear restrictions on any model's coefficients."""

from __future__ import annotations

import math
import re
from typing import Any, NamedTuple

import numpy as np

from pyboot.core.call import capture_call
from pyboot.core.checks import as_choice, as_flag, as_positive
from pyboot.core.coerce import as_floats, as_vector, is_frame, names_of
from pyboot.core.errors import PybootValueError, bad_value
from pyboot.core.generics import coef
from pyboot.core.lazy import pd
from pyboot.core.named_array import NamedArray
from pyboot.core.printing import format_matrix, format_vector
from pyboot.core.types import FloatArray
from pyboot.models.inference.conventions import (
    counted_df,
    default_df,
    default_test,
    model_title,
    named_estimates,
    own_df,
)
from pyboot.models.inference.restrictions import read_restriction, written_number, written_sum
from pyboot.models.inference.sandwich import vcovHC
from pyboot.models.inference.wald import (
    covariance_of,
    either_spelling,
    joint_test,
    required_wald_statistic,
)
from pyboot.models.least_squares import decompose
from pyboot.models.linear.fit import LinearFit
from pyboot.models.tables import labelled


class _Restrictions(NamedTuple):
    """The hypothesis that `matrix` times the coefficients is `rhs`."""

    matrix: FloatArray
    rhs: FloatArray
    labels: list[str]
    are_typed: bool  # whether the labels are the user's text


def linearHypothesis(
    model: Any,
    hypothesis_matrix: Any,
    rhs: Any = None,
    test: str | None = None,
    vcov_: Any = None,
    white_adjust: bool | str = False,
    singular_ok: bool = False,
    verbose: bool = False,
    coef_: Any = None,
    suppress_vcov_msg: bool = False,
    error_df: float | None = None,
    *,
    vcov: Any = None,
) -> pd.DataFrame:
    """Test linear restrictions on a fit's coefficients. R: ``car::linearHypothesis``.

    Parameters
    ----------
    model : a fit that has `coef` and `vcov`
    hypothesis_matrix : str, list of str or matrix
        Equations such as ``"2*x = z + 1"``, in the names of the coefficients; without "=", the
        right side is `rhs`. Or a row of multipliers for each; a DataFrame is matched by name.
    rhs : array_like, default 0
    test : {"F", "Chisq"}
        By default "F" for `lm` and `rlm`, and otherwise "Chisq".
    vcov_, vcov : matrix or function, optional
        The covariance of the coefficients, as in `coeftest`.
    white_adjust : bool or {"hc3", "hc0", "hc1", "hc2", "hc4"}, default False
        For `lm`: use this type of `vcovHC`; True is "hc3".
    singular_ok : bool, default False
        Allow aliased coefficients, which the hypothesis must not involve.
    verbose : bool, default False
        Print the restrictions, their estimates and the covariance of those.
    coef_ : array_like, optional
        Estimates to test instead of the fit's.
    suppress_vcov_msg : bool, default False
        Leave out the note that a covariance was supplied.
    error_df : float, optional
        The denominator's degrees of freedom; by default the residual ones.

    Returns
    -------
    DataFrame
        One that prints as in R. ``.value`` is each restriction's estimate less its right side, and
        ``.vcov`` the covariance of those.

    Examples
    --------
    >>> fit = pb.lm("mpg ~ wt + hp", data=pb.data("mtcars"))
    >>> pb.linearHypothesis(fit, "wt = 100*hp")
    <BLANKLINE>
    Linear hypothesis test:
    wt - 100 hp = 0
    <BLANKLINE>
    Model 1: restricted model
    Model 2: mpg ~ wt + hp
    <BLANKLINE>
      Res.Df    RSS Df Sum of Sq      F Pr(>F)
    1     30 196.72
    2     29 195.05  1    1.6768 0.2493 0.6213
    """
    from pyboot.models.inference.table import HypothesisTable

    names, estimates = _estimates(model, coef_)
    given = _covariance_argument(model, either_spelling(vcov_, vcov), white_adjust)
    restrictions = _as_restrictions(hypothesis_matrix, rhs, names)
    if not as_flag("singular_ok", singular_ok) and np.isnan(estimates).any():
        aliased = [name for name, x in zip(names, estimates, strict=True) if math.isnan(x)]
        raise PybootValueError(f"The model has aliased coefficients, {aliased}. Set singular_ok.")
    used = np.flatnonzero(restrictions.matrix.any(axis=0))
    if lost := [names[k] for k in used if math.isnan(estimates[k])]:
        raise PybootValueError(f"The hypothesis involves {lost}, which the model cannot estimate.")
    matrix = restrictions.matrix[:, used]
    value = matrix @ estimates[used] - restrictions.rhs
    spread = matrix @ covariance_of(model, given, names, used) @ matrix.T
    if as_flag("verbose", verbose):
        print(_workings(restrictions, names, value, spread))

    if test is None:  # unlike lmtest, car uses chi-squared for any model that has z tests
        test = "Chisq" if math.isinf(default_df(model)) else default_test(model)
    df = None if own_df(model) is None else counted_df(model)
    df = df if error_df is None else as_positive("error_df", error_df)
    has_squares = isinstance(model, LinearFit) and given is None
    columns = _columns(
        required_wald_statistic(value, spread),
        len(value),
        df,
        as_choice("test", test, ("F", "Chisq")),
        model if has_squares else None,
    )
    sums = [written_sum(row, names) for row in restrictions.matrix]
    equations = list(map("{} = {}".format, sums, map(written_number, restrictions.rhs)))
    if restrictions.are_typed and rhs is None and any(set(names[k]) & set("+-*/") for k in used):
        # Where names have signs of their own, car shows the hypotheses as they were typed.
        equations = [re.sub(r" *(?<![<>!])=+ *", " = ", x) for x in restrictions.labels]
    title = model_title(model, capture_call("linearHypothesis").argument("model", 0))
    lines = ["", "Linear hypothesis test:", *equations, ""]
    lines += ["Model 1: restricted model", f"Model 2: {title}", ""]
    if not as_flag("suppress_vcov_msg", suppress_vcov_msg) and given is not None:
        lines += ["Note: Coefficient covariance matrix supplied.", ""]
    table = HypothesisTable.of_columns(columns, "\n".join(lines), sums)
    labels = restrictions.labels
    table.rhs, table.value = restrictions.rhs, NamedArray(value, labels)
    table.vcov = labelled(spread, labels, labels)
    return table


def _estimates(model: Any, replacement: Any) -> tuple[list[str], FloatArray]:
    names, estimates = named_estimates("model", coef(model))
    if replacement is None:
        return names, estimates
    values = as_vector("coef_", replacement)
    if np.isinf(values).any() or not (names_of(replacement) or len(values) == len(names)):
        raise bad_value("coef_", f"have names, or {len(names)} finite values", replacement)
    return list(names_of(replacement) or names), values


def _covariance_argument(model: Any, vcov: Any, white_adjust: Any) -> Any:
    if not isinstance(white_adjust, str) and not as_flag("white_adjust", white_adjust):
        return vcov
    if vcov is not None or not isinstance(model, LinearFit):
        rule = "be False, unless the model is from lm and vcov_ is left out"
        raise bad_value("white_adjust", rule, white_adjust, "Use vcov_=pb.vcovHC instead.")
    kind = white_adjust if isinstance(white_adjust, str) else "hc3"
    return vcovHC(model, as_choice("white_adjust", kind, [f"hc{k}" for k in range(5)]).upper())


def _as_restrictions(hypothesis: Any, rhs: Any, names: list[str]) -> _Restrictions:
    entries = [hypothesis] if isinstance(hypothesis, str) else hypothesis
    is_listed = isinstance(entries, list | tuple) or np.ndim(entries) == 1
    are_typed = is_listed and len(entries) > 0 and all(isinstance(x, str) for x in entries)
    if are_typed:
        labels = list(map(str, entries))
        rows = np.array([read_restriction(label, names, rhs is not None) for label in labels])
        matrix, values = rows[:, :-1], rows[:, -1]
    else:
        matrix = _as_matrix(hypothesis, names)
        values, labels = np.zeros(len(matrix)), [written_sum(row, names) for row in matrix]
    if rhs is not None:
        given = as_vector("rhs", rhs)
        if len(given) not in (1, len(matrix)) or not np.isfinite(given).all():
            raise bad_value("rhs", f"have a finite value for each of {len(matrix)} rows", rhs)
        values = values + given
    units = np.abs(matrix).max(axis=0)
    independent = decompose((matrix / np.where(units > 0, units, 1)).T, tol=1e-12).kept
    if idle := [label for k, label in enumerate(labels) if k not in independent]:
        raise PybootValueError(
            f"The hypotheses {idle} involve no coefficient, or only repeat or contradict the "
            "earlier ones. Leave them out."
        )
    return _Restrictions(matrix, values, labels, are_typed)


def _as_matrix(hypothesis: Any, names: list[str]) -> FloatArray:
    matrix = np.atleast_2d(as_floats("hypothesis_matrix", hypothesis))
    is_labelled = is_frame(hypothesis) and hypothesis.columns.dtype.kind != "i"
    labels = list(hypothesis.columns) if is_labelled else names_of(hypothesis)
    if labels and matrix.ndim == 2:
        if not set(labels) <= set(names) or len(set(labels)) != matrix.shape[1]:
            raise bad_value("hypothesis_matrix", f"be labelled by the coefficients {names}", labels)
        given, matrix = matrix, np.zeros((len(matrix), len(names)))
        matrix[:, [names.index(label) for label in labels]] = given
    if matrix.shape[1:] != (len(names),) or not matrix.size or not np.isfinite(matrix).all():
        rule = f"be text, or have a column of finite numbers for each of {names}"
        raise bad_value("hypothesis_matrix", rule, hypothesis)
    return matrix


def _columns(
    chi_squared: float, count: int, df: float | None, test: str, linear: LinearFit | None
) -> dict[str, list[float]]:
    """The columns of the table, which has two rows. Only a `linear` fit has sums of squares."""
    columns = {} if df is None else {"Res.Df": [df + count, df]}
    if linear is None:
        columns["Df"] = [math.nan, count]
    else:
        gain = chi_squared * linear.sigma**2
        columns["RSS"] = [linear.rss + gain, linear.rss]
        columns |= {"Df": [math.nan, count], "Sum of Sq": [math.nan, gain]}
    if test == "F" and df is None:
        raise bad_value("test", 'be "Chisq" unless error_df is given, for this model', test)
    figures = joint_test(chi_squared, count, df or math.nan, test)
    return columns | {name: [math.nan, figure] for name, figure in figures.items()}


def _workings(
    restrictions: _Restrictions, names: list[str], value: FloatArray, spread: FloatArray
) -> str:
    matrix, rhs, labels, _ = restrictions
    if len(labels) == 1:
        variance = f"Estimated variance of linear function\n{format_vector(spread[0])}"
    else:
        variance = "Estimated variance/covariance matrix for linear function\n"
        variance += format_matrix(spread, labels, labels)
    return (
        f"\nHypothesis matrix:\n{format_matrix(matrix, labels, names)}\n\n"
        f"Right-hand-side vector:\n{format_vector(rhs)}\n\n"
        "Estimated linear function (hypothesis.matrix %*% coef - rhs)\n"
        f"{format_vector(value, labels)}\n\n\n{variance}\n"
    )
