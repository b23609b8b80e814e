"""What each replicate is computed on, drawn in R's order. `base.Scheme` says what a scheme is."""

from typing import Any

from pyboot.core.checks import as_choice
from pyboot.core.errors import PybootValueError, warn
from pyboot.resampling.schemes.base import Scheme as Scheme
from pyboot.resampling.schemes.designed import Antithetic, Balanced, Permutation
from pyboot.resampling.schemes.ordinary import Ordinary
from pyboot.resampling.schemes.scramble import Scrambled
from pyboot.resampling.schemes.series import FixedBlocks, GeometricBlocks, ModelBased
from pyboot.resampling.schemes.simulation import Parametric

SCHEMES = {kind.name: kind() for kind in (Ordinary, Parametric, Balanced, Permutation, Antithetic)}
SERIES_SCHEMES = {kind.name: kind for kind in (ModelBased, FixedBlocks, GeometricBlocks, Scrambled)}


def as_scheme(sim: Any) -> Scheme:
    """The `sim` argument of `boot`: R's name for a scheme, or a scheme of the user's."""
    return sim if isinstance(sim, Scheme) else SCHEMES[as_choice("sim", sim, list(SCHEMES))]


def arguments_used(scheme: Scheme, **is_given: bool) -> set[str]:
    """The given arguments that the scheme uses. R ignores the others; we say so."""
    given = {name for name in is_given if is_given[name]}
    if "cluster" in given:
        is_refused = "cluster" not in scheme.takes
        for clash in [f"sim={scheme.name!r}"] if is_refused else sorted({"m", "weights"} & given):
            raise PybootValueError(
                f"cluster cannot be combined with {clash}: whole clusters are drawn with equal "
                'probability, under sim="ordinary".'
            )
    for name in sorted(given - scheme.takes):
        users = " or ".join(f'sim="{sim}"' for sim, each in SCHEMES.items() if name in each.takes)
        warn(f'{name} has no effect with sim="{scheme.name}". It is for {users}.')
    used = given & scheme.takes
    if "simple" in used and used & {"stype", "m"}:
        warn('simple=True has no effect unless stype="i" and m=0.')
        used.remove("simple")
    return used


def scheme_of(sim: str, fields: dict[str, Any]) -> Scheme:
    """The scheme of a result that knows only its name: one of R's, or one stored by 0.1.0."""
    if sim in SCHEMES:
        return SCHEMES[sim]
    settings = {name: fields.get(name) for name in ("l", "endcorr", "norm")}
    given = {name: value for name, value in settings.items() if value is not None}
    return SERIES_SCHEMES[sim](int(fields.get("n_sim") or len(fields["data"])), **given)
