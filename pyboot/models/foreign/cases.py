"""What the cases of other libraries' models share.

Such a result keeps its matrices, but not every argument of its ``fit``. So an adapter lists the
options that may have been given, and we take those that reproduce the result. If none do, its
refits would be another estimator, and we refuse.
"""

from __future__ import annotations

import contextlib
import copy
import warnings
from collections.abc import Callable, Iterable, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple, Self

import numpy as np

from pyboot.core.errors import PybootValueError, warn
from pyboot.core.generics import coef, vcov
from pyboot.core.types import BoolArray, FloatArray, IntArray
from pyboot.models.least_squares import decompose
from pyboot.models.refittable import Refittable, Stack, standing_in

if TYPE_CHECKING:
    from pyboot.models.panel.index import PanelIndex

Options = dict[str, Any]

# Two searches for one maximum stop this close, as a share of a standard error or of a variance.
_AGREEMENT = 1e-3


class OrdinaryModel(NamedTuple):
    """A least-squares model: the `columns` of its regressors, and then of its response."""

    columns: FloatArray
    weights: FloatArray
    panel: PanelIndex | None = None
    effect: str | None = None  # the fixed effects, as `plm` calls them


class ForeignCases(Refittable):
    """A subclass provides `fitted_to`, and the candidates for the `options` of a fit."""

    options: Options

    def fitted_to(self, stack: Stack, options: Options, factors: FloatArray | None = None) -> Any:
        """The library's fit on these cases, with each weight multiplied by any factor."""
        raise NotImplementedError

    def covariance_options(self) -> Iterable[Options]:
        """The further options that may have given the fit its covariance."""
        raise NotImplementedError

    def ordinary_model(self) -> OrdinaryModel | None:
        """What `vcovCL` and `boottest` need; None unless the fit is by least squares."""
        return None

    def refit(self, rows: IntArray) -> Any:
        return self.refit_stack(self.as_stack(rows))

    def refit_stack(self, stack: Stack) -> Any:
        return self.fitted_to(stack, self.options)

    def refit_weighted(self, factors: FloatArray) -> Any:
        return self.fitted_to(self.as_stack(), self.options, factors)

    def as_stack(self, rows: IntArray | None = None) -> Stack:
        """These rows, or all, as a stack of one cluster, in which no group gets a new label."""
        rows = np.arange(self.n) if rows is None else rows
        return Stack(rows, np.zeros(len(rows), np.int64), np.zeros(self.n, np.int64))

    def choose_options(self, candidates: Iterable[Options]) -> None:
        """Keep the first options that give the fit's coefficients again."""
        estimates = np.asarray(coef(self.fit))

        def agrees(refit: Any) -> bool:
            errors = np.nan_to_num(np.sqrt(np.abs(np.diag(vcov(refit)))), posinf=0)
            margin = _AGREEMENT * np.minimum(errors, np.abs(estimates) + 1) + 1e-8 * abs(estimates)
            return bool((np.abs(np.asarray(coef(refit)) - estimates) <= margin + 1e-12).all())

        self.options = self._reproducing(
            candidates,
            agrees,
            "fitting its model to the same rows does not give its coefficients, as after a "
            "penalty, a constraint or a search that stopped early",
            "Use boot, with a statistic that fits the model as you did.",
        )

    def for_any_statistic(self) -> Self:
        variances, other = np.diag(vcov(self.fit)), copy.copy(self)
        other.options = self._reproducing(
            (self.options | each for each in self.covariance_options()),
            lambda refit: np.allclose(np.diag(vcov(refit)), variances, _AGREEMENT, 0, True),
            "its standard errors cannot be computed the same way on a resample, and f may use them",
            "Use f=coef, or fit the model with the default covariance.",
        )
        return other

    def _reproducing(
        self, candidates: Iterable[Options], agrees: Callable[[Any], bool], cause: str, fix: str
    ) -> Options:
        for options in candidates:
            with contextlib.suppress(PybootValueError), library_at_work():
                if agrees(self.fitted_to(self.as_stack(), options)):
                    return options
        raise unfaithful(self.fit, cause, fix)


def unfaithful(fit: Any, cause: str, fix: str) -> PybootValueError:
    """The refusal of a result whose refits would not be of the same estimator."""
    name = type(fit.model).__name__
    return PybootValueError(f"This {name} result cannot be refitted: {cause}. {fix}")


@contextlib.contextmanager
def library_at_work() -> Iterator[list[warnings.WarningMessage]]:
    """Collect a library's warnings, which would come with each refit, and make its errors ours."""
    with warnings.catch_warnings(record=True) as caught, np.errstate(all="ignore"):
        warnings.simplefilter("always")
        try:
            yield caught
        except (ValueError, ArithmeticError) as error:  # LinAlgError is a ValueError
            raise PybootValueError(" ".join(str(error).split())) from error


def independent_columns(x: FloatArray) -> BoolArray:
    """The columns that `lm` would estimate."""
    return np.isin(np.arange(x.shape[1]), decompose(x).kept)


def still_meaningful(x: FloatArray, kept: BoolArray) -> BoolArray:
    """Those of the `kept` columns whose coefficients mean what they did with all columns."""
    if kept.all():
        return kept
    warn("A resample cannot estimate some coefficients, which are missing in it.")
    return kept & ~standing_in(x, kept, ~kept)
