"""R's bootstrap and maximum likelihood in Python: same seed, same digits, no R needed.

``__init__.pyi`` lists every public name and its home. Editors read that file as it stands; here it
is the table from which each name is imported on first use, which keeps ``import pyboot`` quick.
"""

import ast as _ast
import importlib as _importlib
import os as _os

# Before any other module loads, these decide how kernels do, and let old pickles find moved ones.
from pyboot import _loading, stored  # noqa: F401

__version__ = "0.2.0"

with open(_os.path.join(__path__[0], "__init__.pyi"), encoding="utf-8") as _stub:
    _HOMES = {
        alias.name: statement.module
        for statement in _ast.parse(_stub.read()).body
        if isinstance(statement, _ast.ImportFrom)
        for alias in statement.names
    }

# ``from pyboot import *`` must leave Python's own print alone.
__all__ = sorted(name for name, home in _HOMES.items() if home and name != "print")


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        from pyboot.core.absent import advice

        message = f"module 'pyboot' has no attribute {name!r}. {advice(name, _HOMES)}"
        raise AttributeError(message.rstrip())
    home = _HOMES[name]
    module = _importlib.import_module(f"pyboot.{home or name}")
    value = getattr(module, name) if home else module
    if home:
        from pyboot.core.matching import match_arguments_as_r

        match_arguments_as_r(value, name)
    globals()[name] = value
    return value


def __dir__() -> list[str]:
    return sorted(_HOMES)
