"""A call of `fitdistr` apart from its data, so that it can be repeated on other data."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from pyboot.core.coerce import as_vector
from pyboot.core.errors import PybootValueError, RDifferenceWarning, bad_value, warn
from pyboot.core.types import FloatArray
from pyboot.models.fitting.families import NamedDistribution
from pyboot.models.fitting.model import DensityModel
from pyboot.models.fitting.numerical import MaximumCheck, SampleFit, follow_r
from pyboot.optimizers.arguments import read_bounds
from pyboot.optimizers.run import prepare
from pyboot.optimizers.search import Bounds


def read_sample(x: Any) -> FloatArray:
    """A private copy of the data, which must be finite."""
    sample = np.array(as_vector("x", x))
    if len(sample) == 0:
        raise bad_value("x", "hold at least one value", x)
    largest = abs(sample).max()
    if not math.isfinite(largest):
        missing = np.sum(~np.isfinite(sample))
        raise PybootValueError(
            f"x must have no missing or infinite values, got {missing} among {len(sample)}. "
            "Drop them first, as with x[np.isfinite(x)]."
        )
    if largest and not 1e-150 <= largest <= 1e150:  # or the variances leave the range of doubles
        raise bad_value("x", "have a size between 1e-150 and 1e150", largest, "Change its units.")
    return sample


@dataclass(frozen=True)
class Request:
    """The arguments of `fitdistr`. `start` is None where the family's own values serve."""

    model: DensityModel
    start: list[float] | None
    method: Any
    lower: Any
    upper: Any
    control: Any

    def fit(self, x: FloatArray) -> SampleFit:
        """Estimate the parameters from the sample `x`."""
        model, family = self.model, self.model.family
        if family is not None:
            family.check(x)
        if len(x) == 1 and len(model.names) > 1:
            raise bad_value("x", f"hold several values to fit {len(model.names)} parameters", x)
        with np.errstate(all="ignore"):
            guess = family.guess(x) if family else {}
            own_start = np.array([guess.get(name, 1.0) for name in model.names])
            if self.start is not None:
                starts = [np.array(self.start), own_start] if family else [np.array(self.start)]
                return self._search(x, starts, self.control)
            assert family is not None
            if family.standard_errors is not None:
                return self._closed_form(family, x, own_start)
            return self._from_own_start(family, x, own_start)

    def _closed_form(self, family: NamedDistribution, x: FloatArray, par: FloatArray) -> SampleFit:
        assert family.standard_errors is not None
        if self.method is not None or self.control is not None:
            warn(f"method and control have no effect: the {family.name} fit has a closed form.")
        bounds = self.bounds()
        if self.model.fixed or (bounds and not np.array_equal(np.clip(par, *bounds), par)):
            ignored = "the fixed parameters" if self.model.fixed else "the bounds"
            in_r = f"ignores {ignored} of the {family.name} distribution"
            return MaximumCheck(self.model, x, bounds).settle(in_r, [np.nan_to_num(par, nan=1.0)])
        if not np.isfinite(par).all():
            raise bad_value("x", f"give a finite estimate of the {family.name} distribution", x)
        errors = family.standard_errors(dict(zip(family.parameters, par, strict=True)), len(x))
        return SampleFit(par, np.diag(np.square(errors)), -self.model.minus_loglik(x)(par))

    def _from_own_start(
        self, family: NamedDistribution, x: FloatArray, start: FloatArray
    ) -> SampleFit:
        names, control = self.model.names, self.control
        if (x == x[0]).all() and len(names) > 1 and not self.model.is_discrete:
            raise bad_value("x", f"vary, to fit the {family.name} distribution", x)
        start = np.where(np.isfinite(start), start, 1.0)
        refusal = None
        if family.r_needs_start:
            refusal = f"needs start for the {family.name} distribution"
        elif self.model.fixed.keys() & family.alternatives or names == ("rate",):
            refusal = f"fails with {', '.join(self.model.fixed)} fixed and no start"
        if refusal is not None:
            if self.method is not None or control is not None:
                warn("method and control have no effect here unless start is given.")
            return MaximumCheck(self.model, x, self.bounds()).settle(refusal, [start])
        if names == ("shape", "rate") and isinstance(control, Mapping | None):
            if control:
                warn("R ignores control for a gamma fit without start.", RDifferenceWarning)
            control = {"parscale": [1.0, start[1] or 1.0], **(control or {})}
        return self._search(x, [start], control)

    def _search(self, x: FloatArray, starts: list[FloatArray], control: Any) -> SampleFit:
        names, method = self.model.names, self.method
        if method is None:
            is_bounded = self.lower is not None or self.upper is not None
            method = "L-BFGS-B" if is_bounded else "BFGS" if len(names) > 1 else "Nelder-Mead"
        par, objective = starts[0].tolist(), self.model.minus_loglik(x)
        run = prepare(
            par, objective, None, method, self.lower, self.upper, control, True, {}, names
        )
        in_r, is_sound = follow_r(run)
        if is_sound and run.bounds is None and not isinstance(in_r, str) and self._is_peak(in_r):
            return in_r
        return MaximumCheck(self.model, x, run.bounds).settle(in_r, starts)

    def _is_peak(self, found: SampleFit) -> bool:
        """Whether R's stop can be trusted unchecked: a smooth family, with precise estimates."""
        model = self.model
        if model.family is None or model.limits or len(model.names) > 2:
            return False
        figures = zip(found.par.tolist(), found.errors.tolist(), model.positive, strict=True)
        return all(0 < error < (x / 2 if positive else math.inf) for x, error, positive in figures)

    def bounds(self) -> Bounds | None:
        return read_bounds(self.lower, self.upper, len(self.model.names), self.model.names)
