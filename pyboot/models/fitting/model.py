"""A density with some parameters free and the others fixed."""

from __future__ import annotations

import functools
import inspect
import math
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from pyboot import distributions
from pyboot.core.checks import suggestion
from pyboot.core.errors import PybootTypeError, PybootValueError
from pyboot.core.types import FloatArray
from pyboot.descriptive.sums_kernel import total
from pyboot.models.fitting.families import NamedDistribution, family_of, shifted_t
from pyboot.optimizers.arguments import as_keyword
from pyboot.optimizers.objective import UserFunction
from pyboot.stored import keep_former_names

_DISCRETE = {"binom", "geom", "hyper", "nbinom", "pois"}
_UNRESTRICTED = {"location", "m", "mean", "meanlog", "min", "max", "ncp"}


class DensityModel:
    """A density whose parameters `names` are free. Every vector `par` follows their order."""

    def __init__(
        self, density: Callable[..., Any], names: tuple[str, ...], fixed: dict[str, Any]
    ) -> None:
        self.function, self.names, self.fixed = density, names, fixed
        self._keywords = tuple(map(as_keyword, names))
        family, own_name = self.family, getattr(density, "__name__", "density")
        self.label = family.name if family else own_name
        # For one of our own densities, the stem that its q and r functions share.
        self.stem = own_name[1:] if getattr(distributions, own_name, None) is density else None
        self.is_users = self.stem is None and family is None
        is_standard = family is not None and names == family.parameters and not fixed
        self._takes_log = is_standard or "log" in _check_arguments(density, self._keywords, fixed)

    @property
    def family(self) -> NamedDistribution | None:
        """The distribution, if `fitdistr` knows it by name."""
        return family_of(self.function)

    @property
    def is_discrete(self) -> bool:
        return self.stem in _DISCRETE

    @property
    def positive(self) -> list[bool]:
        """Which parameters are known to be positive."""
        return [not self.is_users and name not in _UNRESTRICTED for name in self.names]

    @property
    def limits(self) -> Mapping[str, str]:
        """For each parameter that may be infinite, the distribution that then remains."""
        if self.family is not None:
            return self.family.limits
        return {"df": "normal"} if self.stem == "t" else {}

    def fixing(self, name: str, value: float) -> DensityModel:
        """The model with one parameter fewer."""
        others = tuple(other for other in self.names if other != name)
        return DensityModel(self.function, others, self.fixed | {name: value})

    def minus_loglik(self, x: FloatArray) -> Callable[[FloatArray], float]:
        """The function to minimise."""
        if not self.is_users:
            function = self.function
            if not self.fixed and self._keywords == _own_arguments(function)[: len(self.names)]:
                return lambda par: -total(function(x, *par.tolist(), log=True))  # the quickest call
            density, keywords = functools.partial(self.function, x, **self.fixed), self._keywords
            return lambda par: (
                -total(density(**dict(zip(keywords, par.tolist(), strict=True)), log=True))
            )
        if self._takes_log:
            return lambda par: -total(self._call(x, par, log=True))
        return lambda par: -total(np.log(self._call(x, par)))

    def density(self, x: FloatArray, par: FloatArray) -> FloatArray:
        return self._call(x, par, log=False) if self._takes_log else self._call(x, par)

    def quantile(self, p: Any, par: FloatArray) -> Any:
        """The quantiles at `par`. Like `draw`, this exists only for our own densities."""
        return self._relative(distributions, "q", p, par)

    def draw(self, n: int, par: FloatArray) -> Any:
        from pyboot import rng

        return self._relative(rng, "r", n, par)

    def log_tails(self, q: FloatArray, par: FloatArray) -> tuple[FloatArray, FloatArray]:
        """log P(X <= q) and log P(X > q), for one of our own densities."""
        arguments, stem = self._arguments(par) | {"log_p": True}, self.stem
        if self.function is shifted_t:
            stem, q = "t", (q - arguments.pop("m")) / arguments.pop("s")
        cdf = getattr(distributions, f"p{stem}")
        return cdf(q, **arguments), cdf(q, **arguments, lower_tail=False)

    def _relative(self, module: Any, prefix: str, first: Any, par: FloatArray) -> Any:
        arguments = self._arguments(par)
        if self.function is shifted_t:
            standard = getattr(module, prefix + "t")(first, arguments["df"])
            return arguments["m"] + arguments["s"] * standard
        return getattr(module, f"{prefix}{self.stem}")(first, **arguments)

    def _arguments(self, par: FloatArray) -> dict[str, Any]:
        return dict(zip(self._keywords, par, strict=True), **self.fixed)

    def _call(self, x: FloatArray, par: FloatArray, **options: bool) -> FloatArray:
        function = UserFunction("densfun", self.function, self._arguments(par) | options, "x")
        fix = "If it takes one number at a time, wrap it in np.vectorize."
        return function.vector(x, "value of x", fix)


@functools.cache
def _own_arguments(density: Callable[..., Any]) -> tuple[str, ...]:
    """The arguments that one of our own densities takes by position after x."""
    _, *arguments = inspect.signature(density).parameters.values()
    return tuple(each.name for each in arguments if each.kind is each.POSITIONAL_OR_KEYWORD)


def _check_arguments(
    density: Callable[..., Any], free: tuple[str, ...], fixed: dict[str, Any]
) -> list[str]:
    """Check that the parameters are the density's, and return the names of its arguments."""
    try:
        signature = inspect.signature(getattr(density, "pyfunc", density))  # np.vectorize's
    except (TypeError, ValueError):
        raise PybootTypeError("densfun must have named arguments. Wrap it in a lambda.") from None
    for name in set(free) & fixed.keys():
        raise PybootValueError(f"{name} is both in start and fixed. Leave it out of one.")
    arguments = list(signature.parameters)[1:]
    takes_any = any(p.kind is p.VAR_KEYWORD for p in signature.parameters.values())
    known = [name for name in arguments if name != "log"]
    for name in (*free, *fixed):
        if name not in known and not takes_any:
            raise PybootValueError(
                f"{name!r} is not a parameter of the density, which has {known}. "
                f"{suggestion(name, known)}".rstrip()
            )
    try:
        signature.bind(math.nan, **dict.fromkeys([*free, *fixed, *{"log"} & {*arguments}]))
    except TypeError as error:
        fix = "Give each parameter in start, or fix it by keyword."
        raise PybootTypeError(f"densfun cannot be called: {error}. {fix}") from None
    return arguments


keep_former_names(__name__)
