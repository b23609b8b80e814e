"""The settings of the iteration."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from pyboot.core.checks import as_choice, as_count, as_flag, as_number
from pyboot.core.errors import bad_type, bad_value


class Control(NamedTuple):
    """R: ``glm.control``."""

    epsilon: float = 1e-8
    maxit: int = 25
    trace: bool = False

    @property
    def rank_tolerance(self) -> float:
        """A column is aliased once the earlier ones explain all but this share of its norm."""
        return min(1e-7, self.epsilon / 1000)

    def stops_early(self, converged: bool) -> bool:
        """Did the user ask for this stop, by a looser tolerance or by fewer steps?"""
        return self.epsilon > Control().epsilon if converged else self.maxit < Control().maxit


def as_control(control: Any, **shorthand: Any) -> Control:
    """Check a dict of settings, and fill in the defaults. `shorthand` that is not None wins."""
    if not isinstance(control, Mapping | None):
        raise bad_type("control", 'be a dict, such as {"maxit": 50}', control)
    entries = {
        as_choice("A name in control", name, Control._fields): value
        for name, value in (control or {}).items()
    }
    given = Control(**entries | {name: x for name, x in shorthand.items() if x is not None})
    epsilon = as_number("epsilon", given.epsilon)
    if epsilon <= 0:
        raise bad_value("epsilon", "be positive", epsilon)
    return Control(epsilon, as_count("maxit", given.maxit, 1), as_flag("trace", given.trace))
