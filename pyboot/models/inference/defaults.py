"""``confint`` and ``tidy`` for any model that has `coef` and `vcov`: those of its `coeftest`."""

from typing import Any

import numpy as np

from pyboot.core.generics import coef, confint, has_method, no_method, tidy, vcov
from pyboot.models.inference.coefficient_tests import coeftest


def _tests(generic: str, fit: Any) -> Any:
    if not (has_method(coef, fit) and has_method(vcov, fit) and np.ndim(coef(fit)) == 1):
        raise no_method(generic, fit)
    return coeftest(fit)


@confint.register(object)
def _confint(object: Any, /, parm: Any = None, level: float = 0.95) -> Any:
    return confint(_tests("confint", object), parm, level)


@tidy.register(object)
def _tidy(x: Any, /, conf_int: bool = False, conf_level: float = 0.95) -> Any:
    return tidy(_tests("tidy", x), conf_int, conf_level)
