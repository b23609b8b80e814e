"""Kernels load all compiled or all as Python, since compiled ones call each other's C functions."""

import os
import sys
from collections.abc import Sequence
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec
from importlib.util import spec_from_file_location


def _has_every_binary() -> bool:
    for _, folders, files in os.walk(os.path.dirname(__file__)):
        folders[:] = [name for name in folders if not name.startswith(("__", "."))]
        for stem in (name.removesuffix(".py") for name in files if name.endswith("kernel.py")):
            if not any(stem + suffix in files for suffix in EXTENSION_SUFFIXES):
                return False
    return True


class _SourceFinder:
    """Finds a kernel's Python file, where a binary beside it would come first."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: object = None
    ) -> ModuleSpec | None:
        if not (path and name.startswith("pyboot.") and name.endswith("kernel")):
            return None
        return spec_from_file_location(name, os.path.join(path[0], name.split(".")[-1] + ".py"))


IS_COMPILED = os.environ.get("PYBOOT_UNCOMPILED") != "1" and _has_every_binary()

if not IS_COMPILED:
    sys.meta_path.insert(0, _SourceFinder())
