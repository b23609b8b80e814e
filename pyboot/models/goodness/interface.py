"""``gofstat``, its result and the print-out."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from pyboot.core.checks import as_count, as_flag, as_number, require_memory
from pyboot.core.coerce import as_vector
from pyboot.core.errors import (
    PybootValueError,
    RDifferenceWarning,
    bad_type,
    bad_value,
    unwarned,
    warn,
    warn_unused,
)
from pyboot.core.generics import tidy
from pyboot.core.labels import labelled_matrix
from pyboot.core.lazy import pd
from pyboot.core.likelihood import AIC, BIC
from pyboot.core.named_array import NamedArray
from pyboot.core.printing import format_matrix, format_number, format_numbers, format_text_matrix
from pyboot.core.result import Result
from pyboot.core.types import FloatArray
from pyboot.distributions import pchisq
from pyboot.models.fitting.result import FitdistrResult
from pyboot.models.goodness import statistics
from pyboot.models.goodness.statistics import Cells, Distances, log_tails

_DISTANCES = ("Kolmogorov-Smirnov", "Cramer-von Mises", "Anderson-Darling")
_CRITERIA = ("Akaike's Information Criterion", "Bayesian Information Criterion")
_TIDY = (
    *("ks", "cvm", "ad", "chisq", "chisqdf", "chisqpvalue", "aic", "bic"),
    *("kspvalue", "cvmpvalue", "adpvalue", "chisqbootpvalue"),
)
_TIE = 1e-7  # a simulated statistic this near to the observed one, as a share of it, equals it


class GoodnessOfFit(Result):
    """What `gofstat` returns; its fields are described there."""

    fitnames: tuple[str, ...]
    discrete: bool
    aic: NamedArray
    bic: NamedArray
    chisq: NamedArray | None = None
    chisqbreaks: FloatArray | None = None
    chisqdf: NamedArray | None = None
    chisqpvalue: NamedArray | None = None
    counts: FloatArray | None = None  # a row for each cell: observed, then expected by each fit
    ks: NamedArray | None = None
    cvm: NamedArray | None = None
    ad: NamedArray | None = None
    kstest: tuple[str, ...] | None = None
    cvmtest: tuple[str, ...] | None = None
    adtest: tuple[str, ...] | None = None
    R: int | None = None
    kspvalue: NamedArray | None = None
    cvmpvalue: NamedArray | None = None
    adpvalue: NamedArray | None = None
    chisqbootpvalue: NamedArray | None = None

    @property
    def nbfit(self) -> int:
        """The number of fits."""
        return len(self.fitnames)

    @property
    def chisqtable(self) -> pd.DataFrame | None:
        """The observed and expected counts of each cell."""
        if self.counts is None or self.chisqbreaks is None:
            return None
        ends = [format_number(float(f"{end:.4g}"), 15) for end in self.chisqbreaks]
        expected = [f"theo {name}" for name in self.fitnames] if self.nbfit > 1 else ["theocounts"]
        cells = [*(f"<= {end}" for end in ends), f"> {ends[-1]}"]
        return labelled_matrix(self.counts.copy(), cells, ["obscounts", *expected])

    def __str__(self) -> str:
        tests: list[Any] = [self.kspvalue, self.cvmpvalue, self.adpvalue]
        if self.discrete:
            parts, tests, tested = [self._chi_squared()], [self.chisqbootpvalue], ["Chi-squared"]
        else:
            rows, tested = [f"{name} statistic" for name in _DISTANCES], list(_DISTANCES)
            parts = [self._table("Goodness-of-fit statistics", [self.ks, self.cvm, self.ad], rows)]
        parts.append(self._table("Goodness-of-fit criteria", [self.aic, self.bic], _CRITERIA))
        if tests[0] is not None:
            title = f"Parametric bootstrap p-values, from {self.R} refitted samples"
            parts.append(self._table(title, tests, tested))
        return "\n\n".join(parts)

    def _table(self, title: str, rows: Any, labels: Any) -> str:
        return f"{title}\n{format_matrix(np.array(rows), labels, self.fitnames)}"

    def _chi_squared(self) -> str:
        table = self.chisqtable
        if table is None or self.chisqpvalue is None:
            return "The sample is too small to automatically define cells for Chi-squared test"
        lines = [
            f"Chi-squared statistic:  {_in_a_row(self.chisq)}",
            f"Degree of freedom of the Chi-squared distribution:  {_in_a_row(self.chisqdf)}",
        ]
        if np.isnan(self.chisqpvalue).any():
            lines.append("  The degree of freedom of the chi-squared distribution is less than 1")
            lines.append("  The number of cells is insufficient to calculate the p-value.")
        else:
            lines.append(f"Chi-squared p-value:  {_in_a_row(self.chisqpvalue)}")
            if (table.to_numpy()[:, 1:] < 5).any():
                lines.append("   the p-value may be wrong with some theoretical counts < 5")
        if self.nbfit > 1:
            body = format_matrix(table.to_numpy(), table.index, table.columns)
        else:  # R prints one fit's table with all its figures in one notation
            cells = np.reshape(format_numbers(table.to_numpy()), table.shape)
            body = format_text_matrix(cells, table.index, table.columns, right=True)
        return "\n".join([*lines, "Chi-squared table:", body])


def _in_a_row(values: Any) -> str:
    return " ".join(format_number(float(value)) for value in values)


@tidy.register(GoodnessOfFit)
def _tidy(x: GoodnessOfFit, /) -> pd.DataFrame:
    columns = {name: np.array(vars(x)[name]) for name in _TIDY if vars(x)[name] is not None}
    return pd.DataFrame({"fit": list(x.fitnames), **columns})


def gofstat(
    f: Any,
    chisqbreaks: Any = None,
    meancount: float | None = None,
    discrete: bool | None = None,
    fitnames: Sequence[str] | str | None = None,
    *,
    R: int | None = None,
) -> GoodnessOfFit:
    """Goodness-of-fit statistics of distributions fitted to a sample. R: ``fitdistrplus::gofstat``.

    Parameters
    ----------
    f : a `fitdistr` result, or a list or dict of them
        A density of your own is added up numerically.
    chisqbreaks : array_like, optional
        The upper ends of the cells of the chi-squared statistic, without that of the last.
    meancount : float, optional
        Or about how many values a cell is to hold; by default, enough for (4n)^0.4 cells.
    discrete : bool, optional
        Give only the chi-squared statistic and the criteria; by default, if the fits are discrete.
    fitnames : sequence of str, optional
    R : int, optional
        Add p-values, (1 + k) / (R + 1), from so many samples of each fitted distribution in turn.
        Each sample is fitted anew, which `ks_test` with fitted parameters fails to allow for.

    Returns
    -------
    GoodnessOfFit
        A value for each fit in ``.ks``, ``.cvm``, ``.ad``, ``.aic``, ``.bic``, ``.chisq``,
        ``.chisqdf`` and ``.chisqpvalue``; the cells in ``.chisqbreaks`` and ``.chisqtable``; and
        verdicts from tables in ``.cvmtest``, ``.adtest`` and ``.kstest``, of which the last rejects
        too rarely. `R` adds ``.kspvalue``, ``.cvmpvalue``, ``.adpvalue`` and ``.chisqbootpvalue``.

    Examples
    --------
    >>> x = pb.data("cars")["dist"]
    >>> pb.gofstat([pb.fitdistr(x, "normal"), pb.fitdistr(x, "lognormal")]).ks.round(4)
     1-mle-norm 2-mle-lnorm
         0.1278      0.1189
    """
    fits, names = _read_fits(f, fitnames)
    cells = _read_cells(chisqbreaks, meancount, fits[0].n)
    discrete = fits[0].discrete if discrete is None else as_flag("discrete", discrete)
    R = None if R is None else as_count("R", R, 1)
    if len({fit.discrete for fit in fits}) > 1:
        warn("Some of these fits are discrete and some not, so their AICs and BICs do not compare.")

    figures = _chi_squared_figures(fits, cells.breaks(fits[0].data), names)
    if not discrete:
        figures |= _distance_figures(fits, names)
    if R is not None:
        tested = [] if discrete else ["kspvalue", "cvmpvalue", "adpvalue"]
        p_values = np.array([_bootstrap_p_values(fit, cells, discrete, R) for fit in fits])
        for field, column in zip([*tested, "chisqbootpvalue"], p_values.T, strict=True):
            figures[field] = None if np.isnan(column).all() else NamedArray(column, names)
    return GoodnessOfFit(
        fitnames=names,
        discrete=discrete,
        aic=NamedArray([AIC(fit) for fit in fits], names),
        bic=NamedArray([BIC(fit) for fit in fits], names),
        R=R,
        **figures,
    )


def _read_fits(f: Any, fitnames: Any) -> tuple[list[FitdistrResult], tuple[str, ...]]:
    if isinstance(f, Mapping):
        f, fitnames = list(f.values()), list(map(str, f)) if fitnames is None else fitnames
    fits = list(f) if isinstance(f, list | tuple) else [f]
    if not fits or not all(isinstance(fit, FitdistrResult) for fit in fits):
        raise bad_type("f", "be a result of fitdistr, or a list of them", f)
    if not all(np.array_equal(np.sort(fit.data), np.sort(fits[0].data)) for fit in fits):
        raise PybootValueError("The fits in f must be of the same sample, or they do not compare.")
    if fitnames is None:
        stems = (fit.request.model.stem or fit.distribution for fit in fits)
        return fits, tuple(f"{k}-mle-{stem}" for k, stem in enumerate(stems, 1))
    names = [fitnames] if isinstance(fitnames, str) or not np.iterable(fitnames) else list(fitnames)
    if len(names) != len(fits) or not all(isinstance(name, str) for name in names):
        raise bad_value("fitnames", f"hold a name for each of the {len(fits)} fits", fitnames)
    return fits, tuple(map(str, names))


def _read_cells(chisqbreaks: Any, meancount: Any, n: int) -> Cells:
    if chisqbreaks is not None:
        warn_unused("when chisqbreaks gives the cells", meancount=meancount)
        breaks = np.sort(as_vector("chisqbreaks", chisqbreaks))
        if len(breaks) == 0 or not np.isfinite(breaks).all() or (breaks[1:] == breaks[:-1]).any():
            fix = "The first and last cells are open without saying."
            raise bad_value("chisqbreaks", "be different finite numbers", chisqbreaks, fix)
        return Cells(breaks, 1)
    if meancount is None:
        return Cells(None, max(1, round(n / (4 * n) ** 0.4)))
    if as_number("meancount", meancount) < 1:
        raise bad_value("meancount", "be at least 1", meancount)
    return Cells(None, min(as_number("meancount", meancount), n))


def _chi_squared_figures(
    fits: list[FitdistrResult], breaks: FloatArray, names: tuple[str, ...]
) -> dict[str, Any]:
    if len(breaks) == 0:
        return {}
    observed = statistics.observed_counts(fits[0].data, breaks)
    expected = [statistics.expected_counts(fit, breaks) for fit in fits]
    values = np.array([statistics.chi_squared(observed, counts) for counts in expected])
    df = np.array([len(breaks) - len(fit.estimate) for fit in fits])
    p_values = np.where(df > 0, pchisq(values, np.maximum(df, 1), lower_tail=False), np.nan)
    return {
        "chisq": NamedArray(values, names),
        "chisqbreaks": breaks,
        "chisqdf": NamedArray(df, names),
        "chisqpvalue": NamedArray(p_values, names),
        "counts": np.column_stack([observed, *expected]),
    }


def _distance_figures(fits: list[FitdistrResult], names: tuple[str, ...]) -> dict[str, Any]:
    found = []
    for fit, name in zip(fits, names, strict=True):
        below, above = log_tails(fit, np.sort(fit.data))
        found.append(statistics.distances(below, above))
        if np.isfinite(found[-1].ad) and (np.exp(below[-1]) == 1 or np.exp(below[0]) == 0):
            warn(
                f"R's Anderson-Darling statistic for {name} is Inf, because a fitted probability "
                "rounds to 0 or 1.",
                RDifferenceWarning,
            )
    verdicts = zip(*map(statistics.verdicts, fits, found), strict=True)
    figures: dict[str, Any] = {}
    for field, values, texts in zip(Distances._fields, np.array(found).T, verdicts, strict=True):
        figures |= {field: NamedArray(values, names), f"{field}test": texts}
    return figures


def _bootstrap_p_values(fit: FitdistrResult, cells: Cells, discrete: bool, R: int) -> FloatArray:
    """P-values from refitted samples: Stute, Manteiga and Quindimil (1993), Metrika 40, 243."""
    if fit.request.model.is_users:
        raise PybootValueError(
            f"R= needs samples from the fit, and the density {fit.distribution} has no generator. "
            'Use boot(sim="parametric") with your own ran_gen, and gofstat in its statistic.'
        )

    def measure(fitted: FitdistrResult) -> list[float]:
        breaks = cells.breaks(fitted.data)
        counts = statistics.observed_counts(fitted.data, breaks)
        chisq = statistics.chi_squared(counts, statistics.expected_counts(fitted, breaks))
        others = () if discrete else statistics.distances(*log_tails(fitted, np.sort(fitted.data)))
        return [*others, chisq if len(breaks) else np.nan]

    observed = np.array(measure(fit))
    require_memory(f"R = {R:,}", 8.0 * R * len(observed), "Use a smaller R.")
    simulated = np.full((R, len(observed)), np.nan)
    with unwarned():  # how R would have fared with a simulated sample is of no interest
        for row in simulated:
            sample = fit.simulate()
            with contextlib.suppress(PybootValueError):
                row[:] = measure(fit.refit(sample))
    counts = np.count_nonzero(~np.isnan(simulated), axis=0)
    if counts[0] < R and not np.isnan(observed[0]):
        warn(
            f"{R - counts[0]} of {R} samples from the {fit.distribution} distribution could not be "
            "fitted, and are left out of its p-values."
        )
    as_far = np.count_nonzero(simulated >= observed * (1 - _TIE), axis=0)
    return np.where(np.isnan(observed) | (counts == 0), np.nan, (1 + as_far) / (1 + counts))
