"""SciPy's BLAS, LAPACK, QUADPACK and special functions, without the start-up of their packages.

Importing ``scipy.linalg`` or ``scipy.special`` takes about as long as importing pandas, while the
extension modules that hold the routines load in a few milliseconds. Those modules are private, so
a routine that is not found there comes from the public package. It is the same routine either way.
"""

from __future__ import annotations

import functools
import importlib
import os
import sys
from importlib.machinery import PathFinder
from importlib.util import module_from_spec
from types import ModuleType
from typing import Any


class _Routines:
    """Stands for a module of SciPy, and finds each routine on first use."""

    def __init__(self, public: str, extension: str) -> None:
        self._public, self._extension = public, extension

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        routine = getattr(_load_alone(self._extension), name, None)
        vars(self)[name] = routine or getattr(importlib.import_module(self._public), name)
        return vars(self)[name]


@functools.cache
def _load_alone(name: str) -> ModuleType | None:
    """An extension module without its package's ``__init__``; None if the package is loaded."""
    import scipy  # its own start-up is short, and tells Windows where the libraries are

    package = name.rpartition(".")[0]
    spec = PathFinder.find_spec(name, [os.path.join(scipy.__path__[0], package.split(".")[1])])
    if package in sys.modules or spec is None or spec.loader is None:
        return None
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    sys.modules.pop(name, None)  # so that the package, if it comes, imports it as usual
    return module


blas = _Routines("scipy.linalg.blas", "scipy.linalg._fblas")
lapack = _Routines("scipy.linalg.lapack", "scipy.linalg._flapack")
# It lies behind ``scipy.integrate.quad``, which gives the status only as prose.
quadpack = _Routines("scipy.integrate._quadpack", "scipy.integrate._quadpack")
special = _Routines("scipy.special", "scipy.special._special_ufuncs")
