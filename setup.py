"""Compile every ``*kernel.py`` with Cython. Where that fails, the same files run as Python."""

import sys
from pathlib import Path

from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext

# A fused multiply-add rounds once where R rounds twice.
FLAGS = ["/O2", "/fp:precise"] if sys.platform == "win32" else ["-O3", "-g0", "-ffp-contract=off"]


class BuildKernels(build_ext):
    """Keep the generated C out of the source tree."""

    def initialize_options(self) -> None:
        super().initialize_options()
        self.cython_c_in_temp = True


setup(
    cmdclass={"build_ext": BuildKernels},
    ext_modules=[
        Extension(
            ".".join(source.with_suffix("").parts),
            [source.as_posix()],
            extra_compile_args=FLAGS,
            optional=True,
        )
        for source in sorted(Path("pyboot").rglob("*kernel.py"))
    ],
)
