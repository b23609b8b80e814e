"""The results of the optimisers, which print as R's lists do."""

from __future__ import annotations

import html
from typing import Any

import numpy as np

from pyboot.core.errors import warn
from pyboot.core.generics import tidy
from pyboot.core.lazy import pd
from pyboot.core.named_array import NamedArray
from pyboot.core.printing import format_list, format_matrix, format_text_vector, format_vector
from pyboot.core.result import Result
from pyboot.core.types import FloatArray, IntArray
from pyboot.optimizers.hessian import inverse, standard_errors
from pyboot.optimizers.search import DEGENERATE_SIMPLEX, ITERATION_LIMIT, LINE_SEARCH_FAILED

COUNT_NAMES = ("function", "gradient")
_ROWS_SHOWN = 6
_CAUSES = {
    ITERATION_LIMIT: "it ran out of iterations",
    DEGENERATE_SIMPLEX: "the simplex degenerated",
    LINE_SEARCH_FAILED: "the line search failed",
}


def _format_counts(counts: FloatArray) -> str:
    """Counts are doubles only to hold NA; 100000 must not print as 1e+05."""
    cells = ["NA" if np.isnan(count) else f"{count:.0f}" for count in counts]
    return format_text_vector(cells, COUNT_NAMES)


class OptimResult(Result):
    """What `optim` found. `hessian` is None unless it was asked for."""

    par: FloatArray
    value: float
    counts: NamedArray
    convergence: int
    message: str | None
    hessian: FloatArray | None

    def __str__(self) -> str:
        names = getattr(self.par, "names", None)
        entries = {
            "par": format_vector(np.asarray(self.par), names),
            "value": self.value,
            "counts": _format_counts(self.counts),
            "convergence": self.convergence,
            "message": self.message and f'[1] "{self.message}"',
        }
        if self.hessian is not None:
            entries["hessian"] = format_matrix(self.hessian, names, names)
        return format_list(entries)

    def _repr_html_(self) -> str:
        return _as_printed(self)

    def _failure(self) -> str | None:
        if self.convergence == 0:
            return None
        cause = _CAUSES[self.convergence]
        return f"optim did not converge: {cause} (convergence = {self.convergence})."


class OptimManyResult(Result):
    """The fields of `OptimResult`, each with a leading axis; `names` labels the parameters."""

    par: FloatArray
    value: FloatArray
    counts: FloatArray
    convergence: IntArray
    message: np.ndarray[Any, np.dtype[np.object_]]
    hessian: FloatArray | None
    names: tuple[str, ...] | None

    def __str__(self) -> str:
        total, shown = len(self.value), slice(_ROWS_SHOWN)
        heading = f"{total} problems, of which {np.sum(self.convergence == 0)} converged"
        heading += f". The first {_ROWS_SHOWN}:" if total > _ROWS_SHOWN else ":"
        entries = {
            "par": format_matrix(self.par[shown], None, self.names),
            "value": self.value[shown],
            "counts": format_matrix(self.counts[shown], None, COUNT_NAMES),
            "convergence": self.convergence[shown],
        }
        return f"{heading}\n\n{format_list(entries)}"

    def _repr_html_(self) -> str:
        return _as_printed(self)

    def _failure(self) -> str | None:
        rows = np.flatnonzero(self.convergence)
        if not len(rows):
            return None
        return (
            f"{len(rows)} of {len(self.value)} problems did not converge; the first is row "
            f"{rows[0]} (convergence = {self.convergence[rows[0]]})."
        )


def _as_printed(x: OptimResult | OptimManyResult) -> str:
    """A notebook shows no tidy table, whose standard errors hold only for a log-likelihood."""
    failure = x._failure()
    alert = f"<p><strong>{html.escape(failure)}</strong></p>" if failure else ""
    text = html.escape(str(x).strip("\n"))
    # Without these classes, Jupyter typesets the text between two dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{alert}<pre>{text}</pre></div>'


@tidy.register(OptimResult)
def _tidy_optim(x: OptimResult) -> pd.DataFrame:
    if failure := x._failure():
        warn(failure)
    hessians = None if x.hessian is None else x.hessian[np.newaxis]
    return _tabulate(np.asarray(x.par)[np.newaxis], getattr(x.par, "names", None), hessians)


@tidy.register(OptimManyResult)
def _tidy_optim_many(x: OptimManyResult) -> pd.DataFrame:
    if failure := x._failure():
        warn(failure)
    table = _tabulate(x.par, x.names, x.hessian)
    table.insert(0, "row", np.repeat(np.arange(len(x.par)), x.par.shape[1]))
    return table


def _tabulate(pars: FloatArray, names: Any, hessians: FloatArray | None) -> pd.DataFrame:
    labels = list(names or (f"parameter{k + 1}" for k in range(pars.shape[1])))
    table = pd.DataFrame({"parameter": labels * len(pars), "value": pars.flatten()})
    if hessians is not None:
        table["std.error"] = np.concatenate([standard_errors(inverse(h)) for h in hessians])
        if table["std.error"].isna().any():
            warn(
                "std.error is NaN where the Hessian is not that of a minimum. After "
                "fnscale=-1, use np.sqrt(np.diag(np.linalg.inv(-fit.hessian)))."
            )
    return table
