"""Which fields of R's objects count in a comparison: those that a user can see."""

from __future__ import annotations

from typing import Any

from pyboot.bridge.objects import RObject
from pyboot.bridge.tree import Tree
from pyboot.core.call import Call

ABSENT = object()  # in place of a field that the Python value lacks
CODE = ("function", "opaque")
_FieldsByClass = dict[str, tuple[str | None, ...]]

# Fields that hold source text, which differs between the languages by design.
_SOURCE = ("call", "data.name", "series")
_BOOT_FIGURES = ("t0", "t", "R")

# What R's methods keep for their own use, by R's class. A result may hold it in another form.
_WORKINGS: _FieldsByClass = {
    "lm": ("qr", "model"),
    "panelmodel": ("args", "model"),
}

# What R keeps of the arguments and of the design. It is compared only if the result has it too.
_OF_ANY_OBJECT = ("assign", "contrasts", "effects", "na.action", "terms", "xlevels")
_OPTIONAL: _FieldsByClass = {
    "family": ("dispersion",),
    "glm": ("R", "data", "method"),
    "htest": ("method", "alternative"),  # which the F test inside a summary lacks
    "rlm": ("k2",),
    "summary.plm": ("vcov",),
    "summary.rlm": (None, "r.squared"),  # both empty; the first is named NA
}


def is_exempt(name: str, item: Tree, owner: Tree, ours: Any, chosen: bool) -> bool:
    """Whether to skip a field. `chosen` means that the user picked the fields, in a dict."""
    is_object = "class" in owner.attributes and not owner.inherits("data.frame")
    if item.kind in CODE:
        is_code = callable(ours) or isinstance(ours, RObject | Call)
        return is_code or (is_object and (not chosen or ours is ABSENT or isinstance(ours, str)))
    if owner.inherits("boot") and name not in _BOOT_FIGURES:
        return not chosen or ours is ABSENT
    if not is_object or chosen:
        return is_object and name in _SOURCE
    if ours is ABSENT and name in (*_OF_ANY_OBJECT, *_listed(_OPTIONAL, owner)):
        return True
    return name in (*_SOURCE, *_listed(_WORKINGS, owner))


def as_shown(item: Tree, owner: Tree) -> Tree:
    """R keeps the lags of one series as an array of n by 1 by 1, and shows them as a vector."""
    is_one_series = (item.attribute("dim") or [])[1:] == [1, 1]
    is_by_lag = owner.inherits("acf") or owner.inherits("ar")
    return Tree(item.kind, item.data) if is_one_series and is_by_lag else item


def _listed(table: _FieldsByClass, owner: Tree) -> list[str | None]:
    return [name for r_class in owner.attribute("class") or () for name in table.get(r_class, ())]
