"""`optim_many`: one problem for each row of the data, advanced together."""

from __future__ import annotations

import itertools
from collections.abc import Callable, Iterator, Mapping
from typing import Any

import numpy as np

from pyboot.core.checks import as_choice, as_flag
from pyboot.core.coerce import as_floats, is_instance
from pyboot.core.errors import PybootValueError, WarningsOnce, bad_value
from pyboot.core.types import FloatArray
from pyboot.optimizers.arguments import read_start
from pyboot.optimizers.driver_kernel import Queue, resume
from pyboot.optimizers.hessian import choose, measured_hessian
from pyboot.optimizers.hessian_kernel import hessian_as_in_r
from pyboot.optimizers.method import Task
from pyboot.optimizers.objective import UserFunction
from pyboot.optimizers.problem import METHODS, OptimProblem
from pyboot.optimizers.result import OptimManyResult
from pyboot.optimizers.review import is_suspect, off_the_record, report, second_opinion
from pyboot.optimizers.search import Asking, Outcome, SearchError, T

# Rows advance in blocks, so that the objective's temporaries and the searches stay in the cache.
_CELLS_IN_BLOCK = 100_000
_FEWEST_ROWS, _MOST_ROWS = 16, 400


def optim_many(
    par: Any,
    fn: Callable[..., Any],
    data: Any,
    gr: Callable[..., Any] | None = None,
    *,
    method: str = "Nelder-Mead",
    control: Mapping[str, Any] | None = None,
    hessian: bool = False,
    **kwargs: Any,
) -> OptimManyResult:
    """Solve one problem for each row of `data`, taking `optim`'s steps. R: a loop over ``optim``.

    One call of `fn` serves many problems, which spares most of Python's overhead.

    Parameters
    ----------
    par : array_like or dict
        The p starting values of every problem, or a matrix with one row for each.
    fn : callable
        ``fn(pars, rows, **kwargs)`` gets a b by p array of parameters and their b rows of `data`,
        and returns b values. Which rows come together, and how many, varies from call to call.
    data : array_like
        Numbers, with one problem along each position of the first axis. `replicate` puts samples
        in columns: transpose its result.
    gr : callable, optional
        Like `fn`, returning b by p gradients.
    method : {"Nelder-Mead", "BFGS"}
    control, hessian, **kwargs
        As for `optim`, without ``trace``.

    Returns
    -------
    OptimManyResult
        The fields of `optim`'s result, each with a leading axis, and the parameters' ``names``.

    Examples
    --------
    >>> def loglik(theta, x):
    ...     z = (x - theta[:, :1]) / theta[:, 1:]
    ...     return -(np.log(theta[:, 1]) + pb.mean(z**2, axis=1) / 2)
    >>> samples = [[2.1, 3.4, 1.9, 5.0, 4.2], [0.3, 1.1, 0.8, 2.0, 1.3]]
    >>> pb.optim_many([0, 1], loglik, samples, control={"fnscale": -1}).par.round(2)
    array([[3.32, 1.19],
           [1.1 , 0.56]])
    """
    offered = tuple(name for name, one in METHODS.items() if one.runs_in_batches)
    chosen = METHODS[as_choice("method", method, offered)]
    hessian = as_flag("hessian", hessian)
    for bound in {"lower", "upper"} & kwargs.keys():
        raise PybootValueError(f"optim_many takes no bounds, got {bound}. Use optim in a loop.")
    rows = as_floats("data", data)
    if rows.ndim == 0 or len(rows) == 0:
        raise bad_value("data", "have one row for each problem", data)
    starts, names = _read_starts(par, len(rows))
    problem = OptimProblem(chosen, control, starts.shape[1], names, gr is not None, hessian)
    settings = problem.control
    if settings.trace:
        raise bad_value("control['trace']", "be 0", settings.trace, "Trace one row with optim.")
    problem.warn_of_settings(hessian)
    batch = _Batch(problem, fn, gr, np.ascontiguousarray(rows), kwargs)
    with WarningsOnce(), np.errstate(all="ignore"):
        points = (starts / settings.parscale).tolist()
        outcomes = batch.minimise([Task(x, settings, None, problem.has_gr) for x in points])
        ends, values, evaluations, gradients, codes, *_ = zip(*outcomes, strict=True)
        pars = np.array(ends) * settings.parscale
        return OptimManyResult(
            par=pars,
            value=np.array(values) * settings.fnscale,
            counts=np.column_stack([evaluations, gradients]).astype(float),
            convergence=np.array(codes),
            message=np.full(len(rows), None),
            hessian=batch.hessians(pars, outcomes) if hessian else None,
            names=names,
        )


def _read_starts(par: Any, problems: int) -> tuple[FloatArray, tuple[str, ...] | None]:
    if isinstance(par, Mapping) or as_floats("par", par).ndim < 2:
        start, names = read_start(par)
        return np.tile(start, (problems, 1)), names
    starts = as_floats("par", par)
    if starts.ndim != 2 or len(starts) != problems or starts.size == 0:
        raise bad_value("par", f"be a vector, or have a row for each of {problems} problems", par)
    if not np.isfinite(starts).all():
        raise bad_value("par", "be finite", par)
    is_labelled = is_instance(par, "pandas", "DataFrame")
    return starts, tuple(map(str, par.columns)) if is_labelled else None


def _hessian_or_none(task: Task, outcome: Outcome) -> Asking[tuple[FloatArray | None, bool]]:
    try:
        matrix, is_doubtful = yield from hessian_as_in_r(task, outcome.value)
    except SearchError:
        return None, True
    return matrix, is_doubtful


class _Batch:
    """Answers many searches with one call of the user's function a round."""

    def __init__(
        self, problem: OptimProblem, fn: Any, gr: Any, data: FloatArray, extras: dict[str, Any]
    ) -> None:
        self.problem, self.data = problem, data
        self.fn = UserFunction("fn", fn, extras, "pars")
        self.gr = None if gr is None else UserFunction("gr", gr, extras, "pars")
        self.width = min(max(_CELLS_IN_BLOCK // max(data[0].size, 1), _FEWEST_ROWS), _MOST_ROWS)

    def minimise(self, tasks: list[Task]) -> list[Outcome]:
        """R's outcome for each row or, where that is materially short, the optimum."""
        problem = self.problem
        stops = self._run(map(problem.search, tasks), self.data, self._values)
        doubts = {
            row: second_opinion(problem.method, tasks[row], stop)
            for row, stop in enumerate(stops)
            if is_suspect(tasks[row], stop)
        }
        opinions = self._probe(doubts)
        outcomes = [opinions.get(row, stop) for row, stop in enumerate(stops)]
        for task, stop, best in zip(tasks, stops, outcomes, strict=True):
            report(problem, task, stop, best)
        return outcomes

    def hessians(self, pars: FloatArray, outcomes: list[Outcome]) -> FloatArray:
        """R's Hessian for each row or, where it has none or is materially off, a better one."""
        tasks = [self.problem.task(par) for par in pars.tolist()]
        found = self._run(map(_hessian_or_none, tasks, outcomes), self.data, self._values)
        matrices = [matrix for matrix, _ in found]
        doubts = {
            row: measured_hessian(tasks[row])
            for row, (_, is_doubtful) in enumerate(found)
            if is_doubtful
        }
        for row, measured in self._probe(doubts).items():
            matrices[row] = choose(matrices[row], *measured)
        return np.array(matrices)

    def _probe(self, searches: dict[int, Asking[T]]) -> dict[int, T]:
        """Answer searches of our own, for some of the rows."""
        if not searches:
            return {}
        with off_the_record():
            data = self.data[list(searches)]
            ends = self._run(iter(searches.values()), data, self._values_if_any)
        return dict(zip(searches, ends, strict=True))

    def _values(self, pars: FloatArray, rows: FloatArray) -> FloatArray:
        return self._evaluate(self.fn, rows, pars, (len(rows),))

    def _values_if_any(self, pars: FloatArray, rows: FloatArray) -> FloatArray:
        """Probes try points that R never would. A row for which fn raises has no value."""
        try:
            return self._values(pars, rows.copy())
        except Exception:
            if len(rows) == 1:
                return np.array([np.inf])
        alone = zip(pars[:, np.newaxis], rows[:, np.newaxis], strict=True)
        return np.concatenate([self._values_if_any(*one) for one in alone])

    def _run(
        self,
        searches: Iterator[Asking[T]],
        data: FloatArray,
        values_at: Callable[[FloatArray, FloatArray], FloatArray],
    ) -> list[T]:
        """What the search for each row of `data` returns. A new one begins whenever one ends."""
        parscale, fnscale = self.problem.control.parscale, self.problem.control.fnscale
        values, gradients = Queue(self.width, parscale), Queue(self.width, parscale)
        # glibc returns large blocks to the system until it has seen a larger one freed. Without
        # this line each round maps fn's temporaries afresh: 1,000 normal fits of 150 values then
        # take 25,000 page faults in place of 840, and three times as long.
        np.empty(16 * _CELLS_IN_BLOCK)
        senders: list[Any] = []
        ends: list[Any] = [None] * len(data)

        def reply(rows: Any, replies: list[Any]) -> None:
            try:
                resume(senders, rows, replies, values, gradients, ends)
            except SearchError as error:
                raise self.problem.failure(error) from None

        while len(senders) < len(ends) or values or gradients:
            room = self.width - len(values) - len(gradients)
            if begun := [search.send for search in itertools.islice(searches, room)]:
                rows = np.arange(len(senders), len(senders) + len(begun), dtype=np.longlong)
                senders += begun
                reply(rows, [None] * len(begun))
            if values:
                rows, pars = values.take()
                reply(rows, (values_at(pars, data.take(rows, axis=0)) / fnscale).tolist())
            if gradients and self.gr is not None:
                rows, pars = gradients.take()
                slopes = self._evaluate(self.gr, data.take(rows, axis=0), pars, pars.shape)
                reply(rows, (slopes * parscale / fnscale).tolist())
        return ends

    def _evaluate(
        self, function: UserFunction, rows: FloatArray, pars: FloatArray, shape: tuple[int, ...]
    ) -> FloatArray:
        result = function.as_numbers(function(pars, rows), pars)
        if result.shape != shape and result.squeeze().shape != tuple(k for k in shape if k != 1):
            raise PybootValueError(
                f"{function.name} must return an array of shape {shape} for {len(pars)} rows, "
                f"got shape {result.shape}. Sum or average with axis=1."
            )
        return result.reshape(shape)
