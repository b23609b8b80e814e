"""What each replicate is computed on, drawn in R's order. `base.Scheme` says what a scheme is."""

from typing import Any

from pyboot.resampling.schemes.base import Parametric
from pyboot.resampling.schemes.base import Scheme as Scheme
from pyboot.resampling.schemes.designed import Antithetic, Balanced, Permutation
from pyboot.resampling.schemes.ordinary import Ordinary
from pyboot.resampling.schemes.scramble import Scrambled
from pyboot.resampling.schemes.series import FixedBlocks, GeometricBlocks, ModelBased

SCHEMES = {kind.name: kind() for kind in (Ordinary, Parametric, Balanced, Permutation, Antithetic)}
SERIES_SCHEMES = {kind.name: kind for kind in (ModelBased, FixedBlocks, GeometricBlocks, Scrambled)}


def scheme_of(sim: str, fields: dict[str, Any]) -> Scheme:
    """The scheme of a result that knows only its name: one of R's, or one stored by 0.1.0."""
    if sim in SCHEMES:
        return SCHEMES[sim]
    settings = {name: fields.get(name) for name in ("l", "endcorr", "norm")}
    given = {name: value for name, value in settings.items() if value is not None}
    return SERIES_SCHEMES[sim](int(fields.get("n_sim") or len(fields["data"])), **given)
