"""Compile every ``*kernel.py`` with Cython. Without a C compiler, the same files run as Python."""

import os
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# A fused multiply-add rounds once where R rounds twice.
FLAGS = ["/O2", "/fp:precise"] if sys.platform == "win32" else ["-O3", "-g0", "-ffp-contract=off"]
# Cython's support code for typed arrays. Compiled into each kernel, it would outweigh the kernel.
SHARED = "pyboot._cython_support"


class BuildKernels(build_ext):
    """Translate and compile on all cores, and keep the generated C out of the source tree."""

    def build_extensions(self) -> None:
        self.parallel = min(os.cpu_count() or 1, 61)  # the most that a pool may have on Windows
        translated = cythonize(
            self.extensions,
            nthreads=self.parallel,
            build_dir=self.build_temp,
            shared_utility_qualified_name=SHARED,
        )
        c_sources = {extension.name: extension.sources for extension in translated}
        for extension in self.extensions:
            extension.sources = c_sources[extension.name]
        super().build_extensions()
        # Kernels call each other's C functions, so ship all of them or none.
        binaries = [Path(self.get_ext_fullpath(extension.name)) for extension in self.extensions]
        if not all(binary.exists() for binary in binaries):
            self.warn("not every kernel compiled, so all of them will run as Python")
            for binary in binaries:
                binary.unlink(missing_ok=True)


if __name__ == "__main__":  # Cython's worker processes may import this file
    kernels = sorted(Path("pyboot").rglob("*kernel.py"))
    sources = {".".join(path.with_suffix("").parts): [path.as_posix()] for path in kernels}
    setup(
        cmdclass={"build_ext": BuildKernels},
        ext_modules=[
            Extension(name, files, extra_compile_args=FLAGS, optional=True)
            for name, files in {SHARED: [], **sources}.items()
        ],
    )
